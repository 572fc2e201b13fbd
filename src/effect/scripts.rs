//! What a package manager runs: the scripts in `package.json`.

use super::tracer::Tracer;
use crate::shell::{Args, Child, Invocation, Response};
use crate::text::listed;

const VALUED: &str = "--prefix -C --dir --cwd -w --workspace -F --filter";
/// The only scripts that npm runs without `run`.
const NPM_SHORTCUTS: &str = "test start stop restart";
/// Subcommands of the other managers that a script of the same name does not replace.
const OWN_SUBCOMMANDS: &str = "install i add remove update upgrade exec dlx x publish pack link init create audit why list ls outdated workspace workspaces config pm version info";

pub fn run(tracer: &mut Tracer, invocation: &Invocation, _: Option<&str>) -> Option<Response> {
    let program =
        Some(invocation.program()).filter(|program| listed("npm pnpm yarn bun", program))?;
    let (flags, words) = Args::leading(invocation.args(), VALUED);
    let explicit = words.first().is_some_and(|word| listed("run run-script", word));
    let (name, rest) =
        if explicit { Args::leading(&words[1..], VALUED).1 } else { words }.split_first()?;
    let name = if name == "t" && !explicit { "test" } else { name };
    let is_own = match program {
        "npm" => !listed(NPM_SHORTCUTS, name),
        _ => listed(OWN_SUBCOMMANDS, name) || (program == "bun" && listed("test build", name)),
    };
    let other_package = "-w --workspace --workspaces -F --filter -r --recursive";
    if (is_own && !explicit)
        || flags.has(other_package)
        || (program == "npm" && Args::parse(rest, "").has(other_package))
    {
        return None;
    }
    let start =
        tracer.world.real(&tracer.path(flags.value("--prefix -C --dir --cwd").unwrap_or(".")));
    let (dir, manifest) =
        start.ancestors().find_map(|dir| Some((dir, tracer.text(&dir.join("package.json"))?)))?;
    let manifest: serde_json::Value =
        serde_json::from_str(manifest.trim_start_matches('\u{feff}')).ok()?;
    let script = |name: &str| manifest["scripts"][name].as_str();
    let Some(body) = script(name) else {
        // These managers fall back to a program that a dependency installed.
        let falls_back =
            program != "npm" && !explicit && crate::rule::programs::is_well_known(name);
        return falls_back.then(|| {
            Response::starts(vec![Child::Words { words: words.to_vec(), dir: start.clone() }])
        });
    };
    if !tracer.may_expand(format!("{} {name}", dir.display())) {
        return None;
    }
    let args: Vec<_> = rest.iter().filter(|word| *word != "--").cloned().collect();
    let main = if args.is_empty() { body.to_owned() } else { format!("{body} \"$@\"") };
    let texts = [script(&format!("pre{name}")), Some(&main), script(&format!("post{name}"))];
    let child =
        |text: &str| Child::Script { text: text.to_owned(), args: args.clone(), dir: dir.into() };
    Some(Response::starts(texts.into_iter().flatten().map(child).collect()))
}
