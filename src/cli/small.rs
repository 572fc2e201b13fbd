//! The commands that are a few lines each: `cite`, `pack`, `register-read`, `gc`, `completions` and `man`.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::CommandFactory;

use super::output::{BAD, CAUTION, GOOD, plain, say, styled};
use super::{Answer, root};
use crate::check::{CitationVerdict as Verdict, judge_citation};
use crate::claim::citation;
use crate::project::settings::Settings;
use crate::project::state::{self, State};
use crate::repo::{FileFinder, World};
use crate::text::{Language, counted, pack::PACK};

#[derive(clap::Args)]
pub struct Cite {
    /// The text to check [default: standard input]
    file: Option<PathBuf>,
}

pub fn cite(arguments: &Cite) -> Answer {
    let text = match arguments.file.as_ref().filter(|file| file.as_os_str() != "-") {
        Some(file) => std::fs::read_to_string(file)
            .with_context(|| format!("cannot read {}", file.display()))?,
        None => std::io::read_to_string(std::io::stdin()).context("cannot read standard input")?,
    };
    let world = World::live();
    let root = root(&world)?;
    let (mut files, mut total, mut bad) = (FileFinder::new(&root, &world), 0, 0);
    for citation in citation::find(&text) {
        let (style, label, why) = match judge_citation(&citation, &mut files, &world) {
            Verdict::Intact => (GOOD, "ok     ", String::new()),
            Verdict::Unknown
                if world.git(&root).is_some() || citation.file.starts_with(['/', '~']) =>
            {
                (CAUTION, "unknown", ": it lies outside the project, or cannot be read".to_owned())
            }
            Verdict::NoFile | Verdict::Unknown => (BAD, "bad    ", ": no such file".to_owned()),
            Verdict::NoLine(lines) => {
                (BAD, "bad    ", format!(": the file has {}", counted(lines, "line")))
            }
        };
        say(format_args!("{} {}{why}", styled(style, label), plain(&citation.text)));
        (total, bad) = (total + 1, bad + usize::from(style == BAD));
    }
    say(format_args!("{}, {bad} bad.", counted(total, "citation")));
    Ok(bad == 0)
}

#[derive(clap::Args)]
pub struct Pack {
    /// [default: the `language` setting]
    #[arg(long, value_enum)]
    lang: Option<Language>,
}

pub fn pack(arguments: &Pack) -> Answer {
    let language = arguments.lang.unwrap_or(Settings::load(&root(&World::live())?).language);
    say(PACK.map(|part| part.get(language).trim()).join("\n\n"));
    Ok(true)
}

#[derive(clap::Args)]
pub struct RegisterRead {
    /// The file's absolute path
    #[arg(long, value_name = "ABS")]
    file: PathBuf,
    /// The SHA-256 of its content
    #[arg(long, value_name = "SHA256")]
    hash: String,
}

/// The credit is given by the hook, which sees this command and knows the conversation.
pub fn register_read(RegisterRead { file, hash }: &RegisterRead) -> Answer {
    ensure!(
        file.is_absolute() && file.is_file(),
        "{} is not the absolute path of a file",
        file.display()
    );
    let outcome = crate::engine::confirm_hash(file, hash);
    say(plain(
        outcome.as_ref().map_or_else(
            String::as_str,
            |()| "The hash matches; the hook counts the file as read.",
        ),
    ));
    Ok(outcome.is_ok())
}

#[derive(clap::Args)]
pub struct Gc {
    /// Only report (the default)
    #[arg(long, conflicts_with = "apply")]
    dry_run: bool,
    /// Remove them
    #[arg(long)]
    apply: bool,
    /// How long a conversation must have been idle
    #[arg(long, value_name = "DAYS", default_value_t = state::KEPT_DAYS)]
    older_than: u32,
}

pub fn gc(arguments: &Gc) -> Answer {
    let old = State::locate()?.old_ledgers(state::DAY * arguments.older_than);
    if arguments.apply {
        for (file, _) in &old {
            std::fs::remove_file(file)
                .with_context(|| format!("cannot remove {}", file.display()))?;
        }
    }
    let ledgers = old
        .iter()
        .filter(|(file, _)| file.extension().is_some_and(|ending| ending == "jsonl"))
        .count();
    let (verb, bytes) = (
        if arguments.apply { "Removed" } else { "Would remove" },
        old.iter().map(|(_, size)| size).sum::<u64>(),
    );
    say(format_args!(
        "{verb} {} older than {} days ({bytes} bytes).",
        counted(ledgers, "ledger"),
        arguments.older_than
    ));
    if !arguments.apply && !old.is_empty() {
        say("Pass --apply to remove them.");
    }
    Ok(true)
}

pub fn completions(shell: clap_complete::Shell) -> Answer {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Arguments::command(), "rulebind", &mut script);
    say(String::from_utf8(script)?);
    Ok(true)
}

pub fn man() -> Answer {
    let (command, mut page) = (super::Arguments::command(), Vec::new());
    clap_mangen::Man::new(command.clone()).render(&mut page)?;
    for subcommand in
        command.get_subcommands().filter(|subcommand| subcommand.get_arguments().next().is_some())
    {
        let mut options = Vec::new();
        clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
        page.extend(
            String::from_utf8(options)?
                .replace(
                    ".SH OPTIONS",
                    &format!(".SH \"RULEBIND {}\"", subcommand.get_name().to_uppercase()),
                )
                .bytes(),
        );
    }
    say(String::from_utf8(page)?);
    Ok(true)
}
