//! KeePass's kdbx 3 and 4.

mod apart;

use std::collections::HashMap;

use extension_core::error::{Error, Result};
use extension_core::uri::Strategy;
use keepass::db::{CustomDataItem, CustomDataValue, Entry, fields as standard};
use keepass::error::DatabaseOpenError;
use keepass::{Database, DatabaseKey};
use url::form_urlencoded;

pub(super) use self::apart::read_apart;
pub use self::apart::{COMMAND, serve_parent};
use super::fields::{Fields, Slot};
use super::row::{Row, TRASH};
use super::uris::{Matching, Source};
use super::{Found, ImportFile, decode, needs_password, unusable};

const MORE_URLS: &str = "KP2A_URL";
const PLACEHOLDERS: [&str; 6] = [
    "{TITLE}",
    "{USERNAME}",
    "{PASSWORD}",
    "{URL",
    "{NOTES}",
    "{S:",
];
const REFERENCE: &str = "{REF:";

/// Entries by their id in upper-case hexadecimal, as references name them.
type Entries<'a> = HashMap<String, &'a Entry>;

pub(super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x03, 0xd9, 0xa2, 0x9a])
}

fn read(file: &ImportFile) -> Result<Found> {
    let database = open(file)?;
    let all: Vec<_> = database.iter_all_entries().collect();
    let by_id = all
        .iter()
        .map(|entry| (format!("{:X}", entry.id().uuid().simple()), &**entry));
    let entries: Entries = by_id.collect();

    let bin = database.recycle_bin().map(|bin| bin.id());
    let mut rows = Vec::new();
    let mut waiting = vec![(database.root().id(), false, false)];
    while let Some((id, is_below_bin, is_below_hidden)) = waiting.pop() {
        let Some(group) = database.group(id) else {
            continue;
        };
        let is_trash = is_below_bin || bin == Some(id);
        let is_hidden = hides(&group.custom_data).unwrap_or(is_below_hidden);
        for entry in group.entries() {
            let row = row(
                &entry,
                &entries,
                is_hidden || hides(&entry.custom_data) == Some(true),
            );
            rows.push(
                row.without("attachments", entry.attachments().count() > 0)
                    .skipped_if(is_trash, TRASH),
            );
        }
        let below: Vec<_> = group.group_ids().collect();
        waiting.extend(below.into_iter().rev().map(|id| (id, is_trash, is_hidden)));
    }
    Ok(Found::new("KeePass", rows))
}

fn open(file: &ImportFile) -> Result<Database> {
    let password = file
        .password
        .as_ref()
        .map(|password| password.expose())
        .unwrap_or_default();
    let mut key = DatabaseKey::new();
    if !password.is_empty() || file.key_file.is_none() {
        key = key.with_password(password);
    }
    if let Some(key_file) = &file.key_file {
        key = key
            .with_keyfile(&mut decode(key_file)?.as_slice())
            .map_err(|_| damaged())?;
    }
    // The library's messages may quote the file.
    Database::parse(&decode(&file.contents)?, key).map_err(|cause| match cause {
        // The key file was tried alone.
        DatabaseOpenError::Key(_) | DatabaseOpenError::Cryptography(_) if file.password.is_none() => needs_password(),
        DatabaseOpenError::Key(_) => {
            unusable("The file's password or key file is wrong. Nothing was imported; try again.")
        }
        DatabaseOpenError::Cryptography(_) => unusable(
            "The file's password or key file is wrong, or the file is cut off. Nothing was imported.",
        ),
        _ => damaged(),
    })
}

