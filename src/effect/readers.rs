//! Programs that show, load or search the files they are given.

use std::path::{Path, PathBuf};

use super::tracer::Tracer;
use super::{Act, Search};
use crate::line::{Invocation, Response};
use crate::program::{Args, Effect, Meaning, Role};

/// A client's own search tool: ripgrep, with hidden files.
pub fn search_tool(tracer: &mut Tracer, path: &Path, glob: Option<&str>) {
    if !tracer.world.is_dir(path) {
        return tracer.read(path, true);
    }
    let search = Search { root: tracer.world.real(path), skips_ignored: true, ..Search::default() };
    tracer.emit(Act::Search(search.filtered_by(glob)));
}

pub fn run(
    tracer: &mut Tracer,
    invocation: &Invocation,
    effect: Effect,
    stdin: Option<&str>,
) -> Response {
    let (call, args) = (&invocation.call, invocation.call.args());
    if args.has(Meaning::Silent) {
        return Response::default();
    }
    let operands = args.operands().into_iter().skip(usize::from(call.has_script_operand()));
    let mut names: Vec<_> = operands.filter(|name| *name != "-").collect();
    if effect == Effect::Source {
        names.truncate(1);
    }
    let recurses = effect == Effect::Ripgrep || args.has(Meaning::Recursive);
    if recurses && names.is_empty() && !invocation.piped_into {
        names.push(".");
    }
    for name in &names {
        let path = tracer.path(name);
        if !tracer.world.is_dir(&path) {
            tracer.read(&path, !matches!(effect, Effect::Load | Effect::Source));
        } else if recurses {
            tracer.emit(Act::Search(search(tracer.world.real(&path), effect, args)));
        }
    }
    let passes_input_on =
        call.is(Role::PassesInputOn) && names.is_empty() && args.flags().count() == 0;
    Response::prints(if passes_input_on { stdin.map(Into::into) } else { None })
}

fn search(root: PathBuf, effect: Effect, args: Args) -> Search {
    let is_choosy = effect == Effect::Ripgrep && !args.has("-u --unrestricted");
    let search = Search {
        root,
        only: args.values(Meaning::FileType).iter().map(|kind| format!("*.{kind}")).collect(),
        skip: args.values(Meaning::Exclude).into_iter().map(Into::into).collect(),
        skips_hidden: is_choosy && !args.has("--hidden -."),
        skips_ignored: is_choosy && !args.has("--no-ignore"),
    };
    search.filtered_by(args.values(Meaning::Include))
}
