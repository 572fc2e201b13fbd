//! How a client is made to give one answer, with its tools, hooks and MCP servers off.

use std::path::Path;
use std::process::Command;

pub struct Asking {
    /// Adds to the client's command, which reads the request on standard input. It fails if the user's
    /// own provider could not be kept.
    pub prepare: fn(&mut Command, &Folders) -> anyhow::Result<()>,
    /// The model's text from what the client printed, or else the client's own account of the failure.
    pub read: fn(output: &str, errors: &str) -> Result<String, String>,
    /// What to type to log in.
    pub login: &'static str,
}

pub struct Folders<'a> {
    pub project: &'a Path,
    /// An empty one, which is removed afterwards.
    pub scratch: &'a Path,
}

pub(super) const SYSTEM_PROMPT: &str = "You translate a project's instructions into exact rules. \
    Answer with the JSON that is asked for.";
