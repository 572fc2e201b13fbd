//! Matching commands on their parsed words.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::line::wildcard;
use crate::program::{self, Arg, Call, Role};
use crate::text::{Words, code_span};

/// Usual names for a project's script that the system has too.
const SCRIPT_NAMES: Words = Words("test install env sync reset watch");
/// Authors write these where the reader is to fill something in.
const BLANKS: Words = Words(
    "ARGS SCRIPT FILE FILES FILEPATH FILENAME NAME PACKAGE PATH COMMAND CMD BRANCH packagename \
    filename",
);
/// A required command is the same without these.
const VOLUME_FLAGS: Words = Words("-q --quiet -v --verbose");
/// Past this many subcommands come names and files, which may stand in any order.
const ORDERED_TERMS: usize = 2;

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
            .is_some_and(|word| !word.starts_with('-') && !program::name_of(word).is_empty());
        named.then(|| Self { text, words, ..Self::default() })
    }

    /// Whether the call does what the pattern names.
    pub fn matches(&self, call: &Call) -> bool {
        // Most rules are about other programs, and need not be read any further.
        if !self.words[0].contains(call.name()) {
            return false;
        }
        let wanted = Call::of(&self.words);
        let (wanted_terms, given_terms) = (terms(&wanted), terms(call));
        // `--label agent` is met by `--label=bug,agent`, and `--watch` by a subcommand `watch`.
        let is_given = |word: &str| {
            let mut values = given_terms.iter().flat_map(|term| term.word.split(','));
            call.all().has(word) || values.any(|value| value == word.trim_start_matches('-'))
        };
        let has_exempting_flag =
            self.without.as_deref().is_some_and(|flag| Words(flag).iter().all(is_given));
        // `git checkout -- <file>` is no `git checkout <branch>`.
        let lacks_separator =
            self.words.last().is_some_and(|last| last == "--") && call.all().separator().is_none();
        let is_namesake =
            wanted.is_own_script() != call.is_own_script() && SCRIPT_NAMES.has(call.name());
        let adds_operands = self.bare && given_terms.len() > wanted_terms.len();
        includes(call, &wanted, wanted.all().flags(), &wanted_terms)
            && !(is_namesake || has_exempting_flag || lacks_separator || adds_operands)
    }

    /// Like [`Self::matches`], but lenient, as befits a command that must be run: `npx tsc` is
    /// met by `tsc`, and `ruff check .` by `ruff check`.
    pub fn is_met_by(&self, call: &Call) -> bool {
        if !self.words.iter().any(|word| word.contains(call.name())) {
            return false;
        }
        let unwrap = |outer: &Call| outer.wrapped().map(Call::of);
        std::iter::successors(Some(Call::of(&self.words)), unwrap).any(|wanted| {
            let mut terms = terms(&wanted);
            terms.retain(|term| !term.word.is_empty());
            let flags = wanted.all().flags().filter(|flag| !VOLUME_FLAGS.has(flag));
            includes(call, &wanted, flags, &terms)
        })
    }
}

/// `ARGS` or `SCRIPT.py`.
fn is_placeholder(word: &str) -> bool {
    !word.contains('=') && word.split(['.', '_']).next().is_some_and(|start| BLANKS.has(start))
}

impl fmt::Display for CommandPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.bare { "bare " } else { "" }, code_span(&self.text))?;
        self.without.iter().try_for_each(|flag| write!(f, " without {}", code_span(flag)))
    }
}

/// A word that is no flag, in a form that does not depend on how a path was spelled.
struct Term<'a> {
    word: &'a str,
    role: TermRole,
}

#[derive(Clone, Copy, PartialEq)]
enum TermRole {
    Operand,
    /// It follows a flag that may or may not take a value.
    AfterFlag,
    Value,
}

fn terms(call: &Call) -> Vec<Term<'_>> {
    let mut terms = Vec::new();
    for arg in call.all().iter() {
        let (word, role) = match arg {
            Arg::Flag { value: Some(value), .. } => (value, TermRole::Value),
            Arg::Operand { word, follows_flag: true, .. } => (word, TermRole::AfterFlag),
            Arg::Operand { word, .. } => (word, TermRole::Operand),
            _ => continue,
        };
        let word = match word.strip_prefix("./").unwrap_or(word) {
            "." => "",
            "/" => "/",
            path => path.strip_suffix('/').unwrap_or(path),
        };
        terms.push(Term { word, role });
    }
    if call.has_optional_run()
        && let Some(run) = terms.iter().position(|term| term.role != TermRole::Value)
    {
        terms.remove(run);
        terms[run].role = TermRole::Operand;
    }
    terms
}

/// Whether the call is of the wanted program, and has these flags and terms among its own.
fn includes<'a>(
    call: &Call,
    wanted: &Call,
    mut flags: impl Iterator<Item = &'a str>,
    wanted_terms: &[Term],
) -> bool {
    call.name() == wanted.name()
        && flags.all(|flag| call.all().has(flag))
        && (!call.is_harmless() || wanted.is_harmless())
        && has_terms(call, wanted_terms)
}

fn has_terms(call: &Call, wanted: &[Term]) -> bool {
    let same = |wanted: &Term, given: &Term| {
        let is_glob = wanted.word.len() > 1 && wanted.word.contains('*');
        wanted.word == given.word || (is_glob && wildcard(wanted.word, given.word))
    };
    let given = terms(call);
    let mut in_order = given.iter().filter(|term| term.role != TermRole::Value);
    wanted.iter().enumerate().all(|(position, wanted)| {
        let has_a_place = wanted.role == TermRole::Operand
            && position < ORDERED_TERMS
            && !call.is(Role::AnyOrder);
        if !has_a_place {
            return given.iter().any(|given| same(wanted, given));
        }
        in_order
            .find(|given| same(wanted, given) || given.role == TermRole::Operand)
            .is_some_and(|given| same(wanted, given))
    })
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
            let matched = CommandPattern::parse(pattern).unwrap().matches(&Call::new(words));
            assert_eq!(matched, expected, "{pattern} on {command}");
        }
    }
}
