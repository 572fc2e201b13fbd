//! The ledger read back.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::entry::{Cause, Change, Entry, FileDigest, Outcome, Run};

use crate::repo::source;

#[derive(Default)]
pub struct History {
    began: bool,
    damaged: bool,
    damaged_in_turn: bool,
    /// Each file's last change, if that was not the agent's: when, and from what.
    set_aside: HashMap<PathBuf, (i64, Option<FileDigest>)>,
    pub changes: Vec<Change>,
    pub runs: Vec<Run>,
    /// When the agent's calls ran.
    pub(super) windows: Vec<(i64, i64, Cause)>,
    pub(super) heads: HashMap<PathBuf, Option<String>>,
    /// Where HEAD was in each work tree when the conversation first looked.
    pub first_heads: HashMap<PathBuf, Option<String>>,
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
        match entry {
            None => (self.damaged, self.damaged_in_turn) = (true, true),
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
            Some(Entry::Surveyed { at }) => self.surveyed = at,
            Some(Entry::Changed(change)) => self.take_change(change),
            Some(Entry::Head { root, commit }) => {
                self.first_heads.entry(root.clone()).or_insert_with(|| commit.clone());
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

    /// Keeps the replay of an endless conversation linear.
    pub(super) fn forget_old(&mut self) {
        fn trim<T>(items: &mut Vec<T>) {
            const KEPT: usize = 500;
            items.drain(..if items.len() > 2 * KEPT { items.len() - KEPT } else { 0 });
        }
        trim(&mut self.runs);
        trim(&mut self.changes);
        trim(&mut self.windows);
        trim(&mut self.seen);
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
        let mut nets: BTreeMap<&Path, (NetChange, Option<&FileDigest>)> = BTreeMap::new();
        for change in self.changes.iter().filter(|change| change.at > since) {
            let (path, before, after) =
                (change.path.as_path(), change.before.as_ref(), change.after.as_ref());
            if change.cause == Cause::Revert && !causes.contains(&Cause::Revert) {
                nets.remove(path);
            }
            if causes.contains(&change.cause) {
                let (net, _) = nets
                    .entry(path)
                    .or_insert((NetChange { path, before, after, at: change.at }, after));
                (net.after, net.at) = (after, change.at);
            }
            nets.entry(path).and_modify(|(_, latest)| *latest = after);
        }
        let lasting = nets
            .into_values()
            .filter(|(net, latest)| net.before != net.after && net.before != *latest);
        lasting.map(|(net, _)| net).collect()
    }
}
