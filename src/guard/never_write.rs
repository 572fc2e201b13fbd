//! `never-write`: adding forbidden code, imports or comments. What a file already held never counts.

use super::{Case, Offence};
use crate::project::ProjectRule;
use crate::rule::{Content, Paths};
use crate::text::{Phrase, code_span, masked};

const ADDS: Phrase = Phrase { en: "This adds {1} to {0}.", zh: "这会在 {0} 中加入 {1}。" };
const REWRITE: Phrase = Phrase { en: "Write it without that.", zh: "请换一种写法。" };

pub(super) fn check(
    case: &Case,
    bound: &ProjectRule,
    content: &Content,
    files: &Paths,
) -> Option<Offence> {
    case.rewrites().iter().filter(|rewrite| case.covers(bound, files, rewrite.path)).find_map(
        |rewrite| {
            let number = content.added(
                rewrite.path,
                files.name_a_type(),
                &rewrite.before,
                &rewrite.after,
            )?;
            let line = rewrite.after.lines().nth(number)?;
            Some(
                case.offence(
                    ADDS,
                    REWRITE,
                    &[&case.name(rewrite.path), &code_span(&masked(line, 100))],
                )
                .at(rewrite.path, number + 1),
            )
        },
    )
}
