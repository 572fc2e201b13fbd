//! From a word as typed to the words a program receives: braces, quotes, variables,
//! substitutions, splitting and globs.

use std::rc::Rc;

use brush_parser::word::{
    self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::qualifiers::split_qualifiers;
use super::{Shell, cost, depth, expand_braces, try_parse};
use crate::line::SubstitutionId;
use crate::line::{Limit, Passed};
use crate::program::{UNKNOWN, is_one_unknown, known, unknown_output_of, unknown_value_of};

/// Ends each item of an array, which is stored as one string.
pub(super) const ITEM_SEPARATOR: char = '\u{1f}';

/// A segment of an expanded word. Its quoting decides whether it is split and globbed.
enum WordSegment {
    Quoted(String),
    /// Text typed without quotes, which may be a glob.
    Bare(String),
    /// The unquoted result of an expansion, which is also split at white space.
    Splittable(String),
    /// The gap between two words of `"$@"`.
    Break,
}

/// One argument after word splitting and before globbing.
#[derive(Default)]
struct Field {
    text: String,
    /// The text as a glob pattern, with quoted wildcards escaped.
    glob: String,
    is_glob: bool,
    /// The field has text or quotes. `""` is an argument, but an empty unquoted expansion is not.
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
    /// Expands one word as typed into the arguments that a program receives.
    pub(super) fn fields(&mut self, typed: &str, passed: &Passed) -> Vec<String> {
        if !typed.contains(['$', '`', '"', '\'', '\\', '~', '*', '?', '[', '{']) {
            return vec![typed.to_owned()];
        }
        let (typed, qualifiers) = split_qualifiers(typed);
        let mut fields = Vec::new();
        for typed in self.braces(typed) {
            let mut field = Field::default();
            for segment in self.segments(&typed, word::parse, false, passed) {
                match segment {
                    WordSegment::Quoted(text) => field.push(&text, true),
                    WordSegment::Bare(text) => field.push(&text, false),
                    WordSegment::Break => fields.push(std::mem::take(&mut field)),
                    WordSegment::Splittable(text) => {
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
            .flat_map(|field| self.expand_glob(field, qualifiers))
            .collect()
    }

    /// Expands a word into one string, with no splitting or globbing, as in an assignment.
    pub(super) fn text(&mut self, typed: &str, passed: &Passed) -> String {
        join(self.segments(typed, word::parse, false, passed))
    }

    /// Expands the variables and substitutions in the body of a here-document.
    pub(super) fn here_document(&mut self, body: &str, passed: &Passed) -> String {
        join(self.segments(body, word::parse_heredoc, true, passed))
    }

    /// The value of `$name`, or a marker for an unknown value.
    pub(super) fn variable(&self, name: &str) -> String {
        match self.state.variables.get(name) {
            // For an array, `$name` is the first item in bash but every item in zsh.
            Some(items) if items.contains(ITEM_SEPARATOR) => UNKNOWN.to_string(),
            Some(value) if is_one_unknown(value) => unknown_value_of(name),
            Some(value) => value.to_string(),
            None if name == "PWD" => self.state.dir.to_string_lossy().into_owned(),
            None => unknown_value_of(name),
        }
    }

    /// The command substitutions whose output the variable holds.
    fn sources_of(&self, name: &str) -> Vec<SubstitutionId> {
        match (self.state.variable_sources.get(name), self.state.variables.get(name)) {
            (Some((assigned, sources)), Some(value)) if Rc::ptr_eq(assigned, value) => {
                sources.clone()
            }
            _ => Vec::new(),
        }
    }

    /// Parses a word with `parse`, and expands its variables and substitutions.
    fn segments<E>(
        &mut self,
        typed: &str,
        parse: impl Fn(&str, &brush_parser::ParserOptions) -> Result<Vec<WordPieceWithSource>, E>,
        quoted: bool,
        passed: &Passed,
    ) -> Vec<WordSegment> {
        if let Some((before, script)) = around_here_document(typed) {
            let output = self.substitute(script, passed);
            return vec![WordSegment::Quoted(self.text(before, passed) + &output)];
        }
        if depth::too_deep_to_expand(typed) && !is_single_quoted(typed) {
            self.exceed(Limit::Nesting);
        }
        let mut segments = Vec::new();
        let pieces =
            if self.spend(typed.len()) { try_parse(|| parse(typed, &self.options)) } else { None };
        match pieces {
            Some(pieces) => self.pieces(&pieces, quoted, passed, &mut segments),
            None => segments.push(WordSegment::Quoted(UNKNOWN.into())),
        }
        segments
    }

    /// Expands the parsed pieces of a word, and appends the results to `segments`.
    fn pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        quoted: bool,
        passed: &Passed,
        segments: &mut Vec<WordSegment>,
    ) {
        let expanded = if quoted { WordSegment::Quoted } else { WordSegment::Splittable };
        for WordPieceWithSource { piece, .. } in pieces {
            let segment = match piece {
                WordPiece::Text(text) if !quoted => WordSegment::Bare(text.clone()),
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => {
                    WordSegment::Quoted(text.clone())
                }
                WordPiece::AnsiCQuotedText(text) => WordSegment::Quoted(unescape(text)),
                WordPiece::EscapeSequence(text) => {
                    WordSegment::Quoted(text.chars().skip(1).filter(|&c| c != '\n').collect())
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    if inner.is_empty() {
                        segments.push(WordSegment::Quoted(String::new()));
                    }
                    self.pieces(inner, true, passed, segments);
                    continue;
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => {
                    WordSegment::Quoted(self.variable("HOME"))
                }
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
                    segments.extend(
                        words
                            .into_iter()
                            .flat_map(|word| [WordSegment::Break, expanded(word)])
                            .skip(1),
                    );
                    continue;
                }
                WordPiece::ParameterExpansion(expression) => expanded(self.parameter(expression)),
                _ => WordSegment::Quoted(UNKNOWN.into()),
            };
            if let WordSegment::Quoted(text) | WordSegment::Splittable(text) = &segment
                && !self.spend(text.len())
            {
                return;
            }
            segments.push(segment);
        }
    }

    /// Walks a command substitution, `$(script)`, and returns its output.
    fn substitute(&mut self, script: &str, passed: &Passed) -> String {
        let (id, output) = self.capture(|shell| shell.bash(script, passed));
        self.word_sources.push(id);
        output.map_or_else(
            || unknown_output_of(script),
            |output| output.trim_end_matches('\n').into(),
        )
    }

    /// Expands `$name`, `$1` or `${name:-default}`. An unset variable or another form is unknown.
    fn parameter(&mut self, expression: &ParameterExpr) -> String {
        let (ParameterExpr::Parameter { parameter, indirect: false }
        | ParameterExpr::UseDefaultValues { parameter, indirect: false, .. }
        | ParameterExpr::IndicateErrorIfNullOrUnset { parameter, indirect: false, .. }) =
            expression
        else {
            return UNKNOWN.into();
        };
        let value = match parameter {
            Parameter::Named(name) => {
                self.word_sources.extend(self.sources_of(name));
                Some(self.variable(name))
            }
            Parameter::Positional(number) => {
                self.state.positional.get((*number as usize).wrapping_sub(1)).cloned()
            }
            _ => None,
        };
        let plain = matches!(expression, ParameterExpr::Parameter { .. });
        value.filter(|value| plain || !value.is_empty()).unwrap_or(UNKNOWN.into())
    }

    /// Expands the braces in a word, and counts the result against the expansion limit.
    fn braces(&mut self, typed: &str) -> Vec<String> {
        let words = expand_braces(typed);
        if self.spend(words.iter().map(String::len).sum()) { words } else { Vec::new() }
    }

    /// The file names that a field matches, or the field's own text if it is no glob or matches
    /// nothing.
    fn expand_glob(&mut self, field: Field, qualifiers: &str) -> Vec<String> {
        let is_glob = field.is_glob && known(&field.text) && !self.state.noglob;
        if is_glob && let Some(names) = self.glob(&field.glob, qualifiers) {
            names
        } else {
            vec![field.text]
        }
    }

    /// The words of `"$@"` or `"${list[@]}"`.
    fn words_of(&self, parameter: &Parameter) -> Vec<String> {
        match parameter {
            Parameter::NamedWithAllIndices { name, .. } => match self.state.variables.get(name) {
                Some(items) => items.split_terminator(ITEM_SEPARATOR).map(Into::into).collect(),
                None => vec![UNKNOWN.into()],
            },
            _ => self.state.positional.clone(),
        }
    }
}

/// Splits a word such as `--message="$(cat <<EOF … EOF\n)"` into the text before the substitution
/// and the script inside it. The word parser would trip over the quotes and brackets in the
/// here-document, and agents write most commit messages this way.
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

/// Joins a word's segments into one string, with no word splitting.
fn join(segments: Vec<WordSegment>) -> String {
    let text = |segment| match segment {
        WordSegment::Quoted(text) | WordSegment::Bare(text) | WordSegment::Splittable(text) => text,
        WordSegment::Break => " ".to_owned(),
    };
    segments.into_iter().map(text).collect()
}

/// Replaces backslash escapes, as `$'…'` and `printf` do.
pub(super) fn unescape(text: &str) -> String {
    let mut characters = text.chars();
    let mut plain = String::new();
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
