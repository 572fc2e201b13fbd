//! Hits ► violations. A rule's scope and its action are applied here, once, for every check.

use std::path::PathBuf;

use super::conditions;
use super::doubt::Case;
use super::leave::Consent;
use crate::check::{About, Certainty, Check, Hit, Scope, Site, quoted, table};

use crate::event::Action;

use crate::project::{Project, ProjectRule};
use crate::text::{Language, Phrase, one_line, some_of};

/// A rule's sentence, and its remedy, are quoted up to this many characters.
const SENTENCE_CHARACTERS: usize = 300;
const THIS_CALL: Phrase = Phrase { en: "This", zh: "这" };
const REMEDY: Phrase =
    Phrase { en: "The rule says: \"{remedy}\"", zh: "规则写道：“{remedy}”" };
const STATED: Phrase = Phrase { en: "{text} ({source})\n", zh: "{text}（{source}）\n" };
const TWO_SENTENCES: Phrase = Phrase { en: "{first} {second}", zh: "{first}{second}" };

const FOR_THE_USER: Phrase = Phrase {
    en: "Approve it only if you want it all the same.",
    zh: "只有在你仍然想这样做时才批准。",
};
const ONLY_A_WARNING: Phrase = Phrase {
    en: "This is a warning, and the call goes ahead. If the rule applies here, put it right or \
        tell the user.",
    zh: "这只是警告，调用会照常执行。如果这条规则在此适用，请补救或告诉用户。",
};

#[derive(Debug, Clone)]
pub struct Violation {
    /// A rule's id, or a built-in's name.
    pub id: String,
    pub action: Action,
    /// A built-in has none.
    pub statement: Option<Statement>,
    pub cause: String,
    pub advice: String,
    /// The sentence of a final message that it objects to.
    pub claim: Option<String>,
    /// The offending file and line, if there is one.
    pub place: Option<(PathBuf, usize)>,
    pub only_observed: bool,
    /// It is an `ask`, and the user has asked for this.
    pub has_consent: bool,
    pub is_strict_layer: bool,
    /// Whether a commit alone can show it.
    pub shows_in_commits: bool,
}

/// The author's sentence, and where it stands.
#[derive(Debug, Clone)]
pub struct Statement {
    pub text: String,
    pub source: String,
    /// The words above or before it that it leans on.
    context: Option<String>,
}

/// Judges one call, or one final message, for one project.
pub(super) struct Judge<'a, Look> {
    pub project: &'a Project,
    /// That of a built-in. A rule's differs only in naming the rule.
    pub scope: Scope<'a>,

    /// Shows the facts to a check.
    pub look: Look,
}

impl<Look: Fn(&dyn Check, &Scope) -> Vec<Hit>> Judge<'_, Look> {
    pub fn rules<'r>(&self, rules: impl IntoIterator<Item = &'r ProjectRule>) -> Vec<Violation> {
        let mut found = Vec::new();
        for stated in rules {
            let (check, action) = (table::of(&stated.rule.kind), self.project.action(stated));
            let scope = Scope { stated: Some(stated), ..self.scope };
            let violations = self.violations(&*check, action, &scope).into_iter();
            found.extend(violations.map(|violation| self.as_stated(violation, stated)));
        }
        found
    }

    pub fn built_ins(&self) -> Vec<Violation> {
        let checks = table::BUILT_INS.iter();
        let action = |about: &About| about.action_under(&self.project.settings);
        checks
            .flat_map(|check| self.violations(*check, action(check.about()), &self.scope))
            .collect()
    }

    /// The surest hit that the scope holds, and beside it that of a strict layer.
    fn violations(&self, check: &dyn Check, action: Action, scope: &Scope) -> Vec<Violation> {
        if action == Action::Off {
            return Vec::new();
        }
        let (hits, about) = ((self.look)(check, scope), check.about());
        let weigh = |hit: Hit| {
            let hit = Hit { site: scope.narrow(hit.site)?, ..hit };
            let Scope { stated, trace, ledger, world, .. } = *scope;
            let hit = conditions::apply(stated.map_or(&[], |it| &it.rule.conditions), hit, scope)?;
            let case =
                Case { about, hit: &hit, stated, trace, project: self.project, ledger, world };
            let has_consent = action == Action::Ask
                && self.project.settings.consent
                && ledger.is_some_and(|ledger| {
                    Consent { case: &case, asks: &ledger.asked() }.is_given()
                });
            Some(Weighed { doubt: case.doubt(), has_consent, hit })
        };
        let (by_wording, by_record): (Vec<_>, Vec<_>) =
            hits.into_iter().partition(|hit| hit.is_strict_layer);
        let surest_of = |hits: Vec<Hit>| surest(hits.into_iter().filter_map(weigh));
        let found = surest_of(by_record).into_iter().chain(surest_of(by_wording));
        found.map(|weighed| self.word(weighed, about, action)).collect()
    }

    fn word(&self, weighed: Weighed, about: &About, action: Action) -> Violation {
        let is_sure = weighed.is_sure();
        let Weighed { mut hit, doubt, has_consent } = weighed;
        let language = self.project.settings.language;
        let files = if let Site::Files(files) = hit.site { files } else { Vec::new() };
        let names: Vec<_> = files.iter().map(|file| self.project.shown(file)).collect();
        let invocation = hit.step.and_then(|step| self.scope.trace?.line.invocations.get(step));
        hit.blanks.extend([
            ("actor", invocation.map_or_else(|| THIS_CALL.get(language).to_owned(), quoted)),
            ("file", names.first().cloned().unwrap_or_default()),
            ("files", some_of(&names)),
        ]);
        let action = if !is_sure {
            Action::Warn
        } else if hit.needs_user {
            action.min(Action::Ask)
        } else {
            action
        };
        let why = doubt.map_or("", |why| why.get(language)).to_owned();
        let cause = joined(hit.cause.fill(language, &hit.blanks), why, language);
        Violation {
            id: about.name.to_owned(),
            action,
            statement: None,
            cause,
            advice: hit.advice.fill(language, &hit.blanks),
            claim: hit
                .blanks
                .iter()
                .find(|(blank, _)| *blank == "quote")
                .map(|(_, quote)| quote.clone()),
            place: files.into_iter().next().zip(hit.line),
            only_observed: self.project.settings.only_observes(false),
            has_consent,
            is_strict_layer: hit.is_strict_layer,
            shows_in_commits: about.judges_commits,
        }
    }

    fn as_stated(&self, mut violation: Violation, stated: &ProjectRule) -> Violation {
        let (rule, settings) = (&stated.rule, &self.project.settings);
        if let Some(remedy) = &rule.remedy {
            let blanks = [("remedy", one_line(remedy, SENTENCE_CHARACTERS))];
            violation.advice =
                format!("{} {}", REMEDY.fill(settings.language, &blanks), violation.advice);
        }
        let (text, source) =
            (one_line(&rule.text, SENTENCE_CHARACTERS), self.project.source_of(stated));
        Violation {
            id: rule.id.clone(),
            statement: Some(Statement { text, source, context: rule.context.clone() }),
            only_observed: settings.only_observes(stated.origin.personal),
            ..violation
        }
    }
}

