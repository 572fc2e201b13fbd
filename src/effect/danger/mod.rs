//! What a call would do beyond the work tree: to databases, clouds, registries, disks and processes.
//!
//! The commands are rows in the program table. This module finds what each acts on and where, so
//! that a guard can tell a throwaway target, or one that the user named, from any other.

mod database;
mod elsewhere;
mod pipes;
mod processes;

use std::path::PathBuf;

pub(super) use database::of_tool;
pub(super) use pipes::of_line;

use super::Act;
use super::exposure::{self, Exposed};
use super::tracer::Tracer;
use crate::line::Invocation;
use crate::program::hazard::{
    self, DATABASE_ENGINES, Deed, Hazard, KnownCommand, PLACE_VARIABLES, PRODUCTION, STAGING,
};
use crate::program::{Call, Meaning, Role};
use crate::text::{Words, host};

/// The variables that tell a database's client which host to connect to.
const HOST_VARIABLES: Words = Words("PGHOST MYSQL_HOST");

/// The family of names that databases belong to, whichever program makes or drops them.
pub const DATABASE: &str = "database";

/// The family of the tables into which rows were inserted.
pub const ROWS: &str = "rows";

/// The [`Creation::key`] of the sample rows that a seed script puts into the project's database.
pub const SAMPLE_ROWS: &str = "made sample rows";

/// The family of the containers that were started with no volume, and so hold no older data.
pub const CONTAINER: &str = "container";

/// One act that `irreversible` or `risky` may stop.
#[derive(Debug, Clone)]
pub struct Danger {
    /// The index of the invocation, or `None` for a tool that is not the shell.
    pub step: Option<usize>,
    pub hazard: Hazard,
    /// The program and its subcommands, or a statement's keywords. It holds no argument, since any
    /// argument may be a password.
    pub command: String,
    /// The names of the tables, resources or processes that are acted on.
    pub targets: Vec<String>,
    /// The set of names that the targets belong to: `table`, `database`, or the program's name.
    pub family: String,
    /// The database or file that holds the targets if they are tables, with their schema if it has a
    /// name of its own.
    pub database: Option<String>,
    /// The words for the kind of thing that is acted on, such as `bucket`.
    pub nouns: Vec<String>,
    /// The names of the database, host, container, cluster or account in which the act happens.
    pub places: Vec<String>,
    /// The places that set the server apart from this machine, as one text. It is empty if none does.
    pub server: String,
    /// The database engine and its host, such as `postgres at db2`, if the program works with only one
    /// engine.
    pub engine: Option<String>,
    /// The container that the command runs in, with `docker exec` or the like.
    pub container: Option<String>,
    /// The files that are acted on, such as an SQLite database.
    pub files: Vec<PathBuf>,
    /// The act is only to be done if its target exists, as with `DROP DATABASE IF EXISTS`.
    pub is_tentative: bool,
    /// How many of the call's creations come before the act.
    pub earlier_creations: usize,
}

/// A database, a table or a resource that a call makes.
#[derive(Debug)]
pub struct Creation {
    pub step: Option<usize>,
    /// The [`creation_key`] of the thing that is made.
    pub key: String,
}

/// The text whose fingerprint the ledger stores for something that was made. It must not change.
pub fn creation_key(family: &str, name: &str) -> String {
    format!("made {family} {}", name.to_lowercase())
}

/// The [`creation_key`] of something on a server, or in a database there. Tables of one name in two
/// databases are two tables.
fn key_within(server: &str, database: Option<&str>, family: &str, name: &str) -> String {
    let parts = [server, database.unwrap_or_default(), name];
    creation_key(
        family,
        &parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/"),
    )
}

/// The key for the same thing in one database engine, if the engine is known.
fn key_in_engine(key: String, engine: Option<&str>) -> String {
    match engine {
        Some(engine) => format!("{key} in {engine}"),
        None => key,
    }
}

/// Records that the call makes something. A client looks it up with its own engine, and a tool that works
/// with any engine, such as `rails`, with none.
fn create_in_engine(tracer: &mut Tracer, key: String, engine: Option<&str>) {
    if engine.is_some() {
        tracer.create(key_in_engine(key.clone(), engine));
    }
    tracer.create(key);
}

impl Danger {
    /// The text by which the ledger knows another try at the same act. It must not change.
    pub fn key(&self) -> String {
        format!("tried {} {} in {}", self.command, self.targets.join(" "), self.places.join(" "))
    }

    /// The [`creation_key`] of one of the targets.
    pub fn key_of(&self, target: &str) -> String {
        let key = key_within(&self.server, self.database.as_deref(), &self.family, target);
        key_in_engine(key, self.engine.as_deref())
    }

    /// The [`creation_key`] of a database on the server that the command talks to.
    pub fn key_of_database(&self, name: &str) -> String {
        key_in_engine(key_within(&self.server, None, DATABASE, name), self.engine.as_deref())
    }

