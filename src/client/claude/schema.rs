//! One bad value makes Claude Code drop a whole settings file, hooks and all.

use serde_json::Value;

use crate::text::Words;

const MODES: Words =
    Words("default acceptEdits plan auto dontAsk bypassPermissions delegate manual");

/// Keys, with `.` between levels; what their values must be; and the test for that.
type Demand = (Words<'static>, &'static str, fn(&Value) -> bool);
const DEMANDS: &[Demand] = &[
    (Words("model outputStyle apiKeyHelper language agent"), "a string", Value::is_string),
    (
        Words("permissions env hooks enabledPlugins sandbox extraKnownMarketplaces"),
        "an object",
        Value::is_object,
    ),
    (Words("attribution"), "an object, true or false", |it| it.is_object() || it.is_boolean()),
    (Words("statusLine"), "an object with \"type\": \"command\"", |it| it["type"] == "command"),
    (
        Words(
            "disableAllHooks includeCoAuthoredBy enableAllProjectMcpServers \
            alwaysThinkingEnabled respectGitignore",
        ),
        "true or false",
        Value::is_boolean,
    ),
    (
        Words("enabledMcpjsonServers disabledMcpjsonServers companyAnnouncements"),
        "a list",
        Value::is_array,
    ),
    (Words("cleanupPeriodDays"), "a whole number above 0", |it| it.as_u64() > Some(0)),
    (
        Words("permissions.defaultMode"),
        "a mode such as \"default\", \"acceptEdits\" or \"plan\"",
        |it| it.as_str().is_some_and(|mode| MODES.has(mode)),
    ),
];

pub fn dropped_because(settings: &Value) -> Option<String> {
    DEMANDS.iter().find_map(|(keys, wanted, fits)| {
        let value = |key: &str| key.split('.').try_fold(settings, |outer, name| outer.get(name));
        let key = keys.iter().find(|key| value(key).is_some_and(|value| !fits(value)))?;
        Some(format!("`{key}` must be {wanted}"))
    })
}
