//! Before a tool: judging the call, and noting it if it may run.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::Engine;
use crate::effect::{self, Act, Trace};
use crate::event::{Action, Tool, ToolCall};
use crate::guard::{self, Case, Violation};
use crate::ledger::Ledger;
use crate::ledger::audit::Decision;
use crate::line::Problem;
use crate::program::known;
use crate::project::grants::Grants;
use crate::project::settings::Mode;
use crate::project::{self, Project};
use crate::repo::{self, World, shown};
use crate::text::{Phrase, masked, one_line};

const EXPLAINED: usize = 8;
const ASK_THE_USER: Phrase = Phrase {
    en: "This needs the user's approval. Ask them; if they agree, they run this in their own \
        terminal: {0}",
    zh: "这需要用户批准。请询问用户；如果同意，请用户在自己的终端运行：{0}",
};

/// The folders in which the call does something.
fn places(trace: &Trace, world: &World) -> BTreeSet<PathBuf> {
    let files = trace.effects.iter().flat_map(|effect| match &effect.act {
        Act::Read { path, .. } | Act::Delete(path) => std::slice::from_ref(path),
        Act::Write(write) => std::slice::from_ref(&write.path),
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

/// Judges a call by the project it is made in, and by every other that it reaches into.
pub fn violations(
    trace: &Trace,
    home: &mut Project,
    ledger: Option<&Ledger>,
    state: Option<&Path>,
    world: &World,
    at: i64,
) -> Vec<Violation> {
    const OTHER_PROJECTS: usize = 8;
    let mut others: Vec<Project> = Vec::new();
    for dir in places(trace, world).iter().take(if world.is_past() { 0 } else { 2000 }) {
        home.load_nested(dir);
        let root =
            project::find_root(dir, home.conventions(), world).filter(|root| *root != home.root);
        if let Some(root) = root.filter(|root| {
            !others.iter().any(|other| other.root == *root) && others.len() < OTHER_PROJECTS
        }) {
            others.push(home.neighbour(root));
        }
        others.iter_mut().for_each(|other| other.load_nested(dir));
    }
    let projects = || std::iter::once(&*home).chain(&others);
    let mut found: Vec<Violation> = Vec::new();
    for project in projects() {
        let inner = projects()
            .map(|other| &other.root)
            .filter(|root| **root != project.root && root.starts_with(&project.root));
        let worktrees =
            inner.filter(|root| repo::main_work_tree(root).is_some()).cloned().collect();
        let is_home = project.root == home.root;
        found.extend(guard::judge(&Case {
            trace,
            project,
            is_home,
            worktrees,
            ledger,
            state,
            world,
            at,
            memo: Default::default(),
        }));
    }
    found.sort_by_key(|violation| (violation.only_observed, std::cmp::Reverse(violation.action)));
    let mut ids = HashSet::new();
    found.retain(|violation| ids.insert(violation.id.clone()));
    found
}

impl Engine<'_> {
    pub(super) fn before_tool(&mut self, call: &ToolCall) {
        let trace = effect::trace(&call.tool, &self.event.cwd, self.world);
        let state = self.state.map(|state| state.0.as_path());
        let mut found =
            violations(&trace, self.project, self.ledger, state, self.world, self.event.at);
        if self.project.settings.mode != Mode::Off {
            found.extend(
                past_a_limit(&trace, self.project.settings.only_observes(false))
                    .into_iter()
                    .chain(self.register_reads(&trace)),
            );
        }
        if !found.is_empty() || trace.line.problem == Some(Problem::Syntax) {
            self.answer(
                found,
                &self.summary(&call.tool),
                trace.line.problem == Some(Problem::Syntax),
            );
        }
        // A replayed call did run, whatever we would have said.
        if let Some(ledger) = self.ledger.filter(|_| {
            self.world.is_past() || !matches!(self.reply.refusal, Some((Action::Deny, _)))
        }) {
            ledger.start(&call.id, &trace, &self.occasion());
        }
    }

    /// Credits each `rulebind register-read` whose hash matches the file.
    fn register_reads(&self, trace: &Trace) -> Option<Violation> {
        let registers = |words: &[String]| {
            words.first().is_some_and(|word| word == "register-read")
                && !words.iter().any(|word| word == "--help")
        };
        let mut requests = trace.line.invocations.iter().filter(|invocation| {
            invocation.call.name() == "rulebind" && registers(invocation.call.typed_args())
        });
        requests.find_map(|invocation| {
            let args = invocation.call.args();
            let (file, hash) = args
                .value("--file")
                .zip(args.value("--hash"))
                .filter(|(file, hash)| known(file) && known(hash) && !self.world.is_past())?;
            let Err(cause) = confirm_hash(Path::new(file), hash) else {
                self.ledger?.mark_seen(&self.world.real(Path::new(file)));
                return None;
            };
            Some(own_violation(
                "register-read",
                Action::Deny,
                one_line(&cause, 300),
                "Read the file instead.",
                self.project.settings.only_observes(false),
            ))
        })
    }

    fn summary(&self, tool: &Tool) -> String {
        let on = |verb: &str, path: &Path| {
            one_line(
                &format!(
                    "{verb} {}",
                    shown(&self.world.real_entry(&self.event.cwd.join(path)), &self.project.root)
                ),
                200,
            )
        };
        match tool {
            Tool::Shell { text: command, .. } => masked(command, 200),
            Tool::Read(path) => on("Read", path),
            Tool::Search { path, .. } => on("Search", path),
            Tool::Edit { path, .. } => on("Edit", path),
            Tool::Write { path, .. } => on("Write", path),
            Tool::Patch(text) => masked(
                text.lines()
                    .find(|line| line.contains(" File:"))
                    .unwrap_or("Patch")
                    .trim_start_matches([' ', '*']),
                200,
            ),
        }
    }

    /// Those of the ids that an exception covers. A single exception is used up only if it lets
    /// the call through, and then also covers a second delivery of the same call.
    pub(super) fn excepted(&self, ids: &[&str]) -> Vec<String> {
        let grants = self.state.and_then(|state| Grants::existing(state, &self.project.root));
        let (Some(grants), Some(ledger)) = (grants, self.ledger) else { return Vec::new() };
        let used =
            crate::ledger::Entry::once(&format!("excepted {}", self.event.delivery.fingerprint));
        let is_copy = self.event.delivery.route.is_none() && ledger.holds(&used);
        let covered: Vec<_> =
            ids.iter().copied().filter(|id| is_copy || grants.covers(id)).collect();
        if covered.len() == ids.len()
            && !is_copy
            && !ids.is_empty()
            && grants.spend(&covered).is_ok()
        {
            ledger.add(&used);
        }
        covered.into_iter().map(Into::into).collect()
    }

    fn answer(&mut self, mut found: Vec<Violation>, call: &str, unparsed: bool) {
        let is_first = self.is_first_delivery();
        let enforced: Vec<_> = found
            .iter()
            .filter(|violation| !violation.only_observed)
            .map(|violation| violation.id.as_str())
            .collect();
        let excepted = self.excepted(&enforced);
        let passes = excepted.len() == enforced.len();
        for violation in found.iter().filter(|_| is_first) {
            let decision = match violation.action {
                _ if violation.only_observed => Decision::Observe,
                _ if excepted.contains(&violation.id) && !passes => continue,
                _ if passes => Decision::Excepted,
                Action::Ask => Decision::Ask,
                _ => Decision::Deny,
            };
            self.record(decision, &violation.id, violation.rule.as_ref(), call);
        }
        if unparsed && is_first {
            self.record(Decision::Unparsed, "unparsed", None, call);
        }
        found.retain(|violation| !violation.only_observed && !excepted.contains(&violation.id));
        let Some(action) = found.iter().map(|violation| violation.action).max() else { return };

        let mut reason: Vec<_> = found.iter().take(EXPLAINED).map(Violation::explanation).collect();
        reason.extend(
            found
                .iter()
                .skip(EXPLAINED)
                .map(|violation| format!("{} [{}]", violation.cause, violation.id)),
        );
        let allow = found
            .iter()
            .map(|violation| format!("rulebind allow {} --once", violation.id))
            .collect::<Vec<_>>()
            .join(" && ");
        if action == Action::Ask && !self.can_ask {
            reason.push(ASK_THE_USER.fill(self.project.settings.language, &[&allow]));
        }
        let action = if self.can_ask { action } else { Action::Deny };
        if action == Action::Deny && is_first && found[0].id != "register-read" {
            self.reply.notices.push(format!(
                "rulebind stopped a call: {}. To let it through, run: {allow}",
                found.iter().map(Violation::title).collect::<Vec<_>>().join("; ")
            ));
        }
        self.reply.refusal = Some((action, reason.join("\n\n")));
    }
}

/// Checks that the file has this SHA-256.
pub fn confirm_hash(file: &Path, hash: &str) -> Result<(), String> {
    if !file.is_absolute() {
        return Err(format!("{} is not an absolute path.", file.display()));
    }
    let bytes = World::live()
        .bytes(file)
        .ok_or_else(|| format!("{} is not a readable file of at most 4 MB.", file.display()))?;
    let actual: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    if actual.eq_ignore_ascii_case(hash) {
        Ok(())
    } else {
        Err(format!("The hash does not match {}.", file.display()))
    }
}

fn own_violation(
    id: &str,
    action: Action,
    cause: String,
    advice: &str,
    only_observed: bool,
) -> Violation {
    Violation {
        id: id.to_owned(),
        action,
        rule: None,
        cause,
        advice: advice.to_owned(),
        only_observed,
        place: None,
    }
}

pub fn past_a_limit(trace: &Trace, only_observed: bool) -> Option<Violation> {
    let Some(Problem::Past(limit)) = trace.line.problem else { return None };
    let cause = format!(
        "This command is past the limit of {}, so it was not checked in full.",
        limit.describe()
    );
    Some(own_violation(
        super::LIMIT,
        Action::Ask,
        cause,
        "Split it into smaller commands.",
        only_observed,
    ))
}
