//! Runs the checks of one project, and makes a violation of each check's most serious hit.
//! A rule's scope and conditions are applied here, once for every check.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::PathBuf;

use super::conditions;
use super::decision::{self, Case, Judged, Verdict};
use super::violation::{RuleQuote, Violation, two_sentences};
use crate::check::{Asked, Check, Hit, Scope, Site, quoted, table};
use crate::effect::{Text, Trace};
use crate::event::Action;
use crate::project::{Project, ProjectRule};
use crate::text::{Phrase, code_span, one_line, some_of};

/// A rule's sentence, and its remedy, are quoted up to this many characters.
const SENTENCE_CHARACTERS: usize = 300;

const THIS_CALL: Phrase = Phrase { en: "This", zh: "这" };
const REMEDY: Phrase =
    Phrase { en: "The rule says: \"{remedy}\"", zh: "规则写道：“{remedy}”" };

/// Judges one call, one commit or one final message, for one project.
pub(super) struct Judge<'a> {
    pub project: &'a Project,
    pub subject: Judged,
    /// The scope for built-in checks. A rule's scope is a copy with the rule filled in.
    pub scope: Scope<'a>,
    /// Calls the check with the facts of the call or of the turn.
    pub run_check: &'a dyn Fn(&dyn Check, &Scope) -> Vec<Hit>,
    /// Whether the user has granted an exception to the rule with this id.
    pub is_excepted: &'a dyn Fn(&str) -> bool,
}

