//! The addresses that a driver and its pages may go to.

use url::{Host, Url};

#[derive(Clone)]
pub struct Bounds {
    own_origins: Vec<Url>,
}

impl Bounds {
    pub fn new(own_origins: &[Url]) -> Self {
        Self {
            own_origins: own_origins.to_vec(),
        }
    }

    /// Checks an address that a driver asks for. The error is the reason.
    pub fn check(&self, address: &str) -> Result<(), &'static str> {
        if !is_web_content(address) {
            return Err(
                "a driver may open only http, https, data and about:blank addresses, not \
                        extensions, browser pages or local files",
            );
        }
        if self.is_own(address) {
            return Err(
                "that host or port is Blindfill's own, which is for the owner. Give the \
                        owner the link to open in their own browser",
            );
        }
        Ok(())
    }

    /// Whether the address may lead to the relay or its console.
    pub fn is_own(&self, address: &str) -> bool {
        let Ok(url) = Url::parse(address) else {
            return false;
        };
        if url.scheme() == "blob" {
            return self.is_own(&url.origin().ascii_serialization());
        }
        self.own_origins.iter().any(|own| {
            // Any name can be made to resolve to this machine, so on a port of the relay's
            // choosing no host is trusted to be another.
            let is_alias = is_local(own) && (own.port().is_some() || is_local(&url));
            own.port_or_known_default() == url.port_or_known_default()
                && (is_alias || host_of(own) == host_of(&url))
        })
    }

    /// `Fetch` patterns that match at least every address for which `is_own` holds.
    pub fn own_patterns(&self) -> Vec<String> {
        let pattern = |own: &Url| match own.port() {
            Some(port) => format!("*:{port}/*"),
            None if is_local(own) => "*".to_owned(),
            None => format!("*{}*", host_of(own)),
        };
        self.own_origins.iter().map(pattern).collect()
    }
}

/// Whether the address is of a page's own making, as against the browser's or this machine's.
pub fn is_web_content(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| match url.scheme() {
        "http" | "https" | "data" => true,
        // Chromium reads `about:settings` as `chrome://settings`.
        "about" => matches!(url.path(), "blank" | "srcdoc"),
        "blob" => ["http:", "https:", "null/"]
            .iter()
            .any(|inner| url.path().starts_with(inner)),
        _ => false,
    })
}

fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

fn is_local(url: &Url) -> bool {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => address.into(),
        Some(Host::Ipv6(address)) => address.to_canonical(),
        _ => return host_of(url).rsplit('.').next() == Some("localhost"),
    };
    address.is_loopback() || address.is_unspecified()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bounds(origins: &[&str]) -> Bounds {
        Bounds {
            own_origins: origins
                .iter()
                .map(|origin| origin.parse().unwrap())
                .collect(),
        }
    }

    #[test]
    fn only_web_content_may_be_opened() {
        let bounds = bounds(&[]);
        for address in [
            "https://a.test/",
            "about:blank#top",
            "data:,hi",
            "blob:https://a.test/1",
        ] {
            assert_eq!(bounds.check(address), Ok(()), "{address}");
        }
        for address in [
            "file:///notes.txt",
            " FILE:/notes.txt",
            "fi\tle:///notes.txt",
            "/notes.txt",
            "about:settings",
            "chrome://version",
            "chrome-extension://abc/popup.html",
            "blob:chrome-extension://abc/1",
            "filesystem:chrome-extension://abc/temporary/a",
            "view-source:https://a.test/",
            "devtools://devtools/bundled/inspector.html",
            "javascript:1",
        ] {
            assert!(bounds.check(address).is_err(), "{address}");
        }
    }

    #[test]
    fn the_relay_is_known_by_every_alias() {
        let bounds = bounds(&[
            "http://127.0.0.1:7411",
            "https://vault.test",
            "http://localhost",
        ]);
        for address in [
            "http://localhost:7411/",
            "http://user@2130706433:7411/",
            "http://any.test:7411/",
            "blob:http://localhost:7411/1",
            "https://VAULT.test.:443/console",
            "http://[::ffff:127.0.0.1]/",
            "http://0/",
            "http://a.localhost./",
        ] {
            assert!(bounds.is_own(address), "{address}");
        }
        for address in [
            "http://localhost:7412/",
            "https://a.test/",
            "http://a.test/?:7411/",
        ] {
            assert!(!bounds.is_own(address), "{address}");
        }
    }
}
