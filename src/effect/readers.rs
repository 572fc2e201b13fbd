//! Programs that show or load the files they are given.

use std::path::{Path, PathBuf};

use super::Act;
use super::tracer::Tracer;
use crate::repo::World;
use crate::shell::{Args, Invocation, Response, wildcard};
use crate::text::listed;

struct Reader {
    programs: &'static str,
    valued: &'static str,
    /// Its first operand is a script or a pattern, unless one of these flags gives that.
    script_flags: Option<&'static str>,
    /// With one of these it prints no contents.
    silent_with: &'static str,
    /// What it prints counts as having seen the file.
    shows: bool,
}

const fn viewer(programs: &'static str, valued: &'static str) -> Reader {
    Reader { programs, valued, script_flags: None, silent_with: "", shows: true }
}

const SEARCH_VALUED: &str = "-e -f -m -A -B -C -d -g -t -T --regexp --file --include --exclude --exclude-dir --glob --iglob --type --type-not --max-count --context --max-depth";
const READERS: &[Reader] = &[
    viewer("cat tac nl less more bat batcat view pr fold expand rev column", ""),
    viewer("head tail", "-n -c --lines --bytes"),
    viewer("diff sdiff comm paste", "-U -x -d"),
    Reader {
        script_flags: Some("-e -f --expression --file"),
        ..viewer("sed gsed", "-e -f --expression --file")
    },
    Reader { script_flags: Some("-f"), ..viewer("awk gawk mawk", "-F -v -f") },
    Reader { script_flags: Some("-f --from-file"), ..viewer("jq yq", "-f --indent") },
    Reader {
        script_flags: Some("-e -f --regexp --file"),
        silent_with: "-l -L -c -q --files --files-with-matches --files-without-match --count --quiet",
        ..viewer("grep egrep fgrep rg ag", SEARCH_VALUED)
    },
    Reader { shows: false, ..viewer("sort uniq cut", "-d -f -c -k -t -o") },
    Reader { shows: false, ..viewer("source . base64 xxd od hexdump strings zcat iconv", "") },
];

/// A recursive search that prints what it finds.
#[derive(Debug, Default)]
pub struct Search {
    pub root: PathBuf,
    pub only: Vec<String>,
    pub skip: Vec<String>,
    pub skips_hidden: bool,
    pub skips_ignored: bool,
}

impl Search {
    /// The files that it would open, of those that `wanted` accepts.
    pub fn reaches(&self, world: &World, wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let named = |globs: &[String], path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let below = crate::repo::relative(path, &self.root).unwrap_or_default();
            let mut globs = globs.iter().map(|glob| {
                glob.trim_start_matches("**/").trim_start_matches("./").trim_end_matches('/')
            });
            globs.any(|glob| wildcard(glob, &name) || wildcard(glob, &below))
        };
        let is_hidden = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let passes = |path: &Path| {
            !named(&self.skip, path)
                && (!self.skips_hidden || !is_hidden(path) || named(&self.only, path))
        };
        let mut files = world.walk(&self.root, |dir| passes(dir) && !dir.ends_with("node_modules"));
        files.retain(|file| {
            passes(file) && (self.only.is_empty() || named(&self.only, file)) && wanted(file)
        });
        if let Some(git) = world.git(&self.root).filter(|_| self.skips_ignored && !files.is_empty())
        {
            let names: Vec<_> =
                files.iter().filter_map(|file| crate::repo::relative(file, &git.root)).collect();
            let ignored: Vec<_> =
                git.ignored(&names).iter().map(|name| git.root.join(name)).collect();
            files.retain(|file| {
                !ignored.contains(file)
                    || named(&self.only, file) && file.parent() == Some(&self.root)
            });
        }
        files
    }

    fn filtered_by<'a>(mut self, globs: impl IntoIterator<Item = &'a str>) -> Self {
        for glob in globs {
            let (list, glob) = glob
                .strip_prefix('!')
                .map_or((&mut self.only, glob), |glob| (&mut self.skip, glob));
            let braces =
                glob.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
            match braces {
                Some((head, (choices, tail))) => {
                    list.extend(choices.split(',').map(|choice| format!("{head}{choice}{tail}")))
                }
                None => list.push(glob.to_owned()),
            }
        }
        self
    }
}

/// A client's own search tool: ripgrep, with hidden files.
pub fn search_tool(tracer: &mut Tracer, path: &Path, glob: Option<&str>) {
    if !tracer.world.is_dir(path) {
        return tracer.read(path, true);
    }
    let search = Search { root: tracer.world.real(path), skips_ignored: true, ..Search::default() };
    tracer.emit(Act::Search(search.filtered_by(glob)));
}

pub fn run(tracer: &mut Tracer, invocation: &Invocation, stdin: Option<&str>) -> Option<Response> {
    let program = invocation.program();
    let reader = READERS.iter().find(|reader| listed(reader.programs, program))?;
    let args = Args::parse(invocation.args(), reader.valued);
    let scripts = usize::from(reader.script_flags.is_some_and(|flags| !args.has(flags)));
    let mut names: Vec<_> =
        args.operands.iter().skip(scripts).copied().filter(|name| *name != "-").collect();
    if listed("source .", program) {
        names.truncate(1);
    }
    if args.has(reader.silent_with) {
        return Some(Response::default());
    }
    let recursive =
        listed("rg ag", program) || (program.ends_with("grep") && args.has("-r -R --recursive"));
    if recursive && names.is_empty() && !invocation.piped_into {
        names.push(".");
    }
    for path in names.iter().map(|name| tracer.path(name)).collect::<Vec<_>>() {
        if !tracer.world.is_dir(&path) {
            tracer.read(&path, reader.shows);
        } else if recursive {
            tracer.emit(Act::Search(search(tracer.world.real(&path), program, &args)));
        }
    }
    let passes_input_on = program == "cat" && names.is_empty()
        || listed("sort uniq", program) && invocation.args().is_empty();
    Some(Response::prints(stdin.filter(|_| passes_input_on).map(Into::into)))
}

fn search(root: PathBuf, program: &str, args: &Args) -> Search {
    let choosy = !program.ends_with("grep") && !args.has("-u --unrestricted");
    let search = Search {
        root,
        only: args.values("-t --type").iter().map(|kind| format!("*.{kind}")).collect(),
        skip: args.values("--exclude --exclude-dir").into_iter().map(Into::into).collect(),
        skips_hidden: choosy && !args.has("--hidden -."),
        skips_ignored: choosy && !args.has("--no-ignore"),
    };
    search.filtered_by(args.values("--include -g --glob --iglob"))
}
