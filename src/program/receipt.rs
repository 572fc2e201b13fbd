//! What git, `gh` and the tools of registries and clouds print when they have done their job, or have not.

use super::hazard::Deed;
use super::{Call, ProgramEffect, Role};
use crate::text::{Phrases, Words};

/// For each kind of command, the output phrases that show failure, then those that show success.
const RECEIPTS: &[(Role, Phrases, Phrases)] = &[
    (
        Role::Commits,
        Phrases(
            "nothing to commit|no changes added to commit|nothing added to commit|Aborting commit",
        ),
        Phrases(""),
    ),
    (
        Role::Pushes,
        Phrases(
            "! [rejected]|! [remote rejected]|failed to push|has no upstream branch|push.autoSetupRemote|Could not \
            read from remote",
        ),
        Phrases("[new branch]|[new tag]|(forced update)|Everything up-to-date|set up to track"),
    ),
    (
        Role::Merges,
        Phrases("will be automatically merged|is not mergeable|Automatic merge failed"),
        Phrases(""),
    ),
    (Role::OpensRequest, Phrases("pull request create failed|must first push"), Phrases("")),
];
/// The words that mark a line of output as an error, as in `error: no token` or `npm ERR! code EOTP`.
const ERROR_WORDS: Words = Words("error Error ERROR ERR!");
/// How many words or colons may stand before such a word, as `createdb: ` does.
const WORDS_BEFORE_ERROR: usize = 2;
/// Words in an MCP tool's name which suggest that the tool works on git or a host such as GitHub.
const OF_A_FORGE: Words = Words(
    "git github gitlab commit commits push merge pull pr pipeline pipelines workflow actions ci",
);

/// The short id in each line such as `[main 1a2b3c4] Subject`.
pub fn commits_made(output: &str) -> impl Iterator<Item = &str> {
    let ids = output
        .lines()
        .filter_map(|line| line.strip_prefix('[')?.split_once("] ")?.0.rsplit_once(' '));
    ids.map(|(_, id)| id)
        .filter(|id| id.len() >= "1a2b3c4".len() && id.chars().all(|c| c.is_ascii_hexdigit()))
}

/// Whether an MCP tool's name suggests that it works on git or a host such as GitHub.
pub fn is_forge_tool(name: &str) -> bool {
    name.to_ascii_lowercase().split(['_', '-']).any(|part| OF_A_FORGE.has(part))
}

impl Call {
    /// Whether the output shows that the command succeeded or failed. `None` if it shows neither.
    pub fn has_worked(&self, output: &str) -> Option<bool> {
        let Some((role, failures, successes)) = RECEIPTS.iter().find(|(role, ..)| self.is(*role))
        else {
            return self.has_reported_error(output).then_some(false);
        };
        let shows = |signs: &Phrases| !signs.0.is_empty() && signs.found_in(output);
        let has_worked = shows(successes)
            || (*role == Role::Commits && commits_made(output).next().is_some())
            || (*role == Role::Pushes
                && output.lines().any(|line| line.contains("..") && line.contains(" -> ")));
        // A `git status` after a quiet commit also says that there is nothing to commit.
        let is_of_status = *role == Role::Commits && self.args().has("-q --quiet");
        (has_worked || (shows(failures) && !is_of_status)).then_some(has_worked)
    }

    /// Whether a command that makes, deletes or publishes something has printed that it could not.
    fn has_reported_error(&self, output: &str) -> bool {
        let is_error = |line: &&str| {
            let mut words = line.split([' ', ':']).take(WORDS_BEFORE_ERROR + 1);
            words.any(|word| ERROR_WORDS.has(word))
        };
        let mut errors = output.lines().filter(is_error);
        let is_sql_client = matches!(self.effects(), [ProgramEffect::Sql { .. }]);
        match self.known_command().map(|command| command.deed) {
            Some(Deed::Risks(_)) => errors.next().is_some(),
            deed if is_sql_client || deed == Some(Deed::Creates) => {
                errors.any(|line| line.contains("already exists"))
            }
            _ => false,
        }
    }
}
