//! The JSON Schema of each reply as the OpenAPI document gives it.

use extension_core::tools::{DescribeType, TOOLS};
use serde_json::{Map, Value, json};

use crate::schema::{generator, inside_option, members, referred_name, words};

/// The types that keep their names in the document. Any other is written out where it is used.
const COMPONENTS: [&str; 7] = [
    "Role", "Form", "Failure", "Login", "Card", "Address", "Error",
];

pub fn schema(describe: DescribeType) -> Value {
    let mut generator = generator();
    let derived = describe(&mut generator);
    publish(derived.as_value(), generator.definitions())
}

/// The schemas that several replies refer to.
pub fn components() -> Value {
    let mut generator = generator();
    for tool in TOOLS.iter() {
        (tool.reply)(&mut generator);
    }
    let definitions = generator.definitions();
    let named = COMPONENTS.map(|name| (name, publish(&definitions[name], definitions)));
    let mut components = Value::from_iter(named);
    let error = &mut components["Error"];
    error["description"] = "The message says what to do next. Some codes add members.".into();
    error["additionalProperties"] = true.into();
    components
}

/// Leaves out doc comments and number formats, which describe the Rust and not the reply.
fn publish(derived: &Value, definitions: &Map<String, Value>) -> Value {
    if let Some(inner) = inside_option(derived) {
        return json!({ "anyOf": [publish(&inner, definitions), { "type": "null" }] });
    }
    if let Some(words) = words(derived) {
        return one_of(words);
    }
    match (referred_name(derived), derived["type"].as_str()) {
        (Some(name), _) if COMPONENTS.contains(&name) => component(name),
        (Some(name), _) => publish(&definitions[name], definitions),
        (_, Some("string")) => text(),
        (_, Some("integer")) if derived["minimum"] == 0 => count(),
        (_, Some("boolean")) => json!({ "type": "boolean" }),
        (_, Some("array")) => list(publish(&derived["items"], definitions)),
        (_, Some("object")) => {
            let properties: Value = members(derived)
                .map(|member| (member.name, publish(&member.schema, definitions)))
                .collect();
            let required = members(derived).filter(|member| member.is_required);
            let required: Vec<_> = required.map(|member| member.name).collect();
            json!({ "type": "object", "properties": properties, "required": required })
        }
        _ => panic!("a reply holds a type that the document cannot describe: {derived}"),
    }
}

/// An object that always has these members.
pub fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    let required: Vec<_> = members.iter().map(|(name, _)| *name).collect();
    json!({ "type": "object", "properties": Value::from_iter(members), "required": required })
}

pub fn component(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

pub fn list(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

pub fn one_of(words: impl Into<Value>) -> Value {
    json!({ "type": "string", "enum": words.into() })
}

pub fn text() -> Value {
    json!({ "type": "string" })
}

pub fn count() -> Value {
    json!({ "type": "integer", "minimum": 0 })
}
