//! The job of each kind of cmdlet.

use super::PowerShell;
use super::binding::Bound;
use super::value::{self, Item, Value, string, unknown};
use crate::line::Child;
use crate::line::proof::Exit;
use crate::program::cmdlet::{Job, Method};
use crate::program::{UNKNOWN, known};

impl PowerShell<'_, '_> {
    pub(super) fn cmdlet(
        &mut self,
        bound: &Bound,
        input: Option<Value>,
        is_piped_on: bool,
    ) -> Exit {
        let (job, passed) = (bound.cmdlet.job, self.passed.clone());
        if bound.get("WhatIf").is_some_and(|given| value::holds(given) == Some(true)) {
            return Exit::passes(Some(passed));
        }
        let files = self.operands(bound, input.as_ref());
        // What is read into a variable is most often shown from there, a few lines at a time.
        let is_captured = self.shell.state.captured;
        self.shell.state.captured &= job != Job::Read || is_piped_on;
        let words = bound
            .words(files.clone())
            .into_iter()
            .map(|word| self.with_forward_slashes(word))
            .collect();
        let (index, invocation) = self.shell.record(words, Vec::new(), &passed);
        let exit = self.shell.execute(index, &invocation);
        (self.shell.state.captured, self.shell.state.piped_into) = (is_captured, false);
        let given = match job {
            Job::ForEach => return self.each(bound, input.unwrap_or_default()),
            Job::Evaluate => return self.evaluate_script(bound, input),
            Job::Other | Job::Search | Job::OnFiles => unknown(),
            Job::PassOn => input.unwrap_or_default(),
            Job::Print => bound.get("InputObject").cloned().or(input).unwrap_or_default(),
            Job::Read => self.read(bound, &files),
            Job::Write | Job::Append | Job::Create => self.write_files(index, bound, input),
            Job::List if bound.get("Attributes Hidden").is_some() => unknown(),
            Job::List if is_captured => self.list(bound, input.as_ref()),
            Job::Locate => self.located(bound, input.as_ref()),
            Job::TestPath => self.test_path(bound, input.as_ref()),
            Job::JoinPath => {
                let parts = bound.parameters.iter().filter(|(name, _)| name.ends_with("Path"));
                string(
                    parts
                        .flat_map(|(_, parts)| parts)
                        .map(Item::text)
                        .collect::<Vec<_>>()
                        .join("/"),
                )
            }
            Job::SplitPath => {
                let files = self.located(bound, input.as_ref());
                self.property(files, if bound.is_on("Leaf") { "Name" } else { "Parent" })
            }
            Job::StartJob => self.start_job(bound),
            Job::Filter => {
                input.into_iter().flatten().flat_map(|item| self.filter(bound, item)).collect()
            }
            Job::Select => self.select(bound, input.unwrap_or_default()),
            Job::CurrentDir => self.variable("pwd"),
            Job::ChangeDir | Job::PushDir | Job::PopDir => self.change_dir(job, files.first()),
            Job::StartProcess => self.start_process(index, bound),
            Job::Silent | Job::Transfer | Job::Rename | Job::List => Vec::new(),
        };
        self.output.extend(given);
        exit
    }

    pub(super) fn call_method(&mut self, method: &Method, arguments: Vec<Value>) -> Value {
        let Some(bound) = Bound::of_method(method, arguments) else { return unknown() };
        let outer = std::mem::replace(&mut self.shell.state.dir, self.process_dir.clone());
        let (_, given) = self.with_output(|it| it.cmdlet(&bound, None, false));
        self.shell.state.dir = outer;
        given
    }

