//! Writing to the terminal. Colour follows the terminal and `NO_COLOR`, and a closed pipe is no error.

use std::io::{IsTerminal, Write};

use anstyle::{AnsiColor, Style};

use crate::text::printable;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// Other people's text, with its lines but without its control codes.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| if c == '\n' || c == '\t' { c } else { printable(c) }).collect()
}

pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}

/// Prints a line that may hold our own styles. Whoever closed the pipe has read enough.
pub fn say(line: impl std::fmt::Display) {
    writeln!(anstream::stdout(), "{line}").ok();
}

pub fn say_json(value: &serde_json::Value) {
    writeln!(std::io::stdout(), "{value:#}").ok();
}

pub fn warn(text: &str) {
    writeln!(anstream::stderr(), "{} {}", styled(CAUTION, "warning:"), plain(text)).ok();
}

pub fn complain(text: &str) {
    writeln!(anstream::stderr(), "{} {}", styled(BAD, "error:"), plain(text)).ok();
}

/// Shows a passing state on a terminal, in place of the last. An empty text clears it.
pub fn progress(text: &str) {
    if std::io::stderr().is_terminal() {
        eprint!("\r{text:70}\r");
    }
}

/// Makes the planned changes, or only names them.
pub fn carry_out(
    edits: &crate::project::FileEdits,
    root: &std::path::Path,
    dry_run: bool,
) -> anyhow::Result<()> {
    if !dry_run {
        edits.apply(&crate::client::folders())?;
    }
    for (path, text) in &edits.changes {
        let verb = match (dry_run, text.is_some()) {
            (false, true) => "Wrote",
            (false, false) => "Removed",
            (true, true) => "Would write",
            (true, false) => "Would remove",
        };
        say(format_args!("{verb} {}", plain(&crate::repo::shown(path, root))));
    }
    edits.notes.iter().for_each(|note| say(plain(note)));
    Ok(())
}
