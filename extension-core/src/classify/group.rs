//! Splits a page's fields into the groups that a person would call forms. A `<form>` element is
//! only a start: some pages have none, and some wrap everything in one.

use std::collections::BTreeMap;

use super::buttons;
use super::concept::Concept::*;
use super::guess::Guess;
use super::page::{Input, Page, Span};
use super::words::Concepts;
use crate::field::{BlockDescription, Position, Role, TextKind};

pub struct Group<'a> {
    /// Never empty, and without checkboxes and radio buttons.
    pub inputs: Vec<&'a Input<'a>>,
    /// The number of the block of its `<form>`.
    pub form: Option<u32>,
    /// The stretch of the document that is about this group and no other.
    pub span: Span,
    /// Where the span of the group before it ends. What follows may introduce this one.
    pub lead_in: Position,
    /// The roles that its fields were first guessed to have, each once.
    guessed: Vec<Role>,
}

impl Group<'_> {
    pub fn first(&self) -> Position {
        self.inputs.first().map_or(0, |input| input.field.position)
    }

    pub fn last(&self) -> Position {
        self.inputs.last().map_or(0, |input| input.field.position)
    }

    /// Whether one of its fields was first guessed to have the role.
    pub fn holds(&self, role: Role) -> bool {
        self.guessed.contains(&role)
    }

    pub fn is_visible(&self) -> bool {
        self.inputs.iter().all(|input| input.field.visible)
    }
}

/// In document order.
pub fn split<'a>(page: &'a Page<'a>) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut open: BTreeMap<(Option<u32>, bool), usize> = BTreeMap::new();
    for input in page
        .inputs
        .iter()
        .filter(|input| !input.is_choice() && input.guess != Guess::Trap)
    {
        let key = (input.field.form, input.field.visible);
        match open.get(&key) {
            Some(&at)
                if !starts_anew(page, &groups[at], input)
                    && !asks_again(page, &groups[at], input) =>
            {
                groups[at].inputs.push(input)
            }
            _ => {
                open.insert(key, groups.len());
                groups.push(Group {
                    inputs: vec![input],
                    form: input.field.form,
                    span: 0..=0,
                    lead_in: 0,
                    guessed: Vec::new(),
                });
            }
        }
    }
    for group in &mut groups {
        for input in &group.inputs {
            match input.guess {
                Guess::Role(role) if !group.guessed.contains(&role) => group.guessed.push(role),
                _ => {}
            }
        }
    }
    for visible in [true, false] {
        let mut peers: Vec<_> = groups
            .iter_mut()
            .filter(|g| g.is_visible() == visible)
            .collect();
        for at in 0..peers.len() {
            let previous = at
                .checked_sub(1)
                .map_or(0, |at| peers[at].last().saturating_add(1));
            let next = peers
                .get(at + 1)
                .map_or(Position::MAX, |next| next.first().saturating_sub(1));
            peers[at].span = span_of(page, peers[at], previous, next);
            let lead_in = at.checked_sub(1).map_or(0, |at| *peers[at].span.end());
            peers[at].lead_in = lead_in.min(*peers[at].span.start());
        }
    }
    groups
}

/// Whether something between the group's last field and this one ends the group.
fn starts_anew(page: &Page, group: &Group, input: &Input) -> bool {
    let Some(last) = group.inputs.last() else {
        return false;
    };
    let gap = last.field.position..=input.field.position;
    // In a table layout the button often sits between the two boxes of a login.
    if input.is_password()
        && last.is_text()
        && group.inputs.len() == 1
        && last.guess != Guess::Search
    {
        return group.form.is_none() && landmark(page, last) != landmark(page, input);
    }
    if group.form.is_none() && landmark(page, last) != landmark(page, input) {
        return true;
    }
    let has_password = group
        .inputs
        .iter()
        .rev()
        .take(4)
        .any(|input| input.is_password());
    let ends_form = page
        .buttons_in(&gap)
        .iter()
        .filter(|b| buttons::could_send(b))
        .any(|button| {
            let words = button.words();
            button.description.visible == input.field.visible
                && (words.has(Login) && has_password
                    || words.any(&[SignUp, Newsletter])
                    || words.has(Search) && last.guess == Guess::Search
                    || words.any(&[Next, Login]) && group.form.is_none())
        });
    let new_heading = has_password
        && page.texts_in(&gap).iter().any(|text| {
            text.kind == TextKind::Heading && Concepts::of(&text.text).any(&[Login, SignUp])
        });
    ends_form || new_heading
}

/// Whether a group meets its own account field again, or a second account field and password.
fn asks_again(page: &Page, group: &Group, input: &Input) -> bool {
    let is_account =
        |input: &Input| matches!(input.guess, Guess::Role(Role::Username | Role::Email));
    let name = &input.field.name;
    let repeats_first = group
        .inputs
        .first()
        .is_some_and(|first| !name.is_empty() && first.field.name == *name);
    if repeats_first && group.inputs.len() > 1 && is_account(input) {
        return true;
    }
    let [.., account, password] = group.inputs[..] else {
        return false;
    };
    let following = page.inputs_in(&(input.field.position..=Position::MAX));
    let next = following
        .iter()
        .skip(1)
        .take(2)
        .find(|next| next.is_password());
    let is_pair = next.is_some_and(|next| {
        next.field.form == group.form
            && next.field.visible == input.field.visible
            && !next.words.all().any(&[Confirm, Second])
    });
    account.is_text() && password.is_password() && is_account(input) && is_pair
}

/// Where the nearest dialog, header, footer or the like starts.
fn landmark(page: &Page, input: &Input) -> Option<Position> {
    const LANDMARKS: [&str; 9] = [
        "dialog", "header", "footer", "nav", "aside", "main", "banner", "search", "tabpanel",
    ];
    let mut blocks = page.ancestors(input.field);
    blocks
        .find(|block| LANDMARKS.contains(&block.tag.as_str()))
        .map(|block| block.start)
}

/// The widest box around the group that holds no other group, or else the gap between them.
fn span_of(page: &Page, group: &Group, previous: Position, next: Position) -> Span {
    let (first, last) = (group.first(), group.last());
    let is_own = |block: &&BlockDescription| block.start >= previous && block.end <= next;
    let ancestors = group
        .inputs
        .first()
        .into_iter()
        .flat_map(|input| page.ancestors(input.field));
    let widest = ancestors
        .take_while(is_own)
        .last()
        .filter(|block| block.end >= last);
    match widest {
        Some(block) if !page.buttons_in(&(last..=block.end)).is_empty() => block.start..=block.end,
        Some(block) => block.start..=next.max(last),
        None => previous.min(first)..=next.max(last),
    }
}
