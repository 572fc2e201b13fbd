//! `never-run` and `use-instead`: a banned command, however it is wrapped or spelled. What a
//! remedy runs in turn is part of the remedy.

use super::{Case, Offence, quoted};
use crate::program::Call;
use crate::project::ProjectRule;
use crate::rule::{CommandPattern, any_of};
use crate::text::{Phrase, Words};

const RUNS: Phrase = Phrase { en: "This call runs {0}.", zh: "这次调用会运行 {0}。" };
const RUNS_THROUGH: Phrase = Phrase { en: "{2} runs {0}.", zh: "{2} 会运行 {0}。" };
const ANOTHER_WAY: Phrase = Phrase {
    en: "Find another way, or ask the user to run it.",
    zh: "请换一种做法，或请用户自己运行。",
};
const INSTEAD: Phrase = Phrase { en: "Use {1} instead.", zh: "请改用 {1}。" };

const FILTERS: Words =
    Words("grep egrep sed awk cat head tail cut sort wc jq python node perl ruby");

pub(super) fn check(
    case: &Case,
    bound: &ProjectRule,
    banned: &CommandPattern,
    remedies: &[CommandPattern],
) -> Option<Offence> {
    let matching = case.calls().into_iter().enumerate().filter(|(_, call)| banned.matches(call));
    matching.map(|(step, _)| case.trace.lineage(step).collect::<Vec<_>>()).find_map(|lineage| {
        let (invocation, outer) = lineage.split_first()?;
        let is_remedy = |words: &[String], own: bool| {
            let call = Call::of(words);
            // A remedy that the banned command merely extends, as `git push --force` does `git push`, excuses nothing.
            remedies.iter().any(|remedy| {
                remedy.matches(&call) && (!own || !remedy.matches(&Call::of(&banned.words)))
            })
        };
        // A package script is the project's own way to do the job, and a filter in a pipe does another job.
        let in_script = outer.iter().any(|outer| {
            Words("npm pnpm yarn bun").has(outer.call.name()) && outer.call.wrapped().is_none()
        });
        let is_filter = invocation.piped_into && FILTERS.has(invocation.call.name());
        // A tool installed for the whole machine is none of the project's packages.
        let is_global = |words: &[String]| {
            words[0] == "npm" && words.iter().any(|word| Words("-g --global").has(word))
        };
        let is_other_job = in_script
            || is_filter
            || (is_global(&invocation.call.words) && !is_global(&banned.words));
        let excused = is_remedy(&invocation.call.words, true)
            || outer.iter().any(|outer| is_remedy(&outer.call.words, false))
            || (is_other_job && !remedies.is_empty());
        if excused || !case.governs(bound, &invocation.dir) {
            return None;
        }
        let through = outer.last().map(|outer| quoted(outer));
        let (cause, advice) = (
            if through.is_some() { RUNS_THROUGH } else { RUNS },
            if remedies.is_empty() { ANOTHER_WAY } else { INSTEAD },
        );
        Some(case.offence(
            cause,
            advice,
            &[&quoted(invocation), &any_of(remedies), &through.unwrap_or_default()],
        ))
    })
}
