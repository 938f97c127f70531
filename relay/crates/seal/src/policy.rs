//! Whether a request is the one that the site itself would have made.
//!
//! A driver can write anything into a page that it has had access to, so there a request has to
//! fit a pin. A page that was loaded afresh makes the site's own request. What is left to check is
//! that the driver did not choose the recipient through the page's address or a text box.

use std::collections::HashMap;

use extension_core::uri::PageUrl;
use url::Url;

use crate::field::SecretField;
use crate::names;
use crate::parts::{Part, Place, address_parts, form_parts};
use crate::pieces::Echoes;
use crate::pin::{ACCOUNT, Change, Pin, is_id, is_placeholder};

/// What is known of one login's sign-ins on one site, and of the page that is about to be filled.
#[derive(Clone, Default)]
pub struct Policy {
    pub pins: Vec<Pin>,
    /// The site or the owner has accepted a pinned request. Until then, a fresh page may show that
    /// the site signs in at another address.
    pub is_confirmed: bool,
    /// The login's username and email address.
    pub accounts: Vec<String>,
    /// The site's cookies as they were before the fill.
    pub cookies: Cookies,
    /// The login's saved addresses.
    pub addresses: Vec<String>,
    /// The site has answered a sign-in without refusing it, so `echoes` is all that it repeats.
    pub has_signed_in: bool,
    pub echoes: Echoes,
    /// Set if the page was loaded without the driver.
    pub fresh_page: Option<FreshPage>,
}

/// By name and value, whether each is HttpOnly.
pub type Cookies = HashMap<(String, String), bool>;

/// What a driver still had a say in, on a page that was loaded without it.
#[derive(Clone, Default)]
pub struct FreshPage {
    /// The address that was opened, and any redirects up to the site's first address.
    pub addresses: Vec<String>,
    /// Text that it had typed into the form's other boxes, or stored where the page can read it.
    pub texts: Vec<String>,
    /// The page offers to sign out, so its form may be for something other than signing in.
    pub is_signed_in: bool,
}

/// The reasons why a request may not leave, in words for the owner. There may be none to give
/// besides its address.
pub(crate) type Verdict = Result<(), Vec<String>>;

/// Whether a cookie is a server's own record, which no driver can write or choose. The guard sees
/// to it that a driver cannot set an HttpOnly cookie.
pub fn is_servers_cookie(name: &str, value: &str, is_http_only: bool) -> bool {
    is_http_only && value.len() >= 16 && names::looks_random(value) && !names::is_recipient(name)
}

impl Policy {
    /// `frame` is the page that was filled.
    pub(crate) fn judge(&self, request: &Pin, frame: &PageUrl) -> Verdict {
        if self.pins.iter().any(|pin| pin.fits(request)) {
            return Ok(());
        }
        let closest = self.closest(request, |pin| pin.is_same_kind(request));
        let objections = match (&self.fresh_page, closest) {
            (Some(page), Some((pin, changes))) => {
                // A fresh page has no cookies but those that the site has just set.
                let is_sites_own = |it: &Change| {
                    it.key.0 == Place::Cookie && it.new.iter().all(|it| names::looks_random(it))
                };
                objections(changes, |it| {
                    it.is_grave() && !is_sites_own(it) || page.has_caused(it, pin)
                })
            }
            (Some(page), None) if self.may_be_first(request, frame) => self.doubts(page, request),
            (None, _) if !request.code_fields.is_empty() => return self.judge_code(request, frame),
            (None, Some((_, changes))) => objections(changes, |_| true),
            (_, None) => return Err(self.describe_new(request)),
        };
        if objections.is_empty() {
            Ok(())
        } else {
            Err(objections)
        }
    }

    /// Leaves out what may change, and puts a placeholder for the account.
    /// `origin` is the request's.
    pub(crate) fn pinned_parts(&self, parts: Vec<Part>, origin: &str) -> Vec<Part> {
        // At an identity provider, a form names the application that sent the visitor there.
        let is_oauth = parts
            .iter()
            .any(|it| ["tab_id", "redirect_uri"].contains(&&*it.name));
        let matters = |it: &Part| {
            let Part { place, name, value } = it;
            if *place == Place::Cookie {
                let is_http_only = self.cookies.get(&(name.clone(), value.clone())) == Some(&true);
                return !is_servers_cookie(name, value, is_http_only)
                    && !names::is_visitors_cookie(name, value, is_http_only);
            }
            let is_own_page = value
                .strip_prefix(origin)
                .is_some_and(|it| it.starts_with('/'));
            !(names::is_incidental(it)
                || is_own_page && !names::is_recipient(name)
                || is_oauth && name == "client_id")
        };
        let parts = parts
            .into_iter()
            .filter(|it| is_placeholder(&it.value) || matters(it));
        let with_placeholder = |part: Part| match part.place {
            Place::Path => part,
            _ if self
                .accounts
                .iter()
                .any(|it| it.eq_ignore_ascii_case(&part.value)) =>
            {
                Part {
                    value: ACCOUNT.to_owned(),
                    ..part
                }
            }
            _ => part,
        };
        parts.map(with_placeholder).map(Part::shortened).collect()
    }

