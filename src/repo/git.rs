//! Questions to git about one repository.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::git_command::{self, Trouble};

/// What the default branch is taken to be when the remote does not say.
const DEFAULT_BRANCHES: [&str; 2] = ["main", "master"];
/// The most file content that is read from git in one request.
const READ_BYTES: u64 = 64 << 20;
/// The most files with a git filter, such as LFS, whose sizes are compared with the index.
const FILTERED_FILES: usize = 1000;
/// The `git log` flag that limits how many unpushed commits are examined.
const UNPUSHED_COMMITS: &str = "--max-count=1000";

/// After this many git queries, listing all tracked files once is cheaper than asking about each.
const FEW_QUESTIONS: usize = 10;

/// Runs read-only git commands in one repository, and caches their answers.
#[derive(Default)]
pub struct Git {
    pub root: PathBuf,
    config: OnceCell<Vec<(String, String)>>,
    status: OnceCell<Option<TreeStatus>>,
    /// Cached output by command, since several rules or commands of a line often ask the same
    /// thing.
    answers: RefCell<HashMap<String, Option<String>>>,
    tracked: OnceCell<BTreeSet<String>>,
    trouble: RefCell<Option<Trouble>>,
}

/// The parsed output of `git status`.
#[derive(Debug, Default)]
pub struct TreeStatus {
    /// The id of the commit at HEAD, or `None` before the first commit.
    pub head: Option<String>,
    /// The changed and untracked files, sorted by path.
    pub entries: Vec<StatusEntry>,
    /// Files that were touched but kept their size, and that only their git filter (such as LFS)
    /// could compare. They count as unchanged.
    pub uncertain: Vec<String>,
}

/// A path that differs between HEAD, the index and the work tree.
#[derive(Debug, Clone)]
pub struct StatusEntry {
    pub path: String,
    /// The same path exactly, for a name that is not UTF-8.
    pub exact_path: PathBuf,
    /// Git's status letters: `.` for no change, `D` for deleted, `?` for untracked.
    pub staged: char,
    pub unstaged: char,
}

impl TreeStatus {
    /// The entries whose paths start with this text.
    pub fn under(&self, start: &str) -> &[StatusEntry] {
        let rest = &self.entries[self.entries.partition_point(|it| it.path.as_str() < start)..];
        &rest[..rest.partition_point(|it| it.path.starts_with(start))]
    }
}

impl Git {
    pub(super) fn new(root: &Path) -> Self {
        Self { root: root.into(), ..Self::default() }
    }

    /// Why a git command could not be run or failed unexpectedly, if one did.
    pub fn trouble(&self) -> Option<String> {
        Some(self.trouble.borrow().as_ref()?.cause.clone())
    }

    /// Runs git, and returns whether it succeeded and what it printed. The config keys in `emptied`
    /// are overridden with empty values.
    fn output(&self, emptied: &[&str], args: &[&str], input: String) -> Option<(bool, Vec<u8>)> {
        if self.trouble.borrow().as_ref().is_some_and(|trouble| trouble.is_lasting) {
            return None;
        }
        let output = git_command::run(&self.root, emptied, args, input)
            .map_err(|it| self.trouble.replace(Some(it)))
            .ok()?;
        Some((output.succeeded, output.bytes))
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

    /// All of git's configuration as keys and values, read on first use.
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

    /// The name of the current branch, or `None` on a detached HEAD.
    pub fn branch(&self) -> Option<String> {
        Some(
            self.ask(&["symbolic-ref", "-q", "HEAD"])?
                .trim()
                .strip_prefix("refs/heads/")?
                .to_owned(),
        )
    }

    /// Whether git knows the revision, such as a branch name or a commit id.
    pub fn resolves(&self, revision: &str) -> bool {
        self.ask(&["rev-parse", "-q", "--verify", "--end-of-options", revision]).is_some()
    }

    /// A file in git's own folder, such as `info/exclude`.
    pub fn private_path(&self, name: &str) -> Option<PathBuf> {
        Some(self.root.join(self.ask(&["rev-parse", "--git-path", name])?.trim_end_matches('\n')))
    }

    pub fn hooks_folder(&self) -> Option<PathBuf> {
        // rulebind overrides `core.hooksPath` on every call, so the user's value is the last but
        // one.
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
            let filters: Vec<_> = filters.map(|(key, _)| key.as_str()).collect();
            let args = "status --porcelain=v2 -z --branch --no-ahead-behind -uall --no-renames \
                --ignore-submodules=dirty";
            let args: Vec<_> = args.split(' ').collect();
            let (succeeded, output) = self.output(&filters, &args, String::new())?;
            let mut status = succeeded.then(|| parse_status(&output))?;
            if !filters.is_empty() {
                status.uncertain = self.maybe_only_touched(&status.entries).unwrap_or_default();
                let entries = status
                    .entries
                    .iter_mut()
                    .filter(|entry| status.uncertain.contains(&entry.path));
                entries.for_each(|entry| entry.unstaged = '.');
                status.entries.retain(|entry| (entry.staged, entry.unstaged) != ('.', '.'));
            }
            Some(status)
        };
        self.status.get_or_init(read).as_ref()
    }

