//! `rulebind learn`.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Context;

use super::output::{self, STRONG, plain, say, styled};
use super::review::Review;
use super::{Answer, client_name, duration, guarded_project};
use crate::client::{self, Client};
use crate::learn::{self, Model, Proposal, Source, Tried, request};
use crate::project::lock::{self, Lock};
use crate::project::{FileEdits, Project};
use crate::repo::World;
use crate::text::counted;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rulebind learn\n  rulebind learn --with 'ollama run qwen3'\n  \
    rulebind learn --prompt > request.txt    # and later: rulebind learn --answer answer.json"
)]
#[command(group = clap::ArgGroup::new("way"))]
pub struct Arguments {
    /// The client whose model is asked [default: the first one found]
    #[arg(long, group = "way", value_parser = client_name())]
    host: Option<&'static dyn Client>,
    /// A shell command that reads the request on standard input and prints the answer
    #[arg(long, group = "way", value_name = "COMMAND")]
    with: Option<String>,
    /// Take an answer that was obtained elsewhere; - is standard input
    #[arg(long, group = "way", value_name = "FILE")]
    answer: Option<PathBuf>,
    /// Only print the request
    #[arg(long, group = "way")]
    prompt: bool,
    /// Accept all that passed its trials
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
    /// Show what would be learned, and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Also send your personal files, and learn them into your own config folder
    #[arg(long)]
    user: bool,
    /// Also ask about the statements that a model has seen before
    #[arg(long)]
    again: bool,
    /// How long to wait for each answer
    #[arg(long, value_parser = duration, default_value = "10m", value_name = "TIME")]
    timeout: jiff::SignedDuration,
}

pub fn run(arguments: &Arguments) -> Answer {
    let world = World::live();
    let project = guarded_project(&[], &world)?;
    let mut sources = learn::sources(&project, arguments.again, &world);
    for left_out in sources.extract_if(.., |it| it.is_personal && !arguments.user) {
        if !left_out.new.is_empty() {
            output::warn(&format!("{} is personal, and is sent only with --user", left_out.name));
        }
    }
    let has_new = sources.iter().any(|source| !source.new.is_empty());
    let tried = if let Some(file) = &arguments.answer {
        let text = if file.as_os_str() == "-" {
            std::io::read_to_string(std::io::stdin())
        } else {
            std::fs::read_to_string(file)
        };
        learn::try_answer(
            &text.with_context(|| format!("cannot read {}", file.display()))?,
            &sources,
            &project,
            &world,
        )?
    } else if !has_new {
        let note = "No statement is new or changed, so there is nothing to ask. --again asks about them all.";
        if arguments.prompt {
            eprintln!("{note}");
            return Ok(true);
        }
        say(note);
        Tried::default()
    } else if arguments.prompt {
        say(plain(&request::all(&sources, &project, usize::MAX, &world).concat()));
        return Ok(true);
    } else {
        ask(arguments, &sources, &project, &world)?
    };
    review_and_save(tried, arguments, &sources, &project, &world)
}

fn review_and_save(
    tried: Tried,
    arguments: &Arguments,
    sources: &[Source],
    project: &Project,
    world: &World,
) -> Answer {
    for failure in &tried.failures {
        output::warn(&format!("left out: {failure}"));
    }
    if tried.proposals.is_empty() && !tried.failures.is_empty() {
        say("Nothing in the answer passed its trial, so nothing was written.");
        return Ok(true);
    }
    let is_asked = !arguments.yes
        && !arguments.dry_run
        && std::io::stdin().is_terminal()
        && std::io::stdout().is_terminal();
    let review = Review::new(tried.proposals, sources, project, world);
    let Some(accepted) = (if is_asked { review.with_user()? } else { Some(review.shown()) }) else {
        say("Nothing was written.");
        return Ok(false);
    };
    let edits = saved(&accepted, sources, project, world)?;
    let writes = is_asked || arguments.yes;
    if !edits.changes.is_empty() {
        let rules = accepted.iter().map(|it| it.directives.len()).sum();
        let statements = accepted.iter().filter(|it| !it.directives.is_empty()).count();
        say(styled(
            STRONG,
            &format!("{} from {}.", counted(rules, "rule"), counted(statements, "statement")),
        ));
        output::carry_out(&edits, &project.root, !writes)?;
        say(next_step(writes, project));
    } else if sources.iter().any(|source| !source.new.is_empty()) {
        say("The answer changes nothing.");
    }
    if world.git(&project.root).is_some_and(|git| git.ignores(lock::FILE)) {
        output::warn(&format!(
            "git ignores {0}. Add !{0} to .gitignore, or your team will not get it",
            lock::FILE
        ));
    }
    Ok(true)
}

fn ask(
    arguments: &Arguments,
    sources: &[Source],
    project: &Project,
    world: &World,
) -> anyhow::Result<Tried> {
    let patience = arguments.timeout.unsigned_abs();
    let model = match &arguments.with {
        Some(command) => Model::shell(command, patience),
        None => Model::client(arguments.host, &project.root, patience)?,
    };
    let requests = request::all(sources, project, request::BYTES, world);
    let names: Vec<_> =
        sources.iter().filter(|it| !it.new.is_empty()).map(|it| it.name.as_str()).collect();
    say(plain(&format!(
        "Sending {} and the names of this project's folders and scripts to {}, in {}.",
        names.join(", "),
        model.title(),
        counted(requests.len(), "request")
    )));
    let mut tried = Tried::default();
    for (position, request) in requests.iter().enumerate() {
        let progress = |waited: &str| {
            output::progress(&format!("Request {} of {}: {waited}", position + 1, requests.len()))
        };
        let answered = learn::ask(&model, request, sources, project, world, &progress);
        output::progress("");
        tried.correct(answered?);
    }
    Ok(tried)
}

fn saved(
    accepted: &[Proposal],
    sources: &[Source],
    project: &Project,
    world: &World,
) -> anyhow::Result<FileEdits> {
    let mut edits = FileEdits::default();
    let shared = (false, &project.locks.shared, Some(project.root.join(lock::FILE)));
    for (personal, lock, path) in [shared, (true, &project.locks.personal, lock::user_file())] {
        let has_work = sources.iter().any(|it| it.is_personal == personal && !it.new.is_empty());
        if !has_work && (lock.is_none() || personal && sources.iter().all(|it| !it.is_personal)) {
            continue;
        }
        let empty = Lock::empty(path.context("there is no config folder")?);
        // Writing follows a link, and a repository could point one at any file.
        anyhow::ensure!(
            personal || !empty.path.is_symlink(),
            "{} is a link, and is not written through",
            lock::FILE
        );
        let is_gone = |name: &str| !personal && project.is_gone(name, world);
        // It is read afresh, since the user may have edited it during the review.
        let text = Lock::open(empty.path.clone())
            .as_ref()
            .unwrap_or(&empty)
            .updated(&learn::updates(sources, accepted, personal), is_gone)?;
        edits.set(&empty.path, Some(text))?;
    }
    Ok(edits)
}

fn next_step(is_written: bool, project: &Project) -> &'static str {
    if !is_written {
        "To review and keep them, run this in a terminal. --yes keeps them all."
    } else if project.root.join(client::RECORD).exists() {
        "They hold from the next tool call. Run `rulebind compile` to renew rules.json, and commit both."
    } else {
        "They hold wherever the hooks run; `rulebind install` wires those. Commit the lock file."
    }
}
