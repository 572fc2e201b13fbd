//! Turns a command line into an ordered list of invocations, whichever shell it is written for.
//!
//! [`read`] hands the text to the front end for its shell, which walks the text as that shell would
//! but executes nothing. Each invocation goes to a [`Machine`], which says what is known of the
//! invocation's output.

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

/// One run of a program. `sudo rm a` is two invocations: the wrapper `sudo`, and `rm`.
#[derive(Debug, Clone)]
pub struct Invocation {
    pub call: Call,
    /// The environment variables that the command line exports to the program.
    pub env: Vec<(String, String)>,
    /// The working directory. It holds [`crate::program::UNKNOWN`] after a `cd` to an unknown path.
    pub dir: PathBuf,
    /// The invocation that started this one.
    pub parent: Option<usize>,
    /// Earlier invocations that must have passed for this one to run.
    pub after: Passed,
    pub background: bool,
    /// The program's output goes to a pipe, a file or a command substitution, and not straight to
    /// the agent.
    pub captured: bool,
    /// The command substitution that takes the output of the program, or of the pipeline that it is in.
    pub substitution: Option<SubstitutionId>,
    /// The command substitutions whose whole output is in the program's words, directly or by way of a
    /// variable.
    pub word_sources: Vec<SubstitutionId>,
    /// The program's standard input comes from a pipe.
    pub piped_into: bool,
    /// The invocation that this one is piped into. The field is filled in only once the whole line
    /// has been read.
    pub feeds: Option<usize>,
}

/// Tells the command substitutions of one line apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SubstitutionId(usize);

impl Invocation {
    /// The value of an environment variable that the command line exports to this invocation.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.env.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// Everything outside the shell: the programs that it starts and the files that they use.
pub trait Machine {
    /// Works out what a program would do. `index` is its position in [`Line::invocations`].
    fn run(&mut self, index: usize, invocation: &Invocation, stdin: Option<&str>) -> Response;
    /// Notes that a redirect reads or writes `path`. `index` is the invocation that the redirect
    /// belongs to.
    fn redirect(&mut self, index: usize, path: &Path, redirect: Redirect);
    /// The names in a folder, for globs.
    fn list(&self, dir: &Path) -> Vec<String>;
    fn is_dir(&self, path: &Path) -> bool;
    /// Whether the path is known to exist. `false` does not prove that it is missing, since a
    /// program earlier in the line may have created it.
    fn surely_exists(&self, _path: &Path) -> bool {
        false
    }
    /// What a file holds at this point of the line.
    fn contents(&self, _path: &Path) -> Option<String> {
        None
    }
    /// Reports that a loop hit the iteration limit, so its remaining iterations are not checked.
    fn note_cut_loop(&self) {}
    /// Reports code that could not be parsed. The code may be valid, and our parser at fault.
    fn note_unread_code(&self) {}
    /// Reports a value that PowerShell prints with no program, as it does for `$env:NAME`.
    fn note_printed(&mut self, _text: &str) {}
}

/// What a redirect such as `< in.txt` or `>> out.txt` does to its file.
pub enum Redirect {
    Read,
    Write {
        text: Option<String>,
        append: bool,
    },
    /// The file is written with text made from its old contents, so the write is an edit.
    Rewrite(Option<String>),
}

/// What a [`Machine`] knows about one run of a program.
#[derive(Default)]
pub struct Response {
    /// What the program prints, or `None` if that is unknown.
    pub output: Option<String>,
    /// The commands that the program starts. Each runs only if the one before it passed.
    pub children: Vec<Child>,
}

impl Response {
    /// The response for a program that prints `output` and starts no other command.
    pub fn prints(output: Option<String>) -> Self {
        Self { output, children: Vec::new() }
    }

    /// The response for a program that starts these commands.
    pub fn starts(children: Vec<Child>) -> Self {
        Self { output: None, children }
    }
}

/// A command that a program starts, as ready-made words or as a script for a shell.
pub enum Child {
    Words { words: Vec<String>, dir: PathBuf },
    Script { dialect: Dialect, text: String, args: Vec<String>, dir: PathBuf },
}

/// A command line after it has been read.
#[derive(Debug, Default)]
pub struct Line {
    pub invocations: Vec<Invocation>,
    /// The invocations that passed if the whole line exits with 0.
    pub proven_by_success: Passed,
    pub problem: Option<LineProblem>,
}

/// Why a command line could not be read to its end.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LineProblem {
    Syntax,
    /// The line exceeds this limit.
    Past(Limit),
}

/// Whether one command's output may become another's arguments, as in `ls | xargs rm`. The test is
/// rough, and errs towards yes.
pub fn may_reuse_output(text: &str) -> bool {
    ["xargs", "$(", "`", "read ", "-from-file", "(git ", "= git "]
        .iter()
        .any(|sign| text.contains(sign))
}

/// Shell-style matching, in which `*` also crosses `/`.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    gix_glob::wildmatch(pattern.into(), text.into(), gix_glob::wildmatch::Mode::empty())
}
