//! A payment: the whole path of a card from the vault to the checkout.

mod cards;
mod checkout;
mod cover;
mod reply;
mod traced;

use std::sync::Arc;

use extension_core::Millis;
use extension_core::checkout::{
    CardFillCall, DetectedCheckout, PaymentOutcome, PaymentReport, StoreCardData,
};
use extension_core::error::{Code, Error, Result};
use extension_core::tools::{
    Name, Pay, PaymentReply, RequestReply, RequestStatus, TabChoice, word,
};
use seal::{CardStop, SealedCard};
use serde_json::{Value, json};
use store::Batch;
use store::audit::EntryKind;
use store::crypto::{fingerprint, make_token};
use vault::Card;
use vault::access::AgentKey;
use vault::gate::{Exposure, Payment, PaymentCall, Permit, Release};
use vault::money::Money;

pub use self::cards::SuppliedCards;
use self::checkout::Checkout;
use self::cover::{Cover, Settled};
use super::Fills;

/// How long a call for the same card and amount may be the first one over again.
const REISSUED_WITHIN: Millis = 10 * 60_000;

impl Fills {
    /// `tool` is `fill_card` or `pay_checkout`.
    pub(crate) async fn pay(
        &self,
        key: &AgentKey,
        tool: Name,
        arguments: Pay,
    ) -> Result<PaymentReply> {
        let money = Money::parse(&arguments.price.amount, &arguments.price.currency)?;
        // A second call waits here, and then finds the first one's record.
        let turn = self.payment_turns.of(&key.id);
        let _turn = turn.lock().await;
        let card_id = self.card_id(key, &arguments).await?;

        let call = PaymentCall {
            tool,
            tab: tab_fingerprint(&arguments.tab),
        };
        let releases = self.releases_like(key, &card_id, money);
        let sent = releases
            .filter(|it| it.call.tool == tool && reply::outcome(it) != PaymentOutcome::Failed);
        let earlier = sent.max_by_key(|release| release.at);
        let found = self.find_checkout(key, &arguments.tab).await;
        let page = found.as_ref().ok().map(|(_, detected)| detected);
        let repeated = earlier.filter(|earlier| is_repeat(earlier, &call, &arguments.tab, page));
        let checkout = match found {
            Ok((browser, detected)) => self.trace_checkout(browser, detected).await,
            Err(error) => Err(error),
        };
        let prepared = checkout.and_then(|checkout| {
            let card = self.card(key, &card_id)?;
            let payment = self.payment(key, &checkout, &card, money);
            Ok((checkout, card, payment))
        });
        let is_confirmed = prepared
            .as_ref()
            .is_ok_and(|(.., it)| self.gate.is_confirmed(key, it));
        if let Some(release) = repeated.filter(|_| !is_confirmed) {
            return Ok(reply::repeated(&release));
        }

        let (checkout, card, _) = prepared?;
        if tool == Name::PayCheckout && !checkout.has_pay_button {
            return Err(Code::NoForm.because(
                "It is not clear which button pays. Call fill_card, then press the button yourself.",
            ));
        }
        let _tab = self
            .browsers
            .take_turn(&checkout.browser, checkout.tab_id)?;
        let describe = || {
            Ok(self.payment(
                &*self.keys.unrevoked(&key.id)?,
                &checkout,
                &*self.card(key, &card_id)?,
                money,
            ))
        };
        let decided = self.gate.decide_payment(key, call, describe).await;
        self.supplied_cards
            .follow(key, &card_id, decided.as_ref().err().and_then(request_in));
        let (permit, release, payment) = decided?;

        let (report, cover) = self
            .fill_card(permit, &card, &checkout, tool, &payment)
            .await?;
        let settled = cover.settle(report).await;
        let release = self.keep_outcome(key, &payment, release, &settled).await;
        if let Some(sealed) = settled.waiting {
            self.attend_card(key, &payment, release, sealed);
        }
        Ok(reply::first(
            &settled.report,
            settled.obstacle.as_ref(),
            &payment,
        ))
    }

    pub(crate) async fn request_confirmation(
        &self,
        key: &AgentKey,
        arguments: Pay,
    ) -> Result<RequestReply> {
        let money = Money::parse(&arguments.price.amount, &arguments.price.currency)?;
        let card = self.card(key, &self.card_id(key, &arguments).await?)?;
        let (browser, detected) = self.find_checkout(key, &arguments.tab).await?;
        let checkout = self.trace_checkout(browser, detected).await?;
        let payment = self.payment(key, &checkout, &card, money);
        let Some(request) = self.gate.confirm_ahead(key, &payment).await? else {
            return Ok(RequestReply::new(
                RequestStatus::Approved,
                "The card's policy allows it. Make the call now.",
            ));
        };
        self.supplied_cards.follow(key, &card.id, Some(&request.id));
        super::asking::standing(&request)
    }

