//! Bitwarden's JSON, which is also what Blindfill exports.

mod protection;
mod writing;

use extension_core::uri::Strategy;
use serde_json::Value;

pub(super) use self::protection::unprotect;
pub use self::protection::{open_own, protect};
pub use self::writing::{address_item, card_item, document, login_item};
use super::fields::{Fields, Slot};
use super::row::{ARCHIVED, NOTE, OTHER, Row, TRASH};
use super::uris::{Matching, Source};
use super::{Found, code, each, text};

const LOGIN: u64 = 1;
const SECURE_NOTE: u64 = 2;
const CARD: u64 = 3;
const IDENTITY: u64 = 4;

const EXACT: u64 = 3;
const MATCHES: [(u64, Strategy); 5] = [
    (0, Strategy::Domain),
    (1, Strategy::Host),
    (2, Strategy::StartsWith),
    (4, Strategy::Regex),
    (5, Strategy::Never),
];

/// The custom fields that hold what Bitwarden has no place for.
const EMAIL: &str = "email";
const FULL_NAME: &str = "full name";

pub(super) fn read(json: &Value) -> Found {
    Found::new("Bitwarden JSON", each(&json["items"]).map(row).collect())
}

fn row(item: &Value) -> Row {
    let name = text(&item["name"]);
    let fields = |part: &str, own_field: Option<&str>| {
        let mut fields = Fields::of(&item[part]);
        fields.set(Slot::Notes, text(&item["notes"]));
        for field in each(&item["fields"]) {
            match own_field.filter(|own| field["name"] == *own && field["type"] == 0) {
                Some(own) => fields.add_json(own, &field["value"]),
                None => fields.set(Slot::Custom, text(&field["value"])),
            }
        }
        fields
    };
    let row = match code(&item["type"]) {
        Some(LOGIN) => {
            let sources: Vec<_> = each(&item["login"]["uris"]).map(source).collect();
            Row::login(name, &fields("login", Some(EMAIL)), &sources)
                .without(
                    "password history",
                    each(&item["passwordHistory"]).count() > 0,
                )
                .without(
                    "passkeys",
                    each(&item["login"]["fido2Credentials"]).count() > 0,
                )
        }
        Some(CARD) => Row::card(name, &fields("card", None)),
        Some(IDENTITY) => Row::address(name, &fields("identity", Some(FULL_NAME))),
        Some(SECURE_NOTE) => Row::skipped(name, NOTE),
        _ => Row::skipped(name, OTHER),
    };
    row.skipped_if(item["archivedDate"].is_string(), ARCHIVED)
        .skipped_if(item["deletedDate"].is_string(), TRASH)
}

fn source(uri: &Value) -> Source {
    let given = code(&uri["match"]);
    let known = MATCHES.iter().find(|(known, _)| given == Some(*known));
    let matching = match known {
        Some((_, strategy)) => Matching::Like(*strategy),
        None if uri["match"].is_null() => Matching::Like(Strategy::Domain),
        None if given == Some(EXACT) => Matching::Exact,
        None => Matching::Like(Strategy::Never),
    };
    Source::new(text(&uri["uri"]), matching)
}
