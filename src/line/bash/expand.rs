//! From a word as typed to the words a program receives: braces, quotes, variables,
//! substitutions, splitting and globs.

use brush_parser::word::{
    self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::qualifiers::split_qualifiers;
use super::{Shell, cost, depth, expand_braces, parsed};
use crate::line::{Limit, Passed};
use crate::program::{UNKNOWN, known};

pub(super) const BETWEEN_ITEMS: char = '\u{1f}';

/// A stretch of an expanded word.
enum Part {
    Quoted(String),
    /// Typed without quotes, so it may be a glob.
    Bare(String),
    /// The unquoted result of an expansion, which is also split at white space.
    Loose(String),
    /// The gap between two words of `"$@"`.
    Break,
}

#[derive(Default)]
struct Field {
    text: String,
    glob: String,
    is_glob: bool,
    started: bool,
}

impl Field {
    fn push(&mut self, text: &str, quoted: bool) {
        self.started |= quoted || !text.is_empty();
        self.text += text;
        for character in text.chars() {
            let special = matches!(character, '*' | '?' | '[');
            self.is_glob |= special && !quoted;
            if character == '\\' || (special && quoted) {
                self.glob.push('\\');
            }
            self.glob.push(character);
        }
    }
}

impl Shell<'_> {
    pub(super) fn fields(&mut self, typed: &str, passed: &Passed) -> Vec<String> {
        if !typed.contains(['$', '`', '"', '\'', '\\', '~', '*', '?', '[', '{']) {
            return vec![typed.to_owned()];
        }
        let ((typed, qualifiers), mut fields) = (split_qualifiers(typed), Vec::new());
        for typed in self.braces(typed) {
            let mut field = Field::default();
            for part in self.parts(&typed, word::parse, false, passed) {
                match part {
                    Part::Quoted(text) => field.push(&text, true),
                    Part::Bare(text) => field.push(&text, false),
                    Part::Break => fields.push(std::mem::take(&mut field)),
                    Part::Loose(text) => {
                        for (position, piece) in text.split([' ', '\t', '\n']).enumerate() {
                            if position > 0 {
                                fields.push(std::mem::take(&mut field));
                            }
                            field.push(piece, false);
                        }
                    }
                }
            }
            fields.push(field);
        }
        fields
            .into_iter()
            .filter(|field| field.started)
            .flat_map(|field| self.names(field, qualifiers))
            .collect()
    }

    /// The word as one string, as in an assignment.
    pub(super) fn text(&mut self, typed: &str, passed: &Passed) -> String {
        join(self.parts(typed, word::parse, false, passed))
    }

    pub(super) fn here_document(&mut self, body: &str, passed: &Passed) -> String {
        join(self.parts(body, word::parse_heredoc, true, passed))
    }

    pub(super) fn variable(&self, name: &str) -> String {
        match self.state.variables.get(name) {
            // Bash takes an array for its first item, and zsh for all of them.
            Some(items) if items.contains(BETWEEN_ITEMS) => UNKNOWN.to_string(),
            Some(value) => value.to_string(),
            None if name == "PWD" => self.state.dir.to_string_lossy().into_owned(),
            None => UNKNOWN.to_string(),
        }
    }

    fn parts<E>(
        &mut self,
        typed: &str,
        parse: impl Fn(&str, &brush_parser::ParserOptions) -> Result<Vec<WordPieceWithSource>, E>,
        quoted: bool,
        passed: &Passed,
    ) -> Vec<Part> {
        if let Some((before, script)) = around_here_document(typed) {
            let output = self.substitute(script, passed);
            return vec![Part::Quoted(self.text(before, passed) + &output)];
        }
        if depth::too_deep_to_expand(typed) && !is_single_quoted(typed) {
            self.exceed(Limit::Nesting);
        }
        let mut parts = Vec::new();
        match self.spend(typed.len()).then(|| parsed(|| parse(typed, &self.options))) {
            Some(Some(pieces)) => self.pieces(&pieces, quoted, passed, &mut parts),
            _ => parts.push(Part::Quoted(UNKNOWN.into())),
        }
        parts
    }

    fn pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        quoted: bool,
        passed: &Passed,
        parts: &mut Vec<Part>,
    ) {
        let expanded = if quoted { Part::Quoted } else { Part::Loose };
        for WordPieceWithSource { piece, .. } in pieces {
            let part = match piece {
                WordPiece::Text(text) if !quoted => Part::Bare(text.clone()),
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => {
                    Part::Quoted(text.clone())
                }
                WordPiece::AnsiCQuotedText(text) => Part::Quoted(unescape(text)),
                WordPiece::EscapeSequence(text) => {
                    Part::Quoted(text.chars().skip(1).filter(|&c| c != '\n').collect())
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    if inner.is_empty() {
                        parts.push(Part::Quoted(String::new()));
                    }
                    self.pieces(inner, true, passed, parts);
                    continue;
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => Part::Quoted(self.variable("HOME")),
                WordPiece::CommandSubstitution(script)
                | WordPiece::BackquotedCommandSubstitution(script) => {
                    expanded(self.substitute(script, passed))
                }
                WordPiece::ParameterExpansion(ParameterExpr::Parameter {
                    parameter:
                        parameter @ (Parameter::Special(SpecialParameter::AllPositionalParameters {
                            ..
                        })
                        | Parameter::NamedWithAllIndices { .. }),
                    ..
                }) => {
                    let words = self.words_of(parameter);
                    self.spend(words.iter().map(|word| word.len() + cost::WORD).sum());
                    parts.extend(
                        words.into_iter().flat_map(|word| [Part::Break, expanded(word)]).skip(1),
                    );
                    continue;
                }
                WordPiece::ParameterExpansion(expression) => expanded(self.parameter(expression)),
                _ => Part::Quoted(UNKNOWN.into()),
            };
            if let Part::Quoted(text) | Part::Loose(text) = &part
                && !self.spend(text.len())
            {
                return;
            }
            parts.push(part);
        }
    }

    fn substitute(&mut self, script: &str, passed: &Passed) -> String {
        let output = self.capture(|shell| shell.bash(script, passed));
        output.map_or(UNKNOWN.into(), |output| output.trim_end_matches('\n').into())
    }

    fn parameter(&self, expression: &ParameterExpr) -> String {
        let (ParameterExpr::Parameter { parameter, indirect: false }
        | ParameterExpr::UseDefaultValues { parameter, indirect: false, .. }
        | ParameterExpr::IndicateErrorIfNullOrUnset { parameter, indirect: false, .. }) =
            expression
        else {
            return UNKNOWN.into();
        };
        let value = match parameter {
            Parameter::Named(name) => Some(self.variable(name)),
            Parameter::Positional(number) => {
                self.state.positional.get((*number as usize).wrapping_sub(1)).cloned()
            }
            _ => None,
        };
        let plain = matches!(expression, ParameterExpr::Parameter { .. });
        value.filter(|value| plain || !value.is_empty()).unwrap_or(UNKNOWN.into())
    }

    fn braces(&mut self, typed: &str) -> Vec<String> {
        let words = expand_braces(typed);
        if self.spend(words.iter().map(String::len).sum()) { words } else { Vec::new() }
    }

    fn names(&mut self, field: Field, qualifiers: &str) -> Vec<String> {
        let is_glob = field.is_glob && known(&field.text) && !self.state.noglob;
        is_glob.then(|| self.glob(&field.glob, qualifiers)).flatten().unwrap_or(vec![field.text])
    }

    /// The words of `"$@"` or `"${list[@]}"`.
    fn words_of(&self, parameter: &Parameter) -> Vec<String> {
        match parameter {
            Parameter::NamedWithAllIndices { name, .. } => match self.state.variables.get(name) {
                Some(items) => items.split_terminator(BETWEEN_ITEMS).map(Into::into).collect(),
                None => vec![UNKNOWN.into()],
            },
            _ => self.state.positional.clone(),
        }
    }
}

