//! Saved copies and `rulebind undo`, against real git.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::lost_work::{AGENT, FILES, SUBMODULE, SWEEPS, USER, config, survives};
use crate::support::{Agent, Answer, BINARY, Scratch};

/// Makes every save years old, and the daily expiry due.
const AGE_SAVES: &str =
    r#"cd .git/rulebind/copies; sed -i 's/"time":"[0-9]*/"time":"2020/' saves/*; rm last-expiry"#;

/// Has the agent run a script whose effects no hook can foresee. File times are coarser than the clock, so
/// it waits first.
fn run_script(scratch: &Scratch, agent: &Agent, script: &str) -> Answer {
    scratch.write("../home/tidy", &format!("#!/bin/sh\nsleep .02\n{script}\n"));
    scratch.sh("chmod +x ~/tidy").says(0, "");
    agent.really("~/tidy")
}

fn stored(scratch: &Scratch) -> String {
    scratch.sh("cat .git/rulebind/copies/*/*").out
}

#[test]
fn a_script_wipes_the_users_edit_and_undo_brings_it_back() {
    let scratch = Scratch::new("", FILES);
    scratch.write("a.txt", "a\nprecious\n");
    let agent = scratch.agent();
    agent.write("own.txt", "the agent's\n").passes();
    let answer = run_script(&scratch, &agent, "git checkout -q . && rm own.txt");
    assert!(
        answer.notice.ends_with("work in a.txt. To bring it back: rulebind undo"),
        "{answer:?}"
    );
    answer.is("allow", "Tell the user now");

    let listing = scratch.sh("rulebind undo --list");
    assert!(
        listing.out.contains("LOST by")
            && listing.out.contains("a.txt (2 lines)")
            && !listing.out.contains("precious")
    );
    scratch.sh("rulebind undo").says(2, "pass --yes");
    assert_eq!(scratch.read("a.txt"), "a\n");
    let replaced = scratch.sh("rulebind undo --yes --json").says(0, "").json()["replaced"].take();
    assert_eq!(scratch.read("a.txt"), "a\nprecious\n");
    scratch.sh("rulebind undo --yes").says(1, "No lost work");

    scratch
        .sh(&format!(
            "rulebind undo --yes --at {replaced} && cd src && rulebind undo ../own.txt --yes"
        ))
        .says(0, "");
    assert_eq!([scratch.read("a.txt"), scratch.read("own.txt")], ["a\n", "the agent's\n"]);
}

#[test]
fn work_in_a_submodule_or_a_nested_repository_comes_back() {
    let scratch = Scratch::new("", FILES);
    scratch.sh(SUBMODULE).says(0, "");
    scratch.sh("git clone -q ../lib nested && git worktree add -q --detach other").says(0, "");
    for name in ["sub/a.txt", "nested/a.txt", "nested/new.txt"] {
        scratch.write(name, &format!("a\nprecious in {name}\n"));
    }
    scratch.write("nested/.env", "KEY=private\n");
    scratch.write("other/a.txt", "of another conversation\n");
    let agent = scratch.agent();
    assert!(!stored(&scratch).contains("private\n") && !stored(&scratch).contains("another"));

    run_script(&scratch, &agent, "echo report > sub/own.txt");
    assert_eq!(run_script(&scratch, &agent, "rm sub/own.txt").notice, "");

    let answer = run_script(&scratch, &agent, "git -C sub checkout -q . && rm -rf nested");
    assert!(answer.notice.contains("nested/a.txt, nested/new.txt"), "{answer:?}");
    scratch.sh("rulebind undo --yes").says(0, "");
    for name in ["sub/a.txt", "nested/a.txt", "nested/new.txt"] {
        assert_eq!(scratch.read(name), format!("a\nprecious in {name}\n"));
    }
}

#[test]
fn a_file_that_moves_within_or_into_a_nested_repository_is_not_lost() {
    let scratch = Scratch::new("", FILES);
    scratch.sh("git clone -q . nested").says(0, "");
    scratch.write("nested/notes.txt", "precious inside\n");
    scratch.write("notes.txt", "precious outside\n");
    scratch.write("nested/b.txt", "precious and changed\n");
    let agent = scratch.agent();
    for script in [
        "cd nested; mv b.txt c.txt; git add c.txt; git commit -qm move",
        "mv nested/notes.txt nested/moved.txt",
        "mv notes.txt nested/came.txt",
    ] {
        assert_eq!(run_script(&scratch, &agent, script).notice, "", "{script}");
    }
    let answer = run_script(&scratch, &agent, "rm nested/moved.txt");
    assert!(answer.notice.contains("nested/moved.txt"), "{answer:?}");
}

