//! A pin: the shape of a request in which a site takes a login's password or code.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use extension_core::redact::capped;
use extension_core::uri::PageUrl;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::field::SecretField;
use crate::names;
use crate::parts::{Part, Place};

/// What a pin holds in place of the login's own values.
pub(crate) const PASSWORD: &str = "[password]";
pub(crate) const CODE: &str = "[code]";
pub(crate) const ACCOUNT: &str = "[account]";

/// For one login on one site. Past it, the oldest is forgotten.
const MAX_PINS: usize = 24;
/// A longer value is kept as its start and a digest.
const MAX_VALUE_BYTES: usize = 300;
const MAX_SHOWN_CHARACTERS: usize = 80;

pub(crate) type Key = (Place, String);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pin {
    pub method: String,
    pub origin: String,
    pub password_field: Option<SecretField>,
    pub code_fields: Vec<String>,
    /// All but the incidental ones.
    pub(crate) parts: Vec<Part>,
    /// The parts that the site has been seen to make anew each time.
    pub(crate) varying: BTreeSet<Key>,
    /// The parts that the page copied from its address.
    pub(crate) copied: BTreeSet<Key>,
}

/// How a request differs from a pin under one name. A name may have several values, or none.
pub(crate) struct Change {
    pub key: Key,
    pub old: Vec<String>,
    pub new: Vec<String>,
}

impl Pin {
    pub fn url(&self) -> Option<PageUrl> {
        PageUrl::parse(&self.address())
    }

    /// The origin and the path, with `*` for a segment that is new each time.
    pub fn address(&self) -> String {
        let segments =
            self.parts_in(Place::Path)
                .map(|it| match self.varying.contains(&it.key()) {
                    true => "/*".to_owned(),
                    false => format!("/{}", it.value),
                });
        self.origin.clone() + &segments.collect::<String>()
    }

    pub fn is_basic(&self) -> bool {
        self.password_field == Some(SecretField::Basic)
    }

    /// Whether it has values that may turn out to be new each time.
    pub fn may_have_tokens(&self) -> bool {
        self.parts
            .iter()
            .any(|it| it.place != Place::Header && names::looks_random(&it.value))
    }

    /// Whether its path has an id that may yet turn out to be new each time.
    pub fn has_unsettled_id(&self) -> bool {
        self.parts_in(Place::Path)
            .any(|it| is_id(&it.value) && !self.varying.contains(&it.key()))
    }

    /// The values that must stay the same, in words.
    pub fn steady_values(&self) -> Vec<String> {
        let steady = self.parts.iter().filter(|it| {
            matches!(it.place, Place::Query | Place::Body)
                || it.place != Place::Path && names::is_recipient(&it.name)
        });
        steady
            .filter(|it| !self.varying.contains(&it.key()) && !is_placeholder(&it.value))
            .map(|it| Change::added(it).to_string())
            .collect()
    }

    /// Whether `request` is this request over again.
    pub fn fits(&self, request: &Self) -> bool {
        self.is_same_kind(request) && self.changes_in(request).is_empty()
    }

    /// Adds a request that is known to be the site's own. Where it differs from others only in
    /// values that look made for the occasion, those may vary from then on.
    pub fn learn(mut self, pins: &mut Vec<Self>) {
        if pins.iter().any(|pin| pin.fits(&self)) {
            return;
        }
        let mut seen: BTreeMap<Key, BTreeSet<Vec<String>>> = BTreeMap::new();
        let mut varying = BTreeSet::new();
        for pin in pins.iter().filter(|pin| pin.is_same_kind(&self)) {
            let changes = pin.changes_in(&self);
            let is_noise = |it: &Change| it.key.0 == Place::Cookie || it.samples_needed().is_some();
            if !changes.iter().all(is_noise) {
                continue;
            }
            varying.extend(pin.varying.iter().cloned());
            for change in changes {
                let Some(needed) = change.samples_needed() else {
                    continue;
                };
                let values = seen.entry(change.key.clone()).or_default();
                values.extend([change.old, change.new]);
                if values.len() >= needed {
                    varying.insert(change.key);
                }
            }
        }
        self.varying = varying;
        pins.retain(|pin| !self.fits(pin));
        pins.push(self);
        pins.drain(..pins.len().saturating_sub(MAX_PINS));
    }

    /// Whether both carry the same secrets, under the same names, to the same origin.
    pub(crate) fn is_same_kind(&self, other: &Self) -> bool {
        (
            &self.method,
            &self.origin,
            &self.password_field,
            &self.code_fields,
        ) == (
            &other.method,
            &other.origin,
            &other.password_field,
            &other.code_fields,
        )
    }

    /// Whether both ask the same address for the same thing. A front controller takes the name of
    /// a page in the path or in the query alike, and an id in the path is compared separately.
    pub(crate) fn has_same_address(&self, other: &Self) -> bool {
        self.origin == other.origin && self.address_words() == other.address_words()
    }

