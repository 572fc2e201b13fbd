//! Brace expansion: `a.{js,ts}` is `a.js` and `a.ts`.

use brush_parser::ParserOptions;
use brush_parser::word::{self, BraceExpressionMember as Member, BraceExpressionOrText as Braced};

use super::parsed;
use crate::line::limits::COMMAND_BYTES;
use crate::program::UNKNOWN;

/// A word with more opening braces is data, such as JSON.
const GROUPS: usize = 8;
const WORDS: usize = 4096;
/// The first few numbers of `{1..1000}` stand for them all.
const NUMBERS: usize = 16;

/// The words that a word or a glob stands for. Too many of them are one unknown word.
pub fn expand_braces(typed: &str) -> Vec<String> {
    let may_expand =
        (1..=GROUPS).contains(&typed.matches('{').count()) && !typed.contains(['\n', '(']);
    let parse = || word::parse_brace_expansions(typed, &ParserOptions::default());
    if may_expand && let Some(Some(pieces)) = parsed(parse) {
        alternatives(&pieces).unwrap_or_else(|| vec![UNKNOWN.into()])
    } else {
        vec![typed.to_owned()]
    }
}

/// `None` if there would be too many words.
fn alternatives(pieces: &[Braced]) -> Option<Vec<String>> {
    let longest = |words: &[String]| words.iter().map(String::len).max().unwrap_or(0);
    let mut words = vec![String::new()];
    for piece in pieces {
        let endings = match piece {
            Braced::Text(text) => vec![text.clone()],
            Braced::Expr(members) => {
                members.iter().map(choices).collect::<Option<Vec<_>>>()?.concat()
            }
        };
        let count = words.len() * endings.len();
        if count > WORDS || count * (longest(&words) + longest(&endings)) > COMMAND_BYTES {
            return None;
        }
        words = words
            .iter()
            .flat_map(|word| endings.iter().map(move |end| format!("{word}{end}")))
            .collect();
    }
    Some(words)
}

fn choices(member: &Member) -> Option<Vec<String>> {
    match member {
        Member::Child(inner) => alternatives(inner),
        Member::NumberSequence { start, end, .. } => {
            let numbers = (*start.min(end)..=*start.max(end)).take(NUMBERS);
            Some(numbers.map(|number| number.to_string()).collect())
        }
        Member::CharSequence { start, end, .. } => Some((*start..=*end).map(Into::into).collect()),
    }
}
