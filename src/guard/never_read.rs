//! `never-read`: showing or loading the contents, or a recursive search that would reach them.
//! Listing the file or testing that it exists passes.

use super::{Case, Offence};
use crate::effect::Act;
use crate::project::ProjectRule;
use crate::rule::Paths;
use crate::text::Phrase;

const READS: Phrase = Phrase { en: "{0} would read {1}.", zh: "{0} 会读取 {1}。" };
const DO_WITHOUT: Phrase = Phrase {
    en: "Work without it, or ask the user for what you need.",
    zh: "请不要依赖它，或向用户询问所需的信息。",
};
const SEARCHES: Phrase =
    Phrase { en: "{0} would search inside {1}.", zh: "{0} 会搜索 {1} 的内容。" };
const NARROW: Phrase = Phrase {
    en: "Search a narrower folder, or exclude that file.",
    zh: "请缩小搜索目录，或排除该文件。",
};

pub(super) fn check(case: &Case, bound: &ProjectRule, paths: &Paths) -> Option<Offence> {
    case.trace.effects.iter().find_map(|effect| {
        let (path, cause, advice) = match &effect.act {
            Act::Read { path, .. } if case.covers(bound, paths, path) => {
                (path.clone(), READS, DO_WITHOUT)
            }
            Act::Search(search) => (
                search.reaches(case.world, |path| case.covers(bound, paths, path)).pop()?,
                SEARCHES,
                NARROW,
            ),
            _ => return None,
        };
        Some(case.offence(cause, advice, &[&case.actor(effect), &case.name(&path)]))
    })
}
