//! All that is known of a program, in one row: its flags and subcommands, what it wraps, what it
//! does to files, and what kind of check it is.
//!
//! [`Call`] is the only reader of arguments. It reads a command's words by the program's row, once,
//! and the result travels with the invocation. A program with no row is read by common custom.

mod args;
mod call;
pub mod cmdlet;
pub mod failed_tests;
mod flag;
pub mod hazard;
mod kind;
pub mod receipt;
mod selection;
pub mod sql;
pub mod summary;
mod table;
mod toolchain;

use summary::Summary;

use crate::text::Words;
use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

pub use args::{Arg, Args};
pub use call::Call;
pub use flag::{Flag, Meaning};
pub use kind::CheckKind;
pub use table::cmd::{CMD_BUILTINS, CmdBuiltin};
pub use toolchain::Toolchain;

/// A program, or one of its subcommands.
#[derive(Debug, Clone, Copy)]
pub struct Program {
    names: Words<'static>,
    /// Other spellings of a subcommand's first name.
    aliases: Words<'static>,
    /// The words that the name is short for, as `docker-compose` is for `docker compose`.
    stands_for: Words<'static>,
    pub familiarity: Familiarity,
    spelling: Spelling,
    /// A subcommand has its parent's flags too.
    flags: &'static [Flag],
    subcommands: &'static [Program],
    wraps: Option<Wraps>,
    /// The program's possible effects, which are tried in order until one applies to the call.
    effects: &'static [ProgramEffect],
    check: Option<CheckKind>,
    roles: &'static [Role],
    /// The formats of the summary that the program prints at the end of its output.
    summaries: &'static [&'static Summary],
    /// The files in which a package manager pins its versions.
    pub lock_files: Words<'static>,
}

/// How surely a program's name means that program when it appears in a sentence.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Familiarity {
    Obscure,
    WellKnown,
    /// Well known, but also an English word or a common name in code.
    AlsoAWord,
}

/// How a program reads words that begin with a dash.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Spelling {
    /// Letters cluster, long flags may be shortened, and `--` ends the flags.
    Getopt,
    /// A few letters are taken for a cluster, and flags after `--` are handed on to something.
    Customary,
    /// `-race` is one flag, not four.
    SingleDash,
    /// As in `/S` and `/c:text`, in any case.
    Slash,
}

/// Where a program finds the command that it runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wraps {
    /// The command is in the operands, after `skip` others such as the duration of `timeout`.
    Command {
        skip: usize,
    },
    AfterSeparator,
    /// The command is the module after `-m`, as in `python -m pytest`.
    Module,
    /// The command is a shell script, given by `-c`, as a file, or on standard input.
    Shell,
    /// In a PowerShell script: given by `-Command`, as a file, or on standard input.
    PowerShell,
    /// The command follows `/c`, as in `cmd /c dir`.
    Cmd,
    /// The command is in the operands, and is completed from standard input as by `xargs`.
    PerInput,
}

