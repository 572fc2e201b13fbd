//! Our entries in a client's JSON settings. Everything else in the file stays as it was typed.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use jsonc_parser::cst::{CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde_json::Value;

use crate::host::arming::is_our_hook;
use crate::host::{self, Host, Moment};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct HookFile {
    pub path: PathBuf,
    root: CstRootNode,
    mark: &'static str,
}

fn is_wisps(hook: &Value) -> bool {
    hook["type"] == "command"
        && hook["args"][0]
            .as_str()
            .is_some_and(|script| script.replace('\\', "/").contains("wisp-rulecast/dispatch"))
}

impl HookFile {
    pub fn open(path: &Path, host: Host) -> anyhow::Result<Self> {
        Self::parse(path, super::read(path)?, host)
    }

    pub fn parse(path: &Path, text: Option<String>, host: Host) -> anyhow::Result<Self> {
        let text = text.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "{}\n".to_owned());
        let (mark, text) = text
            .strip_prefix(BYTE_ORDER_MARK)
            .map_or(("", text.as_str()), |rest| (BYTE_ORDER_MARK, rest));
        // Only Gemini CLI allows comments in its settings.
        if let Some(error) =
            serde_json::from_str::<Value>(text).err().filter(|_| host != Host::Gemini)
        {
            bail!("{}:{}: {error}", path.display(), error.line());
        }
        let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| {
            anyhow::anyhow!("{}:{}: {error}", path.display(), error.line_display())
        })?;
        let file = Self { path: path.into(), root, mark };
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
        for (_, event) in host.adapter().events {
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
    pub fn command(&self, host: Host, moment: Moment) -> Option<String> {
        let (_, event) = host.adapter().events.iter().find(|(known, _)| *known == moment)?;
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

    pub fn missing_events(&self, host: Host) -> Vec<&'static str> {
        host.adapter()
            .events
            .iter()
            .filter(|(moment, _)| self.command(host, *moment).is_none())
            .map(|(_, event)| *event)
            .collect()
    }

    pub fn is_wired(&self, host: Host) -> bool {
        self.missing_events(host).len() < host.adapter().events.len()
    }

    pub fn has_plugin(&self) -> Option<bool> {
        self.settings()["enabledPlugins"]
            .as_object()?
            .iter()
            .find(|(name, _)| name.starts_with("rulebind@"))?
            .1
            .as_bool()
    }

    pub fn dropped_because(&self, host: Host) -> Option<String> {
        host::dropped_because(&self.settings()).filter(|_| host == Host::Claude)
    }

    pub fn add_ours(&self, host: Host) -> anyhow::Result<()> {
        for (moment, event) in host.adapter().events {
            let (command, settings) = (host.command(*moment), self.settings());
            let groups = settings["hooks"][event].as_array().into_iter().flatten();
            let count = groups
                .filter_map(|group| group["hooks"].as_array())
                .flatten()
                .filter(|hook| is_our_hook(hook))
                .count();
            if count == 1 && self.command(host, *moment).as_ref() == Some(&command) {
                continue;
            }
            let hooks = self.root.object_value_or_set().object_value_or_set("hooks");
            remove_from(&hooks, event, is_our_hook);
            hooks
                .array_value_or_create(event)
                .context("the hooks are no list")?
                .append(json!({"hooks": [{"type": "command", "command": command}]}));
        }
        Ok(())
    }

    pub fn remove_ours(&self) {
        self.remove(is_our_hook);
    }

    /// Returns how many entries wisp-rulecast had.
    pub fn remove_wisps(&self) -> usize {
        self.remove(is_wisps)
    }

    fn remove(&self, unwanted: fn(&Value) -> bool) -> usize {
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
        if let Some(property) =
            root.get("hooks").filter(|_| removed > 0 && hooks.properties().is_empty())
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
    if let Some(property) = hooks.get(event).filter(|_| removed > 0 && groups.elements().is_empty())
    {
        property.remove();
    }
    removed
}

/// The files in which a client looks for this project's hooks, the project's own first.
pub fn paths(host: Host, root: &Path) -> Vec<PathBuf> {
    let local = (host == Host::Claude).then(|| root.join(host::LOCAL_SETTINGS));
    [Some(root.join(host.project_hook_file())), local, host.user_hook_file()]
        .into_iter()
        .flatten()
        .collect()
}

pub fn all(host: Host, root: &Path) -> anyhow::Result<Vec<HookFile>> {
    paths(host, root).iter().map(|path| HookFile::open(path, host)).collect()
}

pub fn plugin_is_enabled(root: &Path) -> bool {
    let mut files: Vec<_> = paths(Host::Claude, root)
        .iter()
        .map(|path| HookFile::open(path, Host::Claude).ok())
        .collect();
    // Local settings win over the project's.
    files.swap(0, 1);
    files.iter().flatten().find_map(HookFile::has_plugin).unwrap_or(false)
}

/// Whether the file names us at all. A client that we never wired may have settings that we cannot read.
pub fn mentions_us(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, b"rulebind hook").is_some())
}
