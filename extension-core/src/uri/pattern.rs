//! The `regex` strategy: a linear-time pattern, and the domain that it is confined to.

use regex_lite::{Regex, RegexBuilder};

use super::PageUrl;
use crate::error::{Code, Result};

const MAX_COMPILED_BYTES: usize = 64 << 10;

#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl Pattern {
    /// Returns the pattern and the address that it spells out.
    pub fn parse(text: &str) -> Result<(Self, PageUrl)> {
        let regex = RegexBuilder::new(text)
            .size_limit(MAX_COMPILED_BYTES)
            .build();
        let regex = regex.map_err(|cause| {
            Code::InvalidArguments.because(format!(
                "A URI's pattern does not compile ({cause}). Correct it."
            ))
        })?;
        let address = literal_address(text).ok_or_else(|| {
            Code::InvalidArguments.because(
                r"A URI's pattern must spell out one domain, as ^https://(.+\.)?example\.com/login does. Add one URI for each domain.",
            )
        })?;
        Ok((Self(regex), address))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// The match must begin in the origin, so that a path cannot pose as one.
    pub fn matches(&self, page: &PageUrl) -> bool {
        self.0
            .find(page.as_str())
            .is_some_and(|found| found.start() < page.origin().len())
    }
}

/// The whole labels that end the pattern's host. It is https unless the pattern says http.
fn literal_address(pattern: &str) -> Option<PageUrl> {
    let pattern = pattern.replace(r"\/", "/").replace("[^/]", "[x]");
    let (scheme, rest) = pattern.split_once("://").unwrap_or(("https", &pattern));
    let scheme = match scheme.trim_start_matches('^') {
        "http" | "https?" => "http",
        _ => "https",
    };
    let authority = rest.trim_start_matches('^').split('/').next()?;
    let authority = authority.trim_end_matches('$').trim_end_matches(".*");
    let authority = authority.replace(r"\.", ".").replace(r"\-", "-");
    let is_literal = |c: char| c.is_alphanumeric() || matches!(c, '.' | '-' | ':');
    let wild = authority.trim_end_matches(is_literal);
    let tail = &authority[wild.len()..];
    let host = match tail.strip_prefix('.') {
        Some(host) => host,
        None if wild.is_empty() || [".)?", ".)*", ".)+"].iter().any(|end| wild.ends_with(end)) => {
            tail
        }
        None => return None,
    };
    let address = PageUrl::parse(&format!("{scheme}://{host}"))?;
    (wild.is_empty() || address.registrable_domain().is_some()).then_some(address)
}
