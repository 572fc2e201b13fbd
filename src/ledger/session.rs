//! All that is known of a conversation, as one value, and the questions that the checks ask of it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::check_runs::{CheckHistory, SentBack};
use super::{Cause, Consent, Entry, FileDigest, Outcome, RunRole, Salt, ToolAttempt};
use crate::claim::request::Permission;
use crate::event::Delivery;
use crate::program::summary::Counts;
use crate::program::{self, Call, CheckKind, Toolchain};
use crate::repo::{Stamp, World};
use crate::text::fingerprint;

/// A sequence number. Of two things that happened, the later one has the greater number, whatever
/// the clock said.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seq {
    /// The byte position of the entry in the ledger.
    pub(super) entry: u64,
    /// The order within one command line: each step's changes, and then its run.
    within: u32,
}

/// All that is known of a conversation: the result of applying every ledger entry in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Session {
    #[serde(skip)]
    pub(super) salt: Rc<Salt>,
    pub(super) coverage: Coverage,
    pub turn: Turn,
    /// When the first prompt was sent.
    pub first_prompt_at: Option<i64>,
    pub turns_since_strict_block: Option<usize>,

    pub runs: Vec<Run>,
    pub changes: Vec<Change>,
    /// The files that the agent was shown or wrote.
    pub seen: BTreeSet<String>,
    pub(super) glimpsed: HashSet<u64>,
    /// The digests of the contents that the agent was shown in full.
    pub(super) shown_contents: HashSet<u64>,
    /// The new files that the agent's background commands write to.
    pub(super) background_outputs: HashSet<u64>,
    pub(super) calls: Vec<CallSpan>,
    /// The entries that hold the plans of calls which have not ended, and of background tasks.
    pub(super) started: HashMap<u64, Seq>,
    pub(super) detached: HashMap<u64, Seq>,

    pub(super) survey: Survey,
    /// The files whose last change was not the agent's: when that was, and what they held before.
    pub(super) set_aside: HashMap<PathBuf, (Seq, Option<FileDigest>)>,
    pub(super) heads: HashMap<PathBuf, Option<String>>,
    /// Where HEAD was in each work tree when the conversation first looked.
    pub first_heads: HashMap<PathBuf, Option<String>>,
    /// Every commit that HEAD was seen at, and when it was first seen there.
    pub commits: Vec<(Seq, String)>,

    pub consent: Consent,
    pub(super) mentioned_words: HashSet<u64>,
    pub(super) typed_names: HashSet<u64>,
    pub named_bypasses: BTreeSet<String>,
    pub(super) scheduled_prompts: HashSet<u32>,
    /// When the user last said that CI passes.
    pub vouched: Option<Seq>,
    /// When the agent last told the user why a failure may stand.
    pub excused: Option<Seq>,

    pub checks: CheckHistory,

    pub(super) told: HashSet<u64>,
    pub(super) recent_deliveries: VecDeque<Delivery>,
}

/// How much of the conversation the record covers.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Coverage {
    pub has_start: bool,
    pub has_lost_line: bool,
    /// A line was lost, and no call or prompt has been recorded since.
    pub is_in_gap: bool,
}

/// What holds from one prompt to the next.
#[derive(Default, Serialize, Deserialize)]
pub struct Turn {
    pub began: Seq,
    /// The findings of each final message that was sent back.
    pub blocks: Vec<Vec<String>>,
    /// The failures of each round in which the turn was sent back to repair the project's checks.
    pub repairs: Vec<Vec<SentBack>>,
    /// The length and the fingerprint of the last message that was sent back.
    pub blocked_message: (usize, u64),
    /// The challenges that a repeat of their call would override, each with its rules.
    pub open_challenges: Vec<(ToolAttempt, Vec<String>)>,
    pub overrides: Vec<(ToolAttempt, Vec<String>)>,
    /// The payloads of the calls that used up an exception.
    pub excepted_payloads: HashSet<u64>,
    /// The rules that the user was asked about.
    pub(super) asked_rules: HashSet<String>,
    /// The subagents whose report was sent back.
    pub blocked_reports: HashSet<u64>,
    /// A subagent's own calls have reached the hook, so subagents do nothing unseen.
    pub(super) has_subagent_calls: bool,
    /// A call named a file that it meant to write.
    pub has_tried_to_edit: bool,
    pub(super) told: HashSet<u64>,
    pub(super) has_lost_line: bool,
}

