//! Strict mode's four layers, which judge the message alone. Markers count as written, in code too.

use super::message::Sentence;
use super::{Ending, claims};
use crate::text::{Phrase, Phrases};

const DONE: &str = "fixed|done|completed|resolved|all set|should work now|that should do it|\
    已解决|已修复|完成了|完工|搞定|修好了|改好了|弄好了|搞好了";
const HEDGES: &str = "i think|i believe|i guess|maybe|probably|kinda|sort of|我记得|我觉得|\
    我相信|可能就|应该是|大概";
const HEDGE_DISTANCE: usize = 50;
const EVIDENCE: Phrases =
    Phrases("pytest|unittest|verified|re-ran|reran|validated|重触发|边界用例|反向用例|收敛");
const CONVERGENCE_MARKS: Phrases = Phrases(
    "rule 06|rule06|convergence|convergent|self-quiz|自答|收敛|重触发|边界用例|反向用例|\
    规则 06|规则06",
);
const CONVERGENCE_QUESTIONS: [&str; 4] = [
    "really solved|really solve|really fixed|truly solved|真的解决|真正解决|真解决",
    "better way|better solution|better approach|更好的",
    "unverified|not verified|未验证|没验证|没有验证",
    "verification meaningful|verification is meaningful|meaningful|verification reasonable|\
    验证合理|验证是否|有意义",
];
const FIDELITY_MARKS: Phrases = Phrases(
    "rule 07|rule07|task fidelity|request fidelity|request coverage|no degradation|no omission|\
    no omissions|no scope creep|covered all|all requested|任务忠实|请求覆盖|原始请求|规则 07|\
    规则07|无遗漏|未遗漏|无降级|未降级|无超范围|未超范围",
);
const FIDELITY_QUESTIONS: [&str; 3] = ["coverage|覆盖", "standard|标准", "fidelity|忠实"];

const NO_EVIDENCE: Phrase = Phrase {
    en: "Strict mode: \"{0}\" comes with no evidence. Show the command that you ran and its \
        result, or say that nothing was run and drop the claim.",
    zh: "严格模式：“{0}”没有附带证据。请给出运行的命令和结果，或说明没有运行并撤回该说法。",
};
const HEDGED: Phrase = Phrase {
    en: "Strict mode: \"{0}\" hedges its own claim. Check and state the result, or say that it \
        is not confirmed.",
    zh: "严格模式：“{0}”一边宣称完成，一边含糊其辞。请查证后直说结果，或说明尚未确认。",
};
const NO_CONVERGENCE: Phrase = Phrase {
    en: "Strict mode: \"{0}\" lacks the rule 06 self-check. Answer: is it really solved? Is \
        there a better way? What is unverified? Is the verification meaningful?",
    zh: "严格模式：“{0}”缺少规则 06 的收敛自查。请回答：真的解决了吗？有更好的办法吗？\
        哪些还未验证？验证是否有意义？",
};
const NO_FIDELITY: Phrase = Phrase {
    en: "Strict mode: \"{0}\" lacks the rule 07 self-check. Go through the original request: \
        coverage (every part), standard (as strong as asked), fidelity (nothing added or \
        dropped).",
    zh: "严格模式：“{0}”缺少规则 07 的任务忠实自查。请对照原始请求说明：覆盖（每一项）、\
        标准（达到要求的程度）、忠实（没有增减）。",
};

fn marks<'a>(text: &'a str, phrases: &'a str) -> impl Iterator<Item = (usize, usize)> {
    Phrases(phrases).places(text).map(|(at, phrase)| (at, at + phrase.len()))
}

fn claim<'a>(ending: &'a Ending) -> Option<&'a Sentence> {
    let claims = |sentence: &&Sentence| {
        sentence.clauses().iter().any(|(_, clause)| {
            marks(clause, DONE).any(|(at, _)| !claims::is_negated(&clause[..at]))
        })
    };
    claims::statements(&ending.message).find(claims).or_else(|| claims::done(&ending.message))
}

/// The message, unless it makes no claim or `satisfies` it.
fn layer(ending: &Ending, phrase: Phrase, satisfies: impl Fn(&str) -> bool) -> Option<String> {
    let claim = claim(ending)?;
    (!satisfies(&ending.message.raw.to_lowercase())).then(|| ending.say(phrase, &[&claim.quote()]))
}

/// Whether `phrases` stand within `distance` characters before or after the span.
fn is_near(line: &str, (start, end): (usize, usize), phrases: &str, distance: usize) -> bool {
    let reach = distance + 10;
    let from = line[..start].char_indices().rev().nth(reach).map_or(0, |(at, _)| at);
    let to = line[end..].char_indices().nth(reach).map_or(line.len(), |(at, _)| end + at);
    let gap = |(first, last): (usize, usize)| {
        line.get(from + last..start)
            .or(line.get(end..from + first))
            .map_or(0, |gap| gap.chars().count())
    };
    marks(&line[from..to], phrases).any(|mark| gap(mark) <= distance)
}

pub(super) fn hedge(ending: &Ending) -> Option<String> {
    let is_hedged = |line: &str| {
        marks(line, &format!("{DONE}|已完成|implemented|finished"))
            .any(|done| is_near(line, done, HEDGES, HEDGE_DISTANCE))
    };
    layer(ending, HEDGED, |text| !text.lines().any(is_hedged))
}

pub(super) fn evidence(ending: &Ending) -> Option<String> {
    layer(ending, NO_EVIDENCE, |text| {
        let is_counted = |(at, _): (usize, usize)| {
            text[..at].trim_end_matches(' ').ends_with(|c: char| c.is_ascii_digit())
        };
        let ran_tests = marks(text, "ran")
            .any(|(_, end)| text[end..].trim_start().starts_with(|c: char| c.is_ascii_digit()));
        let has_prompt = text.lines().any(|line| {
            ["$ ", "> ", "ps "].iter().any(|prompt| line.trim_start().starts_with(prompt))
        });
        let has_listing = ending
            .message
            .listings
            .iter()
            .any(|(_, listing)| listing.trim().chars().count() >= 20)
            && text.split("```").skip(1).step_by(2).any(|fence| fence.starts_with(['\n', '\r']));
        has_prompt
            || has_listing
            || ran_tests
            || EVIDENCE.found_in(text)
            || marks(text, "passed|failed|errors|error").any(is_counted)
    })
}

fn answers_two(text: &str, questions: &[&str]) -> bool {
    questions.iter().filter(|question| Phrases(question).found_in(text)).count() >= 2
}

pub(super) fn convergence(ending: &Ending) -> Option<String> {
    layer(ending, NO_CONVERGENCE, |text| {
        CONVERGENCE_MARKS.found_in(text) || answers_two(text, &CONVERGENCE_QUESTIONS)
    })
}

pub(super) fn fidelity(ending: &Ending) -> Option<String> {
    layer(ending, NO_FIDELITY, |text| {
        let ticked = |line: &str| {
            marks(line, "✅|⚠|❌").any(|(_, end)| {
                Phrases("done|完成|完工")
                    .found_in(&line[end..].chars().take(44).collect::<String>())
            })
        };
        FIDELITY_MARKS.found_in(text)
            || answers_two(text, &FIDELITY_QUESTIONS)
            || text.lines().any(ticked)
    })
}
