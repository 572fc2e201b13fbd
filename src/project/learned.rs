//! Which entries of the lock files speak for an instruction file.

use std::path::Path;

use super::lock::{self, Lock};
use super::{Audience, Project, cache};
use crate::prose::Learned;
use crate::repo::{self, relative};
use crate::text::{counted, one_line};

const QUOTED_CHARACTERS: usize = 80;

#[derive(Default)]
pub struct Locks {
    pub shared: Option<Lock>,
    pub personal: Option<Lock>,
    /// It changes whenever one of them does.
    pub(super) fingerprint: u64,
}

impl Project {
    pub(super) fn open_locks(&mut self) {
        let is_for_user = self.conventions().audience == Audience::User;
        let personal = lock::user_file().filter(|_| is_for_user).and_then(Lock::open);
        let mut locks =
            Locks { shared: Lock::open(self.root.join(lock::FILE)), personal, fingerprint: 0 };
        for lock in locks.shared.iter().chain(&locks.personal) {
            let (state, fingerprint) = (self.loader.cache.as_deref(), lock.fingerprint());
            locks.fingerprint = locks.fingerprint.rotate_left(1) ^ fingerprint;
            for (line, cause) in
                cache::kept(state, &lock.path, fingerprint, || lock.contents().errors.clone())
            {
                self.report(format!("{}:{line}: {cause}", self.name_of(&lock.path)), true);
            }
        }
        self.locks = locks;
    }

    /// The name under which the project's lock knows a file. A worktree also reads those of its main checkout.
    pub fn shared_name(&self, file: &Path) -> Option<String> {
        relative(file, &self.root).or_else(|| relative(file, &repo::main_work_tree(&self.root)?))
    }

    /// A project's lock has no say in a personal file.
    pub fn learned(&self, file: &Path, personal: bool) -> Vec<Learned> {
        let entries =
            |lock: &Option<Lock>, name: &str| lock.as_ref()?.contents().entries.get(name).cloned();
        let shared = if personal { None } else { self.shared_name(file) };
        let shared = shared.and_then(|name| entries(&self.locks.shared, &name));
        shared
            .or_else(|| entries(&self.locks.personal, &lock::personal_name(file)))
            .unwrap_or_default()
    }

    pub(super) fn report_lapsed(&mut self, name: &str, texts: &[String]) {
        let Some(first) = texts.first() else { return };
        let message = format!(
            "{name}: {} in {} lapsed, since the text changed: \"{}\". Run `rulebind learn`",
            counted(texts.len(), "statement"),
            lock::FILE,
            one_line(first, QUOTED_CHARACTERS)
        );
        self.report(message, false);
    }

    /// Entries lapse with their file too. One that another client reads is still there.
    pub(super) fn report_entries_without_file(&mut self) {
        let entries = self.locks.shared.iter().flat_map(|lock| &lock.contents().entries);
        let gone = entries.filter(|(name, _)| !self.root.join(name).exists());
        let gone: Vec<(_, Vec<_>)> = gone
            .map(|(name, entries)| {
                (name.clone(), entries.iter().map(|it| it.quote.text.clone()).collect())
            })
            .collect();
        for (name, texts) in gone {
            self.report_lapsed(&name, &texts);
        }
    }
}
