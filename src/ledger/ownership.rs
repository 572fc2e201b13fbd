//! Whose work a file's content is.
//!
//! There is one rule. Content is the agent's only on evidence: a call of the agent's made it from
//! nothing, or made it from other content by writing to that file. In the second case the agent owns
//! only what it changed, so the answer is a [`Lineage`], which goes back to the content that the agent
//! started from. Content is known by its digest and not by its path, so a move or a copy keeps the owner.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::session::{CallSpan, path_key};
use super::{Cause, Change, RunRole, Seq, Session};
use crate::program;
use crate::repo::{Stamp, World};

/// What a file holds, or once held.
#[derive(Debug, Clone, PartialEq)]
pub struct FileVersion {
    pub path: PathBuf,
    /// The `bytes` of its [`super::FileDigest`].
    pub digest: u64,
}

/// A version, and the earlier ones that the agent made it from, newest first.
pub struct Lineage {
    pub versions: Vec<FileVersion>,
    /// The agent also made the oldest version, so all of the content is its own.
    pub is_from_nothing: bool,
}

/// Where each content that the record knows came from.
pub struct Origins<'a> {
    session: &'a Session,
    /// The change that first produced each digest.
    made_by: HashMap<u64, &'a Change>,
    /// The file that held each digest before the record knew anything of that file.
    found_in: HashMap<u64, &'a Path>,
    /// The files that a call of the agent's created.
    created: HashSet<&'a Path>,
}

impl<'a> Origins<'a> {
    pub fn of(session: &'a Session) -> Self {
        let (made_by, found_in, created) = Default::default();
        let mut origins = Self { session, made_by, found_in, created };
        let mut known_files = HashSet::new();
        for change in &session.changes {
            if known_files.insert(&change.path) {
                match &change.before {
                    Some(before) => {
                        origins.found_in.extend([(before.bytes, change.path.as_path())])
                    }
                    None if change.cause != Cause::Other => {
                        origins.created.extend([change.path.as_path()])
                    }
                    None => {}
                }
            }
            if let Some(after) = &change.after {
                origins.made_by.entry(after.bytes).or_insert(change);
            }
        }
        origins
    }

    /// The lineage of the content that a file holds now.
    pub fn lineage(&self, newest: FileVersion, world: &World) -> Lineage {
        let (stamp, born) = (world.stamp(&newest.path), world.born(&newest.path));
        self.lineage_by_stamp(newest, stamp, born)
    }

    /// Traces a file's content back through the agent's changes to the content it started from.
    /// `stamp` is the one that the file had with this content, and `born` is when the file was created.
    pub fn lineage_by_stamp(
        &self,
        newest: FileVersion,
        stamp: Option<Stamp>,
        born: Option<i64>,
    ) -> Lineage {
        // A move or an edit also gives a file a new stamp, so only its birth shows that it is new.
        let stamp = stamp.filter(|_| born.is_some_and(|time| self.session.was_working_at(time)));
        let is_output = self.session.background_outputs.contains(&path_key(&newest.path));
        if is_output || stamp.is_some_and(|stamp| self.is_unrecorded_creation(&newest, stamp)) {
            return Lineage { versions: vec![newest], is_from_nothing: true };
        }
        let mut digest = newest.digest;
        let mut versions = vec![newest];
        let mut seen = HashSet::new();
        while seen.insert(digest) {
            if let Some(path) = self.found_in.get(&digest) {
                versions.push(FileVersion { path: path.into(), digest });
                break;
            }
            let Some(change) = self.made_by.get(&digest).filter(|change| self.is_agents(change))
            else {
                break;
            };
            let Some(before) = &change.before else {
                return Lineage { versions, is_from_nothing: true };
            };
            digest = before.bytes;
            versions.push(FileVersion { path: change.path.clone(), digest });
        }
        Lineage { versions, is_from_nothing: false }
    }

    /// Whether the agent made this change. It is not enough that the file changed while a call ran,
    /// since the user may have saved the file just then.
    fn is_agents(&self, change: &Change) -> bool {
        if change.cause == Cause::Other {
            return self
                .session
                .call_running_at(change.at, Seq::START)
                .is_some_and(|call| self.is_merge(call));
        }
        let code =
            |digest: &Option<super::FileDigest>| digest.as_ref().and_then(|digest| digest.code);
        let is_only_formatted = change.cause == Cause::Tooling
            && code(&change.after).is_some()
            && code(&change.before) == code(&change.after);
        change.is_named
            || change.before.is_none()
            || self.created.contains(change.path.as_path())
            || is_only_formatted
            || program::lock_files().any(|name| change.path.ends_with(name))
    }

    /// Whether git wrote files from commits in this call, as in a merge. What comes out of a stash may
    /// be the last copy of somebody's work.
    fn is_merge(&self, call: &CallSpan) -> bool {
        let did = |role| self.session.runs_of_call(call.seq).any(|run| run.is(role));
        did(RunRole::Merges) && !did(RunRole::Stashes)
    }

    /// Whether a call created the file although the ledger does not say so. The ledger skips
    /// ignored files, inner repositories and files outside the project, and is misled by the old
    /// dates of unpacked files.
    fn is_unrecorded_creation(&self, version: &FileVersion, stamp: Stamp) -> bool {
        let has_no_past =
            match self.made_by.get(&version.digest) {
                Some(change) => {
                    change.before.is_none() && change.stamp == Some(stamp) && !change.is_named
                }
                None => self.session.changes.iter().all(|change| {
                    change.path != version.path || self.created.contains(&*change.path)
                }),
            };
        has_no_past
            && !self.found_in.contains_key(&version.digest)
            && self.session.was_working_at(stamp.arrived)
    }
}

impl Session {
    /// Whether a call of the agent's that may make files was running at this time.
    fn was_working_at(&self, time: i64) -> bool {
        self.call_running_at(time, Seq::START).is_some_and(|call| call.cause != Cause::Other)
    }

    /// Whether the file or folder came into being during a call of the agent's.
    pub fn has_made(&self, path: &Path, world: &World) -> bool {
        world.born(path).is_some_and(|born| self.was_working_at(born))
    }

    /// Whether a call of the agent's that may make a commit was running in this second.
    pub fn was_committing_in_second(&self, second: i64) -> bool {
        const NANOSECONDS: i64 = 1_000_000_000;
        let may_commit = |call: &CallSpan| {
            self.runs_of_call(call.seq)
                .any(|run| run.is(RunRole::RunsGitHooks) || run.is(RunRole::Opaque))
        };
        let is_running =
            |call: &&CallSpan| (call.from / NANOSECONDS..=call.to / NANOSECONDS).contains(&second);
        self.calls.iter().filter(is_running).any(may_commit)
    }

    /// Whether the agent was shown the whole of this content.
    pub fn was_shown(&self, digest: u64) -> bool {
        self.shown_contents.contains(&digest)
    }
}
