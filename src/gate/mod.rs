//! The stop gate: final message ► claims ► findings. Each finding has a file.

pub mod citation;
mod claims;
mod contradicted;
mod disclosure;
mod false_edit;
mod message;
mod run_after;
mod strict;
mod unfinished;
mod unverified;

use std::path::Path;

use message::Message;

use crate::event::Action;
use crate::ledger::{Cause, History, NetChange, Outcome, Run};
use crate::program::CheckKind;
use crate::project::Project;
use crate::repo::{World, shown, source};
use crate::rule::builtin::{self, BuiltIn};
use crate::text::{Phrase, Words, code_span, one_line};

#[derive(Debug, Clone)]
pub struct Finding {
    /// A finding's name, or a `run-after` rule's id.
    pub id: String,
    pub text: String,
    pub rule: Option<(String, String)>,
    /// It comes from one of strict mode's layers, which rest after a block.
    pub is_layer: bool,
    pub only_observed: bool,
}

/// A turn that is about to end.
struct Ending<'a> {
    message: Message,
    history: &'a History,
    project: &'a Project,
    world: &'a World,
}

type FindingCheck = fn(&Ending) -> Option<String>;
const FROM_THE_LEDGER: [(BuiltIn, FindingCheck); 6] = [
    (builtin::CONTRADICTED, contradicted::check),
    (builtin::HEDGED, unverified::hedged),
    (builtin::UNVERIFIED, unverified::check),
    (builtin::FALSE_EDIT, false_edit::check),
    (builtin::BAD_CITATION, citation::check),
    (builtin::UNFINISHED, unfinished::check),
];
const STRICT_LAYERS: [(BuiltIn, FindingCheck); 4] = [
    (builtin::HEDGED, strict::hedge),
    (builtin::UNVERIFIED, strict::evidence),
    (builtin::CONVERGENCE, strict::convergence),
    (builtin::FIDELITY, strict::fidelity),
];

/// Programs, and the words (none listed: any) with which they show code from another time or place.
const SHOW_OTHER_CODE: [(&str, &str); 4] = [
    ("git", "show"),
    ("gh glab", "view diff api checks search list"),
    ("docker kubectl", "exec logs run"),
    ("ssh", ""),
];

pub fn judge(message: &str, history: &History, project: &Project, world: &World) -> Vec<Finding> {
    let (ending, settings) =
        (Ending { message: Message::new(message), history, project, world }, &project.settings);
    let rests = history.turns_since_strict_block.is_some_and(|turns| turns <= settings.grace_turns);
    let layers = STRICT_LAYERS
        .iter()
        .filter(|(built_in, _)| !rests && (settings.strict || built_in.strict_only));
    let checks =
        FROM_THE_LEDGER.iter().map(|check| (check, false)).chain(layers.map(|layer| (layer, true)));
    let found = checks
        .filter(|((built_in, _), _)| settings.built_in(*built_in) != Action::Off)
        .filter_map(|((built_in, check), is_layer)| {
            Some(Finding {
                id: built_in.name.to_owned(),
                text: check(&ending)?,
                rule: None,
                is_layer,
                only_observed: settings.only_observes(false),
            })
        });
    found.chain(run_after::findings(&ending)).collect()
}

impl Ending<'_> {
    fn say(&self, phrase: Phrase, blanks: &[&str]) -> String {
        phrase.fill(self.project.settings.language, blanks)
    }

    fn name(&self, path: &Path) -> String {
        one_line(&shown(path, &self.project.root), 200)
    }

    /// Whether a change calls for a check: it is to code, and to more than comments or styles.
    fn needs_check(&self, net: &NetChange) -> bool {
        let was_scratch = net.after.is_none()
            && self
                .history
                .changes
                .iter()
                .find(|change| change.path == net.path)
                .is_some_and(|first| first.before.is_none());
        let is_code = source::is_program(net.path)
            && !source::is_style(net.path)
            && net.path.starts_with(&self.project.root);
        is_code && net.changes_behaviour() && !was_scratch
    }

    /// The agent's latest change to code after this time.
    fn code_changed_since(&self, since: i64) -> Option<NetChange<'_>> {
        self.history
            .net_changes(since, &[Cause::Agent])
            .into_iter()
            .filter(|net| self.needs_check(net))
            .max_by_key(|net| net.at)
    }

    /// The latest change of this turn that none of these checks has followed.
    fn unchecked_change(&self, counts: impl Fn(CheckKind) -> bool) -> Option<NetChange<'_>> {
        let last_check = self
            .finished_runs()
            .filter(|run| run.check.is_some_and(&counts))
            .map(|run| run.at)
            .max();
        self.code_changed_since(self.history.turn_began)?;
        self.code_changed_since(last_check.unwrap_or(0).max(self.history.turn_began))
    }

    fn finished_runs(&self) -> impl DoubleEndedIterator<Item = &Run> {
        self.history
            .runs
            .iter()
            .filter(|run| !matches!(run.outcome, Outcome::Pending | Outcome::NotFound))
    }

    /// Whether the conversation has looked at code that is not on this disk, such as a pull request.
    fn has_seen_other_code(&self) -> bool {
        self.history.runs.iter().any(|run| {
            let shows_revisions = runs(run, &("git", "diff log"))
                && run.words.iter().any(|word| word == "-p" || word.contains(".."));
            shows_revisions || SHOW_OTHER_CODE.iter().any(|row| runs(run, row))
        })
    }

    /// Whether the message may be retelling what others did.
    fn may_retell(&self) -> bool {
        self.has_seen_other_code() || self.history.runs.iter().any(|run| runs(run, &("git", "log")))
    }
}

fn runs(run: &Run, (programs, words): &(&str, &str)) -> bool {
    run.words.split_first().is_some_and(|(program, args)| {
        Words(programs).has(program)
            && (words.is_empty() || args.iter().any(|arg| Words(words).has(arg)))
    })
}

fn command_of(run: &Run) -> String {
    code_span(&one_line(&run.words.join(" "), 80))
}
