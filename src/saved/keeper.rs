//! Finding the repositories that may hold copies of a file.
//!
//! A conversation saves its own repository together with the submodules and nested repositories in it.
//! The copies of one file may therefore be spread over the file's repository and those around it.

use std::path::{Path, PathBuf};

use super::{Save, Store};
use crate::repo::World;

/// A repository whose store is searched, with what is wanted from it.
pub struct Keeper {
    pub root: PathBuf,
    pub store: Store,
    /// The wanted files and folders, from `root`. The empty name stands for the whole work tree.
    pub names: Vec<PathBuf>,
}

impl Keeper {
    /// The keepers of these absolute paths or, with no paths, of all that lies in the work tree at `root`.
    /// The work tree's own keeper comes first.
    pub fn all(root: &Path, paths: &[PathBuf], world: &World) -> Vec<Self> {
        let whole_tree = [root.to_owned()];
        let wanted = if paths.is_empty() { &whole_tree } else { paths };
        let around = wanted[0].ancestors().filter_map(|folder| world.work_tree(folder));
        let mut keepers = Vec::<Self>::new();
        for tree in [root.to_owned()].into_iter().chain(around) {
            let names: Option<Vec<PathBuf>> =
                wanted.iter().map(|path| Some(path.strip_prefix(&tree).ok()?.into())).collect();
            // The worktrees of one repository share a store.
            if let Some((store, names)) = Store::of(&tree).zip(names)
                && keepers.iter().all(|keeper| keeper.store.folder() != store.folder())
            {
                keepers.push(Self { root: tree, store, names });
            }
        }
        keepers
    }

    /// Each save that holds a wanted file, with only those files, newest first.
    pub fn saves(&self) -> impl Iterator<Item = Save> {
        self.store.saves().filter_map(|mut save| {
            save.files.retain(|file| self.names.iter().any(|it| file.name.path().starts_with(it)));
            (!save.files.is_empty()).then_some(save)
        })
    }
}
