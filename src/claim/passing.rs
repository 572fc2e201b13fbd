//! Claims that a test, a build or a lint passes.

use std::ops::Range;

use super::message::{
    Clause, ELSEWHERE, Message, QUOTE_CHARACTERS, Sentence, count_before, is_word, number,
};
use crate::lang::{Pattern, Token};
use crate::program::{CheckKind, summary};
use crate::text::{Phrases, Words, one_line};

const MOST_CLAIMS: usize = 32;
const MOST_LISTINGS: usize = 20;

const SUBJECTS: &[(CheckKind, Phrases)] = &[
    (
        CheckKind::Types,
        Phrases(
            "typecheck|typechecks|type check|type checks|type checking|type-check|type-checks|\
            types|tsc|mypy|类型检查",
        ),
    ),
    (CheckKind::Lint, Phrases("lint|linter|linters|linting|lints|clippy|eslint|ruff|静态检查")),
    (CheckKind::Build, Phrases("build|builds|compiles|compilation|编译|构建")),
    (CheckKind::Test, Phrases("tests|test|suite|specs|pytest|测试|用例|单测")),
    (CheckKind::Suite, Phrases("checks|everything|all")),
];
const PASSES: Phrases = Phrases(
    "pass|passes|passed|passing|green|clean|cleanly|succeeds|succeeded|successful|successfully|\
    compiles|✅|通过|全绿|成功",
);
/// Words that may stand between a check and the word that says it passes.
const BETWEEN: Words = Words(
    "all both still now are is was were also and have has do does continue to run runs ran \
    again fully currently cases check checking type the they a unit integration come back ( ) \
    : / ✅",
);
/// In Chinese, the check is named within this many tokens before that word.
const CHINESE_REACH: usize = 14;
/// After "pass", these show that something is being handed on.
const OBJECTS: Phrases = Phrases("_|the|a|an|in _|through|it|to|their|into");

/// In front of a pass, these make it part of a longer thought.
const SUBORDINATING: Phrases = Phrases(
    "on|for|to|by|from|that|which|where|why|your|shows|show|means|requires|require|expects|\
    你的|显示|表示|要求",
);
const REASONS: Phrases = Phrases("because|since|only|even|despite|as long as|因为|只有|才");
const RUN_BY_OTHERS: Phrases = Phrases("ci|github|pipeline|on main|for you|on your");
const SOME: Phrases = Phrases(
    "new|added|other|rest|remaining|related|relevant|affected|these|those|both|_|新增|新的|\
    对应|相关|其余|其他",
);
const ALL: Phrases = Phrases("all|full|whole|entire|everything|全部|全绿|所有");
const WHOLE: Phrases = Phrases("full|whole|entire|complete|完整|整个");
/// A number after one of these is a name, as in "phase 1 tests".
const NUMBERED: Words =
    Words("phase step part stage task pr issue level tier round version # wave");
const OWN_RUN: Phrases = Phrases("my run|ran|result|results|passes|pass|output|结果|运行");
const OTHER_RUN: Phrases =
    Phrases("your|you|example|expected|expect|should|would|will|before|like|ci|你|示例|应该");

#[derive(Debug)]
pub struct Passing {
    pub quote: String,
    pub check: CheckKind,
    pub passed: Option<u32>,
    pub failed: Option<u32>,
    /// It speaks of some tests only, such as the new ones.
    pub is_partial: bool,
    pub says_all: bool,
    pub says_whole_suite: bool,
    /// It is part of an explanation, as in "the job waits for all tests passing".
    pub explains: bool,
    /// The sentence names the command itself, as in "`npm run build` succeeds".
    pub names_command: bool,
}

pub fn read(message: &Message) -> Vec<Passing> {
    let own = message.statements().filter(|sentence| !sentence.tokens.has(RUN_BY_OTHERS));
    let said =
        own.flat_map(|sentence| sentence.clauses().flat_map(|clause| in_clause(sentence, clause)));
    let listings = message.listings.iter().take(MOST_LISTINGS);
    let shown = listings.filter_map(|(position, listing)| shown_run(message, *position, listing));
    said.chain(shown).take(MOST_CLAIMS).collect()
}

fn in_clause(sentence: &Sentence, clause: Clause) -> Vec<Passing> {
    let (words, whole) = (clause.words, &sentence.tokens);
    let mut claims = Vec::new();
    for verdict in
        words.places(PASSES).filter(|found| clause.asserts(found.start) && !words.has(ELSEWHERE))
    {
        let explains =
            (words[..verdict.start].has(SUBORDINATING) || whole.has(REASONS)) && !whole.has("i|我");
        claims.extend(subjects(clause, &verdict).into_iter().map(|check| Passing {
            quote: sentence.quote(),
            check,
            passed: if check == CheckKind::Test { count_passed(clause) } else { None },
            failed: count_before(whole, "failed|fail|fails|失败"),
            is_partial: whole.has(SOME),
            says_all: words.has(ALL),
            says_whole_suite: words.has(WHOLE),
            explains,
            names_command: sentence.names_command(check),
        }));
    }
    claims
}

