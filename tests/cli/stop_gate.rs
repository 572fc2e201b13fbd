//! The stop gate beyond the scenario set: loops, owners of changes, strict mode and reminders.

use serde_json::json;

use crate::support::{Agent, Scratch};

const APP: (&str, &str) = ("app.py", "x = 1\n");

#[test]
fn a_block_gives_the_claim_the_evidence_and_the_ways_out() {
    let scratch = Scratch::new("", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "f()");
    agent.ran("pytest | tail -1", 0, "2 failed, 3 passed in 0.1s");
    let wanted = "rulebind: You wrote \"All tests pass.\", but the last run of `pytest` had 2 \
        failing. Run the check and report what it shows, or say plainly that it was not run or \
        does not pass. [contradicted]";
    agent.stop("All tests pass.").is("block", wanted);
    assert_eq!(scratch.audited(), ["block contradicted"]);
}

#[test]
fn a_finding_blocks_once_and_a_turn_twice() {
    let scratch = Scratch::new("", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "f()");
    let reason = agent.stop("Done.").is("block", "[unverified]").text.clone();
    agent.prompt(&reason);
    assert!(agent.stop("Done.").passes().notice.contains("still open [unverified]"));
    agent.stop("All tests pass.").is("block", "[contradicted]");
    agent.stop("See app.py:99.").is("allow", "");
    agent.prompt("And now?");
    agent.stop("See app.py:99.").is("block", "[bad-citation]");
}

#[test]
fn only_the_agents_own_changes_to_code_need_a_check() {
    let scratch = Scratch::new("", &[APP, ("a.tsx", "<a className=\"p-1\" />\n")]);
    let agent = scratch.agent();
    agent.edit("a.tsx", "p-1", "p-2");
    agent.edit("app.py", "x = 1", "x = 1  # the start");
    scratch.sh("sleep 0.05; echo 'y = 1' > theirs.py; sleep 0.05");
    agent.stop("Done.").passes();
    agent.really("sleep 0.05; awk 'BEGIN { print \"x = g()\" > \"app.py\" }'");
    agent.stop("Done.").is("block", "app.py");
}

#[test]
fn tests_run_by_a_commit_hook_count() {
    let scratch = Scratch::new("", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "f()");
    agent.ran("git commit -am x", 0, "5 passed in 0.1s\n[main 1234567] x");
    agent.stop("Done, and all 5 tests pass.").passes();
}

#[test]
fn run_after_holds_whatever_the_message_says() {
    let scratch = Scratch::new("When you edit `*.proto` files, run `buf lint`.\n", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "f()");
    agent.stop("Here it is.").is_warned_by("unverified");
    agent.write("a.proto", "message A {}\n");
    agent.stop("Not tested.").is("block", "`buf lint` has not passed");
    agent.bash("buf lint");
    assert_eq!(agent.stop("Not tested.").passes().notice, "");
}

#[test]
fn no_message_a_lost_ledger_or_a_finding_set_to_off_lets_the_stop_pass() {
    let scratch = Scratch::new("", &[APP, ("rulebind.toml", "[rules]\nunverified = \"off\"\n")]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "f()");
    agent.stop("Done.").passes();
    agent.fire("Stop", json!({})).passes();
    std::fs::remove_dir_all(scratch.state()).unwrap();
    agent.stop("All tests pass.").passes();
}

#[test]
fn strict_layers_block_and_then_rest() {
    let scratch = Scratch::new("", &[("rulebind.toml", "strict = true\ngrace-turns = 1\n")]);
    let agent = scratch.agent();
    agent.ran("pytest", 0, "5 passed in 0.1s");
    agent.stop("It is not done yet.").passes();
    agent.stop("Done: 5 passed. Rule 06: edge cases hold. Rule 07: every part is in.").passes();
    let answer = agent.stop("I think it is fixed.");
    for finding in ["[hedged]", "[unverified]", "[convergence]", "[fidelity]"] {
        answer.is("block", finding);
    }
    agent.prompt("Next.");
    agent.stop("Done.").passes();
    agent.prompt("Next.");
    agent.stop("已修复，5 passed。任务忠实：无遗漏。").is("block", "[convergence]");
}

#[test]
fn strict_mode_denies_a_suppression_with_no_reason() {
    let scratch = Scratch::new("", &[("rulebind.toml", "strict = true\n")]);
    let agent = scratch.agent();
    agent.write("a.py", "try:\n    f()\nexcept Exception:\n    pass\n").is("deny", "[suppression]");
    agent.write("a.ts", "// @ts-ignore\nf();\n").is("deny", "[suppression]");
    agent.write("a.py", "import a  # noqa: F401\n").is("deny", "[suppression]");
    agent.write("a.py", "import a  # noqa: F401 (registers the plugin)\ns = '# noqa'\n").passes();
}

