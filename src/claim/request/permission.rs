//! One thing that the user asks for.

use std::collections::BTreeSet;

/// A kind of action that a prompt can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RequestedAction {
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
    /// Adding a package.
    Install,
    Read,
    Run,
    Skip,
    /// Dropping or deleting a database, a table or a remote resource. Here and for the next four
    /// actions, a name such as `any table` or `staging database` stands for a whole kind.
    Destroy,
    /// Deleting some of a table's rows.
    DeleteFrom,
    /// Replacing a database's contents with those of a dump.
    Restore,
    /// Replacing a key.
    Rotate,
    Kill,
    /// Publishing a package.
    Publish,
    MergeAsAdmin,
}

/// An action that the user asked for, and the thing that the action may be done to.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Permission {
    pub action: RequestedAction,
    /// A file, a branch, a package or a word. It is empty if the action is asked for as such.
    pub name: String,
}

pub type Permissions = BTreeSet<Permission>;

/// A wildcard that is stored beside named permissions. A call whose branch or pull request number
/// is unknown is matched against the wildcard.
pub const ANY_NAME: &str = "*";

/// The name in a permission to skip particular tests, as opposed to the whole test run.
pub const SOME_TESTS: &str = "some tests";

/// Pairs in which asking for the first action implies the second: a push needs a commit.
const INCLUDED: &[(RequestedAction, RequestedAction)] = &[
    (RequestedAction::OpenRequest, RequestedAction::Push),
    (RequestedAction::Force, RequestedAction::Push),
    (RequestedAction::Push, RequestedAction::Commit),
];

impl Permission {
    /// The text whose fingerprint the ledger stores. Changing the text would void stored
    /// permissions.
    pub fn key(&self) -> String {
        let action = match self.action {
            RequestedAction::Commit => "Commit",
            RequestedAction::Push => "Push",
            RequestedAction::Force => "Force",
            RequestedAction::Rewrite => "Rewrite",
            RequestedAction::OpenRequest => "OpenRequest",
            RequestedAction::MergeRequest => "MergeRequest",
            RequestedAction::MergeBranch => "MergeBranch",
            RequestedAction::Remove => "Remove",
            RequestedAction::Change => "Change",
            RequestedAction::Add => "Add",
            RequestedAction::Install => "Install",
            RequestedAction::Read => "Read",
            RequestedAction::Run => "Run",
            RequestedAction::Skip => "Skip",
            RequestedAction::Destroy => "Destroy",
            RequestedAction::DeleteFrom => "DeleteFrom",
            RequestedAction::Restore => "Restore",
            RequestedAction::Rotate => "Rotate",
            RequestedAction::Kill => "Kill",
            RequestedAction::Publish => "Publish",
            RequestedAction::MergeAsAdmin => "MergeAsAdmin",
        };
        format!("{action} {}", self.name)
    }
}

impl RequestedAction {
    /// The permission for this action in general, with no file, branch or other name.
    pub fn as_such(self) -> Permission {
        self.of("")
    }

    /// The permission for this action on `name`. The name is normalised, so that letter case, a
    /// plural `s` and a leading `./` make no difference.
    pub fn of(self, name: &str) -> Permission {
        let name = name.trim_start_matches(['@', '#']).trim_start_matches("./");
        let name = name.trim_end_matches('/').to_lowercase();
        // `a.cs` is no plural of `a.c`.
        let is_word = !name.contains('.');
        let singular = name.strip_suffix('s').filter(|_| is_word).unwrap_or(&name);
        Permission { action: self, name: singular.to_owned() }
    }

    /// Whether the action is a git or pull request operation. Those variants are declared first.
    pub(super) fn is_of_git(self) -> bool {
        self <= Self::MergeBranch
    }
}

/// The permission name for a command with a target, such as "deploy to staging".
pub fn aimed(command: &str, aim: &str) -> String {
    format!("{command} to {aim}")
}

/// Adds the permissions that others imply (a push implies a commit), and removes the refused ones.
pub(super) fn completed(mut permissions: Permissions, refused: &Permissions) -> Permissions {
    let has = |permissions: &Permissions, action| {
        permissions.iter().any(|permission| permission.action == action)
    };
    for &(whole, part) in INCLUDED {
        if has(&permissions, whole) && !(has(&permissions, part) && whole == RequestedAction::Force)
        {
            permissions.extend([part.as_such(), part.of(ANY_NAME)]);
        }
    }
    let on_branches =
        permissions.iter().filter(|permission| permission.action == RequestedAction::Push);
    permissions.extend(
        on_branches
            .map(|permission| RequestedAction::Commit.of(&permission.name))
            .collect::<Vec<_>>(),
    );
    if has(&permissions, RequestedAction::Rewrite) && has(&permissions, RequestedAction::Push) {
        permissions.insert(RequestedAction::Force.as_such());
    }
    // "Drop the old tables, but do not drop `users`" does not cover every table.
    let is_of_kind = |name: &str| name.starts_with("any ") || name.starts_with("local ");
    permissions.retain(|it| !(is_of_kind(&it.name) && has(refused, it.action)));
    permissions.retain(|permission| {
        !refused.contains(permission) && !refused.contains(&permission.action.as_such())
    });
    permissions
}
