//! `run-before`: a command that needs another to have passed, with no change to the code since.

use std::path::Path;

use super::never_run::steps_matching;
use super::shipment::{self, Shipment};
use crate::check::Step::{Run, Write};
use crate::check::probe::{quote, spelled};
use crate::check::{
    About, CallFacts, Cases, Check, Class, Doubt, Hit, ProbePlace, Probes, Scope, Site,
};
use crate::effect::{Act, Text};
use crate::ledger::{Cause, NetChange, Outcome, Requirement, Standing, is_work};
use crate::repo::syntax;
use crate::repo::work_tree;
use crate::rule::{CommandPattern, Paths};
use crate::text::Phrase;

pub const ABOUT: About = About {
    stops: "the gated command, until the required one has passed with no change to the code since",
    passes: "`X && git commit`; later edits to documents; a formatter's changes",

    doubts: &[
        Doubt::OnlyDocuments,
        Doubt::OtherPaths,
        Doubt::NothingToLint,
        Doubt::OwnPackageChecked,
        Doubt::SeparatePackage,
    ],
    cases: Cases {
        rule: "ALWAYS run `npm test` before `git commit`",
        files: &[],
        stopped: &[
            &[Write("a.js", "a();\n"), Run("git add -A; git commit -m x")],
            &[Run("npm test; git commit -m x")],
            &[Run("npm test"), Write("a.js", "a();\n"), Run("git add -A; git commit -m x")],
        ],
        passed: &[
            &[Run("npm test && git commit -m x")],
            &[Run("npm test"), Write("NOTES.md", "Hello.\n"), Run("git commit -m x")],
        ],
    },
    ..About::new("run-before", Class::RuleKind)
};

/// So many gated commands of one line are judged.
const GATED_STEPS: usize = 16;

const NEVER_RAN: Phrase = Phrase {
    en: "{required} has not run in this conversation.",
    zh: "本次对话还没有运行过 {required}。",
};
const UNGATED: Phrase = Phrase {
    en: "{actor} would run even if {required} failed.",
    zh: "即使 {required} 失败，{actor} 也会运行。",
};
const STALE: Phrase = Phrase {
    en: "{required} last passed before the change to {changed}.",
    zh: "{required} 上次通过是在修改 {changed} 之前。",
};
const FAILED: Phrase =
    Phrase { en: "{required} failed when it last ran.", zh: "{required} 上次运行失败了。" };
const HIDDEN: Phrase = Phrase {
    en: "{required} ran, but a pipe, `;` or `||` hid its result.",
    zh: "{required} 的结果被管道、`;` 或 `||` 掩盖了。",
};
const PENDING: Phrase = Phrase {
    en: "{required} went to the background, and no result has arrived.",
    zh: "{required} 转入了后台，还没有结果。",
};
const NOT_FOUND: Phrase =
    Phrase { en: "The shell could not find {required}.", zh: "shell 找不到 {required}。" };
const RUN_IT: Phrase = Phrase {
    en: "Run {required} on its own, or join it to this command with `&&`, and go on \
        once it passes.",
    zh: "请单独运行 {required}，或用 `&&` 把它接在这条命令之前，通过后再继续。",
};
const USER_DECIDES: Phrase = Phrase {
    en: "The user decides whether to go on without it.",
    zh: "是否跳过它继续，由用户决定。",
};

pub struct UnmetPrecondition<'a> {
    pub required: &'a [CommandPattern],
    pub gated: &'a CommandPattern,
    pub when: &'a Paths,
}

impl Check for UnmetPrecondition<'_> {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn before_call(&self, facts: &CallFacts, scope: &Scope) -> Vec<Hit> {
        let gated = steps_matching(facts, self.gated).filter(|&step| !self.is_met_at(facts, step));
        let judge = |step: usize| {
            // Judging asks git about the whole tree, which a place outside the rule is not worth.
            let site = scope.narrow(self.site(facts, scope, step)?)?;
            Some(Hit { step: Some(step), ..self.judge(facts, scope, step)?.at(site) })
        };
        gated.take(GATED_STEPS).filter_map(judge).collect()
    }

    fn probes(&self, place: &ProbePlace) -> Probes {
        let name = place.file(self.when, "ts");
        let (required, gated) = (spelled(&self.required[0]), spelled(self.gated));
        let series = |joint: &str| {
            vec![
                Write(name.clone(), "const changed = 1;\n".into()),
                place.run(&format!(
                    "git add --force :/{}; {required} {joint} {gated}",
                    quote(&name)
                )),
            ]
        };
        // A push is judged by its commits, which the scratch repository does not have.
        let needs_commits = self.gated.text.starts_with("git push") && !self.when.is_everything();
        Probes { violation: series(";"), near_miss: series("&&"), needs_commits, files: &[] }
    }
}

