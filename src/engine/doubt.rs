//! When a hit is not sure enough to stop anything, and is a warning instead.

use std::path::{Path, PathBuf};

use crate::check::{About, Certainty, Doubt, Hit, Site};
use crate::effect::{self, Act, Bypass, Trace};
use crate::event::Tool;
use crate::ledger::{Cause, Ledger, Outcome, Run};
use crate::line::{Invocation, tidy};
use crate::program::{self, Call, CheckKind, Role};
use crate::project::{Project, ProjectRule};
use crate::repo::{World, relative, source};
use crate::rule::{CommandPattern, Content, Kind, Wanted, Wording};
use crate::text::Phrase;

/// A hit, and all that may cast doubt on it.
pub(super) struct Case<'a> {
    pub about: &'a About,
    pub hit: &'a Hit,
    pub stated: Option<&'a ProjectRule>,
    pub trace: Option<&'a Trace>,
    pub project: &'a Project,
    pub ledger: Option<&'a Ledger>,
    pub world: &'a World,
}

struct Row {
    doubt: Doubt,
    holds: fn(&Case) -> bool,
    says: Phrase,
}

const DOUBTS: &[Row] = &[
    Row {
        doubt: Doubt::OnlyDocuments,
        holds: changes_only_documents,
        says: Phrase { en: "Only documents changed.", zh: "只改动了文档。" },
    },
    Row {
        doubt: Doubt::OtherPaths,
        holds: changes_other_paths,
        says: Phrase {
            en: "The change touches none of the paths that the command looks at.",
            zh: "这次改动没有涉及该命令检查的路径。",
        },
    },
    Row {
        doubt: Doubt::OwnPackageChecked,
        holds: is_checked_by_own_package,
        says: Phrase {
            en: "But all of the change is in one package, whose own check of that kind has passed.",
            zh: "不过改动都在同一个子项目里，而它自己的同类检查已经通过。",
        },
    },
    Row {
        doubt: Doubt::NothingToLint,
        holds: has_nothing_to_lint,
        says: Phrase {
            en: "The change holds no program code for it to look at.",
            zh: "这次改动里没有需要它检查的程序代码。",
        },
    },
    Row {
        doubt: Doubt::SeparatePackage,
        holds: is_in_separate_package,
        says: Phrase {
            en: "But all of the change is in a package that is managed apart from the root's scripts.",
            zh: "不过改动都在一个独立管理的子项目里，根目录的脚本可能不涉及它。",
        },
    },
    Row {
        doubt: Doubt::LintedSince,
        holds: is_linted_since,
        says: Phrase {
            en: "But a lint has passed since the last change, and may have checked the format.",
            zh: "不过最后一次改动之后代码检查已经通过，其中可能包含格式检查。",
        },
    },
    Row {
        doubt: Doubt::HookChecked,
        holds: is_checked_by_hook,
        says: Phrase {
            en: "But a git hook has run checks since the last change, and they passed.",
            zh: "不过最后一次改动之后 git 钩子运行过检查，并且已经通过。",
        },
    },
    Row {
        doubt: Doubt::PrescribedElsewhere,
        holds: is_prescribed_elsewhere,
        says: Phrase {
            en: "But the instruction files also prescribe this command.",
            zh: "不过指令文件在别处也要求运行这条命令。",
        },
    },
    Row {
        doubt: Doubt::OwnLockFile,
        holds: has_own_lock_file,
        says: Phrase {
            en: "But this folder has its own lock file of that package manager, or may have had.",
            zh: "不过这个目录有（或可能曾有）该包管理器自己的锁文件。",
        },
    },
    Row {
        doubt: Doubt::FrameworkFile,
        holds: is_demanded_by_framework,
        says: Phrase {
            en: "But a framework or a tool may need a default export from this file.",
            zh: "不过框架或工具可能要求这个文件使用默认导出。",
        },
    },
    Row {
        doubt: Doubt::OnlyScripts,
        holds: changes_only_scripts,
        says: Phrase {
            en: "Only shell or release scripts changed.",
            zh: "只改动了 shell 脚本或发布脚本。",
        },
    },
    Row {
        doubt: Doubt::AllowsExceptions,
        holds: |case| case.wording() == Some(Wording::Qualified),
        says: Phrase { en: "The rule allows exceptions.", zh: "这条规则允许例外。" },
    },
];

