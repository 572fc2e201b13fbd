//! `rulebind doctor`.

use super::Answer;
use super::output::{BAD, CAUTION, GOOD, plain, say, styled};
use crate::client::{self, Diagnosis};
use crate::project::Project;
use crate::repo::World;
use crate::wiring::doctor::examine;

pub fn run() -> Answer {
    let world = World::live();
    let diagnoses = examine(&Project::here(&client::DEFAULT.info().conventions(), &world)?, &world);
    for diagnosis in &diagnoses {
        match diagnosis {
            Diagnosis::Fine(what) => {
                say(format_args!("{} {}", styled(GOOD, "ok     "), plain(what)))
            }
            Diagnosis::Note(what) => {
                say(format_args!("{} {}", styled(CAUTION, "note   "), plain(what)))
            }
            Diagnosis::Broken { what, fix } => say(format_args!(
                "{} {}\n        fix: {}",
                styled(BAD, "problem"),
                plain(what),
                plain(fix)
            )),
        }
    }
    Ok(!diagnoses.iter().any(|diagnosis| matches!(diagnosis, Diagnosis::Broken { .. })))
}
