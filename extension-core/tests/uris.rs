//! The five strategies, and sites.

#![cfg(test)]

use extension_core::error::Code;
use extension_core::uri::{PageUrl, Site, Strategy, Uri, UriText, require_match};
use proptest::test_runner::RngSeed;
use proptest::{prop_assert, prop_assert_eq, proptest};

fn matches(saved: &str, strategy: Strategy, page: &str) -> bool {
    Uri::parse(saved, strategy)
        .unwrap()
        .matches(&PageUrl::parse(page).unwrap())
}

#[track_caller]
fn check(saved: &str, strategy: Strategy, matching: &[&str], others: &[&str]) {
    for page in matching {
        assert!(
            matches(saved, strategy, page),
            "{saved} should match {page}"
        );
    }
    for page in others {
        assert!(
            !matches(saved, strategy, page),
            "{saved} should not match {page}"
        );
    }
}

#[test]
fn domain_covers_the_host_and_its_subdomains() {
    check(
        "Example.com",
        Strategy::Domain,
        &["https://example.com/a?b", "https://a.b.EXAMPLE.com:8443/"],
        &[
            "http://example.com/",
            "https://notexample.com/",
            "https://example.com.evil.net/",
            "https://example.com@evil.net/",
            "https://evil.net/https://example.com/",
            "https://ex\u{430}mple.com/",
            "https://example.com./",
        ],
    );
    check(
        "https://app.example.com",
        Strategy::Domain,
        &["https://eu.app.example.com/"],
        &[
            "https://example.com/",
            "https://blog.example.com/",
            "https://myapp.example.com/",
        ],
    );
    check(
        "www.example.com",
        Strategy::Domain,
        &["https://example.com/"],
        &["https://a.example.com/"],
    );
    check(
        "http://example.com",
        Strategy::Domain,
        &["http://example.com", "https://example.com"],
        &[],
    );
    check(
        "b\u{fc}cher.de",
        Strategy::Domain,
        &["https://xn--bcher-kva.de/"],
        &["https://bucher.de/"],
    );
}

#[test]
fn domain_never_crosses_a_public_suffix() {
    check(
        "github.io",
        Strategy::Domain,
        &["https://github.io/"],
        &["https://someone.github.io/"],
    );
    check("co.uk", Strategy::Domain, &[], &["https://example.co.uk/"]);
    check(
        "www.github.io",
        Strategy::Domain,
        &[],
        &["https://github.io/"],
    );
    check(
        "amazonaws.com",
        Strategy::Domain,
        &[],
        &["https://bucket.s3.amazonaws.com/"],
    );
}

#[test]
fn a_final_dot_makes_another_site_and_hides_no_public_suffix() {
    check(
        "example.com",
        Strategy::Domain,
        &[],
        &["https://example.com./", "https://a..example.com/"],
    );
    check(
        "example.com.",
        Strategy::Domain,
        &["https://a.example.com./"],
        &["https://example.com/"],
    );
    check(
        "github.io.",
        Strategy::Domain,
        &[],
        &["https://someone.github.io./"],
    );
    let domain = |host| {
        PageUrl::parse_typed(host)
            .unwrap()
            .registrable_domain()
            .map(str::to_owned)
    };
    assert_eq!(
        domain("a.example.co.uk.").as_deref(),
        Some("example.co.uk.")
    );
}

#[test]
fn addresses_and_single_labels_match_exactly() {
    check(
        "http://127.0.0.1:3000",
        Strategy::Domain,
        &["http://127.0.0.1:3000/x"],
        &[
            "http://127.0.0.1:3001/",
            "http://127.0.0.1/",
            "http://10.0.0.1:3000/",
            "http://localhost:3000/",
        ],
    );
    check(
        "http://[::1]:3000",
        Strategy::Domain,
        &["http://[::1]:3000/"],
        &["http://[::1]:3001/"],
    );
    check(
        "http://nas",
        Strategy::Domain,
        &["http://nas:80/"],
        &["http://nas:81/", "http://a.nas/"],
    );
}

#[test]
fn host_and_starts_with_are_narrow() {
    check(
        "https://example.com:8443/x",
        Strategy::Host,
        &["https://example.com:8443/y"],
        &["https://example.com/", "https://a.example.com:8443/"],
    );
    check(
        "https://example.com/team/",
        Strategy::StartsWith,
        &["https://example.com/team/login?next=1"],
        &[
            "https://example.com/team/../other",
            "https://example.com:8443/team/",
            "https://example.com/?/team/",
        ],
    );
    check(
        "https://example.com",
        Strategy::StartsWith,
        &[],
        &["https://example.com.evil.net/"],
    );
    assert!(
        Uri::parse(
            "https://example.com/login?tenant=ours",
            Strategy::StartsWith
        )
        .is_err()
    );
}

