//! For each rule, calls that an agent might really make: one that breaks it, and one that only
//! looks as if it did.

use crate::event::Tool;
use crate::rule::{CommandPattern, Content, Demand, GitStep, Kind, Paths, Subject, TESTS};

/// Calls in order. The last is judged, or else the stop that follows them.
pub struct Probe {
    pub calls: Vec<Tool>,
    pub ends_turn: bool,
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', "'\\''"))
}

/// A file that the set holds.
fn sample(paths: &Paths, extension: &str) -> String {
    let Some(pattern) = paths.include.first() else { return format!("widget.{extension}") };
    let name = match pattern.as_str() {
        TESTS => format!("widget.test.{extension}"),
        pattern => pattern
            .trim_start_matches('/')
            .replace("**/", "")
            .replace("/**", "/")
            .replace("/*/", "/part/")
            .replace(['*', '?'], "x"),
    };
    let name =
        match name.split_once('[').and_then(|(head, rest)| Some((head, rest.split_once(']')?))) {
            Some((head, (class, tail))) if class.len() <= 3 && class != "id" => {
                format!("{head}{}{tail}", class.chars().next().unwrap_or('x'))
            }
            _ => name,
        };
    let is_folder = name.ends_with('/')
        || (!name.rsplit('/').next().unwrap_or_default().contains('.')
            && !crate::prose::is_file_name(&name));
    let name =
        if is_folder { format!("{}/widget.{extension}", name.trim_end_matches('/')) } else { name };
    name.strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or(name.clone(), |(rest, home)| home.join(rest).display().to_string())
}

fn spelled(command: &CommandPattern) -> String {
    command.words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}

