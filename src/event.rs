//! What a client tells us and what we answer, free of any client's shapes.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// One thing that a client tells the hook, such as a prompt, a tool call or a stop.
#[derive(Debug)]
pub struct Event {
    pub conversation: String,
    /// The subagent that the event belongs to. The main agent has no id.
    pub agent: Option<String>,
    pub cwd: PathBuf,
    /// Nanoseconds since the Unix epoch.
    pub at: i64,
    pub delivery: Delivery,
    pub kind: EventKind,
    /// At a stop, the last things that the agent said between its calls.
    pub remarks: Vec<Remark>,
    /// Prompts that the agent has scheduled, which the client will send as if the user had typed them.
    pub scheduled_prompts: Vec<String>,
    pub transcript: Option<PathBuf>,
}

impl Event {
    pub fn new(conversation: String, cwd: PathBuf, at: i64, kind: EventKind) -> Self {
        Self {
            conversation,
            agent: None,
            cwd,
            at,
            delivery: Delivery::default(),
            kind,
            remarks: Vec::new(),
            scheduled_prompts: Vec::new(),
            transcript: None,
        }
    }
}

/// Something that the agent said between its tool calls, and when.
#[derive(Debug, Clone)]
pub struct Remark {
    pub at: i64,
    pub text: String,
}

/// How an event reached the hook. One event may arrive twice, such as through a plugin and through the
/// project's settings, and must be handled once. Each number is a fingerprint.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Delivery {
    pub payload: u64,
    /// The payload holds an id or a time, so the same payload never stands for two events.
    pub is_unique: bool,
    /// The hook entry that sent the payload.
    pub route: u64,
    /// The id that the client gave the tool call, if it gives ids.
    pub call_id: Option<u64>,
}

/// What happened in an event, with the details of that kind of event.
#[derive(Debug)]
pub enum EventKind {
    /// `fresh` is false when an earlier conversation is resumed or compacted.
    SessionStart {
        fresh: bool,
        /// The session continues another conversation, whose ledger cannot be found.
        inherits: bool,
    },
    SubagentStart,
    /// Work was done that the hook cannot see, as by a subagent whose transcript is gone.
    UnseenWork,
    Prompt(String),
    /// The client put a skill's or a command's text in front of the model.
    Instructed(String),
    /// The client put this file in front of the model, as an attachment or an import.
    Attached(PathBuf),
    /// The user spoke in mid-turn.
    Answered(Vec<Exchange>),
    BeforeTool(ToolCall),
    AfterTool(ToolCall, ToolResult),
    /// A background command ended. `task` is the id given in [`Status::Background`].
    BackgroundResult {
        task: String,
        result: ToolResult,
    },
    /// The agent ends its turn with this final message, or with `None` if the message is
    /// unavailable.
    Stop(Option<String>),
    /// A subagent's final message to its parent.
    Report(String),
    /// Asks whether this text would be sent back if it were the final message. Nothing is logged or
    /// used up.
    MayStop(String),
}

/// What the user said in mid-turn, with the agent's question if there was one.
#[derive(Debug, Clone)]
pub struct Exchange {
    /// The agent's question. Empty if the user spoke without being asked.
    pub question: String,
    pub answer: String,
}

/// One use of a tool by the agent.
#[derive(Debug, Clone)]
pub struct ToolCall {
    pub id: String,
    /// What the client calls the tool.
    pub name: String,
    pub tool: Tool,
}

impl ToolCall {
    /// A hash that is equal for two calls of one tool with the same command, or with the same file
    /// and new text.
    pub fn content_fingerprint(&self) -> u64 {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        self.name.hash(&mut hasher);
        match &self.tool {
            Tool::Shell { text, .. } | Tool::Rerun(text) | Tool::Patch(text) => {
                text.trim().hash(&mut hasher)
            }
            Tool::Read(path) => path.hash(&mut hasher),
            Tool::Search { paths, glob, pattern } => (paths, glob, pattern).hash(&mut hasher),
            Tool::Edit { path, replacements } => {
                path.hash(&mut hasher);
                replacements.iter().for_each(|replacement| replacement.new.hash(&mut hasher));
            }
            Tool::Write { path, content } => (path, content).hash(&mut hasher),
            Tool::Other { input, .. } => input.to_string().hash(&mut hasher),
        }
        hasher.finish()
    }
}

