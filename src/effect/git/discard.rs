//! The uncommitted content that a git command stashes or discards.

use std::path::PathBuf;

use super::GitCommand;
use super::index::{Difference, Pathspec};
use crate::effect::{Act, Lost, Way};
use crate::event::Dialect;
use crate::line::Child;
use crate::program::known;
use crate::repo::relative;

/// The most stash entries that are traced for `git stash clear`.
const MAX_STASHES: usize = 50;
/// The most untracked files that are looked up in a revision, to see whether it would overwrite
/// them.
const MAX_UNTRACKED: usize = 2000;

/// Where git gets the content with which it overwrites files in the working tree.
#[derive(Clone, Copy, PartialEq)]
pub enum RestoreSource<'a> {
    /// The index, as in `git restore FILE`.
    Index,
    /// A revision that is written to the working tree but not to the index, as in
    /// `git restore --source REV FILE`.
    RevisionToDisk(&'a str),
    /// A revision that leaves alone the files that it lacks, as in `git checkout REV -- FILE`.
    Overlay(&'a str),
    /// A revision that replaces both the index and the working tree, as in `git reset --hard REV`.
    Revision(&'a str),
}

/// The files on disk that differ from HEAD.
struct Dirty {
    modified: Vec<String>,
    /// The files whose changes are all staged.
    staged: Vec<String>,
    untracked: Vec<String>,
}

impl GitCommand<'_, '_> {
    /// The files that match the pathspec and have uncommitted changes at this point of the line.
    fn dirty(&mut self, pathspec: &Pathspec) -> Dirty {
        let mut modified = Vec::new();
        let mut untracked = Vec::new();
        for (name, difference) in self.differences(pathspec, false) {
            let is_staged_since = self.state().staged.contains(&name);
            match difference {
                _ if is_staged_since => {}
                Difference::Modified => modified.push(name),
                Difference::Untracked => untracked.push(name),
                Difference::Removed => {}
            }
        }
        let staged = self
            .index()
            .iter()
            .filter(|(name, is_removal)| !**is_removal && pathspec.matches(name));
        let staged = staged
            .map(|(name, _)| name.clone())
            .filter(|name| modified.binary_search(name).is_err())
            .collect();
        Dirty { modified, staged, untracked }
    }

    /// Records the uncommitted changes that are lost when git overwrites these pathspecs from
    /// `source`.
    pub fn discard(&mut self, operands: &[&str], source: RestoreSource) {
        let Some(git) = self.git.clone() else { return };
        // A name that another command prints, as in `git restore $(git diff --name-only)`, may be any file's.
        let operands = if operands.iter().all(|name| known(name)) { operands } else { &[] };
        if self.args.has("--recurse-submodules") {
            self.discard_in_submodules(&[]);
        }
        let Dirty { modified: mut lost, staged, mut untracked } =
            self.dirty(&self.pathspec(operands));
        if let RestoreSource::RevisionToDisk(revision)
        | RestoreSource::Overlay(revision)
        | RestoreSource::Revision(revision) = source
        {
            if !matches!(source, RestoreSource::RevisionToDisk(_)) {
                lost.extend(staged);
            }
            let retain_held = |names: &mut Vec<String>| {
                let mut held = git.holds(revision, names).into_iter();
                names.retain(|_| held.next().unwrap_or(false));
            };
            untracked.truncate(MAX_UNTRACKED);
            retain_held(&mut untracked);
            if matches!(source, RestoreSource::Overlay(_)) {
                retain_held(&mut lost);
            }
            lost.extend(untracked);
        }
        self.sweep(lost.iter().map(|name| self.root.join(name)).collect());
    }

    /// Records that git discards the contents of these paths.
    fn sweep(&mut self, paths: Vec<PathBuf>) {
        paths.iter().for_each(|path| self.tracer.lose(path, Way::Swept));
    }

    /// Records the files that `git clean` would remove, by running it with `-n` (a dry run).
    pub fn discard_untracked(&mut self) -> Option<()> {
        let args = self.args;
        let git = self.git.clone()?;
        let is_forced = args.has("--force") || self.config("clean.requireForce") == Some("false");
        let here = relative(&self.tracer.world.real(&self.tracer.dir), &self.root)?;
        if !is_forced || args.has("-i") {
            return None;
        }
        let mut dry_run = vec!["-C", &here, "clean", "-n"];
        dry_run.extend(args.flags().filter(|flag| matches!(*flag, "-d" | "-x" | "-X" | "--force")));
        dry_run.extend(args.values("-e --exclude").into_iter().flat_map(|pattern| ["-e", pattern]));
        dry_run.extend(["--"].into_iter().chain(args.operands()));
        if !dry_run.iter().all(|word| known(word)) {
            return None;
        }
        let answer = git.ask(&dry_run)?;
        let dir = self.root.join(&here);
        let staged = self.state().staged.clone();
        let staged: Vec<_> = staged.iter().map(|name| self.root.join(name)).collect();
        let names = answer.lines().filter_map(|line| line.strip_prefix("Would remove "));
        let paths = names.map(|name| crate::line::tidy(&dir.join(name)));
        // A file that the line has staged is no longer untracked, so `git clean` leaves it.
        self.sweep(
            paths.filter(|path| !staged.iter().any(|file| file.starts_with(path))).collect(),
        );
        Some(())
    }

    /// Traces `git worktree remove`, which discards uncommitted work if it is forced.
    pub fn remove_worktree(&mut self) {
        if self.args.has("--force")
            && let Some(name) = self.args.operands().last()
        {
            // Git also takes the end of a worktree's path for its name.
            let work_trees = self.git.iter().flat_map(|git| git.work_trees());
            let by_ending = work_trees.into_iter().find(|folder| folder.ends_with(name));
            let path = self.tracer.world.real(&by_ending.unwrap_or_else(|| self.tracer.path(name)));
            self.tracer.lose(&path, Way::Swept);
        }
    }

    /// The submodules that these pathspecs name, or all of them.
    fn submodules(&self, operands: &[&str]) -> Vec<PathBuf> {
        let pathspec = self.pathspec(operands);
        let mut folders = self.git.as_ref().map(|git| git.submodules()).unwrap_or_default();
        folders.retain(|folder| {
            relative(folder, &self.root).is_some_and(|name| pathspec.matches(&name))
        });
        folders
    }

    /// Records the loss of uncommitted changes to tracked files in the named submodules.
    fn discard_in_submodules(&mut self, operands: &[&str]) {
        for git in
            self.submodules(operands).iter().filter_map(|folder| self.tracer.world.git(folder))
        {
            let entries = git.status().into_iter().flat_map(|status| &status.entries);
            self.sweep(
                entries
                    .filter(|entry| entry.unstaged != '?')
                    .map(|entry| git.root.join(&entry.exact_path))
                    .collect(),
            );
        }
    }

    /// Traces `git submodule`, and returns the commands that `foreach` starts.
    pub fn manage_submodules(&mut self) -> Vec<Child> {
        let is_forced = self.args.has("--force");
        match &self.args.operands()[..] {
            ["update", names @ ..] if is_forced => self.discard_in_submodules(names),
            ["deinit", names @ ..] if is_forced => self.sweep(self.submodules(names)),
            ["foreach", ..] => {
                let words =
                    self.invocation.call.words.iter().skip_while(|word| *word != "foreach").skip(1);
                let text = words
                    .skip_while(|word| word.starts_with('-'))
                    .cloned()
                    .collect::<Vec<_>>()
                    .join(" ");
                let child = |dir| Child::Script {
                    dialect: Dialect::Bash,
                    text: text.clone(),
                    args: Vec::new(),
                    dir,
                };
                return self.submodules(&[]).into_iter().map(child).collect();
            }
            _ => {}
        }
        Vec::new()
    }

    /// Records that a branch, or with `None` a detached HEAD, is deleted or moved to `new_tip`.
    pub fn abandon_commits(&mut self, branch: Option<String>, new_tip: Option<&str>) {
        // After a commit or a switch in the same line, git no longer shows what the names mean.
        if !self.state().head_moved && branch.iter().map(String::as_str).chain(new_tip).all(known) {
            let new_tip = new_tip.map(Into::into);
            self.tracer.note_loss(Lost::Commits { root: self.root.clone(), branch, new_tip });
        }
    }

    /// Records what `git rm` destroys, and marks the rest of `paths` as saved. `git rm` leaves
    /// untracked files alone, and changed files too unless it is forced.
    pub fn spare_from_removal(&mut self, operands: &[&str], paths: &[PathBuf]) {
        if self.args.has("--force") {
            let Dirty { modified, staged, .. } = self.dirty(&self.pathspec(operands));
            self.sweep(modified.iter().chain(&staged).map(|name| self.root.join(name)).collect());
            self.sweep(self.submodules(operands));
        }
        paths.iter().for_each(|path| self.tracer.keep(self.tracer.world.real_entry(path), None));
    }

    /// Traces `git stash` and its subcommands.
    pub fn stash(&mut self) {
        let operands = self.args.operands();
        let is_pathspec_only = self.args.separator() == Some(0);
        match &operands[..] {
            ["save", ..] => self.push_stash(&[]),
            names if is_pathspec_only => self.push_stash(names),
            ["push", names @ ..] | names @ [] => self.push_stash(names),
            ["pop" | "apply", entry @ ..] => {
                self.apply_stash(stash_position(entry), operands[0] == "pop")
            }
            ["drop", entry @ ..] => self.drop_stashes(stash_position(entry).into_iter().collect()),
            ["clear"] => self.drop_stashes((0..MAX_STASHES).collect()),
            _ => {}
        }
        self.tracer.emit(Act::MoveBaseline);
    }

    /// Traces `git stash push`, which saves the changes to these pathspecs, or to all files.
    fn push_stash(&mut self, names: &[&str]) {
        let takes_untracked = self.args.has("-u --include-untracked -a --all");
        let Dirty { modified, staged, untracked } = self.dirty(&self.pathspec(names));
        let untracked = if takes_untracked { untracked } else { Vec::new() };
        let taken = modified.iter().chain(&staged).chain(&untracked);
        let mut paths: Vec<_> = taken.map(|name| self.root.join(name)).collect();
        paths.retain(|path| !self.tracer.kept.contains_key(path));
        paths.iter().for_each(|path| self.tracer.keep(path.clone(), None));
        if !paths.is_empty() {
            self.state().stashes.insert(0, paths);
        }
        if names.is_empty() {
            self.state().index = Some(Default::default());
            if takes_untracked {
                self.remove_untracked(&[]);
            }
        }
    }

    /// Traces `git stash apply` or `git stash pop` for the entry at `position`.
    fn apply_stash(&mut self, position: Option<usize>, is_pop: bool) {
        let Some(position) = position else { return };
        let state = self.state();
        let Some(paths) = state.stashes.get_mut(position).map(std::mem::take) else {
            state.applied.push(position - state.stashes.len());
            return;
        };
        if is_pop {
            state.stashes.remove(position);
            paths.iter().for_each(|path| drop(self.tracer.kept.remove(path)));
        }
    }

    /// Records the loss of the stash entries at these positions, unless the line has applied them.
    fn drop_stashes(&mut self, positions: Vec<usize>) {
        let own = self.state().stashes.clone();
        let applied = self.state().applied.clone();
        for paths in positions.iter().filter_map(|&at| own.get(at)) {
            paths.iter().for_each(|path| drop(self.tracer.kept.remove(path)));
            self.sweep(paths.clone());
        }
        let older = positions.iter().filter_map(|at| at.checked_sub(own.len()));
        let positions = older.filter(|at| !applied.contains(at)).collect();
        self.tracer.note_loss(Lost::Stashes { root: self.root.clone(), positions });
    }
}

/// The position of the stash entry named `stash@{2}` or `2`. With no name, the newest entry is
/// meant.
fn stash_position(entry: &[&str]) -> Option<usize> {
    entry.first().map_or(Some(0), |name| {
        name.trim_start_matches("stash@{").trim_end_matches('}').parse().ok()
    })
}
