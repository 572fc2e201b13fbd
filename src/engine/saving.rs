//! Saving the uncommitted work at a prompt and before a risky call, and noticing when a call has taken
//! some of the user's.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::time::Duration;

use super::Engine;
use crate::audit::Decision;
use crate::check::Survivors;
use crate::effect::{self, Act, Text, Trace};
use crate::event::{Tool, ToolCall};
use crate::ledger::{FileDigest, FileVersion, Lineage};
use crate::line::Invocation;
use crate::program::{CheckKind, Role};
use crate::project::settings::Mode;
use crate::repo::relative;
use crate::saved::{
    LatestCopy, Omission, OmissionReason, Privacy, SaveReason, SavedFile, Store, Uncommitted,
};
use crate::text::{Phrase, some_of};

/// File times lag the clock by up to this many nanoseconds.
const CLOCK_TICK: i64 = 20_000_000;
/// The audit log names this guard for a loss that it could not foresee.
const LOST_WORK: &str = "lost-work";

const WORK_IS_GONE: Phrase = Phrase {
    en: "rulebind: this call destroyed uncommitted work in {files}, which this conversation did not make. \
        Tell the user now. A copy was saved, and they can bring it back with `rulebind undo`.",
    zh: "rulebind: 这次调用毁掉了 {files} 中未提交的内容，而这些内容不是本次对话写的。\
        请立即告诉用户。副本已保存，用户可以用 `rulebind undo` 恢复。",
};

impl Engine<'_> {
    /// The store for copies of uncommitted work, or `None` if no copies are to be made.
    fn store_of_copies(&self) -> Option<Store> {
        let settings = &self.project.settings;
        if self.is_replay || !settings.undo || settings.mode == Mode::Off {
            return None;
        }
        Store::of(&self.project.root)
    }

    /// Copies what is uncommitted. If that fails the work goes on, and the user is told.
    pub(super) fn save_work(&mut self, reason: SaveReason, call: Option<&str>) {
        let Some(store) = self.store_of_copies() else { return };
        let Some(uncommitted) = Uncommitted::of(&self.project.root, self.world) else { return };
        // A `never-read` rule may stand in the instruction file of any of these folders.
        let folders: BTreeSet<_> =
            uncommitted.names.iter().filter_map(|name| name.parent()).collect();
        for folder in folders {
            self.project.load_nested(&uncommitted.root.join(folder));
        }

        let privacy = Privacy { project: self.project, world: self.world };
        match store.save_tree(uncommitted, reason, call, &privacy) {
            Ok(omissions) => self.report_omissions(omissions),
            Err(error) => self.notify_once(format!(
                "rulebind made no copy of your uncommitted work, so `undo` cannot bring it back: {}.",
                error.kind()
            )),
        }
    }

    /// Tells the user which files were not copied, and why.
    fn report_omissions(&mut self, omissions: Vec<Omission>) {
        let mut names_by_reason = BTreeMap::<_, Vec<_>>::new();
        for omission in
            omissions.into_iter().filter(|omission| omission.reason != OmissionReason::Private)
        {
            let name = self.project.shown(&self.project.root.join(omission.name));
            names_by_reason.entry(omission.reason).or_default().push(name);
        }
        for (reason, names) in names_by_reason {
            self.notify_once(format!(
                "rulebind made no copy of {}, since {}.",
                some_of(&names),
                reason.describe()
            ));
        }
    }

    /// After a call, tells the user and the agent if saved work that the agent did not make is gone.
    pub(super) fn notice_lost_work(&mut self, call: &ToolCall) {
        // An edit or a patch says what it replaces, and the agent has had to read the file for it.
        if !matches!(call.tool, Tool::Shell { .. } | Tool::Rerun(_) | Tool::Other { .. }) {
            return;
        }
        let Some(store) = self.store_of_copies() else { return };
        let Some(began) = self.session().and_then(|session| session.last_call_began()) else {
            return;
        };
        let root = self.project.root.clone();
        let mut touched = store.latest(&root);
        touched.retain(|LatestCopy { file, .. }| {
            self.world
                .arrived(&root.join(file.name.path()))
                .is_some_and(|time| time + CLOCK_TICK >= began)
        });
        if touched.is_empty() {
            return;
        }
        let trace = effect::trace(&call.tool, &self.event.cwd, self.world);
        touched.retain(|LatestCopy { file, .. }| !is_edited(&root.join(file.name.path()), &trace));
        let mut lost = self.lost_among(touched, &store);
        if !lost.is_empty() {
            let moved = self.digests_in_inner_repositories(began);
            lost.retain(|file| !moved.contains(&file.digest));
        }
        if lost.is_empty() || !self.is_first_delivery() {
            return;
        }

        let names: Vec<_> =
            lost.iter().map(|file| self.project.shown(&root.join(file.name.path()))).collect();
        let (files, summary) = (some_of(&names), self.summary(&call.tool, &trace));
        if !self.is_news_this_turn(&format!(
            "lost {:?}",
            lost.iter().map(|file| &file.content).collect::<Vec<_>>()
        )) {
            return;
        }
        let command = match store.note_loss(&root, &summary, lost) {
            Ok(_) => "rulebind undo",
            Err(_) => "rulebind undo PATH",
        };
        // In a repository inside another, the user's terminal is most likely in the outer one.
        let is_inner = root.parent().is_some_and(|dir| self.world.work_tree(dir).is_some());
        let way_back = match shlex::try_quote(&root.to_string_lossy()) {
            Ok(folder) if is_inner => format!("cd {folder} && {command}"),
            _ => command.to_owned(),
        };
        self.log_event(Decision::Warn, LOST_WORK, &summary);
        self.reply.notices.push(format!("rulebind: a call destroyed your uncommitted work in {files}. To bring it back: {way_back}"));
        self.reply
            .add_context(&WORK_IS_GONE.fill(self.project.settings.language, &[("files", files)]));
    }

    /// Returns the saved files that are lost: their content is gone, was not the agent's, and is
    /// kept nowhere else.
    fn lost_among(&mut self, mut files: Vec<LatestCopy>, store: &Store) -> Vec<SavedFile> {
        let root = &self.project.root;
        files.retain(|LatestCopy { file, .. }| {
            FileDigest::on_disk(&root.join(file.name.path()), self.world).map(|it| it.bytes)
                != Some(file.digest)
        });
        let Some(ledger) = self.ledger.as_deref_mut().filter(|_| !files.is_empty()) else {
            return Vec::new();
        };
        // The survey finds the content if the call has only moved it.
        ledger.survey(self.project, self.event.at, self.world);
        let survivors = Survivors::new(ledger.session(), &[], self.world);
        let lineage = |LatestCopy { file, stamp, born }: &LatestCopy| {
            let version = FileVersion { path: root.join(file.name.path()), digest: file.digest };
            survivors.lineage_of_saved(version, *stamp, *born)
        };
        let lineages: Vec<_> = files.iter().map(lineage).collect();
        let last_copies = survivors.last_copies(&lineages).into_iter();
        last_copies
            .filter(|&at| self.is_gone(&files[at].file, &lineages[at], store))
            .map(|at| files[at].file.clone())
            .collect()
    }

    /// The digests of the files in submodules and nested repositories that are uncommitted, or were
    /// committed since `began`. The ledger's survey does not look there, so it misses a file that was
    /// moved to such a place.
    fn digests_in_inner_repositories(&self, began: i64) -> HashSet<u64> {
        let since = format!("--since=@{}", Duration::from_nanos(began.unsigned_abs()).as_secs());
        let uncommitted = Uncommitted::of(&self.project.root, self.world);
        let roots = uncommitted.into_iter().flat_map(|it| it.inner_roots);
        let mut digests = HashSet::new();
        for git in roots.filter_map(|root| self.world.git(&root)) {
            let committed = git.names(&["log", &since, "-z", "--name-only", "--format="]);
            let changed = git.status().into_iter().flat_map(|status| &status.entries);
            let names =
                changed.map(|entry| entry.path.clone()).chain(committed.unwrap_or_default());
            let digest = |name| Some(FileDigest::on_disk(&git.root.join(name), self.world)?.bytes);
            digests.extend(names.filter_map(digest));
        }
        digests
    }

    /// Whether most of the lines that the user had added to the committed file are no longer in it.
    fn is_gone(&self, file: &SavedFile, lineage: &Lineage, store: &Store) -> bool {
        let name = file.name.path();
        let path = self.project.root.join(&name);
        if file.is_link {
            return !self.world.is_link(&path);
        }
        let of_user = lineage.versions.last().filter(|oldest| oldest.digest != file.digest);
        let saved = of_user
            .and_then(|oldest| store.find(&name, oldest.digest))
            .or_else(|| store.content(file).ok());
        let Some(saved) = saved.filter(|saved| !saved.is_empty()) else { return false };
        let Some(now) = self.world.bytes(&path) else {
            return self.world.exists(&path) == Some(false);
        };
        let committed = self
            .world
            .git(&path)
            .and_then(|git| git.contents("HEAD", &[relative(&path, &git.root)?])?.pop()?);
        has_lost_lines(&committed.unwrap_or_default(), &saved, &now)
    }
}

