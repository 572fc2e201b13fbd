//! What `compile`, `install` and `reset` change.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use super::hook_file::{self, HookFile};
use super::{FileEdits, git_hooks};
use crate::host::{EXTRAS, HOSTS, Host, LOCAL_SETTINGS};
use crate::project::{Project, ProjectRule, settings};
use crate::repo::World;
use crate::text::counted;

pub const RECORD: &str = ".claude/rulebind/rules.json";
const STRICT_LINE: &str = "strict = true # set by rulebind install";
const EXCLUDE_LINES: &str = "# rulebind\n/.claude/settings.local.json\n";
/// Ends each copy of a plugin file, so that a user's own file of the same name is never touched.
const COPY_MARK: &str = "\n<!-- Copied by `rulebind install`; `rulebind reset` removes it. -->\n";

pub fn describe(project: &Project, bound: &ProjectRule, action: crate::event::Action) -> Value {
    let rule = &bound.rule;
    let source = json!({"file": project.name_of(&bound.origin.file), "line": rule.line});
    json!({"id": rule.id, "kind": rule.kind.name(), "action": action, "text": rule.text, "canonical": rule.canonical(), "source": source})
}

/// The reviewable record: the project's rules as written, and nobody's personal ones.
pub fn record(project: &Project) -> String {
    let shared = project
        .distinct_rules()
        .into_iter()
        .filter(|bound| !bound.origin.personal && bound.origin.file.starts_with(&project.root));
    let rules: Vec<_> = shared.map(|bound| describe(project, bound, bound.rule.action)).collect();
    format!("{:#}\n", json!({"version": 1, "rules": rules}))
}

/// The clients with our hooks in the project's own files, or in the user's.
pub fn wired_hosts(root: &Path, user: bool) -> Vec<Host> {
    let file = |host: Host| {
        if user { host.user_hook_file() } else { Some(root.join(host.project_hook_file())) }
    };
    HOSTS
        .into_iter()
        .filter(|host| file(*host).is_some_and(|path| hook_file::mentions_us(&path)))
        .collect()
}

impl FileEdits {
    fn edit_hooks(
        &mut self,
        path: &Path,
        host: Host,
        edit: impl FnOnce(&HookFile, &mut Vec<String>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let file = HookFile::parse(path, self.read(path)?, host)?;
        let before = file.text();
        edit(&file, &mut self.notes)?;
        if file.text() == before { Ok(()) } else { self.set(path, file.text()) }
    }

    fn wire_file(&mut self, path: &Path, host: Host) -> anyhow::Result<()> {
        self.edit_hooks(path, host, |file, notes| {
            let replaced = file.remove_wisps();
            notes.extend((replaced > 0).then(|| {
                format!(
                    "Replaced {} of wisp-rulecast in {}.",
                    counted(replaced, "hook"),
                    path.display()
                )
            }));
            notes.extend(file.dropped_because(host).map(|cause| {
                format!(
                    "The client will ignore all of {}, our hooks too, until you mend it: {cause}.",
                    path.display()
                )
            }));
            file.add_ours(host)
        })
    }

    pub fn wire(&mut self, host: Host, root: &Path, user: bool) -> anyhow::Result<()> {
        let path = if user {
            host.user_hook_file().context("there is no home folder")?
        } else {
            root.join(host.project_hook_file())
        };
        self.wire_file(&path, host)
    }

    /// Makes the hooks hold when Claude Code is started in a subfolder.
    pub fn wire_local(&mut self, root: &Path, world: &World) -> anyhow::Result<()> {
        self.wire_file(&root.join(LOCAL_SETTINGS), Host::Claude)?;
        let Some(exclude) = exclude_file(root, world) else { return Ok(()) };
        let old = self.read(&exclude)?.unwrap_or_default();
        let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
        if old.contains(EXCLUDE_LINES) {
            Ok(())
        } else {
            self.set(&exclude, Some(format!("{old}{gap}{EXCLUDE_LINES}")))
        }
    }

    pub fn write_record(&mut self, project: &Project) -> anyhow::Result<()> {
        self.set(&project.root.join(RECORD), Some(record(project)))
    }

    /// `folder` is a `.claude` folder.
    pub fn copy_extras(&mut self, folder: &Path) -> anyhow::Result<()> {
        for (name, text) in EXTRAS {
            let path = folder.join(name);
            if self.read(&path)?.is_none_or(|old| old.contains(COPY_MARK.trim())) {
                self.set(&path, Some(format!("{text}{COPY_MARK}")))?;
            } else {
                self.notes.push(format!("Kept your own {}.", path.display()));
            }
        }
        Ok(())
    }

    pub fn make_strict(&mut self, root: &Path, user: bool) -> anyhow::Result<()> {
        let path = settings_file(root, user)?;
        let old = self.read(&path)?.unwrap_or_default();
        let is_setting = |line: &&str| {
            line.trim_start_matches('\u{feff}')
                .split('=')
                .next()
                .is_some_and(|key| key.trim() == "strict")
        };
        let new = match old.lines().find(is_setting) {
            Some(line) => old.replacen(line, &line.replacen("false", "true", 1), 1),
            None => format!("{STRICT_LINE}\n{}", old.trim_start_matches('\u{feff}')),
        };
        self.set(&path, Some(new))
    }

    pub fn remove_everything(
        &mut self,
        root: &Path,
        user: bool,
        world: &World,
    ) -> anyhow::Result<()> {
        for host in HOSTS {
            let paths = hook_file::paths(host, root)
                .into_iter()
                .filter(|path| (Some(path) == host.user_hook_file().as_ref()) == user);
            for path in paths.filter(|path| host == Host::Claude || hook_file::mentions_us(path)) {
                self.edit_hooks(&path, host, |file, _| {
                    file.remove_ours();
                    Ok(())
                })?;
            }
        }
        let folder = if user {
            Host::Claude.home().context("there is no home folder")?
        } else {
            root.join(".claude")
        };
        for path in EXTRAS.map(|(name, _)| folder.join(name)) {
            if self.read(&path)?.is_some_and(|text| text.contains(COPY_MARK.trim())) {
                self.set(&path, None)?;
            }
        }
        self.remove_text(&settings_file(root, user)?, &format!("{STRICT_LINE}\n"))?;
        if user {
            return Ok(());
        }
        self.set(&root.join(RECORD), None)?;
        // Local settings that still hold the user's own keys must stay out of git.
        if let Some(exclude) = exclude_file(root, world)
            .filter(|_| self.read(&root.join(LOCAL_SETTINGS)).is_ok_and(|left| left.is_none()))
        {
            self.remove_text(&exclude, EXCLUDE_LINES)?;
        }
        git_hooks::remove(self, root, world)
    }

    pub(super) fn remove_text(&mut self, path: &Path, ours: &str) -> anyhow::Result<()> {
        match self.read(path)?.filter(|text| text.contains(ours)) {
            Some(text) => self.set(
                path,
                Some(text.replacen(ours, "", 1))
                    .filter(|rest| !matches!(rest.as_str(), "" | git_hooks::SHEBANG)),
            ),
            None => Ok(()),
        }
    }
}

fn settings_file(root: &Path, user: bool) -> anyhow::Result<PathBuf> {
    if user {
        settings::user_file().context("there is no home folder")
    } else {
        Ok(root.join(settings::FILE))
    }
}

fn exclude_file(root: &Path, world: &World) -> Option<PathBuf> {
    world.git(root)?.private_path("info/exclude")
}
