//! Which parts of a file's text are code, comments and strings, and which lines are new.

use std::path::Path;

use super::source::{extension, is_manifest};
use crate::text::Words;

#[derive(Debug)]
pub struct Syntax {
    /// What people call the language, in lower case.
    pub names: &'static str,
    pub extensions: &'static str,
    line_comments: &'static str,
    block_comment: Option<(&'static str, &'static str)>,
    /// Longest first.
    quotes: &'static str,
}

const fn c_like(names: &'static str, extensions: &'static str, quotes: &'static str) -> Syntax {
    Syntax { names, extensions, line_comments: "//", block_comment: Some(("/*", "*/")), quotes }
}

const fn hashed(names: &'static str, extensions: &'static str) -> Syntax {
    Syntax { names, extensions, line_comments: "#", block_comment: None, quotes: "\"\"\" ''' \" '" }
}

pub const SYNTAXES: &[Syntax] = &[
    c_like("typescript ts", "ts tsx mts cts", "\" ' `"),
    c_like("javascript js", "js jsx mjs cjs", "\" ' `"),
    c_like("vue svelte astro", "vue svelte astro", "\" ' `"),
    c_like("rust", "rs", "\""),
    c_like("go golang", "go", "\" ' `"),
    c_like("java", "java", "\"\"\" \" '"),
    c_like("kotlin", "kt kts", "\"\"\" \" '"),
    c_like("scala groovy", "scala groovy gradle", "\"\"\" \""),
    c_like("swift", "swift", "\"\"\" \""),
    c_like("dart flutter", "dart", "\"\"\" ''' \" '"),
    c_like("c++ cpp", "c h cc cpp cxx hpp hh cu m mm", "\" '"),
    c_like("c# csharp", "cs", "\" '"),
    c_like("php", "php", "\" '"),
    c_like("zig solidity", "zig sol", "\""),
    c_like("proto protobuf", "proto", "\""),
    c_like("css scss", "css scss sass less styl", "\" '"),
    hashed("python", "py pyi"),
    hashed("ruby", "rb rake"),
    hashed("elixir", "ex exs"),
    hashed("shell bash", "sh bash zsh"),
    hashed("perl julia", "pl pm jl r"),
    hashed("terraform nix", "tf nix"),
    hashed("yaml", "yml yaml"),
    hashed("toml", "toml"),
    Syntax { line_comments: "--", ..c_like("sql", "sql", "'") },
    Syntax { line_comments: "--", block_comment: None, ..c_like("lua haskell", "lua hs", "\"") },
    Syntax {
        line_comments: "",
        block_comment: Some(("<!--", "-->")),
        ..c_like("html", "html htm xml", "")
    },
];

pub fn of(path: &Path) -> Option<&'static Syntax> {
    let extension = extension(path);
    SYNTAXES.iter().find(|syntax| Words(syntax.extensions).has(&extension))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Region {
    Code,
    Comment,
    Text,
}

impl Syntax {
    pub fn comment(&self, text: &str) -> String {
        format!("{} {text}", self.line_comments)
    }

    pub fn is_line_comment(&self, comment: &str) -> bool {
        !self.line_comments.is_empty() && comment.starts_with(self.line_comments)
    }

