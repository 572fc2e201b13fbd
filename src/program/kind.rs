//! Which calls are checks, and of what kind.

use serde::{Deserialize, Serialize};

use super::{Call, Meaning, Role, known};
use crate::text::{Phrases, Words, host};

/// What a command verifies about the code, such as its tests or its types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckKind {
    Test,
    Build,
    Lint,
    Types,
    /// A task or script that may hold any of the above, such as `make check`.
    Suite,
    /// Running the code to see what it does.
    Trial,
    /// Formatting the code. This verifies nothing, but does not make earlier checks stale.
    Format,
}

use CheckKind::{Build, Format, Lint, Suite, Test, Trial, Types};

/// The words in a task's or a script's name that give its kind away. The first row wins.
const TASK_NAMES: &[(Words, CheckKind)] = &[
    (Words("test tests spec e2e unit integration coverage pytest vitest jest"), Test),
    (Words("typecheck types type tsc mypy"), Types),
    (Words("lint clippy vet eslint ruff"), Lint),
    (Words("fmt format prettier"), Format),
    (Words("check checks ci verify validate all precommit preflight qa"), Suite),
    (Words("build compile package assemble"), Build),
];
/// Subcommands with which a task runner looks after itself or its packages.
const HOUSEKEEPING: Words = Words(
    "install i add remove uninstall update upgrade list ls view info outdated why audit init \
    new link clean trust use tasks config tree metadata search version publish",
);
/// Words in the name of an MCP server or tool which show that the tool exercises running code.
const DRIVING: Words =
    Words("browser playwright chrome puppeteer devtools preview simulator executecode");
/// An MCP tool with one of these verbs in its name, such as `list_tests`, runs no check.
const TELLING: Words = Words("list get create add delete update search read");
/// Parts of a host name, as in `shop.test`, which show that a request goes to a server for development.
const DEVELOPMENT_HOSTS: Phrases = Phrases("local|test");
/// Only the first few operands name tasks; the later ones are their arguments.
const TASKS_READ: usize = 4;
/// How many of an interpreter's first operands are searched for the name of its script.
const SCRIPTS_READ: usize = 2;

impl CheckKind {
    /// Whether this kind of check passes or fails the code, which a trial or a formatter does not.
    pub fn is_verdict(self) -> bool {
        !matches!(self, Trial | Format)
    }

    /// The kind of check that a client's or an MCP server's tool is, going by its name.
    pub fn of_tool(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let (server, tool) = name.rsplit_once("__").unwrap_or(("", &name));
        let has = |name: &str, words: Words| name.split(['_', '-']).any(|part| words.has(part));
        if has(server, DRIVING) || has(tool, DRIVING) {
            Some(Trial)
        } else if tool.contains("diagnostics") {
            Some(Types)
        } else if has(tool, TELLING) {
            None
        } else {
            Self::by_name(tool).filter(|kind| matches!(kind, Test | Build | Lint | Types))
        }
    }

    /// The kind that a name suggests, as in `test:unit` or `run_tests.sh`.
    pub fn by_name(name: &str) -> Option<Self> {
        let name = name.rsplit('/').next().unwrap_or(name).to_ascii_lowercase();
        let parts = || name.split(|c: char| !c.is_ascii_alphanumeric());
        let row = TASK_NAMES.iter().find(|(words, _)| parts().any(|part| words.has(part)));
        row.map(|(_, kind)| *kind)
    }
}

impl Call {
    pub fn check_kind(&self) -> Option<CheckKind> {
        let by_row = self.rows().iter().rev().find_map(|row| row.check);
        // A bare `-l` lists the files that differ. With a value it sets the line length.
        let only_compares = || {
            self.all().has("--check --list-different")
                || (self.all().has("-l") && self.all().value("-l").is_none())
        };
        if self.is_harmless() || self.asks_for_version() {
            None
        } else if by_row == Some(Format) && only_compares() {
            Some(Lint)
        } else if self.is(Role::TestsWhenTold)
            && self.words.iter().any(|word| word.starts_with("test"))
        {
            Some(Test)
        } else if by_row.is_some() {
            by_row
        } else if self.is(Role::TaskRunner) {
            self.kind_of_tasks()
        } else if self.is(Role::Chore) || !known(self.name()) {
            self.is_own_script().then(|| CheckKind::by_name(self.name()))?
        } else if self.is(Role::Requests) {
            let is_remote = |word: &String| {
                let name = host::name_in(word);
                Words("http:// https://").open(word)
                    && name.contains('.')
                    && !host::is_this_machine(name)
                    && !DEVELOPMENT_HOSTS.found_in(name)
            };
            (!self.words.iter().any(is_remote)).then_some(Trial)
        } else if self.all().has("--test") {
            Some(Test)
        } else {
            Some(self.kind_of_script().unwrap_or(Trial))
        }
    }

