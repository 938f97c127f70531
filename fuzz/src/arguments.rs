//! The argument check, against the JSON Schema that agents are shown.
//!
//! The input is a tool's name, a line break, and its arguments.

use extension_core::address::AddressCall;
use extension_core::checkout::{CheckoutCall, StoreCardData};
use extension_core::tools::{
    ArgumentSchema, FillLogin, Name, StoreVaultCredential, TabChoice, Tool, typed,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn check(input: &[u8]) -> usize {
    let Some((name, text)) = str::from_utf8(input)
        .ok()
        .and_then(|it| it.split_once('\n'))
    else {
        return 0;
    };
    let (Ok(tool), Ok(arguments)) = (Tool::named(name), serde_json::from_str(text)) else {
        return 0;
    };
    let is_accepted = judge(&tool.arguments, &arguments);
    let may_cross = judge(tool.bridge_schema(), &arguments);
    assert_eq!(tool.check(&arguments).is_ok(), is_accepted);
    assert_eq!(tool.check_on_bridge(&arguments).is_ok(), may_cross);
    if may_cross {
        check_type(tool.name, &arguments);
    }
    usize::from(is_accepted || may_cross)
}

fn judge(derived: &ArgumentSchema, arguments: &Value) -> bool {
    let (verdict, schema) = (derived.check(arguments), derived.as_json());
    assert_eq!(
        verdict.is_ok(),
        fits(schema, arguments),
        "the schema disagrees: {verdict:?}"
    );
    let other = with_other_values(arguments, schema);
    assert_eq!(
        verdict,
        derived.check(&other),
        "the error depends on a value"
    );
    verdict.is_ok()
}

/// What has passed the check can be read, and `null` reads as left out.
fn check_type(name: Name, arguments: &Value) {
    fn reads<T: DeserializeOwned>(arguments: &Value) -> bool {
        let reads = typed::<T>(arguments.clone()).is_ok();
        assert_eq!(
            reads,
            typed::<T>(without_nulls(arguments)).is_ok(),
            "null is not left out"
        );
        reads
    }
    match name {
        Name::DetectLogin | Name::GetLoginFields => assert!(reads::<TabChoice>(arguments)),
        Name::FillLogin => assert!(reads::<FillLogin>(arguments)),
        Name::StoreVaultCredential => assert!(reads::<StoreVaultCredential>(arguments)),
        Name::StoreCardData => assert!(reads::<StoreCardData>(arguments)),
        Name::DetectCheckout => assert!(reads::<CheckoutCall>(arguments)),
        // Its type knows the roles, and its schema does not.
        Name::FillAddress => drop(reads::<AddressCall>(arguments)),
        _ => {}
    }
}

/// The part of JSON Schema that the tools use.
fn fits(schema: &Value, value: &Value) -> bool {
    let within = |size: usize, limit| schema[limit].as_u64().is_none_or(|it| size as u64 <= it);
    match (schema["type"].as_str(), value) {
        (Some("string"), Value::String(text)) => {
            within(text.chars().count(), "maxLength")
                && schema["enum"]
                    .as_array()
                    .is_none_or(|choices| choices.contains(value))
        }
        (Some("integer"), _) => value
            .as_u64()
            .is_some_and(|it| within(it as usize, "maximum")),
        (Some("boolean"), Value::Bool(_)) => true,
        (Some("array"), Value::Array(items)) => {
            within(items.len(), "maxItems") && items.iter().all(|it| fits(&schema["items"], it))
        }
        (Some("object"), Value::Object(members)) => {
            let mut required = schema["required"].as_array().into_iter().flatten();
            required.all(|name| name.as_str().is_some_and(|name| !value[name].is_null()))
                && members.iter().all(|(name, member)| {
                    let known = schema["properties"].get(name);
                    known.is_some_and(|schema| member.is_null() || fits(schema, member))
                })
        }
        _ => false,
    }
}

/// Arguments of the same shape, which fit or fail in the same places.
fn with_other_values(value: &Value, schema: &Value) -> Value {
    match value {
        Value::Array(items) => items
            .iter()
            .map(|item| with_other_values(item, &schema["items"]))
            .collect(),
        Value::Object(members) => members
            .iter()
            .map(|(name, it)| (name, with_other_values(it, &schema["properties"][name])))
            .collect(),
        Value::String(_) if schema["enum"].is_array() && fits(schema, value) => value.clone(),
        Value::Number(_) if fits(schema, value) => 7.into(),
        Value::String(text) => "#".repeat(text.chars().count()).into(),
        Value::Number(_) => (-7).into(),
        Value::Bool(truth) => (!truth).into(),
        Value::Null => Value::Null,
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        Value::Object(members) => {
            let given = members.iter().filter(|(_, member)| !member.is_null());
            given
                .map(|(name, member)| (name, without_nulls(member)))
                .collect()
        }
        _ => value.clone(),
    }
}
