//! The things that make hooks silently dead, each with its fix.

use std::path::Path;

use super::hook_file::{self, HookFile};
use crate::check::table::is_built_in;
use crate::host::{self, HOSTS, Host};
use crate::project::Project;
use crate::project::grants::Grants;
use crate::project::settings::Mode;
use crate::project::state::{self, State};
use crate::repo::World;

pub enum Diagnosis {
    Fine(String),
    /// Worth knowing, but nothing is broken.
    Note(String),
    Broken {
        what: String,
        fix: String,
    },
}

fn broken(what: impl Into<String>, fix: impl Into<String>) -> Diagnosis {
    Diagnosis::Broken { what: what.into(), fix: fix.into() }
}

pub fn examine(project: &Project, world: &World) -> Vec<Diagnosis> {
    let mut found = vec![match super::binary_on_path() {
        Some(path) => Diagnosis::Fine(format!("rulebind is on PATH: {}", path.display())),
        None => broken(
            "rulebind is not on PATH, so every hook does nothing",
            "add the folder of this binary to PATH, or run `cargo install rulebind`",
        ),
    }];
    let has_plugin = hook_file::plugin_is_enabled(&project.root);
    found.extend(
        has_plugin.then(|| Diagnosis::Fine("the Claude Code plugin is enabled".to_owned())),
    );
    let is_wired = |host: &Host| {
        (*host == Host::Claude && has_plugin)
            || hook_file::paths(*host, &project.root)
                .iter()
                .any(|path| hook_file::mentions_us(path))
    };
    let wired: Vec<_> = HOSTS.into_iter().filter(is_wired).collect();
    if wired.is_empty() {
        found.push(broken(
            "no client has rulebind's hooks, and the plugin is not enabled",
            "run `rulebind install`",
        ));
    }
    for host in wired {
        wiring(host, project, has_plugin && host == Host::Claude, &mut found);
    }
    settings(project, world, &mut found);
    found.extend(state_folder(&project.root));
    found.extend(exceptions(&project.root));
    found
}

fn wiring(host: Host, project: &Project, has_plugin: bool, found: &mut Vec<Diagnosis>) {
    let (adapter, mut files) = (host.adapter(), Vec::new());
    for path in hook_file::paths(host, &project.root) {
        let name = project.name_of(&path);
        match HookFile::open(&path, host).map(|file| (file.dropped_because(host), file)) {
            Err(error) => found.push(broken(
                format!("{} cannot read its settings: {error:#}", adapter.title),
                format!("mend {name}"),
            )),
            Ok((Some(cause), _)) => found.push(broken(
                format!("{} ignores all of {name}, hooks too: {cause}", adapter.title),
                "correct that key",
            )),
            Ok((None, file)) => files.push(file),
        }
    }
    for file in files.iter().filter(|file| file.settings()["disableAllHooks"] == true) {
        found.push(broken(
            format!("disableAllHooks in {} switches every hook off", project.name_of(&file.path)),
            "remove that key",
        ));
    }
    let install = format!(
        "run `rulebind install{}`",
        if host == Host::Claude { String::new() } else { format!(" --host {}", adapter.name) }
    );
    let missing: Vec<_> = adapter
        .events
        .iter()
        .filter(|(moment, _)| files.iter().all(|file| file.command(host, *moment).is_none()))
        .map(|(_, event)| *event)
        .collect();
    let shared = project.root.join(host.project_hook_file());
    let holds_in_subfolders =
        files.iter().any(|file| file.path != shared && file.missing_events(host).is_empty());
    found.push(match host {
        _ if has_plugin => return,
        _ if !missing.is_empty() => broken(
            format!("{} has no rulebind hook for {}", adapter.title, missing.join(", ")),
            install,
        ),
        Host::Claude if !holds_in_subfolders => {
            broken("if started in a subfolder, Claude Code would run no rulebind hook", install)
        }
        _ => Diagnosis::Fine(format!("{} is wired", adapter.title)),
    });
    let is_trusted = host == Host::Codex
        && !files.iter().any(|file| file.is_wired(host) && host::untrusted_hooks(&file.path));
    found.extend(
        (!adapter.trust.is_empty() && !is_trusted)
            .then(|| Diagnosis::Note(adapter.trust.to_owned())),
    );
}

fn settings(project: &Project, world: &World, found: &mut Vec<Diagnosis>) {
    let settings = &project.settings;
    found.extend(
        settings.errors.iter().map(|error| broken(error, "correct or remove that setting")),
    );
    found.extend(project.problems.iter().map(|problem| broken(&problem.message, "mend that file")));
    let others =
        HOSTS[1..].iter().filter_map(|host| Project::here(&host.conventions(), world).ok());
    let ids: Vec<_> = others
        .flat_map(|other| other.rules)
        .chain(project.rules.iter().cloned())
        .map(|bound| bound.rule.id)
        .collect();
    for id in settings
        .rules
        .keys()
        .filter(|id| !is_built_in(id) && !ids.contains(id) && !settings.is_users_own(id))
    {
        found.push(broken(
            format!("the settings name `{id}`, which is no guard, finding or rule here"),
            "`rulebind compile --dry-run` lists the ids",
        ));
    }
    found.extend(match settings.mode {
        Mode::Off => Some(broken("mode = \"off\": nothing is enforced", "remove that setting")),
        Mode::Observe => Some(Diagnosis::Note(
            "mode = \"observe\": violations are logged, and nothing is blocked".to_owned(),
        )),
        Mode::Enforce => None,
    });
}

fn state_folder(root: &Path) -> Vec<Diagnosis> {
    let try_out = |state: State| {
        let probe = state.conversations().join("doctor");
        state::open_private(&probe)
            .and_then(|mut file| std::io::Write::write_all(&mut file, b"\n"))
            .and_then(|()| std::fs::remove_file(probe))
            .map(|()| state)
    };
    let state = match State::locate().and_then(try_out) {
        Ok(state) => state,
        Err(error) => {
            return vec![broken(
                format!("the state folder cannot be written: {error}"),
                format!("set {} to a folder of yours", state::VARIABLE),
            )];
        }
    };
    let fired = state::age(&state.project(root).join(crate::engine::LAST_EVENT))
        .and_then(|age| jiff::SignedDuration::try_from(age).ok());
    let fired = match fired {
        Some(age) => Diagnosis::Fine(format!(
            "a hook last fired here {:#} ago",
            jiff::SignedDuration::from_secs(age.as_secs())
        )),
        None => Diagnosis::Note(
            "no hook has fired in this project yet; start the client and run this again".to_owned(),
        ),
    };
    vec![
        Diagnosis::Fine(format!(
            "the audit log and exceptions are in {}",
            state.project(root).display()
        )),
        fired,
    ]
}

fn exceptions(root: &Path) -> Option<Diagnosis> {
    let ids = Grants::existing(&State::locate().ok()?, root)?.ids().join(", ");
    (!ids.is_empty()).then(|| {
        Diagnosis::Note(format!("you have allowed {ids}; `rulebind allow ID --revoke` ends that"))
    })
}
