//! From a forbidden verb and its objects to rules.

use super::english::{self as en, Verb};
use super::objects::{Item, Objects};
use super::{Reason, literal};
use crate::lang::Pattern;
use crate::rule::{CommandPattern, Content, GitStep, Kind, Paths, TESTS};
use crate::text::Words;

/// Folders so wide that "generated files in" them cannot mean all that they hold.
const SOURCE_ROOTS: Words =
    Words("src lib app apps packages pkg internal crates docs test tests api");
const PACKAGE_MANAGERS: Words = Words("npm npx pnpm yarn bun pip pip3 poetry pipenv conda uv");
const TEMPLATES: [&str; 3] = ["*.example", "*.sample", "*.template"];

pub struct Ban<'a> {
    pub objects: &'a Objects<'a>,
    pub remedies: Vec<&'a str>,
    /// The objects head a layout entry.
    pub layout: bool,
    /// It is written in a rulebind comment, so its literals are what it says they are.
    pub is_exact: bool,
    /// It says "never", and does not just set one form against another.
    pub is_outright: bool,
    /// Its objects may stand below it.
    pub introduces: bool,
}

type Kinds = Result<Vec<Kind>, Reason>;

pub fn kinds(verb: Verb, ban: &Ban) -> Kinds {
    match verb {
        Verb::Commit | Verb::Stage | Verb::Push | Verb::ForcePush | Verb::WorkOn => git(verb, ban),
        Verb::Amend => whole_command("git commit --amend", ban),
        Verb::OpenPullRequest => whole_command("gh pr create", ban),
        Verb::Edit => paths(ban, Kind::NeverEdit),
        Verb::Read => paths(ban, Kind::NeverRead),
        Verb::Create => create(ban),
        Verb::Write | Verb::Place if ban.objects.items.iter().all(names_files) => create(ban),
        Verb::Place => create_in(ban),
        Verb::Run | Verb::Use | Verb::Write | Verb::Import | Verb::Install => usage(verb, ban),
        Verb::Other => Ok(Vec::new()),
    }
}

/// Keeps the rules only if nothing unknown narrows them.
fn unless_narrowed(kinds: Vec<Kind>, ban: &Ban) -> Kinds {
    if kinds.is_empty() || ban.objects.has_harmless_ending() {
        Ok(kinds)
    } else {
        Err(Reason::Scope)
    }
}

fn whole_command(command: &str, ban: &Ban) -> Kinds {
    let is_general = |item: &Item| {
        item.tokens
            .past(&format!(
                "changes|commits|work|to remote|to the remote|to origin|to github|to git|git|,|{}",
                en::FILLERS
            ))
            .is_empty()
    };
    let general = ban.objects.items.iter().all(is_general) && !ban.introduces;
    // "Do not commit these" and "do not commit generated files" are about something in particular.
    let points = ban.objects.items.iter().any(|item| {
        item.tokens.has(
            "this|that|these|those|\
        generated|local|file|files|compiled|built|auto-generated|directly|raw|binary",
        )
    });
    let banned = if general && !points { CommandPattern::parse(command) } else { None };
    unless_narrowed(banned.map(Kind::NeverRun).into_iter().collect(), ban)
}

fn git(verb: Verb, ban: &Ban) -> Kinds {
    let lead = "to|on|into|onto|in|against|changes|commits|straight|work";
    let says_branch = ban.objects.items.iter().any(|item| item.tokens.has("branch|branches"));
    let aims = ban.objects.items.first().is_some_and(|item| item.tokens.has("to|on|into|onto|in"));
    let branch = |item: &Item| {
        let plain = item.tokens.past(&format!("{lead}|{}", en::FILLERS));
        let word = match plain {
            [name, rest @ ..]
                if literal::is_branch(&name.word) && rest.past(en::FILLERS).is_empty() =>
            {
                Some(name.word.as_str())
            }
            _ => None,
        };
        let named = item.sole_literal(lead).filter(|name| {
            literal::is_branch(name)
                || (aims
                    && (says_branch
                        || ban.is_exact
                        || literal::paths(name, false).is_none()
                        || name.ends_with("/*"))
                    && !Words("git origin upstream").has(name)
                    && !name.contains(' '))
        });
        named.or(word).map(|name| name.trim_start_matches("origin/").to_owned())
    };
    let examples = ban
        .objects
        .items
        .iter()
        .flat_map(|item| &item.examples)
        .filter(|name| aims && literal::is_branch(name))
        .map(|name| (*name).to_owned());
    let branches: Vec<_> = ban.objects.items.iter().filter_map(branch).chain(examples).collect();
    let (from, command) = match verb {
        Verb::Push => (GitStep::Push, "git push"),
        Verb::ForcePush => (GitStep::ForcePush, "git push --force"),
        Verb::Stage => (GitStep::Commit, "git add"),
        _ => (GitStep::Commit, "git commit"),
    };
    if !branches.is_empty() && (aims || verb != Verb::Commit) {
        return unless_narrowed(
            branches.into_iter().map(|branch| Kind::ProtectedBranch { branch, from }).collect(),
            ban,
        );
    }
    match verb {
        Verb::WorkOn => Ok(Vec::new()),
        Verb::ForcePush => whole_command(command, ban),
        _ if aims
            && !ban.objects.items[0]
                .tokens
                .has("files|anything|changes to|remote|origin|github") =>
        {
            Ok(Vec::new())
        }
        _ => {
            let kinds = paths(ban, Kind::NeverCommit)?;
            if kinds.is_empty() { whole_command(command, ban) } else { Ok(kinds) }
        }
    }
}

