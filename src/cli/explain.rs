//! `rulebind compile --explain`: each statement at its source line, as a compiler would show it.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::compile::totals;
use super::output::{STRONG, plain, say, styled, warn};
use crate::project::{Project, lint};
use crate::prose::Reason;
use crate::repo::World;
use crate::text::one_line;

const TITLE_CHARACTERS: usize = 80;
const SOURCE_CHARACTERS: usize = 200;

struct Remark {
    level: Level<'static>,
    title: String,
    help: Option<String>,
}

pub fn show(project: &Project, world: &World) {
    let rules = project.distinct_rules();
    for origin in &project.files {
        let mut remarks: BTreeMap<usize, Vec<Remark>> = BTreeMap::new();
        for stated in rules.iter().filter(|stated| std::rc::Rc::ptr_eq(&stated.origin, origin)) {
            let title = format!(
                "{} [{}, {}]",
                stated.rule.canonical(),
                stated.rule.id,
                project.action(stated).name()
            );
            remarks.entry(stated.rule.line).or_default().push(Remark {
                level: Level::NOTE.with_name("enforced"),
                title,
                help: None,
            });
        }
        for (_, statement) in
            project.unenforced.iter().filter(|(other, _)| std::rc::Rc::ptr_eq(other, origin))
        {
            let level = if statement.reason == Reason::Judgement {
                Level::INFO.with_name("judgement")
            } else {
                Level::WARNING.with_name("not enforced")
            };
            let title = format!(
                "\"{}\" {}",
                one_line(&statement.text, TITLE_CHARACTERS),
                statement.reason.describe()
            );
            let help = statement
                .suggestion
                .as_ref()
                .map(|comment| format!("if this says it, paste it on the next line: {comment}"));
            remarks.entry(statement.line).or_default().push(Remark { level, title, help });
        }
        let (text, name) = (
            world.text(&origin.file).unwrap_or_default().replace("\r\n", "\n"),
            plain(&project.name_of(&origin.file)),
        );
        let lines: Vec<_> = text.trim_start_matches('\u{feff}').split(['\n', '\r']).collect();
        for (line, remark) in remarks
            .into_iter()
            .flat_map(|(line, remarks)| remarks.into_iter().map(move |remark| (line, remark)))
        {
            let source = plain(
                &lines
                    .get(line - 1)
                    .unwrap_or(&"")
                    .chars()
                    .take(SOURCE_CHARACTERS)
                    .collect::<String>(),
            );
            let snippet = Snippet::source(&source)
                .line_start(line)
                .path(&name)
                .annotation(AnnotationKind::Primary.span(0..source.len()));
            let group = remark
                .level
                .primary_title(plain(&remark.title))
                .element(snippet)
                .elements(remark.help.map(|help| Level::HELP.message(plain(&help))));
            say(format_args!("{}\n", Renderer::styled().render(&[group])));
        }
    }
    lint::warnings(project, world).iter().for_each(|warning| warn(warning));
    say(styled(STRONG, &totals(project)));
}
