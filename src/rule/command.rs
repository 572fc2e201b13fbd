//! Matching commands on their parsed words.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::programs::{self, Program, Style};
use crate::shell::{self, abbreviates, program_name, wildcard};
use crate::text::code_span;

/// With one of these a program only talks.
const HARMLESS: [&str; 3] = ["--help", "--dry-run", "--version"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CommandPattern {
    /// As the author wrote it, less any placeholders at its end.
    pub text: String,
    pub words: Vec<String>,
    /// Matches only a call with no further operand.
    pub bare: bool,
    /// Matches only a call that lacks this flag.
    pub without: Option<String>,
}

impl CommandPattern {
    /// Placeholders such as `<file>` and leading variables are dropped. `None` if no program is left.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches("$ ");
        let is_blank = |word: &String| {
            word.contains(['<', '[', '{', '$', '…'])
                || word == "..."
                || is_placeholder(word)
                || word.contains("path/to")
        };
        let mut open = false;
        let written = shlex::split(text)?;
        let mut words = written.clone();
        words.retain(|word| {
            let inside = open || is_blank(word);
            open = (open || word.starts_with(['<', '['])) && !word.contains(['>', ']']);
            !inside
        });
        let is_cut_short = words.len() < written.len() && written.starts_with(&words);
        let text = if is_cut_short { words.join(" ") } else { text.to_owned() };
        words.drain(..words.iter().take_while(|word| word.contains('=')).count());
        let named = words
            .first()
            .is_some_and(|word| !word.starts_with('-') && !program_name(word).is_empty());
        named.then(|| Self { text, words, ..Self::default() })
    }

    /// Whether the call does what the pattern names.
    pub fn matches(&self, call: &Call) -> bool {
        let may_match = self.words[0].contains(call.program);
        may_match && {
            let wanted = Call::new(&self.words);
            let lacks = self.without.as_ref().is_none_or(|flag| {
                !call.has_flag(flag)
                    && !call.operands.iter().any(|o| o.word == flag.trim_start_matches('-'))
            });
            // `git checkout -- <file>` is no `git checkout <branch>`.
            let is_parted = call.has_separator || self.words.last().is_none_or(|last| last != "--");
            let is_namesake = wanted.is_own_script != call.is_own_script
                && crate::text::listed(SCRIPT_NAMES, call.program);
            call.includes(&wanted)
                && !is_namesake
                && lacks
                && is_parted
                && (!self.bare || call.adds_nothing_to(&wanted))
        }
    }

    /// Like [`Self::matches`], but lenient, as befits a command that must be run: `npx tsc` is
    /// met by `tsc`, and `ruff check .` by `ruff check`.
    pub fn is_met_by(&self, call: &Call) -> bool {
        let mut layers = std::iter::successors(Some(self.words.as_slice()), |words| {
            Some(shell::unwrap(words)?.0)
        });
        layers.any(|words| {
            words.first().is_some_and(|program| program.contains(call.program)) && {
                let mut wanted = Call::new(words);
                wanted.operands.retain(|operand| !operand.word.is_empty());
                wanted
                    .flags
                    .retain(|flag| !matches!(flag.as_str(), "-q" | "--quiet" | "-v" | "--verbose"));
                call.includes(&wanted)
            }
        })
    }
}

/// Usual names for a project's script that the system has too.
const SCRIPT_NAMES: &str = "test install env sync reset watch";

/// `ARGS` or `SCRIPT.py`.
fn is_placeholder(word: &str) -> bool {
    const BLANKS: &str = "ARGS SCRIPT FILE FILES FILEPATH FILENAME NAME PACKAGE PATH COMMAND CMD BRANCH packagename filename";
    !word.contains('=')
        && word.split(['.', '_']).next().is_some_and(|start| crate::text::listed(BLANKS, start))
}

impl fmt::Display for CommandPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.bare { "bare " } else { "" }, code_span(&self.text))?;
        self.without.iter().try_for_each(|flag| write!(f, " without {}", code_span(flag)))
    }
}

/// A command in a form that does not depend on how it was spelled.
pub struct Call<'a> {
    pub program: &'a str,
    flags: Vec<String>,
    operands: Vec<Operand<'a>>,
    has_separator: bool,
    is_own_script: bool,
    spelling: &'static Program,
}

struct Operand<'a> {
    word: &'a str,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Plain,
    /// Follows a flag that may or may not take a value.
    AfterFlag,
    Value,
}

impl<'a> Call<'a> {
    pub fn new(words: &'a [String]) -> Self {
        let (program, first) = match program_name(&words[0]) {
            "docker-compose" => ("docker", Some(Operand { word: "compose", role: Role::Plain })),
            program => (program, None),
        };
        let spelling = programs::lookup(program);
        let has_separator = words.iter().any(|word| word == "--");
        let mut call = Self {
            program,
            flags: Vec::new(),
            operands: first.into_iter().collect(),
            has_separator,
            is_own_script: shell::is_own_script(&words[0]),
            spelling,
        };
        let mut role = Role::Plain;
        for word in words[1..]
            .iter()
            .take(512)
            .filter(|word| *word != "--" && !(program == "cargo" && word.starts_with('+')))
        {
            if role == Role::Value || word.len() < 2 || !word.starts_with('-') {
                call.push_operand(word, std::mem::replace(&mut role, Role::Plain));
            } else if let Some((flag, value)) = word.split_once('=') {
                call.flags.push(flag.to_owned());
                call.push_operand(value, Role::Value);
                role = Role::Plain;
            } else {
                call.push_flag(word);
                let takes_value = call
                    .flags
                    .last()
                    .is_some_and(|flag| crate::text::listed(spelling.valued, flag));
                // After git's subcommand, `-c` and `-C` are that subcommand's own flags.
                let is_global = program == "git"
                    && word.eq_ignore_ascii_case("-c")
                    && call.subcommands().next().is_some();
                role = if takes_value && !is_global { Role::Value } else { Role::AfterFlag };
            }
        }
        call.respell();
        call
    }

