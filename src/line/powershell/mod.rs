//! The front end for PowerShell. This file follows the control flow.
//!
//! A statement has an [`Exit`], as in bash, and also gives items, which is what a pipe carries here.

mod binding;
mod cmdlets;
mod command;
mod expression;
mod operators;
mod paths;
mod strings;
mod syntax;
mod value;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use poshtree::v2::{Node, NodeKind};

use super::proof::{Exit, Passed, Reached, meet};
use super::shell::{Shell, cost};
use super::{Limit, Problem, limits};
use crate::program::{UNKNOWN, known};
use value::{Item, Value};

pub fn run(shell: &mut Shell, text: &str, passed: &Passed) -> Exit {
    let process_dir = shell.state.dir.clone();
    let (variables, functions, read_files, output) = Default::default();
    let mut session = PowerShell {
        shell,
        variables,
        functions,
        process_dir,
        read_files,
        of_this_file: None,
        passed: passed.clone(),
        output,
        expression_depth: 0,
    };
    Exit { output: None, ..session.script(text, passed) }
}

struct PowerShell<'s, 'a> {
    shell: &'s mut Shell<'a>,
    /// Both by their names in lower case.
    variables: HashMap<String, Value>,
    functions: HashMap<String, Rc<Node>>,
    /// Where .NET looks for a file, whatever `Set-Location` was told.
    process_dir: PathBuf,
    read_files: HashSet<PathBuf>,
    /// In a loop over files, the variables that have been set in this round.
    of_this_file: Option<Vec<String>>,
    /// What has passed at the statement that is being followed.
    passed: Passed,
    /// What the statements of the current block have given so far.
    output: Value,
    expression_depth: usize,
}

impl PowerShell<'_, '_> {
    fn script(&mut self, text: &str, passed: &Passed) -> Exit {
        let Some(script) = self.parse(text) else {
            self.shell.machine.note_unread_code();
            if self.shell.depth == 0 && self.shell.line.problem.is_none() {
                self.shell.line.problem = Some(Problem::Syntax);
            }
            return Exit::either(passed);
        };
        self.statement(&script, passed)
    }

    fn parse(&mut self, text: &str) -> Option<Node> {
        self.shell.spend(text.len() * cost::PARSED_BYTE).then(|| syntax::parse(text))?
    }

    fn statement(&mut self, node: &Node, passed: &Passed) -> Exit {
        if self.shell.depth > limits::NESTING {
            self.shell.exceed(Limit::Nesting);
        }
        if !self.shell.spend(cost::COMMAND) {
            return Exit::default();
        }
        let outer = std::mem::replace(&mut self.passed, passed.clone());
        // A block's statements are no deeper than the block.
        let deeper = usize::from(matches!(node.kind, NodeKind::Script(_)));
        self.shell.depth += deeper;
        let exit = self.follow(node, passed);
        self.shell.depth -= deeper;
        self.passed = outer;
        exit
    }

    fn follow(&mut self, node: &Node, passed: &Passed) -> Exit {
        let reached = Some(passed.clone());
        match &node.kind {
            NodeKind::Script(statements) => self.statements(statements, reached),
            NodeKind::Pipeline(stages) => self.pipeline(stages),
            NodeKind::PipelineChain { .. } => self.chain(node, passed),
            NodeKind::Assignment { target, op, value } => self.assignment(target, op, value),
            NodeKind::If { conditions, blocks, else_block } => {
                self.conditional(conditions, blocks, else_block.as_deref(), reached)
            }
            NodeKind::ForEach { variable, iterable, body } => {
                let items = self.captured(|it| it.value(iterable));
                self.for_each(&variable_name(variable).unwrap_or_default(), items, |it, passed| {
                    it.statement(body, passed)
                })
            }
            NodeKind::Switch { input, cases, .. } => {
                self.captured(|it| it.value(input));
                // The parser gives the patterns and their blocks as one list of statements.
                cases.iter().for_each(|list| {
                    list.for_each_child(&mut |case| {
                        self.branch(reached.clone(), |it, passed| {
                            it.statement(body_of(case), passed)
                        });
                    })
                });
                self.shell.continued = None;
                Exit::either(passed)
            }
            NodeKind::While { .. } | NodeKind::DoWhile { .. } | NodeKind::For { .. } => {
                // Each part is followed once.
                self.branch(reached, |it, passed| {
                    node.for_each_child(&mut |part| drop(it.statement(part, passed)));
                    it.shell.continued = None;
                    Exit::either(passed)
                })
            }
            NodeKind::Try { body, catches, finally_block } => {
                let mut exit = self.statement(body, passed);
                for catch in catches {
                    exit = exit.or(self.branch(reached.clone(), |it, passed| {
                        it.statement(body_of(catch), passed)
                    }));
                }
                finally_block.iter().for_each(|block| drop(self.statement(block, passed)));
                exit
            }
            NodeKind::Flow { keyword, value } => self.leave(keyword, value.as_deref()),
            NodeKind::Labeled { statement, .. } => self.statement(statement, passed),
            NodeKind::Function { name, .. } => {
                self.functions.insert(name.to_lowercase(), Rc::new(node.clone()));
                Exit::passes(reached)
            }
            NodeKind::ParamBlock(_) => Exit::passes(reached),
            _ => self.pipeline(std::slice::from_ref(node)),
        }
    }

