//! What follows the objects of a ban and narrows it: a place, a flag, a branch or an exception.

use super::clause::{Clause, Reason};
use super::english::{self as en, FILLERS};
use super::literal::{self, language_globs};
use super::objects::{self, SEPARATORS};
use crate::event::Action;
use crate::lang::{Pattern, Token};
use crate::program::{Call, Role};
use crate::rule::sets::Set;
use crate::rule::{CommandPattern, Content, GitStep, Kind, Paths, TESTS};
use crate::text::{Phrases, Words};

/// Programs that fetch and run packages, beside the package managers of the table.
const PACKAGE_TOOLS: Words = Words("npx pip pip3 poetry pipenv conda uv");
pub const NOT_PRODUCTION: [&str; 5] = [TESTS, "scripts/", "examples/", "benches/", "tools/"];
const CODE: Phrases =
    Phrases("code|source code|source files|source|scripts|new code|committed code");
const DOCUMENTS: &str = "*.md";
/// "Or required" is this short, and only another word for being asked.
const SHORT_PHRASE_TOKENS: usize = 3;

#[derive(Debug, Clone)]
pub enum Modifier {
    In(Paths),
    /// In code, and so not in documents.
    InCode,
    Except(Vec<String>),
    /// A flag, or `sudo`.
    With(String),
    Without(String),
    OnBranches(Vec<String>),
    /// "For dependencies", which is all that a package manager is for.
    ForPackages {
        only_updates: bool,
    },
}

/// Each reads what the tokens start with, and gives the rest.
type Reader = fn(&[Token]) -> Option<(Option<Modifier>, &[Token])>;
const READERS: [Reader; 5] = [with_flag, on_branches, place, harmless, for_packages];

/// Reads the words from the preposition after the objects to the end of the clause.
pub fn read_ending(mut rest: &[Token], clause: &mut Clause) {
    while !rest.past(",").is_empty() && !rest.starts("(|:") {
        let Some((modifier, after)) = READERS.iter().find_map(|read| read(rest)) else {
            clause.unread = Some(Reason::Scope.at(rest));
            return;
        };
        clause.modifiers.extend(modifier);
        rest = after.past(FILLERS);
    }
}

/// Reads the words from "unless", "except" or "without" on.
pub fn read_exception(tokens: &[Token], clause: &mut Clause) {
    let paths: Option<Vec<_>> =
        tokens.literals().into_iter().map(|text| literal::paths(text, false)).collect();
    let paths = paths.unwrap_or_default().concat();
    let rest = tokens.past(en::EXCEPTIONS).past("in|for|the");
    let is_flag = rest.starts("_")
        && rest[1..].past(FILLERS).is_empty()
        && rest.literals()[0].starts_with('-');
    // "Unless I ask, or the change is trivial" has a second way out.
    let other_way =
        tokens.places("or").map(|found| objects::clause(&tokens[found.end..])).find(|it| {
            it.len() > SHORT_PHRASE_TOKENS && !it.has(en::PERMISSION) && tokens.starts("unless")
        });
    if let Some(words) = other_way {
        clause.unread = Some(Reason::Condition.at(words));
    } else if tokens.has(en::PERMISSION) {
        clause.action = Action::Ask;
    } else if tokens.has("until further notice|without exception|eslint-disable|noqa") {
        // These make no exception, but for the linter's own way to excuse a line, which is heeded.
    } else if tokens.starts("without") && is_flag {
        clause.modifiers.push(Modifier::Without(rest.literals()[0].to_owned()));
    } else if tokens.starts("without|unless|until") {
        clause.unread = Some(Reason::Condition.at(tokens));
    } else if rest.starts(en::TEST_FILES) {
        clause.modifiers.push(Modifier::Except(vec![TESTS.to_owned()]));
    } else if rest.starts("_") && !paths.is_empty() {
        clause.modifiers.push(Modifier::Except(paths));
    } else if !tokens.is_empty() {
        clause.unread = Some(Reason::Condition.at(tokens));
    }
}

