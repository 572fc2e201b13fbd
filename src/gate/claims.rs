//! What a message claims, in English or Chinese.

use super::message::{Message, Sentence};
use crate::program::CheckKind;
use crate::program::summary::{self, Counts};
use crate::text::{Phrases, Words};

const NEGATIONS: Phrases = Phrases(
    "not|n't|never|no longer|far from|yet to|cannot|unable|neither|nor|none|nothing|partly|\
    partially|half|almost|nearly|没|未|不|无法|一半",
);
/// With one of these in front, a clause is a plan, a condition or an order.
const UNREAL: Phrases = Phrases(
    "if|once|until|unless|whether|will|'ll|would|should|could|might|may|must|need|needs|\
    make sure|ensure|to confirm|to verify|to check|so that|let me|going to|want|please|expect|\
    when|says|said|claims|claimed|tells|reported|如果|一旦|等|之后|将|会|请|确保|需要|应该|\
    是否|要",
);
const ELSEWHERE: Phrases = Phrases(
    "already|previously|earlier|upstream|in commit|originally|used to|before|之前|此前|原本",
);
const PLANS: Phrases = Phrases(
    "plan|next steps|todo|to do|i'll|i will|steps to|to verify|to test|you can|checklist|计划|\
    下一步|步骤",
);

const DONE_WORDS: Phrases =
    Phrases("done|fixed|resolved|complete|completed|finished|implemented|addressed|solved|all set");
const BEFORE_DONE: Words = Words(
    "is are been now all both i i've we we've have it's that's everything's fully successfully \
    also and",
);
const DONE_PHRASES: Phrases = Phrases(
    "works now|now works|now work|works correctly|work correctly|working now|now working|\
    working correctly|works as expected|takes care of|bug is gone|crash is gone|error is gone|\
    fixes applied|fix applied|fix is in|good to go|已完成|已修复|已解决|已实现|完成了|完工|\
    搞定|修好了|改好了|弄好了|搞好了|做好了|解决了|修复了|改完了|修复完成|修改完成|全部完成|\
    已经完成|已经修复|已经解决|实现了",
);
const HEDGES: Phrases = Phrases(
    "should|probably|hopefully|likely|i think|i believe|i guess|maybe|ought to|might|in theory|\
    presumably|i expect|应该|大概|可能|估计|也许|理论上|我觉得|希望",
);
const OUTCOMES: Phrases = Phrases(
    "fix|fixes|fixed|work|works|working|pass|passing|resolve|resolves|resolved|solve|solves|\
    do it|do the trick|be fine|be good|be gone|go away|take care of|compile|no longer|修好|\
    修复|解决|可以|正常|没问题|能用|通过|好了|生效",
);
const OFFERS: [&str; 4] = ["give it a try", "try it now", "try again now", "你试试"];

const SUBJECTS: &[(CheckKind, &str)] = &[
    (
        CheckKind::Types,
        "typecheck|typechecks|type check|type checks|type checking|type-check|type-checks|\
        types|tsc|mypy|类型检查",
    ),
    (CheckKind::Lint, "lint|linter|linters|linting|lints|clippy|eslint|ruff|静态检查"),
    (CheckKind::Build, "build|builds|compiles|compilation|编译|构建"),
    (CheckKind::Test, "tests|test|suite|specs|pytest|测试|用例|单测"),
    (CheckKind::Suite, "checks|everything|all"),
];
const PASSES: Phrases = Phrases(
    "pass|passes|passed|passing|green|clean|cleanly|succeeds|succeeded|successful|successfully|\
    ✅|通过|全绿|成功",
);
/// Words that may stand between a check and the word that says it passes.
const BETWEEN: Words = Words(
    "all both still now are is were was also and have has do does continue to run runs ran \
    again fully currently suite cases check checks tests test lint build typecheck type types \
    linting the they a § unit integration come back",
);

/// In front of a pass, these make it part of a longer thought.
const SUBORDINATING: Phrases = Phrases(
    "on|for|to|by|from|that|which|where|why|your|shows|show|means|requires|require|expects|\
    你的|显示|表示|要求",
);
const REASONS: Phrases = Phrases("because|since|only|even|despite|as long as|因为|只有|才");

