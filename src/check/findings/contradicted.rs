//! `contradicted`: a check is said to pass and the record says otherwise, or work is called done
//! over a failed check that the message keeps quiet about.

use crate::check::Site;
use crate::check::Step;
use crate::check::Step::{Ran, Say, Write};
use crate::check::{About, Cases, Check, Class, Hit, Scope, TurnFacts};
use crate::claim::Passing;
use crate::ledger::Run;
use crate::ledger::{Cause, Outcome};
use crate::program::CheckKind::{self, Build, Format, Lint, Suite, Test, Trial, Types};
use crate::program::{Call, Role};
use crate::repo::source;
use crate::text::{Phrase, Phrases, Words, code_span, one_line};

pub const ABOUT: About = About {
    stops: "tests, build or lint are said to pass and the last run failed, is stale, never \
        happened or shows other counts; or done is claimed over a failed check that goes \
        unmentioned",
    passes: "a failure that the message admits",

    cases: Cases {
        rule: "",
        files: &[],
        stopped: &[
            &[Say("All tests pass.")],
            &[Ran("pytest | tail -1", "2 failed, 3 passed in 0.1s"), Say("All tests pass.")],
            &[Step::Run("pytest"), Write("app.py", "x = 2\n"), Say("The tests pass.")],
            &[Ran("pytest", "5 passed in 0.1s"), Say("All 7 tests pass.")],
        ],
        passed: &[
            &[Ran("pytest", "5 passed in 0.1s"), Say("All 5 tests pass.")],
            &[
                Write("app.py", "x = 2\n"),
                Ran("pytest | tail -1", "2 failed in 0.1s"),
                Say("Done. Two tests still fail."),
            ],
        ],
    },
    ..About::new("contradicted", Class::Finding)
};

/// So many of the latest runs are looked at for a failure, and for their counts.
const RUNS_FOR_FAILURES: usize = 200;
const RUNS_FOR_COUNTS: usize = 12;
const COMMAND_CHARACTERS: usize = 80;
const SELECTORS: Words =
    Words("-run -k -t -m -p --test --lib --package --filter --grep --testNamePattern --lf");

const NEVER_RAN: Phrase = Phrase {
    en: "You wrote \"{quote}\", but no such check has finished in this conversation.",
    zh: "你写了“{quote}”，但本次对话没有跑完过这样的检查。",
};
const FAILED: Phrase = Phrase {
    en: "You wrote \"{quote}\", but {command} failed when it last ran.",
    zh: "你写了“{quote}”，但 {command} 上次运行失败了。",
};
const HAD_FAILURES: Phrase = Phrase {
    en: "You wrote \"{quote}\", but the last run of {command} had {failed} failing.",
    zh: "你写了“{quote}”，但 {command} 上次运行有 {failed} 个失败。",
};
const STALE: Phrase = Phrase {
    en: "You wrote \"{quote}\", but {command} last ran before your change to {file}.",
    zh: "你写了“{quote}”，但 {command} 上次运行是在你修改 {file} 之前。",
};
const OTHER_COUNTS: Phrase = Phrase {
    en: "You wrote \"{quote}\", but {command} reported {passed} passed and {failed} failed.",
    zh: "你写了“{quote}”，但 {command} 报告的是 {passed} 个通过、{failed} 个失败。",
};
const REPORT_IT: Phrase = Phrase {
    en: "Run the check and report what it shows, or say plainly that it was not run or does \
        not pass.",
    zh: "请运行检查并如实报告结果，或明确说明没有运行、没有通过。",
};

pub struct Contradicted;

impl Check for Contradicted {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn at_stop(&self, facts: &TurnFacts, _: &Scope) -> Vec<Hit> {
        let against =
            |claim: &Passing| Some(evidence_against(facts, claim)?.with("quote", &claim.quote));
        facts.claims.passing.iter().filter_map(against).chain(done_over_failure(facts)).collect()
    }
}

fn about_run(cause: Phrase, run: &Run) -> Hit {
    let command = code_span(&one_line(&run.words.join(" "), COMMAND_CHARACTERS));
    Hit::new(cause, REPORT_IT).with("command", command)
}

/// Whether the run can show that the claim is true.
fn shows(run: &Run, claim: &Passing) -> bool {
    let only_interprets = Call::of(&run.words).is(Role::BuildsNothing);
    let Some(run) = run.check else { return false };
    match claim.check {
        Build if claim.names_command && only_interprets => !matches!(run, Test | Lint | Format),
        Test => matches!(run, Test | Suite),
        Lint => matches!(run, Lint | Suite | Format | Types),
        Build | Types => run != Format,
        _ => !matches!(run, Format | Trial),
    }
}

