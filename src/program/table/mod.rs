//! The rows, in one file for each family of programs.

mod checkers;
mod files;
mod git;
mod launchers;
mod packages;
mod system;

use super::Program;

pub(super) fn rows() -> impl Iterator<Item = &'static Program> {
    [checkers::ROWS, files::ROWS, git::ROWS, launchers::ROWS, packages::ROWS, system::ROWS]
        .into_iter()
        .flatten()
}