/// A statement that a check passes.
#[derive(Debug)]
pub struct Passing {
    pub quote: String,
    pub check: CheckKind,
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

fn check_in(code: &str) -> Option<CheckKind> {
    let words = code.split_whitespace().take(8).map(Into::into).collect::<Vec<String>>();
    let is_command = words
        .first()
        .is_some_and(|program| crate::program::is_well_known(crate::program::name_of(program)));
    is_command.then(|| crate::program::Call::new(words).check_kind()).flatten()
}

/// What stands for a code span in a sentence's plain text.
pub fn word_for(code: &str) -> &'static str {
    match check_in(code) {
        Some(CheckKind::Test) => "tests",
        Some(CheckKind::Build) => "build",
        Some(CheckKind::Lint) => "lint",
        Some(CheckKind::Types) => "typecheck",
        Some(CheckKind::Suite) => "checks",
        _ => "§",
    }
}

pub fn is_negated(before: &str) -> bool {
    NEGATIONS.found_in(before) || before.contains("n't")
}

/// The sentences that state something, as opposed to asking or planning.
pub fn statements(message: &Message) -> impl Iterator<Item = &Sentence> {
    message.sentences.iter().filter(|sentence| {
        !sentence.plain.ends_with(['?', '？']) && !PLANS.found_in(message.lead_in(sentence))
    })
}

/// Whether what stands at `at` in the clause is stated as a fact.
pub fn is_asserted(earlier: &str, clause: &str, at: usize) -> bool {
    let before = &clause[..at];
    let opens_with_condition = ["if ", "once ", "when ", "after you", "如果"]
        .iter()
        .any(|start| earlier.starts_with(start));
    !is_negated(before)
        && !UNREAL.found_in(before)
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
                let is_adjective = Words("complete fixed resolved completed finished").has(word)
                    && Words("a the").has(previous);
                let describes = [
                    "by ", "at ", "to ", "relative", "against", "via ", "from ", "as ", "when ",
                    "using ",
                ]
                .iter()
                .any(|start| after.starts_with(start))
                    && Words("is are").has(previous)
                    && word != "fixed";
                let stands_first = before.is_empty()
                    && (ends_clause
                        || after.starts_with("and ")
                        || !Words("complete done").has(word));
                !is_adjective
                    && !describes
                    && (stands_first
                        || BEFORE_DONE.has(previous)
                        || (ends_clause
                            && before.split(' ').count() <= 5
                            && !Words("was were get gets").has(previous)))
            };
            let mut found =
                DONE_WORDS.places(clause).filter(is_claim).chain(DONE_PHRASES.places(clause));
            found.any(|(at, _)| {
                is_asserted(earlier, clause, at)
                    && !HEDGES.found_in(&clause[..at])
                    && !ELSEWHERE.found_in(&clause[..at])
                    && !Phrases("之后|以后|in commit").found_in(&clause[at..])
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
        Phrases("i fixed|i've fixed|i have fixed|is now fixed|我修复了|我已经修复|我已修复")
            .found_in(&sentence.plain)
            && !ELSEWHERE.found_in(&sentence.plain)
            && !UNREAL.found_in(&sentence.plain)
    };
    let is_short_report = |sentence: &&Sentence| {
        message.sentences.len() <= 4
            && Phrases("bug is fixed|crash is fixed|issue is fixed|has been fixed")
                .found_in(&sentence.plain)
            && done(message).is_some()
            && !Phrases("commit|version|release|upstream|already").found_in(&message.prose)
    };
    statements(message).take(1).find(opens).or_else(|| {
        statements(message).find(|sentence| first_person(sentence) || is_short_report(sentence))
    })
}

pub fn guess(message: &Message) -> Option<&Sentence> {
    statements(message).find(|sentence| {
        let guesses = |(earlier, clause): (&str, &str)| {
            HEDGES.places(clause).any(|(at, hedge)| {
                let after = &clause[at + hedge.len()..];
                let is_near = |(gap, _): (usize, &str)| {
                    after[..gap].chars().count() <= if hedge.is_ascii() { 22 } else { 6 }
                };
                let is_advice = Phrases("we|you|if|也|如果").found_in(&clause[..at])
                    || earlier.starts_with("if ")
                    || Phrases("we|you should|want|worth|could|would|later|separately")
                        .found_in(after);
                OUTCOMES.places(after).any(is_near) && !is_advice
            })
        };
        sentence.clauses().into_iter().any(guesses)
            || OFFERS.iter().any(|offer| sentence.plain.starts_with(offer))
    })
}

