//! What an expression or a pipeline gives, as far as that can be known.

use std::path::{MAIN_SEPARATOR_STR, PathBuf};
use std::rc::Rc;

use poshtree::v2::Node;

use crate::line::proof::{Exit, Passed};
use crate::program::{UNKNOWN, known};

/// `$null` has no item, and most values have one.
pub type Value = Vec<Item>;

#[derive(Clone)]
pub enum Item {
    /// Numbers too.
    Text(String),
    File(PathBuf),
    /// What this file holds. It is read only if it is changed or written somewhere.
    Contents(PathBuf),
    /// What is sure to have passed if it is true, and if it is false. An exit code is true on failure.
    Truth(Exit),
    /// With its text, which another `pwsh` may be given.
    Block(Rc<Node>, String),
    Table(Vec<(String, Value)>),
}

pub fn unknown() -> Value {
    string(UNKNOWN)
}

pub fn string(text: impl Into<String>) -> Value {
    vec![Item::Text(text.into())]
}

pub fn boolean(holds: Option<bool>) -> Value {
    vec![Item::Truth(Exit::of_test(holds, &Passed::default()))]
}

impl Item {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) | Self::Block(_, text) => text.clone(),
            Self::File(path) => path.to_string_lossy().replace('/', MAIN_SEPARATOR_STR),
            _ => UNKNOWN.into(),
        }
    }

    /// What a copy of it counts for against the limit on expansion.
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) | Self::Block(_, text) => text.len(),
                Self::Table(entries) => {
                    entries.iter().flat_map(|(_, value)| value).map(Self::size).sum()
                }
                _ => 0,
            }
    }
}

/// As it would stand in a string.
pub fn text(value: &[Item]) -> String {
    value.iter().map(Item::text).collect::<Vec<_>>().join(" ")
}

pub fn known_text(value: &[Item]) -> Option<String> {
    Some(text(value)).filter(|text| known(text))
}

/// The ways on from a test of the value: `success` if it is true.
pub fn truth(value: &[Item]) -> Exit {
    let holds = match value {
        [Item::Truth(truth)] => return truth.clone(),
        [Item::Text(text)] => known(text).then_some(!matches!(text.as_str(), "" | "0")),
        [Item::Contents(_)] => None,
        _ => Some(!value.is_empty()),
    };
    Exit::of_test(holds, &Passed::default())
}

pub fn holds(value: &[Item]) -> Option<bool> {
    let Exit { success, failure, .. } = truth(value);
    (success.is_some() != failure.is_some()).then_some(success.is_some())
}

pub fn is_same(one: &[Item], other: &[Item]) -> bool {
    let is_same = |pair: (&Item, &Item)| match pair {
        (Item::Truth(one), Item::Truth(other)) => {
            (&one.success, &one.failure) == (&other.success, &other.failure)
        }
        (one, other) => one.text() == other.text(),
    };
    one.len() == other.len() && one.iter().zip(other).all(is_same)
}
