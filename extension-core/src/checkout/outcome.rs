//! What became of a payment, judged only from what the page newly shows.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text::CheckoutText;
use crate::Millis;
use crate::classify::mentions;
use crate::field::{FormKind, Role};
use crate::page::Page;
use crate::plan::Failure;
use crate::uri::PageUrl;

const ANSWER_WITHIN: Millis = 15_000;
/// How long a new page that says nothing either way must stay to count as the next step.
const SETTLED_AFTER: Millis = 1_000;
/// The smallest window that the 3-D Secure standard gives a bank, in pixels, less a margin.
const MIN_BANK_FRAME: (u32, u32) = (240, 240);

const THANKS: &str = "thank you for|thanks for|thank you!|order confirmed|order is confirmed|order has been|order placed|\
    order received|booking confirmed|payment successful|payment succeeded|payment received|payment complete|payment accepted|\
    vielen dank|danke für|zahlung erfolgreich|merci pour|paiement accepté|commande confirmée|gracias por|pago realizado|\
    grazie per|obrigado|bedankt voor|dziękujemy|спасибо за|ありがとうございま|支付成功|결제가 완료";
const REFUSALS: &str = "declined|rejected|refused|failed|unsuccessful|not successful|couldn't|could not|unable to|\
    insufficient|has expired|incorrect|invalid|abgelehnt|fehlgeschlagen|refusé|échoué|rechazad|rifiutat|recusad|\
    geweigerd|odrzucon|отклон|拒否|失败|거절";
/// A refusal counts only in a line that says what was refused.
const PAYMENTS: &str = "card|payment|transaction|funds|security code|cvc|cvv|karte|zahlung|carte|paiement|tarjeta|pago|\
    carta|pagamento|cartão|kaart|betaling|płatność|карт|плат|カード|決済|支付|카드|결제";
const CHALLENGES: &str = "3-d secure|3d secure|verified by visa|visa secure|identity check|safekey|banking app|\
    one-time pass|one-time code|verify your purchase|verify this payment|authenticate";
const BANK_FRAMES: &str =
    "3ds|3d-secure|3dsecure|three-d|threeds|challenge|cardinal|/acs|acs.|authenticat";
const TROUBLE: &str = "error|went wrong|failed|unsuccessful|try again|timed out|expired|unavailable|couldn't|unable to|\
    not placed|not been charged|sorry|fehler|erreur";
