//! All code that judges a call or a message reads the file system through [`Disk`].
//!
//! The hook uses the [`Live`] disk. `replay` uses a [`Recorded`] one, which knows only what a
//! transcript says. An answer of `None` means "unknown", so the same code can judge with both.
//! Clippy's `disallowed-methods` stops that code from bypassing the trait.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::TEXT_BYTES;
use crate::line::tidy;

/// The most ancestors that are tried when resolving a path that does not exist yet.
const MAX_MISSING_FOLDERS: usize = 256;

pub trait Disk {
    /// What is at the path, without following a symbolic link.
    fn entry(&self, path: &Path) -> Option<Node>;
    /// What the path leads to, through any links.
    fn target(&self, path: &Path) -> Option<Node>;
    /// The content of a file of at most [`TEXT_BYTES`].
    fn read(&self, path: &Path) -> Option<Vec<u8>>;
    /// The paths in a folder, each with whether it is a folder itself.
    fn list(&self, dir: &Path) -> Option<Vec<(PathBuf, bool)>>;
    /// The path with `..` and links resolved, as far as it exists.
    fn resolve(&self, path: &Path) -> PathBuf;
    /// The root of the work tree that holds the folder.
    fn work_tree(&self, dir: &Path) -> Option<PathBuf>;
    /// The first bytes of a file of any size.
    fn read_start(&self, _: &Path) -> Option<[u8; 4]> {
        None
    }
    /// When the file or folder was created, where the file system keeps that.
    fn born(&self, _: &Path) -> Option<i64> {
        None
    }
    /// The variables that a command inherits, as `env` prints them.
    fn environment(&self) -> Option<String> {
        None
    }
    /// What the call that is being judged printed. Only a transcript can tell that beforehand.
    fn printed(&self) -> Option<Rc<str>> {
        None
    }
}

/// What is at a path on the disk.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Node {
    Missing,
    File(Stamp),
    Folder(Stamp),
    /// A link, a device or the like.
    Special {
        stamp: Stamp,
        is_link: bool,
    },
}

/// A file's size and timestamps. If they are unchanged, the file need not be read again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub modified: i64,
    /// When the file was last modified or moved to its place.
    pub arrived: i64,
}

impl Node {
    pub fn stamp(self) -> Option<Stamp> {
        match self {
            Self::Missing => None,
            Self::File(stamp) | Self::Folder(stamp) | Self::Special { stamp, .. } => Some(stamp),
        }
    }
}

/// The real file system.
pub struct Live;

impl Disk for Live {
    fn entry(&self, path: &Path) -> Option<Node> {
        Some(path.symlink_metadata().map_or(Node::Missing, |found| node(&found)))
    }

    fn target(&self, path: &Path) -> Option<Node> {
        Some(path.metadata().map_or(Node::Missing, |found| node(&found)))
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        let is_readable =
            matches!(self.target(path)?, Node::File(stamp) if stamp.size <= TEXT_BYTES);
        is_readable.then(|| std::fs::read(path).ok())?
    }

    fn list(&self, dir: &Path) -> Option<Vec<(PathBuf, bool)>> {
        let entries = dir.read_dir().ok()?.flatten();
        Some(
            entries
                .map(|entry| (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir())))
                .collect(),
        )
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        let resolved = path.ancestors().take(MAX_MISSING_FOLDERS).find_map(|ancestor| {
            Some(dunce::canonicalize(ancestor).ok()?.join(path.strip_prefix(ancestor).ok()?))
        });
        tidy(resolved.as_deref().unwrap_or(path))
    }

    fn work_tree(&self, dir: &Path) -> Option<PathBuf> {
        dir.ancestors().find(|dir| dir.join(".git").exists()).map(Into::into)
    }

    fn read_start(&self, path: &Path) -> Option<[u8; 4]> {
        let mut start = [0; 4];
        std::io::Read::read_exact(&mut std::fs::File::open(path).ok()?, &mut start).ok()?;
        Some(start)
    }

    fn born(&self, path: &Path) -> Option<i64> {
        nanoseconds(path.symlink_metadata().ok()?.created().ok()?)
    }

    /// The client starts the hook and the agent's shell with the same variables.
    fn environment(&self) -> Option<String> {
        let line = |(name, value): (OsString, OsString)| {
            format!("{}={}\n", name.display(), value.display())
        };
        Some(std::env::vars_os().map(line).collect())
    }
}

/// The time as nanoseconds since the Unix epoch.
fn nanoseconds(time: std::time::SystemTime) -> Option<i64> {
    jiff::Timestamp::try_from(time).ok()?.as_nanosecond().try_into().ok()
}

/// Converts file metadata into a [`Node`].
fn node(found: &std::fs::Metadata) -> Node {
    let modified = found.modified().ok().and_then(nanoseconds).unwrap_or(0);
    #[cfg(unix)]
    let arrived = {
        use std::os::unix::fs::MetadataExt;
        found.ctime().saturating_mul(1_000_000_000).saturating_add(found.ctime_nsec())
    };
    #[cfg(not(unix))]
    let arrived = modified;
    let stamp = Stamp { size: found.len(), modified, arrived };
    if found.is_file() {
        Node::File(stamp)
    } else if found.is_dir() {
        Node::Folder(stamp)
    } else {
        Node::Special { stamp, is_link: found.is_symlink() }
    }
}

/// What a transcript says that a file held.
#[derive(Debug, Clone)]
pub struct RecalledFile {
    pub path: PathBuf,
    /// `None` if the file did not exist.
    pub text: Option<String>,
}

/// The disk as a transcript describes it. Clones share their state, so `replay` can update the disk
/// between events.
#[derive(Clone, Default)]
pub struct Recorded(Rc<RefCell<Knowledge>>);

/// All that a replay knows of the disk: the project's root, the contents of at most one file, and
/// what the next call printed.
#[derive(Default)]
struct Knowledge {
    root: Option<PathBuf>,
    file: Option<RecalledFile>,
    printed: Option<Rc<str>>,
}

impl Recorded {
    /// Says where the project's work tree was.
    pub fn set_root(&self, root: &Path) {
        self.0.borrow_mut().root = Some(root.into());
    }

    /// Says what one file holds now. An earlier file is forgotten, since anything may have changed it.
    pub fn recall(&self, file: Option<RecalledFile>) {
        self.0.borrow_mut().file = file;
    }

    /// Says what the call that is judged next printed.
    pub fn foresee_output(&self, output: Option<&str>) {
        self.0.borrow_mut().printed = output.map(Into::into);
    }

    /// The file's recorded text. `None` means unknown, and `Some(None)` that the file is missing.
    fn text(&self, path: &Path) -> Option<Option<String>> {
        let knowledge = self.0.borrow();
        knowledge.file.as_ref().filter(|file| file.path == path).map(|file| file.text.clone())
    }
}

impl Disk for Recorded {
    fn entry(&self, path: &Path) -> Option<Node> {
        let file = |text: String| Node::File(Stamp { size: text.len() as u64, ..Stamp::default() });
        Some(self.text(path)?.map_or(Node::Missing, file))
    }

    fn target(&self, path: &Path) -> Option<Node> {
        self.entry(path)
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        Some(self.text(path)??.into_bytes())
    }

    fn list(&self, _: &Path) -> Option<Vec<(PathBuf, bool)>> {
        None
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        tidy(path)
    }

    fn work_tree(&self, dir: &Path) -> Option<PathBuf> {
        self.0.borrow().root.clone().filter(|root| dir.starts_with(root))
    }

    fn printed(&self) -> Option<Rc<str>> {
        self.0.borrow().printed.clone()
    }
}
