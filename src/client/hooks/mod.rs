//! The hook protocol that Claude Code began and other clients follow, each with its own changes:
//! a command in a JSON settings file, a JSON payload in, and a JSON reply out.

mod arming;
mod file;
mod registration;

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

pub use arming::{is_our_hook, loses_an_entry};
pub use file::HookFile;
pub use registration::{JsonHooks, MISSING};
use serde_json::{Value, json};

use super::{Client, Info, Moment, Registration};
use crate::event::{
    self, Action, Delivery, Event, EventKind, Exchange, Remark, Replacement, Reply, Status, Tool,
    ToolCall, ToolResult,
};
use crate::text::{Words, fingerprint};

/// The environment variable that names the folder in which the client was started.
pub const START_DIR: &str = "CLAUDE_PROJECT_DIR";
/// The environment variable that is set when a plugin's entry runs the hook.
pub const PLUGIN_ROOT: &str = "CLAUDE_PLUGIN_ROOT";
/// How many bytes are read from the end of a transcript or a long output.
const TAIL_BYTES: u64 = 2 << 20;

/// How many of the agent's last messages are searched for disclosures.
const REMARKS: usize = 40;

/// What differs between the clients that follow this protocol.
pub trait HookStyle: Sync {
    const INFO: &'static Info;
    const REGISTRATION: &'static dyn Registration = &JsonHooks(Self::INFO);
    /// The tools that the guards depend on. If a call of one cannot be read, the user is told.
    const MAIN_TOOLS: Words<'static>;

    /// Whether this client sent the payload, which came through the default client's hook entry.
    fn is_sender(_payload: &Value) -> bool {
        false
    }

    /// Translates the client's tool name and input into a [`Tool`], if the tool is a known one.
    fn tool(name: &str, input: &Value) -> Option<Tool>;
    /// The status and output of a finished call, from the client's payload.
    fn result(payload: &Value) -> ToolResult;

    /// Where the event takes place.
    fn folder(payload: &Value) -> Option<PathBuf> {
        payload["cwd"].as_str().map(Into::into)
    }

    /// The name by which rules know a tool. The name of an MCP server's tool starts with `mcp_`.
    fn tool_name(name: &str) -> String {
        name.to_owned()
    }
    /// Makes the client's own changes to an event that was read in the common way, or drops it.
    fn refine(event: Event, _payload: &Value) -> Option<Event> {
        Some(event)
    }

    /// What the user answered, if this is the result of the tool with which the agent asks them.
    fn answers(_payload: &Value) -> Option<Vec<Exchange>> {
        None
    }

    /// What the agent says in a row of the client's transcript.
    fn remark(_row: &Value) -> Option<String> {
        None
    }

    /// The JSON answer that denies a call, or asks the user about it.
    fn denial(event_name: &str, action: Action, reason: &str) -> Value {
        json!({"hookSpecificOutput": {
            "hookEventName": event_name,
            "permissionDecision": action.name(),
            "permissionDecisionReason": reason,
        }})
    }

    /// The JSON answer that adds text to the model's context.
    fn context(event_name: &str, text: &str) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}})
    }

    /// Makes the agent go on after its final message.
    fn send_back(_event_name: &str, reason: &str) -> Value {
        json!({"decision": "block", "reason": reason})
    }

    /// The reply as the JSON that the client expects, or `None` if nothing is to be printed.
    fn answer(name: &str, reply: &Reply) -> Option<Value> {
        let mut answer = match (&reply.refusal, &reply.context) {
            (Some((action, reason)), _) if moment(Self::INFO, name) == Some(Moment::BeforeTool) => {
                let mut denial = Self::denial(name, *action, reason);
                // The reason of an `ask` is written for the user, so the model has a text of its own.
                if let (Action::Ask, Some(context)) = (action, &reply.context) {
                    denial["hookSpecificOutput"]["additionalContext"] = json!(context);
                }
                denial
            }
            (Some((_, reason)), _) => Self::send_back(name, reason),
            (None, Some(context)) => Self::context(name, context),
            (None, None) => json!({}),
        };
        if !reply.notices.is_empty() {
            answer["systemMessage"] = json!(reply.notices.join("\n"));
        }
        Some(answer).filter(|answer| *answer != json!({}))
    }

    /// The name and input of a tool in the client's own shape.
    fn simulate_tool(tool: &Tool) -> Option<(&'static str, Value)>;
    /// The fields that report how a call ended.
    fn simulate_end(id: &str, code: i32, output: &str, transcript: &Path)
    -> std::io::Result<Value>;
}

