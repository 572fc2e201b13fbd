//! `bad-citation`: a `file:line` that points to no such file or line.

use std::path::{Path, PathBuf};

use super::Ending;
use crate::prose::is_file_name;
use crate::repo::{World, relative, work_tree};
use crate::text::{Phrase, Phrases, Words};

const MOST: usize = 200;

const NO_FILE: Phrase = Phrase {
    en: "You cite {0}, but there is no such file. Look the place up and cite it correctly, or \
        say that you have not checked it.",
    zh: "你引用了 {0}，但这个文件不存在。请查证后正确引用，或说明尚未核实。",
};
const NO_LINE: Phrase = Phrase {
    en: "You cite {0}, but that file has {1} lines. Look the place up and cite it correctly, \
        or say that you have not checked it.",
    zh: "你引用了 {0}，但该文件只有 {1} 行。请查证后正确引用，或说明尚未核实。",
};

#[derive(Debug, PartialEq)]
pub struct Citation<'a> {
    pub text: &'a str,
    pub file: &'a str,
    first: usize,
    last: usize,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Intact,
    NoFile,
    /// The file has only this many lines.
    NoLine(usize),
    Unknown,
}

pub fn find(text: &str) -> impl Iterator<Item = Citation<'_>> {
    // Chinese runs on into a path with no space between.
    let is_letter = |c: char| c.is_alphanumeric() && !('\u{3000}'..='\u{9fff}').contains(&c);
    let is_inside = move |c: char| is_letter(c) || "./_-:–~@[]\\+$#".contains(c);
    let words = text.split(move |c: char| !is_inside(c));
    words.filter(|word| !word.contains("://")).filter_map(|word| {
        let text = word.trim_end_matches(['.', ':', ']']);
        let text = if text.contains(']') { text } else { text.trim_start_matches('[') };
        let drive = if text.get(1..3) == Some(":\\") { 2 } else { 0 };
        let (file, lines) = text.split_at(drive + text[drive..].find(':')?);
        let mut numbers = lines[1..]
            .split(':')
            .next()?
            .splitn(2, ['-', '–'])
            .map(|number| number.trim_start_matches('L').parse::<usize>());
        let first = numbers.next()?.ok()?;
        // Hosts end like files too: `db.local:5432`.
        let is_host = !file.contains('/')
            && Words("local sh db cc so pl").has(file.rsplit('.').next()?)
            && first > 999;
        let is_product = Words("node.js next.js vue.js nuxt.js").has(&file.to_lowercase());
        (is_file_name(file) && !is_host && !is_product && !file.contains("...")).then(|| Citation {
            text,
            file,
            first,
            last: numbers.next().and_then(Result::ok).unwrap_or(first),
        })
    })
}

/// The project's files, listed only if a name is not found at once.
pub struct Files<'a> {
    root: &'a Path,
    world: &'a World,
    all: Option<Option<Vec<String>>>,
    /// Ignored files and those of inner repositories, listed only if `all` has no match.
    hidden: Option<Option<Vec<String>>>,
}

impl<'a> Files<'a> {
    pub fn new(root: &'a Path, world: &'a World) -> Self {
        Self { root, world, all: None, hidden: None }
    }

    /// The files that a name may mean: itself, or any that end with it. `None` if unknown.
    pub fn named(&mut self, name: &str) -> Option<Vec<PathBuf>> {
        let direct = self.root.join(name);
        let exists = self.world.exists(&direct)?;
        if (exists && name.contains('/')) || Path::new(name).is_absolute() {
            return exists
                .then(|| vec![direct.clone()])
                .or(direct.starts_with(self.root).then(Vec::new));
        }
        let listing =
            || self.world.git(self.root)?.names(&["ls-files", "-z", "-co", "--exclude-standard"]);
        let Some(all) = self.all.get_or_insert_with(listing) else {
            return exists.then(|| vec![direct]);
        };
        let name = name.trim_start_matches("./").trim_start_matches("@/");
        // People shorten a path in the middle as well.
        let ends = |path: &&String| {
            let mut parts = path.rsplit('/');
            path.ends_with(name.rsplit('/').next().unwrap_or(name))
                && name.rsplit('/').all(|part| parts.any(|own| own == part))
        };
        let listing = if exists || all.iter().any(|path| ends(&path)) {
            all
        } else {
            self.hidden.get_or_insert_with(|| hidden(all, self.root, self.world)).as_ref()?
        };
        let found = listing.iter().filter(ends).map(|path| self.root.join(path));
        Some(found.chain(exists.then_some(direct)).collect())
    }

    pub fn judge(&mut self, citation: &Citation) -> Verdict {
        let Some(files) = self
            .named(citation.file)
            .filter(|_| !citation.file.starts_with(['~', '$']) && !citation.file.starts_with(".."))
        else {
            return Verdict::Unknown;
        };
        let lengths: Option<Vec<_>> = files
            .iter()
            .take(50)
            .map(|file| Some(self.world.text(file)?.lines().count()))
            .collect();
        match lengths.map(|lengths| lengths.into_iter().max()) {
            None => Verdict::Unknown,
            Some(None) => Verdict::NoFile,
            // Viewers number the empty line after the last one.
            Some(Some(lines))
                if citation.first.max(citation.last) > lines + 1 && files.len() <= 50 =>
            {
                Verdict::NoLine(lines)
            }
            Some(Some(_)) => Verdict::Intact,
        }
    }
}

fn hidden(listed: &[String], root: &Path, world: &World) -> Option<Vec<String>> {
    let ignored = world.git(root)?.names(&["ls-files", "-z", "-oi", "--exclude-standard"])?;
    // Git lists an inner repository as one name.
    let folders = listed
        .iter()
        .filter(|name| name.ends_with('/') || !name.contains('.'))
        .map(|name| root.join(name));
    let inner =
        folders.filter(|path| world.is_dir(path)).flat_map(|folder| world.walk(&folder, |_| true));
    Some(inner.filter_map(|path| relative(&path, root)).chain(ignored).collect())
}

pub(super) fn check(ending: &Ending) -> Option<String> {
    let mut files = Files::new(&ending.project.root, ending.world);
    let is_hearsay = |plain: &str| {
        Phrases(
            "your log|your trace|stack trace|traceback|e.g.|for example|such as|no longer|\
            not exist|doesn't exist|removed|deleted|例如|日志|不存在",
        )
        .found_in(plain)
    };
    let own = ending
        .message
        .sentences
        .iter()
        .filter(|sentence| sentence.text.contains(':') && !is_hearsay(&sentence.plain));
    own.flat_map(|sentence| find(&sentence.text)).take(MOST).find_map(|citation| {
        let verdict = files.judge(&citation);
        let is_elsewhere = |seen: &Path| {
            let is_outside = !seen.starts_with(&ending.project.root);
            let is_other_repository = || is_outside && work_tree(seen).is_some();
            match verdict {
                Verdict::NoFile => seen.ends_with(citation.file) || is_other_repository(),
                _ => seen.ends_with(citation.file) && is_outside,
            }
        };
        match verdict {
            Verdict::Intact | Verdict::Unknown => None,
            _ if ending.has_seen_other_code()
                || ending.history.seen.iter().map(Path::new).any(is_elsewhere) =>
            {
                None
            }
            Verdict::NoFile => Some(ending.say(NO_FILE, &[citation.text])),
            Verdict::NoLine(lines) => {
                Some(ending.say(NO_LINE, &[citation.text, &lines.to_string()]))
            }
        }
    })
}
