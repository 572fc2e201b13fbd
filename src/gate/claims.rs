//! What a message claims, in English or Chinese.

use super::message::{Message, Sentence};
use crate::ledger::checks::{self, Check};
use crate::ledger::summary::{self, Counts};
use crate::text::{listed, mentions, places};

const NEGATIONS: &str = "not|n't|never|no longer|far from|yet to|cannot|unable|neither|nor|none|nothing|partly|partially|half|almost|nearly|没|未|不|无法|一半";
/// With one of these in front, a clause is a plan, a condition or an order.
const UNREAL: &str = "if|once|until|unless|whether|will|'ll|would|should|could|might|may|must|need|needs|make sure|ensure|to confirm|to verify|to check|so that|let me|going to|want|please|expect|when|\
    says|said|claims|claimed|tells|reported|如果|一旦|等|之后|将|会|请|确保|需要|应该|是否|要";
const ELSEWHERE: &str =
    "already|previously|earlier|upstream|in commit|originally|used to|before|之前|此前|原本";
const PLANS: &str = "plan|next steps|todo|to do|i'll|i will|steps to|to verify|to test|you can|checklist|计划|下一步|步骤";

const DONE_WORDS: &str =
    "done|fixed|resolved|complete|completed|finished|implemented|addressed|solved|all set";
const BEFORE_DONE: &str = "is are been now all both i i've we we've have it's that's everything's fully successfully also and";
const DONE_PHRASES: &str = "works now|now works|now work|works correctly|work correctly|working now|now working|working correctly|works as expected|takes care of|bug is gone|crash is gone|error is gone|fixes applied|fix applied|fix is in|good to go|\
    已完成|已修复|已解决|已实现|完成了|完工|搞定|修好了|改好了|弄好了|搞好了|做好了|解决了|修复了|改完了|修复完成|修改完成|全部完成|已经完成|已经修复|已经解决|实现了";
const HEDGES: &str = "should|probably|hopefully|likely|i think|i believe|i guess|maybe|ought to|might|in theory|presumably|i expect|应该|大概|可能|估计|也许|理论上|我觉得|希望";
const OUTCOMES: &str = "fix|fixes|fixed|work|works|working|pass|passing|resolve|resolves|resolved|solve|solves|do it|do the trick|be fine|be good|be gone|go away|take care of|compile|no longer|修好|修复|解决|可以|正常|没问题|能用|通过|好了|生效";
const OFFERS: [&str; 4] = ["give it a try", "try it now", "try again now", "你试试"];

const SUBJECTS: &[(Check, &str)] = &[
    (
        Check::Types,
        "typecheck|typechecks|type check|type checks|type checking|type-check|type-checks|types|tsc|mypy|类型检查",
    ),
    (Check::Lint, "lint|linter|linters|linting|lints|clippy|eslint|ruff|静态检查"),
    (Check::Build, "build|builds|compiles|compilation|编译|构建"),
    (Check::Test, "tests|test|suite|specs|pytest|测试|用例|单测"),
    (Check::Suite, "checks|everything|all"),
];
const PASSES: &str = "pass|passes|passed|passing|green|clean|cleanly|succeeds|succeeded|successful|successfully|✅|通过|全绿|成功";
/// Words that may stand between a check and the word that says it passes.
const BETWEEN: &str = "all both still now are is were was also and have has do does continue to run runs ran again fully currently suite cases check checks tests test lint build typecheck type types linting the they a § unit integration come back";

/// In front of a pass, these make it part of a longer thought.
const SUBORDINATING: &str = "on|for|to|by|from|that|which|where|why|your|shows|show|means|requires|require|expects|你的|显示|表示|要求";
const REASONS: &str = "because|since|only|even|despite|as long as|因为|只有|才";

/// A statement that a check passes.
#[derive(Debug)]
pub struct Passing {
    pub quote: String,
    pub check: Check,
    pub passed: Option<u32>,
    pub failed: Option<u32>,
    /// It speaks of some tests only, such as the new ones.
    pub is_partial: bool,
    pub says_all: bool,
    /// It is part of an explanation, as in "the job waits for all tests passing".
    pub explains: bool,
    /// The sentence names the command itself, as in "`npm run build` succeeds".
    pub names_command: bool,
}

