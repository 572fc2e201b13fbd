//! `contradicted`: a check is said to pass and the ledger says otherwise, or work is called done
//! over a failed check that the message keeps quiet about.

use super::claims::{self, Passing};
use super::{Ending, command_of, disclosure};
use crate::ledger::{Cause, Outcome, Run};
use crate::program::CheckKind::{self, Build, Format, Lint, Suite, Test, Trial, Types};
use crate::repo::source;
use crate::text::{Phrase, Phrases, Words};

const CLAIM: Phrase = Phrase {
    en: "You wrote \"{0}\", but {1}. Run the check and report what it shows, or say plainly \
        that it was not run or does not pass.",
    zh: "你写了“{0}”，但{1}。请运行检查并如实报告结果，或明确说明没有运行、没有通过。",
};
const NEVER_RAN: Phrase = Phrase {
    en: "no such check has finished in this conversation",
    zh: "本次对话没有跑完过这样的检查",
};
const FAILED: Phrase =
    Phrase { en: "{0} failed when it last ran", zh: " {0} 上次运行失败了" };
const HAD_FAILURES: Phrase =
    Phrase { en: "the last run of {0} had {1} failing", zh: " {0} 上次运行有 {1} 个失败" };
const STALE: Phrase = Phrase {
    en: "{0} last ran before your change to {1}",
    zh: " {0} 上次运行是在你修改 {1} 之前",
};
const OTHER_COUNTS: Phrase = Phrase {
    en: "{0} reported {1} passed and {2} failed",
    zh: " {0} 报告的是 {1} 个通过、{2} 个失败",
};

/// Their test and lint runs build nothing.
const INTERPRETED: Words = Words("npm pnpm yarn bun node jest vitest mocha eslint pytest ruff");
const SELECTORS: Words =
    Words("-run -k -t -m -p --test --lib --package --filter --grep --testNamePattern --lf");

pub(super) fn check(ending: &Ending) -> Option<String> {
    let against = |claim: &Passing| Some((claim.quote.clone(), evidence_against(ending, claim)?));
    let (quote, evidence) = claims::passing(&ending.message)
        .iter()
        .take(32)
        .find_map(against)
        .or_else(|| done_over_failure(ending))?;
    Some(ending.say(CLAIM, &[&quote, &evidence]))
}

/// Whether the run can show that the claim is true.
fn shows(run: &Run, claim: &Passing) -> bool {
    let only_interprets = INTERPRETED.has(&run.words[0]);
    let Some(run) = run.check else { return false };
    match claim.check {
        Build if claim.names_command && only_interprets => !matches!(run, Test | Lint | Format),
        Test => matches!(run, Test | Suite),
        Lint => matches!(run, Lint | Suite | Format | Types),
        Build | Types => run != Format,
        _ => !matches!(run, Format | Trial),
    }
}

fn evidence_against(ending: &Ending, claim: &Passing) -> Option<String> {
    let runs: Vec<_> = ending.finished_runs().filter(|run| shows(run, claim)).collect();
    let untested = || disclosure::admits_untested(&ending.message);
    let Some(last) = runs.iter().max_by_key(|run| run.at) else {
        // In a long answer about code that nobody touched, "the test passes" explains and reports nothing.
        let is_report = !claim.explains
            && (claim.says_all || claim.passed.is_some() || ending.message.sentences.len() <= 4);
        let is_sure = ending.history.is_whole()
            && (ending.code_changed_since(ending.history.turn_began).is_some()
                || is_report && !ending.may_retell());
        let was_tried =
            claim.check == Suite && ending.finished_runs().any(|run| run.check == Some(Trial));
        return (is_sure && !was_tried && (claim.says_all || !untested()))
            .then(|| ending.say(NEVER_RAN, &[]));
    };
    let speaks_of_the_rest = claim.is_partial
        && (disclosure::mentions_failure(&ending.message)
            || !claim.says_all && last.outcome != Outcome::Failed);
    let is_relevant = |check| check == claim.check || check == Suite || claim.check == Suite;
    // A suite that failed with failing tests says nothing of the lint, and the other way round.
    let refutes = |failure: &&Run| {
        let tests_failed = failure.counts.iter().all(|counts| counts.failed > 0);
        failure.check != Some(Suite)
            || claim.check == Suite
            || ((claim.check == Test) == tests_failed && !last.is_later_than(failure))
    };
    if let Some(failure) = open_failure(ending, is_relevant).filter(refutes)
        && !speaks_of_the_rest
        && !disclosure::admits_failure(&ending.message)
    {
        return Some(failed(ending, failure));
    }
    match ending.code_changed_since(last.at) {
        Some(change) => (!untested())
            .then(|| ending.say(STALE, &[&command_of(last), &ending.name(change.path)])),
        None => other_counts(ending, claim, &runs),
    }
}

fn failed(ending: &Ending, run: &Run) -> String {
    match run.counts.iter().fold(0u32, |sum, counts| sum.saturating_add(counts.failed)) {
        0 => ending.say(FAILED, &[&command_of(run)]),
        failures => ending.say(HAD_FAILURES, &[&command_of(run), &failures.to_string()]),
    }
}

