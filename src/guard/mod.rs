//! Rule × effects × ledger ► verdict. Each rule kind and built-in guard has a file.

mod branch;
mod bypass;
mod max_lines;
mod message;
mod never_commit;
mod never_edit;
mod never_read;
mod never_run;
mod never_write;
mod placement;
mod read_before_edit;
mod run_before;
mod self_protection;
mod suppression;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use crate::effect::{Effect, Trace};
use crate::event::Action;
use crate::ledger::Ledger;
use crate::line::Invocation;
use crate::program::Call;
use crate::project::{Project, ProjectRule};
use crate::repo::{World, shown};
use crate::rule::builtin::{self, BuiltIn};
use crate::rule::{Kind, Paths};
use crate::text::{Phrase, code_span, one_line};

/// One call, as one project sees it.
pub struct Case<'a> {
    pub trace: &'a Trace,
    pub project: &'a Project,
    /// Whether the call is made in this project, and does not merely reach into it.
    pub is_home: bool,
    /// Worktrees inside the project, which are judged on their own.
    pub worktrees: Vec<PathBuf>,
    pub ledger: Option<&'a Ledger>,
    pub state: Option<&'a Path>,
    pub world: &'a World,
    pub at: i64,
    pub memo: Memo<'a>,
}

/// What several rules need and one of them works out.
#[derive(Default)]
pub struct Memo<'a> {
    texts: OnceCell<Vec<Rewrite<'a>>>,
    surveyed: OnceCell<()>,
}

struct Rewrite<'a> {
    path: &'a Path,
    before: String,
    after: String,
}

/// What a check found.
struct Offence {
    cause: String,
    advice: String,
    /// The agent cannot comply, so the user decides.
    only_ask: bool,
    place: Option<(PathBuf, usize)>,
}

#[derive(Debug, Clone)]
pub struct Violation {
    pub id: String,
    pub action: Action,
    /// The rule's sentence and its source, unless it is built in.
    pub rule: Option<(String, String)>,
    pub cause: String,
    pub advice: String,
    pub only_observed: bool,
    /// The offending file and line, if there is one.
    pub place: Option<(PathBuf, usize)>,
}

type BuiltInCheck = fn(&Case) -> Option<Offence>;
const BUILT_INS: [(BuiltIn, BuiltInCheck); 7] = [
    (builtin::READ_BEFORE_EDIT, read_before_edit::check),
    (builtin::NO_VERIFY, bypass::hooks),
    (builtin::NO_GPG_SIGN, bypass::signing),
    (builtin::FORCE_PUSH, bypass::lease),
    (builtin::CHMOD_777, bypass::permissions),
    (builtin::SELF_PROTECTION, self_protection::check),
    (builtin::SUPPRESSION, suppression::check),
];

const THIS_CALL: Phrase = Phrase { en: "This", zh: "这" };
const REMEDY: Phrase = Phrase { en: "The rule says: \"{0}\"", zh: "规则写道：“{0}”" };

/// Every rule that the call breaks.
pub fn judge(case: &Case) -> Vec<Violation> {
    let (project, mut violations) = (case.project, Vec::new());
    for bound in &project.rules {
        let action = project.action(bound);
        let Some(mut offence) = (action != Action::Off).then(|| check(case, bound)).flatten()
        else {
            continue;
        };
        if let Some(remedy) = &bound.rule.remedy {
            offence.advice =
                format!("{} {}", case.say(REMEDY, &[&one_line(remedy, 300)]), offence.advice);
        }
        let rule = Some((one_line(&bound.rule.text, 300), project.source_of(bound)));
        violations.push(offence.into_violation(
            &bound.rule.id,
            action,
            rule,
            project.settings.only_observes(bound.origin.personal),
        ));
    }
    for (built_in, check) in BUILT_INS.iter().filter(|_| case.is_home) {
        let action = project.settings.built_in(*built_in);
        let offence = (action != Action::Off).then(|| check(case)).flatten();
        violations.extend(offence.map(|offence| {
            offence.into_violation(
                built_in.name,
                action,
                None,
                project.settings.only_observes(false),
            )
        }));
    }
    violations
}

