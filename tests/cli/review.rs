//! `rulebind review`, and `rulebind observe`.

use serde_json::Value;

use crate::support::Scratch;

const GUESSES: &str = "\
# Rules

- Please don't run `make wipe` or `make reset`; use `make wipe --safe`.
- Please leave `vendor/` alone.
- Please never use `console.log`.
";

fn rules(scratch: &Scratch) -> Vec<Value> {
    scratch.sh("rulebind compile -n --json").json()["rules"].as_array().unwrap().clone()
}

fn id_of(scratch: &Scratch, words: &str) -> String {
    let is_it = |rule: &Value| rule["canonical"].as_str().unwrap().contains(words);
    rules(scratch).into_iter().find(is_it).unwrap()["id"].as_str().unwrap().to_owned()
}

#[test]
fn the_list_of_rules_shows_an_action_that_the_settings_give() {
    let scratch = Scratch::new("NEVER run `make reset`\n", &[]);
    scratch.write("rulebind.toml", &format!("[rules]\n{} = \"warn\"\n", rules(&scratch)[0]["id"]));
    scratch.sh("rulebind compile -n").says(0, "NEVER run `make reset` (set to warn)");
}

#[test]
fn yes_confirms_every_guess_under_the_same_id() {
    let scratch = Scratch::new(GUESSES, &[]);
    scratch.sh("rulebind compile").says(0, "(guessed)");
    let ids = |rules: &[Value]| {
        rules.iter().map(|rule| rule["id"].to_string()).collect::<std::collections::BTreeSet<_>>()
    };
    let before = rules(&scratch);
    scratch.sh("rulebind review").says(0, "Nothing was written").says(0, "stops  `make reset`");
    assert!(!scratch.root.join("rulebind.lock").exists());
    scratch.sh("rulebind review --yes && rulebind compile --check").says(0, "4 confirmed");
    let after = rules(&scratch);
    assert_eq!(ids(&before), ids(&after));
    assert!(after.iter().all(|rule| rule["confirmed"] == true), "{after:?}");
    let agent = scratch.agent();
    agent.bash("make wipe").is("deny", "Please don't run");
    agent.bash("make wipe --safe").passes();
    scratch.sh("rulebind review").says(0, "No rule of this project is a guess");
}

#[test]
fn one_rule_is_confirmed_without_the_others_of_its_sentence() {
    let scratch = Scratch::new(GUESSES, &[]);
    scratch
        .sh(&format!("rulebind review --yes {}", id_of(&scratch, "`make reset`")))
        .says(0, "1 confirmed");
    let agent = scratch.agent();
    agent.bash("make reset").is("deny", "[use-instead");
    agent.bash("make wipe").is("challenge", "[use-instead");
    scratch.sh("rulebind learn --prompt").says(0, "3? - Please don't run");
    scratch.sh("rulebind review no-such-rule").says(2, "is no rule or guard");
}

#[test]
fn personal_guesses_are_confirmed_into_the_users_own_lock() {
    let scratch = Scratch::new("", &[]);
    scratch.write("../home/.claude/CLAUDE.md", "Please don't run `make wipe`.\n");
    scratch
        .sh("rulebind review --yes")
        .says(0, "`rulebind review --user` also shows 1 guessed rule");
    scratch.sh("rulebind review --yes --user && test ! -e rulebind.lock").says(0, "1 confirmed");
    scratch.agent().bash("make wipe").is("deny", "[never-run");
}

#[test]
fn the_agent_cannot_review_for_the_user() {
    let scratch = Scratch::new(GUESSES, &[]);
    let agent = scratch.agent();
    agent.bash("rulebind review").passes();
    agent.bash("rulebind review --yes").is("ask", "[self-protection]");
    agent.bash("rulebind observe").is("ask", "[self-protection]");
}

