//! Sentences that set a convention: for messages, for file length, and for where files go.

use super::english as en;
use super::objects::{self, language_globs};
use super::{Reading, Statement, literal};
use crate::event::Action;
use crate::lang::Role;
use crate::lang::{Pattern, Token};
use crate::rule::{Demand, Kind, Paths, Subject, TESTS};
use crate::text::Phrases;

const COMMITS: Phrases = Phrases("commit|commits|committing");
const PULL_REQUESTS: Phrases = Phrases("pr|prs|pull request|pull requests");
const CONVENTIONAL: Phrases = Phrases(
    "conventional commits|conventional commit|conventional-commit|conventional-commits|\
    semantic commit|semantic commits|conventional format|conventional prefixes|\
    conventional commit-style|conventional-style",
);
const ATTRIBUTION: Phrases = Phrases(
    "co-authored-by|co-authored|co-author|co-authors|coauthor|co-authorship|attribution|\
    attributions|generated with",
);
const AT_MOST: Phrases = Phrases(
    "under|below|exceed|exceeding|max|maximum|at most|less than|fewer than|no more than|\
    more than|longer than|limit|limited to|within|over|<|or less|or fewer",
);
const NEGATIVE: Phrases = Phrases("never|not|no|avoid|without|omit|❌");

/// How many tokens "when" looks ahead, and a negation reaches.
const WHEN_REACH: usize = 4;
const NEGATION_REACH: usize = 10;
/// A number outside this range is no limit on the length of a subject.
const SUBJECT_LIMITS: std::ops::RangeInclusive<usize> = 30..=120;

pub fn read(statement: &Statement, reading: &mut Reading) {
    for clause in statement.tokens.split(|token| token.is(";")) {
        let action = if clause.has("unless") && clause.has(en::PERMISSION) {
            Action::Ask
        } else {
            Action::Deny
        };
        let clause = without_details(clause);
        let firm = match clause.find("unless") {
            Some(found) if action == Action::Ask => &clause[..found.start],
            _ => &clause[..],
        };
        let outside: Vec<_> = objects::outside_brackets(firm).map(|at| firm[at].clone()).collect();
        let everyday = firm.find("when").is_some_and(|found| {
            firm[found.end..]
                .iter()
                .take(WHEN_REACH)
                .any(|token| token.is("commit commits committing commiting"))
        });
        let widens = outside.has(NEGATIVE) && outside.has("or similar");
        if (outside.has(en::SOFTENERS) && !everyday && !widens)
            || firm.has("preferred|optional|recommended|~|ideally") && !firm.has("optional scope")
        {
            continue;
        }
        let kinds = messages(statement, firm)
            .into_iter()
            .chain(max_lines(firm))
            .chain(save_to(firm, statement.role == Role::Comment));
        reading.rules.extend(kinds.map(|kind| (kind, action)));
    }
}

/// What follows "Conventional Commits" with examples, types or scopes takes nothing from the order.
fn without_details(clause: &[Token]) -> &[Token] {
    let Some(name) = clause.find(CONVENTIONAL) else { return clause };
    let rest = &clause[name.end..];
    let details =
        rest.find(": _|with scope|with scopes|with a scope|, for example|, e.g|as already|, where");
    &clause[..details.map_or(clause.len(), |found| name.end + found.start)]
}

