//! A Markdown file as blocks of text, each knowing what stands above it.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::english::ASIDES;
use crate::rule::Paths;

/// Code spans are set between these, which no text holds.
pub const CODE: char = '`';

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Heading,
    Paragraph,
    Item,
    /// A table's header cell.
    Column,
    Cell,
    /// A command in a code block, and the comment on it.
    Caption,
    /// The inside of `<!-- rulebind: … -->`.
    Comment,
}

#[derive(Debug)]
pub struct Block {
    pub role: Role,
    /// Plain text, but for the backticks of code spans.
    pub text: String,
    /// Lead-ins and headings, nearest first.
    pub above: Vec<usize>,
    /// The cells to its left.
    pub row: Vec<usize>,
    /// The lines of a code block that follows at once.
    pub commands: Vec<String>,
    /// It introduces a list, whose items carry its meaning.
    pub has_list: bool,
    /// A comment below stands in for it.
    pub replaced: bool,
    /// Where in `text` each source line starts.
    lines: Vec<(usize, usize)>,
}

impl Block {
    pub fn line_at(&self, offset: usize) -> usize {
        self.lines[self.lines.partition_point(|(start, _)| *start <= offset).saturating_sub(1)].1
    }
}

#[derive(Default)]
pub struct Outline {
    pub blocks: Vec<Block>,
    pub imports: Vec<(usize, String)>,
    pub scope: Paths,
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    headings: Vec<(usize, usize)>,
    /// For each open list, the block that introduces it.
    lists: Vec<Option<usize>>,
    columns: Vec<Option<usize>>,
    /// The block that the next list or code block may belong to.
    last: Option<usize>,
    /// The block that text is being added to.
    open: Option<usize>,
    role: Option<Role>,
    column: usize,
    row: Vec<usize>,
    verbatim: Option<String>,
    struck: bool,
}

pub fn outline(source: &str) -> Outline {
    let source = with_plain_lines(source);
    let starts: Vec<_> = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let front_matter = source.starts_with("---");
    let options =
        if front_matter { options } else { options - Options::ENABLE_YAML_STYLE_METADATA_BLOCKS };
    let mut reader = Reader::default();
    for (event, span) in Parser::new_ext(&source, options).into_offset_iter() {
        let line = starts.partition_point(|&start| start < span.start) + 1;
        match event {
            // `__init__.py` is a name, not bold text.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if source[span.clone()].starts_with("__")
                    && source[span.end..].starts_with(".p") =>
            {
                reader.text("__", line)
            }
            event => reader.take(event, line),
        }
    }
    reader.outline
}

/// Line ends and bullets as Markdown expects them, however they were typed.
fn with_plain_lines(source: &str) -> String {
    let source = source
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ");
    let plain = |line: &str| match line
        .trim_start()
        .strip_prefix(['•', '◦', '▪', '‣', '·', '●', '–', '—'])
    {
        Some(rest) => {
            format!("{}- {}\n", &line[..line.len() - line.trim_start().len()], rest.trim_start())
        }
        None => format!("{line}\n"),
    };
    source.lines().map(plain).collect()
}

