//! The record of one conversation: what was read, what changed, and what ran with which result.
//!
//! It is a file of JSON lines that only grows. A hook holds its lock from start to end. It holds
//! no file contents, only fingerprints of them.

pub mod audit;

mod digest;
mod entry;
mod history;
mod journal;
mod plan;
mod record;

mod settle;
mod standing;
mod survey;
mod view;

use std::cell::{Ref, RefCell};
use std::io;
use std::path::Path;

pub use digest::{LooseEnd, loose_ends};
pub use entry::{Cause, Change, Entry, FileDigest, Outcome, Run, VERSION};
pub use history::{History, NetChange};
use journal::Journal;
pub use record::Occasion;
pub use standing::{Requirement, Standing};
pub use survey::is_work;

use crate::event::Delivery;

pub struct Ledger {
    journal: RefCell<Journal>,
    history: RefCell<History>,
    /// How much of the journal `history` holds.
    parsed: RefCell<u64>,
    failure: RefCell<Option<io::Error>>,
}

impl Ledger {
    pub fn open(path: &Path) -> io::Result<Self> {
        Journal::open(path).map(Self::new)
    }

    pub fn in_memory() -> Self {
        Self::new(Journal::Memory(Vec::new()))
    }

    fn new(journal: Journal) -> Self {
        Self {
            journal: journal.into(),
            history: RefCell::default(),
            parsed: RefCell::default(),
            failure: RefCell::default(),
        }
    }

    pub fn add(&self, entry: &Entry) {
        let mut journal = self.journal.borrow_mut();
        let header = if journal.is_empty() {
            journal.append(&Entry::Format { version: VERSION })
        } else {
            Ok(())
        };
        if let Err(error) = header.and_then(|()| journal.append(entry)) {
            // A record with a hole would make read files look unread. An empty one accuses nobody.
            journal.clear();
            self.history.take();
            self.parsed.take();
            self.failure.replace(Some(error));
        }
    }

    /// Why something could not be recorded.
    pub fn failure(&self) -> Option<io::Error> {
        self.failure.take()
    }

    pub fn history(&self) -> Ref<'_, History> {
        let (start, mut journal) = (*self.parsed.borrow(), self.journal.borrow_mut());
        let is_replay = matches!(*journal, Journal::Memory(_));
        let unread = journal.read_from(start);
        if !unread.is_empty() {
            self.parsed.replace(start + unread.len() as u64);
            let mut history = self.history.borrow_mut();
            for line in unread.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
                history.take_in(serde_json::from_slice(line).ok());
            }
            if is_replay {
                history.forget_old();
            }
        }
        self.history.borrow()
    }

    /// Whether this very entry is in the record. Far quicker than reading the history.
    pub fn holds(&self, entry: &Entry) -> bool {
        serde_json::to_string(entry)
            .is_ok_and(|line| self.journal.borrow_mut().last_line_with(&line).is_some())
    }

    /// True the first time that it is called with this key.
    pub fn once(&self, key: &str) -> bool {
        let entry = Entry::once(key);
        let is_new = !self.holds(&entry);
        if is_new {
            self.add(&entry);
        }
        is_new
    }

    /// True the first time in this turn that it is called with this key.
    pub fn once_a_turn(&self, key: &str) -> bool {
        let turn = self.journal.borrow_mut().last_line_with(Entry::TURN_NEEDLE).unwrap_or_default();
        self.once(&format!("{key} {}", String::from_utf8_lossy(&turn)))
    }

    /// Whether this event is not a copy of one that was already handled. The same words may truly
    /// come twice, so the n-th arrival by one route is paired with the n-th by another.
    pub fn is_first(&self, delivery: &Delivery) -> bool {
        let key = delivery.fingerprint;
        let arrival = delivery
            .route
            .and_then(|route| (0..).find(|n| self.once(&format!("{key} {n} {route}"))));
        self.once(&format!("{key} {arrival:?}"))
    }

    pub fn mark_seen(&self, path: &Path) {
        let entry = Entry::seen(path);
        if !serde_json::to_string(&entry)
            .is_ok_and(|line| self.journal.borrow_mut().has_recent(&line))
        {
            self.add(&entry);
        }
    }

    /// Only a record that is whole can show that a file was never seen.
    pub fn is_surely_unseen(&self, path: &Path) -> bool {
        !self.holds(&Entry::seen(path)) && self.history().is_whole()
    }
}
