//! Reads a Makefile: its targets, their prerequisites and recipes, its variables and its includes.
//!
//! Conditionals are not evaluated. The recipes of both branches count, and the first value wins.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;

use super::{
    MAX_INCLUDES, MAX_TASK_BYTES, Task, TaskFile, UNKNOWN_VALUE, Variables, logical_lines,
    recipe_line,
};
use crate::discovery::manifests::Manifests;
use crate::text::Words;

/// The directives that make up a conditional in a Makefile.
const CONDITIONALS: Words = Words("ifeq ifneq ifdef ifndef else endif");
/// The directives with which a Makefile includes another file.
const INCLUDES: Words = Words("include -include sinclude");
/// Make itself reads these variables, so they bear on every target.
const SPECIAL: Words = Words("SHELL .SHELLFLAGS MAKEFLAGS PATH .DEFAULT_GOAL .RECIPEPREFIX VPATH");
/// How deeply variables may refer to other variables.
const MAX_DEPTH: usize = 12;

/// The targets and variables collected while a Makefile is read.
struct Makefile<'a> {
    manifests: &'a Manifests<'a>,
    dir: &'a Path,
    found: TaskFile,
    positions: HashMap<String, usize>,
    variables: Variables,
    /// How many bytes expansions and shared recipes have produced.
    spent: Cell<usize>,
}

/// Reads a Makefile and its includes into a list of tasks.
pub fn read(manifests: &Manifests, dir: &Path, file: &Path) -> Option<TaskFile> {
    let (found, positions, variables, spent) = Default::default();
    let mut makefile = Makefile { manifests, dir, found, positions, variables, spent };
    makefile.read_file(file)?;
    makefile.finish()
}

