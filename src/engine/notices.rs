//! Telling the user, once, that something is off or broken.

use super::Engine;
use crate::check::table;
use crate::event::EventKind;
use crate::project::settings::Mode;
use crate::project::state::{self, State};
use crate::text::{fingerprint, one_line};

const PROBLEMS_SHOWN: usize = 5;
const NOTICE_CHARACTERS: usize = 500;

/// The notice, unless it was given before in this scope. This works without a ledger.
pub fn tell_once(scope: &str, notice: String) -> Option<String> {
    let state = State::locate().ok();
    let name = format!("rulebind-told-{:016x}", fingerprint(format!("{scope} {state:?} {notice}")));
    let folders = state.iter().map(State::conversations).chain([std::env::temp_dir()]);
    let marks: Vec<_> = folders.map(|folder| folder.join(&name)).collect();
    if marks.iter().any(|mark| mark.exists()) {
        return None;
    }
    // If it cannot be marked as given it comes again, which is better than never.
    marks.iter().find(|mark| state::open_private(mark).is_ok());
    Some(notice)
}

impl Engine<'_> {
    pub(super) fn report_problems(&mut self) {
        let (settings, mut notices) = (&self.project.settings, Vec::new());
        for error in &settings.errors {
            notices.push(format!("rulebind ignores a bad setting. {error}"));
        }
        for problem in self.project.problems.iter().take(PROBLEMS_SHOWN) {
            notices.push(format!("rulebind: {}", problem.message));
        }
        for name in settings.other_names().filter(|name| !table::is_built_in(name)) {
            notices.push(format!(
                "rulebind ignores `{name}` under [rules]: it is no guard, finding or rule id."
            ));
        }
        if settings.mode == Mode::Off {
            notices.push("rulebind is off here: its settings say mode = \"off\".".to_owned());
        }
        for notice in notices {
            self.notify_once(one_line(&notice, NOTICE_CHARACTERS));
        }
    }

    /// A call that git could not be asked about is told of every time, and anything else once in a turn.
    pub(super) fn report_gaps(&mut self) {
        if self.project.settings.mode == Mode::Off {
            return;
        }
        let is_call = matches!(self.event.kind, EventKind::BeforeTool(_));
        let is_new = |cause: &String| self.ledger.is_none_or(|ledger| ledger.once_a_turn(cause));
        let mut causes = self.world.git_troubles();
        causes.retain(|cause| is_call || is_new(cause));
        causes.extend(self.world.gaps().into_iter().take(PROBLEMS_SHOWN).filter(is_new));
        if !causes.is_empty()
            && self.reply.refusal.is_none()
            && (!is_call || self.is_first_delivery())
        {
            let what = if is_call { "check this call" } else { "follow the changes" };
            let notice = format!("rulebind could not {what} in full: {}.", causes.join("; "));
            self.reply.notices.push(one_line(&notice, NOTICE_CHARACTERS));
        }
    }

    pub(super) fn notify_once(&mut self, notice: String) {
        let fresh = match self.ledger {
            Some(ledger) => ledger.once(&notice).then_some(notice),
            None => tell_once(&self.event.conversation, notice),
        };
        self.reply.notices.extend(fresh);
    }
}
