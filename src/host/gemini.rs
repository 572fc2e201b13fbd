//! Gemini CLI. Its exit status is a line of text, and its final message is the whole turn's text.

use std::path::PathBuf;

use serde_json::Value;

use super::{Adapter, Moment, claude, text};
use crate::event::{Status, Tool};

pub const ADAPTER: Adapter = Adapter {
    name: "gemini",
    title: "Gemini CLI",
    home: (".gemini", ""),
    hook_files: (".gemini/settings.json", "settings.json"),
    events: &[
        (Moment::SessionStart, "SessionStart"),
        (Moment::Prompt, "BeforeAgent"),
        (Moment::BeforeTool, "BeforeTool"),
        (Moment::AfterTool, "AfterTool"),
        (Moment::Stop, "AfterAgent"),
    ],
    instructions: (&["GEMINI.md"], &[], &["GEMINI.md"]),
    trust: "Trust this folder when `gemini` asks, and start it at the root: from a subfolder \
        it loads only hooks installed with --user.",
    can_ask: false,
    tool,
    result,
    final_message: |payload| text(&payload["prompt_response"]),
    imitate,
};

fn tool(name: &str, input: &Value) -> Option<Tool> {
    match name {
        "run_shell_command" => claude::tool("Bash", input),
        "read_file" => claude::tool("Read", input),
        "replace" => claude::tool("Edit", input),
        "write_file" => claude::tool("Write", input),
        "grep_search" | "search_file_content" => {
            let path = input["dir_path"].as_str().map(PathBuf::from).unwrap_or_default();
            Some(Tool::Search {
                path,
                glob: text(&input["include_pattern"]).or_else(|| text(&input["include"])),
            })
        }
        _ => None,
    }
}

fn result(payload: &Value) -> (Status, String) {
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
    (status, output.replacen("Output: ", "\n", 1))
}

fn imitate(tool: &Tool) -> (&'static str, Value) {
    let (name, input) = (claude::ADAPTER.imitate)(tool);
    let names = [("Write", "write_file"), ("Read", "read_file")];
    (
        names
            .into_iter()
            .find(|(theirs, _)| *theirs == name)
            .map_or("run_shell_command", |(_, ours)| ours),
        input,
    )
}
