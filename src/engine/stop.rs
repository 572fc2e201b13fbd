//! At a stop: sending the final message back, but never in a loop.

use super::{Engine, OWN_VOICE};
use crate::event::Action;
use crate::gate;
use crate::ledger::audit::Decision;
use crate::ledger::{Cause, Entry};
use crate::text::{fingerprint, masked};

const BLOCKS_PER_TURN: usize = 2;
const DAMAGED: &str = "rulebind lost a line of this conversation's record. The stop gate is \
    off until your next prompt, and read-before-edit and false-edit until your next \
    conversation.";

impl Engine<'_> {
    pub(super) fn stop(&mut self, message: Option<&str>) {
        let (Some(ledger), Some(whole)) =
            (self.ledger, message.filter(|message| !message.trim().is_empty()))
        else {
            return;
        };
        if ledger.history().is_damaged() {
            self.notify_once(DAMAGED.to_owned());
        }
        if !ledger.history().knows_turn() {
            return;
        }
        ledger.survey(&self.project.root, self.event.at, self.world);
        let history = ledger.history();
        for net in history.net_changes(history.turn_began, &[Cause::Agent]) {
            self.project.load_nested(net.path);
        }
        // Some clients send the whole turn's text, which starts with what was already sent back.
        let (length, print) = history.blocked_message;
        let said = whole
            .split_at_checked(length)
            .filter(|(old, new)| fingerprint(old) == print && new.starts_with('\n'))
            .map_or(whole, |(_, new)| new);
        let mut findings = gate::judge(said, &history, self.project, self.world);
        let earlier = history.blocks.clone();
        drop(history);

        findings
            .retain(|finding| finding.only_observed || self.excepted(&[&finding.id]).is_empty());
        let may_block = |finding: &gate::Finding| {
            !finding.only_observed
                && earlier.len() < BLOCKS_PER_TURN
                && !earlier.concat().contains(&finding.id)
        };
        let (blocking, open): (Vec<_>, Vec<_>) = findings.into_iter().partition(may_block);
        let call = masked(said, 120);
        for (findings, decision) in [(&blocking, Decision::Block), (&open, Decision::Observe)] {
            findings.iter().for_each(|finding| {
                self.record(decision, &finding.id, finding.rule.as_ref(), &call)
            });
        }
        if blocking.is_empty() {
            let notices = open.iter().filter(|finding| !finding.only_observed).map(|finding| {
                format!(
                    "rulebind let the turn end with this still open [{}]: {}",
                    finding.id, finding.text
                )
            });
            return self.reply.notices.extend(notices);
        }
        let strict = blocking.iter().any(|finding| finding.is_layer);
        ledger.add(&Entry::Blocked {
            findings: blocking.iter().map(|finding| finding.id.clone()).collect(),
            strict,
            message: (whole.len(), fingerprint(whole)),
        });
        // A block that could not be counted might repeat for ever.
        if !ledger.history().blocks.is_empty() {
            let texts: Vec<_> = blocking
                .iter()
                .map(|finding| format!("{OWN_VOICE}{} [{}]", finding.text, finding.id))
                .collect();
            self.reply.refusal = Some((Action::Deny, texts.join("\n\n")));
        }
    }
}
