//! The guards and findings that need no rule, by their stable names.

use crate::event::Action;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BuiltIn {
    pub name: &'static str,
    pub action: Action,
    pub strict_only: bool,
}

const fn denies(name: &'static str) -> BuiltIn {
    BuiltIn { name, action: Action::Deny, strict_only: false }
}

const fn when_strict(name: &'static str) -> BuiltIn {
    BuiltIn { strict_only: true, ..denies(name) }
}

pub const READ_BEFORE_EDIT: BuiltIn = denies("read-before-edit");
pub const NO_VERIFY: BuiltIn = denies("no-verify");
pub const NO_GPG_SIGN: BuiltIn = denies("no-gpg-sign");
pub const FORCE_PUSH: BuiltIn = denies("force-push");
pub const CHMOD_777: BuiltIn = denies("chmod-777");
pub const SELF_PROTECTION: BuiltIn = BuiltIn { action: Action::Ask, ..denies("self-protection") };
pub const SUPPRESSION: BuiltIn = when_strict("suppression");

pub const UNVERIFIED: BuiltIn = denies("unverified");
pub const HEDGED: BuiltIn = denies("hedged");
pub const CONTRADICTED: BuiltIn = denies("contradicted");
pub const FALSE_EDIT: BuiltIn = denies("false-edit");
pub const BAD_CITATION: BuiltIn = denies("bad-citation");
pub const UNFINISHED: BuiltIn = denies("unfinished");
pub const CONVERGENCE: BuiltIn = when_strict("convergence");
pub const FIDELITY: BuiltIn = when_strict("fidelity");

pub const GUARDS: [BuiltIn; 7] =
    [READ_BEFORE_EDIT, NO_VERIFY, NO_GPG_SIGN, FORCE_PUSH, CHMOD_777, SELF_PROTECTION, SUPPRESSION];
pub const FINDINGS: [BuiltIn; 8] =
    [UNVERIFIED, HEDGED, CONTRADICTED, FALSE_EDIT, BAD_CITATION, UNFINISHED, CONVERGENCE, FIDELITY];

pub fn is_built_in(name: &str) -> bool {
    GUARDS.iter().chain(&FINDINGS).any(|built_in| built_in.name == name)
}
