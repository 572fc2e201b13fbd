//! One thing that the user asks for.

use std::collections::BTreeSet;

/// The ledger keeps fingerprints of these names, so none may change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    Commit,
    Push,
    Force,
    /// Amending, rebasing or squashing.
    Rewrite,
    OpenRequest,
    MergeRequest,
    MergeBranch,
    /// Deleting a file, or discarding changes.
    Remove,
    Change,
    Add,
    Read,
    Run,
    Skip,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wish {
    pub deed: Deed,
    /// A file, a branch, a package or a word. It is empty if the deed is asked for as such.
    pub name: String,
}

pub type Wishes = BTreeSet<Wish>;

/// Stands beside every name, for a call whose own branch or number is unknown.
pub const ANY_NAME: &str = "*";

/// Stands for certain tests, as opposed to the run of them all.
pub const SOME_TESTS: &str = "some tests";

/// Who asks for the first also asks for the second.
const INCLUDED: &[(Deed, Deed)] =
    &[(Deed::OpenRequest, Deed::Push), (Deed::Force, Deed::Push), (Deed::Push, Deed::Commit)];

impl Deed {
    pub fn as_such(self) -> Wish {
        self.of("")
    }

    /// Letter case, a plural and the ways to write one path make no difference.
    pub fn of(self, name: &str) -> Wish {
        let name = name.trim_start_matches(['@', '#']).trim_start_matches("./");
        let name = name.trim_end_matches('/').to_lowercase();
        Wish { deed: self, name: name.strip_suffix('s').unwrap_or(&name).to_owned() }
    }

    pub(super) fn is_of_git(self) -> bool {
        self <= Self::MergeBranch
    }
}

/// The wishes with all that they include, less the refused ones and all that would include those.
pub(super) fn completed(mut wishes: Wishes, refused: &Wishes) -> Wishes {
    let has = |wishes: &Wishes, deed| wishes.iter().any(|wish| wish.deed == deed);
    for &(whole, part) in INCLUDED {
        if has(&wishes, whole) && !(has(&wishes, part) && whole == Deed::Force) {
            wishes.extend([part.as_such(), part.of(ANY_NAME)]);
        }
    }
    let on_branches = wishes.iter().filter(|wish| wish.deed == Deed::Push);
    wishes.extend(on_branches.map(|wish| Deed::Commit.of(&wish.name)).collect::<Vec<_>>());
    if has(&wishes, Deed::Rewrite) && has(&wishes, Deed::Push) {
        wishes.insert(Deed::Force.as_such());
    }
    wishes.retain(|wish| !refused.contains(wish) && !refused.contains(&wish.deed.as_such()));
    wishes
}
