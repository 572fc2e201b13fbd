//! Which clauses of a sentence are orders, and which forbid something.
//!
//! "Commit" is an order in "fix it and commit", and none in "the script should build and commit". So
//! a sentence is read from left to right, and each clause may take on the mood of the one before it.

use std::sync::LazyLock;

use super::permission::{Permissions, RequestedAction};
use super::verbs::{self, GIT_VERBS};
use crate::claim::message::is_word;
use crate::claim::work::{is_vague, split_object};
use crate::lang::{self, Clause, Pattern, Token};
use crate::text::Phrases;

/// Marks and words after which a new, independent clause may start.
const BREAKS: Phrases = Phrases(";|-|(|)|:|!|but|so|但|但是|不过");
/// Words that join a clause to the previous one, as in "commit and push".
const JOINTS: Phrases = Phrases("and|n|or|then|&|/|然后|并且|并|再|和|之后|完后|完");
/// Phrases such as "please" that make the following words an order, whatever came before.
const ADDRESSES: Phrases = Phrases(
    "please|pls|plz|pelase|plese|pleas|kindly|let 's|lets|let us|go ahead|you can|you may|you should|\
    you need to|you have to|u can|feel free to|i want you to|i need you to|i would like you to|\
    make sure to|make sure you|be sure to|remember to|do not forget to|time to|请|麻烦|帮我|帮忙|你可以|记得",
);
/// Phrases that turn a question into an order, as in "can you push?".
const POLITE: Phrases = Phrases(
    "can you|could you|would you|will you|can u|could u|can we|could we|mind|能不能|能否|可以帮我|能帮我",
);
/// Words that are skipped in front of an order's verb, as in "ok, now just commit".
const LEAD_INS: Phrases = Phrases(
    "ok|okay|k|yes|yeah|yep|y|sure|good|great|nice|perfect|cool|awesome|alright|right|thanks|lgtm|now|\
    just|also|first|next|finally|lastly|afterwards|after that|actually|simply|quickly|maybe just|\
    only|then|and|go|we can|we should|we need to|git|gh|run git|run gh|只|好的|好|那|先|直接|就|也|现在|顺便|可以|你|最后",
);
/// Phrases that forbid the action after them, as in "do not push".
const REFUSALS: Phrases = Phrases(
    "do not|dont|we do not|we dont|you do not|you dont|never|not|no need to|no|stop|avoid|without|hold off on|wait \
    to|不要|别|不用|不必|无需|不|暂不",
);
/// Words that open a condition, as in "if the tests pass, commit".
const CONDITIONS: Phrases = Phrases("if|when|once|after|as soon as|assuming|provided|如果|等");
/// The usual last words of a condition, after which the comma is often left out.
const CONDITION_ENDS: Phrases =
    Phrases("pass|passes|passed|green|done|finished|ready|good|ok|works|so|的话|通过");
/// Phrases that show "commit" to mean a database transaction and not git.
const OF_A_DATABASE: Phrases =
    Phrases("a transaction|the transaction|one transaction|savepoint|事务");
/// Subjects other than the agent. "I commit daily" orders nothing.
const SUBJECTS: Phrases = Phrases("i|we|user|users|someone|they|he|she|我|用户");
/// Words that open a question or a description and not an order, as in "why did you push".
const STORY_OPENERS: Phrases = Phrases(
    "why|what|how|where|which|who|whether|did|does|do you|do we|do i|is|are|was|were|has|have you|have we|had|\
    should|shall|can|could|would|will|before|until|unless|while|every|each|whenever|you|\
    为什么|怎么|如何|是否|每次",
);
/// Verbs that show a clause to describe behaviour, as in "the script should commit".
const MODALS: Phrases = Phrases("should|would|will|must|can|could|might|tries to|needs to|会|应该");
/// Verbs that make a clause a statement and not an order, as in "push is broken".
const PREDICATES: Phrases = Phrases(
    "is|are|was|were|has|had|does|did|fails|failed|failing|works|worked|broke|breaks|broken|\
    looks|seems|needs|gets|got|takes|happens|went|should|would|will|must|can|could|失败|报错|成功|没有|不了",
);
/// Words that open a subordinate clause, whose verbs are not part of the order.
const INNER_CLAUSES: Phrases = Phrases(
    "if|when|once|after|before|until|that|which|what|because|since|as|where|why|how|sure|i|we|you|they",
);
/// Phrases that postpone an action, so that "push later" permits no push now.
const LATER: Phrases = Phrases(
    "later|tomorrow|tonight|next week|next time|eventually|at some point|in the future|from now on|\
    not yet|when i|when we|once we|once i|after i|if i|until i|at your leisure|以后|稍后|明天|回头|下次|晚点",
);

/// The grammatical mood of a clause, which decides whether the next clause can be an order.
#[derive(Clone, Copy, PartialEq)]
enum Mood {
    /// An order may follow.
    Open,
    Refusal,
    Condition,
    /// The clause states a fact, and a clause joined by "and" continues the statement.
    Statement,
    /// The clause describes or asks what someone does, so the following verbs are not orders.
    Story,
}

