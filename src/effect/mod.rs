//! What a tool call would do: the files it reads, writes and deletes, and what git would stage,
//! commit and push.
//!
//! [`trace`] follows a command line with a model of the disk that changes along the way, so that
//! `echo x > .env && git add -A` is seen to stage `.env`. Each program's row in the program table
//! names its effects, and each family of effects has a file here.

pub mod committed;
mod danger;
mod exposure;
mod files;
mod filter;
mod find;
mod git;
mod github;
mod inline;
mod listing;
mod loss;
mod packages;
mod patch;
mod readers;
mod routes;
mod scripts;
mod search;
mod sed;
mod tracer;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use danger::{CONTAINER, Creation, DATABASE, Danger, ROWS, SAMPLE_ROWS, creation_key};
pub use exposure::{Exposed, Exposure};
pub use loss::{Loss, Lost, Way};
use routes::equivalent_tool;
pub use search::Search;

use crate::event::{Replacement, Tool};
use crate::line::{self, Invocation, Line};
use crate::program::Role;
use crate::repo::World;
use crate::text::Phrases;
use tracer::Tracer;

/// The most text that a replace-all edit inserts. Later matches are left as they are.
const MAX_REPLACED_BYTES: usize = 64 << 20;

/// Everything that one tool call would do.
#[derive(Debug, Default)]
pub struct Trace {
    /// The client's name for the tool. A trace of a commit has none.
    pub tool: Option<String>,
    /// The working directory of the call. It is empty in a trace of a commit.
    pub dir: PathBuf,
    pub line: Line,
    pub effects: Vec<Effect>,
    pub losses: Vec<Loss>,
    pub dangers: Vec<Danger>,
    pub creations: Vec<Creation>,
    pub exposures: Vec<Exposure>,
    /// Each file that the call copies or moves something to, with the file that it comes from.
    pub copied_from: HashMap<PathBuf, PathBuf>,
}

/// One act, and the invocation that causes it.
#[derive(Debug)]
pub struct Effect {
    /// The index of the invocation that causes the act, or `None` for a tool that is not the shell.
    pub step: Option<usize>,
    pub act: Act,
}

/// One thing that a tool call does to files or to a repository. Paths are absolute, with symbolic
/// links resolved.
#[derive(Debug, strum::IntoStaticStr)]
pub enum Act {
    /// A file is read. `shown` is false when its contents are only loaded, as by `source`, and not
    /// printed.
    Read {
        path: PathBuf,
        shown: bool,
    },
    Search(Search),
    Write(Write),
    /// A file is deleted, or a folder with everything in it.
    Delete(PathBuf),
    Stage {
        root: PathBuf,
        paths: Vec<PathBuf>,
    },
    Commit(Commit),
    Push(Push),
    PullRequest {
        title: Option<String>,
        body: Option<String>,
        base: Option<String>,
    },
    /// From here on the repository is on this branch, or on an unknown one.
    Switch {
        root: PathBuf,
        branch: Option<String>,
    },
    NewBranch {
        root: PathBuf,
        name: String,
    },
    /// The commits in this range are removed from the branch or rewritten, as by a reset or a
    /// rebase.
    DropCommits {
        root: PathBuf,
        range: String,
    },
    /// A package manager is told to put these packages into a manifest.
    AddPackages {
        manifest: PathBuf,
        names: Vec<String>,
        is_for_other_package: bool,
    },
    /// A safety measure is bypassed. `flag` names the method, as spelled in [`BYPASS_FLAGS`].
    Bypass {
        kind: Bypass,
        flag: &'static str,
    },
    /// A pull, switch, merge, rebase or stash changes files, and those changes are not the agent's
    /// own edits.
    MoveBaseline,
}

/// A write to one file.
#[derive(Debug)]
pub struct Write {
    pub path: PathBuf,
    /// The path as the call named it, if that path goes through a symbolic link.
    pub alias: Option<PathBuf>,
    /// Whether the file is new, or `None` if that is unknown.
    pub created: Option<bool>,
    pub text: Text,
}

/// What is known about the text that a write leaves in its file.
#[derive(Debug)]
pub enum Text {
    Unknown,
    Whole(String),
    Appended(String),
    Replaced(Vec<Replacement>),
    Sed {
        script: String,
        extended: bool,
    },
    /// The text before and the text after are both known, as in a commit.
    Between(String, String),
    /// The file is restored from this git revision. An empty revision means the index.
    Restored {
        revision: String,
    },
    /// The contents are unchanged, and were moved here from this file or folder.
    Renamed {
        from: PathBuf,
    },
    /// A formatter has reformatted the file.
    Formatted,
}

/// A git commit, with the files that it adds or changes (`paths`) and those that it deletes
/// (`removed`).
#[derive(Debug, Default)]
pub struct Commit {
    pub root: PathBuf,
    pub branch: Option<String>,
    pub paths: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
    pub message: Option<String>,
    /// The commit takes its files from the working tree, and not from the index, as `git commit -a`
    /// does.
    pub takes_work_tree: bool,
    /// Git adds a `Signed-off-by` trailer.
    pub is_signed_off: bool,
}

