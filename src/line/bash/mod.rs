//! The front end for bash. This file follows the control flow: lists, pipelines, conditions, loops
//! and subshells.

mod braces;
mod builtins;
mod compare;
mod depth;
mod expand;
mod glob;
mod invoke;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use braces::expand_braces;
use brush_parser::ast::{self, CompoundCommand};
use brush_parser::{ParserOptions, parse_tokens, uncached_tokenize_str};

use super::limits::{self, Limit};
use super::proof::{Exit, Passed, Reached, meet};
use super::{Line, Machine, Problem};
use crate::program::UNKNOWN;

/// A shorter line cannot nest deeply enough to need a larger stack.
const SHORT_BYTES: usize = 256;
const STACK_BYTES: usize = 256 << 20;

/// What work other than copying text counts for, in bytes, against the limit on expansion.
mod cost {
    pub const COMMAND: usize = 64;
    pub const LISTING: usize = 256;
    pub const NAME: usize = 16;
    pub const PARSED_BYTE: usize = 4;
    pub const VARIABLE: usize = 16;
    pub const EXPORTED_VARIABLE: usize = 32;
    pub const WORD: usize = 8;
    /// `read` copies what is left of its input, at one part in this many.
    pub const UNREAD_SHARE: usize = 16;
}

pub fn read(text: &str, dir: &Path, home: Option<&Path>, machine: &mut dyn Machine) -> Line {
    let mut walk = || Shell::new(dir, home, machine).line(text);
    if text.len() < SHORT_BYTES { walk() } else { stacker::grow(STACK_BYTES, walk) }
}

/// What a subshell copies.
#[derive(Clone, Default)]
struct State {
    dir: PathBuf,
    /// Where `popd` goes back to.
    pushed_dirs: Vec<PathBuf>,
    /// An array is kept as its items joined by [`expand::BETWEEN_ITEMS`].
    variables: HashMap<String, Rc<str>>,
    exported: Vec<String>,
    functions: HashMap<String, Rc<ast::FunctionBody>>,
    positional: Vec<String>,
    stdin: Option<Rc<str>>,
    errexit: bool,
    pipefail: bool,
    noglob: bool,
    /// Inside a condition, where `set -e` does not apply.
    tested: bool,
    /// To the right of `||`.
    recovering: bool,
    background: bool,
    captured: bool,
    piped_into: bool,
    parent: Option<usize>,
}

struct Shell<'a> {
    machine: &'a mut dyn Machine,
    options: ParserOptions,
    state: State,
    line: Line,
    /// The ways in which `exit`, `return` and `set -e` have left the current shell or function.
    left: Exit,
    /// The ways in which `continue` and `break` have left a loop's body.
    continued: Reached,
    /// How many folders `**` has entered.
    deep_folders: usize,
    depth: usize,
    expanded: usize,
}

/// The parser panics on a number too large for it, which is only one more way not to parse.
fn parsed<T, E>(parse: impl FnOnce() -> Result<T, E>) -> Option<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(parse)).ok()?.ok()
}

impl<'a> Shell<'a> {
    fn new(dir: &Path, home: Option<&Path>, machine: &'a mut dyn Machine) -> Self {
        let home = home.map(|home| ("HOME".to_owned(), home.to_string_lossy().into()));
        let state =
            State { dir: dir.into(), variables: home.into_iter().collect(), ..State::default() };
        let (options, line, left) = Default::default();
        Self {
            machine,
            options,
            state,
            line,
            left,
            continued: None,
            deep_folders: 0,
            depth: 0,
            expanded: 0,
        }
    }

    fn line(mut self, command: &str) -> Line {
        if command.len() > limits::COMMAND_BYTES {
            self.exceed(Limit::Size);
        }
        let exit = self.subshell(|shell| shell.script(command, &Passed::default()));
        self.line.proven_by_success = exit.success.unwrap_or_default();
        self.line
    }

    fn exceed(&mut self, limit: Limit) {
        if !self.halted() {
            self.line.problem = Some(Problem::Past(limit));
        }
    }

    fn halted(&self) -> bool {
        matches!(self.line.problem, Some(Problem::Past(_)))
    }

    /// Counts produced text against the limit, and says whether to go on.
    fn spend(&mut self, bytes: usize) -> bool {
        self.expanded += bytes;
        if self.expanded > limits::EXPANDED_BYTES
            || self.line.invocations.len() > limits::INVOCATIONS
        {
            self.exceed(Limit::Expansion);
        }
        !self.halted()
    }

    fn nested(&mut self, body: impl FnOnce(&mut Self) -> Exit) -> Exit {
        if self.depth > limits::NESTING {
            self.exceed(Limit::Nesting);
        }
        if !self.spend(cost::COMMAND) {
            return Exit::default();
        }
        self.depth += 1;
        let exit = body(self);
        self.depth -= 1;
        exit
    }

