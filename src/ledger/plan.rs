//! Noting what a call is about to do, so that its result can be understood later.

use std::ops::Range;
use std::path::PathBuf;

use super::entry::{Approval, Cause, NamedFile, Outcome, PendingCall, PlannedRun, StoredRun};
use super::session::path_key;
use super::view::View;
use super::{CallContext, FileDigest, Ledger, Redactor, RunRole, check_runs, digest, roles};
use crate::effect::{Act, Effect, Text, Trace};
use crate::event::Event;
use crate::line::{Invocation, tidy};
use crate::program::{self, Call, CheckKind, Role, known};
use crate::repo::World;
use crate::text::{Words, fingerprint, one_line};

/// The most steps of one command line that are recorded.
const STEPS: usize = 64;
/// The most files of one call that are recorded.
const FILES: usize = 256;
/// The most characters of a tool's name that are recorded.
const NAME_CHARACTERS: usize = 120;

/// Describes what a call is about to run, show and change. `world_before` is the disk before the
/// call, which is unknown if the call has already run.
pub fn of_call(
    trace: &Trace,
    context: CallContext,
    world_before: &World,
    ledger: &Ledger,
) -> PendingCall {
    let CallContext { event, project, world } = context;
    let redactor = Redactor { trace, project, world };
    let mut steps = steps(trace, |invocation| redactor.stored_words(invocation, ledger.salt()));
    check_runs::mark_declared(&mut steps, trace, context);
    for planned in &mut steps {
        let made = trace.creations.iter().filter(|made| made.step == Some(planned.step));
        planned.run.made = made.take(FILES).map(|it| ledger.salt().fingerprint(&it.key)).collect();
        let tried = trace
            .dangers
            .iter()
            .filter(|it| it.step == Some(planned.step) && it.hazard.is_irreversible());
        planned.run.tried =
            tried.take(FILES).map(|it| ledger.salt().fingerprint(&it.key())).collect();
    }
    let shows = trace
        .effects
        .iter()
        .filter_map(|effect| shown(trace, effect))
        .filter(|path| world.exists(path) != Some(false) || trace.write_to(path).is_some())
        .take(FILES)
        .collect();
    let names = named(trace, event.at, world_before, ledger);
    PendingCall {
        at: event.at,
        cause: cause(trace, &steps, context),
        shows,
        searches: searched(trace),
        searched_files: searched_files(trace)
            .iter()
            .map(|file| path_key(&world.real(file)))
            .collect(),
        is_command_or_edit: !trace.line.invocations.is_empty() || !names.is_empty(),
        names,
        steps,
        approval: Approval::default(),
        agent: event.agent.as_ref().map(fingerprint),
    }
}

/// The call of a tool that checks something or works on a repository by itself, such as an MCP server's.
pub fn of_tool(name: &str, kind: Option<CheckKind>, event: &Event) -> PendingCall {
    let mut run = StoredRun::new(vec![one_line(name, NAME_CHARACTERS)], event.cwd.clone(), kind);
    run.roles = Some(Vec::from_iter(kind.map(|_| RunRole::Opaque)));
    // Such a tool succeeds whatever it finds, and may show only a part of it.
    let view = View::PARTIAL;
    let step = PlannedRun { step: 0, run, proven: false, after: Vec::new(), parent: None, view };
    PendingCall {
        at: event.at,
        agent: event.agent.as_ref().map(fingerprint),
        is_command_or_edit: false,
        cause: if kind.is_some() { Cause::Tooling } else { Cause::Other },
        shows: Vec::new(),
        searches: Vec::new(),
        searched_files: Vec::new(),
        names: Vec::new(),
        steps: vec![step],
        approval: Approval::default(),
    }
}

