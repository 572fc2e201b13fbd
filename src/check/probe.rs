//! What `verify` tries for a rule: calls that an agent might really make, one that breaks it and
//! one that only looks as if it did.

use std::path::Path;

use super::{Cases, Step};
use crate::rule::{CommandPattern, Paths, TESTS};

/// Longer brackets, and `[id]`, are a route folder's name, and no class of characters.
const LONGEST_CLASS: usize = "a-z".len();

/// The last step of each series is judged.
#[derive(Default)]
pub struct Probes {
    pub files: &'static [(&'static str, &'static str)],
    pub violation: Vec<Step<String>>,
    pub near_miss: Vec<Step<String>>,
    /// What the earlier steps write must be committed before the last.
    pub needs_commits: bool,
}

impl Probes {
    pub(super) fn of(violation: Step<String>, near_miss: Step<String>) -> Self {
        Self { violation: vec![violation], near_miss: vec![near_miss], ..Self::default() }
    }
}

impl From<&Cases> for Probes {
    fn from(cases: &Cases) -> Self {
        let first = |series: &[&[Step]]| series[0].iter().map(Step::owned).collect();
        Self {
            files: cases.files,
            violation: first(cases.stopped),
            near_miss: first(cases.passed),
            needs_commits: false,
        }
    }
}

/// Where a probe must act for its rule to govern it.
#[derive(Default)]
pub struct ProbePlace {
    /// What the rule's file governs, below the root.
    pub(super) folder: String,
    /// A folder and a file name that its `paths:` hold.
    scope_dir: String,
    scope_name: String,
}

impl ProbePlace {
    pub fn new(folder: &str, scope: &Paths) -> Self {
        let scoped = if scope.is_everything() { String::new() } else { sample(scope, "ts") };
        let (dir, name) = scoped.rsplit_once('/').unwrap_or(("", &scoped));
        Self { folder: folder.into(), scope_dir: dir.into(), scope_name: name.into() }
    }

    pub(super) fn file(&self, paths: &Paths, extension: &str) -> String {
        let name = if paths.include.is_empty() && self.scope_name.ends_with(extension) {
            self.scope_name.clone()
        } else {
            sample(paths, extension)
        };
        let is_anchored = paths
            .include
            .first()
            .is_some_and(|pattern| pattern.trim_end_matches('/').contains('/'));
        let dir = Path::new(&self.folder).join(if is_anchored { "" } else { &self.scope_dir });
        dir.join(name).display().to_string()
    }

    pub(super) fn run(&self, command: &str) -> Step<String> {
        let dir = format!("./{}/{}", self.folder, self.scope_dir);
        Step::Run(format!("cd {} && {command}", quote(&dir)))
    }

    /// A command that holds the text as mere data.
    pub(super) fn mention(&self, text: &str) -> Step<String> {
        self.run(&format!("git log --grep {}", quote(text)))
    }
}

/// Only a NUL cannot be quoted, and no instruction file holds one.
pub(super) fn quote(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

pub(super) fn spelled(command: &CommandPattern) -> String {
    shlex::try_join(command.words.iter().map(String::as_str)).unwrap_or_default()
}

/// A file that the set holds.
pub(super) fn sample(paths: &Paths, extension: &str) -> String {
    let Some(pattern) = paths.include.first() else { return format!("widget.{extension}") };
    let name = match pattern.as_str() {
        TESTS => format!("widget.test.{extension}"),
        pattern => pattern
            .trim_start_matches('/')
            .replace("**/", "")
            .replace("/**", "/")
            .replace("/*/", "/part/")
            .replace(['*', '?'], "x"),
    };
    let name =
        match name.split_once('[').and_then(|(head, rest)| Some((head, rest.split_once(']')?))) {
            Some((head, (class, tail))) if class.len() <= LONGEST_CLASS && class != "id" => {
                format!("{head}{}{tail}", class.chars().next().unwrap_or('x'))
            }
            _ => name,
        };
    let is_folder = name.ends_with('/')
        || (!name.rsplit('/').next().unwrap_or_default().contains('.')
            && !crate::prose::is_file_name(&name));
    let name =
        if is_folder { format!("{}/widget.{extension}", name.trim_end_matches('/')) } else { name };
    name.strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or(name.clone(), |(rest, home)| home.join(rest).display().to_string())
}