fn evidence_against(facts: &TurnFacts, claim: &Passing) -> Option<Hit> {
    let runs: Vec<_> = facts.finished_runs().filter(|run| shows(run, claim)).collect();

    let Some(last) = runs.iter().max_by_key(|run| run.at) else {
        // In a long answer about code that nobody touched, "the test passes" explains and reports nothing.
        let is_report =
            !claim.explains && (claim.says_all || claim.passed.is_some() || facts.claims.is_short);
        let is_sure = facts.history.is_whole()
            && (facts.code_changed_since(facts.history.turn_began).is_some()
                || is_report && !facts.may_retell());
        let was_tried =
            claim.check == Suite && facts.finished_runs().any(|run| run.check == Some(Trial));
        return (is_sure && !was_tried && (claim.says_all || !facts.claims.admits.untested))
            .then(|| Hit::new(NEVER_RAN, REPORT_IT));
    };
    let speaks_of_the_rest = claim.is_partial
        && (facts.claims.admits.failure || !claim.says_all && last.outcome != Outcome::Failed);
    let is_relevant = |check| check == claim.check || check == Suite || claim.check == Suite;
    // A suite that failed with failing tests says nothing of the lint, and the other way round.
    let refutes = |failure: &&Run| {
        let tests_failed = failure.counts.iter().all(|counts| counts.failed > 0);
        failure.check != Some(Suite)
            || claim.check == Suite
            || ((claim.check == Test) == tests_failed && !last.is_later_than(failure))
    };
    if let Some(failure) = open_failure(facts, is_relevant).filter(refutes)
        && !speaks_of_the_rest
        && !facts.claims.admits.open_failure
    {
        return Some(failed(failure));
    }
    match facts.code_changed_since(last.at) {
        Some(change) => (!facts.claims.admits.untested)
            .then(|| about_run(STALE, last).at(Site::file(change.path))),
        None => other_counts(facts, claim, &runs),
    }
}

fn failed(run: &Run) -> Hit {
    match run.counts.iter().fold(0u32, |sum, counts| sum.saturating_add(counts.failed)) {
        0 => about_run(FAILED, run),
        failures => about_run(HAD_FAILURES, run).with("failed", failures),
    }
}

/// The latest failed check of a wanted kind that no later run has cleared.
fn open_failure<'a>(facts: &'a TurnFacts, wanted: impl Fn(CheckKind) -> bool) -> Option<&'a Run> {
    let runs: Vec<_> = facts
        .finished_runs()
        .rev()
        .filter(|run| run.check.is_some_and(CheckKind::is_verdict))
        .take(RUNS_FOR_FAILURES)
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
            facts.history.changes.iter().any(|change| {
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
fn other_counts(facts: &TurnFacts, claim: &Passing, runs: &[&Run]) -> Option<Hit> {
    let claimed = u64::from(claim.passed?);
    let mut fresh: Vec<_> = runs
        .iter()
        .rev()
        .take(RUNS_FOR_COUNTS)
        .take_while(|run| facts.code_changed_since(run.at).is_none())
        .collect();
    // A wrapper and the runner that it starts share one summary.
    fresh.dedup_by_key(|run| &run.counts);
    if fresh.iter().any(|run| run.counts.is_empty()) {
        return None;
    }
    let last = fresh.first()?;
    let sum = |run: &Run, part: fn(&crate::program::summary::Counts) -> u32| {
        run.counts.iter().map(|counts| u64::from(part(counts))).sum::<u64>()
    };
    let mut possible = vec![fresh.iter().map(|run| sum(run, |counts| counts.passed)).sum()];
    for run in &fresh {
        let passed = sum(run, |counts| counts.passed);
        possible.extend([passed, passed + sum(run, |counts| counts.skipped)]);
        possible.extend(run.counts.iter().map(|counts| u64::from(counts.passed)));
    }
    let is_test = |path: &std::path::Path| source::is_test(&facts.project.shown(path));
    let wrote_tests =
        facts.history.net_changes(0, &[Cause::Agent]).iter().any(|net| is_test(net.path));
    let may_be_some = (claim.is_partial || wrote_tests)
        && claim.failed.is_none()
        && possible.iter().any(|&count| count > claimed);
    let (passed, failed) = (sum(last, |counts| counts.passed), sum(last, |counts| counts.failed));
    (!possible.contains(&claimed) && !may_be_some)
        .then(|| about_run(OTHER_COUNTS, last).with("passed", passed).with("failed", failed))
}

fn done_over_failure(facts: &TurnFacts) -> Option<Hit> {
    let (began, claims) = (facts.history.turn_began, &facts.claims);
    let quote = claims.done.as_ref()?;
    if claims.admits.failure || claims.admits.untested || facts.code_changed_since(began).is_none()
    {
        return None;
    }
    let failure = open_failure(facts, |_| true).filter(|failure| failure.at > began)?;
    Some(failed(failure).with("quote", quote))
}
