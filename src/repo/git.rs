//! The user's own git, asked in ways that take no lock and run nothing the repository configures.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(5);
const UNPUSHED_COMMITS: &str = "--max-count=1000";
const HARMLESS: [&str; 4] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "core.quotePath=false",
];

#[derive(Default)]
pub struct Git {
    pub root: PathBuf,
    config: OnceCell<Vec<(String, String)>>,
    status: OnceCell<Option<TreeStatus>>,
    /// Several rules, or several commands of a line, often ask the same.
    answers: RefCell<HashMap<String, Option<String>>>,
    hung: Cell<bool>,
}

#[derive(Debug, Default)]
pub struct TreeStatus {
    /// `None` before the first commit.
    pub head: Option<String>,
    pub entries: Vec<Entry>,
}

/// A path that differs between HEAD, the index and the work tree.
#[derive(Debug, Clone)]
pub struct Entry {
    pub path: String,
    /// Git's status letters: `.` for no change, `D` for deleted, `?` for untracked.
    pub staged: char,
    pub unstaged: char,
}

impl Git {
    pub(super) fn new(root: &Path) -> Self {
        Self { root: root.into(), ..Self::default() }
    }

    pub(super) fn hung(&self) -> bool {
        self.hung.get()
    }

    fn output(&self, settings: &[String], args: &[&str], input: String) -> Option<(bool, Vec<u8>)> {
        if self.hung() {
            return None;
        }
        let settings = HARMLESS.into_iter().chain(settings.iter().map(String::as_str));
        let mut child = Command::new("git")
            .args(settings.flat_map(|setting| ["-c", setting]))
            .args(args)
            .current_dir(&self.root)
            .envs([
                ("GIT_OPTIONAL_LOCKS", "0"),
                ("GIT_NO_LAZY_FETCH", "1"),
                ("GIT_TERMINAL_PROMPT", "0"),
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let (mut stdin, mut stdout) = (child.stdin.take()?, child.stdout.take()?);
        if !input.is_empty() {
            std::thread::spawn(move || stdin.write_all(input.as_bytes()));
        }
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let mut output = Vec::new();
            sender.send(stdout.read_to_end(&mut output).map(|_| output))
        });
        let output = receiver.recv_timeout(PATIENCE);
        if output.is_err() {
            self.hung.set(true);
            child.kill().ok()?;
        }
        Some((child.wait().ok()?.success(), output.ok()?.ok()?))
    }

    /// What the command prints, if it succeeds.
    pub fn ask(&self, args: &[&str]) -> Option<String> {
        let answer = || {
            let (_, output) =
                self.output(&[], args, String::new()).filter(|(succeeded, _)| *succeeded)?;
            Some(String::from_utf8_lossy(&output).into_owned())
        };
        self.answers.borrow_mut().entry(args.join("\0")).or_insert_with(answer).clone()
    }

    /// The names that a command prints with `-z`.
    pub fn names(&self, args: &[&str]) -> Option<Vec<String>> {
        Some(split_names(&self.ask(args)?))
    }

    fn settings(&self) -> &[(String, String)] {
        self.config.get_or_init(|| {
            let entries = self.names(&["config", "-z", "--list"]).unwrap_or_default();
            let pairs =
                entries.iter().map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
            pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
        })
    }

