//! The `export.data` inside 1Password's 1pux.

use extension_core::uri::Strategy;
use serde_json::Value;

use super::fields::{Fields, Slot};
use super::row::{ARCHIVED, NOTE, OTHER, Row, TRASH};
use super::uris::{Matching, Source};
use super::{Found, each, text};

pub fn read(json: &Value) -> Found {
    let vaults = each(&json["accounts"]).flat_map(|account| each(&account["vaults"]));
    let items = vaults.flat_map(|vault| each(&vault["items"]));
    // Early versions wrap each item once more.
    let rows = items.map(|item| row(item.get("item").unwrap_or(item)));
    Found::new("1Password", rows.collect())
}

fn row(item: &Value) -> Row {
    let (name, details) = (text(&item["overview"]["title"]), &item["details"]);
    let row = match text(&item["categoryUuid"]) {
        "001" | "005" => login(name, item),
        "002" => Row::card(name, &section_fields(details)),
        "004" => Row::address(name, &section_fields(details)),
        "003" => Row::skipped(name, NOTE),
        _ => Row::skipped(name, OTHER),
    };
    let state = text(&item["state"]);
    row.skipped_if(
        !["", "active"].contains(&state) || item["trashed"] == true,
        TRASH,
    )
    .skipped_if(state == "archived", ARCHIVED)
}

fn login(name: &str, item: &Value) -> Row {
    let (overview, details) = (&item["overview"], &item["details"]);
    let mut fields = Fields::of(details);
    for field in each(&details["loginFields"]) {
        fields.add_json(text(&field["designation"]), &field["value"]);
    }
    let seeds = sections(details).filter_map(|field| field["value"]["totp"].as_str());
    let seed = seeds.into_iter().find(|seed| !seed.is_empty());
    fields.set(Slot::Totp, seed.unwrap_or_default());

    let listed = each(&overview["urls"]).map(|url| {
        let matching = match text(&url["mode"]) {
            "" | "default" => Matching::Usual,
            "host" | "exact" => Matching::Like(Strategy::Host),
            _ => Matching::Like(Strategy::Never),
        };
        Source::new(text(&url["url"]), matching)
    });
    let mut sources: Vec<_> = listed.collect();
    if sources.is_empty() {
        sources.push(Source::new(text(&overview["url"]), Matching::Usual));
    }
    let is_extra =
        |field: &Value| text(&field["designation"]).is_empty() && !text(&field["value"]).is_empty();
    Row::login(name, &fields, &sources)
        .without(
            "custom fields",
            sections(details).count() > usize::from(seed.is_some()),
        )
        .without(
            "other form fields",
            each(&details["loginFields"]).any(is_extra),
        )
        .without(
            "password history",
            each(&details["passwordHistory"]).count() > 0,
        )
}

fn sections(details: &Value) -> impl Iterator<Item = &Value> {
    each(&details["sections"]).flat_map(|section| each(&section["fields"]))
}

/// Each value is wrapped in an object that names its type. An address or an email has members.
fn section_fields(details: &Value) -> Fields {
    let mut fields = Fields::of(details);
    for field in sections(details) {
        for value in field["value"]
            .as_object()
            .into_iter()
            .flat_map(|typed| typed.values())
        {
            fields.add_json(text(&field["id"]), value);
            fields.add_members(value);
        }
    }
    fields
}
