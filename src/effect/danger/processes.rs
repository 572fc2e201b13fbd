//! Killing every process that has a certain name.

use super::Danger;
use crate::program::Call;
use crate::program::hazard::{Hazard, KnownCommand, is_shared_process};
use crate::text::Words;

/// The danger of killing the processes that the call picks, if it picks them by a bare name.
pub(super) fn killed(step: Option<usize>, call: &Call, command: &KnownCommand) -> Option<Danger> {
    // Git Bash would take `/IM` for a path, so its users type `//IM`.
    let mut names = call.typed_values(Words("/im //im -im -Name -ProcessName"));
    if names.is_empty() && !Words("taskkill kill").has(call.name()) {
        names.clone_from(&command.operands);
    }
    // A pattern for the whole command line is most often one project's own script or port.
    let is_pattern = Words("pkill pgrep").has(call.name()) && call.has_flag("-f --full");
    let mut targets = Vec::new();
    for name in names.into_iter().flat_map(|names| names.split([',', '|'])) {
        let name = name.trim_matches(['^', '$', '*']).to_lowercase();
        let name = name.trim_end_matches(".exe");
        let is_bare = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if is_shared_process(name) || (is_bare && !is_pattern) {
            targets.push(name.to_owned());
        }
    }
    let is_narrowed = call.typed_args().iter().any(|word| word.to_lowercase().ends_with("/fi"));
    if targets.is_empty() || is_narrowed {
        return None;
    }
    Some(Danger { targets, ..Danger::new(step, Hazard::KillsByName, call.name()) })
}
