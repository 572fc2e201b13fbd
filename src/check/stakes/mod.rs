//! What a call would destroy for good: the last copy of something that the conversation did not make.
//!
//! `files` finds what a deleted or overwritten path holds that git lacks, and `in_git` the stashes and
//! commits that would go. [`Survivors`] then leaves out whatever is the agent's own or is kept elsewhere.

mod files;
mod in_git;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::CallFacts;
use crate::effect::{Act, Effect, Loss, Lost, Way};
use crate::ledger::{FileDigest, FileVersion, Lineage, Origins, Session};
use crate::program::Role;
use crate::repo::{Git, Stamp, World, relative};
use crate::source;

/// A file is looked for in this many of the latest commits and stashes of each kind.
const REVISIONS: usize = 4;
/// How many of a file's newest versions, and how many of its oldest, are looked for in git.
const VERSIONS: usize = 50;

/// The work that one command of a line would destroy.
#[derive(Default)]
pub struct Stakes {
    pub files: Vec<PathBuf>,
    /// One of the files is ignored by git or lies outside any repository, so it is not among "my changes".
    pub has_data: bool,
    pub stashed: Vec<PathBuf>,
    /// The subjects of the commits that no other ref holds, and the branch that they are on.
    pub commits: Vec<String>,
    pub branch: Option<String>,
    /// A folder holds too much to look through, or the line could not be read.
    pub is_unknown: bool,
}

/// Whether the call would take anything that git lacks, whoever made it.
pub fn exist(facts: &CallFacts) -> bool {
    let mut finder = files::UnsavedFinder::new(facts);
    facts.trace.losses.iter().any(|loss| match &loss.what {
        Lost::Content { path, spared, .. } => !finder.unsaved_at(path, spared).files.is_empty(),
        Lost::Stashes { .. } => true,
        Lost::Commits { .. } | Lost::Unknown => false,
    })
}

/// The stakes of each step of the call that has any. Git is asked once for the whole line.
pub fn by_step(facts: &CallFacts) -> BTreeMap<Option<usize>, Stakes> {
    let no_record = Session::default();
    let session = facts.session().unwrap_or(&no_record);
    let world = facts.world;
    let survivors = Survivors::new(session, &facts.trace.losses, world);
    let mut finder = files::UnsavedFinder::new(facts);
    let mut stakes = BTreeMap::<_, Stakes>::new();
    let mut candidates = Vec::new();
    for loss in &facts.trace.losses {
        let of_step = stakes.entry(loss.step).or_default();
        match &loss.what {
            Lost::Content { path, spared, way } => {
                let found = finder.unsaved_at(path, spared);
                of_step.is_unknown |= found.is_partial;
                of_step.commits.extend(
                    found
                        .repositories
                        .iter()
                        .flat_map(|root| in_git::unpushed(root, session, world)),
                );
                for file in found.files {
                    let Some(digest) = FileDigest::on_disk(&file.path, world) else { continue };
                    // An `.env` file has no saved copy, so the user must name it even if git
                    // does not ignore it.
                    let is_data = file.is_data || source::is_env_file(&file.path);
                    let lineage =
                        survivors.lineage(FileVersion { path: file.path, digest: digest.bytes });
                    // If the agent has read the whole file, deleting or replacing it is deliberate.
                    if *way == Way::Swept || !was_read(&lineage, loss, session, facts) {
                        candidates.push((lineage, Whereabouts { loss, is_data }));
                    }
                }
            }
            Lost::Stashes { root, positions } => {
                for version in in_git::stashed(root, positions, session, world).unwrap_or_default()
                {
                    candidates
                        .push((survivors.lineage(version), Whereabouts { loss, is_data: false }));
                }
            }
            Lost::Commits { root, branch, new_tip } => {
                let new_tip = new_tip.as_deref();
                of_step.commits.extend(in_git::abandoned(
                    root,
                    branch.as_deref(),
                    new_tip,
                    session,
                    world,
                ));
                of_step.branch = branch.clone();
            }
            Lost::Unknown => of_step.is_unknown = true,
        }
    }
    let (lineages, whereabouts): (Vec<_>, Vec<_>) = candidates.into_iter().unzip();
    for position in survivors.last_copies(&lineages) {
        let place = &whereabouts[position];
        stakes.entry(place.loss.step).or_default().add(&lineages[position], place);
    }
    stakes
}

/// Where a version that is at stake lies.
struct Whereabouts<'a> {
    loss: &'a Loss,
    is_data: bool,
}

impl Stakes {
    fn add(&mut self, lineage: &Lineage, place: &Whereabouts) {
        let is_stashed = matches!(place.loss.what, Lost::Stashes { .. });
        let list = if is_stashed { &mut self.stashed } else { &mut self.files };
        list.push(lineage.versions[0].path.clone());
        self.has_data |= place.is_data;
    }
}

/// Whether the agent was shown the whole content, or the same command line copies or pipes the
/// content elsewhere before it is lost.
fn was_read(lineage: &Lineage, loss: &Loss, session: &Session, facts: &CallFacts) -> bool {
    let passes_on = |effect: &Effect| {
        let Act::Read { path, .. } = &effect.act else { return false };
        let Some(reader) = facts.trace.invocation(effect) else { return false };
        // Git shows what it holds itself, and not what is on the disk.
        *path == lineage.versions[0].path
            && effect.step <= loss.step
            && reader.call.name() != "git"
            && (reader.captured || effect.step == loss.step || reader.call.is(Role::PassesInputOn))
    };
    lineage.versions.iter().any(|version| session.was_shown(version.digest))
        || facts.trace.effects.iter().any(passes_on)
}