    /// Whether the call formats code or checks how code is formatted.
    pub fn is_formatter(&self) -> bool {
        self.rows().iter().rev().find_map(|row| row.check) == Some(Format)
            || self.check_kind() == Some(Format)
    }

    /// The kind of check as a claim would name it: `prettier --check` is formatting, not a lint.
    pub fn claimed_kind(&self) -> Option<CheckKind> {
        self.check_kind().map(|kind| if self.is_formatter() { Format } else { kind })
    }

    /// Whether the command may run anything: a task, a script, or a program that has no row.
    pub fn may_run_anything(&self) -> bool {
        let has_kind_by_row = self
            .rows()
            .iter()
            .any(|row| row.check.is_some_and(|kind| !matches!(kind, Suite | Trial)));
        self.check_kind().is_some() && !has_kind_by_row && !self.is(Role::Requests)
    }

    /// A lone `-v` asks for the version, unless the row knows it as another flag.
    fn asks_for_version(&self) -> bool {
        let is_own_flag = |word: &str| self.rows()[0].flags.iter().any(|it| it.spellings.has(word));
        matches!(self.typed_args(), [word] if Words("-v -V version").has(word) && !is_own_flag(word))
    }

    /// The kind of check that a task runner's tasks suggest by their names, as in `make test`.
    fn kind_of_tasks(&self) -> Option<CheckKind> {
        let (tasks, builds) = (self.targets(), self.is(Role::BuildTool));
        let first = tasks.first().copied().unwrap_or_default();
        let is_housekeeping =
            HOUSEKEEPING.has(first) || (first == "ci" && self.is(Role::PackageManager));
        if is_housekeeping && !builds && !self.words.iter().any(|word| word == "run") {
            return None;
        }
        let kinds = tasks.iter().take(TASKS_READ).filter_map(|task| CheckKind::by_name(task));
        match kinds.collect::<Vec<_>>()[..] {
            [] if builds && first == "clean" => None,
            [] if builds && (first.is_empty() || self.is(Role::BuildRunsTests)) => Some(Suite),
            [] => (!first.is_empty() || self.all().has(Meaning::Script)).then_some(Trial),
            [Build] if self.is(Role::BuildRunsTests) => Some(Suite),
            [first, ref others @ ..] if others.iter().all(|kind| *kind == first) => Some(first),
            _ => Some(Suite),
        }
    }

    /// The kind of check that a script's name or folder suggests, as in `python run_tests.py`.
    fn kind_of_script(&self) -> Option<CheckKind> {
        if self.is(Role::Interpreter) {
            let names = self.targets().into_iter().take(SCRIPTS_READ);
            let by_folder = |path: &str| {
                path.split('/').any(|folder| matches!(folder, "test" | "tests")).then_some(Test)
            };
            let mut scripts = names.filter(|word| !word.contains(' '));
            return scripts
                .find_map(|script| CheckKind::by_name(script).or_else(|| by_folder(script)));
        }
        // A binary that was built elsewhere, such as `/tmp/test-app`, is only being tried.
        let is_binary = self.words[0].starts_with('/') && !self.name().contains('.');
        if is_binary { None } else { CheckKind::by_name(self.name()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formatter_is_a_lint_only_when_it_compares() {
        let kind =
            |line: &str| Call::new(line.split(' ').map(str::to_owned).collect()).check_kind();
        assert_eq!(kind("gofmt -l ."), Some(Lint));
        assert_eq!(kind("black -l 100 --check ."), Some(Lint));
        assert_eq!(kind("black -l 100 ."), Some(Format));
    }
}
