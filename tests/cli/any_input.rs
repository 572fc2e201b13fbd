//! Seeded property tests. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn those at the end into fuzzers.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rulebind::effect::{Act, trace};
use rulebind::event::{Dialect, Tool};
use rulebind::repo::World;

use crate::support::Scratch;

pub fn seeded(cases: u32) -> Config {
    let given = Config::default();
    let rng_seed =
        if given.rng_seed == RngSeed::Random { RngSeed::Fixed(7) } else { given.rng_seed };
    Config { cases, rng_seed, failure_persistence: None, ..given }
}

const FILES: &[&str] =
    &["a.txt", "b.log", ".env", "src/c.txt", "src/d.log", "src/deep/e f.txt", "docs/文.md"];
const ADDS: &[&str] = &[
    "-A",
    ".",
    "-u",
    "-f .",
    "src",
    "'*.txt'",
    "-A src",
    "-u src",
    ". ':!src'",
    "-f src",
    "':/src'",
    "src/*.txt",
    "-A ':(exclude)*.md'",
];
const WRAPPERS: &[&str] = &[
    "env A=1 @",
    "sudo -u me @",
    "timeout 5 @",
    "bash -c #",
    "eval #",
    "( @ )",
    "if true; then @; fi",
    "echo $( @ )",
    "for i in 1; do @; done",
    "ls | xargs sh -c #",
    "find . -maxdepth 0 -exec sh -c # ';'",
    "sh <<< #",
];
const QUOTINGS: &[&str] = &[
    "echo #",
    "git commit -m #",
    "grep -n # a.txt",
    "cat <<'END'\n@\nEND",
    "x=#",
    "printf %s # > notes",
];