const WAITING: &str = "processing.|processing…|processing payment|processing your payment|please wait|redirecting|payment is pending|\
    bitte warten|patienter|procesando";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PaymentOutcome {
    Filled,
    Submitted,
    Rejected,
    /// The bank, or a CAPTCHA, wants a person.
    Challenge,
    /// The card was not sent.
    Failed,
    /// It may have been charged.
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PaymentReport {
    pub outcome: PaymentOutcome,
    pub filled_fields: Vec<Role>,
    pub failed_fields: Vec<Failure>,
    /// The top document that the tab ended on. Absent unless the button may have been pressed.
    pub ended_on: Option<String>,
}

/// The page as it was before the button was pressed.
pub struct Watch {
    merchant: PageUrl,
    checkout_id: String,
    known: HashSet<String>,
    had_challenge: bool,
    started: Millis,
    /// The document that has replaced the checkout, and since when.
    successor: Option<(String, Millis)>,
}

impl PaymentReport {
    pub fn bare(outcome: PaymentOutcome) -> Self {
        Self {
            outcome,
            filled_fields: Vec::new(),
            failed_fields: Vec::new(),
            ended_on: None,
        }
    }
}

impl Watch {
    pub fn start(page: &Page, merchant: &PageUrl, text: &CheckoutText, now: Millis) -> Self {
        Self {
            merchant: merchant.clone(),
            checkout_id: page.frames[0].document_id.clone(),
            known: sayings(page, text).chain(bank_frames(page)).collect(),
            had_challenge: asks_a_person(page),
            started: now,
            successor: None,
        }
    }

    /// `None` means that it is too soon to say.
    pub fn judge(
        &mut self,
        page: &Page,
        text: &CheckoutText,
        now: Millis,
    ) -> Option<PaymentOutcome> {
        let is_late = !(0..ANSWER_WITHIN).contains(&(now - self.started)) || page.frames.is_empty();
        self.seen(page, text, now)
            .or(is_late.then_some(PaymentOutcome::Unknown))
    }

    fn seen(&mut self, page: &Page, text: &CheckoutText, now: Millis) -> Option<PaymentOutcome> {
        let (top, url) = (page.frames.first()?, page.url().ok()?);
        let news: Vec<_> = sayings(page, text)
            .filter(|line| !self.known.contains(line))
            .collect();
        let says = |phrases| news.iter().any(|line| mentions(line, phrases));
        let has_bank_frame = bank_frames(page).any(|hints| !self.known.contains(&hints));
        let is_broken = top.activity.status >= 500;
        let is_refused = news
            .iter()
            .any(|line| mentions(line, REFUSALS) && mentions(line, PAYMENTS));
        match (says(THANKS), is_refused) {
            _ if has_bank_frame || asks_a_person(page) && !self.had_challenge => {
                return Some(PaymentOutcome::Challenge);
            }
            _ if is_broken => return Some(PaymentOutcome::Unknown),
            (true, true) => return Some(PaymentOutcome::Unknown),
            (false, true) => return Some(PaymentOutcome::Rejected),
            (true, false) if !says(WAITING) && !says(TROUBLE) => {
                return Some(PaymentOutcome::Submitted);
            }
            _ if says(CHALLENGES) && !says(WAITING) => return Some(PaymentOutcome::Challenge),
            _ => {}
        }
        if top.document_id == self.checkout_id || page.loading || top.activity.busy || says(WAITING)
        {
            return None;
        }
        let since = match &self.successor {
            Some((id, since)) if *id == top.document_id => *since,
            _ => self.successor.insert((top.document_id.clone(), now)).1,
        };
        let has_moved_on = url.shares_owner_with(&self.merchant)
            && top.activity.status < 400
            && !says(TROUBLE)
            && !text.offers_to_pay()
            && !super::shows_card_form(page)
            && page
                .frames
                .iter()
                .all(|frame| frame.sign_in_form().is_none());
        let outcome = if has_moved_on {
            PaymentOutcome::Submitted
        } else {
            PaymentOutcome::Unknown
        };
        (now - since >= SETTLED_AFTER).then_some(outcome)
    }
}

/// The top page's text, and what the frames say beside their fields. Each line gets a full stop,
/// so that a phrase can ask to be at its end.
fn sayings<'a>(page: &'a Page, text: &'a CheckoutText) -> impl Iterator<Item = String> + 'a {
    let texts = page
        .frames
        .iter()
        .flat_map(|frame| &frame.description.texts)
        .map(|text| &text.text);
    text.lines
        .iter()
        .chain(texts)
        .map(|line| line.to_lowercase().replace('’', "'") + ".")
}

fn bank_frames(page: &Page) -> impl Iterator<Item = String> {
    let widgets = page
        .frames
        .iter()
        .flat_map(|frame| &frame.description.widgets);
    let large = widgets.filter(|it| it.width >= MIN_BANK_FRAME.0 && it.height >= MIN_BANK_FRAME.1);
    large
        .map(|widget| widget.hints.to_lowercase())
        .filter(|hints| mentions(hints, BANK_FRAMES))
}

fn asks_a_person(page: &Page) -> bool {
    let mut forms = page.frames.iter().flat_map(|frame| &frame.forms);
    page.shows_challenge()
        || forms.any(|form| {
            form.kind == FormKind::Code && form.fields.iter().any(|field| field.description.visible)
        })
}