fn messages(statement: &Statement, tokens: &[Token]) -> Vec<Kind> {
    let context = [statement.tokens, statement.earlier]
        .into_iter()
        .chain(statement.nearest().iter().map(|(_, above)| *above));
    let is_about = |tokens: &[Token]| tokens.has(COMMITS) || tokens.has(PULL_REQUESTS);
    let topic =
        std::iter::once(tokens).chain(context).find(|tokens| is_about(tokens)).unwrap_or_default();
    let subjects = |commits: bool, pull_requests: bool| {
        [commits.then_some(Subject::Commit), pull_requests.then_some(Subject::PullRequest)]
    };
    let mut demands = Vec::new();
    let mut demand = |demand: Demand, subjects: [Option<Subject>; 2]| {
        demands.extend(
            subjects.into_iter().flatten().map(|of| Kind::Message { demand: demand.clone(), of }),
        )
    };
    let named = subjects(topic.has(COMMITS), topic.has(PULL_REQUESTS));
    let is_negative = |end: usize| {
        tokens[end.saturating_sub(NEGATION_REACH)..end]
            .rsplit(|token| token.is("must always"))
            .next()
            .is_some_and(|near| near.has(NEGATIVE))
    };
    let titles = tokens.has(PULL_REQUESTS) && tokens.has("title|titles");

    let shape = tokens
        .literals()
        .iter()
        .any(|text| text.replace(['<', '>'], "").starts_with("type(scope):"))
        && tokens.has("must|follow|use|format");
    if let Some(found) = tokens.find(CONVENTIONAL).or(shape.then_some(0..0))
        && !objects::outside_brackets(tokens).any(|at| tokens[at].is("or"))
        && !tokens.has("not|no|never|mix|mixed|some|history|recent|many")
        && statement.role != Role::Heading
    {
        let others = [&tokens[..found.start], &tokens[found.end..]].concat();
        let is_order = others.has(
            "use|uses|using|follow|follows|following|must|should|always|\
            required|enforced|enforces|adhere|write|conform|format|prefix|:",
        ) || found.start == 0;
        let is_about_pull_requests =
            titles || (others.starts(PULL_REQUESTS) && !others.has(COMMITS));
        if is_order
            && (!found.is_empty() || is_about(topic))
            && (others.has("must|use|follow")
                || !others.has("changelog|versioning|release|releases|see|determine|generates"))
        {
            demand(
                Demand::Conventional,
                subjects(!is_about_pull_requests || others.has(COMMITS), is_about_pull_requests),
            );
        }
    }
    let credit = |token: &Token| {
        token.literal.as_deref().is_some_and(|text| {
            Phrases("co-authored-by|generated with").found_in(&text.to_lowercase())
        })
    };
    let literal_ban =
        tokens.find("put _|include _|add _|mention _|write _|use _").filter(|found| {
            is_negative(found.start)
                && tokens[found.end..].past("_|or|,|trailers|trailer|lines|line").starts("in|to")
                && tokens.has("messages|message|descriptions|titles")
        });
    if is_about(tokens)
        && let Some(found) = literal_ban
    {
        tokens[found.start..]
            .split(|token| token.is("in to"))
            .next()
            .unwrap_or_default()
            .literals()
            .into_iter()
            .for_each(|text| demand(Demand::Without(text.to_owned()), named));
    } else if tokens
        .find(ATTRIBUTION)
        .map(|found| found.start)
        .or(tokens.iter().position(credit))
        .is_some_and(|at| is_negative(at) && !tokens.has("remove|forget|strip|license|copyright"))
    {
        demand(
            Demand::NoAttribution,
            if is_about(topic) {
                named
            } else {
                subjects(!tokens.has("attribution|attributions") || tokens.has("ai|claude"), false)
            },
        );
    }
    if tokens.find("emoji|emojis").is_some_and(|found| is_negative(found.start))
        && is_about(topic)
        && (is_about(tokens) || !tokens.has("in"))
    {
        demand(Demand::NoEmoji, named);
    }
    if tokens
        .has("single-line commit messages|one-line commit messages|single line commit messages")
        && !tokens.has(NEGATIVE)
    {
        demand(Demand::OneLine, subjects(true, false));
    }
    let is_subject = (tokens
        .has("subject|subjects|first line|summary|title|titles|header|headline")
        || (tokens.has("commit message|commit messages") && !tokens.has("line|lines")))
        && !tokens.has("body|wrap");
    if let Some(limit) = limit(tokens, "characters|chars|character|char")
        .filter(|limit| is_subject && SUBJECT_LIMITS.contains(limit))
    {
        demand(
            Demand::SubjectAtMost(limit),
            subjects(topic.has(COMMITS) && (!titles || tokens.has(COMMITS)), titles),
        );
    }
    demands
}

