//! The part of a project that a rule governs.

use std::path::{Path, PathBuf};

use super::Site;
use crate::project::Origin;
use crate::repo::World;
use crate::rule::Paths;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub root: &'a Path,
    /// The file that states the rule. A built-in has none.
    pub origin: Option<&'a Origin>,
    /// Whether the call is made in this project, and does not merely reach into it.
    pub is_home: bool,
    /// Worktrees inside the project, which are judged on their own.
    pub worktrees: &'a [PathBuf],
    pub world: &'a World,
}

impl Scope<'_> {
    fn base(&self) -> &Path {
        self.origin.map_or(self.root, |origin| &origin.base)
    }

    /// Whether a rule's patterns name the path. They start from the folder that its file governs.
    pub fn names(&self, paths: &Paths, path: &Path) -> bool {
        paths.cover(path, self.base(), self.world)
    }

    /// Whether the patterns name the path, and the rule governs it too.
    pub fn covers(&self, paths: &Paths, path: &Path) -> bool {
        self.names(paths, path) && self.holds(path)
    }

    fn holds(&self, path: &Path) -> bool {
        let is_listed =
            |origin: &Origin| origin.scope.is_everything() || self.names(&origin.scope, path);
        self.origin.is_none_or(is_listed)
            && !self.worktrees.iter().any(|worktree| path.starts_with(worktree))
    }

    fn is_whole_project(&self) -> bool {
        self.root.starts_with(self.base())
            && self.origin.is_none_or(|origin| origin.scope.is_everything())
    }

    fn governs_folder(&self, dir: &Path) -> bool {
        let some_file = || self.world.real(dir).join("_");
        (self.is_home && self.is_whole_project()) || self.covers(&Paths::default(), &some_file())
    }

    /// The part of the site that the rule governs, if there is one.
    pub fn narrow(&self, mut site: Site) -> Option<Site> {
        let is_governed = match &mut site {
            Site::Anywhere => true,
            Site::Files(paths) => {
                paths.retain(|path| self.holds(path));
                !paths.is_empty()
            }
            Site::Command(dir) => self.governs_folder(dir),
            Site::Git { root, dir, paths } => {
                // A replay cannot see which folder is a repository's root.
                let is_ours =
                    root == self.root || (self.world.is_past() && root.starts_with(self.root));
                is_ours
                    && (self.is_whole_project()
                        || dir.as_ref().is_none_or(|dir| self.governs_folder(dir))
                        || paths.iter().any(|path| self.covers(&Paths::default(), path)))
            }
        };
        is_governed.then_some(site)
    }
}
