//! Claude Code.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Adapter, Host, Moment, number_after, tail, text};
use crate::event::{EventKind, Replacement, Status, Tool, ToolResult};

pub const ADAPTER: Adapter = Adapter {
    name: "claude",
    title: "Claude Code",
    home: (".claude", "CLAUDE_CONFIG_DIR"),
    hook_files: (".claude/settings.json", "settings.json"),
    events: &[
        (Moment::SessionStart, "SessionStart"),
        (Moment::SubagentStart, "SubagentStart"),
        (Moment::Prompt, "UserPromptSubmit"),
        (Moment::BeforeTool, "PreToolUse"),
        (Moment::AfterTool, "PostToolUse"),
        (Moment::ToolFailed, "PostToolUseFailure"),
        (Moment::Stop, "Stop"),
    ],
    instructions: (&[], &[], &["CLAUDE.md", "rules"]),
    trust: "",
    can_ask: true,
    tool,
    result,
    final_message: |_| None,
    imitate,
};

/// Started in a subfolder, the client loads this file from the root, but not `settings.json`.
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// The plugin's commands, agent and skills, and where they go in a `.claude` folder.
pub const EXTRAS: [(&str, &str); 6] = [
    ("commands/rulebind/checklist.md", include_str!("../../plugin/commands/checklist.md")),
    ("commands/rulebind/verify.md", include_str!("../../plugin/commands/verify.md")),
    ("commands/rulebind/gc.md", include_str!("../../plugin/commands/gc.md")),
    ("commands/rulebind/compile.md", include_str!("../../plugin/skills/compile/SKILL.md")),
    ("agents/verifier.md", include_str!("../../plugin/agents/verifier.md")),
    (
        "skills/systematic-debug/SKILL.md",
        include_str!("../../plugin/skills/systematic-debug/SKILL.md"),
    ),
];

/// One wrongly typed key makes the client drop a whole settings file, hooks and all.
type HasType = fn(&Value) -> bool;
const SETTING_TYPES: [(&str, &str, HasType); 5] = [
    ("model outputStyle apiKeyHelper language agent", "a string", Value::is_string),
    (
        "permissions env hooks enabledPlugins statusLine sandbox attribution \
        extraKnownMarketplaces",
        "an object",
        Value::is_object,
    ),
    (
        "disableAllHooks includeCoAuthoredBy enableAllProjectMcpServers alwaysThinkingEnabled \
        respectGitignore",
        "true or false",
        Value::is_boolean,
    ),
    (
        "enabledMcpjsonServers disabledMcpjsonServers companyAnnouncements",
        "a list",
        Value::is_array,
    ),
    ("cleanupPeriodDays", "a number", Value::is_number),
];

pub fn dropped_because(settings: &Value) -> Option<String> {
    let mut keys = SETTING_TYPES
        .iter()
        .flat_map(|(keys, wanted, fits)| keys.split(' ').map(move |key| (key, wanted, fits)));
    keys.find(|(key, _, fits)| settings.get(key).is_some_and(|value| !fits(value)))
        .map(|(key, wanted, _)| format!("`{key}` must be {wanted}"))
}

pub fn transcript_folder(start_dir: &Path) -> Option<PathBuf> {
    let name = start_dir.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    Some(Host::Claude.home()?.join("projects").join(name))
}

pub fn tool(name: &str, input: &Value) -> Option<Tool> {
    let path = |key: &str| input[key].as_str().map(PathBuf::from);
    let replacement = |edit: &Value| {
        Some(Replacement {
            old: text(&edit["old_string"])?,
            new: text(&edit["new_string"])?,
            all: edit["replace_all"] == true,
        })
    };
    Some(match name {
        "Bash" | "Monitor" => Tool::bash(text(&input["command"])?),
        "Read" => Tool::Read(path("file_path")?),
        "Grep"
            if input["output_mode"] == "content"
                || path("path").is_some_and(|path| path.is_file()) =>
        {
            let glob =
                text(&input["glob"]).or_else(|| Some(format!("*.{}", input["type"].as_str()?)));
            Tool::Search { path: path("path").unwrap_or_default(), glob }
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

fn result(payload: &Value) -> (Status, String) {
    let response = &payload["tool_response"];
    let whole = response["persistedOutputPath"].as_str().and_then(tail);
    let (status, output) = outcome(payload["error"].as_str(), response);
    (
        if payload["is_interrupt"] == true { Status::Unknown } else { status },
        whole.unwrap_or(output),
    )
}

/// No payload holds an exit code. A failure is an event of its own, whose text begins with one.
pub fn outcome(error: Option<&str>, response: &Value) -> (Status, String) {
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
        // `false && grep …` is reported as a search with no match.
        None if response["returnCodeInterpretation"].is_string()
            || response["interrupted"] == true =>
        {
            Status::Unknown
        }
        None => Status::Exit(0),
    };
    let is_task_output =
        response["file"]["filePath"].as_str().is_some_and(|path| path.ends_with(".output"));
    let parts = [
        &response["stdout"],
        &response["stderr"],
        if is_task_output { &response["file"]["content"] } else { &Value::Null },
    ];
    (status, parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n"))
}

/// A background result arrives dressed as a prompt.
pub fn notification(prompt: &str) -> Option<EventKind> {
    let body = prompt.trim_start().strip_prefix("<task-notification>")?;
    let tag = |name: &str| {
        Some(body.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
    };
    let status = match (
        tag("summary").and_then(|summary| number_after(summary, "exit code ")),
        tag("status"),
    ) {
        (Some(code), _) => Status::Exit(code),
        (None, Some("completed")) => Status::Exit(0),
        (None, Some("failed")) => Status::Exit(1),
        _ => Status::Unknown,
    };
    let result =
        ToolResult { status, output: tag("output-file").and_then(tail).unwrap_or_default() };
    Some(EventKind::BackgroundResult {
        task: tag("task-id").unwrap_or_default().to_owned(),
        result,
    })
}

fn imitate(tool: &Tool) -> (&'static str, Value) {
    match tool {
        Tool::Write { path, content } => ("Write", json!({"file_path": path, "content": content})),
        Tool::Read(path) | Tool::Search { path, .. } | Tool::Edit { path, .. } => {
            ("Read", json!({"file_path": path}))
        }
        Tool::Shell { text: command, .. } | Tool::Patch(command) => {
            ("Bash", json!({"command": command}))
        }
    }
}