/// What a program does to files or to git. `effect/` has the code for each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ProgramEffect {
    /// Deletes files, and folders too if it is told to recurse.
    Remove,
    RemoveTree,
    Copy,
    /// Like a copy, but a source that ends in `/` stands for its contents.
    Sync,
    /// Copies what its first operand holds into its second, and has patterns for the rest.
    CopyTree,
    Move,
    Link,
    Tee,
    Touch,
    /// Takes `if=` and `of=`.
    CopyBlocks,
    SetMode,
    /// Rewrites its operands. A program with a [`Meaning::Writes`] flag needs that flag to do so.
    Rewrite(Rewriting),
    /// Prints the contents of its operands.
    Show,
    /// Reads its operands, and prints nothing that counts as having seen them.
    Load,
    /// Loads only its first operand.
    Source,
    /// Prints matching lines, and enters folders if it is told to.
    Grep,
    /// Prints matching lines, and enters all folders but the hidden and the ignored.
    Ripgrep,
    Find,
    Patch,
    /// Takes the `*** Begin Patch` format.
    ApplyPatch,
    PullRequest,
    /// Calls GitHub's API, which may do what another command does.
    Api,
    /// Runs a script given by a flag or on standard input, in the language of this extension.
    Inline(&'static str),
    /// Runs a script from `package.json`.
    PackageScript,
    /// Runs each script of `package.json` that its operands name.
    PackageScripts,
    /// Runs the checks that `rulebind.toml` declares.
    DeclaredChecks,
    /// Puts its operands into the nearest manifest that has one of these names.
    AddPackages(&'static str),
    /// Sets fields of `package.json`, given as `key=value`.
    SetPackageFields,
    /// Creates the branch that its `--name` gives.
    NameBranch,
    /// The program is a wrapper script that runs `git push <remote> <branch>`.
    PushScript,
    /// Prints the names in a folder.
    List,
    /// Writes unknown files into its [`Meaning::Target`].
    Unpack,
    /// Moves to a branch whose name is not given.
    SwitchBranch,
    Git,
    /// Sends SQL to a database: from its flags, its operands or standard input.
    Sql {
        dialect: sql::SqlDialect,
        operands: SqlOperands,
    },
    /// Runs JavaScript against a MongoDB database.
    MongoScript,
}

/// What the operands of a database's client are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SqlOperands {
    /// The first is the name or the address of a database.
    Database,
    /// The first is a database's name, and the others are SQL.
    DatabaseAndScripts,
    /// The first is a database's file, and the others are SQL.
    FileAndScripts,
}

/// How a program changes a file that it edits in place.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rewriting {
    Sed,
    /// With `-p`, its substitutions are sed's.
    Perl,
    Format,
    /// The file is truncated.
    Empty,
    Unknown,
}

/// A trait of a program or subcommand that checks can ask about, through [`Call::is`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// The operands are targets or files, in any order.
    AnyOrder,
    /// `run NAME` and `NAME` are the same.
    OptionalRun,
    /// `run NAME` is a package's script, and `NAME` is its own subcommand.
    ShadowsScript,
    /// A word such as `+nightly` picks its version.
    TakesToolchain,
    /// Runs the script file that it is given.
    Interpreter,
    /// Runs the scripts of a `package.json`.
    PackageManager,
    InstallsPackages,
    /// The command fails if it is given no operand.
    NeedsOperand,
    /// Its first operand is a package of the workspace, and a subcommand may follow that operand.
    NamesPackage,
    /// Runs tasks that are known by their names.
    TaskRunner,
    /// A task of any name builds or checks something, as with `make`.
    BuildTool,
    /// The operands are the names of the tests to run.
    NamesTests,
    /// It builds, and also tests if a word such as `test` stands anywhere among its arguments.
    TestsWhenTold,
    /// The program's `build` task runs the tests too.
    BuildRunsTests,
    /// The program's tests and lints compile nothing.
    BuildsNothing,
    /// Only looks, moves files about or talks to another service, so it tries no code.
    Chore,
    /// Changes no file.
    Looks,
    /// Shows the result of a run elsewhere, so its own exit status says nothing.
    ReportsCi,
    /// Prints the first lines of its input.
    KeepsStart,
    KeepsEnd,
    /// Sends a request, which tries the code only if it goes to this machine.
    Requests,
    /// A read-only subcommand, such as `git stash list`, which a ban on its parent does not cover.
    Query,
    /// With no operand, the command lists things as if it had `-l`, as `git tag` does.
    ListsWhenBare,
    /// Shows code from another time or place.
    ShowsOtherCode,
    /// Shows the commit history, as `git log` does.
    ShowsHistory,
    RunsGitHooks,
    /// Runs the checks that a project has set up for git's hooks, as `pre-commit` does.
    ManagesHooks,
    Commits,
    Pushes,
    Stashes,
    /// Brings the commits of another branch into this one, or merges a pull request.
    Merges,
    OpensRequest,
    /// Given a range or `-p`, it shows code from other revisions.
    ShowsRevisions,
    /// Does a different job in a pipe than on files, as `grep` does.
    Filter,
    /// Prints all of its input when given no operand, as `cat` does.
    PassesInputOn,
    /// Does not print the text that is piped in, as with `wc`.
    Digest,
    /// The program is not blamed when a command line fails.
    RarelyFails,
    /// A shell builtin that is not recorded: its words are often file contents, and no rule needs
    /// it.
    Unrecorded,
    /// `-h` does not ask for help, as in `shutdown -h`.
    HaltsWithH,
}

