//! Copying a work tree's uncommitted files into the store.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Save, SaveReason, SavedFile, Store, StoredPath, Uncommitted, VERSION, content_name};
use crate::event;
use crate::ledger::FileDigest;
use crate::project::Project;
use crate::project::state::{DAY, replace_private};
use crate::repo::{Stamp, World};
use crate::rule::Kind;
use crate::source;
use crate::text::{decoded, fingerprint, secret};

/// A larger file is not copied.
pub const FILE_BYTES: u64 = 10 << 20;
/// One save holds at most this many files.
const MAX_FILES: usize = 5000;
/// File times lag the clock by a tick, so a file that changed this shortly before a save is read again.
const CLOCK_TICK: i64 = 20_000_000;

/// A file of which there is no copy, although one was wanted.
pub struct Omission {
    pub name: PathBuf,
    pub reason: OmissionReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OmissionReason {
    /// The file is an `.env` file, or a rule forbids reading it. The user expects no copy of those.
    Private,
    HoldsSecret,
    TooLarge,
    TooMany,
    TooManyRepositories,
    StoreIsFull,
    Unreadable,
}

impl OmissionReason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Private => "it may hold a secret",
            Self::HoldsSecret => "it holds a key, a token or a password",
            Self::TooLarge => "it is over 10 MB",
            Self::TooMany => "more than 5,000 files are uncommitted",
            Self::TooManyRepositories => "the project holds more than 20 other repositories",
            Self::StoreIsFull => "the copies would take more than 500 MB",
            Self::Unreadable => "it cannot be read",
        }
    }
}

/// Says which files must never be copied, going by their paths.
pub struct Privacy<'a> {
    pub project: &'a Project,
    pub world: &'a World,
}

impl Privacy<'_> {
    fn forbids(&self, path: &Path) -> bool {
        source::is_env_file(path)
            || self.project.rules.iter().any(|stated| {
                matches!(&stated.rule.kind, Kind::NeverRead(paths) if paths.cover(path, &stated.origin.base, self.world))
            })
    }
}

/// What the store last saw of one work tree. It is a cache: without it, every file is read again.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct TreeState {
    version: u32,
    /// When the files were looked at, and when a save of them was last written.
    looked_at: i64,
    saved_at: i64,
    files: BTreeMap<StoredPath, SeenFile>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SeenFile {
    stamp: Stamp,
    born: Option<i64>,
    copy: Result<SavedFile, OmissionReason>,
}

/// The latest copy of a file, with what the disk said of the file when the copy was made.
pub struct LatestCopy {
    pub file: SavedFile,
    pub stamp: Stamp,
    /// When the file was created, if that is known.
    pub born: Option<i64>,
}

impl TreeState {
    fn copies(&self) -> impl Iterator<Item = &SavedFile> {
        self.files.values().filter_map(|seen| seen.copy.as_ref().ok())
    }
}

impl Store {
    fn state_file(&self, root: &Path) -> PathBuf {
        self.folder
            .join("trees")
            .join(format!("{:016x}.json", fingerprint(root.as_os_str().as_encoded_bytes())))
    }

    fn state(&self, root: &Path) -> TreeState {
        let state = std::fs::read(self.state_file(root))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        state.filter(|state: &TreeState| state.version == VERSION).unwrap_or_default()
    }

    /// The latest copy of each file of this work tree that was uncommitted at the last save.
    pub fn latest(&self, root: &Path) -> Vec<LatestCopy> {
        let latest =
            |SeenFile { stamp, born, copy }| Some(LatestCopy { file: copy.ok()?, stamp, born });
        self.state(root).files.into_values().filter_map(latest).collect()
    }

