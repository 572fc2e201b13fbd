//! What every front end keeps while it walks a line: the shell's state, and the work done so far.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::{ParserOptions, ast};

use super::limits::{self, Limit};
use super::proof::{Exit, Passed, Reached};
use super::{Line, LineProblem, Machine, SubstitutionId, cmd, powershell};
use crate::event::Dialect;

/// A line shorter than this cannot nest deeply enough to need a larger stack.
const SHORT_LINE_BYTES: usize = 256;
/// The size of the stack on which longer lines are walked.
const STACK_BYTES: usize = 256 << 20;

/// The cost of each kind of work, as a number of bytes to count against the expansion limit.
pub mod cost {
    /// The cost of walking one command.
    pub const COMMAND: usize = 64;
    /// The cost of listing one folder for a glob.
    pub const LISTING: usize = 256;
    /// The cost of each file name in a folder's listing.
    pub const NAME: usize = 16;
    /// The cost of parsing one byte of a script.
    pub const PARSED_BYTE: usize = 4;
    /// The cost of copying one variable for a subshell or a branch.
    pub const VARIABLE: usize = 16;
    /// The cost of passing one exported variable to a program.
    pub const EXPORTED_VARIABLE: usize = 32;
    /// The cost of one expanded word, on top of its length.
    pub const WORD: usize = 8;
    /// The `read` builtin copies the rest of its input. The cost is the length of that rest divided
    /// by this number.
    pub const UNREAD_INPUT_DIVISOR: usize = 16;
}

/// Walks a command line that starts in `dir`, and returns the invocations that it would run.
pub fn read(
    text: &str,
    dialect: Dialect,
    dir: &Path,
    home: Option<&Path>,
    machine: &mut dyn Machine,
) -> Line {
    let mut walk = || Shell::new(dir, home, machine).line(text, dialect);
    if text.len() < SHORT_LINE_BYTES { walk() } else { stacker::grow(STACK_BYTES, walk) }
}

/// The state that a subshell copies, so that its changes do not reach the outer shell.
#[derive(Clone, Default)]
pub struct ShellState {
    pub dir: PathBuf,
    /// Where `popd` goes back to.
    pub pushed_dirs: Vec<PathBuf>,
    /// The shell variables. An array is stored as one string, with a separator after each item.
    pub variables: HashMap<String, Rc<str>>,
    /// For each variable that was assigned the output of command substitutions: that value, and the
    /// substitutions. An entry holds only while the variable still has the very same value.
    pub variable_sources: HashMap<String, (Rc<str>, Vec<SubstitutionId>)>,
    pub exported: Vec<String>,
    pub functions: HashMap<String, Rc<ast::FunctionBody>>,
    /// The positional parameters: `$1`, `$2` and so on.
    pub positional: Vec<String>,
    pub stdin: Option<Rc<str>>,
    pub errexit: bool,
    pub pipefail: bool,
    pub noglob: bool,
    /// The current command is part of a condition, where `set -e` does not apply.
    pub in_condition: bool,
    /// The current command is to the right of `||`, so the command before it failed.
    pub after_or: bool,
    pub background: bool,
    pub captured: bool,
    pub substitution: Option<SubstitutionId>,
    pub piped_into: bool,
    pub parent: Option<usize>,
}

/// A simulated shell, which walks one command line and collects its invocations.
pub struct Shell<'a> {
    pub machine: &'a mut dyn Machine,
    pub options: ParserOptions,
    pub state: ShellState,
    pub line: Line,
    /// The merged exits of every `exit`, `return` and `set -e` failure that ends the current shell
    /// or function early.
    pub early_exit: Exit,
    /// What has passed when `continue` leaves the current loop's body.
    pub continued: Reached,
    /// What has passed when bash's `break` leaves the current loop.
    pub broken: Reached,
    /// The command substitutions whose output went into the words that are being expanded.
    pub word_sources: Vec<SubstitutionId>,
    /// How many command substitutions have been walked.
    substitutions: usize,
    /// How many folders `**` has entered.
    pub deep_folders: usize,
    /// How deeply the current command is nested.
    pub depth: usize,
    /// How many bytes have been counted against the expansion limit.
    pub expanded: usize,
}

