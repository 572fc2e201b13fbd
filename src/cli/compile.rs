//! `rulebind compile`.

use anyhow::ensure;
use serde_json::json;

use super::output::{self, FAINT, STRONG, plain, say, styled};
use super::{Answer, explain, project_despite_mistakes, refuse_mistakes};
use crate::client::{self, Level};
use crate::event::Action;
use crate::project::{FileEdits, Project};
use crate::prose::Reason;
use crate::repo::World;
use crate::text::counted;
use crate::wiring::{self, record, setup};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rulebind compile --dry-run --explain\n  rulebind compile \
        --check    # in CI")]
pub struct Arguments {
    /// Change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Show what each statement was read as, or the words that were not read
    #[arg(long)]
    explain: bool,
    /// Print the rules and the unenforced statements as JSON
    #[arg(long)]
    json: bool,
    /// Change nothing, and exit with 1 if a rule's id or action differs from rules.json
    #[arg(long)]
    check: bool,
    /// Register the hooks in your own settings, for every project
    #[arg(long)]
    user: bool,
}

pub fn run(arguments: &Arguments) -> Answer {
    let world = World::live();
    let project = project_despite_mistakes(&world)?;
    let writes = !arguments.dry_run && !arguments.check;
    if writes {
        refuse_mistakes(&project)?;
    }
    refuse_home(&project, arguments.user, &world)?;
    let mut edits = FileEdits::default();
    if !arguments.user {
        record::write(&mut edits, &project.root, &[], &world)?;
    }
    let differences = if arguments.check && !arguments.user {
        record::differences(&project.root, &world)?
    } else {
        Some(Vec::new())
    };
    let is_current = differences.as_ref().is_some_and(Vec::is_empty);
    let level = if arguments.user { Level::User } else { Level::Project(&project.root) };
    setup::wire_if_unwired(&mut edits, level)?;
    if writes {
        setup::note_if_ignored(&mut edits, level, &world);
    }
    if arguments.json {
        if writes {
            edits.apply(&client::folders())?;
        }
        output::say_json(&as_json(&project));
        edits.notes.iter().for_each(|note| output::warn(note));
    } else if arguments.check {
        differences.iter().flatten().for_each(|rule| say(format_args!("  {}", plain(rule))));
        let state = if is_current { "up to date." } else { "out of date. Run `rulebind compile`." };
        say(format_args!("{} is {state}", client::RECORD));
    } else {
        if arguments.explain {
            explain::show(&project, &world)
        } else {
            list(&project)
        }
        output::carry_out(&edits, &project.root, arguments.dry_run)?;
        if !arguments.dry_run && wiring::binary::on_path().is_none() {
            output::warn("rulebind is not on PATH, so the hooks will do nothing until it is.");
        }
    }
    if !writes {
        refuse_mistakes(&project)?;
    }
    Ok(is_current)
}

/// Fails in the home folder without `--user`, since the project's settings file there is the user's
/// own.
pub fn refuse_home(project: &Project, user: bool, world: &World) -> anyhow::Result<()> {
    let is_home = world.home.as_ref().is_some_and(|home| world.real(home) == project.root);
    ensure!(
        user || !is_home,
        "this is your home folder. Go to a project, or pass --user to wire every project at once"
    );
    Ok(())
}

fn as_json(project: &Project) -> serde_json::Value {
    let rules: Vec<_> = project
        .distinct_rules()
        .iter()
        .map(|stated| {
            let mut entry = record::describe(project, stated, project.action(stated));
            entry["read"] = json!(stated.rule.provenance.name());
            entry["confirmed"] = json!(project.is_confirmed(stated));
            entry
        })
        .collect();
    let unenforced = project.unenforced.iter().map(|(origin, statement)| {
        let source = json!({"file": project.name_of(&origin.file), "line": statement.line});
        let reason = statement.reason.describe();
        let mut entry = json!({"text": statement.text, "source": source, "reason": reason});
        if !statement.unread.is_empty() {
            entry["unread"] = json!(statement.unread);
        }
        if statement.is_partial {
            entry["partial"] = json!(true);
        }
        if let Some(suggestion) = &statement.suggestion {
            entry["suggestion"] = json!(suggestion);
        }
        entry
    });
    json!({"version": 1, "rules": rules, "unenforced": unenforced.collect::<Vec<_>>()})
}

/// Prints every rule, the first few unenforced statements, and the totals.
pub fn list(project: &Project) {
    /// The most unenforced statements that are listed.
    const SHOWN: usize = 10;
    const STATEMENT_CHARACTERS: usize = 70;
    for stated in project.distinct_rules() {
        let remark = match project.action(stated) {
            Action::Off => " (off)".to_owned(),
            action if action != stated.rule.action => format!(" (set to {})", action.name()),
            _ if !project.is_confirmed(stated) => " (guessed)".to_owned(),
            _ => String::new(),
        };
        say(format_args!(
            "  {}{remark}  {}",
            plain(&stated.rule.canonical()),
            styled(FAINT, &format!("{} [{}]", project.source_of(stated), stated.rule.id))
        ));
    }
    let mut statements: Vec<_> = project.unenforced.iter().collect();
    statements.sort_by_key(|(_, statement)| {
        (statement.suggestion.is_none(), statement.reason == Reason::Judgement)
    });
    for (origin, statement) in statements.iter().take(SHOWN) {
        let (text, place) = (
            crate::text::one_line(&statement.text, STATEMENT_CHARACTERS),
            format!("{}:{}", project.name_of(&origin.file), statement.line),
        );
        say(styled(
            FAINT,
            &format!(
                "  {}: {text}  {place} ({})",
                if statement.is_partial { "enforced in part" } else { "not enforced" },
                statement.reason.describe()
            ),
        ));
    }
    say(styled(STRONG, &totals(project)));
    if !statements.is_empty() {
        say("`rulebind compile -n --explain` shows every statement, and the words that were \
            not read.");
    }
}

/// A sentence that counts the enforced rules and the unenforced statements.
pub fn totals(project: &Project) -> String {
    let advice = project
        .unenforced
        .iter()
        .filter(|(_, statement)| statement.reason == Reason::Judgement)
        .count();
    let enforced = project
        .distinct_rules()
        .iter()
        .filter(|stated| project.action(stated) != Action::Off)
        .count();
    let counts = if project.files.is_empty() {
        "No CLAUDE.md or AGENTS.md was found. The built-in guards and the stop gate apply."
            .to_owned()
    } else {
        let rules = format!("{} enforced.", counted(enforced, "rule"));
        match (project.unenforced.len(), advice) {
            (0, _) => rules,
            (1, 0) => format!("{rules} 1 statement is not enforced."),
            (1, _) => format!("{rules} 1 statement is not enforced, as it is advice."),
            (all, 0) => format!("{rules} {all} statements are not enforced."),
            (all, _) => {
                format!("{rules} {all} statements are not enforced, {advice} of them advice.")
            }
        }
    };
    [vec![counts], client::unread_files(project)].concat().join("\n")
}
