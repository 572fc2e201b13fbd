//! The programs that an output passes through on its way to the agent, and what they let through.

use serde_json::Value;

use crate::effect::filter;
use crate::line::Line;
use crate::program::hazard::{PASSING_ON, PRINTERS};
use crate::program::{Call, Meaning, Role, is_one_unknown};
use crate::text::credential;

/// The calls that an output is piped through, in order.
#[derive(Default)]
pub struct Pipeline<'a>(Vec<&'a Call>);

impl<'a> Pipeline<'a> {
    /// The calls that get the output of the invocation at `step`. Returns `None` if the output ends
    /// in a file, or in a command substitution that is never printed. With no step, the output is a
    /// tool's, and goes straight to the agent.
    pub fn after(line: &'a Line, step: Option<usize>) -> Option<Self> {
        let Some(step) = step else { return Some(Self::default()) };
        let mut calls = Vec::new();
        let mut last = line.invocations.get(step)?;
        while let Some(next) = last.feeds.and_then(|reader| line.invocations.get(reader)) {
            // In `echo $(cat a) | wc`, the pipe is that of `echo`.
            if next.substitution != last.substitution {
                return None;
            }
            calls.push(&next.call);
            last = next;
        }
        let Some(id) = last.substitution else { return (!last.captured).then_some(Self(calls)) };
        let printers = line.invocations.iter().enumerate().filter(|(_, it)| {
            it.word_sources.contains(&id) && prints_arguments(&it.call) && it.substitution.is_none()
        });
        // Text around the value would change what a later filter cuts out.
        let mut onward = printers.filter_map(|(step, printer)| {
            Self::after(line, Some(step)).filter(|onward| {
                onward.0.iter().all(|call| passes_on(call)) || echoes_one_value(&printer.call)
            })
        });
        calls.extend(onward.next()?.0);
        Some(Self(calls))
    }

    /// What reaches the agent of a known text, after `reader` has printed it. Returns `None` if that
    /// cannot be worked out.
    pub fn output(&self, reader: Option<&Call>, mut text: String) -> Option<String> {
        // After a program such as `tr` or `nl`, the values are still there but not in their places.
        let mut has_moved_values = reader.is_some_and(moves_values);
        for call in &self.0 {
            if has_moved_values && !keeps_whole_lines(call) {
                return None;
            }
            has_moved_values |= moves_values(call);
            text = shown_by(call, &text)?;
        }
        Some(text)
    }

    /// Whether a short text that is not known, such as a variable's value, reaches the agent.
    pub fn keeps_all_lines(&self) -> bool {
        self.0.iter().all(|call| keeps_values(call))
    }

    /// Whether a secret is likely to reach the agent, when the lines that hold it are not known.
    pub fn may_keep_secrets(&self) -> bool {
        self.0.iter().all(|call| keeps_values(call) || seeks_secrets(call))
    }
}

/// Whether the call prints its arguments whole, as `echo` does.
pub fn prints_arguments(call: &Call) -> bool {
    // A precision, as in `printf %.4s`, prints only the start of a value.
    let has_precision = |format: &String| {
        let mut conversions = format.split('%').skip(1);
        conversions.any(|it| {
            it.trim_start_matches(|c: char| c == '-' || c.is_ascii_digit()).starts_with('.')
        })
    };
    let is_cut = call.name() == "printf" && call.typed_args().first().is_some_and(has_precision);
    PRINTERS.has(call.name()) && !call.has_flag("-v") && !is_cut
}

/// Whether the call is `echo "$value"`, with no other text.
fn echoes_one_value(call: &Call) -> bool {
    call.name() == "echo" && matches!(call.typed_args(), [word] if is_one_unknown(word))
}

/// What the call reveals of a known text. Sorting or encoding the text hides nothing of it.
pub fn shown_by(call: &Call, text: &str) -> Option<String> {
    match call.name() {
        "jq" => shown_by_jq(call, text),
        _ if passes_on(call) => Some(text.to_owned()),
        _ => filter::output(call, text),
    }
}

/// What `jq` prints for a filter that is a plain path, such as `.`, `.auth.token` or `.keys[0]["id"]`.
fn shown_by_jq(call: &Call, text: &str) -> Option<String> {
    let path = call.args().operands().first().copied().unwrap_or(".");
    let is_plain = |c: char| c.is_alphanumeric() || "._-[]\"".contains(c);
    if !path.starts_with('.') || !path.chars().all(is_plain) || path.contains("[]") {
        return None;
    }
    let keys = path.split(['.', '[', ']', '"']).filter(|key| !key.is_empty());
    let pointer: String = keys.flat_map(|key| ["/", key]).collect();
    match serde_json::from_str::<Value>(text).ok()?.pointer(&pointer)? {
        Value::String(value) if call.has_flag("-r --raw-output") => Some(format!("{value}\n")),
        value => serde_json::to_string_pretty(value).ok(),
    }
}

/// Whether the call passes on its input in a form that is not simulated.
fn moves_values(call: &Call) -> bool {
    passes_on(call) && !(call.is(Role::PassesInputOn) && call.args().flags().next().is_none())
}

/// Whether the call prints each line whole or not at all.
fn keeps_whole_lines(call: &Call) -> bool {
    passes_on(call) || call.searches() || call.is(Role::KeepsStart) || call.is(Role::KeepsEnd)
}

fn passes_on(call: &Call) -> bool {
    match call.name() {
        "jq" | "yq" => call.args().operands().first().is_none_or(|filter| *filter == "."),
        // With no command, `xargs` echoes its input.
        "xargs" => call.typed_args().is_empty(),
        "diff" => !call.args().has("-q --brief"),
        name => PASSING_ON.has(name) && !call.has_flag("-o --output"),
    }
}

/// Whether the call passes on the values in the first lines of its input.
fn keeps_values(call: &Call) -> bool {
    const SAMPLE: &str = "NAME=value\n";
    let is_excerpt = call.is(Role::KeepsStart) || call.is(Role::KeepsEnd);
    let is_by_number = || filter::scripts(call).iter().all(|it| it.starts_with(char::is_numeric));
    match call.name() {
        _ if is_excerpt => call.lines_kept().is_some(),
        "sed" => call.args().has("-n") && is_by_number(),
        "cut" => filter::output(call, SAMPLE).is_some_and(|it| it.starts_with("value")),
        _ => passes_on(call),
    }
}

/// Whether the call is a search that selects the lines of secrets, or drops only comments and empty
/// lines.
fn seeks_secrets(call: &Call) -> bool {
    let (args, patterns) = (call.args(), filter::scripts(call));
    let shows_lines = call.searches()
        && !args.has(Meaning::Silent)
        && !args.has(Meaning::NamesMatches)
        && !args.has("-o --only-matching");
    if args.has("-v") {
        shows_lines && patterns.iter().all(|pattern| !pattern.contains(char::is_alphabetic))
    } else {
        shows_lines && patterns.iter().any(|pattern| credential::is_sought_by(pattern))
    }
}