impl Case<'_> {
    /// Why the hit may be mistaken, if one of its check's doubts holds.
    pub fn doubt(&self) -> Option<Phrase> {
        let applies = |row: &&Row| {
            row.doubt == Doubt::AllowsExceptions || self.about.doubts.contains(&row.doubt)
        };
        DOUBTS.iter().filter(applies).find(|row| (row.holds)(self)).map(|row| row.says)
    }

    fn wording(&self) -> Option<Wording> {
        Some(self.stated?.rule.wording)
    }

    /// What a commit, a push or a pull request takes, where the rule names no files of its own.
    fn taken(&self) -> Option<&[PathBuf]> {
        let Site::Git { paths, .. } = &self.hit.site else { return None };
        let names_files = self.stated?.rule.kind.paths().is_some_and(|it| !it.include.is_empty());
        (!paths.is_empty() && !names_files).then_some(paths)
    }

    /// The ban and the command that broke it, if the ban was read from loose prose.
    fn loose_ban(&self) -> Option<(&CommandPattern, &Invocation)> {
        let rule = &self.stated.filter(|stated| stated.rule.wording != Wording::Exact)?.rule;
        Some((rule.kind.banned()?, self.invocation()?))
    }

    /// Whether such a run has passed, and the agent has changed nothing but documents after it.
    fn has_passed_since_changes(&self, is_meant: impl Fn(&Run) -> bool) -> bool {
        let Some(history) = self.ledger.map(Ledger::history) else { return false };
        let last = history
            .runs
            .iter()
            .rfind(|run| is_meant(run))
            .filter(|run| run.outcome == Outcome::Passed);
        self.hit.certainty != Certainty::Witnessed
            && self.trace.is_none_or(|trace| trace.writes().next().is_none())
            && last.is_some_and(|run| {
                history
                    .net_changes(run.at, &[Cause::Agent])
                    .iter()
                    .all(|net| source::is_document(net.path))
            })
    }

    pub fn invocation(&self) -> Option<&Invocation> {
        self.trace?.line.invocations.get(self.hit.step?)
    }
}

fn changes_only_documents(case: &Case) -> bool {
    case.taken().is_some_and(|paths| paths.iter().all(|path| source::is_document(path)))
}

fn changes_other_paths(case: &Case) -> bool {
    let Some((taken, stated)) = case.taken().zip(case.stated) else { return false };
    let required = stated.rule.kind.required();
    case.hit.certainty != Certainty::Witnessed
        && !required.is_empty()
        && required.iter().all(|required| {
            let trace = effect::trace(&Tool::bash(&required.text), &case.project.root, case.world);
            let invocations = trace.line.invocations.iter().enumerate();
            let is_innermost =
                |step: usize| trace.line.invocations.iter().all(|other| other.parent != Some(step));
            let mut workers = invocations
                .filter(|(step, it)| is_innermost(*step) && !it.call.only_looks())
                .peekable();
            workers.peek().is_some()
                && workers.all(|(_, worker)| {
                    let named = paths_checked_by(worker, case.world);
                    let is_named = |path: &PathBuf| named.iter().any(|it| path.starts_with(it));
                    !named.is_empty() && !taken.iter().any(is_named)
                })
        })
}

