//! Gemini CLI. Its exit status is a line of text, and its final message is the whole turn's text.

pub(super) mod settings;
pub(super) mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;
use serde_json::{Value, json};

use super::asking::SYSTEM_PROMPT;
use super::claude::Claude;
use super::hooks::{HookStyle, exchanges, search_pattern, text};
use super::{Asking, Folders, Info, Instructions, Layout, Moment};
use crate::client::waiting::{Unit, Waiting};
use crate::event::{Action, Dialect, Event, EventKind, Exchange, Status, Tool, ToolResult};
use crate::repo::write_atomically;
use crate::text::Words;

/// Gemini CLI's tools that take the same input as a Claude Code tool, each with that tool's name.
const SAME_TOOLS: [(&str, &str); 4] = [
    ("run_shell_command", "Bash"),
    ("read_file", "Read"),
    ("replace", "Edit"),
    ("write_file", "Write"),
];

pub struct Gemini;

impl HookStyle for Gemini {
    const INFO: &'static Info = &Info {
        name: "gemini",
        title: "Gemini CLI",
        home_folder: ".gemini",
        home_variable: "GEMINI_CLI_HOME",
        below_variable: ".gemini",
        windows_hook_shell: Dialect::PowerShell,
        project_hooks: ".gemini/settings.json",
        user_hooks: "settings.json",
        layout: Layout::WithComments,
        settings: settings::LAYOUT,
        waiting: Waiting { unit: Unit::Milliseconds, ..Waiting::for_seconds(60) },
        events: &[
            (Moment::SessionStart, "SessionStart"),
            (Moment::Prompt, "BeforeAgent"),
            (Moment::BeforeTool, "BeforeTool"),
            (Moment::AfterTool, "AfterTool"),
            (Moment::Stop, "AfterAgent"),
        ],
        instructions: Instructions {
            in_any_folder: &["GEMINI.md"],
            in_home: &["GEMINI.md"],
            choices: settings::choices,
            preloads: settings::is_memory_index,
            ..Instructions::NONE
        },
        trust: Some(
            "Trust this folder when `gemini` asks, and start it at the root: from a subfolder \
        it loads only hooks installed with --user.",
        ),
        is_trusted: |_| false,
        asking: Some(Asking { prepare, read: answer, login: "gemini, and then /auth" }),
        can_ask: false,
        drops_early_context: true,
    };
    const MAIN_TOOLS: Words<'static> = Words("run_shell_command");

    fn is_sender(payload: &Value) -> bool {
        let mut own_events =
            Self::INFO.events.iter().filter(|(moment, _)| *moment != Moment::SessionStart);
        own_events.any(|(_, name)| payload["hook_event_name"] == *name)
    }

    fn tool(name: &str, input: &Value) -> Option<Tool> {
        if name == "run_shell_command" {
            return Some(Tool::shell(Dialect::NATIVE, input["command"].as_str()?));
        }
        if matches!(name, "grep_search" | "search_file_content") && input["names_only"] != true {
            let path = input["dir_path"].as_str().map(PathBuf::from).unwrap_or_default();
            let glob = text(&input["include_pattern"]).or_else(|| text(&input["include"]));
            return Some(Tool::Search { paths: vec![path], glob, pattern: search_pattern(input) });
        }
        let (_, theirs) = SAME_TOOLS.iter().find(|(ours, _)| *ours == name)?;
        Claude::tool(theirs, input)
    }

    fn result(payload: &Value) -> ToolResult {
        let response = &payload["tool_response"];
        let content = response["llmContent"].as_str().unwrap_or_default();
        let (output, ended) = content
            .rsplit_once("\nProcess Group PGID:")
            .map_or((content, false), |(output, _)| (output, true));
        let last = output.lines().next_back().unwrap_or_default();
        let status = match last.strip_prefix("Exit Code: ").and_then(|code| code.parse().ok()) {
            _ if payload["tool_name"] != "run_shell_command" => {
                Status::Exit(i32::from(!response["error"].is_null()))
            }
            Some(code) if ended => Status::Exit(code),
            _ if ended && !last.starts_with("Signal: ") => Status::Exit(0),
            _ => Status::Unknown,
        };
        ToolResult::new(status, output.replacen("Output: ", "\n", 1))
    }

    fn refine(mut event: Event, payload: &Value) -> Option<Event> {
        match &mut event.kind {
            // In headless mode, the session-start hook's output is put in front of the prompt.
            EventKind::Prompt(prompt) => {
                if let Some((_, typed)) = prompt.rsplit_once("</hook_context>") {
                    *prompt = typed.to_owned();
                }
            }
            EventKind::Stop(message @ None) => *message = text(&payload["prompt_response"]),
            _ if payload["tool_name"] == "run_shell_command" => {
                event.cwd.extend(payload["tool_input"]["dir_path"].as_str())
            }
            _ => {}
        }
        Some(event)
    }

    fn answers(payload: &Value) -> Option<Vec<Exchange>> {
        let printed = payload["tool_response"]["llmContent"]
            .as_str()
            .filter(|_| payload["tool_name"] == "ask_user")?;
        let response: Value = serde_json::from_str(printed).ok()?;
        exchanges(&payload["tool_input"], |at, _| text(&response["answers"][at.to_string()]))
    }

    fn denial(_: &str, _: Action, reason: &str) -> Value {
        json!({"decision": "deny", "reason": reason})
    }

    fn simulate_tool(tool: &Tool) -> Option<(&'static str, Value)> {
        let (name, input) = Claude::simulate_tool(tool)?;
        Some((SAME_TOOLS.iter().find(|(_, theirs)| *theirs == name)?.0, input))
    }

    fn simulate_end(_: &str, code: i32, output: &str, _: &Path) -> std::io::Result<Value> {
        let status = if code == 0 { String::new() } else { format!("Exit Code: {code}\n") };
        let content = format!("Output: {output}\n{status}Process Group PGID: 1");
        Ok(json!({"tool_response": {"llmContent": content}}))
    }
}

