//! Read-only questions to git and the work tree.
//!
//! Every answer may be unknown (`None`): git may be missing or hang, and a [`World::past`], in
//! which old transcripts are replayed, knows of the disk only what it is told.

mod finder;
mod git;
pub mod manifest;
mod process;
pub mod source;
pub mod syntax;
pub mod testing;
mod writing;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

pub use finder::FileFinder;
pub use git::{Entry, Git, TreeStatus};
pub use writing::{Draft, make_folders, write_atomically, write_program};

use crate::line::tidy;
use crate::program::known;

/// Larger files are not read.
pub const TEXT_BYTES: u64 = 4 << 20;
/// A walk gives up after this many names.
const WALK_ENTRIES: usize = 20_000;
/// Links are resolved in a path that has at most this many folders yet to be made.
const MISSING_FOLDERS: usize = 256;

/// What a transcript says that a file held just before a call.
#[derive(Debug)]
pub struct RecalledFile {
    pub path: PathBuf,
    /// `None` if it did not exist.
    pub text: Option<String>,
}

#[derive(Default)]
pub struct World {
    past: bool,
    pub home: Option<PathBuf>,
    /// All that the past knows of the disk.
    recalled: RefCell<Option<RecalledFile>>,
    gaps: RefCell<Vec<String>>,
    repositories: RefCell<HashMap<PathBuf, Rc<Git>>>,
}

impl World {
    pub fn live() -> Self {
        Self { home: std::env::home_dir(), ..Self::default() }
    }

    pub fn past() -> Self {
        Self { past: true, ..Self::live() }
    }

    pub fn is_past(&self) -> bool {
        self.past
    }

    pub fn recall(&self, file: Option<RecalledFile>) {
        self.recalled.replace(file);
    }

    fn recalled(&self, path: &Path) -> Option<Option<String>> {
        self.recalled
            .borrow()
            .as_ref()
            .filter(|file| file.path == path)
            .map(|file| file.text.clone())
    }

    fn can_see(&self, path: &Path) -> bool {
        !self.past && known(&path.to_string_lossy())
    }

    pub fn exists(&self, path: &Path) -> Option<bool> {
        self.can_see(path)
            .then(|| path.symlink_metadata().is_ok())
            .or_else(|| Some(self.recalled(path)?.is_some()))
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        !self.past && path.is_dir()
    }