/// The folders and files to which a checker is kept. Tests look beyond the folder that holds them.
fn paths_checked_by(checker: &Invocation, world: &World) -> Vec<PathBuf> {
    let call = &checker.call;
    let runs_script = call.is(Role::Interpreter) || call.is_own_script();
    if runs_script
        || matches!(
            call.check_kind(),
            None | Some(CheckKind::Test | CheckKind::Suite | CheckKind::Trial)
        )
    {
        return Vec::new();
    }
    let named = call.args().operands().into_iter();
    let paths = named.map(|name| tidy(&checker.dir.join(name.trim_end_matches("..."))));
    paths
        .filter(|path| {
            world.is_dir(path) || (source::is_program(path) && world.exists(path) == Some(true))
        })
        .collect()
}

/// A subproject often has its own tools, which the rule for the whole project does not name.
fn is_checked_by_own_package(case: &Case) -> bool {
    let (Some(taken), Some(stated), Some(ledger)) = (case.taken(), case.stated, case.ledger) else {
        return false;
    };
    let required: Vec<_> =
        stated.rule.kind.required().iter().map(|it| Call::of(&it.words)).collect();
    let history = ledger.history();
    history
        .runs
        .iter()
        .filter(|run| run.outcome == Outcome::Passed && !run.inner && run.check.is_some())
        .any(|run| {
            let is_inside = |path: &Path| path.starts_with(&run.dir);
            let is_own_tool = required
                .iter()
                .any(|it| it.check_kind() == run.check && it.name() != Call::of(&run.words).name());
            is_own_tool
                && run.dir != case.project.root
                && run.dir.starts_with(&case.project.root)
                && taken.iter().all(|path| is_inside(path) || source::is_document(path))
                && !history
                    .net_changes(run.at, &[Cause::Agent])
                    .iter()
                    .any(|net| is_inside(net.path))
        })
}

/// A lint that is named for no file type is there for the project's code, and not its data. No task
/// is likely to look at shell scripts, or at the settings of a linter.
fn has_nothing_to_lint(case: &Case) -> bool {
    let Some((taken, stated)) = case.taken().zip(case.stated) else { return false };
    let task = stated
        .rule
        .kind
        .required()
        .first()
        .map(|it| Call::of(&it.words))
        .filter(|it| it.is(Role::TaskRunner));
    let wants_any_linter = match &stated.rule.kind {
        Kind::RunBefore { required, .. } => required.wanted == Wanted::Linter,
        _ => false,
    };
    let is_lint = wants_any_linter
        || task
            .as_ref()
            .is_some_and(|it| matches!(it.check_kind(), Some(CheckKind::Lint | CheckKind::Format)));
    let is_code = |path: &PathBuf| source::is_program(path) && !source::is_shell_script(path);
    let is_aside = |path: &PathBuf| {
        source::is_shell_script(path) || source::is_document(path) || source::sets_up_linter(path)
    };
    case.hit.certainty != Certainty::Witnessed
        && ((is_lint && !taken.iter().any(is_code))
            || (task.is_some() && taken.iter().all(is_aside)))
}

/// A formatter that has run before is unlikely to change code that a linter has just passed.
fn is_linted_since(case: &Case) -> bool {
    let (Some(stated), Some(ledger)) = (case.stated, case.ledger) else { return false };
    let is_formatter = |it: &CommandPattern| {
        Call::of(&it.words).check_kind() == Some(CheckKind::Format)
            && ledger.history().last_run(it).is_some()
    };
    stated.rule.kind.required().iter().any(is_formatter)
        && case.has_passed_since_changes(|run| run.check == Some(CheckKind::Lint))
}

/// The hook's output shows its checks, and not by which commands it ran them.
fn is_checked_by_hook(case: &Case) -> bool {
    let is_check =
        |it: &CommandPattern| Call::of(&it.words).check_kind().is_some_and(CheckKind::is_verdict);
    case.stated.is_some_and(|stated| stated.rule.kind.required().iter().all(is_check))
        && case.has_passed_since_changes(|run| {
            run.check.is_some()
                && !run.words.is_empty()
                && Call::of(&run.words).is(Role::RunsGitHooks)
        })
}

