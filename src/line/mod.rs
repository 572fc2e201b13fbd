//! A command line as ordered invocations, free of any shell.
//!
//! [`read`] hands the text to its shell's front end, which walks it as that shell would but
//! executes nothing. Each invocation goes to a [`Machine`], which says what is known of its output.

mod bash;
mod cmd;
mod glob;
mod launch;
mod limits;
mod path;
mod powershell;
mod proof;
mod shell;
mod wrappers;

use std::path::{Path, PathBuf};

pub use bash::expand_braces;
pub use limits::Limit;
pub use path::{resolve, tidy};
pub use proof::Passed;
pub use shell::read;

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
    /// That something is missing is never sure, since a program earlier in the line may have made it.
    fn surely_exists(&self, path: &Path) -> bool;
    /// What a file holds at this point of the line.
    fn contents(&self, path: &Path) -> Option<String>;
    /// Later rounds of a loop are not followed.
    fn note_cut_loop(&self);
    /// Code cannot be read, and the fault may be ours.
    fn note_unread_code(&self);
}

pub enum Redirect {
    Read,
    Write {
        text: Option<String>,
        append: bool,
    },
    /// The text is made from what the file held.
    Rewrite(Option<String>),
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

/// Whether what one command prints may become the words of another. It errs towards yes.
pub fn may_reuse_output(text: &str) -> bool {
    ["xargs", "$(", "`", "read ", "-from-file", "(git ", "= git "]
        .iter()
        .any(|sign| text.contains(sign))
}

/// Shell-style matching, in which `*` also crosses `/`.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    gix_glob::wildmatch(pattern.into(), text.into(), gix_glob::wildmatch::Mode::empty())
}
