//! A first guess at one field, from its own attributes and words. Each source votes for the most
//! specific thing that it names.

mod lookalike;

pub use lookalike::names_issuer;

use super::caption::Caption;
use super::concept::Concept::*;
use super::meaning;
use super::page::FieldWords;
use super::words::Concepts;
use crate::field::{FieldDescription, Role};

/// Some guesses are roles already. The others wait for the rest of the form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guess {
    Role(Role),
    /// Of a person or a cardholder, whole or in part.
    Name,
    Month,
    Year,
    /// A one-time code, a card's code or a CAPTCHA.
    Code,
    Search,
    Captcha,
    /// Meant for robots to fill.
    Trap,
    /// Known to be nothing that is filled.
    Other,
    Unknown,
}

const AUTOCOMPLETE_WEIGHT: u32 = 75;
const EMAIL_TYPE_WEIGHT: u32 = 60;
const OPTIONS_WEIGHT: u32 = 52;
const LABEL_WEIGHT: u32 = 50;
const CERTAIN_CAPTION_WEIGHT: u32 = 46;
const PLACEHOLDER_WEIGHT: u32 = 42;
const NAME_WEIGHT: u32 = 36;
const CAPTION_WEIGHT: u32 = 34;
const ID_WEIGHT: u32 = 24;
const EXAMPLE_WEIGHT: u32 = 20;
const TEL_TYPE_WEIGHT: u32 = 12;
const HINTS_WEIGHT: u32 = 10;

pub fn guess(field: &FieldDescription, words: &FieldWords, caption: Caption) -> Guess {
    let is_decoy = field.skipped
        && (words.hints.has(Trap) || !field.visible && field.autocomplete.contains("cc-"));
    if is_decoy || (words.label | words.placeholder | words.coded()).has(Trap) {
        return Guess::Trap;
    }
    let from_type = match field.input_type.as_str() {
        "email" => (Some(Guess::Role(Role::Email)), EMAIL_TYPE_WEIGHT),
        "tel" => (Some(Guess::Role(Role::Phone)), TEL_TYPE_WEIGHT),
        "search" => (Some(Guess::Search), NAME_WEIGHT),
        "text" | "password" | "number" | "month" | "select-one" | "textarea" => (None, 0),
        _ => return Guess::Other,
    };
    let name = coded_vote(&field.name, words.name, NAME_WEIGHT);
    let mut id = coded_vote(&field.id, words.id, ID_WEIGHT);
    if id.0 == name.0 {
        // An id is mostly made from the name, so it adds little.
        id.1 /= 3;
    }
    let caption_weight = if caption.is_certain {
        CERTAIN_CAPTION_WEIGHT
    } else {
        CAPTION_WEIGHT
    };
    let votes = [
        (from_autocomplete(&field.autocomplete), AUTOCOMPLETE_WEIGHT),
        from_type,
        (meaning::of_shown(&field.label, words.label), LABEL_WEIGHT),
        (from_options(field), OPTIONS_WEIGHT),
        (
            meaning::of_shown(&field.placeholder, words.placeholder),
            PLACEHOLDER_WEIGHT,
        ),
        name,
        (
            meaning::of_shown(caption.text, words.caption),
            caption_weight,
        ),
        id,
        (from_example(&field.placeholder), EXAMPLE_WEIGHT),
        (
            meaning::of_words(words.hints).filter(|vote| *vote != Guess::Other),
            HINTS_WEIGHT,
        ),
    ];
    let support = |candidate: &Guess| -> u32 {
        let share = |(vote, weight): &(Option<Guess>, u32)| match vote {
            Some(vote) if vote == candidate => weight * 4,
            Some(vote) if narrows(*candidate, *vote) => weight * 3,
            _ => 0,
        };
        votes.iter().map(share).sum()
    };
    let candidates = votes.iter().rev().filter_map(|(vote, _)| *vote);
    let best = candidates
        .filter(|guess| fits(field, *guess))
        .max_by_key(support);
    best.map_or(Guess::Unknown, |best| {
        unless_denied(best, field, words, caption)
    })
}

/// The votes count known words, so "Store name" and "Phone model" win as a name and a phone number.
/// What a person reads has the last word, unless the page declares what the field takes.
fn unless_denied(
    best: Guess,
    field: &FieldDescription,
    words: &FieldWords,
    caption: Caption,
) -> Guess {
    // Loose text may be about anything nearby, unless it has the word for a detail.
    let is_own = || meaning::of_words(words.caption.without(&[Unrelated, OtherDate])).is_some();
    let (text, said) = if !field.label.is_empty() {
        (field.label.as_str(), words.label)
    } else if !field.placeholder.is_empty() && !words.placeholder.is_empty() {
        (field.placeholder.as_str(), words.placeholder)
    } else if caption.is_certain || is_own() {
        (caption.text, words.caption)
    } else {
        return best;
    };
    let is_denied =
        lookalike::denies(text, said, best) && field.input_type != "email" && !is_declared(field);
    if is_denied { Guess::Other } else { best }
}

