//! Says whether each address field is for billing or for shipping.

use super::concept::Concept::*;
use super::group::Group;
use super::page::{Input, Page};
use super::words::Concepts;
use crate::field::{Position, Role, Section, TextDescription, TextKind};

/// How many pieces of text before a field are searched for a heading.
const MAX_TEXTS: usize = 12;
/// Longer plain text is prose and not a heading.
const MAX_HEADING_CHARS: usize = 50;

/// Something that names a section, and where it starts. Of two, the later is the nearer.
type Sign = (Position, Section);

/// One place per field of the group. Only names, addresses and contact details get a section.
pub fn sections(page: &Page, group: &Group, roles: &[Option<Role>]) -> Vec<Option<Section>> {
    let has = |wanted: fn(Role) -> bool| roles.iter().flatten().copied().any(wanted);
    if !has(Role::is_contact) {
        return vec![None; roles.len()];
    }
    let mut start = *group.span.start();
    let mut latest: Option<Sign> = None;
    let mut found = Vec::with_capacity(roles.len());
    for (input, role) in group.inputs.iter().zip(roles) {
        let position = input.field.position;
        let is_contact = role.is_some_and(Role::is_contact);
        let own = if is_contact { of_field(input) } else { None };
        // What follows a card, with no word on it, is the card's own address.
        let own = own.or(role.is_some_and(Role::is_card).then_some(Section::Billing));
        let signs = [
            latest,
            heading(page, start, position),
            own.map(|own| (position, own)),
        ];
        latest = signs
            .into_iter()
            .flatten()
            .max_by_key(|(position, _)| *position);
        start = position;
        let signs = if is_contact {
            [wrapper(page, input), latest]
        } else {
            [None, None]
        };
        let nearest = signs
            .into_iter()
            .flatten()
            .max_by_key(|(position, _)| *position);
        found.push(nearest.map(|(_, section)| section));
    }
    if found.iter().all(Option::is_none) && has(|role| role == Role::Line1) {
        let for_role =
            |role: &Option<Role>| named(page.words).filter(|_| role.is_some_and(Role::is_contact));
        return roles.iter().map(for_role).collect();
    }
    found
}

fn of_field(input: &Input) -> Option<Section> {
    let declared = named(Concepts::of(&input.field.autocomplete));
    let words = &input.words;
    declared.or_else(|| {
        [words.shown(), words.name, words.id]
            .into_iter()
            .find_map(named)
    })
}

fn heading(page: &Page, from: Position, to: Position) -> Option<Sign> {
    let sign = |text: &TextDescription| {
        let is_heading = text.kind == TextKind::Heading;
        let is_short =
            text.kind == TextKind::Plain && text.text.chars().count() <= MAX_HEADING_CHARS;
        let words = if is_heading || is_short {
            Concepts::of(&text.text)
        } else {
            return None;
        };
        // "Same as shipping address" stands in the billing section.
        let heads = !words.has(Same) && (is_heading || words.has(Address));
        let pays =
            (is_heading && words.has(Payment) && !words.has(Shipping)).then_some(Section::Billing);
        Some((text.position, named(words).filter(|_| heads).or(pays)?))
    };
    page.texts_in(&(from..=to))
        .iter()
        .rev()
        .take(MAX_TEXTS)
        .find_map(sign)
}

fn wrapper(page: &Page, input: &Input) -> Option<Sign> {
    page.ancestor_words(input.field)
        .find_map(|(block, words)| Some((block.start, named(words)?)))
}

/// The section that the words name, if they name only one.
pub fn named(words: Concepts) -> Option<Section> {
    match (words.has(Billing), words.has(Shipping)) {
        (true, false) => Some(Section::Billing),
        (false, true) => Some(Section::Shipping),
        _ => None,
    }
}
