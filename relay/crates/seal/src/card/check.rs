//! Whether a request with a card in it is the one that the shop itself would have made.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use extension_core::uri::PageUrl;
use url::Url;

use super::html::{FieldKind, Form};
use super::identity::{Identity, is_plainly_seller};
use super::names::{is_cvc_like, is_measurement};
use super::order::OrderDetail;
use super::served::{ServedCheckout, Shop};
use super::stop::{Untraced, shown};
use super::text::{contains_any, has_token, is_listed, words};
use super::totals::Amount;
use crate::{Initiator, Part, Place, Request, SecretField};

/// Parameters against forgery and fraud. They are fresh each time and often another party's.
const FRESH_NAMES: &str = "csrf xsrf nonce authenticity_token verificationtoken captcha turnstile \
    device_data devicedata";
const AMOUNT_NAMES: &str = "amount amountcents expectedamount total totalamount";

/// What a sealed card's request is compared with.
pub struct ExpectedPayment {
    pub served: Arc<ServedCheckout>,
    pub amount: Amount,
    /// What the owner was shown as untraced, and allowed.
    pub confirmed: Vec<Untraced>,
}

impl ExpectedPayment {
    /// For tests of the swap itself. Every request is taken for one to a processor, and passes
    /// unless it names a seller or an amount.
    pub fn at_unknown_shop() -> Self {
        let shop = Shop {
            page: PageUrl::parse("https://unknown.invalid").expect("it is an address"),
            documents: Vec::new(),
            is_shared: false,
            processor: None,
        };
        let amount = Amount {
            minor_units: 1,
            decimal_places: 2,
            currency: "USD".to_owned(),
            symbol: "$".to_owned(),
        };
        Self {
            served: Arc::new(ServedCheckout::new(shop, &[])),
            amount,
            confirmed: Vec::new(),
        }
    }

    /// All that is untraced in the request, unless the owner has confirmed all of it.
    pub(super) fn objections(
        &self,
        request: &Request,
        is_stand_in: impl Fn(&Part) -> bool,
    ) -> Option<Vec<Untraced>> {
        let untraced = self.untraced(request, is_stand_in);
        let is_confirmed = untraced.iter().all(|it| self.confirmed.contains(it));
        (!is_confirmed).then(|| shown(&untraced))
    }

    fn untraced(
        &self,
        request: &Request,
        is_stand_in: impl Fn(&Part) -> bool,
    ) -> BTreeSet<Untraced> {
        let served = &*self.served;
        let Ok(url) = Url::parse(&request.url) else {
            return [Untraced::address(&request.url)].into();
        };
        let origin = url.origin().ascii_serialization();
        let parts = request.parts();
        let is_shop =
            PageUrl::parse(&origin).is_some_and(|it| it.site() == served.shop.page.site());
        let forms = served.forms_sent_to(&url);
        let is_navigation = request.initiator == Initiator::Navigation;

        let mut found = BTreeSet::new();
        if forms.is_empty() {
            let is_expected = match (is_shop, is_navigation) {
                // A script may have built the form, unless the server sent one itself.
                (true, true) => served.card_forms().is_empty() && served.scripts_name(&url, &parts),
                (true, false) => served.scripts_name(&url, &parts),
                (false, true) => served.card_forms().is_empty(),
                (false, false) => true,
            };
            if is_expected {
                found.extend(served.untraced_path(&url));
            } else {
                found.insert(Untraced::address(&request.url));
            }
        } else {
            found.extend(served.untraced_sellers_in_path(&url));
        }
        // If the server never named the amount, the owner has been told so and has agreed.
        let rests_on_total = LazyCell::new(|| {
            let is_number =
                |it: &Part| is_stand_in(it) && !is_cvc_like(&SecretField::Form(it.name.clone()));
            is_shop && parts.iter().any(is_number) && served.may_have_named(&self.amount)
        });
        let keeps_order = |Part { name, value, .. }: &Part| {
            OrderDetail::named(name)
                .is_none_or(|it| !*rests_on_total || served.keeps_order(it, name, value))
        };
        for part in parts.iter().filter(|it| !is_stand_in(it)) {
            let is_traced = match part.place {
                Place::Path => true,
                Place::Header => served.traces_header(part, is_shop),
                Place::Cookie => {
                    Identity::named(&part.name) != Some(Identity::Seller)
                        || contains_any(&part.name, "account site")
                        || !is_plainly_seller(&part.name)
                            && served.knows_cookie(&part.name, &part.value)
                        || served.traces_part(part)
                }
                Place::Query if !forms.is_empty() => served.traces_part(part),
                Place::Query | Place::Body => {
                    self.traces_parameter(part, &forms, is_shop) && keeps_order(part)
                }
            };
            if !is_traced {
                found.insert(Untraced::value(&origin, &label(part), &part.value));
            }
        }
        // Without its hidden field, a server may fall back on a value that the driver has set.
        let hidden = forms.last().into_iter().flat_map(|form| &form.fields);
        for field in hidden.filter(|it| it.kind == FieldKind::Hidden && !it.name.is_empty()) {
            let is_optional = !is_navigation
                || field.value.is_empty()
                || contains_any(&field.name, FRESH_NAMES)
                || served.scripts().any(|it| has_token(it, &field.name));
            let is_needed = !is_optional || Identity::of(&field.name, &field.value).is_some();
            let is_sent = |it: &Part| words(&it.name).ends_with(&words(&field.name));
            if is_needed && !parts.iter().any(is_sent) {
                let (origin, name) = (origin.clone(), field.name.clone());
                found.insert(Untraced::Missing { origin, name });
            }
        }
        found
    }

    /// `forms` are the server's card forms that go where the request does.
    fn traces_parameter(&self, part: &Part, forms: &[&Form], is_shop: bool) -> bool {
        let Part { name, value, .. } = part;
        let served = &*self.served;
        let all = forms.iter().flat_map(|form| &form.fields);
        let fields: Vec<_> = all.filter(|it| it.name == *name).collect();
        let is_open = fields.iter().any(|it| it.kind == FieldKind::Open);
        let is_unchanged = fields.iter().any(|it| it.value == *value);

        if is_listed(&words(name).concat(), AMOUNT_NAMES) {
            return self.amount.is_written_as(value) || is_unchanged && !is_open;
        }
        match Identity::of(name, value) {
            // The buyer may type a licence key, but not who is paid.
            Some(Identity::Key) if is_open => return true,
            Some(_) => {
                let may_differ = is_open || fields.iter().all(|it| it.value.is_empty());
                return (is_unchanged || may_differ) && served.traces_part(part);
            }
            None => {}
        }
        if is_open || is_unchanged || contains_any(name, FRESH_NAMES) {
            return true;
        }
        if fields.is_empty() {
            return !is_shop && forms.is_empty()
                || served.names_parameter(name, forms.is_empty())
                || is_measurement(name, value) && OrderDetail::named(name).is_none();
        }
        // An empty hidden field is there for a script to fill. One that is not may be set by a
        // script that has both its name and the new value.
        let mut scripts = served.scripts();
        fields
            .iter()
            .all(|it| it.kind == FieldKind::Hidden && it.value.is_empty())
            || served.names(value) && scripts.any(|it| has_token(it, name) && has_token(it, value))
    }
}

fn label(part: &Part) -> String {
    match part.place {
        Place::Header => format!("the header {}", part.name),
        Place::Cookie => format!("the cookie {}", part.name),
        _ => part.name.clone(),
    }
}
