//! Why a request with a card's stand-in did not leave.

use std::collections::BTreeSet;
use std::fmt;

use extension_core::redact;
use serde::{Deserialize, Serialize};

/// More than the owner can be asked to read.
const MAX_UNTRACED: usize = 40;
/// The owner is shown each text in full, so a longer one can never be confirmed.
const MAX_SHOWN_CHARS: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub enum CardStop {
    /// The request is not the one that the shop would have made, in these respects.
    Untraced(Vec<Untraced>),
    /// It went to this origin, which is neither the form's own nor its processor's.
    OtherOrigin(String),
    /// A secure page sent it to this origin, which is not secure.
    Insecure(String),
    /// The stand-in was not the one value of one fitting parameter in a request to this origin.
    Unsealable(String),
}

/// Something that decides where a card goes, and that the shop's server is not known to have sent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Untraced {
    Address(String),
    /// A parameter, header, cookie or path segment of a request to `origin`.
    Value {
        origin: String,
        name: String,
        value: String,
    },
    /// The server's form has this hidden field, and the request does not.
    Missing {
        origin: String,
        name: String,
    },
}

impl CardStop {
    /// The latest is kept, since a page's trackers fire before its form is sent. One that the owner
    /// could allow is not given up for one that they could not.
    pub(super) fn note_in(self, latest: &mut Option<Self>) {
        if latest.as_ref().is_none_or(|it| it.rank() <= self.rank()) {
            *latest = Some(self);
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Untraced(_) => 2,
            Self::OtherOrigin(_) => 1,
            Self::Insecure(_) | Self::Unsealable(_) => 0,
        }
    }
}

impl Untraced {
    pub(super) fn address(address: &str) -> Self {
        Self::Address(address.to_owned())
    }

    pub(super) fn value(origin: &str, name: &str, value: &str) -> Self {
        Self::Value {
            origin: origin.to_owned(),
            name: name.to_owned(),
            value: value.to_owned(),
        }
    }

    /// The same fact, fit to be stored and shown. If that changes it, it matches no request.
    fn shown(&self) -> Self {
        let shown = |text: &String| redact::capped(text, MAX_SHOWN_CHARS);
        match self {
            Self::Address(address) => Self::Address(shown(address)),
            Self::Value {
                origin,
                name,
                value,
            } => Self::value(origin, &shown(name), &shown(value)),
            Self::Missing { origin, name } => Self::Missing {
                origin: origin.clone(),
                name: shown(name),
            },
        }
    }
}

impl fmt::Display for Untraced {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => write!(formatter, "the address {address}"),
            Self::Value {
                origin,
                name,
                value,
            } => write!(formatter, "{name} = {value}, sent to {origin}"),
            Self::Missing { origin, name } => {
                write!(formatter, "{name} left out, in a request to {origin}")
            }
        }
    }
}

/// The facts as the owner is shown them.
pub(super) fn shown(untraced: &BTreeSet<Untraced>) -> Vec<Untraced> {
    untraced
        .iter()
        .take(MAX_UNTRACED)
        .map(Untraced::shown)
        .collect()
}
