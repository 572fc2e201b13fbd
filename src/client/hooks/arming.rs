//! Whether a settings file keeps rulebind's hooks running.

use serde_json::Value;

use crate::text::Words;

/// The entries of a group. Where a client has no groups, the entry stands for itself.
pub fn entries(group: &Value) -> &[Value] {
    group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice)
}

/// Whether an entry in a client's settings runs `rulebind hook`.
pub fn is_our_hook(hook: &Value) -> bool {
    let runs_us = |command: &str| {
        let mut commands = command.split([';', '|', '&']).map(|part| {
            part.split_whitespace()
                .skip_while(|word| Words("then exec").has(word))
                .collect::<Vec<_>>()
        });
        commands.any(|words| {
            words.get(1) == Some(&"hook") && crate::program::name_of(words[0]) == "rulebind"
        })
    };
    hook["command"].as_str().is_some_and(runs_us)
}

/// Whether it does nothing else, so that it is ours to replace or remove.
pub fn is_wholly_ours(hook: &Value) -> bool {
    // The words of every entry that a release has written, outside its quoted notice.
    const OWN_WORDS: Words = Words(
        "hook --host sh -c true exit 0 if command -v >/dev/null 2> 1 then exec else echo fi (Get-Command -ErrorAction \
        Ignore) { }",
    );
    let command = hook["command"].as_str().unwrap_or_default();
    let (mut unquoted, mut quoted) =
        (command.split('\'').step_by(2), command.split('\'').skip(1).step_by(2));
    let is_own = |word: &str| {
        OWN_WORDS.has(word)
            || crate::program::name_of(word) == "rulebind"
            || crate::client::named(word.trim_start_matches("--host=")).is_some()
    };
    is_our_hook(hook)
        && quoted.all(|text| {
            text.contains("rulebind is not on PATH") || text.starts_with("rulebind --version ")
        })
        && unquoted.all(|part| {
            part.split([' ', ';', '|', '&']).filter(|word| !word.is_empty()).all(is_own)
        })
}

/// Whether the new settings lose one of our entries, or switch all hooks off.
pub fn disarms(before: &str, after: &str) -> bool {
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
            let ours = self::entries(group).iter().filter(|hook| is_our_hook(hook));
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
