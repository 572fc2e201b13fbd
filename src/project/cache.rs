//! Compiled instruction files, kept so that a hook need not read prose on every call.

use std::path::Path;

use crate::prose::{self, Document};
use crate::repo::write_atomically;
use crate::text::fingerprint;

/// An entry is used only for the very same text and the very same binary.
pub fn compiled(state: &Path, file: &Path, text_fingerprint: u64, text: &str) -> Document {
    let entry = state
        .join("cache")
        .join(format!("{:016x}", fingerprint(file.as_os_str().as_encoded_bytes())));
    let binary = std::env::current_exe()
        .and_then(|binary| binary.metadata())
        .map(|binary| (binary.len(), binary.modified().ok()));
    let key =
        fingerprint(format!("{} {:?} {text_fingerprint}", env!("CARGO_PKG_VERSION"), binary.ok()));
    let seal = |body: &[u8]| (key ^ fingerprint(body)).to_le_bytes();

    let stored = std::fs::read(&entry).unwrap_or_default();
    let intact = stored.split_first_chunk().filter(|(found, body)| **found == seal(body));
    intact.and_then(|(_, body)| postcard::from_bytes(body).ok()).unwrap_or_else(|| {
        let document = Document { unenforced: Vec::new(), ..prose::compile(text) };
        if let Ok(body) = postcard::to_allocvec(&document)
            && super::state::open_private(&entry).is_ok()
        {
            // Without a cache the next call is only slower.
            write_atomically(&entry, [&seal(&body), body.as_slice()].concat()).ok();
        }
        document
    })
}
