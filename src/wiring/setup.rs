//! What `compile`, `install` and `reset` change, beside each client's own files.

use std::path::PathBuf;

use anyhow::Context;

use super::git_hooks;
use crate::client::{self, Client, Level, RECORD};

use crate::project::{FileEdits, settings};
use crate::repo::World;

const STRICT_LINE: &str = "strict = true # set by rulebind install\n";

pub fn registered_clients(level: Level) -> Vec<&'static dyn Client> {
    client::ALL.iter().copied().filter(|it| it.registration().is_registered(level)).collect()
}

pub fn make_strict(edits: &mut FileEdits, level: Level) -> anyhow::Result<()> {
    let path = settings_file(level)?;
    let old = edits.read(&path)?.unwrap_or_default();
    let document = toml_edit::Document::parse(old.as_str())
        .with_context(|| format!("cannot read {}", path.display()))?;
    let new = match document.get("strict").and_then(toml_edit::Item::span) {
        Some(value) => format!("{}true{}", &old[..value.start], &old[value.end..]),
        None => format!("{STRICT_LINE}{}", old.trim_start_matches('\u{feff}')),
    };
    edits.set(&path, Some(new))
}

pub fn remove_everything(edits: &mut FileEdits, level: Level, world: &World) -> anyhow::Result<()> {
    for client in client::ALL {
        client.registration().remove(edits, level, world)?;
    }
    edits.remove_text(&settings_file(level)?, STRICT_LINE)?;
    let Level::Project(root) = level else { return Ok(()) };
    edits.set(&root.join(RECORD), None)?;
    git_hooks::remove(edits, root, world)
}

fn settings_file(level: Level) -> anyhow::Result<PathBuf> {
    match level {
        Level::Project(root) => Ok(root.join(settings::FILE)),
        Level::User => settings::user_file().context("there is no home folder"),
    }
}
