//! A checkout: where its card fields are, and whether a card may go there.

mod arguments;
mod card;
mod outcome;
mod processor;
mod text;

use serde::{Deserialize, Serialize};

pub use self::arguments::{CardFillCall, CheckoutCall, StoreCardData};
pub use self::card::CardValues;
pub use self::outcome::{PaymentOutcome, PaymentReport, Watch};
pub use self::processor::{Processor, built_in_processors, serves_many_sellers};
pub use self::text::{CheckoutButton, CheckoutText, Total};
use crate::error::{Code, Error, Result};
use crate::field::{Field, Form, Handle, Role};
use crate::page::{self, Frame, Page};
use crate::redact::ListedForm;
use crate::uri::PageUrl;

/// Proof that these frames, by the origins that the browser reports, may receive a card.
pub struct MatchedCheckout<'a> {
    pub receiver: Receiver,
    /// Each role is in one frame.
    pub parts: Vec<(&'a Frame, Vec<&'a Field>)>,
    top: &'a Frame,
}

/// The one origin that gets the number and the CVC.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receiver {
    pub url: PageUrl,
    /// Absent if it is the merchant.
    pub processor: Option<Processor>,
}

/// The bridge's reply to `detect_checkout`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DetectedCheckout {
    pub tab_id: u32,
    /// The top page, which is the merchant's.
    pub url: PageUrl,
    pub document_id: String,
    pub receiver: Result<Receiver>,
    pub has_pay_button: bool,
    pub total: Option<Total>,
    pub forms: Vec<ListedForm>,
}

impl<'a> MatchedCheckout<'a> {
    pub fn find(page: &'a Page, processors: &[Processor]) -> Result<Self> {
        let merchant = page.url()?;
        let receiver_of = |frame: &Frame| receiver(page, merchant, frame, processors);
        let with_number = page
            .frames
            .iter()
            .filter(|frame| shows(frame, Role::CardNumber));
        let (allowed, refused): (Vec<_>, Vec<_>) = with_number
            .map(|frame| receiver_of(frame).map(|receiver| (frame, receiver)))
            .partition(Result::is_ok);
        if allowed.len() > 1 {
            return Err(several(merchant));
        }
        let found = allowed.into_iter().chain(refused).next();
        let (holder, receiver) = found.unwrap_or_else(|| Err(no_form(merchant)))?;

        if forms_showing(holder, Role::CardNumber).count() > 1 {
            return Err(several(merchant));
        }
        let own = card_fields(holder);
        let mut taken: Vec<_> = own.iter().map(|field| field.role).collect();
        let mut parts = vec![(holder, own)];
        for frame in page.frames.iter().filter(|frame| frame.id != holder.id) {
            let Ok(other) = receiver_of(frame) else {
                continue;
            };
            let is_receiver = other.url.origin() == receiver.url.origin();
            let is_trusted = other.processor.is_none() || other.processor == receiver.processor;
            let mut fields = card_fields(frame);
            fields.retain(|field| {
                let is_allowed = is_receiver || is_trusted && field.role != Role::CardCvc;
                is_allowed && !taken.contains(&field.role)
            });
            taken.extend(fields.iter().map(|field| field.role));
            parts.extend((!fields.is_empty()).then_some((frame, fields)));
        }
        let stray = page.frames.iter().find(|frame| shows(frame, Role::CardCvc));
        if let Some(stray) = stray.filter(|_| !taken.contains(&Role::CardCvc)) {
            let origin = stray.url.as_ref().ok_or_else(page::unreadable)?.origin();
            return Err(Code::SiteMismatch.because(format!(
                "The card number would go to {} and the CVC to {origin}. A card goes to one \
                 origin only, so nothing was filled. Tell the owner.",
                receiver.url.origin()
            )));
        }
        Ok(Self {
            receiver,
            parts,
            top: &page.frames[0],
        })
    }

