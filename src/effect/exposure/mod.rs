//! Secrets that a call would show to the agent, and so send to its model and keep in its transcript.

mod files;
mod pipeline;

use std::path::PathBuf;

pub(super) use files::of_search_tool;
use pipeline::{Pipeline, prints_arguments};

use super::Act;
use super::tracer::Tracer;
use crate::line::{Invocation, Line};
use crate::program::hazard::PASSING_ON;
use crate::program::{Call, ProgramEffect, secret_variable_in, variables_in};
use crate::repo::World;
use crate::text::{Words, credential};

/// A query for a field with one of these endings selects the secret itself.
const SECRET_FIELDS: Words =
    Words("value token key keys password passwords string credentials secret parameter parameters");

/// A secret that a call would show to the agent.
#[derive(Debug)]
pub struct Exposure {
    /// The index of the invocation whose output holds the secret, if there is one.
    pub step: Option<usize>,
    pub what: Exposed,
}

/// Where an exposed secret comes from.
#[derive(Debug)]
pub enum Exposed {
    /// A private key, a credentials file or a file of personal settings.
    File(PathBuf),
    /// The value of the variable with this name.
    Variable(String),
    /// Every variable of the environment, or each whose name suggests a secret.
    Environment,
    /// The output of this command, whose job is to print a secret.
    Output(String),
}

/// Whether a command that can print a secret is told to print the secret, and not only some other
/// field, such as its name.
pub(super) fn selects_secret(call: &Call) -> bool {
    if let Some(query) = call.typed_values(Words("--query")).pop() {
        // A filter in brackets picks items, and prints nothing of them.
        let fields = query.rsplit(']').next().unwrap_or(query).to_lowercase();
        let is_secret = |field: &str| SECRET_FIELDS.iter().any(|ending| field.ends_with(ending));
        return fields.is_empty() || fields.split(|c: char| !c.is_alphabetic()).any(is_secret);
    }
    match call.typed_values(Words("-o --output")).pop() {
        Some("none" | "name" | "wide") => false,
        Some(format) if format.contains('=') => format.contains(".data"),
        _ => true,
    }
}

/// Notes a secret variable in the input of a program that prints its input, as in `cat <<EOF`.
pub(super) fn of_input(tracer: &mut Tracer, invocation: &Invocation, stdin: Option<&str>) {
    if !invocation.piped_into
        && let Some(name) = stdin.and_then(secret_variable_in)
        && PASSING_ON.has(invocation.call.name())
    {
        tracer.expose(Exposed::Variable(name.to_owned()));
    }
}

/// Adds the files and variables that the line shows, and drops every exposure whose output does not
/// reach the agent.
pub(super) fn complete(tracer: &mut Tracer, line: &Line) {
    let mut found = std::mem::take(&mut tracer.exposures);
    let is_secret =
        |name: &str| credential::is_secret_name(name) || holds_password(tracer, line, name);
    for (step, invocation) in line.invocations.iter().enumerate() {
        let is_wrapper = line.invocations.get(step + 1).is_some_and(|it| it.parent == Some(step));
        if !is_wrapper && let Some(what) = printed_by(invocation, is_secret) {
            found.push(Exposure { step: Some(step), what });
        }
    }
    found.retain(|exposure| {
        Pipeline::after(line, exposure.step).is_some_and(|pipeline| match exposure.what {
            Exposed::Variable(_) => pipeline.keeps_all_lines(),
            // The shell may have secrets that the hook lacks, so finding none proves nothing.
            Exposed::Environment => {
                pipeline.may_keep_secrets() || shows_secret_variable(tracer, line, &pipeline)
            }
            _ => pipeline.may_keep_secrets(),
        })
    });
    found.extend(files::of_line(tracer, line));
    tracer.exposures = found;
}

/// Whether the value of a variable that holds a secret gets through the pipeline, as it may with
/// `env | grep SHOP`.
fn shows_secret_variable(tracer: &Tracer, line: &Line, pipeline: &Pipeline) -> bool {
    let listing = known_variables(tracer, line);
    let Some(output) = pipeline.output(None, listing.clone()) else { return false };
    listing.lines().flat_map(credential::values_on).any(|value| output.contains(value))
}

/// The variables that the line inherits or loads with `source`, as lines of `NAME=value`.
fn known_variables(tracer: &Tracer, line: &Line) -> String {
    let sourced = tracer.effects.iter().filter_map(|effect| {
        let Act::Read { path, .. } = &effect.act else { return None };
        let reader = &line.invocations.get(effect.step?)?.call;
        reader.effects().contains(&ProgramEffect::Source).then(|| tracer.text(path))?
    });
    let inherited = tracer.world.environment().or_else(|| printed_in_replay(tracer.world));
    inherited.into_iter().chain(sourced).collect::<Vec<_>>().join("\n")
}

/// Whether the variable is known to hold a secret although its name does not say so, as a database's
/// address with a password does.
fn holds_password(tracer: &Tracer, line: &Line, name: &str) -> bool {
    let setting = format!("{name}=");
    let listing = known_variables(tracer, line);
    let latest = listing.lines().rfind(|it| it.trim_start_matches("export ").starts_with(&setting));
    latest.is_some_and(|it| !credential::values_on(it).is_empty())
}

/// What the call printed, if it is being replayed. A transcript that was shared has a mask where a
/// secret stood, and the mask is given a value that looks like a secret again.
fn printed_in_replay(world: &World) -> Option<String> {
    const MASK: &str = "REDACTED";
    const MADE_UP_SECRET: &str = "w8Kq2mZx5Tn7Vb3R";
    Some(world.printed()?.replace(MASK, MADE_UP_SECRET))
}

/// The variables that the invocation prints, as `env` or `echo $API_KEY` does.
fn printed_by(invocation: &Invocation, is_secret: impl Fn(&str) -> bool) -> Option<Exposed> {
    let call = &invocation.call;
    let args = call.typed_args();
    let name = match call.name() {
        "env" | "printenv" | "set" | "export" if args.is_empty() => {
            return Some(Exposed::Environment);
        }
        "export" | "declare" if args == ["-p"] || args == ["-x"] => {
            return Some(Exposed::Environment);
        }
        "printenv" => args.iter().map(String::as_str).find(|name| is_secret(name))?,
        _ if prints_arguments(call) => {
            args.iter().flat_map(|word| variables_in(word)).find(|name| is_secret(name))?
        }
        _ => return None,
    };
    Some(Exposed::Variable(name.to_owned()))
}
