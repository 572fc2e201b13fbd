//! Registering hooks in a client's JSON settings, and finding why they would not run.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;

use super::{HookFile, event_name};
use crate::client::{Diagnosis, Info, Level, Moment, Registration, named};
use crate::event::Reply;
use crate::project::{FileEdits, Project};
use crate::repo::World;

const MISSING: &str = "rulebind is not on PATH, so the rules of this project are NOT enforced. \
    Install the binary with cargo install or pipx install, as its README shows, and restart.";

pub struct JsonHooks(pub &'static Info);

impl JsonHooks {
    /// The shell string to register. Some clients revoke their trust if it changes.
    pub fn command(&self, moment: Moment) -> String {
        // Windows PowerShell has no `||`, and this ending means the same to it as to `sh`.
        let never_fails = if self.0.uses_powershell { "; exit 0" } else { " || true" };
        let run = format!("rulebind hook{}{never_fails}", self.0.flag());
        if moment != Moment::SessionStart {
            return run;
        }
        let reply = Reply {
            context: Some(MISSING.into()),
            notices: vec![MISSING.into()],
            ..Reply::default()
        };
        let payload = json!({"hook_event_name": event_name(self.0, moment)});
        let warning = named(self.0.name)
            .and_then(|client| client.encode(&payload, &reply))
            .unwrap_or_default();
        if cfg!(windows) && self.0.uses_powershell {
            return format!(
                "if (Get-Command rulebind -ErrorAction Ignore) {{ {run} }} else {{ '{warning}' }}"
            );
        }
        format!("if command -v rulebind >/dev/null 2>&1; then {run}; else echo '{warning}'; fi")
    }

    pub fn path(&self, level: Level) -> Option<PathBuf> {
        match level {
            Level::Project(root) => Some(root.join(self.0.project_hooks)),
            Level::User => Some(self.0.home()?.join(self.0.user_hooks)),
        }
    }

    fn paths(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        [Level::Project(root), Level::User].into_iter().filter_map(|level| self.path(level))
    }

    /// Changes a file only if the edit changes it.
    pub fn edit(
        &self,
        edits: &mut FileEdits,
        path: &Path,
        edit: impl FnOnce(&HookFile, &mut Vec<String>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let file = HookFile::parse(path, edits.read(path)?, self.0)?;
        let before = file.text();
        edit(&file, &mut edits.notes)?;
        if file.text() == before { Ok(()) } else { edits.set(path, file.text()) }
    }

    pub fn add_to(&self, file: &HookFile) -> anyhow::Result<()> {
        self.0
            .events
            .iter()
            .try_for_each(|(moment, _)| file.set_command(*moment, &self.command(*moment)))
    }

    pub fn remove_from(&self, edits: &mut FileEdits, path: &Path) -> anyhow::Result<()> {
        self.edit(edits, path, |file, _| {
            file.remove_ours();
            Ok(())
        })
    }

    /// The command of the first file that has one, for each moment. `None` if one is left out.
    pub fn commands_in(&self, files: &[HookFile]) -> Option<Vec<(Moment, String)>> {
        let command = |moment| Some((moment, files.iter().find_map(|file| file.command(moment))?));
        self.0.events.iter().map(|(moment, _)| command(*moment)).collect()
    }

    /// The files that can be read. Each other one is a problem.
    pub fn readable(
        &self,
        paths: impl Iterator<Item = PathBuf>,
        project: &Project,
        found: &mut Vec<Diagnosis>,
    ) -> Vec<HookFile> {
        let mut files = Vec::new();
        for path in paths {
            match HookFile::open(&path, self.0) {
                Ok(file) => files.push(file),
                Err(error) => found.push(Diagnosis::broken(
                    format!("{} cannot read its settings: {error:#}", self.0.title),
                    format!("mend {}", project.name_of(&path)),
                )),
            }
        }
        files
    }

    /// Whether every event has a hook in one of the files.
    pub fn coverage(&self, files: &[HookFile]) -> Diagnosis {
        let is_missing = |moment| files.iter().all(|file| file.command(moment).is_none());
        let missing = self.0.events.iter().filter(|(moment, _)| is_missing(*moment));
        let missing: Vec<_> = missing.map(|(_, event)| *event).collect();
        if missing.is_empty() {
            return Diagnosis::Fine(format!("{} is wired", self.0.title));
        }
        Diagnosis::broken(
            format!("{} has no rulebind hook for {}", self.0.title, missing.join(", ")),
            format!("run `rulebind install{}`", self.0.flag()),
        )
    }
}

impl Registration for JsonHooks {
    fn is_registered(&self, level: Level) -> bool {
        self.path(level).is_some_and(|path| HookFile::mentions_us(&path))
    }

    fn is_wired(&self, root: &Path) -> bool {
        self.paths(root).any(|path| HookFile::mentions_us(&path))
    }

    fn add(&self, edits: &mut FileEdits, level: Level) -> anyhow::Result<()> {
        let path = self.path(level).context("there is no home folder")?;
        self.edit(edits, &path, |file, _| self.add_to(file))
    }

    fn remove(&self, edits: &mut FileEdits, level: Level, _: &World) -> anyhow::Result<()> {
        match self.path(level) {
            Some(path) if HookFile::mentions_us(&path) => self.remove_from(edits, &path),
            _ => Ok(()),
        }
    }

    fn commands(&self, root: &Path) -> anyhow::Result<Option<Vec<(Moment, String)>>> {
        let files = self.paths(root).map(|path| HookFile::open(&path, self.0));
        Ok(self.commands_in(&files.collect::<anyhow::Result<Vec<_>>>()?))
    }

    fn diagnose(&self, project: &Project) -> Vec<Diagnosis> {
        let mut found = Vec::new();
        let files = self.readable(self.paths(&project.root), project, &mut found);
        found.push(self.coverage(&files));
        let mut wired = files.iter().filter(|file| HookFile::mentions_us(&file.path));
        if let Some(trust) = self.0.trust
            && !wired.all(|file| (self.0.is_trusted)(&file.path))
        {
            found.push(Diagnosis::Note(trust.to_owned()));
        }
        found
    }
}
