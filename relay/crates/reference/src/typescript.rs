//! Writes Rust types, and every type that they mention, as one TypeScript module.
//!
//! A field whose TypeScript type is not JSON names it with `#[schemars(extend("x-typescript" = …))]`.

use std::collections::BTreeMap;

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::Value;

use crate::generated::assert_current;
use crate::schema::{Member, generator, inside_option, members, referred_name, words};

const HEADER: &str = "// Generated from Rust by `UPDATE_TYPES=1 cargo test --test types`.\n";

pub struct Declarations(SchemaGenerator);

impl Default for Declarations {
    fn default() -> Self {
        Self(generator())
    }
}

impl Declarations {
    #[must_use]
    pub fn with<T: JsonSchema>(mut self) -> Self {
        self.0.subschema_for::<T>();
        self
    }

    /// Panics unless the file holds these types.
    pub fn assert_matches(&self, path: &str) {
        let sorted: BTreeMap<_, _> = self.0.definitions().iter().collect();
        let mut text = HEADER.to_owned();
        for (name, schema) in sorted {
            text += &format!("\nexport type {name} ={};\n", declaration(schema));
        }
        assert_current(path, &text);
    }
}

/// A struct gets a line for each field, and an enum that holds data gets one for each variant.
fn declaration(schema: &Value) -> String {
    if let (None, Some(variants)) = (words(schema), variants(schema)) {
        let line = |variant| format!("\n  | {}", type_of(variant));
        return variants.iter().map(line).collect();
    }
    if members(schema).next().is_none() || referred_name(schema).is_some() {
        return format!(" {}", type_of(schema));
    }
    let line = |member: Member| {
        let comment = member
            .description
            .map(|text| format!("  /** {} */\n", text.replace('\n', " ")));
        format!("{}  {};\n", comment.unwrap_or_default(), field(&member))
    };
    format!(" {{\n{}}}", members(schema).map(line).collect::<String>())
}

fn type_of(schema: &Value) -> String {
    if let Some(given) = schema["x-typescript"].as_str() {
        return given.to_owned();
    }
    if let Some(inner) = inside_option(schema) {
        return format!("{} | null", type_of(&inner));
    }
    if let Some(words) = words(schema) {
        return join(words.iter().map(Value::to_string), " | ");
    }
    // A flattened enum, or a tagged variant that wraps a struct, has more than one of these.
    let named = referred_name(schema).map(str::to_owned);
    let union = variants(schema).map(|all| format!("({})", join(all.iter().map(type_of), " | ")));
    let own = schema["type"].as_str().map(|kind| match kind {
        "integer" => "number".to_owned(),
        "array" => array(schema),
        "object" => object(schema),
        other => other.to_owned(),
    });
    let parts = join([own, named, union].into_iter().flatten(), " & ");
    if parts.is_empty() {
        "unknown".to_owned()
    } else {
        parts
    }
}

fn variants(schema: &Value) -> Option<&Vec<Value>> {
    schema["oneOf"].as_array().or(schema["anyOf"].as_array())
}

fn array(schema: &Value) -> String {
    match schema["prefixItems"].as_array() {
        Some(items) => format!("[{}]", join(items.iter().map(type_of), ", ")),
        None => format!("Array<{}>", type_of(&schema["items"])),
    }
}

fn object(schema: &Value) -> String {
    let mut fields: Vec<_> = members(schema).collect();
    if fields.is_empty() {
        return format!(
            "Record<string, {}>",
            type_of(&schema["additionalProperties"])
        );
    }
    // A variant is easier to read with its tag first.
    fields.sort_by_key(|member| member.schema.get("const").is_none());
    format!("{{ {} }}", join(fields.iter().map(field), "; "))
}

fn field(member: &Member) -> String {
    format!("{}: {}", member.marked_name(), type_of(&member.schema))
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}
