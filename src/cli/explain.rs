//! `rulebind compile --explain`: each statement at its source line, as a compiler would show it.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::compile::totals;
use super::output::{STRONG, plain, say, styled, warn};
use crate::program::Call;
use crate::project::Project;
use crate::prose::Reason;
use crate::repo::World;
use crate::rule::Kind;
use crate::text::one_line;

const TITLE_CHARACTERS: usize = 80;
const SOURCE_CHARACTERS: usize = 200;
/// So many rules are compared with each other and with the files, in so many untracked folders.
const COMPARED: usize = 1000;
const UNTRACKED_FOLDERS: usize = 20;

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
    contradictions(project)
        .into_iter()
        .chain(unmatched_paths(project, world))
        .for_each(|warning| warn(&warning));
    say(styled(STRONG, &totals(project)));
}

/// Pairs in which one rule demands what another forbids.
fn contradictions(project: &Project) -> Vec<String> {
    let rules = project.distinct_rules();
    let clashes = |demand: &Kind, ban: &Kind| match (demand, ban) {
        (
            Kind::UseInstead { remedies, .. },
            Kind::NeverRun(banned) | Kind::UseInstead { banned, .. },
        ) => remedies.iter().all(|remedy| banned.matches(&Call::of(&remedy.words))),
        (
            Kind::RunBefore { required, .. } | Kind::RunAfter { required, .. },
            Kind::NeverRun(banned) | Kind::UseInstead { banned, .. },
        ) => required.iter().all(|command| banned.matches(&Call::of(&command.words))),
        (Kind::SaveTo { folders, .. }, Kind::NeverEdit(paths) | Kind::NeverCreate(paths)) => {
            folders.iter().all(|folder| {
                paths
                    .include
                    .iter()
                    .any(|pattern| pattern.trim_matches(['/', '*']) == folder.trim_matches('/'))
            })
        }
        (Kind::SaveTo { files, folders }, Kind::SaveTo { files: others, folders: elsewhere }) => {
            files == others && folders < elsewhere
        }
        _ => false,
    };
    let pairs = rules
        .iter()
        .take(COMPARED)
        .flat_map(|one| rules.iter().take(COMPARED).map(move |other| (one, other)));
    let clashing = pairs.filter(|(one, other)| {
        one.rule.id != other.rule.id
            && one.origin.base == other.origin.base
            && clashes(&one.rule.kind, &other.rule.kind)
    });
    clashing
        .map(|(one, other)| {
            format!(
                "{} ({}) contradicts {} ({})",
                one.rule.canonical(),
                project.source_of(one),
                other.rule.canonical(),
                project.source_of(other)
            )
        })
        .collect()
}

/// A file that must not be committed or created may well be absent, so those rules are left out.
fn unmatched_paths(project: &Project, world: &World) -> Vec<String> {
    let listed = world
        .git(&project.root)
        .and_then(|git| git.names(&["ls-files", "-z", "-co", "--directory"]));
    let Some(files) =
        listed.map(|names| names.iter().map(|name| project.root.join(name)).collect::<Vec<_>>())
    else {
        return Vec::new();
    };
    let names_existing = |kind: &Kind| {
        !matches!(kind, Kind::NeverCommit(_) | Kind::NeverCreate(_) | Kind::SaveTo { .. })
    };
    let rules = project
        .distinct_rules()
        .into_iter()
        .filter(|stated| names_existing(&stated.rule.kind) && !stated.origin.personal)
        .take(COMPARED);
    let unmatched = rules.filter_map(|stated| {
        let paths = stated
            .rule
            .kind
            .paths()
            .filter(|paths| !paths.include.is_empty() && !paths.include[0].starts_with('~'))?;
        let exists = paths
            .include
            .iter()
            .any(|pattern| stated.origin.base.join(pattern.trim_start_matches('/')).exists());
        let untracked = || {
            files
                .iter()
                .filter(|file| file.is_dir())
                .take(UNTRACKED_FOLDERS)
                .flat_map(|folder| world.walk(folder, |_| true))
                .any(|file| paths.cover(&file, &stated.origin.base, world))
        };
        let matches = exists
            || files.iter().any(|file| paths.cover(file, &stated.origin.base, world))
            || untracked();
        (!matches).then(|| {
            format!("{}: {paths} matches nothing in this project", project.source_of(stated))
        })
    });
    unmatched.collect()
}
