//! `rulebind undo`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

use super::output::{FAINT, STRONG, plain, say, say_json, styled};
use super::{Answer, dialog, project_despite_mistakes};
use crate::repo::World;
use crate::saved::{KEPT_DAYS, Keeper, Privacy, Restoration, Save, SaveReason, SavedFile, Store};
use crate::text::{counted, one_line};

/// Without a path or an id, the list shows this many saves.
const SAVES_SHOWN: usize = 15;
/// Without a path or an id, the list shows this many files of each save.
const FILES_SHOWN: usize = 5;
const LINE_CHARACTERS: usize = 200;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rulebind undo\n  rulebind undo --list\n  rulebind undo src/cart.py --at 3f9a01c2"
)]
pub struct Arguments {
    /// The files or folders to bring back [default: what the last loss took]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take the files from the save with this id
    #[arg(long, value_name = "ID")]
    at: Option<String>,
    /// Change nothing; show what was saved, when and why
    #[arg(long)]
    list: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Answer {
    let world = World::live();
    let root = &super::root(&world)?;
    Store::of(root).context("copies are saved only in a git repository, and this is none")?;
    let paths = arguments.paths.iter().map(|path| inside(root, path, &world));
    let keepers = Keeper::all(root, &paths.collect::<anyhow::Result<Vec<_>>>()?, &world);
    if arguments.list {
        list(&keepers, arguments, root);
        return Ok(true);
    }
    if let Some(id) = &arguments.at
        && !keepers.iter().any(|keeper| keeper.store.saves().any(|save| save.id == *id))
    {
        bail!("no save has the id `{id}`; `rulebind undo --list` shows them");
    }

    let offers = keepers.iter().filter_map(|keeper| Some((keeper, offer_of(keeper, arguments)?)));
    let Some((keeper, restoration)) = offers.max_by_key(|(_, offer)| offer.saved_at) else {
        say_why_nothing_comes_back(&keepers, arguments);
        return Ok(false);
    };
    if !is_agreed(&restoration, arguments, root)? {
        say("Nothing was changed.");
        return Ok(false);
    }
    // The rules of the repository that holds the store say what may be copied into it.
    std::env::set_current_dir(&keeper.root)?;
    let privacy = Privacy { project: &project_despite_mistakes(&world)?, world: &world };
    let replaced = restoration.apply(&keeper.store, &privacy)?;
    report(&restoration, replaced, arguments.json);
    Ok(true)
}

/// The absolute form of a path in the work tree. The file itself may be gone.
fn inside(root: &Path, path: &Path, world: &World) -> anyhow::Result<PathBuf> {
    let absolute = world.real_entry(&std::path::absolute(path)?);
    ensure!(absolute.starts_with(root), "{} lies outside this work tree", path.display());
    Ok(absolute)
}

/// What this keeper would bring back.
fn offer_of(keeper: &Keeper, arguments: &Arguments) -> Option<Restoration> {
    match &arguments.at {
        Some(id) => Restoration::of_save(keeper.saves().find(|save| save.id == *id)?, &keeper.root),
        None if arguments.paths.is_empty() => Restoration::of_last_loss(keeper),
        None => Restoration::of_names(keeper),
    }
}

fn say_why_nothing_comes_back(keepers: &[Keeper], arguments: &Arguments) {
    if arguments.json {
        say_json(&json!({"version": 1, "restored": [], "replaced": null}));
    } else if arguments.paths.is_empty() && arguments.at.is_none() {
        say(
            "No lost work is waiting to be brought back. `rulebind undo --list` shows all that was saved.",
        );
    } else if keepers.iter().flat_map(Keeper::saves).next().is_none() {
        say_that_nothing_is_saved(arguments);
    } else {
        say("No saved version differs from what is on disk.");
    }
}

fn say_that_nothing_is_saved(arguments: &Arguments) {
    let place = if arguments.paths.is_empty() {
        ""
    } else {
        " under that path, taken from the current folder"
    };
    say(format_args!(
        "Nothing is saved{place}. Copies of uncommitted work are made at each prompt, and kept for {KEPT_DAYS} days."
    ));
}

/// Lists the files to be restored, and asks the user to confirm unless `--yes` is given.
fn is_agreed(
    restoration: &Restoration,
    arguments: &Arguments,
    root: &Path,
) -> anyhow::Result<bool> {
    if !arguments.json {
        if restoration.root != root {
            say(format_args!("In {}:", shown(&restoration.root)));
        }
        for (id, file) in &restoration.files {
            say(format_args!("  {}  {}", describe(file), styled(FAINT, &format!("from {id}"))));
        }
    }
    if !arguments.yes && (arguments.json || !dialog::has_terminal()) {
        bail!("nothing was brought back. Run this in a terminal, or pass --yes");
    }
    Ok(arguments.yes
        || dialog::confirm("Bring these back? What they replace is saved first.", true)?)
}

fn report(restoration: &Restoration, replaced: Option<Save>, as_json: bool) {
    if as_json {
        let restored: Vec<_> =
            restoration.files.iter().map(|(_, file)| file_as_json(file)).collect();
        return say_json(
            &json!({"version": 1, "restored": restored, "replaced": replaced.map(|save| save.id)}),
        );
    }
    say(format_args!("Brought back {}.", counted(restoration.files.len(), "file")));
    if let Some(save) = replaced {
        say(format_args!("To get back what was replaced: rulebind undo --at {}", save.id));
    }
}

fn list(keepers: &[Keeper], arguments: &Arguments, root: &Path) {
    let mut saves: Vec<_> = keepers.iter().flat_map(Keeper::saves).collect();
    saves.retain(|save| arguments.at.as_ref().is_none_or(|id| save.id == *id));
    saves.sort_by_key(|save| std::cmp::Reverse(save.time));
    if arguments.json {
        return say_json(
            &json!({"version": 1, "saves": saves.iter().map(save_as_json).collect::<Vec<_>>()}),
        );
    }
    if saves.is_empty() {
        return say_that_nothing_is_saved(arguments);
    }

    // Most files of a save are as in the one before, so each save shows only its new versions.
    let mut known = HashMap::new();
    for save in saves
        .iter_mut()
        .rev()
        .filter(|save| matches!(save.reason, SaveReason::Prompt | SaveReason::BeforeCall))
    {
        let tree = save.work_tree.clone();
        save.files.retain(|file| {
            known.insert((tree.clone(), file.name.clone()), file.content.clone()).as_ref()
                != Some(&file.content)
        });
    }
    saves.retain(|save| !save.files.is_empty());
    let is_narrowed = !arguments.paths.is_empty() || arguments.at.is_some();
    let limit = |usual: usize| if is_narrowed { usize::MAX } else { usual };
    for save in saves.iter().take(limit(SAVES_SHOWN)) {
        show(save, limit(FILES_SHOWN), root);
    }
    if saves.len() > limit(SAVES_SHOWN) {
        say(format_args!(
            "… and {}. Name a path to see all of its versions.",
            counted(saves.len() - SAVES_SHOWN, "older save")
        ));
    }
}

fn show(save: &Save, file_limit: usize, root: &Path) {
    let call = one_line(save.call.as_deref().unwrap_or_default(), LINE_CHARACTERS);
    let why = match save.reason {
        SaveReason::Prompt => "at a prompt".to_owned(),
        SaveReason::BeforeCall => format!("before {call}"),
        SaveReason::Lost => format!("LOST by {call}"),
        SaveReason::BeforeUndo => "replaced by undo".to_owned(),
    };
    let tree = save.work_tree.path();
    let place = if tree == root { String::new() } else { format!("  (in {})", shown(&tree)) };
    let time =
        save.time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %T").to_string();
    say(format_args!("{}  {time}  {why}{place}", styled(STRONG, &save.id)));
    save.files.iter().take(file_limit).for_each(|file| say(format_args!("    {}", describe(file))));
    if save.files.len() > file_limit {
        say(format_args!("    … and {} more", save.files.len() - file_limit));
    }
}

/// A path made safe to print on one line.
fn shown(path: &Path) -> String {
    plain(&path.display().to_string()).replace('\n', "\\n")
}

fn describe(file: &SavedFile) -> String {
    let size = if file.is_link { "a link".to_owned() } else { counted(file.lines, "line") };
    format!("{} ({size})", shown(&file.name.path()))
}

fn file_as_json(file: &SavedFile) -> Value {
    json!({"path": file.name.path().to_string_lossy(), "lines": file.lines, "link": file.is_link})
}

fn save_as_json(save: &Save) -> Value {
    json!({
        "id": save.id,
        "time": save.time,
        "reason": save.reason,
        "call": save.call,
        "work_tree": save.work_tree.path().to_string_lossy(),
        "files": save.files.iter().map(file_as_json).collect::<Vec<_>>(),
    })
}