/// The one number in front of the unit, if the sentence makes it an upper stated.
fn limit(tokens: &[Token], units: &str) -> Option<usize> {
    let mut numbers = (0..tokens.len()).filter(|&at| {
        tokens[at + 1..].starts(units) && !tokens[..at].last().is_some_and(|token| token.is(", -"))
    });
    let (Some(number), None, true) = (numbers.next(), numbers.next(), tokens.has(AT_MOST)) else {
        return None;
    };
    tokens[number].word.trim_start_matches('=').parse().ok()
}

fn max_lines(tokens: &[Token]) -> Option<Kind> {
    let limit = limit(tokens, "lines|loc").filter(|limit| *limit >= 10)?;
    let subject = objects::clause(
        tokens.rsplit(|token| token.is(":")).find(|part| part.has("file|files|_"))?,
    );
    let known = format!(
        "keep|all|each|every|any|a|no|the|source|code|non-test|individual|file|files|size|\
        length|must|should|always|never|not|do not|be|stay|remain|kept|create|write|have|of|is|\
        to|per|in|lines|loc|small|and|focused|hard|or|tests|except|{AT_MOST}"
    );
    let mut files = Paths {
        except: subject
            .has("non-test|except tests")
            .then(|| TESTS.to_owned())
            .into_iter()
            .collect(),
        ..Paths::default()
    };
    for (at, token) in subject.iter().enumerate().take_while(|(_, token)| !token.is("(")) {
        let paths = token
            .literal
            .as_deref()
            .and_then(|text| literal::paths(text, false))
            .or_else(|| language_globs(&token.word));
        let is_known = subject[at..].starts(&known)
            || token.is("not than most more")
            || token.word.parse::<usize>().is_ok();
        files.include.extend(if is_known { Vec::new() } else { paths? });
    }
    Some(Kind::MaxLines { limit, files })
}

fn save_to(tokens: &[Token], is_exact: bool) -> Option<Kind> {
    let clause = objects::clause(tokens.rsplit(|token| token.is(":")).next()?);
    let place = clause.find("to _|in _|under _|into _|to the _|in the _|under the _|inside _")?;
    let (what, places) = (&clause[..place.start], &clause[place.end - 1..]);
    let is_order = what.past("always|you|must|please").starts("save|put|place|store|create")
        || what.has("always|must|all new")
            && what.has("saved|placed|stored|go|live|belong|located|be|place|keep|write");
    let folders: Option<Vec<_>> = places
        .literals()
        .into_iter()
        .map(|text| {
            let is_file = text.rsplit('/').next().unwrap_or_default().contains('.');
            if is_file { None } else { literal::paths(text, true) }
        })
        .collect();
    let is_plain = places.past(&format!("_|or|{}", en::FILLERS)).is_empty() && !what.has(NEGATIVE);
    let grammar = "always|you|must|please|save|put|place|store|keep|create|write|saved|placed|\
        stored|go|live|belong|located|be|all|new|files|or|the";
    let named: Vec<_> = what
        .literals()
        .into_iter()
        .filter_map(|text| literal::paths(text, is_exact))
        .flatten()
        .filter(|pattern| pattern.contains('*'))
        .collect();
    let include = match what.past(grammar) {
        kind if kind.starts("tests|test files") && kind[1..].past(grammar).is_empty() => {
            vec![TESTS.to_owned()]
        }
        kind if kind.starts("markdown files") && kind[1..].past(grammar).is_empty() => {
            vec!["*.md".to_owned()]
        }
        kind if kind.past(&format!("{grammar}|_")).is_empty() || kind.has("( _ )") => named,
        _ => return None,
    };
    let folders = folders?.concat();
    (is_order && is_plain && !include.is_empty())
        .then(|| Kind::SaveTo { files: Paths { include, ..Paths::default() }, folders })
}
