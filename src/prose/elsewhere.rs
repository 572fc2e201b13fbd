//! What the rest of a file does to a rule that was read from loose prose.
//!
//! People state a rule in one place, and its exception or its way out in another.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::ban::Order;
use super::clause::{Reason, Unread};
use super::english::{self as en, Verb};
use super::literal::{self, language_globs};
use super::modifier::NOT_PRODUCTION;
use super::{Quoted, message, objects, vocabulary};
use crate::event::Action;
use crate::lang::{Pattern, Token};
use crate::rule::{CommandPattern, Content, Demand, Kind, Rule, Subject, Wanted};
use crate::text::Phrases;

/// Only the first so many statements that hold a name are read.
const MOST_MENTIONS: usize = 32;
/// A remark on a rule stands within so many statements of it.
const REACH: usize = 3;
/// An earlier step, with its own list, stands within so many.
const LOOK_BACK: usize = 12;
/// "Exceptions:" is left out, as it is more often about how errors are raised.
const EXCEPTION_LABELS: Phrases =
    Phrases("exception :|the only exception|the one exception|the exception is");
const ALTERNATIVES: Phrases = Phrases("alternative :|alternatively|or run|or just|or simply");
const EXPECTED_FAILURES: Phrases =
    Phrases("may fail|might fail|will fail with|expected to fail|will report an error");
const TELLING: Phrases = Phrases("note|mention|document|explain|state|describe|call out");
const REPORTS: Phrases = Phrases("pr|pull request|description|summary|environment");
const FAILURES: Phrases = Phrases(
    "fail|fails|failure|failures|failing|any issues|can not run|can not be run|could not run",
);
const SKIPS: Phrases = Phrases("skip|skips|skipped");

enum Change {
    /// These words say otherwise.
    Withdraw(Unread),
    Soften(Action),
    /// These words spare these paths. A rule that bans no files is withdrawn by them.
    Spare(Vec<String>, Unread),
    LetFail,
    AlsoMetBy(CommandPattern),
    KeepTo(Vec<String>),
}

const READERS: [fn(&File, &Rule) -> Option<Change>; 8] = [
    other_mention,
    afterthought,
    other_format,
    softer_word,
    way_out,
    expected_failure,
    equal_command,
    language,
];

#[derive(Default)]
pub struct File<'a> {
    /// By their first lines, without the comments in a code block.
    statements: BTreeMap<usize, &'a Quoted>,
    /// For each literal, the parts of statements that hold it.
    mentions: HashMap<&'a str, Vec<(&'a Quoted, &'a [Token])>>,
    /// For a command in a code block, the one that is offered after "# or".
    equals: HashMap<&'a str, &'a str>,
    /// The commands that are said to fail.
    failing: HashSet<&'a str>,
    /// A part that lets the agent go on if it tells of a failed or skipped check.
    excuse: Option<&'a [Token]>,
    /// A part that shows a commit message which is no Conventional Commit.
    plain_commit: Option<&'a [Token]>,
}

impl<'a> File<'a> {
    pub fn new(statements: &'a BTreeMap<usize, Quoted>) -> Self {
        let mut file = Self::default();
        for (line, statement) in statements {
            let last = file.statements.values().next_back();
            if last.is_none_or(|last| last.quote.code.is_empty() || last.lines.end() < line) {
                file.statements.insert(*line, statement);
            }
            file.read_commands(statement);
        }
        for statement in statements.values().filter(|it| it.tokens.len() <= vocabulary::LONGEST) {
            for part in statement.tokens.split(|token| token.is(";")) {
                for name in part.literals() {
                    file.mentions.entry(bare(name)).or_default().push((statement, part));
                }
                file.excuse = file.excuse.or(is_excuse(part).then_some(part));
                if message::shows_plain_commit(part) {
                    file.plain_commit = Some(part);
                }
            }
        }
        file
    }

    /// `statement` is the last one so far.
    fn read_commands(&mut self, statement: &'a Quoted) {
        for lines in statement.quote.code.windows(3).filter(|it| it[1].eq_ignore_ascii_case("# or"))
        {
            self.equals.insert(&lines[0], &lines[2]);
        }
        if statement.tokens.has(EXPECTED_FAILURES) {
            let near = self.statements.values().rev().take(REACH);
            for it in near.filter(|it| it.above == statement.above) {
                self.failing
                    .extend(it.quote.code.iter().map(String::as_str).chain(it.tokens.literals()));
            }
        }
    }

