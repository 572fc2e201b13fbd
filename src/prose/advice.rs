//! Why a directive is not enforced, and an exact sentence for it where its meaning is sure.

use super::clause::{Reading, Reason};
use super::statement::Statement;
use crate::event::Action;
use crate::lang::Pattern;
use crate::rule::Directive;
use crate::text::Phrases;

/// Files and commands that a sentence can name in words alone.
const UNNAMED: Phrases = Phrases(
    "build artifacts|build artefacts|build output|generated files|generated code|lock files|\
    lockfiles|destructive|binaries|large files",
);
/// With these an order is still an order, though not one to be stopped for.
const SOFTENING: Phrases = Phrases(
    ", ideally|ideally ,|ideally|preferably|try to|where possible|when possible|whenever possible|\
    wherever possible|if possible|where feasible|when feasible|where practical|when practical|\
    unless necessary|unless absolutely necessary|unless strictly necessary|unless truly necessary",
);

pub fn reason(statement: &Statement, reading: &Reading) -> Reason {
    let tokens = statement.tokens;
    match reading.unread.as_ref().map(|unread| unread.reason) {
        Some(reason) if reason != Reason::NoKind => reason,
        _ if tokens.has("prefer|consider") => Reason::Judgement,
        _ if !tokens.literals().is_empty() => Reason::NoKind,
        _ if tokens.has(UNNAMED) && tokens.has(super::english::NEGATIONS) => Reason::Vague,
        _ => Reason::Judgement,
    }
}

/// A statement that is read whole but for its softening words means its rules as warnings.
pub fn suggestion(statement: &Statement) -> Option<String> {
    let softening = statement.tokens.find(SOFTENING)?;
    let tokens =
        [&statement.tokens[..softening.start], &statement.tokens[softening.end..]].concat();
    let reading = Statement { tokens: &tokens, ..statement.clone() }.read();
    let as_comment =
        |it: Directive| format!("<!-- rulebind: {} -->", Directive { action: Action::Warn, ..it });
    let comments: Vec<_> = reading.directives.into_iter().map(as_comment).collect();
    let can_be_pasted = comments.iter().all(|comment| comment.matches("-->").count() == 1);
    (reading.unread.is_none() && !comments.is_empty() && can_be_pasted).then(|| comments.join(" "))
}