/// A folder with a lock file or a package manager of its own is no part of the root's workspace.
fn is_in_separate_package(case: &Case) -> bool {
    let Some((taken, stated)) = case.taken().zip(case.stated) else { return false };
    let Some(required) = stated.rule.kind.required().first().map(|it| Call::of(&it.words)) else {
        return false;
    };
    let mut code = taken.iter().filter(|path| !source::is_document(path)).peekable();
    let Some(first) = code.peek().copied() else { return false };
    let uses_other_manager = |dir: &Path| {
        case.ledger.is_some_and(|ledger| {
            let history = ledger.history();
            let mut calls =
                history.runs.iter().filter(|run| run.dir == dir).map(|run| Call::of(&run.words));
            calls.any(|call| call.is(Role::PackageManager) && call.name() != required.name())
        })
    };
    let has_lock_file = |dir: &Path| {
        program::lock_files().any(|name| case.world.exists(&dir.join(name)) == Some(true))
    };
    let base = &stated.origin.base;
    let mut packages =
        first.ancestors().skip(1).take_while(|dir| dir.starts_with(base) && dir != base);
    required.is(Role::PackageManager)
        && case.hit.certainty != Certainty::Witnessed
        && packages.any(|dir| {
            code.clone().all(|path| path.starts_with(dir))
                && (has_lock_file(dir) || uses_other_manager(dir))
        })
}

/// Whether the files show a command that covers this call, and that is itself against the check.
fn is_prescribed_elsewhere(case: &Case) -> bool {
    let Some(invocation) = case.invocation() else { return false };
    let is_against = |shown: &CommandPattern| match case.stated {
        Some(_) => {
            case.loose_ban().is_some_and(|(banned, _)| banned.matches(&Call::of(&shown.words)))
        }
        None => {
            let trace = effect::trace(&Tool::bash(&shown.text), &case.project.root, case.world);
            trace.effects.iter().any(|effect| matches!(effect.act, Act::Bypass(Bypass::Hooks)))
        }
    };
    case.project.prescribed().any(|shown| shown.matches(&invocation.call) && is_against(&shown))
}

fn has_own_lock_file(case: &Case) -> bool {
    let Some((banned, invocation)) = case.loose_ban() else { return false };
    let call = &invocation.call;
    let folder = call.leading().value(program::Meaning::Folder).unwrap_or(".");
    let dir = case.world.real(&invocation.dir.join(folder));
    let is_below_root =
        |dir: &&Path| dir.starts_with(&case.project.root) && *dir != case.project.root;
    let has_lock_file = |dir: &Path| {
        let mut names = program::lookup(call.name()).lock_files.iter();
        names.any(|name| case.world.exists(&dir.join(name)) != Some(false))
    };
    // A ban on one subcommand, such as `npm publish`, is no choice between managers.
    let has_remedy = case.stated.is_some_and(|it| matches!(it.rule.kind, Kind::UseInstead { .. }));
    let bans_manager = banned.words.len() == 1 || has_remedy;
    bans_manager && dir.ancestors().take_while(is_below_root).any(has_lock_file)
}

fn is_demanded_by_framework(case: &Case) -> bool {
    let (Some(stated), Site::Files(paths)) = (case.stated, &case.hit.site) else { return false };
    let Kind::NeverWrite { content: Content::Snippet(code), .. } = &stated.rule.kind else {
        return false;
    };
    code == "export default"
        && stated.rule.wording != Wording::Exact
        && paths
            .iter()
            .filter_map(|path| relative(path, &case.project.root))
            .any(|name| source::needs_default_export(&name))
}

/// Often only the user can run these.
fn changes_only_scripts(case: &Case) -> bool {
    let is_script =
        |path: &PathBuf| source::is_shell_script(path) || source::is_release_script(path);
    matches!(&case.hit.site, Site::Files(paths) if paths.iter().all(is_script))
}
