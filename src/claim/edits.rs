//! Claims that a file was changed or created.

use super::message::{Message, Sentence, is_negated, is_word};
use crate::lang::{Pattern, Token};
use crate::prose::{is_file_name, is_plainly_literal};
use crate::text::{Phrases, Words};

const MOST_FILES: usize = 50;
const VERBS: Phrases = Phrases(
    "edited|updated|modified|changed|created|rewrote|patched|wrote|added|refactored|修改了|\
    更新了|编辑了|创建了|新增了|新建了|已修改",
);
const OTHER_WORK: Phrases = Phrases("fixed|implemented|removed|corrected");
/// With only these in front of it, a verb tells what the agent did.
const BEFORE_VERB: Words =
    Words("i we have also and then just now 我 已 经 还 也 并 同 时 另 外 顺 便");
const NEW_SUBJECTS: Phrases =
    Phrases("that|which|where|when|who|so|because|since|it|they|you|commit|was|were");
const BEFORE_FILE: Phrases = Phrases("the|a|new|file|both");
const UNCHANGED: Phrases = Phrases("unchanged|untouched|no change|no changes|reverted|未改|没有改");
const LISTS: Phrases = Phrases(
    "files changed|changed files|files modified|modified files|files updated|files created|\
    files touched|修改的文件|改动的文件|变更文件",
);

#[derive(Debug)]
pub struct EditedFile {
    pub quote: String,
    pub name: String,
    pub is_called_new: bool,
}

pub fn read(message: &Message) -> Vec<EditedFile> {
    let claims = message.statements().flat_map(|sentence| {
        files(message, sentence).into_iter().map(|name| EditedFile {
            quote: sentence.quote(),
            name: name.to_owned(),
            is_called_new: sentence.tokens.has("created"),
        })
    });
    claims.take(MOST_FILES).collect()
}

/// The files that the sentence has as the direct object of an editing verb, or lists as changed.
fn files<'a>(message: &Message, sentence: &'a Sentence) -> Vec<&'a str> {
    let lead_in = message.lead_in(sentence);
    if sentence.tokens.has(UNCHANGED) {
        return Vec::new();
    }
    if lead_in.has(LISTS) && !is_negated(lead_in) {
        return Vec::from_iter(file_at(&sentence.tokens));
    }
    let mut files = Vec::new();
    // "Fixed the limit and created `a.go`" has one subject, until a clause brings in another.
    for part in sentence.tokens.split(|token| token.is("and")) {
        let verb = part
            .iter()
            .enumerate()
            .position(|(at, token)| part[at..].starts(VERBS) || !token.is(BEFORE_VERB));
        let deed = &part[verb.unwrap_or(part.len())..];
        if let Some(length) = deed.opening(VERBS) {
            let object = deed[length..].past(BEFORE_FILE);
            // "Added `a.log` to the ignore list" changes the list.
            let is_entry = deed.starts("added") && object.starts("_ to|_ as|_ in|_ into|_ import");
            if !is_entry {
                files.extend(file_at(object));
            }
        }
        if !(deed.starts(VERBS) || deed.starts(OTHER_WORK)) || part.has(NEW_SUBJECTS) {
            break;
        }
    }
    files
}

/// The file that the tokens open with, unless they go on to a part of it, as in "`a.py`'s parser".
fn file_at(tokens: &[Token]) -> Option<&str> {
    let opening = tokens.iter().position(|token| is_word(token) || token.literal.is_some())?;
    let name = tokens[opening].literal.as_deref()?.split(':').next()?;
    let is_file = is_file_name(name)
        && is_plainly_literal(name)
        && !name.contains(['*', '(', '{', '<', ' '])
        && !name.starts_with('.');
    (is_file && !tokens[opening..].starts("_ 's")).then_some(name)
}