    fn statements(&mut self, statements: &[Node], reached: Reached) -> Exit {
        let mut exit = Exit::passes(reached);
        for statement in statements {
            let Some(passed) = exit.onward() else { break };
            exit = self.statement(statement, &passed);
        }
        exit
    }

    /// `&&` and `||`.
    fn chain(&mut self, mut first: &Node, passed: &Passed) -> Exit {
        let mut links = Vec::new();
        while let NodeKind::PipelineChain { left, op, right } = &first.kind {
            links.push((op == "&&", right));
            first = left;
        }
        let mut exit = self.statement(first, passed);
        for (on_success, link) in links.into_iter().rev() {
            exit = match (on_success, exit.success.clone(), exit.failure.clone()) {
                (true, Some(passed), _) => {
                    Exit { success: None, ..exit }.or(self.statement(link, &passed))
                }
                (false, _, failure) => Exit { failure: None, ..exit }
                    .or(self.branch(failure, |it, passed| it.statement(link, passed))),
                _ => exit,
            };
        }
        exit
    }

    fn conditional(
        &mut self,
        conditions: &[Node],
        blocks: &[Node],
        otherwise: Option<&Node>,
        reached: Reached,
    ) -> Exit {
        let (mut exit, mut untaken) = (Exit::default(), reached);
        let mut is_sure = true;
        for (condition, block) in conditions.iter().zip(blocks) {
            let Some(passed) = untaken else { break };
            let test = value::truth(&self.captured(|it| it.value(condition)));
            let taken = test.success.map(|more| passed.clone().and(&more));
            untaken = test.failure.map(|more| passed.clone().and(&more));
            match (&taken, &untaken) {
                (Some(passed), None) if is_sure => return self.statement(block, passed),
                (Some(one), Some(other)) => {
                    is_sure = false;
                    // A test that is not understood may be there to skip this very file.
                    for name in self.of_this_file.iter().flatten().filter(|_| one == other) {
                        self.variables.remove(name);
                    }
                }
                _ => {}
            }
            exit = exit.or(self.branch(taken, |it, passed| it.statement(block, passed)));
        }
        exit.or(match otherwise {
            Some(block) => self.branch(untaken, |it, passed| it.statement(block, passed)),
            None => Exit::passes(untaken),
        })
    }

    /// Something that may or may not run: what it changes is unknown afterwards.
    fn branch(&mut self, reached: Reached, body: impl FnOnce(&mut Self, &Passed) -> Exit) -> Exit {
        let Some(passed) = reached else { return Exit::default() };
        let (dir, variables) = (self.shell.state.dir.clone(), self.copy_of_variables());
        let exit = body(self, &passed);
        if exit.onward().is_none() {
            (self.shell.state.dir, self.variables) = (dir, variables);
            return exit;
        } else if self.shell.state.dir != dir {
            self.shell.state.dir = UNKNOWN.to_string().into();
        }
        self.variables.retain(|name, value| {
            variables.get(name).is_some_and(|old| value::is_same(old, value))
        });
        exit
    }

    fn copy_of_variables(&mut self) -> HashMap<String, Value> {
        self.shell.spend(self.variables.values().flatten().map(Item::size).sum());
        self.variables.clone()
    }

