//! A command line as ordered invocations, free of any shell.
//!
//! [`read`] hands the text to its shell's front end, which walks it as that shell would but
//! executes nothing. Each invocation goes to a [`Machine`], which says what is known of its output.

mod bash;
mod limits;
mod path;
mod proof;
mod wrappers;

use std::path::{Path, PathBuf};

pub use bash::expand_braces;
pub use limits::Limit;
pub use path::{resolve, tidy};
pub use proof::Passed;

use crate::event::Dialect;
use crate::program::Call;

/// One program start. A wrapper such as `sudo` and the command it runs are one each.
#[derive(Debug, Clone)]
pub struct Invocation {
    pub call: Call,
    /// Variables that this line exports to it.
    pub env: Vec<(String, String)>,
    /// Holds [`crate::program::UNKNOWN`] after a `cd` to an unknown place.
    pub dir: PathBuf,
    /// The invocation that started this one.
    pub parent: Option<usize>,
    /// Earlier invocations that must have passed for this one to run.
    pub after: Passed,
    pub background: bool,
    /// Its output goes to a pipe, a file or a substitution, and not straight to the agent.
    pub captured: bool,
    pub piped_into: bool,
    /// The invocation that its output is piped into. It is known once the whole line is read.
    pub feeds: Option<usize>,
}

impl Invocation {
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.env.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// The world outside the shell.
pub trait Machine {
    fn run(&mut self, index: usize, invocation: &Invocation, stdin: Option<&str>) -> Response;
    /// `index` is the invocation that the redirect belongs to.
    fn redirect(&mut self, index: usize, path: &Path, redirect: Redirect);
    /// The names in a folder, for globs.
    fn list(&self, dir: &Path) -> Vec<String>;
    fn is_dir(&self, path: &Path) -> bool;
}

pub enum Redirect {
    Read,
    Write { text: Option<String>, append: bool },
}

#[derive(Default)]
pub struct Response {
    pub output: Option<String>,
    /// What the program goes on to run, each only if the one before it passed.
    pub children: Vec<Child>,
}

impl Response {
    pub fn prints(output: Option<String>) -> Self {
        Self { output, children: Vec::new() }
    }

    pub fn starts(children: Vec<Child>) -> Self {
        Self { output: None, children }
    }
}

pub enum Child {
    Words { words: Vec<String>, dir: PathBuf },
    Script { dialect: Dialect, text: String, args: Vec<String>, dir: PathBuf },
}

#[derive(Debug, Default)]
pub struct Line {
    pub invocations: Vec<Invocation>,
    /// The invocations that passed if the whole line exits with 0.
    pub proven_by_success: Passed,
    pub problem: Option<Problem>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Problem {
    Syntax,
    Past(Limit),
}

pub fn read(
    text: &str,
    dialect: Dialect,
    dir: &Path,
    home: Option<&Path>,
    machine: &mut dyn Machine,
) -> Line {
    match dialect {
        Dialect::Bash => bash::read(text, dir, home, machine),
    }
}

/// Whether what one command prints may become the words of another. It errs towards yes.
pub fn may_reuse_output(text: &str) -> bool {
    ["xargs", "$(", "`", "read ", "-from-file"].iter().any(|sign| text.contains(sign))
}

/// Shell-style matching, in which `*` also crosses `/`.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    gix_glob::wildmatch(pattern.into(), text.into(), gix_glob::wildmatch::Mode::empty())
}
