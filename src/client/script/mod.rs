//! Clients that run no command as a hook get a script, which hands each event to `rulebind hook`.
//!
//! The payload is that of the other clients, with the client's own names for events and tools. The
//! result of a tool is in `tool_response`, as `output` and `exit`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use super::hooks::{MISSING, exit_status, text};
use super::{Diagnosis, Info, Level, Moment, Registration, copies};
use crate::event::ToolResult;
use crate::project::{FileEdits, Project};
use crate::repo::World;

const BRIDGE: &str = include_str!("bridge.js");
/// Every script of ours begins so.
const OPENING: &str = "// rulebind's bridge";

pub struct Script {
    pub info: &'static Info,
    /// The client's own part, which follows the bridge.
    pub text: &'static str,
}

impl Script {
    fn path(&self, level: Level) -> anyhow::Result<PathBuf> {
        self.info.hook_file(level).context("there is no home folder")
    }

    fn read(&self, level: Level) -> Option<Vec<u8>> {
        std::fs::read(self.path(level).ok()?).ok()
    }

    fn whole_text(&self) -> String {
        let bridge = BRIDGE.replace("{host}", self.info.name).replace("{missing}", MISSING);
        format!("{bridge}\n{}", self.text)
    }
}

impl Registration for Script {
    fn is_registered(&self, level: Level) -> bool {
        self.read(level).is_some_and(|bytes| copies::is_edited(&bytes).is_some())
    }

    fn is_wired(&self, root: &Path) -> bool {
        self.is_registered(Level::Project(root)) || self.is_registered(Level::User)
    }

    fn add(&self, edits: &mut FileEdits, level: Level) -> anyhow::Result<()> {
        let path = self.path(level)?;
        let is_foreign =
            edits.read_bytes(&path)?.is_some_and(|old| copies::is_edited(&old).is_none());
        anyhow::ensure!(!is_foreign, "{} is not ours. Rename it, and try again", path.display());
        copies::add(edits, &path, &self.whole_text(), copies::IN_JAVASCRIPT)
    }

    fn remove(&self, edits: &mut FileEdits, level: Level, _: &World) -> anyhow::Result<()> {
        self.path(level).map_or(Ok(()), |path| copies::remove(edits, &path))
    }

    fn commands(&self, root: &Path) -> anyhow::Result<Option<Vec<(Moment, String)>>> {
        let command = |(moment, _): &(Moment, &str)| {
            (*moment, format!("rulebind hook --host {}", self.info.name))
        };
        // Only the text that we wrote is known to run them.
        let is_ours = |level| self.read(level).and_then(|it| copies::is_edited(&it)) == Some(false);
        Ok((is_ours(Level::Project(root)) || is_ours(Level::User))
            .then(|| self.info.events.iter().map(command).collect()))
    }

    fn diagnose(&self, project: &Project) -> Vec<Diagnosis> {
        let mut found = vec![Diagnosis::Fine(format!("{} is wired", self.info.title))];
        for level in [Level::Project(&project.root), Level::User] {
            if let (Ok(path), Some(Some(true))) =
                (self.path(level), self.read(level).map(|it| copies::is_edited(&it)))
            {
                found.push(Diagnosis::broken(
                    format!(
                        "{} has been edited, so it may not call rulebind",
                        project.name_of(&path)
                    ),
                    format!("remove it, and run `rulebind install{}`", self.info.flag()),
                ));
            }
        }
        found.extend(self.info.trust.map(|trust| Diagnosis::Note(trust.to_owned())));
        found
    }
}

pub fn disarms(before: &str, after: &str) -> bool {
    before.starts_with(OPENING) && before != after
}

pub fn result(payload: &Value) -> ToolResult {
    let response = &payload["tool_response"];
    ToolResult::new(exit_status(&response["exit"]), text(&response["output"]).unwrap_or_default())
}

pub fn simulate_end(code: i32, output: &str) -> Value {
    json!({"tool_response": {"exit": code, "output": output}})
}
