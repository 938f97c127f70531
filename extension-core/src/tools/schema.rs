//! The JSON Schema of a call's arguments, derived from their Rust type.

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value};

use super::check;
use crate::error::Result;

/// What agents are shown, and what their arguments are checked against.
///
/// It uses a small part of JSON Schema: closed objects, arrays, strings and whole numbers that each
/// have a limit, choices of words, and booleans. It has no references and does not mention `null`.
pub struct ArgumentSchema(Value);

impl ArgumentSchema {
    /// A field's description is shown to agents. A type's own is not.
    ///
    /// # Panics
    /// If the type holds anything that the check cannot enforce, such as a string with no limit.
    pub fn of<T: JsonSchema>() -> Self {
        Self::derive(T::json_schema)
    }

    fn derive(describe: super::DescribeType) -> Self {
        let mut generator = SchemaGenerator::default();
        let derived = describe(&mut generator);
        Self(simplify(derived.as_value(), generator.definitions()))
    }

    pub fn as_json(&self) -> &Value {
        &self.0
    }

    /// The error names the path to what is wrong, never its value. `null` counts as left out.
    pub fn check(&self, arguments: &Value) -> Result<()> {
        check::arguments(&self.0, arguments)
    }
}

fn simplify(derived: &Value, definitions: &Map<String, Value>) -> Value {
    if let Some(name) = derived["$ref"].as_str() {
        return simplify(
            &definitions[name.trim_start_matches("#/$defs/")],
            definitions,
        );
    }
    // An `Option` is written as two alternatives or as two types. In both, `null` is the second.
    if let Some([inner, null]) = derived["anyOf"].as_array().map(Vec::as_slice)
        && null["type"] == "null"
    {
        return simplify(inner, definitions);
    }
    let kind = derived["type"].get(0).unwrap_or(&derived["type"]);
    let copy = |keyword| {
        let value = derived.get(keyword).expect("every argument has a limit");
        (keyword, value.clone())
    };
    let keywords = match kind.as_str() {
        Some("string") if derived["enum"].is_array() => vec![copy("enum")],
        Some("string") => vec![copy("maxLength")],
        Some("integer") if derived["minimum"] == 0 => vec![copy("minimum"), copy("maximum")],
        Some("boolean") => Vec::new(),
        Some("array") => vec![
            ("items", simplify(&derived["items"], definitions)),
            copy("maxItems"),
        ],
        Some("object") => object_keywords(derived, definitions),
        _ => panic!("the argument check does not know this type"),
    };
    [("type", kind.clone())]
        .into_iter()
        .chain(keywords)
        .collect()
}

fn object_keywords(
    derived: &Value,
    definitions: &Map<String, Value>,
) -> Vec<(&'static str, Value)> {
    let mut properties = Map::new();
    for (name, field) in derived["properties"].as_object().into_iter().flatten() {
        let mut schema = simplify(field, definitions);
        if let Some(description) = field.get("description") {
            schema["description"] = description.clone();
        }
        properties.insert(name.clone(), schema);
    }
    let mut keywords = vec![
        ("properties", properties.into()),
        ("additionalProperties", false.into()),
    ];
    keywords.extend(derived.get("required").map(|it| ("required", it.clone())));
    keywords
}
