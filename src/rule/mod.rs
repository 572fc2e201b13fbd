//! What a rule is, and the patterns that rules are made of.

mod command;
mod content;
mod paths;

use serde::{Deserialize, Serialize};

pub use command::CommandPattern;
pub use content::{Content, is_comment, is_emoji};
pub use paths::{Paths, TESTS};

use crate::event::Action;
use crate::text::{code_span, fingerprint};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub kind: Kind,
    pub action: Action,
    /// The author's own sentence.
    pub text: String,
    /// What the author says to do instead.
    pub remedy: Option<String>,
    /// The heading, lead-in or earlier sentence without which `text` cannot be understood.
    pub context: Option<String>,
    pub wording: Wording,
    pub line: usize,
}

/// How far a sentence can be taken at its word.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Wording {
    /// A canonical sentence, or a comment written for us.
    Exact,
    Loose,
    /// It allows exceptions that a hook cannot judge.
    Qualified,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    NeverCommit(Paths),
    NeverEdit(Paths),
    NeverRead(Paths),
    NeverCreate(Paths),
    NeverRun(CommandPattern),
    ProtectedBranch {
        branch: String,
        from: GitStep,
    },
    /// Any one of `required` will do. `when` limits the rule to work on those files.
    RunBefore {
        required: Vec<CommandPattern>,
        gated: CommandPattern,
        when: Paths,
    },
    RunAfter {
        required: Vec<CommandPattern>,
        when: Paths,
    },
    SaveTo {
        files: Paths,
        folders: Vec<String>,
    },
    UseInstead {
        banned: CommandPattern,
        remedies: Vec<CommandPattern>,
    },
    NeverWrite {
        content: Content,
        files: Paths,
    },
    Message {
        demand: Demand,
        of: Subject,
    },
    MaxLines {
        limit: usize,
        files: Paths,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum GitStep {
    Commit,
    Push,
    ForcePush,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Commit,
    PullRequest,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Demand {
    Without(String),
    NoAttribution,
    NoEmoji,
    Conventional,
    OneLine,
    SubjectAtMost(usize),
}

impl Rule {
    pub fn new(kind: Kind, action: Action, text: String, line: usize) -> Self {
        Self {
            id: kind.id(),
            kind,
            action,
            text,
            remedy: None,
            context: None,
            wording: Wording::Loose,
            line,
        }
    }

    pub fn canonical(&self) -> String {
        self.kind.canonical(self.action)
    }
}

impl Kind {
    pub fn id(&self) -> String {
        format!("{}-{:08x}", self.name(), fingerprint(self.canonical(Action::Deny)) as u32)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::NeverCommit(_) => "never-commit",
            Self::NeverEdit(_) => "never-edit",
            Self::NeverRead(_) => "never-read",
            Self::NeverCreate(_) => "never-create",
            Self::NeverRun(_) => "never-run",
            Self::ProtectedBranch { .. } => "protected-branch",
            Self::RunBefore { .. } => "run-before",
            Self::RunAfter { .. } => "run-after",
            Self::SaveTo { .. } => "save-to",
            Self::UseInstead { .. } => "use-instead",
            Self::NeverWrite { .. } => "never-write",
            Self::Message { .. } => "message",
            Self::MaxLines { .. } => "max-lines",
        }
    }

    /// The paths that the rule names.
    pub fn paths(&self) -> Option<&Paths> {
        match self {
            Self::NeverCommit(paths)
            | Self::NeverEdit(paths)
            | Self::NeverRead(paths)
            | Self::NeverCreate(paths) => Some(paths),
            Self::RunBefore { when, .. } | Self::RunAfter { when, .. } => Some(when),
            Self::SaveTo { files, .. }
            | Self::NeverWrite { files, .. }
            | Self::MaxLines { files, .. } => Some(files),
            _ => None,
        }
    }

    /// The commands that the rule wants run.
    pub fn required(&self) -> &[CommandPattern] {
        match self {
            Self::RunBefore { required, .. } | Self::RunAfter { required, .. } => required,
            _ => &[],
        }
    }

    /// The rule in canonical words. Ids are made from this text, so its wording must not change.
    pub fn canonical(&self, action: Action) -> String {
        let sentence = match self {
            Self::NeverCommit(paths) => format!("NEVER commit {paths}"),
            Self::NeverEdit(paths) => format!("NEVER edit {paths}"),
            Self::NeverRead(paths) => format!("NEVER read {paths}"),
            Self::NeverCreate(paths) => format!("NEVER create {paths}"),
            Self::NeverRun(command) => format!("NEVER run {command}"),
            Self::ProtectedBranch { branch, from } => {
                let step = match from {
                    GitStep::Commit => "commit",
                    GitStep::Push => "push",
                    GitStep::ForcePush => "force push",
                };
                format!("NEVER {step} to {}", code_span(branch))
            }
            Self::RunBefore { required, gated, when } => {
                format!(
                    "ALWAYS run {} before {gated}{}",
                    any_of(required),
                    when.clause("when editing")
                )
            }
            Self::RunAfter { required, when } if when.is_everything() => {
                format!("ALWAYS run {} before finishing", any_of(required))
            }
            Self::RunAfter { required, when } => {
                format!("ALWAYS run {} after editing {when}", any_of(required))
            }
            Self::SaveTo { files, folders } => {
                let folders: Vec<_> = folders.iter().map(|folder| code_span(folder)).collect();
                format!("ALWAYS save {files} to {}", folders.join(" or "))
            }
            Self::UseInstead { banned, remedies } => {
                format!("ALWAYS use {} instead of {banned}", any_of(remedies))
            }
            Self::NeverWrite { content, files } => format!("NEVER {content}{}", files.clause("in")),
            Self::Message { demand, of } => demand.canonical(*of),
            Self::MaxLines { limit, files } => format!("Keep {files} under {limit} lines"),
        };
        if action == Action::Ask { sentence + " unless I ask" } else { sentence }
    }
}

impl Demand {
    fn canonical(&self, of: Subject) -> String {
        let (whole, head) = match of {
            Subject::Commit => ("commit messages", "commit subjects"),
            Subject::PullRequest => ("PR descriptions", "PR titles"),
        };
        match (self, of) {
            (Self::Without(text), _) => format!("NEVER put {} in {whole}", code_span(text)),
            (Self::NoAttribution, _) => format!("NEVER put AI attribution in {whole}"),
            (Self::NoEmoji, _) => format!("NEVER put emoji in {whole}"),
            (Self::Conventional, Subject::Commit) => "ALWAYS use Conventional Commits".to_owned(),
            (Self::Conventional, _) => format!("ALWAYS use Conventional Commits for {head}"),
            (Self::OneLine, _) => format!("ALWAYS write single-line {whole}"),
            (Self::SubjectAtMost(limit), _) => format!("Keep {head} under {limit} characters"),
        }
    }
}

pub fn any_of(commands: &[CommandPattern]) -> String {
    commands.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
}
