//! Our entries in a client's JSON settings. Everything else in the file stays as it was typed.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use jsonc_parser::cst::{CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde_json::Value;

use super::arming::is_our_hook;
use super::event_name;
use crate::client::{Info, Moment};
use crate::project::FileEdits;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct HookFile {
    pub path: PathBuf,
    root: CstRootNode,
    mark: &'static str,
    info: &'static Info,
}

impl HookFile {
    pub fn open(path: &Path, info: &'static Info) -> anyhow::Result<Self> {
        Self::parse(path, FileEdits::default().read(path)?, info)
    }

    /// Whether the file names us at all. A client that we never wired may have settings that we
    /// cannot read.
    pub fn mentions_us(path: &Path) -> bool {
        std::fs::read(path)
            .is_ok_and(|bytes| memchr::memmem::find(&bytes, b"rulebind hook").is_some())
    }

    pub fn parse(path: &Path, text: Option<String>, info: &'static Info) -> anyhow::Result<Self> {
        let text = text.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "{}\n".to_owned());
        let (mark, text) = text
            .strip_prefix(BYTE_ORDER_MARK)
            .map_or(("", text.as_str()), |rest| (BYTE_ORDER_MARK, rest));
        if !info.allows_comments
            && let Err(error) = serde_json::from_str::<Value>(text)
        {
            bail!("{}:{}: {error}", path.display(), error.line());
        }
        let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| {
            anyhow::anyhow!("{}:{}: {error}", path.display(), error.line_display())
        })?;
        let file = Self { path: path.into(), root, mark, info };
        let (settings, place) = (file.settings(), |key: &str| {
            format!(
                "{}:{}",
                path.display(),
                text.lines().position(|line| line.contains(&format!("\"{key}\""))).unwrap_or(0) + 1
            )
        });
        ensure!(settings.is_object(), "{}:1: the settings must be a JSON object", path.display());
        ensure!(
            settings.get("hooks").is_none_or(Value::is_object),
            "{}: `hooks` must be an object",
            place("hooks")
        );
        for (_, event) in info.events {
            ensure!(
                settings["hooks"].get(event).is_none_or(Value::is_array),
                "{}: `hooks.{event}` must be a list",
                place(event)
            );
        }
        Ok(file)
    }

    pub fn settings(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    /// `None` if nothing is left in it.
    pub fn text(&self) -> Option<String> {
        let text = self.root.to_string();
        let is_empty = text.chars().all(|c| "{}".contains(c) || c.is_whitespace());
        (!is_empty || self.path.is_symlink()).then(|| format!("{}{text}", self.mark))
    }

    /// The command that is registered for every tool at this moment.
    pub fn command(&self, moment: Moment) -> Option<String> {
        let event = event_name(self.info, moment)?;
        let settings = self.settings();
        let groups = settings["hooks"][event]
            .as_array()?
            .iter()
            .filter(|group| matches!(group["matcher"].as_str(), None | Some("" | "*")));
        let mut hooks = groups.filter_map(|group| group["hooks"].as_array()).flatten();
        hooks.find(|hook| is_our_hook(hook) && hook.get("if").is_none())?["command"]
            .as_str()
            .map(Into::into)
    }

    /// Leaves exactly one entry of ours for the moment, with this command.
    pub fn set_command(&self, moment: Moment, command: &str) -> anyhow::Result<()> {
        let (event, settings) =
            (event_name(self.info, moment).unwrap_or_default(), self.settings());
        let groups = settings["hooks"][event].as_array().into_iter().flatten();
        let entries = groups.filter_map(|group| group["hooks"].as_array()).flatten();
        if entries.filter(|hook| is_our_hook(hook)).count() == 1
            && self.command(moment).as_deref() == Some(command)
        {
            return Ok(());
        }
        let hooks = self.root.object_value_or_set().object_value_or_set("hooks");
        remove_from(&hooks, event, is_our_hook);
        let groups = hooks.array_value_or_create(event).context("the hooks are no list")?;
        groups.append(json!({"hooks": [{"type": "command", "command": command}]}));
        Ok(())
    }

    pub fn remove_ours(&self) {
        self.remove(is_our_hook);
    }

    /// Returns how many entries were removed.
    pub fn remove(&self, unwanted: fn(&Value) -> bool) -> usize {
        let Some((root, hooks)) = self
            .root
            .object_value()
            .and_then(|root| Some((root.clone(), root.object_value("hooks")?)))
        else {
            return 0;
        };
        let events: Vec<String> = self.settings()["hooks"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(event, _)| event.clone())
            .collect();
        let removed = events.iter().map(|event| remove_from(&hooks, event, unwanted)).sum();
        if removed > 0
            && hooks.properties().is_empty()
            && let Some(property) = root.get("hooks")
        {
            property.remove();
        }
        removed
    }
}

/// Removes entries one by one, and then only the groups and lists that this has emptied.
fn remove_from(hooks: &CstObject, event: &str, unwanted: fn(&Value) -> bool) -> usize {
    let Some(groups) = hooks.array_value(event) else { return 0 };
    let mut removed = 0;
    for group in groups.elements() {
        let entries = group
            .as_object()
            .and_then(|group| group.array_value("hooks"))
            .map(|entries| entries.elements())
            .unwrap_or_default();
        let (doomed, kept): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .partition(|entry| entry.to_serde_value().is_some_and(|entry| unwanted(&entry)));
        removed += doomed.len();
        if kept.is_empty() && !doomed.is_empty() {
            group.remove()
        } else {
            doomed.into_iter().for_each(CstNode::remove)
        }
    }
    if removed > 0
        && groups.elements().is_empty()
        && let Some(property) = hooks.get(event)
    {
        property.remove();
    }
    removed
}
