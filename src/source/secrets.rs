//! The secrets in a file, going by the file's name and its text.

use std::path::Path;

use super::{Credentials, credentials};
use crate::text::credential;

/// The values in the text that are secrets. What counts as one depends on the kind of file.
pub fn secret_values<'a>(path: &Path, text: &'a str) -> impl Iterator<Item = &'a str> {
    let kind = credentials(path);
    let values_on = move |line: &'a str| match kind {
        Some(Credentials::Bare) if line.starts_with('#') => Vec::new(),
        Some(Credentials::Bare) => vec![line],
        Some(_) => credential::values_on(line),
        None => credential::generated_values_on(line),
    };
    text.lines().flat_map(values_on).map(str::trim).filter(|value| !value.is_empty())
}
