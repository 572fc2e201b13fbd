//! `rulebind doctor`.

use super::Answer;
use super::output::{BAD, CAUTION, GOOD, plain, say, styled};
use crate::client::{self, Diagnosis};
use crate::project::Audience;
use crate::repo::World;
use crate::wiring::doctor::examine;

pub fn run() -> Answer {
    let world = World::live();
    let clients = client::in_use(&super::root(&world)?, Audience::User, &[]);
    let diagnoses = examine(&client::project(&clients, Audience::User, &world)?, &world);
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
