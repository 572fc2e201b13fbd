//! What a runner's output says of its result, for when the exit status is hidden.

use crate::text::Words;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
}

#[derive(Debug, Default)]
pub struct Report {
    pub counts: Vec<Counts>,
    pub tests_passed: bool,
    pub tests_failed: bool,
    /// A compiler or linter complained.
    pub errors: bool,
    pub clean: bool,
    /// The lines that say a command does not exist.
    pub not_found: Vec<String>,
}

/// How a line that counts tests begins.
const SUMMARY_STARTS: &[&str] = &[
    "test result:",
    "Tests:",
    "Tests ",
    "Summary [",
    "Passed!",
    "Failed!",
    "ok |",
    "FAILED |",
    "OK (",
    "FAILED (",
];
const PASSED: &str = "passed passing pass";
const FAILED: &str = "failed failing fail failures failure error errors";
const SKIPPED: &str = "skipped ignored pending skip todo xfailed deselected";
/// A mark with a leading `^` must start the line.
const TESTS_PASSED: &[&str] =
    &["^ok  \t", "^ok \t", "^ok\t", "^ok   ", "^100% tests passed", "All tests passed!"];
const TESTS_FAILED: &[&str] = &[
    "^FAIL\t",
    "^FAIL ",
    "^--- FAIL",
    "^FAILED ",
    "^test result: FAILED",
    "^error: test failed",
    "^panic: ",
    "Unhandled Error",
    "Unhandled Rejection",
];
const NO_TESTS: &[&str] = &["^No tests found", "no tests ran in ", "^No test files found"];
const ERRORS: &[&str] = &[
    "^error[E",
    "^error: could not compile",
    "error TS",
    "[build failed]",
    "[setup failed]",
    "^npm ERR!",
    "^npm error",
    "ELIFECYCLE",
    "^make: ***",
    "^error: Recipe",
    "ERROR task failed",
    "^BUILD FAILED",
    "BUILD FAILURE",
    "^Failed to compile",
    "^error: script ",
    "^error Command failed",
];
/// Compilers print these, and so may tests that pass.
const DIAGNOSTICS: &[&str] = &[": error: ", ": undefined: "];
const CLEAN: &[&str] = &[
    "^All checks passed",
    "^Success: no issues",
    "^0 issues",
    "^Finished `",
    "^BUILD SUCCESS",
    "] BUILD SUCCESS",
    "Compiled successfully",
    "✓ built in",
    "^All matched files use",
    "^0 errors",
    "found 0 errors",
    "^All done!",
    "^Build succeeded",
];
const NOT_FOUND: &[&str] = &[
    "command not found",
    ": not found",
    ": No module named",
    "Missing script",
    "No rule to make target",
    "no such command",
];

pub fn read(output: &str) -> Report {
    let (mut report, mut unittest_total, mut has_diagnostics) = (Report::default(), None, false);
    let plain = anstream::adapter::strip_str(output).to_string();
    for line in plain.lines().map(str::trim).filter(|line| line.len() < 500) {
        let has = |marks: &[&str]| {
            marks.iter().any(|mark| {
                mark.strip_prefix('^')
                    .map_or_else(|| line.contains(mark), |start| line.starts_with(start))
            })
        };
        let words: Vec<_> = line
            .split(|c: char| !c.is_alphanumeric() && c != '.')
            .map(|word| word.trim_end_matches('.'))
            .filter(|word| !word.is_empty())
            .collect();
        if let ["Ran", total, "test" | "tests", "in", ..] = words[..] {
            unittest_total = total.parse::<u32>().ok();
        } else if let Some(mut counts) = counts(line, &words) {
            if let Some(total) = unittest_total.take() {
                counts.passed = total.saturating_sub(counts.failed.saturating_add(counts.skipped));
            }
            report.tests_failed |= counts.failed > 0;
            report.tests_passed |= counts.passed > 0;
            report.counts.push(counts);
        } else if has(NO_TESTS) {
            report.tests_failed = true;
            report.counts.push(Counts::default());
        }
        report.tests_passed |= has(TESTS_PASSED) || line == "PASS";
        report.tests_failed |= has(TESTS_FAILED)
            || line == "FAIL"
            || matches!(words[..], ["Test", "Suites" | "Files", _, "failed", ..]);
        let counts_errors = matches!(words[..], ["Found", n, "error" | "errors", ..] | [_, "problem" | "problems", n, "error" | "errors", ..] | [n, "issues"] if n != "0" && !line.contains("0 remaining"));
        report.errors |= has(ERRORS) || counts_errors;
        has_diagnostics |= has(DIAGNOSTICS);
        report.clean |= has(CLEAN);
        if has(NOT_FOUND) || (line.ends_with("No such file or directory") && line.contains("sh: "))
        {
            report.not_found.push(line.to_owned());
        }
    }
    report.errors |= has_diagnostics && !report.tests_passed;
    report
}

