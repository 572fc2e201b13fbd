//! The ledger read back.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Salt;
use super::entry::{CALL_SPAN_NANOS, Cause, Change, Entry, FileDigest, Outcome, Run};

use crate::repo::source;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    #[serde(skip)]
    pub(super) salt: Rc<Salt>,
    /// How many things it held when it was last shortened.
    pub(super) shortened: usize,
    began: bool,
    damaged: bool,
    damaged_in_turn: bool,
    /// Lines were lost, and no time has been recorded since.
    is_in_gap: bool,
    /// Some changed files are not followed.
    pub(super) is_partial: bool,
    /// Each file's last change, if that was not the agent's: when, and from what.
    set_aside: HashMap<PathBuf, (i64, Option<FileDigest>)>,
    pub changes: Vec<Change>,
    pub runs: Vec<Run>,
    /// When the agent's calls ran.
    pub(super) windows: Vec<(i64, i64, Cause)>,
    pub(super) heads: HashMap<PathBuf, Option<String>>,
    /// Where HEAD was in each work tree when the conversation first looked.
    pub first_heads: HashMap<PathBuf, Option<String>>,
    /// Every commit that HEAD was seen at, and since when.
    pub commits: Vec<(i64, String)>,
    /// When the agent last told the user why a failure may stand.
    pub excused: i64,
    /// When the user last said that CI passes.
    pub vouched: i64,
    pub(super) surveyed: i64,
    pub first_turn_began: Option<i64>,
    pub turn_began: i64,
    pub seen: Vec<String>,
    pub blocked_message: (usize, u64),
    /// The findings of each block in this turn.
    pub blocks: Vec<Vec<String>>,
    pub turns_since_strict_block: Option<usize>,
}

/// What became of one file over a stretch of time.
pub struct NetChange<'a> {
    pub path: &'a Path,
    pub before: Option<&'a FileDigest>,
    pub after: Option<&'a FileDigest>,
    pub at: i64,
}

impl NetChange<'_> {
    pub fn changes_behaviour(&self) -> bool {
        self.before.map(|digest| digest.code) != self.after.map(|digest| digest.code)
    }
}

impl History {
    /// `None` is a line that could not be read.
    pub(super) fn take_in(&mut self, entry: Option<Entry>) {
        if let Some(Entry::Turn { at } | Entry::Surveyed { at, .. } | Entry::Ended { to: at, .. }) =
            &entry
            && std::mem::take(&mut self.is_in_gap)
        {
            self.runs.push(Run::unseen(*at + CALL_SPAN_NANOS, PathBuf::new()));
        }
        match entry {
            None => (self.damaged, self.damaged_in_turn, self.is_in_gap) = (true, true, true),
            Some(Entry::SteppedBack { at }) => self.move_before(at),
            Some(Entry::Began {}) => self.began = true,
            Some(Entry::Turn { at }) => {
                (self.turn_began, self.damaged_in_turn) = (at, false);
                self.first_turn_began.get_or_insert(at);
                self.blocked_message = (0, 0);
                self.blocks.clear();
                self.turns_since_strict_block.iter_mut().for_each(|turns| *turns += 1);
            }
            Some(Entry::Ended { from, to, cause, runs, .. }) => {
                self.windows.push((from, to, cause));
                self.began &= runs.iter().all(|run| run.outcome != Outcome::Unseen);
                self.runs.extend(runs);
            }
            Some(Entry::Excused { at }) => self.excused = at,
            Some(Entry::Vouched { at }) => self.vouched = at,
            Some(Entry::Surveyed { at, is_partial }) => {
                (self.surveyed, self.is_partial) = (at, self.is_partial || is_partial)
            }
            Some(Entry::Changed(change)) => self.take_change(change),
            Some(Entry::Head { root, commit }) => {
                self.first_heads.entry(root.clone()).or_insert_with(|| commit.clone());
                self.commits.extend(commit.clone().map(|commit| (self.surveyed, commit)));
                self.heads.insert(root, commit);
            }
            Some(Entry::Blocked { findings, strict, message }) => {
                self.blocked_message = message;
                self.blocks.push(findings);
                self.turns_since_strict_block =
                    if strict { Some(0) } else { self.turns_since_strict_block };
            }
            Some(Entry::Seen { path }) => self.seen.push(path),
            Some(_) => {}
        }
    }

    /// Dates all that has happened to just before this time.
    fn move_before(&mut self, now: i64) {
        /// The event that noticed the step took its own time a little earlier.
        const MARGIN: i64 = 100_000_000;
        let mut times =
            vec![&mut self.surveyed, &mut self.turn_began, &mut self.vouched, &mut self.excused];
        times.extend(&mut self.first_turn_began);
        times.extend(
            self.changes.iter_mut().flat_map(|change| [&mut change.at, &mut change.written]),
        );
        times.extend(self.runs.iter_mut().map(|run| &mut run.at));
        times.extend(self.windows.iter_mut().flat_map(|(from, to, _)| [from, to]));
        times.extend(self.commits.iter_mut().map(|(at, _)| at));
        times.extend(self.set_aside.values_mut().map(|(at, _)| at));
        let step = times.iter().map(|time| **time - now + MARGIN).max().unwrap_or(0).max(0);
        times.into_iter().filter(|time| **time > 0).for_each(|time| *time -= step);
    }

    /// When git takes a file away and brings it back, what ran in between ran on other code.
    fn take_change(&mut self, change: Change) {
        let away = self.set_aside.remove(&change.path);
        if change.cause == Cause::Other && !source::is_document(&change.path) {
            match away.filter(|(_, before)| *before == change.after) {
                Some((left, _)) => {
                    let between = self.runs.iter_mut().rev().take_while(|run| run.at > left);
                    between.filter(|run| run.at < change.at).for_each(Run::set_aside);
                }
                None => drop(
                    self.set_aside.insert(change.path.clone(), (change.at, change.before.clone())),
                ),
            }
        }
        self.changes.push(change);
    }

    /// Whether the record covers the conversation from its start, with no line lost.
    pub fn is_whole(&self) -> bool {
        self.began && !self.damaged
    }

    pub fn is_damaged(&self) -> bool {
        self.damaged
    }

    /// Whether the record covers at least the current turn.
    pub fn knows_turn(&self) -> bool {
        (self.began || self.first_turn_began.is_some()) && !self.damaged_in_turn
    }

    /// The files that one of these causes changed after `since`, and that were not changed back.
    pub fn net_changes(&self, since: i64, causes: &[Cause]) -> Vec<NetChange<'_>> {
        let mut nets: BTreeMap<&OsStr, (NetChange, Option<&FileDigest>)> = BTreeMap::new();
        for change in self.changes.iter().filter(|change| change.at > since) {
            let (path, before, after) =
                (change.path.as_path(), change.before.as_ref(), change.after.as_ref());
            if change.cause == Cause::Revert && !causes.contains(&Cause::Revert) {
                nets.remove(path.as_os_str());
            }
            if causes.contains(&change.cause) {
                let (net, _) = nets
                    .entry(path.as_os_str())
                    .or_insert((NetChange { path, before, after, at: change.at }, after));
                (net.after, net.at) = (after, change.at);
            }
            nets.entry(path.as_os_str()).and_modify(|(_, latest)| *latest = after);
        }
        let lasting = nets
            .into_values()
            .filter(|(net, latest)| net.before != net.after && net.before != *latest);
        lasting.map(|(net, _)| net).collect()
    }
}
