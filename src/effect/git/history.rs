//! The commits that an amend, a reset or a rebase takes off a branch.

use super::Command;
use crate::effect::Act;
use crate::program::known;

/// With these a rebase that has begun goes on or ends.
const RESUMING: &str = "--continue --abort --skip --quit --edit-todo --show-current-patch";
/// With these the commits are made anew even if they already stand on the upstream.
const REMAKING: &str = "-i --force --force-rebase --no-ff --onto --root -x --exec --signoff";

impl Command<'_, '_> {
    pub fn drop_commits(&mut self, range: String) {
        let state = self.state();
        let is_head_known =
            !std::mem::replace(&mut state.head_moved, true) && state.branch.is_none();
        if is_head_known && known(&range) {
            self.tracer.emit(Act::DropCommits { root: self.root.clone(), range });
        }
    }

    pub fn rebase(&mut self) {
        let (args, operands) = (self.args, self.args.operands());
        let upstream = operands.first().copied().unwrap_or("@{upstream}");
        let branch = operands.get(1).copied().unwrap_or("HEAD");
        let is_up_to_date = || {
            let question = ["merge-base", "--is-ancestor", "--end-of-options", upstream, branch];
            self.git.as_ref().is_some_and(|git| git.ask(&question).is_some())
        };
        if args.has("--root") {
            self.drop_commits("HEAD".to_owned());
        } else if !args.has(RESUMING) && (args.has(REMAKING) || !is_up_to_date()) {
            self.drop_commits(format!("{upstream}..{branch}"));
        }
        self.tracer.emit(Act::MoveBaseline);
    }
}