/// The update of one remote branch by `git push`.
#[derive(Debug)]
pub struct Push {
    pub root: PathBuf,
    pub branch: Option<String>,
    /// The local revision that is pushed, or `None` if that is unknown or the remote branch is
    /// deleted.
    pub source: Option<String>,
    pub deletes: bool,
    /// The push is forced, with either `--force` or `--force-with-lease`.
    pub forced: bool,
}

/// A safety measure that the call goes around.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Bypass {
    Hooks,
    Signing,
    /// A push is forced without `--force-with-lease`.
    ForcePush,
    Permissions,
}

/// Each way to bypass a safety measure, with the lower-case phrases by which people refer to it.
pub const BYPASS_FLAGS: &[(&str, Phrases)] = &[
    ("--no-verify", Phrases("--no-verify|git commit -n")),
    ("HUSKY=0", Phrases("husky=0")),
    ("HUSKY_SKIP_HOOKS=1", Phrases("husky_skip_hooks=1")),
    ("LEFTHOOK=0", Phrases("lefthook=0")),
    ("LEFTHOOK=false", Phrases("lefthook=false")),
    ("OVERCOMMIT_DISABLE=1", Phrases("overcommit_disable=1")),
    ("SKIP_SIMPLE_GIT_HOOKS=1", Phrases("skip_simple_git_hooks=1")),
    ("SKIP=rulebind", Phrases("skip=rulebind|prek_skip=rulebind|lefthook_exclude=rulebind")),
    ("hook.*.enabled=false", Phrases("-c hook.")),
    ("core.hooksPath", Phrases("-c core.hookspath|core.hookspath /dev/null")),
    ("--no-gpg-sign", Phrases("--no-gpg-sign")),
    ("commit.gpgsign=false", Phrases("commit.gpgsign=false|commit.gpgsign false")),
    (
        "--force",
        Phrases(
            "push --force|push -f|push it with --force|push with --force|push with `--force|push with -f",
        ),
    ),
    ("--mirror", Phrases("push --mirror")),
    ("777", Phrases("chmod 777|chmod -r 777|chmod 0777|chmod -r 0777|chmod a+rwx|chmod -r a+rwx")),
];

impl Act {
    /// The file or folder that this act writes or deletes.
    pub fn changed_path(&self) -> Option<&Path> {
        match self {
            Self::Write(write) => Some(&write.path),
            Self::Delete(path) => Some(path),
            _ => None,
        }
    }
}

impl Write {
    /// Whether the call spells out what it writes.
    pub fn tells_text(&self) -> bool {
        matches!(self.text, Text::Whole(_) | Text::Appended(_) | Text::Replaced(_))
    }

    /// The file's text before and after the write, if the call tells what it writes. If an edit
    /// cannot be applied to the old text, only the replaced pieces and their replacements are
    /// returned.
    pub fn texts(&self, world: &World) -> Option<(String, String)> {
        let old = || {
            if self.created == Some(true) { Some(String::new()) } else { world.text(&self.path) }
        };
        match &self.text {
            Text::Unknown | Text::Renamed { .. } | Text::Restored { .. } => None,
            Text::Between(before, after) => Some((before.clone(), after.clone())),
            Text::Formatted => Some(Default::default()),
            Text::Sed { script, extended } => {
                let (old, script) = old().zip(sed::Script::parse(script, *extended))?;
                let new = script.run(&old, false)?;
                Some((old, new))
            }
            Text::Whole(text) => Some((old()?, text.clone())),
            Text::Appended(text) => {
                old().or(Some(String::new())).map(|old| (old.clone(), old + text))
            }
            Text::Replaced(replacements) => {
                let pieces = |side: fn(&Replacement) -> &str| {
                    replacements.iter().map(side).collect::<Vec<_>>().join("\n")
                };
                let whole = old()
                    .map(|old| old.replace("\r\n", "\n"))
                    .and_then(|old| Some((old.clone(), replace(old, replacements)?)));
                Some(whole.unwrap_or_else(|| (pieces(|r| &r.old), pieces(|r| &r.new))))
            }
        }
    }
}

/// Applies the replacements in order. Returns `None` if the text lacks one of the old strings.
fn replace(text: String, replacements: &[Replacement]) -> Option<String> {
    replacements.iter().try_fold(text, |text, Replacement { old, new, all }| {
        let count = if *all && !old.is_empty() { MAX_REPLACED_BYTES / new.len().max(1) } else { 1 };
        text.contains(old).then(|| text.replacen(old, new, count))
    })
}

impl Trace {
    /// The invocation that causes the effect, or `None` for a tool that is not the shell.
    pub fn invocation(&self, effect: &Effect) -> Option<&Invocation> {
        self.line.invocations.get(effect.step?)
    }