    /// Gives the rule as the whole file means it, or why it is not enforced.
    pub fn amend(&self, mut rule: Rule) -> Result<Rule, Unread> {
        let changes: Vec<_> = READERS.iter().filter_map(|read| read(self, &rule)).collect();
        for change in changes {
            change.apply(&mut rule)?;
        }
        Ok(Rule { id: rule.directive().id(), ..rule })
    }

    fn statement_of(&self, rule: &Rule) -> Option<&'a Quoted> {
        self.statements.range(..=rule.line).next_back().map(|(_, statement)| *statement)
    }

    /// The next few statements, as far as they stand under the same lead-in or heading.
    fn after(&self, rule: &Rule) -> impl Iterator<Item = &'a Quoted> {
        let own = self.statement_of(rule);
        let next = self.statements.range(rule.line + 1..).map(|(_, statement)| *statement);
        next.take(REACH).take_while(move |it| own.is_some_and(|own| own.above == it.above))
    }

    /// The earlier ones under the same lead-in or heading, nearest first.
    fn before(&self, rule: &Rule) -> impl Iterator<Item = &'a Quoted> {
        let own = self.statement_of(rule);
        let earlier = self.statements.range(..=rule.line).rev().skip(1).map(|(_, it)| *it);
        earlier.take(LOOK_BACK).filter(move |it| own.is_some_and(|own| own.above == it.above))
    }
}

