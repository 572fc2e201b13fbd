//! A few lines at the top of git's own hooks, which leave the rest of each script running as before.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::project::{FileEdits, SHEBANG};
use crate::repo::World;
use crate::text::Phrases;

const HOOKS: [&str; 3] = ["pre-commit", "commit-msg", "pre-push"];

fn lines(hook: &str) -> String {
    let check = match hook {
        "pre-commit" => "rulebind check --git-hook pre-commit || exit 1",
        "commit-msg" => "rulebind check --git-hook commit-msg \"$1\" || exit 1",
        // The rest of the script needs the same standard input.
        _ => {
            "rulebind_refs=$(cat)\n  printf '%s\\n' \"$rulebind_refs\" | rulebind check \
            --git-hook pre-push || exit 1\n  exec \
            <<RULEBIND_REFS\n$rulebind_refs\nRULEBIND_REFS"
        }
    };
    format!(
        "# rulebind: begin\nif command -v rulebind >/dev/null 2>&1; then\n  {check}\nelse\n  \
        echo 'rulebind is not on PATH, so its rules were not checked.' >&2\nfi\n# rulebind: \
        end\n"
    )
}

fn folder(root: &Path, world: &World) -> Option<PathBuf> {
    let folder = world.git(root)?.hooks_folder()?;
    // Husky rewrites its `_` folder, and runs the scripts one level up.
    Some(if folder.ends_with(".husky/_") { folder.parent()?.into() } else { folder })
}

pub fn add(edits: &mut FileEdits, root: &Path, world: &World) -> anyhow::Result<()> {
    let folder = folder(root, world).context("--git-hooks needs a git repository")?;
    for hook in HOOKS {
        let path = folder.join(hook);
        let old = edits
            .read(&path)
            .unwrap_or(Some("#!binary\n".to_owned()))
            .unwrap_or_else(|| SHEBANG.to_owned());
        let (first, rest) = old.split_at(if old.starts_with("#!") {
            old.find('\n').map_or(old.len(), |end| end + 1)
        } else {
            0
        });
        if !first.is_empty() && !Phrases("sh|bash|zsh|dash").found_in(first) {
            edits.notes.push(format!(
                "{} is no shell script, so it was left alone. Have it run: \
                rulebind check --git-hook {hook}",
                path.display()
            ));
        } else if !old.contains(&lines(hook)) {
            edits.set(
                &path,
                Some(format!(
                    "{}{}{rest}",
                    first.lines().map(|line| format!("{line}\n")).collect::<String>(),
                    lines(hook)
                )),
            )?;
        }
    }
    Ok(())
}

pub fn remove(edits: &mut FileEdits, root: &Path, world: &World) -> anyhow::Result<()> {
    let scripts = folder(root, world)
        .into_iter()
        .flat_map(|folder| HOOKS.map(|hook| (folder.join(hook), hook)));
    scripts
        .filter(|(path, _)| FileEdits::default().read(path).is_ok())
        .try_for_each(|(path, hook)| edits.remove_text(&path, &lines(hook)))
}