#[test]
fn a_pattern_stays_inside_its_own_domain() {
    check(
        r"^https://(.+\.)?example\.com/login",
        Strategy::Regex,
        &[
            "https://example.com/login",
            "https://eu.example.com/login/2",
        ],
        &[
            "https://example.com/other",
            "https://evil.net/a.example.com/login",
        ],
    );
    check(
        r"https://a\.example\.com/login",
        Strategy::Regex,
        &["https://a.example.com/login"],
        &[
            "https://a.example.com/x/https://a.example.com/login",
            "https://evil.net/?https://a.example.com/login",
        ],
    );
    check(
        r"example\.com/x|.*",
        Strategy::Regex,
        &[],
        &["https://evil.net/", "http://example.com/x"],
    );
    check(
        r"^https?:\/\/[^/]+\.example\.com\/",
        Strategy::Regex,
        &["http://a.example.com/"],
        &[],
    );
    for pattern in [
        ".*",
        r".*example\.com",
        r"https://.*\.com/",
        r"https://(a\.com|b\.com)/",
        "example.com/(",
    ] {
        assert!(
            Uri::parse(pattern, Strategy::Regex).is_err(),
            "{pattern} should be refused"
        );
    }
}

#[test]
fn never_and_no_uri_match_nothing_and_the_refusal_names_the_site() {
    check(
        "example.com",
        Strategy::Never,
        &[],
        &["https://example.com/"],
    );
    let refusal = require_match(
        &[],
        &PageUrl::parse("https://ex\u{430}mple.com/?q=1").unwrap(),
    )
    .unwrap_err();
    assert_eq!(refusal.code, Code::SiteMismatch);
    assert!(
        refusal.message.contains("https://xn--exmple-4nf.com,"),
        "{refusal}"
    );
}

#[test]
fn only_http_addresses_are_accepted() {
    for text in [
        "",
        "file:///etc",
        "javascript:alert(1)",
        "mailto:a@example.com",
        "android://x",
        "*.example.com",
    ] {
        assert!(
            Uri::parse(text, Strategy::Domain).is_err(),
            "{text} should be refused"
        );
    }
}

#[test]
fn a_site_ignores_www_and_keeps_the_port_of_an_exact_host() {
    for (text, site) in [
        ("https://WWW.Example.com:8443/login", "example.com"),
        ("www.co.uk", "www.co.uk"),
        ("example.com.", "example.com"),
        ("localhost:3000", "localhost:3000"),
        ("localhost:80", "localhost"),
        ("http://[::1]:3000/", "[::1]:3000"),
    ] {
        assert_eq!(Site::parse(text).unwrap().as_str(), site);
    }
    let site = Site::parse("a.b.example.com").unwrap();
    assert_eq!(
        site.and_parents().collect::<Vec<_>>(),
        ["a.b.example.com", "b.example.com", "example.com", "com"]
    );
}

/// Point `PUBLIC_SUFFIX_VECTORS` at the Public Suffix List's `tests.txt`.
#[test]
#[ignore = "needs the Public Suffix List's own test vectors"]
fn matching_agrees_with_the_public_suffix_vectors() {
    let vectors = std::fs::read_to_string(std::env::var("PUBLIC_SUFFIX_VECTORS").unwrap()).unwrap();
    let cases = vectors
        .lines()
        .filter(|line| !line.starts_with("//"))
        .filter_map(|line| line.split_once(' '));
    let mut count = 0;
    for (host, expected) in cases {
        let page = PageUrl::parse_typed(host).unwrap();
        let expected = PageUrl::parse_typed(expected).filter(|_| expected != "null");
        assert_eq!(
            page.registrable_domain(),
            expected.as_ref().map(PageUrl::host),
            "{host}"
        );
        if let Some(domain) = expected {
            let (_, suffix) = domain.host().split_once('.').unwrap();
            assert!(
                matches(domain.as_str(), Strategy::Domain, page.as_str()),
                "{host}"
            );
            assert!(!matches(suffix, Strategy::Domain, page.as_str()), "{host}");
        }
        count += 1;
    }
    assert_eq!(count, 78);
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_strategy_matches_another_domain(label in "[a-z]{1,8}", path in "[a-z./@:?#]{0,12}") {
        let pages = [
            format!("https://{label}example.com/{path}"),
            format!("https://example.com.{label}.net/{path}"),
            format!("https://{label}.net/{path}https://example.com/"),
        ];
        for strategy in [Strategy::Domain, Strategy::Host, Strategy::StartsWith, Strategy::Regex] {
            for page in &pages {
                prop_assert!(!matches("https://example.com/", strategy, page));
            }
        }
    }

    #[test]
    fn what_is_stored_reads_back_the_same(text in r"(https?://)?[a-z.:0-9\\*+()|/?é-]{0,24}", regex: bool) {
        if let Ok(uri) = Uri::parse(&text, if regex { Strategy::Regex } else { Strategy::Domain }) {
            let stored = UriText::from(uri);
            prop_assert_eq!(UriText::from(Uri::try_from(stored.clone()).unwrap()), stored);
        }
    }
}
