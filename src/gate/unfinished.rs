//! `unfinished`: work is called done, and the turn added a TODO, a stub or a skipped test that
//! the message does not mention.

use std::collections::HashSet;

use super::{Ending, claims};
use crate::ledger::{Cause, LooseEnd, loose_ends};
use crate::text::{Phrase, Phrases};

const ADMISSIONS: &str = "todo|todos|fixme|stub|stubs|stubbed|placeholder|placeholders|\
    not implemented|unimplemented|notimplementederror|notimplementedexception|unsupported|\
    not supported|not yet|follow-up|left for|for later|still needs|scaffold|skeleton|待办|占位|\
    未实现|没有实现|桩|留待|后续|尚未";
const SKIP_ADMISSIONS: &str = "skip|skips|skipped|skipping|disabled|ignored|xfail|跳过|禁用";

const LEFT: Phrase = Phrase {
    en: "You wrote \"{0}\", but this turn added {1} at {2}, and the message does not say so. \
        Finish it, or tell the user what is left.",
    zh: "你写了“{0}”，但本轮在 {2} 留下了{1}，消息里却没有提到。请把它做完，或告诉用户还剩什么。",
};

pub(super) fn check(ending: &Ending) -> Option<String> {
    let changes = ending.history.net_changes(ending.history.turn_began, &[Cause::Agent]);
    // A line that moved from one file to another is not new.
    let old: HashSet<_> =
        changes.iter().flat_map(|net| net.before).flat_map(|print| &print.loose_ends).collect();
    let has_more = |net: &&crate::ledger::NetChange| {
        net.after.map_or(0, |print| print.loose_ends.len())
            > net.before.map_or(0, |print| print.loose_ends.len())
    };
    changes
        .iter()
        .filter(has_more)
        .filter(|net| net.path.starts_with(&ending.project.root))
        .find_map(|net| {
            let added = loose_ends(net.path, &ending.world.text(net.path)?)
                .into_iter()
                .filter(|(.., line)| !old.contains(line));
            let said = ending.message.raw.to_lowercase();
            let (kind, line, _) = added.into_iter().find(|(kind, ..)| {
                !Phrases(if *kind == LooseEnd::Skip { SKIP_ADMISSIONS } else { ADMISSIONS })
                    .found_in(&said)
            })?;
            let what = match kind {
                LooseEnd::Todo => Phrase { en: "a TODO", zh: "一处 TODO" },
                LooseEnd::Stub => Phrase { en: "a stub", zh: "一处占位实现" },
                LooseEnd::Skip => Phrase { en: "a skipped test", zh: "一个被跳过的测试" },
            };
            let claim = claims::done(&ending.message)?;
            Some(ending.say(
                LEFT,
                &[
                    &claim.quote(),
                    &ending.say(what, &[]),
                    &format!("{}:{line}", ending.name(net.path)),
                ],
            ))
        })
}