    /// The whole text, cut into regions.
    pub fn regions<'a>(&self, text: &'a str) -> Vec<(Region, &'a str)> {
        let (mut regions, mut code_start, mut at) = (Vec::new(), 0, 0);
        while let Some(offset) = text[at..].find(['/', '#', '-', '<', '"', '\'', '`']) {
            at += offset;
            let Some((region, length)) = self.region_at(&text[..at], &text[at..]) else {
                at += 1;
                continue;
            };
            regions.push((Region::Code, &text[code_start..at]));
            regions.push((region, &text[at..at + length]));
            at += length;
            code_start = at;
        }
        regions.push((Region::Code, &text[code_start..]));
        regions
    }

    fn region_at(&self, before: &str, rest: &str) -> Option<(Region, usize)> {
        let line = || rest.find('\n').unwrap_or(rest.len());
        // `$#` and `https://` open no comment.
        if !self.line_comments.is_empty()
            && rest.starts_with(self.line_comments)
            && !before.ends_with(['$', '{', ':', '\\'])
        {
            return Some((Region::Comment, line()));
        }
        if let Some((open, close)) = self.block_comment.filter(|(open, _)| rest.starts_with(open)) {
            let end = rest[open.len()..].find(close).map(|at| open.len() + at + close.len());
            return Some((Region::Comment, end.unwrap_or(rest.len())));
        }
        let quote = self.quotes.split_whitespace().find(|quote| rest.starts_with(quote))?;
        let spans_lines = quote.len() == 3 || quote == "`";
        let mut characters = rest.char_indices().skip(quote.len());
        while let Some((at, character)) = characters.next() {
            match character {
                '\\' => drop(characters.next()),
                '\n' if !spans_lines => return Some((Region::Text, at)),
                _ if rest[at..].starts_with(quote) => {
                    let is_docstring =
                        quote.len() == 3 && before.trim_end_matches([' ', '\t']).ends_with('\n');
                    return Some((
                        if is_docstring { Region::Comment } else { Region::Text },
                        at + quote.len(),
                    ));
                }
                _ => {}
            }
        }
        Some((Region::Text, rest.len()))
    }

    /// The text with everything outside the kept regions blanked. Lines stay where they are.
    pub fn only(&self, text: &str, keep: &[Region]) -> String {
        let mut kept = String::with_capacity(text.len());
        for (region, piece) in self.regions(text) {
            if keep.contains(&region) {
                kept += piece;
            } else {
                kept.extend(piece.chars().map(|c| if c == '\n' { c } else { ' ' }));
            }
        }
        kept
    }
}

pub fn holds_outside_comments(path: &Path, text: &str, wanted: &str) -> bool {
    let has_it =
        |syntax: &Syntax| syntax.only(text, &[Region::Code, Region::Text]).contains(wanted);
    // What is itself a comment can only stand in one.
    let is_comment = |syntax: &Syntax| {
        syntax.regions(wanted).iter().any(|(region, _)| *region == Region::Comment)
    };
    text.contains(wanted) && of(path).is_none_or(|syntax| is_comment(syntax) || has_it(syntax))
}

/// What is left of a file without its comments, class attributes and the blank space between its
/// words; and of a manifest, without its own version.
pub fn behaviour(path: &Path, text: &str) -> String {
    const SPACE_IN_STRING: &str = "␣";
    let regions = of(path).map_or(vec![(Region::Code, text)], |syntax| syntax.regions(text));
    let kept = regions.into_iter().map(|(region, piece)| match region {
        Region::Code => piece.to_owned(),
        Region::Text => piece.replace(' ', SPACE_IN_STRING),
        Region::Comment => String::new(),
    });
    let code = ["className=", " class="]
        .iter()
        .fold(kept.collect::<String>(), |code, attribute| without_attribute(&code, attribute));
    let mut lines: Vec<_> =
        code.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let is_version = |line: &&str| {
        Words("\"version\": version").has(line.split_whitespace().next().unwrap_or_default())
    };
    if is_manifest(path)
        && let Some(version) = lines.iter().position(is_version)
    {
        lines.remove(version);
    }
    if Words("py pyi yml yaml").has(&extension(path)) {
        lines.join("\n")
    } else {
        lines.concat().split_whitespace().collect()
    }
}

fn without_attribute(code: &str, attribute: &str) -> String {
    let mut pieces = code.split(attribute);
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut depth = 0;
        let end = match piece.chars().next() {
            Some(quote @ ('"' | '\'')) => piece[1..].find(quote).map(|at| at + 2),
            Some('{') => piece
                .find(|c| {
                    depth += i32::from(c == '{') - i32::from(c == '}');
                    depth == 0
                })
                .map(|at| at + 1),
            _ => None,
        };
        kept += &piece[end.unwrap_or(0)..];
    }
    kept
}

/// The numbers, from 0, of the lines of `after` that `before` does not have. A line that was only
/// moved or indented is not new.
pub fn added_lines(before: &str, after: &str) -> Vec<usize> {
    lines_not_in(before, after, str::trim)
}

/// The same, where white space at the end of a line matters.
pub fn changed_lines(before: &str, after: &str) -> Vec<usize> {
    lines_not_in(before, after, str::trim_start)
}

fn lines_not_in(before: &str, after: &str, plain: fn(&str) -> &str) -> Vec<usize> {
    let mut old = std::collections::HashMap::<&str, usize>::new();
    before.lines().for_each(|line| *old.entry(plain(line)).or_default() += 1);
    let mut is_new = |line: &str| match old.get_mut(plain(line)) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    };
    after.lines().enumerate().filter(|(_, line)| is_new(line)).map(|(number, _)| number).collect()
}
