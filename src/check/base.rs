//! The base that work is compared with: where the branch left the default branch or, on the default
//! branch, HEAD when the conversation began. Without git, the record stands in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Scope;
use crate::effect::Text;
use crate::ledger::Cause;
use crate::repo::{Git, relative};
use crate::rule::Age;

impl Scope<'_> {
    fn base(&self) -> Option<(Rc<Git>, String)> {
        let git = self.world.git(self.root)?;
        let first_head = || self.ledger?.history().first_heads.get(self.root)?.clone();
        let commit = git.fork_point().or_else(first_head).unwrap_or_else(|| "HEAD".to_owned());
        git.resolves(&commit).then_some((git, commit))
    }

    pub(super) fn age_of(&self, path: &Path) -> Option<Age> {
        let write = self.trace.and_then(|trace| trace.write_to(path));
        let created = write.and_then(|write| write.created);
        // A past commit may be older than the base, so what it created is new whatever the base holds.
        let is_committed = write.is_some_and(|write| matches!(write.text, Text::Between(..)));
        let is_new = match self.base() {
            _ if is_committed && created == Some(true) => true,
            Some((git, commit)) => {
                !git.resolves(&format!("{commit}:{}", relative(path, self.root)?))
            }
            None if created == Some(true) || self.was_created(path) => true,
            None if self.world.is_past() => return None,
            None => false,
        };
        Some(if is_new { Age::New } else { Age::Existing })
    }

    fn was_created(&self, path: &Path) -> bool {
        self.ledger.is_some_and(|ledger| {
            let history = ledger.history();
            history
                .changes
                .iter()
                .find(|change| change.path == path)
                .is_some_and(|first| first.before.is_none())
        })
    }

    /// It is empty for a file that was not there.
    pub(super) fn text_at_base(&self, path: &Path) -> Option<String> {
        let (git, commit) = self.base()?;
        let bytes = git.contents(&commit, &[relative(path, self.root)?])?.pop()?;
        Some(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
    }

    /// The files that differ from the base, whoever changed them, and those that the call writes.
    pub(super) fn changed_since_base(&self) -> BTreeSet<PathBuf> {
        let mut paths = BTreeSet::new();
        if let Some((git, commit)) = self.base() {
            let committed = git.names(&[
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                "--no-renames",
                &commit,
                "HEAD",
            ]);
            let dirty = git
                .status()
                .into_iter()
                .flat_map(|status| &status.entries)
                .map(|entry| entry.path.clone());
            paths.extend(
                committed.into_iter().flatten().chain(dirty).map(|name| self.root.join(name)),
            );
        }
        // Git does not list what it ignores.
        if let Some(history) = self.ledger.map(|ledger| ledger.history()) {
            let changes = history.net_changes(0, &[Cause::Agent, Cause::Tooling, Cause::Other]);
            paths.extend(changes.iter().map(|net| net.path.to_owned()));
        }
        paths.extend(
            self.trace.iter().flat_map(|trace| trace.writes()).map(|(_, write)| write.path.clone()),
        );
        paths
    }
}