    fn push_operand(&mut self, word: &'a str, role: Role) {
        let word = word.strip_prefix("./").unwrap_or(word);
        let word = if word == "." {
            ""
        } else {
            word.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(word)
        };
        self.operands.push(Operand { word, role });
    }

    fn push_flag(&mut self, word: &str) {
        let is_cluster = self.spelling.style != Style::SingleDash
            && word.len() <= 6
            && word[1..].chars().all(|c| c.is_ascii_alphabetic());
        if is_cluster {
            self.flags.extend(word.chars().skip(1).map(|letter| format!("-{letter}")));
        } else {
            self.flags.push(word.to_owned());
        }
    }

    fn respell(&mut self) {
        let Some(first) = self.operands.iter().position(|operand| operand.role != Role::Value)
        else {
            return self.respell_flags("");
        };
        let mut aliases =
            self.spelling.aliases.split(' ').filter_map(|alias| alias.split_once('='));
        if let Some((_, full)) = aliases.find(|(short, _)| *short == self.operands[first].word) {
            self.operands[first].word = full;
        }
        let subcommand = self.operands[first].word;
        // `bun test` is bun's own runner, and `bun run test` is the package's script.
        let script = self
            .operands
            .get(first + 1)
            .filter(|script| (self.program, script.word) != ("bun", "test"));
        if self.spelling.style == Style::Scripts && subcommand == "run" && script.is_some() {
            self.operands.remove(first);
            self.operands[first].role = Role::Plain;
        }
        self.respell_flags(subcommand);
    }

    fn respell_flags(&mut self, subcommand: &str) {
        for group in self.spelling.synonyms.split('|') {
            let group = group.strip_prefix(subcommand).unwrap_or(group).trim_start();
            let Some(main) = group.split(' ').next().filter(|main| main.starts_with('-')) else {
                continue;
            };
            for flag in self
                .flags
                .iter_mut()
                .filter(|flag| group.split(' ').any(|name| abbreviates(flag, name)))
            {
                main.clone_into(flag);
            }
        }
    }

    /// The subcommands and operands, without the values of flags.
    pub fn subcommands(&self) -> impl Iterator<Item = &'a str> {
        self.operands
            .iter()
            .filter(|operand| operand.role != Role::Value)
            .map(|operand| operand.word)
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags
            .iter()
            .any(|given| given == flag || (self.program == "git" && abbreviates(given, flag)))
    }

    /// Whether the program is only asked to talk.
    pub fn is_harmless(&self) -> bool {
        HARMLESS.iter().any(|flag| self.has_flag(flag))
            || self
                .spelling
                .queries
                .split_terminator('|')
                .any(|query| query.split(' ').eq(self.subcommands().take(2)))
            || (self.flags == ["-h"]
                && self.program != "shutdown"
                && self.operands.iter().all(|o| o.role == Role::Plain))
    }

    fn includes(&self, wanted: &Self) -> bool {
        self.program == wanted.program
            && wanted.flags.iter().all(|flag| self.has_flag(flag))
            && (!self.is_harmless() || wanted.is_harmless())
            && self.has_operands(wanted)
    }

    fn has_operands(&self, wanted: &Self) -> bool {
        let same = |wanted: &Operand, given: &Operand| {
            wanted.word == given.word
                || (wanted.word.len() > 1
                    && wanted.word.contains('*')
                    && wildcard(wanted.word, given.word))
        };
        let mut given = self.operands.iter().filter(|operand| operand.role != Role::Value);
        wanted.operands.iter().enumerate().all(|(position, wanted)| {
            // Past two subcommands come names and files, which may stand in any order.
            if wanted.role != Role::Plain || self.spelling.style == Style::Unordered || position > 1
            {
                return self.operands.iter().any(|given| same(wanted, given));
            }
            given
                .find(|given| same(wanted, given) || given.role == Role::Plain)
                .is_some_and(|given| same(wanted, given))
        })
    }

    fn adds_nothing_to(&self, wanted: &Self) -> bool {
        self.operands.len() <= wanted.operands.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_match_on_parsed_words() {
        for (pattern, command, expected) in [
            ("rm -rf", "rm --recursive -f build", true),
            ("rm -rf", "rm -f build", false),
            ("rm -rf /", "rm -rf build", false),
            ("git branch -D", "git branch -d old", false),
            ("git push --force", "git -C api push -fu origin", true),
            ("script/test", "test -f a", false),
            ("script/test", "./script/test a", true),
            ("git push --force", "git push --force-with-lease", false),
            ("git push --force-with-lease", "git push --force", false),
            ("git stash", "git log stash", false),
            ("git stash", "git stash list", false),
            ("black", "black .", true),
            ("git checkout -- <file>", "git checkout -- a.py", true),
            ("git checkout -- <file>", "git checkout main", false),
            ("git add .", "git add ./src", false),
            ("npm run test", "npm t", true),
            ("npm test", "npm run test:changed", false),
            ("npm publish", "npm publish --dry-run", false),
            ("docker compose down -v", "docker-compose -f a.yml down --volumes", true),
            ("make deploy", "make build deploy", true),
            ("deploy --env prod", "deploy --env=prod", true),
            ("pip install <package>", "pip3 install httpx", true),
        ] {
            let words = shlex::split(command).unwrap();
            let matched = CommandPattern::parse(pattern).unwrap().matches(&Call::new(&words));
            assert_eq!(matched, expected, "{pattern} on {command}");
        }
    }
}
