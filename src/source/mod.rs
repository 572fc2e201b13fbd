//! Source files: what kind of file a path is, and which parts of its text are code, comments or
//! literals.
//!
//! JavaScript, TypeScript, Python, Go and Rust are parsed by tree-sitter, so an answer about them is
//! proof. Other languages have only a `lexer` for comments and strings, so an answer is a guess.
//! Parsing takes milliseconds, and callers ask for a [`Code`] only when plain text cannot decide.

pub mod caches;
mod code;
mod diff;
mod files;
mod fingerprint;
mod grammar;
mod imports;
mod language;
mod lexer;
mod secrets;
pub mod skips;
pub mod testing;

pub use code::{Code, NameUse, Region, holds_outside_comments};
pub use diff::{added_lines, changed_lines};
pub use files::*;
pub use imports::Import;
pub use language::{LANGUAGES, SourceLanguage, is_parsed, language};
pub use secrets::secret_values;
