//! The things that an agent can ask the owner for, and how each is put to them.

use extension_core::Millis;
use extension_core::approval::{Choice, Fact, GrantScope, Input};
use extension_core::uri::{PageUrl, Site};
use serde::{Deserialize, Serialize};

use super::{Payment, ProposedChange};

const MINUTE: Millis = 60_000;

/// Two requests from one key with equal kinds are one request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum RequestKind {
    /// `run` is the browser run that it was asked from.
    UseLogin {
        what: LoginUse,
        run: Option<String>,
    },
    Pay(Box<Payment>),
    SaveLogin {
        url: PageUrl,
    },
    /// A sealed fill did not go through. Approving applies the change and allows one sign-in.
    Unblock {
        what: LoginUse,
        #[serde(rename = "remedy")]
        change: ProposedChange,
    },
    /// The site wants a code that only the owner has, such as one sent by text or email.
    TypeCode {
        what: LoginUse,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LoginUse {
    /// An address's, if that is the purpose. Absent for what the caller supplied itself.
    pub login_id: Option<String>,
    pub login_name: String,
    pub site: Site,
    /// The other party's page that the receiving frame is inside.
    pub embedder: Option<Site>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Fill,
    Reveal,
    /// The item is an address, not a login.
    Address,
}

/// A request in the owner's terms.
#[derive(Default)]
pub struct Wording {
    /// Completes "The agent wants to".
    pub wants: String,
    pub facts: Vec<Fact>,
    pub warning: Option<String>,
    pub choices: Vec<Choice>,
    pub preselected: Option<GrantScope>,
    pub input: Option<Input>,
}

impl RequestKind {
    pub fn site(&self) -> Site {
        match self {
            Self::UseLogin { what, .. } | Self::Unblock { what, .. } => what.site.clone(),
            Self::TypeCode { what } => what.site.clone(),
            Self::Pay(payment) => payment.merchant.clone(),
            Self::SaveLogin { url } => url.site(),
        }
    }

    pub fn login_name(&self) -> Option<&str> {
        match self {
            Self::UseLogin { what, .. } | Self::Unblock { what, .. } => Some(&what.login_name),
            Self::TypeCode { what } => Some(&what.login_name),
            Self::SaveLogin { .. } | Self::Pay(_) => None,
        }
    }

    /// Whether approving it hands an agent the secret itself, or lets a secret go somewhere new.
    pub fn could_expose_a_secret(&self) -> bool {
        match self {
            Self::UseLogin { what, .. } => what.purpose == Purpose::Reveal,
            Self::Unblock { .. } => true,
            Self::Pay(payment) => payment.could_expose_card(),
            Self::SaveLogin { .. } | Self::TypeCode { .. } => false,
        }
    }

    /// How long the owner has to answer.
    pub fn lifetime(&self) -> Millis {
        match self {
            Self::UseLogin { .. } | Self::Unblock { .. } => 10 * MINUTE,
            Self::TypeCode { .. } => 10 * MINUTE,
            Self::Pay(_) => 2 * MINUTE,
            Self::SaveLogin { .. } => 60 * MINUTE,
        }
    }

    pub fn wording(&self) -> Wording {
        let site = self.site();
        match self {
            Self::UseLogin { what, run } => {
                let (kind, action) = match what.purpose {
                    Purpose::Address => ("Address", "give an address to"),
                    _ => ("Login", "sign in to"),
                };
                let mut facts = vec![Fact::new("Site", &site), Fact::new(kind, &what.login_name)];
                facts.extend(
                    what.embedder
                        .iter()
                        .map(|embedder| Fact::new("Inside a page from", embedder)),
                );
                let (wants, warning) = match (what.purpose, &what.embedder) {
                    (Purpose::Reveal, _) => (
                        format!("read the password for {site}"),
                        Some(
                            "The program that holds this key will receive the password itself."
                                .to_owned(),
                        ),
                    ),
                    (_, Some(embedder)) => (
                        format!("{action} {site} inside {embedder}"),
                        Some(format!(
                            "The form is in a page from another party, {embedder}."
                        )),
                    ),
                    (_, None) => (format!("{action} {site}"), None),
                };
                let choices = choices(what.is_plain().then_some(&site), run.is_some());
                Wording {
                    wants,
                    facts,
                    warning,
                    choices,
                    preselected: Some(GrantScope::Once),
                    input: None,
                }
            }
            Self::Unblock { what, change } => change.wording(what),
            Self::TypeCode { what } => Wording {
                wants: format!("finish signing in to {site} with a code from you"),
                facts: vec![
                    Fact::new("Site", &site),
                    Fact::new("Login", &what.login_name),
                ],
                warning: Some(
                    "Check that the site's message says the code is for signing in.".to_owned(),
                ),
                input: Some(Input::Code),
                ..Wording::default()
            },
            Self::Pay(payment) => payment.wording(),
            Self::SaveLogin { url } => Wording {
                wants: format!("use a login for {site} that is not saved yet"),
                facts: vec![Fact::new("Site", url.origin())],
                warning: Some(
                    "The agent chose this address. Check it before you type a password for it."
                        .to_owned(),
                ),
                choices: choices(Some(&site), false),
                preselected: Some(GrantScope::Day),
                input: Some(Input::Login),
            },
        }
    }
}

impl LoginUse {
    /// A fill in the site's own page, which is what `always` sets the site's rule for.
    pub fn is_plain(&self) -> bool {
        self.purpose == Purpose::Fill && self.embedder.is_none()
    }

    pub fn in_words(&self) -> String {
        match (self.purpose, &self.embedder) {
            (Purpose::Reveal, _) => "a reveal".to_owned(),
            (_, Some(embedder)) => format!("a fill inside {embedder}"),
            (_, None) => "a fill".to_owned(),
        }
    }
}

/// `ruled` is the site whose rule `always` would set.
fn choices(ruled: Option<&Site>, has_run: bool) -> Vec<Choice> {
    let always = ruled.map_or("Until I revoke it".to_owned(), |site| {
        format!("Always, for every agent, login and address on {site}")
    });
    let all = [
        (GrantScope::Once, "Once"),
        (GrantScope::Session, "Until its browser closes"),
        (GrantScope::Task, "For this task, up to 4 hours"),
        (GrantScope::Hour, "For 1 hour"),
        (GrantScope::Day, "For 24 hours"),
        (GrantScope::Always, &always),
    ];
    let offered = all
        .into_iter()
        .filter(|(scope, _)| has_run || *scope != GrantScope::Session);
    offered
        .map(|(scope, label)| Choice {
            scope,
            label: label.to_owned(),
        })
        .collect()
}
