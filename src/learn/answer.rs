//! The JSON in what a model wrote.

use anyhow::Context;
use serde::Deserialize;
use serde_json::{Deserializer, Value};

use crate::text::one_line;

/// So many braces are tried as the start of the answer.
const STARTS: usize = 2000;
const QUOTED_CHARACTERS: usize = 120;

#[derive(Deserialize)]
pub struct Item {
    pub file: String,
    pub line: usize,
    pub rules: Vec<String>,
    #[serde(default)]
    pub stops: Option<Vec<String>>,
    #[serde(default)]
    pub passes: Option<Vec<String>>,
}

/// Each item, or what is wrong with it. The JSON may stand in a code fence or among other text, and
/// of several answers the last counts.
pub fn items(text: &str) -> anyhow::Result<Vec<Result<Item, String>>> {
    let (mut found, mut end) = (None, 0);
    for (start, _) in text.match_indices('{').take(STARTS) {
        let mut values = Deserializer::from_str(&text[start..]).into_iter::<Value>();
        if start >= end
            && let Some(Ok(mut value)) = values.next()
        {
            end = start + values.byte_offset();
            found = value
                .get_mut("statements")
                .and_then(Value::as_array_mut)
                .map(std::mem::take)
                .or(found);
        }
    }
    let found = found.with_context(|| {
        format!(
            "the answer is not JSON with a list of \"statements\". It begins: \"{}\". Try again, or with another model",
            one_line(text, QUOTED_CHARACTERS)
        )
    })?;
    let item = |value: Value| {
        Item::deserialize(&value).map_err(|error| {
            format!("{error}, in {}", one_line(&value.to_string(), QUOTED_CHARACTERS))
        })
    };
    Ok(found.into_iter().map(item).collect())
}
