//! Programs whose job is to run another command.

use super::{Args, Child, Invocation, UNKNOWN, program_name};
use crate::text::listed;

struct Wrapper {
    programs: &'static str,
    /// The words that must follow the program, if any.
    subcommand: &'static str,
    valued: &'static str,
    /// Flags with which nothing is run.
    inert: &'static str,
    /// Flags whose value is the folder to run in.
    chdir: &'static str,
    /// Operands in front of the command, such as the duration of `timeout`.
    operands: usize,
}

const fn wrapper(
    programs: &'static str,
    subcommand: &'static str,
    valued: &'static str,
) -> Wrapper {
    Wrapper { programs, subcommand, valued, inert: "--help --version", chdir: "", operands: 0 }
}

const WRAPPERS: &[Wrapper] = &[
    Wrapper { chdir: "-C --chdir", ..wrapper("env", "", "-u --unset -C --chdir") },
    Wrapper {
        inert: "-l -v -k -V --help",
        chdir: "-D --chdir",
        ..wrapper("sudo doas", "", "-u -g -h -p -C -D -U --user --group --chdir")
    },
    Wrapper { inert: "-v -V", ..wrapper("command", "", "") },
    Wrapper { operands: 1, ..wrapper("timeout gtimeout", "", "-s -k --signal --kill-after") },
    Wrapper { operands: 1, ..wrapper("flock taskset", "", "-w -E") },
    wrapper("time", "", "-f -o --format --output"),
    wrapper("nice ionice watch", "", "-n -c --interval"),
    wrapper("stdbuf", "", "-i -o -e"),
    wrapper(
        "exec builtin nohup setsid chronic unbuffer caffeinate xvfb-run cross-env corepack busybox",
        "",
        "",
    ),
    wrapper("npx bunx pnpx", "", "-p --package"),
    wrapper("uvx", "", "--from --with -p --python"),
    Wrapper { chdir: "--prefix", ..wrapper("npm", "exec", "-p --package -w --workspace --prefix") },
    Wrapper { chdir: "-C --dir", ..wrapper("pnpm yarn", "exec", "-F --filter -C --dir") },
    wrapper("pnpm yarn", "dlx", "-p --package"),
    wrapper("bun", "x", "-p --package"),
    Wrapper {
        chdir: "--directory",
        ..wrapper(
            "uv",
            "run",
            "--with --with-requirements -p --python --project --directory --package --extra --group --env-file",
        )
    },
    wrapper("uv", "tool run", "--from --with -p --python"),
    wrapper("poetry pipenv pdm hatch rye pipx pixi devbox", "run", "-e --spec"),
    wrapper("conda mamba micromamba", "run", "-n --name -p --prefix"),
    wrapper("coverage", "run", "--source --rcfile"),
    wrapper("bundle asdf", "exec", ""),
    Wrapper { operands: 1, ..wrapper("direnv", "exec", "") },
    wrapper("rtk", "proxy", ""),
    wrapper("rtk", "err", ""),
    wrapper("rtk", "test", ""),
    wrapper("rtk", "summary", ""),
    wrapper("rtk", "", ""),
];

/// These run whatever follows `--`.
const AFTER_SEPARATOR: &str = "mise dotenv dotenvx doppler op aws-vault";
const SHELLS: &str = "bash sh zsh dash ksh";

/// The command that a wrapper runs, and the folder it names for it.
pub fn unwrap(words: &[String]) -> Option<(&[String], Option<&str>)> {
    let (program, args) = (program_name(words.first()?), &words[1..]);
    if program == "python" {
        let module =
            args.iter().take_while(|word| word.starts_with('-')).position(|word| word == "-m")?;
        return Some((&args[module + 1..], None));
    }
    if listed(AFTER_SEPARATOR, program)
        && args.first().is_none_or(|word| word != "run" || program != "mise")
    {
        return Some((&args[args.iter().position(|word| word == "--")? + 1..], None));
    }
    WRAPPERS.iter().filter(|wrapper| listed(wrapper.programs, program)).find_map(|wrapper| {
        let (mut flags, mut rest) = Args::leading(args, wrapper.valued);
        let mut dir = flags.value(wrapper.chdir);
        for expected in wrapper.subcommand.split_whitespace() {
            let (_, tail) = rest.split_first().filter(|(word, _)| *word == expected)?;
            (flags, rest) = Args::leading(tail, wrapper.valued);
            dir = flags.value(wrapper.chdir).or(dir);
        }
        (!flags.has(wrapper.inert)).then_some((rest.get(wrapper.operands..)?, dir))
    })
}

