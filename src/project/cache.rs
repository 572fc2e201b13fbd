//! What was made of a file, kept so that a hook need not read prose or TOML on every call.

use std::path::Path;
use std::sync::LazyLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::repo::write_atomically;
use crate::text::fingerprint;

/// What tells this build from any other.
static BINARY: LazyLock<String> = LazyLock::new(|| {
    let file = std::env::current_exe().and_then(|binary| binary.metadata()).ok();
    format!(
        "{} {:?}",
        env!("CARGO_PKG_VERSION"),
        file.map(|file| (file.len(), file.modified().ok()))
    )
});

/// An entry is used only for the very same inputs and the very same binary. With no state folder,
/// nothing is kept.
pub fn kept<T: Serialize + DeserializeOwned>(
    state: Option<&Path>,
    file: &Path,
    inputs: u64,
    make: impl FnOnce() -> T,
) -> T {
    let Some(state) = state else { return make() };
    let entry = state
        .join("cache")
        .join(format!("{:016x}", fingerprint(file.as_os_str().as_encoded_bytes())));
    let key = fingerprint(format!("{} {inputs}", *BINARY));
    let seal = |body: &[u8]| (key ^ fingerprint(body)).to_le_bytes();

    let stored = std::fs::read(&entry).unwrap_or_default();
    let intact = stored.split_first_chunk().filter(|(found, body)| **found == seal(body));
    intact.and_then(|(_, body)| postcard::from_bytes(body).ok()).unwrap_or_else(|| {
        let made = make();
        if let Ok(body) = postcard::to_allocvec(&made)
            && super::state::open_private(&entry).is_ok()
        {
            // Without a cache the next call is only slower.
            write_atomically(&entry, [&seal(&body), body.as_slice()].concat()).ok();
        }
        made
    })
}
