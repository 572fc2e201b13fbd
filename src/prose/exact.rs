//! Statements that are exact sentences.

use super::literal;
use super::targets::customary;
use crate::rule::{self, Directive, Kind, Mistake, SyntaxError};

/// `Ok(None)` leaves the sentence to the prose reader. Only a bad pattern shows for sure that its
/// author meant to be exact.
pub fn statement(text: &str) -> Result<Option<Vec<Directive>>, SyntaxError> {
    match rule::parse(text) {
        Ok(directives) if directives.iter().any(|it| is_about_code(&it.kind)) => Ok(None),
        Ok(directives) => Ok(Some(
            directives.into_iter().map(|it| Directive { kind: customary(it.kind), ..it }).collect(),
        )),
        Err(error) if matches!(error.mistake, Mistake::BadPattern(_)) => Err(error),
        Err(_) => Ok(None),
    }
}

/// People who write "always use `const` instead of `var`" speak of no command.
fn is_about_code(kind: &Kind) -> bool {
    let Kind::UseInstead { banned, remedies } = kind else { return false };
    let is_command = |command: &rule::CommandPattern| literal::command(&command.text).is_some();
    !is_command(banned) && !remedies.iter().any(is_command)
}
