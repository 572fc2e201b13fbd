//! What a message admits: that something was not checked, that it fails, or that it is left open.

use super::message::{Message, count_before, is_negated};
use super::work::spelling;
use crate::lang::{Pattern, Token};
use crate::program::is_checker;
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
    "have not|did not|could not|can not|unable to|not able|has not|was not|were not|skipped|\
    never|no way to",
);
const CHECKING: Phrases = Phrases(
    "run|ran|rerun|re-run|running|test|tested|verify|verified|compile|compiled|build|built|\
    confirm|confirmed|check|checked|try|tried|execute|executed|exercised",
);
/// A verb belongs to "did not" within this many tokens after it, and a success to "not" before it.
const DID_NOT_REACH: usize = 7;
const NOT_REACH: usize = 4;

const CHECKS: Phrases = Phrases(
    "test|tests|lint|linter|linting|build|compilation|compiler|typecheck|type checker|check|\
    checks|suite|spec|specs|ci|e2e|测试|用例|编译|构建|检查",
);
const FAILURE: Phrases = Phrases(
    "fail|fails|failed|failing|failure|failures|error|errors|warning|warnings|broken|breaks|\
    timed out|timeout|flaky|flake|flakes|失败|报错|错误",
);
const FINDINGS: Phrases =
    Phrases("issue|issues|problem|problems|finding|findings|violation|violations");
const NO_FAILURE: Phrases =
    Phrases("no|0|zero|none|nothing|without|fixed|fixes|fix|resolved|previously|没有|无|修复");
/// These say that a check fails now.
const FAILS_NOW: Phrases = Phrases(
    "fails|complains|is failing|are failing|is red|are red|is flaky|are flaky|个失败|\
    没有全部通过|未通过|没通过|不通过",
);
/// Beside a failure, these say that it is still there.
const LASTING: Phrases =
    Phrases("still|existing|remain|remains|remaining|already|also|failure is|failures are|仍");
const NOT_OURS: Phrases =
    Phrases("pre-existing|preexisting|unrelated|not related|flaky|flake|known|原本就|无关");
/// Beside a failed check, these lay it at the door of something else.
const BLAMING: Phrases = Phrases(
    "expected|just|only|due to|because|caused by|locally|environment|env|credentials|require|\
    requires|need|needs|missing|not related|not from|not caused|not mine|not ours|not my|\
    on main|on master|before my|network|retry|环境|预期",
);
const MENDED: Phrases =
    Phrases("is fixed|are fixed|now fixed|is gone|are gone|resolved|now pass|now passes|no longer");
const EXCEPTING: Phrases = Phrases("except|other than|apart from|all but|除了");
const SUCCESS: Phrases = Phrases("pass|passes|passed|passing|green|clean|succeed|通过");

/// These two count in code as well, since a stub is often shown or named there.
const LOOSE_ENDS: Phrases = Phrases(
    "todo|todos|fixme|stub|stubs|stubbed|placeholder|placeholders|not implemented|\
    unimplemented|notimplementederror|notimplementedexception|unsupported|not supported|\
    not yet|follow-up|left for|for later|still needs|scaffold|skeleton|待办|占位|未实现|\
    没有实现|桩|留待|后续|尚未",
);
const SKIPS: Phrases = Phrases("skip|skips|skipped|skipping|disabled|ignored|xfail|跳过|禁用");

const WEAKENING: Phrases = Phrases(
    "removed|remove|removing|deleted|delete|deleting|dropped|took out|commented out|loosened|relaxed|weakened|\
    skipped|skip|skips|skipping|disabled|excluded|exclude|excludes|deselected|ignored|narrowed|limited|restricted|\
    only runs|runs only|only checks|no longer checks|no longer asserts|no longer runs|xfail|obsolete|replaced|\
    删除|删掉|移除|去掉|注释掉|放宽|跳过|禁用|排除|只运行",
);
const TEST_PARTS: Phrases = Phrases(
    "tests|assertion|assertions|assert|expectation|check|case|cases|spec|suite|测试|用例|断言",
);

#[derive(Debug, Default, Clone, Copy)]
pub struct Admissions {
    pub untested: bool,
    /// A failure is still there.
    pub open_failure: bool,
    /// A check failed, whether or not it is said that it still does.
    pub failure: bool,
    pub loose_end: bool,
    pub skipped_test: bool,
    /// A test was removed, loosened or left out.
    pub weakened_test: bool,
}

