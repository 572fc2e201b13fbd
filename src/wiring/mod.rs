//! Installing, trying out, diagnosing and removing rulebind, whatever the client.

pub mod doctor;
pub mod git_hooks;
pub mod record;
pub mod rehearsal;
pub mod replay;
pub mod setup;
pub mod verify;

use std::path::PathBuf;

/// The `rulebind` that a hook would run.
pub fn binary_on_path() -> Option<PathBuf> {
    which::which("rulebind").ok()
}