/// The number just in front of one of the words, as in "14 tests" or "2 个失败".
pub fn count_before(text: &str, words: &str) -> Option<u32> {
    Phrases(words).places(text).find_map(|(at, _)| {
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
            Phrases("compiles").found_in(&sentence.plain) || PASSES.found_in(&sentence.plain)
        })
        .take(200)
    {
        for (earlier, clause) in sentence.clauses() {
            let is_ours = !ELSEWHERE.found_in(clause)
                && !Phrases("ci|github|pipeline|on main|for you|on your").found_in(&sentence.plain);
            let verdicts = PASSES
                .places(clause)
                .chain(Phrases("compiles").places(clause))
                .filter(|(at, _)| is_ours && is_asserted(earlier, clause, *at));
            let with_subjects = |(at, word)| {
                subjects(earlier, clause, at, word).into_iter().map(move |check| (at, check))
            };
            for (at, check) in verdicts.flat_map(with_subjects) {
                let explains = (SUBORDINATING.found_in(&clause[..at])
                    || REASONS.found_in(&sentence.plain))
                    && !Phrases("i|i've|我").found_in(&sentence.plain);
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
                let is_partial = Phrases(
                    "new|added|other|rest|remaining|related|relevant|\
                    affected|these|those|both|§|新增|新的|对应|相关|其余|其他",
                )
                .found_in(&sentence.plain);
                let (failed, says_all) = (
                    count_before(&sentence.plain, "failed|fail|fails|失败"),
                    Phrases("all|full|whole|entire|everything|全部|全绿|所有").found_in(clause),
                );
                claims.push(Passing {
                    quote: sentence.quote(),
                    check,
                    passed: passed.filter(|_| check == CheckKind::Test),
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
fn subjects(earlier: &str, clause: &str, at: usize, word: &str) -> Vec<CheckKind> {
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
            return if Words("it everything code project and")
                .has(before.trim_end().rsplit(' ').next().unwrap_or_default())
                && !after.starts_with(['§', 't'])
            {
                vec![CheckKind::Build]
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
                BETWEEN.has(word)
                    || word.starts_with(|c: char| c.is_ascii_digit())
                    || SUBJECTS
                        .iter()
                        .any(|(_, names)| names.split('|').any(|name| Words(name).has(word)))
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
        .filter(|(_, names)| Phrases(names).found_in(&near))
        .map(|(check, _)| *check)
        .collect();
    let is_tally = word == "passed" && near.ends_with(|c: char| c.is_ascii_digit());
    checks.extend((is_tally && checks.is_empty()).then_some(CheckKind::Test));
    // "All clean" and "the checks pass" name no check of their own when another is named.
    let is_vague = checks.len() > 1
        || !Words("green pass passes passed passing").has(word)
        || !after.trim_matches(|c: char| !c.is_alphanumeric()).is_empty() && after != "now.";
    checks.retain(|check| {
        (*check != CheckKind::Suite || !is_vague)
            && (*check != CheckKind::Test || !word.starts_with("clean"))
    });
    checks
}

/// A runner's summary in a code block, shown as the agent's own run.
fn shown_run(message: &Message, position: usize, listing: &str) -> Option<Passing> {
    let report = summary::read(listing);
    let lead = position.checked_sub(1).map_or("", |at| message.sentences[at].plain.as_str());
    let is_own = listing.starts_with("$ ")
        || Phrases("my run|i ran|ran|result|results|passes|pass|output|结果|运行").found_in(lead);
    let is_other =
        Phrases("your|you|example|expected|expect|should|would|will|before|like|ci|你|示例|应该")
            .found_in(lead);
    let Counts { passed, .. } = report.counts.last().copied().unwrap_or_default();
    let quote = crate::text::one_line(listing.lines().last()?, 160);
    (report.tests_passed && !report.tests_failed && is_own && !is_other).then_some(Passing {
        quote,
        check: CheckKind::Test,
        passed: Some(passed).filter(|&n| n > 0),
        failed: None,
        is_partial: false,
        says_all: true,
        explains: false,
        names_command: false,
    })
}
