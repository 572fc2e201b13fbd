//! What each entry of the ledger does to the session.

use std::path::PathBuf;

use super::entry::{Cause, EndedCall, Entry, Outcome, PendingCall, StoredChange, StoredRun};
use super::session::{CallSpan, Change, Run, Seq, Session, Survey, Turn, path_key};
use super::{legacy, roles};
use crate::program::Call;
use crate::source;

/// A copy of an event arrives right after it, so only the latest deliveries are remembered.
const REMEMBERED_DELIVERIES: usize = 64;

impl Session {
    /// Updates the session with one ledger entry, which starts at byte `position` of the ledger.
    pub(super) fn apply(&mut self, position: u64, entry: Entry) {
        let seq = Seq::of_entry(position);
        if matches!(entry, Entry::Turn { .. } | Entry::Surveyed { .. } | Entry::Ended(_)) {
            self.close_gap(seq);
        }
        match entry {
            Entry::Format { .. } | Entry::SteppedBack {} => {}
            Entry::Began {} => self.coverage.has_start = true,
            Entry::Delivered(delivery) => {
                self.recent_deliveries.push_front(delivery);
                self.recent_deliveries.truncate(REMEMBERED_DELIVERIES);
            }

            Entry::Turn { at } => self.begin_turn(seq, at),
            Entry::Consent(consent) => self.consent = consent,
            Entry::Mentioned { word } => self.mentioned_words.extend([word]),
            Entry::TypedName { name } => self.typed_names.extend([name]),
            Entry::NamedBypass { flag } => self.named_bypasses.extend([flag]),
            Entry::Scheduled { prompt } => self.scheduled_prompts.extend([prompt]),
            Entry::Vouched {} => self.vouched = Some(seq),

            Entry::Seen { path } => self.seen.extend([path]),
            Entry::Glimpsed { paths } => self.glimpsed.extend(paths),
            Entry::Shown { content } => self.shown_contents.extend([content]),
            Entry::Started { call, plan } => self.start_call(seq, call, plan),
            Entry::Ended(call) => self.end_call(seq, call),
            Entry::Detached { task, plan } => {
                self.detached.insert(task, seq);
                self.note_background_outputs(&plan);
            }

            Entry::Surveyed { at, is_partial } => self.begin_survey(seq, at, is_partial),
            Entry::Head { root, commit } => self.move_head(root, commit),
            Entry::Changed(change) => self.add_surveyed_change(change),

            Entry::CheckBaseline { check, baseline } => {
                self.checks.baselines.extend([(check, baseline)])
            }
            Entry::RepairRequested { failures } => {
                self.checks.sent_back.extend(failures.iter().cloned());
                self.turn.repairs.push(failures);
            }
            Entry::FetchedRequest {} => self.checks.has_fetched_request = true,

            Entry::Challenged { attempt, rules } => {
                self.turn.open_challenges.push((attempt, rules))
            }
            Entry::Overridden { attempt, rules } => self.turn.overrides.push((attempt, rules)),
            Entry::Excepted { payload } => self.turn.excepted_payloads.extend([payload]),
            Entry::Blocked { findings, strict, message } => self.block(findings, strict, message),
            Entry::ReportBlocked { agent } => self.turn.blocked_reports.extend([agent]),
            Entry::Excused {} => self.excused = Some(seq),
            Entry::Told { notice, only_this_turn: true } => self.turn.told.extend([notice]),
            Entry::Told { notice, .. } => self.told.extend([notice]),
            Entry::Once { key } => legacy::add_key(self, key),
        }
    }

    pub(super) fn note_lost_line(&mut self) {
        self.coverage.has_lost_line = true;
        self.coverage.is_in_gap = true;
        self.turn.has_lost_line = true;
    }

    /// After lost ledger lines, adds a placeholder run, since any check may have run in the gap.
    fn close_gap(&mut self, seq: Seq) {
        if std::mem::take(&mut self.coverage.is_in_gap) {
            self.add_run(seq.just_after(), StoredRun::unseen(PathBuf::new()), None);
        }
    }

    fn begin_turn(&mut self, seq: Seq, at: i64) {
        self.turn = Turn { began: seq, ..Turn::default() };
        self.first_prompt_at.get_or_insert(at);
        if let Some(turns) = &mut self.turns_since_strict_block {
            *turns += 1;
        }
    }

    /// Records that a final message was sent back to the agent for these findings.
    fn block(&mut self, findings: Vec<String>, is_strict: bool, message: (usize, u64)) {
        self.turn.blocked_message = message;
        // A message that was sent back for the project's checks alone has no findings.
        if !findings.is_empty() {
            self.turn.blocks.push(findings);
        }
        if is_strict {
            self.turns_since_strict_block = Some(0);
        }
    }

