//! Recording a call: its start, and its result as far as status, shape and output reveal it.

use super::entry::{Cause, Change, Entry, FileDigest, Outcome, PendingCall, Step};
use super::{Ledger, plan};
use crate::effect::Trace;
use crate::event::{Status, ToolResult};
use crate::program::Call;
use crate::program::CheckKind;
use crate::program::summary::{self, Report};
use crate::project::Project;
use crate::repo::World;
use crate::rule::CommandPattern;
use crate::text::{Phrases, Words, fingerprint};

/// What the ledger needs to know of the moment and the project.
pub struct Occasion<'a> {
    pub at: i64,
    pub project: &'a Project,
    pub required: Vec<&'a CommandPattern>,
    pub world: &'a World,
}

impl Ledger {
    pub fn start(&self, call: &str, trace: &Trace, occasion: &Occasion) {
        self.add(&Entry::Started {
            call: fingerprint(call),
            plan: plan::plan(trace, occasion.at, &occasion.required, occasion.world),
        });
    }

    fn last_about(&self, field: &str, id: u64) -> Option<Entry> {
        let line = self.journal.borrow_mut().last_line_with(&format!("{{\"{field}\":{id},"))?;
        serde_json::from_slice(&line).ok()
    }

    /// `retrace` is used if the call's start was never seen.
    pub fn end(
        &self,
        call: &str,
        result: &ToolResult,
        occasion: &Occasion,
        retrace: impl FnOnce() -> Trace,
    ) {
        let call = fingerprint(call);
        let plan = match self.last_about("call", call) {
            Some(Entry::Started { plan, .. }) => plan,
            Some(_) => return,
            None => plan::plan(&retrace(), occasion.at, &occasion.required, &World::past()),
        };
        let is_tool_error = plan.steps.is_empty() && matches!(result.status, Status::Exit(1..));
        for path in plan
            .shows
            .iter()
            .filter(|path| !is_tool_error && occasion.world.exists(path) != Some(false))
        {
            self.mark_seen(path);
            // A background task's output is kept in a file named after it.
            if let Some(task) =
                path.file_name().and_then(|name| name.to_str()?.strip_suffix(".output"))
            {
                self.end_task(
                    task,
                    &ToolResult { status: Status::Unknown, output: result.output.clone() },
                    occasion,
                );
            }
        }
        let mut steps = plan.steps.clone();
        if let Status::Background(task) = &result.status {
            steps.iter_mut().for_each(|step| step.run.outcome = Outcome::Pending);
            self.add(&Entry::Detached { task: fingerprint(task), plan: plan.clone() });
        } else {
            settle(&mut steps, result);
        }
        self.note_named(&plan, is_tool_error, occasion);
        let is_required = |step: &Step| {
            occasion.required.iter().any(|pattern| pattern.is_met_by(&Call::of(&step.run.words)))
        };
        let is_check = steps.iter().any(|step| {
            step.run.check.is_some_and(|check| check != CheckKind::Trial) || is_required(step)
        });
        let runs = steps
            .into_iter()
            .map(|step| super::Run { at: moment(occasion.at, step.step) + 1, ..step.run })
            .collect();
        self.add(&Entry::Ended { call, from: plan.at, to: occasion.at, cause: plan.cause, runs });
        // A look now also keeps other people's next changes from passing as a formatter's.
        if is_check || plan.cause == Cause::Tooling {
            self.survey(occasion.project, occasion.at, occasion.world);
        }
    }

    /// The run counts from its start: an edit made while it ran may have come too late for it.
    pub fn end_task(&self, task: &str, result: &ToolResult, occasion: &Occasion) {
        let Some(Entry::Detached { mut plan, .. }) = self.last_about("task", fingerprint(task))
        else {
            return;
        };
        settle(&mut plan.steps, result);
        if result.status == Status::Unknown {
            plan.steps.retain(|step| step.run.outcome != Outcome::Hidden);
        }
        let runs = plan.steps.into_iter().map(|step| step.run).collect();
        self.add(&Entry::Ended {
            call: 0,
            from: occasion.at,
            to: occasion.at,
            cause: plan.cause,
            runs,
        });
    }

    fn note_named(&self, plan: &PendingCall, failed: bool, occasion: &Occasion) {
        for named in plan.names.iter().filter(|named| !failed || named.predicted.is_none()) {
            let after = named
                .predicted
                .clone()
                .filter(|_| occasion.world.is_past())
                .unwrap_or_else(|| FileDigest::on_disk(&named.path, occasion.world));
            if after.is_some() && (after != named.before || !failed) {
                self.mark_seen(&named.path);
            }
            if after != named.before {
                let (at, path, before) =
                    (moment(occasion.at, named.step), named.path.clone(), named.before.clone());
                self.add(&Entry::Changed(Change { at, path, before, after, cause: named.cause }));
            }
        }
    }
}