#[test]
fn a_personal_rule_that_contradicts_the_projects_is_named() {
    let scratch = Scratch::new("Commit messages must follow Conventional Commits.\n", &[]);
    scratch.write(
        "../home/.claude/CLAUDE.md",
        "NEVER write commit subjects matching `^(feat|fix):`\n",
    );
    scratch.sh("rulebind review").says(0, "contradicts NEVER write commit subjects");
    scratch.sh("rulebind compile -n --explain").says(0, "contradicts NEVER write commit subjects");
}

#[test]
fn only_the_user_can_rest_their_personal_rules() {
    let scratch =
        Scratch::new("NEVER run `make reset`\n", &[("rulebind.toml", "mode = \"observe\"\n")]);
    scratch.write("../home/.claude/CLAUDE.md", "NEVER run `make wipe`\n");
    scratch.write(
        "rulebind.toml",
        &format!("mode = \"observe\"\nobserve = ['{}']\n", scratch.root.display()),
    );
    let agent = scratch.agent();
    agent.bash("make reset").passes();
    agent.bash("make wipe").is("deny", "[never-run");
    scratch.sh("rulebind doctor").says(1, "only your personal rules still block");
    scratch.write("rulebind.toml", "mode = \"enforce\"\n");
    scratch.sh("rulebind observe").says(0, "blocks nothing");
    agent.bash("make wipe && make reset && git push -f").passes();
    scratch.sh("rulebind observe --stop").says(0, "enforced again");
    agent.bash("make reset").is("deny", "[never-run");
}

#[cfg(unix)]
mod in_a_terminal {
    use super::*;

    /// Erases the draft of a sentence.
    fn erased() -> String {
        "\x7f".repeat(60)
    }

    #[test]
    fn each_rule_can_be_accepted_softened_edited_or_dropped() {
        let scratch = Scratch::new(GUESSES, &[]);
        let mut terminal = scratch.in_terminal(&["review"]);
        terminal
            .answer("Accept?", "d")
            .answer("[2/4]", "b")
            .answer("[1/4]", "y")
            .answer("[2/4]", "w");
        terminal
            .answer("[3/4]", "d")
            .answer("[4/4]", "e")
            .answer("Rule:", &format!("{}NEVER shout", erased()));
        terminal.answer(
            "no exact sentence",
            &format!("{}NEVER write `console.log` in `src/`", erased()),
        );
        assert!(terminal.ends().contains("1 confirmed, 1 softened, 1 edited and 1 dropped"));
        let agent = scratch.agent();
        agent.bash("make wipe").is("deny", "[use-instead");
        agent.bash("make reset").is_warned_by("use-instead");
        agent.write("vendor/a.js", "console.log(1);\n").passes();
        agent.write("src/a.js", "console.log(1);\n").is("deny", "Please never use `console.log`.");
    }

    #[test]
    fn an_exact_rule_is_reworded_in_its_file_or_softened_in_the_settings() {
        let scratch = Scratch::new("# Rules\r\n\r\n- NEVER run `make`\r\n", &[]);
        let mut terminal = scratch.in_terminal(&["review", &id_of(&scratch, "make")]);
        terminal.answer("Accept?", "e").answer("Rule:", "\x7f wipe`").ends();
        assert_eq!(scratch.read("CLAUDE.md"), "# Rules\r\n\r\n- NEVER run `make wipe`\r\n");
        let mut terminal =
            scratch.in_terminal(&["review", &id_of(&scratch, "make"), "read-before-edit"]);
        terminal.answer("Accept?", "u").answer("[2/2]", "d").ends();
        assert!(scratch.read("rulebind.toml").contains("read-before-edit = \"off\""));
        scratch.agent().bash("make wipe").is("ask", "[never-run");
    }

    #[test]
    fn quitting_or_an_interrupt_writes_nothing() {
        let scratch = Scratch::new(GUESSES, &[]);
        scratch.in_terminal(&["review"]).answer("Accept?", "y").answer("[2/4]", "q").ends();
        let mut terminal = scratch.in_terminal(&["review"]);
        terminal.answer("Accept?", "y").shows("[2/4]");
        terminal.interrupt_at("Accept?");
        assert_eq!(scratch.sh("git status --porcelain").out, "");
    }
}