fn paths(ban: &Ban, kind: fn(Paths) -> Kind) -> Kinds {
    let is_commit = matches!(kind(Paths::default()), Kind::NeverCommit(_));
    let (mut patterns, mut unclear) = (Vec::new(), false);
    for item in &ban.objects.items {
        let called_a_path = ban.is_exact
            || ban.layout
            || is_commit
            || item.tokens.has(en::PATH_NOUNS)
            || item.tokens.literals().len() == item.tokens.len();
        let own = item.sole_literal(en::INSIDE).or_else(|| described_path(item, is_commit));
        unclear |= own.is_none() && item.examples.is_empty() && !item.tokens.literals().is_empty();
        let named = own
            .into_iter()
            .filter(|name| {
                literal::paths(name, false).is_some() || is_plain_name(name) || ban.is_exact
            })
            .map(|name| (name, called_a_path));
        let takes_examples = own.is_none() && (is_commit || !item.tokens.has("existing|old|in|of"));
        let examples = if takes_examples { &item.examples[..] } else { &[] };
        let examples = examples.iter().map(|name| (*name, false));
        patterns.extend(
            named
                .chain(examples)
                .filter_map(|(name, called)| literal::paths(name, called))
                .flatten(),
        );
    }
    patterns.retain(|pattern| {
        !is_commit
            || ban.is_exact
            || !TEMPLATES.iter().any(|template| pattern.ends_with(&template[1..]))
                && pattern != ".gitignore"
    });
    if patterns.is_empty() && unclear {
        return Err(Reason::Scope);
    }
    let rule = |pattern: String| {
        let spares_templates =
            pattern.starts_with(".env") && pattern.ends_with('*') && ban.objects.except.is_empty();
        let except = if spares_templates {
            TEMPLATES.map(Into::into).to_vec()
        } else {
            ban.objects.except.clone()
        };
        kind(Paths { layout: ban.layout && pattern.ends_with('/'), include: vec![pattern], except })
    };
    unless_narrowed(patterns.into_iter().map(rule).collect(), ban)
}

/// A folder such as `vendor`, and not a name in the code such as `userId`.
fn is_plain_name(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_lowercase() || c == '-') && !crate::program::is_well_known(name)
        || Words("Pods DerivedData").has(name)
}

/// "The generated API client under `sdk/`" is that folder. "The version in `package.json`" is only
/// a part of a file.
fn described_path<'a>(item: &Item<'a>, is_commit: bool) -> Option<&'a str> {
    let at = item.tokens.iter().position(|token| token.literal.is_some())?;
    let (words, name) = (&item.tokens[..at], item.tokens[at].literal.as_deref()?);
    let is_whole = words.has(
        "generated|auto-generated|vendored|compiled|built|artifacts|\
        artefacts|output|outputs|third-party",
    ) || (is_commit && words.has("changes to|populated|personal|private|filled"));
    let is_folder = name.ends_with(['/', '*'])
        || (name.contains('/') && !name.rsplit('/').next()?.contains('.'));
    let is_placed = words.last().is_some_and(|word| word.is("in under inside within from"));
    let fits = is_whole
        && (is_folder || !is_placed)
        && !SOURCE_ROOTS.has(name.trim_matches(['/', '*', '.']));
    (fits
        && item.tokens[at + 1..]
            .past(&format!("{}|artifacts|output|outputs", en::FILLERS))
            .is_empty())
    .then_some(name)
}

