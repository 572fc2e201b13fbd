//! Finding changes on disk that no call named, and who made them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::Ledger;
use super::entry::{Cause, Change, Entry, FileDigest, LINE};
use crate::project::Project;
use crate::repo::source::{self, Region};
use crate::repo::{Git, World, relative};
use crate::text::{Phrases, Words, fingerprint};

/// In a tree with more changed files than this, the rest are not followed.
const FILES: usize = 2000;
const LOOSE_ENDS_OF_A_KIND: usize = 64;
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

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LooseEnd {
    Todo,
    Stub,
    Skip,
}

const LOOSE_ENDS: &[(LooseEnd, Region, &str)] = &[
    (
        LooseEnd::Stub,
        Region::Code,
        "todo!(|unimplemented!(|raise NotImplementedError|NotImplementedException|TODO()",
    ),
    (
        LooseEnd::Stub,
        Region::Text,
        "not implemented\"|Not implemented\"|not implemented'|Not implemented'|\
        not implemented yet|not yet implemented",
    ),
    (
        LooseEnd::Skip,
        Region::Code,
        "it.skip(|test.skip(|describe.skip(|xit(|xdescribe(|it.todo(|test.todo(|mark.skip|\
        mark.xfail|unittest.skip|#[ignore|@Disabled|@Ignore",
    ),
    (LooseEnd::Todo, Region::Comment, "TODO|FIXME"),
];

/// Each TODO, stub and skipped test, with its line number and that line's fingerprint.
pub fn loose_ends(path: &Path, text: &str) -> Vec<(LooseEnd, usize, u64)> {
    let (true, Some(syntax)) = (source::is_program(path), source::syntax(path)) else {
        return Vec::new();
    };
    let lines: Vec<_> = text.lines().collect();
    let mut found = Vec::new();
    for (kind, region, marks) in
        LOOSE_ENDS.iter().filter(|(.., marks)| Phrases(marks).found_in(text))
    {
        let visible = syntax.only(text, &[*region]);
        // "Render the TODO list" leaves nothing to do.
        let is_tag = |line: &str| {
            line.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with("TODO")
                || Phrases("TODO:|TODO(|FIXME").found_in(line)
        };
        let marked = visible.lines().enumerate().filter(|(_, line)| {
            Phrases(marks).found_in(line) && (*kind != LooseEnd::Todo || is_tag(line))
        });
        found.extend(
            marked
                .take(LOOSE_ENDS_OF_A_KIND)
                .map(|(at, _)| (*kind, at + 1, fingerprint(lines[at].trim()))),
        );
    }
    // An abstract method is meant to be empty.
    found.retain(|(kind, ..)| {
        *kind != LooseEnd::Stub || !Phrases("abstractmethod|ABC|Protocol").found_in(text)
    });
    found
}

impl FileDigest {
    pub fn of(path: &Path, bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        let loose_ends = loose_ends(path, &text).into_iter().map(|(.., line)| line).collect();
        let bytes = if text.contains('\u{fffd}') { fingerprint(bytes) } else { fingerprint(&text) };
        Self { bytes, code: fingerprint(source::behaviour(path, &text)), loose_ends }
    }

    /// A file too large to read is known by its size and time.
    pub fn on_disk(path: &Path, world: &World) -> Option<Self> {
        let stand_in = || {
            Some(
                format!(
                    "{} {}",
                    path.metadata().ok().filter(|file| file.is_file())?.len(),
                    world.modified(path)?
                )
                .into_bytes(),
            )
        };
        Some(Self::of(path, &world.bytes(path).or_else(stand_in)?))
    }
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
        let mut entries = vec![Entry::Surveyed { at: now }];
        let mut baseline: Vec<(PathBuf, Option<FileDigest>)> = Vec::new();
        if let Some(git) = world.git(root)
            && let Some(status) = git.status()
        {
            let old_head = history.heads.get(root).unwrap_or(&status.head);
            let unrecorded = |name: &String| {
                is_followed(name, project) && !latest.contains_key(root.join(name).as_path())
            };
            baseline = committed_digests(&git, old_head.as_deref(), unrecorded);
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
                let at = world.modified(&path).unwrap_or(now).min(now).max(history.surveyed + LINE);
                let window =
                    history.windows.iter().rfind(|(from, to, _)| (*from..=*to).contains(&at));
                let cause = window.map_or(Cause::Other, |(.., cause)| *cause);
                entries.push(Entry::Changed(Change {
                    at: at.max(earliest),
                    path,
                    before,
                    after,
                    cause,
                }));
            }
        }
        drop(history);
        entries.iter().for_each(|entry| self.add(entry));
    }
}

/// The files that differ from `old_head`, each with its content there.
fn committed_digests(
    git: &Git,
    old_head: Option<&str>,
    wanted: impl Fn(&String) -> bool,
) -> Vec<(PathBuf, Option<FileDigest>)> {
    let Some(status) = git.status() else { return Vec::new() };
    let mut names: BTreeSet<String> =
        status.entries.iter().map(|entry| entry.path.clone()).collect();
    if let Some((old, new)) = old_head.zip(status.head.as_deref()).filter(|(old, new)| old != new) {
        names.extend(
            git.names(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new])
                .unwrap_or_default(),
        );
    }

    let names: Vec<_> = names.into_iter().filter(|name| wanted(name)).take(FILES).collect();
    let contents = match old_head {
        Some(head) => git.contents(head, &names).unwrap_or_default(),
        None => vec![None; names.len()],
    };
    let paths = names.iter().map(|name| git.root.join(name));
    paths
        .zip(contents)
        .map(|(path, bytes)| (path.clone(), bytes.map(|bytes| FileDigest::of(&path, &bytes))))
        .collect()
}
