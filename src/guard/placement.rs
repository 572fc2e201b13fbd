//! `never-create` and `save-to`: a new or moved file of the named kind, outside the folders
//! where it belongs. Existing files and other kinds pass.

use super::{Case, Offence};
use crate::project::ProjectRule;
use crate::repo::source;
use crate::rule::{Paths, TESTS};
use crate::text::Phrase;

const CREATES: Phrase = Phrase { en: "{0} would create {1}.", zh: "{0} 会创建 {1}。" };
const DO_WITHOUT: Phrase = Phrase {
    en: "Do without this file, or tell the user why it is needed.",
    zh: "请不要创建这个文件，或向用户说明为什么需要它。",
};
const SAVE_THERE: Phrase =
    Phrase { en: "Save it under {2} instead.", zh: "请改为保存到 {2} 下。" };

pub(super) fn check(
    case: &Case,
    bound: &ProjectRule,
    files: &Paths,
    folders: &[String],
) -> Option<Offence> {
    let allowed = Paths { include: folders.to_vec(), ..Paths::default() };
    let (effect, write) = case.trace.writes().find(|(_, write)| {
        // Go keeps its tests beside the code, and a fixture is no test.
        let is_kind = files.include != [TESTS]
            || (source::is_named_as_test(&write.path)
                && (folders.is_empty() || source::extension(&write.path) != "go"));
        write.created == Some(true)
            && is_kind
            && case.covers(bound, files, &write.path)
            && (folders.is_empty() || !case.covers(bound, &allowed, &write.path))
    })?;
    let advice = if folders.is_empty() { DO_WITHOUT } else { SAVE_THERE };
    Some(
        case.offence(
            CREATES,
            advice,
            &[&case.actor(effect), &case.name(&write.path), &allowed.to_string()],
        )
        .at(&write.path, 1),
    )
}