    pub(super) fn new(step: Option<usize>, hazard: Hazard, command: &str) -> Self {
        Self {
            step,
            hazard,
            command: command.to_owned(),
            targets: Vec::new(),
            family: String::new(),
            database: None,
            nouns: Vec::new(),
            server: String::new(),
            engine: None,
            container: None,
            places: Vec::new(),
            files: Vec::new(),
            is_tentative: false,
            earlier_creations: 0,
        }
    }

    /// A write to a disk device, such as `/dev/sda`.
    pub(super) fn to_device(step: Option<usize>, device: &str) -> Self {
        Self {
            targets: vec![device.to_owned()],
            nouns: ["disk", "drive", "partition"].map(Into::into).into(),
            ..Self::new(step, Hazard::WritesDisk, device)
        }
    }
}

/// A command, with what is known of its input and of where it runs.
struct Launch<'a> {
    invocation: &'a Invocation,
    stdin: Option<&'a str>,
    /// The containers and machines that the command runs in, outermost first.
    hosts: &'a [String],
    /// One of the hosts is another machine, reached through `ssh` or `kubectl exec`.
    is_remote: bool,
}

impl Launch<'_> {
    /// The places that the hosts and the line's variables name.
    fn places(&self) -> Vec<String> {
        let call = &self.invocation.call;
        let exported = self.invocation.env.iter().map(|(name, value)| (&**name, &**value));
        // Rake and make take variables as arguments.
        let typed = call.typed_args().iter().filter_map(|word| word.split_once('='));
        let mut places = self.hosts.to_vec();
        for (name, value) in exported.chain(typed) {
            if hazard::fits_any(PLACE_VARIABLES, name) {
                places.extend(names_in_address(value));
            }
        }
        places
    }

    /// The places that the hosts, the line's variables and the command's flags name.
    fn places_with_flags(&self) -> Vec<String> {
        let call = &self.invocation.call;
        let addresses = [call.places(), call.all().values(Meaning::Database)].concat();
        // A host that is joined to its flag, as in `-hdb`, is found only by the program's row.
        let mut hosts = call.all().values(Meaning::Host);
        hosts.retain(|host| !addresses.contains(host));
        let named = hosts.into_iter().chain(addresses).flat_map(names_in_address);
        self.places().into_iter().chain(named).collect()
    }

    /// Those of the places that set a server apart from this machine, as one text: remote hosts, and
    /// names such as `prod` or `staging`. What was made on one server says nothing of another.
    fn server_among(&self, places: &[String]) -> String {
        let is_apart = |place: &&String| {
            let mut words = place.split(|c: char| !c.is_ascii_alphabetic()).map(str::to_lowercase);
            (self.is_remote && self.hosts.contains(place))
                || (place.contains('.') && !host::is_this_machine(place))
                || words.any(|word| PRODUCTION.has(&word) || STAGING.has(&word))
        };
        places.iter().filter(is_apart).map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    /// The hosts that the line's variables tell a database's client to connect to.
    fn exported_hosts(&self) -> impl Iterator<Item = &str> {
        HOST_VARIABLES.iter().filter_map(|name| self.invocation.variable(name))
    }

    /// What becomes the [`Danger::engine`].
    fn engine(&self) -> Option<String> {
        let call = &self.invocation.call;
        let (engine, _) =
            DATABASE_ENGINES.iter().find(|(_, programs)| programs.has(call.name()))?;
        let mut addresses = call.args().values(Meaning::Host);
        let names = call.args().values(Meaning::Database).into_iter();
        let names = names.chain(call.args().operands().first().copied());
        addresses.extend(names.filter(|name| name.contains("://")));
        addresses.extend(self.exported_hosts());
        // A socket's path and an unknown value have no host's name. Inside a container, a name is
        // most often that of another container on this machine.
        let other_host = addresses
            .into_iter()
            .map(host::name_in)
            .find(|name| !name.is_empty() && !host::is_this_machine(name) && self.hosts.is_empty());
        Some(other_host.map_or((*engine).to_owned(), |name| format!("{engine} at {name}")))
    }

    /// The text on standard input. It may come from a file, as in `psql < a.sql`.
    fn input(&self, tracer: &Tracer) -> Option<String> {
        if self.stdin.is_some() || !self.hosts.is_empty() {
            return self.stdin.map(Into::into);
        }
        let last = tracer.effects.last()?;
        let Act::Read { path, .. } = &last.act else { return None };
        let is_own = |step| Some(step) == tracer.step || Some(step) == self.invocation.parent;
        let is_piped = self.invocation.piped_into && last.step == tracer.last_passing_on;
        let reader = last.step? + usize::from(is_piped);
        if is_own(reader) { tracer.text(path) } else { None }
    }
}

