//! Sentences that require a command: before committing, pushing or finishing, or after editing.

use std::ops::Range;

use super::english as en;
use super::objects::{self, language_globs};
use super::{Reading, Reason, Statement, literal, referent};
use crate::event::Action;
use crate::lang::Role;
use crate::lang::{Pattern, Token};
use crate::rule::{CommandPattern, Kind, Paths};
use crate::text::{Phrases, Words};

/// Pattern for an action, and the command that does it. An empty command is the end of the turn.
const ACTIONS: &[(&str, &str)] = &[
    (
        "commit|commits|committing|commiting|being committed|making a commit|creating a commit|\
        creating commits|checking in",
        "git commit",
    ),
    ("push|pushes|pushing", "git push"),
    ("pr|prs|pull request|pull requests|requesting review|requesting a review", "gh pr create"),
    (
        "finishing|finish|finished|completing|complete|completion|done|returning|finalizing|\
        concluding|ending|presenting final changes|handing off|hand off|handoff|handing back|\
        wrapping up|stopping",
        "",
    ),
];
/// May stand between "before" and the action, or after it.
const AROUND_ACTION: Phrases = Phrases(
    "you|are|each|every|any|a|an|the|your|new|git|all|opening|open|creating|create|submitting|\
    submit|raising|sending|filing|making|considering|declaring|marking|calling|claiming|\
    reporting|task|work|change|changes|code|it|as|is|anything|turn|on|this|repository|repo|to|\
    user",
);
const CHANGES: Phrases = Phrases(
    "changes|change|edits|edit|modifications|modification|editing|modifying|changing|modify|\
    touching|touch|writing|updating|update|make|making|made|modified|changed|edited",
);
const AROUND_CHANGES: Phrases = Phrases(
    "you|have|each|every|any|a|an|the|all|your|code|file|files|packages|anything|source|to|in|\
    under|or|and|,|/|set|series|of|adding|add|is|are|been",
);
/// What the command is said to be for may be anything, unless it holds one of these.
const NARROWS: Phrases = Phrases(
    "only|relevant|affected|appropriate|applicable|related|specific|individual|single|touched|\
    changed|modified|significant|major|large|substantial|non-trivial|final|frontend|backend|\
    client|server|ui|docs|documentation|e2e|integration|schema|migration|migrations|\
    dependencies|release|e.g|example|such as|like|not|never|no|skip|avoid|automatically|\
    automatic|hook|hooks|husky|ci runs|ci will|runs|executes|ask|inside|within|that package|\
    each package|manually|either|one of|minimum|each script|every script|each file|i|me|will|\
    stop|clean up|shut down|tear down",
);
const SCOPED_HEADINGS: Phrases = Phrases(
    "release|releases|releasing|publishing|deploy|deployment|deploying|adding|add|creating new|\
    new|updating|upgrading|frontend|backend|migration|migrations|database|schema|docs|\
    documentation|ios|android|mobile|web|ui|e2e|translations|i18n|dependencies|hooks|plugin|\
    plugins",
);
const GOING_ON: Phrases = Phrases(
    "run|use|these|this|the|following|command|commands|from|in|at|root|directory|repository|\
    repo|project|:",
);
/// A label of these words only sorts the checks below it.
const GROUP_LABELS: Phrases = Phrases(
    "tests|test|testing|lint|linting|format|formatting|build|type|types|checks|checking|\
    security|code|quality|and|&|required|mandatory|(|)|:",
);
const NEVER_ENDS: Words = Words("dev serve start watch --watch -w preview up storybook");
const NOT_A_DUTY: Words =
    Words("cd git gh echo export source cat ls rm cp mv mkdir grep rg sed curl open");
const MOST_COMMANDS: usize = 6;
/// A label such as "Pre-commit checks:" is no longer than this.
const LABEL_TOKENS: usize = 3;
/// A sentence such as "Make sure they pass" is shorter than this.
const REMINDER_TOKENS: usize = 8;
/// So many words after a program say what it is to do.
const SUBCOMMANDS: usize = 3;

pub enum Trigger {
    Before(Vec<CommandPattern>),
    After(Paths),
}

/// When the sentence wants something done, and the tokens that say so.
pub fn trigger(tokens: &[Token]) -> Option<(Trigger, Range<usize>)> {
    (0..tokens.len()).find_map(|at| {
        let rest = &tokens[at..];
        let (trigger, left) = if let Some(length) = rest.opening("before|prior to") {
            before(&rest[length..])?
        } else if at == 0
            && tokens.len() <= LABEL_TOKENS
            && let Some(length) = rest.opening("pre-commit checklist|pre-commit checks")
        {
            (Trigger::Before(vec![CommandPattern::parse("git commit")?]), &rest[length..])
        } else {
            after(&rest[rest.opening("after|when|whenever|if")?..], rest[0].is("after"))?
        };
        Some((trigger, at..tokens.len() - left.len()))
    })
}

