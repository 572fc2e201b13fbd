//! What kind of file a name is.

use std::path::Path;

use super::language;
use crate::text::{Phrases, Words};

/// Extensions of prose, logs, pictures and other files that no check depends on.
const DOCUMENTS: Words = Words(
    "md mdx markdown rst adoc txt log out tmp bak orig pdf png jpg jpeg gif svg webp ico pyc",
);
/// Lower-case names of files that count as documents despite having no such extension.
const DOCUMENT_NAMES: Words = Words(
    "license licence notice authors changelog readme codeowners .gitignore .gitattributes \
    .coverage .ds_store",
);
/// Name prefixes of `.txt` files that affect a build, such as `requirements.txt`.
const CODE_IN_TXT: Words = Words("requirements constraints cmakelists");
/// Lower-case names of files that give a package's version.
const MANIFESTS: Words = Words(
    "package.json cargo.toml pyproject.toml composer.json manifest.json plugin.json deno.json",
);
/// Extensions of files of settings.
const SETTINGS: Words = Words("json jsonc toml yml yaml ini cfg conf properties");
/// How the names of a shell's start-up files end, as with `.zshrc` and `.bash_profile`.
const SHELL_SETTINGS_ENDINGS: Words = Words("rc profile shenv");
/// Extensions of shell scripts.
const SCRIPTS: Words = Words("sh bash zsh");
/// Extensions of style sheets.
const STYLES: Words = Words("css scss sass less styl");
const TEST_FOLDERS: Words = Words("test tests __tests__ spec specs e2e testdata fixtures");

/// The path's extension in lower case, or an empty string.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Source code, as opposed to data, settings and markup.
pub fn is_program(path: &Path) -> bool {
    language(path).is_some() && !Words("yml yaml toml html htm xml").has(&extension(path))
}

/// Prose, pictures and logs, which no check depends on.
pub fn is_document(path: &Path) -> bool {
    let name = lower_name(path);
    let is_code = CODE_IN_TXT.open(&name);
    DOCUMENT_NAMES.has(&name) || (DOCUMENTS.has(&extension(path)) && !is_code)
}

/// A file that gives a package's version.
pub fn is_manifest(path: &Path) -> bool {
    MANIFESTS.has(&lower_name(path))
}

/// A file of settings, such as `config.toml` or `.zshrc`.
pub fn is_settings(path: &Path) -> bool {
    let name = lower_name(path);
    let is_for_shell =
        name.starts_with('.') && SHELL_SETTINGS_ENDINGS.iter().any(|it| name.ends_with(it));
    is_for_shell || SETTINGS.has(&extension(path))
}

pub fn is_shell_script(path: &Path) -> bool {
    SCRIPTS.has(&extension(path))
}

/// A file with local settings and secrets, which git is seldom given.
pub fn is_env_file(path: &Path) -> bool {
    let name = lower_name(path);
    name == ".env" || name.starts_with(".env.")
}

/// Folders that hold dependencies or a tool's cache in any project, and never its own source.
pub const TOOL_FOLDERS: Words = Words(
    "node_modules __pycache__ .venv venv .tox .nox .pytest_cache .mypy_cache .ruff_cache .gradle \
    .next .nuxt .turbo .svelte-kit .parcel-cache .vite .nyc_output",
);

pub fn is_tool_folder(dir: &Path) -> bool {
    dir.file_name().is_some_and(|name| TOOL_FOLDERS.has(&name.to_string_lossy()))
}

/// Whether the file is a style sheet, such as CSS.
pub fn is_style(path: &Path) -> bool {
    STYLES.has(&extension(path))
}

/// Whether the file's own name marks it as a test.
pub fn is_named_as_test(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let marked = ["_test", ".test", "_spec", ".spec", "Test", "Tests"]
        .iter()
        .any(|mark| stem.ends_with(mark));
    is_program(path) && (marked || stem.starts_with("test_"))
}

/// Whether the file is a test or lies in a test folder. `relative` starts at the project's root.
pub fn is_test(relative: &str) -> bool {
    let path = Path::new(relative);
    is_named_as_test(path)
        || lower_name(path) == "conftest.py"
        || relative.split('/').any(|part| TEST_FOLDERS.has(part))
}

