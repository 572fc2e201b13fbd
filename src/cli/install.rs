//! `rulebind install`.

use anyhow::Context;

use super::output::{self, say};
use super::{Answer, compile, sound_project, verify};
use crate::host::{HOSTS, Host};
use crate::repo::World;
use crate::wiring::{self, FileEdits, git_hooks, hook_file};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rulebind install\n  rulebind install --host codex --host gemini \
        --git-hooks"
)]
pub struct Arguments {
    /// The client to wire; repeat it for several [default: claude]
    #[arg(long = "host", value_enum, value_name = "HOST")]
    hosts: Vec<Host>,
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
    let project = sound_project(Host::Claude, &world)?;
    compile::refuse_home(&project, user, &world)?;
    let (root, mut edits) = (&project.root, FileEdits::default());
    let hosts = if arguments.hosts.is_empty() { &[Host::Claude][..] } else { &arguments.hosts };
    for host in hosts {
        edits.wire(*host, root, user)?;
    }
    if hosts.contains(&Host::Claude) && !user {
        edits.wire_local(root, &world)?;
    }
    if hosts.contains(&Host::Claude) && !hook_file::plugin_is_enabled(root) {
        edits.copy_extras(&if user {
            Host::Claude.home().context("there is no home folder")?
        } else {
            root.join(".claude")
        })?;
    }
    if arguments.strict {
        edits.make_strict(root, user)?;
    }
    if arguments.git_hooks {
        git_hooks::add(&mut edits, root, &world)?;
    }
    if !arguments.no_compile && !user {
        edits.write_record(&project)?;
        compile::list(&project);
    }
    output::carry_out(&edits, root, false)?;
    let verified = arguments.no_compile || verify::all(&world, false)?;

    for adapter in
        hosts.iter().map(|host| host.adapter()).filter(|adapter| !adapter.trust.is_empty())
    {
        say(format_args!("Still to do for {}: {}", adapter.title, adapter.trust));
    }
    let is_present = |host: &Host| {
        wiring::program_on_path(host.adapter().name).is_some()
            || host.home().is_some_and(|home| home.is_dir())
            || root.join(format!(".{}", host.adapter().name)).is_dir()
    };
    let is_wired =
        |host: &Host| hook_file::paths(*host, root).iter().any(|path| hook_file::mentions_us(path));
    for adapter in HOSTS
        .iter()
        .filter(|host| arguments.hosts.is_empty() && is_present(host) && !is_wired(host))
        .map(|host| host.adapter())
    {
        say(format_args!(
            "Found {} too. To wire it: rulebind install --host {}",
            adapter.title, adapter.name
        ));
    }
    Ok(verified)
}