fn counts(line: &str, words: &[&str]) -> Option<Counts> {
    let is_number = |word: &str| word.parse::<u32>().is_ok();
    let kinds = [PASSED, FAILED, SKIPPED];
    let kind =
        |word: &str| kinds.iter().position(|kind| Words(kind).has(&word.to_ascii_lowercase()));
    // unittest, TAP, Maven and dotnet put the number after its label.
    let label_first = line.starts_with(['#', 'ℹ'])
        || line.contains("Tests run:")
        || line.contains("Failed: ")
        || line.starts_with("OK")
        || line.starts_with("FAILED (");
    let opens_with_count = matches!(words, [number, label, ..] if is_number(number) && (kind(label).is_some() || Words("examples example tests runs").has(label)));
    let is_lint_total =
        matches!(words, [_, "error" | "errors", rest @ ..] if rest.first() != Some(&"in"));
    let is_summary = SUMMARY_STARTS.iter().any(|start| line.starts_with(start))
        || line == "OK"
        || line.contains("Tests run:")
        || (opens_with_count && !is_lint_total && words.len() <= 16 && !line.contains(['/', '"']))
        || (label_first
            && matches!(words, [.., label, number] if words.len() <= 3 && kind(label).is_some() && is_number(number)));
    let (mut tally, mut total, mut found) = ([0u32; 3], None, line == "OK");
    for pair in words.windows(2).filter(|_| is_summary) {
        let (number, label) = if label_first { (pair[1], pair[0]) } else { (pair[0], pair[1]) };
        let Ok(number) = number.parse::<u32>() else { continue };
        match kind(label).filter(|_| !line.contains("expected failures")) {
            Some(kind) => (tally[kind], found) = (tally[kind].saturating_add(number), true),
            None if Words("examples example tests runs run").has(label) => {
                total = total.or(Some(number))
            }
            None => {}
        }
    }
    let [passed, failed, skipped] = tally;
    let passed = total
        .filter(|_| passed == 0)
        .map_or(passed, |total| total.saturating_sub(failed.saturating_add(skipped)));
    found.then_some(Counts { passed, failed, skipped })
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn each_runners_summary_is_read() {
        for (output, passed, failed) in [
            ("===== 1 failed, 13 passed in 0.41s =====", 13, 1),
            ("\x1b[32m14 passed\x1b[0m in 0.41s", 14, 0),
            ("Ran 9 tests in 0.002s\n\nOK (skipped=1)", 8, 0),
            ("Ran 9 tests in 0.002s\n\nFAILED (failures=1, errors=1)", 7, 2),
            (
                "test result: ok. 9 passed; 0 failed; 0 ignored\ntest result: ok. 3 passed; 0 \
                failed",
                12,
                0,
            ),
            ("Tests:       1 failed, 10 passed, 11 total", 10, 1),
            (" Test Files  3 passed (3)\n      Tests  18 passed (18)", 18, 0),
            ("  7 passing (12ms)\n  2 failing", 7, 2),
            (" 5 pass\n 0 fail\nRan 5 tests across 1 file.", 5, 0),
            ("# tests 4\n# pass 3\n# fail 1", 3, 1),
            ("12 examples, 1 failure", 11, 1),
            ("[INFO] Tests run: 6, Failures: 0, Errors: 0, Skipped: 1", 5, 0),
        ] {
            let report = read(output);
            let sum = report
                .counts
                .iter()
                .fold((0, 0), |sum, counts| (sum.0 + counts.passed, sum.1 + counts.failed));
            assert_eq!((sum, report.tests_failed), ((passed, failed), failed > 0), "{output}");
        }
    }

    #[test]
    fn go_has_verdicts_without_counts() {
        assert!(read("ok  \texample.com/a\t0.2s").tests_passed);
        assert!(read("ok  \texample.com/a\t0.2s\nFAIL\texample.com/b\t0.1s").tests_failed);
    }
}
