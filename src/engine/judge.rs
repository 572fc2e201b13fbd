//! Hits ► violations. A rule's scope and its action are applied here, once, for every check.

use std::path::PathBuf;

use crate::check::{About, Check, Class, Hit, Scope, Site, quoted, table};
use crate::effect::Trace;
use crate::event::Action;
use crate::project::{Project, ProjectRule};
use crate::text::{Language, Phrase, one_line, some_of};

/// A rule's sentence, and its remedy, are quoted up to this many characters.
const SENTENCE_CHARACTERS: usize = 300;
const THIS_CALL: Phrase = Phrase { en: "This", zh: "这" };
const REMEDY: Phrase =
    Phrase { en: "The rule says: \"{remedy}\"", zh: "规则写道：“{remedy}”" };
const STATED: Phrase = Phrase { en: "{text} ({source})\n", zh: "{text}（{source}）\n" };
const CAUSE_AND_ADVICE: Phrase = Phrase { en: "{cause} {advice}", zh: "{cause}{advice}" };

#[derive(Debug, Clone)]
pub struct Violation {
    /// A rule's id, or a built-in's name.
    pub id: String,
    pub action: Action,
    /// A built-in has none.
    pub statement: Option<Statement>,
    pub cause: String,
    pub advice: String,
    /// The offending file and line, if there is one.
    pub place: Option<(PathBuf, usize)>,
    pub only_observed: bool,
    pub is_layer: bool,
    /// Whether a commit alone can show it.
    pub shows_in_commits: bool,
}

/// The author's sentence, and where it stands.
#[derive(Debug, Clone)]
pub struct Statement {
    pub text: String,
    pub source: String,
}

/// Judges one call, or one final message, for one project.
pub(super) struct Judge<'a, Look> {
    pub project: &'a Project,
    /// That of a built-in. A rule's differs only in its origin.
    pub scope: Scope<'a>,
    pub trace: Option<&'a Trace>,
    /// Shows the facts to a check.
    pub look: Look,
}

impl<Look: Fn(&dyn Check, &Scope) -> Vec<Hit>> Judge<'_, Look> {
    pub fn rules<'r>(&self, rules: impl IntoIterator<Item = &'r ProjectRule>) -> Vec<Violation> {
        let mut found = Vec::new();
        for stated in rules {
            let (check, action) = (table::of(&stated.rule.kind), self.project.action(stated));
            let scope = Scope { origin: Some(&stated.origin), ..self.scope };
            let violations = self.violations(&*check, action, &scope).into_iter();
            found.extend(violations.map(|violation| self.as_stated(violation, stated)));
        }
        found
    }

    pub fn built_ins(&self, class: Class) -> Vec<Violation> {
        let checks = table::BUILT_INS.iter().filter(|check| check.about().class == class);
        let action = |about: &About| about.action_under(&self.project.settings);
        checks
            .flat_map(|check| self.violations(*check, action(check.about()), &self.scope))
            .collect()
    }

    /// The first hit that the scope holds, and beside it that of a strict layer.
    fn violations(&self, check: &dyn Check, action: Action, scope: &Scope) -> Vec<Violation> {
        if action == Action::Off {
            return Vec::new();
        }
        let mut found: Vec<Violation> = Vec::new();
        for hit in (self.look)(check, scope) {
            if found.iter().all(|other| other.is_layer != hit.is_layer)
                && let Some(site) = scope.narrow(hit.site.clone())
            {
                found.push(self.word(Hit { site, ..hit }, check.about(), action));
            }
        }
        found
    }

    fn word(&self, mut hit: Hit, about: &About, action: Action) -> Violation {
        let language = self.project.settings.language;
        let files = if let Site::Files(files) = hit.site { files } else { Vec::new() };
        let names: Vec<_> = files.iter().map(|file| self.project.shown(file)).collect();
        let invocation = hit.step.and_then(|step| self.trace?.line.invocations.get(step));
        hit.blanks.extend([
            ("actor", invocation.map_or_else(|| THIS_CALL.get(language).to_owned(), quoted)),
            ("file", names.first().cloned().unwrap_or_default()),
            ("files", some_of(&names)),
        ]);
        Violation {
            id: about.name.to_owned(),
            action: if hit.needs_user { Action::Ask } else { action },
            statement: None,
            cause: hit.cause.fill(language, &hit.blanks),
            advice: hit.advice.fill(language, &hit.blanks),
            place: files.into_iter().next().zip(hit.line),
            only_observed: self.project.settings.only_observes(false),
            is_layer: hit.is_layer,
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
            statement: Some(Statement { text, source }),
            only_observed: settings.only_observes(stated.origin.personal),
            ..violation
        }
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
            place: None,
            only_observed: project.settings.only_observes(false),
            is_layer: false,
            shows_in_commits: false,
        }
    }

    pub fn title(&self) -> String {
        self.statement.as_ref().map_or(self.id.clone(), |it| format!("{} ({})", it.text, it.source))
    }

    /// Why a call is stopped.
    pub fn explanation(&self) -> String {
        format!("rulebind: {}\n{}\n{} [{}]", self.title(), self.cause, self.advice, self.id)
    }

    /// Why a final message is sent back.
    pub(super) fn objection(&self, language: Language) -> String {
        let stated = self.statement.clone().map(|Statement { text, source }| {
            STATED.fill(language, &[("text", text), ("source", source)])
        });
        let blanks = [("cause", self.cause.clone()), ("advice", self.advice.clone())];
        stated.unwrap_or_default() + &CAUSE_AND_ADVICE.fill(language, &blanks)
    }
}
