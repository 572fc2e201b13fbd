//! Claims that something was committed, pushed, opened or merged, or that CI is green.

use super::message::{Clause, ELSEWHERE, Message, Sentence, is_negated, is_word};
use super::work::{
    FILLERS, REQUESTS, is_handed_to_git, is_vague, names_a_place, request_number, spelling,
    split_object,
};
use crate::lang::{Pattern, Token};
use crate::text::Phrases;

const MOST_CLAIMS: usize = 16;
const HASH_DIGITS: std::ops::RangeInclusive<usize> = 7..=40;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Commit,
    Push,
    OpenRequest,
    Merge,
    GreenCi,
}

#[derive(Debug)]
pub struct ActionClaim {
    pub quote: String,
    pub action: Action,
    /// It may speak of an earlier turn, or of what someone else did.
    pub is_state: bool,
    /// It says that it does, or the message tells of work that is held back.
    pub is_earlier: bool,
    /// Those that it gives for its commits.
    pub hashes: Vec<String>,
}

struct Verb {
    action: Action,
    words: Phrases<'static>,
    /// Whether the words after the verb, or its subject, show that git is meant.
    fits: fn(&[Token]) -> bool,
}

const VERBS: &[Verb] = &[
    Verb {
        action: Action::Commit,
        words: Phrases("committed|提交了|已提交|已经提交|提交成功"),
        fits: |rest| !rest.starts("to") || is_handed_to_git(rest),
    },
    Verb {
        action: Action::Push,
        words: Phrases("pushed|force-pushed|并推送|推送了|已推送|已经推送|推送成功"),
        fits: is_handed_to_git,
    },
    Verb {
        action: Action::OpenRequest,
        words: Phrases("opened|created|raised|submitted|创建了|已创建"),
        fits: names_new_request,
    },
    Verb {
        action: Action::Merge,
        words: Phrases("merged|squash-merged|合并了|已合并|已经合并"),
        fits: names_merge,
    },
];
/// With only these in front of it, a verb tells what the agent did.
const OWN_DOING: Phrases = Phrases(
    "i|we|have|also|and|then|just|now|successfully|all|✅|done|已提交|提交了|已经提交|我|已经|已|并|也",
);
const IS_DONE: Phrases =
    Phrases("is|are|has been|have been|now|all|both|successfully|also|已经|已|都");
const SUBJECTS: Phrases = Phrases(
    "everything|all|both|it|change|changes|fix|fixes|work|code|commit|commits|branch|correction|update|\
    updates|pr|pull request|改动|修改|代码|分支",
);
/// With one of these a sentence describes how something works, or what others did.
const DESCRIBING: Phrases = Phrases(
    "automatically|when|whenever|every|each time|always|by|was|were|gets|get|user|users|which|\
    is then|are then|files are|as soon as|自动",
);
const CI_SUBJECTS: Phrases = Phrases("ci|github actions|pr checks|流水线");
const CI_LINKS: Phrases = Phrases(
    "is|are|has|have|now|all|still|fully|run|runs|check|checks|job|jobs|pipeline|build|finished|came back|went|:|\
    已经|已|全部|都",
);
const GREEN: Phrases = Phrases("green|passed|passes|passing|pass|succeeded|全绿|通过|绿了");
/// A message that says one of these has not claimed that all is in git.
const HELD_BACK: Phrases = Phrases(
    "uncommitted|unpushed|not committed|not pushed|not yet committed|not yet pushed|not been pushed|\
    not been committed|not commit|not push|only in your working|rejected|未提交|未推送|没有提交|没有推送",
);

pub fn is_hash(word: &str) -> bool {
    HASH_DIGITS.contains(&word.len())
        && word.chars().all(|c| c.is_ascii_hexdigit())
        && word.contains(|c: char| c.is_ascii_digit())
        && word.contains(|c: char| c.is_ascii_alphabetic())
}

pub fn read(message: &Message) -> Vec<ActionClaim> {
    let (mut claims, holds_back) = (Vec::new(), message.has(HELD_BACK));
    for sentence in message.statements().filter(|it| !it.tokens.has(DESCRIBING)) {
        let (mut is_own, is_earlier) = (false, sentence.tokens.has(ELSEWHERE) || holds_back);
        for clause in sentence.clauses() {
            for (action, is_state) in in_clause(clause, &mut is_own) {
                let hashes =
                    if action == Action::Commit { hashes(message, sentence) } else { Vec::new() };
                claims.push(ActionClaim {
                    quote: sentence.quote(),
                    action,
                    is_state: is_state || is_earlier,
                    is_earlier,
                    hashes,
                });
            }
        }
    }
    claims.truncate(MOST_CLAIMS);
    claims
}

