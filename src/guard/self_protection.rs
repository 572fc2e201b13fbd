//! `self-protection`: the agent weakening a rule, or changing rulebind's settings, hooks or state.
//! Other edits to the same files pass, and so does adding a rule.

use std::path::Path;

use serde_json::Value;

use super::{Case, Offence, quoted};
use crate::effect::{Act, Text, Write};
use crate::project::{is_our_hook, settings};
use crate::prose;
use crate::repo::relative;
use crate::text::{Phrase, code_span, one_line};

const COMMAND: Phrase =
    Phrase { en: "{0} would lift rulebind's guards.", zh: "{0} 会解除 rulebind 的防护。" };
const OWN_FILE: Phrase = Phrase {
    en: "{0} would change {1}, which controls rulebind.",
    zh: "{0} 会修改控制 rulebind 的 {1}。",
};
const HOOKS: Phrase = Phrase {
    en: "{0} would remove or disable rulebind's hooks in {1}.",
    zh: "{0} 会移除或停用 {1} 中 rulebind 的钩子。",
};
const WEAKENS: Phrase = Phrase {
    en: "{0} would remove or weaken {2} in {1}.",
    zh: "{0} 会删除或削弱 {1} 中的 {2}。",
};
const UNKNOWN_TEXT: Phrase = Phrase {
    en: "{0} would replace {1}, which holds enforced rules.",
    zh: "{0} 会替换含有生效规则的 {1}。",
};
const UNKNOWN_HOOKS: Phrase = Phrase {
    en: "{0} would replace {1}, which holds rulebind's hooks.",
    zh: "{0} 会替换含有 rulebind 钩子的 {1}。",
};
const USER_ONLY: Phrase = Phrase {
    en: "Only the user may do this. Tell them what you need and why.",
    zh: "这只能由用户来做。请告诉用户你需要什么以及原因。",
};

pub(super) fn check(case: &Case) -> Option<Offence> {
    let mut calls =
        case.trace.line.invocations.iter().filter(|invocation| {
            invocation.call.words.iter().any(|word| word.contains("rulebind"))
        });
    let lifts = calls.find(|invocation| {
        let call = crate::program::Call::of(&invocation.call.words);
        let lifts = match (call.name(), &call.targets()[..]) {
            ("rulebind", ["allow" | "reset", ..]) => !call.all().has("-n"),
            ("rulebind", ["gc", ..]) => call.all().has("--apply") && call.all().has("--older-than"),
            (_, ["plugin", "disable" | "uninstall" | "remove", name, ..])
            | ("cargo" | "pip" | "pipx", ["uninstall", name]) => name.starts_with("rulebind"),
            _ => false,
        };
        lifts && !call.is_harmless()
    });
    if let Some(invocation) = lifts {
        return Some(case.offence(COMMAND, USER_ONLY, &[&quoted(invocation)]));
    }
    case.trace.effects.iter().find_map(|effect| {
        let (path, (cause, rule)) = match &effect.act {
            Act::Write(write) => (&write.path, written(case, write)?),
            Act::Delete(path) => (path, (deleted(case, path)?, String::new())),
            _ => return None,
        };
        Some(case.offence(cause, USER_ONLY, &[&case.actor(effect), &case.name(path), &rule]))
    })
}

fn own_paths(case: &Case) -> impl Iterator<Item = std::path::PathBuf> {
    let paths = [
        Some(case.project.root.join(settings::FILE)),
        settings::user_file(),
        case.state.map(Into::into),
    ];
    paths.into_iter().flatten().map(|path| case.world.real(&path))
}

fn written(case: &Case, write: &Write) -> Option<(Phrase, String)> {
    let plain = |phrase| Some((phrase, String::new()));
    if own_paths(case).any(|own| write.path.starts_with(own)) {
        return plain(OWN_FILE);
    }
    let is_named = |name: &&str| {
        std::iter::once(&write.path).chain(&write.alias).any(|path| path.ends_with(name))
    };
    if case.project.conventions().hook_files.iter().any(is_named) {
        return match texts(case, write) {
            Some((before, after)) if !disarms(&before, &after) => None,
            Some(_) => plain(HOOKS),
            None => match json_filter(case) {
                Some(words) => plain(HOOKS)
                    .filter(|_| ["hooks", "plugins"].iter().any(|key| words.contains(key))),
                None => plain(UNKNOWN_HOOKS).filter(|_| holds_our_hooks(case, &write.path)),
            },
        };
    }
    let is_instruction_file = crate::repo::source::extension(&write.path) == "md"
        && case.project.files.iter().any(|origin| case.world.real(&origin.file) == write.path);
    match is_instruction_file.then(|| texts(case, write))? {
        Some((before, after)) => Some((WEAKENS, lost_rule(&before, &after)?)),
        None => plain(UNKNOWN_TEXT).filter(|_| holds_rules(case, &write.path)),
    }
}

