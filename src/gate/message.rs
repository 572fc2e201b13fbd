//! A final message as the agent's own sentences, apart from what it quotes or shows as code.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::text::one_line;

pub struct Message {
    pub raw: String,
    pub sentences: Vec<Sentence>,
    /// Each code block, and how many sentences came before it.
    pub listings: Vec<(usize, String)>,
    /// Every sentence's `plain` text.
    pub prose: String,
}

#[derive(Debug, Default)]
pub struct Sentence {
    /// As written, with code spans in backticks.
    pub text: String,
    /// In lower case and without quotations. A code span is `§`, or the word for the check it runs.
    pub plain: String,
    pub in_list: bool,
    /// The sentence that introduces its list, or the heading above.
    pub lead_in: Option<usize>,
}

const CLAUSE_ENDS: [&str; 10] = [", ", "; ", " — ", "—", " - ", " but ", "，", "；", "但", " – "];

impl Message {
    pub fn new(raw: &str) -> Self {
        let mut message = Self {
            raw: raw.to_owned(),
            sentences: Vec::new(),
            listings: Vec::new(),
            prose: String::new(),
        };
        let (mut block, mut quoted, mut lists, mut lead_in) = (String::new(), 0, 0, None);
        for event in Parser::new_ext(raw, Options::ENABLE_TABLES) {
            let in_list = lists > 0;
            match event {
                Event::Text(text) => block += &text,
                Event::Code(code) => block += &format!("`{}`", code.replace('`', "'")),
                Event::End(TagEnd::TableCell) => block.push(' '),
                Event::End(TagEnd::CodeBlock) => {
                    message.listings.push((message.sentences.len(), std::mem::take(&mut block)))
                }
                Event::SoftBreak | Event::HardBreak => block.push('\n'),
                Event::Start(Tag::Strong | Tag::Emphasis | Tag::Link { .. } | Tag::TableCell)
                | Event::End(TagEnd::Strong | TagEnd::Emphasis | TagEnd::Link) => {}
                event => {
                    let text = std::mem::take(&mut block);
                    if quoted == 0 {
                        let sentence = |text: &str| Sentence {
                            text: text.to_owned(),
                            plain: plain(text),
                            in_list,
                            lead_in: lead_in.filter(|_| in_list),
                        };
                        message.sentences.extend(split(&text).into_iter().map(sentence));
                    }
                    match event {
                        Event::Start(Tag::BlockQuote(_)) => quoted += 1,
                        Event::End(TagEnd::BlockQuote(_)) => quoted -= 1,
                        Event::Start(Tag::List(_)) => {
                            lead_in = if in_list {
                                lead_in
                            } else {
                                message.sentences.len().checked_sub(1)
                            };
                            lists += 1;
                        }
                        Event::End(TagEnd::List(_)) => lists -= 1,
                        _ => {}
                    }
                }
            }
        }
        message.prose =
            message.sentences.iter().map(|sentence| format!("{}\n", sentence.plain)).collect();
        message
    }

    pub fn lead_in(&self, sentence: &Sentence) -> &str {
        sentence.lead_in.map_or("", |at| &self.sentences[at].plain)
    }
}

impl Sentence {
    pub fn quote(&self) -> String {
        one_line(&self.text, 160)
    }

    /// Each clause, with all that the sentence said before it.
    pub fn clauses(&self) -> Vec<(&str, &str)> {
        let mut cuts: Vec<_> = CLAUSE_ENDS
            .iter()
            .flat_map(|end| self.plain.match_indices(end))
            .map(|(at, end)| (at, at + end.len()))
            .collect();
        cuts.sort_unstable();
        let (mut clauses, mut start) = (Vec::new(), 0);
        for (end, next) in cuts.into_iter().chain([(self.plain.len(), self.plain.len())]) {
            if end >= start {
                clauses.push((&self.plain[..start], self.plain[start..end].trim()));
                start = next;
            }
        }
        clauses
    }
}

/// Cuts at sentence ends outside code spans and quotations, and anywhere in an endless sentence.
fn split(block: &str) -> Vec<&str> {
    const LONGEST: usize = 600;
    let (mut sentences, mut start, mut in_code, mut in_quotes) = (Vec::new(), 0, false, false);
    for (at, character) in block.char_indices() {
        in_code ^= character == '`';
        in_quotes = !in_code && character != '\n' && (in_quotes ^ "\"“”「」".contains(character));
        let end = at + character.len_utf8();
        let is_stop = ".!?".contains(character)
            && block[end..].starts_with(' ')
            && !block[..at].ends_with("e.g")
            && !block[..at].ends_with("i.e");
        if (!in_code && !in_quotes && (is_stop || "。！？\n".contains(character)))
            || end == block.len()
            || end - start > LONGEST
        {
            sentences.push(block[start..end].trim());
            start = end;
        }
    }
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

fn plain(text: &str) -> String {
    let (mut plain, mut in_quotes) = (String::new(), false);
    for (position, piece) in text.split('`').enumerate() {
        if position % 2 == 1 {
            plain += if in_quotes { "" } else { super::claims::word_for(piece) };
            continue;
        }
        for character in piece.chars() {
            let is_quote_mark = "\"“”「」".contains(character);
            in_quotes ^= is_quote_mark;
            if !in_quotes && !is_quote_mark {
                plain.extend(if character == '’' { '\'' } else { character }.to_lowercase());
            }
        }
    }
    plain
}
