//! `rules.json`, the reviewable record: the project's rules as written, and nobody's personal ones.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::{self, Client, RECORD};
use crate::event::Action;
use crate::project::{Audience, FileEdits, Project, ProjectRule};
use crate::prose;
use crate::repo::World;

/// Goes up whenever a release reads other rules from the same files. The first release wrote none.
const READER: u64 = 4;

pub fn describe(project: &Project, stated: &ProjectRule, action: Action) -> Value {
    let rule = &stated.rule;
    json!({
        "id": rule.id, "kind": rule.kind.name(), "action": action, "text": rule.text,
        "canonical": rule.canonical(),
        "source": {"file": project.name_of(&stated.origin.file), "line": rule.line},
    })
}

/// `added` are the clients that are about to be wired.
pub fn write(
    edits: &mut FileEdits,
    root: &Path,
    added: &[&'static dyn Client],
    world: &World,
) -> anyhow::Result<()> {
    let project =
        client::project(&client::in_use(root, Audience::Team, added), Audience::Team, world)?;
    let mut shared = project.distinct_rules();
    shared.retain(|it| !it.origin.personal && it.origin.file.starts_with(root));
    let rules: Vec<_> = shared.iter().map(|it| describe(&project, it, it.rule.action)).collect();
    let record = json!({"version": 1, "reader": READER, "rules": rules});
    edits.set(&root.join(RECORD), Some(format!("{record:#}\n")))
}

/// Whether an earlier release wrote the record, and each sentence in it is still there. An upgrade
/// alone must not fail a team's CI.
pub fn holds_from_earlier_release(root: &Path, world: &World) -> bool {
    let record = world
        .text(&root.join(RECORD))
        .and_then(|text| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok());
    let record: Value = record.unwrap_or_default();
    // A later reader may cut sentences otherwise or list other ones, so only the words are compared.
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let is_there = |rule: &Value| {
        let text = rule["source"]["file"].as_str().and_then(|name| world.text(&root.join(name)));
        let said = prose::readable_blocks(&text.unwrap_or_default());
        rule["text"]
            .as_str()
            .is_some_and(|recorded| said.iter().any(|it| letters(it).contains(&letters(recorded))))
    };
    record["reader"].as_u64() < Some(READER)
        && record["rules"].as_array().is_some_and(|rules| rules.iter().all(is_there))
}
