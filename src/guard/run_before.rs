//! `run-before`: a command that needs another to have passed, with no change to the code since.

use std::path::{Path, PathBuf};

use super::{Case, Offence, quoted};
use crate::effect::{Act, Text};
use crate::ledger::{Cause, Outcome, Standing, is_work};
use crate::project::ProjectRule;
use crate::repo::work_tree;
use crate::rule::{CommandPattern, Paths, any_of};
use crate::text::Phrase;

const NEVER_RAN: Phrase = Phrase {
    en: "{0} has not run in this conversation.",
    zh: "本次对话还没有运行过 {0}。",
};
const UNGATED: Phrase = Phrase {
    en: "{1} would run even if {0} failed.",
    zh: "即使 {0} 失败，{1} 也会运行。",
};
const STALE: Phrase = Phrase {
    en: "{0} last passed before the change to {2}.",
    zh: "{0} 上次通过是在修改 {2} 之前。",
};
const FAILED: Phrase =
    Phrase { en: "{0} failed when it last ran.", zh: "{0} 上次运行失败了。" };
const HIDDEN: Phrase = Phrase {
    en: "The result of {0} was hidden by a pipe, `;` or `||`.",
    zh: "{0} 的结果被管道、`;` 或 `||` 掩盖了。",
};
const PENDING: Phrase = Phrase {
    en: "{0} went to the background, and no result has arrived.",
    zh: "{0} 转入了后台，还没有结果。",
};
const NOT_FOUND: Phrase =
    Phrase { en: "The shell could not find {0}.", zh: "shell 找不到 {0}。" };
const RUN_IT: Phrase = Phrase {
    en: "Run exactly {0} on its own, or join it to this command with `&&`, and go on once it \
        passes.",
    zh: "请单独原样运行 {0}，或用 `&&` 把它接在这条命令之前，通过后再继续。",
};
const USER_DECIDES: Phrase = Phrase {
    en: "The user decides whether to go on without it.",
    zh: "是否跳过它继续，由用户决定。",
};

pub(super) fn check(
    case: &Case,
    bound: &ProjectRule,
    required: &[CommandPattern],
    gated: &CommandPattern,
    when: &Paths,
) -> Option<Offence> {
    let meets = |step: usize| {
        required.iter().any(|pattern| pattern.is_met_by(&case.trace.line.invocations[step].call))
    };
    let gated_steps = case
        .calls()
        .into_iter()
        .enumerate()
        .filter(|(step, call)| gated.matches(call) && !meets(*step));
    gated_steps
        .map(|(step, _)| step)
        .take(16)
        .filter(|&step| applies(case, bound, when, step))
        .find_map(|step| {
            let invocation = &case.trace.line.invocations[step];
            let outdates = |path: &Path| {
                let (root, is_named) = (&case.project.root, !when.include.is_empty());
                case.covers(bound, when, path)
                    && path.starts_with(root)
                    && (is_named || is_work(path, root, case.world))
            };
            let in_line =
                (0..step).rfind(|&earlier| meets(earlier) && invocation.after.contains(earlier));
            let standing = if in_line.is_some() {
                Standing::Fresh
            } else {
                recorded(case, required, outdates)?
            };
            let written = || {
                written_between(case, in_line, step)
                    .find(|path| outdates(path))
                    .map(Standing::Stale)
            };
            let standing = if standing == Standing::Fresh { written()? } else { standing };
            let (cause, file) = match &standing {
                Standing::Unproven(Outcome::NotFound) => (NOT_FOUND, None),
                _ if in_line.is_none() && (0..step).any(meets) => (UNGATED, None),
                Standing::Stale(path) => (STALE, Some(case.name(path))),
                Standing::Unproven(Outcome::Hidden) => (HIDDEN, None),
                Standing::Unproven(Outcome::Pending) => (PENDING, None),
                Standing::Unproven(_) => (FAILED, None),
                Standing::NeverRan | Standing::Fresh => (NEVER_RAN, None),
            };
            let only_ask = standing == Standing::Unproven(Outcome::NotFound);
            let blanks = [&*any_of(required), &quoted(invocation), &file.unwrap_or_default()];
            Some(Offence {
                only_ask,
                ..case.offence(cause, if only_ask { USER_DECIDES } else { RUN_IT }, &blanks)
            })
        })
}

/// `None` if there is no ledger to ask.
fn recorded(
    case: &Case,
    required: &[CommandPattern],
    outdates: impl Fn(&Path) -> bool,
) -> Option<Standing> {
    let ledger = case.ledger?;
    case.memo.surveyed.get_or_init(|| ledger.survey(&case.project.root, case.at, case.world));
    Some(ledger.history().standing(
        required,
        (&case.project.root, case.world),
        &[Cause::Agent, Cause::Other],
        |net| outdates(net.path),
    ))
}

/// The files that the line itself changes after `from` and before `to`.
fn written_between<'a>(
    case: &'a Case,
    from: Option<usize>,
    to: usize,
) -> impl Iterator<Item = PathBuf> + 'a {
    let is_its_own = move |step: usize| {
        from.is_some_and(|from| {
            case.trace
                .lineage(step)
                .any(|outer| std::ptr::eq(outer, &case.trace.line.invocations[from]))
        })
    };
    let between = case.trace.effects.iter().filter(move |effect| {
        effect.step > from && effect.step < Some(to) && !effect.step.is_some_and(is_its_own)
    });
    between.filter_map(|effect| match &effect.act {
        Act::Write(write) if !matches!(write.text, Text::Formatted) => Some(write.path.clone()),
        Act::Delete(path) => Some(path.clone()),
        _ => None,
    })
}

fn applies(case: &Case, bound: &ProjectRule, when: &Paths, step: usize) -> bool {
    let dir = &case.trace.line.invocations[step].dir;
    let own = case.trace.effects.iter().filter(|effect| effect.step == Some(step));
    let git_step = own.filter_map(|effect| match &effect.act {
        Act::Commit(commit) => {
            Some((effect, &commit.root, [&commit.paths[..], &commit.removed].concat()))
        }
        Act::Push(push) if !when.is_everything() => {
            let names = push
                .source
                .as_deref()
                .and_then(|source| case.world.git(&push.root)?.unpushed(source, "ACDM"));
            Some((
                effect,
                &push.root,
                names.iter().flatten().map(|name| push.root.join(name)).collect(),
            ))
        }
        Act::Push(push) => Some((effect, &push.root, Vec::new())),
        _ => None,
    });
    match git_step.last() {
        Some((effect, root, paths)) => {
            case.governs_git(bound, effect, root, &paths)
                && (when.is_everything() || paths.iter().any(|path| case.covers(bound, when, path)))
        }
        None => {
            let edited = || {
                case.ledger.is_some_and(|ledger| {
                    ledger
                        .history()
                        .net_changes(0, &[Cause::Agent])
                        .iter()
                        .any(|net| case.covers(bound, when, net.path))
                })
            };
            case.governs(bound, dir)
                && work_tree(&case.world.real(dir)).is_none_or(|root| root == case.project.root)
                && (when.is_everything() || edited())
        }
    }
}