impl<Style: HookStyle> Client for Style {
    fn info(&self) -> &'static Info {
        Style::INFO
    }

    fn recognises(&self, payload: &Value) -> bool {
        Style::is_sender(payload)
    }

    fn decode(&self, payload: &Value, raw: &[u8]) -> Result<Option<Event>, String> {
        let Some(moment) = moment(Style::INFO, field(payload, "hook_event_name")?) else {
            return Ok(None);
        };
        let cwd = Style::folder(payload)
            .or_else(|| std::env::current_dir().ok())
            .ok_or("it has no `cwd`")?;
        let conversation = text(&payload["session_id"]).unwrap_or_default();
        let event = Event {
            agent: text(&payload["agent_id"]),
            delivery: delivery(payload, raw),
            remarks: if moment == Moment::Stop { remarks::<Style>(payload) } else { Vec::new() },
            transcript: payload["transcript_path"].as_str().map(Into::into),
            ..Event::new(conversation, cwd, event::now(), kind::<Style>(moment, payload)?)
        };
        Ok(Style::refine(event, payload))
    }

    fn encode(&self, payload: &Value, reply: &Reply) -> Option<String> {
        Style::answer(payload["hook_event_name"].as_str().unwrap_or_default(), reply)
            .map(|it| it.to_string())
    }

    fn simulate(&self, event: &Event, transcript: &Path) -> std::io::Result<Option<Value>> {
        let (mut payload, call) = match &event.kind {
            EventKind::SessionStart { .. } => (json!({"source": "startup"}), None),
            EventKind::Prompt(text) => (json!({"prompt": text, "submitted_prompt": text}), None),
            EventKind::BeforeTool(call) => (json!({}), Some(call)),
            EventKind::AfterTool(call, result) => {
                let code = if let Status::Exit(code) = result.status { code } else { 0 };
                (Style::simulate_end(&call.id, code, &result.output, transcript)?, Some(call))
            }
            EventKind::Stop(message) => (json!({"last_assistant_message": message}), None),
            EventKind::SubagentStart
            | EventKind::MayStop(_)
            | EventKind::Report(_)
            | EventKind::Answered(_)
            | EventKind::UnseenWork
            | EventKind::Instructed(_)
            | EventKind::Attached(_)
            | EventKind::BackgroundResult { .. } => return Ok(None),
        };
        if let Some(call) = call {
            let (name, input) = Style::simulate_tool(&call.tool).unwrap_or((&call.name, json!({})));
            payload["tool_name"] = json!(name);
            payload["tool_input"] = input;
            payload["tool_use_id"] = json!(call.id);
        }
        payload["hook_event_name"] = json!(event_name(Style::INFO, Moment::of(&event.kind)));
        payload["session_id"] = json!(event.conversation);
        payload["cwd"] = json!(event.cwd);
        Ok(Some(payload))
    }

    fn refusal_in(&self, printed: &str) -> Option<String> {
        let answer: Value = serde_json::from_str(printed).ok()?;
        text(&answer["hookSpecificOutput"]["permissionDecisionReason"]).or_else(|| {
            Words("reason agent_message followup_message").iter().find_map(|key| text(&answer[key]))
        })
    }

    fn registration(&self) -> &'static dyn Registration {
        Style::REGISTRATION
    }
}

fn moment(info: &Info, event_name: &str) -> Option<Moment> {
    info.events.iter().find(|(_, name)| *name == event_name).map(|(moment, _)| *moment)
}

fn event_name(info: &Info, moment: Moment) -> Option<&'static str> {
    info.events.iter().find(|(known, _)| *known == moment).map(|(_, name)| *name)
}

fn field<'a>(payload: &'a Value, name: &str) -> Result<&'a str, String> {
    payload[name].as_str().ok_or_else(|| format!("it has no `{name}`"))
}

/// Reads the event that the payload describes at this moment.
fn kind<Style: HookStyle>(moment: Moment, payload: &Value) -> Result<EventKind, String> {
    Ok(match moment {
        Moment::SessionStart => EventKind::SessionStart {
            fresh: matches!(payload["source"].as_str(), Some("startup" | "clear" | "new")),
            inherits: false,
        },
        Moment::SubagentStart => EventKind::SubagentStart,
        // A subagent's prompt is its parent's brief.
        Moment::Prompt if payload["agent_id"].is_string() => EventKind::SubagentStart,
        Moment::Prompt => EventKind::Prompt(text(&payload["prompt"]).unwrap_or_default()),
        Moment::BeforeTool => EventKind::BeforeTool(call::<Style>(payload)?),
        Moment::AfterTool | Moment::ToolFailed => match Style::answers(payload) {
            Some(exchanges) => EventKind::Answered(exchanges),
            None => EventKind::AfterTool(call::<Style>(payload)?, Style::result(payload)),
        },
        Moment::Message => EventKind::MayStop(text(&payload["text"]).unwrap_or_default()),
        // Compaction also ends in this event, and has no type.
        Moment::SubagentStop if payload["agent_type"] == "" => EventKind::Stop(None),
        Moment::SubagentStop => {
            EventKind::Report(text(&payload["last_assistant_message"]).unwrap_or_default())
        }
        Moment::Stop => EventKind::Stop(text(&payload["last_assistant_message"])),
    })
}

