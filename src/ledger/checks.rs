//! Which commands are checks, and of what kind.

use serde::{Deserialize, Serialize};

use crate::rule::Call;
use crate::text::listed;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    Test,
    Build,
    Lint,
    Types,
    /// A task or script that may hold any of the above, such as `make check`.
    Suite,
    /// Running the code to see what it does.
    Trial,
    /// No check, but its changes outdate none.
    Format,
}

use Check::{Build, Format, Lint, Suite, Test, Trial, Types};

/// Programs, the subcommands that count (none listed: any), and their kind. The first row wins.
const RUNNERS: &[(&str, &str, Check)] = &[
    (
        "pytest py.test unittest jest vitest mocha ava rspec phpunit pest ctest gotestsum bats karma doctest ginkgo nosetests",
        "",
        Test,
    ),
    ("cargo", "test nextest llvm-cov tarpaulin insta", Test),
    (
        "go deno dotnet swift mix flutter dart zig bazel sbt stack cabal lein rails playwright forge meson ng",
        "test",
        Test,
    ),
    ("cypress", "run", Test),
    (
        "cargo go dotnet swift zig bazel flutter vite next astro nuxt docker stack cabal ng wails tauri",
        "build",
        Build,
    ),
    ("cargo", "check doc install", Build),
    ("go", "install", Build),
    (
        "gcc g++ cc clang clang++ rustc javac cmake ninja xcodebuild webpack esbuild tsup py_compile compileall",
        "",
        Build,
    ),
    ("tsc tsgo vue-tsc svelte-check mypy pyright basedpyright ty pyrefly phpstan", "", Types),
    ("cargo go ruff biome deno terraform dart mix zig", "fmt format", Format),
    (
        "prettier black isort gofmt gofumpt goimports rustfmt clang-format shfmt dprint swiftformat stylua oxfmt pint",
        "",
        Format,
    ),
    (
        "cargo go deno next terraform dart flutter buf",
        "clippy vet lint check validate analyze",
        Lint,
    ),
    (
        "eslint ruff biome oxlint flake8 pylint golangci-lint staticcheck rubocop shellcheck stylelint swiftlint clang-tidy actionlint hadolint yamllint markdownlint",
        "",
        Lint,
    ),
    ("tox nox pre-commit prek lefthook", "", Suite),
    ("cargo go dotnet swift deno docker", "run exec bench", Trial),
];

/// These run tasks that are known by their names.
const TASK_RUNNERS: &str = "npm pnpm yarn bun make gmake just mise task turbo nx moon rake gradle gradlew mvn mvnw composer poe invoke lerna hatch pdm mage deno cargo";
const TASK_NAMES: &[(&str, Check)] = &[
    ("test tests spec e2e unit integration coverage pytest vitest jest", Test),
    ("typecheck types type tsc mypy", Types),
    ("lint clippy vet eslint", Lint),
    ("fmt format prettier", Format),
    ("check checks ci verify validate all precommit preflight qa", Suite),
    ("build compile package assemble", Build),
];
const CHORES: &str = "install i ci add remove uninstall update upgrade list ls view info outdated why audit init new link clean trust use tasks config tree metadata search version publish";

/// Programs that only look, move files about or talk to other services.
const INERT: &str = "git gh glab ls cat head tail grep egrep rg ag find fd sed awk perl echo printf cd pwd mkdir rmdir rm cp mv ln touch chmod chown \
    wc sort uniq cut tr tee xargs diff cmp which type command whereis file stat tree du df date sleep env export set unset source . true false : test [ \
    jq yq less more nl basename dirname realpath readlink kill pkill killall ps pgrep lsof open code tar zip unzip gzip pip uv poetry brew apt apt-get \
    go docker rustup patch apply_patch read exit return wait pushd popd eval local mktemp xxd od sha256sum shasum uname whoami rulebind \
    cloc tokei scc bat eza exa lsd ack column comm paste tac rev seq strings hexdump md5sum man tldr id hostname printenv locate nproc free uptime clear";

/// Whether the word is the name of a program that does nothing but check.
pub fn is_checker(word: &str) -> bool {
    let names = |(programs, subcommands, _): &(&str, &str, Check)| {
        subcommands.is_empty() && listed(programs, word)
    };
    listed("clippy vet", word) || RUNNERS.iter().any(names)
}

pub fn classify(words: &[String]) -> Option<Check> {
    let call = Call::new(words);
    if call.is_harmless()
        || words.len() == 2
            && listed("-v -V version", &words[1])
            && !listed("pytest unittest", call.program)
    {
        return None;
    }
    let first = call.subcommands().next().unwrap_or_default();
    let fits = |(programs, subcommands, _): &&(&str, &str, Check)| {
        listed(programs, call.program) && (subcommands.is_empty() || listed(subcommands, first))
    };
    if let Some((.., check)) = RUNNERS.iter().find(fits) {
        return Some(*check);
    }
    if listed(TASK_RUNNERS, call.program) {
        let builds = listed("make gmake mvn mvnw gradle gradlew just", call.program);
        if listed(CHORES, first) && !builds && !words.iter().any(|word| word == "run") {
            return None;
        }
        let named: Vec<_> = call.subcommands().take(4).filter_map(by_name).collect();
        return match named[..] {
            [] if builds && listed("clean", first) => None,
            [] if builds => Some(Suite),
            [] => (!first.is_empty()).then_some(Trial),
            [Build] if listed("gradle gradlew mvn mvnw", call.program) => Some(Suite),
            [first, ..] => {
                Some(if named.iter().all(|check| *check == first) { first } else { Suite })
            }
        };
    }
    if listed(INERT, call.program) || !crate::shell::known(call.program) {
        return by_name(call.program).filter(|_| crate::shell::is_own_script(&words[0]));
    }
    // A request tries the code only if it goes to this machine.
    if listed("curl wget", call.program) {
        let is_remote = |word: &String| {
            word.starts_with("https://") && !crate::text::mentions(word, "localhost|127.0.0.1")
        };
        return (!words.iter().any(is_remote)).then_some(Trial);
    }
    let interprets = listed("python node ruby php tsx bash sh", call.program);
    let script = if interprets {
        call.subcommands().take(2).filter(|word| !word.contains(' ')).find_map(by_name)
    } else {
        by_name(call.program).filter(|_| !words[0].starts_with('/') || call.program.contains('.'))
    };
    Some(if call.has_flag("--test") { Test } else { script.unwrap_or(Trial) })
}

/// The kind that a task's or script's name suggests, as in `test:unit` or `run_tests.sh`.
fn by_name(name: &str) -> Option<Check> {
    let name = name.rsplit('/').next().unwrap_or(name).to_ascii_lowercase();
    let has = |words: &str| {
        name.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| listed(words, part))
    };
    TASK_NAMES.iter().find(|(words, _)| has(words)).map(|(_, check)| *check)
}

impl Check {
    /// Whether it ends in a verdict on the code.
    pub fn is_verdict(self) -> bool {
        !matches!(self, Trial | Format)
    }
}
