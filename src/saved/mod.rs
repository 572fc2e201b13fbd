//! Saved copies of uncommitted work, for `rulebind undo`.
//!
//! The copies live in `rulebind/copies` inside git's common folder, so all worktrees share them and
//! nothing can push them:
//!
//! ```text
//! contents/HASH       one file's content, stored once
//! saves/TIME-ID.json  a [`Save`]: which files held which content, when, and why
//! trees/HASH.json     the latest state of one work tree, which spares reading unchanged files
//! ```
//!
//! Every file is written under another name and then renamed, and a save is written after its contents.
//! A process that is killed therefore leaves no half-written copy.

mod capture;
mod expiry;
mod keeper;
mod restore;
mod uncommitted;

use std::io;
use std::path::{Path, PathBuf};

pub use capture::{FILE_BYTES, LatestCopy, Omission, OmissionReason, Privacy};
pub use expiry::{KEPT_DAYS, TOTAL_BYTES};
use jiff::Timestamp;
pub use keeper::Keeper;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
pub use restore::Restoration;
use serde::{Deserialize, Serialize};
pub use uncommitted::Uncommitted;

use crate::ledger::Journal;
use crate::project::state::replace_private;
use crate::repo::{self, path_of_bytes};
use crate::text::fingerprint;

const VERSION: u32 = 1;

/// The saved copies of one repository.
pub struct Store {
    folder: PathBuf,
}

/// Some files of one work tree at one moment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Save {
    pub version: u32,
    pub id: String,
    pub time: Timestamp,
    pub reason: SaveReason,
    /// The call that the save was made before or that took the files, as the audit log would keep it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    pub work_tree: StoredPath,
    pub files: Vec<SavedFile>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SaveReason {
    Prompt,
    BeforeCall,
    /// The files are the user's work that a call took.
    Lost,
    /// The files are those that `undo` replaced.
    BeforeUndo,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedFile {
    /// The path from the work tree's root.
    pub name: StoredPath,
    /// The name of its content in the store. The content of a link is its target.
    pub content: String,
    /// The digest by which the ledger knows this content.
    pub digest: u64,
    pub lines: usize,
    /// Unix permissions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_link: bool,
}

/// A path in percent-encoding, since JSON cannot hold a name that is not UTF-8.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StoredPath(String);

impl StoredPath {
    pub fn of(path: &Path) -> Self {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
        let encoded = percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string();
        Self(encoded.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    pub fn path(&self) -> PathBuf {
        path_of_bytes(&percent_decode_str(&self.0).collect::<Vec<_>>())
    }
}

fn content_name(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

impl Store {
    /// `None` outside git.
    pub fn of(root: &Path) -> Option<Self> {
        Some(Self { folder: repo::own_folder(root)?.join("copies") })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whoever writes to the store holds this, so that expiry never removes a content that is about to be named.
    fn lock(&self) -> io::Result<Journal> {
        Journal::open(&self.folder.join("lock"))
    }

    fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        let entries = self.folder.join(folder).read_dir().into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.sort();
        files
    }

    /// Each save that can be read, newest first.
    pub fn saves(&self) -> impl Iterator<Item = Save> {
        self.files_in("saves").into_iter().rev().filter_map(|file| read_save(&file))
    }

    /// The file's content. It is an error if the copy is gone or damaged.
    pub fn content(&self, file: &SavedFile) -> io::Result<Vec<u8>> {
        let is_name = file.content.bytes().all(|byte| byte.is_ascii_hexdigit());
        let bytes = if is_name {
            std::fs::read(self.folder.join("contents").join(&file.content))?
        } else {
            Vec::new()
        };
        if content_name(&bytes) != file.content {
            return Err(io::Error::other("its copy is damaged"));
        }
        Ok(bytes)
    }

    /// The content with this digest that the file of this name once held.
    pub fn find(&self, name: &Path, digest: u64) -> Option<Vec<u8>> {
        let name = StoredPath::of(name);
        let mut files = self.saves().flat_map(|save| save.files);
        self.content(&files.find(|file| file.name == name && file.digest == digest)?).ok()
    }

    /// Notes that a call took these files, whose contents the store already has.
    pub fn note_loss(&self, root: &Path, call: &str, files: Vec<SavedFile>) -> io::Result<Save> {
        let _lock = self.lock()?;
        self.write_save(root, SaveReason::Lost, Some(call), files)
    }

    fn write_save(
        &self,
        root: &Path,
        reason: SaveReason,
        call: Option<&str>,
        files: Vec<SavedFile>,
    ) -> io::Result<Save> {
        let time = Timestamp::now();
        let id = format!("{:08x}", fingerprint(format!("{time} {}", root.display())) as u32);
        let file =
            self.folder.join("saves").join(format!("{:020}-{id}.json", time.as_nanosecond()));
        let save = Save {
            version: VERSION,
            id,
            time,
            reason,
            call: call.map(Into::into),
            work_tree: StoredPath::of(root),
            files,
        };
        let bytes = serde_json::to_vec(&save)?;
        replace_private(&file, &bytes)?;
        self.add_to_size(bytes.len() as u64);
        Ok(save)
    }
}

fn read_save(file: &Path) -> Option<Save> {
    let save: Save = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
    (save.version == VERSION && file.extension()? == "json").then_some(save)
}
