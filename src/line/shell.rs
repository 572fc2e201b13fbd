//! What every front end keeps while it walks a line: the shell's state, and the work done so far.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::{ParserOptions, ast};

use super::limits::{self, Limit};
use super::proof::{Exit, Passed, Reached};
use super::{Line, Machine, Problem, cmd, powershell};
use crate::event::Dialect;

/// A shorter line cannot nest deeply enough to need a larger stack.
const SHORT_BYTES: usize = 256;
const STACK_BYTES: usize = 256 << 20;

/// What work other than copying text counts for, in bytes, against the limit on expansion.
pub mod cost {
    pub const COMMAND: usize = 64;
    pub const LISTING: usize = 256;
    pub const NAME: usize = 16;
    pub const PARSED_BYTE: usize = 4;
    pub const VARIABLE: usize = 16;
    pub const EXPORTED_VARIABLE: usize = 32;
    pub const WORD: usize = 8;
    /// `read` copies what is left of its input, at one part in this many.
    pub const UNREAD_SHARE: usize = 16;
}

pub fn read(
    text: &str,
    dialect: Dialect,
    dir: &Path,
    home: Option<&Path>,
    machine: &mut dyn Machine,
) -> Line {
    let mut walk = || Shell::new(dir, home, machine).line(text, dialect);
    if text.len() < SHORT_BYTES { walk() } else { stacker::grow(STACK_BYTES, walk) }
}

/// What a subshell copies.
#[derive(Clone, Default)]
pub struct State {
    pub dir: PathBuf,
    /// Where `popd` goes back to.
    pub pushed_dirs: Vec<PathBuf>,
    /// An array is kept as its items joined by a separator.
    pub variables: HashMap<String, Rc<str>>,
    pub exported: Vec<String>,
    pub functions: HashMap<String, Rc<ast::FunctionBody>>,
    pub positional: Vec<String>,
    pub stdin: Option<Rc<str>>,
    pub errexit: bool,
    pub pipefail: bool,
    pub noglob: bool,
    /// Inside a condition, where `set -e` does not apply.
    pub tested: bool,
    /// To the right of `||`.
    pub recovering: bool,
    pub background: bool,
    pub captured: bool,
    pub piped_into: bool,
    pub parent: Option<usize>,
}

pub struct Shell<'a> {
    pub machine: &'a mut dyn Machine,
    pub options: ParserOptions,
    pub state: State,
    pub line: Line,
    /// The ways in which `exit`, `return` and `set -e` have left the current shell or function.
    pub left: Exit,
    /// The ways in which `continue` and `break` have left a loop's body.
    pub continued: Reached,
    /// How many folders `**` has entered.
    pub deep_folders: usize,
    pub depth: usize,
    pub expanded: usize,
}

impl<'a> Shell<'a> {
    fn new(dir: &Path, home: Option<&Path>, machine: &'a mut dyn Machine) -> Self {
        let home = home.map(|home| ("HOME".to_owned(), home.to_string_lossy().into()));
        let state =
            State { dir: dir.into(), variables: home.into_iter().collect(), ..State::default() };
        let (options, line, left) = Default::default();
        Self {
            machine,
            options,
            state,
            line,
            left,
            continued: None,
            deep_folders: 0,
            depth: 0,
            expanded: 0,
        }
    }

    fn line(mut self, command: &str, dialect: Dialect) -> Line {
        if command.len() > limits::COMMAND_BYTES {
            self.exceed(Limit::Size);
        }
        let exit = self.subshell(|shell| shell.script(dialect, command, &Passed::default()));
        self.line.proven_by_success = exit.success.unwrap_or_default();
        self.line
    }

    pub fn exceed(&mut self, limit: Limit) {
        if !self.halted() {
            self.line.problem = Some(Problem::Past(limit));
        }
    }

    pub fn halted(&self) -> bool {
        matches!(self.line.problem, Some(Problem::Past(_)))
    }

    /// Counts produced text against the limit, and says whether to go on.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.expanded += bytes;
        if self.expanded > limits::EXPANDED_BYTES
            || self.line.invocations.len() > limits::INVOCATIONS
        {
            self.exceed(Limit::Expansion);
        }
        !self.halted()
    }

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

    pub fn subshell(&mut self, body: impl FnOnce(&mut Self) -> Exit) -> Exit {
        self.spend(cost::VARIABLE * (self.state.variables.len() + self.state.functions.len()));
        let outer = self.state.clone();
        let exit = self.until_left(body);
        self.state = outer;
        exit
    }

    pub fn until_left(&mut self, body: impl FnOnce(&mut Self) -> Exit) -> Exit {
        let outer = std::mem::take(&mut self.left);
        let exit = body(self);
        let left = std::mem::replace(&mut self.left, outer);
        Exit { output: exit.output.clone(), ..exit.or(left) }
    }

    pub fn script(&mut self, dialect: Dialect, text: &str, passed: &Passed) -> Exit {
        match dialect {
            Dialect::Bash => self.bash(text, passed),
            Dialect::PowerShell => powershell::run(self, text, passed),
            Dialect::Cmd => self.bash(&cmd::as_bash(text), passed),
        }
    }

    /// Runs `body` in a subshell whose output the agent does not see, and returns that output.
    pub fn capture(&mut self, body: impl FnOnce(&mut Self) -> Exit) -> Option<String> {
        let exit = self.subshell(|shell| {
            shell.state.captured = true;
            body(shell)
        });
        exit.output
    }

    pub fn resolve(&self, name: &str) -> PathBuf {
        super::resolve(&self.state.dir, name)
    }
}
