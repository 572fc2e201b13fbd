//! Judging a call by the project that it is made in, and by every other that it reaches into.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::judge::{Judge, Violation};
use crate::check::{CallFacts, Check, Scope};
use crate::effect::{Act, Trace};
use crate::event::Action;
use crate::ledger::Ledger;
use crate::line::Problem;
use crate::program::known;
use crate::project::settings::Mode;
use crate::project::{self, Project};
use crate::repo::{self, World};

/// The id under which a command past a limit is put to the user.
pub const LIMIT: &str = "limit";
/// Instruction files are looked for in this many of a call's folders, and this many other projects.
const FOLDERS: usize = 2000;
const OTHER_PROJECTS: usize = 8;

/// The strictest first, and each rule once. `state` is the state folder.
pub fn violations(
    trace: &Trace,
    home: &mut Project,
    ledger: Option<&Ledger>,
    state: Option<&Path>,
    world: &World,
    at: i64,
) -> Vec<Violation> {
    let others = if world.is_past() { Vec::new() } else { load_reached(trace, home, world) };
    let projects = || std::iter::once(&*home).chain(&others);
    let mut found = Vec::new();
    for project in projects() {
        let root = &project.root;
        let inner =
            projects().map(|other| &other.root).filter(|it| *it != root && it.starts_with(root));
        let worktrees: Vec<_> =
            inner.filter(|root| repo::main_work_tree(root).is_some()).cloned().collect();
        let (is_home, facts) =
            (*root == home.root, CallFacts::new(trace, project, ledger, state, world, at));
        let judge = Judge {
            project,
            scope: Scope {
                root,
                stated: None,
                is_home,
                worktrees: &worktrees,
                trace: Some(trace),
                ledger,
                world,
            },
            look: |check: &dyn Check, scope: &Scope| check.before_call(&facts, scope),
        };
        found.extend(judge.rules(&project.rules));
        if is_home {
            found.extend(judge.built_ins());
        }
    }
    found.sort_by_key(|violation| {
        (violation.only_observed, violation.has_consent, std::cmp::Reverse(violation.action))
    });
    let mut ids = HashSet::new();
    found.retain(|violation| ids.insert(violation.id.clone()));
    found.extend(past_a_limit(trace, home));
    found
}

/// Loads the nested instruction files that the call reaches, and returns the other projects.
fn load_reached(trace: &Trace, home: &mut Project, world: &World) -> Vec<Project> {
    let mut others: Vec<Project> = Vec::new();
    for dir in places(trace, world).iter().take(FOLDERS) {
        home.load_nested(dir);
        if let Some(root) = project::find_root(dir, home.conventions(), world)
            && root != home.root
            && others.len() < OTHER_PROJECTS
            && others.iter().all(|other| other.root != root)
        {
            others.push(home.neighbour(root));
        }
        others.iter_mut().for_each(|other| other.load_nested(dir));
    }
    others
}

/// The folders in which the call does something.
fn places(trace: &Trace, world: &World) -> BTreeSet<PathBuf> {
    let files = trace.effects.iter().flat_map(|effect| match &effect.act {
        Act::Read { path, .. } | Act::Delete(path) => std::slice::from_ref(path),
        Act::Write(write) => std::slice::from_ref(&write.path),
        Act::AddPackages { manifest, .. } => std::slice::from_ref(manifest),
        Act::Stage { paths, .. } => paths,
        Act::Commit(commit) => &commit.paths,
        _ => &[],
    });
    let roots = trace.effects.iter().filter_map(|effect| match &effect.act {
        Act::Commit(commit) => Some(commit.root.clone()),
        Act::Push(push) => Some(push.root.clone()),
        Act::Search(search) => Some(search.root.clone()),
        _ => None,
    });
    let dirs: HashSet<_> =
        trace.line.invocations.iter().map(|invocation| &invocation.dir).collect();
    let all = files
        .filter_map(|file| file.parent().map(Path::to_owned))
        .chain(roots)
        .chain(dirs.into_iter().map(|dir| world.real(dir)));
    all.filter(|dir| known(&dir.to_string_lossy())).collect()
}

fn past_a_limit(trace: &Trace, project: &Project) -> Option<Violation> {
    let Some(Problem::Past(limit)) = trace.line.problem else { return None };
    let cause = format!(
        "This command is past the limit of {}, so it was not checked in full.",
        limit.describe()
    );
    let advice = "Split it into smaller commands.";
    (project.settings.mode != Mode::Off)
        .then(|| Violation::own(LIMIT, Action::Ask, cause, advice, project))
}
