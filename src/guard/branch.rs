//! `protected-branch`: a commit on the branch, or a push that would change it.

use super::{Case, Offence};
use crate::effect::Act;
use crate::line::wildcard;
use crate::project::ProjectRule;
use crate::rule::GitStep;
use crate::text::Phrase;

const COMMITS: Phrase = Phrase { en: "{0} would commit to {1}.", zh: "{0} 会提交到 {1}。" };
const SWITCH: Phrase = Phrase {
    en: "Start a branch first: `git switch -c NAME`.",
    zh: "请先新建分支：`git switch -c NAME`。",
};
const PUSHES: Phrase = Phrase { en: "{0} would push to {1}.", zh: "{0} 会推送到 {1}。" };
const OTHER_BRANCH: Phrase = Phrase {
    en: "Push another branch and open a pull request.",
    zh: "请推送到其他分支，再发起拉取请求。",
};

pub(super) fn check(
    case: &Case,
    bound: &ProjectRule,
    protected: &str,
    from: GitStep,
) -> Option<Offence> {
    case.trace.effects.iter().find_map(|effect| {
        let (root, branch, paths, cause, advice) = match (&effect.act, from) {
            (Act::Commit(commit), GitStep::Commit) => {
                (&commit.root, &commit.branch, &commit.paths[..], COMMITS, SWITCH)
            }
            (Act::Push(push), GitStep::Push | GitStep::ForcePush)
                if push.forced || from == GitStep::Push =>
            {
                (&push.root, &push.branch, &[][..], PUSHES, OTHER_BRANCH)
            }
            _ => return None,
        };
        let branch = branch.as_deref().filter(|branch| {
            wildcard(protected, branch) && case.governs_git(bound, effect, root, paths)
        })?;
        Some(case.offence(cause, advice, &[&case.actor(effect), branch]))
    })
}