/// Collects what the sentences of a prompt ask for and forbid.
#[derive(Default)]
pub struct Orders {
    pub wanted: Permissions,
    pub refused: Permissions,
    /// The last thing that was named, which "it" may stand for.
    pub topic: Option<Token>,
    /// The verb of the last order, which the rest of a list shares.
    verb: Vec<Token>,
}

impl Orders {
    /// Records what one sentence of a prompt orders and forbids.
    pub fn take_sentence(&mut self, sentence: &[Token]) {
        let is_question = sentence.last().is_some_and(|last| last.is("? 吗 呢"));
        let asks_properly = sentence.has(POLITE) || sentence.has(ADDRESSES);
        // "Commit?" may be either. In "commit, and why is it slow?" only the end is a question.
        let ends_in_question = || {
            clauses(sentence)
                .skip(1)
                .any(|clause| clause.words.past(LEAD_INS).starts(STORY_OPENERS))
        };
        let first = if is_question && !asks_properly && !ends_in_question() {
            Mood::Story
        } else {
            Mood::Open
        };
        self.take_clauses(sentence, first);
        self.refused.extend(super::hazards::spared(sentence));
        for found in sentence.places(REFUSALS) {
            let object = sentence[found.end..].past("a|any|new|extra|adding|installing|using|use");
            if object.starts("force|forcing")
                || object
                    .literals()
                    .first()
                    .is_some_and(|flag| object.starts("_") && flag.starts_with("--force"))
            {
                self.refused.insert(RequestedAction::Force.as_such());
            } else if object.starts(verbs::PACKAGE_NOUNS) {
                self.refused.insert(RequestedAction::Install.as_such());
            }
        }
    }

    /// Records the agent's offer, such as "shall I push", as if the user had ordered the action.
    pub fn take_offer(&mut self, words: &[Token]) {
        self.take_clauses(words, Mood::Open);
    }

    /// Reads the clauses from left to right, starting in the mood `first`.
    fn take_clauses(&mut self, sentence: &[Token], first: Mood) {
        let mut mood =
            if sentence.has(OF_A_DATABASE) && sentence.has("commit") && !sentence.has("push") {
                Mood::Story
            } else {
                first
            };
        let first = mood;
        self.verb.clear();
        for Clause { joint, words: clause, .. } in clauses(sentence) {
            let is_pause = (joint.has(",|then|就|再") || joint.has(BREAKS)) && !joint.has("and");
            mood = match mood {
                Mood::Condition | Mood::Statement if is_pause => Mood::Open,
                Mood::Open if joint.has("or") => Mood::Statement,
                Mood::Refusal | Mood::Story if joint.has(BREAKS) && !joint.has(":|so|(") => first,
                Mood::Refusal if joint.has(",") && clause.starts(LEAD_INS) => Mood::Open,
                mood => mood,
            };
            let is_purpose = joint.has("so") && clause.starts("that|we|you|i");
            mood = if is_purpose { Mood::Story } else { self.take_clause(clause, mood) };
            self.note_topic(clause);
        }
    }

    /// Remembers the last literal or identifier in the words, which a later "it" may refer to.
    pub fn note_topic(&mut self, words: &[Token]) {
        let named = words.iter().rfind(|token| token.literal.is_some() || token.word.contains('_'));
        self.topic = named.cloned().or(self.topic.take());
    }

    /// Completes an order from earlier clauses: "delete it" gets its object, and the "b" of
    /// "install a, b" gets its verb. Returns no tokens if nothing is missing.
    fn spelled_out(&mut self, words: &[Token]) -> Vec<Token> {
        let (verb, rest) = words.split_at(verbs::verb_length(words));
        if verb.is_empty() {
            let is_next_in_list = split_object(words).0.len() == 1
                && self.verb.starts("add|install|npm|pnpm|yarn|pip|remove|delete");
            return if is_next_in_list { [&self.verb, words].concat() } else { Vec::new() };
        }
        self.verb = verb.to_vec();
        let is_pronoun = rest.starts("it|that|them")
            && split_object(rest).0.is_empty()
            && !verb.starts(GIT_VERBS);
        self.topic
            .iter()
            .filter(|_| is_pronoun)
            .flat_map(|topic| [verb, std::slice::from_ref(topic)].concat())
            .collect()
    }

    /// Records what one clause orders or forbids, and returns the mood for the next clause.
    fn take_clause(&mut self, clause: &[Token], inherited: Mood) -> Mood {
        let opening = format!("{ADDRESSES}|{POLITE}|{LEAD_INS}");
        let words = clause.past(opening.as_str());
        let lead = &clause[..clause.len() - words.len()];
        let is_addressed = lead.has(ADDRESSES) || lead.has(POLITE);
        let mood = if is_addressed { Mood::Open } else { inherited };
        if let Some(length) = words.opening(REFUSALS) {
            self.refuse(words[length..].past("need to|have to").past(LEAD_INS));
            return if words.len() == length { Mood::Open } else { Mood::Refusal };
        }
        match mood {
            Mood::Refusal => self.refuse(words),
            Mood::Open if words.starts(CONDITIONS) => return self.take_condition(words),
            Mood::Open => return self.take_order(&verb_first(words)),
            Mood::Condition | Mood::Statement | Mood::Story => {}
        }
        mood
    }

