//! Secrets that a call would show from a credentials file, or from personal settings such as `~/.zshrc`.
//!
//! The file is read, and its text is put through the call's filters. A secret is exposed only if its
//! value is in what comes out.

use std::path::{Path, PathBuf};

use super::pipeline::{Pipeline, shown_by};
use super::{Exposed, Exposure, printed_in_replay};
use crate::effect::tracer::Tracer;
use crate::effect::{Act, Effect, Search, filter};
use crate::line::{Line, resolve, tidy};
use crate::program::{Call, Meaning, Role};
use crate::repo::{relative, shown};
use crate::source;
use crate::text::{Words, decoded, secret};

/// How deep below its root a search is followed. That reaches `apps/web/.env`, and spares a walk
/// through the whole project at each search.
const SEARCH_DEPTH: usize = 3;
/// The endings that make the name of a template from the name of a file, as in `.env.example`.
const TEMPLATE_ENDINGS: Words = Words(".example .sample .template .dist");
/// A larger file is data and not settings, and is not searched.
const MAX_SETTINGS_BYTES: u64 = 256 << 10;

/// The files whose secrets a command line, or a tool that reads a file, would show.
pub fn of_line(tracer: &Tracer, line: &Line) -> Vec<Exposure> {
    let mut found = Vec::new();
    for effect in &tracer.effects {
        let invocation = effect.step.and_then(|step| line.invocations.get(step));
        let is_read = match effect.act {
            Act::Read { shown, .. } => shown || invocation.is_some(),
            Act::Search(_) => true,
            _ => false,
        };
        if is_read && let Some(pipeline) = Pipeline::after(line, effect.step) {
            let dir = invocation.map_or(&tracer.dir, |it| &it.dir);
            let reading = Reading { tracer, reader: invocation.map(|it| &it.call), dir, pipeline };
            found.extend(reading.exposures(effect));
        }
    }
    found
}

/// Records the secrets that a client's search tool would show, when it searches for `pattern`.
pub fn of_search_tool(tracer: &mut Tracer, pattern: &str) {
    let call = Call::new(["rg", "-e", pattern].map(Into::into).into());
    let reading =
        Reading { tracer, reader: Some(&call), dir: &tracer.dir, pipeline: Pipeline::default() };
    tracer.exposures = tracer.effects.iter().flat_map(|effect| reading.exposures(effect)).collect();
}

/// One way from a file to the agent.
struct Reading<'a> {
    tracer: &'a Tracer<'a>,
    /// The program that opens the file. A client's tool that shows the whole file has none.
    reader: Option<&'a Call>,
    dir: &'a Path,
    pipeline: Pipeline<'a>,
}

