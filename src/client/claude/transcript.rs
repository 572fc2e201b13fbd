//! A Claude Code transcript as the events that its hooks would have received.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Claude, notification, outcome};
use crate::client::hooks::{HookStyle, text};
use crate::event::{Delivery, Event, EventKind, ToolCall, ToolResult};
use crate::repo::World;

/// A longer row is a picture or the like, and is skipped unread.
const ROW_BYTES: u64 = 8 << 20;

pub struct Transcript<R> {
    reader: R,
    is_subagent: bool,
    ready: VecDeque<Event>,
    calls: HashMap<String, ToolCall>,
    /// The latest text of the model, which is a final message unless a tool call follows.
    last_words: Option<Event>,
    pub bytes: u64,
    pub rows: usize,
    pub skipped: usize,
}

impl<R: BufRead> Transcript<R> {
    pub fn new(reader: R, is_subagent: bool) -> Self {
        Self {
            reader,
            is_subagent,
            ready: VecDeque::new(),
            calls: HashMap::new(),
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
                self.ready.extend(self.last_words.take());
                break;
            }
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
        Ok(self.ready.front().map(|event| event.at))
    }

    pub fn pop(&mut self) -> Option<Event> {
        self.ready.pop_front()
    }

    /// `None` for a row that is no part of the conversation.
    fn take_in(&mut self, row: &Value) -> Option<()> {
        let at = row["timestamp"]
            .as_str()
            .and_then(|time| time.parse::<jiff::Timestamp>().ok())
            .and_then(|time| i64::try_from(time.as_nanosecond()).ok());
        let (conversation, cwd) =
            (text(&row["sessionId"]).unwrap_or_default(), row["cwd"].as_str().unwrap_or("."));
        let event = |kind| Event {
            conversation: conversation.clone(),
            cwd: cwd.into(),
            at: at.unwrap_or(0),
            delivery: Delivery::default(),
            kind,
            remarks: Vec::new(),
        };
        let is_main = !self.is_subagent && row["isSidechain"] != true;
        let content = &row["message"]["content"];
        let blocks = content.as_array().map_or(&[][..], Vec::as_slice);
        let said = words(content);
        match row["type"].as_str()? {
            "assistant" => {
                if is_main && !said.is_empty() {
                    self.last_words = Some(event(EventKind::Stop(Some(said))));
                }
                for block in blocks.iter().filter(|block| block["type"] == "tool_use") {
                    self.last_words.take_if(|_| is_main);
                    let Some((id, tool)) = text(&block["id"]).zip(
                        block["name"].as_str().and_then(|name| Claude::tool(name, &block["input"])),
                    ) else {
                        continue;
                    };
                    self.calls.insert(id.clone(), ToolCall { id: id.clone(), tool: tool.clone() });
                    self.ready.push_back(event(EventKind::BeforeTool(ToolCall { id, tool })));
                }
            }
            "user" if blocks.iter().any(|block| block["type"] == "tool_result") => {
                for block in blocks {
                    let Some(call) =
                        block["tool_use_id"].as_str().and_then(|id| self.calls.remove(id))
                    else {
                        continue;
                    };
                    let shown = words(&block["content"]);
                    let is_error = block["is_error"] == true;
                    let never_ran = is_error && !shown.starts_with("Exit code");
                    let (status, _) = outcome(is_error.then_some(&shown), &row["toolUseResult"]);
                    self.ready.extend((!never_ran).then(|| {
                        event(EventKind::AfterTool(call, ToolResult::new(status, shown)))
                    }));
                }
            }
            "user" if is_main => {
                let is_interruption = said.starts_with("[Request interrupted");
                self.ready.extend(self.last_words.take().filter(|_| !is_interruption));
                if row["isMeta"] != true && !is_interruption {
                    self.ready
                        .push_back(event(notification(&said).unwrap_or(EventKind::Prompt(said))));
                }
            }
            "user" | "system" => {}
            _ => return None,
        }
        Some(())
    }
}

fn words(content: &Value) -> String {
    let blocks =
        content.as_array().into_iter().flatten().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

fn folder(start_dir: &Path) -> Option<PathBuf> {
    let name = start_dir.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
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
            .map(|file| Transcript::new(BufReader::new(file), false))
            .and_then(|mut transcript| transcript.peek().ok().and_then(|_| transcript.pop()));
        path.starts_with(&own) || first.is_some_and(|event| event.cwd.starts_with(root))
    };
    folders.flat_map(|folder| transcripts_in(&folder)).filter(started_here).collect()
}
