//! Operators, and the methods of a string.

use regex_lite::{Regex, RegexBuilder};

use super::PowerShell;
use super::value::{self, Item, Value, boolean, known_text, string, truth, unknown};
use crate::line::proof::{Exit, meet};
use crate::line::wildcard;
use crate::program::{UNKNOWN, known};

/// What is done to the text of a longer file is not followed.
const CONTENTS_BYTES: usize = 256 << 10;
const PATTERN_BYTES: usize = 1000;

impl PowerShell<'_, '_> {
    /// The operator is in lower case.
    pub(super) fn binary(&mut self, operator: &str, left: Value, right: Value) -> Value {
        if matches!(operator, "-eq" | "-ne")
            && matches!((&left[..], &right[..]), ([Item::Text(_)], [Item::Truth(_)]))
        {
            return self.binary(operator, right, left);
        }
        match (operator, &left[..]) {
            ("-contains" | "-notcontains", _) => {
                self.binary(&operator.replace("contains", "in"), right, left)
            }
            ("-and", _) => vec![Item::Truth(both(truth(&left), truth(&right)))],
            ("-or", _) => {
                vec![Item::Truth(both(truth(&left).negated(), truth(&right).negated()).negated())]
            }
            ("-eq" | "-ne" | "-gt", [Item::Truth(test)]) => {
                // Only a comparison with zero or with a truth tells whether something passed.
                let other = value::holds(&right)
                    .filter(|holds| !holds || matches!(right[..], [Item::Truth(_)]));
                match other {
                    Some(other) if other == (operator == "-eq") => left,
                    Some(_) => vec![Item::Truth(test.clone().negated())],
                    None => boolean(None),
                }
            }
            ("+", [first @ (Item::Text(_) | Item::Contents(_))]) => {
                let first = self.whole_text(first);
                if first.parse::<f64>().is_ok() {
                    unknown()
                } else {
                    string(first + &self.lines(&right))
                }
            }
            ("+", _) => [left, right].concat(),
            ("-join", _) => string(
                left.iter()
                    .map(|item| self.whole_text(item))
                    .collect::<Vec<_>>()
                    .join(&value::text(&right)),
            ),
            ("-f", [format]) => {
                let fill = |text: String, (at, item): (usize, &Item)| {
                    bounded(&text, &item.text())
                        .then(|| text.replace(&format!("{{{at}}}"), &item.text()))
                };
                right.iter().enumerate().try_fold(format.text(), fill).map_or_else(unknown, string)
            }
            ("-replace" | "-creplace", _) => self.replace(&left, &right, operator == "-replace"),
            (_, [_]) => {
                compare(operator, &left, &right).map_or_else(unknown, |holds| boolean(Some(holds)))
            }
            _ => unknown(),
        }
    }

    fn replace(&mut self, items: &[Item], pattern_and_new: &[Item], ignores_case: bool) -> Value {
        let pattern = pattern_and_new.first().and_then(|it| regex(&it.text(), ignores_case));
        let new = pattern_and_new.get(1).map(Item::text).unwrap_or_default();
        let replaced = |text: String| match &pattern {
            Some(pattern) if bounded(&text, &new) => pattern.replace_all(&text, &new).into_owned(),
            _ => UNKNOWN.into(),
        };
        items.iter().map(|item| Item::Text(replaced(self.whole_text(item)))).collect()
    }

    pub(super) fn method_of_text(
        &mut self,
        item: &Item,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        let arguments = arguments.iter().map(|it| known_text(it)).collect::<Option<Vec<_>>>()?;
        let text = self.whole_text(item);
        let test = |holds: bool| boolean(known(&text).then_some(holds));
        Some(match (name, &arguments[..]) {
            ("replace", [old, new]) if bounded(&text, new) => string(text.replace(old, new)),
            ("trim" | "trimend", []) => {
                string(if name == "trim" { text.trim() } else { text.trim_end() })
            }
            ("tostring", []) => string(text),
            ("contains", [part]) => test(text.contains(part)),
            ("startswith", [part]) => test(text.starts_with(part)),
            ("endswith", [part]) => test(text.ends_with(part)),
            _ => return None,
        })
    }

    /// The items as they would be written, each on its line.
    pub(super) fn lines(&mut self, items: &[Item]) -> String {
        items.iter().map(|item| self.whole_text(item)).collect::<Vec<_>>().join("\n")
    }

    fn whole_text(&mut self, item: &Item) -> String {
        let Item::Contents(path) = item else { return item.text() };
        let text = self.shell.machine.contents(path).filter(|text| text.len() <= CONTENTS_BYTES);
        text.map_or(UNKNOWN.into(), |text| {
            text.replace("\r\n", "\n").trim_end_matches('\n').to_owned()
        })
    }
}

/// Whether a text stays of a fair size if each of its characters is replaced.
fn bounded(text: &str, new: &str) -> bool {
    const REPLACED_BYTES: usize = 64 << 20;
    text.len().saturating_mul(new.len()) <= REPLACED_BYTES
}

fn both(one: Exit, other: Exit) -> Exit {
    let success = one.success.clone().zip(other.success).map(|(one, other)| one.and(&other));
    let second_fails = one.success.and(other.failure);
    Exit { success, failure: meet(one.failure, second_fails), output: None }
}

fn regex(pattern: &str, ignores_case: bool) -> Option<Regex> {
    let pattern = Some(pattern).filter(|it| known(it) && it.len() <= PATTERN_BYTES)?;
    RegexBuilder::new(pattern).case_insensitive(ignores_case).multi_line(true).build().ok()
}

fn compare(operator: &str, left: &[Item], right: &[Item]) -> Option<bool> {
    let (text, other) = (known_text(left)?.to_lowercase(), known_text(right)?);
    // A pattern for a path may have either kind of slash.
    let spellings = [text.replace('/', "\\"), text.replace('\\', "/")];
    let (is_negated, operator) =
        match operator.strip_prefix("-not").or(operator.strip_prefix("-inot")) {
            Some(rest) => (true, rest),
            None => (operator == "-ne", operator.trim_start_matches('-')),
        };
    let holds = match operator {
        "eq" | "ne" => text == other.to_lowercase(),
        "in" => right.iter().any(|item| item.text().to_lowercase() == text),
        "like" | "ilike" => is_like(&other, &text),
        "match" | "imatch" => {
            regex(&other, true).map(|pattern| spellings.iter().any(|it| pattern.is_match(it)))?
        }
        _ => return None,
    };
    Some(holds != is_negated)
}

pub(super) fn is_like(pattern: &str, text: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().replace('\\', "/");
    wildcard(&plain(pattern), &plain(text))
}