impl Reading<'_> {
    fn exposures(&self, effect: &Effect) -> Vec<Exposure> {
        let is_search = matches!(effect.act, Act::Search(_));
        let mut files = match &effect.act {
            Act::Read { path, .. } if self.may_hold_secrets(path) => {
                Vec::from_iter(self.text_of(path).map(|text| (path.clone(), text)))
            }
            Act::Read { path, .. } => self.found_in_replay(path),
            Act::Search(search) => self.reached_by(search),
            _ => Vec::new(),
        };
        files.retain(|(path, text)| {
            !self.tracer.changed.contains_key(path)
                && self.shows_secret(path, text, is_search)
                && (source::credentials(path).is_some() || self.is_kept_out_of_git(path))
        });
        let exposure = |(path, _)| Exposure { step: effect.step, what: Exposed::File(path) };
        files.into_iter().map(exposure).collect()
    }

    fn may_hold_secrets(&self, path: &Path) -> bool {
        let is_small =
            || self.tracer.world.stamp(path).is_none_or(|it| it.size <= MAX_SETTINGS_BYTES);
        source::credentials(path).is_some() || (source::is_settings(path) && is_small())
    }

    /// Whether the file is one that git ignores, or a personal one outside any repository. What any
    /// other file of settings holds is shared already, and is most often made up.
    fn is_kept_out_of_git(&self, path: &Path) -> bool {
        let world = self.tracer.world;
        if path.ancestors().any(source::is_tool_folder) {
            return false;
        }
        let Some(git) = world.git(path) else {
            return world.home.as_ref().is_some_and(|home| path.starts_with(home));
        };
        !git.ignored(&Vec::from_iter(relative(path, &git.root))).is_empty()
    }

    /// The file's text. A replay cannot see the file, so there the text is what the call printed.
    fn text_of(&self, path: &Path) -> Option<String> {
        match self.tracer.world.bytes(path) {
            Some(bytes) => Some(decoded(&bytes)),
            None => printed_in_replay(self.tracer.world),
        }
    }

    /// The credentials files whose secrets a recursive search would show, each with its text.
    fn reached_by(&self, search: &Search) -> Vec<(PathBuf, String)> {
        // A search that skips ignored files seldom meets a secret, so only its root is looked at.
        let deepest = if search.skips_ignored { 1 } else { SEARCH_DEPTH };
        let depth = Some(search.depth.unwrap_or(deepest).min(deepest));
        // Git is asked about each file that is wanted, so most are ruled out by their text first.
        let is_wanted = |file: &Path| {
            source::credentials(file).is_some()
                && self.text_of(file).is_some_and(|text| self.shows_secret(file, &text, true))
        };
        let files = Search { depth, ..search.clone() }.reaches(self.tracer.world, is_wanted);
        files.into_iter().filter_map(|file| Some((file.clone(), self.text_of(&file)?))).collect()
    }

    /// A replay cannot list a folder, but a search prints the file's name before each of its lines.
    fn found_in_replay(&self, folder: &Path) -> Vec<(PathBuf, String)> {
        let is_search = self.reader.is_some_and(Call::searches);
        let Some(printed) = printed_in_replay(self.tracer.world).filter(|_| is_search) else {
            return Vec::new();
        };
        let found = printed.lines().filter_map(|line| {
            let (name, text) = line.split_once(':')?;
            let file = tidy(&self.dir.join(name));
            let is_of_credentials =
                file.starts_with(folder) && source::credentials(&file).is_some();
            is_of_credentials.then(|| (file, text.to_owned()))
        });
        found.collect()
    }

    /// Whether one of the secrets in the file's text reaches the agent.
    fn shows_secret(&self, path: &Path, text: &str, is_search: bool) -> bool {
        let Some(output) = self.output(path, text, is_search) else { return false };
        let mut values = source::secret_values(path, text);
        let templates = std::cell::LazyCell::new(|| self.templates_of(path));
        secret::find(&output).iter().any(|found| found.kind == secret::PRIVATE_KEY)
            || values.any(|it| output.contains(it) && !templates.contains(it))
    }

    /// What reaches the agent of the file's text, or `None` if that cannot be worked out.
    fn output(&self, path: &Path, text: &str, is_search: bool) -> Option<String> {
        let Some(reader) = self.reader else { return Some(text.to_owned()) };
        let operands = reader.args().operands();
        let files = &operands[usize::from(reader.has_script_operand()).min(operands.len())..];
        let mut output = match reader.is(Role::PassesInputOn) && files.len() > 1 {
            true => shown_by(reader, &self.joined(files, path, text))?,
            false => shown_by(reader, text)?,
        };
        if reader.name() == "diff" {
            output = self.as_diff(reader, path, &output)?;
        }
        // A later filter may go by the file's name, as in `grep -r KEY . | grep -v .env`.
        let names_files = is_search || files.len() > 1 || reader.args().has(Meaning::Recursive);
        if reader.searches() && names_files && !reader.args().has("-h --no-filename") {
            let name = shown(path, self.dir);
            output = filter::one_per_line(output.lines().map(|line| format!("./{name}:{line}")));
        }
        self.pipeline.output(Some(reader), output)
    }

    /// The texts of the named files in a row, as `cat` joins them. The one at `path` holds `text`. A later
    /// `head` or `tail` may cut that text off.
    fn joined(&self, names: &[&str], path: &Path, text: &str) -> String {
        let real = |name: &&str| self.tracer.world.real(&resolve(self.dir, name));
        let files: Vec<_> = names.iter().map(real).collect();
        let Some(at) = files.iter().position(|file| file == path) else { return text.to_owned() };
        let texts = |files: &[PathBuf]| -> String {
            files.iter().filter_map(|file| self.tracer.text(file)).collect()
        };
        texts(&files[..at]) + text + &texts(&files[at + 1..])
    }

    /// The lines of the file that `diff` prints, each with its mark.
    fn as_diff(&self, diff: &Call, path: &Path, text: &str) -> Option<String> {
        let world = self.tracer.world;
        let files: Vec<_> =
            diff.args().operands().iter().map(|it| world.real(&self.dir.join(it))).collect();
        let [first, second] = &files[..] else { return None };
        let is_first = first == path;
        let other = if is_first { second } else { first };
        if self.tracer.changed.contains_key(other) {
            return None;
        }
        let other = world.text(other).unwrap_or_default();
        let is_unified = diff.has_flag("-u -U --unified");
        let marked = |line| match (other.lines().any(|it| it == line), is_unified, is_first) {
            (true, true, _) => Some(format!(" {line}")),
            (true, false, _) => None,
            (false, true, _) => Some(format!("{}{line}", if is_first { "-" } else { "+" })),
            (false, false, _) => Some(format!("{} {line}", if is_first { "<" } else { ">" })),
        };
        Some(filter::one_per_line(text.lines().filter_map(marked)))
    }

    /// The text of the file's templates. A value that a template holds too is no secret.
    fn templates_of(&self, path: &Path) -> String {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // The template of `.env.local` is most often `.env.example`.
        let stems = [Some(&*name), source::is_env_file(path).then_some(".env")];
        let names = stems
            .into_iter()
            .flatten()
            .flat_map(|stem| TEMPLATE_ENDINGS.iter().map(move |ending| format!("{stem}{ending}")));
        names.filter_map(|name| self.tracer.world.text(&path.with_file_name(name))).collect()
    }
}
