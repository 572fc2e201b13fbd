//! Git, the work tree and the files in it: what they hold, and how a file is replaced safely.
//!
//! The checks ask through a [`World`]. Every answer may be unknown (`None`): git may be missing or
//! hang, and in a replay the disk is known only as far as the transcript tells of it.

pub mod commitlint;
pub mod declared;
mod disk;
mod finder;
mod git;
mod git_command;
pub mod manifest;
pub mod process;
mod writing;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

pub use disk::{Disk, Live, Node, RecalledFile, Recorded, Stamp};
pub use finder::FileFinder;
pub use git::{Git, StatusEntry, TreeStatus};
pub use writing::{Draft, make_folders, write_atomically, write_program};

use crate::line::tidy;
use crate::program::known;

/// The size of the largest file that is read.
pub const TEXT_BYTES: u64 = 4 << 20;
/// A walk gives up after this many names.
const WALK_ENTRIES: usize = 20_000;

/// Questions to the disk and to git, for the length of one event.
pub struct World {
    disk: Box<dyn Disk>,
    pub home: Option<PathBuf>,
    /// Why something that a rule may bear on was not looked at.
    gaps: RefCell<Vec<String>>,
    repositories: RefCell<HashMap<PathBuf, Rc<Git>>>,
}

impl World {
    pub fn new(disk: impl Disk + 'static) -> Self {
        Self {
            disk: Box::new(disk),
            home: std::env::home_dir(),
            gaps: RefCell::default(),
            repositories: RefCell::default(),
        }
    }

    /// A world that reads the real disk.
    pub fn live() -> Self {
        Self::new(Live)
    }

    /// A world of which nothing is known.
    pub fn unknown() -> Self {
        Self::new(Recorded::default())
    }

    /// What is at the path, without following a link. `None` if part of the path is unknown.
    fn entry(&self, path: &Path) -> Option<Node> {
        known(&path.to_string_lossy()).then(|| self.disk.entry(path))?
    }

    pub fn exists(&self, path: &Path) -> Option<bool> {
        Some(self.entry(path)? != Node::Missing)
    }

    /// Whether the path is known to lead to a folder.
    pub fn is_dir(&self, path: &Path) -> bool {
        matches!(self.disk.target(path), Some(Node::Folder(_)))
    }

    /// Whether the path is known to lead to a file.
    pub fn is_file(&self, path: &Path) -> bool {
        self.stamp(path).is_some()
    }

    /// Whether the path is known to be a symbolic link.
    pub fn is_link(&self, path: &Path) -> bool {
        matches!(self.entry(path), Some(Node::Special { is_link: true, .. }))
    }

    /// The size and times of the file that the path leads to.
    pub fn stamp(&self, path: &Path) -> Option<Stamp> {
        if let Node::File(stamp) = self.disk.target(path)? { Some(stamp) } else { None }
    }

    /// The size and times of a file, or of a symbolic link itself and not of its target.
    pub fn entry_stamp(&self, path: &Path) -> Option<Stamp> {
        match self.entry(path)? {
            Node::File(stamp) | Node::Special { stamp, is_link: true } => Some(stamp),
            _ => None,
        }
    }