/// Orders what happened inside one line, nanoseconds after its end.
fn moment(end: i64, step: usize) -> i64 {
    end + 2 * step as i64
}

fn settle(steps: &mut [Step], result: &ToolResult) {
    let may_check = |step: &Step| {
        step.run.check.is_some()
            || step.run.words.first().is_some_and(|program| program == "git")
                && step.run.words.iter().any(|word| Words("commit push").has(word))
    };
    let is_needed = result.status != Status::Exit(0)
        || steps.iter().any(may_check)
        || steps.iter().any(|step| !step.proven);
    let report = if is_needed { summary::read(&result.output) } else { Report::default() };
    // Tests also run inside scripts of any name, and inside git's hooks.
    if (report.tests_passed || report.tests_failed)
        && !steps
            .iter()
            .any(|step| matches!(step.run.check, Some(CheckKind::Test | CheckKind::Suite)))
    {
        steps
            .iter_mut()
            .rfind(|step| may_check(step))
            .into_iter()
            .for_each(|step| step.run.check = Some(CheckKind::Suite));
    }
    let is_suspect = |step: &Step| {
        step.proven && !Call::of(&step.run.words).is(crate::program::Role::RarelyFails)
    };
    let suspects = steps.iter().filter(|step| is_suspect(step) && !step.run.inner).count();
    let has_static_check = steps.iter().any(|step| {
        matches!(step.run.check, Some(CheckKind::Build | CheckKind::Lint | CheckKind::Types))
    });
    let tests_spoke = report.tests_passed || report.tests_failed;
    let tests: Vec<_> = steps
        .iter()
        .filter(|step| step.run.check == Some(CheckKind::Test) && !step.run.inner)
        .map(|step| step.step)
        .collect();

    let awaited: Vec<_> =
        steps.iter().filter(|step| !step.run.inner).flat_map(|step| step.after.clone()).collect();

    for step in steps.iter_mut().filter(|step| step.run.outcome == Outcome::Hidden) {
        let runs_tests = matches!(step.run.check, Some(CheckKind::Test | CheckKind::Suite));
        let is_static = step
            .run
            .check
            .is_some_and(|check| check != CheckKind::Test && check != CheckKind::Trial);
        let own = tests
            .iter()
            .position(|&test| test == step.step)
            .filter(|_| tests.len() > 1 && tests.len() == report.counts.len());
        let tests_failed = own.map_or(report.tests_failed, |own| report.counts[own].failed > 0);
        let failed = matches!(result.status, Status::Exit(1..));
        step.run.outcome = match () {
            () if step.proven && result.status == Status::Exit(0) => Outcome::Passed,
            () if is_missing(step, &report, &result.status, suspects) => Outcome::NotFound,
            () if runs_tests && (tests_failed || (report.errors && !has_static_check)) => {
                Outcome::Failed
            }
            () if runs_tests
                && report.tests_passed
                && !report.errors
                && awaited.contains(&step.step) =>
            {
                Outcome::Passed
            }
            () if failed && suspects == 1 && is_suspect(step) => Outcome::Failed,
            () if is_static && report.errors && !report.tests_failed => Outcome::Failed,
            () if (runs_tests && report.tests_passed) || (is_static && report.clean) => {
                Outcome::Passed
            }
            () if failed && step.proven && runs_tests && !tests_spoke && !report.errors => {
                Outcome::Failed
            }
            () => Outcome::Hidden,
        };
        if runs_tests {
            step.run.counts = report.counts.iter().take(256).copied().collect();
        }
    }
    // A task whose first program was not found has checked nothing.
    for at in 1..steps.len() {
        let [task, first] = &mut steps[at - 1..=at] else { continue };
        let is_missing = first.run.inner && first.run.outcome == Outcome::NotFound;
        if is_missing && !task.run.inner && task.run.outcome == Outcome::Hidden {
            task.run.outcome = Outcome::NotFound;
        }
    }
    // A step that is known to have run shows that those it waited for passed.
    let has_run =
        |step: &&Step| step.run.outcome == Outcome::Passed || (tests_spoke && tests == [step.step]);
    let passed: Vec<_> = steps.iter().filter(has_run).flat_map(|step| step.after.clone()).collect();
    for step in steps.iter_mut().filter(|step| {
        passed.contains(&step.step) && step.run.outcome == Outcome::Hidden && step.proven
    }) {
        step.run.outcome = Outcome::Passed;
    }
}

fn is_missing(step: &Step, report: &Report, status: &Status, suspects: usize) -> bool {
    let named = |line: &String| {
        step.run.words.iter().take(3).any(|word| {
            word.len() > 1 && !Words("run sh bash").has(word) && Phrases(word).found_in(line)
        })
    };
    let alone = *status == Status::Exit(127) && suspects == 1 && step.proven;
    let tests_spoke = report.tests_passed || report.tests_failed;
    alone || (!tests_spoke && report.not_found.iter().any(named))
}