/// The commands of the line that are worth recording. `stored` redacts a command's words.
fn steps(trace: &Trace, stored: impl Fn(&Invocation) -> Vec<String>) -> Vec<PlannedRun> {
    let (stashed, mut steps) = (stashed_steps(trace), Vec::<PlannedRun>::new());
    let is_recorded = |call: &Call| !call.is(Role::Unrecorded) || call.is_own_script();
    let invocations = trace.line.invocations.iter().enumerate();
    for (step, invocation) in invocations.filter(|(_, it)| is_recorded(&it.call)).take(STEPS) {
        let words = stored(invocation);
        let mut run = StoredRun::new(words, invocation.dir.clone(), check_kind(trace, step));
        let mut roles = roles::of(&invocation.call);
        if trace.line.invocations.get(step + 1).is_some_and(|next| next.parent == Some(step)) {
            roles.retain(|role| *role != RunRole::Opaque);
        }
        run.roles = Some(roles);
        run.inner = invocation.parent.is_some();
        if invocation.background {
            run.outcome = Outcome::Pending;
        } else if stashed.as_ref().is_some_and(|stashed| stashed.contains(&step)) {
            run.outcome = Outcome::Aside;
        }
        let earlier = steps.iter().map(|earlier| earlier.step);
        steps.push(PlannedRun {
            step,
            run,
            proven: trace.line.proven_by_success.contains(step),
            after: earlier.filter(|&earlier| invocation.after.contains(earlier)).collect(),
            parent: invocation.parent,
            view: View::of(invocation, &trace.line),
        });
    }
    steps
}

/// The kind of check that a step runs, taking into account the commands that the step starts.
fn check_kind(trace: &Trace, step: usize) -> Option<CheckKind> {
    let invocation = &trace.line.invocations[step];
    let later = trace.line.invocations.iter().enumerate().skip(step + 1).take(STEPS);
    let inner: Vec<_> = later
        .take_while(|(other, _)| trace.is_within(*other, step))
        .map(|(_, it)| it.call.check_kind())
        .collect();
    let is_inline =
        invocation.call.effects().iter().any(|it| matches!(it, program::ProgramEffect::Inline(_)));
    let edits = || is_inline && trace.writes().any(|(effect, _)| effect.step == Some(step));
    let is_static =
        |kind: &CheckKind| !matches!(kind, CheckKind::Test | CheckKind::Suite | CheckKind::Trial);
    match invocation.call.check_kind()? {
        CheckKind::Trial
            if !inner.is_empty() || edits() || (is_inline && invocation.piped_into) =>
        {
            None
        }
        // A script named `check` that is seen to run only linters runs no tests.
        CheckKind::Suite
            if inner.iter().flatten().next().is_some() && inner.iter().flatten().all(is_static) =>
        {
            Some(CheckKind::Lint)
        }
        kind => Some(kind),
    }
}

/// Who is behind the changes, made while the call runs, to files that it does not name.
fn cause(trace: &Trace, steps: &[PlannedRun], context: CallContext) -> Cause {
    let does = |wanted: fn(&Act) -> bool| trace.effects.iter().any(|effect| wanted(&effect.act));
    let looks = |it: &Invocation| it.call.only_looks() && (!it.captured || it.feeds.is_some());
    let only_looks = !does(|act| matches!(act, Act::Write(_) | Act::Delete(_)))
        && trace.line.problem.is_none()
        && trace.line.invocations.iter().all(looks);
    if only_looks || does(|act| matches!(act, Act::MoveBaseline)) {
        return Cause::Other;
    }
    let is_tool = |call: &Call| {
        call.check_kind().is_some_and(|kind| kind != CheckKind::Trial) || context.is_required(call)
    };
    let is_tooling = |step: &PlannedRun| {
        step.run.declared.is_some() || trace.lineage(step.step).any(|outer| is_tool(&outer.call))
    };
    // Commit hooks run formatters.
    let has_tooling = steps.iter().any(is_tooling) || does(|act| matches!(act, Act::Commit(_)));
    let runs_other_code = steps.iter().any(|step| step.run.check.is_some() && !is_tooling(step));
    if has_tooling && !runs_other_code { Cause::Tooling } else { Cause::Agent }
}

