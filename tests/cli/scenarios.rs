//! The scenario sets in `tests/data`, played through the clients' adapters. A step that
//! must be stopped says `by` which check.

use serde_json::Value;

use crate::support::{Agent, Answer, Scratch, data};

const FOR_EVERY_CLIENT: &[&str] = &["guards.jsonl", "claims.jsonl"];

fn play(host: &'static str, names: &[&str]) {
    play_some(host, names, true, |_| true);
}

/// Says how many were played.
fn play_some(
    host: &'static str,
    names: &[&str],
    in_git: bool,
    is_wanted: fn(&str) -> bool,
) -> usize {
    let sets: String =
        names.iter().map(|name| std::fs::read_to_string(data(name)).unwrap()).collect();
    let wanted: Vec<_> = sets.lines().filter(|line| is_wanted(line)).collect();
    let wrong: Vec<_> = wanted.iter().flat_map(|line| mistakes(line, host, in_git)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    wanted.len()
}

fn set_up(scenario: &Value, in_git: bool) -> Scratch {
    let files = scenario["files"].as_object().into_iter().flatten();
    let files: Vec<_> = files.map(|(name, text)| (name.as_str(), text.as_str().unwrap())).collect();
    let rules = scenario["rules"].as_str().unwrap();
    if !in_git {
        return Scratch::folder(&[&[("CLAUDE.md", rules)], &files[..]].concat());
    }
    let (scratch, setup) =
        (Scratch::new(rules, &files), scenario["setup"].as_str().unwrap_or_default());
    let remote =
        "git init -q --bare --template= ../origin.git && git remote add origin ../origin.git";
    scratch.sh(&format!("{remote}\n{setup}")).says(0, "");
    scratch
}

fn mistakes(line: &str, host: &'static str, in_git: bool) -> Vec<String> {
    let scenario: Value = serde_json::from_str(line).unwrap();
    let scratch = set_up(&scenario, in_git);
    let steps: Vec<Value> = serde_json::from_str(
        &scenario["steps"].to_string().replace("$ROOT", &scratch.root_in_json()),
    )
    .unwrap();
    let (mut agent, mut wrong) = (Agent::start(&scratch, host), Vec::new());
    for step in steps {
        agent.cwd = step["cwd"].as_str().unwrap_or_default().to_owned();
        let answer = match (step["prompt"].as_str(), step["stop"].as_str(), step["shell"].as_str())
        {
            (Some(prompt), ..) => agent.prompt(prompt),
            (_, Some(message), _) => agent.stop(message),
            (.., Some(command)) => {
                scratch.sh(command).says(0, "");
                continue;
            }
            _ => agent.step(&step),
        };
        let by_the_right_check =
            || step["by"].as_str().is_some_and(|name| Answer::names_check(&answer.text, name));
        let wanted = step["expect"].as_str().unwrap_or("allow");
        let is_as_wanted = match wanted {
            "allow" => answer.verdict == "allow",
            "quiet" => answer.verdict == "allow" && answer.text.is_empty(),
            "warn" => answer.verdict == "allow" && by_the_right_check(),
            _ => answer.verdict == wanted && by_the_right_check(),
        };
        if !is_as_wanted {
            wrong.push(format!("{}: {answer:?}", scenario["id"]));
        }
    }
    wrong
}

#[test]
fn claude() {
    play("claude", FOR_EVERY_CLIENT);
}

// On Windows these three run PowerShell, and the scenarios are in bash.
#[cfg(unix)]
#[test]
fn codex() {
    play("codex", FOR_EVERY_CLIENT);
}

#[cfg(unix)]
#[test]
fn gemini() {
    play("gemini", FOR_EVERY_CLIENT);
}

#[cfg(unix)]
#[test]
fn copilot() {
    play("copilot", FOR_EVERY_CLIENT);
}

#[test]
fn results() {
    play("claude", &["results.jsonl"]);
}

#[test]
fn effects() {
    play("claude", &["effects.jsonl"]);
}

#[test]
fn language() {
    play("claude", &["language.jsonl"]);
}

#[test]
fn powershell() {
    play("claude", &["powershell.jsonl"]);
}

/// These need no other program, so they also run under Wine.
#[test]
fn without_git() {
    let needs_nothing = |line: &str| {
        let scenario: Value = serde_json::from_str(line).unwrap();
        let steps = scenario["steps"].to_string();
        // A cited file is looked for among those that git lists.
        scenario["setup"].as_str().is_none_or(str::is_empty)
            && !line.contains("bad-citation")
            && !["git", "gh ", r#""shell":"#, r#""run":true"#]
                .iter()
                .any(|sign| steps.contains(sign))
    };
    let played = play_some(
        "claude",
        &["guards.jsonl", "claims.jsonl", "powershell.jsonl"],
        false,
        needs_nothing,
    );
    assert!(played > 150, "{played}");
}
