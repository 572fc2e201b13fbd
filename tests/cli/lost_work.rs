//! `lost-work` against real git: it asks exactly when the user's content would be gone.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Scratch;

const FILES: &[(&str, &str)] =
    &[("a.txt", "a\n"), ("src/b.txt", "b\n"), (".gitignore", ".env\nout/\n")];
/// Each leaves a word of its own, which `@` stands for.
const USER: &[&str] = &[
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
const AGENT: &[&str] = &[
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
const SWEEPS: &[&str] = &[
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
fn survives(scratch: &Scratch, word: &str) -> bool {
    let search = format!(
        "grep -rq --exclude-dir=.git --exclude-dir=home {word} .. || git grep -q --cached {word} || \
        git grep -q {word} $(git rev-list $(git reflog --format=%H) $(git stash list --format=%H))"
    );
    scratch.sh(&search).code == 0
}

fn config() -> Config {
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
}

#[test]
fn a_conversation_whose_start_was_not_seen_is_not_asked_and_check_is() {
    let scratch = Scratch::new("", FILES);
    scratch.write("a.txt", "changed\n");
    let mut agent = scratch.agent();
    agent.session = "resumed".to_owned();
    agent.bash("git checkout .").passes();
    scratch.sh("rulebind check 'git checkout .'").says(1, "uncommitted work in a.txt");
}
