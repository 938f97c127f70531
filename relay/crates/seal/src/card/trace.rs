//! Traces the address and the parts of a request to what the shop's server sent.

use std::collections::BTreeSet;

use extension_core::uri::PageUrl;
use url::Url;

use super::html::{FieldKind, Form};
use super::identity::{Identity, is_id_like, leads_to_seller};
use super::names::{is_action, is_payment_path};
use super::served::{ServedCheckout, Source};
use super::stop::{Untraced, shown};
use super::text::{contains_any, has_token, is_listed};
use crate::{Part, Place, Request};

/// Headers with which a server takes a request for one to another address.
pub const ROUTING_HEADERS: &str =
    "forwarded x-original- x-rewrite- method-override x-http-method x-host";

impl ServedCheckout {
    /// What is known to be untraced before the card is filled: the seller that the server's form
    /// names, the one in the address of each processor's frame, and a processor that the shop does
    /// not use.
    pub fn untraced_ahead(&self, frames: &[String]) -> Vec<Untraced> {
        let mut found = BTreeSet::new();
        let mut check = |url: &Url, parts: Vec<Part>| {
            let origin = url.origin().ascii_serialization();
            let untraced = parts.into_iter().filter(|it| !self.traces_part(it));
            found.extend(untraced.map(|it| Untraced::value(&origin, &it.name, &it.value)));
        };
        let query = |url: &Url| {
            let pairs = url.query_pairs();
            pairs
                .map(|(name, value)| Part::new(Place::Query, name, value))
                .collect()
        };
        let frames: Vec<_> = frames.iter().filter_map(|it| Url::parse(it).ok()).collect();
        let forms = self.card_forms();
        for frame in &frames {
            check(frame, query(frame));
        }
        for (_, Form { actions, fields }) in &forms {
            let hidden = fields.iter().filter(|it| it.kind == FieldKind::Hidden);
            check(&actions[0], query(&actions[0]));
            check(
                &actions[0],
                hidden
                    .map(|it| Part::new(Place::Body, &it.name, &it.value))
                    .collect(),
            );
        }
        let pages = frames.iter().filter_map(|it| PageUrl::parse(it.as_str()));
        let unused = pages.filter(|it| !self.uses_domain(it.realm()));
        found.extend(unused.map(|it| Untraced::address(&it.origin())));
        found.extend(frames.iter().flat_map(|it| self.untraced_path(it)));
        found.extend(
            forms
                .iter()
                .flat_map(|(_, it)| self.untraced_sellers_in_path(&it.actions[0])),
        );
        shown(&found)
    }

    pub(super) fn forms_sent_to(&self, url: &Url) -> Vec<&Form> {
        let mut forms = self.card_forms();
        forms.retain(|(source, form)| {
            let is_repeated = url.path() != source.url.path() && source.was_sent(url.path());
            !is_repeated && form.actions.iter().any(|it| is_same_address(it, url))
        });
        forms.into_iter().map(|(_, form)| form).collect()
    }

    /// Whether this is a path for payments that the shop's scripts have, whole or in pieces.
    pub(super) fn scripts_name(&self, url: &Url, parts: &[Part]) -> bool {
        let is_elsewhere = |form: &Form| {
            form.card_fields() < 2 && form.actions.iter().any(|it| it.path() == url.path())
        };
        let is_page = self
            .sources
            .first()
            .is_some_and(|it| it.url.path() == url.path());
        let is_for_payments =
            is_payment_path(url.path()) && (is_page || !self.forms().any(is_elsewhere));
        (is_for_payments || self.has_payment_action(url, parts)) && self.names_path(url)
    }

    /// Whether the address is one that serves many purposes, and each parameter that chooses among
    /// them has a value for payments that the shop names.
    fn has_payment_action(&self, url: &Url, parts: &[Part]) -> bool {
        let path = url.path();
        let is_parameter = |it: &&Part| matches!(it.place, Place::Query | Place::Body);
        let actions: Vec<_> = parts
            .iter()
            .filter(is_parameter)
            .filter(|it| is_action(&it.name))
            .collect();
        // Any other address would ignore the parameter, and do what it always does.
        let is_general = path == "/" || path.contains("ajax") || path.ends_with("/index.php");
        let is_for_payments = |Part { name, value, .. }: &&Part| {
            is_payment_path(value)
                && (is_general && self.names(value)
                    || self.names(&format!("{}?{name}={value}", &path[1..])))
        };
        !actions.is_empty() && path.starts_with('/') && actions.iter().all(is_for_payments)
    }