struct Weighed {
    hit: Hit,
    doubt: Option<Phrase>,
    has_consent: bool,
}

impl Weighed {
    fn is_sure(&self) -> bool {
        self.doubt.is_none() && self.hit.certainty != Certainty::Unsure
    }
}

/// The first that is sure and was not asked for, or else the one that comes closest.
fn surest(hits: impl Iterator<Item = Weighed>) -> Option<Weighed> {
    let mut closest: Option<Weighed> = None;
    for weighed in hits {
        if weighed.is_sure() && !weighed.has_consent {
            return Some(weighed);
        }
        closest.take_if(|it| it.has_consent && !weighed.has_consent);
        closest.get_or_insert(weighed);
    }
    closest
}

fn joined(first: String, second: String, language: Language) -> String {
    TWO_SENTENCES.fill(language, &[("first", first), ("second", second)]).trim_end().to_owned()
}

impl Statement {
    fn in_context(&self) -> String {
        self.context.iter().chain([&self.text]).cloned().collect::<Vec<_>>().join(" › ")
    }
}

impl Violation {
    /// One that the engine finds itself, and that no setting governs.
    pub(super) fn own(
        id: &str,
        action: Action,
        cause: String,
        advice: &str,
        project: &Project,
    ) -> Self {
        Self {
            id: id.to_owned(),
            action,
            statement: None,
            cause,
            advice: advice.to_owned(),
            claim: None,
            place: None,
            only_observed: project.settings.only_observes(false),
            has_consent: false,
            is_strict_layer: false,
            shows_in_commits: false,
        }
    }

    pub fn title(&self) -> String {
        self.statement
            .as_ref()
            .map_or(self.id.clone(), |it| format!("{} ({})", it.in_context(), it.source))
    }

    fn with_closing(&self, closing: &str) -> String {
        format!("rulebind: {}\n{}\n{closing} [{}]", self.title(), self.cause, self.id)
    }

    /// Tells the agent why a call is stopped.
    pub fn explanation(&self) -> String {
        self.with_closing(&self.advice)
    }

    /// Tells the user why they are asked.
    pub(super) fn question(&self, language: Language) -> String {
        self.with_closing(FOR_THE_USER.get(language))
    }

    pub(super) fn warning(&self, language: Language) -> String {
        self.with_closing(ONLY_A_WARNING.get(language))
    }

    /// What is wrong at the end of a turn.
    pub(super) fn finding(&self, language: Language) -> String {
        let stated = self.statement.as_ref().map(|it| {
            STATED.fill(language, &[("text", it.in_context()), ("source", it.source.clone())])
        });
        stated.unwrap_or_default() + &self.cause
    }

    /// Why a final message is sent back.
    pub(super) fn objection(&self, language: Language) -> String {
        joined(self.finding(language), self.advice.clone(), language)
    }
}
