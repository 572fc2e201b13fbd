//! `find`: which files it prints, deletes or hands to a command.

use std::path::Path;

use super::tracer::Tracer;
use crate::shell::{Child, Invocation, Response, UNKNOWN, known, wildcard};
use crate::text::listed;

const VISITS: usize = 20_000;
const COMMANDS: usize = 1000;
const IGNORED_WITH_VALUE: &str = "-maxdepth -mindepth";
const ALWAYS_TRUE: &str = "-depth -xdev -follow -mount -noleaf";

enum Expr<'a> {
    Any(Vec<Expr<'a>>),
    All(Vec<Expr<'a>>),
    Not(Box<Expr<'a>>),
    Test(&'a str, &'a str),
    /// The position in [`Finder::commands`].
    Exec(usize),
}

#[derive(Default)]
struct Finder<'a> {
    /// Each command's words, and the files that it is run on.
    commands: Vec<(&'a [String], Vec<String>)>,
    printed: Vec<String>,
    deleted: Vec<String>,
    pruned: bool,
    acts: bool,
    /// A test such as `-mtime` leaves the set of files unknown.
    unknown: bool,
}

pub fn run(tracer: &mut Tracer, invocation: &Invocation, _: Option<&str>) -> Option<Response> {
    let words = Some(invocation.args()).filter(|_| invocation.program() == "find")?;
    let words = &words[words.iter().take_while(|word| listed("-L -H -P", word)).count()..];
    let (starts, mut rest) =
        words.split_at(words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count());
    let depth = |flag: &str| {
        rest.windows(2).find(|pair| pair[0] == flag).and_then(|pair| pair[1].parse::<usize>().ok())
    };
    let depths = depth("-mindepth").unwrap_or(0)..=depth("-maxdepth").unwrap_or(usize::MAX);
    let mut finder = Finder {
        unknown: tracer.world.is_past()
            || rest.len() > 256
            || !words.iter().all(|word| known(word)),
        ..Finder::default()
    };
    rest = &rest[..rest.len().min(256)];
    let expr = finder.any(&mut rest);
    // A mere listing matters only if something takes it up, and then only within a project.
    let is_afar = |start: &String| {
        Path::new(start).is_absolute()
            && !Path::new(start).starts_with(&tracer.dir)
            && crate::repo::work_tree(Path::new(start)).is_none()
    };
    if !finder.acts && (!invocation.captured || starts.iter().any(is_afar)) {
        return Some(Response::default());
    }

    let here = [".".to_owned()];
    let mut pending: Vec<_> = if starts.is_empty() { &here } else { starts }
        .iter()
        .rev()
        .map(|start| (start.clone(), 0))
        .collect();
    while let Some((name, depth)) =
        pending.pop().filter(|_| !finder.unknown && tracer.visits < VISITS)
    {
        tracer.visits += 1;
        let path = tracer.path(&name);
        let is_dir = tracer.world.is_dir(&path) && (depth == 0 || !path.is_symlink());
        finder.pruned = false;
        if depths.contains(&depth) && finder.holds(&expr, &name, is_dir) && !finder.acts {
            finder.printed.push(name.clone());
        }
        if is_dir && !finder.pruned && depth < *depths.end() && !path.ends_with(".git") {
            let inside = tracer.world.names_in(&path).into_iter().rev();
            pending.extend(
                inside.map(|child| (format!("{}/{child}", name.trim_end_matches('/')), depth + 1)),
            );
        }
    }
    // Whatever else it finds, it finds below where it starts.
    let somewhere = format!("{}/{UNKNOWN}", starts.first().unwrap_or(&here[0]));
    if finder.unknown && words.iter().any(|word| word == "-delete") {
        finder.deleted.push(somewhere.clone());
    }
    for name in &finder.deleted {
        tracer.delete(&tracer.path(name));
    }
    let mut children = Vec::new();
    for (command, mut names) in finder.commands {
        if names.is_empty() {
            names.push(if finder.unknown { somewhere.clone() } else { UNKNOWN.into() });
        }
        let filled = |name: &String| command.iter().map(|word| word.replace("{}", name)).collect();
        let size = command.iter().map(String::len).sum::<usize>().max(1);
        let commands = names.iter().take(COMMANDS.min(1 + (1 << 20) / size));
        children.extend(
            commands.map(|name| Child::Words { words: filled(name), dir: invocation.dir.clone() }),
        );
    }
    let output =
        (!finder.unknown).then(|| finder.printed.iter().map(|name| format!("{name}\n")).collect());
    Some(Response { output, children })
}

impl<'a> Finder<'a> {
    fn any(&mut self, rest: &mut &'a [String]) -> Expr<'a> {
        let (mut choices, mut terms) = (Vec::new(), Vec::new());
        while let Some(word) = rest.split_off_first() {
            match word.as_str() {
                ")" => break,
                "-o" | "-or" => choices.push(Expr::All(std::mem::take(&mut terms))),
                "-a" | "-and" => {}
                word => terms.push(self.term(word, rest)),
            }
        }
        choices.push(Expr::All(terms));
        Expr::Any(choices)
    }

    fn term(&mut self, word: &'a str, rest: &mut &'a [String]) -> Expr<'a> {
        match word {
            "(" => self.any(rest),
            "!" | "-not" => {
                let next = rest.split_off_first().map_or("", String::as_str);
                Expr::Not(self.term(next, rest).into())
            }
            "-exec" | "-execdir" | "-ok" => {
                let end =
                    rest.iter().position(|word| word == ";" || word == "+").unwrap_or(rest.len());
                self.commands.push((&rest[..end], Vec::new()));
                *rest = rest.get(end + 1..).unwrap_or_default();
                self.acts = true;
                Expr::Exec(self.commands.len() - 1)
            }
            "-print" | "-print0" | "-delete" | "-prune" => {
                self.acts |= word != "-prune";
                Expr::Test(word, "")
            }
            _ if listed("-name -iname -path -ipath -wholename -type", word)
                || listed(IGNORED_WITH_VALUE, word) =>
            {
                Expr::Test(word, rest.split_off_first().map_or("", String::as_str))
            }
            _ => {
                self.unknown |= !listed(ALWAYS_TRUE, word);
                Expr::Test(word, "")
            }
        }
    }

    fn holds(&mut self, expr: &Expr, name: &str, is_dir: bool) -> bool {
        let base =
            || Path::new(name).file_name().map_or(name.into(), |base| base.to_string_lossy());
        match *expr {
            Expr::Any(ref choices) => {
                return choices.iter().any(|expr| self.holds(expr, name, is_dir));
            }
            Expr::All(ref terms) => return terms.iter().all(|expr| self.holds(expr, name, is_dir)),
            Expr::Not(ref expr) => return !self.holds(expr, name, is_dir),
            Expr::Test("-name", glob) => return wildcard(glob, &base()),
            Expr::Test("-iname", glob) => {
                return wildcard(&glob.to_lowercase(), &base().to_lowercase());
            }
            Expr::Test("-path" | "-ipath" | "-wholename", glob) => return wildcard(glob, name),
            Expr::Test("-type", kind) => return kind.contains(if is_dir { 'd' } else { 'f' }),
            Expr::Test("-prune", _) => self.pruned = true,
            Expr::Test("-delete", _) if !is_dir => self.deleted.push(name.to_owned()),
            Expr::Test("-print" | "-print0", _) => self.printed.push(name.to_owned()),
            Expr::Exec(command) => self.commands[command].1.push(name.to_owned()),
            Expr::Test(..) => {}
        }
        true
    }
}
