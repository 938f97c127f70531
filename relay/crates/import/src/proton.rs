//! Proton Pass's JSON.

use serde_json::Value;

use super::fields::{Fields, Slot};
use super::row::{NOTE, OTHER, Row, TRASH};
use super::uris::{Matching, Source};
use super::{Found, code, each, text};

const TRASHED: u64 = 2;

pub fn read(json: &Value) -> Found {
    let vaults = json["vaults"]
        .as_object()
        .into_iter()
        .flat_map(|vaults| vaults.values());
    let rows = vaults.flat_map(|vault| each(&vault["items"])).map(row);
    Found::new("Proton Pass", rows.collect())
}

fn row(item: &Value) -> Row {
    let data = &item["data"];
    let (name, content) = (text(&data["metadata"]["name"]), &data["content"]);
    let mut fields = Fields::of(content);
    fields.set(Slot::Notes, text(&data["metadata"]["note"]));
    let row = match text(&data["type"]) {
        "login" => {
            let urls = each(&content["urls"]).map(|url| Source::new(text(url), Matching::Usual));
            let has_more = each(&content["autofillUrls"]).count() > each(&content["urls"]).count();
            Row::login(name, &fields, &urls.collect::<Vec<_>>())
                .without("addresses with a match of their own", has_more)
                .without("passkeys", each(&content["passkeys"]).count() > 0)
        }
        "creditCard" => Row::card(name, &fields),
        "identity" => Row::address(name, &fields),
        "note" => Row::skipped(name, NOTE),
        _ => Row::skipped(name, OTHER),
    };
    row.without("custom fields", each(&data["extraFields"]).count() > 0)
        .skipped_if(code(&item["state"]) == Some(TRASHED), TRASH)
}
