//! What the agent is told of a payment.

use extension_core::checkout::{PaymentOutcome, PaymentReport};
use extension_core::error::Error;
use extension_core::redact;
use extension_core::tools::PaymentReply;
use seal::{CardStop, Untraced};
use vault::gate::{Exposure, Payment, Release};

/// What went wrong after a card was released.
pub enum Obstacle {
    /// The extension's own check.
    Refused(Error),
    /// The button was pressed, and the guard saw no request that could take the card.
    Unsent(Option<CardStop>),
    /// The page stopped responding with the real card in it.
    TabClosed,
}

pub fn first(
    report: &PaymentReport,
    obstacle: Option<&Obstacle>,
    payment: &Payment,
) -> PaymentReply {
    let next = match (obstacle, report.outcome, payment.exposure) {
        (Some(Obstacle::Refused(error)), ..) => error.message.clone(),
        (Some(Obstacle::Unsent(stopped)), ..) => unsent(stopped.as_ref(), payment),
        (Some(Obstacle::TabClosed), ..) => {
            "The page stopped responding with the real card in it, so its tab was closed. The card \
             may have been charged. Do not retry; tell the owner."
                .to_owned()
        }
        (_, PaymentOutcome::Failed, Exposure::Framed) => format!(
            "{} The processor's fields were emptied, so load the checkout again first.",
            advice(PaymentOutcome::Failed)
        ),
        (_, PaymentOutcome::Filled, Exposure::Framed | Exposure::Driven) => {
            "The real card is in the page, so your browser tool is paused until it is cleared in \
             30 s. A person must press the button; otherwise use pay_checkout."
                .to_owned()
        }
        (None, outcome, _) => advice(outcome).to_owned(),
    };
    of(report, &next)
}

pub fn repeated(release: &Release) -> PaymentReply {
    let report = release
        .report
        .clone()
        .unwrap_or(PaymentReport::bare(PaymentOutcome::Unknown));
    let next = "This is the earlier call's outcome; nothing was filled or paid again. Do not retry. \
        For a second payment, call request_confirmation first.";
    PaymentReply {
        repeated: true,
        ..of(&report, next)
    }
}

pub fn outcome(release: &Release) -> PaymentOutcome {
    release
        .report
        .as_ref()
        .map_or(PaymentOutcome::Unknown, |report| report.outcome)
}

fn of(report: &PaymentReport, next: &str) -> PaymentReply {
    PaymentReply {
        outcome: report.outcome,
        filled_fields: report.filled_fields.clone(),
        failed_fields: report.failed_fields.clone(),
        next: next.to_owned(),
        repeated: false,
    }
}

fn advice(outcome: PaymentOutcome) -> &'static str {
    match outcome {
        PaymentOutcome::Filled => {
            "Press the page's pay button within 30 s. After that the card is cleared."
        }
        PaymentOutcome::Submitted => "Read the page for the order's details.",
        PaymentOutcome::Rejected => "The card was refused. Do not retry; tell the owner.",
        PaymentOutcome::Challenge => {
            "The bank or the site needs a person. Do not retry; tell the owner."
        }
        PaymentOutcome::Failed => {
            "Nothing was sent. See failedFields; if it is empty, the form needs something else \
             filled or ticked first. Do that, then call again."
        }
        PaymentOutcome::Unknown => {
            "The card may have been charged. Do not retry; look at the page and tell the owner."
        }
    }
}

fn unsent(stopped: Option<&CardStop>, payment: &Payment) -> String {
    let host = payment
        .receiver
        .split_once("://")
        .map_or("", |(_, host)| host);
    let add = format!("`blindfill processor add NAME --frame {host}");
    let cause = match stopped {
        Some(CardStop::Untraced(untraced)) => format!(
            "The request was stopped, because this could not be traced to the merchant's server: \
             {}. Load the checkout again and call again. The owner will be shown these details, \
             and can allow them.",
            listed(untraced)
        ),
        Some(CardStop::OtherOrigin(to)) => format!(
            "The page tried to send the card to {to}, and was stopped. If that is its processor, the \
             owner can allow it with {add} --posts-to HOST`."
        ),
        Some(CardStop::Insecure(to)) => {
            format!("The page tried to send the card to {to} in the clear, and was stopped.")
        }
        Some(CardStop::Unsealable(_)) => format!(
            "The page's request holds it in a way that cannot be sealed, and was stopped. The owner \
             can allow the real card in the page with {add} --encrypts`."
        ),
        None => {
            return format!(
                "The button was pressed, but this card was not sent. The merchant may have charged \
                 another that it holds. Do not retry; look at the page and tell the owner. If the \
                 page encrypts cards itself, they can allow the real card in it with {add} --encrypts`."
            );
        }
    };
    format!("The card was not sent, whatever the page says. {cause}")
}

/// Without the values, since a header or a cookie may be one that the agent must not read.
fn listed(untraced: &[Untraced]) -> String {
    let names = untraced.iter().map(|it| match it {
        Untraced::Address(address) => format!("the address {}", redact::url(address)),
        Untraced::Value { name, .. } | Untraced::Missing { name, .. } => redact::capped(name, 80),
    });
    names.collect::<Vec<_>>().join(", ")
}
