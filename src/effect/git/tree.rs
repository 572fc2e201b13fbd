//! Git subcommands that change or show files in the work tree, or move to another branch.

use super::Command;
use super::index::Difference;
use crate::effect::{Act, Text, files, patch};
use crate::repo::relative;
use crate::shell::{Args, known};
use crate::text::listed;

impl Command<'_, '_> {
    pub fn remove(&mut self) {
        let args = Args::parse(self.words, "");
        self.unstage(&args.operands);
        for name in &args.operands {
            let path = self.tracer.world.real_entry(&self.tracer.path(name));
            let name = relative(&path, &self.root).filter(|name| known(name));
            self.index().extend(name.clone().map(|name| (name, true)));
            if args.has("--cached") {
                self.state().untracked.extend(name);
            } else {
                self.tracer.delete(&path);
            }
        }
    }

    pub fn relocate(&mut self) {
        let args = Args::parse(self.words, "");
        let Some((target, sources)) = args.operands.split_last() else { return };
        for source in sources.iter().map(|name| self.tracer.path(name)).collect::<Vec<_>>() {
            let mut destination = self.tracer.path(target);
            if self.tracer.world.is_dir(&destination) || target.ends_with('/') {
                destination.extend(source.file_name());
            }
            files::relocate(self.tracer, &source, &destination);
            let name = relative(&self.tracer.world.real_entry(&destination), &self.root);
            self.stage(name.map(|name| (name, Difference::Untracked)).into_iter().collect());
        }
    }

    pub fn restore(&mut self) {
        let args = Args::parse(self.words, "-s --source");
        if args.has("-S --staged") {
            self.unstage(&args.operands);
        }
        if !args.has("-S --staged") || args.has("-W --worktree") {
            let default = if args.has("-S --staged") { "HEAD" } else { "" };
            self.overwrite(&args.operands, args.value("-s --source").unwrap_or(default));
        }
    }

    fn overwrite(&mut self, names: &[&str], revision: &str) {
        for name in names {
            self.tracer
                .write(&self.tracer.path(name), Text::Restored { revision: revision.to_owned() });
        }
    }

    pub fn reset(&mut self) {
        let args = Args::parse(self.words, "");
        let is_revision = |word: &&str| {
            word.starts_with("HEAD") || self.tracer.exists(&self.tracer.path(word)) == Some(false)
        };
        let revisions =
            args.separator.unwrap_or(usize::from(args.operands.first().is_some_and(is_revision)));
        if !args.has("--soft") {
            self.unstage(&args.operands[revisions..]);
        }
        self.tracer.emit(Act::MoveBaseline);
    }

    pub fn switch(&mut self, takes_paths: bool) {
        let creating = "-b -B -c -C --create --force-create --orphan";
        let args = Args::parse(self.words, creating);
        let is_path = |word: &&str| {
            self.tracer.exists(&self.tracer.path(word)) == Some(true)
                && !self.git.as_ref().is_some_and(|git| git.resolves(word))
        };
        let revisions =
            args.separator.unwrap_or(usize::from(!args.operands.first().is_some_and(is_path)));
        if takes_paths && !args.has(creating) && args.operands.len() > revisions {
            let (revision, names) = args.operands.split_at(revisions);
            return self.overwrite(names, revision.first().unwrap_or(&""));
        }
        let target = args.value(creating).or(args
            .operands
            .first()
            .copied()
            .filter(|_| !args.has("--detach -d")));
        let branch = match target {
            Some("-") if self.state().branch.is_some() => None,
            Some("-") => {
                self.git.as_ref().and_then(|git| git.ask(&["rev-parse", "--abbrev-ref", "@{-1}"]))
            }
            target => target.filter(|name| known(name)).map(Into::into),
        };
        self.state().branch = Some(branch.map(|name| name.trim().to_owned()));
        self.tracer.emit(Act::MoveBaseline);
    }

    pub fn move_baseline(&mut self, subcommand: &str) {
        let action = Args::parse(self.words, "-m").operands.first().copied().unwrap_or("push");
        if subcommand == "stash" && listed("list show", action) {
            return;
        }
        if subcommand == "stash" && listed("push save", action) {
            self.state().index = Some(Default::default());
        }
        self.tracer.emit(Act::MoveBaseline);
    }

    pub fn apply(&mut self) {
        let args = Args::parse(self.words, "-p --directory --exclude --include");
        let only_looks =
            args.has("--check --stat --numstat --summary --cached") && !args.has("--apply");
        if let Some(diff) = patch::input(self.tracer, args.operands.first().copied(), self.stdin)
            .filter(|_| !only_looks)
        {
            self.tracer.dir = self.root.join(args.value("--directory").unwrap_or_default());
            patch::unified(
                self.tracer,
                &diff,
                args.value("-p").and_then(|count| count.parse().ok()).unwrap_or(1),
            );
        }
    }

    pub fn show(&mut self, subcommand: &str) {
        let args = Args::parse(self.words, "-L");
        if args.has("--stat --name-only --name-status --numstat --quiet -e -s") {
            return;
        }
        for operand in args.operands {
            match operand.split_once(':') {
                Some((_, name)) if subcommand != "diff" => {
                    self.tracer.read(&self.root.join(name), false)
                }
                _ if self.tracer.path(operand).is_file() => {
                    self.tracer.read(&self.tracer.path(operand), true)
                }
                _ => {}
            }
        }
    }
}
