//! Simulates the common `sed` commands, `s`, `d`, `a` and `p`, to work out what a script prints or
//! what it leaves in a file.

use regex_lite::{Regex, RegexBuilder};

/// A text of this size or more is not simulated.
const MAX_TEXT_BYTES: usize = 1 << 18;
/// A script of this size or more is not simulated.
const MAX_SCRIPT_BYTES: usize = 1024;
/// The most memory that one compiled regular expression may take.
const MAX_REGEX_BYTES: usize = 1 << 12;
/// The most matches that `s///g` replaces in one line.
const MAX_REPLACEMENTS_PER_LINE: usize = 64;
/// A replacement can refer to the groups `\1` to `\9`.
const LAST_GROUP: usize = 9;

/// A parsed `sed` script.
pub struct Script {
    commands: Vec<Command>,
}

/// One command of a script, and the lines that it applies to.
struct Command {
    first: Option<Address>,
    last: Option<Address>,
    operation: Operation,
}

/// A `sed` address, which selects lines by number or by pattern.
enum Address {
    Line(usize),
    LastLine,
    Matching(Regex),
}

enum Operation {
    Delete,
    Print,
    Append(String),
    Substitute { regex: Regex, with: String, count: usize, prints: bool },
}

/// A line of the input, as the commands so far have left it.
struct InputLine {
    text: String,
    /// The line's number, counted from 1.
    number: usize,
    is_last: bool,
}

impl Script {
    /// Returns `None` if the script uses a command that is not simulated, or is too long.
    pub fn parse(script: &str, extended: bool) -> Option<Self> {
        let mut rest = script.trim();
        if rest.len() >= MAX_SCRIPT_BYTES {
            return None;
        }
        let mut commands = Vec::new();
        while !rest.is_empty() {
            commands.push(command(&mut rest, extended)?);
            rest = rest.trim_start_matches([';', ' ', '\n']);
        }
        Some(Self { commands })
    }

    /// What the script prints for this text. With `is_quiet`, which is `sed -n`, that is only what
    /// the script prints itself. Returns `None` if the text or the output is too long.
    pub fn run(&self, text: &str, is_quiet: bool) -> Option<String> {
        if text.len() >= MAX_TEXT_BYTES {
            return None;
        }
        let line_count = text.lines().count();
        let mut is_in_range = vec![false; self.commands.len()];
        let mut output = String::new();
        for (text, number) in text.lines().zip(1..) {
            let mut line = InputLine { text: text.into(), number, is_last: number == line_count };
            let mut appended = String::new();
            let mut is_printed = !is_quiet;
            for (command, is_in_range) in self.commands.iter().zip(&mut is_in_range) {
                if !command.selects(&line, is_in_range) {
                    continue;
                }
                match &command.operation {
                    Operation::Delete => {
                        is_printed = false;
                        break;
                    }
                    Operation::Print => output.extend([&line.text, "\n"]),
                    Operation::Append(added) => appended.extend([added, "\n"]),
                    Operation::Substitute { regex, with, count, prints } => {
                        let is_match = *prints && regex.is_match(&line.text);
                        line.text = regex.replacen(&line.text, *count, with).into_owned();
                        if is_match {
                            output.extend([&line.text, "\n"]);
                        }
                    }
                }
                if output.len() + line.text.len() >= MAX_TEXT_BYTES {
                    return None;
                }
            }
            if is_printed {
                output.extend([&line.text, "\n"]);
            }
            output += &appended;
        }
        Some(output)
    }
}

impl Command {
    /// Whether the command applies to the line. `is_in_range` carries an open range from one line
    /// to the next.
    fn selects(&self, line: &InputLine, is_in_range: &mut bool) -> bool {
        let is_selected = *is_in_range || self.first.as_ref().is_none_or(|first| first.is_at(line));
        // A pattern ends a range only on a later line than the one that opened it.
        let goes_on = |last: &Address| match last {
            Address::Line(number) => line.number < *number,
            _ => !*is_in_range || !last.is_at(line),
        };
        *is_in_range = is_selected && self.last.as_ref().is_some_and(goes_on);
        is_selected
    }
}

impl Address {
    fn is_at(&self, line: &InputLine) -> bool {
        match self {
            Self::Line(number) => *number == line.number,
            Self::LastLine => line.is_last,
            Self::Matching(regex) => regex.is_match(&line.text),
        }
    }
}

