//! What keeps a card from the agent's driver while it is in use, and how that ends.

use std::sync::Arc;
use std::time::Duration;

use extension_core::checkout::{CardValues, PaymentOutcome, PaymentReport};
use extension_core::error::{Code, Error, Result};
use guard::CardInPage;
use seal::{CardSealRequest, CardStatus, CardStop, ExpectedPayment, SealedCard, Untraced};
use vault::Card;
use vault::gate::Payment;

use super::checkout::Checkout;
use super::reply::Obstacle;
use super::traced;

/// A page may say that it is done a moment before its request leaves.
const LEAVES_WITHIN: Duration = Duration::from_millis(500);
/// The browser's error page would interrupt a driver that loaded the checkout again before it.
const ERROR_SHOWN_WITHIN: Duration = Duration::from_millis(750);
/// The extension clears a card after 30 s, and a background tab's timer may be a second late.
const CLEARED_WITHIN: Duration = Duration::from_secs(32);

pub enum Cover {
    Sealed(SealedCard),
    Suspended(Box<CardInPage>),
    /// The owner's own browser has no guard.
    None,
}

/// What the page showed, set against what the guard saw.
pub struct Settled {
    pub report: PaymentReport,
    pub obstacle: Option<Obstacle>,
    /// The seal of a card that was filled for someone else to send.
    pub waiting: Option<SealedCard>,
}

impl Cover {
    /// In a sealed fill the values become stand-ins.
    pub async fn begin(
        checkout: &Checkout,
        payment: &Payment,
        card: &Card,
        values: &mut CardValues,
    ) -> Result<Self> {
        let (Some(guarded), Some(traced)) = (&checkout.browser.guarded, &checkout.traced) else {
            return Ok(Self::None);
        };
        let receiver = &checkout.receiver;
        let cvc = Some(values.cvc.clone()).filter(|cvc| !cvc.expose().is_empty());
        if receiver.encrypts() {
            let exposed =
                guarded.expose_card(&payment.url, &receiver.url, &values.number, cvc.as_ref());
            return exposed.await.map(Box::new).map(Self::Suspended);
        }
        let stand_in = card.brand.stand_in();
        let number = std::mem::replace(&mut values.number, stand_in.into());
        let request = CardSealRequest {
            number,
            number_stand_in: stand_in.to_owned(),
            cvc,
            origins: receiver.destinations(),
            expected: ExpectedPayment {
                served: Arc::clone(&traced.served),
                amount: traced::amount(payment.money),
                confirmed: payment.untraced.clone(),
            },
        };
        let sealed = guarded.seal_card(request).await?;
        values.cvc = sealed.cvc_stand_in().unwrap_or_default().into();
        Ok(Self::Sealed(sealed))
    }

    /// Ends only if the guard has stopped the checkout's form, which leaves an error in the tab.
    pub async fn lost_page(&self) {
        match self {
            Self::Sealed(sealed) => {
                sealed.lost_page().await;
                tokio::time::sleep(ERROR_SHOWN_WITHIN).await;
            }
            Self::Suspended(_) | Self::None => std::future::pending().await,
        }
    }

    /// Ends the cover in its time, given the extension's report.
    pub async fn settle(self, report: Result<PaymentReport>) -> Settled {
        let (mut report, mut obstacle) = match report {
            Ok(report) => (report, None),
            // Only these leave it open how far the extension came.
            Err(Error {
                code: Code::Timeout | Code::NoBrowser | Code::Unsupported,
                ..
            }) => (PaymentReport::bare(PaymentOutcome::Unknown), None),
            Err(error) => (
                PaymentReport::bare(PaymentOutcome::Failed),
                Some(Obstacle::Refused(error)),
            ),
        };
        let is_left_in_page = report.ended_on.is_none() && report.outcome != PaymentOutcome::Failed;
        let mut waiting = None;
        match self {
            Self::Sealed(sealed) if report.outcome == PaymentOutcome::Filled => {
                waiting = Some(sealed)
            }
            Self::Sealed(sealed) => {
                let status = sealed.decided(LEAVES_WITHIN).await;
                obstacle = correct(&mut report, status).or(obstacle);
            }
            Self::Suspended(in_page) if is_left_in_page => {
                tokio::spawn(async move {
                    tokio::time::sleep(CLEARED_WITHIN).await;
                    in_page.end().await
                });
            }
            Self::Suspended(in_page) => {
                if !in_page.end().await {
                    obstacle = Some(Obstacle::TabClosed);
                }
            }
            Self::None => {}
        }
        Settled {
            report,
            obstacle,
            waiting,
        }
    }
}

impl Settled {
    /// What was untraced in the request that was stopped, if one was.
    pub fn untraced(&self) -> Vec<Untraced> {
        match &self.obstacle {
            Some(Obstacle::Unsent(Some(CardStop::Untraced(untraced)))) => untraced.clone(),
            _ => Vec::new(),
        }
    }
}

/// Changes an outcome that the guard knows to be wrong.
fn correct(report: &mut PaymentReport, status: CardStatus) -> Option<Obstacle> {
    if status.number_sent {
        if report.outcome == PaymentOutcome::Failed {
            report.outcome = PaymentOutcome::Unknown;
        }
        return None;
    }
    let is_untraced = matches!(status.stopped, Some(CardStop::Untraced(_)));
    if !is_untraced
        && matches!(
            report.outcome,
            PaymentOutcome::Failed | PaymentOutcome::Challenge
        )
    {
        return None;
    }
    // With nothing stopped, the merchant may have charged a card that it had already.
    report.outcome = match status.stopped {
        Some(_) => PaymentOutcome::Failed,
        None => PaymentOutcome::Unknown,
    };
    Some(Obstacle::Unsent(status.stopped))
}