impl Reader {
    fn take(&mut self, event: Event, line: usize) {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                self.headings.retain(|(other, _)| *other < level as usize);
                self.begin(Role::Heading);
            }
            Event::End(TagEnd::Heading(level)) => {
                self.headings.extend(self.open.take().map(|block| (level as usize, block)));
                self.role = None;
            }
            Event::Start(Tag::Paragraph) => {
                self.begin(if self.lists.is_empty() { Role::Paragraph } else { Role::Item })
            }
            Event::Start(Tag::Item) => {
                self.last = None;
                self.begin(Role::Item);
            }
            Event::Start(Tag::List(_)) => {
                let is_nested = !self.lists.is_empty();
                let lead_in = self.last.filter(|&block| is_nested || self.introduces(block));
                lead_in.into_iter().for_each(|block| self.outline.blocks[block].has_list = true);
                self.lists.push(lead_in);
                self.open = None;
            }
            Event::End(TagEnd::List(_)) => {
                (_, self.open, self.last) = (self.lists.pop(), None, None)
            }
            Event::Start(Tag::TableHead) => {
                (self.columns, self.role) = (Vec::new(), Some(Role::Column))
            }
            Event::Start(Tag::TableRow) => (self.column, self.role) = (0, Some(Role::Cell)),
            Event::End(TagEnd::TableRow) => self.row.clear(),
            Event::Start(Tag::TableCell) => self.open = None,
            Event::End(TagEnd::TableCell) if self.role == Some(Role::Column) => {
                self.columns.push(self.open)
            }
            Event::End(TagEnd::TableCell) => {
                self.column += 1;
                self.row.extend(self.open.filter(|_| self.column < 8));
            }
            Event::End(TagEnd::Table) => (self.role, self.last) = (None, None),
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::MetadataBlock(_)) => {
                (self.verbatim, self.open) = (Some(String::new()), None)
            }
            Event::End(TagEnd::CodeBlock) => {
                let code = self.verbatim.take().unwrap_or_default().replace("\\\n", " ");
                let is_example =
                    |block: usize| ASIDES.found_in(&self.outline.blocks[block].text.to_lowercase());
                if !self.last.is_some_and(is_example) {
                    self.captions(&code, line);
                }
                if let Some(block) = self.last.take() {
                    self.outline.blocks[block].commands = code
                        .lines()
                        .map(|line| line.trim().to_owned())
                        .filter(|line| !line.is_empty())
                        .collect();
                }
            }
            Event::End(TagEnd::MetadataBlock(_)) => {
                self.outline.scope = scope(&self.verbatim.take().unwrap_or_default())
            }
            Event::End(TagEnd::HtmlBlock) => {
                let html = self.verbatim.take().unwrap_or_default();
                self.html(&html, line);
            }
            Event::Start(Tag::Strikethrough) => self.struck = true,
            Event::End(TagEnd::Strikethrough) => self.struck = false,
            Event::InlineHtml(html) if html.starts_with("<!--") => self.html(&html, line),
            Event::InlineHtml(html) if html.starts_with("<br") => self.text(". ", line),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                match &mut self.verbatim {
                    Some(verbatim) => verbatim.push_str(&text),
                    None => {
                        self.find_imports(&text, line);
                        self.text(&text.replace(CODE, "'"), line);
                    }
                }
            }
            Event::Code(code) => {
                self.text(&format!("{CODE}{}{CODE}", code.replace(CODE, "'")), line)
            }
            Event::SoftBreak | Event::HardBreak => self.text("\n", line),
            _ => {}
        }
    }

    fn begin(&mut self, role: Role) {
        (self.role, self.open) = (Some(role), None);
    }

    fn introduces(&self, block: usize) -> bool {
        let Block { role, text, .. } = &self.outline.blocks[block];
        *role == Role::Paragraph
            && (text.trim_end().ends_with([':', '：'])
                || (text.len() < 40 && !text.ends_with(['.', '。'])))
    }

    fn text(&mut self, text: &str, line: usize) {
        if self.struck {
            return;
        }
        let index =
            self.open.unwrap_or_else(|| self.push(self.role.unwrap_or(Role::Paragraph), line));
        let block = &mut self.outline.blocks[index];
        block.lines.push((block.text.len(), line));
        block.text += text;
        (self.open, self.last) = (Some(index), Some(index));
    }

    fn push(&mut self, role: Role, line: usize) -> usize {
        let column =
            self.columns.get(self.column).copied().flatten().filter(|_| role == Role::Cell);
        let lead_ins = self.lists.iter().rev().take(4).flatten().copied();
        let above = column
            .into_iter()
            .chain(lead_ins)
            .chain(self.headings.iter().rev().map(|(_, block)| *block))
            .collect();
        let block = Block {
            role,
            text: String::new(),
            above,
            row: self.row.clone(),
            commands: Vec::new(),
            has_list: false,
            replaced: false,
            lines: vec![(0, line)],
        };
        self.outline.blocks.push(block);
        self.outline.blocks.len() - 1
    }

    /// A comment beside a command, or above one that stands alone, reads as "`command`: comment".
    fn captions(&mut self, code: &str, fence_line: usize) {
        let lines: Vec<_> = code.lines().map(str::trim).collect();
        for (at, text) in lines.iter().enumerate() {
            let Some((beside, comment)) = text.split_once("# ") else { continue };
            let is_alone =
                lines.get(at + 2).is_none_or(|next| next.is_empty() || next.starts_with('#'));
            let below = lines.get(at + 1).filter(|_| is_alone).copied().unwrap_or_default();
            let command = if beside.is_empty() { below } else { beside.trim() };
            if super::literal::command(command).is_some() && !command.contains([CODE, '#']) {
                let index = self.push(Role::Caption, fence_line + 1 + at);
                self.outline.blocks[index].text = format!("{CODE}{command}{CODE}: {comment}");
            }
        }
    }

    /// Our comments, and the lines of text inside tags such as `<rules>`.
    fn html(&mut self, html: &str, first_line: usize) {
        let mut line = first_line;
        for (position, piece) in html.split("<!--").enumerate() {
            let (comment, text) = if position == 0 {
                ("", piece)
            } else {
                piece.split_once("-->").unwrap_or((piece, ""))
            };
            if let Some((_, rule)) = comment
                .trim()
                .split_once(':')
                .filter(|(name, _)| name.trim().eq_ignore_ascii_case("rulebind"))
            {
                let blocks = self.outline.blocks.iter_mut().rev();
                blocks
                    .take_while(|block| block.role == Role::Caption)
                    .for_each(|block| block.replaced = true);
                let statement = self
                    .outline
                    .blocks
                    .iter_mut()
                    .rev()
                    .take(64)
                    .find(|block| !matches!(block.role, Role::Comment | Role::Caption));
                statement
                    .filter(|block| block.role != Role::Heading)
                    .into_iter()
                    .for_each(|block| block.replaced = true);
                let index = self.push(Role::Comment, line);
                rule.trim().clone_into(&mut self.outline.blocks[index].text);
            }
            line += comment.matches('\n').count();
            for (offset, text) in text
                .split('\n')
                .enumerate()
                .filter(|(_, text)| !text.trim().is_empty() && !text.trim_start().starts_with('<'))
            {
                let index = self.push(Role::Item, line + offset);
                self.outline.blocks[index].text =
                    text.trim().trim_start_matches(['-', '*', ' ']).replace("**", "");
            }
            line += text.matches('\n').count();
        }
    }

    fn find_imports(&mut self, text: &str, line: usize) {
        let names = text
            .split_whitespace()
            .filter_map(|word| word.strip_prefix('@'))
            .map(|name| name.trim_end_matches(['.', ',', ';', ':', ')']));
        self.outline
            .imports
            .extend(names.filter(|name| !name.is_empty()).map(|name| (line, name.to_owned())));
    }
}

/// The globs under `paths:`, or Copilot's `applyTo:`.
fn scope(front_matter: &str) -> Paths {
    let mut lines = front_matter
        .lines()
        .skip_while(|line| !line.starts_with("paths:") && !line.starts_with("applyTo:"));
    let inline = lines
        .next()
        .and_then(|line| line.split_once(':'))
        .map(|(_, value)| value.trim().trim_start_matches('[').trim_end_matches(']'));
    let listed = lines.map_while(|line| line.trim().strip_prefix("- "));
    let mut include = Vec::new();
    for value in inline.into_iter().chain(listed) {
        let mut depth = 0;
        let globs = value.split(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && depth == 0
        });
        include.extend(
            globs
                .map(|glob| glob.trim().trim_matches(['"', '\'']))
                .filter(|glob| !glob.is_empty())
                .flat_map(super::literal::without_braces),
        );
    }
    Paths { include, ..Paths::default() }
}
