//! How each runner closes its output. The programs' rows point here.

use super::Extent::{Part, Run};
use super::Says::{Counts, Is, LabelledCounts, Problems, Share};
use super::Summary;
use super::Verdict::{Failed, Failing, Misused, NoTests, NotFound, Passed, Pending, Suspect};
use crate::program::CheckKind::{Build, Format, Lint, Test, Types};
use crate::text::Phrases;

// Tests.

pub static PYTEST: Summary = Summary {
    kind: Some(Test),
    extent: Run,
    lines: &[
        (
            Counts,
            Phrases(
                "# passed in #s*|# passed, # * in #s*|# failed in #s*|# failed, # * in #s*|\
                # error in #s*|# error, # * in #s*|# errors in #s*|# errors, # * in #s*|\
                # skipped in #s*|# skipped, # * in #s*|# warning in #s*|# warning, # * in #s*|\
                # warnings in #s*|# warnings, # * in #s*|# deselected in #s*|\
                # deselected, # * in #s*|# xfailed in #s*|# xfailed, # * in #s*",
            ),
        ),
        (Is(NoTests), Phrases("no tests ran in #s*")),
        (
            Is(Failed),
            Phrases(
                "Interrupted: # error* during collection|ImportError while loading conftest \
                *|FAIL Required test coverage of *|ERROR: Coverage failure: *",
            ),
        ),
        (Is(Failing), Phrases("FAILED *::*|ERROR *::*|FAILURES|ERRORS")),
        (
            Is(Misused),
            Phrases("ERROR: file or directory not found: *|ERROR: not found: *|ERROR: usage: *"),
        ),
    ],
};

pub static UNITTEST: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[
        (Counts, Phrases("Ran # test* in #s")),
        (LabelledCounts, Phrases("OK (*=#)|FAILED (*=#)")),
        (Is(Passed), Phrases("OK")),
        (Is(NoTests), Phrases("NO TESTS RAN")),
    ],
};

pub static CARGO_TEST: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[
        (Counts, Phrases("test result: ok. *|test result: FAILED. *|Summary [*s] # test* run: *")),
        (
            Is(Failed),
            Phrases("error: test failed, *|error: test run failed|error: # target* failed:"),
        ),
        (Is(Failing), Phrases("test * ... FAILED")),
    ],
};

pub static GO_TEST: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[
        (Is(NoTests), Phrases("ok * [no tests to run]|? * [no test files]")),
        (
            Is(Passed),
            Phrases("ok * #s|ok * (cached)|ok * #s coverage: *|ok * (cached) coverage: *|PASS"),
        ),
        (
            Is(Failed),
            Phrases("FAIL|FAIL * #s|FAIL * [build failed]|FAIL * [setup failed]|--- FAIL: * (#s)"),
        ),
        (Counts, Phrases("DONE # test* in #*s")),
        (Is(Failing), Phrases("panic: *")),
    ],
};

pub static JEST: Summary = Summary {
    kind: Some(Test),
    extent: Run,
    lines: &[
        (Counts, Phrases("Tests: # * total")),
        (Is(Failed), Phrases("Test Suites: # failed*|Jest: *threshold*not met*")),
        (Is(Failing), Phrases("FAIL *.*")),
        (Is(NoTests), Phrases("No tests found*")),
    ],
};

pub static VITEST: Summary = Summary {
    kind: Some(Test),
    extent: Run,
    lines: &[
        (Counts, Phrases("Tests # * (#)|Errors # error|Errors # errors")),
        (
            Is(Failed),
            Phrases(
                "Test Files # failed*|ERROR: Coverage for * does not meet *|Vitest caught # \
                unhandled error*",
            ),
        ),
        (
            Is(Failing),
            Phrases("Failed Tests #|Failed Suites #|Unhandled Error*|Unhandled Rejection*"),
        ),
        (Is(NoTests), Phrases("No test files found*")),
    ],
};

pub static MOCHA: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[(Counts, Phrases("# passing (#*)|# passing|# failing|# pending"))],
};

pub static BUN_TEST: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[
        (
            Counts,
            Phrases("# pass|# fail|# skip|# todo|# error|# errors|Ran # test* across # file*"),
        ),
        (Is(Failing), Phrases("(fail) *")),
        (Is(Misused), Phrases("The following filters did not match any test files*")),
    ],
};

