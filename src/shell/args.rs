//! A program's arguments as flags and operands, read as `getopt` reads them.

use crate::text::listed;

#[derive(Debug, Default)]
pub struct Args<'a> {
    flags: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`, if there was one.
    pub separator: Option<usize>,
}

impl<'a> Args<'a> {
    /// `valued` lists the flags that take a value, such as `"-m --message"`. A short flag written
    /// `-S?` takes one only if it is attached.
    pub fn parse(words: &'a [String], valued: &str) -> Self {
        Self::read(words, valued, false).0
    }

    /// Reads only the flags in front, and returns the words after them.
    pub fn leading(words: &'a [String], valued: &str) -> (Self, &'a [String]) {
        Self::read(words, valued, true)
    }

    fn read(words: &'a [String], valued: &str, only_leading: bool) -> (Self, &'a [String]) {
        let mut args = Self::default();
        let mut rest = words;
        while let [word, tail @ ..] = rest {
            let is_flag = word.len() > 1 && word.starts_with('-') && args.separator.is_none();
            if !is_flag && only_leading {
                break;
            }
            rest = tail;
            if !is_flag {
                args.operands.push(word);
            } else if word == "--" {
                args.separator = Some(args.operands.len());
            } else if args.push_flags(word, valued)
                && let ([value, tail @ ..], Some(flag)) = (rest, args.flags.last_mut())
            {
                flag.1 = Some(value);
                rest = tail;
            }
        }
        (args, rest)
    }

    /// Returns whether the next word is the last flag's value.
    fn push_flags(&mut self, word: &'a str, valued: &str) -> bool {
        if word.starts_with("--") {
            let (name, value) = word.split_once('=').map_or((word, None), |(n, v)| (n, Some(v)));
            self.flags.push((name.to_owned(), value));
            return value.is_none() && listed(valued, name);
        }
        for (at, letter) in word.char_indices().skip(1).take(64) {
            let name = format!("-{letter}");
            let attached = Some(&word[at + letter.len_utf8()..]).filter(|rest| !rest.is_empty());
            let required = listed(valued, &name);
            if required || listed(valued, &format!("{name}?")) {
                self.flags.push((name, attached));
                return required && attached.is_none();
            }
            self.flags.push((name, None));
        }
        false
    }

    fn named(&self, names: &str) -> impl Iterator<Item = Option<&'a str>> {
        let wanted = move |given: &str| names.split(' ').any(|name| abbreviates(given, name));
        self.flags.iter().filter(move |(given, _)| wanted(given)).map(|(_, value)| *value)
    }

    pub fn has(&self, names: &str) -> bool {
        self.named(names).next().is_some()
    }

    /// Whether one of `on` is given and no later flag in `off` takes it back.
    pub fn switched_on(&self, on: &str, off: &str) -> bool {
        let is = |names: &str, given: &str| names.split(' ').any(|name| abbreviates(given, name));
        let last = self.flags.iter().rfind(|(given, _)| is(on, given) || is(off, given));
        last.is_some_and(|(given, _)| is(on, given))
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.named(names).flatten().collect()
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.named(names).flatten().last()
    }
}

/// `--no-verif` is `--no-verify`, but `--force` is not `--force-with-lease`.
pub fn abbreviates(given: &str, flag: &str) -> bool {
    flag.strip_prefix(given).is_some_and(|rest| {
        rest.is_empty() || (given.starts_with("--") && given.len() > 4 && !rest.starts_with('-'))
    })
}
