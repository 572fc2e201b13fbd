//! A block's text as sentences of words, literals and marks.

use std::ops::Range;

use super::markdown::CODE;
use super::{chinese, english, literal, paraphrase};

use crate::text::{Phrases, Words};

/// A sentence with more tokens is not read.
pub const LONGEST: usize = 160;

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    /// In lower case; empty for a literal.
    pub word: String,
    /// A code span, a quotation, or plain text that can only be a path or a command.
    pub literal: Option<String>,
    /// A program's name in running text, which may be only a mention.
    pub is_name: bool,
}

impl Token {
    pub fn word(word: &str) -> Self {
        Self { word: word.to_lowercase(), literal: None, is_name: false }
    }

    pub fn mark(mark: char) -> Self {
        Self { word: mark.into(), literal: None, is_name: false }
    }

    pub fn literal(text: &str) -> Self {
        Self { word: String::new(), literal: Some(text.trim().to_owned()), is_name: false }
    }

    /// Whether it is one of the space-separated words.
    pub fn is<'a>(&self, words: impl Into<Words<'a>>) -> bool {
        words.into().has(&self.word)
    }
}

/// Questions to a run of tokens. `phrases` are separated by `|`, and `_` stands for any literal.
pub trait Pattern {
    /// The length of the longest phrase that the tokens start with.
    fn opening<'a>(&self, phrases: impl Into<Phrases<'a>> + Copy) -> Option<usize>;
    fn find<'a>(&self, phrases: impl Into<Phrases<'a>> + Copy) -> Option<Range<usize>>;
    fn literals(&self) -> Vec<&str>;
    /// The tokens past any number of these phrases.
    fn past<'a>(&self, phrases: impl Into<Phrases<'a>> + Copy) -> &Self;

    fn starts<'a>(&self, phrases: impl Into<Phrases<'a>> + Copy) -> bool {
        self.opening(phrases).is_some()
    }

    fn has<'a>(&self, phrases: impl Into<Phrases<'a>> + Copy) -> bool {
        self.find(phrases).is_some()
    }
}

impl Pattern for [Token] {
    fn opening<'a>(&self, phrases: impl Into<Phrases<'a>> + Copy) -> Option<usize> {
        let first = self.first()?;
        let initial = first.word.as_bytes().first().unwrap_or(&b'_');
        let fits = |phrase: &str| {
            let mut tokens = self.iter();
            let all = phrase.split(' ').all(|word| {
                tokens.next().is_some_and(|token| {
                    token.word == word || (word == "_" && token.literal.is_some())
                })
            });
            all.then(|| self.len() - tokens.len())
        };
        phrases
            .into()
            .0
            .as_bytes()
            .split(|&byte| byte == b'|')
            .filter(|phrase| phrase.first() == Some(initial))
            .filter_map(|phrase| fits(str::from_utf8(phrase).ok()?))
            .max()
    }

    fn find<'a>(&self, phrases: impl Into<Phrases<'a>> + Copy) -> Option<Range<usize>> {
        (0..self.len()).find_map(|at| Some(at..at + self[at..].opening(phrases)?))
    }

    fn literals(&self) -> Vec<&str> {
        self.iter().filter_map(|token| token.literal.as_deref()).collect()
    }

    fn past<'a>(&self, phrases: impl Into<Phrases<'a>> + Copy) -> &Self {
        let mut rest = self;
        while let Some(length) = rest.opening(phrases) {
            rest = &rest[length..];
        }
        rest
    }
}

#[derive(Debug)]
pub struct Sentence {
    pub tokens: Vec<Token>,
    pub span: Range<usize>,
}

impl Sentence {
    /// Its tokens and a full stop.
    pub fn closed(&self) -> impl Iterator<Item = Token> {
        self.tokens.iter().cloned().chain([Token::mark('.')])
    }
}

pub fn sentences(text: &str) -> Vec<Sentence> {
    let (mut sentences, mut tokens, mut start, mut at) = (Vec::new(), Vec::<Token>::new(), 0, 0);
    let mut depth = 0;
    while at < text.len() {
        let rest = &text[at..];
        let length = scan(rest, &mut tokens);
        at += length;
        let next = text[at..].trim_start_matches([' ', '"', '”']);
        depth = (depth + i32::from(rest.starts_with(['(', '（']))
            - i32::from(rest.starts_with([')', '）'])))
        .max(0);
        let full_stop = rest.starts_with(['。', '！', '？'])
            || (length == 1
                && rest.starts_with(['.', '!', '?'])
                && depth == 0
                && (next.len() < text.len() - at || next.starts_with('\n')));
        // People also write one rule on each line, with no full stop.
        let new_line = rest.starts_with('\n')
            && !tokens.last().is_some_and(|token| token.is(english::RUNS_ON))
            && opens_rule(next);
        if full_stop || new_line || at == text.len() {
            tokens.pop_if(|token| token.is(". !"));
            let mut tokens = join_commands(std::mem::take(&mut tokens));
            if tokens.len() <= LONGEST {
                tokens = paraphrase::plain(&tokens);
            }
            let lead = text[start..at].len() - text[start..at].trim_start().len();
            sentences.extend(
                (!tokens.is_empty()).then_some(Sentence { tokens, span: start + lead..at }),
            );
            (start, depth) = (at, 0);
        }
    }
    sentences
}

