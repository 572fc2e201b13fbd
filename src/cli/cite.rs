//! `rulebind cite`.

use std::path::PathBuf;

use anyhow::Context;

use super::output::{BAD, CAUTION, GOOD, plain, say, styled};
use super::{Answer, root};
use crate::check::{CitationVerdict as Verdict, judge_citation};
use crate::claim::citation;
use crate::repo::{FileFinder, World};
use crate::text::counted;

#[derive(clap::Args)]
pub struct Arguments {
    /// The text to check [default: standard input]
    file: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Answer {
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
        (total, bad) = (total + 1, bad + usize::from(label.starts_with("bad")));
    }
    say(format_args!("{}, {bad} bad.", counted(total, "citation")));
    Ok(bad == 0)
}
