//! Sets a checkout against what its server sent, since the agent's driver can change the page.

use std::sync::Arc;

use extension_core::checkout::{Receiver, Total, built_in_processors};
use extension_core::error::Result;
use extension_core::uri::PageUrl;
use seal::{Amount, ServedCheckout, ServerTotal, Untraced};
use vault::gate::{Exposure, SentTotal};
use vault::money::Money;

use super::checkout::{is_its_mark, shown};

/// What the guard knows of a checkout.
pub struct Traced {
    pub served: Arc<ServedCheckout>,
    /// What is untraced before any request is made.
    pub untraced: Vec<Untraced>,
    pub exposure: Exposure,
}

impl Traced {
    /// Refuses a checkout whose processor's frames a driver may have touched.
    pub async fn read(
        guarded: &guard::Browser,
        page: &PageUrl,
        receiver: &Receiver,
        is_shared: bool,
    ) -> Result<Self> {
        let is_built_in = built_in_processors()
            .iter()
            .any(|it| Some(it) == receiver.processor.as_ref());
        let exposure = if !receiver.encrypts() {
            Exposure::Sealed
        } else if receiver.url.realm() == page.realm() && !is_built_in {
            // The owner has allowed the real card in the shop's own page, which a driver must use.
            Exposure::Driven
        } else {
            guarded.require_untouched_frames(&receiver.url)?;
            Exposure::Framed
        };
        let served = guarded.served_checkout(page, receiver, is_shared).await;
        let untraced = served.untraced_ahead(&guarded.receiving_frames(page, receiver));
        Ok(Self {
            served,
            untraced,
            exposure,
        })
    }

    pub fn total(&self, money: Money) -> SentTotal {
        if !self.served.has_page() {
            return SentTotal::NoPage;
        }
        let is_its_currency = |it: &Total| is_its_mark(it, money, &self.served.shop().page);
        match self.served.total(&amount(money), is_its_currency) {
            ServerTotal::Agrees => SentTotal::Agrees,
            ServerTotal::Differs(total) => SentTotal::Differs(shown(&total)),
            ServerTotal::NotFound => SentTotal::NotFound,
        }
    }
}

pub fn amount(money: Money) -> Amount {
    let currency = money.currency();
    Amount {
        minor_units: money.minor_units(),
        decimal_places: currency.exponent().unwrap_or_default().into(),
        currency: currency.code().to_owned(),
        symbol: currency.symbol().symbol,
    }
}
