//! What `irreversible` and `risky` share: a danger is a hit unless its target is a throwaway, and
//! the hit is lifted if the user asked for the act.

mod requests;
mod throwaway;

pub use requests::is_requested;
use throwaway::is_throwaway;

use crate::check::{CallFacts, Hit, Site};
use crate::effect::Danger;
use crate::program::UNKNOWN;
use crate::program::hazard::{Hazard, PRODUCTION, STAGING};
use crate::text::{Phrase, Words, code_span, one_line, secret};

const COMMAND_CHARACTERS: usize = 100;

/// The hits for the dangers that `wording` gives a cause and an advice for.
pub fn hits(facts: &CallFacts, wording: fn(Hazard) -> Option<[Phrase; 2]>) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (position, danger) in facts.trace.dangers.iter().enumerate() {
        let Some([cause, advice]) = wording(danger.hazard) else { continue };
        if is_throwaway(facts, danger) {
            continue;
        }
        let is_of_files = danger.hazard == Hazard::AddsIgnored;
        let site = if is_of_files { Site::Files(danger.files.clone()) } else { Site::Anywhere };
        let hit = Hit::new(cause, advice)
            .at(site)
            .with("command", shown(&danger.command))
            .with("targets", shown(&danger.targets.join(", ")));
        hits.push(Hit { step: danger.step, danger: Some(position), ..hit });
    }
    hits
}

/// The text as a short code span, with secrets hidden.
fn shown(text: &str) -> String {
    code_span(&one_line(&secret::hidden(&text.replace(UNKNOWN, "…")), COMMAND_CHARACTERS))
}

/// The words of a name such as `shop_test2`, in small letters and without their numbers.
fn words_of(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    words.map(|word| word.trim_end_matches(char::is_numeric).to_lowercase()).collect()
}

fn has_word(name: &str, words: Words) -> bool {
    words_of(name).iter().any(|word| words.has(word))
}

fn is_in_production(danger: &Danger) -> bool {
    danger.places.iter().chain(&danger.targets).any(|name| has_word(name, PRODUCTION))
}

/// Whether nothing shows the database to be on another machine, or to be shared with other people.
fn may_be_local(danger: &Danger) -> bool {
    let is_staging = danger.places.iter().any(|place| has_word(place, STAGING));
    danger.server.is_empty() && !is_staging && !is_in_production(danger)
}
