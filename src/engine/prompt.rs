//! A prompt: the start of a turn, and the user's word for it.

use super::{Engine, OWN_VOICE};
use crate::claim::request::{self, Request};
use crate::event::Exchange;
use crate::ledger::{Entry, Ledger, Word};

/// So many @-mentions of one prompt count as read.
const MENTIONS: usize = 100;

impl Engine<'_> {
    pub(super) fn prompt(&mut self, text: &str) {
        if text.trim_start().starts_with(OWN_VOICE) {
            return;
        }
        self.remind_at_prompt();
        let Some(ledger) = self.ledger else { return };
        // What changed between turns is found now, before it could be laid at the agent's door.
        ledger.survey(self.project, self.event.at, self.world);
        ledger.add(&Entry::Turn { at: self.event.at });
        self.note_words(ledger, text);
        for name in mentioned_files(text).take(MENTIONS) {
            let path = self.event.cwd.join(name);
            if self.world.exists(&path) != Some(false) {
                ledger.mark_seen(&self.world.real(&path));
            }
        }
        // The turn that an exception is typed for goes on with the task of the one before.
        if self.project.settings.consent
            && !self.grant_typed(text)
            && let Some(request) = request::read(text)
        {
            let asked = self.asked_by(ledger, &request, &ledger.word().offered);
            ledger.add(&Entry::Word(Word { asked, offered: Vec::new() }));
        }
    }

    /// What the user says in mid-turn adds to what they asked for at its start.
    pub(super) fn take_answers(&self, ledger: &Ledger, exchanges: &[Exchange]) {
        let mut word = ledger.word();
        for Exchange { question, answer } in exchanges {
            let offered = offered_in(ledger, question);
            word.asked.extend(
                request::read(answer).iter().flat_map(|it| self.asked_by(ledger, it, &offered)),
            );
        }
        ledger.add(&Entry::Word(word));
    }

    fn asked_by(&self, ledger: &Ledger, request: &Request, offered: &[Vec<u32>]) -> Vec<u32> {
        if request.mentions_ci {
            ledger.add(&Entry::Vouched { at: self.event.at });
        }
        let taken = request.takes.and_then(|position| offered.get(position));
        [&ledger.keys(&request.wanted)[..], taken.map_or(&[], Vec::as_slice)].concat()
    }

    /// Keeps what a final message offers, for the next prompt to agree to.
    pub(super) fn note_offers(&self, ledger: &Ledger, message: &str) {
        let word = ledger.word();
        let offered = offered_in(ledger, message);
        if offered != word.offered {
            ledger.add(&Entry::Word(Word { offered, ..word }));
        }
    }
}

fn offered_in(ledger: &Ledger, message: &str) -> Vec<Vec<u32>> {
    let offers = request::offers(message);
    let is_any = offers.iter().any(|offer| !offer.is_empty());
    offers.iter().filter(|_| is_any).map(|offer| ledger.keys(offer)).collect()
}

/// The names that follow each `@` of a prompt.
fn mentioned_files(prompt: &str) -> impl Iterator<Item = &str> {
    prompt.split('@').skip(1).filter_map(|mention| {
        let name = match mention.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => mention.split([' ', '\n', '#', '，', '。']).next(),
        };
        Some(name?.trim_end_matches(['.', ',', ':', ';', ')', '?', '!']))
    })
}
