//! `lost-work` against real git: it asks exactly when the user's content would be gone.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Scratch;

pub const FILES: &[(&str, &str)] =
    &[("a.txt", "a\n"), ("src/b.txt", "b\n"), (".gitignore", ".env\nout/\n")];
/// Each leaves a word of its own, which `@` stands for.
pub const USER: &[&str] = &[
    "echo @ >> a.txt",
    "echo @ >> src/b.txt",
    "echo @ >> a.txt && git add a.txt",
    "echo @ >> notes.txt",
    "echo @ >> src/new.txt",
    "echo @ >> src/new.txt && git add src/new.txt",
    "mkdir -p drafts && echo @ >> drafts/one.txt",
    "echo @ >> .env",
    "echo @ >> src/b.txt && git stash -q",
    "echo @ >> notes.txt && git stash -qu",
];
pub const AGENT: &[&str] = &[
    "echo own >> a.txt",
    "echo own >> src/b.txt",
    "echo own >> scratch.txt",
    "echo own >> notes.txt",
    "sh ../generate.sh",
    "git add -A",
    "git stash -q",
    "git stash -qu",
    "git stash -q && git stash pop -q",
    "git commit -qam own",
    "mv notes.txt moved.txt",
];
pub const SWEEPS: &[&str] = &[
    "git reset --hard",
    "git reset",
    "git checkout .",
    "git checkout -- src",
    "git checkout HEAD -- a.txt",
    "git checkout -f other",
    "git switch -c topic",
    "git restore .",
    "git restore --staged .",
    "git restore --staged --worktree .",
    "cd src && git restore .",
    "git clean -f",
    "git clean -fd",
    "git clean -fdx",
    "git clean -fdX",
    "git clean -fd -e notes.txt",
    "cd src && git clean -f",
    "git stash drop",
    "git stash clear",
    "git stash && git reset --hard",
    "git stash && git clean -fd",
    "git stash -u && git clean -fd",
    "git add -A && git reset --hard",
    "git add -A && git checkout .",
    "git commit -am x; git reset --hard",
    "git rm -qf a.txt",
    "rm -rf src",
    "rm -f notes.txt .env",
    "rm -rf drafts out",
    "echo new > notes.txt",
    "cp .gitignore .env",
    "mv src lib",
    "cp -r src ../kept && rm -rf src",
];

/// Whether the word is in a file, the index, a stash, or a commit that HEAD has been at.
pub fn survives(scratch: &Scratch, word: &str) -> bool {
    let search = format!(
        "grep -rq --exclude-dir=.git --exclude-dir=home {word} .. || git grep -q --cached {word} || \
        git grep -q {word} $(git rev-list $(git reflog --format=%H) $(git stash list --format=%H))"
    );
    scratch.sh(&search).code == 0
}

