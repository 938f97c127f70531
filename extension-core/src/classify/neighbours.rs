//! The fields around one field of a group, while the roles are settled in order.

use super::guess::Guess;
use super::page::Input;
use crate::field::Role;

/// How many fields back a street line still counts.
const STREET_REACH: usize = 3;
const EXPIRY_REACH: usize = 8;

pub struct Neighbours<'a> {
    pub before: Option<&'a Input<'a>>,
    /// The role of the field `before`.
    pub previous: Option<Role>,
    pub after: Option<&'a Input<'a>>,
    pub after_street: bool,
    /// An earlier field has taken the month of this card's expiry.
    pub after_expiry: bool,
}

impl<'a> Neighbours<'a> {
    /// For the first of `inputs` that has no place in `settled` yet.
    pub fn of(inputs: &[&'a Input<'a>], settled: &[Option<Role>]) -> Self {
        let at = settled.len();
        Self {
            before: at.checked_sub(1).map(|at| inputs[at]),
            previous: settled.last().copied().flatten(),
            after: inputs.get(at + 1).copied(),
            after_street: settled[at.saturating_sub(STREET_REACH)..].contains(&Some(Role::Line1)),
            after_expiry: (settled.iter().rev().take(EXPIRY_REACH).flatten())
                .take_while(|role| **role != Role::CardNumber)
                .any(|role| matches!(role, Role::CardExp | Role::CardExpMonth)),
        }
    }

    pub fn next(&self) -> Option<Guess> {
        self.after.map(|input| input.guess)
    }

    pub fn next_is(&self, role: Role) -> bool {
        self.next() == Some(Guess::Role(role))
    }
}
