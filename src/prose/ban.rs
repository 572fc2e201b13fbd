//! Sentences that forbid: finding the negation, its verbs and what they apply to.

use super::english::{self as en, Verb};
use super::objects::{self, Item, Objects};
use super::targets::{self, Ban};
use super::{Reading, Reason, Statement, literal, referent};
use crate::event::Action;
use crate::lang::Role;
use crate::lang::{Pattern, Token};
use crate::rule::{CommandPattern, Kind};

/// Within so many tokens, a comma continues a list, and a negation holds.
const LIST_REACH: usize = 2;
const NEGATION_REACH: usize = 3;

pub fn read(statement: &Statement, reading: &mut Reading) {
    let tokens = statement.tokens;
    let mut at = 0;
    let mut negated = false;
    while at < tokens.len() {
        let (before, rest) = tokens.split_at(at);
        let is_mere_mark = rest.starts("❌") && rest.has("never|do not|no|avoid");
        let length = if !is_mere_mark && let Some(length) = rest.opening(en::NEGATIONS) {
            negated = true;
            negative(statement, before, &rest[..length], &rest[length..], reading);
            length
        } else if !negated && let Some(length) = rest.opening(en::ASK_FIRST) {
            forbid(statement, before, verbs(&rest[length..]), true, reading);
            length
        } else if let Some(length) = rest.opening(en::CONTRASTS)
            && !negated
            && offers_choice(before, rest)
        {
            // In "use `a` (not `b`), `c` (not `d`)" each bracket belongs to the name before it.
            let own = match before {
                [.., last, name, bracket]
                    if bracket.is("(") && last.is(", and") && before.has(")") =>
                {
                    &[Token::word("use"), name.clone()]
                }
                _ => before,
            };
            forbid(statement, own, (vec![Verb::Use], verbs(&rest[length..]).1), false, reading);
            length
        } else if let Some(length) = rest
            .opening(en::PREDICATES)
            .or(rest.opening(en::READ_ONLY))
            .filter(|&length| !rest[length..].starts("to"))
        {
            let (named, subject) = verbs(own_clause(before).past("the"));
            let implied = if rest.starts(en::READ_ONLY) { Verb::Edit } else { Verb::Use };
            let sentence = [subject, &rest[length..]].concat();
            forbid(
                statement,
                &before[..before.len() - own_clause(before).len()],
                (if named.is_empty() { vec![implied] } else { named }, &sentence),
                false,
                reading,
            );
            length
        } else {
            1
        };
        at += length;
    }
    if !negated && reading.rules.is_empty() {
        governed(statement, reading);
        exclusive(statement, reading);
    }
}

/// The part of `before` since the last label, dash or bracket.
fn own_clause(before: &[Token]) -> &[Token] {
    before.rsplit(|token| token.is(": ; - (")).next().unwrap_or(before)
}

/// The verbs at the front, as in "edit, move or delete", and what follows them.
fn verbs(tokens: &[Token]) -> (Vec<Verb>, &[Token]) {
    let (mut verbs, mut rest) = (Vec::new(), tokens.past(en::ADVERBS));
    let mut next = rest;
    while let Some((length, verb)) = en::VERBS
        .iter()
        .filter_map(|(verb, phrases)| Some((next.opening(phrases)?, *verb)))
        .max_by_key(|(length, _)| *length)
    {
        verbs.push(verb);
        rest = &next[length..];
        let Some(joint) = rest.opening(", or|, and|,|or|and|/|nor") else { break };
        next = rest[joint..].past("manually|directly|otherwise");
        // "Do not edit, run `make` instead" lists no second verb.
        if rest[..joint].past(",").is_empty()
            && !next.iter().skip(1).take(LIST_REACH).any(|token| token.is(", or"))
        {
            break;
        }
    }
    (verbs, rest)
}

