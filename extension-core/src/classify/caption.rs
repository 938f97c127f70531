//! Finds what a person would take for the label of a field that has none.

use super::concept::Concept::*;
use super::guess::Guess;
use super::meaning;
use super::page::Page;
use super::words::Concepts;
use crate::field::{FieldDescription, Position, Role, TextDescription, TextKind};

/// Longer text is prose and not a field's caption.
const MAX_CHARS: usize = 60;
const MAX_HEADING_CHARS: usize = 24;
/// How many fields of the other visibility may stand between two neighbours.
const MAX_PASSED: usize = 4;
/// The most fields in a row whose captions stand in a row above them.
const MAX_COLUMNS: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Caption<'a> {
    pub text: &'a str,
    /// It leads a box that holds this field alone, or ends in a colon, so it is as good as a label.
    pub is_certain: bool,
}

pub fn find<'a>(page: &Page<'a>, at: usize) -> Caption<'a> {
    let fields = &page.description.fields;
    let field = &fields[at];
    if has_letters(&field.label) {
        return Caption::default();
    }
    let is_peer = |other: &&FieldDescription| other.visible == field.visible;
    let previous = fields[..at].iter().rev().take(MAX_PASSED).find(is_peer);
    let next = fields[at + 1..].iter().take(MAX_PASSED).find(is_peer);
    let previous = previous.map_or(0, |field| field.position);
    let next = next.map_or(Position::MAX, |field| field.position);

    let (text, is_boxed) = if field.input_type == "checkbox" {
        (between(page, field.position, next).next(), false)
    } else if let Some(text) = in_own_box(page, field, previous, next) {
        (Some(text), text.position < field.position)
    } else {
        (
            above_column(page, at).or_else(|| just_before(page, previous, field.position)),
            false,
        )
    };
    let text = text
        .map(|text| text.text.as_str())
        .filter(|text| is_short(text));
    text.map(|text| Caption {
        text,
        is_certain: is_boxed || text.ends_with([':', '：']),
    })
    .unwrap_or_default()
}

/// The nearest text may be a hint or an error, with the caption a little further out.
fn in_own_box<'a>(
    page: &Page<'a>,
    field: &FieldDescription,
    previous: Position,
    next: Position,
) -> Option<&'a TextDescription> {
    let boxes = page
        .ancestors(field)
        .take_while(|block| block.start > previous && block.end < next);
    let mut texts = boxes
        .flat_map(|block| {
            let before = between(page, block.start, field.position).rev().take(3);
            before.chain(between(page, field.position, block.end).take(1))
        })
        .filter(|text| !is_remark(text))
        .peekable();
    let nearest = *texts.peek()?;
    Some(
        texts
            .take(6)
            .find(|text| says_something(text))
            .unwrap_or(nearest),
    )
}

/// Some tables put a row of captions above a row of fields.
fn above_column<'a>(page: &Page<'a>, at: usize) -> Option<&'a TextDescription> {
    let fields = &page.description.fields;
    let joins_previous = |at: &usize| {
        let (left, right) = (&fields[at - 1], &fields[*at]);
        left.label.is_empty()
            && right.label.is_empty()
            && between(page, left.position, right.position)
                .next()
                .is_none()
    };
    let first = at
        - (1..=at)
            .rev()
            .take(MAX_COLUMNS)
            .take_while(joins_previous)
            .count();
    let last = at
        + (at + 1..fields.len())
            .take(MAX_COLUMNS)
            .take_while(joins_previous)
            .count();
    let columns = last - first + 1;
    if !(2..=MAX_COLUMNS).contains(&columns) {
        return None;
    }
    let start = first.checked_sub(1).map_or(0, |at| fields[at].position);
    let above = between(page, start, fields[first].position)
        .rev()
        .take(columns);
    let captions: Vec<_> = above
        .filter(|text| is_plain(text) && says_something(text))
        .collect();
    (captions.len() == columns).then(|| captions[last - at])
}

fn just_before<'a>(page: &Page<'a>, from: Position, to: Position) -> Option<&'a TextDescription> {
    let nearest = page.texts_in(&(from..=to)).last();
    if let Some(heading) = nearest.filter(|text| text.kind == TextKind::Heading) {
        // A heading about an address or an account is the whole form's.
        let guess = meaning::of_words(Concepts::of(&heading.text));
        let is_brief = heading.text.chars().count() <= MAX_HEADING_CHARS;
        return (is_brief
            && matches!(guess, Some(Guess::Role(role)) if role.is_contact() && role != Role::Line1))
        .then_some(heading);
    }
    let mut texts = between(page, from, to).rev().take(3);
    texts
        .find(|text| !is_remark(text))
        .filter(|text| is_plain(text))
}

fn between<'a>(
    page: &Page<'a>,
    from: Position,
    to: Position,
) -> impl DoubleEndedIterator<Item = &'a TextDescription> + use<'a> {
    let texts = page.texts_in(&(from..=to)).iter();
    texts.filter(|text| text.kind != TextKind::Heading && has_letters(&text.text))
}

/// A label or an error outside the field's own box belongs to another field.
fn is_plain(text: &TextDescription) -> bool {
    text.kind == TextKind::Plain
}

/// Whether the words say no more than "optional" or "required".
pub fn is_only_remark(words: Concepts) -> bool {
    words.has(Optional) && words.without(&[Optional, Benign, Required]).is_empty()
}

fn is_remark(text: &TextDescription) -> bool {
    text.text.starts_with(['(', '（']) || is_only_remark(Concepts::of(&text.text))
}

fn says_something(text: &TextDescription) -> bool {
    is_short(&text.text) && meaning::of_words(Concepts::of(&text.text)).is_some()
}

fn is_short(text: &str) -> bool {
    text.chars().count() <= MAX_CHARS
}

fn has_letters(text: &str) -> bool {
    text.chars().any(char::is_alphabetic)
}
