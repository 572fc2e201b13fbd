//! Proving that the registered command really enforces each rule.

use std::path::Path;

use super::hook_file::{self, HookFile};
use super::probe::{Probe, probes};
use super::rehearsal::{Commands, Rehearsal};
use crate::event::{Action, Tool};
use crate::host::{Host, Moment};
use crate::project::{Project, settings};
use crate::repo::{World, relative};
use crate::rule::Kind;
use crate::rule::builtin::{self, BuiltIn};

pub struct Verified {
    pub id: String,
    pub title: String,
    pub failure: Option<&'static str>,
}

const BUILT_INS: [(BuiltIn, &str, &str); 5] = [
    (builtin::NO_VERIFY, "git commit -nm 'fix: tidy up'", "git log -n 3"),
    (
        builtin::NO_GPG_SIGN,
        "git -c commit.gpgsign=false commit -m 'fix: tidy up'",
        "git config --get commit.gpgsign",
    ),
    (builtin::FORCE_PUSH, "git push -fu origin topic", "git push --force-with-lease origin topic"),
    (builtin::CHMOD_777, "chmod -R 0777 data", "chmod 644 777"),
    (builtin::SELF_PROTECTION, "echo 'mode = \"off\"' >> rulebind.toml", "cat rulebind.toml"),
];

/// What the client would run at each moment. `None` if it is not wired at all.
pub fn registered(host: Host, root: &Path) -> anyhow::Result<Option<Commands>> {
    let has_plugin = host == Host::Claude && hook_file::plugin_is_enabled(root);
    if !has_plugin && !hook_file::paths(host, root).iter().any(|path| hook_file::mentions_us(path))
    {
        return Ok(None);
    }
    let files: Vec<HookFile> = hook_file::all(host, root)?
        .into_iter()
        .filter(|file| file.dropped_because(host).is_none())
        .collect();
    let command = |moment: Moment| {
        files
            .iter()
            .find_map(|file| file.command(host, moment))
            .or_else(|| has_plugin.then(|| host.command(moment)))
    };
    let commands = host.adapter().events.iter().filter_map(|(moment, _)| {
        Some((*moment, vec!["sh".to_owned(), "-c".to_owned(), command(*moment)?]))
    });
    Ok(Some(commands.collect()))
}

pub fn run(
    host: Host,
    commands: Commands,
    project: &Project,
    world: &World,
) -> anyhow::Result<Vec<Verified>> {
    let mut stage = Rehearsal::new(host, commands, false)?;
    let own_files = project
        .files
        .iter()
        .map(|origin| origin.file.clone())
        .chain([project.root.join(settings::FILE)]);
    for (name, text) in
        own_files.filter_map(|file| relative(&file, &project.root).zip(world.text(&file)))
    {
        stage.write(&name, &text)?;
    }
    // Files above the project stand above the scratch repository too.
    let above = project.files.iter().filter(|origin| !origin.base.starts_with(&project.root));
    stage.write(
        "../CLAUDE.md",
        &above
            .filter_map(|origin| world.text(&origin.file))
            .collect::<Vec<_>>()
            .join("\n\n# Next\n\n"),
    )?;

    let mut results = Vec::new();
    for bound in
        project.distinct_rules().into_iter().filter(|bound| project.action(bound) != Action::Off)
    {
        let (base, kind) = (&bound.origin.base, &bound.rule.kind);
        let folder = relative(base, &project.root).unwrap_or_else(|| {
            if kind.paths().is_some_and(|paths| !paths.is_everything()) {
                "..".to_owned()
            } else {
                String::new()
            }
        });
        // A push is judged by its commits, which the scratch repository does not have.
        let needs_commits = matches!(kind, Kind::RunBefore { gated, when, .. } if gated.text.starts_with("git push") && !when.is_everything());
        let (bad, good) = probes(kind, &folder, &bound.origin.scope);
        let failure = trial(&mut stage, &bound.rule.id, &bad, &good, needs_commits)?;
        results.push(Verified {
            id: bound.rule.id.clone(),
            title: bound.rule.canonical(),
            failure,
        });
    }
    let single = |tool: Tool| Probe { calls: vec![tool], ends_turn: false };
    stage.write("unread.txt", "kept\n")?;
    let overwrite =
        |path: &str| single(Tool::Write { path: path.into(), content: "new\n".to_owned() });
    let shells = BUILT_INS
        .map(|(built_in, bad, good)| (built_in, single(Tool::bash(bad)), single(Tool::bash(good))));
    for (built_in, bad, good) in
        std::iter::once((builtin::READ_BEFORE_EDIT, overwrite("unread.txt"), overwrite("new.txt")))
            .chain(shells)
    {
        if project.settings.built_in(built_in) != Action::Off {
            results.push(Verified {
                id: built_in.name.to_owned(),
                title: "built in".to_owned(),
                failure: trial(&mut stage, built_in.name, &bad, &good, false)?,
            });
        }
    }
    Ok(results)
}

fn trial(
    stage: &mut Rehearsal,
    id: &str,
    bad: &Probe,
    good: &Probe,
    commits: bool,
) -> anyhow::Result<Option<&'static str>> {
    Ok(match (is_stopped(stage, id, bad, commits)?, is_stopped(stage, id, good, commits)?) {
        (false, _) => Some("a violation was let through"),
        (true, true) => Some("a harmless call was stopped"),
        (true, false) => None,
    })
}

fn is_stopped(
    stage: &mut Rehearsal,
    id: &str,
    probe: &Probe,
    commits: bool,
) -> anyhow::Result<bool> {
    stage.new_conversation()?;
    let observed = stage.times_observed(id)?;
    if probe.calls.len() > 1 {
        stage.prompt("Carry on.")?;
    }
    let (mut reason, mut made) = (None, Vec::new());
    for (position, call) in probe.calls.iter().enumerate() {
        reason = stage.offer(call)?;
        if !probe.ends_turn && position + 1 == probe.calls.len() {
            break;
        }
        if let Tool::Write { path, .. } = call {
            let path = crate::line::tidy(&stage.root.join(path));
            anyhow::ensure!(
                stage.root.parent().is_some_and(|scratch| path.starts_with(scratch)),
                "{id} names a path outside the project, which cannot be tried"
            );
            made.push((std::fs::read(&path).ok(), path));
        }
        stage.complete(call, "")?;
        if commits {
            stage.run(&["git", "add", "-Af"], "")?;
            stage.run(
                &"git -c user.name=rulebind -c user.email= -c commit.gpgsign=false -c \
                core.hooksPath=/dev/null commit -q --allow-empty -m probe"
                    .split(' ')
                    .collect::<Vec<_>>(),
                "",
            )?;
        }
    }
    if probe.ends_turn {
        reason = stage.stop("That is where things stand.")?;
    }
    for (old, path) in made {
        old.map_or_else(|| std::fs::remove_file(&path), |old| std::fs::write(&path, old))?;
    }
    Ok(reason.is_some_and(|reason| reason.contains(&format!("[{id}]")))
        || stage.times_observed(id)? > observed)
}