    /// A code's page cannot be loaded afresh, since that would end the sign-in. So a code goes to
    /// the address that it has gone to before, or else to one that is plainly for checking codes.
    /// A password that is sent again with it is held to the request that first took it.
    fn judge_code(&self, request: &Pin, frame: &PageUrl) -> Verdict {
        let has_password = request.password_field.is_some();
        let closest = self
            .closest(request, |pin| pin.is_same_kind(request))
            .or_else(|| {
                self.closest(request, |pin| {
                    has_password && pin.password_field == request.password_field
                })
            });
        let has_code_pin = self.pins.iter().any(|pin| !pin.code_fields.is_empty());
        let objections = match closest {
            Some((_, changes)) if has_password => objections(changes, |it| !it.is_slight()),
            Some((_, changes)) => {
                objections(changes, |it| it.is_grave() || it.key.0 == Place::Path)
            }
            None if !has_password && !has_code_pin && self.is_for_a_code(request, frame) => {
                let known = |it: &Part| self.pins.iter().any(|pin| pin.parts.contains(it));
                let new = request
                    .parts
                    .iter()
                    .filter(|it| !known(it))
                    .map(Change::added);
                objections(new, Change::names_recipient)
            }
            None => return Err(self.describe_new(request)),
        };
        if objections.is_empty() {
            Ok(())
        } else {
            Err(objections)
        }
    }

    /// The pin for the same address that differs least, and how it does.
    fn closest(&self, request: &Pin, suits: impl Fn(&Pin) -> bool) -> Option<(&Pin, Vec<Change>)> {
        let pins = self
            .pins
            .iter()
            .filter(|pin| suits(pin) && pin.has_same_address(request));
        let compared = pins.map(|pin| (pin, pin.changes_in(request)));
        compared.min_by_key(|(_, changes)| {
            (
                changes.iter().filter(|it| it.is_grave()).count(),
                changes.len(),
            )
        })
    }

    /// Whether no request of this kind is pinned yet, and this one is on the login's own site.
    fn may_be_first(&self, request: &Pin, frame: &PageUrl) -> bool {
        let kind = |pin: &Pin| (pin.password_field.is_some(), pin.code_fields.is_empty());
        let is_password_like = request
            .password_field
            .iter()
            .all(SecretField::is_password_like);
        let is_for_code = !request.code_fields.is_empty();
        let is_known_origin = is_for_code && self.pins.iter().any(|it| it.origin == request.origin);
        let is_taken = match is_for_code {
            true => self.pins.iter().any(|pin| kind(pin) == kind(request)),
            false => self.is_confirmed,
        };
        !is_taken && is_password_like && (is_own_site(request, frame) || is_known_origin)
    }

    fn is_for_a_code(&self, request: &Pin, frame: &PageUrl) -> bool {
        let is_named = match &request.code_fields[..] {
            [name] => name.is_empty() || names::is_code(name),
            _ => true,
        };
        let is_sign_in_address = self
            .closest(request, |_| true)
            .is_some_and(|(_, changes)| !changes.iter().any(|it| names::is_operation(&it.key.1)));
        is_named
            && (is_sign_in_address || request.is_named_as_sign_in())
            && self.may_be_first(request, frame)
    }

