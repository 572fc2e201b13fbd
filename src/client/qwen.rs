//! Qwen Code. It has Claude Code's events and Gemini CLI's tools.

use std::path::Path;

use serde_json::{Value, json};

use super::claude::Claude;
use super::gemini::{self, Gemini};
use super::hooks::{HookStyle, search_pattern, text};
use super::settings_files::SettingsPlace::{Home, Managed, Project};
use super::settings_files::{ManagedFolder, SettingsLayout};
use super::switches::{HookSwitch, SwitchReach};
use super::{Info, Instructions, Layout, Moment};
use crate::client::waiting::{Unit, Waiting};
use crate::event::{Dialect, Event, EventKind, Status, Tool, ToolResult};
use crate::project::{Audience, FileChoices};
use crate::text::Words;

const SHELL_TOOLS: Words = Words("run_shell_command monitor");

/// Where Qwen Code keeps its settings, and which setting switches its hooks off.
const SETTINGS: SettingsLayout = SettingsLayout {
    places: &[
        Managed("system-defaults.json"),
        Home("settings.json"),
        Project(".qwen/settings.json"),
        Managed("settings.json"),
    ],
    managed: ManagedFolder {
        linux: "/etc/qwen-code",
        macos: "/Library/Application Support/QwenCode",
        windows: r"C:\ProgramData\qwen-code",
        variable: Some("QWEN_CODE_SYSTEM_SETTINGS_PATH"),
    },
    switches: &[HookSwitch::disable_all_hooks(SwitchReach::AllHooks)],
};

pub struct Qwen;

impl HookStyle for Qwen {
    const INFO: &'static Info = &Info {
        name: "qwen",
        title: "Qwen Code",
        home_folder: ".qwen",
        home_variable: "QWEN_HOME",
        below_variable: "",
        windows_hook_shell: Dialect::Cmd,
        project_hooks: ".qwen/settings.json",
        user_hooks: "settings.json",
        layout: Layout::WithComments,
        settings: SETTINGS,
        waiting: Waiting {
            default: std::time::Duration::from_secs(60),
            unit: Unit::BySize,
            ..Waiting::USUAL
        },
        events: &[
            (Moment::SessionStart, "SessionStart"),
            (Moment::SubagentStart, "SubagentStart"),
            (Moment::Prompt, "UserPromptSubmit"),
            (Moment::BeforeTool, "PreToolUse"),
            (Moment::AfterTool, "PostToolUse"),
            (Moment::ToolFailed, "PostToolUseFailure"),
            (Moment::Stop, "Stop"),
            (Moment::SubagentStop, "SubagentStop"),
        ],
        instructions: Instructions {
            in_any_folder: &["QWEN.md"],
            at_root: &[".qwen/QWEN.local.md", ".qwen/rules"],
            in_home: &["QWEN.md", "AGENTS.md", "rules"],
            choices,
            ..Instructions::NONE
        },
        trust: Some(
            "Start `qwen` at the root: from a subfolder it loads only hooks installed with --user. If it asks, \
            trust this folder.",
        ),
        is_trusted: |_| false,
        asking: None,
        can_ask: false,
        drops_early_context: true,
    };
    const MAIN_TOOLS: Words<'static> = Words("run_shell_command edit write_file read_file");

    fn tool(name: &str, input: &Value) -> Option<Tool> {
        match name {
            _ if SHELL_TOOLS.has(name) => Some(Tool::shell(dialect(), input["command"].as_str()?)),
            "edit" => Claude::tool("Edit", input),
            "grep_search" => {
                let path = input["path"].as_str().unwrap_or_default().into();
                Some(Tool::Search {
                    paths: vec![path],
                    glob: text(&input["glob"]),
                    pattern: search_pattern(input),
                })
            }
            _ => Gemini::tool(name, input),
        }
    }

    fn result(payload: &Value) -> ToolResult {
        let error = payload["error"].as_str();
        let report = error.or(payload["tool_response"]["llmContent"].as_str()).unwrap_or_default();
        if !SHELL_TOOLS.has(payload["tool_name"].as_str().unwrap_or_default()) {
            return ToolResult::new(Status::Exit(error.is_some().into()), report.to_owned());
        }
        let (printed, ending) = report.rsplit_once("\nExit Code: ").unwrap_or((report, ""));
        let code = ending.lines().next().and_then(|code| code.parse().ok());
        let output = printed.split_once("\nOutput: ").map_or(printed, |(_, output)| output);
        ToolResult::new(
            code.map_or(Status::Unknown, Status::Exit),
            output.trim_end_matches("\nError: (none)").to_owned(),
        )
    }

    fn refine(mut event: Event, payload: &Value) -> Option<Event> {
        // Qwen Code also sends the prompt event after each tool call, and for text that a hook
        // sends back. Only a prompt that the user typed has `submitted_prompt`.
        if payload["hook_event_name"] == "UserPromptSubmit" {
            let typed =
                text(&payload["submitted_prompt"]).filter(|_| payload["agent_id"].is_null());
            event.kind = EventKind::Prompt(typed?);
        }
        if SHELL_TOOLS.has(payload["tool_name"].as_str().unwrap_or_default()) {
            event.cwd.extend(payload["tool_input"]["directory"].as_str());
        }
        Some(event)
    }

    fn simulate_tool(tool: &Tool) -> Option<(&'static str, Value)> {
        Gemini::simulate_tool(tool)
    }

    fn simulate_end(_: &str, code: i32, output: &str, _: &Path) -> std::io::Result<Value> {
        Ok(
            json!({"tool_response": {"llmContent": format!("\nOutput: {output}\nExit Code: {code}")}}),
        )
    }
}

/// In Qwen Code, the names under `context.fileName` take the place of `QWEN.md`.
fn choices(root: &Path, audience: Audience) -> FileChoices {
    let mut choices = gemini::settings::context_files(Qwen::INFO, root, audience);
    if !choices.names.is_empty() && !choices.names.iter().any(|name| name == "QWEN.md") {
        choices.excluded.push("**/QWEN.md".to_owned());
    }
    choices
}

/// On Windows, Qwen Code uses Git Bash if it was started from there, and otherwise `ComSpec`.
fn dialect() -> Dialect {
    if !cfg!(windows) || std::env::var_os("MSYSTEM").is_some() {
        return Dialect::Bash;
    }
    std::env::var("ComSpec").map_or(Dialect::Cmd, |shell| Dialect::of_program(&shell))
}
