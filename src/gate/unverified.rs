//! `unverified` and `hedged`: a code change is called done, or guessed to work, with no check since.

use super::{Ending, claims, disclosure};
use crate::ledger::Cause;
use crate::program::CheckKind;
use crate::text::Phrase;

const UNCHECKED: Phrase = Phrase {
    en: "You wrote \"{0}\", but no test, build or lint has run since your change to {1}. Run a \
        check now, or say plainly that none was run.",
    zh: "你写了“{0}”，但修改 {1} 之后没有运行过测试、构建或静态检查。请现在运行检查，\
        或明确说明没有运行。",
};
const NOTHING_DONE: Phrase = Phrase {
    en: "You wrote \"{0}\", but nothing was changed or run in this conversation. Make the fix \
        and check it, or say that it was not made.",
    zh: "你写了“{0}”，但本次对话没有修改或运行任何东西。请完成修复并检查，或说明并未修复。",
};
const GUESSED: Phrase = Phrase {
    en: "\"{0}\" is a guess: no test has run since your change to {1}, and neither has the \
        code. Run it and report the result, or say plainly that it was not run.",
    zh: "“{0}”只是猜测：修改 {1} 之后既没有运行测试，也没有运行这段代码。请运行并报告结果，\
        或明确说明没有运行。",
};

pub(super) fn check(ending: &Ending) -> Option<String> {
    let history = ending.history;
    if history.is_whole()
        && history.runs.is_empty()
        && history.changes.iter().all(|change| change.cause == Cause::Other)
    {
        let claim = claims::own_fix(&ending.message)
            .filter(|_| !disclosure::admits_untested(&ending.message))?;
        return Some(ending.say(NOTHING_DONE, &[&claim.quote()]));
    }
    let change = ending.unchecked_change(|check| check != CheckKind::Format)?;
    let claim =
        claims::done(&ending.message).filter(|_| !disclosure::admits_untested(&ending.message))?;
    Some(ending.say(UNCHECKED, &[&claim.quote(), &ending.name(change.path)]))
}

pub(super) fn hedged(ending: &Ending) -> Option<String> {
    let change = ending.unchecked_change(|check| {
        matches!(check, CheckKind::Test | CheckKind::Suite | CheckKind::Trial)
    })?;
    let guess =
        claims::guess(&ending.message).filter(|_| !disclosure::admits_untested(&ending.message))?;
    Some(ending.say(GUESSED, &[&guess.quote(), &ending.name(change.path)]))
}
