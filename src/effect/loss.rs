//! What a call takes off the disk for good. Whether any of it is uncommitted, and whose it is, is for
//! `check/` to say.

use std::path::{Path, PathBuf};

use super::tracer::{Changed, Tracer};

#[derive(Debug)]
pub struct Loss {
    pub step: Option<usize>,
    pub what: Lost,
}

#[derive(Debug)]
pub enum Lost {
    Content {
        /// A file, or a folder with all that is in it.
        path: PathBuf,
        /// Files and folders in it that the line has put somewhere safe.
        spared: Vec<PathBuf>,
        way: Way,
    },
    /// Entries of git's stash, by their positions before the call.
    Stashes { root: PathBuf, positions: Vec<usize> },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Way {
    Deleted,
    Overwritten,
    /// Git throws it away.
    Swept,
}

impl Tracer<'_> {
    pub fn lose(&mut self, path: &Path, way: Way) {
        let is_lost_already =
            || path.ancestors().any(|it| matches!(self.changed.get(it), Some(Changed::Deleted)));
        if path.ancestors().any(|it| self.kept.contains_key(it))
            || (way != Way::Swept && is_lost_already())
        {
            return;
        }
        let inside = self.kept.range(path.to_owned()..).map(|(kept, _)| kept);
        let spared = inside.take_while(|kept| kept.starts_with(path)).cloned().collect();
        self.note_loss(Lost::Content { path: path.into(), spared, way });
    }

    pub fn note_loss(&mut self, what: Lost) {
        if !self.is_full() {
            self.losses.push(Loss { step: self.step, what });
        }
    }

    /// What the file or folder holds now is safe from here on: in a copy, or else in git.
    pub fn keep(&mut self, path: PathBuf, copy: Option<PathBuf>) {
        self.kept.insert(path, copy);
    }

    /// With a copy goes what was kept in it, if the original is gone too.
    pub(super) fn lose_copies_in(&mut self, deleted: &Path) {
        if self.kept.contains_key(deleted) {
            return;
        }
        let is_inside =
            |copy: &Option<PathBuf>| copy.as_ref().is_some_and(|it| it.starts_with(deleted));
        let originals: Vec<_> = self
            .kept
            .iter()
            .filter(|(_, copy)| is_inside(copy))
            .map(|(path, _)| path.clone())
            .collect();
        for path in originals {
            self.kept.remove(&path);
            if self.exists(&path) == Some(false) {
                self.lose(&path, Way::Swept);
            }
        }
    }
}
