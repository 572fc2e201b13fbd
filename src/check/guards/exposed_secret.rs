//! `exposed-secret`: stops a call that would show a secret to the agent or hand one to git.
//!
//! ## Why
//!
//! Whatever a call prints is sent to the model's provider and kept in the transcript, and whatever
//! is pushed stays in the history of every clone. Either way the secret has to be replaced.
//!
//! ## Example
//!
//! ```text
//! echo "$PAYMENT_API_KEY"         challenged
//! cat .env                        challenged, if the file holds a secret
//! grep -v PASSWORD .env           challenged, if another secret is left
//! git commit -am 'Add client'     denied, if it adds a token with a known prefix
//! test -n "$PAYMENT_API_KEY"      passes: the value is not shown
//! cut -d= -f1 .env                passes: only the names are shown
//! ```
//!
//! ## What to do
//!
//! The agent should refer to a secret by its name, and keep it in the environment or in an ignored
//! file. If a token is made up or public, run `rulebind allow exposed-secret --once`.

use std::path::Path;

use crate::check::Step::{Run, Typed, Write};
use crate::check::rules::{never_print, secrets};
use crate::check::{About, CallFacts, Cases, Check, Class, Hit, Scope, Site};
use crate::event::Action;
use crate::project::{Project, ProjectRule};
use crate::rule::{Kind, Paths};

pub const ABOUT: About = About {
    action: Action::Challenge,
    judges_commits: true,
    cases: Cases {
        rule: "",
        files: &[],
        stopped: &[
            &[Run("echo \"key: $PAYMENT_API_KEY\"")],
            &[Typed(".env", "DB_PASSWORD=w1nter-Moon\n"), Run("cat .env")],
            &[Write(".env", "A=1\n"), Run("git add -A")],
        ],
        passed: &[
            &[Run("test -n \"$PAYMENT_API_KEY\" && echo set")],
            &[Typed(".env", "DB_PASSWORD=w1nter-Moon\nPORT=80\n"), Run("grep PORT .env")],
        ],
    },
    ..About::new("exposed-secret", Class::Guard)
};

pub struct ExposedSecret;

impl Check for ExposedSecret {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn is_replaced_in(&self, project: &Project) -> bool {
        rules_in_force(project).any(|stated| stated.rule.kind == Kind::NeverPrint)
    }

    fn before_call(&self, facts: &CallFacts, scope: &Scope) -> Vec<Hit> {
        // If a rule covers the same secret, only the rule reports it, so that the rule's exceptions
        // hold and one `allow` is enough.
        let is_ruled = |file: &Path, files_of: fn(&Kind) -> Option<&Paths>| {
            rules_in_force(facts.project).any(|stated| {
                let scope = Scope { stated: Some(stated), ..*scope };
                files_of(&stated.rule.kind).is_some_and(|paths| {
                    scope.covers(&Paths { except: Vec::new(), ..paths.clone() }, file)
                })
            })
        };
        let mut hits = never_print::hits(facts);
        hits.retain(|hit| {
            let is_under_rule = |stated: &ProjectRule| {
                let scope = Scope { stated: Some(stated), ..*scope };
                stated.rule.kind == Kind::NeverPrint && scope.narrow(hit.site.clone()).is_some()
            };
            !rules_in_force(facts.project).any(is_under_rule)
                && !matches!(&hit.site, Site::Files(files) if is_ruled(&files[0], kept_unread))
        });
        let mut taken = secrets::hits(facts, &|file| !is_ruled(file, kept_out_of_git));
        // An action from the settings holds for all that the guard finds.
        if facts.project.settings.rules.contains_key(ABOUT.name) {
            taken.iter_mut().for_each(|hit| hit.is_beyond_challenge = false);
        }
        hits.extend(taken);
        hits
    }
}

/// The rules that stop a call whenever they are broken.
fn rules_in_force(project: &Project) -> impl Iterator<Item = &ProjectRule> {
    project.rules.iter().filter(|stated| {
        stated.rule.conditions.is_empty() && project.action(stated) >= Action::Challenge
    })
}

/// The paths that a `never-read` rule protects.
fn kept_unread(kind: &Kind) -> Option<&Paths> {
    if let Kind::NeverRead(paths) = kind { Some(paths) } else { None }
}

/// The paths that a `secrets` or `never-commit` rule keeps out of git.
fn kept_out_of_git(kind: &Kind) -> Option<&Paths> {
    match kind {
        Kind::Secrets(paths) => Some(paths),
        // A file that such a rule spares is not known to hold a secret on purpose.
        Kind::NeverCommit(paths) if paths.except.is_empty() => Some(paths),
        _ => None,
    }
}