/// The row of a program that we know nothing about.
const PLAIN: Program = Program {
    names: Words(""),
    aliases: Words(""),
    stands_for: Words(""),
    familiarity: Familiarity::Obscure,
    spelling: Spelling::Customary,
    flags: &[],
    subcommands: &[],
    wraps: None,
    effects: &[],
    check: None,
    roles: &[],
    summaries: &[],
    lock_files: Words(""),
};

/// Builder methods. Each returns a copy with one field set, so that rows can share a template.
impl Program {
    const fn named(self, names: &'static str) -> Self {
        Self { names: Words(names), ..self }
    }

    /// Names a program that prose can mention without ambiguity, such as `pytest`.
    const fn well_known(self, names: &'static str) -> Self {
        Self { familiarity: Familiarity::WellKnown, ..self.named(names) }
    }

    /// Names a program whose name is also an English word, such as `make`.
    const fn also_a_word(self, names: &'static str) -> Self {
        Self { familiarity: Familiarity::AlsoAWord, ..self.named(names) }
    }

    const fn aliases(self, aliases: &'static str) -> Self {
        Self { aliases: Words(aliases), ..self }
    }

    const fn stands_for(self, words: &'static str) -> Self {
        Self { stands_for: Words(words), ..self }
    }

    const fn spelling(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    const fn flags(self, flags: &'static [Flag]) -> Self {
        Self { flags, ..self }
    }

    const fn subcommands(self, subcommands: &'static [Self]) -> Self {
        Self { subcommands, ..self }
    }

    const fn wraps(self, wraps: Wraps) -> Self {
        Self { wraps: Some(wraps), ..self }
    }

    const fn does(self, effects: &'static [ProgramEffect]) -> Self {
        Self { effects, ..self }
    }

    const fn checks(self, check: CheckKind) -> Self {
        Self { check: Some(check), ..self }
    }

    const fn reports(self, summaries: &'static [&'static Summary]) -> Self {
        Self { summaries, ..self }
    }

    const fn locks(self, files: &'static str) -> Self {
        Self { lock_files: Words(files), ..self }
    }

    const fn roles(self, roles: &'static [Role]) -> Self {
        Self { roles, ..self }
    }
}

/// The table row for a program's name, or an empty row if the program is unknown.
pub fn lookup(name: &str) -> &'static Program {
    // Every run of the hook builds the map anew, and growing the map would double the cost.
    const ROOM_FOR_NAMES: usize = 800;
    static BY_NAME: LazyLock<HashMap<&str, &Program>> = LazyLock::new(|| {
        let mut by_name = HashMap::with_capacity(ROOM_FOR_NAMES);
        by_name.extend(table::rows().flat_map(|row| row.names.iter().map(move |name| (name, row))));
        by_name
    });
    BY_NAME.get(name).copied().or_else(|| cmdlet::program(name)).unwrap_or(&PLAIN)
}

/// A quick test of whether a word in a rule may refer to `program`. The test errs towards yes.
pub fn may_be_same(word: &str, program: &str) -> bool {
    let spelled_out =
        |name| Some(lookup(name).stands_for.first()).filter(|it| !it.is_empty()).unwrap_or(name);
    let program = spelled_out(name_of(program));
    word.contains(program) || spelled_out(word) == program
}

pub fn lock_files() -> impl Iterator<Item = &'static str> {
    table::rows().flat_map(|row| row.lock_files.iter())
}

/// Whether a program wrote the file: it is a lock file, or the comments at its top say so.
pub fn is_generated(path: &Path, text: &str) -> bool {
    /// The lock files that no program's row names.
    const OTHER_LOCK_FILES: Words = Words(
        "Cargo.lock go.sum go.work.sum Gemfile.lock composer.lock Pipfile.lock pdm.lock pixi.lock \
        deno.lock npm-shrinkwrap.json mix.lock pubspec.lock Podfile.lock Package.resolved flake.lock \
        packages.lock.json gradle.lockfile .terraform.lock.hcl",
    );
    lock_files().chain(OTHER_LOCK_FILES.iter()).any(|name| path.ends_with(name))
        || crate::source::has_generated_notice(path, text)
}

