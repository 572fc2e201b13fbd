//! Cursor. This follows Cursor's documentation, and has never been run against Cursor itself.
//! Cursor also runs the hooks registered for Claude Code. Those ignore its payloads, so that each
//! event is handled once.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::claude::Claude;
use super::hooks::{
    HookStyle, exit_status, search_pattern, tail, text, without_slash_before_drive, words,
};
use super::settings_files::{ManagedFolder, SettingsLayout, SettingsPlace};
use super::{Info, Instructions, Layout, Moment};
use crate::audit::masking;
use crate::client::waiting::Waiting;
use crate::event::{Dialect, Event, EventKind, Reply, Status, Tool, ToolResult};
use crate::lang::FrontMatter;
use crate::project::settings::{Mode, Settings};
use crate::project::state::{LAST_MESSAGE, State, open_private};
use crate::repo::World;
use crate::text::Words;

const RULES_FOLDER: &str = ".cursor/rules";

/// Where an administrator keeps Cursor's managed hooks.
const SETTINGS: SettingsLayout = SettingsLayout {
    places: &[SettingsPlace::Managed("hooks.json")],
    managed: ManagedFolder {
        linux: "/etc/cursor",
        macos: "/Library/Application Support/Cursor",
        windows: r"C:\ProgramData\Cursor",
        variable: None,
    },
    switches: &[],
};

pub struct CursorAgent;

impl HookStyle for CursorAgent {
    const INFO: &'static Info = &Info {
        name: "cursor",
        title: "Cursor",
        home_folder: ".cursor",
        home_variable: "CURSOR_CONFIG_DIR",
        below_variable: "",
        windows_hook_shell: Dialect::PowerShell,
        project_hooks: ".cursor/hooks.json",
        user_hooks: "hooks.json",
        layout: Layout::Flat,
        settings: SETTINGS,
        waiting: Waiting::for_seconds(30),
        events: &[
            (Moment::SessionStart, "sessionStart"),
            (Moment::Prompt, "beforeSubmitPrompt"),
            (Moment::BeforeTool, "preToolUse"),
            (Moment::AfterTool, "postToolUse"),
            (Moment::ToolFailed, "postToolUseFailure"),
            (Moment::Message, "afterAgentResponse"),
            (Moment::Stop, "stop"),
        ],
        instructions: Instructions {
            at_root: &[RULES_FOLDER],
            extensions: &["md", "mdc"],
            skips: is_not_applied,
            ..Instructions::NONE
        },
        trust: Some(
            "Trust this workspace. rulebind follows Cursor's documentation and is untried in Cursor itself, so \
            have the agent break a rule once, and look at `rulebind audit`.",
        ),
        is_trusted: |_| false,
        asking: None,
        can_ask: false,
        drops_early_context: true,
    };
    const MAIN_TOOLS: Words<'static> = Words("Shell Read Write Delete");

    fn is_sender(payload: &Value) -> bool {
        payload.get("cursor_version").is_some()
    }

    fn folder(payload: &Value) -> Option<PathBuf> {
        let named = |value: &Value| value.as_str().filter(|it| !it.is_empty()).map(path);
        let mut folder =
            named(&payload["cwd"]).or_else(|| named(&payload["workspace_roots"][0]))?;
        let input = &payload["tool_input"];
        folder.extend(named(&input["working_directory"]).or_else(|| named(&input["cwd"])));
        Some(folder)
    }

    fn tool(name: &str, input: &Value) -> Option<Tool> {
        let file = input["file_path"].as_str().or(input["path"].as_str()).map(path);
        Some(match name {
            "Shell" => Tool::shell(Dialect::NATIVE, text(&input["command"])?),
            "Read" => Tool::Read(file?),
            "Grep" if matches!(input["output_mode"].as_str(), None | Some("content")) => {
                Tool::Search {
                    paths: vec![file.unwrap_or_default()],
                    glob: text(&input["glob"]),
                    pattern: search_pattern(input),
                }
            }
            "Delete" => Tool::bash(format!("rm -r -- {}", shlex::try_quote(file?.to_str()?).ok()?)),
            "Write" | "StrReplace" if input["old_string"].is_string() => {
                let mut same = input.clone();
                same["file_path"] = json!(file?);
                Claude::tool("Edit", &same)?
            }
            "Write" => Tool::Write {
                path: file?,
                content: text(&input["content"]).or_else(|| text(&input["contents"]))?,
            },
            "ApplyPatch" => Tool::Patch(text(input).or_else(|| text(&input["patch"]))?),
            _ => return None,
        })
    }

    fn tool_name(name: &str) -> String {
        name.replacen("MCP:", "mcp_", 1)
    }

    fn result(payload: &Value) -> ToolResult {
        if let Some(error) = text(&payload["error_message"]) {
            let status = if payload["failure_type"] == "timeout" {
                Status::Unknown
            } else {
                Status::Exit(1)
            };
            return ToolResult::new(status, error);
        }
        let given: Value = payload["tool_output"]
            .as_str()
            .and_then(|it| serde_json::from_str(it).ok())
            .unwrap_or_default();
        let status = if payload["tool_name"] == "Shell" {
            exit_status(&given["exitCode"])
        } else {
            Status::Exit(0)
        };
        let parts: Vec<_> =
            Words("output stdout stderr").iter().filter_map(|key| given[key].as_str()).collect();
        ToolResult::new(status, parts.join("\n"))
    }

    fn refine(mut event: Event, payload: &Value) -> Option<Event> {
        event.conversation = text(&payload["conversation_id"]).unwrap_or(event.conversation);
        match &mut event.kind {
            EventKind::SessionStart { fresh, .. } => *fresh = true,
            EventKind::Prompt(_) => drop(take_message(&event.conversation)),
            EventKind::AfterTool(..) if payload["failure_type"] == "permission_denied" => {
                return None;
            }
            EventKind::MayStop(message) => {
                // If the message cannot be saved, the stop reads it from the transcript instead.
                keep_message(&event.conversation, &event.cwd, message).ok();
                return None;
            }
            EventKind::Stop(message @ None) => {
                let kept = take_message(&event.conversation);
                *message = kept
                    .or_else(|| last_in_transcript(payload))
                    .filter(|_| payload["status"] == "completed");
            }
            _ => {}
        }
        Some(event)
    }

    /// The answer is never `allow`, which might skip the user's own approval. It is never empty
    /// either, since an empty answer has been seen to block the call.
    fn answer(name: &str, reply: &Reply) -> Option<Value> {
        let mut answer = match (name, &reply.refusal) {
            ("preToolUse", Some((_, reason))) => {
                json!({"permission": "deny", "agent_message": reason, "user_message": reason})
            }
            ("stop", Some((_, reason))) => json!({"followup_message": reason}),
            ("beforeSubmitPrompt", _) => json!({"continue": true}),
            _ => json!({}),
        };
        // Most events have no field for a message to the user, so notices go to the model.
        let notices = reply.notices.iter().filter(|_| name != "beforeSubmitPrompt");
        let context: Vec<_> = reply.context.iter().chain(notices).map(String::as_str).collect();
        if !context.is_empty() && !Words("preToolUse stop afterAgentResponse").has(name) {
            answer["additional_context"] = json!(context.join("\n"));
        }
        if !reply.notices.is_empty() && Words("preToolUse beforeSubmitPrompt").has(name) {
            let denial = reply.refusal.iter().map(|(_, reason)| reason);
            answer["user_message"] =
                json!(denial.chain(&reply.notices).cloned().collect::<Vec<_>>().join("\n"));
        }
        Some(answer)
    }

    fn simulate_tool(tool: &Tool) -> Option<(&'static str, Value)> {
        Claude::simulate_tool(tool)
            .map(|(name, input)| (if name == "Bash" { "Shell" } else { name }, input))
    }

    fn simulate_end(_: &str, code: i32, output: &str, _: &Path) -> std::io::Result<Value> {
        Ok(json!({"tool_output": json!({"output": output, "exitCode": code}).to_string()}))
    }
}

