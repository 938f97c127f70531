//! Reads what a page says about an attempt to sign in.

use serde::{Deserialize, Serialize};

use super::concept::Concept::{self, *};
use super::guess::Guess;
use super::page::Page;
use super::words::Concepts;
use crate::field::{PageDescription, TextDescription, TextKind, WidgetDescription};

/// A widget smaller than this, in pixels, has nothing in it to answer.
const MIN_WIDGET: (u32, u32) = (50, 20);
const ACCOUNT: [Concept; 6] = [Password, Username, Email, Login, Credentials, Account];

/// Something on the page that only a person can answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Challenge {
    Captcha,
    Passkey,
}

/// A badge for a background check is no challenge, nor is a passkey offered beside a password.
pub fn challenge(description: &PageDescription) -> Option<Challenge> {
    let page = Page::read(description);
    if description.widgets.iter().any(is_captcha)
        || page.boxes().any(|input| input.guess == Guess::Captcha)
    {
        return Some(Challenge::Captcha);
    }
    let is_asked = page.only_searches() && description.texts.iter().any(asks_for_passkey);
    is_asked.then_some(Challenge::Passkey)
}

/// Whether it complains of the CAPTCHA, and not of the account or the password.
pub fn blames_captcha(description: &PageDescription) -> bool {
    let mut said = description.texts.iter().map(|text| (text.kind, Concepts::of(&text.text)));
    let is_complaint = |kind, words: Concepts| kind == TextKind::Alert || words.has(Wrong);
    said.clone().any(|(kind, words)| words.has(Captcha) && is_complaint(kind, words))
        && !said.any(|(_, words)| words.has(Wrong) && words.any(&ACCOUNT))
}

/// Whether the page shows that it turned down a password, an account name or a code.
pub fn shows_failure(description: &PageDescription) -> bool {
    let page = Page::read(description);
    let mut asked =
        page.boxes().filter(|input| input.is_password() || input.guess != Guess::Search);
    let still_asks = asked.clone().next().is_some();
    // An empty field is also marked invalid, and Blindfill empties the ones it has sent.
    asked.any(|input| input.field.invalid && input.field.has_value)
        || description.texts.iter().any(|text| tells_of_failure(text, still_asks))
}

fn is_captcha(widget: &WidgetDescription) -> bool {
    !widget.badge
        && widget.width >= MIN_WIDGET.0
        && widget.height >= MIN_WIDGET.1
        && Concepts::of(&widget.hints).has(Captcha)
}

/// An offer to make one comes after a sign-in that worked.
fn asks_for_passkey(text: &TextDescription) -> bool {
    let words = Concepts::of(&text.text);
    words.has(Passkey)
        && !words.any(&[SignUp, New, Offer])
        && words.any(&[Use, Login, Verify, Confirm, With])
}

fn tells_of_failure(text: &TextDescription, still_asks: bool) -> bool {
    let words = Concepts::of(&text.text);
    let about_account = words.any(&ACCOUNT) || words.any(&[Code, Passcode, OneTime]);
    if words.has(Wrong) && about_account && !words.has(Forgot) {
        return still_asks || text.kind != TextKind::Plain || is_short(text);
    }
    // An alert in a language or wording that is not known here still counts beside a form.
    let has_words = text.text.chars().filter(|character| character.is_alphabetic()).count() > 3;
    let is_news = words.any(&[Benign, Sent]) && !words.any(&[Wrong, TryAgain]);
    still_asks && text.kind == TextKind::Alert && has_words && !is_news
}

/// A bare error page says it in a few words; an article about passwords does not.
fn is_short(text: &TextDescription) -> bool {
    text.text.chars().count() <= 60
}
