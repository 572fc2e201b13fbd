//! Codex CLI. It reads through the shell, edits with patches, and keeps exit codes in its transcript.

use std::path::Path;

use serde_json::{Value, json};

use super::{Adapter, Host, Moment, tail, text};
use crate::event::{Status, Tool};

pub const ADAPTER: Adapter = Adapter {
    name: "codex",
    title: "Codex",
    home: (".codex", "CODEX_HOME"),
    hook_files: (".codex/hooks.json", "hooks.json"),
    events: &[
        (Moment::SessionStart, "SessionStart"),
        (Moment::Prompt, "UserPromptSubmit"),
        (Moment::BeforeTool, "PreToolUse"),
        (Moment::AfterTool, "PostToolUse"),
        (Moment::Stop, "Stop"),
    ],
    instructions: (&["AGENTS.override.md"], &[], &["AGENTS.md", "AGENTS.override.md"]),
    trust: "Start `codex` here, trust the project, and approve each rulebind hook on the \
        review screen. Until then Codex skips them without a word.",
    can_ask: false,
    tool,
    result,
    final_message: |_| None,
    imitate,
};

fn tool(name: &str, input: &Value) -> Option<Tool> {
    match name {
        "Bash" => text(&input["command"]).map(Tool::bash),
        "apply_patch" => text(&input["command"]).map(Tool::Patch),
        _ => None,
    }
}

fn result(payload: &Value) -> (Status, String) {
    let exit_code = || {
        let (id, transcript) =
            (payload["tool_use_id"].as_str()?, tail(payload["transcript_path"].as_str()?)?);
        let rows = transcript
            .lines()
            .rev()
            .filter(|line| line.contains(id))
            .filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let mut items = rows
            .map(|mut row| row["payload"]["item"].take())
            .filter(|item| item["type"] == "CommandExecution" && item["id"] == id);
        items.find_map(|item| i32::try_from(item["exit_code"].as_i64()?).ok())
    };
    // A patch that fails fires no event.
    let code = if payload["tool_name"] == "apply_patch" { Some(0) } else { exit_code() };
    (
        code.map_or(Status::Unknown, Status::Exit),
        text(&payload["tool_response"]).unwrap_or_default(),
    )
}

fn imitate(tool: &Tool) -> (&'static str, Value) {
    match tool {
        Tool::Write { path, content } => {
            let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
            (
                "apply_patch",
                json!({"command": format!("*** Begin Patch\n*** Add File: {}\n{lines}*** End \
                    Patch", path.display())}),
            )
        }
        Tool::Read(path) | Tool::Search { path, .. } | Tool::Edit { path, .. } => {
            ("Bash", json!({"command": format!("cat '{}'", path.display())}))
        }
        Tool::Shell { text: command, .. } | Tool::Patch(command) => {
            ("Bash", json!({"command": command}))
        }
    }
}

/// Whether the user's configuration lacks any trust for the hooks in this file.
pub fn untrusted_hooks(hook_file: &Path) -> bool {
    let config =
        Host::Codex.home().and_then(|home| std::fs::read_to_string(home.join("config.toml")).ok());
    !config.is_some_and(|config| config.contains(&format!("{}:pre_tool_use", hook_file.display())))
}
