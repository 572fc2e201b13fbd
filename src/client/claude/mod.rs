//! Claude Code.

mod asking;
mod memory;
mod settings;
pub(super) mod transcript;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::hooks::{
    HookStyle, exchanges, number_after, replacement, search_pattern, tail, text, words,
};
use super::{Info, Instructions, Layout, Moment, Registration};
use crate::client::waiting::Waiting;
use crate::event::{Dialect, Event, EventKind, Exchange, Replacement, Status, Tool, ToolResult};
use crate::text::Words;

/// Claude Code's folder, in a project and in the user's home.
pub const FOLDER: &str = ".claude";
/// When started in a subfolder, Claude Code loads this file from the root, but not `settings.json`.
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
/// Where `compile` writes the list of a project's rules, whichever client is in use.
pub const RECORD: &str = ".claude/rulebind/rules.json";
/// Where wisp-rulecast logged its denials.
pub const PREDECESSOR_LOG: &str = ".claude/wisp-rulecast.log";
/// Instruction files whose rules are enforced in every client.
pub(super) const SHARED_FILES: &[&str] =
    &["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];
pub(super) const RULES_FOLDER: &str = ".claude/rules";

/// What `doctor` advises when Claude Code runs no hook although its settings look right.
pub(super) const WHY_NO_HOOK: &str = "Run `claude doctor`, which names invalid settings: one such value \
    makes Claude Code drop the hooks of the whole file. Also trust the folder, and start it without \
    --bare or --safe-mode.";

/// The tools with which the agent schedules a prompt for itself.
const SCHEDULING_TOOLS: Words = Words("CronCreate ScheduleWakeup");
/// The file in which Claude Code keeps scheduled prompts between conversations.
const SAVED_JOBS: &str = ".claude/scheduled_tasks.json";

/// The first Claude Code release in which a stop hook can continue the turn by adding context.
const CONTINUES_ON_CONTEXT: [u32; 3] = [2, 1, 163];
/// Appended to the reason for sending a message back, so that the model acts on the reason.
const ACT_ON_IT: &str =
    "This is the user's standing instruction. Act on it before you end your turn.";

pub struct Claude;

impl HookStyle for Claude {
    const INFO: &'static Info = &Info {
        name: "claude",
        title: "Claude Code",
        home_folder: FOLDER,
        home_variable: "CLAUDE_CONFIG_DIR",
        below_variable: "",
        windows_hook_shell: Dialect::PowerShell,
        project_hooks: ".claude/settings.json",
        user_hooks: "settings.json",
        layout: Layout::Plain,
        settings: settings::LAYOUT,
        waiting: Waiting::USUAL,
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
            in_any_folder: &[".claude/AGENTS.md"],
            in_home: &["CLAUDE.md", "rules"],
            choices: memory::choices,
            preloads: memory::is_memory_index,
            ..Instructions::NONE
        },
        trust: None,
        is_trusted: |_| true,
        asking: Some(asking::ASKING),
        can_ask: true,
        drops_early_context: false,
    };

    const REGISTRATION: &'static dyn Registration = &settings::ClaudeSettings;
    const MAIN_TOOLS: Words<'static> = Words("Bash PowerShell Edit Write Read");

    fn tool(name: &str, input: &Value) -> Option<Tool> {
        let path = |key: &str| input[key].as_str().map(PathBuf::from);
        let replacement =
            |edit: &Value| replacement(edit, ["old_string", "new_string", "replace_all"]);
        Some(match name {
            "Bash" if input["rerun"].is_string() => Tool::Rerun(text(&input["rerun"])?),
            "Bash" | "Monitor" => Tool::Shell {
                text: text(&input["command"])?,
                dialect: Dialect::Bash,
                grep_skips_ignored: true,
            },
            "PowerShell" => Tool::shell(Dialect::PowerShell, input["command"].as_str()?),
            // Some MCP servers run shell code, to keep its output out of the model's context.
            _ if name.starts_with("mcp__")
                && matches!(input["language"].as_str(), Some("shell" | "bash")) =>
            {
                Tool::bash(input["code"].as_str()?)
            }
            "Read" => Tool::Read(path("file_path")?),
            "Grep"
                if input["output_mode"] == "content"
                    || path("path").is_some_and(|path| path.is_file()) =>
            {
                let glob =
                    text(&input["glob"]).or_else(|| Some(format!("*.{}", input["type"].as_str()?)));
                let pattern = search_pattern(input).filter(|_| input["output_mode"] == "content");
                Tool::Search { paths: vec![path("path").unwrap_or_default()], glob, pattern }
            }
            "Edit" => Tool::Edit {
                path: path("file_path")?,
                replacements: replacement(input).into_iter().collect(),
            },
            "MultiEdit" => Tool::Edit {
                path: path("file_path")?,
                replacements: input["edits"].as_array()?.iter().filter_map(replacement).collect(),
            },
            "NotebookEdit" => Tool::Edit {
                path: path("notebook_path")?,
                replacements: vec![Replacement {
                    new: text(&input["new_source"]).unwrap_or_default(),
                    ..Replacement::default()
                }],
            },
            "Write" => Tool::Write {
                path: path("file_path")?,
                content: text(&input["content"]).unwrap_or_default(),
            },
            _ => return None,
        })
    }

    fn result(payload: &Value) -> ToolResult {
        let response = &payload["tool_response"];
        let (status, output) = outcome(payload["error"].as_str(), response);
        let status = if payload["is_interrupt"] == true { Status::Unknown } else { status };
        with_rerun_id(
            status,
            response["persistedOutputPath"].as_str().and_then(tail).unwrap_or(output),
        )
    }

    fn refine(mut event: Event, payload: &Value) -> Option<Event> {
        let refined = match &event.kind {
            EventKind::SessionStart { .. } if payload["source"] == "fork" => {
                Some(EventKind::SessionStart { fresh: false, inherits: true })
            }
            EventKind::Prompt(prompt) => notification(prompt),
            EventKind::AfterTool(..) => fetched_result(&payload["tool_response"]),
            _ => None,
        };
        event.kind = refined.unwrap_or(event.kind);
        event.scheduled_prompts = scheduled_prompts(&event, payload);
        Some(event)
    }

    /// Claude Code's terminal shows a block as "Stop hook reported a problem", which looks like a
    /// fault. Adding context also continues the turn, so that is used where it works. The client
    /// then does not tell the model to act on the text, so [`ACT_ON_IT`] does.
    fn send_back(event_name: &str, reason: &str) -> Value {
        if shows_context_at_stop() {
            Self::context(event_name, &format!("{reason}\n\n{ACT_ON_IT}"))
        } else {
            json!({"decision": "block", "reason": reason})
        }
    }

    fn answers(payload: &Value) -> Option<Vec<Exchange>> {
        (payload["tool_name"] == "AskUserQuestion")
            .then(|| answers_in(&payload["tool_response"]))?
    }

    fn remark(row: &Value) -> Option<String> {
        (row["type"] == "assistant").then(|| words(&row["message"]["content"]))
    }

    fn simulate_tool(tool: &Tool) -> Option<(&'static str, Value)> {
        Some(match tool {
            Tool::Shell { text, .. } => ("Bash", json!({"command": text})),
            Tool::Read(path) => ("Read", json!({"file_path": path})),
            Tool::Write { path, content } => {
                ("Write", json!({"file_path": path, "content": content}))
            }
            _ => return None,
        })
    }

    fn simulate_end(_: &str, code: i32, output: &str, _: &Path) -> std::io::Result<Value> {
        Ok(match code {
            0 => json!({"tool_response": {"stdout": output}}),
            _ => json!({"error": format!("Exit code {code}\n{output}")}),
        })
    }
}

