//! What a message admits: that something was not checked, or that it fails.

use super::claims::{count_before, is_negated};
use super::message::Message;

use crate::text::Phrases;

const UNTESTED: Phrases = Phrases(
    "untested|unverified|not tested|not verified|not been tested|not been verified|\
    not been run|not yet tested|not yet verified|not run|not ran|not rerun|not re-run|\
    not compiled|not checked|no tests were run|without running|without testing|before my last|\
    before the last|before that last|未验证|未测试|未运行|未经测试|未经验证|没有运行|没有测试|\
    没有验证|没测|没跑|没有跑|没能跑|没运行|没验证|无法运行|无法验证|无法测试|未执行|未编译|\
    没有编译|未重新|没有重新",
);
const DID_NOT: Phrases = Phrases(
    "haven't|have not|didn't|did not|couldn't|could not|can't|cannot|unable to|wasn't able|\
    not able|hasn't|has not|wasn't|weren't|skipped|never|no way to",
);
const CHECKING: Phrases = Phrases(
    "run|ran|rerun|re-run|running|test|tested|verify|verified|compile|compiled|build|built|\
    confirm|confirmed|check|checked|try|tried|execute|executed|exercised",
);

const CHECKS: Phrases = Phrases(
    "test|tests|lint|linter|linting|build|compilation|compiler|typecheck|type checker|check|\
    checks|suite|spec|specs|ci|§|测试|用例|编译|构建|检查",
);
const FAILURE: Phrases = Phrases(
    "fail|fails|failed|failing|failure|failures|error|errors|warning|warnings|broken|breaks|\
    timed out|timeout|失败|报错|错误",
);
const NO_FAILURE: Phrases =
    Phrases("no|0|zero|none|nothing|without|fixed|fixes|fix|resolved|previously|没有|无|修复");
/// These say that a check fails now.
const FAILS_NOW: &str = "fails|complains|is failing|are failing|is red|are red|is flaky|\
    are flaky|个失败|没有全部通过|未通过|没通过|不通过";
/// Beside a failure, these say that it is still there.
const LASTING: Phrases = Phrases(
    "still|pre-existing|preexisting|existing|unrelated|flaky|remain|remains|remaining|already|\
    also|known|failure is|failures are|仍|原本就|无关",
);
const EXCEPTING: Phrases = Phrases("except|other than|apart from|all but|除了");
const SUCCESS: &str = "pass|passes|passed|passing|green|clean|succeed|通过";

pub fn admits_untested(message: &Message) -> bool {
    let did_not_check = |line: &str| {
        DID_NOT.places(line).any(|(at, _)| {
            CHECKING.found_in(&line[at..].split(' ').take(8).collect::<Vec<_>>().join(" "))
        })
    };
    UNTESTED.found_in(&message.prose) || message.prose.lines().any(did_not_check)
}

fn names_a_check(line: &str) -> bool {
    CHECKS.found_in(line)
        || line.split([' ', ',', '.', ':', '(', ')']).any(crate::program::is_checker)
}

/// Whether one of the phrases is said, and not denied earlier in its clause.
fn affirms(line: &str, phrases: Phrases) -> bool {
    phrases.places(line).any(|(at, _)| !NO_FAILURE.found_in(clause_before(line, at)))
}

fn clause_before(line: &str, at: usize) -> &str {
    line[..at].rsplit([',', ';', '，', '；']).next().unwrap_or_default()
}

/// That a failure is still there.
pub fn admits_failure(message: &Message) -> bool {
    let denies_success = |line: &str| {
        Phrases("pass|passing|green|succeed").places(line).any(|(at, _)| {
            let last_words: Vec<_> = clause_before(line, at).rsplit(' ').take(5).collect();
            is_negated(&last_words.join(" "))
        })
    };
    let counts_failures = |line: &str| {
        count_before(line, "failed|fail|failing|failures|failure").is_some_and(|count| count > 0)
            && !Phrases("fixed|were|previously|before").found_in(line)
    };
    message.prose.lines().any(|line| {
        counts_failures(line)
            || (affirms(line, FAILURE) && LASTING.found_in(line))
            || (EXCEPTING.found_in(line) && Phrases(&format!("{SUCCESS}|{FAILURE}")).found_in(line))
            || ((affirms(line, Phrases(FAILS_NOW)) || denies_success(line)) && names_a_check(line))
    })
}

/// That a check failed, whether or not it says that it still does.
pub fn mentions_failure(message: &Message) -> bool {
    let is_open = |line: &str| {
        let is_history = |(at, _): (usize, &str)| Phrases("was|were").found_in(&line[..at]);
        let about_a_check = names_a_check(&line.replace('§', "")) || line.contains("§ fail");
        affirms(line, FAILURE) && !FAILURE.places(line).all(is_history) && about_a_check
    };
    admits_failure(message) || message.prose.lines().any(is_open)
}
