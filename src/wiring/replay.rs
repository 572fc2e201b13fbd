//! Playing past conversations through today's rules.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use crate::audit::{Decision, Record, masking};
use crate::check::table;
use crate::client::transcript::{self, PastEvent, Speaker, Transcript};
use crate::effect;
use crate::engine::{self, Logged};
use crate::event::{Event, EventKind, Tool, ToolCall};
use crate::ledger::{Entry, Ledger};
use crate::project::Project;
use crate::repo::{RecalledFile, Recorded, World};

const EVENTS_PER_PROGRESS_LINE: usize = 500;

/// The stops and warnings that a replay found, with counts of what was read.
#[derive(Default)]
pub struct Report {
    pub stops: Vec<Stop>,
    pub rows: usize,
    pub skipped: usize,
    pub calls: usize,
    pub turns: usize,
}

/// A stop or a warning that the rules would have caused, and its place in a transcript.
pub struct Stop {
    pub record: Record,
    pub reason: String,
    pub transcript: PathBuf,
    pub line: usize,
}

impl Stop {
    /// Masks the secrets in this stop, since a transcript holds commands as they were typed and a
    /// report is often shared.
    fn masked(mut self, event: &Event, project: &Project) -> Self {
        let world = World::live();
        let command = |text: &str| masking::command(text, &event.cwd, project, &world);
        // A span of one word is a name, and a longer one is a command.
        let with_commands = |text: &str| {
            masking::in_code_spans(text, |span| {
                if span.contains(' ') { command(span) } else { span.to_owned() }
            })
        };
        match &event.kind {
            EventKind::BeforeTool(ToolCall { tool: Tool::Shell { text, .. }, .. }) => {
                (self.record.call, self.reason) = (command(text), with_commands(&self.reason));
            }
            EventKind::BeforeTool(_) => {}
            _ => {
                self.record.call = with_commands(&self.record.call);
                self.reason = with_commands(&self.reason);
            }
        }
        self.record.call = masking::prose(&self.record.call);
        self.record.text = self.record.text.as_deref().map(masking::prose);
        self.reason = masking::prose(&self.reason);
        self
    }
}

impl Report {
    /// Plays a transcript and those of its subagents, merged by time. `progress` is told the bytes read.
    pub fn play(
        &mut self,
        path: &Path,
        project: &mut Project,
        progress: impl Fn(u64),
    ) -> io::Result<()> {
        let files = [vec![path.to_owned()], transcript::of_subagents(path)].concat();
        let main = if files.len() > 1 { Speaker::Main } else { Speaker::MainAlone };
        let open = |file: &PathBuf| {
            Transcript::open(
                file,
                if file == path { main } else { Speaker::Subagent },
                &project.root,
            )
        };
        let mut transcripts = files.iter().map(open).collect::<io::Result<Vec<_>>>()?;
        let root = project.root.clone();
        let disk = Recorded::default();
        let mut ledger = Ledger::in_memory();
        ledger.add(Entry::Began {});
        let mut met = HashSet::new();
        let mut edited = None;
        for count in 0usize.. {
            let times =
                transcripts.iter_mut().map(Transcript::peek).collect::<io::Result<Vec<_>>>()?;
            let next =
                times.iter().enumerate().filter_map(|(index, time)| Some(((*time)?, index))).min();
            let Some((index, PastEvent { event, line, file })) =
                next.and_then(|(_, index)| Some((index, transcripts[index].pop()?)))
            else {
                break;
            };
            // A transcript from another checkout is judged as if that checkout had today's rules.
            if count == 0 && !event.cwd.starts_with(&root) {
                project.move_to(&event.cwd);
            }
            self.calls += usize::from(matches!(event.kind, EventKind::BeforeTool(_)));
            self.turns += usize::from(matches!(event.kind, EventKind::Prompt(_)));
            disk.set_root(&project.root);
            let world = World::new(disk.clone());
            disk.recall(file.clone().or(edited.take()));
            disk.foresee_output(transcripts[index].coming_output());
            edited = file.and_then(|file| after_call(file.path, &event, &world));
            for Logged { record, cause: reason } in
                engine::replay(&event, project, &mut ledger, &world)
            {
                // The recorded agent never saw the stop, so it could not comply. A rule that one
                // act would have satisfied for good is counted only once.
                let is_repeat =
                    is_met_for_good(&record.rule, project) && !met.insert(record.rule.clone());
                if (record.decision.stopped() || record.decision == Decision::Warn) && !is_repeat {
                    let stop = Stop { record, reason, transcript: files[index].clone(), line };
                    self.stops.push(stop.masked(&event, project));
                }
            }
            if count % EVENTS_PER_PROGRESS_LINE == 0 {
                let bytes: u64 = transcripts.iter().map(|transcript| transcript.bytes).sum();
                progress(bytes);
            }
        }
        project.move_to(&root);
        for transcript in transcripts {
            self.rows += transcript.rows;
            self.skipped += transcript.skipped;
        }
        Ok(())
    }
}

/// What a file that is known before the call will hold at the next event, which is the call's result.
fn after_call(path: PathBuf, event: &Event, world: &World) -> Option<RecalledFile> {
    let EventKind::BeforeTool(call) = &event.kind else { return None };
    let (_, after) = effect::trace(&call.tool, &event.cwd, world).write_to(&path)?.texts(world)?;
    Some(RecalledFile { path, text: Some(after) })
}

/// Whether complying once with this rule satisfies it for the rest of the conversation.
fn is_met_for_good(id: &str, project: &Project) -> bool {
    let stated = project.rules.iter().find(|stated| stated.rule.id == id);
    stated.is_some_and(|stated| table::of(&stated.rule.kind).about().is_met_for_good)
}