/// Whether a person is watching the session, in a release that continues the turn on added context.
fn shows_context_at_stop() -> bool {
    // The value is like `claude-code_2-1-358_harness`.
    let agent = std::env::var("AI_AGENT").unwrap_or_default();
    let release = agent
        .strip_prefix("claude-code_")
        .and_then(|rest| rest.split('_').next())
        .unwrap_or_default();
    let release: Vec<u32> = release.split('-').filter_map(|number| number.parse().ok()).collect();
    release[..] >= CONTINUES_ON_CONTEXT[..]
        && std::env::var("CLAUDE_CODE_SESSION_ATTENDED").is_ok_and(|value| value == "1")
}

/// A command's status and output. No payload has a field for the exit code: a failure arrives as a
/// separate event, whose error text begins with "Exit code N".
fn outcome(error: Option<&str>, response: &Value) -> (Status, String) {
    if let Some(error) = error {
        return (
            Status::Exit(
                number_after(error.lines().next().unwrap_or_default(), "Exit code ").unwrap_or(1),
            ),
            error.to_owned(),
        );
    }
    let status = match text(&response["backgroundTaskId"]).or_else(|| text(&response["taskId"])) {
        Some(task) => Status::Background(task),
        // Claude Code reports `false && grep …` as a search with no match, so its interpretation of
        // an exit code is not trusted.
        None if response["returnCodeInterpretation"].is_string()
            || response["interrupted"] == true =>
        {
            Status::Unknown
        }
        None => Status::Exit(0),
    };
    let parts = [&response["stdout"], &response["stderr"]];
    // An MCP server answers with blocks of text.
    let blocks = response.as_array().into_iter().flatten().map(|block| &block["text"]);
    (
        status,
        parts.into_iter().chain(blocks).filter_map(Value::as_str).collect::<Vec<_>>().join("\n"),
    )
}