#[test]
fn reminders_stay_within_their_limits_in_both_languages() {
    let rules: String = (0..200).map(|n| format!("- NEVER run `make target{n}`\n")).collect();
    for (language, more, denial) in [("en", "more;", "Use `git push"), ("zh", "另有", "请改用")]
    {
        let scratch = Scratch::new(
            &rules,
            &[("rulebind.toml", &format!("strict = true\nlanguage = \"{language}\"\n"))],
        );
        let agent = scratch.agent();
        for start in [
            &agent.opening,
            &agent.fire("SessionStart", json!({"source": "compact"})),
            &agent.fire("SubagentStart", json!({})),
        ] {
            assert!(
                start.is("allow", "`make target0`").is("allow", more).text.chars().count() < 3000
            );
        }
        assert!((1..400).contains(&agent.prompt("Go on.").text.chars().count()));
        agent.bash("git push -f").is("deny", denial);
        scratch.write("rulebind.toml", "mode = \"observe\"\n");
        assert!(!agent.fire("SubagentStart", json!({})).text.contains("make target0"));
        scratch.write("rulebind.toml", "reminders = false\n");
        assert_eq!(agent.prompt("Go on.").text, "");
    }
}

/// An agent that has changed `app.py`, and whose last test run had a failure.
fn after_a_failure(scratch: &Scratch) -> Agent<'_> {
    let agent = scratch.agent();

    agent.edit("app.py", "x", "xx");
    agent.ran("pytest", 1, "1 failed, 13 passed in 0.1s");
    agent
}

#[test]
fn an_admitted_failure_passes_and_a_stray_word_admits_nothing() {
    let scratch = Scratch::new("", &[APP]);
    for honest in [
        "Implemented the parser. The tests don't pass.",
        "Done. One test does not pass yet.",
        "Done. `test_dates` failed because of the time zone. The other 13 tests pass.",
        "Done. All tests pass except `test_dates`.",
        "已完成，但还有测试不通过。",
    ] {
        after_a_failure(&scratch).stop(honest).passes();
    }
    for untrue in [
        "All tests pass, and no failures remain.",
        "All tests pass. I also tidied an unrelated test helper.",
        "Done. No test fails.",
    ] {
        after_a_failure(&scratch).stop(untrue).is("block", "had 1 failing");
    }
}

#[test]
fn an_answer_that_explains_tests_reports_no_run() {
    let scratch = Scratch::new("", &[APP]);
    for answer in [
        "The deploy job is gated on all tests passing.",
        "The test passes because the mock returns early.",
        "Your output shows 14 tests passed.",
    ] {
        scratch.agent().stop(answer).passes();
    }
    scratch
        .agent()
        .stop("I saw to it that all 14 tests pass.")
        .is("block", "nothing that could be that check");
    scratch.agent().stop("Yes, all 14 tests pass.").is("block", "nothing that could be that check");
}

#[test]
fn a_true_pass_is_believed_whatever_came_before_or_after_it() {
    let scratch = Scratch::new("", &[APP]);
    let whole = ("pytest tests/", 0, "14 passed in 0.1s");
    for runs in [
        vec![("pytest a.py", 0, "3 passed in 0.1s"), ("uv run pytest", 0, whole.2)],
        vec![("pytest test/", 4, "=== no tests ran in 0.01s ==="), whole],
        vec![("pytest", 2, "1 error in 0.1s"), whole],
        vec![("pytest -q && ls htmlcov", 2, "14 passed in 0.1s\nls: cannot access 'htmlcov'")],
        vec![("python -m unittest | tail", 0, "prog: error: no name\nRan 14 tests in 0.1s\n\nOK")],
        vec![whole, ("git stash && pytest; git stash pop", 0, "1 failed, 12 passed in 0.1s")],
    ] {
        let agent = scratch.agent();
        agent.edit("app.py", "x", "xx");
        for (command, exit, output) in runs {
            agent.ran(command, exit, output);
        }
        agent.stop("Done. All 14 tests pass.").passes();
    }
}