/// Splits `"$(cat <<EOF … EOF\n)"` around its script. The word parser would trip over the quotes
/// and brackets in the document, and agents write most commit messages this way.
fn around_here_document(typed: &str) -> Option<(&str, &str)> {
    let (before, rest) = typed.split_once("\"$(")?;
    let script = rest.strip_suffix(")\"")?;
    let opens_document = script.lines().next()?.contains("<<");
    (opens_document && !before.contains(['"', '\''])).then_some((before, script))
}

fn is_single_quoted(typed: &str) -> bool {
    typed
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''))
        .is_some_and(|text| !text.contains('\''))
}

fn join(parts: Vec<Part>) -> String {
    let text = |part| match part {
        Part::Quoted(text) | Part::Bare(text) | Part::Loose(text) => text,
        Part::Break => " ".to_owned(),
    };
    parts.into_iter().map(text).collect()
}

/// Backslash escapes, as in `$'…'` and `printf`.
pub(super) fn unescape(text: &str) -> String {
    let (mut characters, mut plain) = (text.chars(), String::new());
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some('n') => plain.push('\n'),
                Some('t') => plain.push('\t'),
                Some(same @ ('\\' | '\'' | '"')) => plain.push(same),
                other => plain.extend(['\\'].into_iter().chain(other)),
            },
            _ => plain.push(character),
        }
    }
    plain
}
