//! Test runners, compilers, linters, type checkers and formatters.

use crate::program::Meaning::{Acts, Inert, Selects, Writes};
use crate::program::ProgramEffect::Rewrite;
use crate::program::Role::{AnyOrder, BuildsNothing, Chore, ManagesHooks, Query, TestsWhenTold};
use crate::program::flag::{same, switch, valued};
use crate::program::summary::formats;
use crate::program::{CheckKind, Flag, PLAIN, Program, Rewriting, Spelling};

/// The template row for a command that runs tests.
pub(super) const TEST: Program = PLAIN.checks(CheckKind::Test);
/// The template row for a command that builds the code.
pub(super) const BUILD: Program = PLAIN.checks(CheckKind::Build);
/// The template row for a linter.
pub(super) const LINT: Program = PLAIN.checks(CheckKind::Lint);
/// The template row for a formatter.
pub(super) const FORMAT: Program = PLAIN.checks(CheckKind::Format);
/// The template row for a command that runs the code to try it, such as `go run`.
pub(super) const TRIAL: Program = PLAIN.checks(CheckKind::Trial);
/// The template row for a type checker.
const TYPES: Program = PLAIN.checks(CheckKind::Types);
/// The template row for a command that may run checks of any kind, such as `tox`.
const SUITE: Program = PLAIN.checks(CheckKind::Suite);

/// The template row for a program that tests, builds, formats and lints, such as `dart`.
const TOOLCHAIN: Program = PLAIN.subcommands(&[
    TEST.named("test"),
    BUILD.named("build"),
    FORMAT.named("fmt format"),
    LINT.named("analyze"),
]);
/// The template row for a program that tests, builds and runs code, such as `dotnet`.
const RUNNING_TOOLCHAIN: Program =
    PLAIN.subcommands(&[TEST.named("test"), BUILD.named("build"), TRIAL.named("run exec")]);
/// The template row for a program with a `test` subcommand.
const HAS_TESTS: Program = PLAIN.subcommands(&[TEST.named("test")]);
/// The template row for a program with a `build` subcommand.
const HAS_BUILD: Program = PLAIN.subcommands(&[BUILD.named("build")]);
/// The flags with which JavaScript test runners select tests by name.
const BY_NAME: &[Flag] = &[valued("-t --testNamePattern -g --grep --project").means(Selects)];
/// The formatting subcommands of a linter, as in `biome format`.
const FORMATS_TOO: &[Program] = &[FORMAT.named("fmt format")];

/// The template row for a formatter that rewrites the files it is given.
const REWRITER: Program = FORMAT.does(&[Rewrite(Rewriting::Format)]);
/// The flag that makes `prettier` rewrite files instead of printing them.
const WRITE: Flag = same("--write -w").means(Writes);
/// The flags of formatters such as `black`, which write files unless told only to check.
const ONLY_CHECKS: &[Flag] = &[
    switch("--check --check-only --diff").means(Inert),
    valued("-l --line-length --config --config-path --edition --exclude --extend-exclude --skip"),
];
/// The flags of `eslint` and `prettier` whose value is configuration, not a file to process.
const CONFIGURING: Flag = valued("-c --config --ignore-path --ignore-pattern --ext");