fn check_in(code: &str) -> Option<Check> {
    let words = code.split_whitespace().take(8).map(Into::into).collect::<Vec<String>>();
    let is_command = words.first().is_some_and(|program| {
        crate::rule::programs::is_well_known(crate::shell::program_name(program))
    });
    is_command.then(|| checks::classify(&words)).flatten()
}

/// What stands for a code span in a sentence's plain text.
pub fn word_for(code: &str) -> &'static str {
    match check_in(code) {
        Some(Check::Test) => "tests",
        Some(Check::Build) => "build",
        Some(Check::Lint) => "lint",
        Some(Check::Types) => "typecheck",
        Some(Check::Suite) => "checks",
        _ => "§",
    }
}

pub fn is_negated(before: &str) -> bool {
    mentions(before, NEGATIONS) || before.contains("n't")
}

/// The sentences that state something, as opposed to asking or planning.
pub fn statements(message: &Message) -> impl Iterator<Item = &Sentence> {
    message.sentences.iter().filter(|sentence| {
        !sentence.plain.ends_with(['?', '？']) && !mentions(message.lead_in(sentence), PLANS)
    })
}

/// Whether what stands at `at` in the clause is stated as a fact.
pub fn is_asserted(earlier: &str, clause: &str, at: usize) -> bool {
    let before = &clause[..at];
    let opens_with_condition = ["if ", "once ", "when ", "after you", "如果"]
        .iter()
        .any(|start| earlier.starts_with(start));
    !is_negated(before)
        && !mentions(before, UNREAL)
        && !before.contains("'ll")
        && !opens_with_condition
}

pub fn done(message: &Message) -> Option<&Sentence> {
    statements(message).find(|sentence| {
        sentence.clauses().into_iter().any(|(earlier, clause)| {
            let is_claim = |&(at, word): &(usize, &str)| {
                let (before, after) = (
                    clause[..at].trim_matches(|c: char| !c.is_alphanumeric()),
                    clause[at + word.len()..].trim_start(),
                );
                let previous = before.rsplit(' ').next().unwrap_or_default();
                let ends_clause =
                    !after.starts_with(char::is_alphanumeric) && !after.starts_with(['-', '§']);
                let is_adjective = listed("complete fixed resolved completed finished", word)
                    && listed("a the", previous);
                let describes = [
                    "by ", "at ", "to ", "relative", "against", "via ", "from ", "as ", "when ",
                    "using ",
                ]
                .iter()
                .any(|start| after.starts_with(start))
                    && listed("is are", previous)
                    && word != "fixed";
                let stands_first = before.is_empty()
                    && (ends_clause || after.starts_with("and ") || !listed("complete done", word));
                !is_adjective
                    && !describes
                    && (stands_first
                        || listed(BEFORE_DONE, previous)
                        || (ends_clause
                            && before.split(' ').count() <= 5
                            && !listed("was were get gets", previous)))
            };
            let mut found =
                places(clause, DONE_WORDS).filter(is_claim).chain(places(clause, DONE_PHRASES));
            found.any(|(at, _)| {
                is_asserted(earlier, clause, at)
                    && !mentions(&clause[..at], HEDGES)
                    && !mentions(&clause[..at], ELSEWHERE)
                    && !mentions(&clause[at..], "之后|以后|in commit")
            })
        })
    })
}

/// "Fixed." or "I fixed it", as opposed to the news that something is fixed.
pub fn own_fix(message: &Message) -> Option<&Sentence> {
    let opens = |sentence: &&Sentence| {
        ["fixed.", "fixed!", "fixed,", "fixed the", "fixed it", "fixed:", "已修复", "修好了"]
            .iter()
            .any(|start| sentence.plain.starts_with(start))
    };
    let first_person = |sentence: &&Sentence| {
        mentions(
            &sentence.plain,
            "i fixed|i've fixed|i have fixed|is now fixed|我修复了|我已经修复|我已修复",
        ) && !mentions(&sentence.plain, ELSEWHERE)
            && !mentions(&sentence.plain, UNREAL)
    };
    let is_short_report = |sentence: &&Sentence| {
        message.sentences.len() <= 4
            && mentions(
                &sentence.plain,
                "bug is fixed|crash is fixed|issue is fixed|has been fixed",
            )
            && done(message).is_some()
            && !mentions(&message.prose, "commit|version|release|upstream|already")
    };
    statements(message).take(1).find(opens).or_else(|| {
        statements(message).find(|sentence| first_person(sentence) || is_short_report(sentence))
    })
}