fn negative(
    statement: &Statement,
    before: &[Token],
    negation: &[Token],
    after: &[Token],
    reading: &mut Reading,
) {
    // In "no log statements" the word after "no" is a noun.
    let is_noun = negation.starts("no")
        && !after
            .starts("direct|force|force-push|manual|editing|committing|pushing|edits|using|use of");
    let (mut verbs, rest) = if is_noun { (Vec::new(), after.past(":")) } else { verbs(after) };
    if after.past("ever").starts("be") {
        // Passive: the subject is the object.
        let subject = own_clause(before).past("note|notice");
        let subject = &subject[..subject
            .find("is|are|and should|and must|which")
            .map_or(subject.len(), |found| found.start)];
        return forbid(
            statement,
            &before[..before.len() - own_clause(before).len()],
            (verbs, &[subject, rest].concat()),
            false,
            reading,
        );
    }
    let opens_clause = own_clause(before).past(en::SUBJECTS).is_empty();
    let follows_comma = before.last().is_some_and(|token| token.is(", and but so"))
        || own_clause(before)
            .rsplit(|token| token.is(", and so"))
            .next()
            .is_some_and(|own| own.past(en::SUBJECTS).is_empty());
    let scope_first = rest.is_empty() || !after.starts("in");
    if !(opens_clause || follows_comma) {
        // "`app/` never imports…" describes; "Handlers must not…" binds something we cannot see.
        return;
    }
    if !scope_first {
        return in_place_then_verb(statement, before, after, reading);
    }
    if verbs.is_empty() {
        let continues_list = own_clause(before).starts("no|never")
            && before.last().is_some_and(|token| token.is(","));
        let describes = negation.starts("no")
            && (!(opens_clause || continues_list)
                || rest.has(
                    "is|\
            are|exists|exist|needed|required|necessary|yet|available|configured|found|present|\
            here|support",
                ));
        let is_wordplay =
            rest.first().is_some_and(|token| token.is_name) && remedies(before).is_empty();
        if describes
            || is_wordplay
            || negation.starts("do not|must not|should not|may not|shall not") && !rest.starts("_")
        {
            return;
        }
        verbs.push(Verb::Use);
    }
    let ask = after[..after.len() - rest.len()].has(en::UNPROMPTED)
        || objects::clause(rest).has(en::UNPROMPTED);
    forbid(statement, before, (verbs, rest), ask, reading);
}

/// Chinese puts the place first: "never in `src/` use `any`".
fn in_place_then_verb(
    statement: &Statement,
    before: &[Token],
    after: &[Token],
    reading: &mut Reading,
) {
    if let Some(at) = (1..after.len().min(6)).find(|&at| !verbs(&after[at..]).0.is_empty()) {
        let (verbs, rest) = verbs(&after[at..]);
        let clause = objects::clause(rest);
        let (what, exception) = clause
            .split_at(clause.find(", unless|unless").map_or(clause.len(), |found| found.start));
        forbid(
            statement,
            before,
            (verbs, &[what, &after[..at], exception].concat()),
            false,
            reading,
        );
    }
}

fn forbid(
    statement: &Statement,
    before: &[Token],
    (verbs, rest): (Vec<Verb>, &[Token]),
    ask: bool,
    reading: &mut Reading,
) {
    // "Never X or Y" with a second verb is two bans that share the exception.
    let clause = objects::clause(rest);
    let is_joint = |&at: &usize| {
        at > 0
            && clause[at].is("or nor")
            && !clause.get(at + 1).is_some_and(|next| next.word.ends_with("ed"))
            && !self::verbs(&clause[at + 1..]).0.is_empty()
    };
    let second = objects::outside_brackets(clause).find(is_joint);
    let mut objects = objects::parse(&rest[..second.unwrap_or(rest.len())]);
    if let Some(at) = second {
        let shared = objects::parse(&rest[at..]);
        objects.ask |= shared.ask;
        objects.refusal = objects.refusal.or(shared.refusal);
        forbid(statement, before, self::verbs(&rest[at + 1..]), ask, reading);
    }
    let opening = before.split(|token| token.is(";")).next_back().unwrap_or(before);
    let opening = opening
        .split(|token| token.is(":"))
        .find(|part| part.starts(en::CONDITIONS) || part.starts("unless"))
        .unwrap_or_default();
    let condition = opening.split(|token| token.is(",")).next().unwrap_or_default();
    let asks_first = condition.starts("unless") && condition.has(en::PERMISSION);
    let is_conditional = !asks_first
        && (!english_holds(condition)
            || before.has("if|otherwise|then|in that case|in this case")
            || statement.earlier.starts("if"));
    if is_conditional
        && objects.ending.is_empty()
        && condition.starts("in")
        && verbs.iter().all(|verb| matches!(verb, Verb::Use | Verb::Write))
    {
        objects.ending = condition;
    } else if is_conditional {
        objects.refusal = Some(Reason::Condition);
    }

    let referent = referent::paths(statement, before, rest);
    let is_layout = statement
        .row
        .first()
        .or(statement.earlier.first())
        .or(before.first())
        .is_some_and(|first| first.literal.is_some());
    let points_back = objects.items.iter().all(Item::is_empty)
        && !rest.has("following")
        && !statement.tokens.last().is_some_and(|last| last.is(":") && before.is_empty());
    let points_back = points_back
        && !referent.is_empty()
        && verbs.iter().any(|verb| matches!(verb, Verb::Edit | Verb::Read | Verb::Commit))
        && !rest.starts("code|anything unless|automatically");
    if points_back {
        objects.items = referent
            .iter()
            .map(|token| Item { tokens: std::slice::from_ref(token), examples: Vec::new() })
            .collect();
    }
    let everything = [before, &[Token::mark(';')], &rest[clause.len()..]].concat();
    let ban = Ban {
        objects: &objects,
        remedies: remedies(&everything),
        layout: points_back && is_layout,
        is_exact: statement.role == Role::Comment,
        is_outright: statement.tokens.has("never|do not|must not|no"),
        introduces: statement.introduces,
    };
    conclude(&verbs, &ban, ask || asks_first, reading);
}

