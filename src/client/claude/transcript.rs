//! A Claude Code transcript as the events that its hooks would have received.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Claude, fetched_result, notification, outcome, with_rerun_id};
use crate::client::hooks::{HookStyle, text, time_of, words};
use crate::event::{Delivery, Event, EventKind, Remark, Tool, ToolCall};
use crate::repo::{RecalledFile, World};
use crate::text::Words;

/// A longer row is a picture or the like, and is skipped unread.
const ROW_BYTES: u64 = 8 << 20;
/// The client cuts the name of a project's folder here, and adds a hash.
const FOLDER_CHARACTERS: usize = 200;
/// Rows that begin so are the client's own, and start no turn.
const NO_PROMPTS: Words = Words("<local-command- <command-name> <bash-input> <bash-stdout>");
/// A summary on one of the first so many lines has nothing before it.
const SUMMARY_LINE: usize = 10;
const DELEGATING: Words = Words("Agent Task");
const ONLY_READING_AGENTS: Words = Words("Explore Plan claude-code-guide");

/// An event, and what else the transcript tells of it.
pub struct PastEvent {
    pub event: Event,
    /// Counted from 1.
    pub line: usize,
    pub file: Option<RecalledFile>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    Main,
    /// The main agent, whose subagents' transcripts are gone.
    MainAlone,
    Subagent,
}

pub struct Transcript<R> {
    reader: R,
    speaker: Speaker,
    ready: VecDeque<PastEvent>,
    /// A call is held back until its result shows that the client let it run.
    calls: HashMap<String, PastEvent>,
    /// The rows of parallel calls are not always written in order.
    early_results: HashMap<String, (Value, Value)>,
    has_begun: bool,
    /// The latest text of the model, which is a final message unless a tool call follows.
    last_words: Option<PastEvent>,
    remarks: Vec<Remark>,
    line: usize,
    pub bytes: u64,
    pub rows: usize,
    pub skipped: usize,
}

impl<R: BufRead> Transcript<R> {
    pub fn new(reader: R, speaker: Speaker) -> Self {
        Self {
            reader,
            speaker,
            remarks: Vec::new(),
            line: 0,
            ready: VecDeque::new(),
            calls: HashMap::new(),
            early_results: HashMap::new(),
            has_begun: false,
            last_words: None,
            bytes: 0,
            rows: 0,
            skipped: 0,
        }
    }

    /// The time of the next event, if there is one.
    pub fn peek(&mut self) -> std::io::Result<Option<i64>> {
        while self.ready.is_empty() {
            let mut line = Vec::new();
            let length = self.reader.by_ref().take(ROW_BYTES).read_until(b'\n', &mut line)? as u64;
            if length == 0 {
                self.end_turn();
                break;
            }
            self.line += 1;
            self.bytes += length
                + if line.ends_with(b"\n") { 0 } else { self.reader.skip_until(b'\n')? as u64 };
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            if !line.trim_ascii().is_empty() {
                self.rows += 1;
                self.skipped += usize::from(
                    serde_json::from_slice(line).ok().and_then(|row| self.take_in(&row)).is_none(),
                );
            }
        }
        Ok(self.ready.front().map(|past| past.event.at))
    }

    pub fn pop(&mut self) -> Option<PastEvent> {
        self.ready.pop_front()
    }

    fn at_row(&self, row: &Value, kind: EventKind) -> PastEvent {
        let event = Event {
            conversation: text(&row["sessionId"]).unwrap_or_default(),
            cwd: row["cwd"].as_str().unwrap_or(".").into(),
            at: time_of(row).unwrap_or(0),
            delivery: Delivery::default(),
            kind,
            remarks: Vec::new(),
        };
        PastEvent { event, line: self.line, file: None }
    }

