//! Where a password is sent: what a good sign-in pins, and what the owner is shown.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use extension_core::uri::PageUrl;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use crate::{Request, SecretField};

const MAX_ADDRESS_BYTES: usize = 500;
/// What GraphQL, JSON-RPC and front controllers call the thing to be done.
const OPERATION_NAMES: &[&str] = &[
    "query",
    "operationName",
    "method",
    "_method",
    "action",
    "do",
    "op",
    "cmd",
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    /// The origin and the path, with `*` for a segment that is new at each sign-in. A Basic header
    /// goes with every request, so it has the origin alone.
    pub address: String,
    #[serde(rename = "carrier")]
    pub field: SecretField,
    /// A fingerprint of what the request asks for, on a site with one address for everything.
    #[serde(default)]
    operation: Option<String>,
}

impl Destination {
    pub fn url(&self) -> Option<PageUrl> {
        PageUrl::parse(&self.address)
    }

    pub(crate) fn new(url: &PageUrl, field: SecretField) -> Option<Self> {
        let mut address = url.origin();
        if field != SecretField::Basic {
            for segment in Url::parse(url.as_str()).ok()?.path_segments()? {
                address.push('/');
                address.push_str(&lasting_part(segment));
            }
        }
        (address.len() <= MAX_ADDRESS_BYTES).then_some(Self {
            address,
            field,
            operation: None,
        })
    }

    pub(crate) fn of(request: &Request, url: &PageUrl, field: SecretField) -> Option<Self> {
        let operation = (field != SecretField::Basic)
            .then(|| operation(request))
            .flatten();
        Some(Self {
            operation,
            ..Self::new(url, field)?
        })
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} in {}", self.address, self.field)?;
        self.operation
            .iter()
            .try_for_each(|it| write!(formatter, ", for operation {it:.8}"))
    }
}

/// `None` for a plain POST that names no operation.
fn operation(request: &Request) -> Option<String> {
    let body = &request.body;
    let query = request.url.split_once('?').unwrap_or_default().1;
    let pairs = form_urlencoded::parse(query.as_bytes()).chain(form_urlencoded::parse(body));
    let pairs = pairs.filter(|(name, _)| OPERATION_NAMES.contains(&name.as_ref()));
    let mut parts: Vec<_> = pairs.map(|pair| json!(pair)).collect();
    let calls = match serde_json::from_slice(body).unwrap_or_default() {
        Value::Array(batch) => batch,
        call => vec![call],
    };
    for call in &calls {
        parts.extend(
            OPERATION_NAMES
                .iter()
                .filter_map(|name| Some(json!([name, call.get(name)?]))),
        );
        parts.extend(call.pointer("/extensions/persistedQuery").cloned());
    }
    parts.extend((request.method != "POST").then(|| json!(request.method)));
    (!parts.is_empty())
        .then(|| BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(json!(parts).to_string())))
}

fn lasting_part(segment: &str) -> String {
    let (name, session) = segment.split_once(";jsessionid=").unwrap_or((segment, ""));
    let is_token = |text: &str| {
        text.bytes()
            .all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
    };
    if !is_token(name) || !is_token(session) {
        // Escaped, so that a literal `*` is not taken for an id.
        return segment.replace('*', "%2A");
    }
    let count = |is_kind: fn(&u8) -> bool| name.bytes().filter(is_kind).count();
    let is_id =
        name.len() >= 16 && (count(u8::is_ascii_digit) >= 3 || count(u8::is_ascii_uppercase) >= 5);
    if is_id { "*" } else { name }.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(url: &str) -> String {
        let url = PageUrl::parse(url).unwrap();
        Destination::new(&url, SecretField::Form("password".into()))
            .unwrap()
            .address
    }

    #[test]
    fn what_changes_between_sign_ins_is_left_out() {
        assert_eq!(
            address("https://a.test/login;jsessionid=A1.b?next=/"),
            "https://a.test/login"
        );
        assert_eq!(
            address("https://a.test/f/0f8fad5b-d9cb-469f/go"),
            "https://a.test/f/*/go"
        );
        assert_eq!(
            address("https://a.test/VqStGXRe_ZsjdHiuB-myT/signInWithPassword"),
            "https://a.test/*/signInWithPassword"
        );
    }

    #[test]
    fn a_way_out_of_the_path_is_not_taken_for_an_id() {
        for segment in [
            "..%2F..%2Fnotes%2F123456",
            "login;jsessionid=%2F..%2Fnotes",
            "*",
        ] {
            let found = address(&format!("https://a.test/{segment}"));
            assert!(
                found != "https://a.test/*" && found != "https://a.test/login",
                "{found}"
            );
        }
    }
}