impl<'a> Shell<'a> {
    fn new(dir: &Path, home: Option<&Path>, machine: &'a mut dyn Machine) -> Self {
        let home = home.map(|home| ("HOME".to_owned(), home.to_string_lossy().into()));
        let state = ShellState {
            dir: dir.into(),
            variables: home.into_iter().collect(),
            ..ShellState::default()
        };
        Self {
            machine,
            options: ParserOptions::default(),
            state,
            line: Line::default(),
            early_exit: Exit::default(),
            continued: None,
            broken: None,
            word_sources: Vec::new(),
            substitutions: 0,
            deep_folders: 0,
            depth: 0,
            expanded: 0,
        }
    }

    /// Walks the whole command line, and returns what was found in it.
    fn line(mut self, command: &str, dialect: Dialect) -> Line {
        if command.len() > limits::COMMAND_BYTES {
            self.exceed(Limit::Size);
        }
        let exit = self.subshell(|shell| shell.script(dialect, command, &Passed::default()));
        self.line.proven_by_success = exit.success.unwrap_or_default();
        self.line
    }

    /// Records that the line is past a limit, which halts the walk.
    pub fn exceed(&mut self, limit: Limit) {
        if !self.halted() {
            self.line.problem = Some(LineProblem::Past(limit));
        }
    }

    /// Whether the walk has stopped because the line exceeds a limit.
    fn halted(&self) -> bool {
        matches!(self.line.problem, Some(LineProblem::Past(_)))
    }

    /// Counts `bytes` against the expansion limit, and returns whether the walk may go on.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.expanded += bytes;
        if self.expanded > limits::EXPANDED_BYTES
            || self.line.invocations.len() > limits::INVOCATIONS
        {
            self.exceed(Limit::Expansion);
        }
        !self.halted()
    }

    /// Runs `body` one level deeper, unless a limit has been reached.
    pub fn nested(&mut self, body: impl FnOnce(&mut Self) -> Exit) -> Exit {
        if self.depth > limits::NESTING {
            self.exceed(Limit::Nesting);
        }
        if !self.spend(cost::COMMAND) {
            return Exit::default();
        }
        self.depth += 1;
        let exit = body(self);
        self.depth -= 1;
        exit
    }

    /// Runs `body` in a subshell, so that its changes to the shell's state are undone afterwards.
    pub fn subshell(&mut self, body: impl FnOnce(&mut Self) -> Exit) -> Exit {
        self.spend(cost::VARIABLE * (self.state.variables.len() + self.state.functions.len()));
        let outer = self.state.clone();
        let exit = self.catch_early_exit(body);
        self.state = outer;
        exit
    }

    /// Runs `body` as a scope that `exit` or `return` can end, and merges those early exits into
    /// the result.
    pub fn catch_early_exit(&mut self, body: impl FnOnce(&mut Self) -> Exit) -> Exit {
        let outer = std::mem::take(&mut self.early_exit);
        let exit = body(self);
        let early_exit = std::mem::replace(&mut self.early_exit, outer);
        Exit { output: exit.output.clone(), ..exit.or(early_exit) }
    }

    /// Walks a script with the front end for its shell.
    pub fn script(&mut self, dialect: Dialect, text: &str, passed: &Passed) -> Exit {
        match dialect {
            Dialect::Bash => self.bash(text, passed),
            Dialect::PowerShell => powershell::run(self, text, passed),
            Dialect::Cmd => self.bash(&cmd::as_bash(text), passed),
        }
    }

    /// Runs `body` in a subshell whose output the agent does not see, and returns the id of
    /// this substitution with that output.
    pub fn capture(
        &mut self,
        body: impl FnOnce(&mut Self) -> Exit,
    ) -> (SubstitutionId, Option<String>) {
        let id = SubstitutionId(self.substitutions);
        self.substitutions += 1;
        let outer_sources = std::mem::take(&mut self.word_sources);
        let exit = self.subshell(|shell| {
            shell.state.captured = true;
            shell.state.substitution = Some(id);
            body(shell)
        });
        self.word_sources = outer_sources;
        (id, exit.output)
    }

    pub fn resolve(&self, name: &str) -> PathBuf {
        super::resolve(&self.state.dir, name)
    }
}