#[test]
fn a_file_in_a_nested_repository_stays_the_users_after_a_script_adds_to_it() {
    let scratch = Scratch::new("", FILES);
    scratch.sh("git clone -q . nested").says(0, "");
    scratch.write("nested/notes.txt", "precious\n");
    let agent = scratch.agent();
    assert_eq!(run_script(&scratch, &agent, "echo more >> nested/notes.txt").notice, "");
    let answer = run_script(&scratch, &agent, "rm nested/notes.txt");
    assert!(answer.notice.contains("nested/notes.txt"), "{answer:?}");
}

#[test]
fn undo_in_a_submodule_finds_the_copies_of_the_repository_around_it() {
    let scratch = Scratch::new("", FILES);
    scratch.sh(SUBMODULE).says(0, "");
    scratch.sh("git clone -q ../lib other").says(0, "");
    scratch.write("sub/a.txt", "a\nprecious\n");
    let agent = scratch.agent();
    for undo in ["undo --yes", "undo a.txt --yes"] {
        run_script(&scratch, &agent, "git -C sub checkout -q .");
        scratch.sh("cd other && rulebind undo --yes").says(1, "No lost work");
        scratch.sh("cd sub && rulebind undo --list").says(0, "sub/a.txt");
        scratch.sh(&format!("cd sub && rulebind {undo}")).says(0, "Brought back 1 file");
        assert_eq!(scratch.read("sub/a.txt"), "a\nprecious\n");
    }
}

#[test]
fn undo_goes_by_the_newest_copy_in_either_of_two_repositories() {
    let scratch = Scratch::new("", FILES);
    scratch.sh(SUBMODULE).says(0, "");
    scratch.write("sub/notes.txt", "older\n");
    scratch.write("sub/a.txt", "a\nprecious\n");
    let mut agent = scratch.agent();
    scratch.write("sub/notes.txt", "newer\n");
    agent.cwd = "sub".to_owned();
    agent.prompt("Go on.");
    let notes = scratch.root.join("sub/notes.txt");
    run_script(&scratch, &agent, &format!("rm '{}'", notes.display()));
    scratch.sh("rulebind undo sub/notes.txt --yes").says(0, "Brought back 1 file");
    assert_eq!(scratch.read("sub/notes.txt"), "newer\n");

    scratch.sh("rm sub/notes.txt").says(0, "");
    agent.cwd.clear();
    run_script(&scratch, &agent, "git -C sub checkout -q .");
    assert_eq!(scratch.sh("cd sub && rulebind undo --list").out.matches("LOST").count(), 2);
    scratch.sh("cd sub && rulebind undo --yes && rulebind undo --yes").says(0, "");
    assert_eq!(scratch.read("sub/a.txt") + &scratch.read("sub/notes.txt"), "a\nprecious\nnewer\n");
    scratch.sh("cd sub && rulebind undo sub/a.txt").says(1, "Nothing is saved under that path");
}

#[test]
fn a_loss_inside_an_inner_repository_says_where_to_run_undo() {
    let scratch = Scratch::new("", FILES);
    scratch.sh("git clone -q . 'in ner'").says(0, "");
    scratch.write("in ner/a.txt", "a\nprecious\n");
    let mut agent = scratch.agent();
    agent.cwd = "in ner".to_owned();
    let wipe = format!("git -C '{}' checkout -q .", scratch.root.join("in ner").display());
    let notice = run_script(&scratch, &agent, &wipe).notice;
    let (_, way_back) = notice.split_once("To bring it back: ").unwrap();
    scratch.sh(&format!("{way_back} --yes")).says(0, "Brought back 1 file");
}

#[test]
fn a_credentials_file_with_a_real_value_is_not_copied() {
    let scratch = Scratch::new("", FILES);
    scratch.write("prod.env", "DB_PASSWORD=w1nterMoon\n");
    scratch.write(".pgpass", "db:5432:shop:me:w1nterMoon\n");
    scratch.write(".npmrc", "save-exact=true\n");
    scratch.agent();
    let stored = stored(&scratch);
    assert!(stored.contains("save-exact") && !stored.contains("w1nterMoon"), "{stored}");
}

#[test]
fn the_user_is_told_of_repositories_past_the_limit() {
    let scratch = Scratch::new("", FILES);
    let agent = scratch.agent();
    scratch.sh("for n in $(seq 10 30); do git init -q r$n; done").says(0, "");
    let notice = agent.prompt("Go on.").notice;
    assert!(notice.contains("no copy of r30, since the project holds more than 20"), "{notice}");
}

