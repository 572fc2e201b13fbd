//! The uncommitted content that a git command puts away, or throws away.

use std::path::PathBuf;

use super::Command;
use super::index::{Difference, Pathspec};
use crate::effect::{Act, Lost, Way};
use crate::program::known;
use crate::repo::relative;

/// `git stash clear` is followed for so many entries.
const STASHES: usize = 50;
/// So many untracked files are looked for in a revision that may overwrite them.
const UNTRACKED: usize = 2000;

/// Where git takes the content from that it writes over the files.
#[derive(Clone, Copy, PartialEq)]
pub enum Source<'a> {
    Index,
    /// The index keeps what it holds.
    RevisionToDisk(&'a str),
    /// A new file that the revision lacks stays.
    Overlay(&'a str),
    Revision(&'a str),
}

/// The files on disk that differ from HEAD.
struct Dirty {
    modified: Vec<String>,
    /// The index holds them as they are.
    staged: Vec<String>,
    untracked: Vec<String>,
}

impl Command<'_, '_> {
    fn dirty(&mut self, pathspec: &Pathspec) -> Dirty {
        let (mut modified, mut untracked) = (Vec::new(), Vec::new());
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

    pub fn discard(&mut self, operands: &[&str], source: Source) {
        let Some(git) = self.git.clone() else { return };
        let Dirty { modified: mut lost, staged, mut untracked } =
            self.dirty(&self.pathspec(operands));
        if let Source::RevisionToDisk(revision)
        | Source::Overlay(revision)
        | Source::Revision(revision) = source
        {
            if !matches!(source, Source::RevisionToDisk(_)) {
                lost.extend(staged);
            }
            let retain_held = |names: &mut Vec<String>| {
                let mut held = git.holds(revision, names).into_iter();
                names.retain(|_| held.next().unwrap_or(false));
            };
            untracked.truncate(UNTRACKED);
            retain_held(&mut untracked);
            if matches!(source, Source::Overlay(_)) {
                retain_held(&mut lost);
            }
            lost.extend(untracked);
        }
        self.sweep(lost.iter().map(|name| self.root.join(name)).collect());
    }

    fn sweep(&mut self, paths: Vec<PathBuf>) {
        paths.iter().for_each(|path| self.tracer.lose(path, Way::Swept));
    }

    /// Git itself says what it would remove.
    pub fn discard_untracked(&mut self) -> Option<()> {
        let (args, git) = (self.args, self.git.clone()?);
        let is_forced = args.has("--force") || self.config("clean.requireForce") == Some("false");
        let here = relative(&self.tracer.world.real(&self.tracer.dir), &self.root)
            .filter(|_| is_forced && !args.has("-i"))?;
        let mut question = vec!["-C", &here, "clean", "-n"];
        question
            .extend(args.flags().filter(|flag| matches!(*flag, "-d" | "-x" | "-X" | "--force")));
        question
            .extend(args.values("-e --exclude").into_iter().flat_map(|pattern| ["-e", pattern]));
        question.extend(["--"].into_iter().chain(args.operands()));
        let answer = question.iter().all(|word| known(word)).then(|| git.ask(&question))??;
        let (dir, staged) = (self.root.join(&here), self.state().staged.clone());
        let staged: Vec<_> = staged.iter().map(|name| self.root.join(name)).collect();
        let names = answer.lines().filter_map(|line| line.strip_prefix("Would remove "));
        let paths = names.map(|name| crate::line::tidy(&dir.join(name)));
        // What the line has staged is untracked no more.
        self.sweep(paths.filter(|path| !staged.iter().any(|it| it.starts_with(path))).collect());
        Some(())
    }

    pub fn remove_worktree(&mut self) {
        if let ([.., name], true) = (&self.args.operands()[..], self.args.has("--force")) {
            let path = self.tracer.world.real(&self.tracer.path(name));
            self.tracer.lose(&path, Way::Swept);
        }
    }

    /// `git rm` leaves untracked files alone, and changed ones too unless it is forced.
    pub fn spare_from_removal(&mut self, operands: &[&str], paths: &[PathBuf]) {
        if self.args.has("--force") {
            let Dirty { modified, staged, .. } = self.dirty(&self.pathspec(operands));
            self.sweep(modified.iter().chain(&staged).map(|name| self.root.join(name)).collect());
        }
        paths.iter().for_each(|path| self.tracer.keep(self.tracer.world.real_entry(path), None));
    }

    pub fn stash(&mut self) {
        let operands = self.args.operands();
        let is_pathspec_only = self.args.separator() == Some(0);
        match &operands[..] {
            ["save", ..] => self.push_stash(&[]),
            names if is_pathspec_only => self.push_stash(names),
            ["push", names @ ..] | names @ [] => self.push_stash(names),
            ["pop" | "apply", entry @ ..] => {
                self.apply_stash(position(entry), operands[0] == "pop")
            }
            ["drop", entry @ ..] => self.drop_stashes(position(entry).into_iter().collect()),
            ["clear"] => self.drop_stashes((0..STASHES).collect()),
            _ => {}
        }
        self.tracer.emit(Act::MoveBaseline);
    }

    fn push_stash(&mut self, names: &[&str]) {
        let takes_untracked = self.args.has("-u --include-untracked -a --all");
        let Dirty { modified, staged, untracked } = self.dirty(&self.pathspec(names));
        let taken =
            modified.iter().chain(&staged).chain(untracked.iter().filter(|_| takes_untracked));
        let mut paths: Vec<_> = taken.map(|name| self.root.join(name)).collect();
        paths.retain(|path| !self.tracer.kept.contains_key(path));
        paths.iter().for_each(|path| self.tracer.keep(path.clone(), None));
        if !paths.is_empty() {
            self.state().stashes.insert(0, paths);
        }
        if names.is_empty() {
            self.state().index = Some(Default::default());
            if takes_untracked {
                self.take_away_untracked(&[]);
            }
        }
    }

    fn apply_stash(&mut self, position: Option<usize>, drops_it: bool) {
        let Some(position) = position else { return };
        let state = self.state();
        let Some(paths) = state.stashes.get_mut(position).map(std::mem::take) else {
            state.applied.push(position - state.stashes.len());
            return;
        };
        if drops_it {
            state.stashes.remove(position);
            paths.iter().for_each(|path| drop(self.tracer.kept.remove(path)));
        }
    }

    fn drop_stashes(&mut self, positions: Vec<usize>) {
        let (own, applied) = (self.state().stashes.clone(), self.state().applied.clone());
        for paths in positions.iter().filter_map(|&at| own.get(at)) {
            paths.iter().for_each(|path| drop(self.tracer.kept.remove(path)));
            self.sweep(paths.clone());
        }
        let older = positions.iter().filter_map(|at| at.checked_sub(own.len()));
        let positions = older.filter(|at| !applied.contains(at)).collect();
        self.tracer.note_loss(Lost::Stashes { root: self.root.clone(), positions });
    }
}

/// Of `stash@{2}` or `2`. With no name it is the newest.
fn position(entry: &[&str]) -> Option<usize> {
    entry.first().map_or(Some(0), |name| {
        name.trim_start_matches("stash@{").trim_end_matches('}').parse().ok()
    })
}