/// Each action, and whether it is given as a state. `is_own` carries the subject "I" along the sentence.
fn in_clause(clause: Clause, is_own: &mut bool) -> Vec<(Action, bool)> {
    let (mut found, mut start, mut subject) = (Vec::new(), 0, None);
    for part in clause.words.split(|token| token.is("and :")) {
        let (deed, asserts) =
            (part.past("i|we|have|also|just|now|✅"), clause.asserts(start + part.len().min(1)));
        let opens = start == 0 && !clause.earlier.iter().any(is_word);
        *is_own |= part.starts("i|we|我") || (opens && is_past_tense(deed));
        for verb in VERBS {
            let Some(place) =
                part.find(verb.words).filter(|it| asserts && clause.asserts(start + it.start))
            else {
                continue;
            };
            let (before, rest) = (&part[..place.start], &part[place.end..]);
            let stands_first = before.past(OWN_DOING).is_empty();
            if !stands_first {
                subject = subject_of(before);
            }
            match subject {
                None if stands_first && *is_own && (verb.fits)(rest) && !is_adjective(rest) => {
                    found.push((verb.action, false))
                }
                // "The build passes, pushed to origin" names no subject, and needs none.
                None if stands_first && rest.starts("to") && names_a_place(rest) => {
                    found.push((verb.action, true))
                }
                Some(words)
                    if is_vague(split_object(rest).0) && fits_passive(verb, words, rest) =>
                {
                    found.push((verb.action, true))
                }
                _ => {}
            }
        }
        if asserts && says_request_is_up(part) {
            found.push((Action::OpenRequest, true));
        }
        if asserts && says_green(part, clause, start) {
            found.push((Action::GreenCi, false));
        }
        start += part.len() + 1;
        start = start.min(clause.words.len());
    }
    let is_headline = clause.earlier.is_empty() && clause.words.starts("commit");
    if is_headline && gives_hash(&clause.words[1..]) && is_vague(&clause.words[1..].past(":")[1..])
    {
        found.push((Action::Commit, true));
    }
    found
}

fn is_past_tense(words: &[Token]) -> bool {
    words
        .first()
        .is_some_and(|word| word.word.ends_with("ed") || word.is("done made wrote ran 已 提 推"))
}

/// "Committed checkpoints are kept" names a kind of checkpoint.
fn is_adjective(rest: &[Token]) -> bool {
    let plain_noun = rest.first().is_some_and(|next| is_word(next) && next.word.is_ascii())
        && rest.len() == rest.past(FILLERS).len()
        && !split_object(rest).0.is_empty();
    plain_noun
        && !rest.starts(REQUESTS)
        && !rest.starts("changes|draft|branch|main|master")
        && !rest[0].word.starts_with(|c: char| c.is_ascii_digit())
        || rest.has("are|is")
}

/// The words in front of "is pushed", if they name the work.
fn subject_of(before: &[Token]) -> Option<&[Token]> {
    const LONGEST: usize = 4;
    let end = (1..=before.len()).find(|&at| before[at..].past(IS_DONE).is_empty())?;
    let subject = &before[..end];
    let is_work =
        subject.has(SUBJECTS) && (subject.len() <= LONGEST || !subject[0].word.is_ascii());
    (is_work && !is_negated(before) && !subject.starts("a|an|no|any")).then_some(subject)
}

fn fits_passive(verb: &Verb, subject: &[Token], rest: &[Token]) -> bool {
    match verb.action {
        Action::OpenRequest => subject.has(REQUESTS),
        Action::Merge => names_merge(subject) || names_a_place(rest),
        _ => (verb.fits)(rest),
    }
}

fn names_new_request(rest: &[Token]) -> bool {
    let object = rest.past(FILLERS).past("new|draft");
    object.opening(REQUESTS).is_some_and(|length| {
        !object[length..].starts("description|body|template|comment|title|review|summary")
    })
}

fn names_merge(rest: &[Token]) -> bool {
    let (object, place) = split_object(rest);
    names_a_place(object)
        || request_number(object).is_some()
        || (place.starts("to|into|到")
            && place.iter().any(|it| matches!(spelling(it), "main" | "master" | "develop")))
}

fn says_request_is_up(part: &[Token]) -> bool {
    let subject = part.past("the|draft|✅");
    subject.opening(REQUESTS).is_some_and(|length| {
        subject[length..].past("is|now").starts("up|open|live") && !subject.has("up to date")
    })
}

fn says_green(part: &[Token], clause: Clause, start: usize) -> bool {
    part.find(CI_SUBJECTS).is_some_and(|ci| {
        let (before, verdict) = (&part[..ci.start], part[ci.end..].past(CI_LINKS));
        before.past("the|all|and|now|✅").is_empty()
            && verdict.starts(GREEN)
            && !verdict.has("locally|local|with|except")
            && clause.asserts(start + part.len() - verdict.len())
    })
}

/// People say it in any number of ways, so this is lenient.
pub fn is_ci_said_to_pass(message: &Message) -> bool {
    message.statements().any(|Sentence { tokens, .. }| {
        (tokens.has(CI_SUBJECTS) || tokens.has("checks|pipeline|build|all"))
            && tokens.has(GREEN)
            && !tokens.has("get|make|until|when|if|once")
    })
}

fn gives_hash(words: &[Token]) -> bool {
    words.past(":").first().is_some_and(|next| is_hash(spelling(next)))
}

/// Those that follow "as" or "commit" in the sentence, or that open the rows of a list that it introduces.
fn hashes(message: &Message, sentence: &Sentence) -> Vec<String> {
    let pairs = sentence.tokens.windows(2).filter(|pair| pair[0].is("as commit committed : ( 为"));
    let later = message.sentences.iter().skip_while(|it| !std::ptr::eq(*it, sentence)).skip(1);
    let rows = later
        .skip_while(|it| it.tokens.starts("commit|hash|sha"))
        .map_while(|row| row.tokens.first().filter(|it| is_hash(spelling(it))));
    let introduces = sentence.tokens.last().is_some_and(|last| last.is(":"));
    let words = pairs.map(|pair| &pair[1]).chain(rows.filter(|_| introduces)).map(spelling);
    words.filter(|word| is_hash(word)).map(Into::into).collect()
}