impl Judge<'_> {
    /// The violations of the project's rules.
    pub fn rules(&self) -> Vec<Violation> {
        let of_rule = |stated: &ProjectRule| {
            let scope = Scope { stated: Some(stated), ..self.scope };
            self.violations(&*table::of(&stated.rule.kind), self.project.action(stated), &scope)
        };
        self.project.rules.iter().flat_map(of_rule).collect()
    }

    /// The violations that the built-in guards and findings report.
    pub fn built_ins(&self) -> Vec<Violation> {
        table::BUILT_INS.iter().flat_map(|check| self.built_in(*check)).collect()
    }

    pub fn built_in(&self, check: &dyn Check) -> Vec<Violation> {
        self.violations(check, check.about().action_under(&self.project.settings), &self.scope)
    }

    /// Runs one check and returns at most two violations: the most serious ordinary hit, and the
    /// most serious hit of strict mode.
    fn violations(&self, check: &dyn Check, action: Action, scope: &Scope) -> Vec<Violation> {
        if action == Action::Off {
            return Vec::new();
        }
        let (of_strict_layer, of_record): (Vec<_>, Vec<_>) =
            (self.run_check)(check, scope).into_iter().partition(|hit| hit.is_strict_layer);
        let most_serious = |hits: Vec<Hit>| {
            let decided = hits.into_iter().filter_map(|hit| self.decide(check, hit, action, scope));
            let (hit, verdict) = decided
                .min_by_key(|(_, verdict)| (verdict.waiver.is_some(), Reverse(verdict.action)))?;
            Some(self.violation(check, hit, verdict, scope))
        };
        [of_record, of_strict_layer].into_iter().filter_map(most_serious).collect()
    }

    /// `None` if the rule does not govern the place of the hit, or its conditions do not hold there.
    fn decide(
        &self,
        check: &dyn Check,
        hit: Hit,
        action: Action,
        scope: &Scope,
    ) -> Option<(Hit, Verdict)> {
        let id = scope.stated.map_or(check.about().name, |stated| &stated.rule.id);
        let Some(site) = scope.narrow(hit.site) else {
            log::debug!(target: "verdict", "{id} matches, but does not govern that place");
            return None;
        };
        let conditions = scope.stated.map_or(&[][..], |stated| &stated.rule.conditions);
        let Some(hit) = conditions::apply(conditions, Hit { site, ..hit }, scope) else {
            log::debug!(target: "verdict", "{id} matches, but its condition does not hold");
            return None;
        };
        let is_requested = || {
            scope.session().is_some_and(|session| {
                let permissions = &session.consent.asked;
                check.is_requested(&Asked { hit: &hit, scope, session, permissions })
            })
        };
        let verdict = decision::decide(&Case {
            id,
            about: check.about(),
            hit: &hit,
            stated: scope.stated,
            action,
            subject: self.subject,
            project: self.project,
            ledger: scope.ledger,
            is_requested: &is_requested,
            is_excepted: self.is_excepted,
        });
        let doubt = hit.doubt.map_or("", |doubt| doubt.en);
        log::debug!(target: "verdict", "{id} is set to {action:?} and gives {verdict:?}. {doubt}");
        Some((hit, verdict))
    }

    fn violation(
        &self,
        check: &dyn Check,
        mut hit: Hit,
        verdict: Verdict,
        scope: &Scope,
    ) -> Violation {
        let language = self.project.settings.language;
        let files = if let Site::Files(files) = hit.site { files } else { Vec::new() };
        let names: Vec<_> = files.iter().map(|file| self.project.shown(file)).collect();
        let actor =
            hit.step.and_then(|step| actor(scope.trace?, step, files.first().zip(names.first())));
        hit.blanks.extend([
            ("actor", actor.unwrap_or_else(|| THIS_CALL.get(language).to_owned())),
            ("file", names.first().cloned().unwrap_or_default()),
            ("files", some_of(&names)),
        ]);
        let doubt = hit.doubt.map_or("", |doubt| doubt.get(language)).to_owned();
        let cause = two_sentences(hit.cause.fill(language, &hit.blanks), doubt, language);
        let advice = hit.advice.fill(language, &hit.blanks);
        let quote = hit.blanks.iter().find(|(blank, _)| *blank == "quote");
        let violation = Violation {
            claim: quote.map(|(_, quote)| quote.clone()),
            place: files.into_iter().next().zip(hit.line),
            is_strict_layer: hit.is_strict_layer,
            shows_in_commits: check.about().judges_commits,
            ..Violation::new(check.about().name, verdict, cause, advice)
        };
        match scope.stated {
            Some(stated) => self.with_statement(violation, stated),
            None => violation,
        }
    }

    /// Adds the rule's id, sentence, source and remedy to a violation.
    fn with_statement(&self, mut violation: Violation, stated: &ProjectRule) -> Violation {
        let rule = &stated.rule;
        if let Some(remedy) = &rule.remedy {
            let blanks = [("remedy", one_line(remedy, SENTENCE_CHARACTERS))];
            let remedy = REMEDY.fill(self.project.settings.language, &blanks);
            violation.advice = format!("{remedy} {}", violation.advice);
        }
        let statement = RuleQuote {
            text: one_line(&rule.text, SENTENCE_CHARACTERS),
            source: self.project.source_of(stated),
            context: rule.context.clone(),
            is_guess: !self.project.is_confirmed(stated),
        };
        Violation { id: rule.id.clone(), statement: Some(statement), ..violation }
    }
}

/// The command at this step as a code span, with its redirect if that is how it writes the hit's file.
fn actor(trace: &Trace, step: usize, file: Option<(&PathBuf, &String)>) -> Option<String> {
    let invocation = trace.line.invocations.get(step)?;
    let redirect = file.filter(|_| invocation.captured && invocation.feeds.is_none()).and_then(
        |(path, name)| {
            let (_, write) = trace
                .writes()
                .find(|(effect, write)| effect.step == Some(step) && write.path == *path)?;
            let is_operand =
                invocation.call.words.iter().any(|word| path.ends_with(word) && !word.is_empty());
            (!is_operand).then(|| {
                format!(
                    "{} {name}",
                    if matches!(write.text, Text::Appended(_)) { ">>" } else { ">" }
                )
            })
        },
    );
    Some(match redirect {
        Some(redirect) => {
            code_span(&format!("{} {redirect}", quoted(invocation).trim_matches('`').trim()))
        }
        None => quoted(invocation),
    })
}

/// One rule may be stated in several files. Keeps each rule's most serious violation, and puts the
/// most serious first.
pub(super) fn rank(found: &mut Vec<Violation>) {
    found.sort_by_key(|violation| (violation.waiver.is_some(), Reverse(violation.action)));
    let mut ids = HashSet::new();
    found.retain(|violation| ids.insert(violation.id.clone()));
}