fn fill(template: &str, command: &str) -> String {
    let is_compound = command.contains([';', '(', '|', '<']) || command.starts_with("eval");
    let quoted = format!("'{}'", command.replace('\'', "'\\''"));
    match template.strip_suffix('@') {
        Some(prefix) if is_compound => format!("{prefix}sh -c {quoted}"),
        _ if template.contains('@') => template.replace('@', command),
        _ => template.replace('#', &quoted),
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn we_predict_what_git_stages(states in prop::collection::vec(0..5u8, FILES.len()), add in select(ADDS), dir in select(&[".", "src"][..]), written in select(FILES)) {
        let tracked: Vec<_> = FILES.iter().zip(&states).filter(|(_, state)| **state < 3).map(|(name, _)| (*name, "old\n")).collect();
        let scratch = Scratch::new("", &[&tracked[..], &[("src/deep/keep", ""), ("docs/keep", "")]].concat());
        scratch.write(".git/info/exclude", "*.log\n");
        for (name, state) in FILES.iter().zip(&states) {
            match state {
                1 | 3 => scratch.write(name, "changed\n"),
                2 => std::fs::remove_file(scratch.root.join(name)).unwrap(),
                _ => {}
            }
        }
        let command = format!("echo more >> '{written}'; cd {dir}; git add {add}");
        let effects = trace(&Tool::bash(command.clone()), &scratch.root, &World::live()).effects;
        let staged = effects.into_iter().filter_map(|effect| if let Act::Stage { paths, .. } = effect.act { Some(paths) } else { None });
        let predicted: BTreeSet<_> = staged.flatten().collect();
        scratch.sh(&command);
        let names = scratch.sh("git diff --cached --name-only --no-renames --diff-filter=d -z").out;
        prop_assert_eq!(predicted, names.split_terminator('\0').map(|name| scratch.root.join(name)).collect::<BTreeSet<_>>(), "{}", command);
    }

    #[test]
    fn wrapping_keeps_a_command_denied_and_quoting_keeps_it_allowed(wrappers in prop::collection::vec(select(WRAPPERS), 1..4), quoting in select(QUOTINGS)) {
        let scratch = Scratch::folder(&[("CLAUDE.md", "NEVER run `rm -rf`\n")]);
        let wrapped = wrappers.iter().fold("rm -fr build".to_owned(), |command, wrapper| fill(wrapper, &command));
        let check = |command: &str| scratch.run(&[crate::support::BINARY, "check", command], &[], b"").code;
        prop_assert_eq!(check(&wrapped), 1, "{}", wrapped);
        prop_assert_eq!(check(&fill(quoting, &wrapped)), 0, "{}", fill(quoting, &wrapped));
    }
}

/// Pieces that mean something to the readers of prose, commands, patches and output.
const PIECES: &str = "never¦do not¦always¦run¦use¦edit¦commit¦before¦after¦unless¦instead \
        of¦in¦or¦and¦without \
        running¦until¦passes¦leave¦alone¦suppress¦with¦not¦keep¦files¦under¦20¦lines¦it¦no¦be¦to¦`a.py`¦`npm \
        test`¦`--x`¦`¦禁止¦提交前¦。¦é¦🚀¦❌¦<!-- rulebind:¦-->¦\n- ¦\n\n¦\n# \
        ¦|¦:¦,¦.¦(¦)¦git¦add¦push¦-m¦-C¦sed -i¦s/a/b/¦find¦-exec¦xargs¦-I¦cat¦cd¦python \
        -c¦open(¦'¦\"¦$(¦${¦$((¦{¦}¦[¦]¦;¦&&¦||¦>¦<<E\n¦\nE\n¦\\¦$x¦x=¦*¦for x \
        in¦do¦done¦if¦then¦fi¦case¦esac¦bash -c¦patch¦printf¦*** Update File: a¦\n@@¦\n+¦\n--- \
        a/¦\n+++ b/¦Done¦fixed¦tests¦pass¦通过¦应该¦should¦a.py:9¦Updated¦```¦3 passed¦Ran 2 \
        tests in¦OK¦Tests:¦4294967295¦failed";
const SENTENCE_PIECES: &str = "NEVER¦ALWAYS¦run¦edit¦read¦write¦commit¦push¦create¦add¦use¦change¦keep¦discard¦\
    lines matching¦commit subjects matching¦dependencies¦secrets¦files¦under¦20¦99999999999999999999¦lines¦to¦in¦from¦\
    on branch¦with¦without¦before¦after¦editing¦except¦unless I ask¦when¦instead of¦or¦and¦,¦.¦(warn)¦(¦`¦``¦`a.py`¦\
    `git push -f`¦`src/**/*.{a,b}`¦`[`¦`(a*)*\\1`¦`a{99999}`¦`'`¦` `¦é¦文";
const POWERSHELL_PIECES: &str = "gci¦rm¦gc¦sc¦cp¦ren¦ni¦sls¦cd¦iex¦%¦?¦select¦Start-Process¦git¦cmd /c¦pwsh -c¦\
    -Path¦-r¦\
    -WhatIf:¦-First¦a¦..\\b¦*¦C:¦文¦~¦$x¦$x =¦$_¦$env:¦$?¦@x¦${¦$(¦@(¦@{¦(¦)¦{¦}¦{ $x }¦(1)¦[¦]¦[IO.File]::Delete¦.¦\
    .Replace¦,¦;¦\
    |¦&¦&&¦||¦>¦2>&1¦'¦\"¦'a'¦\"$x\"¦`¦@'\n¦\n'@¦@\"\n¦\n\"@¦\n¦#¦<#¦--%¦^¦-replace¦-f¦-eq¦-not¦+¦if¦else¦foreach¦\
    in¦function¦\
    param¦try¦catch¦switch¦exit¦return";
const PROMPT_PIECES: &str = "commit¦push¦merge¦delete¦revert¦force¦don't¦not¦yet¦and¦then¦but¦if¦after¦please¦can you¦\
    yes¦no¦ok¦it¦this¦to¦main¦PR¦#12¦1¦2.¦skip¦the¦tests¦hooks¦Shall I¦Want me to¦or¦rulebind allow¦--once¦--for¦\
    9999999999d¦\
    /commit¦`¦```¦`git push`¦\"¦“¦'¦’¦> ¦\n¦\n- ¦<a>¦</a>¦<¦?¦.¦,¦:¦;¦—¦(¦)¦提交¦推送¦别¦先¦把¦吗¦。¦？¦İ¦🚀";
const ANSWER_PIECES: &str = "{\"statements\":[¦{\"file\":\"a\",\"line\":¦1¦-1¦1e999¦,\"rules\":[¦\"NEVER run `a`\"¦]}¦\
    ,¦{¦}¦[¦]¦\"¦\\¦\\ud800¦null¦```json\n¦文";
const LOCK_PIECES: &str = "\n[[statement]]\nfile = 'a'\ntext = 'b'\nrules = [¦'NEVER run `a`'¦'NEVER 文'¦''¦]\n¦,¦\
    \n[asked]\n¦a = ¦code = [¦under = ¦version = 2¦\"¦'''¦\r\n¦#¦\u{feff}¦{¦}¦1";

const CHECK_PIECES: &str = "\n[checks.lint]\n¦\n[checks.'é b']\n¦\n[checks]\n¦\n[[checks.test]]\n¦run = 'a b'\n¦run = ¦kind = ¦\
    kind = ['test', 'Lint']\n¦dir = ¦dir = './a//b/'\n¦paths = ¦paths = './{a,b}/**'\n¦when = 'push'\n¦timeout = ¦timeout = '90s'\n¦\
    '9999999999d'\n¦'-1s'\n¦'..'\n¦'C:\\a'\n¦''\n¦[]\n¦5\n¦\"\\u0000\"\n¦\"\"\"a\r\nb\"\"\"\n¦{¦}¦#¦\r\n";
#[cfg(unix)]
const NAME_PIECES: &str = "a¦..¦.¦/¦%2F¦%2e%2e¦%¦%ff¦%00¦.git¦.GIT¦\\¦é¦/etc¦link";

/// Such pieces in any order.
fn soup(pieces: &'static str) -> impl Strategy<Value = String> {
    let piece = select(pieces.split('¦').collect::<Vec<_>>());
    prop::collection::vec((piece, select(&[" ", " ", ""][..])), 0..40)
        .prop_map(|pieces| pieces.into_iter().flat_map(<[_; 2]>::from).collect())
}

fn survives_any_text(read: impl Fn(String)) {
    survives(PIECES, read);
}

fn survives(pieces: &'static str, read: impl Fn(String)) {
    let mut runner = proptest::test_runner::TestRunner::new(seeded(Config::default().cases * 4));
    let outcome = runner.run(&soup(pieces), |text| {
        read(text);
        Ok(())
    });
    outcome.unwrap();
}

fn follow(tool: Tool) {
    let world = World::unknown();
    for (_, write) in trace(&tool, "/project".as_ref(), &world).writes() {
        write.texts(&world);
    }
}

#[test]
fn no_text_faults_the_prose_reader() {
    survives_any_text(|text| drop(rulebind::prose::compile(&text)));
}

#[test]
fn no_text_faults_the_shell_reader() {
    survives_any_text(|text| follow(Tool::bash(text)));
}

#[test]
fn no_text_faults_the_readers_of_windows_shells() {
    survives(POWERSHELL_PIECES, |text| {
        follow(Tool::shell(Dialect::Cmd, &text));
        // Few long soups parse, so short stretches are tried.
        let words: Vec<_> = text.split(' ').collect();
        words
            .windows(5)
            .for_each(|words| follow(Tool::shell(Dialect::PowerShell, words.join(" "))));
    });
}

#[test]
fn no_text_faults_the_patch_readers() {
    survives_any_text(|text| {
        follow(Tool::Patch(format!("*** Begin Patch\n*** Update File: a\n{text}")));
        follow(Tool::bash(format!("patch -p1 <<'END'\n--- a/a\n+++ b/a\n{text}\nEND")));
    });
}

#[test]
fn no_text_faults_the_claim_reader() {
    survives_any_text(|text| drop(rulebind::claim::read(&text)));
}

#[test]
fn no_text_faults_the_output_reader() {
    survives_any_text(|text| {
        rulebind::program::summary::read(&text);
        rulebind::ledger::FileDigest::analysed("a.py".as_ref(), text.as_bytes());
    });
}

#[test]
fn no_text_faults_the_sentence_reader() {
    survives(SENTENCE_PIECES, |text| {
        // Few long soups are sentences, so each beginning is tried too.
        for (end, _) in text.match_indices(' ') {
            for force in ["NEVER run `a` ", "NEVER ", "ALWAYS "] {
                drop(rulebind::rule::parse(&format!("{force}{}", &text[..end])));
            }
        }
    });
}

#[test]
fn no_text_faults_the_lock_reader() {
    survives(LOCK_PIECES, |text| {
        for (end, _) in text.match_indices('\n') {
            drop(rulebind::project::lock::parse(&format!("version = 1\n{}", &text[..end])));
        }
    });
}

#[test]
fn no_text_faults_the_answer_reader() {
    survives(ANSWER_PIECES, |text| drop(rulebind::learn::answer::items(&text)));
}

#[test]
fn no_text_faults_the_prompt_reader() {
    survives(PROMPT_PIECES, |text| {
        rulebind::claim::request::read(&text);
        rulebind::claim::request::offers(&text);
    });
}

#[test]
fn whatever_is_read_as_a_check_is_inside_the_project_and_survives_being_printed() {
    use rulebind::repo::declared::in_settings;
    survives(CHECK_PIECES, |text| {
        for (end, _) in text.match_indices('\n') {
            for check in in_settings(&format!("[checks.test]\nrun = 'a'\n{}", &text[..=end])) {
                assert!(check.folder("/project".as_ref()).starts_with("/project"), "{check:?}");
                rulebind::runner::covers(&check, "a/b.py");
                assert_eq!(in_settings(&check.as_toml()), [check]);
            }
        }
    });
}

#[test]
fn no_output_faults_the_excerpt_or_makes_it_too_long() {
    survives_any_text(|text| {
        let signature = rulebind::runner::Signature::of(&text);
        assert!(signature.is_part_of(&signature));
        assert!(rulebind::runner::excerpt(&text.repeat(20), 200).len() < 600);
    });
}

#[cfg(unix)]
#[test]
fn no_name_in_a_save_makes_undo_write_outside_the_work_tree() {
    use rulebind::project::Project;
    use rulebind::saved::{Privacy, Restoration, Store};
    let scratch = Scratch::new("", &[]);
    scratch
        .sh(&format!(
            "mkdir .git/rulebind && cp -r '{}' .git/rulebind",
            crate::support::data("formats-v3/copies").display()
        ))
        .says(0, "");
    let outside =
        "ln -sfn ../home link; find .. -path ../project -prune -o -print | sort; ls -A .git";
    let before = scratch.sh(outside).out;
    let (store, world) = (Store::of(&scratch.root).unwrap(), World::live());
    let project =
        Project::open(scratch.root.clone(), &rulebind::client::DEFAULT.info().conventions(), None);
    let save = serde_json::to_value(store.saves().next().unwrap()).unwrap();
    survives(NAME_PIECES, |text| {
        let mut save = save.clone();
        save["files"][0]["name"] = text.split(' ').take(4).collect::<String>().into();
        let restoration =
            Restoration::of_save(serde_json::from_value(save).unwrap(), &scratch.root);
        drop(restoration.map(|it| it.apply(&store, &Privacy { project: &project, world: &world })));
    });
    assert_eq!(scratch.sh(outside).out, before);
}
