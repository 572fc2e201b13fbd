//! Warnings: the call or the message goes through, and someone is told, once for a rule and a turn.

use std::io::Write;
use std::path::PathBuf;

use super::{Engine, Violation};
use crate::ledger::audit::Decision;
use crate::project::state::{WAITING_WARNINGS, open_private};

impl Engine<'_> {
    /// Logs and returns those that have not been given in this turn.
    fn fresh(&mut self, mut warnings: Vec<Violation>, call: &str) -> Vec<Violation> {
        warnings = self.without_waived(warnings, call);
        warnings.retain(|it| self.ledger.is_none_or(|ledger| ledger.once_a_turn(&it.id)));
        self.record(Decision::Warn, &warnings, call);
        warnings
    }

    pub(super) fn warn_model(&mut self, warnings: Vec<Violation>, call: &str) {
        let language = self.project.settings.language;
        let texts: Vec<_> =
            self.fresh(warnings, call).iter().map(|warning| warning.warning(language)).collect();
        if texts.is_empty() {
            return;
        }
        let text = texts.join("\n\n");
        let waiting = self.waiting_file().and_then(|file| open_private(&file).ok());
        if waiting.is_none_or(|mut file| writeln!(file, "{text}").is_err()) {
            self.reply.context = Some(text);
        }
    }

    /// Gives, with a tool's result, what the client would have dropped before the tool.
    pub(super) fn give_waiting_warnings(&mut self) {
        let Some(file) = self.waiting_file() else { return };
        if let Ok(text) = std::fs::read_to_string(&file)
            && std::fs::remove_file(file).is_ok()
        {
            self.reply.context = Some(text);
        }
    }

    fn waiting_file(&self) -> Option<PathBuf> {
        if !self.drops_early_context {
            return None;
        }
        Some(self.state?.ledger(&self.event.conversation).with_extension(WAITING_WARNINGS))
    }

    pub(super) fn warn_user(&mut self, warnings: Vec<Violation>, call: &str) {
        for warning in self.fresh(warnings, call) {
            let finding = warning.finding(self.project.settings.language);
            self.reply.notices.push(format!("rulebind warns [{}]: {finding}", warning.id));
        }
    }
}
