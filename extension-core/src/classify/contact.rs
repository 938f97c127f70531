//! Settles the card, name and address roles of a group, where a field's neighbours decide what
//! its own words left open.

use super::concept::Concept::*;
use super::group::Group;
use super::guess::{self, Guess};
use super::neighbours::Neighbours;
use super::page::{Input, Page};
use super::purpose::Evidence;
use super::words::Concepts;
use super::{card, section};
use crate::field::{Position, Role, TextDescription, TextKind};

/// The longest box that holds a part of a number.
const MAX_PART: u32 = 5;
/// A longer caption may speak of somebody without asking about them.
const MAX_CAPTION_WORDS: usize = 5;
/// How much evidence makes a lone box a newsletter's.
const NEWSLETTER_THRESHOLD: i32 = 18;

/// One place per field of the group.
pub fn roles(page: &Page, group: &Group, evidence: &Evidence) -> Vec<Option<Role>> {
    let context = Context::of(page, group, evidence);
    let has_card = card::is_asked_for(page, group, evidence);
    let mut roles: Vec<Option<Role>> = Vec::with_capacity(group.inputs.len());
    let mut asked = Asked::default();
    for input in &group.inputs {
        let neighbours = Neighbours::of(&group.inputs, &roles);
        let card = has_card
            .then(|| card::role(input, &neighbours, group))
            .flatten();
        let role = card.or_else(|| contact_role(input, &neighbours, &context));
        let role = role.filter(|role| !(context.search && is_name(*role)));
        let role = role.filter(|role| asked.admit(*role, input, page));
        roles.push(role.or_else(|| continuation(input, &neighbours)));
    }
    roles
}

/// Where the form last asked for the details that one person has only one of.
#[derive(Default)]
struct Asked {
    name: Option<Position>,
    organization: Option<Position>,
}

impl Asked {
    /// Refuses a second box for such a detail, which is for something else or for somebody else.
    /// An address, a card, a section or a button between the two starts afresh.
    fn admit(&mut self, role: Role, input: &Input, page: &Page) -> bool {
        let (earlier, is_vague) = match role {
            Role::FullName => (&mut self.name, input.guess == Guess::Name),
            Role::Organization => (&mut self.organization, !input.words.shown().has(Name)),
            _ if matches!(role, Role::Line1 | Role::PostalCode) || role.is_card() => {
                *self = Self::default();
                return true;
            }
            _ => return true,
        };
        let position = input.field.position;
        let repeats = earlier.is_some_and(|at| {
            let gap = at..=position;
            let names_section = |text: &TextDescription| {
                text.kind == TextKind::Heading
                    && Concepts::of(&text.text).any(&[Billing, Shipping, Address, Card, Payment])
            };
            page.buttons_in(&gap).is_empty() && !page.texts_in(&gap).iter().any(names_section)
        });
        *earlier = Some(position);
        !(repeats && is_vague) || input.words.all().any(&[Billing, Shipping, Card])
    }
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
    /// It asks for a name and does not say that the name is a third party's.
    own_name: bool,
    /// It looks something up, so a name in it is the one that is sought.
    search: bool,
    /// It is one list on a page with no address or card, as for choosing the site's edition.
    switcher: bool,
}

impl Context {
    fn of(page: &Page, group: &Group, evidence: &Evidence) -> Self {
        let inputs = group.inputs.iter();
        let unknown = inputs
            .clone()
            .filter(|input| input.is_text() && input.guess == Guess::Unknown);
        let has_textarea = inputs
            .clone()
            .any(|input| input.field.input_type == "textarea");
        let is_newsletter = evidence.weight(Newsletter) >= NEWSLETTER_THRESHOLD;
        let password = group.holds(Role::Password);
        let own_name = inputs
            .clone()
            .any(|input| asks_name(input) && !names_third_party(input));
        let has_own = |role| {
            let is_own = |input: &Input| !(own_name && names_third_party(input));
            inputs
                .clone()
                .any(|input| input.guess == Guess::Role(role) && is_own(input))
        };
        // "Find my booking" takes one's own name, and "Find address" is a step in a longer form.
        let is_own = evidence.submit.any(&[Address, PostalCode])
            || (evidence.heading | evidence.submit).any(&[Section, Billing, Shipping]);
        let gets_reply = has_textarea || group.holds(Role::Email) || group.holds(Role::Phone);
        Self {
            search: evidence.submit.has(Search) && !(is_own || gets_reply || password),
            own_name,
            switcher: is_switcher(page, group, evidence),
            given_name: has_own(Role::GivenName),
            family_name: has_own(Role::FamilyName),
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

fn is_switcher(page: &Page, group: &Group, evidence: &Evidence) -> bool {
    let [list] = group.inputs[..] else {
        return false;
    };
    let words = list.words.all() | evidence.heading | evidence.page;
    let is_for_address = page.has_street
        || page.has_card_number
        || words.any(&[Billing, Shipping, Address, Pay, SignUp])
        || guess::is_declared(list.field);
    list.field.option_count > 0 && !is_for_address && !evidence.submit.any(&[Next, Search])
}

fn contact_role(input: &Input, neighbours: &Neighbours, context: &Context) -> Option<Role> {
    let words = input.words.all();
    if is_anothers(input, context) || is_third_partys(input, context) {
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
        // Card forms ask for a phone's keypad in all their boxes.
        Guess::Role(Role::Phone)
            if neighbours.previous.is_some_and(Role::is_card)
                && !(words | input.words.hints).has(Phone)
                && !input.field.autocomplete.contains("tel") =>
        {
            return None;
        }
        Guess::Role(Role::Country | Role::Region) if context.switcher => return None,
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
    let is_addressee = input.field.name.starts_with("to_") && name.any(&[Name, Email]);
    let is_coded_so = names_another(name) || is_addressee;
    !context.delivery && (names_another(shown) || is_coded_so && !may_be_own)
}

/// A form may be meant for doctors or for managers, so their details are somebody else's only beside
/// one's own name. A name that is captioned so is doubtful enough by itself.
fn is_third_partys(input: &Input, context: &Context) -> bool {
    names_third_party(input)
        && (context.own_name || asks_name(input) && input.words.shown().has(ThirdParty))
}

fn names_third_party(input: &Input) -> bool {
    let words = &input.words;
    // Under a label, a placeholder is an example: a street may be named after somebody's father.
    let said = if input.field.label.is_empty() {
        words.shown()
    } else {
        words.label
    };
    words.name.has(ThirdParty) || said.has(ThirdParty) && input.caption_words <= MAX_CAPTION_WORDS
}

fn asks_name(input: &Input) -> bool {
    use Role::*;
    matches!(
        input.guess,
        Guess::Name | Guess::Role(GivenName | FamilyName | FullName)
    )
}

fn is_name(role: Role) -> bool {
    use Role::*;
    matches!(
        role,
        GivenName | MiddleName | FamilyName | FullName | Organization
    )
}

/// Some fields come in pairs, so the known one tells what the other is in any language.
fn missing_half(input: &Input, neighbours: &Neighbours, context: &Context) -> Option<Role> {
    let is_short = input
        .field
        .max_length
        .is_some_and(|length| length <= MAX_PART);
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
    let names_unit = if shown.is_empty() {
        input.words.all()
    } else {
        shown
    }
    .has(Unit);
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
    let is_part = |input: &Input| {
        input
            .field
            .max_length
            .is_some_and(|length| length <= MAX_PART)
    };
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