/// Programmers use everyday words such as "subject" and "type" in senses of their own.
fn coded_vote(text: &str, words: Concepts, weight: u32) -> (Option<Guess>, u32) {
    let vote = meaning::of_coded(text, words);
    let is_loose = vote == Some(Guess::Other) && words.any(&[Unrelated, Message, Type]);
    (vote, if is_loose { weight * 3 / 4 } else { weight })
}

/// Whether a vote for `broad` is also some support for `narrow`.
fn narrows(narrow: Guess, broad: Guess) -> bool {
    use Role::*;
    let role = match narrow {
        Guess::Role(role) => role,
        Guess::Captcha => return broad == Guess::Code,
        Guess::Other => return matches!(broad, Guess::Code | Guess::Month | Guess::Year),
        _ => return false,
    };
    match broad {
        Guess::Name => matches!(
            role,
            GivenName | FamilyName | FullName | CardName | Username
        ),
        Guess::Role(FullName) => role == CardName,
        Guess::Role(Line1) => role == Line2,
        Guess::Role(CardExp) => matches!(role, CardExpMonth | CardExpYear),
        Guess::Month => role == CardExpMonth,
        Guess::Year => role == CardExpYear,
        Guess::Code => matches!(role, CardCvc | Totp | PostalCode),
        _ => false,
    }
}

/// Whether this kind of element can hold it.
fn fits(field: &FieldDescription, guess: Guess) -> bool {
    use Role::*;
    let Guess::Role(role) = guess else {
        return guess != Guess::Name || field.input_type == "text";
    };
    match field.input_type.as_str() {
        "select-one" => {
            matches!(
                role,
                Country | Region | City | CardExp | CardExpMonth | CardExpYear
            )
        }
        "tel" => role != Email,
        "email" => matches!(role, Email | Username),
        "textarea" => matches!(role, Line1 | Line2),
        "password" => matches!(role, Password | Totp | CardCvc | CardNumber),
        _ => true,
    }
}

/// Whether the page says what the field takes.
pub fn is_declared(field: &FieldDescription) -> bool {
    from_autocomplete(&field.autocomplete).is_some()
}

fn from_autocomplete(autocomplete: &str) -> Option<Guess> {
    let role_of = |token: &str| {
        Some(match token {
            "username" => Role::Username,
            "current-password" => Role::Password,
            "one-time-code" => Role::Totp,
            "cc-number" => Role::CardNumber,
            "cc-name" => Role::CardName,
            "cc-exp" => Role::CardExp,
            "cc-exp-month" => Role::CardExpMonth,
            "cc-exp-year" => Role::CardExpYear,
            "cc-csc" => Role::CardCvc,
            "given-name" | "cc-given-name" => Role::GivenName,
            "additional-name" => Role::MiddleName,
            "family-name" | "cc-family-name" => Role::FamilyName,
            "name" => Role::FullName,
            "organization" => Role::Organization,
            "street-address" | "address-line1" => Role::Line1,
            "address-line2" => Role::Line2,
            "address-level2" => Role::City,
            "address-level1" => Role::Region,
            "postal-code" => Role::PostalCode,
            "country" | "country-name" => Role::Country,
            "tel" | "tel-national" => Role::Phone,
            "email" => Role::Email,
            _ => return None,
        })
    };
    autocomplete
        .to_ascii_lowercase()
        .split(' ')
        .find_map(role_of)
        .map(Guess::Role)
}

/// Knows a placeholder such as `1234 5678 9012 3456` by how its digits are grouped.
fn from_example(placeholder: &str) -> Option<Guess> {
    let is_digit = |character: char| character.is_ascii_digit() || "xX#•*_".contains(character);
    if !placeholder
        .chars()
        .all(|character| is_digit(character) || " ()+-./".contains(character))
    {
        return None;
    }
    let groups = placeholder
        .split(|character| !is_digit(character))
        .map(|group| group.chars().count());
    let groups: Vec<usize> = groups.filter(|length| *length > 0).collect();
    Some(Guess::Role(match groups[..] {
        [_, _, ..] if placeholder.starts_with('+') => Role::Phone,
        [3, 3, 4] | [2, 2, 2, 2, 2] => Role::Phone,
        [4, 4, 4, 4] | [4, 6, 5] => Role::CardNumber,
        [2, 2 | 4] if placeholder.contains('/') => Role::CardExp,
        [5, 3 | 4] => Role::PostalCode,
        _ => return None,
    }))
}

fn from_options(field: &FieldDescription) -> Option<Guess> {
    let numbers: Vec<u32> = field
        .options
        .iter()
        .filter_map(|text| leading_number(text))
        .collect();
    let words: Concepts = field
        .options
        .iter()
        .map(|text| Concepts::of(text))
        .collect();
    let twelve = (12..=13).contains(&field.option_count);
    if words.has(Unrelated) {
        None
    } else if words.has(CountryName) {
        Some(Guess::Role(Role::Country))
    } else if words.has(RegionName) {
        Some(Guess::Role(Role::Region))
    } else if twelve && (numbers.starts_with(&[1, 2]) || words.has(Month)) {
        Some(Guess::Month)
    } else if matches!(numbers[..], [first @ (10..100 | 2000..2100), next, ..] if next == first + 1)
    {
        Some(Guess::Year)
    } else {
        None
    }
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|character: char| !character.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}
