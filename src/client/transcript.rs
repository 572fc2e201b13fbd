//! A client's transcript as the events that its hooks would have received.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::hooks::time_of;
use super::{Client, DEFAULT, claude, codex, gemini};
use crate::event::{Event, EventKind, Remark, ToolCall, ToolResult};
use crate::repo::{RecalledFile, World};
use crate::text::BYTE_ORDER_MARK;

/// The longest row that is parsed. A longer one holds an image or the like, and is skipped.
const ROW_BYTES: u64 = 8 << 20;

/// An event from a transcript, with its position there.
pub struct PastEvent {
    pub event: Event,
    /// The transcript line, counted from 1.
    pub line: usize,
    /// The edited file as it was before the call, if the transcript records that.
    pub file: Option<RecalledFile>,
}

/// Which agent a transcript belongs to.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Speaker {
    #[default]
    Main,
    /// The main agent, when no transcripts of its subagents exist.
    MainAlone,
    Subagent,
}

/// A reader for the rows of one client's transcripts.
pub(super) trait Format {
    /// Adds the row's events to `story`. Returns `None` for a row that is not part of the
    /// conversation.
    fn take_in(&mut self, row: &Value, story: &mut Story) -> Option<()>;
}

/// The state of reading one transcript.
#[derive(Default)]
pub(super) struct Story {
    pub speaker: Speaker,
    pub conversation: String,
    pub cwd: PathBuf,
    pub line: usize,
    /// Events that have been read and not yet handed to the caller.
    pub ready: VecDeque<PastEvent>,
    /// The latest text of the model, which is a final message unless a tool call follows.
    pub last_words: Option<PastEvent>,
    pub remarks: Vec<Remark>,
}

impl Story {
    /// An event of this kind, with the row's time and the current line number.
    pub fn at_row(&self, row: &Value, kind: EventKind) -> PastEvent {
        let event = Event::new(
            self.conversation.clone(),
            self.cwd.clone(),
            time_of(row).unwrap_or(0),
            kind,
        );
        PastEvent { event, line: self.line, file: None }
    }

    /// Emits an event for this row.
    pub fn tell(&mut self, row: &Value, kind: EventKind) {
        self.ready.push_back(self.at_row(row, kind));
    }

    /// Notes a message of the agent's, which becomes a stop unless a tool call follows.
    pub fn say(&mut self, row: &Value, text: String) {
        self.remarks.push(Remark { at: time_of(row).unwrap_or(0), text: text.clone() });
        self.last_words = Some(self.at_row(row, EventKind::Stop(Some(text))));
    }

    pub fn prompt(&mut self, row: &Value, text: String) {
        self.end_turn();
        self.tell(row, EventKind::Prompt(text));
    }

    /// Emits the events before and after a call. `inside` is the call's own working directory, if
    /// it has one.
    pub fn call(&mut self, row: &Value, call: ToolCall, result: ToolResult, inside: Option<&str>) {
        self.last_words = None;
        for kind in [EventKind::BeforeTool(call.clone()), EventKind::AfterTool(call, result)] {
            let mut past = self.at_row(row, kind);
            past.event.cwd.extend(inside);
            self.ready.push_back(past);
        }
    }

    /// Emits the agent's last message as a stop, if no tool call followed that message.
    pub fn end_turn(&mut self) {
        if let Some(mut stop) = self.last_words.take() {
            stop.event.remarks = std::mem::take(&mut self.remarks);
            self.ready.push_back(stop);
        }
    }
}

/// A client's transcript, which is read one event at a time.
pub struct Transcript {
    reader: Box<dyn BufRead>,
    /// The client that wrote the transcript, as recognised from the first row.
    pub client: &'static dyn Client,
    format: Box<dyn Format>,
    story: Story,
    pub bytes: u64,
    pub rows: usize,
    pub skipped: usize,
}

impl Transcript {
    /// `folder` is used as the working directory unless the transcript names one.
    pub fn open(path: &Path, speaker: Speaker, folder: &Path) -> io::Result<Self> {
        let cwd = gemini::transcript::project_of(path).unwrap_or(folder.into());
        let (story, format) = (
            Story { speaker, cwd, ..Story::default() },
            Box::new(claude::transcript::ClaudeRows::default()),
        );
        Ok(Self {
            reader: match gemini::transcript::document_as_rows(path) {
                Some(rows) => Box::new(io::Cursor::new(rows)),
                None => Box::new(BufReader::new(File::open(path)?)),
            },
            client: DEFAULT,
            format,
            story,
            bytes: 0,
            rows: 0,
            skipped: 0,
        })
    }

