//! Settles the card, name and address roles of a group, where a field's neighbours decide what
//! its own words left open.

use super::concept::Concept::*;
use super::group::Group;
use super::guess::Guess;
use super::neighbours::Neighbours;
use super::page::{Input, Page};
use super::purpose::Evidence;
use super::words::Concepts;
use super::{card, section};
use crate::field::Role;

/// The longest box that holds a part of a number.
const MAX_PART: u32 = 5;
/// How much evidence makes a lone box a newsletter's.
const NEWSLETTER_THRESHOLD: i32 = 18;

/// One place per field of the group.
pub fn roles(page: &Page, group: &Group, evidence: &Evidence) -> Vec<Option<Role>> {
    let context = Context::of(group, evidence);
    let has_card = card::is_asked_for(page, group, evidence);
    let mut roles: Vec<Option<Role>> = Vec::with_capacity(group.inputs.len());
    for input in &group.inputs {
        let neighbours = Neighbours::of(&group.inputs, &roles);
        let card = has_card.then(|| card::role(input, &neighbours, group)).flatten();
        let role = card.or_else(|| contact_role(input, &neighbours, &context));
        roles.push(role.or_else(|| continuation(input, &neighbours)));
    }
    roles
}

/// What the group is known to hold.
struct Context {
    given_name: bool,
    family_name: bool,
    region: bool,
    password: bool,
    /// It asks for a city or a postal code.
    place: bool,
    /// It asks for a street and for no city.
    lacks_city: bool,
    /// It is a contact or comment form, where a "user name" is a person's name.
    message: bool,
    /// It asks for a street or a postal code, so a recipient is whoever lives there.
    delivery: bool,
    /// It is a newsletter's form, and one box does not say what it takes.
    lacks_email: bool,
}

impl Context {
    fn of(group: &Group, evidence: &Evidence) -> Self {
        let inputs = group.inputs.iter();
        let unknown =
            inputs.clone().filter(|input| input.is_text() && input.guess == Guess::Unknown);
        let has_textarea = inputs.clone().any(|input| input.field.input_type == "textarea");
        let is_newsletter = evidence.weight(Newsletter) >= NEWSLETTER_THRESHOLD;
        let password = group.holds(Role::Password);
        Self {
            given_name: group.holds(Role::GivenName),
            family_name: group.holds(Role::FamilyName),
            region: group.holds(Role::Region),
            password,
            place: group.holds(Role::City) || group.holds(Role::PostalCode),
            lacks_city: group.holds(Role::Line1) && !group.holds(Role::City),
            message: has_textarea && !password,
            delivery: group.holds(Role::Line1) || group.holds(Role::PostalCode),
            lacks_email: is_newsletter && unknown.count() == 1 && !group.holds(Role::Email),
        }
    }
}

fn contact_role(input: &Input, neighbours: &Neighbours, context: &Context) -> Option<Role> {
    let words = input.words.all();
    if is_anothers(input, context) {
        return None;
    }
    Some(match input.guess {
        Guess::Role(Role::Username) if input.words.shown().has(Email) => Role::Email,
        Guess::Role(Role::Username) if !context.password && input.words.shown().has(FullName) => {
            Role::FullName
        }
        Guess::Role(Role::Username) if context.message && !words.has(Login) => Role::FullName,
        Guess::Role(Role::Username | Role::Password | Role::Totp) => return None,
        Guess::Role(Role::CardName) => Role::FullName,
        Guess::Role(role) if role.is_card() => return None,
        Guess::Role(role @ (Role::Line1 | Role::Line2 | Role::City)) => {
            return street_role(role, input, neighbours);
        }
        // A box for a dialling code takes digits, where a list of them takes a country.
        Guess::Role(Role::Country)
            if input.is_text()
                && words.has(Code)
                && (words.has(Phone) || neighbours.next_is(Role::Phone)) =>
        {
            return None;
        }
        Guess::Role(Role::FullName) | Guess::Name if shares_caption(input, neighbours) => {
            Role::GivenName
        }
        Guess::Role(Role::FullName)
            if neighbours.next_is(Role::FamilyName) && !context.given_name =>
        {
            Role::GivenName
        }
        Guess::Role(role) => role,
        Guess::Name if neighbours.previous == Some(Role::GivenName) && !context.family_name => {
            Role::FamilyName
        }
        Guess::Name if context.given_name && context.family_name => return None,
        Guess::Name if context.given_name => Role::FamilyName,
        Guess::Name if context.family_name => Role::GivenName,
        Guess::Name => Role::FullName,
        Guess::Search
            if words.any(&[Address, Street]) && context.place && !neighbours.after_street =>
        {
            Role::Line1
        }
        Guess::Unknown if input.is_text() && (words.has(Newsletter) || context.lacks_email) => {
            Role::Email
        }
        // Several words, none of them known, more likely name something else.
        Guess::Unknown
            if input.field.input_type == "text"
                && input.caption_words <= 1
                && words.without(&[Section]).is_empty() =>
        {
            return missing_half(input, neighbours, context);
        }
        _ => return None,
    })
}

