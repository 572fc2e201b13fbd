//! Markdown ► statements ► rules, or the reasons why not.
//!
//! `passage` picks the blocks that may hold a rule, each with the heading and lead-in above it.
//! `vocabulary` turns one into sentences of words and literals, with Chinese read through a
//! dictionary and idioms through `paraphrase`.
//! Each sentence is then offered to the readers: `ban`, `duty` and
//! `convention`. A reader must account for every word between a verb and the end of its clause; a
//! word that it does not know may narrow the rule, so the sentence is then listed and not enforced.

#![expect(
    clippy::too_many_lines,
    reason = "a reader of the grammar lists its wordings in one place"
)]

mod advice;
mod ban;
mod chinese;
mod convention;
mod duty;
mod english;
mod literal;

mod objects;
mod paraphrase;
mod passage;
mod referent;
mod setting;
mod targets;
mod vocabulary;

use serde::{Deserialize, Serialize};

pub use advice::Reason;
pub use literal::{is_file_name, is_plainly_literal};
use passage::Passage;

use crate::event::Action;
use crate::lang::{self, Pattern, Role, Sentence, Token};
use crate::rule::{Kind, Paths, Rule};
use crate::text::one_line;

/// A statement, and the remedy after it, are kept up to this many characters.
const STATEMENT_CHARACTERS: usize = 1000;
const COMMENT_CHARACTERS: usize = 80;
const REMEDY_CHARACTERS: usize = 300;
/// The first so many `save-to` rules of a file share their folders.
const MERGED_PLACES: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Document {
    pub rules: Vec<Rule>,
    #[serde(skip)]
    pub unenforced: Vec<Unenforced>,
    /// Each with its line.
    pub imports: Vec<(usize, String)>,
    pub errors: Vec<(usize, String)>,
    pub scope: Paths,
    /// The commands that it tells the agent to run, one on a line.
    pub prescribed: String,
}

#[derive(Debug, Clone)]
pub struct Unenforced {
    pub text: String,
    pub line: usize,
    pub reason: Reason,
    /// Comments, ready to paste under the statement.
    pub suggestion: Option<String>,
}

/// A sentence in its place.
struct Statement<'a> {
    tokens: &'a [Token],
    /// What the block said before this sentence.
    earlier: &'a [Token],
    /// What the cells to its left say.
    row: &'a [Token],
    /// The lead-ins and then the headings above it, nearest first.
    above: Vec<(Role, &'a [Token])>,
    /// The commands in a code block that it introduces.
    commands: &'a [String],
    /// What it speaks of may stand below it.
    introduces: bool,
    role: Role,
}

/// What the readers made of one sentence.
#[derive(Default)]
struct Reading {
    rules: Vec<(Kind, Action)>,
    refusal: Option<Reason>,
}

pub fn compile(text: &str) -> Document {
    let outline = lang::outline(text);
    let scope = passage::scope(&outline.front_matter);
    let shown = setting::shown_commands(&outline.blocks);
    let mut document = Document { scope, imports: outline.at_names, ..Document::default() };
    let passages = passage::passages(outline.blocks);
    let sentences: Vec<_> =
        passages.iter().map(|it| vocabulary::sentences(&it.block.text)).collect();
    for (index, passage) in passages.iter().enumerate() {
        let block = &passage.block;
        if block.role == Role::Comment {
            document.read_comment(passage);
        } else if !passage.is_replaced {
            let last_sentence = |&above: &usize| {
                Some((passages[above].block.role, sentences[above].last()?.tokens.as_slice()))
            };
            let row =
                block.row.iter().flat_map(|&cell| &sentences[cell]).flat_map(Sentence::closed);
            document.read_block(
                passage,
                &sentences[index],
                &row.take(vocabulary::LONGEST).collect::<Vec<_>>(),
                block.above.iter().filter_map(last_sentence).collect(),
                &|position| setting::context(&passages, index, &sentences[index], position),
            );
        }
    }
    document.prescribed = setting::prescribed(shown, &document.rules);
    document.merge_places();
    let mut seen = std::collections::HashSet::new();
    document.rules.retain(|rule| seen.insert((rule.id.clone(), rule.action)));
    document
}