/// The places in which content outlives some losses: commits, stashes and other files.
pub struct Survivors<'a> {
    session: &'a Session,
    origins: Origins<'a>,
    losses: &'a [Loss],
    world: &'a World,
}

impl<'a> Survivors<'a> {
    pub fn new(session: &'a Session, losses: &'a [Loss], world: &'a World) -> Self {
        Self { session, origins: Origins::of(session), losses, world }
    }

    pub fn lineage(&self, version: FileVersion) -> Lineage {
        self.origins.lineage(version, self.world)
    }

    /// The lineage of a content that the file no longer holds, and had with this stamp and time of birth.
    pub fn lineage_of_saved(
        &self,
        version: FileVersion,
        stamp: Stamp,
        born: Option<i64>,
    ) -> Lineage {
        self.origins.lineage_by_stamp(version, Some(stamp), born)
    }

    /// The positions of the lineages that the agent did not make from nothing, and of which no version
    /// survives. If an earlier version survives, all that is lost is the agent's own change to it.
    pub fn last_copies(&self, lineages: &[Lineage]) -> Vec<usize> {
        let mut open: Vec<_> =
            (0..lineages.len()).filter(|&at| !lineages[at].is_from_nothing).collect();
        let versions = |at: &usize| {
            let all = &lineages[*at].versions;
            all.iter().take(VERSIONS).chain(all.iter().skip(VERSIONS).rev().take(VERSIONS))
        };
        let wanted: Vec<_> = open.iter().flat_map(versions).collect();
        let mut surviving = self.in_files(&wanted);
        surviving.extend(self.in_repositories(&wanted));
        open.retain(|at| !versions(at).any(|version| surviving.contains(&version.digest)));
        open
    }

    /// Returns the wanted digests that are still held by a file that the command leaves alone.
    fn in_files(&self, wanted: &[&FileVersion]) -> HashSet<u64> {
        let taken = self.losses.iter().filter_map(|loss| match &loss.what {
            Lost::Content { path, .. } => Some(path.as_path()),
            _ => None,
        });
        let taken: HashSet<&Path> = taken.collect();
        let digests: HashSet<_> = wanted.iter().map(|version| version.digest).collect();
        let recorded = self.session.changes.iter().filter(|change| {
            change.after.as_ref().is_some_and(|after| digests.contains(&after.bytes))
        });
        let mut candidates: BTreeSet<_> = recorded.map(|change| &change.path).collect();
        candidates.extend(wanted.iter().map(|version| &version.path));
        candidates.retain(|path| !path.ancestors().any(|path| taken.contains(path)));
        candidates
            .into_iter()
            .filter_map(|path| Some(FileDigest::on_disk(path, self.world)?.bytes))
            .collect()
    }

    /// The digests that the wanted files have in recent commits and in stashes that stay.
    fn in_repositories(&self, wanted: &[&FileVersion]) -> HashSet<u64> {
        let mut names_by_root = BTreeMap::<PathBuf, BTreeSet<String>>::new();
        for path in wanted.iter().map(|version| &version.path).collect::<BTreeSet<_>>() {
            if let Some(root) = path.parent().and_then(|dir| self.world.work_tree(dir)) {
                let name = relative(path, &root);
                names_by_root.entry(root).or_default().extend(name);
            }
        }
        let mut digests = HashSet::new();
        for (root, names) in names_by_root {
            let Some(git) = self.world.git(&root) else { continue };
            let revisions = self.lasting_revisions(&git);
            let objects = names.iter().flat_map(|name| {
                revisions.iter().map(move |revision| format!("{revision}:{name}"))
            });
            let contents = git.files_named(&objects.collect::<Vec<_>>()).unwrap_or_default();
            digests
                .extend(contents.iter().flatten().map(|bytes| FileDigest::of_bytes(bytes).bytes));
        }
        digests
    }

    /// HEAD, the commits that it has been at, the newest branches, and the stashes that are not dropped.
    fn lasting_revisions(&self, git: &Git) -> BTreeSet<String> {
        let count = format!("--count={REVISIONS}");
        let newest = [
            "for-each-ref",
            "--sort=-committerdate",
            &count,
            "--format=%(objectname)",
            "refs/heads",
        ];
        let mut revisions: BTreeSet<_> =
            git.ask(&newest).unwrap_or_default().lines().map(String::from).collect();
        let visited =
            self.session.commits.iter().rev().take(REVISIONS).chain(self.session.commits.first());
        revisions.extend(visited.map(|(_, id)| id.clone()));
        revisions.insert("HEAD".to_owned());

        let is_dropped = |at: &usize| {
            self.losses.iter().any(|loss| matches!(&loss.what, Lost::Stashes { positions, .. } if positions.contains(at)))
        };
        for at in (0..in_git::stash_count(git)).filter(|at| !is_dropped(at)).take(REVISIONS) {
            revisions.extend([format!("stash@{{{at}}}"), format!("stash@{{{at}}}^3")]);
        }
        revisions
    }
}
