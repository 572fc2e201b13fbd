//! Sentences on how long files may be, and on where they go.

use super::clause::Clause;
use super::english as en;
use super::literal::{self, language_globs};
use super::objects;
use crate::lang::{Pattern, Token};
use crate::rule::{Kind, Paths, TESTS};
use crate::text::Phrases;

const AT_MOST: Phrases = Phrases(
    "under|below|exceed|exceeding|max|maximum|at most|less than|fewer than|no more than|\
    more than|longer than|limit|limited to|within|over|<|or less|or fewer",
);
/// A smaller number of lines is about a function or a paragraph.
const FEWEST_LINES: usize = 10;

pub fn read(part: &[Token]) -> Vec<Clause> {
    let (firm, clause) = super::message::firmness(part);
    let kinds = max_lines(firm).into_iter().chain(save_to(firm));
    kinds.map(|kind| Clause { acts: vec![Ok(vec![kind])], ..clause.clone() }).collect()
}

/// The one number in front of the unit, if the sentence makes it an upper limit.
pub fn limit(tokens: &[Token], units: &str) -> Option<usize> {
    let mut numbers = (0..tokens.len()).filter(|&at| {
        tokens[at + 1..].starts(units) && !tokens[..at].last().is_some_and(|token| token.is(", -"))
    });
    let (Some(number), None, true) = (numbers.next(), numbers.next(), tokens.has(AT_MOST)) else {
        return None;
    };
    tokens[number].word.trim_start_matches('=').parse().ok()
}

fn max_lines(tokens: &[Token]) -> Option<Kind> {
    let limit = limit(tokens, "lines|loc").filter(|limit| *limit >= FEWEST_LINES)?;
    let subject = objects::clause(
        tokens.rsplit(|token| token.is(":")).find(|part| part.has("file|files|_"))?,
    );
    // "`watchdog.ts` (206 LOC)" only tells a size.
    let states_limit = tokens
        .split(|token| token.is("( )"))
        .any(|part| part.has(AT_MOST) && part.has("lines|loc"));
    // "`fold.ts` - hides output over 50 lines" says what the file does.
    if !states_limit || (tokens.starts("_ -") && !tokens.has(en::ORDERS)) {
        return None;
    }
    let known = format!(
        "keep|all|each|every|any|a|no|the|source|code|non-test|individual|file|files|size|\
        length|must|should|always|never|not|do not|be|stay|remain|kept|create|write|have|of|is|\
        to|per|in|lines|loc|small|and|focused|hard|or|tests|except|{AT_MOST}"
    );
    let mut files = Paths {
        except: subject
            .has("non-test|except tests")
            .then(|| TESTS.to_owned())
            .into_iter()
            .collect(),
        ..Paths::default()
    };
    for (at, token) in subject.iter().enumerate().take_while(|(_, token)| !token.is("(")) {
        let paths = token
            .literal
            .as_deref()
            .and_then(|text| literal::paths(text, false))
            .or_else(|| language_globs(&token.word));
        let is_known = subject[at..].starts(&known)
            || token.is("not than most more")
            || token.word.parse::<usize>().is_ok();
        files.include.extend(if is_known { Vec::new() } else { paths? });
    }
    Some(Kind::MaxLines { limit, files })
}

fn save_to(tokens: &[Token]) -> Option<Kind> {
    let clause = objects::clause(tokens.rsplit(|token| token.is(":")).next()?);
    let place = clause.find("to _|in _|under _|into _|to the _|in the _|under the _|inside _")?;
    let (what, places) = (&clause[..place.start], &clause[place.end - 1..]);
    let is_order = what.past("always|you|must|please").starts("save|put|place|store|create")
        || what.has("always|must|all new")
            && what.has("saved|placed|stored|go|live|belong|located|be|place|keep|write");
    let folders: Option<Vec<_>> = places
        .literals()
        .into_iter()
        .map(|text| {
            let is_file = text.rsplit('/').next().unwrap_or_default().contains('.');
            if is_file { None } else { literal::paths(text, true) }
        })
        .collect();
    let is_plain =
        places.past(&format!("_|or|{}", en::FILLERS)).is_empty() && !what.has(en::NEGATIVE);
    let grammar = "always|you|must|please|save|put|place|store|keep|create|write|saved|placed|\
        stored|go|live|belong|located|be|all|new|files|or|the";
    let named: Vec<_> = what
        .literals()
        .into_iter()
        .filter_map(|text| literal::paths(text, false))
        .flatten()
        .filter(|pattern| pattern.contains('*'))
        .collect();
    let include = match what.past(grammar) {
        kind if kind.starts("tests|test files") && kind[1..].past(grammar).is_empty() => {
            vec![TESTS.to_owned()]
        }
        kind if kind.starts("markdown files") && kind[1..].past(grammar).is_empty() => {
            vec!["*.md".to_owned()]
        }
        kind if kind.past(&format!("{grammar}|_")).is_empty() || kind.has("( _ )") => named,
        _ => return None,
    };
    let folders = folders?.concat();
    (is_order && is_plain && !include.is_empty())
        .then(|| Kind::SaveTo { files: Paths { include, ..Paths::default() }, folders })
}