    pub(crate) fn changes_in(&self, request: &Self) -> Vec<Change> {
        let mut values: BTreeMap<Key, (Vec<String>, Vec<String>)> = BTreeMap::new();
        for part in &self.parts {
            values
                .entry(part.key())
                .or_default()
                .0
                .push(part.value.clone());
        }
        for part in &request.parts {
            values
                .entry(part.key())
                .or_default()
                .1
                .push(part.value.clone());
        }
        let changes = values
            .into_iter()
            .map(|(key, (old, new))| Change { key, old, new });
        let matters = |change: &Change| {
            let has_lost_cookie = change.key.0 == Place::Cookie && change.new.is_empty();
            let may_vary = self.varying.contains(&change.key) && change.is_one_token_for_another();
            change.old != change.new && !has_lost_cookie && !may_vary
        };
        changes.filter(matters).collect()
    }

    pub(crate) fn parts_in(&self, place: Place) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |it| it.place == place)
    }

    fn address_words(&self) -> Vec<String> {
        let path = self.parts_in(Place::Path).map(|it| match is_id(&it.value) {
            true => "*".to_owned(),
            false => it.value.replace("%3A", ":"),
        });
        let operations = self
            .parts_in(Place::Query)
            .filter(|it| names::is_operation(&it.name));
        let mut words: Vec<_> = path.chain(operations.map(|it| it.value.clone())).collect();
        // A page may name itself in both.
        words.dedup();
        words
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", capped(&self.address(), 300))?;
        match (&self.password_field, self.code_fields.first()) {
            (Some(field), _) => write!(formatter, " in {field}"),
            (None, Some(name)) if !name.is_empty() => write!(formatter, " in the field {name:.80}"),
            (None, _) => Ok(()),
        }
    }
}

impl Part {
    pub(crate) fn key(&self) -> Key {
        (self.place, self.name.clone())
    }

    /// As a pin keeps it.
    pub(crate) fn shortened(mut self) -> Self {
        if self.value.len() > MAX_VALUE_BYTES {
            let digest = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&self.value));
            self.value = format!("{:.200}{digest}", self.value);
        }
        self
    }
}

impl Change {
    pub fn added(part: &Part) -> Self {
        Self {
            key: part.key(),
            old: Vec::new(),
            new: vec![part.value.clone()],
        }
    }

    /// How many different values show that the site makes this one anew each time. `None` if no
    /// number does. What could name a tenant takes more, since a site may move to a new one.
    fn samples_needed(&self) -> Option<usize> {
        let ([old], [new]) = (&self.old[..], &self.new[..]) else {
            return None;
        };
        let both = |test: fn(&str) -> bool| test(old) && test(new);
        match self.key.0 {
            Place::Path => both(is_id).then_some(3),
            _ if names::is_recipient(&self.key.1) => both(names::looks_random).then_some(3),
            _ if names::is_operation(&self.key.1) => None,
            _ if both(names::looks_random) => Some(2),
            _ => both(|it| it.parse::<f64>().is_ok()).then_some(3),
        }
    }

    fn is_one_token_for_another(&self) -> bool {
        match (self.key.0, &self.new[..]) {
            (Place::Path, [new]) => is_id(new),
            (_, [new]) => !names::looks_like_a_host(new) && !is_placeholder(new),
            _ => false,
        }
    }
}

/// The holder of an approval link reads this, so it leaves out what a driver is not shown.
impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (place, name) = (self.key.0, capped(&self.key.1, MAX_SHOWN_CHARACTERS));
        match place {
            Place::Path => write!(formatter, "a part of the address"),
            Place::Query => write!(formatter, "the parameter {name}"),
            Place::Body if name.is_empty() => write!(formatter, "the body"),
            Place::Body => write!(formatter, "the field {name}"),
            Place::Header => write!(formatter, "the header {name}"),
            Place::Cookie => write!(formatter, "the cookie {name}"),
        }?;
        let shown = |values: &[String]| capped(&values.join(", "), MAX_SHOWN_CHARACTERS);
        let is_private = place == Place::Cookie || name.ends_with("authorization");
        match (&self.old[..], &self.new[..]) {
            (_, []) => write!(formatter, " is missing"),
            ([], _) if is_private => write!(formatter, " is set"),
            _ if is_private => write!(formatter, " has changed"),
            ([], new) => write!(formatter, " is {:?}", shown(new)),
            (old, new) => write!(formatter, " is {:?}, and was {:?}", shown(new), shown(old)),
        }
    }
}

pub(crate) fn is_placeholder(value: &str) -> bool {
    [PASSWORD, CODE, ACCOUNT].contains(&value)
}

/// A path segment that is an id, and no way out of the path.
pub fn is_id(segment: &str) -> bool {
    let is_plain = segment
        .bytes()
        .all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
    let count = |is_kind: fn(&u8) -> bool| segment.bytes().filter(is_kind).count();
    is_plain
        && segment.len() >= 12
        && (count(u8::is_ascii_digit) >= 2 || count(u8::is_ascii_uppercase) >= 5)
}
