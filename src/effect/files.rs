//! Programs that write, copy, move and delete the files they are given.

use std::path::{Path, PathBuf};

use super::tracer::Tracer;
use super::{Act, Bypass, Text};
use crate::shell::{Args, Invocation, Response};
use crate::text::listed;

/// A program that rewrites its operands.
struct Editor {
    programs: &'static str,
    valued: &'static str,
    /// It writes only with one of these flags; with none listed, always.
    writes_with: &'static str,
    /// Its first operand is a script, unless one of these flags gives the script.
    script_flags: Option<&'static str>,
}

const EDITORS: &[Editor] = &[
    Editor {
        programs: "sed gsed",
        valued: "-e -f -i? --expression --file",
        writes_with: "-i --in-place",
        script_flags: Some("-e -f --expression --file"),
    },
    Editor {
        programs: "perl ruby",
        valued: "-e -E -i? -M -I -r",
        writes_with: "-i",
        script_flags: Some("-e -E"),
    },
    Editor {
        programs: "awk gawk",
        valued: "-i -F -v -f",
        writes_with: "-i",
        script_flags: Some("-f"),
    },
    Editor {
        programs: "yq",
        valued: "",
        writes_with: "-i --inplace",
        script_flags: Some("--from-file"),
    },
    Editor { programs: "truncate", valued: "-s -r --size", writes_with: "", script_flags: None },
    Editor {
        programs: "sponge dos2unix unix2dos ed ex",
        valued: "-c",
        writes_with: "",
        script_flags: None,
    },
    Editor {
        programs: "prettier eslint",
        valued: "-c --config --ignore-path --ignore-pattern --ext",
        writes_with: "-w --write --fix",
        script_flags: None,
    },
    Editor {
        programs: "gofmt goimports shfmt",
        valued: "-r -i",
        writes_with: "-w",
        script_flags: None,
    },
    Editor { programs: "clang-format", valued: "", writes_with: "-i", script_flags: None },
];

const FORMATTERS: &str = "prettier eslint gofmt goimports shfmt clang-format dos2unix unix2dos";

/// Programs, and their flags whose value is a file that is written.
const OUTPUT_FLAGS: &[(&str, &str)] =
    &[("curl sort", "-o --output"), ("wget", "-O --output-document")];

pub fn run(tracer: &mut Tracer, invocation: &Invocation, stdin: Option<&str>) -> Option<Response> {
    let (program, words) = (invocation.program(), invocation.args());
    match program {
        "rm" | "unlink" | "shred" | "trash" | "rimraf" => {
            let args = Args::parse(words, "");
            let takes_folders = args.has("-r -R --recursive") || listed("trash rimraf", program);
            for path in args
                .operands
                .iter()
                .filter(|name| !name.is_empty())
                .map(|name| tracer.path(name))
                .collect::<Vec<_>>()
            {
                if takes_folders || !tracer.world.is_dir(&path) {
                    tracer.delete(&path);
                }
            }
        }
        "cp" | "mv" | "install" | "rsync" | "ln" => transfer(tracer, program, words),
        "tee" => {
            let args = Args::parse(words, "");
            for name in &args.operands {
                tracer.write(
                    &tracer.path(name),
                    Text::of_output(stdin.map(Into::into), args.has("-a --append")),
                );
            }
            return Some(Response::prints(stdin.map(Into::into)));
        }
        "touch" => {
            for name in Args::parse(words, "-d -t -r").operands {
                if tracer.exists(&tracer.path(name)) == Some(false) {
                    tracer.write(&tracer.path(name), Text::Whole(String::new()));
                }
            }
        }
        "dd" => {
            for word in words {
                match word.split_once('=') {
                    Some(("of", name)) => tracer.write(&tracer.path(name), Text::Unknown),
                    Some(("if", name)) => tracer.read(&tracer.path(name), false),
                    _ => {}
                }
            }
        }
        "chmod"
            if Args::parse(words, "").operands.first().is_some_and(|mode| opens_to_all(mode)) =>
        {
            tracer.emit(Act::Bypass(Bypass::Permissions));
        }
        _ => return edit(tracer, program, words),
    }
    Some(Response::default())
}

