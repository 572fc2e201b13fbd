//! What a wrapper, a shell or `xargs` goes on to run.

use super::limits::{EXPANDED_BYTES, ITERATIONS};
use super::{Child, Invocation};
use crate::event::Dialect;
use crate::program::{Call, Meaning, UNKNOWN, Wraps};

/// Variables that the invocation sets on the way are added to `env`.
pub fn children(
    invocation: &Invocation,
    stdin: Option<&str>,
    env: &mut Vec<(String, String)>,
) -> Vec<Child> {
    let (call, dir) = (&invocation.call, &invocation.dir);
    match call.wraps() {
        Some(Wraps::PerInput) => {
            let commands = per_input(call, stdin).into_iter();
            commands.map(|words| Child::Words { words, dir: dir.clone() }).collect()
        }
        Some(Wraps::Shell) => script(invocation, stdin).into_iter().collect(),
        _ => {
            let Some(mut words) = call.wrapped() else { return Vec::new() };
            while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
                env.push((name.to_owned(), value.to_owned()));
                words = &words[1..];
            }
            let dir = call.leading().value(Meaning::Folder).map_or(dir.clone(), |to| dir.join(to));
            vec![Child::Words { words: words.to_vec(), dir }]
        }
    }
}

fn script(invocation: &Invocation, stdin: Option<&str>) -> Option<Child> {
    let (flags, operands) = (invocation.call.leading(), invocation.call.rest());
    let dir = invocation.dir.clone();
    let (text, args) = match operands {
        _ if flags.has(Meaning::Inert) => return None,
        [text, rest @ ..] if flags.has("-c") => (text.as_str(), rest.get(1..).unwrap_or_default()),
        [_, ..] if !flags.has("-s") => {
            return Some(Child::Words { words: script_file(operands), dir });
        }
        _ => (stdin?, operands),
    };
    let errexit = if flags.has("-e") { "set -e;" } else { "" };
    let options: String =
        flags.values("-o").iter().map(|option| format!("set -o {option};")).collect();
    let text = format!("{errexit}{options}{text}");
    Some(Child::Script { dialect: Dialect::Bash, text, args: args.to_vec(), dir })
}

/// `bash deploy.sh` runs `./deploy.sh`, and not a program of that name on PATH.
fn script_file(operands: &[String]) -> Vec<String> {
    let mut words = operands.to_vec();
    if !words[0].contains('/') {
        words[0].insert_str(0, "./");
    }
    words
}

fn per_input(call: &Call, stdin: Option<&str>) -> Vec<Vec<String>> {
    let (flags, command) = (call.leading(), call.rest());
    let unknown = UNKNOWN.to_string();
    let input = if flags.has("-a") { &unknown } else { stdin.unwrap_or(&unknown) };
    let placeholder = flags.value("-I -i --replace").or(flags.has("-i --replace").then_some("{}"));
    // Known output always has one name on a line, even where the real output is NUL-separated.
    let by_line = placeholder.is_some() || flags.has("-0 --null -d --delimiter");
    let items: Vec<_> =
        if by_line { input.lines().collect() } else { input.split_whitespace().collect() };
    let size: usize = command.iter().map(String::len).sum();
    match placeholder {
        _ if items.is_empty() || command.is_empty() => Vec::new(),
        Some(mark) if mark.is_empty() || size * input.len() > EXPANDED_BYTES => {
            vec![command.to_vec()]
        }
        Some(mark) => {
            let filled =
                |item: &&str| command.iter().map(|word| word.replace(mark, item)).collect();
            items.iter().take(ITERATIONS).map(filled).collect()
        }
        None => vec![command.iter().cloned().chain(items.into_iter().map(Into::into)).collect()],
    }
}
