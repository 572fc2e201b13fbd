//! Follows a command through the tasks and script files that it names.
//!
//! The shell model in `line` walks the command. This module is its [`Machine`]: when a task runner
//! or a script file is started, it answers with the commands that the runner or the file holds.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::manifests::{INSTALLED, Manifests};
use super::runners;
use crate::event::Dialect;
use crate::line::{self, Child, Invocation, Line, LineProblem, Machine, Redirect, Response, tidy};
use crate::program::{Call, Role, UNKNOWN, Wraps, known, name_of};
use crate::text::Words;

/// The most tasks and script files that are followed from one command.
pub const MAX_FOLLOWED: usize = 2000;
/// The POSIX shells, whose scripts can be followed.
const SHELLS: Words = Words("sh bash zsh dash ksh");
/// Programs that run a script file, apart from those that the program table calls interpreters.
const SCRIPT_HOSTS: Words = Words("bun deno ts-node vite-node jiti zx perl swift source .");
/// The extensions by which a word is recognised as a script file.
const SCRIPT_EXTENSIONS: Words = Words("sh bash py js mjs cjs ts mts cts rb pl php ps1 swift");
/// These scripts only download and start a build tool, so their commands are not followed.
const TOOL_WRAPPERS: Words = Words("gradlew mvnw");
/// The ways in which a shell script asks for its own path.
const OWN_PATH: Words = Words("${BASH_SOURCE[0]:-$0} ${BASH_SOURCE[0]} ${BASH_SOURCE} ${0} $0");

/// Everything that one command would run.
pub struct Expansion<'a> {
    pub manifests: &'a Manifests<'a>,
    pub line: Line,
    /// The text of each task and script file, by its source.
    pub bodies: BTreeMap<String, String>,
    /// The names of the tasks and script files that are run.
    pub names: Vec<String>,
    /// The files that redirects write.
    pub written: Vec<PathBuf>,
    /// The command names a task or a script that does not exist, or that could not be followed.
    pub is_incomplete: bool,
    followed: HashSet<String>,
    files: BTreeSet<PathBuf>,
    /// The steps that were given commands to start.
    starters: HashSet<usize>,
}

impl<'a> Expansion<'a> {
    /// Follows `command`, run in `dir`, through all the tasks and script files that it starts.
    pub fn of(command: &str, dir: &Path, manifests: &'a Manifests<'a>) -> Self {
        let (line, bodies, names, written, is_incomplete, followed, files) = Default::default();
        let starters = HashSet::new();
        let mut expansion = Self {
            manifests,
            line,
            bodies,
            names,
            written,
            is_incomplete,
            followed,
            files,
            starters,
        };
        // The shell model gives only a long line a large stack, but a short one can name long scripts.
        const STACK_BYTES: usize = 256 << 20;
        let walk = || line::read(command, Dialect::Bash, dir, None, &mut expansion);
        expansion.line = stacker::grow(STACK_BYTES, walk);
        // A step that was given commands and started none has a script that could not be parsed.
        for parent in expansion.line.invocations.iter().filter_map(|it| it.parent) {
            expansion.starters.remove(&parent);
        }
        expansion.is_incomplete |=
            expansion.line.problem.is_some() || !expansion.starters.is_empty();
        let is_cut = matches!(expansion.line.problem, Some(LineProblem::Past(_)));
        if is_cut || expansion.followed.len() >= MAX_FOLLOWED {
            for file in expansion.files.clone() {
                expansion.give_up_on(&file);
            }
        }
        expansion
    }