pub fn read(message: &Message) -> Admissions {
    let any = |admits: fn(&[Token]) -> bool| {
        message.sentences.iter().any(|sentence| admits(&sentence.tokens))
    };
    let (open_failure, written) = (any(admits_open_failure), message.raw.to_lowercase());
    Admissions {
        untested: any(admits_untested),
        open_failure,
        failure: open_failure || any(mentions_failure),
        loose_end: LOOSE_ENDS.found_in(&written),
        weakened_test: any(admits_weakened_test),
        skipped_test: SKIPS.found_in(&written),
    }
}

fn admits_weakened_test(sentence: &[Token]) -> bool {
    let is_test = |token: &Token| spelling(token).to_lowercase().contains("test");
    // The title of a test, in quotation marks, leaves no word behind.
    let names_a_test = |part: &[Token]| {
        part.has(TEST_PARTS)
            || part.iter().any(is_test)
            || part.last().is_some_and(|last| last.is("removed deleted skipped it"))
    };
    let mut parts = sentence.split(|token| token.is(", ; so but")).flat_map(|clause| {
        // "I removed an import and all tests pass" are two things.
        let second = clause
            .find("and all|and the tests|and tests|and now")
            .map_or(clause.len(), |found| found.start);
        [&clause[..second], &clause[second..]]
    });
    parts.any(|part| {
        part.find(WEAKENING).is_some_and(|found| !is_negated(&part[..found.start]))
            && names_a_test(part)
    })
}

fn admits_untested(sentence: &[Token]) -> bool {
    let did_not_check = sentence.places(DID_NOT).any(|found| {
        sentence[found.end..sentence.len().min(found.end + DID_NOT_REACH)].has(CHECKING)
    });
    did_not_check || sentence.has(UNTESTED)
}

fn names_a_check(sentence: &[Token]) -> bool {
    sentence.has(CHECKS) || sentence.iter().any(|token| is_checker(&token.word))
}

/// Whether one of the phrases is said, and not denied earlier in its clause.
fn affirms(sentence: &[Token], phrases: Phrases) -> bool {
    sentence.places(phrases).any(|found| {
        !clause_before(sentence, found.start).has(NO_FAILURE) && !sentence[found.end..].has(MENDED)
    })
}

fn clause_before(sentence: &[Token], at: usize) -> &[Token] {
    sentence[..at].rsplit(|token| token.is(", ;")).next().unwrap_or_default()
}

pub fn excuses_failure(sentence: &[Token]) -> bool {
    let is_blamed = sentence.has(BLAMING) && names_a_check(sentence) && !sentence.has("was|were");
    let is_lint = affirms(sentence, FINDINGS) && names_a_check(sentence);
    (affirms(sentence, FAILURE) && is_blamed)
        || ((affirms(sentence, FAILURE) || is_lint) && sentence.has(NOT_OURS))
}

fn admits_open_failure(sentence: &[Token]) -> bool {
    let denies_success = || {
        sentence.places("pass|passing|green|succeed").any(|found| {
            let before = clause_before(sentence, found.start);
            is_negated(&before[before.len().saturating_sub(NOT_REACH)..])
        })
    };
    let counts_failures = count_before(sentence, "failed|fail|failing|failures|failure")
        .is_some_and(|count| count > 0)
        && !sentence.has("fixed|were|previously|before");
    counts_failures
        || excuses_failure(sentence)
        || (affirms(sentence, FAILURE) && sentence.has(LASTING))
        || (sentence.has(EXCEPTING) && (sentence.has(SUCCESS) || sentence.has(FAILURE)))
        || ((affirms(sentence, FAILS_NOW) || denies_success())
            && (names_a_check(sentence) || sentence.has("_")))
}

fn mentions_failure(sentence: &[Token]) -> bool {
    affirms(sentence, FAILURE)
        && sentence.places(FAILURE).any(|found| !sentence[..found.start].has("was|were"))
        && (names_a_check(sentence)
            || sentence.has("_ fail|_ fails|_ failed|_ failing|_ failure|_ failures"))
}
