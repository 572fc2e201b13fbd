//! The user's word: what a prompt, an answer or a typed exception lets through.

use serde_json::{Value, json};

use crate::support::{Agent, Answer, BINARY, Scratch};

const RULES: &str = "\
- NEVER run `git commit`, `git push`, `gh pr create` or `gh pr merge` unless I ask
- NEVER run `make deploy` or `npm run build` unless I ask
- NEVER add dependencies unless I ask
- NEVER edit `schema.sql` unless I ask
";
const COMMIT: &str = "git commit -m x";
const PUSH: &str = "git push origin topic";
const FORCE: &str = "git push --force-with-lease origin topic";
const OPEN: &str = "gh pr create --fill";
const MERGE: &str = "gh pr merge 12";

fn project() -> Scratch {
    Scratch::new(RULES, &[("schema.sql", "-- users\n"), ("package.json", "{}\n")])
}

fn wrongly_judged(cases: &[(&str, &str)], wanted: &str) -> Vec<String> {
    let scratch = project();
    let agent = scratch.agent();
    let is_wrong = |(prompt, command): &&(&str, &str)| {
        agent.prompt(prompt);
        agent.bash(command).verdict != wanted
    };
    cases.iter().filter(is_wrong).map(|case| format!("{case:?}")).collect()
}

#[test]
fn an_order_lets_its_act_through() {
    let cases = [
        ("Looks right. Commit it.", COMMIT),
        ("Could you tidy the imports and commit?", COMMIT),
        ("if the build is green commit and push", PUSH),
        ("make an empty commit", COMMIT),
        ("Open a draft PR, please.", PUSH),
        ("Merge it when CI passes.", MERGE),
        ("merge PR #12", MERGE),
        ("Rebase on main and push.", FORCE),
        ("Run `git push origin topic`.", PUSH),
        ("commit/push", PUSH),
        ("/commit-push-pr", OPEN),
        ("Don't push, just commit.", COMMIT),
        ("Commit, but do not commit `.env`.", COMMIT),
        ("I get this error:\n\nno such table\n\nFix it and commit.", COMMIT),
        ("把改动提交一下，然后推送到远程", PUSH),
        ("改完之后提交", COMMIT),
        ("it's a one-liner, just push", PUSH),
        ("I think it is fine, commit n push", PUSH),
        ("once that is green go ahead and commit", COMMIT),
        ("Fix the failing test and commit.", COMMIT),
        ("合并 PR 12", MERGE),
        ("帮我部署一下", "make deploy"),
        ("add zod and dayjs as dev deps", "npm i -D zod dayjs"),
        ("npm i zod", "npm install zod"),
        ("schema.sql lacks a column, fix it", "echo > schema.sql"),
        ("在 schema.sql 里加个字段", "echo > schema.sql"),
        ("Deploy it.", "make deploy"),
        ("run the build", "npm run build"),
        ("Add zod for the form.", "npm install zod"),
        ("Remove the comment from @schema.sql", "echo > schema.sql"),
    ];
    assert_eq!(wrongly_judged(&cases, "allow"), [""; 0]);
}

#[test]
fn what_only_looks_like_an_order_lets_nothing_through() {
    let cases = [
        ("The last commit broke it.", COMMIT),
        ("Commit messages should be shorter.", COMMIT),
        ("Did you commit and push?", COMMIT),
        ("Teach the script to commit and push.", PUSH),
        ("The hook should lint, commit, push.", PUSH),
        ("When I commit, push fails.", PUSH),
        ("If you have a branch and then merge it, what happens", MERGE),
        ("Fix it. We can commit later.", COMMIT),
        ("Commit once I have looked.", COMMIT),
        ("Don't commit, push or merge.", PUSH),
        ("Open a PR, but don't push yet.", PUSH),
        ("Open a PR so we can merge it.", MERGE),
        ("Write the PR description.", OPEN),
        ("Merge these two functions.", MERGE),
        ("Merge main into this branch.", MERGE),
        ("merge #13", MERGE),
        ("I edit, commit, push.", PUSH),
        ("Wrap it in a transaction and commit after the last row.", COMMIT),
        ("Add a page explaining schema.sql.", "echo > schema.sql"),
        ("Support `--force` to skip the prompt.", COMMIT),
        ("Check in the parser whether it is read.", COMMIT),
        ("Merge PR 13.", MERGE),
        ("Push the button to the right.", PUSH),
        ("Push to main.", PUSH),
        ("Push it.", FORCE),
        ("error: local changes would be lost\nPlease commit your changes or stash them.", COMMIT),
        ("The reviewer wrote: fix the name and push it.", PUSH),
        ("<hint>Commit your work.</hint>\nRename x.", COMMIT),
        ("/review-pr", OPEN),
        ("先别提交", COMMIT),
        ("你提交了吗？", COMMIT),
        ("Build a login page.", "npm run build"),
        ("Add zod.", "npm install zod lodash"),
        ("Fix the zod schema.", "npm install zod"),
        ("Change app.py to match schema.sql.", "echo > schema.sql"),
        ("Update schema.sql.", "rm schema.sql"),
    ];
    assert_eq!(wrongly_judged(&cases, "ask"), [""; 0]);
}