    /// The step and those that started it, innermost first.
    pub fn lineage(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(step), |&step| self.line.invocations.get(step)?.parent)
    }

    /// Records the text of one task of a file.
    pub fn record(&mut self, file: &Path, task: &str, text: &str) {
        self.files.insert(file.to_owned());
        let source = format!("{}: {task}", self.manifests.name_of(file));
        // A file may define a task more than once, such as for each operating system.
        let body = self.bodies.entry(source).or_default();
        if !body.contains(text) {
            body.push_str(text);
        }
    }

    /// Records the whole text of a file, as opposed to one task in it.
    pub fn record_whole(&mut self, file: &Path) {
        if let Some(text) = self.manifests.text(file) {
            self.bodies.entry(self.manifests.name_of(file)).or_insert_with(|| text.to_string());
        }
    }

    /// Records the whole of a file in which the wanted task could not be found.
    pub fn give_up_on(&mut self, file: &Path) {
        self.is_incomplete = true;
        self.record_whole(file);
    }

    /// Whether the task is met for the first time, which ends every cycle. `variant` holds what
    /// makes two runs of one task differ, such as their arguments.
    pub fn enter(&mut self, file: &Path, task: &str, variant: &[String]) -> bool {
        let is_new = self.followed.len() < MAX_FOLLOWED
            && self.followed.insert(format!("{}\n{task}\n{variant:?}", file.display()));
        if is_new {
            self.names.push(task.to_owned());
        }
        is_new
    }

    /// Records a script file, and returns its commands if it is written for the shell.
    fn script_file(&mut self, word: &str, args: &[String], dir: &Path) -> Option<Child> {
        let path = self.locate(word, dir)?;
        let name = path.file_name()?.to_string_lossy().into_owned();
        let is_installed = self.manifests.name_of(&path).split('/').any(|it| INSTALLED.has(it));
        if is_installed || name.starts_with(".env") || self.manifests.world.is_dir(&path) {
            return None;
        }
        let Some(text) = self.manifests.text(&path) else {
            self.is_incomplete |= has_script_extension(word) && self.names.is_empty();
            return None;
        };
        // A compiled program changes with every build, and is no text that the user could review.
        if text.contains('\0') {
            return None;
        }
        self.record_whole(&path);
        if TOOL_WRAPPERS.has(&name) || !self.enter(&path, &name, args) || !is_shell(&name, &text) {
            return None;
        }
        let mut text = text.to_string();
        for spelling in OWN_PATH.iter() {
            text = text.replace(spelling, "${RULEBIND_SCRIPT}");
        }
        let own_path = shlex::try_quote(&path.to_string_lossy()).ok()?.into_owned();
        let has_errexit = text.starts_with("#!") && text.lines().next()?.contains(" -e");
        let options = if has_errexit { "set -e\n" } else { "" };
        Some(script(format!("{options}export RULEBIND_SCRIPT={own_path}\n{text}"), args, dir))
    }

    /// The file that a word names. After an unknown folder, as in `$DIR/lib.sh`, the rest of the
    /// word is looked for beside the files read so far, and at the root.
    fn locate(&self, word: &str, dir: &Path) -> Option<PathBuf> {
        let root = self.manifests.root;
        let path = line::resolve(dir, word);
        let written = path.to_string_lossy();
        let Some((_, rest)) = written.rsplit_once(UNKNOWN) else {
            return Some(tidy(&path)).filter(|path| path.starts_with(root));
        };
        let read_files = self.bodies.keys().map(|source| root.join(source));
        let folders = read_files.filter_map(|file| Some(file.parent()?.to_owned()));
        let rest = rest.trim_start_matches(['/', '\\']);
        let mut paths = folders.chain([root.to_owned()]).map(|dir| tidy(&dir.join(rest)));
        paths.find(|path| self.manifests.world.is_file(path))
    }

    /// Follows the script files that a call runs, as the program itself or through an interpreter.
    fn script_files(&mut self, call: &Call, dir: &Path) -> Vec<Child> {
        let Some(program) = call.words.first() else { return Vec::new() };
        let mut children = Vec::new();
        if program.contains('/') || has_script_extension(program) {
            children.extend(self.script_file(program, call.typed_args(), dir));
        }
        // The shell model itself turns `bash x.sh` into `./x.sh`.
        let is_host = call.is(Role::Interpreter) || SCRIPT_HOSTS.has(call.name());
        let runs_tests =
            call.all().has("--test") || call.subcommand().is_some_and(|it| it != "run");
        if !is_host || runs_tests || call.wraps() == Some(Wraps::Shell) {
            return children;
        }
        if let Some([module, ..]) = call.wrapped() {
            let path = module.replace('.', "/");
            self.record_whole(&dir.join(format!("{path}.py")));
            self.record_whole(&dir.join(path).join("__main__.py"));
        } else if let Some(at) = call.rest().iter().position(|word| has_script_extension(word)) {
            children.extend(self.script_file(&call.rest()[at], &call.rest()[at + 1..], dir));
        } else if let [file, args @ ..] = call.rest() {
            children.extend(self.script_file(file, args, dir));
        }
        children
    }

    /// The output of `dirname`, `realpath` and the like, which scripts use to find their own
    /// folder.
    fn output_of(&self, call: &Call, dir: &Path) -> Option<String> {
        let path = match (call.name(), &call.args().operands()[..]) {
            ("dirname", [path]) if known(path) => Path::new(path).parent()?.to_owned(),
            ("realpath" | "readlink", [path]) => tidy(&line::resolve(dir, path)),
            ("git", _) if call.all().has("--show-toplevel") => self.manifests.root.to_owned(),
            _ => return None,
        };
        Some(format!("{}\n", path.display()))
    }
}

/// No file is said to exist for sure, so both branches of a test for a file are followed.
impl Machine for Expansion<'_> {
    fn run(&mut self, step: usize, invocation: &Invocation, _: Option<&str>) -> Response {
        let (call, dir) = (&invocation.call, tidy(&invocation.dir));
        let mut children = runners::expand(self, call, &dir);
        if children.is_empty() {
            children = self.script_files(call, &dir);
        }
        if !children.is_empty() {
            self.starters.insert(step);
        }
        Response { output: self.output_of(call, &dir), children }
    }

    fn redirect(&mut self, _: usize, path: &Path, redirect: Redirect) {
        if !matches!(redirect, Redirect::Read) {
            self.written.push(tidy(path));
        }
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        let is_own = tidy(dir).starts_with(self.manifests.root);
        if is_own { self.manifests.world.names_in(dir) } else { Vec::new() }
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.manifests.world.is_dir(path)
    }
}

/// A shell script that a task or a file holds.
pub fn script(text: String, args: &[String], dir: &Path) -> Child {
    Child::Script { dialect: Dialect::Bash, text, args: args.to_vec(), dir: dir.to_owned() }
}

fn has_script_extension(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, extension)| SCRIPT_EXTENSIONS.has(extension))
}

/// Whether a script is written for a POSIX shell, going by its `#!` line or else by its name.
pub fn is_shell(name: &str, text: &str) -> bool {
    match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(line) => line.split_whitespace().any(|word| SHELLS.has(name_of(word))),
        None => name.rsplit_once('.').is_none_or(|(_, extension)| SHELLS.has(extension)),
    }
}
