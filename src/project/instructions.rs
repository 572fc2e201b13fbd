//! Finding the instruction files as the client does.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Problem, Project, ProjectRule, cache};
use crate::prose;
use crate::repo::{self, World};
use crate::rule::Paths;

/// The client follows imports this far.
const IMPORT_HOPS: usize = 4;
const INSTRUCTION_BYTES: u64 = 2 << 20;

/// Where a client keeps instructions and hooks.
#[derive(Debug, Clone)]
pub struct Conventions {
    /// Looked for in every folder.
    pub files: Vec<&'static str>,
    /// Files, or folders of Markdown files, at the root.
    pub at_root: Vec<&'static str>,
    /// The user's own files, or folders of them.
    pub personal: Vec<PathBuf>,
    /// How the paths of files that register hooks end.
    pub hook_files: Vec<PathBuf>,
    /// Whether changing such a file from one text to another stops our hooks.
    pub disarms: fn(&str, &str) -> bool,
    /// Folders that hold a client's own files, which are nobody's work on the code.
    pub own_folders: &'static [&'static str],
}

#[derive(Debug)]
pub struct Origin {
    pub file: PathBuf,
    /// The folder that the file governs.
    pub base: PathBuf,
    /// The `paths:` of its front matter.
    pub scope: Paths,
    /// The user's own, and not part of the repository.
    pub personal: bool,
    pub fingerprint: u64,
    /// The commands that it tells the agent to run, one on a line.
    pub prescribed: String,
}

pub(super) struct Loader {
    pub conventions: Conventions,
    pub cache: Option<PathBuf>,
    folders: HashSet<PathBuf>,
    files: HashSet<(PathBuf, PathBuf)>,
}

impl Loader {
    pub fn new(conventions: Conventions, cache: Option<&Path>) -> Self {
        Self {
            conventions,
            cache: cache.map(Into::into),
            folders: HashSet::new(),
            files: HashSet::new(),
        }
    }
}

impl Project {
    pub(super) fn load_outer(&mut self) {
        let root = self.root.clone();
        self.load_folder(&root, &root, false);
        for name in self.conventions().at_root.clone() {
            self.load_file_or_folder(&root.join(name), false);
        }
        for path in self.conventions().personal.clone() {
            self.load_file_or_folder(&path, true);
        }
        // A worktree inside its main checkout takes that one's files as its own.
        let main = repo::main_work_tree(&root);
        for dir in root.ancestors().skip(1) {
            let is_main = Some(dir) == main.as_deref();
            self.load_folder(dir, if is_main { &root } else { dir }, !is_main);
        }
    }

    /// Loads the files that govern `path` from the folders between it and the root.
    pub fn load_nested(&mut self, path: &Path) {
        let root = self.root.clone();
        for dir in path.ancestors().take_while(|dir| dir.starts_with(&root)) {
            if !self.conventions().own_folders.iter().any(|own| dir.ends_with(own))
                && !dir.components().any(|part| part.as_os_str() == "node_modules")
            {
                self.load_folder(dir, dir, false);
            }
        }
    }

    pub fn load_all_nested(&mut self, world: &World) {
        let globs: Vec<_> =
            self.conventions().files.iter().map(|name| format!("*/{name}")).collect();
        let args = ["ls-files", "-z", "-co", "--exclude-standard", "--"]
            .into_iter()
            .chain(globs.iter().map(String::as_str));
        let mut names = world
            .git(&self.root)
            .and_then(|git| git.names(&args.collect::<Vec<_>>()))
            .unwrap_or_default();
        names.sort();
        for name in names {
            self.load_nested(&self.root.join(name));
        }
    }

    fn load_folder(&mut self, dir: &Path, base: &Path, personal: bool) {
        if !self.loader.folders.insert(dir.into()) || !dir.is_dir() {
            return;
        }
        for name in self.conventions().files.clone() {
            let path = dir.join(name);
            if path.symlink_metadata().is_ok() && !self.conventions().personal.contains(&path) {
                self.load_file(&path, base, personal || name.contains(".local."), None, 0);
            }
        }
    }

    fn load_file_or_folder(&mut self, path: &Path, personal: bool) {
        let Ok(found) = path.metadata() else { return };
        let mut files =
            if found.is_dir() { World::live().walk(path, |_| true) } else { vec![path.into()] };
        files.sort();
        for file in files.iter().filter(|file| repo::source::extension(file) == "md") {
            self.load_file(file, &self.root.clone(), personal, None, 0);
        }
    }

    fn load_file(
        &mut self,
        path: &Path,
        base: &Path,
        personal: bool,
        scope: Option<&Paths>,
        hops: usize,
    ) {
        let real = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
        if !self.loader.files.insert((real, base.into())) {
            return;
        }
        let text = match read(path) {
            Ok(text) => text,
            Err(cause) => {
                return self.report(
                    format!("{}: {cause}, so its rules are off", self.name_of(path)),
                    false,
                );
            }
        };
        let fingerprint = crate::text::fingerprint(&text);
        let document = match &self.loader.cache {
            Some(state) => cache::compiled(state, path, fingerprint, &text),
            None => prose::compile(&text),
        };
        let scope = scope.cloned().unwrap_or(document.scope);
        let origin = Rc::new(Origin {
            file: path.into(),
            base: base.into(),
            scope,
            personal,
            fingerprint,
            prescribed: document.prescribed,
        });
        self.files.push(origin.clone());
        self.rules.extend(
            document.rules.into_iter().map(|rule| ProjectRule { rule, origin: origin.clone() }),
        );
        self.unenforced
            .extend(document.unenforced.into_iter().map(|statement| (origin.clone(), statement)));
        for (line, cause) in document.errors {
            self.report(format!("{}:{line}: {cause}", self.name_of(path)), true);
        }
        if hops == IMPORT_HOPS {
            return;
        }
        for (line, name) in document.imports {
            let in_home = name
                .strip_prefix("~/")
                .zip(std::env::home_dir())
                .map(|(rest, home)| home.join(rest));
            let target = crate::line::tidy(&in_home.unwrap_or_else(|| path.with_file_name(&name)));
            if target.is_file() {
                let in_main = || {
                    repo::main_work_tree(&self.root).is_some_and(|main| target.starts_with(main))
                };
                let personal = personal || !(target.starts_with(&self.root) || in_main());
                self.load_file(&target, base, personal, Some(&origin.scope), hops + 1);
            } else if name.ends_with(".md") {
                self.report(
                    format!("{}:{line}: the import @{name} does not exist", self.name_of(path)),
                    false,
                );
            }
        }
    }

    fn report(&mut self, message: String, is_error: bool) {
        self.problems.push(Problem { message, is_error });
    }
}

fn read(path: &Path) -> std::io::Result<String> {
    let file = path.metadata()?;
    if !file.is_file() || file.len() > INSTRUCTION_BYTES {
        return Err(std::io::Error::other("not a file of at most 2 MB"));
    }
    let text = std::fs::read_to_string(path)?;
    if text.contains('\0') { Err(std::io::Error::other("not UTF-8 text")) } else { Ok(text) }
}
