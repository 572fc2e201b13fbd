//! Finding changes on disk that no call named, and who made them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::Ledger;
use super::entry::{CALL_SPAN_NANOS, Cause, Change, Entry, FileDigest};
use crate::project::Project;
use crate::repo::source;
use crate::repo::{Git, TreeStatus, World, relative};
use crate::text::Words;

/// In a tree with more changed files than this, the rest are not followed.
const FILES: usize = 2000;
/// File times lag the clock by a tick, so a file is taken as untouched only with this margin.
const MARGIN: i64 = 20_000_000;
/// What changes in these folders is nobody's work on the code.
const UNFOLLOWED: Words =
    Words(".git node_modules __pycache__ .venv .pytest_cache .mypy_cache .ruff_cache");

fn is_followed(name: &str, project: &Project) -> bool {
    let of_clients = project.conventions().own_folders;
    !name.split('/').any(|part| UNFOLLOWED.has(part) || of_clients.contains(&part))
}

/// Whether a check may depend on the file: it is no document, cache or other file that git ignores.
pub fn is_work(path: &Path, project: &Project, world: &World) -> bool {
    let root = &project.root;
    let is_ignored = |name: &str| world.git(root).is_some_and(|git| git.ignores(name));
    !source::is_document(path)
        && relative(path, root)
            .is_some_and(|name| is_followed(&name, project) && !is_ignored(&name))
}

impl Ledger {
    /// Compares the disk with the record and adds what differs. Outside git only the files that
    /// calls have named are looked at.
    pub fn survey(&self, project: &Project, now: i64, world: &World) {
        let root = project.root.as_path();
        if world.is_past() {
            return;
        }
        let history = self.history();
        let latest: HashMap<&Path, &Change> =
            history.changes.iter().map(|change| (change.path.as_path(), change)).collect();
        let (mut entries, mut is_partial) = (Vec::new(), false);
        let mut baseline: Vec<(PathBuf, Option<FileDigest>)> = Vec::new();
        if let Some(git) = world.git(root)
            && let Some(status) = git.status()
        {
            let old_head = history.heads.get(root).unwrap_or(&status.head);
            let unrecorded = |name: &String| {
                let path = root.join(name);
                // What an earlier look had no room for is no news, unless it has changed since.
                let was_left_out =
                    || history.is_partial && world.arrived(&path) < Some(history.surveyed);
                is_followed(name, project)
                    && !latest.contains_key(path.as_path())
                    && !was_left_out()
            };
            let mut names = differing(&git, status, old_head.as_deref());
            names.retain(unrecorded);
            is_partial = names.len() > FILES;
            baseline = committed_digests(
                &git,
                old_head.as_deref(),
                &world.at_most(FILES, "changed files", names),
            );
            if history.heads.get(root) != Some(&status.head) {
                entries.push(Entry::Head { root: root.into(), commit: status.head.clone() });
            }
        }
        let touched = latest.values().filter(|change| {
            relative(&change.path, root).is_some()
                && world.modified(&change.path).is_none_or(|time| time + MARGIN >= change.at)
        });
        baseline.extend(touched.map(|change| (change.path.clone(), change.after.clone())));

        for (path, before) in baseline {
            let after = FileDigest::on_disk(&path, world);
            if before != after && !path.is_symlink() {
                let earliest = latest.get(path.as_path()).map_or(0, |change| change.at + 1);
                // Whatever its time says, it changed after the last look.
                let modified = world.modified(&path).unwrap_or(now).min(now);
                let at = modified.max(history.surveyed + CALL_SPAN_NANOS);
                let window =
                    history.windows.iter().rfind(|(from, to, _)| (*from..=*to).contains(&at));
                let cause = window.map_or(Cause::Other, |(.., cause)| *cause);
                entries.push(Entry::Changed(Change {
                    at: at.max(earliest),
                    path,
                    before,
                    after,
                    cause,
                    written: 0,
                }));
            }
        }
        drop(history);
        self.add(&Entry::Surveyed { at: now, is_partial });
        entries.iter().for_each(|entry| self.add(entry));
    }
}

/// The files that differ from `old_head`. Untracked ones come last, since they may be very many.
fn differing(git: &Git, status: &TreeStatus, old_head: Option<&str>) -> Vec<String> {
    let (untracked, tracked): (Vec<_>, Vec<_>) =
        status.entries.iter().partition(|entry| entry.unstaged == '?');
    let mut names: BTreeSet<String> = tracked.iter().map(|entry| entry.path.clone()).collect();
    if let Some((old, new)) = old_head.zip(status.head.as_deref()).filter(|(old, new)| old != new) {
        names.extend(
            git.names(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new])
                .unwrap_or_default(),
        );
    }
    let untracked: Vec<_> = untracked
        .iter()
        .map(|entry| entry.path.clone())
        .filter(|name| !names.contains(name))
        .collect();
    names.into_iter().chain(untracked).collect()
}

/// Each file with its content at `old_head`.
fn committed_digests(
    git: &Git,
    old_head: Option<&str>,
    names: &[String],
) -> Vec<(PathBuf, Option<FileDigest>)> {
    let contents = match old_head {
        Some(head) => git.contents(head, names).unwrap_or_default(),
        None => vec![None; names.len()],
    };
    let paths = names.iter().map(|name| git.root.join(name));
    paths
        .zip(contents)
        .map(|(path, bytes)| (path.clone(), bytes.map(|bytes| FileDigest::of(&path, &bytes))))
        .collect()
}
