//! `read-before-edit`: an edit tool used on an existing file that the conversation has not seen.

use super::{Case, Offence};
use crate::text::Phrase;

const UNSEEN: Phrase = Phrase {
    en: "{0} exists, and this conversation has not read it.",
    zh: "{0} 已存在，而本次对话还没有读过它。",
};
const READ_FIRST: Phrase = Phrase {
    en: "Read {0} first, then repeat this edit.",
    zh: "请先读取 {0}，再重做这次修改。",
};

pub(super) fn check(case: &Case) -> Option<Offence> {
    let ledger = case.ledger?;
    let (_, write) = case.trace.writes().find(|(effect, write)| {
        let has_content = match write.created {
            None => matches!(write.text, crate::effect::Text::Replaced(_)),
            Some(_) => write.path.metadata().is_ok_and(|file| file.len() > 0),
        };
        let is_loaded =
            || case.project.files.iter().any(|origin| case.world.real(&origin.file) == write.path);
        effect.step.is_none() && has_content && ledger.is_surely_unseen(&write.path) && !is_loaded()
    })?;
    Some(case.offence(UNSEEN, READ_FIRST, &[&case.name(&write.path)]))
}
