//! A source's addresses as URIs that match no more than they did there.

use extension_core::uri::{PageUrl, Strategy, Uri, UriText};
use url::Url;

const NOT_WEB: &str = "Left out: an address that is not a web address.";
const APP_LINK: &str = "Left out: an app link.";
const UNDIVIDED: &str = "An address may have further ones after a comma, which were left out.";
const PATTERN: &str = "Left out: a pattern that does not spell out one domain.";
const INEXPRESSIBLE: &str =
    "An address's match cannot be kept as narrow as it was, so it is set to never. Choose another.";

/// An address as the file has it.
pub struct Source {
    text: String,
    matching: Matching,
}

#[derive(Clone, Copy)]
pub enum Matching {
    /// The file does not say.
    Usual,
    Like(Strategy),
    Exact,
}

impl Source {
    pub fn new(text: &str, matching: Matching) -> Self {
        Self {
            text: text.trim().to_owned(),
            matching,
        }
    }

    pub fn is_app_link(&self) -> bool {
        let scheme = self
            .text
            .split_once("://")
            .map(|(scheme, _)| scheme.to_lowercase());
        let is_pattern = matches!(self.matching, Matching::Like(Strategy::Regex));
        // A mistyped scheme is a web address that needs mending.
        !is_pattern
            && scheme.is_some_and(|scheme| {
                scheme.starts_with(char::is_alphabetic) && !scheme.starts_with("ht")
            })
    }

    /// LastPass writes a bare `http://` for none.
    fn is_blank(&self) -> bool {
        ["", "http://", "https://"].contains(&self.text.as_str())
    }

    /// A title such as `Bank` or `htt:/x` would parse as a host, so with no scheme it takes a dot or a port.
    fn page(&self) -> Option<PageUrl> {
        PageUrl::parse_typed(&self.text).filter(|page| {
            self.text.contains("://")
                || page.host().contains('.')
                || has_port(page)
                || page.host() == "localhost"
        })
    }

    /// The URI, a remark, or both.
    fn convert(&self) -> (Option<Uri>, Option<&'static str>) {
        let parse = |text: &str, strategy| Uri::parse(text, strategy).ok();
        if let Matching::Like(Strategy::Regex) = self.matching {
            let uri = parse(&self.text, Strategy::Regex);
            let remark = uri.is_none().then_some(PATTERN);
            return (uri, remark);
        }
        let Some(page) = self
            .page()
            .filter(|page| parse(page.as_str(), Strategy::Never).is_some())
        else {
            return (
                None,
                Some(if self.is_app_link() {
                    APP_LINK
                } else {
                    NOT_WEB
                }),
            );
        };
        // These two compare raw text at the source, and Blindfill sees no query or fragment.
        let has_user = self
            .text
            .split('/')
            .nth(2)
            .is_some_and(|host| host.contains('@'));
        let is_whole = self.text.contains("://") && !self.text.contains(['?', '#']) && !has_user;
        let uri = match self.matching {
            // Browsers keep each port's logins apart.
            Matching::Usual if has_port(&page) => parse(page.as_str(), Strategy::Host),
            Matching::Usual => parse(page.as_str(), Strategy::Domain),
            Matching::Like(Strategy::StartsWith) | Matching::Exact if !is_whole => None,
            Matching::Like(strategy) => parse(page.as_str(), strategy),
            Matching::Exact => parse(
                &format!("^{}$", regex_lite::escape(page.as_str())),
                Strategy::Regex,
            ),
        };
        let has_more = matches!(self.matching, Matching::Usual)
            && self.text.split(',').skip(1).any(|rest| rest.contains('.'));
        let remark = uri
            .is_none()
            .then_some(INEXPRESSIBLE)
            .or(has_more.then_some(UNDIVIDED));
        (
            uri.or_else(|| parse(page.as_str(), Strategy::Never)),
            remark,
        )
    }
}

