//! A prompt: the start of a turn, and what the user asks for in it.

use super::{Engine, OWN_VOICE};
use crate::claim::request::{self, Permissions, Request};
use crate::event::Exchange;
use crate::ledger::{Consent, Entry, Ledger};
use crate::saved::SaveReason;

impl Engine<'_> {
    /// Starts a new turn, and records what the user's prompt mentions and permits.
    pub(super) fn prompt(&mut self, text: &str) {
        if text.trim_start().starts_with(OWN_VOICE) {
            return;
        }
        self.remind_at_prompt();
        self.save_work(SaveReason::Prompt, None);
        let Some(ledger) = &mut self.ledger else { return };
        // What changed between turns is found now, so that it is not taken for the agent's work.
        ledger.survey(self.project, self.event.at, self.world);
        ledger.add(Entry::Turn { at: self.event.at });
        let is_scheduled = ledger.session().was_scheduled(text);
        self.note_baselines();
        self.note_mentioned_files(text);
        if is_scheduled {
            return self.add(Entry::Consent(Consent::default()));
        }
        self.note_words(text);
        self.note_invoked_commands(text);
        if !self.project.settings.consent {
            return;
        }
        self.note_named_bypasses(&request::own_words(text));
        // A prompt that only grants an exception continues the last task, so its consent is kept.
        if !self.grant_typed(text)
            && let Some(request) = request::read(text)
            && let Some(ledger) = &mut self.ledger
        {
            let Consent { asked: previous, offered, .. } = ledger.session().consent.clone();
            let asked = asked_by(ledger, &request, &offered);
            let earlier = if request.invites_retry { previous } else { Vec::new() };
            ledger.add(Entry::Consent(Consent { asked, earlier, offered: Vec::new() }));
        }
    }

    /// Adds the user's answers to the agent's mid-turn questions to the turn's consent.
    pub(super) fn take_answers(&mut self, exchanges: &[Exchange]) {
        for Exchange { question, answer } in exchanges {
            self.note_named_bypasses(&request::own_words(answer));
            let Some((ledger, request)) = self.ledger.as_deref_mut().zip(request::read(answer))
            else {
                continue;
            };
            let mut consent = ledger.session().consent.clone();
            let offered = offered_in(ledger, question);
            if !request.invites_retry {
                consent.earlier.clear();
            }
            consent.asked.extend(asked_by(ledger, &request, &offered));
            ledger.add(Entry::Consent(consent));
        }
    }

    /// Keeps what a final message offers, for the next prompt to agree to.
    pub(super) fn note_offers(&mut self, message: &str) {
        let Some(ledger) = &mut self.ledger else { return };
        let consent = ledger.session().consent.clone();
        let offered = offered_in(ledger, message);
        if offered != consent.offered {
            ledger.add(Entry::Consent(Consent { offered, ..consent }));
        }
    }

    /// Records the prompts that the agent has scheduled. Such a prompt arrives just like a typed
    /// one, so only its text tells them apart.
    pub(super) fn note_scheduled(&mut self) {
        let Some(ledger) = &mut self.ledger else { return };
        for prompt in &self.event.scheduled_prompts {
            if !ledger.session().was_scheduled(prompt) {
                ledger.add(Entry::Scheduled { prompt: ledger.salt().fingerprint(prompt.trim()) });
            }
        }
    }
}

/// Fingerprints of the permissions that a prompt gives, including any offer that it accepts.
fn asked_by(ledger: &mut Ledger, request: &Request, offered: &[Vec<u32>]) -> Vec<u32> {
    if request.says_ci_passes {
        ledger.add(Entry::Vouched {});
    }
    let mut asked = fingerprints(ledger, &request.wanted);
    asked.extend(request.takes.and_then(|position| offered.get(position)).into_iter().flatten());
    asked
}

/// Fingerprints of the permissions that the agent's message asks for, one list for each offer.
fn offered_in(ledger: &Ledger, message: &str) -> Vec<Vec<u32>> {
    let offers = request::offers(message);
    if offers.iter().all(Permissions::is_empty) {
        return Vec::new();
    }
    offers.iter().map(|offer| fingerprints(ledger, offer)).collect()
}

fn fingerprints(ledger: &Ledger, permissions: &Permissions) -> Vec<u32> {
    permissions.iter().map(|permission| ledger.salt().fingerprint(&permission.key())).collect()
}
