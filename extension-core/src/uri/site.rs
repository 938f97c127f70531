//! The unit that rules and grants are about.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PageUrl, registrable};
use crate::error::{Code, Result};

/// A host without `www.`, with the port for IP addresses and single labels.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct Site(String);

impl Site {
    /// Reads a host or an address as a person types it.
    pub fn parse(text: &str) -> Result<Self> {
        // With no scheme to give a default port, `localhost:80` and `localhost:443` both mean it.
        let typed = PageUrl::parse_typed(text.strip_suffix(":80").unwrap_or(text));
        let url = typed.filter(|url| !url.host().contains('*') && url.host().len() <= 253);
        url.as_ref().map(Self::of).ok_or_else(|| {
            Code::InvalidArguments.because(
                "That is not a site. Give a host such as example.com or localhost:3000, \
                 without a wildcard.",
            )
        })
    }

    pub(super) fn of(url: &PageUrl) -> Self {
        let host = url.host().trim_end_matches('.');
        match url.0.port() {
            Some(port) if url.is_exact() => Self(format!("{host}:{port}")),
            _ => {
                let bare = host
                    .strip_prefix("www.")
                    .filter(|rest| registrable(rest).is_some());
                Self(bare.unwrap_or(host).to_owned())
            }
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// This site, then each that contains it: its host without the port, or its parent domains.
    pub fn and_parents(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(self.as_str()), |name| match name.rsplit_once(':') {
            Some((host, port)) if port.parse::<u16>().is_ok() => Some(host),
            _ => name.split_once('.').map(|(_, parent)| parent),
        })
    }
}

impl fmt::Display for Site {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