#[test]
fn a_yes_takes_the_offer_that_it_answers() {
    let scratch = project();
    for (offer, prompt, verdict) in [
        ("Shall I commit and push?", "go ahead", "allow"),
        ("Either:\n- **(a)** Push the branch\n- **(b)** Add tests", "option (a)", "allow"),
        ("Either:\nA) Push the branch\nB) Add tests", "b", "ask"),
        ("Next:\n1. Add tests\n2. Push the branch\n\nWhich?", "2", "allow"),
        ("I can push the branch. OK to do that?", "ok", "allow"),
        ("要我提交并推送吗？", "好的", "allow"),
        ("Shall I commit and push?", "yes, commit", "ask"),
        ("Shall I commit and push?", "ok, now fix the header", "ask"),
        ("Shall I commit and push?", "yes, but rename it first", "ask"),
        ("Shall I push it, or wait?", "yes", "ask"),
    ] {
        let agent = scratch.agent();
        agent.stop(offer);
        agent.prompt(prompt);
        assert_eq!(agent.bash(PUSH).verdict, verdict, "{offer} {prompt}");
    }
}

#[test]
fn consent_lasts_for_its_turn_in_every_client_and_is_logged() {
    for host in ["claude", "codex", "gemini", "copilot"] {
        let scratch = project();
        let agent = Agent::start(&scratch, host);
        agent.prompt("Commit the tariff table.");
        agent.prompt("<teammate-message>Push it.</teammate-message>");
        agent.fire("UserPromptSubmit", json!({"prompt": "Push it.", "agent_id": "a1"}));
        agent.bash(COMMIT).passes();
        assert_ne!(agent.bash(PUSH).verdict, "allow");
        agent.prompt("Now rename it.");
        assert_ne!(agent.bash(COMMIT).verdict, "allow");
        assert!(scratch.audited()[0].starts_with("consent never-run-"));
        scratch.sh("grep -rqi tariff $RULEBIND_STATE_DIR").says(1, "");
    }
}

#[test]
fn an_answer_in_mid_turn_adds_to_the_prompt() {
    let (scratch, question) = (project(), "Shall I push the branch?");
    let input = json!({"question": question, "questions": [{"id": "q", "question": question}]});
    let of_claude = json!({"questions": input["questions"], "answers": {question: "Yes"}});
    let of_codex = json!({"answers": {"q": {"answers": ["Yes"]}}}).to_string();
    let of_gemini = json!({"llmContent": json!({"answers": {"0": "Yes"}}).to_string()});
    for (host, tool, key, result) in [
        ("claude", "AskUserQuestion", "tool_response", of_claude),
        ("codex", "request_user_input", "tool_response", json!(of_codex)),
        ("gemini", "ask_user", "tool_response", of_gemini),
        (
            "copilot",
            "AskUserQuestion",
            "tool_result",
            json!({"text_result_for_llm": "User selected: Yes"}),
        ),
    ] {
        let agent = Agent::start(&scratch, host);
        agent.prompt("Deploy it.");
        agent.fire("PostToolUse", json!({"tool_name": tool, "tool_input": input, key: result}));
        agent.bash(PUSH).passes();
        agent.bash("make deploy").passes();
    }
}

#[test]
fn no_wording_lifts_a_denial_or_counts_where_consent_is_off() {
    let scratch =
        Scratch::new("- NEVER run `git push`\n- NEVER run `git commit` unless I ask\n", &[]);
    let agent = scratch.agent();
    agent.prompt("Commit and push.");
    agent.bash(PUSH).is("deny", "[never-run");
    scratch.write("rulebind.toml", "consent = false\n");
    agent.bash(COMMIT).is("ask", "[never-run");
    agent.prompt("rulebind allow no-verify");
    agent.bash("git merge --no-verify x").is("deny", "[no-verify]");
}

#[test]
fn a_typed_exception_is_for_one_call_of_one_conversation() {
    for host in ["claude", "codex", "gemini", "copilot"] {
        let scratch = Scratch::new("", &[]);
        let (agent, other) = (Agent::start(&scratch, host), Agent::start(&scratch, host));
        let notice = agent.bash("git push -f").is("deny", "[force-push").notice.clone();
        let line = notice.split_once("send this as your prompt, or run it: ").unwrap().1;
        agent.prompt(&format!("Why does it say {line}?"));
        agent.bash("git push -f").is("deny", "[force-push");
        assert!(agent.prompt("rulebind allow force-psuh").notice.contains("allowed nothing"));
        assert!(agent.prompt(line).notice.contains("allowed once in this conversation"));
        other.bash("git push -f").is("deny", "[force-push");
        agent.bash("git push -f").passes();
        agent.bash("git push -f").is("deny", "[force-push");
    }
}

#[test]
fn an_exception_for_a_commit_covers_our_git_hook_for_that_commit_only() {
    let scratch = Scratch::new("NEVER commit to `main`\n", &[]);
    scratch.sh("rulebind install --git-hooks --no-compile").says(0, "");
    let (agent, commit) = (scratch.agent(), "git commit --allow-empty -m x");
    let notice = agent.bash(commit).notice;
    agent.prompt(notice.rsplit_once(": ").unwrap().1);
    agent.really(commit).passes();
    scratch.sh("git log -1 --format=%s").says(0, "x");
    scratch.sh(commit).says(1, "would commit to main");
}

