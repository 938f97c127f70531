//! Reads what a page says about an attempt to sign in.

use serde::{Deserialize, Serialize};

use super::concept::Concept::{self, *};
use super::guess::Guess;
use super::page::Page;
use super::phrases::{is_one_of, mentions};
use super::second_factor::asks_for_passkey;
use super::words::Concepts;
use crate::field::{PageDescription, TextDescription, TextKind, WidgetDescription};

/// A widget smaller than this, in pixels, has nothing in it to answer.
const MIN_WIDGET: (u32, u32) = (50, 20);
const ACCOUNT: [Concept; 6] = [Password, Username, Email, Login, Credentials, Account];
/// What a site may lock.
const OWNERS: [Concept; 3] = [Account, Username, Credentials];
/// What a person types to sign in.
const ENTRIES: [Concept; 8] = [
    Password,
    Username,
    Email,
    Credentials,
    Code,
    Passcode,
    OneTime,
    Pin,
];
const NOT: &str = "not|isn't|aren't|nicht|niet|ne|pas|no|non|não|ikke|inte|ei|nie|není|nejsou|nem|\
    nije|nisu|tidak|không|не|δεν|μη|לא|אינו|אינם";
const WILL: &str = "will|may|wird|sera|será|sarà|verrà|wordt|zal|zostanie|bude|va|akan|будет|буде";
const EXPIRED: &str = "expired|abgelaufen|expiré|expirad|expirou|caducad|scadut|verlopen|wygasł|\
    истек|истёк|期限が切れ|期限切れ|已过期|已過期|만료되";
const IF: &str = "if|wenn|falls|si|als|hvis|om|jos|jeśli|jeżeli|pokud|dacă|jika|nếu|если|якщо";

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
    let is_asked = page.only_searches() && asks_for_passkey(description);
    is_asked.then_some(Challenge::Passkey)
}

/// Whether it complains of the CAPTCHA, and not of the account or the password.
pub fn blames_captcha(description: &PageDescription) -> bool {
    let mut said = description
        .texts
        .iter()
        .map(|text| (text.kind, Concepts::of(&text.text)));
    let is_complaint = |kind, words: Concepts| kind == TextKind::Alert || words.has(Wrong);
    said.clone()
        .any(|(kind, words)| words.has(Captcha) && is_complaint(kind, words))
        && !said.any(|(_, words)| words.has(Wrong) && words.any(&ACCOUNT))
}

/// Whether the page shows that it turned down a password, an account name or a code.
pub fn shows_failure(description: &PageDescription) -> bool {
    let page = Page::read(description);
    let mut asked = page
        .boxes()
        .filter(|input| input.is_password() || input.guess != Guess::Search);
    let still_asks = asked.clone().next().is_some();
    // An empty field is also marked invalid, and Blindfill empties the ones it has sent.
    asked.any(|input| input.field.invalid && input.field.has_value)
        || description
            .texts
            .iter()
            .any(|text| tells_of_failure(text, still_asks))
}

pub fn says_password_expired(description: &PageDescription) -> bool {
    let mut texts = description.texts.iter().map(|text| &text.text);
    texts.any(|text| Concepts::of(text).has(Password) && mentions(&text.to_lowercase(), EXPIRED))
}

fn is_captcha(widget: &WidgetDescription) -> bool {
    !widget.badge
        && widget.width >= MIN_WIDGET.0
        && widget.height >= MIN_WIDGET.1
        && Concepts::of(&widget.hints).has(Captcha)
}

fn tells_of_failure(text: &TextDescription, still_asks: bool) -> bool {
    let words = Concepts::of(&text.text);
    if states_refusal(text) && !words.has(Forgot) {
        return still_asks || text.kind != TextKind::Plain || is_short(text);
    }
    // An alert in a language or wording that is not known here still counts beside a form.
    let has_words = text
        .text
        .chars()
        .filter(|character| character.is_alphabetic())
        .count()
        > 3;
    let is_news = words.any(&[Benign, Sent]) && !words.any(&[Wrong, Locked, TryAgain]);
    still_asks && text.kind == TextKind::Alert && has_words && !is_news
}

fn states_refusal(text: &TextDescription) -> bool {
    let words: Concepts = statements(&text.text).map(Concepts::of).collect();
    let names_entry = words.any(&ENTRIES);
    let is_wrong = words.has(Wrong) && (names_entry || words.any(&ACCOUNT))
        || names_entry && statements(&text.text).any(denies_rightness);
    // In running text these are as often a warning or a piece of help.
    let stands_out = matches!(text.kind, TextKind::Alert | TextKind::Heading) || is_short(text);
    let is_barred = words.has(TooMany) && words.any(&[Login, Credentials])
        || words.has(Unable) && words.has(Login);
    is_wrong || stands_out && is_barred || statements(&text.text).any(tells_of_lock)
}

/// The sentences that neither ask nor suppose, as "Wrong email?" and "If the code fails" do.
fn statements(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['.', '!', '?', '。', '？', '؟'])
        .filter(|sentence| {
            let first = sentence.split_whitespace().next().unwrap_or_default();
            // In Italian, "Si è verificato un errore" supposes nothing.
            let supposes = is_one_of(&first.to_lowercase(), IF) && !sentence.contains("Si è ");
            !sentence.ends_with(['?', '？', '؟']) && !supposes
        })
}

/// Only a verb may come between the two: "Do not share it, it is valid today" denies nothing.
fn denies_rightness(sentence: &str) -> bool {
    sentence
        .to_lowercase()
        .replace('’', "'")
        .split(',')
        .any(|clause| {
            let words: Vec<_> = clause.split_whitespace().collect();
            let mut denials = words
                .iter()
                .enumerate()
                .filter(|(_, word)| is_one_of(word, NOT));
            // Without its accent, "validé" would be "valide".
            let is_right = |word: &&str| Concepts::of(word).has(Right) && !word.contains("validé");
            denials.any(|(at, _)| words[at + 1..].iter().take(2).any(is_right))
        })
}

/// The account must come first, and be locked now: "Blocked users" is a setting, and "will be
/// locked" a warning.
fn tells_of_lock(sentence: &str) -> bool {
    let words = Concepts::of(sentence);
    let ends = sentence
        .match_indices(' ')
        .map(|(at, _)| at)
        .chain([sentence.len()]);
    let mut starts = ends.map(|end| &sentence[..end]);
    let is_lock = |start: &str| {
        let before = Concepts::of(start);
        before.any(&OWNERS)
            && !before.has(Benign)
            && !start.split(' ').any(|word| is_one_of(word, WILL))
            && Concepts::last_of(start, &[&OWNERS[..], &[Locked]].concat()).has(Locked)
    };
    words.has(Locked)
        && !words.any(&[OneTime, Passkey, Push, App, Card, Newsletter, SignUp])
        && starts
            .find(|start| Concepts::of(start).has(Locked))
            .is_some_and(is_lock)
}

/// A bare error page says it in a few words; an article about passwords does not.
fn is_short(text: &TextDescription) -> bool {
    text.text.chars().count() <= 60
}