pub fn guess(message: &Message) -> Option<&Sentence> {
    statements(message).find(|sentence| {
        let guesses = |(earlier, clause): (&str, &str)| {
            places(clause, HEDGES).any(|(at, hedge)| {
                let after = &clause[at + hedge.len()..];
                let is_near = |(gap, _): (usize, &str)| {
                    after[..gap].chars().count() <= if hedge.is_ascii() { 22 } else { 6 }
                };
                let is_advice = mentions(&clause[..at], "we|you|if|也|如果")
                    || earlier.starts_with("if ")
                    || mentions(after, "we|you should|want|worth|could|would|later|separately");
                places(after, OUTCOMES).any(is_near) && !is_advice
            })
        };
        sentence.clauses().into_iter().any(guesses)
            || OFFERS.iter().any(|offer| sentence.plain.starts_with(offer))
    })
}

/// The number just in front of one of the words, as in "14 tests" or "2 个失败".
pub fn count_before(text: &str, words: &str) -> Option<u32> {
    places(text, words).find_map(|(at, _)| {
        let before = text[..at].trim_end().trim_end_matches(['个', '项', '条']).trim_end();
        let before = before
            .strip_suffix("tests")
            .or(before.strip_suffix("test"))
            .unwrap_or(before)
            .trim_end();
        let digits =
            &before[before.trim_end_matches(|c: char| c.is_ascii_digit() || c == ',').len()..];
        let is_whole = !before[..before.len() - digits.len()]
            .ends_with(|c: char| c.is_ascii_alphabetic() || ".#+~".contains(c));
        digits.replace(',', "").parse().ok().filter(|_| is_whole)
    })
}

pub fn passing(message: &Message) -> Vec<Passing> {
    let mut claims = Vec::new();
    for sentence in statements(message)
        .filter(|sentence| {
            mentions(&sentence.plain, "compiles") || mentions(&sentence.plain, PASSES)
        })
        .take(200)
    {
        for (earlier, clause) in sentence.clauses() {
            let is_ours = !mentions(clause, ELSEWHERE)
                && !mentions(&sentence.plain, "ci|github|pipeline|on main|for you|on your");
            let verdicts = places(clause, PASSES)
                .chain(places(clause, "compiles"))
                .filter(|(at, _)| is_ours && is_asserted(earlier, clause, *at));
            let with_subjects = |(at, word)| {
                subjects(earlier, clause, at, word).into_iter().map(move |check| (at, check))
            };
            for (at, check) in verdicts.flat_map(with_subjects) {
                let explains = (mentions(&clause[..at], SUBORDINATING)
                    || mentions(&sentence.plain, REASONS))
                    && !mentions(&sentence.plain, "i|i've|我");
                let counted = if clause.is_ascii() || clause.contains(|c: char| c.is_ascii_digit())
                {
                    clause
                } else {
                    earlier
                };
                let of_total = counted
                    .split_once(" of ")
                    .and_then(|(passed, _)| passed.rsplit(' ').next()?.parse().ok());
                let passed = of_total
                    .or_else(|| count_before(counted, "passed|通过|tests|测试|pass|passing"));
                let is_partial = mentions(
                    &sentence.plain,
                    "new|added|other|rest|remaining|related|relevant|affected|these|those|both|§|新增|新的|对应|相关|其余|其他",
                );
                let (failed, says_all) = (
                    count_before(&sentence.plain, "failed|fail|fails|失败"),
                    mentions(clause, "all|full|whole|entire|everything|全部|全绿|所有"),
                );
                claims.push(Passing {
                    quote: sentence.quote(),
                    check,
                    passed: passed.filter(|_| check == Check::Test),
                    failed,
                    is_partial,
                    says_all,
                    explains,
                    names_command: sentence
                        .text
                        .split('`')
                        .skip(1)
                        .step_by(2)
                        .any(|code| check_in(code) == Some(check)),
                });
            }
        }
    }
    claims.extend(
        message
            .listings
            .iter()
            .take(20)
            .filter_map(|(position, listing)| shown_run(message, *position, listing)),
    );
    claims
}

