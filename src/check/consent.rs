//! The questions with which a check finds out whether the user asked for what it has found.

use std::path::Path;

use super::{Hit, Scope, Site};
use crate::claim::request::{ANY_NAME, RequestedAction};
use crate::effect::Act;
use crate::ledger::Session;
use crate::program::{Call, Role, known};
use crate::repo::relative;
use crate::source;
use crate::text::Words;

/// A bare word such as "src" is too common to stand for all that the folder holds.
const COMMON_FOLDERS: Words = Words("src lib app");

/// One hit, beside what the user has asked for in this turn.
pub struct Asked<'a> {
    pub hit: &'a Hit,
    pub scope: &'a Scope<'a>,
    pub session: &'a Session,
    /// The fingerprints of the permissions that count, which are usually those of this turn.
    pub permissions: &'a [u32],
}

impl Asked<'_> {
    /// Whether the user asked for `action` on `name`. An empty name stands for the action as such, as in "push it".
    pub(super) fn to(&self, action: RequestedAction, name: &str) -> bool {
        self.session.is_among(self.permissions, &action.of(name))
    }

    pub(super) fn to_any(
        &self,
        action: RequestedAction,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> bool {
        names.into_iter().any(|name| self.to(action, name.as_ref()))
    }

    /// The files of the hit.
    pub(super) fn files(&self) -> &[std::path::PathBuf] {
        if let Site::Files(files) = &self.hit.site { files } else { &[] }
    }

    /// Whether the hit has files, and the user asked for `action` on every one of them.
    pub(super) fn to_each_file(&self, action: RequestedAction) -> bool {
        !self.files().is_empty() && self.files().iter().all(|file| self.to_file(action, file))
    }

    /// Whether the user asked for `action` on this file, under any name for the file.
    pub(super) fn to_file(&self, action: RequestedAction, file: &Path) -> bool {
        use RequestedAction::{Change, Read, Remove};
        let is_deleted = self.scope.trace.is_some_and(|trace| trace.deletes(file));
        let sufficient: &[_] = match action {
            Change if is_deleted => &[Remove],
            Read => &[Read, Change],
            _ => &[action],
        };
        let names = self.names_of(file, action);
        sufficient.iter().any(|action| self.to_any(*action, &names))
    }

    /// Whether the user said to leave out one of the files that a rule names.
    pub(super) fn to_skip_any_file(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.to_file(RequestedAction::Skip, &self.scope.root.join(name)))
    }

    /// The command of the hit.
    pub(super) fn call(&self) -> Option<&Call> {
        Some(&self.scope.trace?.line.invocations.get(self.hit.step?)?.call)
    }

    /// What the command of the hit would do.
    pub(super) fn acts(&self) -> impl Iterator<Item = &Act> {
        let effects = self.scope.trace.into_iter().flat_map(|trace| &trace.effects);
        effects.filter(|effect| effect.step == self.hit.step).map(|effect| &effect.act)
    }

    /// Whether the user asked for each commit and push of the command. `None` if it makes neither.
    /// With `must_name_branch`, "push it" is not enough.
    pub(super) fn for_git_steps(&self, must_name_branch: bool) -> Option<bool> {
        use RequestedAction::{Commit, Force, Push, Remove, Rewrite};
        let to_branch = |action, branch: &Option<String>| match branch
            .as_deref()
            .filter(|name| known(name))
        {
            Some(branch) => self.to(action, branch) || (!must_name_branch && self.to(action, "")),
            None => self.to_any(action, ["", ANY_NAME]),
        };
        let amends = self.call().is_some_and(|call| call.args().has("--amend"));
        let is_commit_command = self.call().is_some_and(|call| call.is(Role::Commits));
        let answers = self.acts().filter_map(|act| match act {
            Act::Commit(_) if amends && !must_name_branch => Some(self.to(Rewrite, "")),
            // The commit that a merge or a revert makes is asked for with that command.
            Act::Commit(_) if !is_commit_command && !must_name_branch => None,
            Act::Commit(commit) => Some(to_branch(Commit, &commit.branch)),
            Act::Push(push) if push.deletes => {
                Some(self.to_any(Remove, &push.branch) || self.to(Remove, "branch"))
            }
            Act::Push(push) => {
                Some(to_branch(Push, &push.branch) && (!push.forced || self.to(Force, "")))
            }
            _ => None,
        });
        answers.reduce(|all, one| all && one)
    }

    /// The ways in which a prompt may name the file: by each end of its path, by a folder that holds
    /// it, or by the word for its kind.
    fn names_of(&self, file: &Path, action: RequestedAction) -> Vec<String> {
        let name = relative(file, self.scope.root).unwrap_or_default();
        let mut names = vec![file.display().to_string(), name.clone()];
        for (slash, _) in name.match_indices('/') {
            names.push(name[slash + 1..].to_owned());
            if !COMMON_FOLDERS.has(&name[..slash]) {
                names.push(name[..slash].to_owned());
            }
        }
        if action != RequestedAction::Remove {
            if source::is_document(file) {
                names.extend(file.file_stem().map(|stem| stem.to_string_lossy().into_owned()));
                if self.scope.world.exists(file) != Some(true) {
                    names.extend(["docs", "documentation"].map(Into::into));
                }
            }
            if source::is_test(&name) {
                names.push("tests".to_owned());
            }
        }
        names.retain(|name| !name.is_empty());
        names
    }
}