impl Change {
    fn apply(self, rule: &mut Rule) -> Result<(), Unread> {
        match (self, &mut rule.kind) {
            (Self::Soften(action), _) => rule.action = rule.action.min(action),
            (
                Self::Spare(paths, _),
                Kind::NeverWrite { files, .. }
                | Kind::NeverCommit(files)
                | Kind::NeverEdit(files)
                | Kind::NeverRead(files)
                | Kind::NeverCreate(files)
                | Kind::Secrets(files),
            ) => files.except.extend(paths),
            (Self::Withdraw(words) | Self::Spare(_, words), _) => return Err(words),
            (
                change,
                Kind::RunBefore { required, when, .. } | Kind::RunAfter { required, when },
            ) => match (change, &mut required.wanted) {
                (Self::LetFail, _) => required.may_fail = true,
                (Self::AlsoMetBy(other), Wanted::AnyOf(commands)) => commands.push(other),
                (Self::KeepTo(files), _) if when.is_everything() => when.include = files,
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }
}

/// `vendor/` and `vendor`, or `unwrap()` and `.unwrap`, are one name.
fn bare(name: &str) -> &str {
    name.trim_end_matches(['/', '(', ')']).trim_start_matches(['.', '/'])
}

fn withdrawn_by(words: &[Token]) -> Change {
    Change::Withdraw(Reason::Elsewhere.at(words))
}

fn is_duty(rule: &Rule) -> bool {
    matches!(rule.kind, Kind::RunBefore { .. } | Kind::RunAfter { .. })
}

fn is_excuse(part: &[Token]) -> bool {
    ((part.has(FAILURES) && part.has("if|when|or|any")) || part.has(SKIPS))
        && part.has(TELLING)
        && part.has(REPORTS)
        && !part.has("never|do not|must not")
}

/// Another statement bans the same name with an exception, or tells the agent to use it.
fn other_mention(file: &File, rule: &Rule) -> Option<Change> {
    // A ban on reading a file says nothing of committing it, so for files the verb must agree.
    let (name, verb) = match &rule.kind {
        Kind::NeverRun(banned) | Kind::UseInstead { banned, .. } => (&banned.text, None),
        Kind::NeverEdit(files) => (files.include.first()?, Some(Verb::Edit)),
        Kind::NeverCommit(files) => (files.include.first()?, Some(Verb::Commit)),
        Kind::NeverWrite { content: Content::Snippet(name) | Content::Import(name), files }
            if files.is_everything() =>
        {
            (name, None)
        }
        _ => return None,
    };
    let is_code = matches!(rule.kind, Kind::NeverWrite { .. });
    let is_it = |tokens: &[Token]| tokens.literals().iter().any(|it| bare(it) == bare(name));
    let mentions = file.mentions.get(bare(name))?.iter().take(MOST_MENTIONS);
    mentions.filter(|(other, _)| !other.lines.contains(&rule.line)).find_map(|(other, part)| {
        let exception = part.find("except|unless").or(part.find(en::LEEWAY));
        let (said, exception) = part.split_at(exception.map_or(part.len(), |found| found.start));
        let ban = said.find(en::NEGATIONS).map_or(&[][..], |found| &said[found.end..]);
        let is_banned = is_it(objects::clause(ban))
            && verb.is_none_or(|verb| Order::new(&[], ban, rule.action).verbs.contains(&verb));
        let is_ordered = !other.tokens.has(en::NEGATIVE)
            && !other.tokens.has(en::CONTRASTS)
            && said.places("use _|wrap in _|wrap with _").any(|found| is_it(&said[found]));
        let is_allowed = said.places(en::ALLOWANCES).any(|found| {
            is_it(said[..found.start].rsplit(|token| token.is(", ( : -")).next().unwrap_or(said))
        });
        if is_banned && exception.has(en::PERMISSION) {
            Some(Change::Soften(Action::Ask))
        } else if is_banned && exception.has(en::LEEWAY) {
            Some(Change::Soften(Action::Warn))
        } else if (is_banned && !exception.is_empty()) || (is_code && (is_ordered || is_allowed)) {
            Some(withdrawn_by(part))
        } else {
            let is_narrower = is_code && part.has(en::PRODUCTION) && !part.has(en::TEST_FILES);
            is_narrower.then(|| {
                Change::Spare(NOT_PRODUCTION.map(Into::into).into(), Reason::Elsewhere.at(part))
            })
        }
    })
}

/// The next statement opens with "Exception:", or offers another way to meet a duty.
fn afterthought(file: &File, rule: &Rule) -> Option<Change> {
    let next = &file.after(rule).next()?.tokens;
    let mut sentences = next.split(|token| token.is(";"));
    if is_duty(rule) && sentences.any(|it| it.starts(ALTERNATIVES)) {
        return Some(withdrawn_by(next));
    }
    let exception = &next[next.opening(EXCEPTION_LABELS)?..];
    let paths = exception.literals().into_iter().filter_map(|it| literal::paths(it, false));
    let paths: Vec<_> = paths.flatten().collect();
    Some(if exception.has(en::PERMISSION) {
        Change::Soften(Action::Ask)
    } else if !paths.is_empty() {
        Change::Spare(paths, Reason::Elsewhere.at(next))
    } else {
        withdrawn_by(next)
    })
}

fn other_format(file: &File, rule: &Rule) -> Option<Change> {
    let conventional = Kind::Message { demand: Demand::Conventional, of: Subject::Commit };
    file.plain_commit.filter(|_| rule.kind == conventional).map(withdrawn_by)
}

/// In a list that says "never" too, "avoid" was chosen as the softer word.
fn softer_word(file: &File, rule: &Rule) -> Option<Change> {
    let own = &file.statement_of(rule)?.tokens;
    let is_soft = own.starts("avoid") && !own.has("never|do not|must|always");
    let mut beside = file.before(rule).chain(file.after(rule));
    (is_soft && beside.any(|it| it.tokens.starts("never"))).then_some(Change::Soften(Action::Warn))
}

/// "If the tests fail, say so in the pull request."
fn way_out(file: &File, rule: &Rule) -> Option<Change> {
    let excuse = file.excuse.filter(|_| is_duty(rule))?;
    Some(if excuse.has(SKIPS) { Change::Soften(Action::Warn) } else { Change::LetFail })
}

fn expected_failure(file: &File, rule: &Rule) -> Option<Change> {
    let mut required = rule.kind.required().iter();
    required.any(|it| file.failing.contains(it.text.as_str())).then_some(Change::LetFail)
}

fn equal_command(file: &File, rule: &Rule) -> Option<Change> {
    let [required] = rule.kind.required() else { return None };
    literal::command(file.equals.get(required.text.as_str())?).map(Change::AlsoMetBy)
}

/// "After making changes" goes on from an earlier step, such as "before making Go changes".
fn language(file: &File, rule: &Rule) -> Option<Change> {
    let mut pairs = file.before(rule).next()?.tokens.windows(2);
    pairs
        .find_map(|it| language_globs(&it[0].word).filter(|_| it[1].is("changes")))
        .map(Change::KeepTo)
}
