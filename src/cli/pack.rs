//! `rulebind pack`.

use super::output::say;
use super::{Answer, root};
use crate::project::settings::Settings;
use crate::repo::World;
use crate::text::{Language, pack::PACK};

#[derive(clap::Args)]
pub struct Arguments {
    /// [default: the `language` setting]
    #[arg(long, value_enum)]
    lang: Option<Language>,
}

pub fn run(arguments: &Arguments) -> Answer {
    let language = arguments.lang.unwrap_or(Settings::load(&root(&World::live())?).language);
    say(PACK.map(|part| part.get(language).trim()).join("\n\n"));
    Ok(true)
}
