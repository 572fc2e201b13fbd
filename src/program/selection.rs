//! Which of the tests a call picks.

use super::{Arg, Call, Meaning, Role};
use crate::text::Words;

/// A task runner hands these on to a test runner that we cannot see.
const HANDED_ON: Words = Words("-run -k -t --filter --grep --testNamePattern --test-name-pattern");
const EVERYTHING: Words = Words(". ./ ./...");

impl Call {
    /// The flags that pick tests by name or by package.
    pub fn selectors(&self) -> Vec<&str> {
        let picks = |name: &str, meaning: Option<Meaning>| {
            matches!(meaning, Some(Meaning::Selects | Meaning::OtherPackage))
                || (self.is(Role::TaskRunner) && HANDED_ON.has(name))
        };
        let flags = self.all().iter().filter_map(|arg| match arg {
            Arg::Flag { name, meaning, .. } if picks(name, *meaning) => Some(name.as_str()),
            _ => None,
        });
        flags.filter(|name| *name != "--workspaces" && *name != "-r").collect()
    }

    /// Those flags, and the files and tests that it names.
    pub fn selection(&self) -> Vec<&str> {
        let is_test = |word: &&str| {
            let is_path = word.contains('/') || word.contains("::") || word.contains(".test.");
            (is_path || word.ends_with(".py") || self.is(Role::NamesTests)) && !EVERYTHING.has(word)
        };
        let named = self.args().operands().into_iter().filter(is_test);
        self.selectors().into_iter().chain(named).collect()
    }
}