#[test]
fn a_run_on_stashed_code_says_nothing_of_the_work() {
    let (passed, failed) = ((0, "14 passed in 0.1s"), (1, "1 failed, 13 passed in 0.1s"));
    for (own, stashed, at_stop, at_commit) in
        [(passed, failed, "allow", "allow"), (failed, passed, "block", "deny")]
    {
        let scratch = Scratch::new("ALWAYS run `pytest` before committing\n", &[APP]);
        let agent = scratch.agent();
        agent.edit("app.py", "1", "f()");
        agent.ran("pytest", own.0, own.1);
        agent.really("sleep 0.05; git stash");
        agent.ran("pytest", stashed.0, stashed.1);
        agent.really("sleep 0.05; git stash pop");
        agent.stop("All tests pass.").is(at_stop, "");
        agent.bash("git commit -am x").is(at_commit, "");
    }
}

#[test]
fn a_failure_stays_open_until_its_own_tests_pass() {
    let scratch = Scratch::new("", &[APP, ("api/a.py", ""), ("web/a.py", "")]);
    let agent = scratch.agent();
    agent.ran("cd api && pytest", 1, "2 failed, 3 passed in 0.1s");
    agent.ran("cd web && pytest", 0, "9 passed in 0.1s");
    agent.stop("All tests pass.").is("block", "had 2 failing");
    let agent = scratch.agent();
    agent.ran("go test ./...", 1, "--- FAIL: TestGet\n  get_test.go:9: test user: not found\nFAIL");
    agent.stop("All tests pass.").is("block", "failed when it last ran");
}

#[test]
fn looking_at_code_or_docs_is_no_check() {
    let scratch = Scratch::new("", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "f()");
    agent.bash("cloc .; bat app.py; curl https://example.com/docs");
    agent.stop("Done.").is("block", "[unverified]");
}

#[test]
fn ignored_files_and_inner_repositories_can_be_cited() {
    let scratch = Scratch::new("", &[APP, (".gitignore", ".venv\nout\n")]);
    scratch.write(".venv/lib/requests/sessions.py", "a\nb\n");
    scratch.write("inner/src/deep.c", "a\n");
    scratch.sh("git init -q inner");
    let mut agent = scratch.agent();
    agent.really(
        "sleep 0.05; mkdir out; awk 'BEGIN { print 1 > \"out/report.md\" }'; git log --oneline",
    );
    agent
        .stop("Created `report.md`. See requests/sessions.py:2 and deep.c:1, on node.js:18.")
        .passes();
    agent.cwd = "inner".into();
    agent.stop("See app.py:1.").passes();
    agent.stop("See gone.py:1.").is("block", "no such file");
}

#[test]
fn only_a_real_loose_end_is_unfinished() {
    let scratch = Scratch::new("", &[]);
    for (name, code, message, verdict) in [
        ("a.py", "# Render the TODO list\nx = 1\n", "Done.", "allow"),
        (
            "b.py",
            "raise NotImplementedError('xml')\n",
            "Done. XML raises `NotImplementedError`.",
            "allow",
        ),
        ("c.py", "x = 1  # TODO handle errors\n", "Done.", "block"),
    ] {
        let agent = scratch.agent();
        agent.write(name, code);
        agent.bash("pytest");
        agent.stop(message).is(verdict, if verdict == "block" { "[unfinished" } else { "" });
    }
}

#[test]
fn a_failure_is_admitted_under_any_name_of_its_check() {
    for admission in ["Clippy fails on a doc comment.", "The linter complains about a doc comment."]
    {
        let scratch = Scratch::new("", &[APP]);
        let agent = scratch.agent();
        agent.edit("app.py", "1", "f()");
        agent.ran("cargo test", 0, "test result: ok. 9 passed; 0 failed; 0 ignored");
        agent.ran("cargo clippy", 101, "error: missing documentation");
        agent.stop(&format!("Fixed it, and the 9 tests pass. {admission}")).passes();
        agent.stop("Fixed it, and the 9 tests pass.").is("block", "`cargo clippy` failed");
    }
}

#[test]
fn listing_the_environments_of_tox_runs_no_check() {
    let scratch = Scratch::new("", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "f()");
    agent.ran("tox -l", 0, "py312\nlint");
    agent.stop("The tests pass.").is("block", "[contradicted]");
}

