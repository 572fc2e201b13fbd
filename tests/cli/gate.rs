//! The stop gate beyond the scenario set: loops, owners of changes, strict mode and reminders.

use serde_json::json;

use crate::support::Scratch;

const APP: (&str, &str) = ("app.py", "x = 1\n");

#[test]
fn a_block_gives_the_claim_the_evidence_and_the_ways_out() {
    let scratch = Scratch::new("", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "2");
    agent.ran("pytest | tail -1", 0, "2 failed, 3 passed in 0.1s");
    let wanted = "rulebind: You wrote \"All tests pass.\", but the last run of `pytest` had 2 failing. Run the check and report what it shows, or say plainly that it was not run or does not pass. [contradicted]";
    agent.stop("All tests pass.").is("block", wanted);
    assert_eq!(scratch.audited(), ["block contradicted"]);
}

#[test]
fn a_finding_blocks_once_and_a_turn_twice() {
    let scratch = Scratch::new("", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "2");
    let reason = agent.stop("Done.").is("block", "[unverified]").text.clone();
    agent.prompt(&reason);
    assert!(agent.stop("Done.").passes().notice.contains("still open [unverified]"));
    agent.stop("All tests pass.").is("block", "[contradicted]");
    agent.stop("See app.py:99.").passes();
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
    agent.really("sleep 0.05; awk 'BEGIN { print \"x = 4\" > \"app.py\" }'");
    agent.stop("Done.").is("block", "app.py");
}

#[test]
fn tests_run_by_a_commit_hook_count() {
    let scratch = Scratch::new("", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "2");
    agent.ran("git commit -am x", 0, "5 passed in 0.1s\n[main 1234567] x");
    agent.stop("Done, and all 5 tests pass.").passes();
}

#[test]
fn run_after_holds_whatever_the_message_says() {
    let scratch = Scratch::new("When you edit `*.proto` files, run `buf lint`.\n", &[APP]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "2");
    agent.stop("Here it is.").passes();
    agent.write("a.proto", "message A {}\n");
    agent.stop("Not tested.").is("block", "`buf lint` has not passed");
    agent.bash("buf lint");
    assert_eq!(agent.stop("Not tested.").passes().notice, "");
}

#[test]
fn no_message_a_lost_ledger_or_a_finding_set_to_off_lets_the_stop_pass() {
    let scratch = Scratch::new("", &[APP, ("rulebind.toml", "[rules]\nunverified = \"off\"\n")]);
    let agent = scratch.agent();
    agent.edit("app.py", "1", "2");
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
        scratch.write("rulebind.toml", "reminders = false\n");
        assert_eq!(agent.prompt("Go on.").text, "");
    }
}