/// The steps between a `git stash` and the one that brings the work back.
fn stashed_steps(trace: &Trace) -> Option<Range<usize>> {
    let mut stashes = trace.effects.iter().filter(|effect| {
        matches!(effect.act, Act::MoveBaseline)
            && trace
                .invocation(effect)
                .is_some_and(|git| git.call.words.iter().any(|word| word == "stash"))
    });
    let (away, back) = (stashes.next()?, stashes.next()?);
    let words = &trace.invocation(away)?.call.words;
    // With `--keep-index` the staged work stays in place, and `pop` and `apply` remove no work.
    let keeps_work = words.iter().any(|word| Words("pop apply -k --keep-index").has(word));
    (!keeps_work).then_some(away.step?..back.step?)
}

/// The file that this effect reads, if the file's content reaches the agent.
fn shown(trace: &Trace, effect: &Effect) -> Option<PathBuf> {
    let Act::Read { path, shown: true } = &effect.act else { return None };
    let next = effect.step.and_then(|step| trace.line.invocations.get(step + 1));
    let passed_on = next.is_some_and(|next| next.piped_into && !next.call.is(Role::Digest));
    (trace.invocation(effect).is_none_or(|invocation| !invocation.captured) || passed_on)
        .then(|| path.clone())
}

/// The folders from which the call searches or shows a diff.
fn searched(trace: &Trace) -> Vec<PathBuf> {
    let by_tool = trace
        .effects
        .iter()
        .any(|effect| effect.step.is_none() && matches!(effect.act, Act::Search(_)));
    let shows_lines = |call: &Call| {
        call.searches() || call.is(Role::ShowsRevisions) || call.is(Role::ShowsOtherCode)
    };
    let steps = trace.line.invocations.iter().filter(|step| shows_lines(&step.call));
    let mut folders: Vec<_> =
        steps.map(|step| &step.dir).chain(by_tool.then_some(&trace.dir)).cloned().collect();
    folders.dedup();
    folders
}

/// The files that the call searches by name. With one file, a search prints no name before its lines.
fn searched_files(trace: &Trace) -> Vec<PathBuf> {
    let steps =
        trace.line.invocations.iter().filter(|step| step.call.searches() && !step.piped_into);
    let files = steps.flat_map(|step| {
        step.call.args().operands().into_iter().map(|name| tidy(&step.dir.join(name)))
    });
    files.take(FILES).collect()
}

/// The files that the call writes or deletes by name, each with its digest before the call.
fn named(trace: &Trace, at: i64, world: &World, ledger: &Ledger) -> Vec<NamedFile> {
    let mut names: Vec<NamedFile> = Vec::new();
    let renames = |step| {
        trace.writes().any(|(effect, write)| {
            effect.step == step && matches!(write.text, Text::Renamed { .. })
        })
    };
    for effect in trace.effects.iter().take(FILES) {
        let (path, write) = match &effect.act {
            Act::Write(write) => (&write.path, Some(write)),
            Act::Delete(path) => (path, None),
            _ => continue,
        };
        if !known(&path.to_string_lossy()) || world.is_dir(path) {
            continue;
        }
        let cause = match write.map(|write| &write.text) {
            Some(Text::Formatted) => Cause::Tooling,
            Some(Text::Restored { .. }) => Cause::Revert,
            _ if renames(effect.step) => Cause::Other,
            _ => Cause::Agent,
        };
        let before = match world.exists(path) {
            Some(false) => None,
            Some(true) => {
                FileDigest::analysed_on_disk(path, ledger.session().latest_digest(path), world)
            }
            None => digest::predicted(path, trace, at, world).before,
        };
        names.retain(|earlier| earlier.path != *path);
        names.push(NamedFile {
            path: path.clone(),
            step: effect.step.unwrap_or(0),
            cause,
            is_foreseen: write
                .is_none_or(|write| write.tells_text() || write.texts(world).is_some()),
            before,
            source: match write.map(|write| &write.text) {
                Some(Text::Renamed { from }) => Some(from.clone()),
                _ => None,
            },
        });
    }
    names
}
