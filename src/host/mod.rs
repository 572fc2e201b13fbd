//! The clients: their payloads, their replies and where they keep their files. No policy lives
//! here, and no client is named anywhere below.

pub mod arming;
mod claude;
mod codex;
mod copilot;
mod gemini;
mod payload;
pub mod transcript;

use std::path::PathBuf;

use serde_json::{Value, json};

pub use claude::{EXTRAS, LOCAL_SETTINGS, dropped_because, transcript_folder};
pub use codex::untrusted_hooks;

use crate::engine::Client;
use crate::event::{Event, Reply, Status, Tool};
use crate::project::Conventions;

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Host {
    #[default]
    Claude,
    Codex,
    Gemini,
    Copilot,
}

pub const HOSTS: [Host; 4] = [Host::Claude, Host::Codex, Host::Gemini, Host::Copilot];

/// The moments of a conversation that we hook, whatever a client calls them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Moment {
    SessionStart,
    SubagentStart,
    Prompt,
    BeforeTool,
    AfterTool,
    ToolFailed,
    Stop,
}

pub struct Adapter {
    /// The name of its command, and of its `--host` value.
    pub name: &'static str,
    pub title: &'static str,
    /// Its folder in the user's home, and the variable that moves it.
    home: (&'static str, &'static str),
    /// Where hooks are registered, in a project and in the client's home.
    hook_files: (&'static str, &'static str),
    pub events: &'static [(Moment, &'static str)],
    /// Its own instruction files: in any folder, at the root, and in its home.
    instructions: (&'static [&'static str], &'static [&'static str], &'static [&'static str]),
    /// What the user must still do before the hooks run.
    pub trust: &'static str,
    can_ask: bool,
    tool: fn(&str, &Value) -> Option<Tool>,
    result: fn(&Value) -> (Status, String),
    final_message: fn(&Value) -> Option<String>,
    /// The name and input of this tool in the client's own shape.
    imitate: fn(&Tool) -> (&'static str, Value),
}

/// These bind every client.
const SHARED_FILES: [&str; 4] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];
const SHARED_AT_ROOT: &str = ".claude/rules";