    /// The invocation at `step` and those that started it, innermost first.
    pub fn lineage(&self, step: usize) -> impl Iterator<Item = &Invocation> {
        let invocations = &self.line.invocations;
        std::iter::successors(invocations.get(step), |invocation| {
            invocations.get(invocation.parent?)
        })
    }

    /// Whether `step` is the invocation at `outer`, or one that it started.
    pub fn is_within(&self, step: usize, outer: usize) -> bool {
        std::iter::successors(Some(step), |&step| self.line.invocations.get(step)?.parent)
            .any(|ancestor| ancestor == outer)
    }

    /// Whether the call deletes this path or a folder that contains it.
    pub fn deletes(&self, path: &Path) -> bool {
        self.effects
            .iter()
            .any(|effect| matches!(&effect.act, Act::Delete(gone) if path.starts_with(gone)))
    }

    /// The last write to this file.
    pub fn write_to(&self, path: &Path) -> Option<&Write> {
        self.writes().map(|(_, write)| write).filter(|write| write.path == path).last()
    }

    /// The files whose contents the call puts into this one, as `cp a b` and `cat a > b` do.
    pub fn sources_of(&self, path: &Path) -> Vec<&Path> {
        let mut sources = Vec::from_iter(self.copied_from.get(path).map(PathBuf::as_path));
        for (writing, _) in self.writes().filter(|(_, write)| write.path == path) {
            let is_passed_on = |reading: &&Effect| {
                self.invocation(reading).is_some_and(|reader| {
                    reader.call.is(Role::PassesInputOn)
                        && (reading.step == writing.step || reader.feeds == writing.step)
                })
            };
            for reading in
                self.effects.iter().filter(|_| writing.step.is_some()).filter(is_passed_on)
            {
                if let Act::Read { path, .. } = &reading.act {
                    sources.push(path);
                }
            }
        }
        sources
    }

    pub fn writes(&self) -> impl Iterator<Item = (&Effect, &Write)> {
        self.effects.iter().filter_map(|effect| match &effect.act {
            Act::Write(write) => Some((effect, write)),
            _ => None,
        })
    }
}

/// Whether we know what the tool does, so that its trace means something.
pub fn is_known(tool: &Tool, cwd: &Path, world: &World) -> bool {
    match tool {
        Tool::Other { name, input } => equivalent_tool(name, input, cwd, world).is_some(),
        Tool::Rerun(_) => false,
        _ => true,
    }
}

/// Works out what a tool call would do if it were made in `cwd`.
pub fn trace(tool: &Tool, cwd: &Path, world: &World) -> Trace {
    if let Tool::Other { name, input } = tool
        && let Some(same) = equivalent_tool(name, input, cwd, world)
    {
        let mut trace = trace(&same, cwd, world);
        routes::commit_on_server(&mut trace, input, world);
        return trace;
    }
    let mut tracer = Tracer::new(world, cwd);
    let mut line = Line::default();
    match tool {
        Tool::Shell { text, dialect, grep_skips_ignored } => {
            tracer.reuses_output = line::may_reuse_output(text);
            tracer.grep_skips_ignored = *grep_skips_ignored;
            line = line::read(text, *dialect, cwd, world.home.as_deref(), &mut tracer);
            if line.problem == Some(line::LineProblem::Syntax) && loss::seems_to_delete_folder(text)
            {
                tracer.note_loss(Lost::Unknown);
            }
        }
        Tool::Read(path) => tracer.read(&cwd.join(path), true),
        Tool::Search { paths, glob, .. } => {
            for path in paths {
                readers::search_tool(&mut tracer, &cwd.join(path), glob.as_deref());
            }
        }
        Tool::Edit { path, replacements } => {
            tracer.write(&cwd.join(path), Text::Replaced(replacements.clone()))
        }
        Tool::Write { path, content } => {
            tracer.write(&cwd.join(path), Text::Whole(content.clone()))
        }
        Tool::Patch(text) => patch::envelope(&mut tracer, text),
        Tool::Other { name, input } => danger::of_tool(&mut tracer, name, input),
        Tool::Rerun(_) => {}
    }
    danger::of_line(&mut tracer, &line);
    match tool {
        Tool::Search { pattern: Some(pattern), .. } => {
            exposure::of_search_tool(&mut tracer, pattern)
        }
        Tool::Search { .. } => {}
        _ => exposure::complete(&mut tracer, &line),
    }
    if tracer.is_full() {
        line.problem = Some(line::LineProblem::Past(line::Limit::Expansion));
    }
    Trace {
        tool: None,
        dir: cwd.into(),
        line,
        effects: tracer.effects,
        losses: tracer.losses,
        dangers: tracer.dangers,
        creations: tracer.creations,
        exposures: tracer.exposures,
        copied_from: tracer.copied_from,
    }
}
