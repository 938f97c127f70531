//! Finds the box, or the row of boxes, for a one-time code.

use std::ops::RangeInclusive;

use super::concept::Concept::*;
use super::guess::Guess;
use super::meaning;
use super::page::Input;
use super::purpose::Evidence;
use crate::field::Role;

const BOXES: RangeInclusive<usize> = 4..=8;
/// With fewer, boxes that are only called "code" may be for a licence key or the like.
const USUAL_DIGITS: usize = 6;

/// Their places in `inputs`. `roles` holds the contact and card roles, one place per field.
pub fn fields(inputs: &[&Input], evidence: &Evidence, roles: &[Option<Role>]) -> Vec<usize> {
    let around = evidence.heading | evidence.introduction | evidence.form | evidence.action;
    let around = around | evidence.submit | evidence.page;
    let expected = around.any(&[OneTime, Verify, Sent]);

    let is_open = |at: &usize| {
        let (input, field) = (inputs[*at], inputs[*at].field);
        let is_settled = field.has_value && (field.disabled || field.read_only);
        (input.is_text() || input.is_password()) && !is_settled
    };
    let boxes: Vec<usize> = (0..inputs.len()).filter(is_open).collect();
    let all = |holds: fn(&Input) -> bool| boxes.iter().all(|at| holds(inputs[*at]));
    let single: Vec<usize> = boxes
        .iter()
        .copied()
        .filter(|at| inputs[*at].field.max_length == Some(1))
        .collect();
    if BOXES.contains(&single.len()) && !around.has(Voucher) {
        return single;
    }
    let all_alike = all(could_hold_code);
    let named = boxes
        .iter()
        .any(|at| inputs[*at].guess == Guess::Role(Role::Totp))
        || boxes.len() >= USUAL_DIGITS && all(|input| input.guess == Guess::Code);
    let are_halves = boxes.len() == 2 && all(|input| matches!(input.field.max_length, Some(3 | 4)));
    if (BOXES.contains(&boxes.len()) || are_halves) && all_alike && (expected || named) {
        return boxes;
    }

    let is_announced =
        around.has(OneTime) || around.has(Sent) && around.any(&[Code, Passcode, Pin]);
    let is_alone = boxes.len() == 1;
    let is_code = |at: &usize| {
        let input = inputs[*at];
        let words = input.words.all();
        match input.guess {
            Guess::Role(Role::Totp) => true,
            Guess::Code if roles[*at].is_some() => false,
            Guess::Code if is_alone => {
                expected
                    || takes_digits(input)
                    || words.any(&[Verify, Sent, Confirm, SecurityCode])
                    || !input.is_password() && (words.has(Passcode) || evidence.weight(Login) > 0)
            }
            Guess::Code => {
                !input.is_password() && (words.has(Sent) || evidence.heading.has(OneTime))
            }
            // To the page's code, any factor may be an "answer".
            Guess::Other if is_alone && input.words.coded().has(Question) => {
                meaning::of_words(input.words.shown()) == Some(Guess::Code)
                    && around.any(&[OneTime, Sent, Authentication])
            }
            _ => is_alone && all_alike && is_announced && !words.has(Password),
        }
    };
    boxes.iter().copied().filter(is_code).take(1).collect()
}

fn takes_digits(input: &Input) -> bool {
    let field = input.field;
    field.max_length == Some(USUAL_DIGITS as u32)
        && (field.input_type == "tel" || field.input_mode == "numeric")
}

/// Pages make a box `tel` to bring up the keypad.
fn could_hold_code(input: &Input) -> bool {
    matches!(
        input.guess,
        Guess::Unknown | Guess::Code | Guess::Role(Role::Totp)
    ) || input.field.input_type == "tel" && !input.words.all().has(Phone)
}
