//! Why a directive is not enforced, and what could be written instead.

use super::english::{self as en, Verb};
use super::{Statement, duty, literal};
use crate::lang::Pattern;
use crate::lang::Role;
use crate::text::code_span;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    Judgement,
    Vague,
    Scope,
    Condition,
    NoKind,
}

impl Reason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Judgement => "needs judgement",
            Self::Vague => "names no path or command that a hook could check",
            Self::Scope => "is narrowed by words that a hook cannot check",
            Self::Condition => "depends on a condition that a hook cannot see",
            Self::NoKind => "fits no rule kind",
        }
    }
}

/// Vague objects, the verb they must follow, and a rule that usually says the same.
const USUAL_MEANINGS: &[(&str, &str, &str)] = &[
    (
        "commit|committing|check in|committed|push",
        "secrets|secret|credentials|keys|tokens|passwords|sensitive",
        "NEVER commit `.env`, `.env.local`, `*.pem`, `*.key` or `credentials.json`",
    ),
    (
        "commit|committing|check in|committed",
        "artifacts|artefacts|build output|generated|binaries",
        "NEVER commit `dist/` or `build/`",
    ),
    ("read|open|access", "secrets|credentials", "NEVER read `.env`, `*.pem` or `*.key`"),
    (
        "edit|modify|change|touch|hand-edit",
        "lock files|lockfiles|lockfile|lock file",
        "NEVER edit `*.lock`, `package-lock.json` or `pnpm-lock.yaml`",
    ),
    ("edit|modify|change|touch|hand-edit", "generated|auto-generated", "NEVER edit `generated/`"),
    (
        "run|use",
        "destructive",
        "NEVER run `git reset --hard`, `git clean -f` or `rm -rf` unless I ask",
    ),
];

pub(super) fn is_directive(statement: &Statement) -> bool {
    let tokens = statement.tokens;
    let order =
        tokens.rsplit(|token| token.is(":")).find(|part| !part.is_empty()).unwrap_or_default();
    let is_imperative =
        (order.starts(en::IMPERATIVES) || tokens.starts(en::IMPERATIVES)) && tokens.len() > 1;
    !matches!(statement.role, Role::Column | Role::Code)
        && (tokens.has(en::ORDERS) && tokens.len() > 2
            || (is_imperative && statement.role != Role::Heading))
}

pub(super) fn explain(statement: &Statement, refusal: Option<Reason>) -> (Reason, Option<String>) {
    let tokens = statement.tokens;
    let negation = tokens.find(en::NEGATIONS);
    let banned =
        negation.as_ref().map_or(&[][..], |found| super::objects::clause(&tokens[found.end..]));
    let usual = USUAL_MEANINGS
        .iter()
        .find(|(verbs, objects, _)| banned.has(verbs) && banned.has(objects))
        .map(|(.., rule)| (*rule).to_owned());
    let trigger = if negation.is_some() { None } else { duty::trigger(tokens) };
    let moment = trigger.map(|(trigger, _)| match trigger {
        duty::Trigger::Before(gated) => format!("before {}", gated[0]),
        duty::Trigger::After(_) => "before finishing".to_owned(),
    });
    let command = tokens.literals().into_iter().find_map(literal::command);
    let wants_checks = moment.is_some()
        && (command.is_some()
            || tokens.has("test|tests|lint|linter|linters|linting|checks|build|typecheck"));
    let duty = match moment {
        Some(moment) if wants_checks => {
            let command = command.map_or("`make test`".to_owned(), |command| command.to_string());
            Some(format!("ALWAYS run {command} {moment}"))
        }
        _ => None,
    };

    let reason = match refusal {
        Some(reason) => reason,
        None if usual.is_some() || (duty.is_some() && tokens.literals().is_empty()) => {
            Reason::Vague
        }
        None if tokens.literals().is_empty() || tokens.has("prefer|consider") => Reason::Judgement,
        None => Reason::NoKind,
    };
    let widened = || {
        let verb = en::VERBS
            .iter()
            .find(|(_, phrases)| banned.past(en::ADVERBS).starts(phrases))
            .map(|(verb, _)| *verb);
        let text = *banned.literals().first()?;
        let word = match verb {
            Some(Verb::Commit) if literal::paths(text, false).is_some() => "commit",
            Some(Verb::Edit) if literal::paths(text, false).is_some() => "edit",
            Some(Verb::Run | Verb::Use) | None if literal::command(text).is_some() => "run",
            Some(Verb::Use | Verb::Write) | None if literal::content(text, false).is_some() => {
                "write"
            }
            _ => return None,
        };
        // The sentence is narrower than this, so the user is asked and not refused.
        Some(format!("NEVER {word} {} unless I ask", code_span(text)))
    };
    let rule = usual.or(duty).or_else(widened).filter(|rule| !rule.contains("-->"));
    (reason, rule.map(|rule| format!("<!-- rulebind: {rule} -->")))
}
