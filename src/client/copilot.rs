//! GitHub Copilot CLI. It uses Claude Code's event and tool names, with different fields. The final
//! message is not in the stop event, and must be read from a transcript that is written late.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::gemini::Gemini;
use super::hooks::{HookStyle, number_after, search_pattern, tail, text};
use super::settings_files::SettingsLayout;
use super::settings_files::SettingsPlace::{Home, Project};
use super::switches::{HookSwitch, SwitchReach};
use super::{Info, Instructions, Layout, Moment};
use crate::client::waiting::Waiting;
use crate::event::{Dialect, Event, EventKind, Exchange, Replacement, Status, Tool, ToolResult};
use crate::text::Words;

/// How long to wait for the final message to appear in the transcript.
const TRANSCRIPT_LAG: Duration = Duration::from_millis(1500);
/// How often the transcript is read while waiting for the final message.
const POLL: Duration = Duration::from_millis(20);
/// A message written within this many milliseconds before the stop is surely the final one.
const JUST_BEFORE: i128 = 60;
/// How many rows at the end of the transcript are searched for the final message.
const ROWS_READ: usize = 200;

/// The values of `excludeAgent` that mean Copilot CLI. The second is the older name.
const OWN_AGENT_NAMES: Words = Words("cloud-agent coding-agent");

/// Where Copilot CLI keeps its settings. The managed `policy.d` is left out, since rulebind's
/// entries do not work as policy hooks.
const SETTINGS: SettingsLayout = SettingsLayout {
    places: &[
        Home("config.json"),
        Home("settings.json"),
        Project(".github/copilot/settings.json"),
        Project(".github/copilot/settings.local.json"),
        Home("hooks/rulebind.json"),
        Project(".github/hooks/rulebind.json"),
    ],
    switches: &[HookSwitch::disable_all_hooks(SwitchReach::AllHooks)],
    ..SettingsLayout::NONE
};

pub struct Copilot;

impl HookStyle for Copilot {
    const INFO: &'static Info = &Info {
        name: "copilot",
        title: "Copilot CLI",
        home_folder: ".copilot",
        home_variable: "COPILOT_HOME",
        below_variable: "",
        windows_hook_shell: Dialect::PowerShell,
        project_hooks: ".github/hooks/rulebind.json",
        user_hooks: "hooks/rulebind.json",
        layout: Layout::Plain,
        settings: SETTINGS,
        waiting: Waiting { key: "timeoutSec", ..Waiting::for_seconds(30) },
        events: &[
            (Moment::SessionStart, "SessionStart"),
            (Moment::Prompt, "UserPromptSubmit"),
            (Moment::BeforeTool, "PreToolUse"),
            (Moment::AfterTool, "PostToolUse"),
            (Moment::ToolFailed, "PostToolUseFailure"),
            (Moment::Stop, "Stop"),
        ],
        instructions: Instructions {
            in_any_folder: &["GEMINI.md"],
            at_root: &[".github/copilot-instructions.md", ".github/instructions"],
            in_home: &["copilot-instructions.md"],
            skips: is_for_others,
            ..Instructions::NONE
        },
        trust: Some(
            "Trust the repository's root when `copilot` asks. Until then it skips the project's \
        hooks without a word.",
        ),
        is_trusted: |_| false,
        asking: None,
        can_ask: false,
        drops_early_context: false,
    };
    const MAIN_TOOLS: Words<'static> = Words("Bash Edit Write Read");

    fn is_sender(payload: &Value) -> bool {
        payload.get("timestamp").is_some() && !Gemini::is_sender(payload)
    }

    fn tool(name: &str, input: &Value) -> Option<Tool> {
        let path = || input["path"].as_str().map(PathBuf::from);
        Some(match name {
            "Bash" => Tool::shell(Dialect::NATIVE, text(&input["command"])?),
            "powershell" | "PowerShell" => {
                Tool::shell(Dialect::PowerShell, text(&input["command"])?)
            }
            "Read" => Tool::Read(path()?),
            "Grep" if input["output_mode"] == "content" => {
                let given = input.get("paths").unwrap_or(&input["path"]);
                let names = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
                let paths =
                    names.iter().map(|name| name.as_str().unwrap_or_default().into()).collect();
                let by_type = || Some(format!("*.{}", input["type"].as_str()?));
                Tool::Search {
                    paths,
                    glob: text(&input["glob"]).or_else(by_type),
                    pattern: search_pattern(input),
                }
            }
            "Edit" | "Write" if input.is_string() => Tool::Patch(text(input)?),
            "Write" => Tool::Write {
                path: path()?,
                content: text(&input["file_text"]).unwrap_or_default(),
            },
            "Edit" => {
                let (old, new) = (
                    text(&input["old_str"]).unwrap_or_default(),
                    text(&input["new_str"]).unwrap_or_default(),
                );
                Tool::Edit {
                    path: path()?,
                    replacements: vec![Replacement { old, new, all: false }],
                }
            }
            _ => return None,
        })
    }

    fn result(payload: &Value) -> ToolResult {
        let output = text(&payload["tool_result"]["text_result_for_llm"]).unwrap_or_default();
        let last =
            output.lines().next_back().filter(|line| line.starts_with('<')).unwrap_or_default();
        let task = last.split_once("shellId: ").and_then(|(_, rest)| rest.split([' ', '>']).next());
        let name = payload["tool_name"].as_str().unwrap_or_default();
        let status = match (number_after(last, "completed with exit code "), task) {
            _ if payload["tool_result"]["result_type"] != "success" => Status::Exit(1),
            (Some(code), _) => Status::Exit(code),
            (None, Some(task)) if Words("Bash powershell PowerShell").has(name) => {
                Status::Background(task.to_owned())
            }
            _ if Words("Bash powershell PowerShell read_bash read_powershell").has(name) => {
                Status::Unknown
            }
            _ => Status::Exit(0),
        };
        // The last line is a status that the client added, and not part of the command's output.
        let printed =
            if task.is_some() { output.trim_end().trim_end_matches(last) } else { &output };
        ToolResult::new(status, printed.to_owned())
    }

    fn refine(mut event: Event, payload: &Value) -> Option<Event> {
        // A subagent has its own session id, but its calls are recorded in the parent's
        // conversation. Its prompt is ignored, because the user did not write it.
        let parent = text(&payload["parent_agent_id"]);
        let is_subagent = parent.is_some() || payload.get("agent_id").is_some();
        event.kind = match (event.kind, text(&payload["tool_input"]["shellId"])) {
            (
                EventKind::SessionStart { .. }
                | EventKind::SubagentStart
                | EventKind::Prompt(_)
                | EventKind::Stop(_),
                _,
            ) if is_subagent => {
                return None;
            }
            (EventKind::Stop(None), _) => EventKind::Stop(final_message(payload)),
            (EventKind::AfterTool(call, result), Some(task))
                if matches!(call.tool, Tool::Other { .. })
                    && payload["hook_event_name"] == "PostToolUse" =>
            {
                EventKind::BackgroundResult { task, result }
            }
            (kind, _) => kind,
        };
        event.conversation = parent.unwrap_or(event.conversation);
        Some(event)
    }

    fn answers(payload: &Value) -> Option<Vec<Exchange>> {
        let is_asking = Words("AskUserQuestion ask_user").has(payload["tool_name"].as_str()?);
        let said = payload["tool_result"]["text_result_for_llm"].as_str().filter(|_| is_asking)?;
        let answer = said.strip_prefix("User selected:").or(said.strip_prefix("User responded:"))?;
        Some(vec![Exchange {
            question: text(&payload["tool_input"]["question"])?,
            answer: answer.to_owned(),
        }])
    }

    fn context(_: &str, text: &str) -> Value {
        json!({"additionalContext": text})
    }

    fn remark(row: &Value) -> Option<String> {
        (row["type"] == "assistant.message").then(|| text(&row["data"]["content"]))?
    }

    fn simulate_tool(tool: &Tool) -> Option<(&'static str, Value)> {
        Some(match tool {
            Tool::Shell { text, .. } => ("Bash", json!({"command": text})),
            Tool::Read(path) => ("Read", json!({"path": path})),
            Tool::Write { path, content } => ("Write", json!({"path": path, "file_text": content})),
            _ => return None,
        })
    }

    /// Copilot CLI names an MCP tool `server-tool`, and none of its own tools has a dash.
    fn tool_name(name: &str) -> String {
        if name.contains('-') { format!("mcp_{name}") } else { name.to_owned() }
    }

    fn simulate_end(_: &str, code: i32, output: &str, _: &Path) -> std::io::Result<Value> {
        let text = format!("{output}\n<shellId: 1 completed with exit code {code}>");
        Ok(json!({"tool_result": {"result_type": "success", "text_result_for_llm": text}}))
    }
}