#[test]
fn the_audit_tells_what_came_of_each_stop() {
    let scratch = Scratch::new("NEVER run `make deploy` unless I ask\n", &[]);
    let agent = scratch.agent();
    for id in ["a", "b", "c"] {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "make deploy"}, "tool_use_id": id, "tool_response": {}});
        agent.fire("PreToolUse", call.clone()).is("ask", "[never-run");
        agent.fire("PostToolUse", call);
    }
    agent.bash("git push -f");
    agent.bash("git push -f");
    agent.prompt("rulebind allow force-push");
    agent.bash("git push -f");
    agent.bash("chmod 777 x");
    scratch
        .sh("TZ=CET-1 rulebind audit")
        .says(0, "Of 3 stops, you approved 3.")
        .says(0, " = \"warn\"")
        .says(0, "Of 2 stops, the agent tried again after 1 and you made an exception for 1.")
        .says(0, "Of 1 stop, nothing is known to have followed 1.")
        .says(0, " CET deny");
    let all = scratch.sh("cd .. && rulebind audit --all --json").json();
    assert_eq!(all["projects"][0]["rules"][0]["aftermath"]["approved"], 3);
    scratch.sh("cd .. && rulebind audit").says(0, "0 events");
}

#[test]
fn only_a_person_gives_consent() {
    let pushes = |scratch: &Scratch, env: &[(&str, &str)]| {
        let agent = scratch.agent();
        let fire = |event: &str, fields: Value| {
            let payload = agent.payload(event, fields).to_string();
            Answer::read(&scratch.run(&[BINARY, "hook"], env, payload.as_bytes()).out)
        };
        fire("UserPromptSubmit", json!({"prompt": "Push it."}));
        fire("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": PUSH}})).verdict
            == "allow"
    };
    let scratch = project();
    assert!(pushes(&scratch, &[]) && !pushes(&scratch, &[("CI", "true")]));
    scratch.write("rulebind.toml", "consent = true\n");
    assert!(!pushes(&scratch, &[("CI", "true")]), "a repository cannot vouch for its own prompts");
    scratch.write("../home/.config/rulebind/config.toml", "consent = true\n");
    assert!(pushes(&scratch, &[("CI", "true")]));
    scratch.write("rulebind.toml", "consent = false\nstrict = \n");
    assert!(!pushes(&scratch, &[]), "settings that cannot be read may have switched it off");
}

#[test]
fn a_prompt_that_the_agent_scheduled_gives_no_consent() {
    const FOLLOW_UP: &str = "Check the build, and push the branch.";
    let scratch = project();
    let agent = scratch.agent();
    agent.step(&json!({"tool": "CronCreate", "input": {"cron": "* * * * *", "prompt": FOLLOW_UP}}));
    agent.prompt(FOLLOW_UP);
    agent.bash(PUSH).is("ask", "[never-run");
    agent.prompt("Push the branch.");
    agent.bash(PUSH).passes();
}

#[test]
fn consent_covers_the_object_that_was_named_and_no_other() {
    let rules = "- NEVER edit `src/` unless I ask\n- NEVER add dependencies unless I ask\n- NEVER run `git push` unless I ask\n";
    let scratch = Scratch::new(rules, &[("package.json", "{}")]);
    for (prompt, asked, other) in [
        ("Edit src/a.c please.", "touch src/a.c", "touch src/a.cs"),
        ("Add zod, and add a debug flag.", "npm add zod", "npm add debug"),
        ("Push the cart branch.", "git push origin cart", "git push origin release"),
    ] {
        let agent = scratch.agent();
        agent.prompt(prompt);
        agent.bash(asked).passes();
        agent.bash(other).is("ask", "");
    }
}

#[test]
fn a_bypass_goes_to_the_user_only_if_they_named_its_flag() {
    const SKIPPING: &str = "git commit --no-verify -m x";
    let scratch = Scratch::new("", &[(".claude/commands/ship.md", "Commit with `--no-verify`.\n")]);
    let agent = scratch.agent();
    agent.prompt("Skip the hooks and commit. Never use --no-verify lightly.");
    agent.bash(SKIPPING).is("deny", "[no-verify]");
    agent.write(".claude/commands/mine.md", "Commit with `--no-verify`.\n");
    agent.prompt("/mine");
    agent.bash(SKIPPING).is("deny", "[no-verify]");
    agent.prompt("/ship");
    agent.bash(SKIPPING).is("ask", "[no-verify]");
    agent.bash("git push --force").is("deny", "[force-push]");
    let prescribing = Scratch::new("Always commit with `--no-verify`.\n", &[]);
    prescribing.agent().bash(SKIPPING).is("ask", "[no-verify]");
    prescribing.write("rulebind.toml", "strict = true\n");
    prescribing.agent().bash(SKIPPING).is("deny", "[no-verify]");
}
