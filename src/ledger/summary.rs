//! Keeping a long conversation's history short, and keeping that beside the ledger. It is only a
//! cache: the ledger holds everything, and a summary that does not fit it is not used.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::entry::{Cause, Change, VERSION};
use super::history::History;
use super::journal::Journal;
use crate::program::{Call, Role};
use crate::project::state::open_private;
use crate::repo::write_atomically;
use crate::text::fingerprint;

/// A summary is written once so much of the ledger had to be read.
pub const WORTHWHILE_BYTES: u64 = 48 << 10;
/// So many of the latest runs, changes and calls stay as they are, and at most so many older runs.
const RECENT: usize = 150;
const OLD_RUNS: usize = 250;
/// A summary is tied to so many of the ledger's bytes before its end.
const SEALED_BYTES: u64 = 1024;

fn seal(journal: &mut Journal, length: u64) -> u64 {
    fingerprint(journal.read(length.saturating_sub(SEALED_BYTES), length)) ^ u64::from(VERSION)
}

/// The history, and how much of the ledger it covers.
pub fn load(file: &Path, journal: &mut Journal) -> Option<(u64, History)> {
    let bytes = (journal.len() > WORTHWHILE_BYTES).then(|| std::fs::read(file).ok())??;
    let (length, sealed, history): (u64, u64, History) = serde_json::from_slice(&bytes).ok()?;
    (length <= journal.len() && sealed == seal(journal, length)).then_some((length, history))
}

pub fn save(file: &Path, journal: &mut Journal, length: u64, history: &History) {
    if let Ok(text) = serde_json::to_vec(&(length, seal(journal, length), history))
        && open_private(file).is_ok()
    {
        // Without it the next call is only slower.
        write_atomically(file, text).ok();
    }
}

impl History {
    /// Drops what no check can ask about any more, each time that it has grown by a quarter.
    pub(super) fn shorten(&mut self) {
        let size = |history: &Self| {
            history.windows.len() + history.runs.len() + history.changes.len() + history.seen.len()
        };
        if size(self) < (self.shortened + self.shortened / 4).max(4 * RECENT) {
            return;
        }
        self.keep_last_run_of_each();
        self.join_old_changes();
        let asked_about: Vec<_> = self
            .changes
            .iter()
            .flat_map(|it| [it.written, it.at * i64::from(it.cause == Cause::Other)])
            .collect();
        let (mut older, mut times) = (self.windows.len().saturating_sub(RECENT), asked_about);
        times.sort_unstable();
        let surveyed = self.surveyed;
        self.windows.retain(|&(from, to, cause)| {
            older = older.saturating_sub(1);
            let is_asked_about = times
                .get(times.partition_point(|&time| time < from))
                .is_some_and(|&time| time <= to);
            older == 0 || is_asked_about || (to > surveyed && surveyed > 0 && cause != Cause::Other)
        });
        let mut names = HashSet::new();
        self.seen.retain(|name| names.insert(name.clone()));
        self.shortened = size(self);
    }

    fn keep_last_run_of_each(&mut self) {
        let recent = self.runs.split_off(self.runs.len().saturating_sub(RECENT));
        let (mut commands, mut old) = (HashSet::new(), Vec::new());
        for run in std::mem::take(&mut self.runs).into_iter().rev() {
            // Of git's and other chores, one of each kind is enough.
            let call = Call::of(&run.words);
            let is_chore = run.check.is_none()
                && (call.only_looks() || call.is(Role::RunsGitHooks) || call.is(Role::RarelyFails));
            let words = if is_chore {
                &run.words[..run.words.len() - call.past_subcommands().len()]
            } else {
                &run.words
            };
            if commands.insert(fingerprint(format!("{words:?} {:?} {:?}", run.dir, run.outcome))) {
                old.push((run.check.is_some_and(|kind| kind.is_verdict()) || is_chore, run));
            }
        }
        // Trials of the code are the first to go.
        old.sort_by_key(|(matters, _)| !matters);
        self.runs = old.into_iter().take(OLD_RUNS).map(|(_, run)| run).collect();
        self.runs.sort_by_key(|run| run.at);
        self.runs.extend(recent);
    }

    /// Changes to one file in a row, by one hand and on one side of the turn's start, become one.
    fn join_old_changes(&mut self) {
        let recent = self.changes.split_off(self.changes.len().saturating_sub(RECENT));
        let (mut joined, mut last) = (Vec::<Change>::new(), HashMap::new());
        for change in std::mem::take(&mut self.changes) {
            let earlier =
                last.get(&change.path).map(|&at: &usize| &mut joined[at]).filter(|earlier| {
                    earlier.cause == Cause::Agent
                        && change.cause == Cause::Agent
                        && earlier.after == change.before
                        && (earlier.at > self.turn_began) == (change.at > self.turn_began)
                });
            if let Some(earlier) = earlier {
                (earlier.after, earlier.at) = (change.after, change.at);
            } else {
                last.insert(change.path.clone(), joined.len());
                joined.push(change);
            }
        }
        joined.extend(recent);
        self.changes = joined;
    }
}
