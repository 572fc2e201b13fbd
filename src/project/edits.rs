//! Changes to the user's files.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::repo::write_atomically;

/// What a shell script holds before anything is written in it.
pub const SHEBANG: &str = "#!/bin/sh\n";
/// At most so many folders above a removed file go with it, if they are empty.
const PRUNED_FOLDERS: usize = 3;

/// All are worked out before any is made, so an error loses nothing.
#[derive(Default)]
pub struct FileEdits {
    /// `None` removes the file.
    pub changes: Vec<(PathBuf, Option<String>)>,
    pub notes: Vec<String>,
}

impl FileEdits {
    /// The file as it will be once the changes so far are made.
    pub fn read(&self, path: &Path) -> anyhow::Result<Option<String>> {
        match self.changes.iter().find(|(other, _)| other == path) {
            Some((_, text)) => Ok(text.clone()),
            None => read(path),
        }
    }

    pub fn set(&mut self, path: &Path, text: Option<String>) -> anyhow::Result<()> {
        self.changes.retain(|(other, _)| other != path);
        // A checkout may have changed the line ends, which is no reason to write.
        let plain = |text: &Option<String>| text.as_ref().map(|text| text.replace("\r\n", "\n"));
        if plain(&read(path)?) != plain(&text) {
            self.changes.push((path.into(), text));
        }
        Ok(())
    }

    /// Takes our text out of a file, and removes the file if that was all.
    pub fn remove_text(&mut self, path: &Path, ours: &str) -> anyhow::Result<()> {
        let Some(text) = self.read(path)?.filter(|text| text.contains(ours)) else { return Ok(()) };
        let rest = text.replacen(ours, "", 1);
        self.set(path, (!rest.is_empty() && rest != SHEBANG).then_some(rest))
    }

    /// Folders left empty are removed too, if they lie in one of `prunable`.
    pub fn apply(&self, prunable: &[&str]) -> anyhow::Result<()> {
        for (path, text) in &self.changes {
            let made = match text {
                Some(text) => write_atomically(path, text).and_then(|()| make_runnable(path, text)),
                None => std::fs::remove_file(path).map(|()| remove_empty_folders(path, prunable)),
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

fn remove_empty_folders(file: &Path, prunable: &[&str]) {
    for dir in file.ancestors().skip(1).take(PRUNED_FOLDERS) {
        let is_ours = !dir.ends_with(".git/hooks")
            && dir.iter().any(|part| prunable.iter().any(|name| part == *name));
        if !is_ours || std::fs::remove_dir(dir).is_err() {
            break;
        }
    }
}