    /// The files that the call has as its operands.
    fn operands(&mut self, bound: &Bound, input: Option<&Value>) -> Vec<String> {
        match bound.cmdlet.job {
            Job::OnFiles | Job::Read | Job::ChangeDir | Job::PushDir => {
                let variable = bound
                    .text("Path")
                    .and_then(|path| Some(path.to_lowercase().strip_prefix("env:")?.to_owned()));
                if let Some(name) = variable.filter(|_| bound.cmdlet.job == Job::OnFiles) {
                    self.set_environment(name.trim_start_matches(['\\', '/']), String::new());
                }
                self.files(bound, input)
            }
            Job::Search => {
                let is_file = |item: &&Item| matches!(item, Item::File(_));
                self.files(
                    bound,
                    Some(&input.into_iter().flatten().filter(is_file).cloned().collect()),
                )
            }
            Job::Transfer | Job::Rename => {
                let mut files = self.files(bound, input);
                let target =
                    bound.get("Destination NewName").and_then(|given| self.names(given).pop());
                let beside = files
                    .first()
                    .and_then(|first| first.rsplit_once('/'))
                    .filter(|_| bound.cmdlet.job == Job::Rename);
                let target = match (beside, target) {
                    (Some((folder, _)), Some(name)) if !name.contains('/') => {
                        format!("{folder}/{name}")
                    }
                    (_, target) => target.unwrap_or(".".into()),
                };
                // A block gives each file its own new name.
                let is_computed = matches!(
                    bound.get("Destination NewName").map(Vec::as_slice),
                    Some([Item::Block(..)])
                );
                files.extend(
                    (!files.is_empty()).then(|| if is_computed { UNKNOWN.into() } else { target }),
                );
                files
            }
            _ => Vec::new(),
        }
    }

    fn located(&mut self, bound: &Bound, input: Option<&Value>) -> Value {
        self.files(bound, input).iter().map(|name| self.file(name)).collect()
    }

    fn test_path(&mut self, bound: &Bound, input: Option<&Value>) -> Value {
        let names = self.files(bound, input);
        let exists = |name: &String| self.shell.machine.surely_exists(&self.path(name));
        let is_sure =
            bound.get("PathType").is_none() && matches!(&names[..], [name] if exists(name));
        value::boolean(is_sure.then_some(true))
    }

    fn read(&mut self, bound: &Bound, files: &[String]) -> Value {
        let paths: Vec<_> = files.iter().map(|name| self.path(name)).collect();
        self.read_files.extend(paths.clone());
        let is_whole = !paths.is_empty() && bound.get("TotalCount Tail Head First Last").is_none();
        if is_whole { paths.into_iter().map(Item::Contents).collect() } else { unknown() }
    }

    fn write_files(&mut self, index: usize, bound: &Bound, input: Option<Value>) -> Value {
        let (job, kind) =
            (bound.cmdlet.job, bound.text("ItemType").unwrap_or_default().to_lowercase());
        // The pipe brings the files only to a cmdlet that is told of none.
        let names_file = bound.get("Path FilePath LiteralPath").is_some();
        let mut files =
            self.files(bound, input.as_ref().filter(|_| bound.get("Variable").is_none()));
        if let Some(name) = bound.text("Name") {
            files = vec![format!("{}/{name}", files.first().map_or(".", String::as_str))];
        }
        let items = bound
            .get("Value InputObject")
            .cloned()
            .or(input.filter(|_| names_file))
            .unwrap_or_default();
        for name in files.iter().filter(|_| !"directory".starts_with(&kind) || kind.is_empty()) {
            // Without `-Force`, a file that exists is left alone.
            let only_creates =
                (job == Job::Create && !bound.is_on("Force")) || bound.is_on("NoClobber");
            if !(only_creates && self.shell.machine.surely_exists(&self.path(name))) {
                self.write(index, name, &items, job == Job::Append || bound.is_on("Append"));
            }
        }
        if bound.cmdlet.name() == "Tee-Object" { items } else { Vec::new() }
    }