    /// Reads a clause such as "if tests pass commit", where an order may follow with no comma.
    fn take_condition(&mut self, words: &[Token]) -> Mood {
        let goes_on = |end: &usize| {
            words[*end..].starts(ADDRESSES) || verbs::opens_with_verb(words[*end..].past(LEAD_INS))
        };
        let end = words.places(CONDITION_ENDS).map(|found| found.end).find(goes_on);
        match end {
            _ if words[..end.unwrap_or(words.len())].has(SUBJECTS) => Mood::Story,
            Some(end) => self.take_clause(&words[end..], Mood::Open),
            None => Mood::Condition,
        }
    }

    /// Records what the words ask for if they are an order, and returns the mood for the next
    /// clause.
    fn take_order(&mut self, words: &[Token]) -> Mood {
        let own = &words[..words.find(INNER_CLAUSES).map_or(words.len(), |found| found.start)];
        // "I edit, commit and push" is a habit. "I think it is fine, commit" ends in an order.
        let tells_of_acts = words.opening(SUBJECTS).is_some_and(|length| {
            verbs::opens_with_verb(&words[length..])
                || words.has(MODALS)
                || words.has("to|usually|always|then")
        });
        if words.starts(STORY_OPENERS) || tells_of_acts || own.has(MODALS) || words.has(LATER) {
            return Mood::Story;
        }
        self.wanted.extend(super::hazards::approved(words));
        // An article after the first word shows that word to be a verb, as in "fix the failing test".
        let takes_object = words
            .get(1..)
            .is_some_and(|rest| rest.starts("the|a|an|this|these|those|all|any|my|our"));
        if (own.has(PREDICATES) && !takes_object)
            || words.starts("the|a|an|this|that|there|it")
            || words.starts(SUBJECTS)
        {
            return Mood::Statement;
        }
        let spelled_out = self.spelled_out(words);
        self.wanted.extend([verbs::permissions(words), verbs::permissions(&spelled_out)].concat());
        // In "teach it to commit and push", the verbs that follow are not the agent's to do.
        let names_an_act = words.places(GIT_VERBS).any(|found| {
            let before = &words[..found.start];
            before.last().is_some_and(|last| last.is("to not it them a auto"))
                || (before.starts("add|support|implement|test|handle")
                    && is_vague(&words[found.end..]))
        });
        if names_an_act && !words.starts("make a|do a|create a") { Mood::Story } else { Mood::Open }
    }

    /// Records what the words after a negation forbid. "Do not commit `.env`" forbids committing
    /// only that file.
    fn refuse(&mut self, words: &[Token]) {
        let permissions = verbs::permissions(&verb_first(words));
        let is_general = is_vague(split_object(words.get(1..).unwrap_or_default()).0)
            || words.has("change|changes|pr");
        let has_name = |action: RequestedAction| {
            permissions
                .iter()
                .any(|it| it.action == action && !matches!(it.name.as_str(), "" | "*"))
        };
        for permission in &permissions {
            if permission.action == RequestedAction::Run {
                self.wanted.insert(RequestedAction::Skip.of(&permission.name));
            }
            // "Do not force push" forbids no plain push.
            let is_mere_part = permission.action == RequestedAction::Push
                && permissions.contains(&RequestedAction::Force.as_such());
            let is_as_such = permission.name.is_empty();
            if !is_mere_part
                && (!is_as_such
                    || ((is_general || !words[0].word.is_ascii()) && !has_name(permission.action))
                    || permission.action == RequestedAction::Force)
            {
                self.refused.insert(permission.clone());
            }
        }
    }
}

/// Splits a sentence at commas, `BREAKS` and `JOINTS`.
fn clauses(sentence: &[Token]) -> impl Iterator<Item = Clause<'_>> {
    static DIVIDERS: LazyLock<String> = LazyLock::new(|| format!(",|{BREAKS}|{JOINTS}"));
    lang::clauses(sentence, Phrases(&DIVIDERS))
}

/// Moves the verb to the front of a Chinese order that starts with its object or its place.
fn verb_first(words: &[Token]) -> Vec<Token> {
    let verb = (2..words.len()).find(|&at| {
        verbs::opens_with_verb(&words[at..])
            && !words[at..].starts("改动|修改|更改|更新")
            && is_word(&words[at])
            && !words[at - 1].is("修 更")
    });
    match verb.filter(|_| words.starts("把|将|在|给|往")) {
        Some(at) => {
            let end = at + verbs::verb_length(&words[at..]);
            [&words[at..end], &words[1..at], &words[end..]].concat()
        }
        None => words.to_vec(),
    }
}
