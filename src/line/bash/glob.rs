//! File name patterns, with zsh's `**` and glob qualifiers.

use brush_parser::Token;

use super::{Shell, cost};
use crate::line::wildcard;

/// `**` enters so many folders, and gives so many names.
const DEEP_FOLDERS: usize = 1000;
const DEEP_NAMES: usize = 2000;
/// The letters of the qualifiers that are understood.
const QUALIFIERS: [char; 4] = ['.', '/', 'N', 'D'];

/// `*.py(N)` as its pattern and its qualifiers.
pub(super) fn split_qualifiers(word: &str) -> (&str, &str) {
    let split = word.strip_suffix(')').and_then(|word| word.rsplit_once('('));
    let is_qualified = |(pattern, letters): &(&str, &str)| {
        pattern.contains(['*', '?'])
            && !pattern.contains(['"', '\'', '$'])
            && !letters.is_empty()
            && letters.trim_matches(QUALIFIERS).is_empty()
    };
    split.filter(is_qualified).unwrap_or((word, ""))
}

/// Bash's tokeniser breaks `*.py(N)` into four.
pub(super) fn join_qualifiers(tokens: Vec<Token>) -> Vec<Token> {
    let mut joined: Vec<Token> = Vec::with_capacity(tokens.len());
    for token in tokens {
        if let [.., Token::Word(pattern, _), open, letters] = &mut joined[..]
            && (open.to_str(), token.to_str()) == ("(", ")")
            && let word = format!("{pattern}({})", letters.to_str())
            && !split_qualifiers(&word).1.is_empty()
        {
            *pattern = word;
            joined.truncate(joined.len() - 2);
        } else {
            joined.push(token);
        }
    }
    joined
}

impl Shell<'_> {
    /// The names that match, or `None` if the word stays as it is.
    pub(super) fn glob(&mut self, glob: &str, qualifiers: &str) -> Option<Vec<String>> {
        let (mut found, is_deep) = (vec![String::new()], glob.contains("**/"));
        let shows_hidden = qualifiers.contains('D');
        for piece in glob.split_inclusive('/') {
            let (pattern, slash) = piece.strip_suffix('/').map_or((piece, ""), |name| (name, "/"));
            found = match pattern {
                "" | "." | ".." => found.into_iter().map(|prefix| prefix + piece).collect(),
                "**" if !slash.is_empty() => self.with_folders_below(found, shows_hidden),
                _ => {
                    let mut next = Vec::new();
                    for prefix in found {
                        let names = self.machine.list(&self.state.dir.join(&prefix));
                        if !is_deep && !self.spend(cost::LISTING + cost::NAME * names.len()) {
                            return Some(Vec::new());
                        }
                        let is_visible = |name: &str| {
                            shows_hidden || !name.starts_with('.') || pattern.starts_with('.')
                        };
                        let names =
                            names.iter().filter(|name| is_visible(name) && wildcard(pattern, name));
                        next.extend(names.map(|name| format!("{prefix}{name}{slash}")));
                    }
                    next
                }
            };
        }
        found.truncate(if is_deep { DEEP_NAMES } else { usize::MAX });
        let wants_folders = glob.ends_with('/') || qualifiers.contains('/');
        if wants_folders || qualifiers.contains('.') {
            found.retain(|name| self.machine.is_dir(&self.state.dir.join(name)) == wants_folders);
        }
        (!found.is_empty() || qualifiers.contains('N')).then_some(found)
    }

    fn with_folders_below(&mut self, mut folders: Vec<String>, shows_hidden: bool) -> Vec<String> {
        let mut at = 0;
        while at < folders.len() && self.deep_folders < DEEP_FOLDERS {
            let dir = self.state.dir.join(&folders[at]);
            let is_entered = |name: &String| {
                (shows_hidden || !name.starts_with('.'))
                    && name != "node_modules"
                    && self.machine.is_dir(&dir.join(name))
            };
            let below = self.machine.list(&dir).into_iter().filter(is_entered);
            let below: Vec<_> = below.map(|name| format!("{}{name}/", folders[at])).collect();
            folders.extend(below);
            (at, self.deep_folders) = (at + 1, self.deep_folders + 1);
        }
        folders.truncate(at);
        folders
    }
}