/// Only a folder's own settings can switch Gemini CLI's tools off, so it is started in a scratch
/// folder. The project's choice of model provider would be lost there, so such a choice is an
/// error.
fn prepare(command: &mut Command, folders: &Folders) -> anyhow::Result<()> {
    let read = |name: &str| std::fs::read_to_string(folders.project.join(name)).unwrap_or_default();
    let project: Value =
        jsonc_parser::parse_to_serde_value(&read(Gemini::INFO.project_hooks), &Default::default())
            .unwrap_or_default();
    let variables = read(".gemini/.env") + "\n" + &read(".env");
    let sets_provider = |line: &str| {
        Words("GOOGLE_GENAI_ GOOGLE_GEMINI_ GOOGLE_VERTEX_")
            .open(line.trim_start_matches("export "))
    };
    ensure!(
        project["security"]["auth"].is_null() && !variables.lines().any(sets_provider),
        "this project's settings or .env choose a provider, which would not be kept"
    );
    let settings = json!({
        "hooksConfig": {"enabled": false}, "tools": {"core": []}, "skills": {"enabled": false},
        "experimental": {"enableAgents": false}, "context": {"includeDirectoryTree": false},
    });
    write_atomically(&folders.scratch.join(Gemini::INFO.project_hooks), settings.to_string())?;
    write_atomically(&folders.scratch.join("system.md"), SYSTEM_PROMPT)?;
    command
        .args(["-e", "none", "--allowed-mcp-server-names", "none", "-o", "json"])
        .args(project["model"]["name"].as_str().map(|model| format!("--model={model}")))
        .args(["-p", ""])
        .env("GEMINI_CLI_TRUST_WORKSPACE", "true")
        .env("GEMINI_SYSTEM_MD", folders.scratch.join("system.md"))
        .current_dir(folders.scratch);
    Ok(())
}

/// Extracts the model's answer, or the error message, from Gemini CLI's JSON output.
fn answer(output: &str, errors: &str) -> Result<String, String> {
    let last_object = |printed: &str| {
        let start = printed.rfind("\n{").map_or(0, |at| at + 1);
        serde_json::from_str::<Value>(&printed[start..]).unwrap_or_default()
    };
    text(&last_object(output)["response"])
        .ok_or_else(|| text(&last_object(errors)["error"]["message"]).unwrap_or(errors.to_owned()))
}