impl Host {
    pub fn adapter(self) -> &'static Adapter {
        match self {
            Self::Claude => &claude::ADAPTER,
            Self::Codex => &codex::ADAPTER,
            Self::Gemini => &gemini::ADAPTER,
            Self::Copilot => &copilot::ADAPTER,
        }
    }

    pub fn home(self) -> Option<PathBuf> {
        let (folder, variable) = self.adapter().home;
        std::env::var_os(variable)
            .filter(|dir| !dir.is_empty())
            .map(Into::into)
            .or_else(|| Some(std::env::home_dir()?.join(folder)))
    }

    pub fn project_hook_file(self) -> &'static str {
        self.adapter().hook_files.0
    }

    pub fn user_hook_file(self) -> Option<PathBuf> {
        Some(self.home()?.join(self.adapter().hook_files.1))
    }

    pub fn conventions(self) -> Conventions {
        let (files, at_root, personal) = self.adapter().instructions;
        let home = self.home();
        Conventions {
            files: [&SHARED_FILES[..], files].concat(),
            at_root: [&[SHARED_AT_ROOT][..], at_root].concat(),
            personal: personal.iter().filter_map(|name| Some(home.as_ref()?.join(name))).collect(),
            disarms: arming::disarms,
            own_folders: &[".claude"],
            hook_files: HOSTS
                .map(Self::project_hook_file)
                .into_iter()
                .chain([LOCAL_SETTINGS, ".copilot/hooks/rulebind.json"])
                .collect(),
        }
    }

    pub fn client(self) -> Client {
        Client {
            conventions: self.conventions(),
            can_ask: self.adapter().can_ask,
            start_dir: std::env::var_os("CLAUDE_PROJECT_DIR").map(Into::into),
        }
    }

    /// The shell string to register. It must never change: a client may revoke its trust if it does.
    pub fn command(self, moment: Moment) -> String {
        const MISSING: &str = "rulebind is not on PATH, so the rules of this project are NOT \
            enforced. Install the binary with cargo install or pipx install, as its README \
            shows, and restart.";
        let flag = if self == Self::Claude {
            String::new()
        } else {
            format!(" --host {}", self.adapter().name)
        };
        let run = format!("rulebind hook{flag} || true");
        if moment != Moment::SessionStart {
            return run;
        }
        let warning = self.reply(
            "SessionStart",
            &Reply {
                refusal: None,
                context: Some(MISSING.to_owned()),
                notices: vec![MISSING.to_owned()],
            },
        );
        format!(
            "if command -v rulebind >/dev/null 2>&1; then {run}; else echo '{}'; fi",
            warning.unwrap_or_default()
        )
    }

    /// Who really sent the payload: other clients also run Claude Code's entries. `None` for a
    /// client that we do not support.
    pub fn sender(payload: &Value, registered: Option<Self>) -> Option<Self> {
        let has = |key: &str| payload.get(key).is_some();
        let is_gemini = || {
            gemini::ADAPTER.events[1..].iter().any(|(_, name)| payload["hook_event_name"] == *name)
        };
        match registered.unwrap_or_default() {
            _ if has("cursor_version") => None,
            Self::Claude if is_gemini() => Some(Self::Gemini),
            Self::Claude if has("timestamp") => Some(Self::Copilot),
            Self::Claude if has("turn_id") => Some(Self::Codex),
            host => Some(host),
        }
    }

    /// `Ok(None)` is an event or a tool that is no concern of ours.
    pub fn event(self, payload: &Value, raw: &[u8]) -> Result<Option<Event>, String> {
        payload::event(self, payload, raw)
    }

    /// `None` lets the event pass in silence.
    pub fn reply(self, event_name: &str, reply: &Reply) -> Option<String> {
        let mut answer = json!({});
        match (&reply.refusal, &reply.context) {
            (Some((action, reason)), _) if event_name == "PreToolUse" => {
                answer["hookSpecificOutput"] = json!({"hookEventName": event_name, "permissionDecision": action.name(), "permissionDecisionReason": reason});
            }
            (Some((_, reason)), _) => {
                answer = json!({"decision": if event_name == "BeforeTool" { "deny" } else { "block" }, "reason": reason})
            }
            (None, Some(context)) if self == Self::Copilot => {
                answer["additionalContext"] = json!(context)
            }
            (None, Some(context)) => {
                answer["hookSpecificOutput"] =
                    json!({"hookEventName": event_name, "additionalContext": context})
            }
            (None, None) => {}
        }
        if !reply.notices.is_empty() {
            answer["systemMessage"] = json!(reply.notices.join("\n"));
        }
        (answer != json!({})).then(|| answer.to_string())
    }

    /// A payload as this client would send it, for `verify` and `demo`. `fields` are added as they are.
    pub fn imitate(self, moment: Moment, tool: Option<&Tool>, mut fields: Value) -> Option<Value> {
        let (_, name) = self.adapter().events.iter().find(|(known, _)| *known == moment)?;
        fields["hook_event_name"] = json!(name);
        if let Some((name, input)) = tool.map(self.adapter().imitate) {
            (fields["tool_name"], fields["tool_input"]) = (json!(name), input);
        }
        Some(fields)
    }

    /// The fields that report a call's success, and the row that belongs in the transcript.
    pub fn imitate_success(
        self,
        id: &str,
        output: &str,
        transcript: &std::path::Path,
    ) -> (Value, String) {
        let (key, response) = match self {
            Self::Claude => ("tool_response", json!({"stdout": output})),
            Self::Codex => ("tool_response", json!(output)),
            Self::Gemini => (
                "tool_response",
                json!({"llmContent": format!("Output: {output}\nProcess Group PGID: 1")}),
            ),
            Self::Copilot => (
                "tool_result",
                json!({"result_type": "success", "text_result_for_llm": format!("{output}\n<shellId: 1 completed with exit code 0>")}),
            ),
        };
        let row =
            json!({"payload": {"item": {"type": "CommandExecution", "id": id, "exit_code": 0}}});
        (json!({"tool_use_id": id, "transcript_path": transcript, key: response}), row.to_string())
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into)
}

/// The number that follows the last `label` in a text.
fn number_after(text: &str, label: &str) -> Option<i32> {
    text.rsplit_once(label)?.1.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}

/// The end of a file that may be large, such as a transcript.
fn tail(path: &str) -> Option<String> {
    use std::io::{Read, Seek, SeekFrom};
    const BYTES: u64 = 2 << 20;
    let length = std::fs::metadata(path).ok().filter(|file| file.is_file())?.len();
    let (mut file, mut bytes) = (std::fs::File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(BYTES)))
        .and_then(|_| file.read_to_end(&mut bytes))
        .ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
