//! Programs that show, load or search the files they are given.

use std::path::{Path, PathBuf};

use super::tracer::Tracer;
use super::{Act, Search, filter, listing};
use crate::line::{Invocation, Response};
use crate::program::{Meaning, ProgramEffect};

/// Traces a client's built-in search tool, which acts like ripgrep but also searches hidden files.
pub fn search_tool(tracer: &mut Tracer, path: &Path, glob: Option<&str>) {
    if !tracer.world.is_dir(path) {
        return tracer.read(path, true);
    }
    let search = Search { root: tracer.world.real(path), skips_ignored: true, ..Search::default() };
    tracer.emit(Act::Search(search.filtered_by(glob)));
}

/// Traces a program that reads its operands, such as `cat`, `source` or `grep`.
pub fn run(
    tracer: &mut Tracer,
    invocation: &Invocation,
    effect: ProgramEffect,
    stdin: Option<&str>,
) -> Response {
    let call = &invocation.call;
    let args = invocation.call.args();
    let operands = args.operands().into_iter().skip(usize::from(call.has_script_operand()));
    let mut names: Vec<_> = operands.filter(|name| *name != "-").collect();
    if effect == ProgramEffect::Source {
        names.truncate(1);
    }
    let recurses = effect == ProgramEffect::Ripgrep || args.has(Meaning::Recursive);
    let has_input = invocation.piped_into || stdin.is_some() || tracer.has_input_file();
    if recurses && names.is_empty() && !has_input {
        names.push(".");
    }
    if names.is_empty() {
        return Response::prints(stdin.and_then(|input| filter::output(call, input)));
    }
    let mut searches = Vec::new();
    for name in names {
        let path = tracer.path(name);
        let is_dir = tracer.world.is_dir(&path);
        if recurses || !is_dir {
            let root = if is_dir { tracer.world.real(&path) } else { path };
            searches.push(search(tracer, root, effect, invocation));
        }
    }
    Response::prints(open(tracer, invocation, effect, searches))
}

/// Records a read of each file and a search of each folder. A call that prints no contents, such as
/// `grep -l`, records nothing, and the file names that it prints are returned if they are known.
pub fn open(
    tracer: &mut Tracer,
    invocation: &Invocation,
    effect: ProgramEffect,
    searches: Vec<Search>,
) -> Option<String> {
    let args = invocation.call.args();
    if args.has(Meaning::Silent) || args.has(Meaning::NamesMatches) {
        return listing::of_matches(tracer, invocation, &searches);
    }
    for search in searches {
        if tracer.world.is_dir(&search.root) {
            tracer.emit(Act::Search(search));
        } else {
            tracer
                .read(&search.root, !matches!(effect, ProgramEffect::Load | ProgramEffect::Source));
        }
    }
    None
}

/// The search that a `grep` or ripgrep call makes under `root`, given its flags.
fn search(
    tracer: &Tracer,
    root: PathBuf,
    effect: ProgramEffect,
    invocation: &Invocation,
) -> Search {
    let args = invocation.call.args();
    let has_default_filters = effect == ProgramEffect::Ripgrep && !args.has("-u --unrestricted");
    // The client's `grep` is a shell function, so programs that start `grep` do not get it. The
    // function reads no ignore file above the searched folder.
    let is_clients_grep = tracer.grep_skips_ignored
        && invocation.parent.is_none()
        && invocation.call.words[0] == "grep"
        && !args.has("-z -Z --null --no-ignore-files");
    let heeds_ignore_file =
        is_clients_grep && tracer.world.exists(&root.join(".gitignore")) == Some(true);
    let of_type = |meaning| args.values(meaning).into_iter().map(|kind| format!("*.{kind}"));
    let left_out = args.values(Meaning::Exclude).into_iter().map(Into::into);
    let search = Search {
        root,
        only: of_type(Meaning::FileType).collect(),
        skip: left_out.chain(of_type(Meaning::OtherFileType)).collect(),
        skips_hidden: has_default_filters && !args.has("--hidden -."),
        skips_ignored: heeds_ignore_file
            || (has_default_filters && !args.has("--no-ignore --no-ignore-vcs")),
        depth: args.value(Meaning::Depth).and_then(|depth| depth.parse().ok()),
    };
    search.filtered_by(args.values(Meaning::Include))
}
