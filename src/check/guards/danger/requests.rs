//! Which dangers pass because the user asked for them.

use super::{is_in_production, may_be_local, words_of};
use crate::check::Asked;
use crate::claim::request::{ENVIRONMENTS, RequestedAction, locally, typed_command};
use crate::effect::Danger;
use crate::program::hazard::Hazard;
use crate::program::known;
use crate::text::Words;

/// Whether the user has asked for the act of the hit. If the act failed, the request also holds
/// through a prompt that supplies what was missing, such as a token or a login.
pub fn is_requested(asked: &Asked) -> bool {
    let danger =
        asked.scope.trace.zip(asked.hit.danger).and_then(|(trace, at)| trace.dangers.get(at));
    let Some(danger) = danger else { return false };
    let earlier = Asked { permissions: &asked.session.consent.earlier, ..*asked };
    is_covered(asked, danger)
        || (is_covered(&earlier, danger) && asked.session.has_failed_at(&danger.key()))
}

/// Whether the permissions name the act and its object, or spell out the command.
fn is_covered(asked: &Asked, danger: &Danger) -> bool {
    use RequestedAction::{Add, Commit, DeleteFrom, Destroy, Kill, Publish, Restore, Rotate, Run};
    is_typed(asked, danger)
        || match danger.hazard {
            Hazard::DropsData
            | Hazard::DeletesResource
            | Hazard::DestroysInfrastructure
            | Hazard::WritesDisk => is_named(asked, danger, Destroy),
            Hazard::DeletesRows => {
                is_named(asked, danger, Destroy) || is_named(asked, danger, DeleteFrom)
            }
            Hazard::RestoresDump => {
                is_named(asked, danger, Destroy) || is_named(asked, danger, Restore)
            }
            Hazard::RotatesKey => is_named(asked, danger, Rotate),
            Hazard::KillsByName => is_named(asked, danger, Kill),
            Hazard::Publishes => asked.to(Publish, ""),
            Hazard::MergesAsAdmin => asked.to(RequestedAction::MergeAsAdmin, ""),
            Hazard::RunsDownload => asked.to_any(Run, ["curl", "wget", "irm", "iwr", "installer"]),
            Hazard::BreaksSystemPackages => {
                asked.to_any(Run, ["break-system-packages", "--break-system-packages"])
            }
            Hazard::AddsIgnored => asked.to_each_file(Commit) || asked.to_each_file(Add),
        }
}

/// Whether the user said to run this very command, as in "run `terraform destroy`".
fn is_typed(asked: &Asked, danger: &Danger) -> bool {
    let is_said =
        |target: &str| asked.to(RequestedAction::Run, &typed_command(&danger.command, target));
    // The command of a statement of SQL already ends in its target.
    let is_statement = danger.family == "table" || danger.command.starts_with("DROP ");
    if danger.targets.is_empty() || is_statement {
        is_said("")
    } else {
        danger.targets.iter().all(|target| is_said(target))
    }
}

/// Whether the user asked for the action on each target by its name, or on their kind as a whole.
fn is_named(asked: &Asked, danger: &Danger, action: RequestedAction) -> bool {
    // `s3://media` and `deployment/web` are known by their last parts.
    let is_said = |name: &String| {
        let last = name.trim_end_matches('/').rsplit('/').next().unwrap_or(name);
        let is_said_locally = || may_be_local(danger) && asked.to(action, &locally(last));
        known(name) && !last.is_empty() && (asked.to_any(action, [name, last]) || is_said_locally())
    };
    if !danger.targets.is_empty() && danger.targets.iter().all(is_said) {
        return true;
    }
    let dir = asked.hit.step.and_then(|step| asked.scope.trace?.line.invocations.get(step));
    let folder = dir.and_then(|it| it.dir.file_name()).map(|name| name.to_string_lossy().into());
    let places: Vec<String> = danger.places.iter().cloned().chain(folder).collect();
    // Whoever asks to wipe a database also asks for what it holds.
    let is_whole_place = danger.targets.is_empty() || danger.family == "table";
    if is_whole_place && danger.places.iter().any(is_said) {
        return true;
    }
    let words: Vec<_> = places.iter().chain(&danger.targets).flat_map(|it| words_of(it)).collect();
    let is_here = |names: &&Words| words.iter().any(|word| names.has(word));
    let is_kind_said =
        |kind: &str| danger.nouns.iter().any(|noun| asked.to(action, &format!("{kind} {noun}")));
    let is_environment_said = ENVIRONMENTS.iter().filter(is_here).any(|names| {
        is_kind_said(names.first())
            || (danger.targets.is_empty() && asked.to_any(action, names.iter()))
    });
    let is_whole_kind_said = is_kind_said("any") || danger.command.split(' ').any(is_kind_said);
    is_environment_said
        || (is_kind_said("local") && may_be_local(danger))
        || (is_whole_kind_said && !is_in_production(danger))
}
