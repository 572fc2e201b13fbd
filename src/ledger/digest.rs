//! A file's content, reduced to what can be compared.

use std::path::Path;

use super::entry::FileDigest;
use crate::repo::syntax::{self, Region};
use crate::repo::testing::Testing;
use crate::repo::{World, source};
use crate::text::{Phrases, fingerprint};

const LOOSE_ENDS_OF_A_KIND: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LooseEnd {
    Todo,
    Stub,
    Skip,
}

const LOOSE_ENDS: &[(LooseEnd, Region, &str)] = &[
    (
        LooseEnd::Stub,
        Region::Code,
        "todo!(|unimplemented!(|raise NotImplementedError|NotImplementedException|TODO()",
    ),
    (
        LooseEnd::Stub,
        Region::Text,
        "not implemented\"|Not implemented\"|not implemented'|Not implemented'|\
        not implemented yet|not yet implemented",
    ),
    (
        LooseEnd::Skip,
        Region::Code,
        "it.skip(|test.skip(|describe.skip(|xit(|xdescribe(|it.todo(|test.todo(|mark.skip|\
        mark.xfail|unittest.skip|#[ignore|@Disabled|@Ignore",
    ),
    (LooseEnd::Todo, Region::Comment, "TODO|FIXME"),
];

/// Each TODO, stub and skipped test, with its line number and that line's fingerprint.
pub fn loose_ends(path: &Path, text: &str) -> Vec<(LooseEnd, usize, u64)> {
    let (true, Some(syntax)) = (source::is_program(path), syntax::of(path)) else {
        return Vec::new();
    };
    let lines: Vec<_> = text.lines().collect();
    let mut found = Vec::new();
    for (kind, region, marks) in
        LOOSE_ENDS.iter().filter(|(.., marks)| Phrases(marks).found_in(text))
    {
        let visible = syntax.only(text, &[*region]);
        // "Render the TODO list" leaves nothing to do.
        let is_tag = |line: &str| {
            line.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with("TODO")
                || Phrases("TODO:|TODO(|FIXME").found_in(line)
        };
        let marked = visible.lines().enumerate().filter(|(_, line)| {
            Phrases(marks).found_in(line) && (*kind != LooseEnd::Todo || is_tag(line))
        });
        found.extend(
            marked
                .take(LOOSE_ENDS_OF_A_KIND)
                .map(|(at, _)| (*kind, at + 1, fingerprint(lines[at].trim()))),
        );
    }
    // An abstract method is meant to be empty.
    found.retain(|(kind, ..)| {
        *kind != LooseEnd::Stub || !Phrases("abstractmethod|ABC|Protocol").found_in(text)
    });
    found
}

impl FileDigest {
    pub fn of(path: &Path, bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        let loose_ends = loose_ends(path, &text).into_iter().map(|(.., line)| line).collect();
        let bytes = if text.contains('\u{fffd}') { fingerprint(bytes) } else { fingerprint(&text) };
        Self {
            bytes,
            code: fingerprint(syntax::behaviour(path, &text)),
            loose_ends,
            testing: Testing::of(path, &text),
        }
    }

    /// A file too large to read is known by its size and time.
    pub fn on_disk(path: &Path, world: &World) -> Option<Self> {
        let stand_in = || {
            Some(
                format!(
                    "{} {}",
                    path.metadata().ok().filter(|file| file.is_file())?.len(),
                    world.modified(path)?
                )
                .into_bytes(),
            )
        };
        Some(Self::of(path, &world.bytes(path).or_else(stand_in)?))
    }
}
