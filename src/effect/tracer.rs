//! The disk as it would be at each point of a command line.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::{
    Act, Creation, Danger, Effect, Exposed, Exposure, Loss, Text, Way, Write, danger, exposure,
    files, find, git, github, inline, listing, packages, patch, readers, routes, scripts,
};
use crate::line::{Invocation, Machine, Redirect, Response};
use crate::program::{self, Meaning, UNKNOWN, known};
use crate::repo::World;
use crate::text::Words;

/// The most effects that are recorded for one tool call.
const MAX_EFFECTS: usize = 20_000;
/// Appending to a file of this size or more leaves the file's text unknown.
const MAX_APPENDED_TO_BYTES: usize = 1 << 16;
/// The most times that the same script or alias is expanded in one line.
const MAX_EXPANSIONS_OF_ONE: usize = 3;
/// The limit on expansions of all scripts and aliases together in one line.
const MAX_EXPANSIONS: usize = 200;

/// What the command line has done to one path.
#[derive(Debug, Clone)]
pub enum Changed {
    /// The file was written, and holds this text if the text is known.
    Written(Option<String>),
    Deleted,
}

/// Collects the effects of a tool call, and remembers how they would change the disk.
pub struct Tracer<'a> {
    pub world: &'a World,
    pub effects: Vec<Effect>,
    /// What the line has done to files so far.
    pub changed: BTreeMap<PathBuf, Changed>,
    pub losses: Vec<Loss>,
    pub dangers: Vec<Danger>,
    pub creations: Vec<Creation>,
    pub exposures: Vec<Exposure>,
    pub copied_from: HashMap<PathBuf, PathBuf>,
    /// The invocations that have an output redirected to a file.
    pub diverted: Vec<usize>,
    /// The latest invocation that prints all of its input, as `cat` does.
    pub last_passing_on: Option<usize>,
    /// The paths whose contents the line has saved, each with the path of its copy. `None` means
    /// that git has the contents, as after a commit or a stash.
    pub kept: BTreeMap<PathBuf, Option<PathBuf>>,
    pub repositories: HashMap<PathBuf, git::RepoState>,
    /// The scripts and aliases expanded so far. They are counted so that a recursive one ends.
    pub expanded: Vec<String>,
    /// How many names `find` has looked at.
    pub visits: usize,
    /// The working directory of the current invocation.
    pub dir: PathBuf,
    /// The line may pass printed file names to another command, as in `ls | xargs rm`, so the names
    /// are worth working out.
    pub reuses_output: bool,
    /// The client's shell has a `grep` that leaves out what git ignores.
    pub grep_skips_ignored: bool,
    /// The index of the current invocation, or `None` for a tool that is not the shell.
    pub step: Option<usize>,
}

impl<'a> Tracer<'a> {
    pub fn new(world: &'a World, dir: &Path) -> Self {
        Self {
            world,
            effects: Vec::new(),
            changed: BTreeMap::new(),
            repositories: HashMap::new(),
            expanded: Vec::new(),
            losses: Vec::new(),
            dangers: Vec::new(),
            creations: Vec::new(),
            exposures: Vec::new(),
            copied_from: HashMap::new(),
            diverted: Vec::new(),
            last_passing_on: None,
            kept: BTreeMap::new(),
            visits: 0,
            dir: dir.into(),
            reuses_output: false,
            grep_skips_ignored: false,
            step: None,
        }
    }

    /// Records an act of the current invocation, unless the limit on effects has been reached.
    pub fn emit(&mut self, act: Act) {
        if !self.is_full() {
            self.effects.push(Effect { step: self.step, act });
        }
    }

    /// Records a danger, noting how many of the call's creations come before it.
    pub fn endanger(&mut self, danger: Danger) {
        if self.dangers.len() < MAX_EFFECTS {
            self.dangers.push(Danger { earlier_creations: self.creations.len(), ..danger });
        }
    }

    /// Records that the current invocation makes the database or resource that has this key.
    pub fn create(&mut self, key: String) {
        self.creations.push(Creation { step: self.step, key });
    }

    /// Records that the current invocation prints a secret.
    pub fn expose(&mut self, what: Exposed) {
        self.exposures.push(Exposure { step: self.step, what });
    }

    /// Whether the limit on effects has been reached.
    pub fn is_full(&self) -> bool {
        self.effects.len() >= MAX_EFFECTS
    }

    /// Resolves a command's word as a path from the current working directory.
    pub fn path(&self, word: &str) -> PathBuf {
        crate::line::resolve(&self.dir, word)
    }

