//! Having the user's own model translate statements into exact sentences.
//!
//! `source` finds the statements that are new, `request` words the question and `model` puts it.
//! The `answer` is untrusted and nothing in it is run: `trial` holds each sentence against the parser
//! and its own examples, and `history` against past commits and conversations.

pub mod answer;
pub mod history;
mod layout;
mod model;
pub mod request;
mod source;
mod trial;

pub use model::Model;
pub use source::{Source, sources, updates};
pub use trial::{Failure, Proposal, Tried, try_answer};

use crate::project::Project;
use crate::repo::World;

/// Asks, and sends what failed back once. `progress` is told what is being waited for.
pub fn ask(
    model: &Model,
    request: &str,
    sources: &[Source],
    project: &Project,
    world: &World,
    progress: &dyn Fn(&str),
) -> anyhow::Result<Tried> {
    let mut tried =
        try_answer(&model.ask(request, &project.root, progress)?, sources, project, world)?;
    if !tried.failures.is_empty() {
        let again = request::with_failures(request, &tried.failures, project.settings.language);
        let progress =
            |waited: &str| progress(&format!("{waited} (sentences that failed were sent back)"));
        // What was right in the first answer is worth keeping, whatever becomes of the second.
        if let Ok(second) = model
            .ask(&again, &project.root, &progress)
            .and_then(|it| try_answer(&it, sources, project, world))
        {
            tried.correct(second);
        }
    }
    Ok(tried)
}
