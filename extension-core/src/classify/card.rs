//! Recognises a group that asks for a payment card, and gives its card fields roles.

use super::concept::Concept::*;
use super::group::Group;
use super::guess::{Guess, names_issuer};
use super::neighbours::Neighbours;
use super::page::{Input, Page};
use super::purpose::Evidence;
use crate::field::{PageDescription, Role, TextKind};

/// A number alone may be a loyalty card's and a date alone a passport's, but a processor's frame
/// holds nothing else.
pub fn is_asked_for(page: &Page, group: &Group, evidence: &Evidence) -> bool {
    let any = |holds: fn(&Input) -> bool| group.inputs.iter().any(|input| holds(input));
    if group.holds(Role::CardCvc) || any(|input| input.field.autocomplete.contains("cc-")) {
        return true;
    }
    let has_password = group.holds(Role::Password);
    let has_expiry = any(|input| input.words.shown().has(Expiry))
        || [Role::CardExp, Role::CardExpMonth, Role::CardExpYear]
            .into_iter()
            .any(|role| group.holds(role));
    let speaks_of_card = (evidence.heading | evidence.submit).any(&[Card, Pay])
        || any(|input| input.words.all().has(Card) && !input.words.all().has(Voucher));
    // Gift, library and club cards have numbers too, but they come without a date.
    let is_other_card = evidence.heading.has(Voucher)
        || any(|input| {
            input.guess == Guess::Role(Role::CardNumber) && names_issuer(&input.field.label)
        });
    let is_sole = page.visible_fields <= 2 && group.inputs.len() <= 2;
    is_sole
        && evidence.submit.is_empty()
        && group
            .inputs
            .iter()
            .any(|input| is_lone_security_code(page, input))
        || has_expiry && speaks_of_card && !has_password
        || group.holds(Role::CardNumber) && (has_expiry || !(has_password || is_other_card))
        || (has_expiry || group.holds(Role::CardName)) && (is_sole || page.has_card_number)
}

pub fn role(input: &Input, neighbours: &Neighbours, group: &Group) -> Option<Role> {
    let (previous, next) = (neighbours.previous, neighbours.next());
    let after_card = previous.is_some_and(Role::is_card);
    let beside_card = after_card || matches!(next, Some(Guess::Role(role)) if role.is_card());
    let year_follows = matches!(
        next,
        Some(Guess::Year | Guess::Role(Role::CardExpYear | Role::CardExp))
    );
    let is_half = input.field.max_length == Some(2) && !matches!(previous, Some(Role::CardExpYear));
    let is_list = input.field.option_count > 0;
    // Away from the card, a number may be a house's or an invoice's.
    let may_be_cards = beside_card || input.caption_words <= 1 && !neighbours.after_street;
    let is_number = input.is_text()
        && (input.words.all().has(Card) || input.words.all().has(Number) && may_be_cards);
    let after_other_date = input.caption_words <= 1
        && neighbours.before.is_some_and(|before| {
            before.field.option_count > 0 && before.words.all().has(OtherDate)
        })
        && !input.words.all().has(Expiry);
    Some(match input.guess {
        Guess::Role(Role::CardExp) if previous == Some(Role::CardExpMonth) => Role::CardExpYear,
        Guess::Role(Role::CardExpMonth) if previous == Some(Role::CardExpMonth) => {
            Role::CardExpYear
        }
        Guess::Role(Role::CardExp) if year_follows || is_half || is_list && !lists_years(input) => {
            Role::CardExpMonth
        }
        Guess::Role(role) if role.is_card() => role,
        Guess::Role(Role::FullName) | Guess::Name
            if (beside_card || input.words.all().has(Holder)) && !group.holds(Role::CardName) =>
        {
            Role::CardName
        }
        // The lists of a birthday or a start date have one caption between them.
        Guess::Month | Guess::Year if after_other_date => return None,
        Guess::Month if !neighbours.after_expiry => Role::CardExpMonth,
        Guess::Year if beside_card || next == Some(Guess::Month) => Role::CardExpYear,
        Guess::Code if group.holds(Role::CardCvc) => return None,
        Guess::Code if beside_card || input.words.all().has(SecurityCode) => Role::CardCvc,
        Guess::Unknown if is_number && !group.holds(Role::CardNumber) => Role::CardNumber,
        Guess::Unknown
            if (is_list || input.is_wordless())
                && previous == Some(Role::CardExpMonth)
                && !group.holds(Role::CardExpYear) =>
        {
            Role::CardExpYear
        }
        _ => return None,
    })
}

/// A single list for the whole date has more choices than there are months.
fn lists_years(input: &Input) -> bool {
    input.field.option_count > 13
}

/// A one-time code goes by the same name, but has more digits and a page that explains it.
fn is_lone_security_code(page: &Page, input: &Input) -> bool {
    let PageDescription { buttons, texts, .. } = page.description;
    let is_bare = buttons.is_empty() && texts.iter().all(|text| text.kind == TextKind::Label);
    let fits = input
        .field
        .max_length
        .map_or(is_bare, |length| (3..=4).contains(&length));
    input.words.all().has(SecurityCode) && (fits || input.words.hints.has(Cvc))
}