fn row(entry: &Entry, entries: &Entries, is_hidden: bool) -> Row {
    let name = entry.get_title().unwrap_or_default();
    let mut fields = Fields::default();
    for (slot, field) in [
        (Slot::Username, standard::USERNAME),
        (Slot::Password, standard::PASSWORD),
    ] {
        match resolved(entry.get(field).unwrap_or_default(), entries) {
            Some(value) => fields.set(slot, value),
            None => {
                return Row::skipped(
                    name,
                    "It refers to another entry in a way that cannot be followed.",
                );
            }
        }
    }
    fields.set(Slot::Notes, entry.get(standard::NOTES).unwrap_or_default());
    fields.set(Slot::Totp, &totp(entry).unwrap_or_default());

    let mut others: Vec<_> = entry.fields.keys().map(String::as_str).collect();
    others.retain(|name| !standard::KNOWN_FIELDS.contains(name));
    others.sort_unstable();
    let matching = if is_hidden {
        Matching::Like(Strategy::Never)
    } else {
        Matching::Usual
    };
    let more_urls = others
        .iter()
        .copied()
        .filter(|name| name.starts_with(MORE_URLS));
    let urls = [standard::URL]
        .into_iter()
        .chain(more_urls)
        .filter_map(|name| entry.get(name));
    let sources: Vec<_> = urls.map(|url| Source::new(url, matching)).collect();

    let is_read = |name: &&str| {
        [MORE_URLS, "otp", "TOTP ", "TimeOtp-"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    let has_history = entry
        .history
        .as_ref()
        .is_some_and(|history| !history.get_entries().is_empty());
    let has_placeholder = |slot| {
        PLACEHOLDERS
            .iter()
            .any(|it| fields.get(slot).to_uppercase().contains(it))
    };
    let mut row = Row::login(name, &fields, &sources);
    row.remark(
        has_placeholder(Slot::Username) || has_placeholder(Slot::Password),
        "Its username or password holds a placeholder, which was not filled in. Check it.",
    );
    row.without("custom fields", !others.iter().all(is_read))
        .without("history", has_history)
}

/// A clone's fields name the original's, as `{REF:P@I:id}`.
fn resolved<'a>(value: &'a str, entries: &Entries<'a>) -> Option<&'a str> {
    if !value.contains(REFERENCE) {
        return Some(value);
    }
    let (field, id) = value
        .strip_prefix(REFERENCE)?
        .strip_suffix('}')?
        .split_once("@I:")?;
    let original = entries.get(&id.to_uppercase())?;
    let value = match field {
        "U" => original.get_username(),
        "P" => original.get_password(),
        _ => None,
    };
    value.filter(|value| !value.contains(REFERENCE))
}

/// Whether KeePassXC keeps a group or an entry out of forms, if its own settings say.
fn hides(settings: &HashMap<String, CustomDataItem>) -> Option<bool> {
    let is_on = |name: &str| match settings.get(name)?.value.as_ref()? {
        CustomDataValue::String(text) => Some(text == "true"),
        // The library takes `true` for base64.
        CustomDataValue::Binary(bytes) => Some(super::encode(bytes).expose() == "true"),
    };
    is_on("BrowserHideEntry").max(is_on("BrowserOnlyHttpAuth").filter(|is_on| *is_on))
}

/// KeePass, KeePassXC and two plug-ins each store a seed their own way.
fn totp(entry: &Entry) -> Option<String> {
    let link = |settings: [Option<&str>; 4]| {
        let named = ["secret", "period", "digits", "algorithm"]
            .into_iter()
            .zip(settings);
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(named.filter_map(|(name, value)| Some((name, value?))));
        Some(format!("otpauth://totp/login?{}", query.finish()))
    };
    if let Some(otp) = entry.get(standard::OTP) {
        let pairs: HashMap<_, _> = form_urlencoded::parse(otp.as_bytes()).collect();
        let setting = |name: &str| pairs.get(name).map(|value| &**value);
        if setting("key").is_none()
            || setting("type").is_some_and(|kind| !kind.eq_ignore_ascii_case("totp"))
        {
            return Some(otp.to_owned());
        }
        return link(["key", "step", "size", "otpHashMode"].map(setting));
    }
    if let Some(seed) = entry.get("TOTP Seed") {
        let mut settings = entry
            .get("TOTP Settings")
            .into_iter()
            .flat_map(|text| text.split(';'));
        return link([Some(seed), settings.next(), settings.next(), None]);
    }
    // A seed in another encoding gives a link without one, which is reported.
    entry
        .fields
        .keys()
        .find(|name| name.starts_with("TimeOtp-Secret"))?;
    let [seed, period, digits, algorithm] = ["Secret-Base32", "Period", "Length", "Algorithm"]
        .map(|name| entry.get(&format!("TimeOtp-{name}")));
    link([
        seed,
        period,
        digits,
        algorithm.map(|name| name.trim_start_matches("HMAC-")),
    ])
}

fn damaged() -> Error {
    unusable("The KeePass file is cut off or damaged. Open it in KeePass and save it again.")
}
