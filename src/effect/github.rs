//! Pull requests opened or edited with `gh`.

use super::tracer::Tracer;
use super::{Act, patch};
use crate::shell::{Args, Invocation, Response};

const VALUED: &str = "-t --title -b --body -F --body-file -R --repo -B --base -H --head -l --label -a --assignee -r --reviewer";

pub fn run(tracer: &mut Tracer, invocation: &Invocation, stdin: Option<&str>) -> Option<Response> {
    let args =
        Args::parse(Some(invocation.args()).filter(|_| invocation.program() == "gh")?, VALUED);
    if matches!(args.operands[..], ["pr", "create" | "edit", ..]) && !args.has("--dry-run") {
        let from_file = || patch::input(tracer, Some(args.value("-F --body-file")?), stdin);
        let body = args.value("-b --body").map(Into::into).or_else(from_file);
        tracer.emit(Act::PullRequest { title: args.value("-t --title").map(Into::into), body });
    }
    Some(Response::default())
}