    /// What in a first sign-in's request the driver may have chosen.
    fn doubts(&self, page: &FreshPage, request: &Pin) -> Vec<String> {
        let is_suspect = |change: &Change| {
            let is_routing =
                matches!(change.key.0, Place::Path | Place::Header) && !change.is_browsers();
            let is_foreign = |value: &String| {
                !self.is_account(value, &request.origin) && !names::is_yes_or_no(value)
            };
            change.names_recipient() && page.supplied_any(change)
                || is_routing && change.new.iter().any(|it| page.has_id_in_query(it))
                || page.is_signed_in && change.key.0 == Place::Body && change.names_a_host()
                || names::is_account(&change.key.1) && change.new.iter().any(is_foreign)
        };
        let mut doubts = objections(request.parts.iter().map(Change::added), is_suspect);
        // A server may keep these in the session, and leave them out of the form.
        let parameters = self.pinned_parts(page.parameters(), &request.origin);
        let named = objections(
            parameters.iter().map(Change::added),
            Change::names_recipient,
        );
        doubts.extend(
            named
                .iter()
                .map(|it| format!("in the page's address, {it}")),
        );
        let is_saved = |path: &String| {
            self.addresses
                .iter()
                .any(|it| format!("{it}/").contains(path))
        };
        let tenants = request
            .tenants_in_path()
            .filter(|(_, tenant)| page.is_in_address(tenant));
        let paths = tenants
            .map(|(kind, tenant)| format!("/{kind}/{tenant}/"))
            .filter(|it| !is_saved(it));
        doubts.extend(paths.map(|it| format!("the login's saved address does not have {it:.80}")));
        if page.is_signed_in && !request.is_named_as_sign_in() {
            doubts.push(
                "the page is signed in already, so its form may be for something else".to_owned(),
            );
        }
        doubts
    }

    /// Sites add their domain to an account, take one off, or respace a phone number.
    fn is_account(&self, value: &str, origin: &str) -> bool {
        let split = |text: &str| {
            let (name, domain) = text.split_once('@').unwrap_or((text, ""));
            (names::letters(name), domain.to_lowercase())
        };
        let (name, domain) = split(value);
        let is_sites = PageUrl::parse(origin).is_some_and(|it| it.realm() == domain);
        let is_like = |(own_name, own_domain): (String, String)| {
            (own_name.ends_with(&name) || name.ends_with(&own_name))
                && (domain.is_empty() || domain == own_domain || is_sites)
        };
        value == ACCOUNT
            || self.accounts.is_empty()
            || self.accounts.iter().map(|it| split(it)).any(is_like)
    }

    fn describe_new(&self, request: &Pin) -> Vec<String> {
        let before = self
            .pins
            .last()
            .map(|pin| format!("it has gone to {pin} before"));
        let named = objections(request.parts.iter().map(Change::added), |it| {
            it.names_recipient() || names::is_operation(&it.key.1)
        });
        before.into_iter().chain(named).collect()
    }
}

impl FreshPage {
    /// Whether the page's address gave it this value.
    pub(crate) fn is_in_address(&self, value: &str) -> bool {
        let parts = self.addresses.iter().flat_map(|it| address_parts(it));
        let mut segments = parts.filter(|it| it.place == Place::Path);
        segments.any(|it| it.value == value)
            || self.parameters().iter().any(|it| holds(value, &it.value))
    }

    /// Whether the driver is behind a change that the site could also have made by itself.
    fn has_caused(&self, change: &Change, pin: &Pin) -> bool {
        if change.key.0 == Place::Path {
            return change
                .new
                .iter()
                .any(|it| is_id(it) && self.is_in_address(it));
        }
        let is_token = (pin.copied.contains(&change.key) || change.key.0 == Place::Cookie)
            && !names::is_recipient(&change.key.1)
            && change.new.iter().all(|it| names::looks_random(it));
        let is_empty = change
            .new
            .iter()
            .all(|it| names::is_yes_or_no(it) || is_placeholder(it));
        // These are compared as a part of the address.
        let is_operation = change.key.0 == Place::Query && names::is_operation(&change.key.1);
        !is_token
            && !is_empty
            && !is_operation
            && !change.is_browsers()
            && self.supplied_any(change)
    }

    fn supplied_any(&self, change: &Change) -> bool {
        let is_typed = |value: &str| self.texts.iter().any(|text| holds(value, text.trim()));
        change
            .new
            .iter()
            .any(|it| self.is_in_address(it) || is_typed(it))
    }

    fn has_id_in_query(&self, value: &str) -> bool {
        let is_source = |it: &Part| names::looks_random(&it.value) && holds(value, &it.value);
        self.parameters().iter().any(is_source)
    }

    /// Of the query and of the fragment, where single-page applications keep theirs.
    fn parameters(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for url in self.addresses.iter().filter_map(|it| Url::parse(it).ok()) {
            let fragment = url.fragment().unwrap_or_default();
            let fragment = fragment
                .split_once('?')
                .map_or(fragment, |(_, query)| query);
            for text in [url.query().unwrap_or_default(), fragment] {
                parts.extend(form_parts(Place::Query, text));
            }
        }
        let is_oauth = parts
            .iter()
            .any(|it| ["tab_id", "redirect_uri"].contains(&&*it.name));
        parts.retain(|it| !(names::is_incidental(it) || is_oauth && it.name == "client_id"));
        parts
    }
}

