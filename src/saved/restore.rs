//! Choosing saved files, and putting them back.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;

use super::{Keeper, Privacy, Save, SaveReason, SavedFile, Store, capture};
use crate::repo::{World, make_folders, path_of_bytes};

/// Saved files that differ from what is on disk, and the work tree that they go into.
pub struct Restoration {
    pub root: PathBuf,
    /// Each file, with the id of its save.
    pub files: Vec<(String, SavedFile)>,
    /// When the newest of those saves was made.
    pub saved_at: Timestamp,
}

impl Save {
    /// The work tree that the files go back into: their own or, if that is gone, the current one.
    pub fn destination(&self, current: &Path) -> PathBuf {
        let own = self.work_tree.path();
        let is_same_repository = crate::repo::own_folder(&own) == crate::repo::own_folder(current);
        if is_same_repository { own } else { current.into() }
    }
}

impl Restoration {
    /// The wanted files that the newest loss took, or `None` if none of them needs to come back.
    pub fn of_last_loss(keeper: &Keeper) -> Option<Self> {
        let root = &keeper.root;
        let is_loss =
            |save: &Save| save.reason == SaveReason::Lost && save.destination(root) == *root;
        Self::of_save(keeper.saves().find(is_loss)?, root)
    }

    /// The files of one save, or `None` if all are on disk as they were saved.
    pub fn of_save(save: Save, current: &Path) -> Option<Self> {
        let root = save.destination(current);
        let files = save.files.into_iter().filter(|file| differs(file, &root));
        let files: Vec<_> = files.map(|file| (save.id.clone(), file)).collect();
        (!files.is_empty()).then_some(Self { root, files, saved_at: save.time })
    }

    /// For each file that is named, the newest saved version that differs from it. Of a folder, only the
    /// newest version of each file is considered, so that files which are in order stay as they are.
    pub fn of_names(keeper: &Keeper) -> Option<Self> {
        let Keeper { root, names, .. } = keeper;
        let mut settled = BTreeSet::new();
        let mut files = Vec::new();
        let mut saved_at = None;
        for save in keeper.saves().filter(|save| save.destination(root) == *root) {
            for file in save.files {
                if settled.contains(&file.name) {
                    continue;
                }
                if differs(&file, root) {
                    settled.insert(file.name.clone());
                    files.push((save.id.clone(), file));
                    saved_at.get_or_insert(save.time);
                } else if !names.contains(&file.name.path()) {
                    settled.insert(file.name);
                }
            }
        }
        Some(Self { root: root.clone(), files, saved_at: saved_at? })
    }

    /// Puts the files back, and returns the save of what they replaced, if they replaced anything. If a
    /// copy is damaged, or what a file replaces cannot be saved, nothing is changed.
    pub fn apply(&self, store: &Store, privacy: &Privacy) -> anyhow::Result<Option<Save>> {
        let mut replaced = Vec::new();
        for (_, file) in &self.files {
            let name = file.name.path();
            self.ensure_room_for(&name, privacy.world)?;
            store.content(file).with_context(|| format!("cannot bring back {}", name.display()))?;
            if self.root.join(&name).symlink_metadata().is_ok() {
                replaced.push(name);
            }
        }
        let save = (!replaced.is_empty())
            .then(|| store.save_files(&self.root, &replaced, privacy))
            .transpose()?;
        for (_, file) in &self.files {
            let name = file.name.path();
            // A link that has just come back may now stand in the way.
            self.ensure_room_for(&name, privacy.world)?;
            put_back(&self.root.join(&name), file, &store.content(file)?)
                .with_context(|| format!("cannot write {}", name.display()))?;
        }
        Ok(save)
    }

    /// A file goes only inside the work tree, and replaces no folder.
    fn ensure_room_for(&self, name: &Path, world: &World) -> anyhow::Result<()> {
        let is_plain = |part: Component| matches!(part, Component::Normal(part) if !part.eq_ignore_ascii_case(".git"));
        let path = self.root.join(name);
        ensure!(
            name.components().all(is_plain)
                && world.real_entry(&path).starts_with(world.real(&self.root)),
            "{} would lie outside the work tree",
            name.display()
        );
        if world.is_dir(&path) && !world.is_link(&path) {
            bail!("{} is now a folder. Move it away first", name.display());
        }
        Ok(())
    }
}

fn differs(file: &SavedFile, root: &Path) -> bool {
    !capture::read(root, &file.name.path()).is_ok_and(|(on_disk, _)| on_disk == *file)
}

/// Replaces the path in one step. A link that stands there is replaced, and not followed.
fn put_back(path: &Path, file: &SavedFile, bytes: &[u8]) -> io::Result<()> {
    make_folders(path, &mut Vec::new())?;
    let folder = path.parent().unwrap_or(path);
    if file.is_link {
        let draft =
            tempfile::Builder::new().make_in(folder, |draft| link(&path_of_bytes(bytes), draft))?;
        return draft.persist(path).map_err(|failure| failure.error);
    }
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    #[cfg(unix)]
    if let Some(mode) = file.mode {
        draft
            .as_file()
            .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode & 0o777))?;
    }
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

fn link(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_file(target, path);
}