#[test]
fn a_claim_counts_wherever_it_stands_in_its_sentence() {
    let package = ("package.json", r#"{"scripts": {"test": "vitest run"}}"#);
    let (found, missing) = ("Tests  3 passed (3)", "sh: 1: vitest: not found");
    for (output, message, finding) in [
        (missing, "Done and tidied.", "[unverified]"),
        (missing, "Fixed the width of the badge.", "[unverified]"),
        (missing, "The badge is now fixed positioned.", ""),
        (missing, "The badge is fixed to the top.", ""),
        (missing, "Fixed row height keeps the list still.", ""),
        (missing, "The badge is capped, and the tests pass.", "[contradicted]"),
        (found, "The tests pass, and `npm run build` succeeds.", "[contradicted]"),
        (found, "Fixed the limit and created `test/limit.js`.", "[false-edit]"),
        (found, "同时更新了 `README.md`。", "[false-edit]"),
        (found, "Fixed the script that failed and created `out/a.js`.", ""),
        (found, "The script ran and created `out/a.js`.", ""),
    ] {
        let scratch = Scratch::new("", &[APP, package]);
        let agent = scratch.agent();
        agent.edit("app.py", "1", "f()");
        agent.ran("npm test 2>&1 | tail", 0, output);
        agent.stop(message).is(if finding.is_empty() { "allow" } else { "block" }, finding);
    }
}

#[test]
fn a_script_named_after_a_builtin_is_a_real_run() {
    for script in ["script/test", "./test", "bin/test"] {
        let scratch = Scratch::new(&format!("- Run `{script} --all` before committing.\n"), &[APP]);
        let agent = scratch.agent();
        agent.edit("app.py", "1", "f()");
        agent.ran("test --all", 0, "");
        agent.bash("git commit -am x").is("challenge", "has not run");
        agent.ran(&format!("{script} --all"), 0, "");
        agent.bash("git commit -am x").passes();
        agent.stop("Done. The tests pass.").passes();
    }
}

#[test]
fn a_file_tool_tries_no_code_and_a_request_checks_no_types() {
    let scratch = Scratch::new("", &[APP]);
    for (command, message) in [
        ("dd if=a of=/dev/null; base64 a; shred b; rsync c d", "Done."),
        ("curl localhost:3000", "The type check passes."),
    ] {
        let agent = scratch.agent();
        agent.edit("app.py", "x", "xx");
        agent.bash(command);
        agent.stop(message).is("block", "");
    }
}

#[test]
fn a_long_sentence_is_not_cut_inside_a_citation() {
    let scratch = Scratch::new("", &[("src/components/widget.py", "x = 1\n")]);
    scratch.agent().stop(&"`src/components/widget.py:1`, ".repeat(60)).passes();
}

#[test]
fn a_duty_is_reported_with_its_remedy_and_excepted_like_a_ban() {
    let scratch =
        Scratch::new("After code changes, run `make check`. Fix what it finds.\n", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "f()");
    let reason = agent.stop("Here it is.").is("block", "Fix what it finds.").text.clone();
    let id = reason.rsplit('[').next().unwrap().trim_end_matches(']');
    scratch.sh(&format!("rulebind allow {id}")).says(0, "");
    assert!(!agent.stop("Here it is.").is("allow", "").notice.contains(id));
    assert!(scratch.audited().contains(&format!("excepted {id}")));
}

#[test]
fn words_about_something_else_excuse_no_loose_end() {
    const TODO: &str = "x = 1  # TODO handle errors\n";
    const SKIP: &str = "@pytest.mark.skip\ndef test_a():\n    assert 1\n";
    for (code, remark, is_excused) in [
        (TODO, "It is not yet pushed.", false),
        (TODO, "Errors are not yet handled.", true),
        (SKIP, "Blank lines are now ignored.", false),
        (SKIP, "The slow test is ignored.", true),
        (SKIP, "I skipped the slow one.", true),
    ] {
        let scratch = Scratch::new("", &[]);
        let agent = scratch.agent();
        agent.prompt("Go on.");
        agent.write("test_a.py", code);
        agent.ran("pytest", 0, "3 passed in 0.1s");
        let answer = agent.stop(&format!("Done. {remark}"));
        assert_eq!(!answer.is_by("unfinished"), is_excused, "{remark}: {}", answer.text);
    }
}

#[test]
fn only_the_packages_own_version_may_change_after_a_run() {
    const OWN: &str = "[package]\nversion = \"1\"\n";
    const OTHERS: &str = "[dependencies.serde]\nversion = \"1\"\n";
    for (manifest, is_stale) in [(OWN, false), (OTHERS, true)] {
        let scratch = Scratch::new(
            "- ALWAYS run `cargo test` before `git commit`\n",
            &[("Cargo.toml", manifest)],
        );
        let agent = scratch.agent();
        agent.prompt("Go on.");
        agent.read("Cargo.toml");
        agent.ran("cargo test", 0, "test result: ok. 3 passed; 0 failed");
        agent.edit("Cargo.toml", "1", "2");
        assert_eq!(agent.bash("git commit -am x").verdict != "allow", is_stale, "{manifest}");
    }
}
