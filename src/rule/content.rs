//! Things that must not be written into a file.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::repo::source;
use crate::repo::syntax::{self, Region, Syntax};
use crate::text::{Phrases, Words, code_span, find_words};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Content {
    /// A name, a call or a comment marker, as the author wrote it. `...` stands for anything.
    Snippet(String),
    Import(String),
    Emoji,
    NonAscii,
}

/// Snippets that belong to one family of languages, by how they start.
const HOMES: &[(&str, &str)] = &[
    ("any unknown @ts- enum namespace", "ts tsx mts cts vue svelte"),
    (
        "var console. require eslint- debugger fetch alert",
        "ts tsx mts cts js jsx mjs cjs vue svelte astro",
    ),
    ("unwrap .unwrap expect .expect unsafe #[ panic! println! dbg! todo!", "rs"),
    ("Any Optional Union List Dict except hasattr getattr", "py pyi"),
    ("print", "py swift dart lua"),
    ("panic fmt. interface{}", "go"),
];
const COMMENT_MARKS: Words = Words(
    "// # /* @ts- eslint- biome-ignore noqa type: pylint: pyright: \
    nolint TODO FIXME XXX HACK prettier-ignore",
);
/// A line that the project's linter has been told to excuse is excused here too.
const EXCUSES: Phrases =
    Phrases("eslint-disable|eslint-disable-next-line|biome-ignore|oxlint-disable|noqa|nolint");
const IMPORT_WORDS: Phrases = Phrases("import|from|require|use|using|#include|extern crate");

impl Content {
    /// The first line of `after`, counted from 0, that adds this content to `before`.
    /// `by_name` is set when the rule names this type of file, which then need not be code.
    pub fn added(&self, path: &Path, by_name: bool, before: &str, after: &str) -> Option<usize> {
        let (old, new) =
            (self.lines_in(path, by_name, before), self.lines_in(path, by_name, after));
        let added = (new.len() > old.len()).then(|| syntax::added_lines(before, after))?;
        new.into_iter().find(|line| added.binary_search(line).is_ok())
    }

    fn lines_in(&self, path: &Path, by_name: bool, text: &str) -> Vec<usize> {
        let syntax = syntax::of(path);
        match (self, syntax) {
            (Self::Emoji, _) => lines_where(text, |line| line.chars().any(is_emoji)),
            (Self::NonAscii, _) => {
                lines_where(text, |line| !line.trim_start_matches('\u{feff}').is_ascii())
            }
            (Self::Import(module), Some(syntax)) if source::is_program(path) => {
                let code = syntax.only(text, &[Region::Code, Region::Text]);
                lines_where(&code, |line| imports(line.trim(), module, path))
            }
            (Self::Snippet(snippet), Some(syntax)) if fits(snippet, path) => {
                snippet_lines(snippet, syntax, path, text)
            }
            (Self::Snippet(snippet), _) if by_name && !source::is_program(path) => {
                lines_where(text, |line| find_words(line, &needle(snippet)).next().is_some())
            }
            _ => Vec::new(),
        }
    }

    /// The extension of a file in which this content would count.
    pub fn usual_extension(&self) -> &'static str {
        let home = if let Self::Snippet(snippet) = self { home(snippet) } else { None };
        home.and_then(|extensions| extensions.split(' ').next()).unwrap_or("ts")
    }
}

fn lines_where(text: &str, test: impl Fn(&str) -> bool) -> Vec<usize> {
    text.lines().enumerate().filter(|(_, line)| test(line)).map(|(number, _)| number).collect()
}

fn home(snippet: &str) -> Option<&'static str> {
    let starts = |start: &str| find_words(snippet, start).next() == Some(0);
    HOMES
        .iter()
        .find(|(starts_with, _)| starts_with.split(' ').any(starts))
        .map(|(_, extensions)| *extensions)
}

fn fits(snippet: &str, path: &Path) -> bool {
    home(snippet).map_or(source::is_program(path), |extensions| {
        Words(extensions).has(&source::extension(path))
    })
}

fn snippet_lines(snippet: &str, syntax: &Syntax, path: &Path, text: &str) -> Vec<usize> {
    let in_comment = is_comment(snippet);
    let regions: &[Region] = match () {
        () if in_comment => &[Region::Comment],
        () if snippet.contains(['"', '\'']) => &[Region::Code, Region::Text],
        () => &[Region::Code],
    };
    let mut visible = syntax.only(text, regions);
    // Rust keeps tests beside the code, and in them `unwrap` and its kin are the custom.
    if source::extension(path) == "rs" && !snippet.starts_with('#') {
        visible = without_rust_tests(&visible);
    }
    let needle = needle(snippet);
    let original: Vec<_> = text.lines().collect();
    let excused = |&line: &usize| {
        !in_comment
            && original[line.saturating_sub(1)..=line].iter().any(|line| EXCUSES.found_in(line))
    };
    let found = lines_where(&visible, |line| {
        find_words(line, &needle).any(|at| is_use(&needle, &line[..at], &line[at + needle.len()..]))
    });
    found.into_iter().filter(|line| !excused(line)).collect()
}