impl Makefile<'_> {
    fn read_file(&mut self, file: &Path) -> Option<()> {
        let text = self.manifests.text(file)?;
        if text.contains('\r') && !text.trim_end().contains('\n') {
            let cause =
                "line 1 ends in a carriage return alone, which make takes for no line break";
            self.manifests.unreadable.borrow_mut().insert(file.into(), cause.to_owned());
            return None;
        }
        let mut lines = logical_lines(&text).into_iter();
        // These are the targets to which the next line of a recipe belongs.
        let mut targets = Vec::new();
        while let Some(line) = lines.next() {
            let code = line.split('#').next().unwrap_or_default().trim();
            let first = code.split([' ', '\t', '(']).next().unwrap_or_default();
            if line.starts_with('\t') && !targets.is_empty() {
                self.add_line(&targets, &line, Some(&line))?;
            } else if code.is_empty() || code.starts_with(".PHONY") {
                continue;
            } else if CONDITIONALS.has(first) {
                self.add_line(&targets, code, None)?;
                self.found.settings += &format!("{code}\n");
            } else if first == "define" {
                let name = code.split_whitespace().nth(1).unwrap_or_default();
                let body: Vec<_> = lines.by_ref().take_while(|it| it.trim() != "endef").collect();
                self.variables.define(name, &format!("{code}\n{}", body.join("\n")));
                let commands: Vec<_> = body.iter().map(|line| recipe_line(line)).collect();
                self.variables.values.insert(name.to_owned(), commands.join("\n"));
            } else if INCLUDES.has(first) {
                self.include(code);
            } else {
                targets = self.statement(line.trim(), code, file)?;
            }
        }
        Some(())
    }

    /// Reads the files that an `include` line names, apart from `.env` files.
    fn include(&mut self, line: &str) {
        self.found.settings += &format!("{line}\n");
        for pattern in self.expand(line, 0).split_whitespace().skip(1) {
            for file in self.manifests.glob(self.dir, pattern) {
                let is_env =
                    file.file_name().is_some_and(|it| it.to_string_lossy().contains(".env"));
                let includes = &mut self.found.includes;
                if includes.len() < MAX_INCLUDES && !includes.contains(&file) && !is_env {
                    includes.push(file.clone());
                    self.read_file(&file);
                }
            }
        }
    }

    /// Reads an assignment or a rule, and returns the positions of a rule's targets. `code` is the
    /// line without its comment.
    fn statement(&mut self, line: &str, code: &str, file: &Path) -> Option<Vec<usize>> {
        let Some(at) = find_outside_references(code, &[':', '=']) else {
            self.found.settings += &format!("{line}\n");
            return Some(Vec::new());
        };
        let (left, right) = (&code[..at], code[at..].trim_start_matches(':'));
        if let Some(value) = right.strip_prefix('=') {
            self.assign(line, left, value.trim(), code[at..].starts_with(':'));
            return Some(Vec::new());
        }
        if left.starts_with('.') && !left.contains('/') || left.contains('%') {
            self.found.settings += &format!("{code}\n");
        }
        let (needs, recipe) = match right.split_once(';') {
            Some((needs, _)) => (needs, line.split_once(';').map(|(_, recipe)| recipe)),
            None => (right, None),
        };
        let mut targets = Vec::new();
        for name in self.expand(left, 0).split_whitespace() {
            let tasks = &mut self.found.tasks;
            let position = *self.positions.entry(name.to_owned()).or_insert(tasks.len());
            if position == tasks.len() {
                tasks.push(Task { name: name.into(), file: file.into(), ..Task::default() });
            }
            targets.push(position);
        }
        self.add_line(&targets, if recipe.is_some() { line } else { code }, recipe)?;
        if !needs.contains('=') {
            targets.iter().for_each(|&at| self.found.tasks[at].needs.push(needs.to_owned()));
        }
        Some(targets)
    }

    /// Records a variable assignment. `is_immediate` is true for `:=`, which make evaluates at
    /// once.
    fn assign(&mut self, line: &str, left: &str, value: &str, is_immediate: bool) {
        let names = left.trim_end_matches(['?', '+', '!']);
        let name = names.split_whitespace().last().unwrap_or_default();
        let runs_at_once = left.ends_with('!') || (is_immediate && value.contains("shell "));
        if runs_at_once || SPECIAL.has(name) || left.starts_with("export") {
            self.found.settings += &format!("{line}\n");
        }
        self.variables.define(name, line);
        let value = if left.ends_with('!') { "$(shell )" } else { value };
        match self.variables.values.get_mut(name) {
            Some(known) if left.ends_with('+') => *known += &format!(" {value}"),
            Some(_) => {}
            None => drop(self.variables.values.insert(name.to_owned(), value.to_owned())),
        }
    }

    /// Adds a line to the text of each target, and `script` to the commands that the target runs.
    fn add_line(&mut self, targets: &[usize], line: &str, script: Option<&str>) -> Option<()> {
        for &at in targets {
            self.spend(line.len())?;
            self.found.tasks[at].text += &format!("{line}\n");
            self.found.tasks[at].scripts.extend(script.map(Into::into));
        }
        Some(())
    }

    /// Counts `bytes` against [`MAX_TASK_BYTES`], and returns `None` once the limit is reached.
    fn spend(&self, bytes: usize) -> Option<()> {
        /// The fixed cost of each step, so that even empty expansions reach the limit.
        const BYTES_OF_A_STEP: usize = 16;
        self.spent.set(self.spent.get() + bytes + BYTES_OF_A_STEP);
        (self.spent.get() < MAX_TASK_BYTES).then_some(())
    }

    /// Replaces references such as `$(GO)` by their values.
    fn expand(&self, text: &str, depth: usize) -> String {
        if depth > MAX_DEPTH || self.spend(text.len()).is_none() {
            return UNKNOWN_VALUE.to_owned();
        }
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let (name, after) = split_reference(after);
            expanded += &self.value_of(name, depth + 1);
            rest = after;
        }
        expanded + rest
    }

    /// The expansion of `$(name)`, where `name` is a variable or a function call such as
    /// `shell pwd`.
    fn value_of(&self, name: &str, depth: usize) -> String {
        if let Some(value) = self.variables.values.get(name) {
            return self.expand(value, depth);
        }
        match name.split_once(' ').unwrap_or((name, "")) {
            ("$", _) => "$".to_owned(),
            ("MAKE", _) => "make".to_owned(),
            ("CURDIR" | "PWD", _) | ("shell", "pwd") => self.dir.display().to_string(),
            ("shell", command) => format!("$({})", self.expand(command, depth)),
            ("wildcard", pattern) => self.expand(pattern, depth),
            ("call", args) => self.value_of(args.split([',', ' ']).next().unwrap_or(args), depth),
            _ => UNKNOWN_VALUE.to_owned(),
        }
    }

    /// Expands each target's prerequisites and recipe. Returns `None` if the text grows too large.
    fn finish(mut self) -> Option<TaskFile> {
        let value = |name: &str| self.variables.values.get(name).cloned().unwrap_or_default();
        let has_pipefail = (value("SHELL") + &value(".SHELLFLAGS")).contains("pipefail");
        let options = if has_pipefail { "set -o pipefail\n" } else { "" };
        let goal = value(".DEFAULT_GOAL");
        let mut tasks = std::mem::take(&mut self.found.tasks);
        let patterns: Vec<_> = tasks.iter().map(|it| it.name.replace('%', "*")).collect();
        let patterns: Vec<_> = patterns.iter().filter(|name| name.contains('*')).collect();
        for task in &mut tasks {
            // A prerequisite with no rule is a file, and runs nothing.
            let needs = self.expand(&task.needs.join(" "), 0);
            self.spend(needs.len() * patterns.len())?;
            let has_rule = |name: &&str| {
                self.positions.contains_key(*name)
                    || patterns.iter().any(|it| *it != "*" && crate::line::wildcard(it, name))
            };
            task.needs = needs.split_whitespace().filter(has_rule).map(Into::into).collect();
            for line in &mut task.scripts {
                let command = self.expand(&line.replace("$@", &task.name), 0);
                *line = format!("{options}{}", recipe_line(&command));
            }
            if self.positions.contains_key(".ONESHELL") {
                task.scripts = vec![format!("set -e\n{}", task.scripts.join("\n"))];
            }
            task.text = self.variables.with_definitions(&task.text);
            task.is_hidden = task.name.contains(['%', '/', '.', '$']);
            self.spend(task.text.len())?;
        }
        let first = tasks.iter().find(|task| !task.name.starts_with('.'));
        let goal = if goal.is_empty() { first.map(|task| task.name.clone()) } else { Some(goal) };
        let settings = self.variables.with_definitions(&self.found.settings);
        Some(TaskFile { tasks, defaults: goal.into_iter().collect(), settings, ..self.found })
    }
}

/// Splits the text after a `$` into the name that it refers to and the rest.
fn split_reference(text: &str) -> (&str, &str) {
    if !text.starts_with(['(', '{']) {
        return text.split_at(text.chars().next().map_or(0, char::len_utf8));
    }
    match find_outside_references(&text[1..], &[')', '}']) {
        Some(end) => (&text[1..=end], &text[end + 2..]),
        None => (&text[1..], ""),
    }
}

/// The first of these characters that stands outside all brackets.
fn find_outside_references(text: &str, wanted: &[char]) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, character) in text.char_indices() {
        match character {
            _ if depth == 0 && wanted.contains(&character) => return Some(at),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
