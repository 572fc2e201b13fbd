//! OpenCode, through a plugin. It has no event at which a final message can be sent back, so each
//! message is judged in advance, and the stop that follows is only recorded.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::hooks::{HookStyle, exchanges, replacement, search_pattern, text};
use super::script::{self, Script};
use super::settings_files::SettingsLayout;
use super::{Info, Instructions, Layout, Moment, Registration};
use crate::client::waiting::Waiting;
use crate::event::{Dialect, Event, EventKind, Exchange, Tool, ToolResult};
use crate::text::Words;

/// OpenCode's own tools with an underscore in their name. Any other such name is an MCP tool.
const OWN_TOOLS: Words = Words("apply_patch plan_enter plan_exit");

pub struct OpenCode;

impl HookStyle for OpenCode {
    const INFO: &'static Info = &Info {
        name: "opencode",
        title: "OpenCode",
        home_folder: ".config/opencode",
        home_variable: "XDG_CONFIG_HOME",
        below_variable: "opencode",
        windows_hook_shell: Dialect::Cmd,
        project_hooks: ".opencode/plugins/rulebind.js",
        user_hooks: "plugins/rulebind.js",
        layout: Layout::Script,
        settings: SettingsLayout::NONE,
        waiting: Waiting::USUAL,
        events: &[
            (Moment::SessionStart, "session.created"),
            (Moment::Prompt, "chat.message"),
            (Moment::BeforeTool, "tool.execute.before"),
            (Moment::AfterTool, "tool.execute.after"),
            (Moment::Message, "text.complete"),
            (Moment::Stop, "session.idle"),
        ],
        instructions: Instructions { in_home: &["AGENTS.md"], ..Instructions::NONE },
        trust: None,
        is_trusted: |_| false,
        asking: None,
        can_ask: false,
        drops_early_context: true,
    };
    const REGISTRATION: &'static dyn Registration =
        &Script { info: Self::INFO, text: include_str!("script/opencode.js") };
    const MAIN_TOOLS: Words<'static> = Words("bash edit write read apply_patch");

    fn tool(name: &str, input: &Value) -> Option<Tool> {
        let path = |key: &str| input[key].as_str().map(PathBuf::from);
        Some(match name {
            "bash" => Tool::shell(dialect(), text(&input["command"])?),
            "read" => Tool::Read(path("filePath")?),
            "grep" => Tool::Search {
                paths: vec![path("path").unwrap_or_default()],
                glob: text(&input["include"]),
                pattern: search_pattern(input),
            },
            "edit" => Tool::Edit {
                path: path("filePath")?,
                replacements: vec![replacement(input, ["oldString", "newString", "replaceAll"])?],
            },
            "write" => Tool::Write { path: path("filePath")?, content: text(&input["content"])? },
            "apply_patch" => Tool::Patch(text(&input["patchText"])?),
            _ => return None,
        })
    }

    fn tool_name(name: &str) -> String {
        if name.contains('_') && !OWN_TOOLS.has(name) {
            format!("mcp_{name}")
        } else {
            name.to_owned()
        }
    }

    fn result(payload: &Value) -> ToolResult {
        script::result(payload)
    }

    fn refine(mut event: Event, payload: &Value) -> Option<Event> {
        match &mut event.kind {
            // `opencode run` wraps the prompt in quotes. They are removed, because quoted text does
            // not count as a request from the user.
            EventKind::Prompt(prompt) => {
                if let Some(typed) =
                    prompt.trim().strip_prefix('"').and_then(|it| it.strip_suffix('"'))
                {
                    *prompt = typed.replace("\\\"", "\"");
                }
            }
            _ if payload["tool_name"] == "bash" => {
                event.cwd.extend(payload["tool_input"]["workdir"].as_str())
            }
            _ => {}
        }
        Some(event)
    }

    fn answers(payload: &Value) -> Option<Vec<Exchange>> {
        let answers = Some(&payload["tool_response"]["answers"])
            .filter(|_| payload["tool_name"] == "question")?;
        exchanges(&payload["tool_input"], |at, _| text(&answers[at][0]))
    }

    fn simulate_tool(tool: &Tool) -> Option<(&'static str, Value)> {
        Some(match tool {
            Tool::Shell { text, .. } => ("bash", json!({"command": text})),
            Tool::Read(path) => ("read", json!({"filePath": path})),
            Tool::Write { path, content } => {
                ("write", json!({"filePath": path, "content": content}))
            }
            _ => return None,
        })
    }

    fn simulate_end(_: &str, code: i32, output: &str, _: &Path) -> std::io::Result<Value> {
        Ok(script::simulate_end(code, output))
    }
}

/// OpenCode's `bash` tool runs the user's `SHELL`, or else the system's default shell.
fn dialect() -> Dialect {
    std::env::var("SHELL").map_or(Dialect::NATIVE, |shell| Dialect::of_program(&shell))
}