    fn for_each(
        &mut self,
        variable: &str,
        items: Value,
        mut body: impl FnMut(&mut Self, &Passed) -> Exit,
    ) -> Exit {
        let (mut exit, invocations) =
            (Exit::passes(Some(self.passed.clone())), self.shell.line.invocations.len());
        let (outer, is_cut) = (self.variables.remove(variable), items.len() > limits::ITERATIONS);
        let is_choice = items.len() > 1;
        for item in items.into_iter().take(limits::ITERATIONS) {
            let Some(passed) = exit.onward() else { break };
            let names =
                (is_choice && matches!(item, Item::File(_))).then(|| vec![variable.to_owned()]);
            let outer = std::mem::replace(&mut self.of_this_file, names);
            self.variables.insert(variable.to_owned(), vec![item]);
            exit = body(self, &passed);
            self.of_this_file = outer;
            exit.success = meet(exit.success, self.shell.continued.take());
        }
        if is_cut && self.shell.line.invocations.len() > invocations {
            self.shell.machine.note_cut_loop();
        }
        self.variables.extend(outer.map(|value| (variable.to_owned(), value)));
        exit
    }

    /// `exit`, `throw`, `return`, `break` and `continue`.
    fn leave(&mut self, keyword: &str, given: Option<&Node>) -> Exit {
        let (given, passed) =
            (given.map(|node| self.value(node)).unwrap_or_default(), self.passed.clone());
        let code = match keyword {
            "exit" => value::truth(&given),
            "throw" => value::truth(&value::boolean(Some(true))),
            "return" => {
                self.output.extend(given);
                value::truth(&[])
            }
            _ => {
                self.shell.continued = meet(self.shell.continued.take(), Some(passed));
                return Exit::default();
            }
        };
        let with = |more: Reached| more.map(|more| passed.clone().and(&more));
        let left = Exit { success: with(code.failure), failure: with(code.success), output: None };
        self.shell.left = std::mem::take(&mut self.shell.left).or(left);
        Exit::default()
    }

    /// Runs a function's or a block's body, which `return` leaves.
    fn call(&mut self, body: &Node, passed: &Passed) -> Exit {
        let outer = std::mem::take(&mut self.shell.left);
        let exit = self.statement(body_of(body), passed);
        exit.or(std::mem::replace(&mut self.shell.left, outer))
    }

    fn assignment(&mut self, target: &Node, operator: &str, given: &Node) -> Exit {
        let passed = self.passed.clone();
        let (exit, mut given) =
            self.captured(|it| it.with_output(|it| it.statement(given, &passed)));
        let Some(name) = variable_name(target) else { return exit };
        if operator != "=" {
            let old = self.variable(&name);
            given = self.binary(operator.trim_end_matches('='), old, given);
        }
        match name.strip_prefix("env:") {
            Some(name) => self.set_environment(name, value::text(&given)),
            None => {
                self.of_this_file.iter_mut().for_each(|names| names.push(name.clone()));
                self.variables.insert(name, given);
            }
        }
        exit
    }

    /// Windows ignores case in these names, and programs ask for them in capitals.
    fn set_environment(&mut self, name: &str, text: String) {
        let (state, name) = (&mut self.shell.state, name.to_uppercase());
        state.variables.remove(&name);
        if known(&name) && !text.is_empty() {
            state.variables.insert(name.clone(), text.into());
            state.exported.push(name);
        }
    }

    /// Does something whose output the agent does not see.
    fn captured<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.shell.state.captured, true);
        let result = body(self);
        self.shell.state.captured = outer;
        result
    }

    /// Runs statements, and takes the items that they give.
    fn with_output(&mut self, body: impl FnOnce(&mut Self) -> Exit) -> (Exit, Value) {
        let outer = std::mem::take(&mut self.output);
        let exit = body(self);
        (exit, std::mem::replace(&mut self.output, outer))
    }
}

fn body_of(node: &Node) -> &Node {
    match &node.kind {
        NodeKind::ScriptBlockExpression(body)
        | NodeKind::Catch { body }
        | NodeKind::Function { body, .. } => body,
        _ => node,
    }
}

fn variable_name(node: &Node) -> Option<String> {
    match &node.kind {
        NodeKind::Variable(typed) => Some(strings::variable_name(typed)),
        NodeKind::Cast { operand, .. } => variable_name(operand),
        _ => None,
    }
}