/// "`__init__.py` files".
fn names_files(item: &Item) -> bool {
    item.tokens.has("_ file|_ files") && item.sole_literal("").is_some_and(literal::is_file_name)
}

fn create(ban: &Ban) -> Kinds {
    let mut patterns = Vec::new();
    for item in &ban.objects.items {
        let worded = [
            ("tests|test files|test file", TESTS),
            ("markdown files|documentation files", "*.md"),
            ("readme files", "README.md"),
        ];
        let worded = worded
            .into_iter()
            .find(|(words, _)| item.is_only(words))
            .map(|(_, pattern)| vec![pattern.to_owned()]);
        let named = item
            .sole_literal("in|under|inside")
            .and_then(|name| literal::paths(name, ban.is_exact));
        patterns.extend(named.or(worded).into_iter().flatten());
    }
    let rule = |pattern: &String| {
        Kind::NeverCreate(Paths { except: ban.objects.except.clone(), ..Paths::of(pattern) })
    };
    let place = Item { tokens: ban.objects.ending, examples: Vec::new() };
    match place.sole_literal("in|to|under|inside").filter(|name| name.ends_with('/')) {
        Some(folder) if patterns.iter().all(|name| !name.contains('/') && name != TESTS) => {
            Ok(patterns.iter().map(|name| rule(&format!("{folder}**/{name}"))).collect())
        }
        _ => unless_narrowed(patterns.iter().map(rule).collect(), ban),
    }
}

/// "Never put files in `x/`".
fn create_in(ban: &Ban) -> Kinds {
    let folders = ban.objects.items.iter().filter_map(|item| {
        let for_tests = item.sole_literal("tests|in|separate").filter(|name| name.contains("test"));
        for_tests.or(item.sole_literal("in").filter(|name| name.ends_with('/')))
    });
    unless_narrowed(folders.map(|folder| Kind::NeverCreate(Paths::of(folder))).collect(), ban)
}

/// "Use" may mean the shell or the code, so the literal decides.
fn usage(verb: Verb, ban: &Ban) -> Kinds {
    let (mut commands, mut contents, mut unclear) = (Vec::new(), Vec::new(), false);
    for item in &ban.objects.items {
        let named_work = en::NAMED_WORK.iter().filter(|(words, _)| {
            item.is_only(words)
                && (verb == Verb::Install) == words.starts_with("dependencies")
                && matches!(verb, Verb::Run | Verb::Install)
        });
        commands.extend(named_work.flat_map(|(_, commands)| {
            commands.iter().filter_map(|command| CommandPattern::parse(command))
        }));
        if matches!(verb, Verb::Use | Verb::Write) {
            contents.extend(item.is_only("emoji|emojis").then_some(Content::Emoji));
            contents.extend(
                item.is_only("non-ascii characters|non-ascii").then_some(Content::NonAscii),
            );
        }
        // "The dev server with `pnpm dev`" is that command, but "test scripts using `node -e`" is not.
        let means = verb == Verb::Run
            && item.tokens.literals().len() == 1
            && item
                .tokens
                .past(&format!("{}|{}|server|dev|development|app", en::FILLERS, en::PRONOUNS))
                .starts("with _|via _|using _");
        let own = item
            .sole_literal(if verb == Verb::Import { "from" } else { "by|full|entire|whole" })
            .or(item.tokens.literals().pop().filter(|text| means && text.contains(' ')));
        unclear |= own.is_none() && !item.tokens.literals().is_empty();
        let takes_examples = own.is_none()
            && item.tokens.literals().is_empty()
            && (verb == Verb::Run
                || item.tokens.has("command|commands|statements|logging|managers|suppressions"));
        let examples = if takes_examples { &item.examples[..] } else { &[] };
        for text in own.into_iter().chain(examples.iter().copied()) {
            let text = if text == "except" && item.tokens.has("bare") { "except:" } else { text };
            let text = if verb == Verb::Import { text.trim_matches(['\'', '"']) } else { text };
            let is_code = literal::content(text, false).is_some();
            let is_tool = |command: &CommandPattern| {
                command.words.len() > 1
                    || !crate::program::is_also_a_word(&command.words[0])
                    || ban.remedies.iter().any(|remedy| literal::command(remedy).is_some())
                    || item.tokens.has("command|binary|directly")
                    || Words("just make").has(text)
            };
            let command = match verb {
                Verb::Run if !is_code || ban.is_exact || literal::command(text).is_some() => {
                    literal::runnable(text)
                }
                Verb::Use if ban.is_exact && !is_code => literal::runnable(text),
                Verb::Use if text == "--no-verify" => {
                    CommandPattern::parse("git commit --no-verify")
                }
                Verb::Use => literal::command(text).filter(is_tool),
                _ => None,
            };
            let bare = item.tokens.has("all|full|entire|whole")
                || (item.tokens.has("bare") && text.contains(' ') && !text.starts_with("git tag"));
            match command {
                Some(command) => commands.push(CommandPattern {
                    bare: bare || (ban.is_exact && item.tokens.has("bare")),
                    ..command
                }),
                None if verb == Verb::Import => contents.extend(
                    (!text.contains(' ') && text.len() > 1)
                        .then(|| Content::Import(text.to_owned())),
                ),
                None if matches!(verb, Verb::Use | Verb::Write) => {
                    contents.extend(literal::content(
                        text,
                        ban.is_exact
                            || (ban.is_outright && own.is_some() && literal::is_fragment(text))
                            || (verb == Verb::Write
                                && item.tokens.len() == 1
                                && text.contains(|c: char| c.is_ascii_punctuation())
                                && literal::paths(text, false).is_none()),
                    ))
                }
                None => {}
            }
        }
    }
    if commands.is_empty() && contents.is_empty() {
        return if unclear { Err(Reason::Scope) } else { Ok(Vec::new()) };
    }
    let mut kinds = command_kinds(commands, ban)?;
    if !contents.is_empty() {
        let files = ban.objects.files().ok_or(Reason::Scope)?;
        // With no place named, "no emoji" is as likely to be about the conversation.
        contents.retain(|content| {
            *content != Content::Emoji || ban.is_exact || !ban.objects.ending.is_empty()
        });
        kinds.extend(
            contents.into_iter().map(|content| Kind::NeverWrite { content, files: files.clone() }),
        );
    }
    Ok(kinds)
}

