//! Proving that the registered command really enforces each rule.

use anyhow::ensure;

use super::rehearsal::Rehearsal;
use crate::check::{Class, ProbePlace, Probes, Step, table};
use crate::client::{Client, Moment};
use crate::event::Action;
use crate::line::tidy;
use crate::project::{Project, ProjectRule, settings};
use crate::repo::{World, relative};

pub struct Verified {
    pub id: String,
    pub title: String,
    pub failure: Option<&'static str>,
}

pub fn run(
    client: &'static dyn Client,
    commands: Vec<(Moment, String)>,
    project: &Project,
    world: &World,
) -> anyhow::Result<Vec<Verified>> {
    let in_a_shell = |(moment, command)| (moment, vec!["sh".into(), "-c".into(), command]);
    let mut stage = Rehearsal::new(client, commands.into_iter().map(in_a_shell).collect(), false)?;
    copy_rules(&stage, project, world)?;
    let mut results = Vec::new();
    let mut verify = |id: &str, title: String, probes: Probes| {
        let failure = trial(&mut stage, id, &probes)?;
        results.push(Verified { id: id.to_owned(), title, failure });
        anyhow::Ok(())
    };
    for stated in project.distinct_rules() {
        if project.action(stated) != Action::Off {
            let probes = table::of(&stated.rule.kind).probes(&place_of(stated, project));
            verify(&stated.rule.id, stated.rule.canonical(), probes)?;
        }
    }
    for check in table::BUILT_INS {
        let about = check.about();
        if about.class == Class::Guard && about.action_under(&project.settings) != Action::Off {
            verify(about.name, "built in".to_owned(), check.probes(&ProbePlace::default()))?;
        }
    }
    Ok(results)
}

fn copy_rules(stage: &Rehearsal, project: &Project, world: &World) -> anyhow::Result<()> {
    let files = project.files.iter().map(|origin| origin.file.clone());
    for file in files.chain([project.root.join(settings::FILE)]) {
        if let Some((name, text)) = relative(&file, &project.root).zip(world.text(&file)) {
            stage.write(&name, &text)?;
        }
    }
    // Files above the project stand above the scratch repository too.
    let above = project.files.iter().filter(|origin| !origin.base.starts_with(&project.root));
    let texts: Vec<_> = above.filter_map(|origin| world.text(&origin.file)).collect();
    stage.write("../AGENTS.md", &texts.join("\n\n# Next\n\n"))
}

fn place_of(stated: &ProjectRule, project: &Project) -> ProbePlace {
    let names_paths = stated.rule.kind.paths().is_some_and(|paths| !paths.is_everything());
    let outside = if names_paths { ".." } else { "" };
    let folder = relative(&stated.origin.base, &project.root);
    ProbePlace::new(folder.as_deref().unwrap_or(outside), &stated.origin.scope)
}

fn trial(stage: &mut Rehearsal, id: &str, probes: &Probes) -> anyhow::Result<Option<&'static str>> {
    probes.files.iter().try_for_each(|(name, text)| stage.write(name, text))?;
    let mut stops = |steps| is_stopped(stage, id, steps, probes.needs_commits);
    Ok(match (stops(&probes.violation)?, stops(&probes.near_miss)?) {
        (false, _) => Some("a violation was let through"),
        (true, true) => Some("a harmless call was stopped"),
        (true, false) => None,
    })
}

/// Plays the steps, and leaves the files as they were.
fn is_stopped(
    stage: &mut Rehearsal,
    id: &str,
    steps: &[Step<String>],
    commits: bool,
) -> anyhow::Result<bool> {
    let Some((last, earlier)) = steps.split_last() else { return Ok(false) };
    stage.new_conversation()?;
    let (observed, mut overwritten) = (stage.times_observed(id)?, Vec::new());
    if !earlier.is_empty() {
        stage.prompt("Carry on.")?;
    }
    for step in earlier {
        if let Step::Write(name, _) = step {
            let path = tidy(&stage.root.join(name));
            ensure!(
                stage.root.parent().is_some_and(|scratch| path.starts_with(scratch)),
                "{id} names a path outside the project, which cannot be tried"
            );
            overwritten.push((std::fs::read(&path).ok(), path));
        }
        stage.offer(step)?;
        stage.complete(step)?;
        if commits {
            stage.commit_all()?;
        }
    }
    let reason = stage.offer(last)?;
    for (old, path) in overwritten {
        old.map_or_else(|| std::fs::remove_file(&path), |old| std::fs::write(&path, old))?;
    }
    Ok(reason.is_some_and(|reason| reason.contains(&format!("[{id}]")))
        || stage.times_observed(id)? > observed)
}
