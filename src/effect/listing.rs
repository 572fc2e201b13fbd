//! The file names that `ls` and `grep -l` print.

use super::Search;
use super::filter::{LineMatcher, one_per_line};
use super::tracer::Tracer;
use crate::line::{Invocation, Machine};
use crate::program::Meaning;
use crate::repo::relative;

/// The most files that are searched to work out what `grep -l` prints.
const MAX_SEARCHED_FILES: usize = 2000;
/// The most text that is searched to work out what `grep -l` prints.
const MAX_SEARCHED_BYTES: usize = 4 << 20;

/// Whether the invocation's output may become another command's arguments, and can be worked out
/// from the disk.
fn is_output_needed(tracer: &Tracer, invocation: &Invocation) -> bool {
    tracer.reuses_output && invocation.captured && tracer.world.exists(&invocation.dir).is_some()
}

/// What `ls` prints, if that is needed and can be worked out.
pub fn of_folder(tracer: &Tracer, invocation: &Invocation) -> Option<String> {
    let args = invocation.call.args();
    let is_plain = args.flags().all(|flag| matches!(flag, "-1" | "-d"));
    if !is_plain || !is_output_needed(tracer, invocation) {
        return None;
    }
    let is_opened = |name: &&str| tracer.world.is_dir(&tracer.path(name)) && !args.has("-d");
    let inside = |name: &str| {
        let names = tracer.list(&tracer.path(name)).into_iter();
        one_per_line(names.filter(|name| !name.starts_with('.')))
    };
    match &args.operands()[..] {
        [] => Some(inside(".")),
        [folder] if is_opened(folder) => Some(inside(folder)),
        names if names.iter().any(is_opened) => None,
        names => Some(one_per_line(
            names.iter().filter(|name| tracer.exists(&tracer.path(name)) != Some(false)),
        )),
    }
}

/// What `grep -l` prints, if that is needed and can be worked out.
pub fn of_matches(tracer: &Tracer, invocation: &Invocation, searches: &[Search]) -> Option<String> {
    let call = &invocation.call;
    if !call.args().has(Meaning::NamesMatches) || !is_output_needed(tracer, invocation) {
        return None;
    }
    let matcher = LineMatcher::of(call)?;
    let here = tracer.world.real(&tracer.dir);
    let files = searches.iter().flat_map(|search| match tracer.world.is_dir(&search.root) {
        true => search.reaches(tracer.world, |_| true),
        false => vec![search.root.clone()],
    });
    let mut names = Vec::new();
    let mut bytes = 0;
    for (count, file) in files.enumerate() {
        let text = tracer.text(&file).unwrap_or_default();
        bytes += text.len();
        if count > MAX_SEARCHED_FILES || bytes > MAX_SEARCHED_BYTES {
            return None;
        }
        if text.lines().any(|line| matcher.selects(line)) {
            // Later filters in the pipeline often match on the `./` that `grep -r PATTERN .` puts
            // before each name.
            let prefix = if call.args().operands().last() == Some(&".") { "./" } else { "" };
            let name = relative(&file, &here).map(|name| format!("{prefix}{name}"));
            names.push(name.unwrap_or_else(|| file.display().to_string()));
        }
    }
    Some(one_per_line(names.iter()))
}