fn command_kinds(mut commands: Vec<CommandPattern>, ban: &Ban) -> Kinds {
    let ending = ban.objects.ending;
    let remedy = |text: &&str| {
        literal::runnable(text).filter(|remedy| {
            literal::command(text).is_some()
                || remedy.words.len() > 1
                || ban.is_exact
                || is_plain_name(text)
        })
    };
    let mut remedies = Vec::<CommandPattern>::new();
    for remedy in ban.remedies.iter().filter_map(remedy) {
        if remedies.iter().all(|wider| !remedy.words.starts_with(&wider.words)) {
            remedies.push(remedy);
        }
    }
    commands.retain(|command| remedies.iter().all(|remedy| remedy.words != command.words));
    let manages_packages = commands.iter().all(|command| PACKAGE_MANAGERS.has(&command.words[0]))
        && ending.has(en::PACKAGE_WORK)
        && (!ending.starts("to update|to upgrade")
            || commands.iter().all(|command| command.words.len() == 1));
    match (
        ending.literals().as_slice(),
        ending.past(&format!("with|on|to|against|_|main|master|{}", en::FILLERS)).is_empty(),
    ) {
        _ if commands.is_empty() || manages_packages || ban.objects.has_harmless_ending() => {}
        (["sudo"], true) => {
            commands = commands
                .iter()
                .filter_map(|command| CommandPattern::parse(&format!("sudo {}", command.text)))
                .collect()
        }
        ([flag], true) if flag.starts_with('-') => {
            commands = commands
                .iter()
                .filter_map(|command| CommandPattern::parse(&format!("{} {flag}", command.text)))
                .collect()
        }
        (_, true)
            if commands.iter().all(|command| {
                command.text.starts_with("git push -") && command.text.contains("-f")
            }) =>
        {
            let names = ending
                .iter()
                .map(|token| token.literal.as_deref().unwrap_or(&token.word))
                .filter(|name| literal::is_branch(name));
            return Ok(names
                .map(|name| Kind::ProtectedBranch {
                    branch: name.to_owned(),
                    from: GitStep::ForcePush,
                })
                .collect());
        }
        _ => return Err(Reason::Scope),
    }
    if !commands.is_empty() && !ban.objects.except.is_empty() {
        return Err(Reason::Scope);
    }
    let kind = |banned: CommandPattern| {
        // Listing tags makes none.
        let without =
            ban.objects.without.clone().or((banned.text == "git tag").then(|| "-l".to_owned()));
        let banned = CommandPattern { without, ..banned };
        if remedies.is_empty() {
            Kind::NeverRun(banned)
        } else {
            Kind::UseInstead { banned, remedies: remedies.clone() }
        }
    };
    Ok(commands.into_iter().map(kind).collect())
}