fn before(mut rest: &[Token]) -> Option<(Trigger, &[Token])> {
    let (mut gated, mut at_end) = (Vec::new(), false);
    loop {
        let next = rest.past("running").past(AROUND_ACTION);
        let worded =
            ACTIONS.iter().find_map(|(words, command)| Some((next.opening(words)?, *command)));
        let literal = next.first().and_then(|token| token.literal.as_deref()).filter(|text| {
            literal::runnable(text).is_some() && (gated.is_empty() || text.starts_with("git "))
        });
        let Some((length, command)) = worded.or(literal.map(|text| (1, text))) else { break };
        at_end |= command.is_empty();
        gated.extend(CommandPattern::parse(command));
        rest = &next[length..];
        match rest.past(AROUND_ACTION).opening("or|and|/") {
            Some(_)
                if ACTIONS.iter().any(|(words, _)| {
                    rest.past(AROUND_ACTION)[1..].past(AROUND_ACTION).starts(words)
                }) =>
            {
                rest = &rest.past(AROUND_ACTION)[1..]
            }
            _ => break,
        }
    }
    // "Before committing changes to the parser" is narrower than every commit.
    let tail = rest.past("any|your|the|a|code|changes|change|work|task");
    if tail.starts("that|which|with|for|in|involving|touching|affecting|to the|to _")
        && !tail.starts("to the user|to the repo|to the repository|for review|in this")
    {
        return None;
    }
    match (gated.is_empty(), at_end) {
        (false, _) => Some((Trigger::Before(gated), rest)),
        (true, true) => Some((Trigger::After(Paths::default()), rest)),
        (true, false) => None,
    }
}

fn after(mut rest: &[Token], is_after: bool) -> Option<(Trigger, &[Token])> {
    let (mut files, mut changes, mut is_placed) = (Paths::default(), false, false);
    while let Some(token) = rest.first() {
        let is_next_clause = token.is(", and")
            && rest[1..]
                .past("or|and")
                .first()
                .and_then(|next| next.literal.as_deref())
                .is_none_or(|text| literal::paths(text, false).is_none());
        let paths = token
            .literal
            .as_deref()
            .and_then(|text| literal::paths(text, is_placed))
            .or_else(|| language_globs(&token.word));
        if let Some(paths) = paths {
            files.include.extend(paths);
        } else if rest.starts("make sure") || is_next_clause {
            break;
        } else if rest.starts(CHANGES) {
            changes = true;
        } else if !rest.starts(AROUND_CHANGES) {
            break;
        }
        is_placed = token.is("under in");
        rest = &rest[1..];
    }
    // A last "to" opens the purpose, unless a noun follows: "after changes to the parser".
    let is_whole = rest.is_empty()
        || rest.starts(
            ",|:|;|-|(|and|always|run|you|make sure|\
        ensure|verify|check|catch|confirm|validate|keep|please|before|so|be sure|format|fix|\
        regenerate|using|with|by running",
        )
        || rest
            .literals()
            .first()
            .is_some_and(|text| rest.starts("_") && literal::command(text).is_some());
    (changes && is_whole && (is_after || !files.include.is_empty()))
        .then_some((Trigger::After(files), rest))
}

