//! Commands that do harm outside the work tree, or that print a secret.
//!
//! Their rows are kept apart from those of [`super::Program`], because a cloud's tool has thousands
//! of subcommands and only the verb at the end of each matters here.

use super::table::hazards::{
    COMMON_SWITCHES, NAME_FLAGS, PLACE_FLAGS, REHEARSING_FLAGS, ROWS, SEEDING_WORDS,
    SHARED_PROGRAMS,
};
use super::{Arg, Args, Call, CheckKind, Role};
use crate::text::Words;

pub use super::table::hazards::{
    CONTAINER_FLAGS_WITH_VALUE, DATABASE_ENGINES, HOSTED_DATABASES, MIGRATION_TABLES, PASSING_ON,
    PLACE_VARIABLES, PRINTERS, PRODUCTION, RESOURCE_NOUNS, SSH_FLAGS_WITH_VALUE, STAGING,
};

/// A kind of harm that a guard stops with no rule.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hazard {
    /// A database or a table is dropped or emptied.
    DropsData,
    /// A database is emptied, and filled from a dump.
    RestoresDump,
    DeletesResource,
    RotatesKey,
    DestroysInfrastructure,
    Publishes,
    MergesAsAdmin,
    WritesDisk,
    KillsByName,
    RunsDownload,
    BreaksSystemPackages,
    DeletesRows,
    AddsIgnored,
}

/// What a command in the table does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Deed {
    Risks(Hazard),
    /// The command creates a resource, which the agent may later delete without asking.
    Creates,
    PrintsSecret,
    /// The command runs another command in a container or on another machine.
    RunsElsewhere,
    /// The command prints the ids of processes by name, as `pgrep` does.
    FindsProcesses,
    /// The command is harmless. Such a row makes an exception to a later, broader row.
    Nothing,
}

/// A row of the hazard table: a command pattern, and what a matching command does.
pub(super) struct CommandRow {
    /// Here and in `pattern`, a `*` at the start or the end of a word stands for any text.
    pub programs: Words<'static>,
    /// The first operands, in order. `a|b` is either word, and `..` is any number of subcommands.
    pub pattern: &'static str,
    /// The call must have one of these flags, unless the list is empty.
    pub with: &'static str,
    /// The call must have none of these flags.
    pub without: &'static str,
    /// What people call the thing that the command acts on, if the command does not say it.
    pub nouns: Words<'static>,
    pub deed: Deed,
}

/// A call that matches a row of the hazard table.
pub struct KnownCommand<'a> {
    pub deed: Deed,
    /// The program and its subcommands. No argument is among them, since any may be a password.
    pub words: Vec<&'a str>,
    /// The operands after the subcommands, without those that may be the value of a flag.
    pub operands: Vec<&'a str>,
    pub nouns: Words<'static>,
}

/// A word that looks like an operand, but may be the value of an unknown flag.
struct Operand<'a> {
    word: &'a str,
    may_be_value: bool,
}

impl Hazard {
    /// Whether the harm cannot be taken back. The other hazards are only risky.
    pub fn is_irreversible(self) -> bool {
        !matches!(
            self,
            Self::KillsByName
                | Self::RunsDownload
                | Self::BreaksSystemPackages
                | Self::DeletesRows
                | Self::AddsIgnored
        )
    }
}

/// Whether the word fits the pattern, in any letter case.
pub fn fits(pattern: &str, word: &str) -> bool {
    let part = match (pattern.strip_suffix('*'), pattern.strip_prefix('*')) {
        (Some(start), _) => word.get(..start.len()),
        (_, Some(end)) => word.len().checked_sub(end.len()).and_then(|at| word.get(at..)),
        _ => Some(word),
    };
    part.is_some_and(|part| part.eq_ignore_ascii_case(pattern.trim_matches('*')))
}

pub fn fits_any(patterns: Words, word: &str) -> bool {
    patterns.iter().any(|pattern| fits(pattern, word))
}

/// Whether unrelated work runs under this process name, so that killing by the name hits it all.
/// A tool that does one job and ends, such as a test runner, has no such name.
pub fn is_shared_process(name: &str) -> bool {
    let call = Call::new(vec![name.to_owned()]);
    SHARED_PROGRAMS.has(name) || call.is(Role::Interpreter) || call.is(Role::PackageManager)
}

/// Whether the path is a whole disk or a partition. A loop device is only a file.
pub fn is_disk_device(path: &str) -> bool {
    /// How the names of disks under `/dev/` start.
    const DEVICES: Words = Words("sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/");
    path.strip_prefix("/dev/").is_some_and(|name| DEVICES.open(name))
        || path.to_ascii_lowercase().replace('\\', "/").contains("/physicaldrive")
}