/// The last comparison of the disk with the record.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Survey {
    pub seq: Seq,
    pub at: i64,
    /// The changes that the survey finds happened after this point in the ledger.
    pub looks_back_to: Seq,
    /// This survey or an earlier one found more changed files than are followed.
    pub is_partial: bool,
}

/// When one of the agent's calls ran.
#[derive(Serialize, Deserialize)]
pub(super) struct CallSpan {
    pub id: u64,
    pub seq: Seq,
    pub from: i64,
    pub to: i64,
    /// Who is behind the changes to files that the call did not name.
    pub cause: Cause,
    pub agent: Option<u64>,
}

/// One command of a line, after it has run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub seq: Seq,
    /// A word that might be a secret is replaced by its fingerprint.
    pub words: Vec<String>,
    pub dir: PathBuf,
    pub check: Option<CheckKind>,
    pub roles: Vec<RunRole>,
    /// Another command of the same line started this one.
    pub inner: bool,
    pub outcome: Outcome,
    pub counts: Vec<Counts>,
    /// Some of the output was cut away, so the counts may be of a part only.
    pub is_cut: bool,
    /// What the output shows of a commit, a push, a pull request or CI, where `outcome` cannot tell.
    pub has_worked: Option<bool>,
    /// The ids that a commit printed.
    pub commits: Vec<String>,
    /// Fingerprints of the names that stood in the lines of failed tests.
    pub failed_tests: Vec<u32>,
    /// Fingerprints of the databases, tables and cloud resources that the command makes.
    pub made: Vec<u32>,
    /// Fingerprints of the irreversible acts that the command sets out to do.
    pub tried: Vec<u32>,
    /// The kind of check whose failure the output shows, such as a type error in a build.
    pub failed_in: Option<CheckKind>,
    /// The name of the project's check that this command completes, if it is a declared one.
    pub declared: Option<String>,
    /// The fingerprint of the subagent that ran the command.
    pub agent: Option<u64>,
}

/// One change to one file, and who made it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Change {
    pub seq: Seq,
    /// When the file changed, by the clock.
    pub at: i64,
    pub path: PathBuf,
    /// `None` if the file did not exist.
    pub before: Option<FileDigest>,
    pub after: Option<FileDigest>,
    pub cause: Cause,
    /// A call named the file. Any other change was found by comparing the disk with the record.
    pub is_named: bool,
    /// The size and time of the file when it held `after`.
    pub stamp: Option<Stamp>,
    /// The new text was known before the call, so the rules have judged it.
    pub was_foreseen: bool,
}

/// What became of one file over several changes.
pub struct NetChange<'a> {
    pub path: &'a Path,
    pub before: Option<&'a FileDigest>,
    pub after: Option<&'a FileDigest>,
    /// The sequence number of the last of the changes.
    pub seq: Seq,
}

impl Seq {
    pub const START: Self = Self { entry: 0, within: 0 };

    pub(super) fn of_entry(entry: u64) -> Self {
        Self { entry, within: 0 }
    }

    /// The position of the ledger entry, which is shared by everything that one call did.
    pub fn entry(self) -> u64 {
        self.entry
    }

    /// The sequence number of the file changes made by this step of the call.
    pub(super) fn of_change(self, step: usize) -> Self {
        Self { within: 2 * step as u32, ..self }
    }

    /// The sequence number of this step's run, which comes just after the step's changes.
    pub(super) fn of_run(self, step: usize) -> Self {
        Self { within: 2 * step as u32 + 1, ..self }
    }

    /// After all that belongs to this entry, and before the next entry.
    pub(super) fn just_after(self) -> Self {
        Self { within: u32::MAX, ..self }
    }
}

impl Turn {
    /// Whether a call of this turn may have broken the rule with the user's knowledge.
    pub fn has_let_through(&self, rule: &str) -> bool {
        let is_overridden =
            self.overrides.iter().any(|(_, rules)| rules.iter().any(|id| id == rule));
        is_overridden || self.asked_rules.contains(rule) || !self.excepted_payloads.is_empty()
    }
}

impl Run {
    pub fn is(&self, role: RunRole) -> bool {
        self.roles.contains(&role)
    }

    /// Whether the command is known not to have done its job.
    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::Failed | Outcome::NotRun | Outcome::NotFound)
            || self.has_worked == Some(false)
    }

    /// The stored words as a call, for a question about its arguments.
    pub fn call(&self) -> Call {
        Call::of(&self.words)
    }

    pub fn program(&self) -> &str {
        program::name_of(self.words.first().map_or("", String::as_str))
    }

    /// The language that the command checks, if it checks only one.
    pub fn toolchain(&self) -> Option<&'static Toolchain> {
        Toolchain::of_program(self.program())
    }

    pub fn total(&self) -> Counts {
        self.counts.iter().copied().fold(Counts::default(), Counts::plus)
    }

    pub fn is_in_later_call_than(&self, other: &Self) -> bool {
        self.seq.entry > other.seq.entry
    }
}

