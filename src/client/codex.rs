//! Codex CLI. It reads through the shell, edits with patches, and keeps exit codes in its transcript.

use std::path::Path;

use serde_json::{Value, json};

use super::hooks::{HookStyle, tail, text, words};
use super::{Info, Instructions, Moment};
use crate::event::{Status, Tool, ToolResult};
use crate::repo::write_atomically;
use crate::text::Words;

/// It replaces the `AGENTS.md` beside it.
const OVERRIDE: &str = "AGENTS.override.md";

pub struct Codex;

impl HookStyle for Codex {
    const INFO: &'static Info = &Info {
        name: "codex",
        title: "Codex",
        home_folder: ".codex",
        home_variable: "CODEX_HOME",
        variable_holds_parent: false,
        uses_powershell: false,
        project_hooks: ".codex/hooks.json",
        user_hooks: "hooks.json",
        allows_comments: false,
        events: &[
            (Moment::SessionStart, "SessionStart"),
            (Moment::Prompt, "UserPromptSubmit"),
            (Moment::BeforeTool, "PreToolUse"),
            (Moment::AfterTool, "PostToolUse"),
            (Moment::Stop, "Stop"),
        ],
        instructions: Instructions {
            in_any_folder: &[OVERRIDE],
            in_home: &["AGENTS.md", OVERRIDE],
            skips: |file, _| file.ends_with("AGENTS.md") && file.with_file_name(OVERRIDE).is_file(),
            ..Instructions::NONE
        },
        trust: Some(
            "Start `codex` here, trust the project, and approve each rulebind hook on the \
        review screen. Until then Codex skips them without a word.",
        ),
        is_trusted,
        can_ask: false,
        drops_early_context: false,
    };
    const MAIN_TOOLS: Words<'static> = Words("Bash");

    fn is_sender(payload: &Value) -> bool {
        payload.get("turn_id").is_some()
    }

    fn tool(name: &str, input: &Value) -> Option<Tool> {
        match name {
            "Bash" => text(&input["command"]).map(Tool::bash),
            "apply_patch" => text(&input["command"]).map(Tool::Patch),
            _ => None,
        }
    }

    fn result(payload: &Value) -> ToolResult {
        // A patch that fails fires no event.
        let code = if payload["tool_name"] == "apply_patch" { Some(0) } else { exit_code(payload) };
        let output = text(&payload["tool_response"]).unwrap_or_default();
        ToolResult::new(code.map_or(Status::Unknown, Status::Exit), output)
    }

    fn remark(row: &Value) -> Option<String> {
        (row["payload"]["role"] == "assistant").then(|| words(&row["payload"]["content"]))
    }

    fn simulate_tool(tool: &Tool) -> Option<(&'static str, Value)> {
        let (name, command) = match tool {
            Tool::Shell { text, .. } => ("Bash", text.clone()),
            Tool::Read(path) => ("Bash", format!("cat {}", shlex::try_quote(path.to_str()?).ok()?)),
            Tool::Write { path, content } => {
                let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
                let body = format!("*** Add File: {}\n{lines}", path.display());
                ("apply_patch", format!("*** Begin Patch\n{body}*** End Patch"))
            }
            _ => return None,
        };
        Some((name, json!({"command": command})))
    }

    fn simulate_end(
        id: &str,
        code: i32,
        output: &str,
        transcript: &Path,
    ) -> std::io::Result<Value> {
        let item = json!({"type": "CommandExecution", "id": id, "exit_code": code});
        write_atomically(transcript, json!({"payload": {"item": item}}).to_string())?;
        Ok(json!({"transcript_path": transcript, "tool_response": output}))
    }
}

fn exit_code(payload: &Value) -> Option<i32> {
    let (id, transcript) =
        (payload["tool_use_id"].as_str()?, tail(payload["transcript_path"].as_str()?)?);
    let lines = transcript.lines().rev().filter(|line| line.contains(id));
    let rows = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let items = rows.map(|mut row| row["payload"]["item"].take());
    let mut runs = items.filter(|item| item["type"] == "CommandExecution" && item["id"] == id);
    runs.find_map(|item| i32::try_from(item["exit_code"].as_i64()?).ok())
}

fn is_trusted(hook_file: &Path) -> bool {
    let config =
        Codex::INFO.home().and_then(|home| std::fs::read_to_string(home.join("config.toml")).ok());
    config.is_some_and(|config| config.contains(&format!("{}:pre_tool_use", hook_file.display())))
}
