//! What taking our entries out of a file would leave different from before, such as the white space of
//! compact JSON. It is noted at the time, in the state folder, so that `reset` can restore the file exactly.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::project::FileEdits;
use crate::project::state::{State, open_private};
use crate::repo::write_atomically;
use crate::text::fingerprint;

/// More text than this is no matter of layout, and is not stored.
const INSERTED_BYTES: usize = 64;

#[derive(Serialize, Deserialize)]
struct Layout {
    version: u32,
    /// The fingerprint of the file without our entries. The layout holds for no other text.
    of: u64,
    /// Places in that text: where a blank is too many, and where a byte is missing.
    extra: Vec<usize>,
    missing: Vec<(usize, u8)>,
}

fn note_file(path: &Path) -> Option<PathBuf> {
    Some(
        State::locate()
            .ok()?
            .0
            .join("layouts")
            .join(format!("{:016x}.json", fingerprint(path.as_os_str().as_encoded_bytes()))),
    )
}

impl Layout {
    fn between(stripped: &[u8], original: &[u8]) -> Option<Self> {
        let (mut layout, mut at) = (
            Self { version: 1, of: fingerprint(stripped), extra: Vec::new(), missing: Vec::new() },
            0,
        );
        for &byte in original {
            while stripped.get(at).is_some_and(|own| own.is_ascii_whitespace() && *own != byte) {
                layout.extra.push(at);
                at += 1;
            }
            if stripped.get(at) == Some(&byte) { at += 1 } else { layout.missing.push((at, byte)) }
        }
        layout.extra.extend(at..stripped.len());
        let inserted =
            layout.missing.iter().filter(|(_, byte)| !byte.is_ascii_whitespace()).count();
        // What an earlier `install` wrote is no part of the user's layout.
        let mentions = |text: &[u8]| memchr::memmem::find_iter(text, b"rulebind").count();
        (stripped[at..].trim_ascii().is_empty()
            && inserted <= INSERTED_BYTES
            && mentions(stripped) == mentions(original))
        .then_some(layout)
    }

    fn applied_to(&self, stripped: &[u8]) -> Vec<u8> {
        let (mut original, mut missing) = (Vec::new(), self.missing.iter().peekable());
        for at in 0..=stripped.len() {
            original.extend(std::iter::from_fn(|| {
                missing.next_if(|(place, _)| *place == at).map(|(_, byte)| *byte)
            }));
            original.extend(stripped.get(at).filter(|_| self.extra.binary_search(&at).is_err()));
        }
        original
    }
}

/// `undone` is what `reset` would make of the files once `edits` are made.
pub fn note(edits: &FileEdits, undone: &FileEdits) {
    for (path, _) in &edits.changes {
        let (Some(note), Ok(stripped)) = (note_file(path), undone.read_bytes(path)) else {
            continue;
        };
        let Ok(original) = std::fs::read(path) else {
            // It is new, so an older file's layout must not bring it back.
            std::fs::remove_file(note).ok();
            continue;
        };
        let layout = Layout::between(stripped.as_deref().unwrap_or_default(), &original);
        if let Some(Ok(text)) =
            layout.filter(|_| stripped != Some(original)).map(|it| serde_json::to_vec(&it))
        {
            // Without it, `reset` still takes out all that is ours.
            open_private(&note).and_then(|_| write_atomically(&note, text)).ok();
        }
    }
}

pub fn restore(edits: &mut FileEdits) {
    for (path, content) in &mut edits.changes {
        let stripped = content.as_deref().unwrap_or_default();
        let layout = note_file(path)
            .and_then(|note| serde_json::from_slice::<Layout>(&std::fs::read(note).ok()?).ok());
        if let Some(layout) = layout.filter(|layout| layout.of == fingerprint(stripped)) {
            *content = Some(layout.applied_to(stripped));
        }
    }
}
