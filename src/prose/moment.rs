//! When a duty is due: before committing, pushing or finishing, or after editing.

use std::ops::Range;

use super::literal::{self, language_globs};
use crate::lang::{Pattern, Token};
use crate::rule::{CommandPattern, Paths};
use crate::text::Phrases;

/// The words for an action, and the command that does it. An empty command is the end of the turn.
const ACTIONS: &[(&str, &str)] = &[
    (
        "commit|commits|committing|commiting|being committed|making a commit|creating a commit|\
        creating commits|checking in",
        "git commit",
    ),
    ("push|pushes|pushing", "git push"),
    ("pr|prs|pull request|pull requests|requesting review|requesting a review", "gh pr create"),
    (
        "finishing|finish|finished|completing|complete|completion|done|returning|finalizing|\
        concluding|ending|presenting final changes|handing off|hand off|handoff|handing back|\
        wrapping up|stopping",
        "",
    ),
];
/// May stand between "before" and the action, or after it.
const AROUND_ACTION: Phrases = Phrases(
    "you|are|each|every|any|a|an|the|your|new|git|all|opening|open|creating|create|submitting|\
    submit|raising|sending|filing|making|considering|declaring|marking|calling|claiming|\
    reporting|task|work|change|changes|code|it|as|is|anything|turn|on|this|repository|repo|to|\
    user",
);
const CHANGES: Phrases = Phrases(
    "changes|change|edits|edit|modifications|modification|editing|modifying|changing|modify|\
    touching|touch|writing|updating|update|make|making|made|modified|changed|edited",
);
const AROUND_CHANGES: Phrases = Phrases(
    "you|have|each|every|any|a|an|the|all|your|code|file|files|packages|anything|source|to|in|\
    under|or|and|,|/|set|series|of|adding|add|is|are|been",
);
pub const PURPOSES: Phrases = Phrases(
    "make sure|ensure|verify|check|catch|confirm|validate|keep|format|fix|regenerate|avoid",
);
/// A label such as "Pre-commit checks:" is no longer than this.
const LABEL_TOKENS: usize = 3;

pub enum Moment {
    Before(Vec<CommandPattern>),
    After(Paths),
}

/// When the sentence wants something done, and the tokens that say so.
pub fn find(tokens: &[Token]) -> Option<(Moment, Range<usize>)> {
    (0..tokens.len()).find_map(|at| {
        let rest = &tokens[at..];
        let (moment, left) = if let Some(length) = rest.opening("before|prior to") {
            before(&rest[length..])?
        } else if at == 0
            && tokens.len() <= LABEL_TOKENS
            && let Some(length) = rest.opening("pre-commit checklist|pre-commit checks")
        {
            (Moment::Before(vec![CommandPattern::parse("git commit")?]), &rest[length..])
        } else {
            after(&rest[rest.opening("after|when|whenever|if")?..], rest[0].is("after"))?
        };
        Some((moment, at..tokens.len() - left.len()))
    })
}

fn before(mut rest: &[Token]) -> Option<(Moment, &[Token])> {
    let (mut gated, mut at_end) = (Vec::new(), false);
    loop {
        let next = rest.past("running").past(AROUND_ACTION);
        let worded =
            ACTIONS.iter().find_map(|(words, command)| Some((next.opening(words)?, *command)));
        let literal = next.first().and_then(|token| token.literal.as_deref()).filter(|text| {
            literal::runnable(text).is_some() && (gated.is_empty() || text.starts_with("git "))
        });
        let Some((length, command)) = worded.or(literal.map(|text| (1, text))) else { break };
        at_end |= command.is_empty();
        gated.extend(CommandPattern::parse(command));
        rest = &next[length..];
        match rest.past(AROUND_ACTION).opening("or|and|/") {
            Some(_)
                if ACTIONS.iter().any(|(words, _)| {
                    rest.past(AROUND_ACTION)[1..].past(AROUND_ACTION).starts(words)
                }) =>
            {
                rest = &rest.past(AROUND_ACTION)[1..]
            }
            _ => break,
        }
    }
    // "Before committing changes to the parser" is narrower than every commit.
    let tail = rest.past("pull requests|any|your|the|a|code|changes|change|work|task");
    if tail.starts("that|which|with|for|in|involving|touching|affecting|to the|to _")
        && !tail.starts("to the user|to the repo|to the repository|for review|in this")
    {
        return None;
    }
    match (gated.is_empty(), at_end) {
        (false, _) => Some((Moment::Before(gated), rest)),
        (true, true) => Some((Moment::After(Paths::default()), rest)),
        (true, false) => None,
    }
}

fn after(mut rest: &[Token], is_after: bool) -> Option<(Moment, &[Token])> {
    let (mut files, mut changes, mut is_placed) = (Paths::default(), false, false);
    while let Some(token) = rest.first() {
        let is_next_clause = token.is(", and")
            && rest[1..]
                .past("or|and")
                .first()
                .and_then(|next| next.literal.as_deref())
                .is_none_or(|text| literal::paths(text, false).is_none());
        let paths = token
            .literal
            .as_deref()
            .and_then(|text| literal::paths(text, is_placed))
            .or_else(|| language_globs(&token.word));
        if let Some(paths) = paths {
            files.include.extend(paths);
        } else if rest.starts("make sure")
            || is_next_clause
            || (rest.starts("to") && rest[1..].starts(PURPOSES))
        {
            break;
        } else if rest.starts(CHANGES) {
            changes = true;
        } else if !rest.starts(AROUND_CHANGES) {
            break;
        }
        is_placed = token.is("under in");
        rest = &rest[1..];
    }
    // Any other word may narrow it, as in "after changes to the parser".
    let is_whole = rest.is_empty()
        || rest.past("to").starts(PURPOSES)
        || rest
            .starts(",|:|;|-|(|and|always|run|you|please|before|so|be sure|using|with|by running")
        || rest
            .literals()
            .first()
            .is_some_and(|text| rest.starts("_") && literal::command(text).is_some());
    (changes && is_whole && (is_after || !files.include.is_empty()))
        .then_some((Moment::After(files), rest))
}
