//! One entry of a file, in the vault's own terms.

use extension_core::redact;
use extension_core::secret::Secret;
use extension_core::uri::UriText;
use serde::{Deserialize, Serialize};
use vault::totp::Seed;
use vault::{CardText, LoginChanges, Part, Profile};

use super::fields::{ADDRESS, Fields, Slot};
use super::uris::{self, Source};

const MAX_NAME: usize = 200;

pub(super) const NOTE: &str = "It is a note, and Blindfill keeps no notes.";
pub(super) const TRASH: &str = "It is in the trash.";
pub(super) const ARCHIVED: &str = "It is archived.";
pub(super) const OTHER: &str = "It is not a login, a card or an address.";

#[derive(Debug, Serialize, Deserialize)]
pub struct Row {
    /// Safe to print.
    pub name: String,
    pub item: Item,
    /// What of an item was left out, or needs a look. None of it quotes the file.
    pub remarks: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Item {
    Login(LoginChanges),
    Card(CardText),
    Address(Profile),
    /// With the reason.
    Skipped(String),
}

impl Row {
    pub(super) fn skipped(name: &str, reason: &str) -> Self {
        Self::new(name, Item::Skipped(reason.to_owned()))
    }

    pub(super) fn login(name: &str, fields: &Fields, sources: &[Source]) -> Self {
        let mut remarks = Vec::new();
        let uris = uris::convert(sources, &mut remarks);
        let [username, email] = [Slot::Username, Slot::Email].map(|slot| {
            let account = fields.get(slot).trim_matches(['\r', '\n']);
            (!account.is_empty()).then(|| account.to_owned())
        });
        let password = fields.secret(Slot::Password);
        let totp = fields
            .secret(Slot::Totp)
            .filter(|seed| !seed.expose().trim().is_empty());
        // Some people put the password in the title, and names are shown to agents.
        let is_telling = password
            .as_ref()
            .is_some_and(|password| tells(name, password));
        let name = if is_telling { "" } else { name };

        if uris.is_empty() && sources.iter().any(Source::is_app_link) {
            return Self::skipped(name, "It is for an app, and has no web address.");
        }
        if uris.is_empty()
            && username.is_none()
            && email.is_none()
            && password.is_none()
            && totp.is_none()
        {
            let has_notes = !fields.get(Slot::Notes).is_empty();
            return Self::skipped(name, if has_notes { NOTE } else { "It is empty." });
        }
        let has_totp = totp.is_some();
        let totp = totp.filter(gives_codes);
        let mut row = Self::new(name, Item::Skipped(String::new()));
        if row.name.is_empty() {
            row.name = tidy(
                &uris
                    .first()
                    .and_then(host)
                    .unwrap_or("Imported login".to_owned()),
            );
        }
        row.remarks = remarks;
        row.remark(
            uris.is_empty(),
            "It has no web address, so it is filled nowhere until you add one.",
        );
        row.remark(is_telling, "Its name held its password, and was replaced.");
        row.remark(
            password.is_some() && username.is_none() && email.is_none(),
            "It has no username.",
        );
        row.remark(password.is_none(), "It has no password.");
        row.remark(
            password.as_ref().is_some_and(looks_converted),
            "Its password looks as if a spreadsheet has changed it. Check it.",
        );
        row.remark(
            has_totp && totp.is_none(),
            "Its one-time code seed is not standard TOTP, and was left out.",
        );
        let name = Some(row.name.clone());
        row.item = Item::Login(LoginChanges {
            name,
            uris: Some(uris),
            username,
            email,
            password,
            totp,
        });
        row.without_extras(fields)
    }

    pub(super) fn card(name: &str, fields: &Fields) -> Self {
        let (exp_month, exp_year) = expiry(fields);
        let number = fields.secret(Slot::CardNumber).unwrap_or_default();
        let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
        let name = if digits(name).len() >= 12 { "" } else { name };
        let card = CardText {
            label: Some(tidy(name)),
            name: Some(tidy(fields.get(Slot::Cardholder)).into()),
            number,
            exp_month,
            exp_year,
            cvc: fields.secret(Slot::Cvc),
        };
        Self::new(name, Item::Card(card)).without_extras(fields)
    }

