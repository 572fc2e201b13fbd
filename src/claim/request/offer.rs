//! What the agent offers to do at the end of a message, and whether a prompt takes the offer.

use super::orders::Orders;
use super::permission::{Permissions, completed};
use super::typed::spelled_out;
use crate::claim::message::{Message, Utterance, is_word};
use crate::lang::{Pattern, Token};
use crate::text::Phrases;

/// How many lines at the end of a message are searched for an offer.
const LINES: usize = 16;
/// The letters that may label options in place of numbers. No more options than these are read.
const LETTERS: &str = "abcdefghi";
/// Phrases with which the agent offers to do something, as in "shall I push?".
const OFFERING: Phrases = Phrases(
    "shall i|shall we|should i|should we|want me to|like me to|want to|like to|ready to|ready for me to|\
    proceed with|go ahead and|go ahead with|ok to|okay to|ok if i|can i|may i|i can|i will|happy to|\
    要我|需要我|要不要我|要不要|是否需要我|是否|我可以",
);
/// A question of only these phrases, such as "Proceed?", offers the steps listed before the
/// question.
const GO_AHEAD: Phrases = Phrases(
    "shall i|should i|want me to|ready to|ok to|proceed|continue|go ahead|ok|sound good|do that|do it|do so|继续|可以|吗",
);
/// Phrases that accept an offer even if the prompt goes on, as in "yes, and add a test".
const YES: Phrases = Phrases(
    "yes|y|yep|yeah|yea|yup|ya|sure|proceed|go ahead|do it|do that|please do|go for it|lets do it|\
    let 's do it|confirmed|approved|是的|是|好的|可以|行|确认|要",
);
/// Phrases such as "ok" that accept an offer only if the prompt holds nothing else.
const MILD: Phrases = Phrases(
    "ok|okay|k|please|pls|sounds good|looks good|lgtm|good|great|perfect|go|continue|thanks|all|both|\
    and|好|继续|吧|嗯",
);
/// Words that keep a reply from accepting an offer, as in "yes, but wait".
const RESERVATIONS: Phrases =
    Phrases("but|no|not|wait|first|before|instead|only|except|later|after|但|先|不|别|等");
/// Words that may come before the number of a chosen option, as in "go with option 2".
const CHOOSING: Phrases =
    Phrases("option|number|run|do|go with|let 's|lets|the|take|pick|please|ok|yes|选|方案|第|个");

/// The offers in the agent's message. Entry 0 is what a plain "yes" would permit, and entry n is
/// what choosing option n would permit.
pub fn read(message: &str) -> Vec<Permissions> {
    let mut lines: Vec<_> = message
        .lines()
        .rev()
        .map(str::trim)
        .filter(|it| !it.is_empty() && !it.starts_with("```"))
        .take(LINES)
        .map(spelled_out)
        .collect();
    lines.reverse();
    let mut offers = vec![agreeable(&lines)];
    let option = |number: usize| {
        let text = lines.iter().rev().find_map(|line| past_label(line, number))?;
        Some(permissions(&Message::new(&text.replace('+', "and")).sentences.first()?.tokens))
    };
    offers.extend((1..=LETTERS.len()).map_while(option));
    offers
}

/// The rest of the line, if it starts with the label of this option: `2.`, `2)`, `b.` or `(b)`.
fn past_label(line: &str, number: usize) -> Option<&str> {
    let (label, rest) =
        line.trim_start_matches(['*', '#', '-', '(', ' ']).split_once(['.', ')'])?;
    (option_number(&label.to_lowercase()) == Some(number)).then_some(rest)
}

/// The number of the option that has this label, which is a number or a letter.
fn option_number(label: &str) -> Option<usize> {
    let by_letter = || LETTERS.find(label).filter(|_| label.len() == 1).map(|at| at + 1);
    label.parse().ok().filter(|number| *number > 0).or_else(by_letter)
}

