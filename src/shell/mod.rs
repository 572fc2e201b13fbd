//! A command line as ordered invocations.
//!
//! [`run`] walks the syntax tree the way a shell would, but executes nothing. It hands each
//! invocation to a [`Machine`], which says what is known of its output. A piece of a word that
//! cannot be known is the character [`UNKNOWN`], which no real word can hold.

mod args;
mod builtins;
mod expand;
mod invoke;
mod limits;
mod path;
mod proof;
mod walk;
mod wrappers;

use std::path::{Path, PathBuf};

pub use args::{Args, abbreviates};
pub use limits::Limit;
pub use path::{resolve, tidy};
pub use proof::Passed;
pub use wrappers::unwrap;

pub const UNKNOWN: char = '\0';

pub fn known(word: &str) -> bool {
    !word.contains(UNKNOWN)
}

/// One program start. A wrapper such as `sudo` and the command it runs are one each.
#[derive(Debug, Clone)]
pub struct Invocation {
    pub words: Vec<String>,
    /// Variables that this line exports to it.
    pub env: Vec<(String, String)>,
    /// Holds [`UNKNOWN`] after a `cd` to an unknown place.
    pub dir: PathBuf,
    /// The invocation that started this one.
    pub parent: Option<usize>,
    /// Earlier invocations that must have passed for this one to run.
    pub after: Passed,
    pub background: bool,
    /// Its output goes to a pipe, a file or a substitution, and not straight to the agent.
    pub captured: bool,
    pub piped_into: bool,
}

impl Invocation {
    pub fn program(&self) -> &str {
        program_name(&self.words[0])
    }

    pub fn args(&self) -> &[String] {
        &self.words[1..]
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.env.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn display(&self) -> String {
        display(&self.words)
    }
}

/// The words as they could be typed.
pub fn display(words: &[String]) -> String {
    let quote = |word: &String| match word.replace(UNKNOWN, "…") {
        word if word.is_empty() || word.contains(char::is_whitespace) => format!("\"{word}\""),
        word => word,
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// `/usr/bin/python3.12` is `python`, and `prisma@latest` is `prisma`.
pub fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = name.split('@').next().unwrap_or(name).trim_end_matches(".exe");
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if matches!(stem, "python" | "pip") { stem } else { name }
}

/// `script/test` is the project's own, whatever else has its name.
pub fn is_own_script(word: &str) -> bool {
    word.contains('/') && !["/bin/", "/usr/"].iter().any(|system| word.starts_with(system))
}

/// The world outside the shell.
pub trait Machine {
    fn run(&mut self, index: usize, invocation: &Invocation, stdin: Option<&str>) -> Response;
    /// `index` is the invocation that the redirect belongs to.
    fn redirect(&mut self, index: usize, path: &Path, redirect: Redirect);
    /// The names in a folder, for globs.
    fn list(&self, dir: &Path) -> Vec<String>;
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
    Script { text: String, args: Vec<String>, dir: PathBuf },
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

pub fn run(command: &str, dir: &Path, home: Option<&Path>, machine: &mut dyn Machine) -> Line {
    let mut walk = || walk::Shell::new(dir, home, machine).line(command);
    // The parser recurses. Setting up a stack that the limits fit in is not worth it for a short line.
    if command.len() < limits::SHORT_BYTES {
        walk()
    } else {
        stacker::grow(limits::STACK_BYTES, walk)
    }
}

/// Shell-style matching, in which `*` also crosses `/`.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    gix_glob::wildmatch(pattern.into(), text.into(), gix_glob::wildmatch::Mode::empty())
}
