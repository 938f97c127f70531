//! Where each login's password may be sent, and what the owner can do when a seal is in the way.

use extension_core::approval::Fact;
use extension_core::uri::Site;
use seal::Destination;
use serde::{Deserialize, Serialize};

use super::wish::{LoginUse, Wording};
use crate::crypto::make_id;
use crate::store::{Record, Table};

/// The only destinations of one login's password when it is filled on one site.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pins {
    id: String,
    /// Absent for the logins that callers supply.
    pub login_id: Option<String>,
    pub site: Site,
    pub destinations: Vec<Destination>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Remedy {
    /// Allow `to`, which a request reached by way of the redirects from `via`.
    Pin {
        via: Vec<Destination>,
        to: Destination,
    },
    /// Switch the site to direct fill.
    Direct,
}

impl Table<Pins> {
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
            destinations: Vec::new(),
        })
    }
}

impl Pins {
    #[must_use]
    pub fn with(mut self, destinations: impl IntoIterator<Item = Destination>) -> Self {
        for destination in destinations {
            if !self.destinations.contains(&destination) {
                self.destinations.push(destination);
            }
        }
        self
    }
}

impl Record for Pins {
    const KIND: &'static str = "pins";

    fn id(&self) -> &str {
        &self.id
    }

    fn index_keys(&self) -> Vec<String> {
        vec![self.site.to_string()]
    }
}

impl Remedy {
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
            Self::Pin { via, to } => {
                facts.extend(via.iter().map(|hop| Fact::new("Redirected from", hop)));
                facts.push(Fact::new("Password goes to", to));
                (
                    format!("send the password for {site} to {}", to.address),
                    "The page chose this address, and an agent can change the page. Approve only if \
                     you know that the site signs in there. It stays allowed for this login.",
                )
            }
            Self::Direct => (
                format!("switch {site} to direct fill"),
                "The page did not send the password in a way that can be sealed. With direct fill, \
                 for every login on this site, the real password goes into a freshly loaded page \
                 while the agent is held off. If the site's own script keeps it, the agent can read it.",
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
