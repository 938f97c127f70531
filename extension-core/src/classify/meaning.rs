//! What one string says that its field is for.

use super::concept::Concept::{self, *};
use super::guess::Guess;
use super::words::Concepts;
use crate::field::Role;

/// The details of a person, apart from an email address.
const DETAILS: &[Concept] = &[
    Phone,
    GivenName,
    MiddleName,
    FamilyName,
    FullName,
    Organization,
    Address,
    Street,
    City,
    Region,
    PostalCode,
    Country,
];
/// The details that say whom an address is for.
const ADDRESSEE: &[Concept] = &[GivenName, FullName, Organization];
/// What a name in a page's code can end with, when it is not one of the details.
const OTHER_HEADS: &[Concept] = &[
    Unrelated, Message, Type, Search, Email, Username, Password, Name, Code,
];

/// For text that a person reads, with its `words`. A remark does not change what a field is for:
/// "First name (as in your passport)".
pub fn of_shown(text: &str, words: Concepts) -> Option<Guess> {
    // A text with no known phrase has none before its remark either.
    if words.is_empty() {
        return None;
    }
    let whole = of_words(words);
    let Some(remark) = start_of_remark(text) else {
        return whole;
    };
    match of_words(Concepts::of(&text[..remark])) {
        // These leave room for a part: "Address (city)", "Expiry (month)".
        head @ Some(Guess::Role(Role::Line1 | Role::CardExp | Role::FullName)) => whole
            .filter(|whole| matches!(whole, Guess::Role(_)))
            .or(head),
        head @ Some(Guess::Role(_)) => head,
        _ => whole,
    }
}

pub fn start_of_remark(text: &str) -> Option<usize> {
    ["(", "（", "[", ". ", " - ", " – "]
        .iter()
        .filter_map(|sign| text.find(sign))
        .min()
}

/// For a name in a page's code, with its `words`. Such names go from the form to the field, so
/// the last word counts most: `feedback_phone` is a phone number and `user_topic` is no user.
pub fn of_coded(text: &str, words: Concepts) -> Option<Guess> {
    // In `shipping_address[first_name]` the address is the form.
    if words.has(Address)
        && !words.has(Line)
        && words.any(ADDRESSEE)
        && Concepts::last_of(text, DETAILS).any(ADDRESSEE)
    {
        return of_words(words.without(&[Address]));
    }
    if !words.any(OTHER_HEADS) {
        return of_words(words);
    }
    let last = Concepts::last_of(text, &[DETAILS, OTHER_HEADS].concat());
    if last.any(DETAILS) && !words.has(Or) {
        let of_form: &[Concept] = if last.has(Address) {
            &[Message, Type]
        } else {
            &[Unrelated, Message, Type, Search, Email]
        };
        of_words(words.without(of_form))
    } else if last.has(Username) {
        of_words(words.without(&[Password, OneTime]))
    } else if last.has(Password) && words.has(Login) {
        of_words(words.without(&[OneTime]))
    } else if last.has(Name) {
        of_words(words.without(&[Message]))
    } else if last.any(&[Unrelated, Message]) {
        of_words(words.without(&[Username, Email]))
    } else {
        of_words(words)
    }
}

/// The order of these tests is the order of specificity.
pub fn of_words(words: Concepts) -> Option<Guess> {
    if words.is_empty() {
        return None;
    }
    if words.has(Captcha) {
        return Some(Guess::Captcha);
    }
    if words.any(&[OtherDate, Question, Backup]) || words.has(Voucher) && !words.has(Email) {
        return Some(Guess::Other);
    }
    let role = card_role(words).or_else(|| account_role(words));
    if role.is_none() && words.has(Search) {
        return Some(Guess::Search);
    }
    let is_house_number = words.has(HouseNumber) && !words.any(&[Street, And]);
    if role.is_none() && (words.any(&[Unrelated, Message, Type]) || is_house_number) {
        return Some(Guess::Other);
    }
    role.or_else(|| contact_role(words))
        .map(Guess::Role)
        .or_else(|| vague_guess(words))
}

fn card_role(words: Concepts) -> Option<Role> {
    let about_card = words.any(&[Card, Expiry]);
    Some(match (words.has(Month), words.has(Year)) {
        _ if words.has(Cvc) || words.has(Card) && words.has(SecurityCode) => Role::CardCvc,
        _ if words.has(Unrelated) && !words.any(&[Card, CardNumber]) => return None,
        (true, true) if about_card || !words.has(Day) => Role::CardExp,
        (true, false) if about_card => Role::CardExpMonth,
        (false, true) if about_card => Role::CardExpYear,
        _ if words.has(Expiry) => Role::CardExp,
        _ if words.any(&[GivenName, FamilyName, Email, Phone]) => return None,

        _ if words.any(&[Address, Street, City, Region, PostalCode, Country]) => return None,
        _ if words.has(Holder) || words.has(Card) && words.any(&[Name, FullName]) => Role::CardName,
        _ if words.has(CardNumber) || words.has(Card) && words.has(Number) => Role::CardNumber,
        _ => return None,
    })
}

fn account_role(words: Concepts) -> Option<Role> {
    let names_a_part = contact_role(words).is_some() && !words.has(Phone);
    if words.has(OneTime) && (words.has(Sent) || !words.any(&[Email, Phone])) {
        Some(Role::Totp)
    } else if words.any(&[Code, Passcode]) && words.any(&[Email, Phone]) && !words.has(Country) {
        words
            .any(&[Verify, Sent, Confirm, OneTime])
            .then_some(Role::Totp)
    } else if words.has(Email) {
        Some(Role::Email)
    } else if words.has(Password) {
        Some(Role::Password)
    } else if words.has(Username) && !names_a_part {
        Some(Role::Username)
    } else {
        None
    }
}

fn contact_role(words: Concepts) -> Option<Role> {
    let about_street = words.any(&[Address, Street, Line, HouseNumber]);
    Some(match () {
        () if words.has(Phone)
            && !(words.has(Country) && words.has(Code) && !words.has(Number)) =>
        {
            Role::Phone
        }
        () if words.has(PostalCode) => Role::PostalCode,
        () if words.has(City) => Role::City,
        () if words.has(Country) => Role::Country,
        () if words.has(Region) => Role::Region,
        () if words.has(GivenName) && words.has(FamilyName) => Role::FullName,
        () if words.any(&[FamilyName, GivenName]) && words.has(Name) && words.has(And) => {
            Role::FullName
        }
        () if words.has(FamilyName) && words.has(MiddleName) => Role::FullName,
        () if words.has(MiddleName) => Role::MiddleName,
        () if words.has(FamilyName) => Role::FamilyName,
        () if words.has(GivenName) && !about_street => Role::GivenName,
        () if about_street && words.has(Second) => Role::Line2,
        () if words.has(Unit) && !words.any(&[Street, First, HouseNumber]) => Role::Line2,
        () if words.any(&[Address, Street, HouseNumber]) || words.has(Line) && words.has(First) => {
            Role::Line1
        }
        () if words.has(FullName) => Role::FullName,
        () if words.has(Organization) => Role::Organization,
        () => return None,
    })
}

fn vague_guess(words: Concepts) -> Option<Guess> {
    Some(match () {
        () if words.any(&[Code, SecurityCode, Passcode]) => Guess::Code,
        () if words.has(Login) && !words.has(Newsletter) => Guess::Role(Role::Username),
        () if words.has(Name) => Guess::Name,
        () if words.has(Day) => Guess::Other,
        () if words.has(Month) => Guess::Month,
        () if words.has(Year) => Guess::Year,
        () => return None,
    })
}