pub fn convert(sources: &[Source], remarks: &mut Vec<String>) -> Vec<UriText> {
    let mut uris = Vec::new();
    for source in sources.iter().filter(|source| !source.is_blank()) {
        let (uri, remark) = source.convert();
        uris.extend(uri.map(UriText::from));
        if let Some(remark) = remark.filter(|new| !remarks.iter().any(|old| old == new)) {
            remarks.push(remark.to_owned());
        }
    }
    uris
}

/// A cell's addresses. A line break always divides, and so does a space after a comma or before
/// `http`. A bare comma does not where what follows may belong to the address before: in a query,
/// or in a path, unless the cell `is_list` and a scheme follows.
pub fn split(cell: &str, is_list: bool) -> Vec<&str> {
    let mut addresses = Vec::new();
    for list in cell
        .lines()
        .flat_map(|line| line.split(", "))
        .flat_map(split_at_spaces)
    {
        let (mut start, mut end) = (0, 0);
        let mut has_path = false;
        for piece in list.split(',') {
            let has_scheme = piece
                .split_once("://")
                .is_some_and(|(scheme, _)| !scheme.contains('/'));
            if end > start && ((is_list && has_scheme) || !has_path) {
                addresses.push(&list[start..end - 1]);
                (start, has_path) = (end, false);
            }
            end += piece.len() + 1;
            if piece.contains(['?', '#']) {
                break;
            }
            has_path |= piece
                .rsplit("://")
                .next()
                .is_some_and(|rest| rest.trim_end_matches('/').contains('/'));
        }
        addresses.push(&list[start..]);
    }
    addresses
}

fn split_at_spaces(text: &str) -> Vec<&str> {
    let inner = text.match_indices(" http").map(|(at, _)| at);
    let bounds: Vec<_> = [0].into_iter().chain(inner).chain([text.len()]).collect();
    bounds
        .windows(2)
        .map(|pair| text[pair[0]..pair[1]].trim())
        .collect()
}

fn has_port(page: &PageUrl) -> bool {
    Url::parse(page.as_str()).is_ok_and(|url| url.port().is_some())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{ProptestConfig, prop, prop_assert, prop_assert_eq, proptest};
    use proptest::test_runner::RngSeed;

    use super::*;

    const ADDRESS: &str = r"https?://(www\.|a\.)?e\.com(:81)?/([a.+@]{1,2}/?)?(\?q)?";

    #[test]
    fn a_list_is_divided_only_where_no_address_can_be_cut() {
        for (list, expected) in [
            (
                "https://a.com/in,https://b.com,c.com",
                &["https://a.com/in", "https://b.com", "c.com"][..],
            ),
            ("https://a.com/x,b.com", &["https://a.com/x,b.com"]),
            (
                "a.com,https://b.com/?next=x,https://c.com",
                &["a.com", "https://b.com/?next=x,https://c.com"],
            ),
            (
                "https://a.com/?x, b.com\nc.com",
                &["https://a.com/?x", "b.com", "c.com"],
            ),
        ] {
            assert_eq!(split(list, true), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_prefix_or_an_exact_address_matches_no_more_than_its_text(
            saved in ADDRESS,
            pages in prop::collection::vec(ADDRESS, 40),
        ) {
            let convert = |matching| Source::new(&saved, matching).convert().0.unwrap();
            let (prefix, exact) = (convert(Matching::Like(Strategy::StartsWith)), convert(Matching::Exact));
            let itself = PageUrl::parse(&saved).unwrap();
            prop_assert_eq!([prefix.matches(&itself), exact.matches(&itself)], [!saved.contains('?'); 2]);
            let saved = Url::parse(&saved).unwrap();
            for page in pages.iter().filter_map(|page| PageUrl::parse(page)) {
                prop_assert!(!prefix.matches(&page) || page.as_str().starts_with(saved.as_str()));
                prop_assert!(!exact.matches(&page) || page.as_str() == saved.as_str());
            }
        }
    }
}