    /// The modified files that have a git filter, such as LFS, and still have their size in the
    /// index. With filters turned off, git reports such a file as modified when it was only
    /// touched.
    fn maybe_only_touched(&self, entries: &[StatusEntry]) -> Option<Vec<String>> {
        let modified = entries.iter().filter(|entry| entry.unstaged == 'M');
        let input = Some(modified.map(|entry| format!("{}\0", entry.path)).collect::<String>())
            .filter(|it| !it.is_empty())?;
        let (_, output) = self.output(&[], &["check-attr", "-z", "--stdin", "filter"], input)?;
        let fields = split_names(&String::from_utf8_lossy(&output));
        let is_filtered = |row: &&[String]| !matches!(row[2].as_str(), "unspecified" | "unset");
        let filtered: Vec<_> = fields
            .chunks_exact(3)
            .filter(is_filtered)
            .map(|row| row[0].as_str())
            .take(FILTERED_FILES)
            .collect();
        filtered.first()?;
        let listing = self.ask(
            &[&["--literal-pathspecs", "ls-files", "-z", "--debug", "--"], &filtered[..]].concat(),
        )?;
        let has_same_size = |name: &&str| {
            let known = listing.split_once(&format!("{name}\0")).and_then(|(_, rest)| {
                rest.split_once("size: ")?.1.split('\t').next()?.parse::<u32>().ok()
            });
            // The index keeps the low bits of a size.
            known == self.root.join(name).metadata().ok().map(|file| file.len() as u32)
        };
        Some(filtered.into_iter().filter(has_same_size).map(Into::into).collect())
    }

    /// Whether the commit's parents were never fetched.
    pub fn is_cut_off(&self, commit: &str) -> bool {
        let listed =
            self.private_path("shallow").and_then(|file| std::fs::read_to_string(file).ok());
        listed.is_some_and(|list| list.lines().any(|id| id == commit))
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
        let bases =
            base.map_or_else(|| [&["HEAD"], &DEFAULT_BRANCHES[..]].concat(), |base| vec![base]);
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
        let of_origin = DEFAULT_BRANCHES.map(|name| format!("origin/{name}"));
        let usual = of_origin.iter().map(String::as_str).chain(DEFAULT_BRANCHES);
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
        // Walking the tree is the slow part, and a status has done it.
        let Some(Some(status)) = self.status.get() else {
            return self.names(&["ls-files", "-z", "-co", "--exclude-standard"]);
        };
        let untracked = status
            .entries
            .iter()
            .filter(|entry| entry.unstaged == '?')
            .map(|entry| entry.path.clone());
        Some(self.names(&["ls-files", "-z"])?.into_iter().chain(untracked).collect())
    }

    /// The names of the files in the index.
    pub fn tracked(&self) -> &BTreeSet<String> {
        self.tracked.get_or_init(|| self.names(&["ls-files", "-z"]).into_iter().flatten().collect())
    }

    /// The folders of the submodules that are checked out.
    pub fn submodules(&self) -> Vec<PathBuf> {
        // Most repositories have none, and then git need not be started.
        if !self.root.join(".gitmodules").is_file() {
            return Vec::new();
        }
        let settings =
            self.names(&["config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$"]);
        let folders = settings
            .into_iter()
            .flatten()
            .filter_map(|setting| Some(self.root.join(setting.split_once('\n')?.1)));
        folders.filter(|folder| folder.join(".git").exists()).collect()
    }

    /// The folders of all work trees of this repository.
    pub fn work_trees(&self) -> Vec<PathBuf> {
        let listing = self.ask(&["worktree", "list", "--porcelain"]).unwrap_or_default();
        listing.lines().filter_map(|line| line.strip_prefix("worktree ")).map(Into::into).collect()
    }

    /// Whether git ignores the path. A tracked file is never ignored.
    pub fn ignores(&self, path: &str) -> bool {
        let status = self.status.get().and_then(Option::as_ref);
        if status.is_some_and(|status| status.under(path).first().is_some_and(|it| it.path == path))
        {
            return false;
        }
        let has_asked_much = self.answers.borrow().len() > FEW_QUESTIONS;
        let is_tracked = has_asked_much && self.tracked().contains(path);
        !is_tracked && self.ask(&["check-ignore", "--", path]).is_some()
    }