pub(super) static ROWS: &[Program] = &[
    // Tests.
    TEST.well_known("pytest").reports(&[&formats::PYTEST]).roles(&[AnyOrder, BuildsNothing]).flags(
        &[
            valued("-k -m").means(Selects),
            switch("--lf").means(Selects),
            valued("-p -c -n"),
            same("-v --verbose"),
            same("-x --exitfirst"),
            same("--dry-run --collect-only --co"),
        ],
    ),
    TEST.well_known("jest").reports(&[&formats::JEST]).flags(BY_NAME).roles(&[BuildsNothing]),
    TEST.well_known("vitest").reports(&[&formats::VITEST]).flags(BY_NAME).roles(&[BuildsNothing]),
    TEST.well_known("mocha").reports(&[&formats::MOCHA]).flags(BY_NAME).roles(&[BuildsNothing]),
    TEST.well_known("rspec").reports(&[&formats::RUBY_TESTS]),
    TEST.well_known("phpunit").reports(&[&formats::PHPUNIT]),
    TEST.well_known("ctest").reports(&[&formats::CTEST]),
    TEST.named("ava").reports(&[&formats::AVA]),
    TEST.named("py.test pest gotestsum bats karma doctest ginkgo nosetests"),
    HAS_TESTS.well_known("playwright").reports(&[&formats::PLAYWRIGHT]),
    HAS_TESTS.well_known("sbt lein meson"),
    HAS_TESTS.also_a_word("rails"),
    HAS_TESTS.named("forge"),
    PLAIN.well_known("cypress").subcommands(&[TEST.named("run")]),
    SUITE.well_known("tox nox").reports(&[&formats::TOX, &formats::TOX_TESTS]).flags(&[switch(
        "-l --list --listenvs --listenvs-all --list-sessions --showconfig --notest",
    )
    .means(Acts(Query))]),
    SUITE
        .well_known("pre-commit prek lefthook")
        .reports(&[&formats::HOOK_MANAGERS])
        .roles(&[ManagesHooks]),
    // Toolchains.
    PLAIN
        .also_a_word("go")
        .reports(&[&formats::GO_TEST, &formats::GO_BUILD])
        .spelling(Spelling::SingleDash)
        .roles(&[Chore])
        .subcommands(&[
            TEST.named("test").flags(&[valued("-run").means(Selects)]),
            BUILD.named("build install"),
            FORMAT.named("fmt"),
            LINT.named("vet"),
            TRIAL.named("run"),
            PLAIN
                .named("get")
                .does(&[crate::program::ProgramEffect::AddPackages("go.mod")])
                .flags(&[crate::program::flag::switch("-u -t -d -v -x -tool")]),
        ]),
    RUNNING_TOOLCHAIN
        .well_known("dotnet")
        .reports(&[&formats::DOTNET_TEST, &formats::DOTNET_BUILD]),
    RUNNING_TOOLCHAIN.also_a_word("swift"),
    TOOLCHAIN.well_known("zig bazel cabal"),
    TOOLCHAIN.also_a_word("dart flutter mix stack"),
    TOOLCHAIN.named("ng"),
    PLAIN
        .well_known("terraform")
        .spelling(Spelling::SingleDash)
        .subcommands(&[FORMAT.named("fmt"), LINT.named("validate")]),
    PLAIN.well_known("tofu").spelling(Spelling::SingleDash),
    // Builds.
    BUILD.well_known("gcc clang rustc javac cmake webpack").reports(&[&formats::C_COMPILER]),
    BUILD
        .well_known("xcodebuild")
        .spelling(Spelling::SingleDash)
        .roles(&[TestsWhenTold])
        .reports(&[&formats::XCODE]),
    BUILD.also_a_word("ninja"),
    BUILD.named("g++ cc clang++ esbuild tsup py_compile compileall"),
    HAS_BUILD.well_known("vite").reports(&[&formats::BUNDLER]),
    HAS_BUILD.named("astro nuxt wails tauri"),
    PLAIN.also_a_word("next").subcommands(&[BUILD.named("build"), LINT.named("lint")]),
    PLAIN.well_known("ghc protoc hugo mkdocs"),
    PLAIN.also_a_word("dune"),
    // Types.
    TYPES.well_known("tsc").reports(&[&formats::TSC]),
    TYPES.well_known("mypy").reports(&[&formats::MYPY]),
    TYPES.well_known("pyright basedpyright").reports(&[&formats::PYRIGHT]),
    TYPES.well_known("phpstan"),
    TYPES.also_a_word("ty").reports(&[&formats::TY]),
    TYPES.named("tsgo vue-tsc svelte-check pyrefly"),
    // Lints.
    LINT.well_known("eslint")
        .reports(&[&formats::ESLINT])
        .does(&[Rewrite(Rewriting::Format)])
        .roles(&[BuildsNothing])
        .flags(&[switch("--fix").means(Writes), CONFIGURING]),
    LINT.well_known("ruff")
        .reports(&[&formats::RUFF, &formats::FORMATTERS])
        .roles(&[BuildsNothing])
        .subcommands(&[REWRITER.named("format").flags(ONLY_CHECKS)]),
    LINT.well_known("biome").reports(&[&formats::BIOME]).subcommands(FORMATS_TOO),
    LINT.well_known("oxlint").reports(&[&formats::OXLINT]).roles(&[BuildsNothing]),
    LINT.well_known("flake8 pylint").reports(&[&formats::PYTHON_LINTERS]).roles(&[BuildsNothing]),
    LINT.well_known("golangci-lint").reports(&[&formats::GOLANGCI]),
    LINT.well_known("rubocop").reports(&[&formats::RUBOCOP]),
    LINT.well_known("staticcheck shellcheck swiftlint clang-tidy actionlint yamllint markdownlint"),
    LINT.named("stylelint hadolint"),
    PLAIN.well_known("buf").subcommands(&[LINT.named("lint")]),
    PLAIN.well_known("clj-kondo luacheck"),
    // Formatters.
    REWRITER.well_known("prettier").reports(&[&formats::FORMATTERS]).flags(&[WRITE, CONFIGURING]),
    REWRITER
        .well_known("gofmt goimports shfmt")
        .spelling(Spelling::Getopt)
        .flags(&[switch("-w").means(Writes), valued("-r -i")]),
    REWRITER.well_known("clang-format").flags(&[switch("-i").means(Writes)]),
    REWRITER.also_a_word("black").flags(ONLY_CHECKS),
    REWRITER.well_known("isort rustfmt").flags(ONLY_CHECKS),
    FORMAT.well_known("gofumpt dprint swiftformat stylua pint"),
    FORMAT.named("oxfmt"),
];
