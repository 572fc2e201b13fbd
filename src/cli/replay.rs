//! `rulebind replay`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;

use super::audit::Tallies;
use super::output::{self, say};
use super::{Answer, sound_project};
use crate::check::{Evidence, table};
use crate::client;
use crate::client::transcript::{self, Transcript};
use crate::engine::Engine;
use crate::ledger::audit::Decision;
use crate::ledger::{Entry, Ledger};
use crate::project::Project;
use crate::project::settings::Mode;
use crate::repo::World;
use crate::text::{counted, in_a_row};

#[derive(clap::Args)]
pub struct Arguments {
    /// Claude Code transcripts [default: all of this project's]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Progress {
    tallies: Tallies,
    rows: usize,
    skipped: usize,
}

pub fn run(arguments: &Arguments) -> Answer {
    let mut project = sound_project(client::DEFAULT, &World::live())?;
    project.settings.mode = Mode::Enforce;
    let paths = if arguments.transcripts.is_empty() {
        transcript::of_project(&project.root)
    } else {
        arguments.transcripts.clone()
    };
    let mut progress = Progress::default();
    for (position, path) in paths.iter().enumerate() {
        let label = format!("transcript {} of {}", position + 1, paths.len());
        conversation(path, &mut project, &mut progress, &label)
            .with_context(|| format!("cannot read {}", path.display()))?;
    }
    show_progress("");
    let Progress { tallies, rows, skipped } = progress;
    if rows > 0 && rows == skipped {
        output::warn("no row was understood, so this is probably no Claude Code transcript");
    }
    if arguments.json {
        let left_out: Vec<_> = left_out()
            .iter()
            .map(|(checks, why)| json!({"checks": checks, "reason": why}))
            .collect();
        output::say_json(
            &json!({"version": 1, "transcripts": paths.len(), "rows": rows, "skipped_rows": skipped, "rules": tallies.as_json(), "left_out": left_out}),
        );
    } else if paths.is_empty() {
        say("No Claude Code transcripts were found for this project. You can name some: \
            rulebind replay FILE...");
    } else {
        let read = format!(
            "{}, {} ({skipped} skipped as unknown)",
            counted(paths.len(), "transcript"),
            counted(rows, "row")
        );
        tallies.show(
            "rulebind replay",
            &format!(
                "{read}. Today's rules would have stepped in {}.",
                counted(tallies.total(), "time")
            ),
        );
        say("\nLeft out, because the past state of the disk and of git is unknown:\n");
        left_out().iter().for_each(|(checks, why)| say(format_args!("- {checks}: {why}")));
    }
    Ok(true)
}

/// The checks that a transcript cannot feed, and why.
fn left_out() -> Vec<(String, &'static str)> {
    let mut names: BTreeMap<Evidence, Vec<&str>> = BTreeMap::new();
    for (evidence, name) in table::all().filter_map(|about| Some((about.needs?, about.name))) {
        names.entry(evidence).or_default().push(name);
    }
    let of_checks = names.into_iter().map(|(evidence, names)| {
        let (extent, why) = match evidence {
            Evidence::Listing => {
                (", for files that a call does not name", "which files existed then is unknown")
            }
            Evidence::Branch => {
                (", unless the call names the branch", "the branch at that moment is unknown")
            }
            Evidence::OldContent => ("", "whether a file was new, and how long it was, is unknown"),
            Evidence::Disk => ("", "they compare the message with the disk"),
        };
        (in_a_row(&names) + extent, why)
    });
    let unseen = "changes by scripts and by people, git aliases and package scripts".to_owned();
    of_checks.chain([(unseen, "the transcript does not show them")]).collect()
}

/// Plays a transcript and those of its subagents, merged by time.
fn conversation(
    path: &Path,
    project: &mut Project,
    progress: &mut Progress,
    label: &str,
) -> std::io::Result<()> {
    let subagents = transcript::of_subagents(path);
    let open = |file: &Path| Ok(Transcript::new(BufReader::new(File::open(file)?), file != path));
    let mut transcripts = std::iter::once(path)
        .chain(subagents.iter().map(PathBuf::as_path))
        .map(open)
        .collect::<std::io::Result<Vec<_>>>()?;
    let (world, ledger, root) = (World::past(), Ledger::in_memory(), project.root.clone());
    ledger.add(&Entry::Began {});
    let (mut clock, mut then_root) = (0, None);
    for count in 0usize.. {
        let times =
            transcripts.iter_mut().map(Transcript::peek).collect::<std::io::Result<Vec<_>>>()?;
        let next =
            times.iter().enumerate().filter_map(|(index, time)| Some(((*time)?, index))).min();
        let Some(mut event) = next.and_then(|(_, index)| transcripts[index].pop()) else { break };
        // The ledger needs every event at a time of its own.
        clock = event.at.max(clock + 100_000);
        event.at = clock;
        // A transcript from another checkout is judged as if that had held today's rules.
        if then_root.is_none() {
            project.move_to(then_root.insert(if event.cwd.starts_with(&root) {
                root.clone()
            } else {
                event.cwd.clone()
            }));
        }
        let records = Engine::new(&event, project, Some(&ledger), &world).replay();
        records
            .into_iter()
            .map(|(record, _)| record)
            .filter(|record| record.decision.stopped() || record.decision == Decision::Observe)
            .for_each(|record| progress.tallies.add(record));
        if count % 500 == 0 {
            show_progress(&format!(
                "{label}: {} MB",
                transcripts.iter().map(|transcript| transcript.bytes).sum::<u64>() >> 20
            ));
        }
    }
    project.move_to(&root);
    for transcript in transcripts {
        progress.rows += transcript.rows;
        progress.skipped += transcript.skipped;
    }
    Ok(())
}

fn show_progress(text: &str) {
    if std::io::stderr().is_terminal() {
        eprint!("\r{text:50}\r");
    }
}
