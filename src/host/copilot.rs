//! GitHub Copilot CLI. It uses Claude Code's names with other fields, and its final message must
//! be fetched from a transcript that lags.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Adapter, Moment, number_after, tail, text};
use crate::event::{Replacement, Status, Tool};

const TRANSCRIPT_LAG: Duration = Duration::from_millis(1500);

pub const ADAPTER: Adapter = Adapter {
    name: "copilot",
    title: "Copilot CLI",
    home: (".copilot", "COPILOT_HOME"),
    hook_files: (".github/hooks/rulebind.json", "hooks/rulebind.json"),
    events: &[
        (Moment::SessionStart, "SessionStart"),
        (Moment::Prompt, "UserPromptSubmit"),
        (Moment::BeforeTool, "PreToolUse"),
        (Moment::AfterTool, "PostToolUse"),
        (Moment::ToolFailed, "PostToolUseFailure"),
        (Moment::Stop, "Stop"),
    ],
    instructions: (
        &[],
        &[".github/copilot-instructions.md", ".github/instructions"],
        &["copilot-instructions.md"],
    ),
    trust: "Trust the repository's root when `copilot` asks. Until then it skips the project's \
        hooks without a word.",
    can_ask: false,
    tool,
    result,
    final_message,
    imitate,
};

fn tool(name: &str, input: &Value) -> Option<Tool> {
    let path = || input["path"].as_str().map(PathBuf::from);
    Some(match name {
        "Bash" => Tool::bash(text(&input["command"])?),
        "Read" => Tool::Read(path()?),
        "Grep" if input["output_mode"] == "content" => {
            Tool::Search { path: path().unwrap_or_default(), glob: text(&input["glob"]) }
        }
        "Edit" | "Write" if input.is_string() => Tool::Patch(text(input)?),
        "Write" => {
            Tool::Write { path: path()?, content: text(&input["file_text"]).unwrap_or_default() }
        }
        "Edit" => {
            let (old, new) = (
                text(&input["old_str"]).unwrap_or_default(),
                text(&input["new_str"]).unwrap_or_default(),
            );
            Tool::Edit { path: path()?, replacements: vec![Replacement { old, new, all: false }] }
        }
        _ => return None,
    })
}

fn result(payload: &Value) -> (Status, String) {
    let output = text(&payload["tool_result"]["text_result_for_llm"]).unwrap_or_default();
    let last = output.lines().next_back().filter(|line| line.starts_with('<')).unwrap_or_default();
    let task = last.split_once("shellId: ").and_then(|(_, rest)| rest.split([' ', '>']).next());
    let status = match (number_after(last, "completed with exit code "), task) {
        _ if payload["tool_result"]["result_type"] != "success" => Status::Exit(1),
        (Some(code), _) => Status::Exit(code),
        (None, Some(task)) if payload["tool_name"] == "Bash" => Status::Background(task.to_owned()),
        _ if payload["tool_name"] == "Bash" || payload["tool_name"] == "read_bash" => {
            Status::Unknown
        }
        _ => Status::Exit(0),
    };
    (status, output)
}

/// Waits until the transcript ends with a message that calls no tool and was written just before
/// this stop. An older message must not be judged in its place.
fn final_message(payload: &Value) -> Option<String> {
    let (path, started) = (payload["transcript_path"].as_str()?, Instant::now());
    let time = |row: &Value| row["timestamp"].as_str()?.parse::<jiff::Timestamp>().ok();
    loop {
        let transcript = tail(path).unwrap_or_default();
        let rows: Vec<Value> = transcript
            .lines()
            .rev()
            .take(200)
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
            time(row)
                .zip(time(payload))
                .is_some_and(|(said, stopped)| stopped.duration_since(said).as_millis() < 60)
        };
        if let Some(row) =
            message.filter(|row| is_ours(row) || started.elapsed() > TRANSCRIPT_LAG / 3)
        {
            return text(&row["data"]["content"]);
        }
        if started.elapsed() > TRANSCRIPT_LAG {
            return None;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn imitate(tool: &Tool) -> (&'static str, Value) {
    match tool {
        Tool::Write { path, content } => ("Write", json!({"path": path, "file_text": content})),
        Tool::Read(path) | Tool::Search { path, .. } | Tool::Edit { path, .. } => {
            ("Read", json!({"path": path}))
        }
        Tool::Shell { text: command, .. } | Tool::Patch(command) => {
            ("Bash", json!({"command": command}))
        }
    }
}