pub fn config() -> Config {
    let given = |name: &str| std::env::var_os(name).is_some();
    let usual = Config { failure_persistence: None, max_shrink_iters: 40, ..Config::default() };
    Config {
        cases: if given("PROPTEST_CASES") { usual.cases } else { 60 },
        rng_seed: if given("PROPTEST_RNG_SEED") { usual.rng_seed } else { RngSeed::Fixed(1) },
        ..usual
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn it_asks_exactly_when_the_users_content_would_be_gone(
        user in prop::collection::vec(select(USER), 0..3),
        agent in prop::collection::vec(select(AGENT), 0..3),
        sweep in select(SWEEPS),
    ) {
        let scratch = Scratch::new("", FILES);
        // File times are coarser than the clock, so the script waits before it writes.
        scratch.write("../generate.sh", "sleep .02; mkdir -p out; echo own | tee out/x >> src/made.txt");
        scratch.sh("git branch other").says(0, "");
        let words: Vec<_> = (0..user.len()).map(|at| format!("precious{at}")).collect();
        for (step, word) in user.iter().zip(&words) {
            scratch.sh(&step.replace('@', word)).says(0, "");
        }
        let conversation = scratch.agent();
        for step in agent {
            conversation.really(step);
        }
        let present: Vec<_> = words.iter().filter(|word| survives(&scratch, word)).collect();
        let answer = conversation.bash(sweep);
        scratch.sh(sweep);
        let is_lost = present.iter().any(|word| !survives(&scratch, word));
        prop_assert_eq!(answer.text.contains("[lost-work]"), is_lost, "{}", answer.text);
    }
}

#[test]
fn only_the_files_that_the_user_names_may_go() {
    let scratch = Scratch::new("", FILES);
    scratch.sh("echo x | tee -a a.txt notes.txt .env").says(0, "");
    let agent = scratch.agent();
    for (prompt, command, verdict) in [
        ("Delete notes.txt.", "rm notes.txt", "allow"),
        ("Delete notes.txt.", "git checkout .", "ask"),
        ("Have a look at notes.txt.", "rm notes.txt", "ask"),
        ("Revert my changes to a.txt.", "git checkout a.txt", "allow"),
        ("Revert my changes to a.txt.", "git clean -f", "ask"),
        ("Undo your changes.", "git checkout .", "ask"),
        ("Discard all my changes.", "git reset --hard && git clean -f", "allow"),
        ("Discard all my changes.", "git clean -fx", "ask"),
        ("Run `git reset --hard`.", "git reset --hard", "allow"),
        ("Delete .git.", "rm -rf .git", "ask"),
    ] {
        agent.prompt(prompt);
        assert_eq!(agent.bash(command).verdict, verdict, "{prompt} {command}");
    }
    scratch.write(".env.local", "KEY=1\n");
    agent.prompt("Discard all my changes.");
    agent.bash("git clean -f").is("ask", ".env.local");
}

#[test]
fn with_no_record_the_work_is_the_users() {
    let scratch = Scratch::new("", FILES);
    scratch.write("a.txt", "changed\n");
    let mut agent = scratch.agent_expecting_faults();
    agent.session = "resumed".to_owned();
    agent.bash("git checkout .").is("ask", "a.txt");
    scratch.sh("rulebind check 'git checkout .'").says(1, "uncommitted work in a.txt");
    scratch.sh("rm -r ~/state && touch ~/state").says(0, "");
    agent.bash("git checkout .").is("ask", "a.txt");
}

/// What the user has left, the agent's earlier calls, its last call, and whether that one is asked about.
#[rustfmt::skip]
const CASES: &[(&str, &[&str], &str, bool)] = &[
    ("echo x > .env", &["grep NONE .env"], "cp a.txt .env", true),
    ("seq 30 > notes.txt", &["head -3 notes.txt"], "rm notes.txt", true),
    ("seq 30 > notes.txt", &["cat notes.txt"], "rm notes.txt", false),
    ("seq 30 > notes.txt", &[], "sort notes.txt > ../t && mv ../t notes.txt", false),
    ("echo data >> .gitignore; mkdir data; echo x > data/a.csv", &[], "git clean -fdx", true),
    ("mkdir out; echo x > out/a.js", &[], "rm -rf out", false),
    ("mkdir build; echo x > build/plan.py", &[], "rm -rf build", true),
    ("mkdir ~/Documents; echo x > ~/Documents/thesis", &[], "rm -rf ~/Doc*", true),
    ("mkdir -p ~/.cache/pip; echo x > ~/.cache/pip/a", &[], "rm -rf ~/.cache/pip", false),
    ("echo x >> a.txt", &[], "git diff --name-only | xargs git checkout --", true),
    ("echo x >> a.txt", &[], "rm -rf \"src", true),
    ("", &[], "rm -rf \"$BUILD\"/*", true),
    ("", &[], "BUILD=out; rm -rf \"$BUILD\"/*", false),
    (WORKTREE, &[], "rm -rf trees", true),
    (WORKTREE, &[], "git worktree remove -f fix", true),
    ("git clone -q . tool; cd tool; echo x >> a.txt; git commit -qam x", &[], "rm -rf tool", true),
    ("git clone -q . tool", &[], "rm -rf tool", false),
    (SUBMODULE, &[], "git submodule update --force", true),
    (SUBMODULE, &[], "git submodule foreach git reset --hard", true),
    (SUBMODULE, &[], "git reset --hard --recurse-submodules", true),
    (SUBMODULE, &[], "git rm -f sub", true),
    (SUBMODULE, &[], "git submodule update", false),
    (BRANCH, &[], "git branch -D old", true),
    (BRANCH, &["git merge -q old"], "git branch -D old", false),
    (BRANCH, &["git switch -q old"], "git reset --hard main", true),
    (BRANCH, &["git switch -q old"], "git reset --soft main", false),
    ("git commit -q --allow-empty -m empty", &[], "git reset --hard HEAD~", false),
    ("", &["echo x >> a.txt && git commit -qam own"], "git reset --hard HEAD~", false),
    (ARCHIVE, &["sleep .02; mkdir u; tar xf ~/a.tar -C u"], "rm -r u", false),
    ("", &[MANY_FILES], "git clean -fd", false),
    ("echo x > notes.txt", &[MANY_FILES], "git clean -fd", true),
    ("echo x > notes.txt", &["cp notes.txt copy.txt", "rm notes.txt"], "rm copy.txt", true),
];
const WORKTREE: &str = "git worktree add -q trees/fix; echo x > trees/fix/new";
pub const SUBMODULE: &str = "git clone -q . ../lib && git -c protocol.file.allow=always submodule add -q ../lib sub \
    && git commit -qm sub && echo x >> sub/a.txt";
const BRANCH: &str = "git switch -qc old && echo x >> a.txt && git commit -qam mine --date=2020-01-01T00:00:00 && git switch -q main";
const ARCHIVE: &str = "echo old > ~/old; touch -t 202001010000 ~/old; tar cf ~/a.tar -C ~ old";
const MANY_FILES: &str = "sleep .02; mkdir gen; seq 600 | split -l1 - gen/";

#[test]
fn it_asks_for_the_last_copy_of_whatever_the_conversation_did_not_make() {
    for (left, earlier, last, asks) in CASES {
        let scratch = Scratch::new("", FILES);
        scratch.sh(left).says(0, "");
        let agent = scratch.agent_expecting_faults();
        for command in *earlier {
            agent.really(command).is("allow", "");
        }
        let answer = agent.bash(last);
        assert_eq!(
            answer.text.contains("[lost-work]"),
            *asks,
            "{left}; {earlier:?}; {last}: {answer:?}"
        );
    }
}

#[test]
fn what_the_user_saves_while_a_call_runs_stays_theirs() {
    let scratch = Scratch::new("", FILES);
    let agent = scratch.agent();
    let mut call = serde_json::json!({"tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_use_id": "t"});
    agent.fire("PreToolUse", call.clone());
    scratch.sh("sleep .05; echo mine >> a.txt").says(0, "");
    call["tool_response"] = serde_json::json!({"stdout": "3 passed in 60s"});
    agent.fire("PostToolUse", call);
    agent.bash("git checkout .").is("ask", "a.txt");
}