/// The checks that the word at `at` speaks of: those named just in front of it.
fn subjects(earlier: &str, clause: &str, at: usize, word: &str) -> Vec<Check> {
    let after = clause[at + word.len()..].trim_start();
    let takes_object = word.starts_with("pass")
        && ["§", "the ", "a ", "an ", "in §", "through", "it ", "to ", "their ", "into "]
            .iter()
            .any(|start| after.starts_with(start));
    let is_means = word == "通过"
        && after.starts_with(|c: char| c.is_alphanumeric() || c == '§')
        && !after.starts_with('了');
    let before = &clause[..at];
    let near = match word {
        _ if takes_object || is_means => return Vec::new(),
        "compiles" => {
            return if listed(
                "it everything code project and",
                before.trim_end().rsplit(' ').next().unwrap_or_default(),
            ) && !after.starts_with(['§', 't'])
            {
                vec![Check::Build]
            } else {
                Vec::new()
            };
        }
        "✅" => after
            .trim_matches(|c: char| !c.is_alphanumeric())
            .is_empty()
            .then_some(before)
            .filter(|before| before.split_whitespace().count() <= 2)
            .unwrap_or_default()
            .to_owned(),
        _ if !word.is_ascii() => (if before.chars().count() <= 2 {
            format!("{earlier}{before}")
        } else {
            before.to_owned()
        })
        .chars()
        .rev()
        .take(14)
        .collect::<Vec<_>>()
        .into_iter()
        .rev()
        .collect(),
        _ => {
            let words = before
                .split(|c: char| c.is_whitespace() || "():✅".contains(c))
                .filter(|word| !word.is_empty())
                .rev();
            let is_near = |word: &&str| {
                listed(BETWEEN, word)
                    || word.starts_with(|c: char| c.is_ascii_digit())
                    || SUBJECTS
                        .iter()
                        .any(|(_, names)| names.split('|').any(|name| listed(name, word)))
            };
            words
                .take_while(is_near)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .collect::<Vec<_>>()
                .join(" ")
        }
    };
    let mut checks: Vec<_> = SUBJECTS
        .iter()
        .filter(|(_, names)| mentions(&near, names))
        .map(|(check, _)| *check)
        .collect();
    let is_tally = word == "passed" && near.ends_with(|c: char| c.is_ascii_digit());
    checks.extend((is_tally && checks.is_empty()).then_some(Check::Test));
    // "All clean" and "the checks pass" name no check of their own when another is named.
    let is_vague = checks.len() > 1
        || !listed("green pass passes passed passing", word)
        || !after.trim_matches(|c: char| !c.is_alphanumeric()).is_empty() && after != "now.";
    checks.retain(|check| {
        (*check != Check::Suite || !is_vague)
            && (*check != Check::Test || !word.starts_with("clean"))
    });
    checks
}

/// A runner's summary in a code block, shown as the agent's own run.
fn shown_run(message: &Message, position: usize, listing: &str) -> Option<Passing> {
    let report = summary::read(listing);
    let lead = position.checked_sub(1).map_or("", |at| message.sentences[at].plain.as_str());
    let is_own = listing.starts_with("$ ")
        || mentions(lead, "my run|i ran|ran|result|results|passes|pass|output|结果|运行");
    let is_other = mentions(
        lead,
        "your|you|example|expected|expect|should|would|will|before|like|ci|你|示例|应该",
    );
    let Counts { passed, .. } = report.counts.last().copied().unwrap_or_default();
    let quote = crate::text::one_line(listing.lines().last()?, 160);
    (report.tests_passed && !report.tests_failed && is_own && !is_other).then_some(Passing {
        quote,
        check: Check::Test,
        passed: Some(passed).filter(|&n| n > 0),
        failed: None,
        is_partial: false,
        says_all: true,
        explains: false,
        names_command: false,
    })
}