pub static NODE_TEST: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[
        (
            LabelledCounts,
            Phrases(
                "♯ pass #|♯ fail #|♯ cancelled #|♯ skipped #|ℹ pass #|ℹ fail #|ℹ cancelled #|\
                ℹ skipped #",
            ),
        ),
        (Is(Failed), Phrases("✖ failing tests:")),
        (Is(Failing), Phrases("not ok # *|AssertionError [ERR_ASSERTION]*")),
    ],
};

pub static DENO_TEST: Summary = Summary {
    kind: Some(Test),
    extent: Run,
    lines: &[
        (Counts, Phrases("ok * # passed * # failed*|FAILED * # passed * # failed*")),
        (Is(Failed), Phrases("error: Test failed")),
    ],
};

pub static PLAYWRIGHT: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[(Counts, Phrases("# passed (#*)|# passed|# failed|# flaky|# skipped"))],
};

pub static AVA: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[(
        Counts,
        Phrases("# test passed|# tests passed|# test failed|# tests failed|# uncaught exception*"),
    )],
};

pub static RUBY_TESTS: Summary = Summary {
    kind: Some(Test),
    extent: Run,
    lines: &[(
        Counts,
        Phrases(
            "# example*, # failure*|# runs, # assertions, *|# test, # failure*|# tests, # failure*",
        ),
    )],
};

pub static PHPUNIT: Summary = Summary {
    kind: Some(Test),
    extent: Run,
    lines: &[
        (Counts, Phrases("OK (# test*, # assertion*)")),
        (LabelledCounts, Phrases("Tests: #, Assertions: #*")),
        (Is(Failed), Phrases("FAILURES|ERRORS")),
        (Is(NoTests), Phrases("No tests executed")),
    ],
};

pub static CTEST: Summary = Summary {
    kind: Some(Test),
    extent: Run,
    lines: &[
        (Problems(1), Phrases("#% tests passed, # tests failed out of #")),
        (Is(Failed), Phrases("The following tests FAILED:|Errors while running CTest")),
        (Is(NoTests), Phrases("No tests were found")),
    ],
};

pub static JVM_TESTS: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[
        (LabelledCounts, Phrases("Tests run: #, Failures: #, Errors: #, Skipped: #")),
        (Counts, Phrases("# test* completed, # failed*")),
        (Is(NoTests), Phrases("> Task *:test NO-SOURCE|No tests to run.")),
    ],
};

pub static DOTNET_TEST: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[
        (
            LabelledCounts,
            Phrases("Passed! - Failed: #, *|Failed! - Failed: #, *|Skipped! - Failed: #, *"),
        ),
        (Is(Passed), Phrases("Test Run Successful.")),
        (Is(Failed), Phrases("Test Run Failed.|Test Run Aborted.")),
        (Is(NoTests), Phrases("No test matches the given testcase filter *")),
    ],
};

// Builds, types, lints and formats.

pub static RUSTC: Summary = Summary {
    kind: Some(Build),
    extent: Run,
    lines: &[
        (Is(Failed), Phrases("error: could not compile *|error[E#]: *|note: `-D *")),
        (Is(Passed), Phrases("Finished `*` profile *")),
    ],
};

pub static GO_BUILD: Summary = Summary {
    kind: Some(Build),
    extent: Part,
    lines: &[
        (Is(Failing), Phrases("*.go:#:#: *")),
        (
            Is(Misused),
            Phrases(
                "go: cannot *|go: warning: * matched no packages|no Go files in *|\
                pattern *: directory prefix *|stat *: directory not found|\
                package * is not in std *|named files must *",
            ),
        ),
    ],
};

pub static C_COMPILER: Summary = Summary {
    kind: Some(Build),
    extent: Part,
    lines: &[(Is(Failing), Phrases("*:#:#: error: *|*.java:#: error: *|ninja: build stopped: *"))],
};

pub static DOTNET_BUILD: Summary = Summary {
    kind: Some(Build),
    extent: Run,
    lines: &[
        (Is(Failed), Phrases("Build FAILED.|*(#,#): error CS#: *")),
        (Is(Passed), Phrases("Build succeeded*")),
    ],
};

