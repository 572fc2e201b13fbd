//! Words for people and models: both languages, and other people's text made safe to show.

pub mod credential;
mod encoding;
pub mod host;
pub mod pack;
mod redact;
pub mod secret;
mod words;

use serde::{Deserialize, Serialize};

pub use encoding::{decoded, wide_text};
pub use redact::{masked, masked_output};
pub use words::{Phrases, Words, find_words};

/// The language in which messages are shown: English or Chinese.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

/// One message in both languages. Its blanks are names in braces.
#[derive(Debug, Clone, Copy)]
pub struct Phrase {
    pub en: &'static str,
    pub zh: &'static str,
}

impl Phrase {
    pub fn get(&self, language: Language) -> &'static str {
        match language {
            Language::En => self.en,
            Language::Zh => self.zh,
        }
    }

    /// The message in the language, with each `{name}` replaced by its value from `blanks`.
    pub fn fill(&self, language: Language, blanks: &[(&str, String)]) -> String {
        let mut pieces = self.get(language).split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}').unwrap_or(("", piece));
            filled += blanks.iter().find(|(blank, _)| *blank == name).map_or("", |(_, text)| text);
            filled += rest;
        }
        filled
    }
}

/// The text on one line, with no control codes and at most `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    let mut words =
        text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = words.by_ref().take(limit).map(printable).collect();
    if words.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// Replaces a control or text direction character with `�`, so that a terminal cannot act on it.
pub fn printable(character: char) -> char {
    let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if character.is_control() || reorders { '\u{fffd}' } else { character }
}

/// A Markdown code span that the text cannot break out of.
pub fn code_span(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    // Markdown takes one space off each end, if both have one.
    let is_spaced = text.starts_with(' ') && text.ends_with(' ') && !text.trim().is_empty();
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 || is_spaced { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A Markdown code block that the text cannot break out of.
pub fn code_block(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

/// A count with its noun in the right number, as in "1 rule" and "2 rules".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Joins names into an English list, as in "a, b and c".
pub fn in_a_row(names: &[&str]) -> String {
    match names {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => names.concat(),
    }
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 3;
    let shown = names[..names.len().min(SHOWN)].join(", ");
    if names.len() > SHOWN { format!("{shown} (+{})", names.len() - SHOWN) } else { shown }
}

/// A length of time such as `90m`, `24h` or `7d`.
pub fn duration(text: &str) -> Option<jiff::SignedDuration> {
    let span: jiff::Span = text.parse().ok()?;
    span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok().filter(|it| it.is_positive())
}

/// A hash that stays the same across releases and machines.
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes.as_ref())
}

/// The invisible character that Windows editors put at the start of a file.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blanks_are_filled_once() {
        let phrase = Phrase { en: "{b} and {a}", zh: "" };
        assert_eq!(
            phrase.fill(Language::En, &[("a", "{b}".into()), ("b", "2".into())]),
            "2 and {b}"
        );
    }

    #[test]
    fn foreign_text_stays_text() {
        assert_eq!(one_line("a\n\x1b[31m b", 20), "a \u{fffd}[31m b");
        assert_eq!(one_line("abcdef", 4), "abc…");
        assert_eq!(code_span("a `b`"), "`` a `b` ``");
    }
}