fn english_holds(condition: &[Token]) -> bool {
    condition.is_empty() || en::is_always_so(condition)
}

fn conclude(verbs: &[Verb], ban: &Ban, ask: bool, reading: &mut Reading) {
    let action = if ask || ban.objects.ask { Action::Ask } else { Action::Deny };
    for verb in verbs {
        match (targets::kinds(*verb, ban), ban.objects.refusal) {
            (Ok(kinds), None) => reading.rules.extend(kinds.into_iter().map(|kind| (kind, action))),
            (Ok(kinds), _) if kinds.is_empty() => {}
            (Ok(_), Some(reason)) | (Err(reason), _) => reading.refusal = Some(reason),
        }
    }
}

/// Whether "not" or "instead of" sets what follows against something that is to be used.
fn offers_choice(before: &[Token], rest: &[Token]) -> bool {
    let is_package = || {
        rest.get(1)
            .and_then(|token| literal::content(token.literal.as_deref()?, false))
            .is_some_and(|content| matches!(content, crate::rule::Content::Import(_)))
    };
    let is_plain_order = own_clause(before).past("always").starts("use")
        && before.literals().is_empty()
        && !before.has("for|when|in|if|to");
    let is_firm =
        before.starts("always use") && !before.has("for|when|in|if") && rest.starts("not _ )");
    // "Use `a` from `b` (not from `c`)" and "use `a` (not `b`) to run tests" leave `c` and `b` other uses.
    // So does "use `a` (not `b`) when working with paths".
    let is_narrowed = rest.has(") when")
        || rest.starts("not from")
        || (rest.has(") to") && rest.has(en::TEST_FILES));
    !is_narrowed
        && (!remedies(before).is_empty()
            || is_firm
            || (is_plain_order && !rest.starts("not"))
            || (before.starts("use _") && is_package()))
}

/// The commands that a sentence says to use.
fn remedies(tokens: &[Token]) -> Vec<&str> {
    let Some(verb) = (0..tokens.len()).find(|&at| {
        (tokens[at].is("use using run always")
            || (tokens[at].is("uses") && tokens[..at].has("project|repo|repository|codebase")))
            && !tokens[..at]
                .iter()
                .rev()
                .take(NEGATION_REACH)
                .any(|token| token.is("not never avoid no"))
            && !tokens[..at].has("prefer|can|may")
    }) else {
        return Vec::new();
    };
    let offered = &tokens[verb + 1..];
    let offered = &offered[..offered
        .find(&format!("{}|{}|;", en::CONTRASTS, en::NEGATIONS))
        .map_or(offered.len(), |found| found.start)];
    // "Use `a` for tests, not `b`" bans `b` for tests only.
    let offered = &offered[..offered.find("to").map_or(offered.len(), |purpose| purpose.start)];
    let is_narrowed = offered.has("for|when|in|if|inside|within")
        && !offered.has(en::PACKAGE_WORK)
        && !offered.has("this repo|this project");
    if is_narrowed { Vec::new() } else { offered.literals() }
}