/// Parses the command that `rest` starts with.
fn command(rest: &mut &str, extended: bool) -> Option<Command> {
    let first = address(rest, extended)?;
    let mut last = None;
    if let Some(tail) = rest.strip_prefix(',') {
        *rest = tail;
        last = address(rest, extended)?;
    }
    let (letter, tail) = rest.trim_start().split_at_checked(1)?;
    *rest = tail;
    let operation = match letter {
        "d" => Operation::Delete,
        "p" => Operation::Print,
        "a" => Operation::Append(std::mem::take(rest).trim_start_matches(['\\', ' ', '\n']).into()),
        "s" => substitution(rest, extended)?,
        _ => return None,
    };
    Some(Command { first, last, operation })
}

/// Parses the `/pattern/replacement/flags` that follows an `s`.
fn substitution(rest: &mut &str, extended: bool) -> Option<Operation> {
    let delimiter = rest.chars().next()?;
    *rest = &rest[delimiter.len_utf8()..];
    let pattern = take_until(rest, delimiter)?;
    let with = take_until(rest, delimiter)?;
    let flags = &rest[..rest.find([';', '\n']).unwrap_or(rest.len())];
    *rest = &rest[flags.len()..];
    let regex = compile(&pattern, extended, flags.contains(['i', 'I']))?;
    let with =
        with.replace('$', "$$").replace('&', "${0}").replace("\\${0}", "&").replace("\\n", "\n");
    let with = (1..=LAST_GROUP)
        .fold(with, |with, group| with.replace(&format!("\\{group}"), &format!("${{{group}}}")));
    let count = if flags.contains('g') { MAX_REPLACEMENTS_PER_LINE } else { 1 };
    Some(Operation::Substitute { regex, with, count, prints: flags.contains('p') })
}

/// Parses an address such as `3`, `$` or `/pattern/`. Returns `Some(None)` if there is no address,
/// and `None` if the address is invalid.
fn address(rest: &mut &str, extended: bool) -> Option<Option<Address>> {
    if let Some(tail) = rest.strip_prefix('/') {
        *rest = tail;
        return Some(Some(Address::Matching(compile(&take_until(rest, '/')?, extended, false)?)));
    }
    if let Some(tail) = rest.strip_prefix('$') {
        *rest = tail;
        return Some(Some(Address::LastLine));
    }
    let (digits, tail) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    *rest = tail;
    Some(digits.parse().ok().map(Address::Line))
}

/// Consumes `rest` through the next unescaped delimiter, and returns the text before the delimiter.
fn take_until(rest: &mut &str, delimiter: char) -> Option<String> {
    let (end, _) = rest.match_indices(delimiter).find(|(at, _)| !rest[..*at].ends_with('\\'))?;
    let piece = rest[..end].replace(&format!("\\{delimiter}"), &delimiter.to_string());
    *rest = &rest[end + delimiter.len_utf8()..];
    Some(piece)
}

/// Compiles a POSIX regular expression, which is basic unless `extended` is set.
pub(super) fn compile(pattern: &str, extended: bool, any_case: bool) -> Option<Regex> {
    // In a basic regular expression these characters are literal unless escaped. `regex_lite` has
    // the opposite rule, so their escaping is swapped.
    let toggled = if extended { "" } else { "(){}|+?" };
    let pattern = toggled.chars().fold(pattern.to_owned(), |pattern, c| {
        pattern.replace(c, &format!("\\{c}")).replace(&format!("\\\\{c}"), &c.to_string())
    });
    RegexBuilder::new(&pattern).case_insensitive(any_case).size_limit(MAX_REGEX_BYTES).build().ok()
}

#[cfg(test)]
mod tests {
    use super::Script;

    fn run(script: &str, is_quiet: bool) -> String {
        Script::parse(script, false).unwrap().run("# A\na\n# B\nc\n", is_quiet).unwrap()
    }

    #[test]
    fn a_range_ends_where_sed_ends_it() {
        for (script, left) in
            [("/^# A/,/^# /d", "c\n"), ("3,1d", "# A\na\nc\n"), ("2,3d", "# A\nc\n")]
        {
            assert_eq!(run(script, false), left, "{script}");
        }
    }

    #[test]
    fn line_numbers_are_those_of_the_input() {
        assert_eq!(run("1d;2d", false), "# B\nc\n");
    }

    #[test]
    fn a_quiet_script_prints_only_what_it_is_told_to() {
        for (script, printed) in [("3,$p", "# B\nc\n"), ("s/^# //p", "A\nB\n"), ("s/a/b/", "")] {
            assert_eq!(run(script, true), printed, "{script}");
        }
    }
}
