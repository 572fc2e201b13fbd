//! Tests and `case` on words that are known, by which a loop skips some of its files.

use brush_parser::ast::{self, BinaryPredicate, ExtendedTestExpr};

use super::Shell;
use crate::line::proof::{Exit, Passed};
use crate::line::wildcard;
use crate::program::known;

impl Shell<'_> {
    /// `test` and `[`.
    pub(super) fn plain_test(&self, words: &[&str]) -> Option<bool> {
        match *words {
            [ref inner @ .., "]"] => self.plain_test(inner),
            ["!", ref inner @ ..] => self.plain_test(inner).map(|holds| !holds),
            [left, sign @ ("=" | "==" | "!="), right] if known(left) && known(right) => {
                Some((left == right) != (sign == "!="))
            }
            [kind @ ("-e" | "-f" | "-d"), name] if !name.is_empty() => {
                let path = self.resolve(name);
                let is_that_kind = || kind == "-e" || self.machine.is_dir(&path) == (kind == "-d");
                (self.machine.surely_exists(&path) && is_that_kind()).then_some(true)
            }
            _ => None,
        }
    }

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
            ExtendedTestExpr::UnaryTest(predicate, word) => {
                let name = self.text(&word.value, passed);
                self.plain_test(&[&predicate.to_string(), &name])
            }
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
