//! The values that say whose account is paid, and whether the shop's server sent them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::members::Member;
use super::order::OrderDetail;
use super::served::{ResponseKind, ServedCheckout, Source};
use super::text::{has_token, is_listed, pattern, words};

const SELLER_WORDS: &str = "beneficiary merchant payee seller submerchant tenant vendor";
/// These name a seller only before a word such as `id`, or as a header.
const WEAK_SELLER_WORDS: &str = "account business shop site store";
pub const ID_WORDS: &str = "account code email id identifier no number ref slug uuid";
const KEY_WORDS: &str = "apikey authorization key secret";
/// A page makes these up, or gets them from another party, and they say nothing of the seller.
const OTHER_KEYS: &str = "cache captcha form idempotency idempotent recaptcha request";

/// Processors' keys and account ids. The first group is the kind.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:(pk_live_|pk_|acct_)\w*[A-Za-z0-9]|(live_|test_)[A-Z0-9]{32}|(sandbox_|production_)[a-z0-9]{8}_[a-z0-9]+)\b",
    )
});

#[derive(Clone, Copy, PartialEq)]
pub enum Identity {
    /// A seller's id, of which a checkout has one.
    Seller,
    /// A key or a secret, of which it may have several.
    Key,
}

impl Identity {
    pub fn of(name: &str, value: &str) -> Option<Self> {
        if value.is_empty() || is_listed(value, "null true false on {} []") {
            return None;
        }
        Self::named(name).or(key_kind(value).map(|_| Self::Key))
    }

    pub fn named(name: &str) -> Option<Self> {
        let all = words(name);
        let all: Vec<_> = all.iter().map(String::as_str).collect();
        let ids = all
            .iter()
            .rev()
            .take_while(|it| is_listed(it, ID_WORDS))
            .count();
        let is_seller = |word: &str| is_listed(word.trim_end_matches("id"), SELLER_WORDS);
        let subject = all[..all.len() - ids].last().copied().unwrap_or_default();
        match all[..] {
            _ if is_seller(subject) => Some(Self::Seller),
            ["account"] | ["x" | "stripe", .., "account"] | [.., "behalf", "of"] => {
                Some(Self::Seller)
            }
            [.., word, "id"] if is_listed(word, WEAK_SELLER_WORDS) => Some(Self::Seller),
            [.., word, "key"] if is_listed(word, OTHER_KEYS) => None,
            [.., "authorization", "fingerprint"] | [.., "client", "id" | "token"] => {
                Some(Self::Key)
            }
            [.., word] if is_listed(word, KEY_WORDS) => Some(Self::Key),
            _ => None,
        }
    }
}

/// Whether a name says outright that it is a seller's, as `store_id` does not.
pub fn is_plainly_seller(name: &str) -> bool {
    words(name)
        .iter()
        .any(|it| is_listed(it.trim_end_matches("id"), SELLER_WORDS))
}

/// Whether the path segment after this one names a seller, as in `/merchants/7/charges`.
pub fn leads_to_seller(segment: &str) -> bool {
    let noun = segment.strip_suffix('s').unwrap_or_default();
    is_listed(noun, SELLER_WORDS) || is_listed(noun, WEAK_SELLER_WORDS)
}

/// Whether a path segment is an id, and not a word, a version or a file.
pub fn is_id_like(segment: &str) -> bool {
    let has_digit = segment.contains(|it: char| it.is_ascii_digit());
    let is_number = has_digit && segment.bytes().all(|it| it.is_ascii_digit());
    let is_prefixed = ["cs_", "pi_", "plink_", "seti_"]
        .iter()
        .any(|it| segment.starts_with(it));
    let is_random = segment.len() >= 6 && has_digit && !segment.contains('.');
    is_number || is_prefixed || is_random || key_kind(segment).is_some()
}

impl ServedCheckout {
    /// Whether the server sent this value of its own accord, and no other in its place.
    ///
    /// A driver can have the page fetch another seller's details from the same server, so where
    /// there are two, neither is trusted.
    pub(super) fn traces_identity(&self, identity: Identity, name: &str, value: &str) -> bool {
        let is_its_own = |it: &Source| {
            !it.was_sent(value)
                && !it.was_in_path(value)
                && !it.was_in_cookies(value)
                && !self.was_sent_before(it, value)
        };
        let gives_it = |source: &Source| {
            let mut members = source.members.iter();
            has_token(&source.keys, value)
                || members.any(|it| it.name == name && it.value == value)
                || key_kind(value).is_none() && source.code.contains(&format!("{name}s/{value}/"))
        };
        // A withheld response may have had the real one, which leaves only the page to trust.
        let mut trusted = self
            .seller_sources()
            .filter(|it| !self.is_incomplete || it.is_page());
        let is_sent = trusted.any(|it| gives_it(it) && is_its_own(it));
        let mut rivals = key_kind(value)
            .map(|it| self.keys_of_kind(it))
            .unwrap_or_default();
        if identity == Identity::Seller {
            rivals.extend(self.values_named(name));
        } else if name.to_lowercase().contains("authorization") {
            rivals.extend(self.values_named("authorization fingerprint"));
        }
        is_sent && rivals.iter().all(|it| it == value)
    }

