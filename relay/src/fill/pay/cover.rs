//! What keeps a card from the agent's driver while it is in use, and how that ends.

use std::sync::Arc;
use std::time::Duration;

use extension_core::checkout::{CardValues, PaymentOutcome, PaymentReport};
use extension_core::error::{Code, Error, Result};
use extension_core::secret::Secret;
use guard::CardInPage;
use seal::{CardSealRequest, CardStatus, CardStop, ExpectedPayment, SealedCard, Untraced};
use vault::gate::{Disclosure, Payment};
use vault::{Card, CardSecrets};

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
    /// Gives the values for the page, which in a sealed fill are stand-ins.
    pub async fn begin(
        checkout: &Checkout,
        payment: &Payment,
        card: &Card,
        secrets: CardSecrets,
        disclosure: &Disclosure,
    ) -> Result<(Self, CardValues)> {
        let CardSecrets { number, cvc, name } = secrets;
        let values = |number, cvc: Option<Secret>| CardValues {
            number,
            exp_month: format!("{:02}", card.expiry.month).into(),
            exp_year: card.expiry.year.to_string().into(),
            cvc: cvc.unwrap_or_default(),
            name: name.unwrap_or_default(),
        };
        let receiver = &checkout.receiver;
        let guarded = checkout
            .browser
            .guarded
            .as_ref()
            .zip(checkout.traced.as_ref());
        let Some((guarded, traced)) = guarded.filter(|_| !receiver.encrypts()) else {
            let (number, cvc) = (
                disclosure.of(&number)?,
                cvc.map(|it| disclosure.of(&it)).transpose()?,
            );
            let cover = match guarded {
                Some((guarded, _)) => {
                    let exposed =
                        guarded.expose_card(&payment.url, &receiver.url, &number, cvc.as_ref());
                    Self::Suspended(Box::new(exposed.await?))
                }
                None => Self::None,
            };
            return Ok((cover, values(number, cvc)));
        };
        let stand_in = card.brand.stand_in();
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
        let values = values(stand_in.into(), sealed.cvc_stand_in().map(Secret::from));
        Ok((Self::Sealed(sealed), values))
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
