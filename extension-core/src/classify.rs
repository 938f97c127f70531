//! Finds the forms in a page description and says what each field is for.
//!
//! Every string is read into a set of concepts. The fields are split into groups, each field
//! gets a first guess from its own words, each group a purpose from weighted signals, and the
//! purpose then settles the roles.

mod account;
mod buttons;
mod caption;
mod card;
mod code;
mod concept;
mod contact;
mod group;
mod guess;
mod meaning;
mod neighbours;
mod page;
mod phrases;
mod purpose;
mod second_factor;
mod section;
mod status;
mod vocabulary;
mod words;

use crate::field::{Field, FieldDescription, Form, FormKind, PageDescription, Role};
use concept::Concept;
use group::Group;
use page::Page;
pub use phrases::{is_one_of, mentions};
pub use second_factor::{
    asks_for_second_factor, awaits_push_or_choice, is_second_step, wants_other_secret,
    wants_sent_code,
};
pub use status::{Challenge, blames_captcha, challenge, says_password_expired, shows_failure};
use words::Concepts;
pub use words::load_vocabulary;

/// The page's forms, in document order. A form's fields are either all visible or all invisible,
/// so a hidden field never joins a form that a person can see.
pub fn classify(description: &PageDescription) -> Vec<Form> {
    let page = Page::read(description);
    group::split(&page)
        .iter()
        .filter_map(|group| form_of(&page, group))
        .collect()
}

/// How likely a button is to bring up a sign-in form, the likeliest lowest. `None` if its caption
/// does not say that it would.
pub fn opens_sign_in(caption: &str) -> Option<u8> {
    use Concept::*;
    let words = Concepts::of(caption);
    let with_account = words.any(&[Email, Password, Username]);
    let goes_elsewhere =
        words.any(&[Provider, Passkey, Forgot, Change]) || words.has(With) && !with_account;
    match () {
        () if goes_elsewhere || caption.chars().count() > 40 => None,
        () if words.has(Login) => Some(u8::from(words.has(SignUp))),
        () if words.has(With) && !words.has(SignUp) => Some(2),
        () => None,
    }
}

/// Whether an account field takes only an email address.
pub fn wants_email(field: &FieldDescription) -> bool {
    if field.input_type == "email" {
        return true;
    }
    // Names are often left over from a time when the site took something else.
    let shown = Concepts::of(&field.label) | Concepts::of(&field.placeholder);
    shown.has(Concept::Email)
        && !shown.any(&[
            Concept::Username,
            Concept::Account,
            Concept::Login,
            Concept::Phone,
        ])
        && !shown.any(&[Concept::Name, Concept::Or])
}

fn form_of(page: &Page, group: &Group) -> Option<Form> {
    let submit = buttons::submit_of(page, group);
    let evidence = purpose::Evidence::gather(page, group, submit);
    let mut roles = contact::roles(page, group, &evidence);
    let kind = account::settle(group, &evidence, &mut roles).or_else(|| plain_kind(&roles))?;
    let sections = section::sections(page, group, &roles);
    let fields: Vec<Field> = (group.inputs.iter().zip(roles).zip(sections))
        .filter_map(|((input, role), section)| {
            Some(Field {
                role: role?,
                section,
                description: input.field.clone(),
            })
        })
        .collect();
    let submit = match kind {
        FormKind::Login | FormKind::Code => buttons::sign_in_of(page, group),
        _ => submit,
    };
    Some(Form {
        kind,
        fields,
        submit: submit.map(|button| button.description.handle),
    })
}

/// The kind of a form that has nothing to do with an account.
fn plain_kind(roles: &[Option<Role>]) -> Option<FormKind> {
    let mut roles = roles.iter().flatten().peekable();
    roles.peek()?;
    let has_card = roles.any(|role| role.is_card());
    Some(if has_card {
        FormKind::Checkout
    } else {
        FormKind::Address
    })
}
