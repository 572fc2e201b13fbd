//! `rulebind check`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;

use super::output::{self, BAD, CAUTION, FAINT, GOOD, plain, say, styled};
use super::{Answer, sound_project};
use crate::effect::{self, Act, Bypass, Trace, committed};
use crate::engine;
use crate::event::{self, Action, Tool};
use crate::guard::Violation;
use crate::host::Host;
use crate::ledger::Ledger;
use crate::line::Problem;
use crate::project::grants::Grants;
use crate::project::state::State;
use crate::repo::{Git, World, shown};
use crate::text::{Words, one_line, some_of};

/// The kinds that a commit alone can show to be broken.
const JUDGED_FROM_COMMITS: Words =
    Words("never-commit never-write never-create save-to message max-lines protected-branch");

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rulebind check 'git add -A'\n  rulebind check --edit \
        vendor/lib.py\n  rulebind check --range origin/main..HEAD")]
#[command(group = clap::ArgGroup::new("subject").required(true).multiple(true))]
pub struct Arguments {
    /// A shell command line, in quotes. It is not run
    #[arg(group = "subject", conflicts_with_all = ["edit", "read", "staged", "range"])]
    command: Option<String>,
    /// An edit of this file
    #[arg(long, group = "subject", value_name = "PATH", conflicts_with_all = ["read", "staged", "range"])]
    edit: Option<PathBuf>,
    /// A read of this file
    #[arg(long, group = "subject", value_name = "PATH", conflicts_with_all = ["staged", "range"])]
    read: Option<PathBuf>,
    /// What is staged for the next commit
    #[arg(long, group = "subject", conflicts_with = "range")]
    staged: bool,
    /// Each commit in a range
    #[arg(long, group = "subject", value_name = "A..B")]
    range: Option<String>,
    /// Act as this git hook; commit-msg takes the message file in place of COMMAND
    #[arg(long, group = "subject", value_name = "HOOK", value_parser = ["pre-commit", "commit-msg", "pre-push"])]
    git_hook: Option<String>,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Answer {
    let (world, state) = (World::live(), State::locate().ok());
    let mut project = sound_project(Host::Claude, &world)?;
    let root = project.root.clone();
    let ledger = Ledger::in_memory();
    let mut judge = |trace: &Trace| {
        engine::violations(
            trace,
            &mut project,
            Some(&ledger),
            state.as_ref().map(|state| state.0.as_path()),
            &world,
            event::now(),
        )
    };
    let tool = match (&arguments.command, &arguments.edit, &arguments.read) {
        (Some(command), ..) if arguments.git_hook.is_none() => Some(Tool::bash(command.clone())),
        (_, Some(path), _) => Some(Tool::Edit { path: path.clone(), replacements: Vec::new() }),
        (.., path) => path.clone().map(Tool::Read),
    };
    let (mut effects, mut found) = (Vec::new(), Vec::new());
    if let Some(tool) = &tool {
        let trace = effect::trace(tool, &std::env::current_dir()?, &world);
        effects = describe(&trace, &root);
        found.extend(
            judge(&trace)
                .into_iter()
                .chain(engine::past_a_limit(&trace, false))
                .map(|violation| (None, violation)),
        );
    } else {
        let git = world.git(&root).context("this is no git repository")?;
        each_commit(arguments, &git, |commit, trace| {
            let is_judged = |violation: &Violation| {
                violation.id.rsplit_once('-').is_some_and(|(kind, _)| JUDGED_FROM_COMMITS.has(kind))
            };
            found.extend(
                judge(&trace)
                    .into_iter()
                    .filter(is_judged)
                    .map(|violation| (commit.map(str::to_owned), violation)),
            );
        })?;
    }
    let grants = state
        .filter(|_| tool.is_some() || arguments.git_hook.is_some())
        .and_then(|state| Grants::existing(&state, &root));
    let waiver = |violation: &Violation| match () {
        () if violation.only_observed => Some("noted (observe mode)"),
        () if grants.as_ref().is_some_and(|grants| grants.covers(&violation.id)) => {
            Some("noted (you allowed it)")
        }
        // A person who commits has answered the question that `ask` puts.
        () => (tool.is_none() && violation.action == Action::Ask).then_some("noted"),
    };
    let is_waived = |violation: &Violation| waiver(violation).is_some();
    let verdict = found
        .iter()
        .filter(|(_, violation)| !is_waived(violation))
        .map(|(_, violation)| violation.action)
        .max();
    if arguments.json {
        let entry = |(commit, violation): &(Option<String>, Violation)| {
            let (text, source) = violation.rule.clone().unzip();
            let place = violation
                .place
                .as_ref()
                .map(|(path, line)| json!({"file": shown(path, &root), "line": line}));
            json!({"id": violation.id, "action": violation.action, "text": text, "source": source, "cause": violation.cause, "advice": violation.advice, "at": place, "commit": commit, "waived": is_waived(violation)})
        };
        output::say_json(
            &json!({"version": 1, "verdict": verdict.map_or("allow", Action::name), "effects": effects, "violations": found.iter().map(entry).collect::<Vec<_>>()}),
        );
        return Ok(verdict.is_none());
    }
    effects.iter().for_each(|effect| say(styled(FAINT, &format!("  {effect}"))));
    for (commit, violation) in &found {
        let commit = commit.as_ref().map(|id| format!("commit {id:.10}: ")).unwrap_or_default();
        let label = waiver(violation)
            .map_or(styled(BAD, violation.action.name()), |why| styled(CAUTION, why));
        say(format_args!("{label} {commit}{}\n", plain(&violation.explanation())));
        if tool.is_none() && std::env::var_os("GITHUB_ACTIONS").is_some() {
            say(annotation(violation, &commit, is_waived(violation), &root));
        }
    }
    if verdict.is_none() && arguments.git_hook.is_none() {
        say(format_args!("{} Nothing would stop this.", styled(GOOD, "allow")));
    }
    Ok(verdict.is_none())
}

fn each_commit(
    arguments: &Arguments,
    git: &Git,
    mut judge: impl FnMut(Option<&str>, Trace),
) -> anyhow::Result<()> {
    match (&arguments.range, arguments.git_hook.as_deref()) {
        (Some(range), _) => {
            let log = git.names(&[
                "log",
                "-z",
                "--no-merges",
                "--reverse",
                "--format=%H %B",
                "--end-of-options",
                range,
                "--",
            ]);
            for entry in log.with_context(|| {
                format!(
                    "git does not know the range `{range}`; a \
                shallow clone needs its history fetched"
                )
            })? {
                let (id, message) = entry.split_once(' ').unwrap_or((&entry, ""));
                judge(
                    Some(id),
                    committed::commit(git, id, message)
                        .with_context(|| format!("git cannot show commit {id}"))?,
                );
            }
        }
        (_, Some("commit-msg")) => {
            let text = std::fs::read_to_string(
                arguments.command.as_ref().context("commit-msg needs the message file")?,
            )
            .context("cannot read the commit message")?;
            let kept: Vec<_> = text
                .lines()
                .take_while(|line| !line.contains("-- >8 --"))
                .filter(|line| !line.starts_with('#'))
                .collect();
            judge(None, committed::bare_commit(git, None, Some(kept.join("\n"))));
        }
        (_, Some("pre-push")) => std::io::read_to_string(std::io::stdin())?
            .lines()
            .filter_map(|line| committed::push(git, line))
            .for_each(|trace| judge(None, trace)),
        (_, hook) => judge(
            None,
            committed::staged(git, hook.and_then(|_| git.branch()))
                .context("git cannot show what is staged")?,
        ),
    }
    Ok(())
}

fn annotation(violation: &Violation, commit: &str, is_waived: bool, root: &Path) -> String {
    let data = |text: &str| plain(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = violation
        .place
        .as_ref()
        .map(|(path, line)| format!("file={},line={line},", property(&shown(path, root))))
        .unwrap_or_default();
    format!(
        "::{} {place}title={}::{commit}{}",
        if is_waived { "warning" } else { "error" },
        property(&violation.id),
        data(&violation.explanation())
    )
}

fn describe(trace: &Trace, root: &Path) -> Vec<String> {
    let names = |paths: &[PathBuf]| {
        if paths.is_empty() {
            "nothing".to_owned()
        } else {
            some_of(&paths.iter().map(|path| shown(path, root)).collect::<Vec<_>>())
        }
    };
    let branch =
        |name: &Option<String>| name.clone().unwrap_or_else(|| "an unknown branch".to_owned());
    let runs = trace
        .line
        .invocations
        .iter()
        .map(|invocation| format!("run {}", invocation.call.display()));
    let acts = trace.effects.iter().map(|effect| match &effect.act {
        Act::Read { path, .. } => format!("read {}", shown(path, root)),
        Act::Search(search) => format!("search {}", shown(&search.root, root)),
        Act::Write(write) => format!("write {}", shown(&write.path, root)),
        Act::Delete(path) => format!("delete {}", shown(path, root)),
        Act::Stage { paths, .. } => format!("stage {}", names(paths)),
        Act::Commit(commit) => {
            format!("commit {} to {}", names(&commit.paths), branch(&commit.branch))
        }
        Act::Push(push) => format!("push to {}", branch(&push.branch)),
        Act::PullRequest { .. } => "open or edit a pull request".to_owned(),
        Act::Bypass(Bypass::Lease) => "force a push, with no lease".to_owned(),
        Act::Bypass(bypass) => format!("bypass {bypass:?}").to_lowercase(),
        Act::MoveBaseline => "move the baseline".to_owned(),
    });
    let unparsed = (trace.line.problem == Some(Problem::Syntax))
        .then(|| "the line does not parse, so it passes".to_owned());
    runs.take(100).chain(acts.take(100)).chain(unparsed).map(|line| one_line(&line, 200)).collect()
}
