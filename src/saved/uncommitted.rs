//! Listing the files of a work tree that git could not bring back.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::{Omission, OmissionReason};
use crate::repo::{Git, World, own_folder};
use crate::source::caches;

/// The most submodules and nested repositories that are looked into. Each costs a `git status`.
const MAX_INNER_REPOSITORIES: usize = 20;

/// The changed and untracked files of a work tree, and of the repositories inside it.
pub struct Uncommitted {
    pub root: PathBuf,
    /// The paths from the root. The tracked files come first.
    pub names: Vec<PathBuf>,
    /// The roots of the submodules and nested repositories that were looked into.
    pub inner_roots: Vec<PathBuf>,
    /// The inner repositories that were not looked into.
    pub(super) omissions: Vec<Omission>,
}

impl Uncommitted {
    /// Returns `None` if git gives no status for the work tree at `root`.
    pub fn of(root: &Path, world: &World) -> Option<Self> {
        let (mut tracked, mut untracked, mut omissions) = (Vec::new(), Vec::new(), Vec::new());
        world.git(root)?.status()?;
        let mut folders = VecDeque::from([PathBuf::new()]);
        let mut inner_roots = Vec::new();
        let mut count = 0;
        while let Some(folder) = folders.pop_front() {
            if count > MAX_INNER_REPOSITORIES {
                omissions
                    .push(Omission { name: folder, reason: OmissionReason::TooManyRepositories });
                continue;
            }
            count += 1;
            let git = world.git(&root.join(&folder));
            let Some((git, status)) = git.as_ref().and_then(|git| Some((git, git.status()?)))
            else {
                omissions.push(Omission { name: folder, reason: OmissionReason::Unreadable });
                continue;
            };
            if git.root != root {
                inner_roots.push(git.root.clone());
            }
            let mut inner = submodules(git, world);
            for entry in &status.entries {
                if entry.path.split('/').any(caches::is_tools_own)
                    || inner.contains(&entry.exact_path)
                {
                    continue;
                }
                // Git lists a nested repository as a folder, and all else file by file.
                match (entry.path.ends_with('/'), entry.unstaged) {
                    (true, _) => inner.push(entry.exact_path.clone()),
                    (_, '?') => untracked.push(folder.join(&entry.exact_path)),
                    _ => tracked.push(folder.join(&entry.exact_path)),
                }
            }
            // A worktree of this repository is saved by the conversations that work in it.
            let is_separate = |name: &PathBuf| own_folder(&root.join(name)) != own_folder(root);
            folders.extend(inner.iter().map(|name| folder.join(name)).filter(is_separate));
        }
        Some(Self {
            root: root.into(),
            names: [tracked, untracked].concat(),
            inner_roots,
            omissions,
        })
    }
}

/// The folders of the repository's submodules, from its root.
fn submodules(git: &Git, world: &World) -> Vec<PathBuf> {
    // `.gitmodules` may be a stranger's file, and may name any folder.
    let below_root = |folder: PathBuf| {
        let name = world.real(&folder).strip_prefix(world.real(&git.root)).ok()?.to_owned();
        (!name.as_os_str().is_empty()).then_some(name)
    };
    git.submodules().into_iter().filter_map(below_root).collect()
}