/// What a tool call does, in terms that are the same for every client.
#[derive(Debug, Clone)]
pub enum Tool {
    Shell {
        text: String,
        dialect: Dialect,
        /// The client's shell has a `grep` that leaves out what git ignores.
        grep_skips_ignored: bool,
    },
    /// Runs again the command whose result had this [`ToolResult::rerun_id`].
    Rerun(String),
    Read(PathBuf),
    /// A recursive search that shows matching lines.
    Search {
        paths: Vec<PathBuf>,
        glob: Option<String>,
        /// The regular expression whose lines are shown. A search that only counts lines has none.
        pattern: Option<String>,
    },
    Edit {
        path: PathBuf,
        replacements: Vec<Replacement>,
    },
    Write {
        path: PathBuf,
        content: String,
    },
    /// A patch in the `*** Begin Patch` format.
    Patch(String),
    /// A tool that we do not know, such as an MCP server's, by its name.
    Other {
        name: String,
        input: serde_json::Value,
    },
}

/// The language of a command line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    Bash,
    PowerShell,
    Cmd,
}

impl Dialect {
    /// The platform's usual shell language: PowerShell on Windows, and bash elsewhere.
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Bash };

    /// The language of the shell program at `path`. An unknown shell is taken for bash.
    pub fn of_program(path: &str) -> Self {
        let path = path.to_lowercase();
        match path.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe") {
            "pwsh" | "powershell" => Self::PowerShell,
            "cmd" => Self::Cmd,
            _ => Self::Bash,
        }
    }
}

impl Tool {
    pub fn bash(text: impl Into<String>) -> Self {
        Self::shell(Dialect::Bash, text)
    }

    pub fn shell(dialect: Dialect, text: impl Into<String>) -> Self {
        Self::Shell { text: text.into(), dialect, grep_skips_ignored: false }
    }
}

/// One search and replace of an edit. `all` replaces every occurrence of `old`.
#[derive(Debug, Clone, Default)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

/// The status and the output of a tool call.
#[derive(Debug, Clone)]
pub struct ToolResult {
    pub status: Status,
    pub output: String,
    /// The id under which the client offers to run the command again.
    pub rerun_id: Option<String>,
}

impl ToolResult {
    pub fn new(status: Status, output: String) -> Self {
        Self { status, output, rerun_id: None }
    }
}

/// How a tool call ended, as far as the client tells.
#[derive(Debug, Clone, PartialEq)]
pub enum Status {
    Exit(i32),
    Unknown,
    /// Still running, under this task id.
    Background(String),
}

/// What happens to a call that breaks a rule. The strictest wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Off,
    /// The call goes through, and the model is told.
    Warn,
    /// The call is denied once, and passes if the agent repeats it.
    Challenge,
    Ask,
    Deny,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Challenge => "challenge",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// The hook's answer to an event. The default reply lets the event pass in silence.
#[derive(Debug, Default)]
pub struct Reply {
    /// Stops the call, or sends the final message back, with this reason.
    pub refusal: Option<(Action, String)>,
    /// Text for the model.
    pub context: Option<String>,
    /// Lines for the user.
    pub notices: Vec<String>,
}

impl Reply {
    pub fn add_context(&mut self, text: &str) {
        let earlier = self.context.take().map(|context| context + "\n\n").unwrap_or_default();
        self.context = Some(earlier + text);
    }
}

/// The current time, in nanoseconds since the Unix epoch.
pub fn now() -> i64 {
    i64::try_from(jiff::Timestamp::now().as_nanosecond()).unwrap_or(i64::MAX)
}