/// Whether it asks about somebody else, as a form for telling a friend or sending a gift does. The
/// names in such a form's code may all speak of a friend, so "your" outweighs them.
fn is_anothers(input: &Input, context: &Context) -> bool {
    let (shown, name) = (input.words.shown(), input.words.name);
    let names_another = |words: Concepts| words.any(&[Friend, Recipient]);
    let may_be_own = shown.any(&[Section, FullName]) || name.has(Section);
    !context.delivery && (names_another(shown) || names_another(name) && !may_be_own)
}

/// Some fields come in pairs, so the known one tells what the other is in any language.
fn missing_half(input: &Input, neighbours: &Neighbours, context: &Context) -> Option<Role> {
    let is_short = input.field.max_length.is_some_and(|length| length <= MAX_PART);
    let before_postal_code =
        input.caption_words > 0 && neighbours.after_street && neighbours.next_is(Role::PostalCode);
    match neighbours.previous {
        Some(Role::City)
            if neighbours.after_street
                && neighbours.next_is(Role::PostalCode)
                && !context.region =>
        {
            Some(Role::Region)
        }
        _ if is_short => None,
        Some(Role::GivenName) if !context.family_name => Some(Role::FamilyName),
        Some(Role::PostalCode) if context.lacks_city => Some(Role::City),
        Some(Role::Line1 | Role::Line2) if context.lacks_city && before_postal_code => {
            Some(Role::City)
        }
        _ => {
            (!context.given_name && neighbours.next_is(Role::FamilyName)).then_some(Role::GivenName)
        }
    }
}

/// Pages number the lines of an address in many ways, but they always come in order.
fn street_role(guessed: Role, input: &Input, neighbours: &Neighbours) -> Option<Role> {
    let is_number = input.words.shown() == Number.into() && !input.autocompletes("address-line2");
    let shown = input.words.shown();
    let names_unit = if shown.is_empty() { input.words.all() } else { shown }.has(Unit);
    let section_of = |input: &Input| section::named(input.words.all());
    let sections = (section_of(input), neighbours.before.and_then(section_of));
    if matches!(sections, (Some(own), Some(other)) if own != other) {
        return Some(guessed);
    }
    let says_first = |input: &Input| input.words.shown().has(First);
    let is_before_street = guessed != Role::City
        && neighbours.next_is(Role::Line1)
        && neighbours.after.is_some_and(says_first)
        && !says_first(input)
        && !shown.any(&[Address, Street, Unit]);
    if is_before_street {
        // Some pages keep a company or a "care of" in a spare line of the address.
        return shown.has(Organization).then_some(Role::Organization);
    }
    Some(match (guessed, neighbours.previous) {
        // Of two places in a row, the first is a district.
        (Role::City, Some(Role::Line1)) if input.is_text() && neighbours.next_is(Role::City) => {
            Role::Line2
        }
        (Role::City, _) => Role::City,
        // "No." after the street is the house's number.
        (_, Some(Role::Line1)) if is_number => return None,
        (_, Some(Role::Line1)) => Role::Line2,
        (_, Some(Role::Line2)) if neighbours.after_street => return None,
        (Role::Line2, _) if !neighbours.after_street && !names_unit && !shown.has(Second) => {
            Role::Line1
        }
        _ => guessed,
    })
}

/// One caption, "First and last name", over two boxes.
fn shares_caption(input: &Input, neighbours: &Neighbours) -> bool {
    input.words.shown().has(FamilyName) && neighbours.after.is_some_and(Input::is_wordless)
}

/// A box with no words of its own carries on from the one before it.
fn continuation(input: &Input, neighbours: &Neighbours) -> Option<Role> {
    let (previous, before) = (neighbours.previous?, neighbours.before?);
    let is_part = |input: &Input| input.field.max_length.is_some_and(|length| length <= MAX_PART);
    let is_next_part = is_part(before) && is_part(input) && input.caption_words == 0;
    let goes_on = match previous {
        // In American forms a number's last two parts are its prefix and its suffix.
        Role::Phone => input.is_text() && input.words.coded().has(Type),
        // Some pages mask the middle of a card's number.
        Role::CardNumber => input.is_password() && input.guess == Guess::Unknown,
        _ => false,
    };
    if is_next_part && goes_on {
        return Some(previous);
    }
    if !input.is_text() || input.guess != Guess::Unknown {
        return None;
    }
    if previous == Role::Email && input.words.all().has(Confirm) {
        return Some(Role::Email);
    }
    let said = before.words.shown();
    let place_follows = [Role::City, Role::PostalCode, Role::Region, Role::Country]
        .into_iter()
        .any(|role| neighbours.next_is(role));
    Some(match previous {
        _ if !input.is_wordless() => return None,
        Role::Phone | Role::CardNumber | Role::PostalCode if is_part(before) && is_part(input) => {
            previous
        }
        Role::GivenName if said.has(FamilyName) => Role::FamilyName,
        Role::PostalCode if said.has(City) => Role::City,
        Role::Line1 if place_follows && !said.any(&[HouseNumber, Number]) && !is_part(input) => {
            Role::Line2
        }
        _ => return None,
    })
}
