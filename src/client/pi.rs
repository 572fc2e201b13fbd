//! Pi, through an extension.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::hooks::{HookStyle, replacement, search_pattern, text};
use super::script::{self, Script};
use super::settings_files::SettingsLayout;
use super::{Info, Instructions, Layout, Moment, Registration, codex};
use crate::client::waiting::Waiting;
use crate::event::{Dialect, Tool, ToolResult};
use crate::text::Words;

pub struct Pi;

impl HookStyle for Pi {
    const INFO: &'static Info = &Info {
        name: "pi",
        title: "Pi",
        home_folder: ".pi/agent",
        home_variable: "PI_CODING_AGENT_DIR",
        below_variable: "",
        windows_hook_shell: Dialect::Cmd,
        project_hooks: ".pi/extensions/rulebind.js",
        user_hooks: "extensions/rulebind.js",
        layout: Layout::Script,
        settings: SettingsLayout::NONE,
        waiting: Waiting::USUAL,
        events: &[
            (Moment::SessionStart, "session_start"),
            (Moment::Prompt, "input"),
            (Moment::BeforeTool, "tool_call"),
            (Moment::AfterTool, "tool_result"),
            (Moment::Stop, "agent_before_settle"),
        ],
        instructions: Instructions {
            in_any_folder: &[codex::OVERRIDE],
            at_root: &[".pi/APPEND_SYSTEM.md"],
            in_home: &["AGENTS.md"],
            skips: codex::is_overridden,
            ..Instructions::NONE
        },
        trust: Some(
            "Trust this folder when `pi` asks, and start it at the root: from a subfolder it loads only an \
            extension installed with --user.",
        ),
        is_trusted: |_| false,
        asking: None,
        can_ask: false,
        drops_early_context: true,
    };
    const REGISTRATION: &'static dyn Registration =
        &Script { info: Self::INFO, text: include_str!("script/pi.js") };
    const MAIN_TOOLS: Words<'static> = Words("bash powershell edit write read");

    fn tool(name: &str, input: &Value) -> Option<Tool> {
        let path = || input["path"].as_str().map(path_as_typed);
        Some(match name {
            "bash" => Tool::bash(text(&input["command"])?),
            "powershell" => Tool::shell(Dialect::PowerShell, text(&input["command"])?),
            "read" => Tool::Read(path()?),
            "grep" => Tool::Search {
                paths: vec![path().unwrap_or_default()],
                glob: text(&input["glob"]),
                pattern: search_pattern(input),
            },
            "edit" => {
                let edits = input["edits"].as_array()?.iter();
                Tool::Edit {
                    path: path()?,
                    replacements: edits
                        .filter_map(|it| replacement(it, ["oldText", "newText", ""]))
                        .collect(),
                }
            }
            "write" => Tool::Write { path: path()?, content: text(&input["content"])? },
            _ => return None,
        })
    }

    fn result(payload: &Value) -> ToolResult {
        script::result(payload)
    }

    fn simulate_tool(tool: &Tool) -> Option<(&'static str, Value)> {
        Some(match tool {
            Tool::Shell { text, .. } => ("bash", json!({"command": text})),
            Tool::Read(path) => ("read", json!({"path": path})),
            Tool::Write { path, content } => ("write", json!({"path": path, "content": content})),
            _ => return None,
        })
    }

    fn simulate_end(_: &str, code: i32, output: &str, _: &Path) -> std::io::Result<Value> {
        Ok(script::simulate_end(code, output))
    }
}

/// Resolves a path as Pi's tools do, which also accept `@src/a.js` and `~/a.js`.
fn path_as_typed(typed: &str) -> PathBuf {
    let name = typed.strip_prefix('@').unwrap_or(typed);
    let in_home = name.strip_prefix("~/").zip(std::env::home_dir());
    in_home.map_or(name.into(), |(rest, home)| home.join(rest))
}
