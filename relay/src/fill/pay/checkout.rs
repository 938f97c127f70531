//! Looking at a checkout, and putting what it shows to the agent and the gate.

use std::collections::BTreeSet;

use extension_core::checkout::{
    CheckoutCall, DetectedCheckout, PaymentOutcome, Receiver, Total, serves_many_sellers,
};
use extension_core::error::Result;
use extension_core::redact;
use extension_core::tools::{DetectCheckoutReply, ListedTotal, Name, Price, TabChoice};
use extension_core::uri::PageUrl;
use iso_currency::Currency;
use serde_json::json;
use vault::Card;
use vault::access::AgentKey;
use vault::gate::{Exposure, PageTotal, Payment, SentTotal};
use vault::money::Money;

use super::traced::Traced;
use super::{REISSUED_WITHIN, reply};
use crate::browsers::Browser;
use crate::fill::Fills;

/// Marks that name one currency.
const MARKS: &[(&str, &str)] = &[
    ("€", "EUR"),
    ("£", "GBP"),
    ("₹", "INR"),
    ("₩", "KRW"),
    ("₽", "RUB"),
    ("₺", "TRY"),
    ("₪", "ILS"),
    ("฿", "THB"),
    ("zł", "PLN"),
    ("Kč", "CZK"),
    ("円", "JPY"),
    ("元", "CNY"),
    ("R$", "BRL"),
    ("US$", "USD"),
    ("C$", "CAD"),
    ("CA$", "CAD"),
    ("A$", "AUD"),
    ("AU$", "AUD"),
    ("NZ$", "NZD"),
    ("HK$", "HKD"),
    ("S$", "SGD"),
    ("MX$", "MXN"),
    ("CN¥", "CNY"),
    ("JP¥", "JPY"),
];
/// Marks that several currencies share, by the end of the merchant's host. The last is the default.
const SHARED_MARKS: &[(&str, &[(&str, &str)])] = &[
    (
        "$",
        &[
            (".ca", "CAD"),
            (".au", "AUD"),
            (".nz", "NZD"),
            (".mx", "MXN"),
            (".sg", "SGD"),
            ("", "USD"),
        ],
    ),
    ("¥", &[(".cn", "CNY"), ("", "JPY")]),
    ("￥", &[(".cn", "CNY"), ("", "JPY")]),
    (
        "kr",
        &[(".no", "NOK"), (".dk", "DKK"), (".is", "ISK"), ("", "SEK")],
    ),
];

/// A checkout that a card may go to.
pub struct Checkout {
    pub browser: Browser,
    pub tab_id: u32,
    pub document_id: String,
    pub receiver: Receiver,
    pub has_pay_button: bool,
    /// Absent in a browser that has no guard.
    pub traced: Option<Traced>,
    url: PageUrl,
    /// What identifies the seller, where the page's host serves many.
    seller: Option<String>,
    total: Option<Total>,
}

impl Checkout {
    fn compare_total(&self, money: Money) -> PageTotal {
        let Some(total) = &self.total else {
            return PageTotal::Unreadable;
        };
        let agrees = is_its_mark(total, money, &self.url)
            && Money::from_figure(&total.figure, money.currency().code()) == Some(money);
        if agrees {
            PageTotal::Agrees(shown(total))
        } else {
            PageTotal::Differs(shown(total))
        }
    }
}

impl Fills {
    pub(crate) async fn detect_checkout(
        &self,
        key: &AgentKey,
        tab: TabChoice,
    ) -> Result<DetectCheckoutReply> {
        let (_, detected) = self.find_checkout(key, &tab).await?;
        let DetectedCheckout {
            tab_id,
            url,
            receiver,
            total,
            forms,
            ..
        } = detected;
        let total = total.map(|total| {
            let currency = likely_currency(&total, &url);
            let money = currency.and_then(|code| Money::from_figure(&total.figure, code));
            ListedTotal {
                price: money.map(Price::from),
                shown: shown(&total),
            }
        });
        let processor = receiver
            .as_ref()
            .ok()
            .and_then(|it| Some(it.processor.as_ref()?.name.clone()));
        Ok(DetectCheckoutReply {
            tab_id,
            url: redact::url(url.as_str()),
            merchant: url.site(),
            processor,
            total,
            obstacle: receiver.err(),
            cards: self.card_choices(),
            forms,
            untrusted: redact::UNTRUSTED,
        })
    }

