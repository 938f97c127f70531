//! The JSON Schema of each result. `tests/openapi.test.mjs` holds real replies against these.

use serde_json::{Map, Value, json};
use ts_rs::TS;

use super::words;
use crate::checkout::PaymentOutcome;
use crate::field::{FormKind, Role, Section};
use crate::outcome::Outcome;
use crate::page::Step;
use crate::plan::Reason;
use crate::tools::Name;

/// A name that ends in `?` may be absent.
pub type Member = (&'static str, Value);

pub fn of(tool: Name) -> Vec<Member> {
    match tool {
        Name::DetectLogin => listing([
            ("site", text()),
            ("step", or_null(choice::<Step>())),
            ("challenge", flag()),
            ("logins", list(shared("Login"))),
        ]),
        Name::GetLoginFields => listing([]),
        Name::FillLogin => {
            let more = ["requestId?", "approvalUrl?", "editUrl?"].map(|name| (name, text()));
            fill(choice::<Outcome>(), more)
        }
        Name::StoreVaultCredential => vec![("stored", flag()), ("expiresInSeconds", count())],
        Name::DetectCheckout => {
            let total = object([
                ("amount?", text()),
                ("currency?", text()),
                ("shown", text()),
            ]);
            listing([
                ("merchant", text()),
                ("processor", or_null(text())),
                ("total", or_null(total)),
                ("obstacle", or_null(shared("Error"))),
                ("cards", list(shared("Card"))),
            ])
        }
        Name::FillCard | Name::PayCheckout => {
            fill(choice::<PaymentOutcome>(), [("repeated?", flag())])
        }
        Name::StoreCardData => vec![
            ("cardToken", text()),
            ("brand", text()),
            ("lastFour", text()),
            ("expiresInSeconds", count()),
        ],
        Name::GetAddressFields => listing([("addresses", list(shared("Address")))]),
        Name::FillAddress | Name::FillVerifiedAddress => fill(one_of(["filled", "failed"]), []),
        Name::VaultList => vec![
            ("logins", list(shared("Login"))),
            ("total", count()),
            ("nextOffset?", count()),
            ("cards?", list(shared("Card"))),
            ("addresses?", list(shared("Address"))),
        ],
        Name::RequestConfirmation | Name::VaultRequest | Name::VaultStatus => vec![
            (
                "status",
                one_of(["pending", "approved", "denied", "expired"]),
            ),
            ("next", text()),
            ("requestId?", text()),
            ("approvalUrl?", text()),
            ("scope?", text()),
            ("taskId?", text()),
        ],
    }
}

/// The schemas that several results refer to.
pub fn components() -> Value {
    let field = object([
        ("role", shared("Role")),
        ("section?", choice::<Section>()),
        ("frameId", count()),
        ("index", count()),
        ("label", text()),
        ("visible", flag()),
        ("currentValue", text()),
    ]);
    let mut error = object([
        ("code", choice::<crate::error::Code>()),
        ("message", text()),
    ]);
    error["description"] = "The message says what to do next. Some codes add members.".into();
    error["additionalProperties"] = true.into();
    json!({
        "Role": choice::<Role>(),
        "Form": object([("kind", choice::<FormKind>()), ("url", text()), ("fields", list(field))]),
        "Failure": object([("role", shared("Role")), ("reason", choice::<Reason>())]),
        "Login": object([
            ("credentialId", text()),
            ("reference", text()),
            ("name", text()),
            ("sites", list(text())),
            ("hint", or_null(text())),
        ]),
        "Card": object(["cardId", "label", "brand", "lastFour"].map(|name| (name, text()))),
        "Address": object([("addressId", text()), ("name", text()), ("verified", flag())]),
        "Error": error,
    })
}

fn listing(own: impl IntoIterator<Item = Member>) -> Vec<Member> {
    let tab = [("tabId", count()), ("url", text())];
    let page = [("forms", list(shared("Form"))), ("untrusted", text())];
    tab.into_iter().chain(own).chain(page).collect()
}

fn fill(outcome: Value, own: impl IntoIterator<Item = Member>) -> Vec<Member> {
    let common = [
        ("outcome", outcome),
        ("filledFields", list(shared("Role"))),
        ("failedFields", list(shared("Failure"))),
        ("next?", text()),
    ];
    common.into_iter().chain(own).collect()
}

pub fn object(members: impl IntoIterator<Item = Member>) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (name, schema) in members {
        properties.insert(name.trim_end_matches('?').to_owned(), schema);
        required.extend((!name.ends_with('?')).then_some(name));
    }
    json!({ "type": "object", "properties": properties, "required": required })
}

pub fn shared(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

pub fn list(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

pub fn or_null(schema: Value) -> Value {
    json!({ "anyOf": [schema, { "type": "null" }] })
}

pub fn one_of(words: impl serde::Serialize) -> Value {
    json!({ "type": "string", "enum": words })
}

fn choice<T: TS>() -> Value {
    one_of(words::<T>())
}

pub fn text() -> Value {
    json!({ "type": "string" })
}

pub fn count() -> Value {
    json!({ "type": "integer", "minimum": 0 })
}

fn flag() -> Value {
    json!({ "type": "boolean" })
}
