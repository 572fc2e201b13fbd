//! `never-edit`: writing, moving or deleting the path, or a folder that holds it.

use std::path::{Path, PathBuf};

use super::{Case, Offence};
use crate::effect::Act;
use crate::project::ProjectRule;
use crate::repo::relative;
use crate::rule::Paths;
use crate::text::{Phrase, Words};

/// What lies in these belongs to dependencies, whatever its name.
const DEPENDENCIES: Words = Words("node_modules .venv venv target .tox __pycache__");

const CHANGES: Phrase = Phrase { en: "{0} would change {1}.", zh: "{0} 会修改 {1}。" };
const DELETES: Phrase = Phrase { en: "{0} would remove {1}.", zh: "{0} 会删除 {1}。" };
const LEAVE: Phrase = Phrase {
    en: "Leave it as it is. Make the change elsewhere, or tell the user why this file must change.",
    zh: "请保持它不变。在别处修改，或向用户说明为什么必须改这个文件。",
};

pub(super) fn check(case: &Case, bound: &ProjectRule, paths: &Paths) -> Option<Offence> {
    let covered = |path: &Path| case.covers(bound, paths, path);
    case.trace.effects.iter().find_map(|effect| {
        let (path, cause) = match &effect.act {
            Act::Write(write) => (
                std::iter::once(&write.path)
                    .chain(&write.alias)
                    .find(|path| covered(path))?
                    .clone(),
                CHANGES,
            ),
            Act::Delete(path) if covered(path) => (path.clone(), DELETES),
            Act::Delete(folder) => (inside(case, bound, paths, folder)?, DELETES),
            _ => return None,
        };
        Some(case.offence(cause, LEAVE, &[&case.actor(effect), &case.name(&path)]))
    })
}

fn inside(case: &Case, bound: &ProjectRule, paths: &Paths, folder: &Path) -> Option<PathBuf> {
    let is_own =
        |dir: &Path| !DEPENDENCIES.has(&dir.file_name().unwrap_or_default().to_string_lossy());
    let is_link = folder.is_symlink();
    let files = (is_own(folder) && !is_link).then(|| case.world.walk(folder, is_own))?;
    let file = files.into_iter().find(|file| case.covers(bound, paths, file))?;
    // A name that turns up by chance in ignored build output is not the protected file.
    let by_name_only =
        paths.include.iter().all(|pattern| !pattern.trim_end_matches('/').contains('/'));
    let is_ignored = || {
        case.world.git(folder).is_some_and(|git| {
            relative(folder, &git.root).is_some_and(|name| git.ignores_by_pattern(&name))
        })
    };
    (!by_name_only || !is_ignored()).then_some(file)
}
