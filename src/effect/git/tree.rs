//! Git subcommands that change or show files in the work tree, or move to another branch.

use super::Command;
use super::index::Difference;
use crate::effect::{Act, Text, files, patch};
use crate::program::known;
use crate::repo::relative;

impl Command<'_, '_> {
    pub fn remove(&mut self) {
        let (args, operands) = (self.args, self.args.operands());
        self.unstage(&operands);
        for name in &operands {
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
        let operands = self.args.operands();
        let Some((target, sources)) = operands.split_last() else { return };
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
        let (args, operands) = (self.args, self.args.operands());
        if args.has("-S --staged") {
            self.unstage(&operands);
        }
        if !args.has("-S --staged") || args.has("-W --worktree") {
            let default = if args.has("-S --staged") { "HEAD" } else { "" };
            self.overwrite(&operands, args.value("-s --source").unwrap_or(default));
        }
    }

    fn overwrite(&mut self, names: &[&str], revision: &str) {
        for name in names {
            self.tracer
                .write(&self.tracer.path(name), Text::Restored { revision: revision.to_owned() });
        }
    }

    pub fn reset(&mut self) {
        let (args, operands) = (self.args, self.args.operands());
        let is_revision = |word: &&str| {
            word.starts_with("HEAD") || self.tracer.exists(&self.tracer.path(word)) == Some(false)
        };
        let revisions =
            args.separator().unwrap_or(usize::from(operands.first().is_some_and(is_revision)));
        if !args.has("--soft") {
            self.unstage(&operands[revisions..]);
        }
        self.tracer.emit(Act::MoveBaseline);
    }

    pub fn switch(&mut self, takes_paths: bool) {
        let creating = "-b -B -c -C --create --force-create --orphan";
        let (args, operands) = (self.args, self.args.operands());
        let is_path = |word: &&str| {
            self.tracer.exists(&self.tracer.path(word)) == Some(true)
                && !self.git.as_ref().is_some_and(|git| git.resolves(word))
        };
        let revisions =
            args.separator().unwrap_or(usize::from(!operands.first().is_some_and(is_path)));
        if takes_paths && !args.has(creating) && operands.len() > revisions {
            let (revision, names) = operands.split_at(revisions);
            return self.overwrite(names, revision.first().unwrap_or(&""));
        }
        let named = if args.has("--detach -d") { None } else { operands.first().copied() };
        let target = args.value(creating).or(named);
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
        let action = self.args.operands().first().copied().unwrap_or("push");
        if subcommand == "stash" && matches!(action, "push" | "save") {
            self.state().index = Some(Default::default());
        }
        self.tracer.emit(Act::MoveBaseline);
    }

    pub fn apply(&mut self) {
        let (args, operands) = (self.args, self.args.operands());
        let only_looks =
            args.has("--check --stat --numstat --summary --cached") && !args.has("--apply");
        if !only_looks && let Some(diff) = self.tracer.input(operands.first().copied(), self.stdin)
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
        let (args, operands) = (self.args, self.args.operands());
        if args.has("--stat --name-only --name-status --numstat --quiet -e -s") {
            return;
        }
        for operand in operands {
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