    /// `None` for a row that is no part of the conversation.
    fn take_in(&mut self, row: &Value) -> Option<()> {
        let is_main = self.speaker != Speaker::Subagent && row["isSidechain"] != true;
        let content = &row["message"]["content"];
        // A first row with a parent goes on from a conversation that is in another file.
        if row["uuid"].is_string()
            && !std::mem::replace(&mut self.has_begun, true)
            && is_main
            && row["parentUuid"].is_string()
        {
            self.ready.push_back(self.at_row(row, EventKind::UnseenWork));
        }
        let blocks = |kind: &'static str| {
            content.as_array().into_iter().flatten().filter(move |block| block["type"] == kind)
        };
        match row["type"].as_str()? {
            "assistant" => {
                if is_main {
                    self.take_words(row, blocks("tool_use").next().is_some());
                }
                blocks("tool_use").for_each(|block| self.take_call(row, block));
            }
            "user" if blocks("tool_result").next().is_some() => {
                blocks("tool_result").for_each(|block| self.take_result(row, block))
            }
            "user" if is_main => self.take_prompt(row, words(content)),
            "user" | "system" => {}
            _ => return None,
        }
        Some(())
    }

    fn take_words(&mut self, row: &Value, calls_tool: bool) {
        let text = words(&row["message"]["content"]);
        // The client words its own errors as the model's.
        if row["message"]["model"] == "<synthetic>" {
            self.last_words = None;
        } else if !text.trim().is_empty() {
            self.remarks.push(Remark { at: time_of(row).unwrap_or(0), text: text.clone() });
            self.last_words = Some(self.at_row(row, EventKind::Stop(Some(text))));
        }
        self.last_words.take_if(|_| calls_tool);
    }

    fn end_turn(&mut self) {
        if let Some(mut stop) = self.last_words.take() {
            stop.event.remarks = std::mem::take(&mut self.remarks);
            self.ready.push_back(stop);
        }
    }

    fn take_call(&mut self, row: &Value, block: &Value) {
        let (Some(id), Some(name), input) =
            (text(&block["id"]), text(&block["name"]), &block["input"])
        else {
            return;
        };
        let tool = Claude::tool(&name, input)
            .unwrap_or(Tool::Other { name: name.clone(), input: input.clone() });
        let early = self.early_results.remove(&id);
        self.calls.insert(
            id.clone(),
            self.at_row(row, EventKind::BeforeTool(ToolCall { id, name, tool })),
        );
        if let Some((row, block)) = early {
            self.take_result(&row, &block);
        }
    }

    fn take_result(&mut self, row: &Value, block: &Value) {
        let (shown, response) = (words(&block["content"]), &row["toolUseResult"]);
        let is_error = block["is_error"] == true;
        let Some(id) = text(&block["tool_use_id"]) else { return };
        let Some(before) = self.calls.remove(&id) else {
            self.early_results.insert(id, (row.clone(), block.clone()));
            return;
        };
        let was_refused = is_error && !shown.starts_with("Exit code");
        if was_refused {
            return;
        }
        let EventKind::BeforeTool(call) = &before.event.kind else { return };
        let after = fetched_result(response).unwrap_or_else(|| {
            let (status, _) = outcome(is_error.then_some(&shown), response);
            EventKind::AfterTool(call.clone(), with_rerun_id(status, shown))
        });
        let only_reads = |input: &Value| {
            input["subagent_type"].as_str().is_some_and(|it| ONLY_READING_AGENTS.has(it))
        };
        let delegates = matches!(&call.tool, Tool::Other { name, input }
            if DELEGATING.has(name) && !only_reads(input));

        self.ready
            .extend([PastEvent { file: file_before(response), ..before }, self.at_row(row, after)]);
        if delegates {
            self.note_delegated_work(row);
        }
    }

    fn note_delegated_work(&mut self, row: &Value) {
        if self.speaker == Speaker::MainAlone {
            self.ready.push_back(self.at_row(row, EventKind::UnseenWork));
        }
    }

    fn take_prompt(&mut self, row: &Value, said: String) {
        let is_summary = row["isCompactSummary"] == true;
        if is_summary || said.starts_with("[Request interrupted") {
            self.last_words = None;
            // The conversation that it sums up is in another file.
            let opens_file = is_summary && self.remarks.is_empty() && self.line <= SUMMARY_LINE;
            return self
                .ready
                .extend(opens_file.then_some(self.at_row(row, EventKind::UnseenWork)));
        }
        self.end_turn();
        if row["isMeta"] == true || NO_PROMPTS.open(&said) {
            return;
        }
        let is_from_agent =
            said.starts_with("<teammate-message") || said.contains("<summary>Agent ");
        self.ready
            .push_back(self.at_row(row, notification(&said).unwrap_or(EventKind::Prompt(said))));
        if is_from_agent {
            self.note_delegated_work(row);
        }
    }
}

/// The result of an edit holds the file as it was.
fn file_before(response: &Value) -> Option<RecalledFile> {
    let (path, text) = (response["filePath"].as_str()?.into(), text(&response["originalFile"]));
    (text.is_some() || response["type"] == "create")
        .then(|| RecalledFile { path, text: text.filter(|_| response["type"] != "create") })
}

fn folder(start_dir: &Path) -> Option<PathBuf> {
    let mut name = start_dir.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    name.truncate(FOLDER_CHARACTERS);
    Some(Claude::INFO.home()?.join("projects").join(name))
}

pub fn of_subagents(transcript: &Path) -> Vec<PathBuf> {
    transcripts_in(&transcript.with_extension("").join("subagents"))
}

fn transcripts_in(folder: &Path) -> Vec<PathBuf> {
    World::live()
        .names_in(folder)
        .iter()
        .filter(|name| name.ends_with(".jsonl"))
        .map(|name| folder.join(name))
        .collect()
}

/// The client keeps one folder for each start folder, with a name that several paths share.
pub fn of_project(root: &Path) -> Vec<PathBuf> {
    let Some(own) = folder(root) else { return Vec::new() };
    let all = own.parent().unwrap_or(&own);
    let folders = World::live()
        .names_in(all)
        .into_iter()
        .map(|name| all.join(name))
        .filter(|folder| folder.to_string_lossy().starts_with(&*own.to_string_lossy()));
    let started_here = |path: &PathBuf| {
        let first = File::open(path)
            .ok()
            .map(|file| Transcript::new(BufReader::new(file), Speaker::Main))
            .and_then(|mut transcript| transcript.peek().ok().and_then(|_| transcript.pop()));
        path.starts_with(&own) || first.is_some_and(|past| past.event.cwd.starts_with(root))
    };
    folders.flat_map(|folder| transcripts_in(&folder)).filter(started_here).collect()
}