    pub fn config(&self, key: &str) -> Option<&str> {
        let setting = self.settings().iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key));
        setting.map(|(_, value)| value.as_str())
    }

    /// `None` on a detached HEAD.
    pub fn branch(&self) -> Option<String> {
        Some(
            self.ask(&["symbolic-ref", "-q", "HEAD"])?
                .trim()
                .strip_prefix("refs/heads/")?
                .to_owned(),
        )
    }

    pub fn resolves(&self, revision: &str) -> bool {
        self.ask(&["rev-parse", "-q", "--verify", "--end-of-options", revision]).is_some()
    }

    /// A file in git's own folder, such as `info/exclude`.
    pub fn private_path(&self, name: &str) -> Option<PathBuf> {
        Some(self.root.join(self.ask(&["rev-parse", "--git-path", name])?.trim_end_matches('\n')))
    }

    pub fn hooks_folder(&self) -> Option<PathBuf> {
        // The last value is the one that we pass ourselves.
        let configured = self
            .names(&["config", "-z", "--path", "--get-all", "core.hooksPath"])?
            .into_iter()
            .nth_back(1);
        let own = || {
            Some(format!(
                "{}/hooks",
                self.ask(&["rev-parse", "--git-common-dir"])?.trim_end_matches('\n')
            ))
        };
        Some(self.root.join(configured.or_else(own)?))
    }

    pub fn status(&self) -> Option<&TreeStatus> {
        let read = || {
            // To compare a touched file, git would pass it through the configured filter program.
            let filters = self.settings().iter().filter(|(key, _)| key.starts_with("filter."));
            let filters: Vec<_> = filters.map(|(key, _)| format!("{key}=")).collect();
            let args = "status --porcelain=v2 -z --branch --no-ahead-behind -uall --no-renames \
                --ignore-submodules=dirty";
            let args: Vec<_> = args.split(' ').collect();
            let (succeeded, output) = self.output(&filters, &args, String::new())?;
            succeeded.then(|| parse_status(&String::from_utf8_lossy(&output)))
        };
        self.status.get_or_init(read).as_ref()
    }

    /// Those of the untracked paths that git ignores.
    pub fn ignored(&self, paths: &[String]) -> Vec<String> {
        let input: String = paths.iter().map(|path| format!("{path}\0")).collect();
        let asked = (!paths.is_empty())
            .then(|| self.output(&[], &["check-ignore", "-z", "--stdin"], input));
        asked
            .flatten()
            .map(|(_, output)| split_names(&String::from_utf8_lossy(&output)))
            .unwrap_or_default()
    }

    /// The paths that commits not yet on any remote touch, in the ways that `filter` names.
    pub fn unpushed(&self, revision: &str, filter: &str) -> Option<Vec<String>> {
        let filter = format!("--diff-filter={filter}");
        let args = [
            "log",
            "-z",
            UNPUSHED_COMMITS,
            "--format=",
            "--name-only",
            "--no-renames",
            &filter,
            revision,
            "--not",
            "--remotes",
            "--",
        ];
        if revision.starts_with('-') { None } else { self.names(&args) }
    }

    /// The paths in which HEAD differs from where it left `base`, or the remote's usual branch.
    pub fn changed_from(&self, base: Option<&str>) -> Option<Vec<String>> {
        let bases = base.map_or(vec!["HEAD", "main", "master"], |base| vec![base]);
        bases.into_iter().find_map(|base| {
            self.names(&[
                "diff",
                "-z",
                "--name-only",
                "--no-renames",
                &format!("origin/{base}...HEAD"),
                "--",
            ])
        })
    }

    /// Where HEAD left the default branch. `None` on that branch itself, or if there is none.
    pub fn fork_point(&self) -> Option<String> {
        let remotes = self.ask(&["symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"]);
        let usual = ["origin/main", "origin/master", "main", "master"];
        let default = remotes
            .as_deref()
            .map(str::trim)
            .into_iter()
            .chain(usual)
            .find(|name| self.resolves(name))?;
        let own_name = default.trim_start_matches("origin/");
        if self.branch().as_deref() == Some(own_name) {
            return None;
        }
        // The local branch may be ahead of the remote's, or behind it.
        let mut question = vec!["merge-base", "HEAD", default];
        question.extend(self.resolves(own_name).then_some(own_name));
        Some(self.ask(&question)?.trim().to_owned())
    }

    /// The files that are tracked, or could be.
    pub fn files(&self) -> Option<Vec<String>> {
        self.names(&["ls-files", "-z", "-co", "--exclude-standard"])
    }

    pub fn ignores(&self, path: &str) -> bool {
        self.ask(&["check-ignore", "--", path]).is_some()
    }

    /// Whether git would ignore the path if it were not tracked.
    pub fn ignores_by_pattern(&self, path: &str) -> bool {
        self.ask(&["check-ignore", "--no-index", "--", path]).is_some()
    }

    /// Each path's content at a revision (the empty one is the index), or `None` where it had none.
    pub fn contents(&self, revision: &str, paths: &[String]) -> Option<Vec<Option<Vec<u8>>>> {
        if paths.is_empty() {
            return Some(Vec::new());
        }
        let input =
            paths.iter().map(|path| format!("{revision}:{}\n", path.replace('\n', "?"))).collect();
        let (_, output) = self.output(&[], &["cat-file", "--batch"], input)?;
        let mut rest = output.as_slice();
        let mut next = || {
            let header = rest.split_off(..=memchr::memchr(b'\n', rest)?)?;
            let size =
                String::from_utf8_lossy(header).trim_end().rsplit(' ').next()?.parse::<usize>();
            let Ok(size) = size else { return Some(None) };
            Some(Some(rest.split_off(..=size)?[..size].to_vec()))
        };
        paths.iter().map(|_| next()).collect()
    }
}

fn split_names(output: &str) -> Vec<String> {
    output
        .split('\0')
        .map(|name| name.trim_start_matches('\n'))
        .filter(|name| !name.is_empty())
        .map(Into::into)
        .collect()
}

fn parse_status(output: &str) -> TreeStatus {
    let mut status = TreeStatus::default();
    for record in output.split('\0') {
        let (letters, path) = match record.split_once(' ') {
            Some(("?", path)) => (".?", Some(path)),
            Some(("1", rest)) => (rest, rest.splitn(8, ' ').nth(7)),
            Some(("u", rest)) => (".M", rest.splitn(10, ' ').nth(9)),
            _ => {
                let head = record.strip_prefix("# branch.oid ").filter(|id| *id != "(initial)");
                status.head = status.head.or(head.map(Into::into));
                continue;
            }
        };
        let mut letters = letters.chars();
        if let (Some(path), Some(staged), Some(unstaged)) = (path, letters.next(), letters.next()) {
            status.entries.push(Entry { path: path.to_owned(), staged, unstaged });
        }
    }
    status
}