/// Whether the line changes a part of the file on purpose, as `sed -i` does.
fn is_edited(path: &Path, trace: &Trace) -> bool {
    trace.write_to(path).is_some_and(|write| {
        matches!(write.text, Text::Sed { .. } | Text::Replaced(_) | Text::Formatted)
    })
}

/// Lines are compared by their letters and digits alone, so that a formatter loses nothing.
fn has_lost_lines(committed: &[u8], saved: &[u8], now: &[u8]) -> bool {
    /// The most lines added by the user that are looked for in the file.
    const LINES_COMPARED: usize = 200;
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let lines =
        |bytes: &[u8]| String::from_utf8_lossy(bytes).lines().map(letters).collect::<Vec<_>>();
    let committed_lines: HashSet<_> = lines(committed).into_iter().collect();
    let mut added = lines(saved);
    added.retain(|line| !line.is_empty() && !committed_lines.contains(line));
    added.truncate(LINES_COMPARED);
    if added.is_empty() {
        // The user had only removed or moved lines, which is lost if the committed file is back.
        return now == committed;
    }
    let remaining = lines(now).concat();
    let missing = added.iter().filter(|line| !remaining.contains(*line)).count();
    missing * 2 > added.len()
}

/// Whether the call may delete or overwrite files: it is seen to, or it runs code that we cannot follow.
pub(super) fn may_destroy(trace: &Trace) -> bool {
    let replaces = |act: &Act| match act {
        Act::Write(write) => {
            write.created != Some(true)
                && matches!(write.text, Text::Unknown | Text::Restored { .. })
        }
        Act::Delete(_) | Act::MoveBaseline => true,
        _ => false,
    };
    let is_opaque = |step: &Invocation| {
        step.call.check_kind() == Some(CheckKind::Trial) && !step.call.is(Role::Requests)
    };
    trace.line.problem.is_some()
        || !trace.losses.is_empty()
        || trace.effects.iter().any(|effect| replaces(&effect.act))
        || trace.line.invocations.iter().any(is_opaque)
}
