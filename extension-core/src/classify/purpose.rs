//! Weighs what a group's surroundings say that it is for.

use super::concept::Concept::{self, *};
use super::group::Group;
use super::page::{Button, Page};
use super::words::Concepts;
use crate::field::TextKind;

/// How many pieces of text before a group's first field introduce it.
const INTRODUCTION: usize = 4;
/// How many after its last field are read as small print.
const SMALL_PRINT: usize = 4;
/// How many links and buttons on each side of it are its own.
const NEARBY_LINKS: usize = 5;
/// How many nodes before a link the sentence that leads to it can be.
const SAME_LINE: u32 = 4;
/// How many named ancestors say something about it.
const WRAPPERS: usize = 8;

/// The words around a group, by where they stand.
#[derive(Debug, Default)]
pub struct Evidence {
    pub submit: Concepts,
    pub submit_hints: Concepts,
    pub heading: Concepts,
    pub introduction: Concepts,
    /// The sentences after its fields that ask for consent: "By signing up you agree".
    pub consent: Concepts,
    /// The text after its fields says what a password must be like.
    pub states_rules: bool,
    /// It sends those who "already have an account" elsewhere.
    pub offers_login: bool,
    pub form: Concepts,
    pub action: Concepts,
    pub wrapper: Concepts,
    /// The fields' names and ids.
    pub names: Concepts,
    /// The page's title and path.
    pub page: Concepts,
    /// The labels and names of its checkboxes.
    pub choices: Concepts,
    /// The links and buttons after it that do not send it.
    pub alternatives: Concepts,
    /// It has a password box that is not showing yet.
    pub hidden_password: bool,
    /// No button sends it and the page asks for a street, so it is a part of a longer form.
    pub part_of_order: bool,
}

impl Evidence {
    pub fn gather(page: &Page, group: &Group, submit: Option<&Button>) -> Self {
        let form = page.block(group.form);
        let own = page.texts_in(&(*group.span.start()..=group.first()));
        let is_headed = own.iter().any(|text| text.kind == TextKind::Heading);
        let before = if is_headed {
            own
        } else {
            page.texts_in(&(group.lead_in..=group.first()))
        };
        let after = page
            .texts_in(&(group.last()..=*group.span.end()))
            .iter()
            .take(SMALL_PRINT);
        let after: Vec<Concepts> = after.map(|text| Concepts::of(&text.text)).collect();
        let heading = before.iter().rfind(|text| text.kind == TextKind::Heading);
        let introduction = before
            .iter()
            .rev()
            .filter(|text| text.kind != TextKind::Label);
        let wrappers = (group.inputs.iter().take(1))
            .flat_map(|input| page.ancestor_words(input.field))
            .filter(|(block, _)| block.end >= group.last() && block.start >= *group.span.start())
            .take(WRAPPERS)
            .map(|(_, words)| words);
        let neighbours = page.inputs_in(&group.span).iter();
        let neighbours = neighbours.filter(|input| input.field.form == group.form);
        let alternatives = page
            .buttons_in(&(group.first()..=*group.span.end()))
            .iter()
            .take(8);
        Self {
            submit: submit.map(|button| button.text()).unwrap_or_default(),
            submit_hints: submit.map(|button| button.hints()).unwrap_or_default(),
            heading: heading
                .map(|text| Concepts::of(&text.text))
                .unwrap_or_default(),
            introduction: introduction
                .take(INTRODUCTION)
                .map(|t| Concepts::of(&t.text))
                .collect(),
            consent: after
                .iter()
                .copied()
                .filter(|words| words.has(Terms))
                .collect(),
            offers_login: offers_login(page, group, submit),
            states_rules: after.iter().any(|words| words.has(PasswordRules)),
            form: form
                .map(|form| Concepts::of(&form.hints))
                .unwrap_or_default(),
            action: form
                .map(|form| Concepts::of(&form.action))
                .unwrap_or_default(),
            wrapper: { wrappers }
                .find(|words| words.any(PURPOSES))
                .unwrap_or_default(),
            names: group
                .inputs
                .iter()
                .map(|input| input.words.coded())
                .collect(),
            page: page.words,
            choices: (neighbours.clone().filter(|input| input.is_choice()))
                .map(|input| input.words.all())
                .collect(),
            alternatives: alternatives
                .filter(|button| submit.is_none_or(|submit| !std::ptr::eq(*button, submit)))
                .filter(|button| button.description.visible == group.is_visible())
                .filter(|button| !button.text().any(&[Provider, With]))
                .map(|button| button.text())
                .collect(),
            part_of_order: submit.is_none() && page.has_street,
            hidden_password: { neighbours }
                .any(|input| input.is_password() && !input.field.visible),
        }
    }

    /// How strongly the surroundings name this purpose. A source that names several purposes
    /// counts half for each, and for a login not at all: "login/forgot" is no login.
    pub fn weight(&self, purpose: Concept) -> i32 {
        // One address and one title often serve both a login and a sign-up.
        let nearest = self.heading | self.submit;
        let is_overruled = purpose == Login && nearest.has(SignUp) && !nearest.has(Login);
        let sources = [
            (self.submit, 40),
            (self.heading, 24),
            (self.form, 20),
            (self.action, if is_overruled { 9 } else { 18 }),
            (self.page, if is_overruled { 0 } else { 14 }),
            (self.consent, 14),
            (self.names, 12),
            (self.submit_hints, 10),
            (self.wrapper, 10),
            (self.introduction, 6),
        ];
        let share = |(words, weight): &(Concepts, i32)| {
            let has_rival = PURPOSES
                .iter()
                .any(|other| *other != purpose && words.has(*other));
            match (words.has(purpose), has_rival) {
                (false, _) => 0,
                (true, false) => *weight,
                (true, true) if purpose == Login && !words.has(SignUp) => 0,
                (true, true) => weight / 2,
            }
        };
        sources.iter().map(share).sum()
    }
}

fn offers_login(page: &Page, group: &Group, submit: Option<&Button>) -> bool {
    let before = page
        .buttons_in(&(group.lead_in..=group.first()))
        .iter()
        .rev()
        .take(NEARBY_LINKS);
    let after = page
        .buttons_in(&(group.last()..=*group.span.end()))
        .iter()
        .take(NEARBY_LINKS);
    let others = before
        .chain(after)
        .filter(|button| submit.is_none_or(|submit| !std::ptr::eq(*button, submit)));
    others
        .filter(|button| button.text().has(Login))
        .any(|button| {
            let position = button.description.position;
            let lead = page
                .texts_in(&(position.saturating_sub(SAME_LINE)..=position))
                .last();
            let lead = lead
                .filter(|text| text.kind == TextKind::Plain)
                .map(|text| Concepts::of(&text.text));
            let words = button.text() | lead.unwrap_or_default();
            words.has(Already) && !words.any(&[SignUp, Forgot, Provider, With])
        })
}

const PURPOSES: &[Concept] = &[Login, SignUp, Forgot, Newsletter, Search];