    /// Whether effects on this path are recorded. Devices and paths with an unknown start are
    /// skipped, and so is every path once the trace is full.
    fn should_trace(&self, path: &Path) -> bool {
        // `/dev/shm` is an ordinary folder in memory, and may hold a project.
        let is_device = path.starts_with("/dev") && !path.starts_with("/dev/shm");
        !path.to_string_lossy().starts_with(UNKNOWN) && !is_device && !self.is_full()
    }

    /// Whether the path exists at this point of the line, or `None` if that is unknown.
    pub fn exists(&self, path: &Path) -> Option<bool> {
        match path.ancestors().find_map(|path| self.changed.get(path)) {
            Some(change) => Some(matches!(change, Changed::Written(_))),
            None => self.world.exists(path),
        }
    }

    /// The file's text at this point of the line, if it is known.
    pub fn text(&self, path: &Path) -> Option<String> {
        if self.changed.is_empty() {
            return self.world.text(path);
        }
        match self.changed.get(&self.world.real(path)) {
            Some(Changed::Written(text)) => text.clone(),
            Some(Changed::Deleted) => None,
            None => self.world.text(path),
        }
    }

    /// Records a read of the file, and of its target if it is a link. `shown` is true if the
    /// contents are printed.
    pub fn read(&mut self, path: &Path, shown: bool) {
        if !self.should_trace(path) {
            return;
        }
        let entry = self.world.real_entry(path);
        let real = self.world.real(path);
        if entry != real {
            self.emit(Act::Read { path: entry, shown });
        }
        self.emit(Act::Read { path: real, shown });
    }

    /// Records a write to the file, following symbolic links.
    pub fn write(&mut self, named: &Path, text: Text) {
        self.write_at(self.world.real(named), named, text);
    }

    /// Records a write that replaces the whole file, so its old contents are lost.
    pub fn overwrite(&mut self, named: &Path, text: Text) {
        let path = self.world.real(named);
        if self.should_trace(named) && self.world.exists(&path) == Some(true) {
            self.lose(&path, Way::Overwritten);
        }
        self.write_at(path, named, text);
    }

    /// Records the creation of a link. An existing link at that path is replaced, and not followed.
    pub fn link(&mut self, named: &Path) {
        self.write_at(self.world.real_entry(named), named, Text::Unknown);
    }

    /// Records a write to the resolved `path`, which the command spelled as `named`.
    fn write_at(&mut self, path: PathBuf, named: &Path, text: Text) {
        if program::hazard::is_disk_device(&named.to_string_lossy()) {
            self.endanger(Danger::to_device(self.step, &named.to_string_lossy()));
        }
        if !self.should_trace(named) {
            return;
        }
        let created = self.world.exists(&path).map(|exists| !exists);
        let after = match &text {
            Text::Whole(text) => Some(text.clone()),
            Text::Appended(more) if self.exists(&path) == Some(false) => Some(more.clone()),
            Text::Appended(more) => self
                .text(&path)
                .filter(|old| old.len() < MAX_APPENDED_TO_BYTES)
                .map(|old| old + more),
            _ => None,
        };
        let follows_a_write =
            self.changed.insert(path.clone(), Changed::Written(after.clone())).is_some();
        // The disk does not show what the line itself has written so far.
        let text = match after {
            Some(whole) if follows_a_write => Text::Whole(whole),
            _ => text,
        };
        let alias = Some(crate::line::tidy(named)).filter(|named| *named != path);
        self.emit(Act::Write(Write { path, alias, created, text }));
    }

    /// Records output that is sent to a file, as by `>`, `>>` or `tee`.
    pub fn output_to(&mut self, path: &Path, output: Option<String>, append: bool) {
        if append {
            self.write(path, Text::Appended(output.unwrap_or(UNKNOWN.into())));
        } else {
            self.overwrite(path, output.map_or(Text::Unknown, Text::Whole));
        }
    }

    pub fn delete(&mut self, path: &Path) {
        self.lose_below_unknown(path);
        if !self.should_trace(path) {
            return;
        }
        let path = self.world.real_entry(path);
        if self.exists(&path) != Some(false) {
            self.lose_copies_in(&path);
            self.lose(&path, Way::Deleted);
            let inside = self.changed.range(path.clone()..).map(|(other, _)| other);
            let inside: Vec<_> =
                inside.take_while(|other| other.starts_with(&path)).cloned().collect();
            inside.iter().for_each(|other| drop(self.changed.remove(other)));
            self.changed.insert(path.clone(), Changed::Deleted);
            self.emit(Act::Delete(path));
        }
    }

    /// Whether a file was just redirected into the command.
    pub fn has_input_file(&self) -> bool {
        self.effects
            .last()
            .is_some_and(|last| last.step == self.step && matches!(last.act, Act::Read { .. }))
    }