/// Reads what is said in passing, in brackets or after a comma. Most of it is a reason or a remedy.
pub fn read_asides(tokens: &[Token], clause: &mut Clause) {
    if tokens.has("warn only|warning only") {
        clause.action = clause.action.min(Action::Warn);
    } else if tokens.has(", ask first|( ask first|ask me first|i ask") {
        clause.action = clause.action.min(Action::Ask);
    }
    for bracket in tokens.places("(") {
        let aside = tokens[bracket.end..].split(|token| token.is(")")).next().unwrap_or_default();
        let banned = tokens[..bracket.start].literals();
        // "(`npm ci` is fine)" takes nothing from a ban on `npm install`.
        let is_about_others = !aside.literals().is_empty()
            && aside.literals().iter().all(|it| !banned.iter().any(|own| it.starts_with(own)));
        let permits = aside.has(en::ALLOWANCES) && !aside.has(en::NEGATIVE) && !is_about_others;
        if permits || aside.starts("on|during|while|against|but") {
            clause.unread = Some(Reason::Scope.at(aside));
        }
    }
}

fn with_flag(tokens: &[Token]) -> Option<(Option<Modifier>, &[Token])> {
    let (flag, rest) = tokens[tokens.opening("with")?..].past(FILLERS).split_first()?;
    let flag = flag.literal.clone().filter(|text| text.starts_with('-') || text == "sudo")?;
    Some((Some(Modifier::With(flag)), rest))
}

fn on_branches(tokens: &[Token]) -> Option<(Option<Modifier>, &[Token])> {
    let (mut names, mut rest) = (Vec::new(), &tokens[tokens.opening("on|to|against")?..]);
    loop {
        rest = rest.past(SEPARATORS).past("the|branch|branches");
        let name = rest.first().map(|token| token.literal.as_deref().unwrap_or(&token.word));
        let Some(name) = name.filter(|name| literal::is_branch(name)) else { break };
        names.push(name.to_owned());
        rest = &rest[1..];
    }
    (!names.is_empty()).then_some((Some(Modifier::OnBranches(names)), rest))
}

fn place(tokens: &[Token]) -> Option<(Option<Modifier>, &[Token])> {
    let mut rest = &tokens[tokens.opening("in|inside|within|under|to|from")?..];
    let (mut files, mut tests, mut production, mut code) = (Paths::default(), false, false, false);
    while let Some(token) = rest.first() {
        let mut length = 1;
        if let Some(text) = &token.literal {
            files.include.extend(literal::paths(text, false)?);
        } else if let Some(found) = rest.opening(en::TEST_FILES) {
            (tests, length) = (true, found);
        } else if let Some(found) = rest.opening(en::PRODUCTION) {
            (production, length) = (true, found);
        } else if let Some(globs) = language_globs(&token.word) {
            files.include.extend(globs);
        } else if token.is("documentation docs markdown") {
            files.include.push(DOCUMENTS.to_owned());
        } else if let Some(found) = rest.opening(CODE) {
            (code, length) = (true, found);
        } else if let Some(found) = rest.opening(FILLERS).or(rest.opening(SEPARATORS)) {
            length = found;
        } else {
            break;
        }
        rest = &rest[length..];
    }
    let modifier = match (tests, production) {
        _ if code && files.include == [DOCUMENTS] => None,
        // Then some third place is left out, and only the author knows which.
        (true, true) => return None,
        (true, _) => Some(Modifier::In(Paths {
            include: [files.include, vec![TESTS.into()]].concat(),
            ..Paths::default()
        })),
        (_, true) => {
            Some(Modifier::In(Paths { except: NOT_PRODUCTION.map(Into::into).into(), ..files }))
        }
        _ if !files.is_everything() => Some(Modifier::In(files)),
        _ if code => Some(Modifier::InCode),
        _ => return None,
    };
    Some((modifier, rest))
}

