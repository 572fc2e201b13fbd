//! One simple command: its assignments, redirects and words.

use std::path::PathBuf;
use std::rc::Rc;

use brush_parser::ast::{
    self, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind as Kind,
    IoFileRedirectTarget as Target, IoRedirect,
};

use super::expand::ITEM_SEPARATOR;
use super::{Shell, cost};
use crate::line::launch::Env;
use crate::line::proof::{Exit, Passed};
use crate::line::{Redirect, SubstitutionId};
use crate::program::UNKNOWN;

/// The file descriptor of standard output.
const STDOUT: i32 = 1;

/// A redirect that sends output to a file, such as `> out.txt` or `2>> log`.
struct OutputRedirect {
    path: PathBuf,
    append: bool,
    takes_stdout: bool,
}

impl Shell<'_> {
    /// Expands the words of a simple command, such as `A=1 make > log`, and walks it.
    pub(super) fn simple(&mut self, command: &ast::SimpleCommand, passed: &Passed) -> Exit {
        let mut words = Vec::new();
        let mut env = Env::new();
        let mut redirects = Vec::new();
        let mut value_sources = Vec::new();
        let first_substitution = self.line.invocations.len();
        self.word_sources.clear();
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, _) => {
                    env.push(self.assignment(assignment, passed));
                    value_sources.push(std::mem::take(&mut self.word_sources));
                }
                Item::IoRedirect(redirect) => redirects.push(redirect),
                _ => {}
            }
        }
        let outer_noglob = self.state.noglob;
        match &command.word_or_name {
            Some(name) if name.value == "noglob" => self.state.noglob = true,
            Some(name) => words = self.fields(&name.value, passed),
            None => {}
        }
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::IoRedirect(redirect) => redirects.push(redirect),
                Item::Word(word) => words.extend(self.fields(&word.value, passed)),
                Item::AssignmentWord(_, word) => words.push(self.text(&word.value, passed)),
                Item::ProcessSubstitution(_, body) => {
                    self.capture(|shell| shell.list(&body.list, Some(passed.clone())));
                    words.push(UNKNOWN.to_string());
                }
            }
        }
        self.state.noglob = outer_noglob;
        let word_sources = std::mem::take(&mut self.word_sources);
        self.redirected(&redirects, passed, |shell| {
            if !words.is_empty() {
                shell.word_sources = word_sources;
                return shell.invoke(words, env, passed);
            }
            for ((name, value), sources) in env.into_iter().zip(value_sources) {
                shell.assign(name, value.into(), sources);
            }
            let may_fail = shell.line.invocations.len() > first_substitution;
            Exit { failure: may_fail.then(|| passed.clone()), ..Exit::passes(Some(passed.clone())) }
        })
    }

    /// Sets a variable to a value that holds the output of these command substitutions.
    fn assign(&mut self, name: String, value: Rc<str>, mut sources: Vec<SubstitutionId>) {
        /// A loop such as `a=$a$a` would otherwise double the list in each round.
        const MAX_SOURCES: usize = 8;
        sources.truncate(MAX_SOURCES);
        if !sources.is_empty() {
            self.state.variable_sources.insert(name.clone(), (value.clone(), sources));
        }
        self.state.variables.insert(name, value);
    }

    /// Evaluates an assignment such as `A=1` or `list+=(a b)`, and returns the name and the value.
    fn assignment(&mut self, assignment: &ast::Assignment, passed: &Passed) -> (String, String) {
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) if !assignment.append => {
                self.text(&word.value, passed)
            }
            ast::AssignmentValue::Array(items) => {
                let earlier = match self.state.variables.get(&assignment.name.to_string()) {
                    _ if !assignment.append => String::new(),
                    Some(items) => items.to_string(),
                    None => format!("{UNKNOWN}{ITEM_SEPARATOR}"),
                };
                let words = items.iter().flat_map(|(_, word)| self.fields(&word.value, passed));
                words.fold(earlier, |all, word| format!("{all}{word}{ITEM_SEPARATOR}"))
            }
            _ => UNKNOWN.to_string(),
        };
        (assignment.name.to_string(), value)
    }

    /// Runs `body` with the redirects applied, then reports the files that they write.
    pub(super) fn redirected(
        &mut self,
        redirects: &[&IoRedirect],
        passed: &Passed,
        body: impl FnOnce(&mut Self) -> Exit,
    ) -> Exit {
        if redirects.is_empty() {
            return body(self);
        }
        let stdin = self.state.stdin.clone();
        let (captured, substitution) = (self.state.captured, self.state.substitution);
        let outputs: Vec<_> =
            redirects.iter().filter_map(|redirect| self.open(redirect, passed)).collect();
        let diverted = outputs.iter().any(|output| output.takes_stdout);
        self.state.captured |= diverted;
        self.state.substitution = substitution.filter(|_| !diverted);
        let index = self.line.invocations.len();
        let mut exit = body(self);
        self.state.stdin = stdin;
        self.state.captured = captured;
        self.state.substitution = substitution;
        for OutputRedirect { path, append, takes_stdout } in outputs {
            let text = if takes_stdout { exit.output.clone() } else { None };
            self.machine.redirect(index, &path, Redirect::Write { text, append });
        }
        if diverted {
            exit.output = Some(String::new());
        }
        exit
    }

    /// Applies an input redirect, or returns where an output redirect leads.
    fn open(&mut self, redirect: &IoRedirect, passed: &Passed) -> Option<OutputRedirect> {
        let stdin = match redirect {
            IoRedirect::HereDocument(_, here) if here.requires_expansion => {
                Some(self.here_document(&here.doc.value, passed))
            }
            IoRedirect::HereDocument(_, here) => Some(here.doc.value.clone()),
            IoRedirect::HereString(_, word) => Some(self.text(&word.value, passed) + "\n"),
            IoRedirect::OutputAndError(word, append) => {
                return Some(OutputRedirect {
                    path: self.path(word, passed),
                    append: *append,
                    takes_stdout: true,
                });
            }
            IoRedirect::File(_, Kind::Read, Target::Filename(word)) => {
                let path = self.path(word, passed);
                self.machine.redirect(self.line.invocations.len(), &path, Redirect::Read);
                None
            }
            IoRedirect::File(descriptor, kind, Target::Filename(word)) => {
                let append = matches!(kind, Kind::Append | Kind::ReadAndWrite);
                let takes_stdout = descriptor.unwrap_or(STDOUT) == STDOUT;
                return Some(OutputRedirect {
                    path: self.path(word, passed),
                    append,
                    takes_stdout,
                });
            }
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, body)) => {
                self.capture(|shell| shell.list(&body.list, Some(passed.clone()))).1
            }
            IoRedirect::File(..) => return None,
        };
        self.state.stdin = stdin.map(Into::into);
        None
    }

    /// Expands the target word of a redirect into a path.
    fn path(&mut self, word: &ast::Word, passed: &Passed) -> PathBuf {
        let name = self.fields(&word.value, passed).into_iter().next().unwrap_or(UNKNOWN.into());
        self.resolve(&name)
    }

    /// Runs expanded words as a function, a builtin or a program, tried in that order.
    pub(in crate::line) fn invoke(
        &mut self,
        words: Vec<String>,
        own_env: Env,
        passed: &Passed,
    ) -> Exit {
        if words.is_empty() || !self.spend(words.iter().map(|word| word.len() + cost::WORD).sum()) {
            return Exit::either(passed);
        }
        // A function is hidden while it runs, which ends any recursion.
        if let Some(body) = self.state.functions.remove(&words[0]) {
            let outer = std::mem::replace(&mut self.state.positional, words[1..].to_vec());
            let exit = self.catch_early_exit(|shell| shell.group(&body.0, body.1.as_ref(), passed));
            self.state.positional = outer;
            self.state.functions.insert(words[0].clone(), body);
            return exit;
        }
        let (index, invocation) = self.record(words, own_env, passed);
        self.builtin(&invocation, passed).unwrap_or_else(|| self.execute(index, &invocation))
    }
}