fn call<Style: HookStyle>(payload: &Value) -> Result<ToolCall, String> {
    let name = field(payload, "tool_name")?;
    let input = payload.get("tool_input").ok_or("it has no `tool_input`")?;
    let tool = match Style::tool(name, input) {
        Some(tool) => tool,
        None if Style::MAIN_TOOLS.has(name) => {
            return Err(format!("the input of {name} has an unknown shape"));
        }
        None => Tool::Other { name: Style::tool_name(name), input: input.clone() },
    };
    let id = text(&payload["tool_use_id"]).unwrap_or_else(|| format!("{name} {input}"));
    Ok(ToolCall { id, name: Style::tool_name(name), tool })
}

/// The agent's latest messages, from the end of the transcript.
fn remarks<Style: HookStyle>(payload: &Value) -> Vec<Remark> {
    let transcript = payload["transcript_path"].as_str().and_then(tail).unwrap_or_default();
    let rows = transcript.lines().rev().filter(|line| line.contains("\"assistant"));
    let rows = rows.take(REMARKS).filter_map(|line| serde_json::from_str::<Value>(line).ok());
    rows.filter_map(|row| Some(Remark { at: time_of(&row)?, text: Style::remark(&row)? })).collect()
}

/// Each of a tool's `questions`, with the answer that is found by its position and its fields.
pub fn exchanges(
    input: &Value,
    answer: impl Fn(usize, &Value) -> Option<String>,
) -> Option<Vec<Exchange>> {
    let exchange = |(at, asked): (usize, &Value)| {
        Some(Exchange { question: text(&asked["question"])?, answer: answer(at, asked)? })
    };
    Some(input["questions"].as_array()?.iter().enumerate().filter_map(exchange).collect())
}

/// When a row of a transcript was written.
pub fn time_of(row: &Value) -> Option<i64> {
    let time: jiff::Timestamp = row["timestamp"].as_str()?.parse().ok()?;
    i64::try_from(time.as_nanosecond()).ok()
}

/// The text of a message, which is a string or a list of blocks.
pub fn words(content: &Value) -> String {
    let blocks =
        content.as_array().into_iter().flatten().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

/// The fingerprints by which a second delivery of the same event is recognised.
fn delivery(payload: &Value, raw: &[u8]) -> Delivery {
    // Two hook entries that both run differ in their arguments or in their plugin.
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    Delivery {
        payload: fingerprint(raw),
        is_unique: ["tool_use_id", "timestamp"].iter().any(|key| payload.get(key).is_some()),
        route: fingerprint(format!("{words:?} {:?}", std::env::var_os(PLUGIN_ROOT))),
        call_id: payload["tool_use_id"].as_str().map(fingerprint),
    }
}

pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into)
}

/// The regular expression in the input of a client's search tool.
pub fn search_pattern(input: &Value) -> Option<String> {
    let ignores_case = input["-i"] == true || input["ignoreCase"] == true;
    Some(format!("{}{}", if ignores_case { "(?i)" } else { "" }, input["pattern"].as_str()?))
}

/// The number that follows the last `label` in a text.
pub fn number_after(text: &str, label: &str) -> Option<i32> {
    text.rsplit_once(label)?.1.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}

/// The end of a file that may be large, such as a transcript.
pub fn tail(path: &str) -> Option<String> {
    let length = std::fs::metadata(path).ok().filter(|file| file.is_file())?.len();
    let (mut file, mut bytes) = (std::fs::File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))
        .and_then(|_| file.read_to_end(&mut bytes))
        .ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// An edit whose old and new text stand under these keys.
pub fn replacement(input: &Value, [old, new, all]: [&str; 3]) -> Option<Replacement> {
    Some(Replacement { old: text(&input[old])?, new: text(&input[new])?, all: input[all] == true })
}

pub fn exit_status(code: &Value) -> Status {
    code.as_i64().and_then(|code| i32::try_from(code).ok()).map_or(Status::Unknown, Status::Exit)
}

/// Turns `/c:/work`, as found in a file URL, into `c:/work`.
pub fn without_slash_before_drive(path: &str) -> &str {
    path.strip_prefix('/').filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(path)
}