    /// Whether git would ignore the path if it were not tracked.
    pub fn ignores_by_pattern(&self, path: &str) -> bool {
        self.ask(&["check-ignore", "--no-index", "--", path]).is_some()
    }

    /// Whether the revision has each of the paths.
    pub fn holds(&self, revision: &str, paths: &[String]) -> Vec<bool> {
        let names: Vec<_> = paths.iter().map(|path| format!("{revision}:{path}")).collect();
        self.blobs(&names).unwrap_or_default().iter().map(Option::is_some).collect()
    }

    /// The blob id that each of these files on disk would have, without git's filters.
    pub fn blob_ids(&self, paths: &[String]) -> Option<Vec<String>> {
        paths.first()?;
        let quoted = |path: &String| {
            let escaped = path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            format!("\"{escaped}\"\n")
        };
        let args = ["hash-object", "--no-filters", "--stdin-paths"];
        let (_, output) = self.output(&[], &args, paths.iter().map(quoted).collect())?;
        Some(String::from_utf8_lossy(&output).lines().map(Into::into).collect())
    }

    /// The id and the size of each file that a name such as `HEAD:a.py` stands for.
    fn blobs(&self, names: &[String]) -> Option<Vec<Option<(String, u64)>>> {
        if names.is_empty() {
            return Some(Vec::new());
        }
        let input = names.iter().map(|name| name.replace(['\n', '\0'], "?") + "\n").collect();
        let (_, output) = self.output(&[], &["cat-file", "--batch-check"], input)?;
        let blob = |line: &str| {
            let (id, size) = line.split_once(" blob ")?;
            Some((id.to_owned(), size.parse().ok()?))
        };
        let blobs: Vec<_> = String::from_utf8_lossy(&output).lines().map(blob).collect();
        (blobs.len() == names.len()).then_some(blobs)
    }

    /// Each path's content at a revision (the empty one is the index), or `None` where it had none.
    pub fn contents(&self, revision: &str, paths: &[String]) -> Option<Vec<Option<Vec<u8>>>> {
        self.files_named(&paths.iter().map(|path| format!("{revision}:{path}")).collect::<Vec<_>>())
    }

    /// The content of each file that a name such as `HEAD:a.py` stands for. For a file that is too
    /// large to read, its blob id is returned instead.
    pub fn files_named(&self, names: &[String]) -> Option<Vec<Option<Vec<u8>>>> {
        let (blobs, mut room) = (self.blobs(names)?, READ_BYTES);
        let mut fits = |size: u64| {
            size <= super::TEXT_BYTES && room.checked_sub(size).map(|left| room = left).is_some()
        };
        let is_read: Vec<_> =
            blobs.iter().map(|blob| blob.as_ref().is_some_and(|(_, size)| fits(*size))).collect();
        let wanted = blobs
            .iter()
            .zip(&is_read)
            .filter_map(|(blob, is_read)| blob.as_ref().filter(|_| *is_read));
        let input: String = wanted.map(|(id, _)| format!("{id}\n")).collect();
        let output = if input.is_empty() {
            Vec::new()
        } else {
            self.output(&[], &["cat-file", "--batch="], input)?.1
        };
        let mut rest = output.as_slice();
        let content = |(blob, is_read): (Option<(String, u64)>, bool)| match blob {
            // Git prints each file's content between two line breaks.
            Some((_, size)) if is_read => {
                Some(Some(rest.split_off(..size as usize + 2)?[1..=size as usize].to_vec()))
            }
            blob => Some(blob.map(|(id, _)| id.into_bytes())),
        };
        blobs.into_iter().zip(is_read).map(content).collect()
    }
}

/// Splits the NUL-separated output of a git command that was given `-z`.
fn split_names(output: &str) -> Vec<String> {
    output
        .split('\0')
        .map(|name| name.trim_start_matches('\n'))
        .filter(|name| !name.is_empty())
        .map(Into::into)
        .collect()
}

/// Parses the output of `git status --porcelain=v2 -z --branch`.
fn parse_status(output: &[u8]) -> TreeStatus {
    let mut status = TreeStatus::default();
    for bytes in output.split(|&byte| byte == 0) {
        let record = String::from_utf8_lossy(bytes);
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
            // The fields before the path are ASCII, so they are as long in the bytes as in the text.
            let exact_path = super::path_of_bytes(&bytes[record.len() - path.len()..]);
            status.entries.push(StatusEntry {
                path: path.to_owned(),
                exact_path,
                staged,
                unstaged,
            });
        }
    }
    status.entries.sort_by(|one, other| one.path.cmp(&other.path));
    status
}
