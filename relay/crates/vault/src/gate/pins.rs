//! Where each login's secrets may be sent, and what the owner can do when a seal is in the way.

use std::ops::Deref;

use extension_core::approval::Fact;
use extension_core::page::Step;
use extension_core::redact::capped;
use extension_core::uri::Site;
use seal::{Echoes, Pin};
use serde::{Deserialize, Serialize};
use store::crypto::make_id;
use store::{Record, Table};

use super::kind::{LoginUse, Wording};

const MAX_SHOWN_OBJECTIONS: usize = 12;

/// What is known of one login's sign-ins on one site.
///
/// A record from before requests were pinned whole has none of these, and so is learned again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pins {
    id: String,
    /// Absent for the logins that callers supply.
    pub login_id: Option<String>,
    pub site: Site,
    /// The only requests that a page with a driver may send the password in.
    #[serde(default)]
    pub requests: Vec<Pin>,
    /// The site has accepted one of them, or the owner has.
    #[serde(default)]
    pub is_confirmed: bool,
    /// The site has answered a sealed sign-in without refusing it.
    #[serde(default)]
    pub has_signed_in: bool,
    /// A sign-in has begun on a page that asks for the account alone.
    #[serde(default)]
    pub has_account_step: bool,
    #[serde(default)]
    pub echoes: Echoes,
    /// It has put the password in a cookie that scripts can read.
    #[serde(default)]
    pub echoes_in_cookie: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ProposedChange {
    /// Allow the last of `requests`, which the others were redirected to.
    Pin {
        #[serde(default)]
        requests: Vec<Pin>,
        /// What is wrong with it besides its address.
        #[serde(default)]
        objections: Vec<String>,
    },
    /// Switch the site to direct fill.
    Direct,
}

#[derive(Clone)]
pub struct PinTable(pub Table<Pins>);

impl Deref for PinTable {
    type Target = Table<Pins>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl PinTable {
    /// What is stored, or an empty record that has not been.
    pub fn of(&self, what: &LoginUse) -> Pins {
        let stored = self
            .find(what.site.as_str())
            .into_iter()
            .find(|it| it.login_id == what.login_id);
        stored.as_deref().cloned().unwrap_or_else(|| Pins {
            id: make_id("pins"),
            login_id: what.login_id.clone(),
            site: what.site.clone(),
            requests: Vec::new(),
            is_confirmed: false,
            has_signed_in: false,
            has_account_step: false,
            echoes: Echoes::default(),
            echoes_in_cookie: false,
        })
    }
}

impl Pins {
    #[must_use]
    pub fn with(mut self, requests: impl IntoIterator<Item = Pin>) -> Self {
        requests
            .into_iter()
            .for_each(|request| request.learn(&mut self.requests));
        self
    }

    #[must_use]
    pub fn with_account_step(self) -> Self {
        Self {
            has_account_step: true,
            ..self
        }
    }

    #[must_use]
    pub fn confirmed(self) -> Self {
        Self {
            is_confirmed: true,
            ..self
        }
    }

    pub fn has_password(&self) -> bool {
        self.requests.iter().any(|it| it.password_field.is_some())
    }

    /// Whether a sign-in that begins at `step` is unlike any before. A script that a driver planted
    /// could read a cookie with the password in it, so it must also be known that there is none.
    pub fn needs_fresh_page(&self, step: Step) -> bool {
        step == Step::Username && !self.has_account_step
            || !self.has_password()
            || !self.has_signed_in
            || self.echoes_in_cookie
    }

    /// Whether it is known where a one-time code goes. Only a fresh page can show that.
    pub fn has_code(&self) -> bool {
        self.requests
            .iter()
            .any(|it| !it.code_fields.is_empty() && !it.has_unsettled_id())
    }
}

impl Record for Pins {
    const KIND: &'static str = "pins";

    fn id(&self) -> &str {
        &self.id
    }

    fn index_keys(&self) -> Vec<String> {
        std::iter::once(self.site.to_string())
            .chain(self.login_id.clone())
            .collect()
    }
}

impl ProposedChange {
    pub(super) fn wording(&self, what: &LoginUse) -> Wording {
        let site = &what.site;
        let mut facts = vec![
            Fact::new("Site", site),
            Fact::new("Login", &what.login_name),
        ];
        facts.extend(
            what.embedder
                .iter()
                .map(|it| Fact::new("Inside a page from", it)),
        );
        let (wants, warning) = match self {
            Self::Pin {
                requests,
                objections,
            } => {
                let (to, via) = requests.split_last().unzip();
                let is_code = to.is_some_and(|it| it.password_field.is_none());
                let (secret, label) = if is_code {
                    ("one-time code", "Code goes to")
                } else {
                    ("password", "Password goes to")
                };
                facts.extend(
                    via.into_iter()
                        .flatten()
                        .map(|hop| Fact::new("Redirected from", hop)),
                );
                facts.extend(to.map(|to| Fact::new(label, to)));
                facts.extend(
                    (!objections.is_empty()).then(|| Fact::new("To check", in_words(objections))),
                );
                let address = to.map(|it| capped(&it.address(), 200)).unwrap_or_default();
                (
                    format!("send the {secret} for {site} to {address}"),
                    "An agent can change the page and choose its address, and so may have chosen this. \
                     Approve only if you know that the site signs in this way. It stays allowed for this login.",
                )
            }
            Self::Direct => (
                format!("switch {site} to direct fill"),
                "The page did not send the password in a way that can be sealed. With direct fill, \
                 for every login on this site, the real password goes into a freshly loaded page \
                 while the agent is held off. Where that page sends it is not checked.",
            ),
        };
        Wording {
            wants,
            facts,
            warning: Some(warning.to_owned()),
            ..Wording::default()
        }
    }
}

/// A long list says how much it leaves out, so that nothing can hide at its end.
pub fn in_words(objections: &[String]) -> String {
    let (shown, rest) = objections.split_at(objections.len().min(MAX_SHOWN_OBJECTIONS));
    let more = (!rest.is_empty()).then(|| format!("and {} more that are not shown", rest.len()));
    shown
        .iter()
        .cloned()
        .chain(more)
        .collect::<Vec<_>>()
        .join("; ")
}