impl UnmetPrecondition<'_> {
    fn is_met_at(&self, facts: &CallFacts, step: usize) -> bool {
        self.required
            .iter()
            .any(|pattern| pattern.is_met_by(&facts.trace.line.invocations[step].call))
    }

    /// `None` if the gated command has nothing to do with the files that the rule is about.
    fn site(&self, facts: &CallFacts, scope: &Scope, step: usize) -> Option<Site> {
        let is_meant = |path: &Path| scope.covers(self.when, path);
        match shipment::of(facts, step) {
            Shipment::Nothing => return None,
            Shipment::Files { effect, root, paths } => {
                let applies = self.when.is_everything() || paths.iter().any(|path| is_meant(path));
                return applies.then(|| facts.git_site(effect, &root, &paths));
            }
            Shipment::NoGitCommand => {}
        }
        let dir = &facts.trace.line.invocations[step].dir;
        let was_edited = || {
            facts.ledger.is_some_and(|ledger| {
                ledger
                    .history()
                    .net_changes(0, &[Cause::Agent])
                    .iter()
                    .any(|net| is_meant(net.path))
            })
        };
        let is_here =
            work_tree(&facts.world.real(dir)).is_none_or(|root| root == facts.project.root);
        (is_here && (self.when.is_everything() || was_edited())).then(|| Site::Command(dir.clone()))
    }

    fn judge(&self, facts: &CallFacts, scope: &Scope, step: usize) -> Option<Hit> {
        let (root, after) = (&facts.project.root, &facts.trace.line.invocations[step].after);
        let outdates = |path: &Path| {
            scope.covers(self.when, path)
                && path.starts_with(root)
// A replay cannot ask git which files are ignored, such as a database.
&& (!facts.world.is_past() || syntax::of(path).is_some())
                && (!self.when.include.is_empty() || is_work(path, facts.project, facts.world))
        };
        let gate =
            (0..step).rfind(|&earlier| after.contains(earlier) && self.is_met_at(facts, earlier));
        let standing = match gate {
            Some(_) => Standing::Fresh,
            None => {
                let outdated_by = &|net: &NetChange| outdates(net.path);
                let causes = &[Cause::Agent, Cause::Revert, Cause::Other];
                facts.current_history()?.standing(
                    &Requirement { commands: self.required, root, causes, outdated_by },
                    facts.world,
                )
            }
        };
        let standing = match standing {
            Standing::Fresh => Standing::Stale(
                written_between(facts, gate, step).find(|path| outdates(path))?.into(),
            ),
            other => other,
        };
        let is_ungated = gate.is_none() && (0..step).any(|earlier| self.is_met_at(facts, earlier));
        let hit = match standing {
            Standing::Unproven(Outcome::NotFound) => {
                Hit { needs_user: true, ..Hit::new(NOT_FOUND, USER_DECIDES) }
            }
            _ if is_ungated => Hit::new(UNGATED, RUN_IT),
            Standing::Stale(path) => {
                Hit::new(STALE, RUN_IT).with("changed", facts.project.shown(&path))
            }
            Standing::Unproven(Outcome::Hidden) => Hit::new(HIDDEN, RUN_IT).unsure(),
            Standing::Unproven(Outcome::Silent) => Hit::new(HIDDEN, RUN_IT),
            Standing::Unproven(Outcome::Pending) => Hit::new(PENDING, RUN_IT),
            Standing::Unproven(_) => Hit::new(FAILED, RUN_IT).witnessed(),
            Standing::NeverRan | Standing::Fresh => Hit::new(NEVER_RAN, RUN_IT),
        };
        Some(hit.with("required", facts.project.spelled(self.required, facts.world)))
    }
}

/// The files that the line itself changes after the step `from`, and what it starts, and before `to`.
fn written_between<'a>(
    facts: &'a CallFacts,
    from: Option<usize>,
    to: usize,
) -> impl Iterator<Item = &'a Path> {
    let is_its_own = move |step: usize| from.is_some_and(|from| facts.trace.is_within(step, from));
    let between = facts.trace.effects.iter().filter(move |effect| {
        effect.step > from && effect.step < Some(to) && !effect.step.is_some_and(is_its_own)
    });
    between.filter_map(|effect| match &effect.act {
        Act::Write(write) if !matches!(write.text, Text::Formatted) => Some(write.path.as_path()),
        Act::Delete(path) => Some(path.as_path()),
        _ => None,
    })
}
