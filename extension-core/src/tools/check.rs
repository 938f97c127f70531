//! Checks arguments against an [`ArgumentSchema`](super::ArgumentSchema).

use serde_json::{Map, Value};

use crate::error::{Code, Error, Result};

pub const MAX_DEPTH: usize = 8;

pub(super) fn arguments(schema: &Value, value: &Value) -> Result<()> {
    if nests_deeper(value, MAX_DEPTH) {
        return Err(invalid(
            "args",
            &format!("is nested over {MAX_DEPTH} levels deep"),
        ));
    }
    check_at("args", schema, value)
}

/// What a value must be to fit one part of a schema, for use in a sentence.
pub fn in_words(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        let words: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
        return format!("one of {}", words.join(", "));
    }
    match schema["type"].as_str() {
        Some("string") => format!("a string of at most {} characters", schema["maxLength"]),
        Some("integer") => format!("a whole number from 0 to {}", schema["maximum"]),
        Some("boolean") => "true or false".to_owned(),
        Some("array") => format!("an array of at most {} items", schema["maxItems"]),
        _ => "an object".to_owned(),
    }
}

/// Whether an object's schema requires the member with this name.
pub fn is_required(schema: &Value, name: &str) -> bool {
    let required = schema["required"].as_array();
    required.is_some_and(|names| names.iter().any(|it| it == name))
}

fn check_at(path: &str, schema: &Value, value: &Value) -> Result<()> {
    let limit = |keyword| schema[keyword].as_u64().unwrap_or(0);
    let fits = match (schema["type"].as_str(), value) {
        (Some("string"), Value::String(text)) => match schema["enum"].as_array() {
            Some(choices) => choices.contains(value),
            None => text.chars().nth(limit("maxLength") as usize).is_none(),
        },
        (Some("integer"), _) => value.as_u64().is_some_and(|it| it <= limit("maximum")),
        (Some("boolean"), Value::Bool(_)) => true,
        (Some("array"), Value::Array(items)) if items.len() as u64 <= limit("maxItems") => {
            return items.iter().enumerate().try_for_each(|(at, item)| {
                check_at(&format!("{path}[{at}]"), &schema["items"], item)
            });
        }
        (Some("object"), Value::Object(members)) => return check_members(path, schema, members),
        _ => false,
    };
    if fits {
        Ok(())
    } else {
        Err(invalid(path, &format!("must be {}", in_words(schema))))
    }
}

fn check_members(path: &str, schema: &Value, members: &Map<String, Value>) -> Result<()> {
    let properties = &schema["properties"];
    let known = || properties.as_object().into_iter().flatten();
    if let Some(key) = members.keys().find(|key| properties.get(key).is_none()) {
        // A key that does not look like a name may be a misplaced secret, so it is not repeated.
        let is_name = key.len() <= 32 && key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        let names: Vec<_> = known().map(|(name, _)| name.as_str()).collect();
        return Err(invalid(
            &format!("{path}.{}", if is_name { key } else { "?" }),
            &format!("is not a known key (known: {})", names.join(", ")),
        ));
    }
    known().try_for_each(|(name, property)| {
        let path = || format!("{path}.{name}");
        match members.get(name).filter(|value| !value.is_null()) {
            Some(value) => check_at(&path(), property, value),
            None if is_required(schema, name) => Err(invalid(&path(), "is required")),
            None => Ok(()),
        }
    })
}

fn nests_deeper(value: &Value, levels: usize) -> bool {
    let child_does = |child| nests_deeper(child, levels - 1);
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(child_does),
        Value::Object(members) => levels == 0 || members.values().any(child_does),
        _ => false,
    }
}

fn invalid(path: &str, problem: &str) -> Error {
    Code::InvalidArguments
        .because(format!("{path} {problem}. Correct it and call again."))
        .with("path", path)
}
