//! Cursor. It runs the default client's entries with payloads of its own, which pass in silence.

use serde_json::Value;

pub fn recognises(payload: &Value) -> bool {
    payload.get("cursor_version").is_some()
}
