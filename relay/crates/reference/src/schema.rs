//! Reads the schemas that `schemars` derives, which have several ways to write the same thing.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

/// A generator that describes values as Rust writes them.
pub fn generator() -> SchemaGenerator {
    SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator()
}

/// The name of the type that a schema refers to.
pub fn referred_name(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

/// Of an `Option`, the schema of what it holds.
pub fn inside_option(schema: &Value) -> Option<Value> {
    let mut inner = schema.clone();
    if let Some([kind, null]) = schema["type"].as_array().map(Vec::as_slice)
        && null == "null"
    {
        inner["type"] = kind.clone();
        if let Some(Value::Array(words)) = inner.get_mut("enum") {
            words.retain(|word| !word.is_null());
        }
        return Some(inner);
    }
    match schema["anyOf"].as_array()?.as_slice() {
        [inner, null] if *null == json!({ "type": "null" }) => Some(inner.clone()),
        _ => None,
    }
}

/// Every value of an enum that holds no data.
pub fn words(schema: &Value) -> Option<Vec<Value>> {
    if let Some(word) = schema.get("const") {
        return Some(vec![word.clone()]);
    }
    if let Some(words) = schema["enum"].as_array() {
        return Some(words.clone());
    }
    let groups: Option<Vec<_>> = schema["oneOf"].as_array()?.iter().map(words).collect();
    Some(groups?.concat())
}

/// One member of an object.
pub struct Member<'a> {
    pub name: &'a str,
    /// For a member that is left out when it is `None`, this does not allow `null`.
    pub schema: Value,
    pub is_required: bool,
    pub description: Option<&'a str>,
}

impl Member<'_> {
    /// Its name, with a question mark if it may be absent.
    pub fn marked_name(&self) -> String {
        format!("{}{}", self.name, if self.is_required { "" } else { "?" })
    }
}

pub fn members(object: &Value) -> impl Iterator<Item = Member<'_>> {
    let properties = object["properties"].as_object().into_iter().flatten();
    properties.map(|(name, schema)| {
        let is_required = extension_core::tools::is_required(object, name);
        let present = inside_option(schema).filter(|_| !is_required);
        Member {
            name,
            schema: present.unwrap_or_else(|| schema.clone()),
            is_required,
            description: schema["description"].as_str(),
        }
    })
}
