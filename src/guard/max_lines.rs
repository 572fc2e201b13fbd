//! `max-lines`: an edit that takes a source file past the limit. A file that was already too
//! long can still be edited.

use super::{Case, Offence};
use crate::project::ProjectRule;
use crate::repo::source;
use crate::rule::Paths;
use crate::text::Phrase;

const GROWS: Phrase = Phrase {
    en: "{0} would have {1} lines; the limit is {2}.",
    zh: "{0} 将有 {1} 行，上限是 {2} 行。",
};
const SPLIT: Phrase = Phrase {
    en: "Split it, or put the new code in another file.",
    zh: "请拆分该文件，或把新代码放到别的文件里。",
};

pub(super) fn check(
    case: &Case,
    bound: &ProjectRule,
    limit: usize,
    files: &Paths,
) -> Option<Offence> {
    case.rewrites().iter().find_map(|rewrite| {
        let is_meant = (source::is_program(rewrite.path) || files.name_a_type())
            && case.covers(bound, files, rewrite.path);
        let lines = rewrite.after.lines().count();
        let crosses = is_meant && lines > limit && rewrite.before.lines().count() <= limit;
        crosses.then(|| {
            case.offence(
                GROWS,
                SPLIT,
                &[&case.name(rewrite.path), &lines.to_string(), &limit.to_string()],
            )
            .at(rewrite.path, limit + 1)
        })
    })
}