    pub fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        self.disk.read(path)
    }

    /// The first bytes of a file of any size.
    pub fn start_of(&self, path: &Path) -> Option<[u8; 4]> {
        self.disk.read_start(path)
    }

    pub fn text(&self, path: &Path) -> Option<String> {
        self.bytes(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// When the file was last changed or, if it is gone, its nearest folder.
    pub fn modified(&self, path: &Path) -> Option<i64> {
        Some(path.ancestors().find_map(|path| self.disk.entry(path)?.stamp())?.modified)
    }

    /// Like [`Self::modified`], but a file that was moved to its place counts from then.
    pub fn arrived(&self, path: &Path) -> Option<i64> {
        let own = self.entry(path)?.stamp().map(|stamp| stamp.arrived);
        own.or_else(|| self.modified(path))
    }

    /// When the file or folder was created, if that is known.
    pub fn born(&self, path: &Path) -> Option<i64> {
        self.disk.born(path)
    }

    /// The variables that a command inherits, as `env` prints them.
    pub fn environment(&self) -> Option<String> {
        self.disk.environment()
    }

    /// What the call that is being judged printed, which is known only in a replay.
    pub fn printed(&self) -> Option<Rc<str>> {
        self.disk.printed()
    }

    /// The paths in a folder, each with whether it is a folder itself.
    pub fn list(&self, dir: &Path) -> Vec<(PathBuf, bool)> {
        self.disk.list(dir).unwrap_or_default()
    }

    /// The names in a folder, in alphabetical order.
    pub fn names_in(&self, dir: &Path) -> Vec<String> {
        let paths = self.disk.list(dir).into_iter().flatten().map(|(path, _)| path);
        let mut names: Vec<String> =
            paths.filter_map(|path| Some(path.file_name()?.to_string_lossy().into())).collect();
        names.sort();
        names
    }

    /// The files below `dir`, nearest first, in the folders that `enter` accepts.
    pub fn walk(&self, dir: &Path, enter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut queue = std::collections::VecDeque::from([dir.to_owned()]);
        let mut files = Vec::new();
        let mut seen = 0;
        while seen < WALK_ENTRIES
            && let Some(dir) = queue.pop_front()
        {
            for (path, is_folder) in self.disk.list(&dir).into_iter().flatten() {
                seen += 1;
                if !is_folder {
                    files.push(path);
                } else if !path.ends_with(".git") && enter(&path) {
                    queue.push_back(path);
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
        self.disk.resolve(path)
    }

    /// Like [`Self::real`], but a link at the very end stays itself.
    pub fn real_entry(&self, path: &Path) -> PathBuf {
        match (path.parent(), path.components().next_back()) {
            (Some(parent), Some(Component::Normal(name))) => self.real(parent).join(name),
            _ => self.real(path),
        }
    }

    /// The root of the work tree that holds `dir`.
    pub fn work_tree(&self, dir: &Path) -> Option<PathBuf> {
        self.disk.work_tree(dir)
    }

    /// Whether `dir` lies in a repository that git can be asked about. `None` if that is unknown.
    pub fn has_git(&self, dir: &Path) -> Option<bool> {
        self.entry(dir).map(|_| self.work_tree(dir).is_some())
    }

    /// The repository that holds `dir`.
    pub fn git(&self, dir: &Path) -> Option<Rc<Git>> {
        let root = self.work_tree(dir).filter(|_| self.entry(dir).is_some())?;
        let mut repositories = self.repositories.borrow_mut();
        Some(repositories.entry(root).or_insert_with_key(|root| Git::new(root).into()).clone())
    }

    /// Makes git be asked anew, after something has run that may have changed the tree.
    pub fn forget_answers(&self) {
        self.repositories.borrow_mut().clear();
    }

    /// Notes why something that a rule may bear on was not looked at.
    pub fn note_gap(&self, cause: impl Into<String>) {
        let cause = cause.into();
        let mut gaps = self.gaps.borrow_mut();
        if !gaps.contains(&cause) {
            gaps.push(cause);
        }
    }

    /// The first `limit` items. If there are more, a gap is noted that calls them `what`.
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

    /// The reason for each repository in which a git command could not be run or failed.
    pub fn git_troubles(&self) -> Vec<String> {
        self.repositories.borrow().values().filter_map(|git| git.trouble()).collect()
    }

    /// The reasons noted so far for things that could not be looked at.
    pub fn gaps(&self) -> Vec<String> {
        self.gaps.borrow().clone()
    }
}

/// The main work tree, if `root` is a linked one.
pub fn main_work_tree(root: &Path) -> Option<PathBuf> {
    let link = std::fs::read_to_string(root.join(".git")).ok()?;
    let private = tidy(&root.join(link.strip_prefix("gitdir:")?.trim()));
    Some(private.parent().filter(|dir| dir.ends_with(".git/worktrees"))?.parent()?.parent()?.into())
}

/// rulebind's folder inside git's common folder, which all worktrees share and nothing pushes.
pub fn own_folder(root: &Path) -> Option<PathBuf> {
    let follow = |file: PathBuf, label: &str| {
        let link = std::fs::read_to_string(&file).ok()?;
        Some(tidy(&file.parent()?.join(link.strip_prefix(label)?.trim())))
    };
    let private = follow(root.join(".git"), "gitdir:").unwrap_or_else(|| root.join(".git"));
    let common = follow(private.join("commondir"), "").unwrap_or(private);
    common.is_dir().then(|| common.join("rulebind"))
}

/// The path with these bytes. Where the system's paths are not bytes, they are read as UTF-8.
pub fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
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
