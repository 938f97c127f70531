//! Which fields an address goes into.

mod part;
mod spellings;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::part::Part;
pub use self::spellings::{Spelled, Spellings, is_dial_list};
use crate::entry::{self, fold};
use crate::error::{Code, Result};
use crate::field::{Field, FieldDescription, Form, FormKind, Role, Section};
use crate::page::{self, Frame, Page};
use crate::plan::Failure;
use crate::redact::Listing;
use crate::tools::TabChoice;
use crate::tools::limits::{MAX_ID, MAX_URL};
use crate::uri::PageUrl;

const HOUSE_NUMBERS: [&str; 8] = [
    "housenumber",
    "houseno",
    "streetnumber",
    "hausnummer",
    "hausnr",
    "huisnummer",
    "numerocivico",
    "numerdomu",
];
/// What a box for the whole line also says, as in "Straße und Hausnummer".
const STREETS: [&str; 6] = [
    "streetand",
    "streetname",
    "straße",
    "strasse",
    "straat",
    "address",
];

/// The arguments of `get_address_fields` on the bridge.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddressFormsCall {
    #[serde(flatten)]
    pub tab: TabChoice,
    pub address_type: Option<Section>,
}

/// The arguments of `fill_address` and `fill_verified_address` on the bridge.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddressCall {
    #[serde(flatten)]
    pub tab: TabChoice,
    pub address_type: Option<Section>,
    /// The document that the gate decided on.
    #[schemars(length(max = MAX_ID))]
    pub document_id: String,
    /// The origin that the gate decided on.
    #[schemars(length(max = MAX_URL))]
    pub receiver: String,
    pub spellings: Spellings,
}

/// The bridge's reply to `get_address_fields`.
#[derive(Debug, Serialize, Deserialize)]
pub struct AddressForms {
    pub listing: Listing,
    pub target: Result<Target>,
}

/// The document that a fill would go to.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub document_id: String,
    pub url: PageUrl,
    pub embedder: Option<PageUrl>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AddressReport {
    pub filled_fields: Vec<Role>,
    pub failed_fields: Vec<Failure>,
}

pub fn is_address_form(form: &Form) -> bool {
    form.kind != FormKind::Login && form.fields.iter().any(|field| field.role.is_contact())
}

/// The frame with the fullest address form.
pub fn target(page: &Page, section: Option<Section>) -> Result<Target> {
    let site = page.url()?.site();
    let forms = page
        .frames
        .iter()
        .flat_map(|frame| &frame.forms)
        .filter(|form| is_address_form(form));
    let shown = forms
        .flat_map(|form| &form.fields)
        .filter(|field| is_postal(field));
    let shows = |wanted| shown.clone().any(|field| field.section == Some(wanted));
    if section.is_none() && shows(Section::Billing) && shows(Section::Shipping) {
        return Err(Code::InvalidArguments.because(
            "The page has both a billing and a shipping address. Call once for each, with addressType.",
        ));
    }
    let sized = page
        .frames
        .iter()
        .rev()
        .map(|frame| (frame, fields_in(frame, section)));
    let best = sized
        .filter(|(_, fields)| !fields.is_empty())
        .max_by_key(|(_, fields)| rank(fields, section));
    let (frame, _) = best.ok_or_else(|| {
        Code::NoForm.because(format!(
            "{site} shows no such address form. Open it, or leave out addressType, then call again."
        ))
    })?;
    let url = frame.url.clone().ok_or_else(page::unreadable)?;
    Ok(Target {
        document_id: frame.document_id.clone(),
        url,
        embedder: frame.embedder.clone(),
    })
}

/// The fields to fill: the visible ones, a box for the house number, which counts as a second
/// `Line1`, and the lists that a page has hidden behind widgets of its own.
pub fn fields_to_fill(frame: &Frame, section: Option<Section>) -> Vec<Field> {
    let mut fields: Vec<_> = fields_in(frame, section).into_iter().cloned().collect();
    let Some(street) = fields
        .iter()
        .find(|field| field.role == Role::Line1 && !is_house_number(&field.description))
        .cloned()
    else {
        return fields;
    };
    let is_beside =
        |it: &&FieldDescription| it.visible && it.index.abs_diff(street.description.index) == 1;
    if let Some(number) = frame
        .description
        .fields
        .iter()
        .filter(is_beside)
        .find(|it| is_house_number(it))
    {
        fields.retain(|field| field.description.handle != number.handle);
        fields.push(Field {
            description: number.clone(),
            ..street.clone()
        });
    }
    for role in [Role::Country, Role::Region] {
        let all = frame.forms.iter().flat_map(|form| &form.fields);
        let mut lists = all.filter(|field| field.role == role && entry::is_list(field));
        let is_its_own = |field: &&Field| {
            let form = field.description.form;
            form.is_some() && form == street.description.form && field.section == street.section
        };
        let is_missing = fields.iter().all(|field| field.role != role);
        fields.extend(lists.find(is_its_own).filter(|_| is_missing).cloned());
    }
    fields
}

/// The given and the family name. The family name is the last word, with any lower-case particles
/// before it, as in "van der Berg".
pub fn split_name(full: &str) -> Option<(String, String)> {
    let words: Vec<_> = full.split_whitespace().collect();
    let (_, before) = words
        .split_last()
        .filter(|(_, before)| !before.is_empty())?;
    let last_given = before
        .iter()
        .rposition(|word| !word.starts_with(char::is_lowercase));
    let (given, family) = words.split_at(last_given.unwrap_or(0) + 1);
    Some((given.join(" "), family.join(" ")))
}

fn is_house_number(field: &FieldDescription) -> bool {
    let shown = fold(&format!("{} {}", field.label, field.placeholder));
    let named = fold(&format!("{} {}", field.name, field.id));
    HOUSE_NUMBERS
        .iter()
        .any(|word| shown.contains(word) || named.contains(word))
        && !STREETS.iter().any(|word| shown.contains(word))
}

/// The visible fields of the frame's fullest form: those of the section, and those that belong to
/// no section and have no counterpart in it.
fn fields_in(frame: &Frame, section: Option<Section>) -> Vec<&Field> {
    let forms = frame
        .forms
        .iter()
        .rev()
        .filter(|form| is_address_form(form))
        .map(|form| {
            let all = form
                .fields
                .iter()
                .filter(|field| field.description.visible && field.role.is_contact());
            let is_own = |field: &Field| section.is_none() || field.section == section;
            let is_shared = |field: &Field| {
                field.section.is_none()
                    && !all
                        .clone()
                        .any(|other| is_own(other) && other.role == field.role)
            };
            let fields: Vec<_> = all
                .clone()
                .filter(|field| is_own(field) || is_shared(field))
                .collect();
            // What is left of a form for the other section, such as its email box, is no address form.
            let is_others =
                all.clone().any(is_postal) && !fields.iter().any(|field| is_postal(field));
            if is_others { Vec::new() } else { fields }
        });
    forms
        .max_by_key(|fields| rank(fields, section))
        .unwrap_or_default()
}

fn is_postal(field: &Field) -> bool {
    field.description.visible && matches!(field.role, Role::Line1 | Role::City | Role::PostalCode)
}

/// A form that names the section comes before a larger one that does not.
fn rank(fields: &[&Field], section: Option<Section>) -> (bool, usize) {
    (
        section.is_some() && fields.iter().any(|field| field.section == section),
        fields.len(),
    )
}
