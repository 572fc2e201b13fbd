//! `false-edit`: a file is said to be changed or created, and the disk says otherwise.

use std::path::Path;

use super::message::Sentence;
use super::{Ending, citation, claims};
use crate::ledger::Cause;
use crate::prose::{is_file_name, is_plainly_literal};
use crate::text::{Phrase, Phrases, Words};

const VERBS: Words =
    Words("edited updated modified changed created rewrote patched wrote added refactored");
const SUBJECTS: Words = Words("i i've have also and then just now we we've");
const OTHER_WORK: Words = Words("fixed implemented removed corrected");
const NEW_SUBJECTS: Phrases =
    Phrases("that|which|where|when|who|so|because|since|it|they|you|commit|was|were");
const BETWEEN: Words = Words("the a new file both");
const CHINESE_VERBS: [&str; 7] =
    ["修改了", "更新了", "编辑了", "创建了", "新增了", "新建了", "已修改"];
const LISTS: Phrases = Phrases(
    "files changed|changed files|files modified|modified files|files updated|files created|\
    files touched|修改的文件|改动的文件|变更文件",
);

const UNCHANGED: Phrase = Phrase {
    en: "You wrote \"{0}\", but {1} was not changed in this conversation. Make that change, or \
        correct the message.",
    zh: "你写了“{0}”，但本次对话并没有改动 {1}。请完成这项修改，或更正说法。",
};

pub(super) fn check(ending: &Ending) -> Option<String> {
    let history = ending.history;
    let may_retell =
        ending.may_retell() && history.changes.iter().all(|change| change.cause != Cause::Agent);
    if !history.is_whole() || may_retell || ending.world.is_past() {
        return None;
    }
    let mut files = citation::Files::new(&ending.project.root, ending.world);
    let claimed = claims::statements(&ending.message).flat_map(|sentence| {
        claimed_files(ending, sentence).into_iter().map(move |name| (sentence, name))
    });
    claimed.take(50).find_map(|(sentence, name)| {
        let name = name.trim_start_matches("./");
        let is_outside = name.starts_with(['~', '.', '/'])
            && name.contains('/')
            && !Path::new(name).starts_with(&ending.project.root);
        if is_outside || history.changes.iter().any(|change| change.path.ends_with(name)) {
            return None;
        }
        // Git does not report ignored files, so the file's own time has the last word.
        let found = files.named(name)?;
        let is_fresh =
            found.iter().any(|path| ending.world.modified(path) > history.first_turn_began);
        (!is_fresh
            && (!found.is_empty()
                || name.contains('/')
                || crate::repo::source::is_document(Path::new(name))
                || Phrases("created").found_in(&sentence.plain)))
        .then(|| ending.say(UNCHANGED, &[&sentence.quote(), name]))
    })
}

/// The files that the sentence has as the direct object of an editing verb, or lists as changed.
fn claimed_files<'a>(ending: &Ending, sentence: &'a Sentence) -> Vec<&'a str> {
    let lead_in = ending.message.lead_in(sentence);
    if Phrases("unchanged|untouched|no change|no changes|reverted|未改|没有改")
        .found_in(&sentence.plain)
    {
        return Vec::new();
    }
    if sentence.in_list && LISTS.found_in(lead_in) && !claims::is_negated(lead_in) {
        return Vec::from_iter(sentence.text.split([' ', '：']).next().and_then(as_file));
    }
    if let Some((before, after)) =
        CHINESE_VERBS.iter().find_map(|verb| sentence.text.split_once(verb))
    {
        let is_own = before.chars().all(|c| "我已经还也并同时另外顺便".contains(c));
        let object = after.trim_start().split(['，', '。', ' ', '、']).next();
        return Vec::from_iter(object.and_then(as_file).filter(|_| is_own));
    }
    let mut files = Vec::new();
    // "Fixed the limit and created `a.go`" has one subject, until a clause brings in another.
    for part in sentence.text.split(" and ") {
        let mut words = part
            .split_whitespace()
            .skip_while(|word| SUBJECTS.has(&word.to_lowercase().replace('’', "'")));
        let verb = words.next().unwrap_or_default().to_lowercase();
        if VERBS.has(&verb) {
            let name = words.find(|word| !BETWEEN.has(word)).and_then(as_file);
            // "Added `a.log` to the ignore list" changes the list.
            let is_entry = verb == "added"
                && words.next().is_some_and(|next| Words("to as in into import").has(next));
            files.extend(name.filter(|_| !is_entry));
        }
        if !(VERBS.has(&verb) || OTHER_WORK.has(&verb)) || NEW_SUBJECTS.found_in(part) {
            break;
        }
    }
    files
}

fn as_file(word: &str) -> Option<&str> {
    let name = word
        .trim_matches(|c: char| "`,:;()，。：".contains(c))
        .trim_end_matches(['.', '`'])
        .split(':')
        .next()?;
    (is_file_name(name)
        && is_plainly_literal(name)
        && !name.contains(['*', '(', '{', '<', '`'])
        && !name.starts_with('.'))
    .then_some(name)
}