    /// Whether the shop's code has this address's path, whole or in pieces.
    pub(super) fn names_path(&self, url: &Url) -> bool {
        let segments: Vec<_> = url.path().split('/').collect();
        let is_value =
            |at: usize| is_id_like(segments[at]) || at > 0 && leads_to_seller(segments[at - 1]);
        let pieces: Vec<_> = (0..segments.len())
            .map(|at| if is_value(at) { "\n" } else { segments[at] })
            .collect();
        let is_named = |piece: &str| {
            let piece = piece.trim_matches('/');
            let has_path = |path: &str| {
                self.sources
                    .iter()
                    .any(|it| it.has_path(path) && !it.was_sent(path))
            };
            // A script may keep the start of its addresses, such as `/api`, apart from the rest.
            let mut splits = piece.match_indices('/').map(|(at, _)| piece.split_at(at));
            piece.is_empty()
                || has_path(piece)
                || splits.any(|(start, rest)| has_path(start) && has_path(&rest[1..]))
        };
        is_named(url.path()) || pieces.join("/").split('\n').all(is_named)
    }

    /// The segments of a path that are ids or sellers, and that the server did not send.
    pub(super) fn untraced_path(&self, url: &Url) -> Vec<Untraced> {
        let origin = url.origin().ascii_serialization();
        let ids = url.path().split('/').filter(|it| is_id_like(it));
        let untraced = ids.filter(|id| match Identity::of("", id) {
            Some(identity) => !self.traces_identity(identity, "", id),
            None => !self.traces_id(id),
        });
        let untraced = untraced.map(|id| Untraced::value(&origin, "an id in the path", id));
        untraced.chain(self.untraced_sellers_in_path(url)).collect()
    }

    pub(super) fn untraced_sellers_in_path(&self, url: &Url) -> Vec<Untraced> {
        let origin = url.origin().ascii_serialization();
        let segments: Vec<_> = url.path().split('/').collect();
        let is_servers_action = |seller: &str| {
            let is_chosen = |source: &Source| source.was_sent(seller) || source.was_in_path(seller);
            !self.forms_sent_to(url).is_empty()
                && !self.card_forms().iter().any(|(it, _)| is_chosen(it))
        };
        let untraced = segments.windows(2).filter(|pair| {
            leads_to_seller(pair[0])
                && !pair[1].is_empty()
                && !is_servers_action(pair[1])
                && !self.traces_identity(Identity::Seller, pair[0].trim_end_matches('s'), pair[1])
        });
        untraced
            .map(|pair| Untraced::value(&origin, "an id in the path", pair[1]))
            .collect()
    }

    pub(super) fn traces_header(&self, part: &Part, is_shop: bool) -> bool {
        if part.name != "authorization" {
            let is_routing = contains_any(&part.name, ROUTING_HEADERS);
            return (!is_routing || self.names(&part.value)) && self.traces_part(part);
        }
        // The buyer's own session at the shop dates from an earlier page.
        let mut earlier = self
            .sources
            .iter()
            .filter_map(|it| it.authorization.as_ref())
            .peekable();
        let is_session = is_shop && earlier.peek().is_some() && earlier.all(|it| *it == part.value);
        let credentials = part
            .value
            .split_once(' ')
            .map_or(&*part.value, |(_, it)| it);
        let request = Request {
            headers: [(part.name.clone(), part.value.clone())].into(),
            ..Request::default()
        };
        let basic = String::from_utf8_lossy(&request.basic_credentials()).into_owned();
        let key = if basic.is_empty() {
            credentials
        } else {
            basic.trim_end_matches(':')
        };
        is_session || self.traces_identity(Identity::Key, &part.name, key)
    }

    /// True of any part that does not say who is paid.
    pub(super) fn traces_part(&self, Part { name, value, .. }: &Part) -> bool {
        Identity::of(name, value).is_none_or(|it| self.traces_identity(it, name, value))
    }

    /// Whether the server has each piece of a name such as `billing[city]`. The fields of other
    /// forms count only for a script, which may gather them from anywhere.
    pub(super) fn names_parameter(&self, name: &str, is_scripts: bool) -> bool {
        let fields = self.sources.iter().flat_map(|it| &it.html.field_names);
        let fields: Vec<_> = fields.filter(|_| is_scripts).collect();
        let is_in_scripts = |piece: &str| {
            self.sources.iter().any(|source| {
                let is_there = if is_scripts {
                    has_token(&source.code, piece)
                } else {
                    source.scripts().any(|it| has_token(it, piece))
                };
                is_there && !(source.is_page() && source.was_sent(piece))
            })
        };
        let mut pieces = name.split(['.', '[', ']', '"']);
        !name.is_empty()
            && pieces.all(|piece| {
                // A list has positions, and a button that is an image sends where it was pressed.
                piece.bytes().all(|it| it.is_ascii_digit())
                    || is_listed(piece, "x y") && piece != name
                    || fields.iter().any(|it| has_token(it, piece))
                    || is_in_scripts(piece)
            })
    }
}

fn is_same_address(one: &Url, other: &Url) -> bool {
    one[..url::Position::AfterQuery] == other[..url::Position::AfterQuery]
}