    /// An item of which it is unknown whether it passes comes out unknown.
    fn filter(&mut self, bound: &Bound, item: Item) -> Value {
        let is_many_lines = matches!(&item, Item::Contents(_)) || item.text().contains('\n');
        let test = match bound.get("Property FilterScript").map(Vec::as_slice) {
            Some([Item::Block(block, _)]) => {
                let call = |it: &mut Self| {
                    it.for_each("_", vec![item.clone()], |it, passed| it.call(block, passed))
                };
                self.captured(|it| it.with_output(call)).1
            }
            Some([name]) => {
                let property = self.property(vec![item.clone()], &name.text());
                let operator =
                    bound.parameters.iter().find(|(name, _)| name.starts_with(char::is_lowercase));
                match (operator, bound.get("Value")) {
                    (Some((operator, _)), Some(other)) => {
                        self.binary(&format!("-{operator}"), property, other.clone())
                    }
                    _ if bound.is_on("Not") => unknown(),
                    _ => property,
                }
            }
            _ => unknown(),
        };
        match value::holds(&test).filter(|_| !is_many_lines) {
            Some(holds) => Vec::from_iter(holds.then_some(item)),
            None => unknown(),
        }
    }

    fn each(&mut self, bound: &Bound, items: Value) -> Exit {
        match bound.get("Process Parallel").and_then(|given| given.last()) {
            Some(Item::Block(block, _)) => {
                self.for_each("_", items, |it, passed| it.call(block, passed))
            }
            name => {
                let given = self.property(items, &name.map(Item::text).unwrap_or_default());
                self.output.extend(given);
                Exit::either(&self.passed)
            }
        }
    }

    /// Which items come first is not followed, since they may have been sorted.
    fn select(&self, bound: &Bound, items: Value) -> Value {
        match bound.text("ExpandProperty") {
            _ if bound.get("First Last Skip SkipLast Index Property").is_some() => unknown(),
            Some(name) => self.property(items, &name),
            None => items,
        }
    }

    fn change_dir(&mut self, job: Job, name: Option<&String>) -> Value {
        let target = match name {
            _ if job == Job::PopDir => self.shell.state.pushed_dirs.pop(),
            Some(name) if name != "-" => Some(self.path(name)),
            None if job == Job::PushDir => Some(self.shell.state.dir.clone()),
            _ => None,
        };
        let old = std::mem::replace(
            &mut self.shell.state.dir,
            target.unwrap_or(UNKNOWN.to_string().into()),
        );
        self.shell.state.pushed_dirs.extend((job == Job::PushDir).then_some(old));
        Vec::new()
    }

    fn evaluate_script(&mut self, bound: &Bound, input: Option<Value>) -> Exit {
        let passed = self.passed.clone();
        match &bound.get("Command Expression ScriptBlock").cloned().or(input).unwrap_or_default()[..]
        {
            [Item::Block(block, _)] => self.call(block, &passed),
            [Item::Text(text)] if known(text) => self.script(text, &passed),
            _ => Exit::either(&passed),
        }
    }

    fn start_job(&mut self, bound: &Bound) -> Value {
        let outer = std::mem::replace(&mut self.shell.state.background, true);
        let reached = Some(self.passed.clone());
        self.captured(|it| it.branch(reached, |it, _| it.evaluate_script(bound, None)));
        self.shell.state.background = outer;
        unknown()
    }

    /// The line is not told how the process ends, even if it waits.
    fn start_process(&mut self, index: usize, bound: &Bound) -> Value {
        let arguments = bound.text("ArgumentList").unwrap_or_default().replace('\\', "/");
        let arguments = shlex::split(&arguments).unwrap_or_default();
        let words = bound.text("FilePath").into_iter().chain(arguments).collect();
        let dir = self.path(&bound.text("WorkingDirectory").unwrap_or_default().replace('\\', "/"));
        let (env, passed) = (self.shell.line.invocations[index].env.clone(), self.passed.clone());
        self.shell.subshell(|shell| {
            shell.state.background = true;
            shell.nested(|shell| {
                shell.start(vec![Child::Words { words, dir }], index, &env, &passed)
            })
        });
        unknown()
    }
}