/// What the invocation runs. Variables that it sets on the way are added to `env`.
pub fn children(
    invocation: &Invocation,
    stdin: Option<&str>,
    env: &mut Vec<(String, String)>,
) -> Vec<Child> {
    let dir = &invocation.dir;
    match invocation.program() {
        "xargs" => {
            let commands = xargs(invocation.args(), stdin).into_iter();
            commands.map(|words| Child::Words { words, dir: dir.clone() }).collect()
        }
        shell if listed(SHELLS, shell) => script(invocation, stdin).into_iter().collect(),
        _ => {
            let Some((mut words, chdir)) = unwrap(&invocation.words) else { return Vec::new() };
            while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
                env.push((name.to_owned(), value.to_owned()));
                words = &words[1..];
            }
            vec![Child::Words {
                words: words.to_vec(),
                dir: chdir.map_or(dir.clone(), |to| dir.join(to)),
            }]
        }
    }
}

fn script(invocation: &Invocation, stdin: Option<&str>) -> Option<Child> {
    let (flags, operands) = Args::leading(invocation.args(), "-o -O");
    let dir = invocation.dir.clone();
    let (text, args) = match operands {
        _ if flags.has("-n --version --help") => return None,
        [text, rest @ ..] if flags.has("-c") => (text.as_str(), rest.get(1..).unwrap_or_default()),
        [_, ..] if !flags.has("-s") => {
            return Some(Child::Words { words: script_file(operands), dir });
        }
        _ => (stdin?, operands),
    };
    let errexit = if flags.has("-e") { "set -e;" } else { "" };
    let options: String =
        flags.values("-o").iter().map(|option| format!("set -o {option};")).collect();
    Some(Child::Script { text: format!("{errexit}{options}{text}"), args: args.to_vec(), dir })
}

/// `bash deploy.sh` runs `./deploy.sh`, and not a program of that name on PATH.
fn script_file(operands: &[String]) -> Vec<String> {
    let mut words = operands.to_vec();
    if !words[0].contains('/') {
        words[0].insert_str(0, "./");
    }
    words
}

fn xargs(args: &[String], stdin: Option<&str>) -> Vec<Vec<String>> {
    let (flags, command) =
        Args::leading(args, "-I -n -P -d -L -s -a -E -i? --max-args --max-procs --delimiter");
    let unknown = UNKNOWN.to_string();
    let input = stdin.filter(|_| !flags.has("-a")).unwrap_or(&unknown);
    let placeholder = flags.value("-I -i --replace").or(flags.has("-i --replace").then_some("{}"));
    // Known output always has one name on a line, even where the real output is NUL-separated.
    let by_line = placeholder.is_some() || flags.has("-0 --null -d --delimiter");
    let items: Vec<_> =
        if by_line { input.lines().collect() } else { input.split_whitespace().collect() };
    let size: usize = command.iter().map(String::len).sum();
    match placeholder {
        _ if items.is_empty() || command.is_empty() => Vec::new(),
        Some(mark) if mark.is_empty() || size * input.len() > super::limits::EXPANDED_BYTES => {
            vec![command.to_vec()]
        }
        Some(mark) => {
            let filled =
                |item: &&str| command.iter().map(|word| word.replace(mark, item)).collect();
            items.iter().take(super::limits::ITERATIONS).map(filled).collect()
        }
        None => vec![command.iter().cloned().chain(items.into_iter().map(Into::into)).collect()],
    }
}
