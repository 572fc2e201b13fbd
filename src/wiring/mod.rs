//! Registering, verifying, diagnosing and removing hooks.

pub mod doctor;
pub mod git_hooks;
pub mod hook_file;

pub mod rehearsal;
pub mod setup;
pub mod verify;

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::repo::write_atomically;
use crate::text::Words;

/// Changes to the user's files. All are worked out before any is made, so an error loses nothing.
#[derive(Default)]
pub struct FileEdits {
    /// `None` removes the file.
    pub changes: Vec<(PathBuf, Option<String>)>,
    pub notes: Vec<String>,
}

impl FileEdits {
    /// The file as it will be once the changes so far are made.
    fn read(&self, path: &Path) -> anyhow::Result<Option<String>> {
        match self.changes.iter().find(|(other, _)| other == path) {
            Some((_, text)) => Ok(text.clone()),
            None => read(path),
        }
    }

    fn set(&mut self, path: &Path, text: Option<String>) -> anyhow::Result<()> {
        self.changes.retain(|(other, _)| other != path);
        // A checkout may have changed the line ends, which is no reason to write.
        let plain = |text: &Option<String>| text.as_ref().map(|text| text.replace("\r\n", "\n"));
        if plain(&read(path)?) != plain(&text) {
            self.changes.push((path.into(), text));
        }
        Ok(())
    }

    pub fn apply(&self) -> anyhow::Result<()> {
        for (path, text) in &self.changes {
            let made = match text {
                Some(text) => write_atomically(path, text).and_then(|()| make_runnable(path, text)),
                None => std::fs::remove_file(path).map(|()| remove_empty_folders(path)),
            };
            made.with_context(|| format!("cannot change {}", path.display()))?;
        }
        Ok(())
    }
}

fn read(path: &Path) -> anyhow::Result<Option<String>> {
    path.is_file()
        .then(|| std::fs::read_to_string(path))
        .transpose()
        .with_context(|| format!("cannot read {}", path.display()))
}

fn make_runnable(path: &Path, text: &str) -> std::io::Result<()> {
    #[cfg(unix)]
    if text.starts_with("#!") {
        use std::os::unix::fs::PermissionsExt;
        std::fs::set_permissions(
            path,
            PermissionsExt::from_mode(path.metadata()?.permissions().mode() | 0o111),
        )?;
    }
    Ok(())
}

fn remove_empty_folders(file: &Path) {
    let is_ours = |dir: &&Path| {
        !dir.ends_with(".git/hooks")
            && dir.components().any(|part| {
                Words(".claude .codex .gemini .github .copilot")
                    .has(&part.as_os_str().to_string_lossy())
            })
    };
    file.ancestors()
        .skip(1)
        .take(3)
        .take_while(is_ours)
        .find(|dir| std::fs::remove_dir(dir).is_err());
}

/// The `rulebind` that a hook would run.
pub fn binary_on_path() -> Option<PathBuf> {
    program_on_path("rulebind")
}

pub fn program_on_path(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|dir| dir.join(&name))
        .find(|path| path.is_file())
}
