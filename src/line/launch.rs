//! Starting a program, in any shell, and whatever that starts in turn.

use super::proof::{Exit, Passed, meet};
use super::shell::{Shell, cost};
use super::{Child, Invocation, wrappers};
use crate::program::Call;

/// Environment variables, as names and values.
pub type Env = Vec<(String, String)>;

impl Shell<'_> {
    /// Adds an invocation to the line, and returns it with its index. `own_env` holds the
    /// assignments in front of the command, as in `CI=1 make`.
    pub fn record(
        &mut self,
        words: Vec<String>,
        own_env: Env,
        passed: &Passed,
    ) -> (usize, Invocation) {
        self.spend(cost::EXPORTED_VARIABLE * self.state.exported.len());
        let exported = self.state.exported.iter();
        let value =
            |name: &String| Some((name.clone(), self.state.variables.get(name)?.to_string()));
        let invocation = Invocation {
            call: Call::new(words),
            env: exported.filter_map(value).chain(own_env).collect(),
            dir: self.state.dir.clone(),
            parent: self.state.parent,
            after: passed.clone(),
            background: self.state.background,
            captured: self.state.captured,
            substitution: self.state.substitution,
            word_sources: std::mem::take(&mut self.word_sources),
            piped_into: self.state.piped_into,
            feeds: None,
        };
        let index = self.line.invocations.len();
        self.line.invocations.push(invocation.clone());
        (index, invocation)
    }

    /// Hands a recorded invocation to the machine, then walks the commands that it starts.
    pub fn execute(&mut self, index: usize, invocation: &Invocation) -> Exit {
        let passed = &invocation.after;
        let stdin = self.state.stdin.clone();
        let response = self.machine.run(index, invocation, stdin.as_deref());
        self.spend(response.output.as_ref().map_or(0, String::len));
        let mut env = invocation.env.clone();
        let mut children = response.children;
        children.extend(wrappers::children(invocation, stdin.as_deref(), &mut env));
        if children.len() == super::limits::ITERATIONS {
            self.machine.note_cut_loop();
        }
        let mut exit = if children.is_empty() {
            Exit { output: response.output, ..Exit::either(passed) }
        } else {
            self.nested(|shell| shell.start(children, index, &env, passed))
        };
        exit.success = exit.success.map(|passed| passed.with(index));
        exit
    }

    /// Walks the commands that the invocation `parent` starts, each in a fresh shell that inherits
    /// only `env` and `HOME` as variables.
    pub fn start(
        &mut self,
        children: Vec<Child>,
        parent: usize,
        env: &Env,
        passed: &Passed,
    ) -> Exit {
        let mut exit = Exit::passes(Some(passed.clone()));
        for child in children {
            let Some(passed) = exit.success.take() else { break };
            let next = self.subshell(|shell| {
                let state = &mut shell.state;
                state.variables.retain(|name, _| name == "HOME");
                state
                    .variables
                    .extend(env.iter().map(|(name, value)| (name.clone(), value.as_str().into())));
                state.exported = env.iter().map(|(name, _)| name.clone()).collect();
                state.functions.clear();
                state.errexit = false;
                state.pipefail = false;
                state.in_condition = false;
                state.parent = Some(parent);
                match child {
                    Child::Words { words, dir } => {
                        state.dir = dir;
                        shell.invoke(words, Env::new(), &passed)
                    }
                    Child::Script { dialect, text, args, dir } => {
                        state.dir = dir;
                        state.positional = args;
                        state.stdin = None;
                        shell.script(dialect, &text, &passed)
                    }
                }
            });
            let failure = meet(exit.failure, next.failure.clone());
            exit = Exit { failure, ..next.following(exit.output) };
        }
        // The parent can fail even if its children pass. It may also succeed when they cannot,
        // because a child may be a placeholder such as `exit 1`.
        Exit {
            success: exit.success.or(Some(passed.clone())),
            failure: Some(passed.clone()),
            ..exit
        }
    }
}
