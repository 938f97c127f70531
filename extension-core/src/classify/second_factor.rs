//! Reads what a page asks for once it has had the password.

mod wording;

use self::wording::{APPROVAL, BY_TEXT, CODE_MAKER, CONFIRM, DONE, PUT_OFF, SETTING, SKIP, SWITCH};
use super::concept::Concept::*;
use super::page::Page;
use super::phrases::{is_one_of, mentions};
use super::words::Concepts;
use crate::field::{FieldDescription, PageDescription, TextDescription, TextKind};

/// A page that shows more texts, links and buttons than this is not there for one step alone.
const MAX_SHOWN: usize = 24;
/// The most characters in a caption that is a verb alone, in a script that has no spaces.
const MAX_VERB: usize = 14;

/// Whether it names a step that has no box to fill: a push, a key, or a choice between such steps.
pub fn asks_for_second_factor(page: &PageDescription) -> bool {
    let asks = |text: &TextDescription| {
        let is_heading = text.kind == TextKind::Heading;
        is_heading && (names_second_factor(&text.text) || asks_for_proof(&text.text))
            || asks_for_approval(&text.text)
    };
    may_be_a_step(page) && page.texts.iter().any(asks) && Page::read(page).only_searches()
}

/// Whether it waits for a push or for a choice of factors, so that no form for a code will follow by
/// itself. Only straight after a password: a site's first page and its settings say the same.
pub fn awaits_push_or_choice(page: &PageDescription) -> bool {
    let is_push = |text: &str| {
        let words = Concepts::of(text);
        words.has(Push) && words.any(&[Sent, Send, Approve]) && !is_offer_or_news(text)
    };
    let is_choice = |heading: &str| {
        let words = Concepts::of(heading);
        let asks = words.has(Choose) && words.any(&[Verify, Authentication, Login]);
        words.has(Method) && (asks || words.has(Identity)) && !is_offer_or_news(heading)
    };
    let says_so = |TextDescription { kind, text, .. }: &TextDescription| {
        is_push(text) || *kind == TextKind::Heading && is_choice(text)
    };
    // A console for notifications has a button to send one too.
    let mut said = page.texts.iter().map(|text| Concepts::of(&text.text));
    let is_check = said.any(|words| words.any(&[Verify, OneTime, Authentication]));
    let mut buttons = page
        .buttons
        .iter()
        .filter(|button| button.visible && (is_check || !Concepts::of(&button.text).has(Send)));
    may_be_a_step(page)
        && (page.texts.iter().any(says_so) || buttons.any(|button| is_push(&button.text)))
        && Page::read(page).only_searches()
}

/// Whether the title or the address is that of such a step, whose form may be yet to come.
pub fn is_second_step(page: &PageDescription) -> bool {
    (names_second_factor(&page.title) || names_second_factor(&page.path)) && may_be_a_step(page)
}

/// Whether the code that it wants was sent by text or email, and so is not an authenticator's.
pub fn wants_sent_code(page: &PageDescription, field: &FieldDescription) -> bool {
    let texts = page.texts.iter().map(|text| &text.text);
    let mut said = texts.chain([&field.label, &field.placeholder]);
    let heading = page
        .texts
        .iter()
        .rfind(|it| it.kind == TextKind::Heading && it.position < field.position);
    let mut titles = heading
        .map(|text| &text.text)
        .into_iter()
        .chain([&field.label]);
    let tells = |words: Concepts| words.has(Sent) && !words.has(Backup);
    (said.clone().map(|text| Concepts::of(text)).any(tells)
        || titles.any(|title| names_text_message(title)))
        && !said
            .any(|text| Concepts::of(text).has(App) || mentions(&text.to_lowercase(), CODE_MAKER))
}

/// Whether a masked box is for a PIN or a security answer.
pub fn wants_other_secret(field: &FieldDescription) -> bool {
    let shown = Concepts::of(&field.label) | Concepts::of(&field.placeholder);
    let words = if shown.is_empty() {
        Concepts::of(&field.name)
    } else {
        shown
    };
    words.any(&[Pin, Question]) && !words.has(Password)
}

