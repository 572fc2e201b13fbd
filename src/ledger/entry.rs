//! The ledger's stored format. A field may be added with a default, and none may change its meaning.
//!
//! Times are nanoseconds since the Unix epoch. They serve only to place something that has a time of
//! its own, such as a changed file, among the calls. The order of entries is their order in the file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::check_runs::{Baseline, SentBack};
use super::digest::FileDigest;
use super::roles::RunRole;
use super::view::View;
use crate::event::Delivery;
use crate::program::CheckKind;
use crate::program::summary::Counts;

/// The version of the ledger's file format. The `legacy` module reads versions 1 and 2.
pub const VERSION: u32 = 3;

/// One line of the ledger.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Entry {
    Format {
        version: u32,
    },
    /// The conversation began here, so nothing earlier is missing.
    Began {},
    /// The client delivered an event that must be handled only once.
    Delivered(Delivery),

    /// The user sent a prompt.
    Turn {
        at: i64,
    },
    /// What the user has asked for. Each `Consent` entry replaces the previous one.
    #[serde(rename = "word")]
    Consent(Consent),
    /// A prompt held a word that a rule's condition names.
    Mentioned {
        word: u64,
    },
    /// A prompt held a word that may be the name of a branch.
    TypedName {
        name: u64,
    },
    /// A prompt, a skill or a command named a way around a safety measure, such as `--no-verify`.
    NamedBypass {
        flag: String,
    },
    /// The agent scheduled a prompt for itself.
    Scheduled {
        prompt: u32,
    },
    /// The user said that CI passes.
    Vouched {},

    /// The agent was shown this file, or wrote it.
    Seen {
        path: String,
    },
    /// The agent was shown the whole of a file that had this digest.
    Shown {
        content: u64,
    },
    /// A search showed the agent some lines of these files.
    Glimpsed {
        paths: Vec<u64>,
    },
    Started {
        call: u64,
        plan: PendingCall,
    },
    Ended(EndedCall),
    /// The call goes on in the background, or can be repeated, under the id `task`.
    Detached {
        task: u64,
        plan: PendingCall,
    },

    /// The disk was compared with the record. The `Head` and `Changed` entries after it are what
    /// differed.
    Surveyed {
        at: i64,
        /// More files had changed than are followed.
        #[serde(default, skip_serializing_if = "is_default")]
        is_partial: bool,
    },
    Head {
        root: PathBuf,
        commit: Option<String>,
    },
    Changed(StoredChange),

    /// How one of the project's checks stood before the conversation's first change.
    CheckBaseline {
        check: String,
        baseline: Baseline,
    },
    /// The turn was sent back to repair these failures of the project's checks.
    RepairRequested {
        failures: Vec<SentBack>,
    },
    /// A pull request was fetched or checked out, so the tree may hold a stranger's code.
    FetchedRequest {},

    /// A call was denied with the offer to repeat it.
    Challenged {
        attempt: ToolAttempt,
        rules: Vec<String>,
    },
    /// The agent repeated a challenged call, and it passed.
    Overridden {
        attempt: ToolAttempt,
        rules: Vec<String>,
    },
    /// A call used up an exception. `payload` identifies a second delivery of that call.
    Excepted {
        payload: u64,
    },
    /// A final message was sent back. `message` is its length and its fingerprint.
    Blocked {
        findings: Vec<String>,
        strict: bool,
        message: (usize, u64),
    },
    /// A subagent's report to its parent was sent back.
    ReportBlocked {
        agent: u64,
    },
    /// The agent told the user why a failure may stand.
    Excused {},
    /// A notice or a warning was given that is not to be repeated.
    Told {
        notice: u64,
        #[serde(default, skip_serializing_if = "is_default")]
        only_this_turn: bool,
    },

    /// `Once` and `SteppedBack` appear only in ledgers of versions 1 and 2.
    Once {
        key: u64,
    },
    SteppedBack {},
}

/// What the user has permitted in this turn. Each number is the fingerprint of a
/// [`crate::claim::request::Permission`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Consent {
    pub asked: Vec<u32>,
    /// What the prompt before the latest one asked for, if the latest one invites a retry. It
    /// covers only another try at an irreversible act that failed.
    pub earlier: Vec<u32>,
    /// What the agent's last message offered: first for a plain yes, then for each numbered option.
    pub offered: Vec<Vec<u32>>,
}

/// One try at a tool call, with all that tells a repeat from a second delivery of the same try.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct ToolAttempt {
    /// The fingerprint of the tool, and of its command or its file and new text.
    pub content: u32,
    /// The fingerprint of the subagent that made the call. The main agent has none.
    pub agent: Option<u64>,
    pub delivery: Delivery,
}