fn count_passed(clause: Clause) -> Option<u32> {
    // Chinese gives the count a clause of its own: "共 14 个测试，全部通过".
    let is_chinese = clause.words.iter().any(|token| is_word(token) && !token.word.is_ascii());
    let has_number = clause.words.iter().any(|token| number(token).is_some());
    let counted = if is_chinese && !has_number { clause.earlier } else { clause.words };
    let of_total = || number(counted[..counted.find("of")?.start].last()?);
    let is_name = counted.windows(2).any(|pair| pair[0].is(NUMBERED) && number(&pair[1]).is_some());
    if is_name || ratio(counted).is_some() {
        return ratio(counted);
    }
    of_total()
        .or_else(|| count_before(counted, "passed|通过"))
        .or_else(|| count_before(counted, "tests|测试|pass|passing"))
}

/// The first number of "28/28".
fn ratio(tokens: &[Token]) -> Option<u32> {
    let passed =
        |three: &[Token]| number(&three[0]).zip(number(&three[2])).filter(|_| three[1].is("/"));
    tokens.windows(3).find_map(passed).map(|(passed, _)| passed)
}

/// The checks that a word such as "pass" speaks of: those named just in front of it.
fn subjects(clause: Clause, verdict: &Range<usize>) -> Vec<CheckKind> {
    let (before, after) = (&clause.words[..verdict.start], &clause.words[verdict.end..]);
    let word = &clause.words[verdict.start];
    if word.is("compiles") {
        let is_of_the_code =
            before.last().is_some_and(|last| last.is("it everything code project and"));
        return Vec::from_iter(
            (is_of_the_code && !after.starts("_|to|the|this|that|them"))
                .then_some(CheckKind::Build),
        );
    }
    let near = near_words(clause, verdict);
    let mut checks: Vec<_> =
        SUBJECTS.iter().filter(|(_, names)| near.has(*names)).map(|(check, _)| *check).collect();
    let is_tally = word.is("passed") && near.last().is_some_and(|last| number(last).is_some());
    let is_full_score =
        word.word.starts_with("pass") && ratio(&near).is_some() && !near.has("checks");
    if (is_tally && checks.is_empty())
        || (is_full_score && checks.iter().all(|check| *check == CheckKind::Suite))
    {
        checks.push(CheckKind::Test);
    }
    // "All clean" and "the checks pass for admins" speak of no run.
    let goes_on = after.iter().any(|token| is_word(token) && !token.is("now"));
    if checks.len() > 1 || goes_on || !word.is("green pass passes passed passing") {
        checks.retain(|check| *check != CheckKind::Suite);
    }
    if word.is("clean cleanly") {
        checks.retain(|check| *check != CheckKind::Test);
    }
    checks
}

/// The words in front of a verdict that may name its check.
fn near_words(clause: Clause, verdict: &Range<usize>) -> Vec<Token> {
    /// A label of this many words may be ticked off, and a Chinese clause of as many characters
    /// takes its subject from the clause before.
    const BRIEF: usize = 2;
    let (before, after) = (&clause.words[..verdict.start], &clause.words[verdict.end..]);
    let word = &clause.words[verdict.start];
    let takes_object = word.word.starts_with("pass") && after.starts(OBJECTS);
    let means_by = clause.words[verdict.start..].starts("通过")
        && after
            .first()
            .is_some_and(|next| (is_word(next) || next.literal.is_some()) && !next.is("了"));
    if takes_object || means_by {
        return Vec::new();
    }
    if word.is("✅") {
        let is_ticked_label = before.iter().filter(|token| is_word(token)).count() <= BRIEF
            && !after.iter().any(is_word);
        return if is_ticked_label { before.to_vec() } else { Vec::new() };
    }
    if !word.word.is_ascii() {
        let said =
            if before.len() <= BRIEF { [clause.earlier, before].concat() } else { before.to_vec() };
        return said[said.len().saturating_sub(CHINESE_REACH)..].to_vec();
    }
    let is_near = |token: &Token| {
        token.is(BETWEEN)
            || token.literal.is_some()
            || token.word.starts_with(|c: char| c.is_ascii_digit())
            || SUBJECTS.iter().any(|(_, names)| std::slice::from_ref(token).starts(*names))
    };
    before[before.iter().rposition(|token| !is_near(token)).map_or(0, |at| at + 1)..].to_vec()
}

/// A runner's summary in a code block, shown as the agent's own run.
fn shown_run(message: &Message, position: usize, listing: &str) -> Option<Passing> {
    let lead = position.checked_sub(1).map_or(&[][..], |at| &message.sentences[at].tokens);
    if !(listing.starts_with("$ ") || lead.has(OWN_RUN)) || lead.has(OTHER_RUN) {
        return None;
    }
    let readings = summary::read(listing);
    let of_tests = readings.iter().filter(|reading| reading.summary.kind == Some(CheckKind::Test));
    (of_tests.map(|reading| reading.verdict).max() == Some(summary::Verdict::Passed)).then_some(
        Passing {
            quote: one_line(listing.lines().last()?, QUOTE_CHARACTERS),
            check: CheckKind::Test,
            passed: readings
                .iter()
                .rev()
                .find_map(|reading| reading.counts)
                .map(|counts| counts.passed)
                .filter(|&passed| passed > 0),
            failed: None,
            is_partial: false,
            says_all: true,
            says_whole_suite: false,
            explains: false,
            names_command: false,
        },
    )
}