impl Call {
    /// What the table of hazards says of the call. The first row that fits is taken.
    pub fn known_command(&self) -> Option<KnownCommand<'_>> {
        let mut rows = ROWS.iter().filter(|row| fits_any(row.programs, self.name())).peekable();
        rows.peek()?;
        let operands = self.sure_and_unsure_operands(self.all());
        let command = rows.find_map(|row| self.fitted_to(row, &operands))?;
        // What follows `docker exec` has flags of its own, such as `-h`.
        let is_rehearsal = command.deed != Deed::RunsElsewhere
            && (self.is_harmless()
                || self.has_flag(REHEARSING_FLAGS)
                || command.operands.last() == Some(&"help"));
        (!is_rehearsal).then_some(command)
    }

    /// Matches the call's operands against one row of the hazard table.
    fn fitted_to<'a>(&'a self, row: &CommandRow, all: &[Operand<'a>]) -> Option<KnownCommand<'a>> {
        if (!row.with.is_empty() && !self.has_flag(row.with)) || self.has_flag(row.without) {
            return None;
        }
        let mut words = vec![self.name()];
        let mut rest = all.iter();
        let mut is_open = false;
        for choices in row.pattern.split_whitespace() {
            if choices == ".." {
                is_open = true;
                continue;
            }
            loop {
                let Operand { word, may_be_value } = *rest.next()?;
                let is_choice = choices.split('|').any(|choice| fits(choice, word));
                if is_choice && !(is_open && may_be_value) {
                    words.push(word);
                    break;
                }
                if !may_be_value {
                    if !is_open || !word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
                        return None;
                    }
                    words.push(word);
                }
            }
            is_open = false;
        }
        let operands = rest.filter(|it| !it.may_be_value).map(|it| it.word).collect();
        Some(KnownCommand { deed: row.deed, words, operands, nouns: row.nouns })
    }

    /// The operands after the last subcommand, without those that may be an unknown flag's value.
    pub fn sure_operands(&self) -> Vec<&str> {
        let operands = self.sure_and_unsure_operands(self.args());
        operands.iter().filter(|it| !it.may_be_value).map(|it| it.word).collect()
    }

    fn sure_and_unsure_operands<'a>(&self, args: Args<'a>) -> Vec<Operand<'a>> {
        let mut operands = Vec::new();
        let mut last_flag = "";
        for arg in args.iter() {
            match arg {
                Arg::Flag { name, .. } => last_flag = name,
                Arg::Operand { word, follows_flag, .. } => {
                    let is_switch = || self.knows_flag(last_flag) || COMMON_SWITCHES.has(last_flag);
                    operands.push(Operand { word, may_be_value: *follows_flag && !is_switch() });
                }
                Arg::Separator => {}
            }
        }
        operands
    }

    /// Whether one of the flags is given, also if the program's row does not know how it is spelled.
    pub fn has_flag(&self, spellings: &str) -> bool {
        let is_typed = |word: &String| Words(spellings).iter().any(|flag| flag == word);
        self.all().has(spellings) || self.typed_args().iter().any(is_typed)
    }

    /// The values of the flags that fit one of the patterns, also if the program's row lacks them.
    pub fn typed_values(&self, flags: Words) -> Vec<&str> {
        let words = self.typed_args();
        let mut values = Vec::new();
        for (at, word) in words.iter().enumerate().filter(|(_, word)| word.starts_with(['-', '/']))
        {
            match word.split_once('=') {
                Some((flag, value)) if fits_any(flags, flag) => values.push(value),
                None if fits_any(flags, word) => {
                    let next = words.get(at + 1).filter(|next| !next.starts_with('-'));
                    values.extend(next.map(String::as_str));
                }
                _ => {}
            }
        }
        values
    }

    /// Whether the call fills a database with sample rows, as `npm run db:seed` does.
    pub fn seeds_database(&self) -> bool {
        /// How many operands may name the task or the script, as in `php artisan db:seed`.
        const NAMING_OPERANDS: usize = 3;
        let is_name = |word: &&str| !word.contains(char::is_whitespace);
        let names = self.targets().into_iter().take(NAMING_OPERANDS).chain([self.name()]);
        let mut words =
            names.filter(is_name).flat_map(|name| name.split(|c: char| !c.is_alphabetic()));
        words.any(|word| SEEDING_WORDS.has(word))
            && self.check_kind() == Some(CheckKind::Trial)
            && !self.is(Role::Requests)
            && self.wrapped().is_none()
            && !self.has_flag("--check")
    }

    /// The names of the cluster, the account, the registry or the like that the call acts in.
    pub fn places(&self) -> Vec<&str> {
        let mut places = self.typed_values(PLACE_FLAGS);
        if self.knows_flag("--namespace") {
            places.extend(self.all().values("-n"));
        }
        places
    }
}

impl<'a> KnownCommand<'a> {
    /// The names of the resources that the command acts on.
    pub fn targets(&self, call: &'a Call) -> Vec<&'a str> {
        let mut operands = self.operands.clone();
        // In `kubectl delete namespace shop`, the first operand is the kind.
        if operands.len() > 1 && is_resource_noun(operands[0]) {
            operands.remove(0);
        }
        let name_flags = if call.knows_flag("--namespace") { "--name" } else { "--name -n" };
        [call.typed_values(Words(name_flags)), operands, call.typed_values(NAME_FLAGS)]
            .into_iter()
            .find(|names| !names.is_empty())
            .unwrap_or_default()
    }
}

/// Whether the word is a kind of resource, such as `bucket` or `tables`, and not the name of one.
pub fn is_resource_noun(word: &str) -> bool {
    RESOURCE_NOUNS.has(word) || word.strip_suffix('s').is_some_and(|one| RESOURCE_NOUNS.has(one))
}
