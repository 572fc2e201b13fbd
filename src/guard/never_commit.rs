//! `never-commit`: staging or committing the path, or pushing commits that add it.
//! Unstaging and removal pass.

use std::path::PathBuf;

use super::{Case, Offence};
use crate::effect::{Act, Push};
use crate::project::ProjectRule;
use crate::rule::Paths;
use crate::text::{Phrase, some_of};

const STAGES: Phrase = Phrase { en: "{0} would stage {1}.", zh: "{0} 会暂存 {1}。" };
const STAGE_OTHERS: Phrase = Phrase {
    en: "Stage the other files by name, or add {2} to .gitignore.",
    zh: "请按文件名暂存其他文件，或把 {2} 加入 .gitignore。",
};
const COMMITS: Phrase = Phrase { en: "{0} would commit {1}.", zh: "{0} 会提交 {1}。" };
const UNSTAGE: Phrase = Phrase {
    en: "Leave it out: run `git restore --staged {2}`, and commit without `-a`.",
    zh: "请把它排除在外：运行 `git restore --staged {2}`，提交时不要加 `-a`。",
};
const PUSHES: Phrase = Phrase {
    en: "{0} would publish commits that add {1}.",
    zh: "{0} 会推送添加了 {1} 的提交。",
};
const REWRITE: Phrase = Phrase {
    en: "Take it out of those commits first, or tell the user.",
    zh: "请先把它从这些提交中移除，或告知用户。",
};

pub(super) fn check(case: &Case, bound: &ProjectRule, paths: &Paths) -> Option<Offence> {
    case.trace.effects.iter().find_map(|effect| {
        let pushed;
        let (taken, cause, advice) = match &effect.act {
            Act::Stage { paths, .. } => (paths, STAGES, STAGE_OTHERS),
            Act::Commit(commit) => (&commit.paths, COMMITS, UNSTAGE),
            Act::Push(push) => {
                pushed = added_by(case, push)?;
                (&pushed, PUSHES, REWRITE)
            }
            _ => return None,
        };
        let names: Vec<_> = taken
            .iter()
            .filter(|path| case.covers(bound, paths, path))
            .map(|path| case.name(path))
            .collect();
        Some(
            case.offence(cause, advice, &[&case.actor(effect), &some_of(&names), names.first()?])
                .at(&case.project.root.join(names.first()?), 1),
        )
    })
}

fn added_by(case: &Case, push: &Push) -> Option<Vec<PathBuf>> {
    let names = case.world.git(&push.root)?.unpushed(push.source.as_deref()?, "A")?;
    Some(names.iter().map(|name| push.root.join(name)).collect())
}