/// Whether Copilot CLI skips this file in `.github/instructions`, because the name does not end in
/// `.instructions.md` or the front matter excludes the coding agent.
fn is_for_others(file: &Path, text: &str) -> bool {
    let excludes_us = || {
        crate::lang::FrontMatter::of(text).is_ok_and(|front| {
            front
                .list("excludeAgent")
                .iter()
                .any(|agent| OWN_AGENT_NAMES.iter().any(|it| agent.contains(it)))
        })
    };
    file.ancestors().any(|dir| dir.ends_with(".github/instructions"))
        && (!file.to_string_lossy().ends_with(".instructions.md") || excludes_us())
}

/// Waits until the transcript ends with a message that calls no tool. A message from just before
/// the stop is taken at once. An older one may not be the final message, so it is taken only after
/// a third of [`TRANSCRIPT_LAG`] has passed.
fn final_message(payload: &Value) -> Option<String> {
    let (path, started) = (payload["transcript_path"].as_str()?, Instant::now());
    let time = |row: &Value| row["timestamp"].as_str()?.parse::<jiff::Timestamp>().ok();
    loop {
        let transcript = tail(path).unwrap_or_default();
        let rows: Vec<Value> = transcript
            .lines()
            .rev()
            .take(ROWS_READ)
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect();
        let newest = rows
            .iter()
            .find(|row| matches!(row["type"].as_str(), Some("assistant.message" | "user.message")));
        let message = newest.filter(|row| {
            row["type"] == "assistant.message"
                && row["data"]["toolRequests"].as_array().is_none_or(Vec::is_empty)
        });
        let is_ours = |row: &&Value| {
            time(row).zip(time(payload)).is_some_and(|(said, stopped)| {
                stopped.duration_since(said).as_millis() < JUST_BEFORE
            })
        };
        if let Some(row) =
            message.filter(|row| is_ours(row) || started.elapsed() > TRANSCRIPT_LAG / 3)
        {
            return text(&row["data"]["content"]);
        }
        if started.elapsed() > TRANSCRIPT_LAG {
            return None;
        }
        std::thread::sleep(POLL);
    }
}