/// Whether the file is a linter's configuration, such as `ruff.toml`.
pub fn sets_up_linter(path: &Path) -> bool {
    /// Name prefixes of linters' configuration files.
    const NAME_STARTS: Words = Words(
        "ruff.toml .ruff.toml .flake8 .pylintrc .eslintrc eslint.config. biome.json .oxlintrc \
        .golangci. .rubocop.yml .swiftlint.yml analysis_options.yaml .pre-commit-config.yaml",
    );
    NAME_STARTS.open(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// Whether the comments at the top of the file say that a program wrote it.
pub fn has_generated_notice(path: &Path, text: &str) -> bool {
    /// How many lines are searched for a "generated" notice, which may follow a long licence.
    const HEADER_LINES: usize = 40;
    /// How many lines of code, such as `package api` or `<?php`, may precede the notice.
    const LINES_OF_CODE: usize = 4;
    // In Markdown, `#` and `-` open headings and lists.
    let openers = if is_document(path) && extension(path) != "txt" {
        Words("<!-- .. {/*")
    } else {
        Words("/ # * <!-- -- ; \" ' (* {- %")
    };
    let mut lines_of_code = 0;
    for line in crate::text::without_bom(text).lines().take(HEADER_LINES).map(str::trim) {
        if openers.open(line) && says_generated(line) {
            return true;
        }
        lines_of_code += usize::from(!openers.open(line) && !line.is_empty());
        if lines_of_code > LINES_OF_CODE {
            break;
        }
    }
    false
}

/// Whether a comment calls its own file generated. One that only speaks of generated ids does not.
fn says_generated(comment: &str) -> bool {
    /// Tags that mark a file as generated wherever they stand in a comment.
    const MARKS: Phrases = Phrases("@generated|<auto-generated");
    /// Ways in which a comment refers to its own file.
    const SUBJECTS: Phrases = Phrases("this file|this code|this module|file");
    /// Words that are skipped before the notice, as in "this file has been generated".
    const LINKS: Words = Words("is was has been an a");
    /// Phrases that call something generated.
    const NOTICES: Phrases = Phrases(
        "auto-generated|autogenerated|auto generated|automatically generated|generated automatically|\
        code generated|generated",
    );
    /// Words that may follow a notice about the file itself, as in "auto-generated by protoc".
    const SEQUELS: Words = Words("by from with using via on at file code do");
    let comment = comment.to_lowercase();
    let forbids_edits = Phrases("do not edit|do not modify|don't edit").found_in(&comment);
    if MARKS.found_in(&comment) || (forbids_edits && comment.contains("generated")) {
        return true;
    }
    let text = comment.trim_start_matches(|c: char| !c.is_alphabetic());
    let about_file = SUBJECTS.iter().find_map(|subject| text.strip_prefix(subject));
    let words = about_file.unwrap_or(text).split_whitespace().skip_while(|word| LINKS.has(word));
    let text = words.collect::<Vec<_>>().join(" ");
    let Some(notice) = NOTICES.iter().find(|notice| text.starts_with(notice)) else { return false };
    let next = text[notice.len()..].trim_start().split(|c: char| !c.is_alphabetic()).next();
    // A scaffold, which is there to be edited, often says only "Generated by Django".
    about_file.is_some()
        || (notice != "generated" && next.is_none_or(|word| word.is_empty() || SEQUELS.has(word)))
}

/// Whether the file is a private `.env` file, and not a shared one such as `.env.example`.
pub fn is_private_env_file(path: &Path) -> bool {
    /// Name parts that mark an env file as meant for sharing.
    const SHARED: Words =
        Words("example sample template dist defaults schema test development ci tpl");
    let name = lower_name(path);
    is_env_file(path) && (name.ends_with(".local") || !name.split('.').any(|part| SHARED.has(part)))
}

/// What a file's name says of the secrets in it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Credentials {
    /// The file holds secrets with no setting names beside them, as `.pgpass` does.
    Bare,
    /// The file's purpose is to hold secrets, as with `id_rsa`.
    Likely,
    /// The file may hold secrets, but often has only settings or a certificate, as with `.npmrc`.
    Possible,
}

/// Whether the file is one in which secrets are kept, going by its name.
pub fn credentials(path: &Path) -> Option<Credentials> {
    /// Files that hold secrets with no setting names beside them.
    const BARE: Words = Words(".netrc _netrc .pgpass .git-credentials .vault-token master.key");
    /// Files whose purpose is to hold secrets.
    const LIKELY: Words = Words(
        "id_rsa id_dsa id_ecdsa id_ed25519 credentials credentials.json .credentials.json \
        credentials.toml .pypirc application_default_credentials.json .dev.vars",
    );
    /// Files that may hold secrets, but often hold only settings.
    const POSSIBLE: Words = Words(
        ".npmrc .envrc .my.cnf .s3cfg auth.json kubeconfig secrets.json secrets.yml secrets.yaml \
        secrets.toml secrets.sh key.json token.json",
    );
    /// Name prefixes of JSON files that may hold secrets.
    const POSSIBLE_STARTS: Words =
        Words("service-account service_account serviceaccount client_secret");
    /// Path endings of files that may hold secrets.
    const POSSIBLE_ENDINGS: Words = Words(".kube/config .docker/config.json gh/hosts.yml");
    let (name, extension) = (lower_name(path), extension(path));
    if BARE.has(&name) {
        return Some(Credentials::Bare);
    }
    if LIKELY.has(&name) || is_private_env_file(path) {
        return Some(Credentials::Likely);
    }
    let is_possible = POSSIBLE.has(&name)
        || Words("pem key p8 env tfvars tfstate").has(&extension)
        || (extension == "json" && POSSIBLE_STARTS.open(&name))
        || path.parent().is_some_and(|dir| dir.ends_with(".ssh"))
        || POSSIBLE_ENDINGS.iter().any(|ending| path.ends_with(ending));
    is_possible.then_some(Credentials::Possible)
}

/// Pictures, sound, fonts and archives, in which a search for text finds nothing.
pub fn is_media(path: &Path) -> bool {
    const MEDIA: Words = Words(
        "png jpg jpeg gif webp avif ico psd pdf mp3 mp4 mov webm wav ogg ttf otf woff woff2 zip gz \
        tgz xz bz2 zst 7z jar wasm",
    );
    MEDIA.has(&extension(path))
}