/// Whether it tells the person to use a passkey or a security key.
pub(super) fn asks_for_passkey(page: &PageDescription) -> bool {
    let asks = |text: &TextDescription| {
        let words = Concepts::of(&text.text);
        // A request may give its reason, or go on to the next move: "Insert your key and activate it".
        let mut clauses = text
            .text
            .split(", ")
            .flat_map(|clause| clause.split(" and "));
        let is_request = |clause| {
            let words = Concepts::of(clause);
            words.has(Passkey) && words.any(&[Use, Tap]) && !is_offer_or_news(clause)
        };
        words.has(Passkey)
            && words.any(&[Use, Tap, Login, Verify, Confirm, With])
            && !words.has(New)
            && (!is_offer_or_news(&text.text) || !words.has(Offer) && clauses.any(is_request))
    };
    page.texts.iter().any(asks) && !is_optional(page)
}

fn names_text_message(title: &str) -> bool {
    let lowercase = title.to_lowercase();
    mentions(&lowercase, BY_TEXT) && !lowercase.contains("instead") && !Concepts::of(title).has(Or)
}

fn may_be_a_step(page: &PageDescription) -> bool {
    let buttons = page.buttons.iter().filter(|button| button.visible);
    page.texts.len() + buttons.count() <= MAX_SHOWN && !is_optional(page)
}

/// One that may be put off is only an offer, and one that may be switched is a setting. Under a
/// heading that offers a factor, the text tells how it would be used.
fn is_optional(page: &PageDescription) -> bool {
    let mut buttons = page.buttons.iter().filter(|button| button.visible);
    let first_heading = page
        .texts
        .iter()
        .find(|text| text.kind == TextKind::Heading);
    buttons.any(|button| is_put_off(&button.text.to_lowercase()) || is_switch(&button.text))
        || first_heading.is_some_and(|TextDescription { text, .. }| {
            Concepts::of(text).any(&[OneTime, Passkey]) && is_offer_or_news(text)
        })
}

fn is_switch(caption: &str) -> bool {
    let words = Concepts::of(caption);
    let is_one_word = !caption.contains(' ') && caption.chars().count() <= MAX_VERB;
    let switches = mentions(&caption.to_lowercase(), SWITCH);
    words.has(OneTime) && (switches || mentions(&caption.to_lowercase(), SETTING))
        || is_one_word && (switches || words.has(Offer))
}

/// "Skip to content" is on every page.
fn is_put_off(caption: &str) -> bool {
    mentions(caption, PUT_OFF) && !caption.starts_with("skip to") || is_one_of(caption, SKIP)
}

/// An offer to turn a factor on or off, or news of one, comes after a sign-in that worked.
fn is_offer_or_news(text: &str) -> bool {
    let lowercase = text.to_lowercase();
    Concepts::of(text).any(&[Offer, SignUp, Change, Pay])
        || [SWITCH, SETTING, DONE]
            .iter()
            .any(|phrases| mentions(&lowercase, phrases))
}

fn names_second_factor(text: &str) -> bool {
    let words = Concepts::of(text);
    let is_good_news = words.has(Benign) && !words.has(Required);
    words.any(&[OneTime, Passkey]) && !words.has(New) && !is_good_news && !is_offer_or_news(text)
}

/// A choice of ways to sign in is left out: it is also what a site shows before any form.
fn asks_for_proof(heading: &str) -> bool {
    let words = Concepts::of(heading);
    let asks = words.has(Identity) && (words.has(Verify) || confirms(heading))
        || words.has(Choose) && words.has(Method) && words.any(&[Verify, Authentication]);
    asks && !words.has(Benign) && !is_offer_or_news(heading)
}

/// A push that is only named may be for news, so it must have been sent or be waiting on a phone.
fn asks_for_approval(text: &str) -> bool {
    let words = Concepts::of(text);
    let is_elsewhere = words.any(&[Phone, Mobile, App]);
    let asks = words.has(Push) && words.has(Sent)
        || words.has(Approve) && (words.any(&[Login, Push]) || is_elsewhere)
        || words.has(Login) && is_elsewhere && confirms(text) && !words.has(Benign)
        || words.has(Tap) && words.any(&[Phone, Mobile]) && words.any(&[Next, Verify, Push]);
    asks && !words.any(&[Email, Terms]) && !is_offer_or_news(text)
        || mentions(&text.to_lowercase().replace('’', "'"), APPROVAL)
}

fn confirms(text: &str) -> bool {
    mentions(&text.to_lowercase(), CONFIRM)
}