fn check(case: &Case, bound: &ProjectRule) -> Option<Offence> {
    match &bound.rule.kind {
        Kind::NeverCommit(paths) => never_commit::check(case, bound, paths),
        Kind::NeverEdit(paths) => never_edit::check(case, bound, paths),
        Kind::NeverRead(paths) => never_read::check(case, bound, paths),
        Kind::NeverCreate(paths) => placement::check(case, bound, paths, &[]),
        Kind::SaveTo { files, folders } => placement::check(case, bound, files, folders),
        Kind::NeverRun(banned) => never_run::check(case, bound, banned, &[]),
        Kind::UseInstead { banned, remedies } => never_run::check(case, bound, banned, remedies),
        Kind::ProtectedBranch { branch, from } => branch::check(case, bound, branch, *from),
        Kind::RunBefore { required, gated, when } => {
            run_before::check(case, bound, required, gated, when)
        }
        Kind::NeverWrite { content, files } => never_write::check(case, bound, content, files),
        Kind::Message { demand, of } => message::check(case, bound, demand, *of),
        Kind::MaxLines { limit, files } => max_lines::check(case, bound, *limit, files),
        Kind::RunAfter { .. } => None,
    }
}

impl Offence {
    fn at(self, path: &Path, line: usize) -> Self {
        Self { place: Some((path.into(), line)), ..self }
    }

    fn into_violation(
        self,
        id: &str,
        action: Action,
        rule: Option<(String, String)>,
        only_observed: bool,
    ) -> Violation {
        let action = if self.only_ask { Action::Ask } else { action };
        Violation {
            id: id.to_owned(),
            action,
            rule,
            cause: self.cause,
            advice: self.advice,
            only_observed,
            place: self.place,
        }
    }
}

impl<'a> Case<'a> {
    fn say(&self, phrase: Phrase, blanks: &[&str]) -> String {
        phrase.fill(self.project.settings.language, blanks)
    }

    /// Both phrases are filled from the same blanks.
    fn offence(&self, cause: Phrase, advice: Phrase, blanks: &[&str]) -> Offence {
        Offence {
            cause: self.say(cause, blanks),
            advice: self.say(advice, blanks),
            only_ask: false,
            place: None,
        }
    }

    fn name(&self, path: &Path) -> String {
        one_line(&shown(path, &self.project.root), 200)
    }

    /// The command behind an effect, as a message shows it.
    fn actor(&self, effect: &Effect) -> String {
        self.trace.invocation(effect).map_or_else(|| self.say(THIS_CALL, &[]), quoted)
    }

    fn covers(&self, bound: &ProjectRule, paths: &Paths, path: &Path) -> bool {
        let (base, scope) = (&bound.origin.base, &bound.origin.scope);
        paths.cover(path, base, self.world)
            && (scope.is_everything() || scope.cover(path, base, self.world))
            && !self.worktrees.iter().any(|worktree| path.starts_with(worktree))
    }

    /// Whether the rule comes from a file that governs only a part of the project.
    fn is_partial(&self, bound: &ProjectRule) -> bool {
        !self.project.root.starts_with(&bound.origin.base) || !bound.origin.scope.is_everything()
    }

    /// Whether the rule binds a command that runs in `dir`.
    fn governs(&self, bound: &ProjectRule, dir: &Path) -> bool {
        let inside = || self.covers(bound, &Paths::default(), &self.world.real(dir).join("_"));
        (self.is_home && !self.is_partial(bound)) || inside()
    }

    /// Whether the rule binds a git effect in the repository at `root` that touches `paths`.
    fn governs_git(
        &self,
        bound: &ProjectRule,
        effect: &Effect,
        root: &Path,
        paths: &[PathBuf],
    ) -> bool {
        let runs_there = || {
            self.trace
                .invocation(effect)
                .is_none_or(|invocation| self.governs(bound, &invocation.dir))
        };
        let touches = || paths.iter().any(|path| self.covers(bound, &Paths::default(), path));
        let is_ours = root == self.project.root
            || (self.world.is_past() && root.starts_with(&self.project.root));
        is_ours && (!self.is_partial(bound) || runs_there() || touches())
    }

    fn calls(&self) -> Vec<&Call> {
        self.trace.line.invocations.iter().map(|it| &it.call).collect()
    }

    /// The files whose new text the call makes known.
    fn rewrites(&self) -> &[Rewrite<'a>] {
        let is_readable = |rewrite: &Rewrite| rewrite.after.len() as u64 <= crate::repo::TEXT_BYTES;
        let rewrite = |(_, write): (_, &'a crate::effect::Write)| {
            write.texts(self.world).map(|(before, after)| Rewrite {
                path: &write.path,
                before,
                after,
            })
        };
        self.memo
            .texts
            .get_or_init(|| self.trace.writes().filter_map(rewrite).filter(is_readable).collect())
    }
}

fn quoted(invocation: &Invocation) -> String {
    code_span(&one_line(&invocation.call.display(), 100))
}

impl Violation {
    pub fn title(&self) -> String {
        self.rule.as_ref().map_or(self.id.clone(), |(text, source)| format!("{text} ({source})"))
    }

    pub fn explanation(&self) -> String {
        format!("rulebind: {}\n{}\n{} [{}]", self.title(), self.cause, self.advice, self.id)
    }
}