    fn subshell(&mut self, body: impl FnOnce(&mut Self) -> Exit) -> Exit {
        self.spend(cost::VARIABLE * (self.state.variables.len() + self.state.functions.len()));
        let outer = self.state.clone();
        let exit = self.until_left(body);
        self.state = outer;
        exit
    }

    fn until_left(&mut self, body: impl FnOnce(&mut Self) -> Exit) -> Exit {
        let outer = std::mem::take(&mut self.left);
        let exit = body(self);
        let left = std::mem::replace(&mut self.left, outer);
        Exit { output: exit.output.clone(), ..exit.or(left) }
    }

    fn script(&mut self, text: &str, passed: &Passed) -> Exit {
        let Some(program) = self.parse(text) else { return Exit::either(passed) };
        let items = program.complete_commands.iter().flat_map(|list| &list.0);
        self.nested(|shell| shell.items(items, Some(passed.clone())))
    }

    fn parse(&mut self, text: &str) -> Option<ast::Program> {
        if depth::too_deep_to_tokenize(text) {
            self.exceed(Limit::Nesting);
        }
        if !self.spend(text.len() * cost::PARSED_BYTE) {
            return None;
        }
        let tokens = parsed(|| uncached_tokenize_str(text, &self.options.tokenizer_options()))
            .map(glob::join_qualifiers);
        if depth::too_deep_to_parse(tokens.iter().flatten().map(|token| token.to_str())) {
            self.exceed(Limit::Nesting);
            return None;
        }
        let program = tokens.and_then(|tokens| parsed(|| parse_tokens(&tokens, &self.options)));
        if program.is_none() && self.depth == 0 {
            self.line.problem = Some(Problem::Syntax);
        }
        program
    }

