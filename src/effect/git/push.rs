//! `git push`: which branches it would change, and how.

use super::Command;
use crate::effect::{Act, Bypass, Push};
use crate::program::known;

impl Command<'_, '_> {
    pub fn push(&mut self) {
        let (args, operands) = (self.args, self.args.operands());
        let refspecs = operands.get(1..).unwrap_or_default();
        let blind = args.switched_on("-f --force", "--no-force")
            || args.has("--mirror")
            || refspecs.iter().any(|refspec| refspec.starts_with('+'));
        if blind {
            self.tracer.emit(Act::Bypass(Bypass::Lease));
        }
        let updates: Vec<(Option<String>, Option<String>)> = if args
            .has("--all --branches --mirror")
        {
            let branches = self.git.as_ref().and_then(|git| {
                git.ask(&["for-each-ref", "--format=%(refname:short)", "refs/heads"])
            });
            branches
                .iter()
                .flat_map(|names| names.lines())
                .map(|name| (Some(name.into()), Some(name.into())))
                .collect()
        } else if !refspecs.is_empty() {
            refspecs.iter().map(|refspec| self.update(refspec, args.has("-d --delete"))).collect()
        } else if args.has("--tags") {
            Vec::new()
        } else {
            let current = self.branch();
            vec![(current.clone(), current.map(|branch| self.default_target(branch)))]
        };
        let forced = blind || args.has("--force-with-lease");
        let deletes = args.has("-d --delete")
            || (!refspecs.is_empty() && refspecs.iter().all(|it| it.starts_with(':')));
        for (source, branch) in updates {
            self.tracer.emit(Act::Push(Push {
                root: self.root.clone(),
                branch,
                source,
                deletes,
                forced,
            }));
        }
    }

    /// A refspec's source and the branch that it changes.
    fn update(&mut self, refspec: &str, deleting: bool) -> (Option<String>, Option<String>) {
        let refspec = refspec.trim_start_matches('+');
        let (source, target) = refspec.split_once(':').unwrap_or((refspec, refspec));
        let branch = match target {
            "HEAD" | "@" => self.branch(),
            _ => Some(target.trim_start_matches("refs/").trim_start_matches("heads/").to_owned()),
        };
        let has_source = !source.is_empty() && known(source) && !deleting;
        (has_source.then(|| source.to_owned()), branch)
    }

    fn default_target(&self, branch: String) -> String {
        let follows_upstream = |git: &&crate::repo::Git| {
            matches!(git.config("push.default"), Some("upstream" | "tracking"))
        };
        let upstream = self
            .git
            .as_deref()
            .filter(follows_upstream)
            .and_then(|git| git.config(&format!("branch.{branch}.merge")));
        upstream.map_or(branch, |name| name.trim_start_matches("refs/heads/").to_owned())
    }
}
