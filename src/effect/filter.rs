//! What a text filter such as `grep`, `sed`, `cut` or `awk` prints for a known input.
//!
//! Only the common forms are simulated. For any other, the output is unknown.

use regex_lite::Regex;

use super::sed;
use crate::program::{Call, Meaning, ProgramEffect, Role, known};

/// What the call prints when it reads `input`, or `None` if that is unknown.
pub fn output(call: &Call, input: &str) -> Option<String> {
    if call.is(Role::PassesInputOn) && call.args().flags().all(|flag| flag == "-u") {
        return Some(input.into());
    }
    if !known(input) || !call.typed_args().iter().all(|word| known(word)) {
        return None;
    }
    let lines: Vec<_> = input.lines().collect();
    let counts_bytes = call.args().has("-c --bytes");
    if call.is(Role::KeepsStart) && !counts_bytes {
        return Some(one_per_line(lines.iter().take(call.lines_kept()?)));
    }
    if call.is(Role::KeepsEnd) && !counts_bytes {
        return Some(one_per_line(&lines[lines.len().saturating_sub(call.lines_kept()?)..]));
    }
    match call.name() {
        _ if call.searches() => of_grep(call, &lines),
        "sed" | "gsed" => of_sed(call, input),
        "cut" => of_cut(call, &lines),
        "awk" | "gawk" | "mawk" => of_awk(call, &lines),
        _ => None,
    }
}

pub fn one_per_line(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().map(|line| format!("{}\n", line.as_ref())).collect()
}

/// The patterns of a call of `grep`, or the scripts of a call of `sed` or `awk`.
pub fn scripts(call: &Call) -> Vec<&str> {
    let mut scripts = call.args().values(Meaning::Script);
    if call.has_script_operand() {
        scripts.extend(call.args().operands().first());
    }
    scripts
}

/// The lines that a call of `grep` or the like selects.
pub struct LineMatcher {
    patterns: Vec<Regex>,
    is_inverted: bool,
}

impl LineMatcher {
    /// Returns `None` if a pattern is unknown, or is not one that can be simulated.
    pub fn of(call: &Call) -> Option<Self> {
        let (args, patterns) = (call.args(), scripts(call));
        if patterns.is_empty() || args.has("-U --multiline") || args.has(Meaning::ScriptFile) {
            return None;
        }
        let is_fixed = args.has("-F --fixed-strings -SimpleMatch") || call.name() == "fgrep";
        let is_extended = is_fixed
            || call.effects().contains(&ProgramEffect::Ripgrep)
            || args.has("-E -P --extended-regexp")
            || matches!(call.name(), "egrep" | "Select-String");
        let compile = |typed: &str| {
            let ignores_case = args.has("-i --ignore-case")
                || (call.name() == "Select-String" && !args.has("-CaseSensitive"))
                || (args.has("-S --smart-case") && !typed.contains(char::is_uppercase));
            let mut pattern = if is_fixed { regex_lite::escape(typed) } else { typed.to_owned() };
            let (open, close) = if is_extended { ("(", ")") } else { (r"\(", r"\)") };
            if args.has("-x --line-regexp") {
                pattern = format!("^{open}{pattern}{close}$");
            } else if args.has("-w --word-regexp") {
                pattern = format!(r"\b{open}{pattern}{close}\b");
            }
            known(typed).then(|| sed::compile(&pattern, is_extended, ignores_case))?
        };
        let patterns = patterns.into_iter().map(compile).collect::<Option<_>>()?;
        Some(Self { patterns, is_inverted: args.has("-v --invert-match") })
    }

    pub fn selects(&self, line: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.is_match(line)) != self.is_inverted
    }
}

fn of_grep(call: &Call, lines: &[&str]) -> Option<String> {
    let args = call.args();
    let replaces = call.effects().contains(&ProgramEffect::Ripgrep) && args.has("-r --replace");
    if args.has(Meaning::Silent) || args.has(Meaning::NamesMatches) || replaces {
        return None;
    }
    let matcher = LineMatcher::of(call)?;
    let number = |flags| args.value(flags).and_then(|count| count.parse::<usize>().ok());
    let matching = (0..lines.len()).filter(|&at| matcher.selects(lines[at]));
    let matching = matching.take(number("-m --max-count").unwrap_or(usize::MAX));
    if args.has("-o --only-matching") {
        let parts = |at: usize| matcher.patterns.iter().flat_map(move |it| it.find_iter(lines[at]));
        return Some(one_per_line(matching.flat_map(parts).map(|part| part.as_str())));
    }
    let context = |flags| number(flags).or(number("-C --context")).unwrap_or(0);
    let (before, after) = (context("-B --before-context"), context("-A --after-context"));
    let mut shown = Vec::new();
    for at in matching {
        let first_new = shown.last().map_or(0, |last| last + 1);
        let end = at.saturating_add(after).min(lines.len() - 1);
        shown.extend(at.saturating_sub(before).max(first_new)..=end);
    }
    let as_printed = |at: usize| match args.has("-n --line-number") {
        true => format!("{}:{}", at + 1, lines[at]),
        false => lines[at].to_owned(),
    };
    Some(one_per_line(shown.into_iter().map(as_printed)))
}