/// The prompts that a call schedules, and those that the client lists as scheduled.
fn scheduled_prompts(event: &Event, payload: &Value) -> Vec<String> {
    let prompts_of = |jobs: &Value| -> Vec<String> {
        jobs.as_array().into_iter().flatten().filter_map(|job| text(&job["prompt"])).collect()
    };
    match &event.kind {
        EventKind::BeforeTool(call) => Vec::from_iter(prompt_scheduled_by(&call.tool)),
        // A job that an earlier conversation saved to disk can also fire in this conversation.
        EventKind::Prompt(_) => {
            let start_dir =
                std::env::var_os(super::hooks::START_DIR).map_or(event.cwd.clone(), Into::into);
            let saved = std::fs::read(start_dir.join(SAVED_JOBS)).unwrap_or_default();
            prompts_of(&serde_json::from_slice::<Value>(&saved).unwrap_or_default()["tasks"])
        }
        _ => prompts_of(&payload["session_crons"]),
    }
}

fn prompt_scheduled_by(tool: &Tool) -> Option<String> {
    let Tool::Other { name, input } = tool else { return None };
    SCHEDULING_TOOLS.has(name).then(|| text(&input["prompt"]))?
}

/// Builds a tool result, taking its rerun id from a last line of the form `[rerun: ID]`.
fn with_rerun_id(status: Status, output: String) -> ToolResult {
    let last = output.trim_end().lines().next_back().unwrap_or_default();
    let rerun_id =
        last.strip_prefix("[rerun: ").and_then(|rest| rest.strip_suffix(']')).map(Into::into);
    ToolResult { status, output, rerun_id }
}

/// The questions and the user's answers in the result of an `AskUserQuestion` call.
fn answers_in(response: &Value) -> Option<Vec<Exchange>> {
    exchanges(response, |_, asked| text(&response["answers"][asked["question"].as_str()?]))
}

/// A background result that the model fetched, with `TaskOutput` or by reading the task's file.
fn fetched_result(response: &Value) -> Option<EventKind> {
    let (task, code, output) = if let Some(task) = response.get("task") {
        let code = task["exitCode"].as_i64().and_then(|code| i32::try_from(code).ok());
        (task["task_id"].as_str()?, code, task["output"].as_str()?)
    } else {
        let (path, output) =
            (response["file"]["filePath"].as_str()?, response["file"]["content"].as_str()?);
        let [name, "tasks", ..] = path.rsplit(['/', '\\']).collect::<Vec<_>>()[..] else {
            return None;
        };
        let task = name.strip_suffix(".output")?;
        let last = output.trim_end().lines().next_back().unwrap_or_default();
        (task, number_after(last, "[exited with code "), output)
    };
    let result = ToolResult::new(code.map_or(Status::Unknown, Status::Exit), output.to_owned());
    Some(EventKind::BackgroundResult { task: task.to_owned(), result })
}

/// The text between `<name>` and `</name>`.
fn tag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
}

/// Reads the result of a background task, which Claude Code delivers as a prompt.
fn notification(prompt: &str) -> Option<EventKind> {
    let body = prompt.trim_start().strip_prefix("<task-notification>")?;
    let tag = |name: &str| tag(body, name);
    let status = match (
        tag("summary").and_then(|summary| number_after(summary, "exit code ")),
        tag("status"),
    ) {
        (Some(code), _) => Status::Exit(code),
        (None, Some("completed")) => Status::Exit(0),
        (None, Some("failed")) => Status::Exit(1),
        _ => Status::Unknown,
    };
    let result = ToolResult::new(status, tag("output-file").and_then(tail).unwrap_or_default());
    Some(EventKind::BackgroundResult {
        task: tag("task-id").unwrap_or_default().to_owned(),
        result,
    })
}