pub static BUNDLER: Summary = Summary {
    kind: Some(Build),
    extent: Run,
    lines: &[
        (Is(Failed), Phrases("Failed to compile*|error during build:|> Build error occurred")),
        (Is(Passed), Phrases("✓ built in #*")),
    ],
};

pub static TSC: Summary = Summary {
    kind: Some(Types),
    extent: Run,
    lines: &[
        (Is(Failed), Phrases("*(#,#): error TS#: *|*:#:# - error TS#: *|Found # error* in *")),
        (
            Is(Misused),
            Phrases(
                "error TS#: Cannot find a tsconfig*|error TS#: The specified path does not exist*",
            ),
        ),
    ],
};

pub static MYPY: Summary = Summary {
    kind: Some(Types),
    extent: Run,
    lines: &[
        (Is(Passed), Phrases("Success: no issues found*")),
        (Is(Failing), Phrases("*.py:#: error: *")),
    ],
};

pub static PYRIGHT: Summary = Summary {
    kind: Some(Types),
    extent: Run,
    lines: &[(Problems(0), Phrases("# error*, # warning*, # *"))],
};

pub static ESLINT: Summary = Summary {
    kind: Some(Lint),
    extent: Run,
    lines: &[
        (Problems(1), Phrases("✖ # problem* (# error*")),
        (Is(Failed), Phrases("ESLint found too many warnings*")),
        (Is(Failing), Phrases("#:# error *")),
    ],
};

pub static OXLINT: Summary = Summary {
    kind: Some(Lint),
    extent: Run,
    lines: &[(Problems(1), Phrases("Found # warning* and # error*."))],
};

pub static BIOME: Summary = Summary {
    kind: Some(Lint),
    extent: Part,
    lines: &[
        (Is(Failed), Phrases("*Some errors were emitted while *")),
        (Is(Passed), Phrases("Checked # file* in #*")),
    ],
};

pub static RUFF: Summary = Summary {
    kind: Some(Lint),
    extent: Run,
    lines: &[
        (Problems(2), Phrases("Found # error* (# fixed, # remaining).")),
        (Problems(0), Phrases("Found # error.|Found # errors.")),
        (Is(Passed), Phrases("All checks passed")),
    ],
};

pub static PYTHON_LINTERS: Summary =
    Summary { kind: Some(Lint), extent: Part, lines: &[(Is(Failing), Phrases("*.py:#:#: *#*"))] };

pub static GOLANGCI: Summary = Summary {
    kind: Some(Lint),
    extent: Run,
    lines: &[
        (Problems(0), Phrases("# issues.|# issues:")),
        (
            Is(Misused),
            Phrases(
                "level=error msg=*context loading failed*|Error: parallel golangci-lint is running",
            ),
        ),
    ],
};

pub static RUBOCOP: Summary = Summary {
    kind: Some(Lint),
    extent: Run,
    lines: &[
        (Is(Passed), Phrases("# file* inspected, no offenses detected")),
        (Problems(1), Phrases("# file* inspected, # offense* detected")),
    ],
};

pub static FORMATTERS: Summary = Summary {
    kind: Some(Format),
    extent: Run,
    lines: &[
        (
            Is(Failed),
            Phrases("# file* would be reformatted*|*Code style issues found in *|Diff in *:#:"),
        ),
        (
            Is(Passed),
            Phrases(
                "All matched files use Prettier code style|# file* already formatted|# file* \
                would be left unchanged.",
            ),
        ),
    ],
};

// Task runners, hook managers and CI.

pub static PACKAGE_MANAGERS: Summary = Summary {
    kind: None,
    extent: Part,
    lines: &[
        (
            Is(NotFound),
            Phrases(
                "*Missing script*|error: Script not found *|*Command \"*\" not \
                found*|ERR_PNPM_NO_SCRIPT *",
            ),
        ),
        (
            Is(Misused),
            Phrases(
                "npm error code ENOENT|npm ERR! code ENOENT|ERR_PNPM_NO_*MANIFEST*|No projects \
                matched the filters*",
            ),
        ),
        (
            Is(Failed),
            Phrases(
                "npm ERR! *|npm error *|ELIFECYCLE *|ERR_PNPM_RECURSIVE_* *|\
                error: script \"*\" exited with code #|error Command failed with exit code #.",
            ),
        ),
        (Problems(0), Phrases("Exited with code #")),
    ],
};

