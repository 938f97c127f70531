//! The parameters that say what is bought. The server's total is the price of one order, so it says
//! nothing of a request that names another, or that changes a quantity or a plan.

use super::html::Field;
use super::identity::ID_WORDS;
use super::served::{ServedCheckout, Source};
use super::text::{has_token, is_listed, words};

const ORDER_WORDS: &str = "basket bill booking cart checkout invoice order quote reservation";
const QUANTITY_WORDS: &str = "anzahl cantidad guest licence license menge night qty quantite \
    quantities quantity seat ticket";
const PRODUCT_WORDS: &str = "addon donation item offer package plan price product sku tier tip \
    upgrade variant variation";
const SHIPPING_NAMES: &str = "deliverymethod deliveryoption deliveryspeed shipping shippingmethod \
    shippingoption shippingrate shippingspeed";

#[derive(Clone, Copy, PartialEq)]
pub enum OrderDetail {
    Id,
    Quantity,
    Product,
    Shipping,
}

impl OrderDetail {
    pub fn named(name: &str) -> Option<Self> {
        let mut all = words(name);
        // A list has positions, as in `quantity[2]`.
        all.retain(|it| !it.bytes().all(|byte| byte.is_ascii_digit()));
        let is_id = |it: &&String| is_listed(it, ID_WORDS) && *it != "email" || *it == "token";
        let ids = all.iter().rev().take_while(is_id).count();
        let subject = &all[..all.len() - ids];
        let Some(noun) = subject.last() else {
            return (all == ["id"]).then_some(Self::Id);
        };
        let is_in = |list| {
            [
                noun,
                noun.trim_end_matches('s'),
                noun.trim_end_matches("id"),
            ]
            .iter()
            .any(|it| is_listed(it, list))
        };
        let ending = subject[subject.len().saturating_sub(2)..].concat();
        if is_in(ORDER_WORDS) {
            Some(Self::Id)
        } else if ids == 0 && is_in(QUANTITY_WORDS) {
            Some(Self::Quantity)
        } else if is_in(PRODUCT_WORDS) {
            Some(Self::Product)
        } else {
            is_listed(&ending, SHIPPING_NAMES).then_some(Self::Shipping)
        }
    }
}

impl ServedCheckout {
    /// Whether a parameter has the value that the server's total was for.
    pub(super) fn keeps_order(&self, detail: OrderDetail, name: &str, value: &str) -> bool {
        let forms = self.card_forms();
        let fields = forms.iter().flat_map(|(_, form)| &form.fields);
        let fields: Vec<&Field> = fields.filter(|it| it.name == name).collect();
        let preset = fields
            .iter()
            .filter(|it| it.is_preset && !it.value.is_empty());
        let mut given: Vec<_> = preset.map(|it| &it.value).collect();
        if is_listed(value, " 0 null false {} []") && given.is_empty()
            || given.iter().any(|it| *it == value)
        {
            return true;
        }
        let priced: Vec<_> = self.sources.iter().filter(|it| it.has_total()).collect();
        let members = priced.iter().flat_map(|it| &it.members);
        given.extend(
            members
                .filter(|it| Some(detail) == OrderDetail::named(&it.name))
                .map(|it| &it.value),
        );
        let is_given = given.iter().any(|it| *it == value);
        // A basket that the page keeps is sent to the server to be priced.
        let was_priced = |it: &&Source| it.was_posted(value);
        match detail {
            // A box for the buyer's own reference is not the shop's id.
            OrderDetail::Id if fields.iter().any(|it| it.is_text && it.value.is_empty()) => true,
            OrderDetail::Id => is_listed(value, "true on") || self.traces_id(value),
            _ if is_given => true,
            OrderDetail::Shipping => given.is_empty() || fields.is_empty(),
            OrderDetail::Quantity => {
                given.is_empty() && (value == "1" || priced.iter().any(was_priced))
            }
            OrderDetail::Product => {
                let is_priced =
                    |it: &&Source| !it.is_page() && has_token(&it.code, value) || was_priced(it);
                fields.is_empty()
                    && (priced.iter().any(is_priced) || given.is_empty() && self.names(value))
            }
        }
    }
}
