//! Applying the exceptions that the user has granted, to calls and to final messages alike.

use super::{Engine, Violation};
use crate::event::Action;
use crate::ledger::Entry;
use crate::ledger::audit::Decision;
use crate::project::grants::Grants;

impl Engine<'_> {
    /// Logs what is only observed or is excepted, and returns the violations that stand.
    pub(super) fn without_waived(&mut self, found: Vec<Violation>, call: &str) -> Vec<Violation> {
        let (observed, enforced): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|violation| violation.only_observed);
        let covered = self.excepted(&enforced);
        let (excepted, standing): (Vec<_>, Vec<_>) =
            enforced.into_iter().partition(|violation| covered.contains(&violation.id));
        self.record(Decision::Observe, &observed, call);
        if standing.is_empty() {
            self.record(Decision::Excepted, &excepted, call);
        }
        standing
    }

    /// The ids that an exception covers. A single exception is used up only if it lets the call
    /// through, and then also covers a second delivery of the same call.
    fn excepted(&self, violations: &[Violation]) -> Vec<String> {
        let (Some(state), Some(ledger), [_, ..]) = (self.state, self.ledger, violations) else {
            return Vec::new();
        };
        let Some(grants) = Grants::existing(state, &self.project.root) else { return Vec::new() };
        let used = Entry::once(&format!("excepted {}", self.event.delivery.fingerprint));
        let is_copy = self.event.delivery.route.is_none() && ledger.holds(&used);
        let ids = violations.iter().map(|violation| violation.id.as_str());
        let covered: Vec<_> = ids.filter(|id| is_copy || grants.covers(id)).collect();
        let would_stop = violations.iter().any(|violation| violation.action > Action::Warn);
        if would_stop
            && covered.len() == violations.len()
            && !is_copy
            && grants.spend(&covered).is_ok()
        {
            ledger.add(&used);
        }
        covered.into_iter().map(Into::into).collect()
    }
}
