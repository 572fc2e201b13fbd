//! What the clients' payloads have in common.

use serde_json::Value;

use super::{Host, Moment, claude, text};
use crate::event::{self, Delivery, Event, EventKind, ToolCall, ToolResult};
use crate::text::{Words, fingerprint};

pub fn event(host: Host, payload: &Value, raw: &[u8]) -> Result<Option<Event>, String> {
    let adapter = host.adapter();
    let field = |name: &str| payload[name].as_str().ok_or_else(|| format!("it has no `{name}`"));
    let name = field("hook_event_name")?;
    let Some((moment, _)) = adapter.events.iter().find(|(_, known)| *known == name) else {
        return Ok(None);
    };
    let mut cwd = field("cwd")
        .map(Into::into)
        .or_else(|missing| std::env::current_dir().map_err(|_| missing))?;
    // A subagent with a session of its own works for its parent, and its prompt is not the user's.
    let parent = payload["parent_agent_id"].as_str();
    let kind = match moment {
        Moment::Prompt | Moment::Stop | Moment::SessionStart
            if parent.is_some() || (host == Host::Copilot && payload.get("agent_id").is_some()) =>
        {
            return Ok(None);
        }
        Moment::SessionStart => EventKind::SessionStart {
            fresh: matches!(payload["source"].as_str(), Some("startup" | "clear" | "new")),
        },
        Moment::SubagentStart => EventKind::SubagentStart,
        Moment::Prompt => prompt(field("prompt").unwrap_or_default()),
        Moment::Stop => EventKind::Stop(
            text(&payload["last_assistant_message"]).or_else(|| (adapter.final_message)(payload)),
        ),
        Moment::BeforeTool | Moment::AfterTool | Moment::ToolFailed => {
            let (tool_name, input) =
                (field("tool_name")?, payload.get("tool_input").ok_or("it has no `tool_input`")?);
            cwd = input["dir_path"]
                .as_str()
                .filter(|_| input["command"].is_string())
                .map_or(cwd.clone(), |dir| cwd.join(dir));
            let result = || {
                let (status, output) = (adapter.result)(payload);
                ToolResult { status, output }
            };
            let id =
                text(&payload["tool_use_id"]).unwrap_or_else(|| format!("{tool_name} {input}"));
            match ((adapter.tool)(tool_name, input), text(&input["shellId"])) {
                (Some(tool), _) if *moment == Moment::BeforeTool => {
                    EventKind::BeforeTool(ToolCall { id, tool })
                }
                (Some(tool), _) => EventKind::AfterTool(ToolCall { id, tool }, result()),
                (None, Some(task)) if *moment == Moment::AfterTool => {
                    EventKind::BackgroundResult { task, result: result() }
                }
                (None, _) if Words("Bash Edit Write Read run_shell_command").has(tool_name) => {
                    return Err(format!("the input of {tool_name} has an unknown shape"));
                }
                (None, _) => return Ok(None),
            }
        }
    };
    let is_unique = ["tool_use_id", "timestamp"].iter().any(|key| payload.get(key).is_some());
    let route =
        if std::env::var_os("CLAUDE_PLUGIN_ROOT").is_some() { "plugin" } else { "settings" };
    let delivery = Delivery { fingerprint: fingerprint(raw), route: (!is_unique).then_some(route) };
    let conversation = parent.or(payload["session_id"].as_str()).unwrap_or_default().to_owned();
    Ok(Some(Event { conversation, cwd, at: event::now(), delivery, kind }))
}

fn prompt(text: &str) -> EventKind {
    let typed = text.rsplit_once("</hook_context>").map_or(text, |(_, typed)| typed);
    claude::notification(typed).unwrap_or_else(|| EventKind::Prompt(typed.to_owned()))
}
