//! Sets of files, named by gitignore patterns.

use std::fmt;
use std::path::Path;

use gix_glob::wildmatch::Mode;
use serde::{Deserialize, Serialize};

use crate::repo::{World, relative, source};
use crate::text::code_span;

/// Stands for test files of any language.
pub const TESTS: &str = "<tests>";
const FOLD_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// With nothing to include, every file is included.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Paths {
    pub include: Vec<String>,
    pub except: Vec<String>,
    /// The name heads a layout entry, so it means the one beside the instruction file if that exists.
    pub layout: bool,
}

impl Paths {
    pub fn of(pattern: &str) -> Self {
        Self { include: vec![pattern.to_owned()], ..Self::default() }
    }

    pub fn is_everything(&self) -> bool {
        self.include.is_empty() && self.except.is_empty()
    }

    /// Whether they name files, such as `*.md`, and not just folders.
    pub fn name_a_type(&self) -> bool {
        self.include
            .iter()
            .any(|pattern| pattern.rsplit('/').next().is_some_and(|name| name.contains('.')))
    }

    /// `base` is the folder that the rule governs.
    pub fn cover(&self, path: &Path, base: &Path, world: &World) -> bool {
        let matches = |pattern: &String| {
            let (pattern, base) =
                match (pattern.strip_prefix('~').filter(|rest| rest.starts_with('/')), &world.home)
                {
                    (Some(rest), Some(home)) => (rest, home.as_path()),
                    _ => (pattern.as_str(), base),
                };
            let is_dir = || world.is_dir(path);
            let Some(name) = relative(path, base) else {
                // `/etc/hosts` is no part of the project, so its slash is the disk's own root.
                let absolute =
                    pattern.starts_with('/') && pattern[1..].trim_end_matches('/').contains('/');
                return absolute
                    && matches(
                        pattern,
                        path.to_string_lossy().trim_start_matches('/'),
                        FOLD_CASE,
                        is_dir,
                    );
            };
            let elsewhere = || {
                self.layout
                    && !name.starts_with(pattern.trim_matches('/'))
                    && base.join(pattern).is_dir()
            };
            matches(pattern, &name, FOLD_CASE, is_dir) && !elsewhere()
        };
        let included = if self.include.is_empty() {
            path.starts_with(base)
        } else {
            self.include.iter().any(matches)
        };
        included && !self.except.iter().any(matches)
    }

    /// " in `src/`", or nothing if the set is unlimited.
    pub fn clause(&self, preposition: &str) -> String {
        if self.is_everything() { String::new() } else { format!(" {preposition} {self}") }
    }
}

/// Whether the pattern names the file or a folder above it.
fn matches(pattern: &str, name: &str, fold_case: bool, is_dir: impl Fn() -> bool) -> bool {
    if pattern == TESTS {
        return source::is_test(name);
    }
    let (only_folders, trimmed) = (pattern.ends_with('/'), pattern.trim_end_matches('/'));
    let anchored = trimmed.contains('/');
    let glob = trimmed.trim_start_matches('/');
    let mode =
        Mode::NO_MATCH_SLASH_LITERAL | if fold_case { Mode::IGNORE_CASE } else { Mode::empty() };
    let mut ends = name.match_indices('/').map(|(at, _)| at).chain([name.len()]);
    ends.any(|end| {
        let candidate = if anchored {
            &name[..end]
        } else {
            name[..end].rsplit('/').next().unwrap_or_default()
        };
        // A route folder such as `[id]` is meant literally.
        let same = glob == candidate || gix_glob::wildmatch(glob.into(), candidate.into(), mode);
        same && (!only_folders || end < name.len() || is_dir())
    })
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |patterns: &[String]| {
            let shown = patterns.iter().map(|pattern| {
                if pattern == TESTS { "tests".to_owned() } else { code_span(pattern) }
            });
            shown.collect::<Vec<_>>().join(" or ")
        };
        f.write_str(&if self.include.is_empty() {
            "files".to_owned()
        } else {
            list(&self.include)
        })?;
        if self.except.is_empty() { Ok(()) } else { write!(f, " except {}", list(&self.except)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_follow_gitignore() {
        for (pattern, name, expected) in [
            (".env", "api/.env", true),
            (".env", ".env.example", false),
            ("/vendor", "vendor/a/b.py", true),
            ("/vendor", "src/vendor/b.py", false),
            ("dist/", "web/dist/a.js", true),
            ("dist/", "dist", false),
            ("db/*.sql", "db/old/a.sql", false),
            ("db/**/*.sql", "db/old/a.sql", true),
            ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
        ] {
            assert_eq!(matches(pattern, name, false, || false), expected, "{pattern} on {name}");
        }
    }

    #[test]
    fn a_path_in_the_platforms_own_spelling_is_covered() {
        let (base, inside, outside) = if cfg!(windows) {
            (r"C:\work", r"c:\work\Vendor\a.py", r"D:\work\vendor\a.py")
        } else {
            ("/work", "/work/vendor/a.py", r"/work/vendor\a.py")
        };
        let cover =
            |path: &str| Paths::of("/vendor").cover(path.as_ref(), base.as_ref(), &World::past());
        assert!(cover(inside) && !cover(outside));
    }

    #[test]
    fn case_is_folded_only_where_the_disk_does() {
        assert!(matches("/vendor", "Vendor/a.py", true, || false));
        assert!(!matches("/vendor", "Vendor/a.py", false, || false));
    }
}
