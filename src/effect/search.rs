//! A recursive search, and the files that it would open.

use std::path::{Path, PathBuf};

use crate::line::{expand_braces, wildcard};
use crate::repo::World;

/// A recursive search that prints what it finds.
#[derive(Debug, Default, Clone)]
pub struct Search {
    pub root: PathBuf,
    /// If this is not empty, only files that match one of these globs are searched.
    pub only: Vec<String>,
    /// Files and folders that match one of these globs are skipped.
    pub skip: Vec<String>,
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    /// How many levels deep the search goes. Files directly in the root are at level 1.
    pub depth: Option<usize>,
}

/// Whether one of the globs matches the path. A glob that starts with `/` is anchored at `root`.
pub(super) fn matches_any(globs: &[impl AsRef<str>], path: &Path, root: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let below = crate::repo::relative(path, root).unwrap_or_default();
    globs.iter().any(|glob| {
        let glob =
            glob.as_ref().trim_start_matches("**/").trim_start_matches("./").trim_end_matches('/');
        wildcard(glob, &name) || wildcard(glob.trim_start_matches('/'), &below)
    })
}

impl Search {
    /// The files that the search would open and that `wanted` accepts.
    pub fn reaches(&self, world: &World, wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let named = |globs: &[String], path: &Path| matches_any(globs, path, &self.root);
        let deepest = self.depth.map_or(usize::MAX, |depth| depth + self.root.iter().count());
        let is_hidden = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let passes = |path: &Path| {
            !named(&self.skip, path)
                && path.iter().count() <= deepest
                && (!self.skips_hidden || !is_hidden(path) || named(&self.only, path))
        };
        let is_entered = |dir: &Path| {
            passes(dir) && dir.iter().count() < deepest && !crate::source::is_tool_folder(dir)
        };
        let mut files = world.walk(&self.root, is_entered);
        files.retain(|file| {
            passes(file) && (self.only.is_empty() || named(&self.only, file)) && wanted(file)
        });
        if self.skips_ignored
            && !files.is_empty()
            && let Some(git) = world.git(&self.root)
        {
            let names: Vec<_> =
                files.iter().filter_map(|file| crate::repo::relative(file, &git.root)).collect();
            let ignored: Vec<_> =
                git.ignored(&names).iter().map(|name| git.root.join(name)).collect();
            files.retain(|file| {
                let is_asked_for = || named(&self.only, file) && file.parent() == Some(&self.root);
                !ignored.contains(file) || is_asked_for()
            });
        }
        files
    }

    /// Adds globs in ripgrep's style, where a leading `!` excludes.
    pub(super) fn filtered_by<'a>(mut self, globs: impl IntoIterator<Item = &'a str>) -> Self {
        for glob in globs {
            match glob.strip_prefix('!') {
                Some(glob) => self.skip.extend(expand_braces(glob)),
                None => self.only.extend(expand_braces(glob)),
            }
        }
        self
    }
}