/// The code with each `#[cfg(test)]` item left out, but for its line breaks.
fn without_rust_tests(code: &str) -> String {
    let (mut kept, mut rest) = (String::new(), code.split("#![cfg(test)]").next().unwrap_or(code));
    while let Some((before, item)) = rest.split_once("#[cfg(test)]") {
        let mut depth = 0;
        let end = item.find(|character| {
            depth += i32::from(matches!(character, '{' | '['))
                - i32::from(matches!(character, '}' | ']'));
            depth <= 0 && matches!(character, '}' | ';')
        });
        let (item, after) = item.split_at(end.map_or(item.len(), |end| end + 1));
        kept += before;
        kept.extend(item.matches('\n'));
        rest = after;
    }
    kept + rest
}

pub fn is_comment(snippet: &str) -> bool {
    let is_directive = ["#[", "#!", "#include", "#define", "#pragma", "#if", "#region"]
        .iter()
        .any(|start| snippet.starts_with(start));
    COMMENT_MARKS.open(snippet) && !is_directive
}

/// `f()` is any call of `f`, and `String.substr()` any call of that method.
fn needle(snippet: &str) -> String {
    let start = snippet.split("...").next().unwrap_or(snippet).split('…').next().unwrap_or(snippet);
    // The star of `console.*` is a wildcard, and that of `import *` is code.
    let start = if start.ends_with(" *") { start } else { start.trim_end_matches('*') };
    if let Some(open) = start.strip_suffix('>').filter(|open| open.starts_with('<')) {
        return open.to_owned();
    }
    let call = start
        .trim_end_matches(';')
        .strip_suffix("()")
        .map_or(start.to_owned(), |name| format!("{name}("));
    let method = ["String", "Array"]
        .iter()
        .find_map(|class| call.strip_prefix(class))
        .map(|rest| rest.trim_start_matches(".prototype"));
    method
        .filter(|method| {
            method.starts_with('.')
                && !method.starts_with(".from")
                && !method.starts_with(".is")
                && !method.starts_with(".format")
        })
        .map_or(call.clone(), Into::into)
}

/// Tells a use of the name from a look-alike, such as a method that is also called `print`.
fn is_use(needle: &str, before: &str, after: &str) -> bool {
    let before = before.trim_end();
    if needle == "any" {
        let typed =
            before.ends_with([':', '<', ',', '|', '&', '=', '>', '[']) || before.ends_with(" as");
        return typed && !after.trim_start().starts_with(['(', ':', '.']);
    }
    let name = needle.trim_end_matches('(');
    let is_global =
        Words("print eval exec fetch open exit input alert require var enum debugger panic assert")
            .has(name);
    !(is_global && (before.ends_with('.') || before.ends_with("def") || after.starts_with(':')))
}

fn imports(line: &str, module: &str, path: &Path) -> bool {
    let module = module.trim_end_matches(['*', '/']);
    let go_list_entry = source::extension(path) == "go"
        && line.ends_with('"')
        && line.split_whitespace().count() <= 2
        && !line.starts_with("return");
    let opens = IMPORT_WORDS.iter().any(|word| find_words(line, word).next() == Some(0));
    let loads = go_list_entry
        || opens
        || ["require(", "import(", " from \"", " from '"].iter().any(|form| line.contains(form));
    loads
        && find_words(line, module).any(|at| {
            let (before, after) = (line[..at].trim_end(), &line[at + module.len()..]);
            let unquoted = !line.contains(['"', '\''])
                && Words("import from use using crate")
                    .has(before.trim_start_matches("pub ").trim_start_matches("extern "));
            (before.ends_with(['"', '\'', '<']) || unquoted) && !after.starts_with('-')
        })
}

pub fn is_emoji(character: char) -> bool {
    matches!(
        character,
        '\u{1f300}'
            ..='\u{1faff}'
                | '\u{fe0f}'
                | '✅'
                | '❌'
                | '✨'
                | '⚡'
                | '⭐'
                | '❗'
                | '❓'
                | '⛔'
                | '⏳'
    )
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Snippet(snippet) => write!(f, "write {}", code_span(snippet)),
            Self::Import(module) => write!(f, "import {}", code_span(module)),
            Self::Emoji => f.write_str("write emoji"),
            Self::NonAscii => f.write_str("write non-ASCII characters"),
        }
    }
}