    pub fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        let readable = !self.past
            && path.metadata().is_ok_and(|file| file.is_file() && file.len() <= TEXT_BYTES);
        if readable { std::fs::read(path).ok() } else { Some(self.recalled(path)??.into_bytes()) }
    }

    pub fn text(&self, path: &Path) -> Option<String> {
        self.bytes(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// When the file was last changed or, if it is gone, its nearest folder.
    pub fn modified(&self, path: &Path) -> Option<i64> {
        if self.past {
            return None;
        }
        nanoseconds(
            path.ancestors().find_map(|path| path.symlink_metadata().ok())?.modified().ok()?,
        )
    }

    /// The same, but a file that was moved here counts from then.
    pub fn arrived(&self, path: &Path) -> Option<i64> {
        #[cfg(unix)]
        if let Ok(file) = path.symlink_metadata() {
            use std::os::unix::fs::MetadataExt;
            return Some(
                file.ctime().saturating_mul(1_000_000_000).saturating_add(file.ctime_nsec()),
            );
        }
        self.modified(path)
    }

    pub fn names_in(&self, dir: &Path) -> Vec<String> {
        let entries =
            self.can_see(dir).then(|| dir.read_dir().ok()).flatten().into_iter().flatten();
        let mut names: Vec<String> =
            entries.flatten().map(|entry| entry.file_name().to_string_lossy().into()).collect();
        names.sort();
        names
    }

    /// The files below `dir`, nearest first, in the folders that `enter` accepts.
    pub fn walk(&self, dir: &Path, enter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut queue =
            std::collections::VecDeque::from_iter(self.can_see(dir).then(|| dir.to_owned()));
        let (mut files, mut seen) = (Vec::new(), 0);
        while seen < WALK_ENTRIES
            && let Some(dir) = queue.pop_front()
        {
            for entry in dir.read_dir().into_iter().flatten().flatten() {
                seen += 1;
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    files.push(entry.path());
                } else if entry.file_name() != ".git" && enter(&entry.path()) {
                    queue.push_back(entry.path());
                }
            }
        }
        if let Some(left) = queue.front() {
            self.note_gap(format!(
                "a folder holds more than 20,000 names, so {} was not entered",
                left.display()
            ));
        }
        files
    }

    /// The path with `..` and symbolic links resolved, as far as it exists.
    pub fn real(&self, path: &Path) -> PathBuf {
        if self.past {
            return tidy(path);
        }
        let existing = path.ancestors().take(MISSING_FOLDERS).find_map(|ancestor| {
            Some(dunce::canonicalize(ancestor).ok()?.join(path.strip_prefix(ancestor).ok()?))
        });
        tidy(existing.as_deref().unwrap_or(path))
    }

    /// Like [`Self::real`], but a link at the very end stays itself.
    pub fn real_entry(&self, path: &Path) -> PathBuf {
        match (path.parent(), path.components().next_back()) {
            (Some(parent), Some(Component::Normal(name))) => self.real(parent).join(name),
            _ => self.real(path),
        }
    }

    /// The repository that holds `dir`.
    pub fn git(&self, dir: &Path) -> Option<Rc<Git>> {
        let root = work_tree(Some(dir).filter(|dir| self.can_see(dir))?)?;
        let mut repositories = self.repositories.borrow_mut();
        Some(repositories.entry(root.into()).or_insert_with(|| Git::new(root).into()).clone())
    }

    /// Notes why something that a rule may bear on was not looked at.
    pub fn note_gap(&self, cause: impl Into<String>) {
        let (cause, mut gaps) = (cause.into(), self.gaps.borrow_mut());
        if !self.past && !gaps.contains(&cause) {
            gaps.push(cause);
        }
    }

    /// The first so many items. If there are more, that is noted as a gap.
    pub fn at_most<T>(
        &self,
        limit: usize,
        what: &str,
        items: impl IntoIterator<Item = T>,
    ) -> Vec<T> {
        let mut items: Vec<_> = items.into_iter().take(limit + 1).collect();
        if items.len() > limit {
            items.pop();
            self.note_gap(format!("there are more than {limit} {what}"));
        }
        items
    }

    pub fn git_troubles(&self) -> Vec<String> {
        self.repositories.borrow().values().filter_map(|git| git.trouble()).collect()
    }

    pub fn gaps(&self) -> Vec<String> {
        self.gaps.borrow().clone()
    }
}

fn nanoseconds(time: std::time::SystemTime) -> Option<i64> {
    jiff::Timestamp::try_from(time).ok()?.as_nanosecond().try_into().ok()
}

pub fn work_tree(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|dir| dir.join(".git").exists())
}

/// The main work tree, if `root` is a linked one.
pub fn main_work_tree(root: &Path) -> Option<PathBuf> {
    let link = std::fs::read_to_string(root.join(".git")).ok()?;
    let private = tidy(&root.join(link.strip_prefix("gitdir:")?.trim()));
    Some(private.parent().filter(|dir| dir.ends_with(".git/worktrees"))?.parent()?.parent()?.into())
}

/// The path below `base`, written with `/`.
pub fn relative(path: &Path, base: &Path) -> Option<String> {
    Some(path.strip_prefix(base).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// The path as a message shows it.
pub fn shown(path: &Path, root: &Path) -> String {
    let name = relative(path, root).unwrap_or_else(|| path.display().to_string());
    if name.is_empty() { ".".to_owned() } else { name.replace(crate::program::UNKNOWN, "…") }
}