pub fn is_well_known(name: &str) -> bool {
    lookup(name).familiarity != Familiarity::Obscure
}

pub fn is_also_a_word(name: &str) -> bool {
    lookup(name).familiarity == Familiarity::AlsoAWord
}

/// The kind of check that the program of this name is, if it does nothing but check.
pub fn checker_kind(word: &str) -> Option<CheckKind> {
    const LINTING_SUBCOMMANDS: Words = Words("clippy vet");
    if LINTING_SUBCOMMANDS.has(word) { Some(CheckKind::Lint) } else { lookup(word).check }
}

/// The bare name of a program: `/usr/bin/python3.12` is `python`, `npm.cmd` is `npm`, and
/// `prisma@latest` is `prisma`.
pub fn name_of(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = name.split('@').next().unwrap_or(name);
    let on_windows =
        name.rsplit_once('.').filter(|(_, ending)| Words("exe cmd bat EXE CMD BAT").has(ending));
    let name = on_windows.map_or(name, |(stem, _)| stem);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if matches!(stem, "python" | "pip") { stem } else { name }
}

/// Stands for a piece of a word that cannot be known. No real word can hold it.
pub const UNKNOWN: char = '\0';

/// Whether the whole word is known, which means that it has no [`UNKNOWN`] marker.
pub fn known(word: &str) -> bool {
    !word.contains(UNKNOWN)
}

/// Whether the word is one unknown value and nothing else, as `"$(date)"` is.
pub fn is_one_unknown(word: &str) -> bool {
    word.chars().eq([UNKNOWN])
}

/// The names of the variables that hold a database's address.
const ADDRESS_VARIABLES: Words = Words("*_URL *_URI *_DSN *_DB");
/// Opens an unknown value that keeps the name of its variable. It starts with [`UNKNOWN`].
const NAME_MARK: &str = "\0${";

/// The value of a variable that the line does not set. The value of a secret keeps the variable's
/// name, so that it can be followed to wherever it is printed. So does a database's address, which may
/// hold a password, and whose name is all that shows which database it is.
pub fn unknown_value_of(variable: &str) -> String {
    let keeps_name = !variable.contains(char::is_lowercase)
        && (is_telling_address(variable) || crate::text::credential::is_secret_name(variable));
    if keeps_name { format!("{NAME_MARK}{variable}}}") } else { UNKNOWN.to_string() }
}

/// The output of a script that cannot be simulated. A script that names one database's address, as
/// `grep TEST_DATABASE_URL .env | cut -d= -f2` does, is taken to print that address.
pub fn unknown_output_of(script: &str) -> String {
    let words = script.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut addresses = words.filter(|word| hazard::fits_any(ADDRESS_VARIABLES, word));
    let only = addresses.next().filter(|first| addresses.all(|other| other == *first));
    let of_database = only.filter(|name| name.contains("DATABASE") || name.contains("DB_"));
    of_database.map_or(UNKNOWN.to_string(), unknown_value_of)
}

/// Whether the variable holds the address of a database, or of a test, staging or production server.
fn is_telling_address(variable: &str) -> bool {
    Words("TEST STAGING PROD DATABASE DB_ _DSN").iter().any(|word| variable.contains(word))
        && hazard::fits_any(ADDRESS_VARIABLES, variable)
}

/// The names of the variables whose unknown values are in the text, as far as the values keep them.
pub fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(NAME_MARK).skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// The name of a secret variable whose value is in the text.
pub fn secret_variable_in(text: &str) -> Option<&str> {
    variables_in(text).find(|name| crate::text::credential::is_secret_name(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_program_has_two_rows() {
        let mut names: Vec<_> = table::rows().flat_map(|row| row.names.iter()).collect();
        names.sort_unstable();
        let twice: Vec<_> = names.windows(2).filter(|pair| pair[0] == pair[1]).collect();
        assert!(twice.is_empty(), "{twice:?}");
    }

    #[test]
    fn a_program_is_known_behind_a_drive_and_backslashes() {
        assert_eq!(name_of(r"C:\Python312\python3.exe"), "python");
    }
}
