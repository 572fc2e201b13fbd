//! Which dangers pass because nothing of value is at stake: the target is made for tests, or this
//! conversation made it.

use std::path::Path;

use super::{has_word, is_in_production, may_be_local, words_of};
use crate::check::CallFacts;
use crate::claim::request::ENVIRONMENTS;
use crate::effect::{CONTAINER, DATABASE, Danger, ROWS, SAMPLE_ROWS, creation_key};
use crate::ledger::{Outcome, Run, RunRole};
use crate::program::hazard::{Hazard, MIGRATION_TABLES, is_shared_process};
use crate::program::known;
use crate::text::{Words, find_words, host};

/// Words that mark a name as that of something made to be thrown away.
const TEMPORARY: Words = Words("tmp temp temporary scratch throwaway probe");
/// Words that mark a database, a cluster or a resource as one for tests. They do not apply to
/// tables, since a table such as `test_results` may hold real data.
const FOR_TESTS: Words =
    Words("tests testing testdb testpypi e2e sandbox minikube k3d localstack verdaccio");
/// Words that end in `test` but have nothing to do with testing.
const NO_TESTS: Words = Words("latest contest protest attest greatest fastest shortest");
/// How the name of a cluster that runs on this machine begins.
const LOCAL_CLUSTERS: Words = Words("kind- docker-desktop");
const TEMPORARY_FOLDERS: Words =
    Words("/tmp /var/tmp /private/tmp /var/folders /private/var/folders /dev/shm");

/// Whether the danger's target is disposable, such as a test database or one the agent made.
pub fn is_throwaway(facts: &CallFacts, danger: &Danger) -> bool {
    let Danger { targets, places, files, family, .. } = danger;
    let all_targets = |holds: &dyn Fn(&str) -> bool| {
        !targets.is_empty() && targets.iter().all(|target| holds(target))
    };
    let is_own = |name: &str| match family.as_str() {
        DATABASE => is_own_database(facts, danger, name),
        _ => known(name) && was_made(facts, danger, &danger.key_of(name)),
    };
    match danger.hazard {
        Hazard::KillsByName => {
            all_targets(&|name| is_named_after_project(facts, name) || is_own_process(facts, name))
        }
        Hazard::AddsIgnored => files.iter().all(|file| is_temporary(facts, file)),
        Hazard::BreaksSystemPackages => all_targets(&is_own),
        Hazard::RunsDownload | Hazard::MergesAsAdmin | Hazard::WritesDisk => false,
        Hazard::DeletesRows if are_rows_expendable(facts, danger) => true,
        Hazard::DropsData | Hazard::DeletesRows
            if may_be_local(danger)
                && all_targets(&|name| MIGRATION_TABLES.has(&name.to_lowercase())) =>
        {
            true
        }
        _ if all_targets(&is_own) => true,
        _ if files.iter().any(|file| is_throwaway_file(facts, danger, file)) => true,
        _ if is_in_production(danger) => false,
        Hazard::DropsData if all_targets(&|name| is_scratch_database(facts, danger, name)) => true,
        hazard => {
            // A database on this machine may well hold the user's only copy of its data.
            let is_of_data =
                matches!(hazard, Hazard::DropsData | Hazard::RestoresDump | Hazard::DeletesRows);
            let is_throwaway_place = |place: &String| match is_of_data {
                true => is_named_for_tests(place) || is_own_database(facts, danger, place),
                false => {
                    is_named_for_tests(place)
                        || host::is_this_machine(place)
                        || LOCAL_CLUSTERS.open(place)
                }
            };
            places.iter().any(is_throwaway_place)
                || (is_of_data && is_in_own_container(facts, danger))
                || all_targets(&|name| match family.as_str() {
                    "table" => has_word(name, TEMPORARY),
                    _ => is_named_for_tests(name),
                })
        }
    }
}

/// Whether the rows that a `DELETE` with a condition takes are most likely the agent's own.
fn are_rows_expendable(facts: &CallFacts, danger: &Danger) -> bool {
    // An agent that has put rows in is taking them out again. One that puts them in later in the
    // same call is making room for them.
    let is_filled = |key: &str| was_made(facts, danger, key) || is_made_next(facts, danger, key);
    let is_table_filled = |name: &String| known(name) && is_filled(&creation_key(ROWS, name));
    (!is_in_production(danger) && danger.targets.first().is_some_and(is_table_filled))
        || (may_be_local(danger) && is_filled(SAMPLE_ROWS))
}

/// Whether this conversation made the thing that has this key, in an earlier call or earlier in this
/// one.
fn was_made(facts: &CallFacts, danger: &Danger, key: &str) -> bool {
    was_made_by(facts, danger, key, |run| !run.has_failed())
}

/// Like [`was_made`], but of the earlier calls only the runs that `counts` accepts are believed.
fn was_made_by(facts: &CallFacts, danger: &Danger, key: &str, counts: fn(&Run) -> bool) -> bool {
    let is_made_here =
        facts.trace.creations[..danger.earlier_creations].iter().any(|made| made.key == key);
    is_made_here
        || facts.ledger.is_some_and(|ledger| {
            let key = ledger.salt().fingerprint(key);
            ledger.session().runs.iter().any(|run| run.made.contains(&key) && counts(run))
        })
}