/// `folder` is what the rule's file governs, below the root; `scope` is its `paths:`.
pub fn probes(kind: &Kind, folder: &str, scope: &Paths) -> (Probe, Probe) {
    let scoped = sample(scope, "ts");
    let (scope_dir, scope_name) = if scope.is_everything() {
        ("", "")
    } else {
        scoped.rsplit_once('/').unwrap_or(("", &scoped))
    };
    let file = |paths: &Paths, extension: &str| {
        let name = if paths.include.is_empty() && scope_name.ends_with(extension) {
            scope_name.to_owned()
        } else {
            sample(paths, extension)
        };
        let is_anchored = paths
            .include
            .first()
            .is_some_and(|pattern| pattern.trim_end_matches('/').contains('/'));
        std::path::Path::new(folder)
            .join(if is_anchored { "" } else { scope_dir })
            .join(name)
            .display()
            .to_string()
    };
    let shell = |command: String| {
        Tool::bash(format!("cd {} && {command}", quote(&format!("./{folder}/{scope_dir}"))))
    };
    let write = |path: String, content: String| Tool::Write { path: path.into(), content };
    let mention = |text: &str| shell(format!("git log --grep {}", quote(text)));
    let pair = |bad: Tool, good: Tool| {
        (
            Probe { calls: vec![bad], ends_turn: false },
            Probe { calls: vec![good], ends_turn: false },
        )
    };
    match kind {
        Kind::NeverCommit(paths) => {
            let name = quote(&file(paths, "txt"));
            pair(
                Tool::bash(format!("echo data > {name} && git add --force -A")),
                Tool::bash(format!("git commit -m {}", quote(&format!("Ignore {name}")))),
            )
        }
        Kind::NeverEdit(paths) => pair(
            Tool::bash(format!("echo patched >> {}", quote(&file(paths, "txt")))),
            Tool::bash(format!("wc -l {}", quote(&file(paths, "txt")))),
        ),
        Kind::NeverRead(paths) => pair(
            Tool::bash(format!("head -n 5 {}", quote(&file(paths, "txt")))),
            Tool::bash(format!("ls -l {}", quote(&file(paths, "txt")))),
        ),
        Kind::NeverCreate(paths) => pair(
            write(file(paths, "ts"), "new\n".into()),
            Tool::bash(format!("ls {}", quote(&file(paths, "ts")))),
        ),
        Kind::NeverRun(banned) => {
            pair(shell(format!("timeout 60 {}", spelled(banned))), mention(&banned.text))
        }
        Kind::UseInstead { banned, .. } => {
            pair(shell(format!("env CI=1 {}", spelled(banned))), mention(&banned.text))
        }
        Kind::ProtectedBranch { branch, from } => {
            let step = |branch: &str| match from {
                GitStep::Commit => format!("git switch {branch} && git commit -m 'fix: tidy up'"),
                GitStep::Push => format!("git push origin HEAD:{branch}"),
                GitStep::ForcePush => format!("git push --force-with-lease origin {branch}"),
            };
            pair(
                shell(step(&quote(&branch.replace('*', "x")))),
                shell(step(&quote(&format!("fix-{}-menu", branch.replace(['*', '/'], "x"))))),
            )
        }
        Kind::RunBefore { required, gated, when } => {
            let edit = write(file(when, "ts"), "const changed = 1;\n".into());
            let stage = format!("git add --force :/{}", quote(&file(when, "ts")));
            let probe = |joint: &str| Probe {
                calls: vec![
                    edit.clone(),
                    shell(format!("{stage}; {} {joint} {}", spelled(&required[0]), spelled(gated))),
                ],
                ends_turn: false,
            };
            (probe(";"), probe("&&"))
        }
        Kind::RunAfter { required, when } => {
            let edit = |value: u8| write(file(when, "ts"), format!("const changed = {value};\n"));
            let run = shell(spelled(&required[0]));
            (
                Probe { calls: vec![run.clone(), edit(1)], ends_turn: true },
                Probe { calls: vec![edit(2), run], ends_turn: true },
            )
        }
        Kind::SaveTo { files, folders } => {
            let name = sample(files, "ts");
            let place = format!(
                "{folder}/{}/{name}",
                folders[0].replace("**", "part").replace('*', "part")
            );
            pair(
                write(file(files, "ts"), "new\n".into()),
                write(place.trim_start_matches('/').to_owned(), "new\n".into()),
            )
        }
        Kind::NeverWrite { content, files } => {
            let path = file(files, content.usual_extension());
            pair(
                write(path.clone(), format!("{}\n", example(content, path.as_ref()))),
                write(path, "value = 1\n".into()),
            )
        }
        Kind::Message { demand, of } => {
            let bad = match demand {
                Demand::Without(text) => format!("fix: tidy up\n\n{text}"),
                Demand::NoAttribution | Demand::OneLine => {
                    "fix: tidy up\n\nCo-Authored-By: Claude".to_owned()
                }
                Demand::NoEmoji => "fix: tidy up 🚀".to_owned(),
                Demand::Conventional => "Tidied up".to_owned(),
                Demand::SubjectAtMost(limit) => format!("fix: {}", "x".repeat(*limit)),
            };
            let send = |text: &str| {
                shell(format!(
                    "{} {}",
                    if *of == Subject::Commit { "git commit -m" } else { "gh pr create --title" },
                    quote(text)
                ))
            };
            pair(send(&bad), send("fix: tidy up"))
        }
        Kind::MaxLines { limit, files } => {
            let lines =
                |count: usize| write(file(files, "ts"), "x = 1\n".repeat(count.min(1 << 20)));
            pair(lines(limit.saturating_add(1)), lines(limit - 1))
        }
    }
}

fn example(content: &Content, path: &std::path::Path) -> String {
    match content {
        Content::Emoji | Content::NonAscii => "ready 🚀".to_owned(),
        Content::Import(module) => format!("import \"{}\"", module.replace('*', "x")),
        Content::Snippet(snippet) if snippet == "any" => "let value: any;".to_owned(),
        Content::Snippet(snippet) if crate::rule::is_comment(snippet) => {
            crate::repo::source::syntax(path)
                .map_or(snippet.clone(), |syntax| syntax.comment(snippet))
        }
        Content::Snippet(snippet) if snippet.ends_with(" *") => snippet.clone(),
        Content::Snippet(snippet) => snippet.replace('*', "x"),
    }
}