    /// Whether an id in a path, such as an order's, is the one that this checkout is about.
    pub(super) fn traces_id(&self, id: &str) -> bool {
        let has_id = |source: &Source| source.url.path().split('/').any(|it| it == id);
        let has_any_id = |source: &&Source| source.url.path().split('/').any(is_id_like);
        // The total is that of the order whose address it came from.
        let mut priced: Vec<_> = self.sources.iter().filter(|it| it.has_total()).collect();
        if priced.is_empty() || self.shop.is_shared {
            priced = self
                .sources
                .iter()
                .filter(|it| it.kind == ResponseKind::Page)
                .collect();
        }
        priced.retain(has_any_id);
        if priced.iter().any(|it| has_id(it)) {
            return priced.into_iter().all(has_id);
        }
        if self.priced_by_query(id) {
            return true;
        }
        // A short number is in any script by chance, so it must be given as an id or in a path.
        let given = pattern(&format!(
            r#"(?i:id["']?\s*[:=]\s*["']?|/){}\b"#,
            escaped(id)
        ));
        let is_order_id =
            |it: &Member| it.value == id && OrderDetail::named(&it.name) == Some(OrderDetail::Id);
        self.seller_sources().any(|it| {
            let mut members = it
                .members
                .iter()
                .filter(|it| has_token(&it.value, id))
                .peekable();
            // The totals in a list are not read, so an order that is only listed has no known price.
            let is_only_listed = members.peek().is_some() && members.all(|it| it.is_in_list);
            let is_given = (id.len() >= 6
                || given.is_match(it.code.as_bytes())
                || it.members.iter().any(is_order_id))
                && !is_only_listed;
            is_given
                && has_token(&it.code, id)
                && !it.was_sent(id)
                && !it.was_in_path(id)
                && !self.was_sent_before(it, id)
        })
    }

    /// Whether every total came from an address whose query names this order and no other.
    fn priced_by_query(&self, id: &str) -> bool {
        let names_it = |source: &Source| {
            let pairs = source.url.query_pairs();
            let mut ids = pairs
                .filter(|(name, _)| OrderDetail::named(name) == Some(OrderDetail::Id))
                .peekable();
            // The server may have ignored the query, unless it gives the id back.
            ids.peek().is_some() && ids.all(|(_, it)| it == id) && has_token(&source.code, id)
        };
        let mut priced = self.sources.iter().filter(|it| it.has_total()).peekable();
        priced.peek().is_some() && priced.all(names_it)
    }

    /// What tells this seller from others on the same host: its account or key if the server sent
    /// just one, or else the page's address.
    pub fn seller(&self) -> String {
        let traced = ["acct_", "pk_"].into_iter().find_map(|kind| {
            let key = self.keys_of_kind(kind).pop_first()?;
            self.traces_identity(Identity::Key, "", &key).then_some(key)
        });
        traced.unwrap_or_else(|| self.shop.page.as_str().to_owned())
    }

    fn seller_sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().filter(|it| !it.is_library)
    }

    fn keys_of_kind(&self, kind: &str) -> BTreeSet<String> {
        let found = self
            .seller_sources()
            .flat_map(|it| KEY.find_iter(it.code.as_bytes()));
        found
            .map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
            .filter(|it| it.starts_with(kind) && !is_listed(it, "pk_live pk_test"))
            .collect()
    }

    /// The values that are given under this name, however it is spelled and with or without `id`.
    fn values_named(&self, name: &str) -> BTreeSet<String> {
        let mut all = words(name);
        all.retain(|it| it != "x" && it != "id");
        let is_subject =
            |it: &String| is_listed(it, SELLER_WORDS) || is_listed(it, WEAK_SELLER_WORDS);
        let from = all.iter().position(is_subject).unwrap_or(0);
        let spelled: Vec<_> = all[from..].iter().take(4).map(|it| escaped(it)).collect();
        let given = pattern(&format!(
            r#"(?i)\b{}(?:[_-]?id)?["']?\s*[:=]\s*(?:["']([^"'\s]+)["']|([0-9]+)\b)"#,
            spelled.join("[_-]?")
        ));
        let found = self
            .seller_sources()
            .flat_map(|it| given.captures_iter(it.code.as_bytes()));
        found
            .filter_map(|it| it.get(1).or(it.get(2)))
            .map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
            .filter(|it| it != "null")
            .collect()
    }
}

fn key_kind(value: &str) -> Option<&str> {
    let found = KEY.captures(value.as_bytes())?;
    let kind = found.iter().skip(1).flatten().next()?;
    (found[0].len() == value.len()).then(|| &value[kind.range()])
}

/// A pattern for the start of this text. It is short, so that it always compiles.
fn escaped(text: &str) -> String {
    text.bytes()
        .take(100)
        .map(|byte| format!(r"\x{byte:02x}"))
        .collect()
}
