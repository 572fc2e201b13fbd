//! `git commit`: its branch, its files and its message.

use super::Command;
use super::index::Difference;
use crate::effect::{Act, Commit, patch};
use crate::shell::Args;

pub const VALUED: &str = "-m -F -C -c -t -S? -u? --message --file --author --date --reuse-message --reedit-message --fixup --squash --template --trailer --cleanup";

impl Command<'_, '_> {
    pub fn commit(&mut self) {
        let args = Args::parse(self.words, VALUED);
        let pathspec = self.pathspec(&args.operands);
        let mut taken = self.index().clone();
        if !args.has("-i --include") {
            taken.retain(|name, _| pathspec.matches(name));
        }
        if args.has("-a --all") || !args.operands.is_empty() {
            let tracked = self
                .differences(&pathspec, false)
                .into_iter()
                .filter(|(_, difference)| *difference != Difference::Untracked);
            taken.extend(
                tracked.map(|(name, difference)| (name, difference == Difference::Removed)),
            );
        }
        self.index().retain(|name, _| !taken.contains_key(name));
        if let Some(git) = self.git.as_ref().filter(|_| !taken.is_empty())
            && let Some(own) = git.names(&[
                "diff",
                "--cached",
                "--name-only",
                "-z",
                "--no-renames",
                "MERGE_HEAD",
                "--",
            ])
        {
            let on_disk = |name: &String| {
                git.status().is_some_and(|status| {
                    status.entries.iter().any(|entry| entry.path == *name && entry.unstaged != '.')
                })
            };
            // What equals the other side of a merge was brought in, and is not the agent's doing.
            taken.retain(|name, _| own.contains(name) || on_disk(name));
        }
        let paths = |removed: bool| {
            taken
                .iter()
                .filter(|(_, gone)| **gone == removed)
                .map(|(name, _)| self.root.join(name))
                .collect()
        };
        let (paths, removed) = (paths(false), paths(true));
        let commit = Commit {
            root: self.root.clone(),
            branch: self.branch(),
            paths,
            removed,
            message: self.message(&args),
        };
        self.tracer.emit(Act::Commit(commit));
    }

    fn message(&self, args: &Args) -> Option<String> {
        let from_file = args
            .value("-F --file")
            .and_then(|name| patch::input(self.tracer, Some(name), self.stdin));
        let mut parts = args.values("-m --message");
        parts.extend(from_file.as_deref());
        let given = !parts.is_empty() && !args.has("--fixup --squash");
        parts.extend(args.values("--trailer"));
        given.then(|| parts.join("\n\n"))
    }
}
