//! `rulebind audit`.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::Path;

use anyhow::Context;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::output::{self, BAD, FAINT, STRONG, say, styled};
use super::{Answer, duration, root};
use crate::client::PREDECESSOR_LOG;
use crate::ledger::audit::{self, Decision, Record};
use crate::project::state::State;
use crate::repo::World;
use crate::text::{code_span, counted, masked, one_line};

const QUOTED_CHARACTERS: usize = 300;
const BAR_WIDTH: usize = 40;
const NEWEST: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only what is newer than this, such as 24h or 7d
    #[arg(long, value_parser = duration)]
    since: Option<SignedDuration>,
    /// Print the totals and every event as JSON
    #[arg(long)]
    json: bool,
}

/// What one rule did. Only its newest events are kept.
#[derive(Default)]
pub struct Tally {
    decisions: BTreeMap<Decision, usize>,
    first: Option<Timestamp>,
    newest: Vec<Record>,
}

#[derive(Default)]
pub struct Tallies(BTreeMap<String, Tally>);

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
    records.iter().for_each(|record| tallies.add(record.clone()));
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

fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime(format).to_string()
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

impl Tallies {
    pub fn add(&mut self, record: Record) {
        let tally = self.0.entry(record.rule.clone()).or_default();
        *tally.decisions.entry(record.decision).or_default() += 1;
        tally.first = Some(tally.first.map_or(record.time, |first| first.min(record.time)));
        let place = tally.newest.partition_point(|other| other.time > record.time);
        tally.newest.insert(place, record);
        tally.newest.truncate(NEWEST);
    }

    /// Each rule's id, count and tally, the busiest first.
    fn ranked(&self) -> Vec<(&str, usize, &Tally)> {
        let mut ranked: Vec<_> = self
            .0
            .iter()
            .map(|(id, tally)| (id.as_str(), tally.decisions.values().sum(), tally))
            .collect();
        ranked.sort_by_key(|(_, count, _)| std::cmp::Reverse(*count));
        ranked
    }

    pub fn total(&self) -> usize {
        self.ranked().iter().map(|(_, count, _)| count).sum()
    }

    pub fn as_json(&self) -> Vec<Value> {
        let entry = |(id, count, tally): (&str, usize, &Tally)| {
            let last = &tally.newest[0];
            json!({"id": id, "text": last.text, "source": last.source, "count": count, "decisions": tally.decisions, "first": tally.first, "last": last.time, "examples": tally.newest})
        };
        self.ranked().into_iter().map(entry).collect()
    }

    /// Styled on a terminal, and Markdown otherwise.
    pub fn show(&self, title: &str, summary: &str) {
        let is_terminal = std::io::stdout().is_terminal();
        let heading = |marks: &str, text: &str| {
            if is_terminal { styled(STRONG, text) } else { format!("{marks} {text}") }
        };
        let quoted = |text: &str| {
            if is_terminal {
                one_line(text, QUOTED_CHARACTERS)
            } else {
                code_span(&one_line(text, QUOTED_CHARACTERS))
            }
        };
        say(format_args!("{}\n\n{summary}", heading("#", title)));
        for (id, count, tally) in self.ranked() {
            let decisions: Vec<_> = tally
                .decisions
                .iter()
                .map(|(decision, count)| format!("{count} {}", decision.name()))
                .collect();
            let name = if id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
                id.to_owned()
            } else {
                quoted(id)
            };
            say(format_args!("\n{}\n", heading("##", &format!("{name}: {count}"))));
            if let Some(record) = tally.newest.iter().find(|record| record.text.is_some()) {
                let source = record
                    .source
                    .as_deref()
                    .map(|source| format!(" ({})", quoted(source)))
                    .unwrap_or_default();
                say(format_args!(
                    "{}{source}\n",
                    quoted(record.text.as_deref().unwrap_or_default())
                ));
            }
            say(format_args!(
                "{} since {}. Newest:\n",
                decisions.join(", "),
                local(tally.first.unwrap_or_default(), "%F")
            ));
            for record in &tally.newest {
                say(format_args!(
                    "- {} {}",
                    styled(
                        FAINT,
                        &format!("{} {}", local(record.time, "%F %R"), record.decision.name())
                    ),
                    quoted(&record.call)
                ));
            }
        }
    }
}