    pub(crate) async fn find_checkout(
        &self,
        key: &AgentKey,
        tab: &TabChoice,
    ) -> Result<(Browser, DetectedCheckout)> {
        let browser = self.browsers.browser_for(key, tab).await?;
        let call = CheckoutCall {
            tab: tab.clone(),
            processors: self.gate.known_processors(),
        };
        let detected = browser.link.call(Name::DetectCheckout, json!(call)).await?;
        Ok((browser, detected))
    }

    /// Adds what the guard knows to what the extension saw.
    pub(crate) async fn trace_checkout(
        &self,
        browser: Browser,
        detected: DetectedCheckout,
    ) -> Result<Checkout> {
        let (url, receiver) = (detected.url, detected.receiver?);
        let processors = self.gate.known_processors();
        let is_shared = serves_many_sellers(&url.site(), &processors);
        let mut traced = None;
        if let Some(guarded) = &browser.guarded {
            guarded.set_processors(processors);
            traced = Some(Traced::read(guarded, &url, &receiver, is_shared).await?);
        }
        let seller = is_shared.then(|| match &traced {
            Some(traced) => redact::capped(&traced.served.seller(), 300),
            None => redact::url(url.as_str()),
        });
        Ok(Checkout {
            browser,
            tab_id: detected.tab_id,
            document_id: detected.document_id,
            receiver,
            has_pay_button: detected.has_pay_button,
            traced,
            url,
            seller,
            total: detected.total,
        })
    }

    pub(crate) fn payment(
        &self,
        key: &AgentKey,
        checkout: &Checkout,
        card: &Card,
        money: Money,
    ) -> Payment {
        let merchant = checkout.url.site();
        // Whatever the page said: a refusal or a failure may have been misread.
        let is_second = self.releases_like(key, &card.id, money).any(|earlier| {
            let was_pressed = earlier
                .report
                .as_ref()
                .is_none_or(|report| report.ended_on.is_some());
            let is_near =
                earlier.is_within(REISSUED_WITHIN) || earlier.document_id == checkout.document_id;
            earlier.url.site() == merchant
                && earlier.seller == checkout.seller
                && earlier.untraced.is_empty()
                && is_near
                && (was_pressed || reply::outcome(&earlier) != PaymentOutcome::Failed)
        });
        let traced = checkout.traced.as_ref();
        let here = self
            .releases_like(key, &card.id, money)
            .filter(|it| it.url == checkout.url);
        let last = here
            .max_by_key(|it| it.at)
            .filter(|it| it.is_within(REISSUED_WITHIN));
        let stopped = last.iter().flat_map(|it| &it.untraced);
        let untraced: BTreeSet<_> = stopped
            .chain(traced.into_iter().flat_map(|it| &it.untraced))
            .collect();
        Payment {
            card_id: card.id.clone(),
            card: card.in_words(),
            policy: card.policy.clone(),
            money,
            merchant,
            url: checkout.url.clone(),
            document_id: checkout.document_id.clone(),
            receiver: checkout.receiver.url.origin(),
            processor: checkout
                .receiver
                .processor
                .as_ref()
                .map(|it| it.name.clone()),
            total: checkout.compare_total(money),
            sent_total: traced.map_or(SentTotal::Unguarded, |it| it.total(money)),
            seller: checkout.seller.clone(),
            untraced: untraced.into_iter().cloned().collect(),
            exposure: traced.map_or(Exposure::Paired, |it| it.exposure),
            is_second,
        }
    }
}

/// A bare `$` says nothing against any dollar.
pub(super) fn is_its_mark(total: &Total, money: Money, merchant: &PageUrl) -> bool {
    let currency = money.currency();
    currency.symbol().symbol == total.mark
        || likely_currency(total, merchant) == Some(currency.code())
}

fn likely_currency(total: &Total, merchant: &PageUrl) -> Option<&'static str> {
    let named = MARKS.iter().find(|(mark, _)| *mark == total.mark);
    let local = || {
        let (_, by_host) = SHARED_MARKS.iter().find(|(mark, _)| *mark == total.mark)?;
        by_host
            .iter()
            .find(|(ending, _)| merchant.host().ends_with(ending))
    };
    let coded = || Currency::from_code(total.mark.trim_end_matches('$')).map(|it| it.code());
    named.or_else(local).map(|(_, code)| *code).or_else(coded)
}

pub(super) fn shown(Total { figure, mark }: &Total) -> String {
    let text = if mark.ends_with(char::is_alphabetic) {
        format!("{figure} {mark}")
    } else {
        format!("{mark}{figure}")
    };
    redact::capped(&text, 40)
}