/// What is known of a call before it runs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PendingCall {
    pub at: i64,
    /// Who is behind the changes to files that the call does not name.
    pub cause: Cause,
    /// The files whose contents the call shows to the agent.
    pub shows: Vec<PathBuf>,
    /// The folders from which the call searches for lines in files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub searches: Vec<PathBuf>,
    /// The fingerprints of the paths that the call searches by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub searched_files: Vec<u64>,
    /// The files that the call writes or deletes by name.
    pub names: Vec<NamedFile>,
    pub steps: Vec<PlannedRun>,
    #[serde(default, rename = "passage", skip_serializing_if = "is_default")]
    pub approval: Approval,
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent: Option<u64>,
    /// The call runs a command or edits a file, so it ends the challenges that its agent has open.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_command_or_edit: bool,
}

/// How a call got past a rule.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    /// The user is asked about these rules, so they have approved the call if it runs.
    pub asked: Vec<String>,
    /// An exception was handed on to git's hooks.
    pub is_excepted: bool,
}

/// A file that a call writes or deletes by name, as known before the call runs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NamedFile {
    pub path: PathBuf,
    pub step: usize,
    pub cause: Cause,
    pub before: Option<FileDigest>,
    /// The file's new text is known before the call, so the rules have judged it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_foreseen: bool,
    /// The call moves the file or folder here from this path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<PathBuf>,
}

/// One step of a command line.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PlannedRun {
    pub step: usize,
    pub run: StoredRun,
    /// The line can only succeed if this step does.
    pub proven: bool,
    /// The steps that must have passed for this one to run.
    pub after: Vec<usize>,
    /// The step that started this one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub view: View,
}

/// The record of a finished tool call: when it ran, which commands ran and which files changed.
#[derive(Debug, Serialize, Deserialize)]
pub struct EndedCall {
    pub call: u64,
    pub from: i64,
    pub to: i64,
    pub cause: Cause,
    pub runs: Vec<StoredRun>,
    /// What became of the files that the call named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<StoredChange>,
    /// This is the late result of the background task with this id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub task: Option<u64>,
    /// The fingerprint of the subagent that made the call.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent: Option<u64>,
}

/// One command that has run, as the ledger stores it. [`super::Run`] explains the fields.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredRun {
    /// Version 1 and version 2 ordered runs by this time, and had no `step`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: usize,
    pub words: Vec<String>,
    pub dir: PathBuf,
    pub check: Option<CheckKind>,
    /// `None` in version 1 and version 2.
    pub roles: Option<Vec<RunRole>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub inner: bool,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counts: Vec<Counts>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_cut: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_worked: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub commits: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed_tests: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub made: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tried: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed_in: Option<CheckKind>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub declared: Option<String>,
}

/// The result of one command, as far as the exit status and the output show it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Failed,
    /// The command ran, but a pipe or the like hid its result.
    Hidden,
    /// The output was searched for failures, and nothing at all was shown.
    Silent,
    /// The command checked nothing: it was misused, found no test, or was never reached.
    NotRun,
    /// Anything may have run here, as before a fork of the conversation.
    Unseen,
    /// The shell could not find the program.
    NotFound,
    /// The command is still running in the background.
    Pending,
    /// The command ran while the work was set aside, as by `git stash`, so it says nothing of it.
    Aside,
}

/// One change to a file, as the ledger stores it. [`super::Change`] explains the fields.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredChange {
    pub at: i64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: usize,
    pub path: PathBuf,
    pub before: Option<FileDigest>,
    pub after: Option<FileDigest>,
    pub cause: Cause,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stamp: Option<crate::repo::Stamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_foreseen: bool,
}

/// Who changed a file.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Agent,
    /// A formatter, a check or a required command.
    Tooling,
    /// The agent had git put the file back as it was.
    Revert,
    /// A person, another agent, git moving the baseline, or a mere change of name.
    Other,
}

impl StoredRun {
    /// A run whose result is not known yet.
    pub(super) fn new(words: Vec<String>, dir: PathBuf, check: Option<CheckKind>) -> Self {
        Self {
            at: None,
            step: 0,
            words,
            dir,
            check,
            roles: Some(Vec::new()),
            inner: false,
            outcome: Outcome::Hidden,
            counts: Vec::new(),
            is_cut: false,
            has_worked: None,
            commits: Vec::new(),
            failed_tests: Vec::new(),
            made: Vec::new(),
            tried: Vec::new(),
            failed_in: None,
            declared: None,
        }
    }

    pub(super) fn is(&self, role: RunRole) -> bool {
        self.roles.as_ref().is_some_and(|roles| roles.contains(&role))
    }

    /// Stands for whatever may have run while the record was not kept.
    pub(super) fn unseen(dir: PathBuf) -> Self {
        Self { outcome: Outcome::Unseen, ..Self::new(Vec::new(), dir, Some(CheckKind::Suite)) }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
