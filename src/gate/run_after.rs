//! `run-after`: the agent changed what a rule covers in this turn, and the rule's command has not
//! passed since.

use super::{Ending, Finding};
use crate::event::Action;
use crate::ledger::{Cause, NetChange, Outcome, Standing, is_work};
use crate::project::ProjectRule;
use crate::repo::source;
use crate::rule::{Kind, any_of};
use crate::text::{Phrase, one_line};

const DUE: Phrase = Phrase {
    en: "{0} ({1})\nYou changed {3}, and {2} has not passed since. Run it on its own, with no \
        pipe, or tell the user why it cannot pass.",
    zh: "{0}（{1}）\n你修改了 {3}，此后 {2} 还没有通过。请单独运行它（不要接管道），\
        或告诉用户它为什么无法通过。",
};

pub(super) fn findings(ending: &Ending) -> Vec<Finding> {
    let mut changes = ending.history.net_changes(ending.history.turn_began, &[Cause::Agent]);
    changes.sort_by_key(|net| net.at);
    let active = ending
        .project
        .distinct_rules()
        .into_iter()
        .filter(|bound| ending.project.action(bound) != Action::Off);
    active.filter_map(|bound| finding(ending, bound, &changes)).collect()
}

fn finding(ending: &Ending, bound: &ProjectRule, changes: &[NetChange]) -> Option<Finding> {
    let Kind::RunAfter { required, when } = &bound.rule.kind else { return None };
    let (root, world) = (ending.project.root.as_path(), ending.world);
    let covers = |net: &NetChange| {
        let matters = || {
            let is_setting = !source::is_program(net.path) && net.changes_behaviour();
            (is_setting || ending.needs_check(net)) && is_work(net.path, root, world)
        };
        [when, &bound.origin.scope]
            .iter()
            .all(|paths| paths.cover(net.path, &bound.origin.base, world))
            && (!when.include.is_empty() || matters())
    };
    let change = changes.iter().rfind(|net| covers(net))?;
    let is_due = !matches!(
        ending.history.standing(required, (root, world), &[Cause::Agent], covers),
        Standing::Fresh | Standing::Unproven(Outcome::NotFound | Outcome::Pending)
    );
    let (text, source) = (one_line(&bound.rule.text, 300), ending.project.source_of(bound));
    is_due.then(|| Finding {
        id: bound.rule.id.clone(),
        text: ending.say(DUE, &[&text, &source, &any_of(required), &ending.name(change.path)]),
        rule: Some((text, source)),
        is_layer: false,
        only_observed: ending.project.settings.only_observes(bound.origin.personal),
    })
}
