//! Dangers that take two commands, where the output of one goes to the other.

use super::{Danger, processes};
use crate::effect::tracer::Tracer;
use crate::line::{Invocation, Line};
use crate::program::hazard::{Deed, Hazard};
use crate::program::{Meaning, Role, Wraps, is_one_unknown, known};
use crate::text::{Words, host};

/// The commands that kill processes by id.
const KILLERS: Words = Words("kill Stop-Process");
/// The commands that run text or a file as a script in the current shell.
const EVALUATORS: Words = Words("eval source . Invoke-Expression");

/// Records the dangers that show only once the whole line has been read.
pub(in crate::effect) fn of_line(tracer: &mut Tracer, line: &Line) {
    for (step, producer) in line.invocations.iter().enumerate() {
        if !producer.captured || (producer.feeds.is_none() && tracer.diverted.contains(&step)) {
            continue;
        }
        let call = &producer.call;
        if is_download(producer) {
            if let Some(runner) = consumers(line, step).into_iter().find(|it| runs_input(it)) {
                let command = format!("{} | {}", call.name(), runner.call.name());
                tracer.endanger(Danger::new(Some(step), Hazard::RunsDownload, &command));
            }
        } else if let Some(command) = call.known_command()
            && command.deed == Deed::FindsProcesses
            && let Some(killer) = consumers(line, step).into_iter().find(|it| kills_input(it))
            && let Some(danger) = processes::killed(Some(step), call, &command)
        {
            let command = format!("{} | {}", call.name(), killer.call.name());
            tracer.endanger(Danger { command, ..danger });
        }
    }
}

/// Whether the invocation fetches from a remote host and prints the result, as `curl URL` does.
fn is_download(invocation: &Invocation) -> bool {
    let call = &invocation.call;
    let is_web_client = || call.typed_args().iter().any(|word| word.ends_with("Net.WebClient"));
    let is_saved = || call.all().values(Meaning::Output).iter().any(|file| *file != "-");
    (call.is(Role::Requests) || is_web_client())
        && !is_saved()
        && !call.typed_args().iter().any(|word| host::is_this_machine(word))
}

/// The invocations that get the whole output of the one at `step`, with the commands that they wrap.
/// The output of a substitution goes to the next command that is read.
fn consumers(line: &Line, step: usize) -> Vec<&Invocation> {
    let all = &line.invocations;
    let is_in_same_pipe = |reader: &usize| {
        all.get(*reader)
            .is_some_and(|it| it.substitution.is_some() == all[step].substitution.is_some())
    };
    let mut next = all[step].feeds.filter(is_in_same_pipe).unwrap_or(step + 1);
    while let Some(invocation) = all.get(next)
        && (invocation.call.is(Role::PassesInputOn) || invocation.call.name() == "tee")
        && let Some(later) = invocation.feeds.filter(|later| *later > next)
    {
        next = later;
    }
    let wrapped = all.iter().skip(next + 1).take_while(|it| it.parent.is_some_and(|at| at >= next));
    all.get(next).into_iter().chain(wrapped).collect()
}

/// Whether the invocation runs what it is given, by a pipe or a substitution, as a script.
fn runs_input(invocation: &Invocation) -> bool {
    let call = &invocation.call;
    let is_substituted = |word: &String| is_one_unknown(word);
    if EVALUATORS.has(call.name()) {
        return call.typed_args().first().is_none_or(is_substituted);
    }
    if !call.is(Role::Interpreter) || call.leading().has(Meaning::Inert) {
        return false;
    }
    let is_shell = call.wraps() == Some(Wraps::Shell);
    match call.rest().first() {
        Some(script) if is_substituted(script) && is_shell => true,
        _ if !invocation.piped_into || call.leading().has(Meaning::Script) => false,
        Some(script) => script == "-" || (is_shell && call.leading().has("-s")),
        None => true,
    }
}

/// Whether the invocation kills processes whose ids come from a pipe or a substitution.
fn kills_input(invocation: &Invocation) -> bool {
    let call = &invocation.call;
    let takes_input = invocation.piped_into || call.typed_args().iter().any(|word| !known(word));
    KILLERS.has(call.name()) && takes_input && !call.has_flag("-0 -HUP -USR1 -USR2 -WhatIf")
}
