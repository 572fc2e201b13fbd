//! `rulebind install`.

use std::path::Path;

use super::output::{self, say};
use super::{Answer, client_name, compile, guarded_project, verify};
use crate::client::{self, Client, Level};
use crate::project::FileEdits;
use crate::repo::World;
use crate::wiring::{git_hooks, record, setup};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rulebind install\n  rulebind install --host codex --host gemini \
        --git-hooks"
)]
pub struct Arguments {
    /// The client to wire; repeat it for several [default: claude]
    #[arg(long = "host", value_parser = client_name(), value_name = "HOST")]
    hosts: Vec<&'static dyn Client>,
    /// Wire your own settings, for every project
    #[arg(long)]
    user: bool,
    /// Also demand evidence and self-checks in every claim of done
    #[arg(long)]
    strict: bool,
    /// Only wire: write no rules.json, and do not verify
    #[arg(long)]
    no_compile: bool,
    /// Also check commits and pushes in git's own hooks
    #[arg(long)]
    git_hooks: bool,
}

pub fn run(arguments: &Arguments) -> Answer {
    let (world, user) = (World::live(), arguments.user);
    let clients =
        if arguments.hosts.is_empty() { &[client::DEFAULT][..] } else { &arguments.hosts };
    let project = guarded_project(clients, &world)?;
    compile::refuse_home(&project, user, &world)?;
    let (root, mut edits) = (&project.root, FileEdits::default());
    let level = if user { Level::User } else { Level::Project(root) };
    for client in clients {
        client.registration().add(&mut edits, level)?;
    }
    for client in clients {
        client.registration().equip(&mut edits, level, &world)?;
    }
    if arguments.strict {
        setup::make_strict(&mut edits, level)?;
    }
    if arguments.git_hooks {
        git_hooks::add(&mut edits, root, &world)?;
    }
    if !arguments.no_compile && !user {
        record::write(&mut edits, root, clients, &world)?;
        compile::list(&project);
    }
    output::carry_out(&edits, root, false)?;
    let verified = arguments.no_compile || verify::all(&world, false)?;

    for info in clients.iter().map(|client| client.info()) {
        if let Some(trust) = info.trust {
            say(format_args!("Still to do for {}: {trust}", info.title));
        }
    }
    if arguments.hosts.is_empty() {
        suggest_others(root);
    }
    Ok(verified)
}

fn suggest_others(root: &Path) {
    for client in client::ALL {
        let (title, name) = (client.info().title, client.info().name);
        if client.info().is_present(root) && !client.registration().is_wired(root) {
            say(format_args!("Found {title} too. To wire it: rulebind install --host {name}"));
        }
    }
}