    /// Opens the card, covers it, and has the extension fill it. An error means that it did not.
    async fn fill_card(
        &self,
        permit: Permit,
        card: &Card,
        checkout: &Checkout,
        tool: Name,
        payment: &Payment,
    ) -> Result<(Result<PaymentReport>, Cover)> {
        let (secrets, disclosure) = self
            .vault
            .open_card(permit, card, Some(&payment.merchant))?;
        let (cover, values) = Cover::begin(checkout, payment, card, secrets, &disclosure).await?;
        let card_token = make_token("");
        let stored = StoreCardData {
            card: values,
            card_token: card_token.clone(),
            document_id: checkout.document_id.clone(),
            receiver: checkout.receiver.url.origin(),
        };
        let fill = CardFillCall {
            tab: TabChoice::with_id(checkout.tab_id),
            price: payment.money.into(),
            card_token,
            processors: self.gate.known_processors(),
        };
        let stored = checkout
            .browser
            .link
            .call::<Value>(Name::StoreCardData, json!(stored));
        let filled = checkout.browser.link.call(tool, json!(fill));
        let report = tokio::select! {
            both = async { tokio::try_join!(stored, filled) } => both.map(|(_, report)| report),
            // The extension would wait its whole time for that page to load.
            () = cover.lost_page() => Ok(PaymentReport::bare(PaymentOutcome::Failed)),
        };
        Ok((report, cover))
    }

    /// Records what becomes of a card that was filled for the agent or a person to send.
    fn attend_card(&self, key: &AgentKey, payment: &Payment, release: Release, sealed: SealedCard) {
        let (audit, records) = (self.storage.audit.clone(), self.storage.records.clone());
        let mut entry = payment.entry(EntryKind::Fill, key, "Held", "");
        let releases = self.gate.releases.clone();
        tokio::spawn(async move {
            let keep = async |release: Release| {
                let mut batch = Batch::default();
                batch.put(&releases, release);
                records.commit(batch).await
            };
            let status = sealed.sent_or_untraced().await;
            if let (Some(CardStop::Untraced(untraced)), false) =
                (status.stopped, status.number_sent)
            {
                // The next call is then no repeat of this one, and asks the owner about the request.
                let report = Some(PaymentReport::bare(PaymentOutcome::Failed));
                keep(Release {
                    report,
                    untraced,
                    ..release.clone()
                })
                .await?;
                if sealed.sent().await {
                    keep(release).await?;
                }
            }
            entry
                .summary
                .push_str(&match sealed.final_status().await.sent_to {
                    Some(origin) => format!("it went to {origin}"),
                    None => "it was not sent".to_owned(),
                });
            audit.record(entry).await
        });
    }

    /// The card has gone by now, so a failure here is not the caller's.
    async fn keep_outcome(
        &self,
        key: &AgentKey,
        payment: &Payment,
        release: Release,
        settled: &Settled,
    ) -> Release {
        let report = &settled.report;
        let mut batch = Batch::default();
        let is_unsent = report.outcome == PaymentOutcome::Failed
            && (report.ended_on.is_none() || payment.exposure == Exposure::Sealed);
        let counts = release.counts && !is_unsent;
        let release = Release {
            report: Some(report.clone()),
            counts,
            untraced: settled.untraced(),
            ..release
        };
        batch.put(&self.gate.releases, release.clone());
        let entry = payment.entry(EntryKind::Fill, key, "Filled", &word(report.outcome));
        let (kept, logged) = tokio::join!(
            self.storage.records.commit(batch),
            self.storage.audit.record(entry)
        );
        self.storage.changes.announce();
        if let Err(error) = kept.and(logged) {
            tracing::error!("A payment's outcome was not recorded: {error}");
        }
        release
    }

    fn releases_like(
        &self,
        key: &AgentKey,
        card_id: &str,
        money: Money,
    ) -> impl Iterator<Item = Arc<Release>> {
        let releases = self.gate.releases.find(card_id).into_iter();
        releases.filter(move |release| release.key_id == key.id && release.money == money)
    }
}

/// Whether the tab is still where the earlier call left it, or has no checkout to pay any more.
fn is_repeat(
    earlier: &Release,
    call: &PaymentCall,
    tab: &TabChoice,
    page: Option<&DetectedCheckout>,
) -> bool {
    let is_reissued = earlier.call == *call && earlier.is_within(REISSUED_WITHIN);
    let Some(page) = page else { return is_reissued };
    let ended_on = earlier
        .report
        .as_ref()
        .and_then(|report| report.ended_on.as_ref());
    let is_same_shop = tab.url.is_some() || page.url.site() == earlier.url.site();
    let has_no_checkout = page.receiver.is_err();
    // A page that changes its address without loading may have come to another purchase.
    let is_same_page =
        page.document_id == earlier.document_id && (page.url == earlier.url || has_no_checkout);
    let is_next_page =
        ended_on == Some(&page.document_id) && page.document_id != earlier.document_id;
    is_same_page || is_next_page || is_reissued && is_same_shop && has_no_checkout
}

/// Payment records keep this to recognise a repeated call, so the text that is hashed must not change.
fn tab_fingerprint(tab: &TabChoice) -> String {
    let text = json!({ "tabId": tab.tab_id, "url": tab.url, "browserId": tab.browser_id });
    fingerprint(&text.to_string().into())
}

fn request_in(error: &Error) -> Option<&str> {
    error.details.get("requestId")?.as_str()
}