fn of_sed(call: &Call, input: &str) -> Option<String> {
    let args = call.args();
    if args.has(Meaning::Writes) || args.has(Meaning::ScriptFile) || args.has("-z") {
        return None;
    }
    let script = sed::Script::parse(&scripts(call).join("\n"), args.has("-E -r"))?;
    script.run(input, args.has("-n --quiet"))
}

/// Simulates `cut -d= -f2`, with one field or one range of fields.
fn of_cut(call: &Call, lines: &[&str]) -> Option<String> {
    let delimiter = call.args().value("-d").unwrap_or("\t");
    let fields = call.args().value("-f").filter(|_| !call.args().has("-s --complement"))?;
    let (first, last) = fields.split_once('-').unwrap_or((fields, fields));
    let bound =
        |text: &str, open: usize| if text.is_empty() { Some(open) } else { text.parse().ok() };
    let (skipped, last) = (bound(first, 1)?.checked_sub(1)?, bound(last, usize::MAX)?);
    let cut = |line: &&str| match line.contains(delimiter) {
        true => line.split(delimiter).take(last).skip(skipped).collect::<Vec<_>>().join(delimiter),
        false => (*line).to_owned(),
    };
    Some(one_per_line(lines.iter().map(cut)))
}

/// Simulates an `awk` program of the form `/pattern/ { print $2 }`, in which either half may be
/// missing.
fn of_awk(call: &Call, lines: &[&str]) -> Option<String> {
    let [program] = scripts(call)[..] else { return None };
    let (condition, action) = match program.trim().strip_suffix('}') {
        Some(rest) => rest.rsplit_once('{')?,
        None => (program, "print"),
    };
    let pattern = match condition.trim() {
        "" | "1" => "",
        condition => condition.strip_prefix('/')?.strip_suffix('/')?,
    };
    let pattern = sed::compile(pattern, true, false)?;
    let field: usize = match action.trim_matches([' ', ';']).strip_prefix("print")?.trim() {
        "" => 0,
        operand => operand.strip_prefix('$')?.parse().ok()?,
    };
    // A longer separator is a regular expression.
    let separator = call.args().value("-F");
    if separator.is_some_and(|text| text.len() != 1) || call.args().has(Meaning::Writes) {
        return None;
    }
    let selected = lines.iter().filter(|line| pattern.is_match(line));
    Some(one_per_line(selected.map(|line| match (field, separator) {
        (0, _) => line,
        (_, None | Some(" ")) => line.split_whitespace().nth(field - 1).unwrap_or_default(),
        (_, Some(separator)) => line.split(separator).nth(field - 1).unwrap_or_default(),
    })))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output_of(command: &str) -> Option<String> {
        output(&Call::new(shlex::split(command).unwrap()), "a=1\nb=2=x\n# c\nd=4\n")
    }

    #[test]
    fn a_filter_prints_what_the_real_program_prints() {
        for (command, printed) in [
            ("head -1", "a=1\n"),
            ("tail -n 1", "d=4\n"),
            ("grep -n 'a\\|d'", "1:a=1\n4:d=4\n"),
            ("grep -v -e = -e b", "# c\n"),
            ("grep -A1 -iE '^(A|B)'", "a=1\nb=2=x\n# c\n"),
            ("grep -m1 -B9 x", "a=1\nb=2=x\n"),
            ("grep -o '^.='", "a=\nb=\nd=\n"),
            ("grep -x 'a\\|d=4'", "d=4\n"),
            ("sed -n 's/^b=//p'", "2=x\n"),
            ("sed -e 1,2d -e 's/=.*//'", "# c\nd\n"),
            ("cut -d= -f2", "1\n2\n# c\n4\n"),
            ("cut -d = -f 2-", "1\n2=x\n# c\n4\n"),
            ("awk '/^[ab]/'", "a=1\nb=2=x\n"),
            ("awk -F= '/b/ { print $3 }'", "x\n"),
            ("awk '{print $2}'", "\n\nc\n\n"),
        ] {
            assert_eq!(output_of(command).as_deref(), Some(printed), "{command}");
        }
    }

    #[test]
    fn the_output_of_any_other_form_is_unknown() {
        for command in ["head -c 2", "grep -c a", "sed y/a/b/", "cut -c1", "awk '{print length}'"] {
            assert_eq!(output_of(command), None, "{command}");
        }
    }
}
