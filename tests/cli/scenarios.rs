//! The scenario sets in `tests/data`, played through every client's adapter. A step that
//! must be stopped says `by` which check.

use serde_json::Value;

use crate::support::{Agent, Answer, Scratch, data};

fn play(host: &'static str) {
    let sets = ["guards.jsonl", "claims.jsonl"]
        .map(|name| std::fs::read_to_string(data(name)).unwrap())
        .concat();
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
        if answer.verdict != wanted || (wanted != "allow" && !by_the_right_check()) {
            wrong.push(format!("{}: {answer:?}", scenario["id"]));
        }
    }
    wrong
}

#[test]
fn claude() {
    play("claude");
}

#[test]
fn codex() {
    play("codex");
}

#[test]
fn gemini() {
    play("gemini");
}

#[test]
fn copilot() {
    play("copilot");
}
