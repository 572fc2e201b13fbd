//! The disk as it would be at each point of a command line.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::{Act, Effect, Text, Write, files, find, git, github, inline, patch, readers, scripts};
use crate::repo::World;
use crate::shell::{Invocation, Machine, Redirect, Response, UNKNOWN, known};

const EFFECTS: usize = 20_000;

/// Each answers `None` for a program that is not its own.
type Family = fn(&mut Tracer, &Invocation, Option<&str>) -> Option<Response>;
const FAMILIES: [Family; 8] = [
    git::run,
    files::run,
    readers::run,
    find::run,
    patch::run,
    github::run,
    inline::run,
    scripts::run,
];

#[derive(Debug, Clone)]
pub enum Changed {
    Written(Option<String>),
    Deleted,
}

pub struct Tracer<'a> {
    pub world: &'a World,
    pub effects: Vec<Effect>,
    /// What the line has done to files so far.
    pub changed: BTreeMap<PathBuf, Changed>,
    pub repositories: HashMap<PathBuf, git::State>,
    /// The scripts and aliases already expanded, so that one which calls itself ends.
    pub expanded: Vec<String>,
    /// How many names `find` has looked at.
    pub visits: usize,
    pub dir: PathBuf,
    step: Option<usize>,
}

impl<'a> Tracer<'a> {
    pub fn new(world: &'a World, dir: &Path) -> Self {
        let (effects, changed, repositories, expanded) = Default::default();
        Self {
            world,
            effects,
            changed,
            repositories,
            expanded,
            visits: 0,
            dir: dir.into(),
            step: None,
        }
    }

    pub fn emit(&mut self, act: Act) {
        if !self.is_full() {
            self.effects.push(Effect { step: self.step, act });
        }
    }

    pub fn is_full(&self) -> bool {
        self.effects.len() >= EFFECTS
    }

    pub fn path(&self, word: &str) -> PathBuf {
        crate::shell::resolve(&self.dir, word)
    }

    /// Devices and places that cannot be known are nobody's files.
    fn is_file_name(&self, path: &Path) -> bool {
        !path.to_string_lossy().starts_with(UNKNOWN) && !path.starts_with("/dev") && !self.is_full()
    }

    pub fn exists(&self, path: &Path) -> Option<bool> {
        match path.ancestors().find_map(|path| self.changed.get(path)) {
            Some(change) => Some(matches!(change, Changed::Written(_))),
            None => self.world.exists(path),
        }
    }

    pub fn text(&self, path: &Path) -> Option<String> {
        match self.changed.get(&self.world.real(path)) {
            Some(Changed::Written(text)) => text.clone(),
            Some(Changed::Deleted) => None,
            None => self.world.text(path),
        }
    }

    pub fn read(&mut self, path: &Path, shown: bool) {
        if !self.is_file_name(path) {
            return;
        }
        let (entry, real) = (self.world.real_entry(path), self.world.real(path));
        if entry != real {
            self.emit(Act::Read { path: entry, shown });
        }
        self.emit(Act::Read { path: real, shown });
    }

    pub fn write(&mut self, named: &Path, text: Text) {
        if !self.is_file_name(named) {
            return;
        }
        let path = self.world.real(named);
        let created = self.world.exists(&path).map(|exists| !exists);
        let after = match &text {
            Text::Whole(text) => Some(text.clone()),
            Text::Appended(more) if self.exists(&path) == Some(false) => Some(more.clone()),
            Text::Appended(more) => {
                self.text(&path).filter(|old| old.len() < 1 << 16).map(|old| old + more)
            }
            _ => None,
        };
        self.changed.insert(path.clone(), Changed::Written(after));
        let alias = Some(crate::shell::tidy(named)).filter(|named| *named != path);
        self.emit(Act::Write(Write { path, alias, created, text }));
    }

    pub fn delete(&mut self, path: &Path) {
        if !self.is_file_name(path) {
            return;
        }
        let path = self.world.real_entry(path);
        if self.exists(&path) != Some(false) {
            self.changed.retain(|other, _| !other.starts_with(&path));
            self.changed.insert(path.clone(), Changed::Deleted);
            self.emit(Act::Delete(path));
        }
    }

    /// Whether this script or alias may still be expanded.
    pub fn may_expand(&mut self, name: String) -> bool {
        let earlier = self.expanded.iter().filter(|other| **other == name).count();
        self.expanded.push(name);
        earlier < 3 && self.expanded.len() < 200
    }
}

impl Machine for Tracer<'_> {
    fn run(&mut self, index: usize, invocation: &Invocation, stdin: Option<&str>) -> Response {
        (self.step, self.dir) = (Some(index), invocation.dir.clone());
        if invocation.args().iter().any(|word| word == "--help") {
            return Response::default();
        }
        FAMILIES.iter().find_map(|family| family(self, invocation, stdin)).unwrap_or_default()
    }

    fn redirect(&mut self, index: usize, path: &Path, redirect: Redirect) {
        self.step = Some(index);
        match redirect {
            Redirect::Read => self.read(path, false),
            Redirect::Write { text, append } => self.write(path, Text::of_output(text, append)),
        }
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        let mut names = self.world.names_in(dir);
        if self.changed.is_empty() {
            return names;
        }
        let dir = self.world.real(dir);
        let below = self
            .changed
            .keys()
            .filter_map(|path| path.strip_prefix(&dir).ok()?.iter().next()?.to_str());
        names.extend(below.filter(|name| known(name)).map(Into::into));
        names.retain(|name| !matches!(self.changed.get(&dir.join(name)), Some(Changed::Deleted)));
        names.sort();
        names.dedup();
        names
    }
}
