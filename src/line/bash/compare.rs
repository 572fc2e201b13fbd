//! Tests and `case` on words that are known, by which a loop skips some of its files.

use brush_parser::ast::{self, BinaryPredicate, ExtendedTestExpr};

use super::Shell;
use crate::line::proof::{Exit, Passed};
use crate::line::wildcard;
use crate::program::known;

/// The way out of a test whose answer may be unknown.
pub(super) fn exit(holds: Option<bool>, passed: &Passed) -> Exit {
    let reached = |answer: bool| (holds != Some(!answer)).then(|| passed.clone());
    Exit { success: reached(true), failure: reached(false), output: Some(String::new()) }
}

/// `test` and `[`.
pub(super) fn plain_test(words: &[String]) -> Option<bool> {
    let words: Vec<_> = words.iter().map(String::as_str).filter(|word| *word != "]").collect();
    match words[..] {
        [left, sign @ ("=" | "==" | "!="), right] if known(left) && known(right) => {
            Some((left == right) != (sign == "!="))
        }
        _ => None,
    }
}

impl Shell<'_> {
    /// `[[ … ]]`.
    pub(super) fn extended_test(
        &mut self,
        test: &ExtendedTestExpr,
        passed: &Passed,
    ) -> Option<bool> {
        use BinaryPredicate::*;
        match test {
            ExtendedTestExpr::Not(inner) => self.extended_test(inner, passed).map(|holds| !holds),
            ExtendedTestExpr::Parenthesized(inner) => self.extended_test(inner, passed),
            ExtendedTestExpr::BinaryTest(predicate, word, pattern) => {
                let word = self.text(&word.value, passed);
                let fits = self.fits(&word, pattern, passed)?;
                match predicate {
                    StringExactlyMatchesPattern | StringExactlyMatchesString => Some(fits),
                    StringDoesNotExactlyMatchPattern | StringDoesNotExactlyMatchString => {
                        Some(!fits)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn fits(&mut self, word: &str, pattern: &ast::Word, passed: &Passed) -> Option<bool> {
        let pattern = self.text(&pattern.value, passed);
        (known(word) && known(&pattern) && !pattern.contains('(')).then(|| wildcard(&pattern, word))
    }

    pub(super) fn case(&mut self, clause: &ast::CaseClauseCommand, passed: &Passed) -> Exit {
        let (word, mut exit) = (self.text(&clause.value.value, passed), None::<Exit>);
        for case in &clause.cases {
            let fits: Vec<_> =
                case.patterns.iter().map(|it| self.fits(&word, it, passed)).collect();
            if fits.iter().all(|fits| *fits == Some(false)) {
                continue;
            }
            let reached = Some(passed.clone());
            let own = match &case.cmd {
                Some(body) => self.branch(body, reached),
                None => Exit::passes(reached),
            };
            let so_far = exit.take().into_iter().fold(own, Exit::or);
            if fits.contains(&Some(true)) {
                return so_far;
            }
            exit = Some(so_far);
        }
        exit.into_iter().fold(Exit::either(passed), Exit::or)
    }
}