impl Pin {
    /// Its operation says so, or its path if it has none.
    fn is_named_as_sign_in(&self) -> bool {
        let operations = self.parts.iter().filter(|it| names::is_operation(&it.name));
        let mut purpose: Vec<_> = operations.map(|it| it.value.as_str()).collect();
        if purpose.is_empty() {
            purpose.extend(self.parts_in(Place::Path).map(|it| it.value.as_str()));
        }
        names::is_for_signing_in(&purpose.join("/"))
    }

    /// Each pair of segments like `realms/acme` that has more of the path after it.
    fn tenants_in_path(&self) -> impl Iterator<Item = (&str, &str)> {
        let path: Vec<_> = self
            .parts_in(Place::Path)
            .map(|it| it.value.as_str())
            .collect();
        let pairs: Vec<_> = path.windows(3).map(|it| (it[0], it[1])).collect();
        pairs
            .into_iter()
            .filter(|(kind, _)| names::is_recipient(kind.trim_end_matches('s')))
    }
}

impl Change {
    /// Whether it changes who gets the request, or what the request asks for.
    fn is_grave(&self) -> bool {
        let (place, name) = &self.key;
        let is_swapped = !self.old.is_empty() && !self.new.is_empty();
        let has_lost_recipient = self.new.is_empty() && names::is_recipient(name);
        self.names_recipient()
            || has_lost_recipient && *place != Place::Cookie
            || *place == Place::Body && names::is_operation(name)
            || is_swapped && self.old.iter().any(|it| is_placeholder(it))
    }

    /// A tick, a token or a code's box that has come or gone.
    fn is_slight(&self) -> bool {
        let is_filler =
            |it: &String| names::is_yes_or_no(it) || names::looks_random(it) || is_placeholder(it);
        let is_empty = |values: &[String]| values.iter().all(String::is_empty);
        (is_empty(&self.old) || self.new.is_empty())
            && self.key.0 != Place::Path
            && self.new.iter().all(is_filler)
            && !self.is_grave()
    }

    fn names_recipient(&self) -> bool {
        let has_value = !self.new.iter().all(String::is_empty) || !self.old.concat().is_empty();
        let is_named = self.key.0 != Place::Path && names::is_recipient(&self.key.1);
        is_named && has_value && !self.new.is_empty() || self.names_a_host()
    }

    fn names_a_host(&self) -> bool {
        self.key.0 != Place::Path
            && !self.is_browsers()
            && self.new.iter().any(|it| names::looks_like_a_host(it))
    }

    /// A header that the browser writes, from what it knows of the page and the body.
    fn is_browsers(&self) -> bool {
        self.key.0 == Place::Header
            && ["accept", "content-type", "origin", "referer"].contains(&self.key.1.as_str())
    }
}

/// Whether a later request of a page that signed in with a Basic header names another host, to
/// which the site might pass the header on.
pub(crate) fn names_new_recipient(first: &Pin, later: &Pin) -> bool {
    // Such an application has projects and addresses in its data too.
    let is_new = |it: &Change| match it.key.0 {
        Place::Body => names::is_recipient(&it.key.1) && it.names_a_host(),
        _ => it.names_recipient(),
    };
    let path: Vec<_> = later
        .parts_in(Place::Path)
        .map(|it| it.value.as_str())
        .collect();
    let is_proxied = |it: &[&str]| {
        names::is_recipient(it[0]) && (names::looks_like_a_host(it[1]) || it[1].starts_with("http"))
    };
    first.changes_in(later).iter().any(is_new)
        || path.windows(2).any(is_proxied) && !first.has_same_address(later)
}

fn objections(
    changes: impl IntoIterator<Item = Change>,
    matters: impl Fn(&Change) -> bool,
) -> Vec<String> {
    changes
        .into_iter()
        .filter(matters)
        .map(|it| it.to_string())
        .collect()
}

/// A short text is in many values by chance.
fn holds(value: &str, text: &str) -> bool {
    let (value, text) = (value.to_lowercase(), text.to_lowercase());
    !text.is_empty() && (value == text || text.len() >= 4 && value.contains(&text))
}

/// The frame's origin, or its site over plain https: never another port, never a downgrade.
fn is_own_site(request: &Pin, frame: &PageUrl) -> bool {
    PageUrl::parse(&request.origin).is_some_and(|url| {
        let is_plain_https = url.origin() == format!("https://{}", url.host());
        url.origin() == frame.origin() || (is_plain_https && url.site() == frame.site())
    })
}