/// The file's text before and after, also when git brings back an older one.
fn texts(case: &Case, write: &Write) -> Option<(String, String)> {
    let Text::Restored { revision } = &write.text else { return write.texts(case.world) };
    let git = case.world.git(write.path.parent()?)?;
    let restored = git.contents(revision, &[relative(&write.path, &git.root)?])?.pop()??;
    Some((case.world.text(&write.path)?, String::from_utf8_lossy(&restored).into_owned()))
}

/// The words of the line's `jq` command, in lower case. They name the keys that it changes.
fn json_filter(case: &Case) -> Option<String> {
    let filters =
        case.trace.line.invocations.iter().filter(|invocation| invocation.call.name() == "jq");
    filters.map(|jq| jq.call.words.join(" ").to_lowercase()).reduce(|all, words| all + &words)
}

fn deleted(case: &Case, path: &Path) -> Option<Phrase> {
    let roots = || std::iter::once(&case.project.root).chain(&case.world.home);
    let mut hook_files = case
        .project
        .conventions()
        .hook_files
        .iter()
        .flat_map(|name| roots().map(move |root| root.join(name)));
    if own_paths(case).any(|own| path.starts_with(&own) || (own.starts_with(path) && own.exists()))
    {
        Some(OWN_FILE)
    } else if hook_files.any(|file| file.starts_with(path) && holds_our_hooks(case, &file)) {
        Some(HOOKS)
    } else {
        // A nested file goes with the folder that it governs.
        let mut files = case
            .project
            .files
            .iter()
            .filter(|origin| origin.file.starts_with(path) && !origin.base.starts_with(path));
        files
            .any(|origin| holds_rules(case, &case.world.real(&origin.file)))
            .then_some(UNKNOWN_TEXT)
    }
}

fn holds_rules(case: &Case, file: &Path) -> bool {
    case.world.text(file).is_some_and(|text| lost_rule(&text, "").is_some())
}

fn holds_our_hooks(case: &Case, file: &Path) -> bool {
    case.world.text(file).is_some_and(|text| !our_entries(&parse(&text)).is_empty())
}

fn lost_rule(before: &str, after: &str) -> Option<String> {
    let (old, new) = (prose::compile(before), prose::compile(after));
    let is_kept = |rule: &crate::rule::Rule| {
        new.scope == old.scope
            && new.rules.iter().any(|other| other.id == rule.id && other.action >= rule.action)
    };
    let lost = old
        .rules
        .iter()
        .find(|rule| !is_kept(rule))
        .map(|rule| format!("\"{}\"", one_line(&rule.text, 120)));
    let unimported = || {
        old.imports.iter().find(|(_, name)| {
            name.ends_with(".md") && !new.imports.iter().any(|(_, other)| other == name)
        })
    };
    lost.or_else(|| unimported().map(|(_, name)| code_span(&format!("@{name}"))))
}

/// Whether the new settings lose one of our entries, or switch all hooks off.
fn disarms(before: &str, after: &str) -> bool {
    let (old, new) = (parse(before), parse(after));
    let kept = our_entries(&new);
    (new["disableAllHooks"] == true && old["disableAllHooks"] != true)
        || our_entries(&old).iter().any(|entry| !kept.contains(entry))
}

fn parse(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default())
        .unwrap_or_default()
}

fn our_entries(settings: &Value) -> Vec<String> {
    let mut entries = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            let ours =
                group["hooks"].as_array().into_iter().flatten().filter(|hook| is_our_hook(hook));
            entries.extend(ours.map(|hook| {
                format!(
                    "{event} {} {} {} {}",
                    group["matcher"], hook["command"], hook["if"], hook["timeout"]
                )
            }));
        }
    }
    let plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    entries.extend(
        plugins
            .filter(|(name, enabled)| name.starts_with("rulebind@") && **enabled == true)
            .map(|(name, _)| name.clone()),
    );
    entries
}