pub static TURBO: Summary = Summary {
    kind: None,
    extent: Run,
    lines: &[
        (Share, Phrases("Tasks: # successful, # total")),
        (Is(Failed), Phrases("Failed: *#*|ERROR run failed: *")),
    ],
};

pub static NX: Summary = Summary {
    kind: None,
    extent: Run,
    lines: &[
        (Is(Passed), Phrases("NX Successfully ran target* for *")),
        (Is(Failed), Phrases("NX Running target* failed|NX Ran target* for *|Failed tasks:")),
        (Is(Misused), Phrases("NX No tasks were run")),
    ],
};

pub static MAKE: Summary = Summary {
    kind: None,
    extent: Part,
    lines: &[
        (
            Is(NotFound),
            Phrases(
                "make*: * No rule to make target *|error: Justfile does not contain recipe \
                *|mise ERROR no task * found*",
            ),
        ),
        (
            Is(Failed),
            Phrases(
                "make*: * Error #|error: Recipe * failed *|ERROR task failed|task: Failed to \
                run task *",
            ),
        ),
        (Is(Passed), Phrases("Finished in #s|Finished in #ms")),
    ],
};

pub static JVM_BUILD: Summary = Summary {
    kind: None,
    extent: Run,
    lines: &[
        (Is(Passed), Phrases("BUILD SUCCESS|BUILD SUCCESSFUL in #*")),
        (
            Is(Failed),
            Phrases(
                "BUILD FAILURE|BUILD FAILED in #*|FAILURE: Build failed *|[ERROR] [Help #] *|\
                [ERROR] Failed to execute goal *",
            ),
        ),
    ],
};

pub static TOX: Summary = Summary {
    kind: None,
    extent: Run,
    lines: &[
        (Is(Passed), Phrases("congratulations :) *|nox > Session * was successful*")),
        (Is(Failed), Phrases("evaluation failed :( *|nox > Session * failed*")),
    ],
};

pub static HOOK_MANAGERS: Summary = Summary {
    kind: None,
    extent: Part,
    lines: &[
        (Is(Passed), Phrases("*....Passed|✔️ * (# seconds)")),
        (Is(Failed), Phrases("*....Failed|husky - * failed (code #)|🥊 *")),
    ],
};

pub static CI: Summary = Summary {
    kind: None,
    extent: Part,
    lines: &[
        (
            Is(Failed),
            Phrases("* fail #*|Some checks were not successful|Run * completed with 'failure'"),
        ),
        (Is(Pending), Phrases("* pending #*|Some checks are still pending")),
        (
            Is(Passed),
            Phrases("* pass #*|All checks were successful|Run * completed with 'success'"),
        ),
    ],
};

/// The cautious reading of a program that has no summary of its own. It is tried last.
pub static ANY_PROGRAM: Summary = Summary {
    kind: None,
    extent: Part,
    lines: &[
        (
            Is(NotFound),
            Phrases(
                "*: command not found*|*: not found|*: No module named *|\
                *sh: *: No such file or directory|error: no such command: *",
            ),
        ),
        (
            Is(Misused),
            Phrases(
                "*: unrecognized arguments: *|error: unexpected argument *|*nknown option *|\
                *nknown flag: *|flag provided but not defined: *|*cd:*o such file or directory*",
            ),
        ),
        (
            Is(Suspect),
            Phrases(
                "error: *|Error: *|ERROR*|fatal: *|FATAL*|failed to *|Failed to *|*Error: *|\
                Traceback (most recent call last):|*FAILED*|*FAILURE*|*timed out*|Terminated|\
                Killed",
            ),
        ),
    ],
};

/// The tally of a home-made runner.
pub static ANY_TESTS: Summary = Summary {
    kind: Some(Test),
    extent: Part,
    lines: &[
        (Counts, Phrases("# passed|# failed|# passed, # failed*|# failed, # passed*")),
        (Share, Phrases("#/# ALL PASSED|#/# passed|#/# tests passed|#/# PASSED")),
        (Is(Passed), Phrases("ALL PASSED|ALL TESTS PASSED|*All tests passed|*All tests passed.")),
    ],
};
