//! The scenario sets in `tests/data`, played through the clients' adapters. A step that
//! must be stopped says `by` which check.

use serde_json::Value;

use crate::support::{Agent, Answer, Scratch, data};

const FOR_EVERY_CLIENT: &[&str] = &["guards.jsonl", "claims.jsonl"];

fn play(host: &'static str, names: &[&str]) {
    let sets: String =
        names.iter().map(|name| std::fs::read_to_string(data(name)).unwrap()).collect();
    let wrong: Vec<_> = sets.lines().flat_map(|line| mistakes(line, host)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn mistakes(line: &str, host: &'static str) -> Vec<String> {
    let scenario: Value = serde_json::from_str(line).unwrap();
    let files: Vec<_> = scenario["files"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, text)| (name.as_str(), text.as_str().unwrap()))
        .collect();
    let scratch = Scratch::new(scenario["rules"].as_str().unwrap(), &files);
    let setup = scenario["setup"].as_str().unwrap_or_default();
    scratch
        .sh(&format!(
            "git init -q --bare --template= ../origin.git && git remote add origin \
        ../origin.git\n{setup}"
        ))
        .says(0, "");
    let steps: Vec<Value> = serde_json::from_str(
        &scenario["steps"].to_string().replace("$ROOT", scratch.root.to_str().unwrap()),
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

#[test]
fn codex() {
    play("codex", FOR_EVERY_CLIENT);
}

#[test]
fn gemini() {
    play("gemini", FOR_EVERY_CLIENT);
}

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