fn harmless(tokens: &[Token]) -> Option<(Option<Modifier>, &[Token])> {
    if tokens.starts(en::ONLY_PURPOSES) {
        return Some((None, &[]));
    }
    let is_git = tokens.starts("to _|into _|in _") && tokens.literals()[0] == "git";
    let length = if is_git { 2 } else { tokens.opening(en::HARMLESS_ENDINGS)? };
    Some((None, &tokens[length..]))
}

fn for_packages(tokens: &[Token]) -> Option<(Option<Modifier>, &[Token])> {
    let only_updates = tokens.starts("to update|to upgrade");
    tokens.has(en::PACKAGE_WORK).then_some((Some(Modifier::ForPackages { only_updates }), &[]))
}

impl Modifier {
    /// The narrowed rules, or `None` if a rule of this kind cannot be narrowed so.
    pub fn apply(&self, mut kind: Kind) -> Option<Vec<Kind>> {
        match (self, &mut kind) {
            (Self::In(place), Kind::NeverWrite { files, .. }) => {
                files.include.clone_from(&place.include);
                files.except.extend(place.except.iter().cloned());
            }
            (Self::In(place), Kind::NeverCreate(files)) => {
                let ([folder], [name]) = (&place.include[..], &files.include[..]) else {
                    return None;
                };
                if !folder.ends_with('/') || name.contains('/') || name == TESTS {
                    return None;
                }
                files.include = vec![format!("{folder}**/{name}")];
            }
            (
                Self::InCode,
                Kind::NeverWrite { content: Content::Set(Set::Emoji | Set::NonAscii), files },
            ) => {
                files.except.push(DOCUMENTS.to_owned());
            }
            (Self::InCode, Kind::NeverWrite { .. } | Kind::Secrets(_)) => {}
            (
                Self::Except(paths),
                Kind::NeverWrite { files, .. }
                | Kind::NeverCommit(files)
                | Kind::NeverEdit(files)
                | Kind::NeverRead(files)
                | Kind::NeverCreate(files),
            ) => files.except = [paths.clone(), std::mem::take(&mut files.except)].concat(),
            (
                Self::OnBranches(names),
                Kind::NeverRun(command) | Kind::UseInstead { banned: command, .. },
            ) => {
                let from = git_step(command)?;
                let protected =
                    |name: &String| Kind::ProtectedBranch { branch: name.clone(), from };
                return Some(names.iter().map(protected).collect());
            }
            (_, Kind::NeverRun(command) | Kind::UseInstead { banned: command, .. }) => {
                *command = self.apply_to_command(command)?;
            }
            _ => return None,
        }
        Some(vec![kind])
    }

    fn apply_to_command(&self, command: &CommandPattern) -> Option<CommandPattern> {
        match self {
            Self::With(word) if word == "sudo" => {
                CommandPattern::parse(&format!("sudo {}", command.text))
            }
            Self::With(flag) => CommandPattern::parse(&format!("{} {flag}", command.text)),
            Self::Without(flag) => {
                Some(CommandPattern { without: vec![flag.clone()], ..command.clone() })
            }
            // `pip show` manages no package.
            Self::ForPackages { .. } if Words("pip pip3").has(&command.text) => {
                CommandPattern::parse(&format!("{} install", command.text))
            }
            Self::ForPackages { only_updates } => {
                let is_manager = PACKAGE_TOOLS.has(&command.words[0])
                    || Call::of(&command.words).is(Role::PackageManager);
                (is_manager && (!only_updates || command.words.len() == 1)).then(|| command.clone())
            }
            _ => None,
        }
    }
}

fn git_step(command: &CommandPattern) -> Option<GitStep> {
    match command.text.as_str() {
        "git commit" => Some(GitStep::Commit),
        "git push" => Some(GitStep::Push),
        "git push -f" | "git push --force" => Some(GitStep::ForcePush),
        _ => None,
    }
}
