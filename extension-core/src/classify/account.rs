//! Recognises login, sign-up, change-password and code forms, and gives their fields roles.

use super::code;
use super::concept::Concept::*;
use super::group::Group;
use super::guess::Guess;
use super::page::Input;
use super::purpose::Evidence;
use crate::field::{FormKind, Role};

/// How much evidence a box with no password beside it needs to be a login or a sign-up.
const LONE_FIELD_THRESHOLD: i32 = 14;

/// `roles` holds the contact and card roles, one place per field. Gives nothing, and leaves
/// them alone, for a form that is not about an account.
pub fn settle(group: &Group, evidence: &Evidence, roles: &mut [Option<Role>]) -> Option<FormKind> {
    let inputs = &group.inputs[..];
    let codes = code::fields(inputs, evidence, roles);
    // With its number alone, a card's PIN signs in to a bank or a library.
    let has_card = roles.contains(&Some(Role::CardNumber))
        && roles
            .iter()
            .flatten()
            .any(|role| role.is_card() && *role != Role::CardNumber);
    let mut passwords: Vec<usize> = (0..inputs.len())
        .filter(|at| !(has_card && is_card_pin(inputs[*at])))
        .filter(|at| roles[*at].is_none() && !codes.contains(at) && takes_password(inputs[*at]))
        .collect();
    if passwords.iter().any(|at| !looks_like_decoy(inputs[*at])) {
        passwords.retain(|at| !looks_like_decoy(inputs[*at]));
    }
    let mut form = Draft {
        inputs,
        evidence,
        roles,
    };
    let kind = match passwords[..] {
        [] if !codes.is_empty() && form.awaits_account() => return form.without_password(&codes),
        [] if !codes.is_empty() && form.details() == 0 => Some(form.code()),
        [] => form.without_password(&codes),
        [password] => Some(form.with_one_password(password)),
        _ => Some(form.with_passwords(&passwords)),
    }?;
    for at in codes {
        roles[at] = Some(Role::Totp);
    }
    Some(kind)
}

/// A masked box may also be for an answer, a card's code or the like.
fn takes_password(input: &Input) -> bool {
    // A caption is only a guess, so it does not outweigh the field's name.
    let own = input.words.label | input.words.placeholder;
    let said = if own.is_empty() {
        input.words.coded()
    } else {
        own
    };
    let says_password =
        said.has(Password) && !said.has(Question) && !input.words.shown().has(Question);
    input.is_password() && (says_password || !matches!(input.guess, Guess::Other | Guess::Captcha))
}

fn is_card_pin(input: &Input) -> bool {
    input.words.shown().any(&[Pin, Card])
}

/// For a text box near the word "password", which may only stand in for the password's box.
fn names_account(input: &Input) -> bool {
    let coded = input.words.coded();
    input.words.shown().has(Username)
        || coded.any(&[Username, Email, Login]) && !coded.has(Password)
}

/// Pages plant these to draw the browser's own autofill away from the real box.
fn looks_like_decoy(input: &Input) -> bool {
    let field = input.field;
    let is_anonymous = [&field.name, &field.label, &field.placeholder]
        .iter()
        .all(|text| text.is_empty());
    field.skipped
        || is_anonymous
            && input.words.caption.is_empty()
            && !input.words.id.any(&[Confirm, New, Second])
}

struct Draft<'a> {
    inputs: &'a [&'a Input<'a>],
    evidence: &'a Evidence,
    roles: &'a mut [Option<Role>],
}