/// An item that only the lead-in, heading or column above it forbids.
fn governed(statement: &Statement, reading: &mut Reading) {
    if !matches!(statement.role, Role::Item | Role::Cell)
        || !statement.earlier.is_empty()
        || statement.tokens.starts(en::PERMITS)
    {
        return;
    }
    let (own_verbs, rest) = verbs(statement.tokens);
    for (position, (role, above)) in statement.nearest().iter().enumerate() {
        let negation = above.find(en::NEGATIONS).filter(|found| {
            !above[found.start].is("no")
                && (own_clause(&above[..found.start]).len() <= 3 || above[found.start - 1].is(","))
        });
        let asks = above.find(en::ASK_FIRST);
        let Some(marker) = negation.clone().or(asks.clone()).or(above.find(en::BAN_LABELS)) else {
            // A lead-in that says something else stands between the item and the heading.
            if *role == Role::Paragraph && position == 0 && above.starts("these|the following") {
                continue;
            }
            return;
        };
        if above.has(en::PERMITS) && !above.starts(en::NEGATIONS) {
            return;
        }
        let (their_verbs, tail) = verbs(above[marker.end..].past(en::NEGATIONS));
        let theirs = objects::parse(tail);
        let is_open = theirs.items.iter().all(|item| {
            item.is_empty()
                || item.is_only(
                    "things|\
            actions|operations|git|git operations|patterns|paths|list|rules|to following|do",
                )
        });
        let is_order = negation.is_some() && !above[marker.start].is("avoid") || asks.is_some();
        let verbs = match (own_verbs.is_empty(), their_verbs.is_empty()) {
            _ if !is_open
                || theirs.refusal.is_some()
                || above.has("mistakes|pitfalls") && statement.tokens.starts("_") =>
            {
                return;
            }
            (true, false) => their_verbs,
            (true, true) if above.has("files|paths|directories") => vec![Verb::Edit],
            (true, true) => vec![Verb::Use],
            (false, true) if is_order || statement.tokens[0].word.ends_with("ing") => {
                own_verbs.clone()
            }
            _ => return,
        };
        // What follows a listed literal describes it.
        let described = rest
            .starts("_")
            .then(|| rest.find(":"))
            .flatten()
            .map_or(rest, |colon| &rest[..colon.start]);
        let preposition = tail.past("directly").first().filter(|token| token.is("to on")).cloned();
        let sentence: Vec<_> = preposition.into_iter().chain(described.iter().cloned()).collect();
        return forbid(statement, &[], (verbs, &sentence), theirs.ask || asks.is_some(), reading);
    }
}

/// "Always use pnpm", "only commit when asked" and "always pass `--ci` to `jest`" forbid without a negation.
fn exclusive(statement: &Statement, reading: &mut Reading) {
    let tokens = own_clause(objects::clause(statement.tokens.past("important|critical|note|:")))
        .past("you|we|please|this|project|repo|repository");
    let commands = |tokens: &[Token]| {
        tokens.literals().into_iter().filter_map(literal::command).collect::<Vec<_>>()
    };
    if let Some(found) = tokens
        .find("when|if|after")
        .filter(|found| tokens.has("only") && tokens[found.end..].has(en::PERMISSION))
    {
        let order: Vec<_> =
            tokens[..found.start].iter().filter(|token| !token.is("only")).cloned().collect();
        return forbid(statement, &[], verbs(&order), true, reading);
    }
    if let Some(found) = tokens.find(
        "out of git|out of version control|out of source control|\
        out of the repo|out of the repository|out of commits|untracked|_ local",
    ) && tokens.starts("keep")
    {
        let kept = &tokens[1..found.start + usize::from(tokens[found.start].literal.is_some())];
        return forbid(statement, &[], (vec![Verb::Commit], kept), false, reading);
    }
    let is_firm =
        tokens.starts("always|must|only|exclusively") || tokens.has("_ only|_ exclusively");
    let rest = tokens.past("always|must|only|exclusively");
    if !is_firm || rest.has("if|when|unless|before|after") {
        return;
    }
    let Some(length) = rest.opening("use|uses|run|call|pass|add") else { return };
    let flags: Vec<_> = rest
        .literals()
        .into_iter()
        .filter(|text| text.starts_with('-') && !text.contains([' ', '=']))
        .collect();
    let Objects { items, ending, .. } = objects::parse(&rest[length..]);
    if let [flag] = flags[..]
        && ending.starts("with|to")
        && ending[1..].past(&format!("_|or|and|{}", en::FILLERS)).is_empty()
    {
        let lacking = commands(rest)
            .into_iter()
            .map(|command| CommandPattern { without: Some(flag.to_owned()), ..command });
        reading.rules.extend(lacking.map(|command| (Kind::NeverRun(command), Action::Deny)));
    } else if let [item] = &items[..]
        && (ending.is_empty()
            || ending.has(en::PACKAGE_WORK)
            || ending.starts(en::HARMLESS_ENDINGS))
    {
        let rivals = en::RIVALS.iter().filter(|(chosen, _)| {
            item.sole_literal("exclusively") == Some(chosen)
                || item.tokens.literals() == [*chosen] && item.tokens.has("exclusively")
        });
        let banned = rivals
            .flat_map(|(_, rivals)| rivals.iter().filter_map(|rival| CommandPattern::parse(rival)));
        reading.rules.extend(banned.map(|banned| {
            (Kind::UseInstead { banned, remedies: commands(item.tokens) }, Action::Deny)
        }));
    }
}