pub fn read(statement: &Statement, reading: &mut Reading) {
    let clauses = statement.tokens.split(|token| token.is(";"));
    for (position, whole) in clauses.clone().enumerate() {
        let own = trigger(whole).map(|(_, span)| own_order(whole, span));
        let clause = own.unwrap_or(whole);
        let (trigger, words) = if let Some((trigger, span)) = own.and_then(trigger) {
            let words = [&clause[..span.start], &clause[span.end..]].concat();
            let said = [statement.row, statement.earlier].into_iter();
            let said = said.chain(clauses.clone().take(position)).collect::<Vec<_>>().concat();
            match referent::command(&said, &words) {
                Some(command) => (trigger, [&[Token::word("run")], command].concat()),
                None => (trigger, words),
            }
        } else if let Some(trigger) = lead_in(statement, clause).and_then(firm_trigger) {
            (trigger, clause.to_vec())
        } else {
            continue;
        };
        let is_exact = statement.role == Role::Comment;
        let mut required = named_commands(&words, is_exact);
        if required.is_empty()
            && words.has("pass|passes")
            && words.has("make sure|ensure")
            && statement.earlier.literals().len() <= 2
            && words.len() < REMINDER_TOKENS
            && statement.earlier.has("test|tests|test-suite")
            && words.has("tests|checks|they|it")
        {
            required = Vec::from_iter(named_commands(statement.earlier, false).pop());
        }
        if required.is_empty()
            && (clause.last().is_some_and(|last| last.is(":")) || statement.role == Role::Heading)
        {
            required = fenced_commands(statement.commands);
        }
        if required.is_empty() {
            continue;
        }
        // What comes after "to ensure" or a dash says what the command does, and binds nothing.
        let order = &words[..words
            .iter()
            .rposition(|token| token.literal.is_some() && !token.is_name)
            .and_then(|last| Some(last + words[last..].find("to|-|so|because|and")?.start))
            .unwrap_or(words.len())];
        let is_scoped = statement.nearest().iter().any(|(_, above)| above.has(SCOPED_HEADINGS))
            && !names_files(&trigger);
        let asks_to_run = order.has(
            "run|running|execute|pass|passes|always|must|ensure|\
            be sure|use|using|with|verify|validate|mandatory|required|:",
        ) || order.starts("_")
            || !statement.commands.is_empty();
        if !is_exact
            && (!words[order.len()..].starts("and")
                && words[order.len()..]
                    .has("if|when|unless|optional|optionally|as needed|only|once")
                || order.has(en::SOFTENERS)
                || order.has(NARROWS) && !is_reassurance(order)
                || order.has("for") && !order.has("for linting|for formatting|for type")
                || is_scoped
                || !asks_to_run)
        {
            reading.refusal = Some(Reason::Condition);
            continue;
        }
        let languages = order
            .windows(2)
            .filter(|pair| pair[1].is("code files file changes :"))
            .map(|pair| &pair[0]);
        let languages = languages
            .chain(statement.above.first().into_iter().flat_map(|(_, above)| above.iter()))
            .filter_map(|token| language_globs(&token.word));
        let mut when = Paths { include: languages.flatten().collect(), ..Paths::default() };
        if let Some((Trigger::After(files), _)) = self::trigger(&words) {
            when = files;
        }
        // A layout entry speaks of its own folder.
        let head = words.first().and_then(|token| token.literal.as_deref());
        when.include
            .extend(head.filter(|name| name.ends_with('/') && !name.contains(' ')).map(Into::into));
        for required in required {
            let kinds = match &trigger {
                Trigger::Before(gated) => gated
                    .iter()
                    .map(|gated| Kind::RunBefore {
                        required: required.clone(),
                        gated: gated.clone(),
                        when: when.clone(),
                    })
                    .collect(),
                Trigger::After(files) => vec![Kind::RunAfter {
                    required,
                    when: if files.is_everything() { when.clone() } else { files.clone() },
                }],
            };
            reading.rules.extend(kinds.into_iter().map(|kind| (kind, Action::Deny)));
        }
    }
}

/// The earlier sentence, lead-in or heading that may say when the clause is to be done.
fn lead_in<'a>(statement: &Statement<'a>, clause: &[Token]) -> Option<&'a [Token]> {
    // "Lint before committing. From the root:" goes on with the order of its first sentence.
    if let Some(previous) = statement.earlier.rsplit(|token| token.is(".")).nth(1) {
        let goes_on = clause.past(GOING_ON).is_empty() || previous.has("following commands");
        return (goes_on && !statement.commands.is_empty()).then_some(previous);
    }
    let is_entry = statement.role == Role::Item
        || (statement.role != Role::Cell && !statement.commands.is_empty());
    if !is_entry {
        return None;
    }
    let mut above = statement.above.iter().map(|(_, above)| *above);
    above.find(|above| !above.past(GROUP_LABELS).is_empty())
}

/// The trigger of a lead-in that neither softens nor narrows it.
fn firm_trigger(lead_in: &[Token]) -> Option<Trigger> {
    let (trigger, span) = trigger(lead_in)?;
    let is_soft =
        lead_in[..span.start].has(en::SOFTENERS) || lead_in[span.end..].has(en::SOFTENERS);
    (!is_soft && !lead_in.has(NARROWS)).then_some(trigger)
}

/// The order that holds the trigger, where a sentence lists several: "prefer tabs, run `a` before
/// pushing, and document the change".
fn own_order(clause: &[Token], span: Range<usize>) -> &[Token] {
    let commas = || objects::outside_brackets(clause).filter(|&at| clause[at].is(","));
    let opens = |&at: &usize| {
        at < span.start
            && clause[at + 1..].past("and|always").starts("run _")
            && clause.starts("prefer|keep|follow|write|add")
    };
    let closes = |&at: &usize| {
        at >= span.end
            && !clause[..span.start].literals().is_empty()
            && clause[at + 1..]
                .past("and")
                .starts("adding|document|include|update|attach|note|describe")
    };
    &clause
        [commas().find(opens).map_or(0, |at| at + 1)..commas().find(closes).unwrap_or(clause.len())]
}

fn names_files(trigger: &Trigger) -> bool {
    matches!(trigger, Trigger::After(files) if !files.is_everything())
}

