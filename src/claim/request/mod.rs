//! A prompt ► what it asks for. Wrongly assuming consent is worse than asking once more, so what is
//! not plainly an order asks for nothing.

mod hazards;
mod offer;
mod orders;
mod permission;
mod typed;
mod verbs;

pub use hazards::{ENVIRONMENTS, locally, typed_command};
pub use offer::read as offers;
use orders::Orders;
pub use permission::{ANY_NAME, Permission, Permissions, RequestedAction, SOME_TESTS, aimed};
pub use typed::own_words;

use super::message::{Message, Utterance, number};
use crate::lang::Pattern;
use crate::text::Phrases;

/// Words in a lead-in that mark its list as a description and not as orders, as in "Steps to
/// reproduce:".
const SCENARIOS: Phrases = Phrases(
    "test|tests|testing|verification|verify|scenario|reproduce|repro|example|flow|workflow|behavior|\
    behaviour|should|will|i|user|when|复现|流程",
);
/// A prompt of this length or more is taken for a plan. A plan's lists describe code, so they count
/// as orders only under a lead-in with one of the `INSTRUCTIONS`.
const PLAN_BYTES: usize = 3000;
/// Words in a lead-in that mark a list in a long plan as orders, as in "Git steps:".
const INSTRUCTIONS: Phrases =
    Phrases("git|commit|pr|steps|instructions|finally|finish|ship|done|files");
/// The words of slash commands that order git work, such as `/commit-push-pr`. The hook sees only a
/// slash command's name, and not the text that the command expands to.
const COMMAND_WORDS: Phrases = Phrases("commit|push|pr|create|open|merge|and|git|smart|quick");

/// Words with which a user says that an obstacle is gone, as in "I have logged in".
const GOING_ON: Phrases = Phrases(
    "again|retry|try|continue|go on|go ahead|done|fixed|ready|logged|login|signed|authenticated|token|\
    otp|code|key|password|credentials|再试|重试|继续|好了|登录|令牌|验证码",
);
/// With one of these anywhere in it, a prompt may be taking back an earlier order.
const CALLING_OFF: Phrases = Phrases(
    "no|not|dont|never|nevermind|stop|wait|hold|cancel|abort|skip|forget|leave|later|instead|myself|\
    manually|first|before|keep|need that|changed my|不|别|先|等|算了|取消|停|以后|自己",
);

/// What one prompt asks for.
#[derive(Debug, Default)]
pub struct Request {
    pub wanted: Permissions,
    /// The index of the offer that the prompt accepts, among the agent's [`offers`].
    pub takes: Option<usize>,
    /// The prompt tells the agent to try again what the previous one asked for.
    pub invites_retry: bool,
    /// The user says that CI passes, so the agent may repeat that claim.
    pub says_ci_passes: bool,
}

/// Reads what a prompt asks for. Returns `None` if the prompt holds only blocks that the client or
/// another agent wrote.
pub fn read(prompt: &str) -> Option<Request> {
    if !prompt.trim().is_empty() && typed::without_blocks(prompt).trim().is_empty() {
        return None;
    }
    let text = typed::own_words(&with_command_spelled(prompt.trim_start()));
    let (message, mut orders) = (Message::new(&text), Orders::default());
    let is_meant = |sentence: &&Utterance| match message.lead_in(sentence) {
        [] => true,
        lead_in => {
            !lead_in.has(SCENARIOS) && (text.len() < PLAN_BYTES || lead_in.has(INSTRUCTIONS))
        }
    };
    for sentence in message.sentences.iter().filter(is_meant) {
        orders.take_sentence(&sentence.tokens);
    }
    // "Yes, commit" does not take the rest of "commit and push?".
    let speaks_for_itself = orders.wanted.iter().any(|permission| permission.action.is_of_git());
    Some(Request {
        wanted: permission::completed(orders.wanted, &orders.refused),
        takes: offer::taken(&message).filter(|_| !speaks_for_itself),
        invites_retry: invites_retry(&message),
        says_ci_passes: super::actions::is_ci_said_to_pass(&message),
    })
}

/// Whether the prompt clears the way for an act that failed, and takes nothing back. A one-time
/// password on its own does too.
fn invites_retry(message: &Message) -> bool {
    let says = |phrases: Phrases| message.sentences.iter().any(|it| it.tokens.has(phrases));
    let is_only_code = match &message.sentences[..] {
        [only] => matches!(&only.tokens[..], [code] if number(code).is_some()),
        _ => false,
    };
    (says(GOING_ON) || is_only_code) && !says(CALLING_OFF)
}

/// Rewrites a leading slash command as an order. `/commit-push-pr` becomes "commit, push, pr",
/// while `/review-pr` orders nothing.
fn with_command_spelled(prompt: &str) -> String {
    let (command, rest) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    let Some(name) = command.strip_prefix('/').filter(|name| !name.contains(['/', '.'])) else {
        return prompt.to_owned();
    };
    let words: Vec<_> = name.rsplit(':').next().unwrap_or(name).split(['-', '_']).collect();
    let is_of_git = words.iter().all(|word| COMMAND_WORDS.found_in(word));
    let order = if is_of_git || words.len() == 1 { words.join(", ") } else { String::new() };
    format!("{order}.\n\n{rest}")
}