impl Document {
    fn read_block(
        &mut self,
        passage: &Passage,
        sentences: &[Sentence],
        row: &[Token],
        above: Vec<(Role, &[Token])>,
        context: &dyn Fn(usize) -> Option<String>,
    ) {
        let (block, mut earlier) = (&passage.block, Vec::new());
        for (position, sentence) in sentences.iter().enumerate() {
            let commands =
                if position + 1 == sentences.len() { &passage.commands[..] } else { &[] };
            let introduces = block.has_list
                || matches!(block.role, Role::Heading | Role::Column)
                || sentence.tokens.last().is_some_and(|last| last.is(":"));
            let statement = Statement {
                tokens: &sentence.tokens,
                earlier: &earlier,
                row,
                above: above.clone(),
                commands,
                introduces,
                role: block.role,
            };
            let mut reading = read(&statement);
            let next = sentences.get(position + 1);
            if let Some(exception) = next.filter(|next| next.tokens.starts(english::AFTERTHOUGHTS))
            {
                if exception.tokens.has(english::PERMISSION) {
                    reading.rules.iter_mut().for_each(|(_, action)| *action = Action::Ask);
                } else if !reading.rules.is_empty() {
                    reading = Reading { refusal: Some(Reason::Condition), ..Reading::default() };
                }
            }
            let (text, line) = (
                one_line(&block.text[sentence.span.clone()], STATEMENT_CHARACTERS),
                block.line_at(sentence.span.start),
            );
            let remedy = next
                .filter(|next| next.tokens.starts(english::REMEDIES))
                .map(|next| one_line(&block.text[next.span.clone()], REMEDY_CHARACTERS));
            let is_directive = reading.refusal.is_some() || advice::is_directive(&statement);
            if is_directive
                && (reading.rules.is_empty() || reading.refusal.is_some())
                && !(block.has_list && reading.refusal.is_none())
            {
                let (reason, suggestion) = advice::explain(&statement, reading.refusal);
                self.unenforced.push(Unenforced { text: text.clone(), line, reason, suggestion });
            }
            let rules = reading
                .rules
                .into_iter()
                .map(|(kind, action)| Rule::new(kind, action, text.clone(), line));
            self.rules.extend(rules.map(|rule| Rule {
                remedy: remedy.clone(),
                context: context(position),
                wording: setting::wording(&rule, &statement, next),
                ..rule
            }));
            if earlier.len() < vocabulary::LONGEST {
                earlier.extend(sentence.closed());
            }
        }
    }

    /// Two places for one kind of file, such as a backend's tests and a frontend's, are both right.
    fn merge_places(&mut self) {
        let is_place = |rule: &Rule| matches!(rule.kind, Kind::SaveTo { .. });
        let places: Vec<_> = self
            .rules
            .iter()
            .filter(|rule| is_place(rule))
            .take(MERGED_PLACES)
            .map(|rule| rule.kind.clone())
            .collect();
        for rule in self.rules.iter_mut().filter(|rule| is_place(rule)) {
            let Kind::SaveTo { files, folders } = &mut rule.kind else { continue };
            for place in &places {
                if let Kind::SaveTo { files: same, folders: more } = place
                    && same == files
                {
                    folders.extend(more.iter().cloned());
                }
            }
            folders.sort();
            folders.dedup();
            rule.id = rule.kind.id();
        }
    }

    fn read_comment(&mut self, passage: &Passage) {
        let block = &passage.block;
        if block.text.eq_ignore_ascii_case("off") {
            return;
        }
        let (rules, unenforced) = (self.rules.len(), self.unenforced.len());
        self.read_block(passage, &vocabulary::sentences(&block.text), &[], Vec::new(), &|_| None);
        if self.rules.len() == rules || self.unenforced.len() > unenforced {
            self.unenforced.truncate(unenforced);
            let cause = format!(
                "this rulebind comment is no rule: \"{}\". Write `off`, or a canonical \
                sentence such as NEVER run `make wipe`",
                one_line(&block.text, COMMENT_CHARACTERS)
            );
            self.errors.push((block.line_at(0), cause));
        }
    }
}

fn read(statement: &Statement) -> Reading {
    let mut reading = Reading::default();
    if statement.tokens.len() > vocabulary::LONGEST
        || statement.tokens.last().is_some_and(|token| token.is("?"))
    {
        return reading;
    }
    // In a code block only a firm order to run a command is more than an example.
    let is_caption = statement.role == Role::Code;
    let mut is_convention = false;
    if !is_caption {
        convention::read(statement, &mut reading);
        is_convention = !reading.rules.is_empty();
        ban::read(statement, &mut reading);
    }
    if !is_caption || statement.tokens.has("always|must|required|mandatory|run before") {
        duty::read(statement, &mut reading);
    }
    if is_convention {
        reading.refusal = None;
    }
    if !reading.rules.is_empty() && statement.is_under_condition() {
        return Reading { refusal: Some(Reason::Condition), ..Reading::default() };
    }
    reading
}

impl Statement<'_> {
    /// The lead-in and the heading that say what it is about.
    fn nearest(&self) -> &[(Role, &[Token])] {
        const NEAREST: usize = 2;
        &self.above[..self.above.len().min(NEAREST)]
    }

    /// Whether a lead-in or heading ties it to a situation that a hook cannot see.
    fn is_under_condition(&self) -> bool {
        let mut headings = 0;
        self.above.iter().any(|(role, tokens)| {
            headings += usize::from(*role == Role::Heading);
            let is_situation = tokens.starts(english::CONDITIONS)
                && !english::is_always_so(
                    tokens.split(|token| token.is(":")).next().unwrap_or(tokens),
                )
                && duty::trigger(tokens).is_none();
            (is_situation && headings <= 1) || (tokens.has(english::ASIDES) && tokens.len() < 8)
        })
    }
}