    pub(super) fn address(name: &str, fields: &Fields) -> Self {
        let single = ADDRESS.iter().map(|&(part, names)| {
            (
                part,
                fields.named(names).next().unwrap_or_default().trim().into(),
            )
        });
        let mut profile: Profile = single.collect();
        let lines = |slot| {
            fields
                .all(slot)
                .flat_map(str::lines)
                .map(str::trim)
                .filter(|line| !line.is_empty())
        };
        let mut street = lines(Slot::Street);
        profile.insert(Part::Line1, street.next().unwrap_or_default().into());
        let rest: Vec<_> = street.chain(lines(Slot::MoreStreet)).collect();
        profile.insert(Part::Line2, rest.join(", ").into());
        let name = if tidy(name).is_empty() {
            "Imported address"
        } else {
            name
        };
        Self::new(name, Item::Address(profile)).without_extras(fields)
    }

    /// The row is read first all the same, so that its name is safe to print.
    #[must_use]
    pub(super) fn skipped_if(self, applies: bool, reason: &str) -> Self {
        if applies {
            Self::skipped(&self.name, reason)
        } else {
            self
        }
    }

    /// Says that an item's `what` is not kept, if it `has` any.
    #[must_use]
    pub(super) fn without(mut self, what: &str, has: bool) -> Self {
        self.remark(has, &format!("Left out: its {what}."));
        self
    }

    fn without_extras(self, fields: &Fields) -> Self {
        let has = |slot| !fields.get(slot).trim().is_empty();
        self.without("notes", has(Slot::Notes))
            .without("custom fields", has(Slot::Custom))
    }

    pub(super) fn remark(&mut self, applies: bool, remark: &str) {
        self.remarks.extend(applies.then(|| remark.to_owned()));
    }

    fn new(name: &str, item: Item) -> Self {
        Self {
            name: tidy(name),
            item,
            remarks: Vec::new(),
        }
    }
}

fn tidy(name: &str) -> String {
    redact::capped(name.trim(), MAX_NAME).trim().to_owned()
}

/// A short password, or one that is a plain word, turns up in names by chance.
fn tells(name: &str, password: &Secret) -> bool {
    let password = password.expose().trim();
    let by_chance_below = if password.chars().all(char::is_alphabetic) {
        12
    } else {
        6
    };
    if password.len() < by_chance_below {
        password == name.trim()
    } else {
        name.contains(password)
    }
}

fn host(uri: &UriText) -> Option<String> {
    let uri = extension_core::uri::Uri::try_from(uri.clone()).ok()?;
    Some(uri.address().site().to_string())
}

/// Steam's links parse as TOTP, and would give wrong codes.
fn gives_codes(seed: &Secret) -> bool {
    Seed::parse(seed).is_ok() && !seed.expose().to_lowercase().contains("encoder=steam")
}

/// What a spreadsheet makes of a password that begins with `=`, or is a long number.
fn looks_converted(password: &Secret) -> bool {
    let text = password.expose();
    ["#NAME?", "#VALUE!", "#ERROR!"].contains(&text)
        || (text.contains("E+") && text.replace(',', ".").parse::<f64>().is_ok())
}

/// The month and year, from their own fields or from one such as `2031-04`, `203104`, `04/31` or `April,2031`.
fn expiry(fields: &Fields) -> (String, String) {
    let joined = fields.get(Slot::Expiry).trim();
    let (month, year) = match joined.split_once(['-', '/', ',']) {
        Some((year, month)) if year.len() == 4 && year.starts_with("20") => (month, year),
        Some((month, year)) => (month, year),
        None => match joined.split_at_checked(4).filter(|_| joined.len() == 6) {
            Some((year, month)) if year.starts_with("20") => (month, year),
            Some(_) => joined.split_at_checked(2).unwrap_or_default(),
            None => (fields.get(Slot::ExpiryMonth), fields.get(Slot::ExpiryYear)),
        },
    };
    let named = jiff::fmt::strtime::parse("%B", month)
        .ok()
        .and_then(|parsed| parsed.month());
    (
        named.map_or_else(|| month.to_owned(), |number| number.to_string()),
        year.to_owned(),
    )
}