/// "(not documentation changes)" and "with no errors" take nothing from the duty.
fn is_reassurance(order: &[Token]) -> bool {
    let outside: Vec<_> = objects::outside_brackets(order).map(|at| order[at].clone()).collect();
    (order.has("not documentation|no tail") && !outside.has(NARROWS))
        || order.has("no errors|no warnings")
}

/// Each entry must be run; the commands within an entry are alternatives.
fn named_commands(tokens: &[Token], is_exact: bool) -> Vec<Vec<CommandPattern>> {
    let mut required: Vec<Vec<CommandPattern>> = Vec::new();
    let outside: Vec<_> = objects::outside_brackets(tokens).collect();
    let mut is_listing = false;
    for (at, token) in tokens.iter().enumerate() {
        let Some(text) = &token.literal else { continue };
        let previous = |words: &str| at > 0 && tokens[at - 1].is(words);
        let is_alternative = previous("or /") && !required.is_empty();
        let is_ordered = previous("run running execute always must")
            || (is_listing && previous("and , then or"));
        // A literal in brackets or after the purpose explains the command before it.
        let explains = !required.is_empty()
            && !is_alternative
            && (!outside.contains(&at)
                || !(is_ordered || previous(": , and then with using via +")));
        let parse = |part: &str| {
            if is_exact || (is_ordered && part.trim().contains(' ')) {
                literal::runnable(part)
            } else {
                literal::command(part)
            }
        };
        let mut commands: Option<Vec<_>> = text.split("&&").map(parse).collect();
        // The denial must say where to run it.
        if let Some([first, command]) = commands.as_deref_mut()
            && first.words[0] == "cd"
        {
            text.clone_into(&mut command.text);
        }
        // A program's name in running prose is no order to run it bare.
        let is_mention = if token.is_name {
            !is_ordered
                || (tokens.literals().iter().any(|text| text.contains(' '))
                    && !(is_listing && previous("and , then or")))
        } else {
            let is_introduced = previous(": with using via")
                || (previous("(") && at > 1 && tokens[at - 2].is("pass tests"));
            let is_subject = at == 0 || tokens[at + 1..].starts("passes|pass|before|:");
            !(is_ordered || is_introduced || is_subject || text.contains([' ', '/']))
        };
        let commands =
            if explains || is_mention { Vec::new() } else { commands.unwrap_or_default() };
        is_listing = !commands.is_empty();
        for command in commands.into_iter().filter(|command| {
            is_exact
                || can_be_required(command)
                || (is_ordered && command.words[0] == "git" && command.words.len() == 2)
        }) {
            match required.last_mut() {
                Some(alternatives) if is_alternative => alternatives.push(command),
                _ => required.push(vec![command]),
            }
        }
    }
    required
}

fn can_be_required(command: &CommandPattern) -> bool {
    let has_blank = command.text.contains(['<', '[', '{', '$', '*'])
        || command.text.contains("path/to")
        || command.text.contains(" ...");
    let is_bare_runner = (command.words.len() == 1 || command.words[1..] == ["run"])
        && Words("npm pnpm yarn bun uv cargo go python npx docker node poetry dotnet")
            .has(&command.words[0]);
    let never_ends = command.words[1..]
        .iter()
        .take(SUBCOMMANDS)
        .any(|word| word.split(':').any(|part| NEVER_ENDS.has(part)))
        && !Words("gofmt goimports shfmt prettier").has(&command.words[0]);
    !has_blank && !is_bare_runner && !never_ends && !NOT_A_DUTY.has(&command.words[0])
}

/// The commands of a code block, unless its comments offer choices.
fn fenced_commands(lines: &[String]) -> Vec<Vec<CommandPattern>> {
    let comments: String = lines
        .iter()
        .filter_map(|line| line.split_once('#'))
        .map(|(_, comment)| comment.to_lowercase() + "\n")
        .collect();
    let commands = lines
        .iter()
        .flat_map(|line| line.split('#').next().unwrap_or_default().split("&&"))
        .map(str::trim)
        .filter(|command| !command.is_empty());
    let commands: Option<Vec<_>> = commands.map(literal::runnable).collect();
    let mut commands = commands.unwrap_or_default();
    commands.retain(|command| {
        can_be_required(command)
            && !command.words.iter().any(|word| {
                Words("install sync ci").has(word)
                    && command.words.len() == 2
                    && command.words[0] != "make"
            })
    });
    let offers_choice = Phrases(
        "or|if|optional|optionally|only|alternatively|alternative|\
        specific|single|when|for|e.g.|individual|individually|frontend|backend",
    )
    .found_in(&comments);
    if offers_choice || commands.len() > MOST_COMMANDS {
        Vec::new()
    } else {
        commands.into_iter().map(|command| vec![command]).collect()
    }
}