    /// The time of the next event, if there is one.
    pub fn peek(&mut self) -> io::Result<Option<i64>> {
        while self.story.ready.is_empty() {
            let mut line = Vec::new();
            let length = self.reader.by_ref().take(ROW_BYTES).read_until(b'\n', &mut line)?;
            if length == 0 {
                self.story.end_turn();
                break;
            }
            let unread = if line.ends_with(b"\n") { 0 } else { self.reader.skip_until(b'\n')? };
            self.story.line += 1;
            self.bytes += (length + unread) as u64;
            let line = line.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(&line);
            if !line.trim_ascii().is_empty() {
                self.rows += 1;
                self.skipped += usize::from(
                    serde_json::from_slice(line).ok().and_then(|row| self.take_in(&row)).is_none(),
                );
            }
        }
        Ok(self.story.ready.front().map(|past| past.event.at))
    }

    pub fn pop(&mut self) -> Option<PastEvent> {
        self.story.ready.pop_front()
    }

    /// The output of the call whose start was the last event, since its end is the next.
    pub fn coming_output(&self) -> Option<&str> {
        match &self.story.ready.front()?.event.kind {
            EventKind::AfterTool(_, result) => Some(&result.output),
            _ => None,
        }
    }

    /// Reads one row. The first row also decides which client's format is used.
    fn take_in(&mut self, row: &Value) -> Option<()> {
        if self.rows == 1 && row["type"] == "session_meta" {
            self.client = &codex::Codex;
            self.format = codex::transcript::begin(row, &mut self.story)?;
            return Some(());
        }
        if self.rows == 1 && row["projectHash"].is_string() {
            self.client = &gemini::Gemini;
            self.format = Box::new(gemini::transcript::GeminiRows::default());
        }
        self.format.take_in(row, &mut self.story)
    }
}

fn opened_at_first_event(path: &Path) -> Option<Transcript> {
    let mut transcript = Transcript::open(path, Speaker::Main, Path::new("")).ok()?;
    transcript.peek().ok().map(|_| transcript)
}

pub fn client_of(path: &Path) -> Option<&'static dyn Client> {
    Some(opened_at_first_event(path)?.client)
}

/// Whether the conversation in the transcript at `path` began inside `root`.
pub(super) fn starts_in(path: &Path, root: &Path) -> bool {
    opened_at_first_event(path)
        .and_then(|mut it| it.pop())
        .is_some_and(|past| past.event.cwd.starts_with(root))
}

/// The transcripts that lie this many folders below `folder`.
pub(super) fn files_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let inside = World::live().names_in(folder).into_iter().map(|name| folder.join(name));
    match depth {
        0 => inside
            .filter(|path| path.extension().is_some_and(|it| it == "jsonl" || it == "json"))
            .collect(),
        _ => inside.flat_map(|below| files_in(&below, depth - 1)).collect(),
    }
}

/// The transcripts of the subagents that this conversation started.
pub fn of_subagents(transcript: &Path) -> Vec<PathBuf> {
    let mut files = files_in(&transcript.with_extension("").join("subagents"), 0);
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files
}

/// A client whose transcripts can be read, and how to find those of the project at a root.
type TranscriptFinder = (&'static dyn Client, fn(&Path) -> Vec<PathBuf>);

/// The clients whose transcripts can be replayed, each with the function that finds them.
const FINDERS: [TranscriptFinder; 3] = [
    (DEFAULT, claude::transcript::of_project),
    (&codex::Codex, codex::transcript::of_project),
    (&gemini::Gemini, gemini::transcript::of_project),
];

pub fn of_project(root: &Path) -> Vec<PathBuf> {
    FINDERS.iter().flat_map(|(_, find)| find(root)).collect()
}

/// The first and the last moment of a conversation at which its client should have run a hook.
pub struct ConversationSpan {
    pub conversation: String,
    pub first: SystemTime,
    pub last: SystemTime,
}

/// The span of the client's newest conversation in the project.
pub fn newest(client: &dyn Client, root: &Path) -> Option<ConversationSpan> {
    let (_, find) = FINDERS.iter().find(|(it, _)| it.info().name == client.info().name)?;
    let changed = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok();
    let mut transcript = opened_at_first_event(&find(root).into_iter().max_by_key(changed)?)?;
    let mut span: Option<ConversationSpan> = None;
    while transcript.peek().ok()?.is_some() {
        let event = transcript.pop()?.event;
        if matches!(event.kind, EventKind::Prompt(_) | EventKind::BeforeTool(_)) {
            let last = SystemTime::UNIX_EPOCH + Duration::from_nanos(event.at.try_into().ok()?);
            let first = span.map_or(last, |span| span.first);
            span = Some(ConversationSpan { conversation: event.conversation, first, last });
        }
    }
    span
}
