//! Exceptions that the user has granted in one project.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::state::{State, open_private};
use crate::repo::write_atomically;

#[derive(Serialize, Deserialize)]
struct Grant {
    id: String,
    /// `None` lets one call through.
    until: Option<i64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u32,
    grants: Vec<Grant>,
}

/// Holds a lock while it lives, so that a single exception is used once.
pub struct Grants {
    path: PathBuf,
    grants: Vec<Grant>,
    _lock: std::fs::File,
}

impl Grants {
    /// `dir` is the project's folder in the state folder.
    pub fn open(dir: &Path, now: i64) -> io::Result<Self> {
        let lock = open_private(&dir.join("grants.lock"))?;
        lock.lock()?;
        let (path, mut text) = (dir.join("grants.json"), String::new());
        open_private(&path)?.read_to_string(&mut text)?;
        let mut grants = serde_json::from_str::<Stored>(&text).unwrap_or_default().grants;
        grants.retain(|grant| grant.until.is_none_or(|until| until > now));
        Ok(Self { path, grants, _lock: lock })
    }

    /// Those in force now. It creates nothing for a project that never had an exception.
    pub fn existing(state: &State, root: &Path) -> Option<Self> {
        let dir = state.project(root);
        if dir.join("grants.json").exists() {
            Self::open(&dir, crate::event::now()).ok()
        } else {
            None
        }
    }

    pub fn ids(&self) -> Vec<&str> {
        self.grants.iter().map(|grant| grant.id.as_str()).collect()
    }

    pub fn covers(&self, id: &str) -> bool {
        self.grants.iter().any(|grant| grant.id == id)
    }

    pub fn add(mut self, id: &str, until: Option<i64>) -> io::Result<()> {
        self.grants.retain(|grant| grant.id != id);
        self.grants.push(Grant { id: id.to_owned(), until });
        self.save()
    }

    pub fn revoke(mut self, ends: impl Fn(&str) -> bool) -> io::Result<()> {
        self.grants.retain(|grant| !ends(&grant.id));
        self.save()
    }

    pub fn spend(mut self, ids: &[&str]) -> io::Result<()> {
        self.grants.retain(|grant| grant.until.is_some() || !ids.contains(&grant.id.as_str()));
        self.save()
    }

    fn save(self) -> io::Result<()> {
        write_atomically(
            &self.path,
            serde_json::to_vec(&Stored { version: 1, grants: self.grants })?,
        )
    }
}