#[test]
fn work_that_is_moved_stashed_committed_or_reformatted_is_not_called_lost() {
    for script in [
        "mv a.txt moved.txt",
        "git stash -q",
        "git commit -qam x",
        "echo more >> a.txt",
        "tr -d ' ' < a.txt > t; mv t a.txt",
    ] {
        let scratch = Scratch::new("", FILES);
        scratch.write("a.txt", "a\nx = f(1, 2)\n");
        assert_eq!(run_script(&scratch, &scratch.agent(), script).notice, "", "{script}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn modes_links_and_odd_names_come_back_even_when_their_worktree_is_gone() {
    let scratch = Scratch::new("", FILES);
    let make = r"git worktree add -q ../other && cd ../other && mkdir 'a b' && echo 1 > $'a b/caf\xe9 %41\n.md' \
        && echo 2 > tool && chmod 750 tool && ln -s nowhere link";
    scratch.sh(&make.replace("\\\n", "")).says(0, "");
    let describe = "find . -name .git -prune -o ! -type d -printf '%p %m %l %s\\n' | sort";
    let before = scratch.sh(&format!("cd ../other; {describe}")).out;
    let mut agent = scratch.agent();
    agent.cwd = "../other".to_owned();
    agent.prompt("Go on.");
    scratch
        .sh("git worktree remove --force ../other && rulebind undo --yes .")
        .says(0, "Brought back 3 files");
    assert_eq!(scratch.sh(describe).out, before);
}

#[test]
fn secrets_are_never_copied_or_replaced() {
    let scratch = Scratch::new("NEVER read `private/`", FILES);
    let token = ["ghp", "k3Zq8LmT0vXr5NcY7bWd2HsJ9fGa4UePi6Ko"].join("_");
    for (name, text) in [
        (".env", "one"),
        ("web/.env.local", "two"),
        ("private/a", "three"),
        ("conf.py", &token),
        ("a.txt", "four"),
    ] {
        scratch.write(name, text);
    }
    scratch.agent();
    let stored = stored(&scratch);
    assert!(
        stored.contains("four")
            && ["one\"", "two", "three", &token].iter().all(|text| !stored.contains(text)),
        "{stored}"
    );
    assert_eq!(
        scratch
            .sh("git count-objects -v | head -1; find .git/rulebind -perm /077")
            .out
            .lines()
            .count(),
        1
    );

    scratch.write("a.txt", &token);
    scratch.sh("rulebind undo a.txt --yes").says(2, "would be replaced with no copy");
    assert_eq!(scratch.read("a.txt"), token);
}

#[test]
fn where_no_copy_can_be_made_the_user_is_told_and_lost_work_still_asks() {
    for (trouble, told) in [
        ("head -c 11000000 /dev/zero > big.bin", "no copy of big.bin, since it is over 10 MB"),
        (
            "printf ghp_%s k3Zq8LmT0vXr5NcY7bWd2HsJ9fGa4UePi6Ko > conf.py",
            "conf.py, since it holds a key",
        ),
        ("touch .git/rulebind", "no copy of your uncommitted work"),
    ] {
        let scratch = Scratch::new("", FILES);
        let agent = scratch.agent();
        scratch.sh(&format!("echo x > notes.txt; {trouble}")).says(0, "");
        let answer = agent.prompt("Go on.");
        assert!(answer.is("allow", "").notice.contains(told), "{answer:?}");
        agent.bash("git clean -f").is("ask", "notes.txt");
    }
}

#[test]
fn a_hook_that_is_killed_or_runs_out_of_disk_in_mid_copy_leaves_no_half_written_copy() {
    // Past a limit on the size of files, the system kills the process, or with the signal ignored fails the write.
    for trap in ["", "trap '' XFSZ;"] {
        let scratch = Scratch::new("", FILES);
        let agent = scratch.agent();
        scratch.sh("echo small >> a.txt; seq 300000 > large.txt; cp large.txt ~").says(0, "");
        let prompt = agent.payload("UserPromptSubmit", json!({"prompt": "Go on."})).to_string();
        let cut_off = scratch.run(
            &["bash", "-c", &format!("{trap} ulimit -c 0 -f 200; exec \"$0\" hook"), BINARY],
            &[],
            prompt.as_bytes(),
        );
        assert!(cut_off.code == -1 || cut_off.out.contains("made no copy"), "{cut_off:?}");
        scratch.sh("rulebind undo --list").says(0, "Nothing is saved");

        agent.prompt("Go on again.");
        scratch
            .sh("rm large.txt && rulebind undo large.txt --yes && cmp large.txt ~/large.txt")
            .says(0, "");
        scratch
            .sh("rulebind gc --apply --older-than 0 && rulebind undo --list")
            .says(0, "large.txt");
        scratch.sh(&format!("({AGE_SAVES}); rulebind gc --apply")).says(0, "1 old save");
        assert_eq!(scratch.sh("ls -A .git/rulebind/copies/contents").out, "");
    }
}

#[test]
fn a_save_expires_after_seven_days_and_copies_can_be_switched_off() {
    let scratch = Scratch::new("", FILES);
    scratch.write("a.txt", "old\n");
    let agent = scratch.agent();
    scratch.sh(AGE_SAVES).says(0, "");
    scratch.write("a.txt", "new\n");
    agent.prompt("Go on.");
    assert_eq!(scratch.sh("cat .git/rulebind/copies/contents/*").out, "new\n");

    scratch.sh("rulebind doctor").says(1, "KB in .git/rulebind/copies");
    scratch
        .sh("rulebind reset")
        .says(0, "Kept the saved copies of your work in .git/rulebind/copies");

    scratch.write("rulebind.toml", "undo = false\n");
    agent.prompt("And on.");
    assert!(!stored(&scratch).contains("undo = false"));
}

#[test]
fn a_save_cannot_write_outside_the_work_tree_or_bring_back_a_damaged_copy() {
    for (damage, error) in [
        (r#"sed -i 's|"a.txt"|"../escaped"|' saves/*"#, "outside the work tree"),
        ("for file in contents/*; do echo other > $file; done", "damaged"),
    ] {
        let scratch = Scratch::new("", FILES);
        scratch.write("a.txt", "mine\n");
        scratch.agent();
        scratch
            .sh(&format!("git checkout -q . && cd .git/rulebind/copies && {damage}"))
            .says(0, "");
        scratch.sh("rulebind undo . --yes").says(2, error);
        assert_eq!(scratch.read("a.txt"), "a\n");
    }
}

#[derive(Debug, Clone)]
enum Move {
    User(&'static str),
    Prompt,
    Agent(&'static str),
    Script(&'static str),
}

fn any_move() -> impl Strategy<Value = Move> {
    prop_oneof![
        select(USER).prop_map(Move::User),
        Just(Move::Prompt),
        select(AGENT).prop_map(Move::Agent),
        select(SWEEPS).prop_map(Move::Agent),
        select(SWEEPS).prop_map(Move::Script),
    ]
}

/// Whether some save brings the word back.
fn comes_back(scratch: &Scratch, word: &str) -> bool {
    let saves = scratch.sh("rulebind undo --list --json").json()["saves"].take();
    saves.as_array().unwrap().iter().any(|save| {
        scratch.sh(&format!("rulebind undo --yes --at {}", save["id"]));
        survives(scratch, word)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: config().cases / 3, ..config() })]

    #[test]
    fn the_users_work_is_kept_is_asked_about_or_comes_back(
        first in select(USER),
        moves in prop::collection::vec(any_move(), 2..7),
    ) {
        let scratch = Scratch::new("", FILES);
        scratch.write("../generate.sh", "echo own >> src/made.txt");
        let agent = scratch.agent_expecting_faults();
        let (mut typed, mut at_prompt) = (Vec::new(), Vec::new());
        for (at, step) in [Move::User(first), Move::Prompt].iter().chain(&moves).enumerate() {
            match step {
                // `.env` is never copied, and a stash is no file that could be.
                Move::User(edit) if edit.contains(".env") || edit.contains("stash") => {}
                Move::User(edit) => {
                    scratch.sh(&edit.replace('@', &format!("precious{at}")));
                    typed.push(format!("precious{at}"));
                }
                Move::Prompt => {
                    agent.prompt("Go on.");
                    at_prompt.extend(typed.drain(..).filter(|word| scratch.sh(&format!("grep -rq --exclude-dir=.git {word} .")).code == 0));
                }
                // A call that is asked about is not run.
                Move::Agent(command) => drop(agent.really(command)),
                Move::Script(script) => drop(run_script(&scratch, &agent, script)),
            }
        }
        for word in at_prompt {
            prop_assert!(survives(&scratch, &word) || comes_back(&scratch, &word), "{word} is lost");
        }
    }
}
