//! Regular expressions, and the blanks that authors leave in paths and commands.

use std::fmt;
use std::ops::RangeInclusive;

use regex_lite::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde::{Deserialize, Serialize};

use crate::text::code_span;

/// Matching takes time in proportion to the text and to the compiled size.
const PATTERN_CHARACTERS: usize = 500;
const COMPILED_BYTES: usize = 64 << 10;
/// An example is made of these, where a class allows one.
const PLAIN_CHARACTERS: &str = "xa1A-_ .";

/// A regular expression that is known to compile. It is kept as text until a call needs it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinePattern(String);

impl LinePattern {
    pub fn new(text: &str) -> Result<Self, String> {
        if text.chars().count() > PATTERN_CHARACTERS {
            return Err(format!("it is past the limit of {PATTERN_CHARACTERS} characters"));
        }
        let pattern = Self(text.to_owned());
        let regex = pattern.build().map_err(|error| error.to_string())?;
        // As `TODO|` does, between any two characters.
        if regex.find_at("\0\0", 1).is_some_and(|found| found.range() == (1..1)) {
            return Err("it matches every line, since it can match no text at all".to_owned());
        }
        Ok(pattern)
    }

    /// Matches the text itself, in any letter case.
    pub fn of_text(text: &str) -> Result<Self, String> {
        Self::new(&format!("(?i){}", regex_lite::escape(text)))
    }

    fn build(&self) -> Result<Regex, regex_lite::Error> {
        RegexBuilder::new(&self.0).size_limit(COMPILED_BYTES).multi_line(true).crlf(true).build()
    }

    pub fn compile(&self) -> Option<Regex> {
        self.build().ok()
    }

    pub fn is_found_in(&self, text: &str) -> bool {
        self.compile().is_some_and(|regex| regex.is_match(text))
    }

    /// A text that should match, worked out by another parser than the one that matches.
    pub fn example(&self) -> String {
        // The matcher's classes and letter cases are those of ASCII.
        let in_ascii = regex_syntax::ParserBuilder::new()
            .unicode(false)
            .utf8(false)
            .build()
            .parse(&self.0)
            .ok();
        let tree = in_ascii.or_else(|| regex_syntax::parse(&self.0).ok());
        tree.as_ref().map(example).unwrap_or_default()
    }
}

fn example(tree: &Hir) -> String {
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => String::new(),
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            member(class.iter().map(|it| it.start()..=it.end()).collect())
        }
        HirKind::Class(Class::Bytes(class)) => {
            member(class.iter().map(|it| it.start().into()..=it.end().into()).collect())
        }
        HirKind::Repetition(repetition) => example(&repetition.sub).repeat(repetition.min as usize),
        HirKind::Capture(capture) => example(&capture.sub),
        HirKind::Concat(parts) => parts.iter().map(example).collect(),
        HirKind::Alternation(choices) => choices.first().map(example).unwrap_or_default(),
    }
}

fn member(class: Vec<RangeInclusive<char>>) -> String {
    let plain = PLAIN_CHARACTERS.chars().filter(|c| class.iter().any(|range| range.contains(c)));
    plain.chain(class.iter().map(|range| *range.start())).take(1).collect()
}

impl fmt::Display for LinePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&code_span(&self.0))
    }
}

/// Each blank such as `{name}`, with its braces. `${HOME}` and `@{u}` are none.
pub fn blanks_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('{').filter_map(|(at, _)| {
        let blank = &text[at..=at + text[at..].find('}')?];
        let name = &blank[1..blank.len() - 1];
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
        (is_name && !text[..at].ends_with(['$', '@', '^'])).then_some(blank)
    })
}

/// The text with the same filling in each blank.
pub fn filled(text: &str, filling: &str) -> String {
    blanks_in(text).fold(text.to_owned(), |text, blank| text.replace(blank, filling))
}