/// What the user permits by accepting the offer in `words`.
fn permissions(words: &[Token]) -> Permissions {
    permissions_after(&[], words)
}

/// What the user permits by accepting the offer in `words`. `before` is the previous sentence,
/// which may name what an "it" in the offer refers to.
fn permissions_after(before: &[Token], words: &[Token]) -> Permissions {
    let mut orders = Orders::default();
    orders.note_topic(before);
    let offer = words.past("would you|do you").past(OFFERING);
    orders.take_offer(&offer.iter().map(as_the_user_says_it).collect::<Vec<_>>());
    completed(orders.wanted, &orders.refused)
}

/// Swaps "my" and "your", so that the agent's offer can be read as the user's order.
fn as_the_user_says_it(token: &Token) -> Token {
    match token.word.as_str() {
        "my" => Token::word("your"),
        "your" => Token::word("my"),
        "我" => Token::word("你"),
        "你" => Token::word("我"),
        _ => token.clone(),
    }
}

/// What a plain "yes" permits in reply to a message that ends with these lines.
fn agreeable(lines: &[String]) -> Permissions {
    let text = lines.join("\n\n").replace('+', "and");
    let sentences = Message::new(&text).sentences;
    let is_question =
        |sentence: &Utterance| sentence.tokens.last().is_some_and(|last| last.is("? 吗"));
    let closing = sentences.iter().rposition(is_question).filter(|at| at + 3 > sentences.len());
    let Some(at) = closing.or(sentences.len().checked_sub(1)) else { return Permissions::new() };
    let last = &sentences[at].tokens;
    if last.past(GO_AHEAD).starts("?") {
        let start = sentences[..at]
            .iter()
            .rposition(|it| it.tokens.has(OFFERING) || it.tokens.has("this will|steps :|plan :"));
        let steps = &sentences[start.unwrap_or(at)..at];
        let own = |step: &Utterance| {
            permissions(&step.tokens[step.tokens.find(OFFERING).map_or(0, |it| it.start)..])
        };
        return steps.iter().flat_map(own).collect();
    }
    // A question with "or" offers a choice, which a plain "yes" does not settle.
    let outside_brackets = last.split(|token| token.is("( )")).step_by(2);
    if outside_brackets.into_iter().any(|words| words.has("or|还是")) {
        return Permissions::new();
    }
    match last.find(OFFERING) {
        Some(found) => permissions_after(
            at.checked_sub(1).map_or(&[], |at| &sentences[at].tokens),
            &last[found.start..],
        ),
        None if closing.is_some() => permissions(last),
        None => Permissions::new(),
    }
}

/// The index of the offer that the prompt accepts: 0 for a plain "yes", or an option's number.
pub fn taken(prompt: &Message) -> Option<usize> {
    /// How many opening sentences are searched for a reservation, as in "Yes. But not yet."
    const ANSWERING_SENTENCES: usize = 2;
    let first = &prompt.sentences.first()?.tokens;
    let words: Vec<_> = first.iter().filter(|token| is_word(token)).cloned().collect();
    let mut answer = prompt.sentences.iter().take(ANSWERING_SENTENCES);
    if answer.any(|it| it.tokens.has(RESERVATIONS)) || first.has("?") {
        return None;
    }
    if let [choice] = words.past(CHOOSING)
        && let Some(option) = option_number(&choice.word)
    {
        return Some(option);
    }
    let is_only_mild =
        prompt.sentences.len() == 1 && !words.is_empty() && words.past(MILD).is_empty();
    // In Chinese a yes must fill its clause, since it also opens other words.
    let clause = first.split(|token| token.is(",")).next()?;
    let is_yes = words.past(MILD).starts(YES) || words.starts(YES);
    let is_alone = words.first()?.word.is_ascii() || clause.past(YES).past(MILD).is_empty();
    (is_only_mild || (is_yes && is_alone)).then_some(0)
}