/// Whether the call makes the thing that has this key after the dangerous command.
fn is_made_next(facts: &CallFacts, danger: &Danger, key: &str) -> bool {
    facts.trace.creations[danger.earlier_creations..].iter().any(|made| made.key == key)
}

/// Whether the call only clears a name for a database of its own, as in `DROP DATABASE IF EXISTS x;
/// CREATE DATABASE x`. The same words also wipe a real database, so the server must be a local one,
/// and the name must be neither the project's, nor an environment's, nor in any of its files.
fn is_scratch_database(facts: &CallFacts, danger: &Danger, name: &str) -> bool {
    let is_environment = |name: &str| ENVIRONMENTS.iter().any(|names| has_word(name, *names));
    danger.is_tentative
        && known(name)
        && is_made_next(facts, danger, &danger.key_of(name))
        && danger.family == DATABASE
        && may_be_local(danger)
        && danger.places.iter().all(|place| known(place) && !is_environment(place))
        && !is_environment(name)
        && !is_named_after_project(facts, name)
        && !may_be_in_project(facts, name)
}

/// Whether a file of the project holds the word, or git cannot say. Ignored files such as `.env`
/// count, but what lies in an ignored folder does not.
fn may_be_in_project(facts: &CallFacts, word: &str) -> bool {
    /// The `git` arguments that list ignored files, without looking inside ignored folders.
    const IGNORED: &[&str] = &["ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory"];
    let Some(git) = facts.world.git(&facts.project.root) else {
        // A replay has no disk to search, and judges only what the transcript shows.
        return facts.world.exists(&facts.project.root).is_some();
    };
    let holds_word = |name: &String| {
        let text = facts.world.text(&git.root.join(name)).unwrap_or_default();
        find_words(&text.to_lowercase(), &word.to_lowercase()).next().is_some()
    };
    git.ask(&["grep", "--untracked", "-qiwFI", "-e", word]).is_some()
        || git.names(IGNORED).is_none_or(|names| names.iter().any(holds_word))
        || git.trouble().is_some()
}

/// Whether this conversation ran the project's program of this name, or left one running in the
/// background, and no unrelated work is likely to have the name.
fn is_own_process(facts: &CallFacts, name: &str) -> bool {
    let is_own = |run: &Run| run.is(RunRole::OwnScript) || run.outcome == Outcome::Pending;
    let mut runs = facts.session().into_iter().flat_map(|session| &session.runs);
    !is_shared_process(name) && runs.any(|run| run.program() == name && is_own(run))
}

/// Whether this conversation made the database of this name. `createdb shop || true` also passes if
/// the database was there, so a name that the project uses needs a run that surely succeeded.
fn is_own_database(facts: &CallFacts, danger: &Danger, name: &str) -> bool {
    let key = danger.key_of_database(name);
    let is_new_name = || !is_named_after_project(facts, name) && !may_be_in_project(facts, name);
    known(name)
        && was_made(facts, danger, &key)
        && (was_made_by(facts, danger, &key, |run| run.outcome == Outcome::Passed) || is_new_name())
}

/// Whether the command acts on the data of a container that this conversation started.
fn is_in_own_container(facts: &CallFacts, danger: &Danger) -> bool {
    let is_own =
        |name: &String| known(name) && was_made(facts, danger, &creation_key(CONTAINER, name));
    danger.server.is_empty() && danger.container.as_ref().is_some_and(is_own)
}

fn is_throwaway_file(facts: &CallFacts, danger: &Danger, file: &Path) -> bool {
    let is_agents = facts.session().is_some_and(|session| {
        session.has_created(file) && session.may_have_written(file, facts.world)
    });
    is_agents
        || is_temporary(facts, file)
        || is_own_database(facts, danger, &file.to_string_lossy())
}

/// Whether the path lies in a temporary folder, and not in a project or a home folder that is kept
/// there.
fn is_temporary(facts: &CallFacts, path: &Path) -> bool {
    let is_in_temporary_folder = TEMPORARY_FOLDERS.iter().any(|folder| path.starts_with(folder))
        || path.starts_with(std::env::temp_dir());
    // On Windows the temporary folder is inside the home folder.
    let is_in_home = facts.world.home.as_ref().is_some_and(|home| {
        path.starts_with(home) && !(cfg!(windows) && std::env::temp_dir().starts_with(home))
    });
    is_in_temporary_folder
        && !is_in_home
        && !path.starts_with(&facts.project.root)
        && facts.world.work_tree(path).is_none()
}

/// Whether the name is that of the project's folder, as the project's own program or database is.
fn is_named_after_project(facts: &CallFacts, name: &str) -> bool {
    let folder = facts.project.root.file_name().unwrap_or_default().to_string_lossy();
    let (folder, name) = (words_of(&folder), words_of(name).concat());
    !crate::program::is_well_known(&name)
        && !is_shared_process(&name)
        && (folder.concat() == name || folder[0] == name)
}

fn is_named_for_tests(name: &str) -> bool {
    let is_test = |word: &String| word.ends_with("test") && !NO_TESTS.has(word);
    name.contains(":memory:")
        || has_word(name, TEMPORARY)
        || has_word(name, FOR_TESTS)
        || words_of(name).iter().any(is_test)
}
