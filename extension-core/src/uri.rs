//! Where a secret may go: a login's URIs, the page they are matched against, and its site.

mod pattern;
mod site;
mod suffixes;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use self::pattern::Pattern;
pub use self::site::Site;
use self::suffixes::registrable;
use crate::error::{Code, Error, Result};
use crate::tools::null_as_default;

pub const MAX_URI_LENGTH: usize = 2048;

/// An http(s) address without credentials, query or fragment. Its host is lower-case punycode.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PageUrl(Url);

impl PageUrl {
    pub fn parse(text: &str) -> Option<Self> {
        let mut url = Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))?;
        url.set_username("").ok()?;
        url.set_password(None).ok()?;
        url.set_query(None);
        url.set_fragment(None);
        Some(Self(url))
    }

    /// An address as a person types it: without a scheme, it means https.
    pub fn parse_typed(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.contains("://") {
            return Self::parse(text);
        }
        // `mailto:a@example.com` would otherwise read as a user and a password at that host.
        let authority = text.split('/').next().unwrap_or_default();
        Self::parse(&format!("https://{text}")).filter(|_| !authority.contains('@'))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// Over https, or on this machine.
    pub fn is_secure(&self) -> bool {
        self.0.scheme() == "https" || matches!(self.host(), "localhost" | "127.0.0.1" | "[::1]")
    }

    pub fn site(&self) -> Site {
        Site::of(self)
    }

    /// The registrable domain, by the Public Suffix List with its private section.
    pub fn registrable_domain(&self) -> Option<&str> {
        self.0.domain().and_then(registrable)
    }

    /// The registrable domain, or else the host. A URI matches pages of its own realm only.
    pub fn realm(&self) -> &str {
        self.registrable_domain().unwrap_or(self.host())
    }

    /// Whether one party can be taken to own both addresses.
    pub fn shares_owner_with(&self, other: &Self) -> bool {
        self.realm() == other.realm() && (!self.is_exact() || self.0.port() == other.0.port())
    }

    /// IP addresses and single-label hosts have no subdomains, and each port is its own party.
    fn is_exact(&self) -> bool {
        !matches!(self.0.host(), Some(Host::Domain(name)) if name.trim_matches('.').contains('.'))
    }

    fn is_at(&self, saved: &Self) -> bool {
        self.host() == saved.host() && self.0.port() == saved.0.port()
    }

    fn is_within(&self, saved: &Self) -> bool {
        let below = self.host().strip_suffix(saved.host());
        let is_inside = below.is_some_and(|labels| labels.is_empty() || labels.ends_with('.'));
        // `www.example.com` and `example.com` are one site, though its siblings are not.
        let is_bare = saved.host().strip_prefix("www.") == Some(self.host());
        self.shares_owner_with(saved) && (is_inside || is_bare)
    }
}

impl TryFrom<String> for PageUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not an http or https URL")
    }
}

impl fmt::Display for PageUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    #[default]
    Domain,
    Host,
    StartsWith,
    Regex,
    Never,
}

/// A URI as it is typed, stored and sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct UriText {
    #[schemars(length(max = MAX_URI_LENGTH))]
    pub uri: String,
    #[serde(rename = "match", default)]
    #[serde(deserialize_with = "null_as_default")]
    pub strategy: Strategy,
}

/// One place where a login may be used.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "UriText", into = "UriText")]
pub struct Uri {
    saved: PageUrl,
    matcher: Matcher,
}

#[derive(Clone, Debug)]
enum Matcher {
    Domain,
    Host,
    StartsWith,
    Regex(Pattern),
    Never,
}

impl Uri {
    pub fn parse(text: &str, strategy: Strategy) -> Result<Self> {
        if text.len() > MAX_URI_LENGTH {
            return Err(Code::InvalidArguments
                .because(format!("A URI is over {MAX_URI_LENGTH} bytes. Shorten it.")));
        }
        let matcher = match strategy {
            Strategy::Domain => Matcher::Domain,
            Strategy::Host => Matcher::Host,
            // Dropping the query would make the prefix wider than the one that was asked for.
            Strategy::StartsWith if text.contains(['?', '#']) => {
                return Err(Code::InvalidArguments.because(
                    "A starts_with URI is matched by its path alone. Remove the ? or # and what follows.",
                ));
            }
            Strategy::StartsWith => Matcher::StartsWith,
            Strategy::Never => Matcher::Never,
            Strategy::Regex => {
                let (pattern, saved) = Pattern::parse(text.trim())?;
                return Ok(Self {
                    saved,
                    matcher: Matcher::Regex(pattern),
                });
            }
        };
        let saved = PageUrl::parse_typed(text).filter(|url| !url.host().contains('*'));
        let saved = saved.ok_or_else(|| {
            Code::InvalidArguments.because(
                "A URI is not an http or https address. Give one like https://example.com; \
                 it covers subdomains without a wildcard.",
            )
        })?;
        Ok(Self { saved, matcher })
    }

    pub fn matches(&self, page: &PageUrl) -> bool {
        let saved = &self.saved;
        if saved.0.scheme() == "https" && page.0.scheme() != "https" {
            return false;
        }
        match &self.matcher {
            Matcher::Domain => page.is_within(saved),
            Matcher::Host => page.is_at(saved),
            Matcher::StartsWith => {
                page.0.origin() == saved.0.origin() && page.0.path().starts_with(saved.0.path())
            }
            Matcher::Regex(pattern) => page.is_within(saved) && pattern.matches(page),
            Matcher::Never => false,
        }
    }

    /// The address it was saved for; for a pattern, the domain that confines it.
    pub fn address(&self) -> &PageUrl {
        &self.saved
    }

    pub fn strategy(&self) -> Strategy {
        match self.matcher {
            Matcher::Domain => Strategy::Domain,
            Matcher::Host => Strategy::Host,
            Matcher::StartsWith => Strategy::StartsWith,
            Matcher::Regex(_) => Strategy::Regex,
            Matcher::Never => Strategy::Never,
        }
    }
}

impl TryFrom<UriText> for Uri {
    type Error = Error;

    fn try_from(text: UriText) -> Result<Self> {
        Self::parse(&text.uri, text.strategy)
    }
}

impl From<Uri> for UriText {
    fn from(uri: Uri) -> Self {
        let text = match &uri.matcher {
            Matcher::Regex(pattern) => pattern.as_str(),
            _ => uri.saved.as_str(),
        };
        Self {
            uri: text.to_owned(),
            strategy: uri.strategy(),
        }
    }
}

/// Refuses, naming the site, unless one of `uris` matches. No URIs match nothing.
pub fn require_match(uris: &[Uri], page: &PageUrl) -> Result<()> {
    if uris.iter().any(|uri| uri.matches(page)) {
        return Ok(());
    }
    Err(Code::SiteMismatch
        .because(format!(
            "This login is not saved for {}, so nothing was filled. Check that this is the right \
             site; only the owner can add an address to a login.",
            page.origin()
        ))
        .with("site", page.site()))
}