    fn start_call(&mut self, seq: Seq, call: u64, plan: PendingCall) {
        self.started.insert(call, seq);
        if plan.steps.iter().any(|step| step.run.outcome == Outcome::Pending) {
            self.note_background_outputs(&plan);
        }
        self.turn.has_subagent_calls |= plan.agent.is_some();
        self.turn.asked_rules.extend(plan.approval.asked);
        self.turn.has_tried_to_edit |= !plan.names.is_empty();
        if plan.is_command_or_edit {
            self.turn.open_challenges.retain(|(attempt, _)| attempt.agent != plan.agent);
        }
    }

    /// Remembers the new files of a background command, which may be written after its call ends.
    fn note_background_outputs(&mut self, plan: &PendingCall) {
        let outputs =
            plan.names.iter().filter(|named| named.before.is_none() && named.source.is_none());
        self.background_outputs.extend(outputs.map(|named| path_key(&named.path)));
    }

    fn end_call(&mut self, seq: Seq, ended: EndedCall) {
        let EndedCall { call, from, to, cause, runs, changes, task, agent } = ended;
        self.started.remove(&call);
        legacy::adopt_named_changes(self, seq, to);
        self.calls.push(CallSpan { id: call, seq, from, to, cause, agent });
        // A background run counts from its start: an edit made while it ran may have come too late.
        let start = task.and_then(|task| self.detached.get(&task).copied()).unwrap_or(seq);
        for run in runs {
            self.coverage.has_start &= run.outcome != Outcome::Unseen;
            let seq = match run.at {
                Some(time) => legacy::place_run(self, seq, to, time),
                None => start.of_run(run.step),
            };
            self.add_run(seq, run, agent);
        }
        for change in changes {
            self.add_change(seq.of_change(change.step), change, true);
        }
    }

    fn add_run(&mut self, seq: Seq, run: StoredRun, agent: Option<u64>) {
        self.runs.push(Run {
            seq,
            roles: run.roles.unwrap_or_else(|| roles::of(&Call::of(&run.words))),
            words: run.words,
            dir: run.dir,
            check: run.check,
            inner: run.inner,
            outcome: run.outcome,
            counts: run.counts,
            is_cut: run.is_cut,
            has_worked: run.has_worked,
            commits: run.commits,
            failed_tests: run.failed_tests,
            made: run.made,
            tried: run.tried,
            failed_in: run.failed_in,
            declared: run.declared,
            agent,
        });
    }

    fn begin_survey(&mut self, seq: Seq, at: i64, is_partial: bool) {
        self.survey = Survey {
            seq,
            at,
            looks_back_to: self.survey.seq.max(self.turn.began),
            is_partial: self.survey.is_partial || is_partial,
        };
    }

    /// Records the commit that HEAD now points at in the work tree `root`.
    fn move_head(&mut self, root: PathBuf, commit: Option<String>) {
        self.first_heads.entry(root.clone()).or_insert_with(|| commit.clone());
        self.commits.extend(commit.clone().map(|commit| (self.survey.seq, commit)));
        self.heads.insert(root, commit);
    }

    fn add_surveyed_change(&mut self, change: StoredChange) {
        let placed = self.place(change.at, self.survey.looks_back_to);
        // Whatever its time says, a change that a survey finds came after the file's earlier changes.
        let mut recent =
            self.changes.iter().rev().take_while(|it| it.seq > self.survey.looks_back_to);
        let previous = recent.find(|earlier| earlier.path == change.path);
        self.add_change(
            previous.map_or(placed, |previous| previous.seq.max(placed)),
            change,
            false,
        );
    }

    fn add_change(&mut self, seq: Seq, change: StoredChange, is_named: bool) {
        let StoredChange { at, path, before, after, cause, stamp, was_foreseen, step: _ } = change;
        let change = Change { seq, at, path, before, after, cause, is_named, stamp, was_foreseen };
        self.follow_stashing(&change);
        self.changes.push(change);
    }

    /// Marks the runs between a `git stash` and its `pop` as `Aside`, since they tested other code.
    fn follow_stashing(&mut self, change: &Change) {
        let away = self.set_aside.remove(&change.path);
        if change.cause != Cause::Other || source::is_document(&change.path) {
            return;
        }
        let Some((left, _)) = away.filter(|(_, before)| *before == change.after) else {
            self.set_aside.insert(change.path.clone(), (change.seq, change.before.clone()));
            return;
        };
        let since_then = self.runs.iter_mut().rev().take_while(|run| run.seq > left);
        for run in since_then.filter(|run| run.seq < change.seq) {
            run.outcome = Outcome::Aside;
            run.counts.clear();
        }
    }
}
