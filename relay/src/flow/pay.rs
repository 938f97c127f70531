//! A payment: the whole path of a card from the vault to the checkout.

mod cards;
mod checkout;
mod reply;

use std::sync::Arc;
use std::time::Duration;

use extension_core::Millis;
use extension_core::checkout::{
    CardValues, DetectedCheckout, PaymentOutcome, PaymentReport, Receiver, StoreCardData,
};
use extension_core::error::{Code, Error, Result};
use extension_core::secret::Secret;
use extension_core::tools::{Name, TabChoice};
use guard::Suspension;
use seal::{CardSealRequest, SealedCard};
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::cards::SuppliedCards;
use self::checkout::Checkout;
use super::Relay;
use crate::access::AgentKey;
use crate::audit::EntryKind;
use crate::crypto::{fingerprint, make_token};
use crate::gate::{Exposure, Payment, PaymentCall, Permit, Release};
use crate::money::Money;
use crate::store::Batch;
use crate::vault::Card;
use crate::word;

/// How long a call for the same card and amount may be the first one over again.
const REISSUED_WITHIN: Millis = 10 * 60_000;
/// A page may say that it is done a moment before its request leaves.
const LEAVES_WITHIN: Duration = Duration::from_millis(500);
/// The extension clears a card after 30 s, and a background tab's timer may be a second late.
const CLEARED_WITHIN: Duration = Duration::from_secs(32);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pay {
    #[serde(flatten)]
    tab: TabChoice,
    amount: String,
    currency: String,
    card_id: Option<String>,
    card_token: Option<Secret>,
}

/// What keeps the card from the agent's driver while it is in use.
enum Cover {
    Sealed(SealedCard),
    Suspended(Suspension),
    /// The owner's own browser has no guard.
    None,
}

impl Relay {
    /// `tool` is `fill_card` or `pay_checkout`.
    pub(super) async fn pay(&self, key: &AgentKey, tool: Name, arguments: Pay) -> Result<Value> {
        let money = Money::parse(&arguments.amount, &arguments.currency)?;
        // A second call waits here, and then finds the first one's record.
        let turn = self
            .paying
            .lock()
            .entry(key.id.clone())
            .or_default()
            .clone();
        let _turn = turn.lock().await;
        let card_id = self.card_id(key, &arguments).await?;

        let call = PaymentCall {
            tool,
            tab: fingerprint(&json!(arguments.tab).to_string().into()),
        };
        let releases = self.releases_like(key, &card_id, money);
        let sent = releases
            .filter(|it| it.call.tool == tool && reply::outcome(it) != PaymentOutcome::Failed);
        let earlier = sent.max_by_key(|release| release.at);
        let found = self.find_checkout(key, &arguments.tab).await;
        let page = found.as_ref().ok().map(|(_, detected)| detected);
        let repeated = earlier.filter(|earlier| is_repeat(earlier, &call, &arguments.tab, page));
        let prepared = found.and_then(|(browser, detected)| {
            let (checkout, card) = (Checkout::of(browser, detected)?, self.card(key, &card_id)?);
            let payment = self.payment(key, &checkout, &card, money);
            Ok((checkout, card, payment))
        });
        let is_confirmed = prepared
            .as_ref()
            .is_ok_and(|(.., it)| self.gate.is_confirmed(key, it));
        if let Some(release) = repeated.filter(|_| !is_confirmed) {
            return Ok(reply::repeated(&release));
        }

        let (checkout, card, payment) = prepared?;
        if tool == Name::PayCheckout && !checkout.has_pay_button {
            return Err(Code::NoForm.because(
                "It is not clear which button pays. Call fill_card, then press the button yourself.",
            ));
        }
        let _tab = self.take_turn(&checkout.browser, checkout.tab_id)?;
        let describe = || {
            Ok(self.payment(
                &*self.unrevoked(&key.id)?,
                &checkout,
                &*self.card(key, &card_id)?,
                money,
            ))
        };
        let decided = self.gate.decide_payment(key, call, describe).await;
        self.supplied_cards
            .follow(key, &card_id, decided.as_ref().err().and_then(request_in));
        let (permit, release) = decided?;

        let (report, cover) = self
            .fill_card(permit, &card, &checkout, tool, money)
            .await?;
        let (report, stopped) = self.settle(key, &payment, report, cover).await;
        self.keep_outcome(key, &payment, release, &report).await;
        Ok(reply::first(&report, stopped.as_ref(), &payment))
    }

