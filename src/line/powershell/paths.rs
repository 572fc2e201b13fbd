//! The files that a cmdlet's parameters name.

use std::path::{Path, PathBuf};

use super::PowerShell;
use super::binding::Bound;
use super::operators::is_like;
use super::value::{Item, Value};
use crate::line::glob::{HIDDEN_TOO, MAY_BE_EMPTY, ONLY_FILES, ONLY_FOLDERS};
use crate::line::{Redirect, tidy};
use crate::program::{UNKNOWN, known};

impl PowerShell<'_, '_> {
    /// The names in a value, as bash would spell them. `Env:PATH` and the like are no files.
    pub(super) fn names(&self, value: &[Item]) -> Vec<String> {
        let is_file = |name: &String| {
            let drive = name.split_once(':').map_or("", |(drive, _)| drive);
            !name.is_empty() && (drive.len() < 2 || !drive.chars().all(char::is_alphabetic))
        };
        value.iter().map(Item::text).filter(is_file).map(|name| self.name(&name)).collect()
    }

    fn name(&self, typed: &str) -> String {
        let name = typed.replace('\\', "/");
        let name = match name
            .strip_prefix('~')
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))
        {
            Some(rest) => format!(
                "{}{rest}",
                self.shell.state.variables.get("HOME").map_or(&*UNKNOWN.to_string(), |home| home)
            ),
            None => name,
        };
        if !cfg!(windows) && name.get(1..3) == Some(":/") {
            return format!("{UNKNOWN}{}", &name[2..]);
        }
        let inside =
            Path::new(&name).strip_prefix(&self.shell.state.dir).ok().and_then(Path::to_str);
        self.in_its_own_case(inside.filter(|it| !it.is_empty()).unwrap_or(&name).to_owned())
    }

    /// Windows finds a file however its name is capitalised.
    fn in_its_own_case(&self, name: String) -> String {
        if !known(&name) || Path::new(&name).has_root() {
            return name;
        }
        let mut path = self.shell.state.dir.clone();
        let respell = |part: &str| {
            let names = if self.shell.machine.is_dir(&path.join(part)) {
                Vec::new()
            } else {
                self.shell.machine.list(&path)
            };
            let other = names
                .iter()
                .find(|it| it.eq_ignore_ascii_case(part))
                .filter(|_| !names.iter().any(|it| it == part));
            let part = other.map_or(part, String::as_str).to_owned();
            path.push(&part);
            part
        };
        name.split('/').map(respell).collect::<Vec<_>>().join("/")
    }

    /// A program's argument is taken for a path if it starts in a folder that exists.
    pub(super) fn with_forward_slashes(&self, word: String) -> String {
        let Some((first, _)) = word.split_once('\\') else { return word };
        let is_folder = first.ends_with([':', '.', UNKNOWN])
            || self.shell.machine.is_dir(&self.shell.resolve(first));
        if is_folder && !first.is_empty() && !first.contains(' ') {
            word.replace('\\', "/")
        } else {
            word
        }
    }

    pub(super) fn file(&self, name: &str) -> Item {
        Item::File(self.path(name))
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        tidy(&self.shell.resolve(name))
    }

    /// Those of `-Path`, with its wildcards, of `-LiteralPath`, or else of the pipe.
    pub(super) fn files(&mut self, bound: &Bound, piped: Option<&Value>) -> Vec<String> {
        let mut names = match bound.get("Path FilePath") {
            Some(patterns) => {
                self.names(patterns).into_iter().flat_map(|name| self.matches(name)).collect()
            }
            None => bound
                .get("LiteralPath")
                .or(piped)
                .map(|given| self.names(given))
                .unwrap_or_default(),
        };
        if bound.get("Filter Include").is_some() && bound.is_on("Recurse") {
            names = names
                .into_iter()
                .flat_map(|name| self.below(name, "**/*", &[HIDDEN_TOO, MAY_BE_EMPTY].concat()))
                .collect();
        }
        names.retain(|name| is_picked(bound, name));
        names
    }

    fn matches(&mut self, name: String) -> Vec<String> {
        let is_pattern = known(&name) && name.contains(['*', '?', '[']);
        is_pattern.then(|| self.shell.glob(&name, HIDDEN_TOO)).flatten().unwrap_or(vec![name])
    }

    /// What a pattern finds in a folder. A file stands for itself.
    fn below(&mut self, name: String, pattern: &str, qualifiers: &str) -> Vec<String> {
        let folder = self.path(&name);
        if !self.shell.machine.is_dir(&folder) {
            return vec![name];
        }
        let outer = std::mem::replace(&mut self.shell.state.dir, folder);
        let found = self.shell.glob(pattern, qualifiers).unwrap_or_default();
        self.shell.state.dir = outer;
        found.into_iter().map(|inside| format!("{}/{inside}", name.trim_end_matches('/'))).collect()
    }

    /// `Get-ChildItem`.
    pub(super) fn list(&mut self, bound: &Bound, piped: Option<&Value>) -> Value {
        let levels = bound.text("Depth").map(|depth| depth.parse().unwrap_or(0));
        // On Windows a leading dot hides nothing.
        let hidden = if bound.is_on("Force") || cfg!(windows) { HIDDEN_TOO } else { "" };
        let kind = if bound.is_on("File") {
            ONLY_FILES
        } else if bound.is_on("Directory") {
            ONLY_FOLDERS
        } else {
            ""
        };
        let (qualifiers, depth) = (
            [MAY_BE_EMPTY, hidden, kind].concat(),
            if bound.is_on("Recurse") || levels.is_some() { "**/" } else { "" },
        );
        let starts = bound
            .get("Path LiteralPath")
            .or(piped)
            .map_or(vec![".".into()], |given| self.names(given));
        let mut found = Vec::new();
        for start in starts {
            let (folder, last) = start.rsplit_once('/').unwrap_or((".", &start));
            let is_pattern = last.contains(['*', '?']) && bound.get("Path").is_some();
            let (folder, pattern) = if is_pattern { (folder, last) } else { (start.as_str(), "*") };
            let level_of = |name: &String| {
                name.get(folder.len() + 1..).map_or(0, |it| it.matches('/').count())
            };
            let inside = self.below(folder.into(), &format!("{depth}{pattern}"), &qualifiers);
            found.extend(
                inside.into_iter().filter(|name| levels.is_none_or(|most| level_of(name) <= most)),
            );
        }
        found.retain(|name| {
            is_picked(bound, name) && (bound.is_on("Force") || !name.ends_with("/.git"))
        });
        let item = |name: &String| {
            if bound.is_on("Name") {
                Item::Text(name.split_once('/').map_or(&**name, |(_, rest)| rest).into())
            } else {
                self.file(name)
            }
        };
        found.iter().map(item).collect()
    }

    /// `index` is the invocation that writes.
    pub(super) fn write(&mut self, index: usize, name: &str, items: &[Item], append: bool) {
        let (path, lines) = (self.path(name), self.lines(items));
        let text = (lines != UNKNOWN.to_string())
            .then(|| if items.is_empty() { lines } else { lines + "\n" });
        let is_edit = !append && self.read_files.contains(&path);
        self.shell.machine.redirect(
            index,
            &path,
            if is_edit { Redirect::Rewrite(text) } else { Redirect::Write { text, append } },
        );
    }
}

fn is_picked(bound: &Bound, name: &str) -> bool {
    let name = name.rsplit('/').next().unwrap_or(name);
    let fits = |parameter| {
        bound.get(parameter).map(|patterns| patterns.iter().any(|it| is_like(&it.text(), name)))
    };
    fits("Filter") != Some(false) && fits("Include") != Some(false) && fits("Exclude") != Some(true)
}
