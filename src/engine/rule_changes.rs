//! Telling the user, once, which rules an edit to an instruction file added and removed.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::Engine;
use super::reminders::RULE_CHARACTERS;
use crate::project::Origin;
use crate::project::state::open_private;
use crate::repo::write_atomically;
use crate::text::{fingerprint, one_line, some_of};

impl Engine<'_> {
    pub(super) fn note_rule_changes(&mut self) {
        let nested = self.project.files.iter().map(|origin| self.folder_of(origin).to_owned());
        for folder in nested.chain([self.project.root.clone()]).collect::<BTreeSet<_>>() {
            self.note_changes_in(&folder);
        }
    }

    /// Nested files are loaded only when a call reaches their folder, so each is followed by itself.
    fn folder_of<'a>(&'a self, origin: &'a Origin) -> &'a Path {
        if origin.base.starts_with(&self.project.root) { &origin.base } else { &self.project.root }
    }

    /// Beside the ledger lies a file with the instruction files' fingerprint, and then the rules
    /// that the conversation last knew. Usually only its first line is read.
    fn note_changes_in(&mut self, folder: &Path) {
        let Some(state) = self.state else { return };
        let name = fingerprint(folder.as_os_str().as_encoded_bytes());
        let path = state.ledger(&self.event.conversation).with_extension(format!("{name:x}.rules"));
        let Ok(file) = open_private(&path) else { return };
        let current = format!(
            "{:x?}",
            self.project
                .files
                .iter()
                .filter(|origin| self.folder_of(origin) == folder)
                .map(|origin| origin.fingerprint)
                .collect::<Vec<_>>()
        );
        let mut lines = BufReader::new(file).lines().map_while(Result::ok);
        let stored = lines.next();
        if stored.as_ref() == Some(&current) {
            return;
        }
        let old: Vec<_> = lines.collect();
        let new: Vec<_> = self
            .project
            .distinct_rules()
            .iter()
            .filter(|stated| self.folder_of(&stated.origin) == folder)
            .map(|stated| one_line(&stated.rule.canonical(), RULE_CHARACTERS))
            .collect();
        let list = |label: &str, these: &[String], others: &[String]| {
            let others: std::collections::HashSet<_> = others.iter().collect();
            let only: Vec<_> =
                these.iter().filter(|rule| !others.contains(rule)).cloned().collect();
            (!only.is_empty()).then(|| format!("{label}: {}.", some_of(&only)))
        };
        let changes: Vec<_> = [list("Added", &new, &old), list("Removed", &old, &new)]
            .into_iter()
            .flatten()
            .collect();
        let is_saved = write_atomically(&path, format!("{current}\n{}", new.join("\n"))).is_ok();
        if is_saved && stored.is_some() && !changes.is_empty() {
            self.reply.notices.push(format!("rulebind: the rules changed. {}", changes.join(" ")));
        }
    }
}
