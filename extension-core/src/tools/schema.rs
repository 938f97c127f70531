//! The shapes that arguments can have, their recursive check, and their JSON Schema.

use serde_json::{Map, Value, json};

use crate::error::{Code, Error, Result};

pub const MAX_DEPTH: usize = 8;

pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub required: bool,
    pub description: &'static str,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// A string of at most this many characters.
    Text(usize),
    Choice(&'static [&'static str]),
    /// A whole number from zero to this.
    Integer(u64),
    Boolean,
    /// At most this many items.
    List(&'static Kind, usize),
    Object(&'static [&'static [Parameter]]),
}

impl Kind {
    /// The error names the path to what is wrong, never its value. `null` counts as left out.
    pub fn check(&self, value: &Value) -> Result<()> {
        if nests_deeper(value, MAX_DEPTH) {
            return Err(invalid(
                "args",
                &format!("is nested over {MAX_DEPTH} levels deep"),
            ));
        }
        self.check_at("args", value)
    }

    fn check_at(&self, path: &str, value: &Value) -> Result<()> {
        let fits = match (self, value) {
            (Self::Text(limit), Value::String(text)) => text.chars().nth(*limit).is_none(),
            (Self::Choice(choices), Value::String(text)) => choices.contains(&text.as_str()),
            (Self::Integer(limit), _) => value.as_u64().is_some_and(|number| number <= *limit),
            (Self::Boolean, Value::Bool(_)) => true,
            (Self::List(kind, limit), Value::Array(items)) if items.len() <= *limit => {
                let mut items = items.iter().enumerate();
                return items
                    .try_for_each(|(at, item)| kind.check_at(&format!("{path}[{at}]"), item));
            }
            (Self::Object(groups), Value::Object(members)) => {
                return check_members(path, groups, members);
            }
            _ => false,
        };
        if fits {
            Ok(())
        } else {
            Err(invalid(path, &format!("must be {}", self.in_words())))
        }
    }

    pub(crate) fn in_words(&self) -> String {
        match self {
            Self::Text(limit) => format!("a string of at most {limit} characters"),
            Self::Choice(choices) => format!("one of {}", choices.join(", ")),
            Self::Integer(limit) => format!("a whole number from 0 to {limit}"),
            Self::Boolean => "true or false".to_owned(),
            Self::List(_, limit) => format!("an array of at most {limit} items"),
            Self::Object(_) => "an object".to_owned(),
        }
    }

    pub fn json_schema(&self) -> Value {
        match self {
            Self::Text(limit) => json!({ "type": "string", "maxLength": limit }),
            Self::Choice(choices) => json!({ "type": "string", "enum": choices }),
            Self::Integer(limit) => json!({ "type": "integer", "minimum": 0, "maximum": limit }),
            Self::Boolean => json!({ "type": "boolean" }),
            Self::List(kind, limit) => {
                json!({ "type": "array", "items": kind.json_schema(), "maxItems": limit })
            }
            Self::Object(groups) => {
                let properties: Map<_, _> = flat(groups).map(Parameter::property).collect();
                let required: Vec<_> = flat(groups)
                    .filter(|p| p.required)
                    .map(|p| p.name)
                    .collect();
                let mut schema = json!({
                    "type": "object", "properties": properties, "additionalProperties": false,
                });
                if !required.is_empty() {
                    schema["required"] = required.into();
                }
                schema
            }
        }
    }
}

impl Parameter {
    fn property(&self) -> (String, Value) {
        let mut schema = self.kind.json_schema();
        if !self.description.is_empty() {
            schema["description"] = self.description.into();
        }
        (self.name.to_owned(), schema)
    }
}

fn check_members(path: &str, groups: &[&[Parameter]], members: &Map<String, Value>) -> Result<()> {
    if let Some(key) = members
        .keys()
        .find(|key| flat(groups).all(|known| known.name != *key))
    {
        // A key that does not look like a name may be a misplaced secret, so it is not repeated.
        let is_name = key.len() <= 32 && key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        let known: Vec<_> = flat(groups).map(|parameter| parameter.name).collect();
        return Err(invalid(
            &format!("{path}.{}", if is_name { key } else { "?" }),
            &format!("is not a known key (known: {})", known.join(", ")),
        ));
    }
    flat(groups).try_for_each(|parameter| {
        let path = || format!("{path}.{}", parameter.name);
        match members.get(parameter.name) {
            None | Some(Value::Null) if parameter.required => Err(invalid(&path(), "is required")),
            None | Some(Value::Null) => Ok(()),
            Some(value) => parameter.kind.check_at(&path(), value),
        }
    })
}

fn flat<'a>(groups: &'a [&'a [Parameter]]) -> impl Iterator<Item = &'a Parameter> {
    groups.iter().flat_map(|group| group.iter())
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
