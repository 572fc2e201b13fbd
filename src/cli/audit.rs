//! `rulebind audit`.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::Path;

use anyhow::Context;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::output::{self, BAD, STRONG, say, styled};
use super::tally::{QUOTED_CHARACTERS, Tallies, local};
use super::{Answer, duration, root};
use crate::client::PREDECESSOR_LOG;
use crate::ledger::audit::{self, Decision, Record};
use crate::project::state::State;
use crate::repo::World;
use crate::text::{counted, masked};

const BAR_WIDTH: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only what is newer than this, such as 24h or 7d
    #[arg(long, value_parser = duration)]
    since: Option<SignedDuration>,
    /// Print the totals and every event as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Answer {
    let root = root(&World::live())?;
    let dir = State::locate()?.project(&root);
    let (mut records, damaged) = audit::read(&dir)
        .with_context(|| format!("cannot read the audit log in {}", dir.display()))?;
    let (old, damaged_old) = audit::read_lines::<Value>(&root.join(PREDECESSOR_LOG))
        .with_context(|| format!("cannot read {PREDECESSOR_LOG}"))?;
    records.extend(old.iter().filter_map(|row| from_wisp(row, &root)));
    let start = arguments.since.and_then(|since| Timestamp::now().checked_sub(since).ok());
    records.retain(|record| start.is_none_or(|start| record.time >= start));
    records.sort_by_key(|record| record.time);
    if damaged + damaged_old > 0 {
        output::warn(&format!("skipped {}", counted(damaged + damaged_old, "damaged line")));
    }
    let mut tallies = Tallies::default();
    records.iter().for_each(|record| tallies.add(record.clone(), Vec::new()));
    if arguments.json {
        output::say_json(
            &json!({"version": 1, "log": audit::file(&dir, 0), "rules": tallies.as_json(), "events": records}),
        );
        return Ok(true);
    }
    let stopped: Vec<_> = records.iter().filter(|record| record.decision.stopped()).collect();
    let period = arguments.since.map(|since| format!(" in the last {since:#}")).unwrap_or_default();
    tallies.show(
        "rulebind audit",
        &format!(
            "{}{period}; {} stopped something.",
            counted(records.len(), "event"),
            stopped.len()
        ),
    );
    if std::io::stdout().is_terminal() && !stopped.is_empty() {
        chart(&stopped);
    }
    Ok(true)
}

fn from_wisp(row: &Value, root: &Path) -> Option<Record> {
    let input = &row["input"];
    let call = input["command"]
        .as_str()
        .map(|command| masked(command, QUOTED_CHARACTERS))
        .unwrap_or_else(|| {
            format!(
                "{} {}",
                row["tool"].as_str().unwrap_or_default(),
                input["file_path"].as_str().unwrap_or_default()
            )
        });
    let (time, rule) = (row["ts"].as_str()?.parse().ok()?, row["rule"].as_str()?.to_owned());
    let text = row["reason"].as_str().map(Into::into);
    Some(Record {
        version: 1,
        time,
        decision: Decision::Deny,
        rule,
        text,
        source: None,
        call,
        project: root.display().to_string(),
        conversation: None,
    })
}

fn chart(stopped: &[&Record]) {
    const DAYS: usize = 14;
    let mut days: BTreeMap<String, usize> = BTreeMap::new();
    stopped.iter().for_each(|record| *days.entry(local(record.time, "%F")).or_default() += 1);
    let most = days.values().copied().max().unwrap_or(1);
    say(format_args!("\n{}", styled(STRONG, "Blocks per day")));
    for (day, count) in days.iter().skip(days.len().saturating_sub(DAYS)) {
        say(format_args!(
            "  {day} {} {count}",
            styled(BAD, &"█".repeat((count * BAR_WIDTH).div_ceil(most)))
        ));
    }
}