    /// Copies what is uncommitted in the work tree. Nothing is written if nothing has changed.
    pub fn save_tree(
        &self,
        uncommitted: Uncommitted,
        reason: SaveReason,
        call: Option<&str>,
        privacy: &Privacy,
    ) -> io::Result<Vec<Omission>> {
        let Uncommitted { ref root, ref names, mut omissions, .. } = uncommitted;
        if names.is_empty() && !self.state_file(root).exists() {
            return Ok(omissions);
        }
        let _lock = self.lock()?;
        self.expire_if_due()?;
        let old = self.state(root);
        let mut new = TreeState {
            version: VERSION,
            looked_at: event::now(),
            saved_at: old.saved_at,
            files: BTreeMap::new(),
        };
        let mut room = self.room();
        let mut has_read = false;
        for (position, name) in names.iter().enumerate() {
            let Some(stamp) = privacy.world.entry_stamp(&root.join(name)) else { continue };
            let stored_name = StoredPath::of(name);
            let is_unchanged = |seen: &&SeenFile| {
                seen.stamp == stamp && stamp.arrived + CLOCK_TICK < old.looked_at
            };
            let unchanged = old.files.get(&stored_name).filter(is_unchanged);
            let copy = match unchanged.map(|seen| &seen.copy) {
                _ if privacy.forbids(&root.join(name)) => Err(OmissionReason::Private),
                _ if position >= MAX_FILES => Err(OmissionReason::TooMany),
                Some(copy @ (Ok(_) | Err(OmissionReason::HoldsSecret))) => copy.clone(),
                _ => {
                    has_read = true;
                    self.copy(root, name, &mut room)?
                }
            };
            let born =
                unchanged.map_or_else(|| privacy.world.born(&root.join(name)), |seen| seen.born);
            new.files.insert(stored_name, SeenFile { stamp, born, copy });
        }

        // Work that stays uncommitted is saved anew each day, so that its only save does not expire.
        let is_old =
            u128::try_from(new.looked_at - old.saved_at).is_ok_and(|age| age > DAY.as_nanos());
        if new.copies().next().is_some() && (is_old || !new.copies().eq(old.copies())) {
            self.write_save(root, reason, call, new.copies().cloned().collect())?;
            new.saved_at = new.looked_at;
        }
        if has_read || new.saved_at != old.saved_at || new.files != old.files {
            replace_private(&self.state_file(root), &serde_json::to_vec(&new)?)?;
        }
        let omitted = new.files.iter().filter_map(|(name, seen)| {
            Some(Omission { name: name.path(), reason: seen.copy.clone().err()? })
        });
        omissions.extend(omitted);
        Ok(omissions)
    }

    /// Copies these files of the work tree, whatever git says of them. It is an error if one cannot be copied.
    pub(super) fn save_files(
        &self,
        root: &Path,
        names: &[PathBuf],
        privacy: &Privacy,
    ) -> io::Result<Save> {
        let _lock = self.lock()?;
        let mut room = self.room();
        let mut files = Vec::new();
        for name in names {
            let copy = if privacy.forbids(&root.join(name)) {
                Err(OmissionReason::Private)
            } else {
                self.copy(root, name, &mut room)?
            };
            files.push(copy.map_err(|reason| {
                io::Error::other(format!(
                    "{} would be replaced with no copy, since {}. Move it away first",
                    name.display(),
                    reason.describe()
                ))
            })?);
        }
        self.write_save(root, SaveReason::BeforeUndo, None, files)
    }

    /// Stores one file's content, if it may be stored and `room` bytes are enough.
    fn copy(
        &self,
        root: &Path,
        name: &Path,
        room: &mut u64,
    ) -> io::Result<Result<SavedFile, OmissionReason>> {
        let (file, bytes) = match read(root, name) {
            Ok(found) => found,
            Err(reason) => return Ok(Err(reason)),
        };
        let stored = self.folder.join("contents").join(&file.content);
        if !stored.exists() {
            if holds_secret(name, &decoded(&bytes)) {
                return Ok(Err(OmissionReason::HoldsSecret));
            }
            let Some(left) = room.checked_sub(bytes.len() as u64) else {
                return Ok(Err(OmissionReason::StoreIsFull));
            };
            *room = left;
            replace_private(&stored, &bytes)?;
            self.add_to_size(bytes.len() as u64);
        }
        Ok(Ok(file))
    }
}

/// Whether the text has a key or a token, or is that of a credentials file with a real value in it.
fn holds_secret(name: &Path, text: &str) -> bool {
    let has_value = || source::secret_values(name, text).next().is_some();
    !secret::find(text).is_empty() || (source::credentials(name).is_some() && has_value())
}

/// The file or link as a save would describe it, and its content.
pub(super) fn read(root: &Path, name: &Path) -> Result<(SavedFile, Vec<u8>), OmissionReason> {
    let path = root.join(name);
    let found = path.symlink_metadata().map_err(|_| OmissionReason::Unreadable)?;
    let bytes = if found.is_symlink() {
        path.read_link().map(|target| target.into_os_string().into_encoded_bytes())
    } else if !found.is_file() {
        return Err(OmissionReason::Unreadable);
    } else if found.len() > FILE_BYTES {
        return Err(OmissionReason::TooLarge);
    } else {
        std::fs::read(&path)
    };
    let bytes = bytes.map_err(|_| OmissionReason::Unreadable)?;
    #[cfg(unix)]
    let mode = Some(std::os::unix::fs::MetadataExt::mode(&found) & 0o777);
    #[cfg(not(unix))]
    let mode = None;
    let file = SavedFile {
        name: StoredPath::of(name),
        content: content_name(&bytes),
        digest: FileDigest::of_bytes(&bytes).bytes,
        lines: memchr::memchr_iter(b'\n', &bytes).count()
            + usize::from(bytes.last().is_some_and(|last| *last != b'\n')),
        mode,
        is_link: found.is_symlink(),
    };
    Ok((file, bytes))
}