    /// Whether this script or alias may still be expanded.
    pub fn may_expand(&mut self, name: String) -> bool {
        let earlier = self.expanded.iter().filter(|other| **other == name).count();
        self.expanded.push(name);
        earlier < MAX_EXPANSIONS_OF_ONE && self.expanded.len() < MAX_EXPANSIONS
    }

    /// The text of a named file, of standard input, or of the file just redirected into it.
    pub fn input(&self, file: Option<&str>, stdin: Option<&str>) -> Option<String> {
        if let Some(name) = file.filter(|name| *name != "-") {
            return self.text(&self.path(name));
        }
        stdin.map(Into::into).or_else(|| match &self.effects.last()?.act {
            Act::Read { path, .. } => self.text(path),
            _ => None,
        })
    }

    /// Records what one of the program's effects does in this call. Returns `None` if the effect
    /// does not apply to the call.
    fn apply(
        &mut self,
        effect: program::ProgramEffect,
        invocation: &Invocation,
        stdin: Option<&str>,
    ) -> Option<Response> {
        use program::ProgramEffect as E;
        let call = &invocation.call;
        match effect {
            E::Remove => files::remove(self, call, call.args().has(Meaning::Recursive)),
            E::RemoveTree => files::remove(self, call, true),
            E::Copy | E::Sync | E::Move | E::Link => files::transfer(self, call, effect),
            E::CopyTree => files::copy_tree(self, call),
            E::Touch => files::touch(self, call),
            E::CopyBlocks => files::copy_blocks(self, call),
            E::SetMode => files::set_mode(self, call),
            E::Rewrite(rewriting) => files::rewrite(self, call, rewriting)?,
            E::AddPackages(manifest) => packages::add(self, call, Words(manifest)),
            E::SetPackageFields => packages::set_fields(self, call),
            E::NameBranch => git::name_branch(self, call),
            E::Patch => patch::run(self, call, stdin),
            E::ApplyPatch => {
                patch::envelope(self, call.args().operands().first().copied().or(stdin)?)
            }
            E::PullRequest => github::pull_request(self, call, stdin),
            E::Inline(extension) => inline::run(self, call, extension, stdin)?,
            E::Tee => {
                files::tee(self, call, stdin);
                return Some(Response::prints(stdin.map(Into::into)));
            }
            E::Show | E::Load | E::Source | E::Grep | E::Ripgrep => {
                return Some(readers::run(self, invocation, effect, stdin));
            }
            E::List => return Some(Response::prints(listing::of_folder(self, invocation))),
            E::Unpack => files::unpack(self, call),
            E::SwitchBranch => git::switch_to_unknown(self),
            E::PackageScripts => return scripts::run_each(self, call),
            E::Find => return Some(find::run(self, invocation)),
            E::PackageScript => return scripts::run(self, call),
            E::DeclaredChecks => return scripts::run_declared(self, call),
            E::PushScript => return routes::push_script(self, call),
            E::Api => return routes::api(self, call, stdin),
            E::Sql { .. } | E::MongoScript => {}
            E::Git => return git::run(self, invocation, stdin),
        }
        Some(Response::default())
    }
}

impl Machine for Tracer<'_> {
    fn run(&mut self, index: usize, invocation: &Invocation, stdin: Option<&str>) -> Response {
        self.step = Some(index);
        self.dir = invocation.dir.clone();
        if invocation.call.all().has("--help") || invocation.call.typed_args() == ["--version"] {
            return Response::default();
        }
        danger::of_invocation(self, invocation, stdin);
        exposure::of_input(self, invocation, stdin);
        files::write_outputs(self, &invocation.call);
        let mut effects = invocation.call.effects().iter();
        effects.find_map(|effect| self.apply(*effect, invocation, stdin)).unwrap_or_default()
    }

    fn redirect(&mut self, index: usize, path: &Path, redirect: Redirect) {
        self.step = Some(index);
        match redirect {
            Redirect::Read => self.read(path, false),
            Redirect::Rewrite(text) => self.write(path, text.map_or(Text::Unknown, Text::Whole)),
            Redirect::Write { text, append } => {
                self.diverted.push(index);
                self.output_to(path, text, append)
            }
        }
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.world.is_dir(path)
    }

    fn surely_exists(&self, path: &Path) -> bool {
        self.exists(&self.world.real(path)) == Some(true)
    }

    fn contents(&self, path: &Path) -> Option<String> {
        self.text(path)
    }

    fn note_unread_code(&self) {
        self.world.note_gap("some of its PowerShell could not be read");
    }

    fn note_printed(&mut self, text: &str) {
        if let Some(name) = program::secret_variable_in(text) {
            self.exposures.push(Exposure { step: None, what: Exposed::Variable(name.to_owned()) });
        }
    }

    fn note_cut_loop(&self) {
        self.world.note_gap("a loop has more than 1,000 rounds");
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
