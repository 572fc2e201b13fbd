//! What stands around a rule's sentence: the words that it leans on, the leeway that it is given,
//! and the commands that the file tells the agent to run.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::passage::Passage;
use super::{Statement, literal};
use crate::lang::{Block, CODE, Pattern, Role, Sentence, Token};
use crate::rule::{Kind, Rule, Wording};
use crate::text::{Phrases, one_line};

const CONTEXT_CHARACTERS: usize = 120;
const POINTS_BACK: Phrases = Phrases("it|them|they|this|these|those|that|here|there");
const STANDS_ALONE: Phrases = Phrases("never|always|must|not|no|before|after|avoid|instead");
const LEEWAY: Phrases = Phrases(
    "where feasible|when feasible|if feasible|where possible|when possible|whenever possible|\
    wherever possible|if possible|where practical|when practical|unavoidable|last resort|\
    absolutely necessary|strictly necessary|truly necessary|good reason",
);
/// Near one of these, a command may be shown as what not to do.
const DISAPPROVING: Phrases = Phrases(
    "never|not|no|don't|dont|avoid|instead|rather|without|wrong|bad|incorrect|forbidden|\
    prohibited|banned|dangerous|destructive|deprecated|old|legacy|only|unless|ask|approval|\
    permission|❌|🚫|✗|⚠|禁止|不要|不得|错误",
);

/// What a reader needs in front of the sentence at `position` to understand it.
pub fn context(
    passages: &[Passage],
    index: usize,
    sentences: &[Sentence],
    position: usize,
) -> Option<String> {
    let (block, tokens) = (&passages[index].block, &sentences[position].tokens);
    let lacks_subject = tokens.literals().is_empty() || tokens.has(POINTS_BACK);
    let above = block.row.first().or(block.above.first()).map(|&above| &passages[above].block);
    let text = match (position.checked_sub(1), above) {
        (Some(earlier), _) if lacks_subject => &block.text[sentences[earlier].span.clone()],
        (_, Some(above)) if lacks_subject || !tokens.has(STANDS_ALONE) => &above.text,
        _ => return None,
    };
    Some(one_line(text, CONTEXT_CHARACTERS))
}

pub fn wording(rule: &Rule, statement: &Statement, next: Option<&Sentence>) -> Wording {
    let gives_leeway = |tokens: &[Token]| tokens.has(LEEWAY);
    if statement.role == Role::Comment || rule.text.trim_end_matches('.') == rule.canonical() {
        Wording::Exact
    } else if gives_leeway(statement.tokens) || next.is_some_and(|next| gives_leeway(&next.tokens))
    {
        Wording::Qualified
    } else {
        Wording::Loose
    }
}

/// A command that the file shows with approval, and the lines of the block that holds it.
pub struct Shown {
    command: String,
    lines: RangeInclusive<usize>,
}

/// The commands that are not shown as part of a ban, one on a line.
pub fn prescribed(shown: Vec<Shown>, rules: &[Rule]) -> String {
    let bans = rules
        .iter()
        .filter(|rule| matches!(rule.kind, Kind::NeverRun(_) | Kind::UseInstead { .. }));
    let banning: BTreeSet<_> = bans.map(|rule| rule.line).collect();
    let approved = shown.into_iter().filter(|it| banning.range(it.lines.clone()).next().is_none());
    approved.map(|it| it.command).collect::<Vec<_>>().join("\n")
}

pub fn shown_commands(blocks: &[Block]) -> Vec<Shown> {
    let disapproves = |text: &str| DISAPPROVING.found_in(&text.to_lowercase());
    let mut commands = Vec::new();
    for block in blocks.iter().filter(|block| block.role != Role::Comment) {
        let around = block.follows.iter().chain(block.above.first()).chain(&block.row);
        let is_shown_as_bad = || {
            disapproves(&block.text)
                || around.clone().any(|&other| disapproves(&blocks[other].text))
        };
        let shown: Vec<_> = match block.role {
            Role::Code => block.text.lines().flat_map(|line| line.split("&&")).collect(),
            Role::Cell => Vec::new(),
            _ => block.text.split(CODE).skip(1).step_by(2).collect(),
        };
        let shown = shown.into_iter().filter_map(|line| Some(line.split(" #").next()?.trim()));
        let mut shown =
            shown.filter(|line| line.contains(' ') && literal::command(line).is_some()).peekable();
        if shown.peek().is_some() && !is_shown_as_bad() {
            let first = block.follows.map_or(block, |lead_in| &blocks[lead_in]).line_at(0);
            let lines =
                first..=first.max(block.line_at(0) + block.text.lines().count().saturating_sub(1));
            commands.extend(
                shown.map(|command| Shown { command: command.into(), lines: lines.clone() }),
            );
        }
    }
    commands
}