    fn items<'t>(
        &mut self,
        items: impl Iterator<Item = &'t ast::CompoundListItem>,
        reached: Reached,
    ) -> Exit {
        let mut exit = Exit::passes(reached);
        for ast::CompoundListItem(chain, separator) in items {
            let Some(passed) = exit.onward() else { break };
            let next = if matches!(separator, ast::SeparatorOperator::Async) {
                self.subshell(|shell| {
                    shell.state.background = true;
                    shell.chain(chain, &passed)
                });
                Exit { output: None, ..Exit::passes(Some(passed)) }
            } else {
                self.chain(chain, &passed)
            };
            exit = next.following(exit.output);
        }
        exit
    }

    fn list(&mut self, list: &ast::CompoundList, reached: Reached) -> Exit {
        self.nested(|shell| shell.items(list.0.iter(), reached))
    }

    fn chain(&mut self, chain: &ast::AndOrList, passed: &Passed) -> Exit {
        let mut exit = self.link(&chain.first, passed, !chain.additional.is_empty());
        for (position, link) in chain.additional.iter().enumerate() {
            let tested = position + 1 < chain.additional.len();
            match link {
                ast::AndOr::And(pipeline) => {
                    let Some(passed) = exit.success.take() else { continue };
                    let next = self.link(pipeline, &passed, tested).following(exit.output);
                    exit = Exit { failure: meet(exit.failure, next.failure.clone()), ..next };
                }
                ast::AndOr::Or(pipeline) => {
                    let Some(passed) = exit.failure.take() else { continue };
                    let dir = self.state.dir.clone();
                    let recovering = std::mem::replace(&mut self.state.recovering, true);
                    let next = self.link(pipeline, &passed, tested);
                    (self.state.dir, self.state.recovering) = (dir, recovering);
                    exit.success = meet(exit.success, next.success);
                    exit.failure = next.failure;
                }
            }
        }
        exit
    }

    fn link(&mut self, pipeline: &ast::Pipeline, passed: &Passed, tested: bool) -> Exit {
        let outer = self.state.tested;
        self.state.tested |= tested || pipeline.bang;
        let mut exit = self.pipeline(&pipeline.seq, passed);
        if pipeline.bang {
            std::mem::swap(&mut exit.success, &mut exit.failure);
        }
        if self.state.errexit && !self.state.tested {
            self.left.failure = meet(self.left.failure.take(), exit.failure.take());
        }
        self.state.tested = outer;
        exit
    }

    fn pipeline(&mut self, commands: &[ast::Command], passed: &Passed) -> Exit {
        if let [command] = commands {
            return self.command(command, passed);
        }
        let mut exit =
            Exit { output: self.state.stdin.as_deref().map(Into::into), ..Exit::default() };
        let (mut all_passed, mut writers) = (passed.clone(), 0..0);
        for (position, command) in commands.iter().enumerate() {
            let reader = self.line.invocations.len();
            for writer in &mut self.line.invocations[writers] {
                writer.feeds.get_or_insert(reader);
            }
            exit = self.subshell(|shell| {
                shell.state.stdin = exit.output.map(Into::into);
                shell.state.captured |= position + 1 < commands.len();
                shell.state.piped_into |= position > 0;
                shell.command(command, passed)
            });
            writers = reader..self.line.invocations.len();
            all_passed = all_passed.and(exit.success.as_ref().unwrap_or(passed));
        }
        if self.state.pipefail {
            exit = Exit { success: Some(all_passed), failure: Some(passed.clone()), ..exit };
        }
        exit
    }

    fn command(&mut self, command: &ast::Command, passed: &Passed) -> Exit {
        match command {
            _ if !self.spend(cost::COMMAND) => Exit::default(),
            ast::Command::Simple(simple) => self.simple(simple, passed),
            ast::Command::Compound(compound, redirects) => {
                self.group(compound, redirects.as_ref(), passed)
            }
            ast::Command::Function(function) => {
                self.state
                    .functions
                    .insert(function.fname.value.clone(), function.body.clone().into());
                Exit::passes(Some(passed.clone()))
            }
            ast::Command::ExtendedTest(test, _) => {
                compare::exit(self.extended_test(&test.expr, passed), passed)
            }
        }
    }

    fn group(
        &mut self,
        body: &CompoundCommand,
        redirects: Option<&ast::RedirectList>,
        passed: &Passed,
    ) -> Exit {
        let redirects: Vec<_> = redirects.iter().flat_map(|list| &list.0).collect();
        self.redirected(&redirects, passed, |shell| shell.compound(body, passed))
    }

    fn compound(&mut self, compound: &CompoundCommand, passed: &Passed) -> Exit {
        let reached = Some(passed.clone());
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list, reached),
            CompoundCommand::Subshell(group) => {
                self.subshell(|shell| shell.list(&group.list, reached))
            }
            CompoundCommand::IfClause(clause) => self.conditional(clause, reached),
            CompoundCommand::ForClause(clause) => self.for_loop(clause, passed),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.while_loop(clause, passed)
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                self.branch(&clause.body.list, reached).or(Exit::either(passed))
            }
            CompoundCommand::CaseClause(clause) => self.case(clause, passed),
            _ => Exit::either(passed),
        }
    }

    fn condition(&mut self, list: &ast::CompoundList, reached: Reached) -> Exit {
        let outer = std::mem::replace(&mut self.state.tested, true);
        let exit = self.list(list, reached);
        self.state.tested = outer;
        exit
    }

    /// A list that may or may not run: what it changes is unknown afterwards.
    fn branch(&mut self, list: &ast::CompoundList, reached: Reached) -> Exit {
        self.spend(cost::VARIABLE * self.state.variables.len());
        let (dir, variables) = (self.state.dir.clone(), self.state.variables.clone());
        let exit = self.list(list, reached);
        if self.state.dir != dir {
            self.state.dir = if exit.onward().is_some() { UNKNOWN.to_string().into() } else { dir };
        }
        self.state.variables.retain(|name, value| variables.get(name) == Some(value));
        exit
    }

    fn conditional(&mut self, clause: &ast::IfClauseCommand, reached: Reached) -> Exit {
        let others =
            clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
        let (mut exit, mut untaken) = (Exit::default(), reached);
        for (condition, body) in
            std::iter::once((Some(&clause.condition), &clause.then)).chain(others)
        {
            let test = match condition {
                Some(condition) => self.condition(condition, untaken),
                None => Exit::passes(untaken),
            };
            exit = exit.or(self.branch(body, test.success));
            untaken = test.failure;
        }
        exit.or(Exit::passes(untaken))
    }

    fn for_loop(&mut self, clause: &ast::ForClauseCommand, passed: &Passed) -> Exit {
        let values = match &clause.values {
            Some(words) => words.iter().flat_map(|word| self.fields(&word.value, passed)).collect(),
            None => self.state.positional.clone(),
        };
        let mut exit = Exit::passes(Some(passed.clone()));
        for value in values.into_iter().take(limits::ITERATIONS) {
            self.state.variables.insert(clause.variable_name.clone(), value.into());
            exit = self.list(&clause.body.list, exit.onward()).following(exit.output);
            exit.success = meet(exit.success, self.continued.take());
        }
        exit
    }

    /// The body runs once for each known line that `read` takes, and otherwise once.
    fn while_loop(&mut self, clause: &ast::WhileOrUntilClauseCommand, passed: &Passed) -> Exit {
        for _ in 0..limits::ITERATIONS {
            let unread = self.state.stdin.clone();
            let test = self.condition(&clause.0, Some(passed.clone()));
            self.branch(&clause.1.list, test.onward());
            self.continued = None;
            if self.state.stdin == unread || self.state.stdin.as_deref() == Some("") {
                break;
            }
        }
        Exit::either(passed)
    }
}