    pub(super) async fn request_confirmation(
        &self,
        key: &AgentKey,
        arguments: Pay,
    ) -> Result<Value> {
        let money = Money::parse(&arguments.amount, &arguments.currency)?;
        let card = self.card(key, &self.card_id(key, &arguments).await?)?;
        let (browser, detected) = self.find_checkout(key, &arguments.tab).await?;
        let payment = self.payment(key, &Checkout::of(browser, detected)?, &card, money);
        let Some(request) = self.gate.confirm_ahead(key, &payment).await? else {
            return Ok(
                json!({ "status": "approved", "next": "The card's policy allows it. Make the call now." }),
            );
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
        money: Money,
    ) -> Result<(Result<PaymentReport>, Cover)> {
        let secrets = self.vault.open_card(permit, card)?;
        let mut values = CardValues {
            number: secrets.number,
            exp_month: format!("{:02}", card.expiry.month).into(),
            exp_year: card.expiry.year.to_string().into(),
            cvc: secrets.cvc.unwrap_or_default(),
            name: secrets.name.unwrap_or_default(),
        };
        let cover = match &checkout.browser.guarded {
            Some(guarded) => cover(guarded, &checkout.receiver, card, &mut values).await?,
            None => Cover::None,
        };
        let card_token = make_token("");
        let stored = StoreCardData {
            card: values,
            card_token: card_token.clone(),
            document_id: checkout.document_id.clone(),
            receiver: checkout.receiver.url.origin(),
        };
        let mut fill = json!(money);
        fill["tabId"] = checkout.tab_id.into();
        fill["cardToken"] = json!(card_token);
        fill["processors"] = json!(self.gate.known_processors());
        let stored = checkout
            .browser
            .link
            .call::<Value>(Name::StoreCardData, json!(stored));
        let filled = checkout.browser.link.call(tool, fill);
        Ok((
            tokio::try_join!(stored, filled).map(|(_, report)| report),
            cover,
        ))
    }

    /// Sets what the page showed against what the guard saw leave, and ends the cover in its time.
    async fn settle(
        &self,
        key: &AgentKey,
        payment: &Payment,
        report: Result<PaymentReport>,
        cover: Cover,
    ) -> (PaymentReport, Option<reply::Obstacle>) {
        let (mut report, mut obstacle) = match report {
            Ok(report) => (report, None),
            // Only these leave it open how far the extension came.
            Err(Error {
                code: Code::Timeout | Code::NoBrowser | Code::Unsupported,
                ..
            }) => (PaymentReport::bare(PaymentOutcome::Unknown), None),
            Err(error) => (
                PaymentReport::bare(PaymentOutcome::Failed),
                Some(reply::Obstacle::Refused(error)),
            ),
        };
        let is_left_in_page = report.ended_on.is_none() && report.outcome != PaymentOutcome::Failed;
        match cover {
            Cover::Sealed(sealed) if report.outcome == PaymentOutcome::Filled => {
                let (audit, mut entry) = (
                    self.audit.clone(),
                    payment.entry(EntryKind::Fill, key, "Held", ""),
                );
                tokio::spawn(async move {
                    let sent_to = sealed.final_status().await.sent_to;
                    let status = sent_to.map_or("it was not sent".to_owned(), |to| {
                        format!("it went to {to}")
                    });
                    entry.summary.push_str(&status);
                    audit.record(entry).await
                });
            }
            Cover::Sealed(sealed) => {
                let status = sealed.decided(LEAVES_WITHIN).await;
                if status.number_sent && report.outcome == PaymentOutcome::Failed {
                    report.outcome = PaymentOutcome::Unknown;
                } else if !status.number_sent
                    && !matches!(
                        report.outcome,
                        PaymentOutcome::Failed | PaymentOutcome::Challenge
                    )
                {
                    // With nothing stopped, the merchant may have charged a card that it had already.
                    let was_stopped = status.stopped.is_some();
                    report.outcome = if was_stopped {
                        PaymentOutcome::Failed
                    } else {
                        PaymentOutcome::Unknown
                    };
                    obstacle = Some(reply::Obstacle::Unsent(status.stopped));
                }
            }
            Cover::Suspended(suspension) if is_left_in_page => {
                tokio::spawn(async move {
                    tokio::time::sleep(CLEARED_WITHIN).await;
                    drop(suspension);
                });
            }
            Cover::Suspended(_) | Cover::None => {}
        }
        (report, obstacle)
    }

    /// The card has gone by now, so a failure here is not the caller's.
    async fn keep_outcome(
        &self,
        key: &AgentKey,
        payment: &Payment,
        release: Release,
        report: &PaymentReport,
    ) {
        let mut batch = Batch::default();
        let is_unsent = report.outcome == PaymentOutcome::Failed
            && (report.ended_on.is_none() || payment.exposure == Exposure::Sealed);
        let counts = release.counts && !is_unsent;
        batch.put(
            &self.gate.releases,
            Release {
                report: Some(report.clone()),
                counts,
                ..release
            },
        );
        let entry = payment.entry(EntryKind::Fill, key, "Filled", &word(report.outcome));
        let (kept, logged) = tokio::join!(self.records.commit(batch), self.audit.record(entry));
        self.changes.announce();
        if let Err(error) = kept.and(logged) {
            tracing::error!("A payment's outcome was not recorded: {error}");
        }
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

/// In a sealed fill the values become stand-ins.
async fn cover(
    guarded: &guard::Browser,
    receiver: &Receiver,
    card: &Card,
    values: &mut CardValues,
) -> Result<Cover> {
    let cvc = Some(values.cvc.clone()).filter(|cvc| !cvc.expose().is_empty());
    if receiver.encrypts() {
        let suspension = guarded.suspend_drivers();
        suspension
            .release_card(&receiver.url, &values.number)
            .await?;
        cvc.iter()
            .try_for_each(|cvc| suspension.release_code(&receiver.url, cvc))?;
        return Ok(Cover::Suspended(suspension));
    }
    let stand_in = card.brand.stand_in();
    let number = std::mem::replace(&mut values.number, stand_in.into());
    let request = CardSealRequest {
        number,
        number_stand_in: stand_in.to_owned(),
        cvc,
        origins: receiver.destinations(),
    };
    let sealed = guarded.seal_card(request).await?;
    values.cvc = sealed.cvc_stand_in().unwrap_or_default().into();
    Ok(Cover::Sealed(sealed))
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

fn request_in(error: &Error) -> Option<&str> {
    error.details.get("requestId")?.as_str()
}