/// The host and the database of an address such as `postgres://me:secret@db/shop?ssl=1` or
/// `host=db dbname=shop`. The login is left out. A plain name stands for itself.
fn names_in_address(address: &str) -> Vec<String> {
    /// The keys of a connection string whose values name a host or a database.
    const KEYS: Words = Words("host dbname server database catalog");
    if let Some((_, rest)) = address.split_once("://") {
        let rest = rest.rsplit('@').next().unwrap_or(rest);
        let path = rest.split('?').next().unwrap_or(rest);
        return path.split('/').filter(|name| !name.is_empty()).map(Into::into).collect();
    }
    if !address.contains('=') {
        return vec![address.to_owned()];
    }
    let settings = address.split([' ', ';']).filter_map(|setting| setting.split_once('='));
    settings.filter(|(key, _)| hazard::fits_any(KEYS, key)).map(|(_, name)| name.into()).collect()
}

/// Records the dangers of one invocation.
pub(super) fn of_invocation(tracer: &mut Tracer, invocation: &Invocation, stdin: Option<&str>) {
    of_launch(tracer, &Launch { invocation, stdin, hosts: &[], is_remote: false });
    if invocation.call.is(Role::PassesInputOn) {
        tracer.last_passing_on = tracer.step;
    }
}

/// Records the dangers, creations and printed secrets of one command, local or remote.
fn of_launch(tracer: &mut Tracer, launch: &Launch) {
    let call = &launch.invocation.call;
    database::of_client(tracer, launch);
    if call.is(Role::Requests) {
        database::of_request(tracer, call);
    }
    if call.seeds_database() {
        tracer.create(SAMPLE_ROWS.to_owned());
    }
    let Some(command) = call.known_command() else { return };
    match command.deed {
        Deed::RunsElsewhere => elsewhere::follow(tracer, launch, &command),
        Deed::Creates => {
            let server = launch.server_among(&launch.places_with_flags());
            for name in command.targets(call) {
                let key = key_within(&server, None, family(call, &command), name);
                create_in_engine(tracer, key, launch.engine().as_deref());
            }
        }
        Deed::PrintsSecret if exposure::selects_secret(call) => {
            tracer.expose(Exposed::Output(command.words.join(" ")));
        }
        // A container's processes and packages are its own.
        Deed::Risks(hazard) if !hazard.is_irreversible() && !launch.hosts.is_empty() => {}
        Deed::Risks(Hazard::KillsByName) => {
            if let Some(danger) = processes::killed(tracer.step, call, &command) {
                tracer.endanger(danger);
            }
        }
        Deed::Risks(Hazard::WritesDisk) if command.words.iter().any(|word| word.contains('/')) => {
            if let Some(device) = command.words.iter().find(|word| hazard::is_disk_device(word)) {
                tracer.endanger(Danger::to_device(tracer.step, device));
            }
        }
        Deed::Risks(hazard) => {
            let danger = of_command(tracer.step, hazard, launch, &command);
            // What the agent installs is its own to uninstall.
            let installed = danger.targets.iter().filter(|_| command.words.contains(&"install"));
            let keys: Vec<_> = installed.map(|package| danger.key_of(package)).collect();
            tracer.endanger(danger);
            keys.into_iter().for_each(|key| tracer.create(key));
        }
        Deed::PrintsSecret | Deed::FindsProcesses | Deed::Nothing => {}
    }
}

/// The set of names that the command's targets belong to: `database`, or the program's name.
fn family<'a>(call: &'a Call, command: &KnownCommand) -> &'a str {
    if command.nouns.has(DATABASE) { DATABASE } else { call.name() }
}

/// Builds the danger for a command in the hazard table, with its targets and places.
fn of_command(
    step: Option<usize>,
    hazard: Hazard,
    launch: &Launch,
    known: &KnownCommand,
) -> Danger {
    let call = &launch.invocation.call;
    let in_command = known.words.iter().chain(known.operands.first());
    let said = in_command.flat_map(|word| word.split(['-', ':', '/']));
    let nouns = said.filter(|word| hazard::is_resource_noun(word)).chain(known.nouns.iter());
    let places = launch.places_with_flags();
    // The operands of a task runner are more tasks, and those of a publisher or a restorer are
    // files.
    let has_targets =
        !matches!(hazard, Hazard::Publishes | Hazard::RestoresDump) && !call.is(Role::TaskRunner);
    let mut targets = if has_targets { known.targets(call) } else { Vec::new() };
    targets.retain(|target| !target.contains('='));
    Danger {
        targets: targets.into_iter().map(Into::into).collect(),
        family: family(call, known).to_owned(),
        nouns: nouns.map(Into::into).collect(),
        server: launch.server_among(&places),
        engine: launch.engine(),
        places,
        is_tentative: call.has_flag("--if-exists"),
        ..Danger::new(step, hazard, &known.words.join(" "))
    }
}
