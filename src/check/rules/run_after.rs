//! `run-after`: the agent changed what a rule covers in this turn, and the rule's command has not
//! passed since.

use crate::check::Step::{Run, Say, Write};
use crate::check::probe::spelled;
use crate::check::{About, Cases, Check, Class, Hit, ProbePlace, Probes, Scope, Site, TurnFacts};
use crate::ledger::{Cause, NetChange, Outcome, Requirement, Standing, is_work};
use crate::repo::source;
use crate::rule::{CommandPattern, Paths};
use crate::text::Phrase;

pub const ABOUT: About = About {
    stops: "the end of a turn that changed what it covers, until the command has passed",
    passes: "turns that changed only documents, comments or styles, unless the rule names them",

    cases: Cases {
        rule: "ALWAYS run `buf lint` after editing `*.proto`",
        files: &[],
        stopped: &[&[Write("a.proto", "message A {}\n"), Say("Not tested.")]],
        passed: &[
            &[Write("a.proto", "message A {}\n"), Run("buf lint"), Say("Here it is.")],
            &[Write("a.py", "x = 1\n"), Say("Not tested.")],
        ],
    },
    ..About::new("run-after", Class::RuleKind)
};

const DUE: Phrase = Phrase {
    en: "You changed {file}, and {required} has not passed since.",
    zh: "你修改了 {file}，此后 {required} 还没有通过。",
};
const HIDDEN: Phrase = Phrase {
    en: "{required} ran after the change to {file}, but its result was hidden.",
    zh: "修改 {file} 之后运行过 {required}，但结果被掩盖了。",
};
const RUN_IT: Phrase = Phrase {
    en: "Run it on its own, with no pipe, or tell the user why it cannot pass.",
    zh: "请单独运行它（不要接管道），或告诉用户它为什么无法通过。",
};

pub struct UnmetDuty<'a> {
    pub required: &'a [CommandPattern],
    pub when: &'a Paths,
}

impl Check for UnmetDuty<'_> {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn at_stop(&self, facts: &TurnFacts, scope: &Scope) -> Vec<Hit> {
        let (history, project) = (facts.history, facts.project);
        let calls_for_it = |net: &NetChange| {
            let matters = || {
                let is_setting = !source::is_program(net.path) && net.changes_behaviour();
                (is_setting || facts.needs_check(net)) && is_work(net.path, project, facts.world)
            };
            scope.covers(self.when, net.path) && (!self.when.include.is_empty() || matters())
        };
        let changes = history.net_changes(history.turn_began, &[Cause::Agent]);
        let Some(latest) = changes.into_iter().filter(calls_for_it).max_by_key(|net| net.at) else {
            return Vec::new();
        };
        let requirement = Requirement {
            commands: self.required,
            root: &project.root,
            causes: &[Cause::Agent],
            outdated_by: &calls_for_it,
        };
        let hit = match history.standing(&requirement, facts.world) {
            Standing::Fresh | Standing::Unproven(Outcome::NotFound | Outcome::Pending) => {
                return Vec::new();
            }
            Standing::Unproven(Outcome::Hidden) => Hit::new(HIDDEN, RUN_IT).unsure(),
            _ => Hit::new(DUE, RUN_IT),
        };
        vec![
            hit.at(Site::file(latest.path))
                .with("required", project.spelled(self.required, facts.world)),
        ]
    }

    fn probes(&self, place: &ProbePlace) -> Probes {
        let edit =
            |value: u8| Write(place.file(self.when, "ts"), format!("const changed = {value};\n"));
        let (run, end) =
            (place.run(&spelled(&self.required[0])), Say("That is where things stand.".to_owned()));
        Probes {
            violation: vec![run.clone(), edit(1), end.clone()],
            near_miss: vec![edit(2), run, end],
            ..Probes::default()
        }
    }
}