fn path(given: &str) -> PathBuf {
    without_slash_before_drive(given).into()
}

/// Whether to skip this file. A Cursor rule with neither `alwaysApply` nor `globs` applies only
/// once the agent or the user calls for it, and hooks are not told when that happens.
fn is_not_applied(file: &Path, text: &str) -> bool {
    let is_applied = |front: FrontMatter| {
        front.switch("alwaysApply") == Some(true)
            || front.list("globs").iter().any(|it| !it.is_empty())
    };
    let is_rule = file.extension().is_some_and(|it| it == "mdc");
    if file.ancestors().any(|dir| dir.ends_with(RULES_FOLDER)) {
        !is_rule || FrontMatter::of(text).is_ok_and(|it| !is_applied(it))
    } else {
        is_rule
    }
}

/// Saves the agent's latest message in a file, because Cursor's stop event does not include it.
/// No check needs a secret's value, so those are masked.
fn keep_message(conversation: &str, cwd: &Path, message: &str) -> std::io::Result<()> {
    take_message(conversation);
    let root = World::live().work_tree(cwd).unwrap_or_else(|| cwd.into());
    if Settings::load(&root).mode == Mode::Off {
        return Ok(());
    }
    open_private(&State::locate()?.ledger(conversation).with_extension(LAST_MESSAGE))?
        .write_all(masking::prose(message).as_bytes())
}

/// Returns the message that [`keep_message`] saved, and deletes its file.
fn take_message(conversation: &str) -> Option<String> {
    let file = State::locate().ok()?.ledger(conversation).with_extension(LAST_MESSAGE);
    let message = std::fs::read_to_string(&file).ok()?;
    std::fs::remove_file(file).ok().map(|()| message)
}

fn last_in_transcript(payload: &Value) -> Option<String> {
    let transcript = tail(payload["transcript_path"].as_str()?)?;
    let row: Value = serde_json::from_str(transcript.trim_end().lines().next_back()?).ok()?;
    (row["role"] == "assistant").then(|| words(&row["message"]["content"]))
}
