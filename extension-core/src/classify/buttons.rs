//! Chooses the control that sends a form or moves it to its next step.

use super::concept::Concept::*;
use super::group::Group;
use super::page::{Button, Page};
use crate::field::ButtonKind;

/// For a form whose kind is not known yet.
pub fn submit_of<'a>(page: &'a Page<'a>, group: &Group) -> Option<&'a Button<'a>> {
    best(page, group, |_| true)
}

/// For a step of a sign-in, where a wrong button would send the password to be used another way.
pub fn sign_in_of<'a>(page: &'a Page<'a>, group: &Group) -> Option<&'a Button<'a>> {
    best(page, group, |button| {
        let words = button.words();
        !button.text().has(Forgot)
            && (words.has(Login) || !words.any(&[SignUp, Forgot, Newsletter]))
    })
}

fn best<'a>(
    page: &'a Page<'a>,
    group: &Group,
    suits: fn(&Button) -> bool,
) -> Option<&'a Button<'a>> {
    let nearby = page.buttons_in(&group.span).iter().filter(|button| {
        let description = button.description;
        (description.visible || !group.is_visible())
            && (description.form.is_none()
                || group.form.is_none_or(|_| description.form == group.form))
            && (description.form.is_none() || group.form.is_some())
            && could_send(button)
            && suits(button)
    });
    let mut passed = 0;
    let mut best = None;
    let mut best_score = MIN_SCORE - 1;
    for button in nearby {
        let is_after = button.description.position > group.last();
        let score = score(button, group) - if is_after { passed.min(4) * 3 } else { 0 };
        passed += i32::from(is_after);
        if score > best_score {
            (best, best_score) = (Some(button), score);
        }
    }
    best
}

/// Rules out links, helpers such as "show password", and other ways to sign in.
pub fn could_send(button: &Button) -> bool {
    if button.description.kind == ButtonKind::Link {
        return false;
    }
    let words = button.words();
    let acts = button.text().any(&[Login, SignUp, Next]);
    let with_account = words.any(&[Email, Password, Username]);
    let elsewhere = words.any(&[Provider, Passkey]) || acts && words.has(With) && !with_account;
    let named_provider =
        button.hints().has(Provider) && button.description.kind != ButtonKind::Submit;
    let only_asks = words.has(Forgot) && button.description.kind != ButtonKind::Submit;
    let helps = words.has(Aside) && (!button.text().is_empty() || !words.any(&[Login, Next]));
    !(elsewhere || named_provider || only_asks || helps)
}

const MIN_SCORE: i32 = 15;

fn score(button: &Button, group: &Group) -> i32 {
    let description = button.description;
    let words = button.words();
    let passwords = group
        .inputs
        .iter()
        .take(MANY_FIELDS)
        .filter(|input| input.is_password())
        .count();
    let could_be_login = passwords <= 1 && group.inputs.len() <= 3;
    let signals = [
        (description.kind == ButtonKind::Submit, 25),
        (group.form.is_some() && description.form == group.form, 8),
        (group.form.is_some() && description.form != group.form, -12),
        (description.position > group.last(), 12),
        (description.position < group.first(), -25),
        (words.has(Login), if could_be_login { 20 } else { 2 }),
        (words.has(SignUp), if could_be_login { 14 } else { 22 }),
        (
            words.any(&[Next, Verify, Confirm, Change, Pay, Newsletter])
                && !words.any(&[Login, SignUp]),
            19,
        ),
        (button.hints().has(Next), 6),
        (words.has(Forgot), -12),
        (words.has(Voucher), -30),
        (description.text.is_empty(), -6),
    ];
    signals
        .iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, weight)| weight)
        .sum()
}

/// Enough fields to tell a login from a longer form.
const MANY_FIELDS: usize = 4;
