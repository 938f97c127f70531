//! URI rules: no strategy lets a login leave the party that it was saved for.
//!
//! The input is two lines: a saved URI, and the address of a page.

use extension_core::uri::{PageUrl, Site, Strategy, Uri, UriText};
use url::Url;

const STRATEGIES: [Strategy; 5] = [
    Strategy::Domain,
    Strategy::Host,
    Strategy::StartsWith,
    Strategy::Regex,
    Strategy::Never,
];

pub fn check(input: &[u8]) -> usize {
    let Some((saved, address)) = str::from_utf8(input)
        .ok()
        .and_then(|it| it.split_once('\n'))
    else {
        return 0;
    };
    if let Ok(site) = Site::parse(saved) {
        assert!(site.and_parents().count() <= site.as_str().len() + 1);
    }
    let (Some(page), Ok(url)) = (PageUrl::parse(address), Url::parse(address)) else {
        return 0;
    };
    let shown = reread(&page);
    assert!(
        shown.username().is_empty() && shown.password().is_none(),
        "credentials in {page}"
    );
    assert!(
        shown.query().is_none() && shown.fragment().is_none(),
        "a query in {page}"
    );
    assert_eq!(
        shown.origin(),
        url.origin(),
        "it reads as another origin once written"
    );
    let uris = STRATEGIES
        .iter()
        .filter_map(|strategy| Uri::parse(saved, *strategy).ok());
    uris.filter(|uri| judge(uri, &page, &url)).count()
}

fn judge(uri: &Uri, page: &PageUrl, url: &Url) -> bool {
    let matches = uri.matches(page);
    // The relay matches what was typed, and the extension what the relay writes of it.
    let sent = Uri::try_from(UriText::from(uri.clone())).expect("a saved URI can be read again");
    assert_eq!(sent.matches(page), matches, "the two ends disagree");
    if !matches!(uri.strategy(), Strategy::Regex | Strategy::Never) {
        assert!(
            uri.matches(uri.address()),
            "it does not match its own address"
        );
    }
    if !matches {
        return false;
    }
    let saved = reread(uri.address());
    let is_same_host = saved.host() == url.host();
    let is_same_domain = domain(&saved).is_some() && domain(&saved) == domain(url);
    assert!(
        is_same_host || is_same_domain,
        "{saved} matches across domains"
    );
    assert!(
        saved.scheme() == "http" || url.scheme() == "https",
        "{saved} matches without TLS"
    );
    if saved.domain().is_none_or(|name| !name.contains('.')) {
        assert_eq!(
            saved.port(),
            url.port(),
            "each port of {saved} is its own party"
        );
    }
    match uri.strategy() {
        Strategy::Host => assert!(is_same_host && saved.port() == url.port()),
        Strategy::StartsWith => {
            assert!(saved.origin() == url.origin() && url.path().starts_with(saved.path()));
        }
        Strategy::Never => panic!("`never` matched"),
        Strategy::Domain | Strategy::Regex => {}
    }
    true
}

fn reread(page: &PageUrl) -> Url {
    Url::parse(page.as_str()).expect("a page's address can be read again")
}

fn domain(url: &Url) -> Option<&str> {
    psl::domain_str(url.domain()?)
}