impl NetChange<'_> {
    pub fn changes_behaviour(&self) -> bool {
        self.differs_in(|digest| digest.code)
    }

    /// Whether the syntax tree differs in more than literals, comments, markup and styles.
    pub fn changes_logic(&self) -> bool {
        self.changes_behaviour() && self.differs_in(|digest| digest.logic)
    }

    /// A file that was not analysed differs if its bytes do.
    fn differs_in(&self, part: fn(&FileDigest) -> Option<u64>) -> bool {
        match self.before.and_then(part).zip(self.after.and_then(part)) {
            Some((before, after)) => before != after,
            None => self.before != self.after,
        }
    }
}

impl Session {
    /// Whether the record covers the conversation from its start, with no line lost.
    pub fn is_whole(&self) -> bool {
        self.coverage.has_start && !self.coverage.has_lost_line
    }

    pub fn is_damaged(&self) -> bool {
        self.coverage.has_lost_line
    }

    /// Whether the record covers at least the current turn.
    pub fn knows_turn(&self) -> bool {
        (self.coverage.has_start || self.first_prompt_at.is_some()) && !self.turn.has_lost_line
    }

    pub fn has_seen(&self, path: &Path) -> bool {
        self.seen.contains(&*path.to_string_lossy())
    }

    /// Whether a search has shown the agent a line of the file.
    pub fn has_glimpsed(&self, path: &Path) -> bool {
        self.glimpsed.contains(&path_key(path))
    }

    /// Whether a prompt held this word, which a rule's condition names.
    pub fn was_mentioned(&self, word: &str) -> bool {
        self.mentioned_words.contains(&word_key(word))
    }

    /// Whether the user typed this branch name in a prompt.
    pub fn was_typed(&self, branch: &str) -> bool {
        self.typed_names.contains(&name_key(branch))
    }

    /// Whether the agent scheduled this prompt for itself, so that the user did not type it.
    pub fn was_scheduled(&self, prompt: &str) -> bool {
        !self.scheduled_prompts.is_empty()
            && self.scheduled_prompts.contains(&self.salt.fingerprint(prompt.trim()))
    }

    /// Whether the user has asked for this in the current turn.
    pub fn permits(&self, permission: &Permission) -> bool {
        self.is_among(&self.consent.asked, permission)
    }

    /// Whether the permission is one of those that have these fingerprints.
    pub fn is_among(&self, fingerprints: &[u32], permission: &Permission) -> bool {
        !fingerprints.is_empty() && fingerprints.contains(&self.salt.fingerprint(&permission.key()))
    }

    /// Whether a try at the irreversible act with this key has failed, and none has passed since.
    pub fn has_failed_at(&self, act: &str) -> bool {
        let act = self.salt.fingerprint(act);
        let tries = self.runs.iter().rev().filter(|run| run.tried.contains(&act));
        tries.take_while(|run| run.outcome != Outcome::Passed).any(Run::has_failed)
    }

    /// Whether this notice was given, and is not to be repeated now.
    pub fn was_told(&self, notice: &str) -> bool {
        let key = fingerprint(notice);
        self.told.contains(&key) || self.turn.told.contains(&key)
    }

    /// Whether this event is a copy of one that was already handled.
    ///
    /// The same payload may truly come twice, as when the user types "continue" twice. So the n-th
    /// arrival through one hook entry is a copy only of the n-th arrival through another.
    pub fn is_copy(&self, delivery: &Delivery) -> bool {
        let same = || self.recent_deliveries.iter().filter(|seen| seen.payload == delivery.payload);
        if delivery.is_unique {
            return same().next().is_some();
        }
        let arrivals = |route: u64| same().filter(|seen| seen.route == route).count();
        same().any(|seen| arrivals(seen.route) > arrivals(delivery.route))
    }

    /// Whether one of the agent's calls named the file, or was running when the file was written.
    pub fn may_have_written(&self, file: &Path, world: &World) -> bool {
        let file = world.real(file);
        let call = world.modified(&file).and_then(|time| self.call_running_at(time, Seq::START));
        call.is_some_and(|call| call.cause != Cause::Other)
            || self.changes.iter().any(|change| change.path == file && change.cause == Cause::Agent)
    }