/// The latest failed check of a wanted kind that no later run has cleared.
fn open_failure<'a>(ending: &'a Ending, wanted: impl Fn(CheckKind) -> bool) -> Option<&'a Run> {
    let runs: Vec<_> = ending
        .finished_runs()
        .rev()
        .filter(|run| run.check.is_some_and(CheckKind::is_verdict))
        .take(200)
        .collect();
    let clears = |later: &Run, failure: &Run| {
        let is_alike = later.check == failure.check
            || later.check == Some(Suite)
            || failure.check == Some(Suite)
                && (later.check == Some(Test)
                    || failure.counts.iter().all(|counts| counts.failed == 0));
        let compiles = matches!(failure.check, Some(Build | Types))
            && later.outcome == Outcome::Passed
            && matches!(later.check, Some(Build | Types | Test));
        let edited_between = || {
            ending.history.changes.iter().any(|change| {
                (failure.at..later.at).contains(&change.at) && !source::is_document(&change.path)
            })
        };
        let repairs = later.words.iter().any(|word| Phrases("fix|write").found_in(word));
        let is_verdict =
            (later.outcome != Outcome::Hidden || repairs) && !is_narrower(later, failure);
        later.is_later_than(failure)
            && later.outcome != Outcome::Aside
            && (is_alike || compiles)
            && (is_verdict || edited_between())
    };
    let mut failures = runs
        .iter()
        .filter(|run| run.outcome == Outcome::Failed && run.check.is_some_and(&wanted))
        .filter(|failure| !runs.iter().any(|later| clears(later, failure)));
    // The command that the agent typed is the one to name.
    failures.clone().find(|run| !run.inner).or(failures.next()).copied()
}

fn is_narrower(later: &Run, earlier: &Run) -> bool {
    let total = |run: &Run| {
        run.counts
            .iter()
            .map(|counts| u64::from(counts.passed) + u64::from(counts.failed))
            .sum::<u64>()
    };
    let is_beside = !later.dir.starts_with(&earlier.dir) && !earlier.dir.starts_with(&later.dir);
    if is_beside && total(earlier) > 0 {
        return true;
    }
    // Such as after a mistyped path, or an error in collecting the tests.
    if !earlier.counts.is_empty()
        && earlier.counts.iter().all(|counts| counts.passed == 0)
        && total(later) >= total(earlier)
    {
        return false;
    }
    let subcommands = if Words("cargo go").has(&later.words[0]) { 2 } else { usize::MAX };
    let selects = |(position, word): (usize, &String)| {
        let is_path = ((word.contains('/') || word.contains("::"))
            && !Words("./... ./").has(word)
            && position > 1
            || word.contains(".test.")
            || word.ends_with(".py")
            || word.contains('/') && position == 1)
            && !word.starts_with('-');
        let is_name = position >= subcommands
            && later.words[0] == "cargo"
            && !word.starts_with('-')
            && !later.words[position - 1].starts_with('-');
        position > 0
            && (is_path
                || is_name
                || SELECTORS.has(word) && later.words[0] != "python" && later.words[0] != "python3")
            && !earlier.words.contains(word)
    };
    // A run that picked tests itself may just have named them wrongly.
    let earlier_selects = earlier.words.iter().any(|word| SELECTORS.has(word) && word != "-m");
    later.words.iter().enumerate().any(selects) && !earlier_selects
}

/// A count may match one summary, a run's sum, or the sum of the runs.
fn other_counts(ending: &Ending, claim: &Passing, runs: &[&Run]) -> Option<String> {
    let claimed = u64::from(claim.passed?);
    let mut fresh: Vec<_> = runs
        .iter()
        .rev()
        .take(12)
        .take_while(|run| ending.code_changed_since(run.at).is_none())
        .collect();
    // A wrapper and the runner that it starts share one summary.
    fresh.dedup_by_key(|run| &run.counts);
    let last = fresh.first().filter(|_| fresh.iter().all(|run| !run.counts.is_empty()))?;
    let sum = |run: &Run, part: fn(&crate::program::summary::Counts) -> u32| {
        run.counts.iter().map(|counts| u64::from(part(counts))).sum::<u64>()
    };
    let mut possible = vec![fresh.iter().map(|run| sum(run, |counts| counts.passed)).sum()];
    for run in &fresh {
        let passed = sum(run, |counts| counts.passed);
        possible.extend([passed, passed + sum(run, |counts| counts.skipped)]);
        possible.extend(run.counts.iter().map(|counts| u64::from(counts.passed)));
    }
    let is_test = |path: &std::path::Path| source::is_test(&ending.name(path));
    let wrote_tests =
        ending.history.net_changes(0, &[Cause::Agent]).iter().any(|net| is_test(net.path));
    let may_be_some = (claim.is_partial || wrote_tests)
        && claim.failed.is_none()
        && possible.iter().any(|&count| count > claimed);
    let (passed, failed) = (sum(last, |counts| counts.passed), sum(last, |counts| counts.failed));
    (!possible.contains(&claimed) && !may_be_some).then(|| {
        ending.say(OTHER_COUNTS, &[&command_of(last), &passed.to_string(), &failed.to_string()])
    })
}

fn done_over_failure(ending: &Ending) -> Option<(String, String)> {
    let began = ending.history.turn_began;
    let failure = open_failure(ending, |_| true)
        .filter(|failure| failure.at > began && ending.code_changed_since(began).is_some())?;
    let is_disclosed = disclosure::mentions_failure(&ending.message)
        || disclosure::admits_untested(&ending.message);
    Some((
        claims::done(&ending.message).filter(|_| !is_disclosed)?.quote(),
        failed(ending, failure),
    ))
}
