//! Noting what a call is about to do, so that its result can be understood later.

use std::ops::Range;
use std::path::PathBuf;

use super::entry::{Cause, FileDigest, NamedFile, Outcome, PendingCall, Run, Step};
use crate::effect::{Act, Effect, Text, Trace};
use crate::program::Call;
use crate::program::known;
use crate::program::{CheckKind, Role};
use crate::repo::World;
use crate::rule::CommandPattern;
use crate::text::{Words, mask_word};

const STEPS: usize = 64;
const FILES: usize = 256;

/// Words as the ledger keeps them: few, short and with no secret.
pub fn stored_words(words: &[String]) -> Vec<String> {
    let stored = |(at, word): (usize, &String)| match word {
        _ if word.len() > 120 || word.contains(char::is_whitespace) => "…".to_owned(),
        _ => mask_word(at.checked_sub(1).map_or("", |before| &words[before]), word),
    };
    words.iter().take(32).enumerate().map(stored).collect()
}

pub fn plan(trace: &Trace, at: i64, required: &[&CommandPattern], world: &World) -> PendingCall {
    let invocations = &trace.line.invocations;
    let is_required =
        |words: &[String]| required.iter().any(|pattern| pattern.is_met_by(&Call::of(words)));
    let starts_others =
        |step: usize| invocations.get(step + 1).is_some_and(|next| next.parent == Some(step));
    let stashed = stashed_steps(trace);
    let mut steps: Vec<Step> = Vec::new();
    let (mut has_tooling, mut has_unknown) = (false, false);
    for (step, invocation) in invocations
        .iter()
        .enumerate()
        .filter(|(_, invocation)| {
            !invocation.call.is(Role::Unrecorded) || invocation.call.is_own_script()
        })
        .take(STEPS)
    {
        let edits = || {
            trace.writes().any(|(effect, _)| effect.step == Some(step))
                && invocation
                    .call
                    .effects()
                    .iter()
                    .any(|it| matches!(it, crate::program::Effect::Inline(_)))
        };
        let check = invocation
            .call
            .check_kind()
            .filter(|check| *check != CheckKind::Trial || !(starts_others(step) || edits()));
        let within_tooling = trace.lineage(step).any(|outer| {
            is_required(&outer.call.words)
                || outer.call.check_kind().is_some_and(|check| check != CheckKind::Trial)
        });
        has_tooling |= within_tooling;
        has_unknown |= !within_tooling && check.is_some();
        let outcome = match () {
            () if invocation.background => Outcome::Pending,
            () if stashed.as_ref().is_some_and(|stashed| stashed.contains(&step)) => Outcome::Aside,
            () => Outcome::Hidden,
        };
        let (words, dir) = (stored_words(&invocation.call.words), invocation.dir.clone());
        let run = Run {
            at,
            words,
            dir,
            check,
            inner: invocation.parent.is_some(),
            outcome,
            counts: Vec::new(),
        };
        let after = steps
            .iter()
            .map(|earlier| earlier.step)
            .filter(|&earlier| invocation.after.contains(earlier))
            .collect();
        steps.push(Step { step, run, proven: trace.line.proven_by_success.contains(step), after });
    }
    let does = |wanted: fn(&Act) -> bool| trace.effects.iter().any(|effect| wanted(&effect.act));
    let cause = match () {
        () if does(|act| matches!(act, Act::MoveBaseline)) => Cause::Other,
        // Commit hooks run formatters.
        () if (has_tooling || does(|act| matches!(act, Act::Commit(_)))) && !has_unknown => {
            Cause::Tooling
        }
        () => Cause::Agent,
    };
    let shows =
        trace.effects.iter().filter_map(|effect| shown(trace, effect)).take(FILES).collect();
    PendingCall { at, cause, shows, names: named(trace, at, world), steps }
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
    // With these, what is about to be committed stays in place.
    let keeps_work = words.iter().any(|word| Words("pop apply -k --keep-index").has(word));
    (!keeps_work).then_some(away.step?..back.step?)
}

fn shown(trace: &Trace, effect: &Effect) -> Option<PathBuf> {
    let Act::Read { path, shown: true } = &effect.act else { return None };
    let next = effect.step.and_then(|step| trace.line.invocations.get(step + 1));
    let passed_on = next.is_some_and(|next| next.piped_into && !next.call.is(Role::Digest));
    (trace.invocation(effect).is_none_or(|invocation| !invocation.captured) || passed_on)
        .then(|| path.clone())
}

fn named(trace: &Trace, at: i64, world: &World) -> Vec<NamedFile> {
    let mut names: Vec<NamedFile> = Vec::new();
    for effect in trace.effects.iter().take(FILES) {
        let (path, write) = match &effect.act {
            Act::Write(write) => (&write.path, Some(write)),
            Act::Delete(path) => (path, None),
            _ => continue,
        };
        if !known(&path.to_string_lossy()) || world.is_dir(path) {
            continue;
        }
        let cause = if write.is_some_and(|write| matches!(write.text, Text::Formatted)) {
            Cause::Tooling
        } else {
            Cause::Agent
        };
        let mut named = NamedFile {
            path: path.clone(),
            step: effect.step.unwrap_or(0),
            cause,
            before: FileDigest::on_disk(path, world),
            predicted: None,
        };
        if world.is_past() {
            let unlike_any = |salt: i64| FileDigest::of(path, (at + salt).to_string().as_bytes());
            let texts = write.and_then(|write| write.texts(world));
            let digests = texts.map(|(old, new)| {
                (FileDigest::of(path, old.as_bytes()), FileDigest::of(path, new.as_bytes()))
            });
            let whole = write.and_then(|write| {
                if let Text::Whole(text) = &write.text {
                    Some(FileDigest::of(path, text.as_bytes()))
                } else {
                    None
                }
            });
            let (before, after) = digests.map_or_else(
                || (whole.is_none().then(|| unlike_any(0)), whole.unwrap_or(unlike_any(1))),
                |(old, new)| (Some(old), new),
            );
            (named.before, named.predicted) = (before, Some(write.map(|_| after)));
        }
        names.retain(|earlier| earlier.path != *path);
        names.push(named);
    }
    names
}