impl Draft<'_> {
    fn code(&mut self) -> FormKind {
        self.roles.fill(None);
        FormKind::Code
    }

    /// A code cannot be due while the box for the account is still empty.
    fn awaits_account(&self) -> bool {
        self.inputs.iter().any(|input| {
            let field = input.field;
            matches!(
                input.guess,
                Guess::Role(Role::Username | Role::Email | Role::Phone)
            ) && field.max_length != Some(1)
                && !input.words.all().is_empty()
                && !(field.has_value || field.disabled || field.read_only)
        })
    }

    fn without_password(&mut self, codes: &[usize]) -> Option<FormKind> {
        if let Some(at) = self.first_step(codes) {
            return Some(self.login(Some(at), None));
        }
        let evidence = self.evidence;
        let has_username = self
            .inputs
            .iter()
            .any(|input| input.guess == Guess::Role(Role::Username));
        let has_account = has_username || self.roles.contains(&Some(Role::Email));
        // With no box for one, talk of a password is talk of recovering it.
        let names_password =
            (evidence.submit | evidence.heading | evidence.introduction | evidence.page)
                .has(Password);
        let sign_up = evidence.weight(SignUp);
        let forgot = evidence.weight(Forgot)
            + sum(&[(names_password && has_username, LONE_FIELD_THRESHOLD)]);
        if !has_account || evidence.weight(Newsletter) > 0 {
            None
        } else if forgot >= LONE_FIELD_THRESHOLD && forgot >= sign_up {
            // Asking for a reset is the first step of changing a password.
            Some(self.change(None, &[]))
        } else {
            (sign_up >= LONE_FIELD_THRESHOLD).then(|| self.sign_up(&[]))
        }
    }

    /// The account field, if the form is the first step of a sign-in.
    fn first_step(&self, codes: &[usize]) -> Option<usize> {
        let evidence = self.evidence;
        let at = self.account_field(self.inputs.len())?;
        let input = self.inputs[at];
        let is_other = |(place, other): (usize, &&Input)| {
            // Older pages show a text box in the place of the password until it has the focus.
            let stands_in = evidence.hidden_password
                && matches!(other.guess, Guess::Unknown | Guess::Role(Role::Password));
            let is_typed = other.is_text() || other.field.input_type == "textarea";
            is_typed
                && place != at
                && !codes.contains(&place)
                && !matches!(other.guess, Guess::Captcha | Guess::Code)
                && !stands_in
        };
        let is_newsletter =
            (input.words.coded() | input.words.label | evidence.form).has(Newsletter);
        if self.inputs.iter().enumerate().any(is_other) || evidence.part_of_order || is_newsletter {
            return None;
        }
        let login = evidence.weight(Login)
            + sum(&[
                (input.autocompletes("username"), 14),
                (input.autocompletes("webauthn"), 20),
                (input.words.shown().has(Username), 10),
                (evidence.choices.has(Remember), 20),
                (evidence.hidden_password, 10),
                (evidence.offers_login, -22),
                (evidence.alternatives.has(Forgot), 10),
                (
                    evidence.alternatives.has(SignUp) && evidence.submit.has(Next),
                    8,
                ),
                (
                    evidence.submit.has(Next) && input.words.shown().has(Username),
                    4,
                ),
                (
                    input.guess == Guess::Unknown && !input.words.all().has(Account),
                    -30,
                ),
            ]);
        let rival = [Forgot, Newsletter, Search].map(|purpose| evidence.weight(purpose));
        let wins = login >= evidence.weight(SignUp) && rival.iter().all(|rival| login > rival * 2);
        (login >= LONE_FIELD_THRESHOLD && wins).then_some(at)
    }

    fn with_one_password(&mut self, at: usize) -> FormKind {
        let evidence = self.evidence;
        let input = self.inputs[at];
        let account = self.account_field(at);
        let words = input.words.all();
        let others = self
            .inputs
            .iter()
            .filter(|input| input.is_text())
            .count()
            .saturating_sub(1);
        let asks_for = |role| {
            self.inputs
                .iter()
                .any(|input| input.guess == Guess::Role(role))
        };
        let is_announced = [evidence.heading, evidence.submit].iter().any(|words| {
            let resets = account.is_none() && words.any(&[Forgot, Change, SignUp]);
            words.has(Password) && !words.has(Login) && (words.has(New) || resets)
        });
        let login = evidence.weight(Login)
            + sum(&[
                (true, 12),
                (input.autocompletes("current-password"), 20),
                (words.has(Current), 20),
                (
                    evidence.submit.has(Login) && evidence.submit.has(SignUp) && others == 0,
                    12,
                ),
                (evidence.alternatives.has(SignUp), 6),
                (evidence.choices.has(Remember), 20),
                (evidence.alternatives.has(Forgot), 24),
            ]);
        let new = evidence.weight(SignUp)
            + sum(&[
                (input.autocompletes("new-password"), 22),
                (input.words.shown().any(&[New, SignUp]), 40),
                (input.words.coded().any(&[New, First]), 16),
                (input.words.shown().has(PasswordRules), 16),
                (evidence.states_rules, 6),
                (evidence.offers_login, 22),
                (asks_for(Role::Username) && asks_for(Role::Email), 12),
                (is_announced, 30),
                (evidence.choices.any(&[Terms, Newsletter]), 16),
                (others > 0, 10),
                (
                    evidence.alternatives.has(Login) && !evidence.alternatives.has(SignUp),
                    10,
                ),
                (true, 20 * self.details().min(3) as i32),
            ]);
        if login >= new {
            return self.login(account, Some(at));
        }
        let change = evidence.weight(Forgot).max(evidence.weight(Change));
        let resets = change > evidence.weight(SignUp) || is_announced && account.is_none();
        if resets {
            self.change(None, &[at])
        } else {
            self.sign_up(&[at])
        }
    }

    fn with_passwords(&mut self, passwords: &[usize]) -> FormKind {
        let evidence = self.evidence;
        let [first, second] = [passwords[0], passwords[1]].map(|at| self.inputs[at]);
        let is_new =
            |input: &Input| input.words.all().has(New) || input.autocompletes("new-password");
        let confirms = second.words.all().has(Confirm);
        let is_current = first.words.shown().has(Current)
            || first.words.coded().has(Current) && (!confirms || passwords.len() > 2)
            || !is_new(first) && is_new(second) && !confirms
            || passwords.len() == 3 && !confirms && self.details() == 0;
        if is_current {
            return self.change(Some(passwords[0]), &passwords[1..]);
        }
        let sign_up = evidence.weight(SignUp);
        let repeats = confirms || is_new(second) || second.words.coded().has(Second);
        if !repeats && self.details() == 0 && evidence.weight(Login) > sign_up + 20 {
            // The other masked box is a PIN, a token or a masked account number.
            let named = |at: &usize| self.inputs[*at].words.all().has(Password);
            let password = passwords
                .iter()
                .copied()
                .find(named)
                .unwrap_or(passwords[0]);
            return self.login(self.account_field(password), Some(password));
        }
        let is_bare = !self.inputs.iter().any(|input| input.is_text());
        let change = evidence.weight(Forgot).max(evidence.weight(Change)) + sum(&[(is_bare, 15)]);
        if change > sign_up {
            self.change(None, passwords)
        } else {
            self.sign_up(passwords)
        }
    }

    fn login(&mut self, account: Option<usize>, password: Option<usize>) -> FormKind {
        self.roles.fill(None);
        self.assign(account.as_slice(), Role::Username);
        self.assign(password.as_slice(), Role::Password);
        FormKind::Login
    }

    fn sign_up(&mut self, passwords: &[usize]) -> FormKind {
        self.assign_username();
        self.assign(passwords, Role::NewPassword);
        FormKind::SignUp
    }

    fn change(&mut self, current: Option<usize>, new: &[usize]) -> FormKind {
        self.assign_username();
        self.assign(current.as_slice(), Role::Password);
        self.assign(new, Role::NewPassword);
        FormKind::ChangePassword
    }

    fn assign_username(&mut self) {
        let free = || {
            (0..self.inputs.len())
                .filter(|at| self.roles[*at].is_none() && self.inputs[*at].is_text())
        };
        let named = free().find(|at| self.inputs[*at].guess == Guess::Role(Role::Username));
        let implied = free().find(|at| {
            let input = self.inputs[*at];
            let words = input.words.shown();
            input.guess == Guess::Unknown && words.has(Account) && !words.has(Number)
        });
        self.assign(named.or(implied).as_slice(), Role::Username);
    }

    fn assign(&mut self, places: &[usize], role: Role) {
        for at in places {
            self.roles[*at] = Some(role);
        }
    }

    /// How many personal details it asks for that no login would.
    fn details(&self) -> usize {
        let texts = self.inputs.iter().filter(|input| input.is_text()).count();
        let roles = self.roles.iter().flatten();
        let details =
            roles.filter(|role| !matches!(role, Role::Email | Role::Phone | Role::Country));
        details.count().min(texts.saturating_sub(1))
    }

    /// The box that names the account: the likeliest, and of equals the nearest before `password`.
    fn account_field(&self, password: usize) -> Option<usize> {
        let likelihood = |at: usize| {
            let input = self.inputs[at];
            let base = match input.guess {
                _ if !input.is_text() || input.field.disabled && input.field.has_value => {
                    return None;
                }
                Guess::Role(Role::Username | Role::Email) => 30,
                Guess::Role(Role::Phone) => 20,
                Guess::Role(Role::Totp) | Guess::Search | Guess::Captcha => return None,
                Guess::Role(Role::Password) if !names_account(input) => return None,
                _ if input.words.all().any(&[Account, Username]) => 20,

                _ if password == self.inputs.len() && input.guess != Guess::Unknown => return None,
                Guess::Unknown | Guess::Name => 10,
                _ => 5,
            };
            let score = base
                + sum(&[
                    (input.autocompletes("username"), 10),
                    (at > password, -22),
                    (input.field.skipped, -4),
                ]);
            (score > 0).then_some((score, at))
        };
        (0..self.inputs.len())
            .filter_map(likelihood)
            .max()
            .map(|(_, at)| at)
    }
}

fn sum(signals: &[(bool, i32)]) -> i32 {
    signals
        .iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, weight)| weight)
        .sum()
}
