//! Commands that run in a container or on another machine, as in `docker exec db psql -c …`.
//!
//! The files of such a command are not ours, so the command is no part of the traced line. Its
//! databases and clouds are as real as any, so the command is read here, for its dangers alone.

use std::path::Path;

use super::{CONTAINER, Launch, creation_key, of_launch};
use crate::effect::tracer::Tracer;
use crate::event::Dialect;
use crate::line::{self, Invocation, Machine, Redirect, Response};
use crate::program::UNKNOWN;
use crate::program::hazard::{CONTAINER_FLAGS_WITH_VALUE, KnownCommand, SSH_FLAGS_WITH_VALUE};
use crate::text::Words;

/// The programs whose containers run on this machine.
const CONTAINER_ENGINES: Words = Words("docker podman");
/// How the flags start that give a container access to data which outlives it.
const VOLUME_FLAGS: Words = Words("-v --volume --mount");
/// The most containers and machines that are followed one inside another.
const MAX_HOSTS: usize = 3;

/// Records the dangers of the command that `ssh`, `docker exec` or the like runs elsewhere.
pub(super) fn follow(tracer: &mut Tracer, outer: &Launch, command: &KnownCommand) {
    let call = &outer.invocation.call;
    let is_ssh = call.name() == "ssh";
    let valued = if is_ssh { SSH_FLAGS_WITH_VALUE } else { CONTAINER_FLAGS_WITH_VALUE };
    let verb = call.words.iter().position(|word| Some(&word.as_str()) == command.words.last());
    let mut words = &call.words[verb.unwrap_or(0) + 1..];
    let mut host = None;
    while let [word, rest @ ..] = words
        && (word.starts_with('-') || host.is_none())
    {
        if !word.starts_with('-') {
            host = word.rsplit('@').next();
        }
        words = if valued.has(word) { rest.get(1..).unwrap_or_default() } else { rest };
    }
    let Some(host) = host.filter(|_| outer.hosts.len() < MAX_HOSTS) else { return };

    let mut stdin = outer.input(tracer);
    let script = match words {
        // With no command, `ssh` gives its input to a shell.
        [] if is_ssh => stdin.take().unwrap_or_default(),
        _ if is_ssh => words.join(" "),
        _ => words.iter().map(|it| format!("'{}' ", it.replace('\'', r"'\''"))).collect(),
    };
    let mut hosts = [outer.hosts, &[host.to_owned()]].concat();
    // Only the wrapper's own flags can name a host or cluster, so the inner command is cut off.
    let own = crate::program::Call::of(&call.words[..call.words.len() - words.len()]);
    hosts.extend(own.places().into_iter().map(Into::into));
    let is_remote = outer.is_remote || !CONTAINER_ENGINES.has(call.name());
    let earlier_dangers = tracer.dangers.len();
    let mut machine = OtherMachine { tracer, hosts, is_remote, stdin };
    line::read(&script, Dialect::Bash, UNKNOWN.to_string().as_ref(), None, &mut machine);

    match command.words[1..] {
        _ if is_remote => {}
        ["exec"] | ["container", "exec"] => {
            for danger in &mut tracer.dangers[earlier_dangers..] {
                danger.container = Some(host.to_owned());
            }
        }
        ["run"] if !own.typed_args().iter().any(|word| VOLUME_FLAGS.open(word)) => {
            for name in own.typed_values(Words("--name")) {
                tracer.create(creation_key(CONTAINER, name));
            }
        }
        _ => {}
    }
}

/// A machine of whose files nothing is known.
struct OtherMachine<'t, 'w> {
    tracer: &'t mut Tracer<'w>,
    hosts: Vec<String>,
    is_remote: bool,
    /// The input of the command that reaches this machine.
    stdin: Option<String>,
}

impl Machine for OtherMachine<'_, '_> {
    fn run(&mut self, _: usize, invocation: &Invocation, stdin: Option<&str>) -> Response {
        let inherited = self.stdin.as_deref().filter(|_| !invocation.piped_into);
        let exposures = self.tracer.exposures.len();
        let launch = Launch {
            invocation,
            stdin: stdin.or(inherited),
            hosts: &self.hosts,
            is_remote: self.is_remote,
        };
        of_launch(self.tracer, &launch);
        if invocation.captured {
            self.tracer.exposures.truncate(exposures);
        }
        Response::default()
    }

    fn redirect(&mut self, _: usize, _: &Path, _: Redirect) {}

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn is_dir(&self, _: &Path) -> bool {
        false
    }
}
