//! At a stop: sending the final message back, but never in a loop.

use super::judge::{Judge, Violation};
use super::{Engine, OWN_VOICE};
use crate::check::{Check, Class, Scope, TurnFacts};
use crate::claim;
use crate::event::Action;
use crate::ledger::audit::Decision;
use crate::ledger::{Cause, Entry, History, Ledger};
use crate::text::{fingerprint, masked};

const BLOCKS_PER_TURN: usize = 2;
/// The audit log keeps this much of a message.
const MESSAGE_CHARACTERS: usize = 120;
const DAMAGED: &str = "rulebind lost a line of this conversation's record. The stop gate is \
    off until your next prompt, and read-before-edit and false-edit until your next \
    conversation.";

impl Engine<'_> {
    pub(super) fn stop(&mut self, ledger: &Ledger, whole: &str) {
        if ledger.history().is_damaged() {
            self.notify_once(DAMAGED.to_owned());
        }
        if !ledger.history().knows_turn() {
            return;
        }
        ledger.survey(self.project, self.event.at, self.world);
        let history = ledger.history();
        for net in history.net_changes(history.turn_began, &[Cause::Agent]) {
            self.project.load_nested(net.path);
        }
        let said = not_yet_judged(whole, &history);
        let (found, earlier) = (self.findings(said, &history), history.blocks.clone());
        drop(history);

        let call = masked(said, MESSAGE_CHARACTERS);
        let may_block = |finding: &Violation| {
            earlier.len() < BLOCKS_PER_TURN && !earlier.concat().contains(&finding.id)
        };
        let (warnings, found) =
            found.into_iter().partition(|finding| finding.action == Action::Warn);
        let (blocking, open): (Vec<_>, Vec<_>) =
            self.without_waived(found, &call).into_iter().partition(may_block);
        self.record(Decision::Block, &blocking, &call);
        self.record(Decision::Observe, &open, &call);
        if !blocking.is_empty() {
            return self.block(ledger, &blocking, whole);
        }
        self.warn_user(warnings, &call);
        for finding in open {
            let objection = finding.objection(self.project.settings.language);
            self.reply.notices.push(format!(
                "rulebind let the turn end with this still open [{}]: {objection}",
                finding.id
            ));
        }
    }

    fn findings(&self, message: &str, history: &History) -> Vec<Violation> {
        let (project, world, settings) = (&*self.project, self.world, &self.project.settings);
        let facts = TurnFacts {
            claims: claim::read(message),
            remarks: &self.event.remarks,
            history,
            project,
            world,
        };
        let in_grace_period =
            history.turns_since_strict_block.is_some_and(|turns| turns <= settings.grace_turns);
        let look = |check: &dyn Check, scope: &Scope| {
            let has_layer = !in_grace_period && (settings.strict || check.about().is_strict_only);
            let mut hits = check.at_stop(&facts, scope);
            hits.retain(|hit| has_layer || !hit.is_strict_layer);
            hits
        };
        let scope = Scope {
            root: &project.root,
            stated: None,
            is_home: true,
            worktrees: &[],
            trace: None,
            ledger: self.ledger,
            world,
        };
        let judge = Judge { project, scope, look };
        let mut found = judge.built_ins(Class::Finding);
        found.sort_by_key(|finding| finding.is_strict_layer);
        found.extend(judge.rules(project.distinct_rules()));
        found
    }

    fn block(&mut self, ledger: &Ledger, findings: &[Violation], message: &str) {
        ledger.add(&Entry::Blocked {
            findings: findings.iter().map(|finding| finding.id.clone()).collect(),
            strict: findings.iter().any(|finding| finding.is_strict_layer),
            message: (message.len(), fingerprint(message)),
        });
        // A block that could not be counted might repeat for ever.
        if !ledger.history().blocks.is_empty() {
            let language = self.project.settings.language;
            let texts: Vec<_> = findings
                .iter()
                .map(|finding| {
                    format!("{OWN_VOICE}{} [{}]", finding.objection(language), finding.id)
                })
                .collect();
            self.reply.refusal = Some((Action::Deny, texts.join("\n\n")));
        }
    }
}

/// Some clients send the whole turn's text, which starts with what was already sent back.
fn not_yet_judged<'a>(whole: &'a str, history: &History) -> &'a str {
    let (length, blocked) = history.blocked_message;
    match whole.split_at_checked(length) {
        Some((old, new)) if fingerprint(old) == blocked && new.starts_with('\n') => new,
        _ => whole,
    }
}
