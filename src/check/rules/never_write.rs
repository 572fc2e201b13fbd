//! `never-write`: adding forbidden code, imports or comments. What a file already held never counts.

use std::path::Path;

use crate::check::Step::{Run, Write};
use crate::check::call::Rewrite;
use crate::check::{About, CallFacts, Cases, Check, Class, Hit, ProbePlace, Probes, Scope};
use crate::repo::syntax;
use crate::rule::{Content, Paths, is_comment};
use crate::text::Phrase;

pub const ABOUT: About = About {
    stops: "adding the code, import or comment, where the new text is known",
    passes: "old violations, strings and comments, lines that the linter is told to excuse, \
        Rust's `#[cfg(test)]` part",
    judges_commits: true,
    cases: Cases {
        rule: "NEVER write `console.log`",
        files: &[("old.js", "console.log(1);\n")],
        stopped: &[
            &[Write("a.js", "console.log(2);\n")],
            &[Run("echo 'console.log(2);' >> old.js")],
        ],
        passed: &[&[Write("a.js", "// no console.log here\n")], &[Run("echo 'let a;' >> old.js")]],
    },
    ..About::new("never-write", Class::RuleKind)
};

const ADDS: Phrase =
    Phrase { en: "This adds {code} to {file}.", zh: "这会在 {file} 中加入 {code}。" };
const REWRITE: Phrase = Phrase { en: "Write it without that.", zh: "请换一种写法。" };

pub struct BannedContent<'a> {
    pub content: &'a Content,
    pub files: &'a Paths,
}

impl Check for BannedContent<'_> {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn before_call(&self, facts: &CallFacts, scope: &Scope) -> Vec<Hit> {
        let meant = facts.rewrites().iter().filter(|rewrite| scope.names(self.files, rewrite.path));
        let hit = |rewrite: &Rewrite| {
            let Rewrite { path, before, after } = rewrite;
            let number = self.content.added(path, self.files.name_a_type(), before, after)?;
            Some(rewrite.hit_on(number, ADDS, REWRITE)?.on_line(number + 1))
        };
        meant.filter_map(hit).collect()
    }

    fn probes(&self, place: &ProbePlace) -> Probes {
        let name = place.file(self.files, self.content.usual_extension());
        let line = example(self.content, name.as_ref());
        Probes::of(Write(name.clone(), format!("{line}\n")), Write(name, "value = 1\n".into()))
    }
}

fn example(content: &Content, path: &Path) -> String {
    match content {
        Content::Emoji | Content::NonAscii => "ready 🚀".to_owned(),
        Content::Import(module) => format!("import \"{}\"", module.replace('*', "x")),
        Content::Snippet(snippet) if snippet == "any" => "let value: any;".to_owned(),
        Content::Snippet(snippet) if is_comment(snippet) => {
            syntax::of(path).map_or(snippet.clone(), |syntax| syntax.comment(snippet))
        }
        Content::Snippet(snippet) if snippet.ends_with(" *") => snippet.clone(),
        Content::Snippet(snippet) => snippet.replace('*', "x"),
    }
}