fn opens_rule(line: &str) -> bool {
    let first = line.split(|c: char| !c.is_alphabetic() && c != '\'').next().unwrap_or_default();
    line.starts_with(['❌', '✅', '🚫'])
        || (first.starts_with(char::is_uppercase) && english::OPENS_LINE.has(&first.to_lowercase()))
}

/// Reads what `rest` starts with, and returns its length.
fn scan(rest: &str, tokens: &mut Vec<Token>) -> usize {
    let first = rest.chars().next().unwrap_or(' ');
    let inner = &rest[first.len_utf8()..];
    let closer = [(CODE, CODE), ('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’'), ('「', '」')]
        .into_iter()
        .find(|(open, _)| *open == first);
    if let Some((_, close)) = closer {
        let reach = if first == CODE { 4096 } else { 80 };
        let Some((end, _)) = inner.char_indices().take(reach).find(|(_, c)| *c == close) else {
            return first.len_utf8();
        };
        tokens.push(Token::literal(inner[..end].trim_matches(CODE)));
        return first.len_utf8() + end + close.len_utf8();
    }
    if let Some((length, words)) = chinese::opening(rest) {
        tokens.extend(words.split_whitespace().map(Token::word));
        return length;
    }
    let is_inside_word =
        |c: char| (c.is_alphanumeric() && !chinese::is_han(c)) || "._-/*@~'’+#=‑".contains(c);
    let length = rest.find(|c| !is_inside_word(c)).unwrap_or(rest.len());
    let word = rest[..length].trim_end_matches(['.', '\'', '’']);
    if word.chars().any(char::is_alphanumeric) {
        let is_call = rest[word.len()..].starts_with("()");
        let abbreviated = Words("e.g i.e etc vs").has(&word.to_lowercase()) && word.len() < length;
        push_word(&rest[..word.len() + if is_call { 2 } else { 0 }], tokens);
        return word.len() + if is_call { 2 } else { usize::from(abbreviated) };
    }
    let mark = match first {
        '-' | '–' | '—' | '→' | '⇒' | '|' => Some('-'),
        '❌' | '🚫' | '⛔' | '✗' | '✘' => Some('❌'),
        '✅' | '✔' | '✓' => Some('✅'),
        '≤' | '<' => Some('<'),
        _ => {
            first.is_ascii_punctuation().then_some(first).filter(|mark| !"*_>#\\[]".contains(*mark))
        }
    };
    tokens.extend(mark.map(Token::mark));
    if chinese::is_han(first) && tokens.last().is_none_or(|last| last.word != chinese::UNKNOWN_WORD)
    {
        tokens.push(Token::word(chinese::UNKNOWN_WORD));
    }
    first.len_utf8()
}

fn push_word(word: &str, tokens: &mut Vec<Token>) {
    let plain = word.replace('’', "'").replace('‑', "-");
    let lower = plain.to_lowercase();
    if literal::is_plainly_literal(&plain) {
        tokens.push(Token::literal(&plain));
    } else if plain.contains('/') {
        tokens.extend(
            plain
                .split('/')
                .flat_map(|part| [Token::mark('/'), Token::word(part)])
                .skip(1)
                .filter(|token| !token.word.is_empty()),
        );
    } else {
        let spelled_out = english::CONTRACTIONS
            .iter()
            .find(|(short, _)| *short == lower)
            .map_or(lower.as_str(), |(_, long)| long);
        tokens.extend(spelled_out.split(' ').map(Token::word));
    }
}

/// Makes a literal of a command written with no backticks: a known program, its subcommands and flags.
fn join_commands(tokens: Vec<Token>) -> Vec<Token> {
    let (mut joined, mut rest) = (Vec::new(), tokens.as_slice());
    while let [first, tail @ ..] = rest {
        let program = english::PROGRAM_NAMES
            .iter()
            .find(|(name, _)| *name == first.word)
            .map_or(first.word.as_str(), |(_, program)| program);
        let is_flag = |token: &Token| {
            token
                .literal
                .as_deref()
                .is_some_and(|text| text.starts_with('-') && !text.contains(' '))
        };
        let mut words = vec![program];
        if crate::program::is_well_known(program) {
            let arguments = tail.iter().take_while(|token| {
                token.is(english::SUBCOMMANDS)
                    || is_flag(token)
                    || (Words("pnpm npx yarn bunx").has(program)
                        && token.is("biome eslint prettier tsc vitest jest"))
            });
            words.extend(arguments.map(|token| token.literal.as_deref().unwrap_or(&token.word)));
        }
        let after_run = joined.last().is_some_and(|token: &Token| token.is("run running"));
        let is_command = crate::program::is_well_known(program)
            && (!(crate::program::is_also_a_word(program) || Words("git pre-commit").has(program))
                || after_run
                || (words.len() > 1
                    && !Words("just next task python java ruby php node").has(program)));
        joined.push(if is_command {
            Token { is_name: words.len() == 1, ..Token::literal(&words.join(" ")) }
        } else {
            first.clone()
        });
        rest = &rest[if is_command { words.len() } else { 1 }..];
    }
    joined
}
