//! The rows of a Codex transcript. Each thing that was said or done is one completed item.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Codex;
use crate::client::hooks::{HookStyle, exit_status, text, without_slash_before_drive, words};
use crate::client::transcript::{Format, Speaker, Story, files_in, starts_in};
use crate::event::{Dialect, EventKind, Status, Tool, ToolCall, ToolResult};

/// They are filed by year, month and day.
const FOLDERS: usize = 3;

pub struct Rows;

impl Format for Rows {
    fn take_in(&mut self, row: &Value, story: &mut Story) -> Option<()> {
        let (payload, item) = (&row["payload"], &row["payload"]["item"]);
        if row["type"] == "session_meta" {
            (story.conversation, story.cwd) =
                (text(&payload["id"])?, payload["cwd"].as_str()?.into());
            if payload["source"].get("subagent").is_some() {
                story.speaker = Speaker::Subagent;
            }
        } else if payload["type"] == "turn_aborted" {
            story.last_words = None;
        }
        let is_main = story.speaker != Speaker::Subagent;
        match item["type"].as_str().filter(|_| payload["type"] == "item_completed")? {
            "UserMessage" if is_main => story.prompt(row, words(&item["content"])),
            "AgentMessage" if is_main => story.say(row, words(&item["content"])),
            "CollabAgentToolCall" => {
                story.ready.push_back(story.at_row(row, EventKind::UnseenWork))
            }
            _ => {
                let (name, tool, result) = call(item).filter(|_| item["status"] != "declined")?;
                let call = ToolCall { id: text(&item["id"])?, name, tool };
                story.call(row, call, result, item["cwd"].as_str().map(folder).as_deref());
            }
        }
        Some(())
    }
}

fn call(item: &Value) -> Option<(String, Tool, ToolResult)> {
    let done = ToolResult::new(Status::Exit((item["status"] != "completed").into()), String::new());
    Some(match item["type"].as_str()? {
        "CommandExecution" => {
            let [shell, .., script] = item["command"].as_array()?.as_slice() else { return None };
            let tool = Tool::shell(Dialect::of_program(shell.as_str()?), script.as_str()?);
            (
                "Bash".into(),
                tool,
                ToolResult::new(
                    exit_status(&item["exit_code"]),
                    text(&item["aggregated_output"]).unwrap_or_default(),
                ),
            )
        }
        "FileChange" => {
            let changes: String =
                item["changes"].as_object()?.iter().filter_map(as_patch).collect();
            (
                "apply_patch".into(),
                Tool::Patch(format!("*** Begin Patch\n{changes}*** End Patch")),
                done,
            )
        }
        "McpToolCall" => {
            let name = format!("mcp__{}__{}", item["server"].as_str()?, item["tool"].as_str()?);
            (name.clone(), Tool::Other { name, input: item["arguments"].clone() }, done)
        }
        _ => return None,
    })
}

fn as_patch((path, change): (&String, &Value)) -> Option<String> {
    Some(match change["type"].as_str()? {
        "add" => {
            let lines: String =
                change["content"].as_str()?.lines().map(|line| format!("+{line}\n")).collect();
            format!("*** Add File: {path}\n{lines}")
        }
        "delete" => format!("*** Delete File: {path}\n"),
        _ => {
            let moved = change["move_path"]
                .as_str()
                .map(|to| format!("*** Move to: {to}\n"))
                .unwrap_or_default();
            let lines =
                change["unified_diff"].as_str()?.lines().skip_while(|line| !line.starts_with("@@"));
            let hunks: String = lines
                .map(|line| format!("{}\n", if line.starts_with("@@") { "@@" } else { line }))
                .collect();
            format!("*** Update File: {path}\n{moved}{hunks}")
        }
    })
}

/// The folder of a `file://` address.
fn folder(address: &str) -> String {
    let path = without_slash_before_drive(address.trim_start_matches("file://"));
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned()
}

pub fn of_project(root: &Path) -> Vec<PathBuf> {
    let mut paths = Codex::INFO
        .home()
        .map(|home| files_in(&home.join("sessions"), FOLDERS))
        .unwrap_or_default();
    paths.retain(|path| starts_in(path, root));
    paths
}