fn edit(tracer: &mut Tracer, program: &str, words: &[String]) -> Option<Response> {
    for (_, flags) in OUTPUT_FLAGS.iter().filter(|(programs, _)| listed(programs, program)) {
        for name in Args::parse(words, flags).values(flags).into_iter().filter(|name| *name != "-")
        {
            tracer.write(&tracer.path(name), Text::Unknown);
        }
    }
    let editor = EDITORS.iter().find(|editor| listed(editor.programs, program))?;
    let mut args = Args::parse(words, editor.valued);
    if !editor.writes_with.is_empty() && !args.has(editor.writes_with) {
        return None;
    }
    // BSD sed takes its backup suffix as a word of its own.
    args.operands.retain(|name| !name.is_empty());
    let scripts = usize::from(editor.script_flags.is_some_and(|flags| !args.has(flags)));
    let script =
        [&args.operands[..scripts.min(args.operands.len())], &args.values("-e --expression")]
            .concat()
            .join("\n");
    let text = || match program {
        "sed" | "gsed" if !args.has("-n -f -z") => {
            Text::Sed { script: script.clone(), extended: args.has("-E -r") }
        }
        "perl" if args.has("-p") => Text::Sed { script: script.clone(), extended: true },
        _ if listed(FORMATTERS, program) => Text::Formatted,
        _ => Text::Unknown,
    };
    for name in args.operands.iter().skip(scripts) {
        if !tracer.world.is_dir(&tracer.path(name)) {
            tracer.write(&tracer.path(name), text());
        }
    }
    Some(Response::default())
}

fn transfer(tracer: &mut Tracer, program: &str, words: &[String]) {
    let valued = if program == "rsync" {
        "-e --exclude --include"
    } else {
        "-t --target-directory -m -o -g -S"
    };
    let mut args = Args::parse(words, valued);
    if args.has("--dry-run")
        || (program == "rsync" && args.has("-n"))
        || (program == "install" && args.has("-d"))
    {
        return;
    }
    let folder = args.value("-t --target-directory");
    let Some(target) =
        folder.or_else(|| (args.operands.len() > 1).then(|| args.operands.pop()).flatten())
    else {
        return;
    };
    let into = folder.is_some()
        || args.operands.len() > 1
        || target.ends_with('/')
        || tracer.world.is_dir(&tracer.path(target));
    for name in &args.operands {
        let source = tracer.path(name);
        let spills =
            name.ends_with("/.") || (program == "rsync" && name.ends_with('/')) || args.has("-T");
        let own_name = source.file_name().filter(|_| into && !spills);
        let destination =
            own_name.map_or(tracer.path(target), |name| tracer.path(target).join(name));
        if args.has("-n --no-clobber")
            && program != "ln"
            && tracer.exists(&destination) == Some(true)
        {
            continue;
        }
        match program {
            "ln" => tracer.write(&destination, Text::Unknown),
            "mv" => relocate(tracer, &source, &destination),
            _ => copy(tracer, &source, &destination),
        }
    }
}

pub fn relocate(tracer: &mut Tracer, source: &Path, destination: &Path) {
    copy(tracer, source, destination);
    tracer.delete(source);
}

fn copy(tracer: &mut Tracer, source: &Path, destination: &Path) {
    const FILES: usize = 500;
    let inside = tracer.world.walk(source, |_| true);
    let copies = inside
        .iter()
        .take(FILES)
        .filter_map(|file| Some(destination.join(file.strip_prefix(source).ok()?)));
    let copies: Vec<PathBuf> =
        if inside.is_empty() { vec![destination.into()] } else { copies.collect() };
    for path in copies {
        tracer.write(&path, Text::Unknown);
    }
}

/// Whether the mode gives everyone every right. The sticky `1777` of a shared folder does not count.
fn opens_to_all(mode: &str) -> bool {
    let grants = |who: char| {
        let clauses = mode.split(',').filter_map(|clause| clause.split_once(['+', '=']));
        let rights: String = clauses
            .filter(|(whom, _)| whom.contains([who, 'a']))
            .map(|(_, rights)| rights)
            .collect();
        "rwx".chars().all(|right| rights.contains(right))
    };
    mode.trim_start_matches('0') == "777" || ("ugo".chars().all(grants) && !mode.contains('-'))
}
