//! A locked, append-only file of JSON lines.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::project::state::open_private;
use crate::text::fingerprint;

/// After this long, whoever holds the lock is taken to be stuck. Appends stay whole without it.
const PATIENCE: Duration = Duration::from_secs(8);
/// Searches go backwards in pieces of this size, since what is sought is usually recent.
const PIECE: u64 = 32 << 10;

pub enum Journal {
    File(File),
    /// A replay looks for a line at each call, so the lines' fingerprints are kept at hand.
    Memory {
        bytes: Vec<u8>,
        lines: HashSet<u64>,
    },
}

impl Journal {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (file, started) = (open_private(path)?, Instant::now());
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock))
            && started.elapsed() < PATIENCE
        {
            std::thread::sleep(Duration::from_micros(200).max(started.elapsed() / 20));
        }
        Ok(Self::File(file))
    }

    pub fn in_memory() -> Self {
        Self::Memory { bytes: Vec::new(), lines: HashSet::new() }
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::File(file) => file.metadata().map_or(0, |file| file.len()),
            Self::Memory { bytes, .. } => bytes.len() as u64,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn append(&mut self, value: &impl serde::Serialize) -> io::Result<()> {
        // A line torn by a kill must not swallow this one.
        let torn = self.is_torn();
        let line = format!("{}{}\n", if torn { "\n" } else { "" }, serde_json::to_string(value)?);
        match self {
            Self::File(file) => file.write_all(line.as_bytes()),
            Self::Memory { bytes, lines } => {
                lines.insert(fingerprint(line.trim()));
                bytes.write_all(line.as_bytes())
            }
        }
    }

    /// Leaves the last line torn, which shows that something is missing. That takes no room on the disk.
    pub fn tear(&mut self) {
        let (length, is_whole) = (self.len(), !self.is_torn());
        if let Self::File(file) = self
            && is_whole
        {
            file.set_len(length.saturating_sub("}\n".len() as u64)).ok();
        }
    }

    fn is_torn(&mut self) -> bool {
        self.read_from(self.len().saturating_sub(1)).last().is_some_and(|&byte| byte != b'\n')
    }

    pub fn read_from(&mut self, start: u64) -> Cow<'_, [u8]> {
        self.read(start, self.len())
    }

    pub fn read(&mut self, start: u64, end: u64) -> Cow<'_, [u8]> {
        match self {
            Self::File(file) => {
                let mut bytes = vec![0; end.saturating_sub(start) as usize];
                let read =
                    file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes));
                read.map(|()| bytes).unwrap_or_default().into()
            }
            Self::Memory { bytes, .. } => {
                bytes.get(start as usize..end as usize).unwrap_or_default().into()
            }
        }
    }

    pub fn has_line(&mut self, line: &str) -> bool {
        match self {
            Self::File(_) => self.last_line_with(line).is_some(),
            Self::Memory { lines, .. } => lines.contains(&fingerprint(line)),
        }
    }

    pub fn has_recent(&mut self, needle: &str) -> bool {
        self.has_in_last(PIECE, needle)
    }

    pub fn has_in_last(&mut self, bytes: u64, needle: &str) -> bool {
        memchr::memmem::find(&self.read_from(self.len().saturating_sub(bytes)), needle.as_bytes())
            .is_some()
    }

    pub fn last_line_with(&mut self, needle: &str) -> Option<Vec<u8>> {
        let (finder, mut end, mut size) = (memchr::memmem::Finder::new(needle), self.len(), PIECE);
        while end > 0 {
            let start = end.saturating_sub(size);
            let piece = self.read(start, end);
            let whole_from = if start == 0 {
                0
            } else {
                memchr::memchr(b'\n', &piece).map_or(piece.len(), |at| at + 1)
            };
            let lines = &piece[whole_from..];
            if let Some(at) = finder.find_iter(lines).last() {
                let from = memchr::memrchr(b'\n', &lines[..at]).map_or(0, |at| at + 1);
                return lines[from..].split(|&byte| byte == b'\n').next().map(Into::into);
            }
            match (start, lines.len()) {
                (0, _) => break,
                (_, 0) => size *= 2,
                (_, searched) => end -= searched as u64,
            }
        }
        None
    }
}
