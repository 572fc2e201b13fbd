//! What a duty wants run, and the moment at which it is due.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{CommandPattern, Paths, blanks_in};
use crate::line::{tidy, wildcard};
use crate::program::{Call, CheckKind, known};
use crate::repo::{World, relative};

/// Stands for the path of each changed file.
const EACH_FILE: &str = "{file}";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Duty {
    pub wanted: Wanted,
    /// Any finished run will do.
    pub may_fail: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Wanted {
    AnyOf(Vec<CommandPattern>),
    Tests,
    Linter,
}

/// What must wait for a duty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Gate {
    Command(CommandPattern),
    Editing(Paths),
}

/// What makes an edit due.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Trigger {
    Editing(Paths),
    Running(CommandPattern),
    /// An edit to either side makes one to the other due.
    Partner(Paths),
}

/// A command that has run or is about to, and may meet a duty.
pub struct Attempt<'a> {
    pub call: &'a Call,
    pub kind: Option<CheckKind>,
    pub dir: &'a Path,
}

impl From<Wanted> for Duty {
    fn from(wanted: Wanted) -> Self {
        Self { wanted, may_fail: false }
    }
}

impl Duty {
    pub fn commands(&self) -> &[CommandPattern] {
        if let Wanted::AnyOf(commands) = &self.wanted { commands } else { &[] }
    }

    /// The same duty, with each of its commands changed.
    pub fn map(&self, change: impl Fn(&CommandPattern) -> CommandPattern) -> Self {
        match &self.wanted {
            Wanted::AnyOf(commands) => {
                Self { wanted: Wanted::AnyOf(commands.iter().map(change).collect()), ..*self }
            }
            _ => self.clone(),
        }
    }

    /// Whether it holds once for each changed file.
    pub fn is_for_each_file(&self, when: &Paths) -> bool {
        let is_caught = |blank: &str| when.include.iter().any(|pattern| pattern.contains(blank));
        self.commands()
            .iter()
            .flat_map(|command| blanks_in(&command.text))
            .any(|blank| blank == EACH_FILE || is_caught(blank))
    }

    /// With the blanks that the file's path fills. The text names the file, for messages.
    pub fn for_file(&self, when: &Paths, file: &Path, base: &Path) -> Self {
        let (name, caught) = (relative(file, base).unwrap_or_default(), when.caught(file, base));
        let fill = |text: &str| {
            caught.iter().fold(text.to_owned(), |text, (blank, value)| text.replace(blank, value))
        };
        self.map(|command| CommandPattern {
            text: fill(&command.text).replace(EACH_FILE, &name),
            words: command.words.iter().map(|word| fill(word)).collect(),
            from: command.from.as_deref().map(fill),
            ..command.clone()
        })
    }

    /// `base` is the folder that the rule governs, and `file` the one that the duty is owed for.
    pub fn is_met_by(
        &self,
        attempt: &Attempt,
        file: Option<&Path>,
        base: &Path,
        world: &World,
    ) -> bool {
        use CheckKind::{Lint, Suite, Test};
        match &self.wanted {
            Wanted::Tests => matches!(attempt.kind, Some(Test | Suite)),
            Wanted::Linter => matches!(attempt.kind, Some(Lint | Suite)),
            Wanted::AnyOf(commands) => commands.iter().any(|command| {
                let names_file = command.words.iter().any(|word| word.contains(EACH_FILE));
                command.is_met_by(attempt.call)
                    && command.runs_from(attempt.call, attempt.dir, base, world) != Some(false)
                    && file.is_none_or(|file| !names_file || covers(attempt, command, file, world))
            }),
        }
    }
}

/// A run covers a file if it names it, a folder above it, a glob that matches it, or no path at all.
fn covers(attempt: &Attempt, wanted: &CommandPattern, file: &Path, world: &World) -> bool {
    let is_path = |word: &&str| {
        !wanted.words.iter().any(|own| own == word)
            && (word.contains(['.', '/', '*', '…'])
                || !known(word)
                || world.exists(&attempt.dir.join(word)) != Some(false))
    };
    let paths: Vec<_> = attempt.call.args().operands().into_iter().filter(is_path).collect();
    let takes_in = |word: &&str| {
        let named = tidy(&world.real(attempt.dir).join(word.trim_end_matches("...")));
        !known(word)
            || word.contains('…')
            || file.starts_with(&named)
            || wildcard(&named.to_string_lossy().replace("**/", "*"), &file.to_string_lossy())
    };
    paths.is_empty() || paths.iter().any(takes_in)
}