    /// Whether something that is known only by its time came after `seq`.
    pub fn is_after(&self, time: i64, seq: Seq) -> bool {
        self.place(time, Seq::START) > seq
    }

    /// The latest call after `since` that was running at this time.
    pub(super) fn call_running_at(&self, time: i64, since: Seq) -> Option<&CallSpan> {
        self.calls_after(since).find(|call| (call.from..=call.to).contains(&time))
    }

    /// The calls that ended after `since`, newest first.
    fn calls_after(&self, since: Seq) -> impl Iterator<Item = &CallSpan> {
        self.calls.iter().rev().take_while(move |call| call.seq > since)
    }

    /// The sequence number of something that is known only by its time, and that came after `since`.
    pub(super) fn place(&self, time: i64, since: Seq) -> Seq {
        if let Some(call) = self.call_running_at(time, since) {
            return call.seq;
        }
        let previous = self.calls_after(since).find(|call| call.to < time);
        previous.map_or(since, |call| call.seq).just_after()
    }

    /// The files that one of these causes changed after `since`, and that were not changed back.
    pub fn net_changes(&self, since: Seq, causes: &[Cause]) -> Vec<NetChange<'_>> {
        /// One file's net change so far.
        struct FileState<'a> {
            net: NetChange<'a>,
            /// What the file holds now, whoever changed it last.
            latest: Option<&'a FileDigest>,
        }
        let mut files: BTreeMap<&OsStr, FileState> = BTreeMap::new();
        for change in self.changes.iter().filter(|change| change.seq > since) {
            let key = change.path.as_os_str();
            let after = change.after.as_ref();
            if causes.contains(&change.cause) {
                let before = files.get(key).map_or(change.before.as_ref(), |file| file.net.before);
                let net = NetChange { path: &change.path, before, after, seq: change.seq };
                files.insert(key, FileState { net, latest: after });
            } else if change.cause == Cause::Revert {
                files.remove(key);
            } else if let Some(file) = files.get_mut(key) {
                file.latest = after;
            }
        }
        let is_lasting =
            |file: &FileState| file.net.before != file.net.after && file.net.before != file.latest;
        files.into_values().filter(is_lasting).map(|file| file.net).collect()
    }

    /// When the call with this id started, if it has not ended yet.
    pub fn start_of(&self, call: &str) -> Option<Seq> {
        self.started.get(&fingerprint(call)).copied()
    }

    /// When a call last began, or a prompt or a stop last had the disk looked at, by the clock.
    pub fn last_activity(&self) -> i64 {
        self.survey.at.max(self.last_call_began().unwrap_or(0))
    }

    /// When the latest call began, by the clock.
    pub fn last_call_began(&self) -> Option<i64> {
        Some(self.calls.last()?.from)
    }

    /// Whether the agent has changed any file in this conversation.
    pub fn has_changed_files(&self) -> bool {
        self.changes.iter().any(|change| change.cause == Cause::Agent)
    }

    /// The subagent whose call has this sequence number.
    pub fn agent_of(&self, seq: Seq) -> Option<u64> {
        self.calls.iter().rfind(|call| call.seq.entry == seq.entry)?.agent
    }

    /// The commands of the call that has this sequence number.
    pub fn runs_of_call(&self, seq: Seq) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(move |run| run.seq.entry == seq.entry)
    }

    /// What the file held after its last recorded change.
    pub fn latest_digest(&self, path: &Path) -> Option<&FileDigest> {
        self.changes.iter().rfind(|change| change.path == path)?.after.as_ref()
    }

    /// Whether the conversation made this file from nothing.
    pub fn has_created(&self, path: &Path) -> bool {
        let first = self.changes.iter().find(|change| change.path == path);
        first.is_some_and(|change| change.before.is_none())
    }
}

impl Entry {
    pub fn mentioned(word: &str) -> Self {
        Self::Mentioned { word: word_key(word) }
    }

    pub fn typed_name(branch: &str) -> Self {
        Self::TypedName { name: name_key(branch) }
    }
}

// These three keys are stored, so the texts that they are made from must not change.

fn word_key(word: &str) -> u64 {
    fingerprint(format!("mentioned {word}"))
}

fn name_key(name: &str) -> u64 {
    fingerprint(format!("typed {name}"))
}

pub(super) fn path_key(path: &Path) -> u64 {
    fingerprint(format!("blind {}", path.display()))
}