    pub fn top(&self) -> &'a Frame {
        self.top
    }

    /// The document and the button that send the payment. `text` is the top page's.
    pub fn pay_button(&self, text: &CheckoutText) -> Option<(&'a str, Handle)> {
        let (holder, _) = self.parts[0];
        let form = forms_showing(holder, Role::CardNumber).next();
        let own = form
            .and_then(|form| form.submit)
            .map(|button| (holder.document_id.as_str(), button));
        let merchants = text
            .pay_button()
            .map(|button| (self.top.document_id.as_str(), button));
        // A processor's frame has buttons of its own, such as the one that picks a card's network.
        let is_embedded = self.receiver.processor.is_some() && holder.id != self.top.id;
        if is_embedded {
            merchants.or(own)
        } else {
            own.or(merchants)
        }
    }
}

impl Receiver {
    pub fn encrypts(&self) -> bool {
        self.processor
            .as_ref()
            .is_some_and(|processor| processor.encrypts)
    }

    /// The origins that it may send the card to.
    pub fn destinations(&self) -> Vec<String> {
        let hosts = self
            .processor
            .iter()
            .flat_map(|processor| &processor.posts_to);
        hosts
            .map(|host| format!("https://{host}"))
            .chain([self.url.origin()])
            .collect()
    }
}

pub fn shows_card_form(page: &Page) -> bool {
    page.frames
        .iter()
        .any(|frame| shows(frame, Role::CardNumber))
}

/// A frame counts only if nobody else stands between it and the merchant's page. An advertisement
/// could hold a processor's frame for its own account.
fn receiver(
    page: &Page,
    merchant: &PageUrl,
    frame: &Frame,
    known: &[Processor],
) -> Result<Receiver> {
    let url = frame.url.as_ref().ok_or_else(page::unreadable)?;
    let processor = known.iter().find(|processor| processor.serves(url));
    if page.outwards_from(frame).all(|outer| outer.id != 0) {
        return Err(page::unreadable());
    }
    for outer in page.outwards_from(frame) {
        let outer = outer.url.as_ref().ok_or_else(page::unreadable)?;
        let site = outer.site();
        if site != merchant.site() && !processor.is_some_and(|processor| processor.serves(outer)) {
            return Err(Code::SiteMismatch
                .because(format!(
                    "The card fields are in a frame from {site}, which is neither the merchant nor \
                     a known processor, so nothing was filled. If it is a processor, the owner can \
                     add it with `blindfill processor add`."
                ))
                .with("site", site));
        }
        if !outer.is_secure() {
            return Err(Code::SiteMismatch
                .because(format!(
                    "A card is never filled over http. Open {site} over https."
                ))
                .with("site", site));
        }
    }
    Ok(Receiver {
        url: url.clone(),
        processor: processor.cloned(),
    })
}

/// Of the form with the number, if the frame has one.
fn card_fields(frame: &Frame) -> Vec<&Field> {
    let forms = frame.forms.iter().map(|form| {
        let fields = form.fields.iter();
        fields
            .filter(|field| field.description.visible && is_for_card(field))
            .collect::<Vec<_>>()
    });
    let has_number = |fields: &[&Field]| fields.iter().any(|field| field.role == Role::CardNumber);
    forms
        .max_by_key(|fields| (has_number(fields), fields.len()))
        .unwrap_or_default()
}

/// A first or last name is the buyer's, unless the page declares it the holder's.
fn is_for_card(field: &Field) -> bool {
    let declares = |token: &str| {
        field
            .description
            .autocomplete
            .to_ascii_lowercase()
            .contains(token)
    };
    match field.role {
        Role::GivenName => declares("cc-given-name"),
        Role::FamilyName => declares("cc-family-name"),
        role => role.is_card(),
    }
}

fn shows(frame: &Frame, role: Role) -> bool {
    forms_showing(frame, role).next().is_some()
}

fn forms_showing(frame: &Frame, role: Role) -> impl Iterator<Item = &Form> {
    frame
        .forms
        .iter()
        .filter(move |form| page::visible(form, role).next().is_some())
}

fn no_form(merchant: &PageUrl) -> Error {
    Code::NoForm.because(format!(
        "{} shows no card number field. Go to its payment step and choose to pay by card, then call again.",
        merchant.site()
    ))
}

fn several(merchant: &PageUrl) -> Error {
    Code::Conflict.because(format!(
        "{} shows more than one card form. Close all but one, then call again.",
        merchant.site()
    ))
}
