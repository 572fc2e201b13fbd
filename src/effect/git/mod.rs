//! Git: its global options and aliases, and the subcommands that matter to a rule.

mod commit;
mod index;
mod push;
mod tree;

use std::path::PathBuf;
use std::rc::Rc;

use super::tracer::Tracer;
use super::{Act, Bypass};
use crate::repo::Git;
use crate::shell::{Args, Child, Invocation, Response};
use crate::text::listed;

/// An alias cannot replace these, so the configuration need not be read for them.
const BUILT_IN: &str = "add am apply bisect blame branch cat-file check-ignore checkout cherry-pick clean clone commit config \
    describe diff fetch grep init log ls-files ls-remote ls-tree merge merge-base mv pull push rebase reflog remote reset \
    restore rev-list rev-parse revert rm shortlog show show-ref stage stash status submodule switch symbolic-ref tag worktree";
const RUNS_HOOKS: &str = "commit push merge pull rebase am cherry-pick revert";
/// Variables with which hook managers are told to do nothing.
const HOOKS_OFF: &[(&str, &str)] = &[
    ("HUSKY", "0"),
    ("HUSKY_SKIP_HOOKS", "1"),
    ("LEFTHOOK", "0"),
    ("LEFTHOOK", "false"),
    ("OVERCOMMIT_DISABLE", "1"),
];

/// What the line has done to one repository so far.
#[derive(Default)]
pub struct State {
    /// Set once the line has switched branches; the inner `None` is unknown or detached.
    branch: Option<Option<String>>,
    index: Option<index::Index>,
    /// Files taken out of the index but left on disk.
    untracked: Vec<String>,
    hooks_redirected: bool,
    signing_off: bool,
}

/// One git command, past its global options.
struct Command<'t, 'w> {
    tracer: &'t mut Tracer<'w>,
    git: Option<Rc<Git>>,
    root: PathBuf,
    words: &'t [String],
    stdin: Option<&'t str>,
}

pub fn run(tracer: &mut Tracer, invocation: &Invocation, stdin: Option<&str>) -> Option<Response> {
    let words = Some(invocation.args()).filter(|_| invocation.program() == "git")?;
    let (options, rest) =
        Args::leading(words, "-C -c --git-dir --work-tree --namespace --config-env");
    let (subcommand, rest) = rest.split_first()?;
    for dir in options.values("-C") {
        tracer.dir = tracer.world.real(&tracer.path(dir));
    }
    let elsewhere =
        options.has("--git-dir --work-tree") || invocation.variable("GIT_DIR").is_some();
    let git = tracer.world.git(&tracer.world.real(&tracer.dir)).filter(|_| !elsewhere);
    let root = git.as_ref().map_or(tracer.dir.clone(), |git| git.root.clone());
    let settings = settings(&options, invocation);
    let setting = |key: &str| {
        settings.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| *value)
    };

    if !listed(BUILT_IN, subcommand) {
        let key = format!("alias.{subcommand}");
        let alias = setting(&key)
            .or_else(|| git.as_ref()?.config(&key))
            .filter(|_| tracer.may_expand(key.clone()))?;
        let child = match alias.strip_prefix('!') {
            Some(script) => {
                Child::Script { text: format!("{script} \"$@\""), args: rest.to_vec(), dir: root }
            }
            None => {
                let front = &invocation.words[..invocation.words.len() - rest.len() - 1];
                Child::Words {
                    words: [front, &shlex::split(alias)?, rest].concat(),
                    dir: invocation.dir.clone(),
                }
            }
        };
        return Some(Response::starts(vec![child]));
    }

    let mut command = Command { tracer, git, root, words: rest, stdin };
    let args = Args::parse(rest, commit::VALUED);
    if args.has("--dry-run") || (args.has("-n") && listed("push add rm mv clean", subcommand)) {
        return Some(Response::default());
    }
    if listed(RUNS_HOOKS, subcommand) {
        let flags = if subcommand == "commit" { "--no-verify -n" } else { "--no-verify" };
        let manager_off =
            HOOKS_OFF.iter().any(|(name, value)| invocation.variable(name) == Some(value));
        if args.switched_on(flags, "--verify")
            || manager_off
            || setting("core.hooksPath").is_some()
            || command.state().hooks_redirected
        {
            command.tracer.emit(Act::Bypass(Bypass::Hooks));
        }
        let unsigned = args.switched_on("--no-gpg-sign", "-S --gpg-sign")
            || setting("commit.gpgsign").is_some_and(is_false);
        if subcommand != "push" && (unsigned || command.state().signing_off) {
            command.tracer.emit(Act::Bypass(Bypass::Signing));
        }
    }
    Some(Response::prints(command.dispatch(subcommand, invocation.captured)))
}

/// Settings given with `-c` or through the environment.
fn settings<'a>(options: &Args<'a>, invocation: &'a Invocation) -> Vec<(&'a str, &'a str)> {
    let numbered = (0..8).filter_map(|n| {
        invocation
            .variable(&format!("GIT_CONFIG_KEY_{n}"))
            .zip(invocation.variable(&format!("GIT_CONFIG_VALUE_{n}")))
    });
    let given = options
        .values("-c")
        .into_iter()
        .map(|setting| setting.split_once('=').unwrap_or((setting, "true")));
    numbered.chain(given).collect()
}

fn is_false(value: &str) -> bool {
    listed("false no off 0", &value.to_ascii_lowercase())
}

impl Command<'_, '_> {
    /// Returns what the command prints, if that is known and `wanted`.
    fn dispatch(&mut self, subcommand: &str, wanted: bool) -> Option<String> {
        match subcommand {
            "add" | "stage" => self.add(),
            "commit" => self.commit(),
            "push" => self.push(),
            "rm" => self.remove(),
            "mv" => self.relocate(),
            "restore" => self.restore(),
            "reset" => self.reset(),
            "checkout" | "switch" => self.switch(subcommand == "checkout"),
            "apply" => self.apply(),
            "config" => self.configure(),
            "show" | "cat-file" | "diff" | "blame" => self.show(subcommand),
            "pull" | "merge" | "rebase" | "stash" | "cherry-pick" | "revert" | "am" => {
                self.move_baseline(subcommand)
            }
            _ if wanted => return self.answer(subcommand),
            _ => {}
        }
        None
    }

    fn state(&mut self) -> &mut State {
        self.tracer.repositories.entry(self.root.clone()).or_default()
    }

    fn branch(&mut self) -> Option<String> {
        self.state().branch.clone().unwrap_or_else(|| self.git.as_ref()?.branch())
    }

    fn configure(&mut self) {
        let args = Args::parse(self.words, "");
        if let [.., key, value] = args.operands[..] {
            self.state().hooks_redirected |=
                key.eq_ignore_ascii_case("core.hooksPath") && listed("/dev/null nul", value);
            self.state().signing_off |=
                key.eq_ignore_ascii_case("commit.gpgsign") && is_false(value) && self.git.is_some();
        }
    }

    fn answer(&mut self, subcommand: &str) -> Option<String> {
        let words: Vec<_> = self.words.iter().map(String::as_str).collect();
        match (subcommand, &words[..]) {
            ("branch", ["--show-current"])
            | ("rev-parse", ["--abbrev-ref", "HEAD"])
            | ("symbolic-ref", ["--short", "HEAD"]) => Some(self.branch()? + "\n"),
            ("rev-parse", ["--show-toplevel"]) => {
                Some(format!("{}\n", self.git.as_ref()?.root.display()))
            }
            ("ls-files", _) => self.list_files(),
            _ => None,
        }
    }
}
