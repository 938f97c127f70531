//! Where in a request a stand-in is, and the same request with the password in its place.
//!
//! The page may be hostile and the site's parser is unknown, so only the plainest spelling of each
//! format is accepted: one that no parser would read as a different parameter.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::{Encoding, UTF_8};
use memchr::memmem;
use mime::Mime;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::form_urlencoded;

use crate::names;
use crate::request::{Header, Request};

const MAX_NAME_BYTES: usize = 200;

/// The one parameter or header whose value is the password.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SecretField {
    Form(String),
    Multipart(String),
    /// The keys that lead to it, joined by dots.
    Json(String),
    Basic,
}

pub enum Swapped {
    Body(Vec<u8>),
    Headers(Vec<Header>),
}

impl Request {
    /// `None` unless the stand-in is there once, as the whole of one value.
    pub fn field(&self, stand_in: &str) -> Option<SecretField> {
        if self.count(stand_in) != 1 {
            return None;
        }
        let basic = self.basic_credentials();
        if let Some(colon) = memchr::memchr(b':', &basic)
            && basic[colon + 1..] == *stand_in.as_bytes()
        {
            return Some(SecretField::Basic);
        }
        let at = memmem::find(&self.body, stand_in.as_bytes())?;
        self.field_at(at..at + stand_in.len())
    }

    /// The parameter of which these bytes of the body are the whole value.
    pub fn field_at(&self, place: Range<usize>) -> Option<SecretField> {
        let (before, after) = (&self.body[..place.start], &self.body[place.end..]);
        let kind = self.content_type().filter(|_| !self.is_body_partial)?;
        self.encoding(UTF_8)?;
        let field = match (kind.type_(), kind.suffix().unwrap_or(kind.subtype())) {
            (mime::APPLICATION, mime::WWW_FORM_URLENCODED) => form_field(before, after),
            (mime::MULTIPART, mime::FORM_DATA) => multipart_field(&kind, before, after),
            // `fetch` calls a string `text/plain` unless it is told otherwise.
            (_, mime::JSON) | (mime::TEXT, mime::PLAIN) => {
                // The same text may be the value of another member too.
                let marker = crate::stand_in::make_stand_in(32);
                let marked = [before, marker.as_bytes(), after].concat();
                json_path(&serde_json::from_slice(&marked).ok()?, &marker).map(SecretField::Json)
            }
            _ => None,
        };
        field.filter(SecretField::has_plain_name)
    }

    /// `None` if the password cannot be written in this format.
    pub fn swap(
        &self,
        field: &SecretField,
        stand_in: &str,
        password: &str,
        page_encoding: &'static Encoding,
    ) -> Option<Swapped> {
        let encoded = || self.encode(password, page_encoding);
        let value = match field {
            SecretField::Basic => return Some(self.swap_basic(stand_in, password)),
            SecretField::Form(_) => form_urlencoded::byte_serialize(&encoded()?)
                .collect::<String>()
                .into_bytes(),
            // After a line break, the rest could pass for a boundary of the page's choosing.
            SecretField::Multipart(_) if password.contains(['\r', '\n']) => return None,
            SecretField::Multipart(_) => encoded()?.into_owned(),
            SecretField::Json(_) => {
                let quoted = Value::from(password).to_string();
                // JSON is UTF-8 on any page.
                let quoted = self.encode(&quoted, UTF_8)?;
                quoted[1..quoted.len() - 1].to_vec()
            }
        };
        let at = memmem::find(&self.body, stand_in.as_bytes())?;
        Some(Swapped::Body(
            [&self.body[..at], &value, &self.body[at + stand_in.len()..]].concat(),
        ))
    }

    fn swap_basic(&self, stand_in: &str, password: &str) -> Swapped {
        let credentials = self.basic_credentials();
        let user = &credentials[..credentials.len() - stand_in.len()];
        let basic = format!(
            "Basic {}",
            BASE64_STANDARD.encode([user, password.as_bytes()].concat())
        );
        let headers = self.headers.iter().map(|(name, value)| {
            let value = if name.eq_ignore_ascii_case("authorization") {
                &basic
            } else {
                value
            };
            Header {
                name: name.clone(),
                value: value.clone(),
            }
        });
        Swapped::Headers(headers.collect())
    }

    /// An echo is looked for in UTF-8 and in the page's encoding, so a request that names a third
    /// gets only ASCII, which is the same in all of them.
    fn encode<'t>(&self, text: &'t str, page_encoding: &'static Encoding) -> Option<Cow<'t, [u8]>> {
        let encoding = self.encoding(page_encoding)?;
        let is_searched = encoding == UTF_8 || encoding == page_encoding.output_encoding();
        (is_searched || text.is_ascii()).then(|| encoding.encode(text).0)
    }

    /// A site told to read UTF-16 or EBCDIC would echo the password past recognition.
    fn encoding(&self, page_encoding: &'static Encoding) -> Option<&'static Encoding> {
        let kind = self.content_type()?;
        let mut labels = kind.params().filter(|(name, _)| *name == mime::CHARSET);
        let encoding = match (labels.next(), labels.next()) {
            (None, _) if self.is_form_submission() => page_encoding.output_encoding(),
            (None, _) => UTF_8,
            (Some((_, label)), None) => Encoding::for_label(label.as_str().as_bytes())?,
            (Some(_), Some(_)) => return None,
        };
        encoding.is_ascii_compatible().then_some(encoding)
    }
}

impl SecretField {
    pub fn is_password_like(&self) -> bool {
        self.name().is_none_or(names::is_password)
    }

    pub(crate) fn noun(&self) -> Option<String> {
        self.name().map(|name| names::noun(name).to_lowercase())
    }

    /// The name is shown to the owner, and some parsers split a form at `;`.
    fn has_plain_name(&self) -> bool {
        let name = self.name().unwrap_or_default();
        let is_plain = |it: char| it.is_alphanumeric() || "_-.:$@[]".contains(it);
        (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(is_plain)
    }

    pub(crate) fn name(&self) -> Option<&str> {
        match self {
            Self::Form(name) | Self::Multipart(name) | Self::Json(name) => Some(name),
            Self::Basic => None,
        }
    }
}

impl fmt::Display for SecretField {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Form(name) => write!(formatter, "the form field {name}"),
            Self::Multipart(name) => write!(formatter, "the multipart field {name}"),
            Self::Json(name) => write!(formatter, "the JSON field {name}"),
            Self::Basic => formatter.write_str("a Basic header"),
        }
    }
}

fn form_field(before: &[u8], after: &[u8]) -> Option<SecretField> {
    let pair = before
        .rsplit(|byte| *byte == b'&')
        .next()
        .filter(|it| it.ends_with(b"="))?;
    let (name, value) = form_urlencoded::parse(pair).next()?;
    let is_whole_value = value.is_empty() && after.first().is_none_or(|byte| *byte == b'&');
    is_whole_value.then(|| SecretField::Form(name.into_owned()))
}

/// Only a part exactly as the browser writes one for a text field: not a file, not re-encoded.
fn multipart_field(kind: &Mime, before: &[u8], after: &[u8]) -> Option<SecretField> {
    let boundary = kind
        .get_param(mime::BOUNDARY)
        .filter(|_| kind.params().count() == 1)?;
    let delimiter = format!("--{boundary}");
    let before = String::from_utf8_lossy(before);
    let parts = before.strip_prefix(&delimiter)?.split(&delimiter);
    let parts = parts.map(|part| part.strip_prefix("\r\nContent-Disposition: form-data; name=\""));
    let parts: Vec<_> = parts.collect::<Option<_>>()?;
    let (own, earlier) = parts.split_last()?;
    // A part that was left open would take this one for its value.
    let is_closed = |part: &&str| {
        part.strip_suffix("\r\n")
            .is_some_and(|it| it.contains("\r\n\r\n"))
    };
    let name = own
        .strip_suffix("\"\r\n\r\n")
        .filter(|_| earlier.iter().all(is_closed))?;
    let rest = after
        .strip_prefix(b"\r\n")?
        .strip_prefix(delimiter.as_bytes())?;
    (rest.starts_with(b"\r\n") || rest.starts_with(b"--"))
        .then(|| SecretField::Multipart(name.into()))
}

fn json_path(value: &Value, stand_in: &str) -> Option<String> {
    let below = |key: &str, child| {
        let rest = json_path(child, stand_in).filter(|_| !key.is_empty())?;
        Some(if rest.is_empty() {
            key.to_owned()
        } else {
            format!("{key}.{rest}")
        })
    };
    match value {
        Value::String(text) => (text == stand_in).then(String::new),
        Value::Object(members) => members.iter().find_map(|(key, child)| below(key, child)),
        Value::Array(items) => items.iter().find_map(|item| below("[]", item)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const STAND_IN: &str = "Zq7StandIn42";
    const FORM: &str = "application/x-www-form-urlencoded";
    const MULTIPART: &str = "multipart/form-data; boundary=b";

    /// `%S` stands for the stand-in.
    fn post(content_type: &str, body: &str) -> Request {
        Request::post(
            "https://a.test/",
            content_type,
            &body.replace("%S", STAND_IN),
        )
    }

    fn part(head: &str) -> String {
        format!("--b\r\nContent-Disposition: form-data; {head}\r\n\r\n%S\r\n--b--\r\n")
    }

    fn field(content_type: &str, body: &str) -> Option<SecretField> {
        post(content_type, body).field(STAND_IN)
    }

    fn swapped(content_type: &str, body: &str, password: &str) -> Vec<u8> {
        let request = post(content_type, body);
        match request.swap(&request.field(STAND_IN).unwrap(), STAND_IN, password, UTF_8) {
            Some(Swapped::Body(body)) => body,
            _ => panic!("the body was not swapped"),
        }
    }

    #[test]
    fn names_the_one_value() {
        let form = SecretField::Form("user[pw]".into());
        assert_eq!(field(FORM, "a=1&user%5Bpw%5D=%S&b=2"), Some(form));
        let json = SecretField::Json("[].user.password".into());
        assert_eq!(
            field("application/ld+json", r#"[{"user":{"password":"%S"}}]"#),
            Some(json)
        );
        let multipart = SecretField::Multipart("password".into());
        assert_eq!(
            field(MULTIPART, &part(r#"name="password""#)),
            Some(multipart)
        );
    }

    #[test]
    fn refuses_whatever_a_site_could_read_as_another_value() {
        for (content_type, body) in [
            (FORM, "password=%S&note=%S"),
            (FORM, "password=x%S"),
            (FORM, "password=%Sx"),
            (FORM, "note=password=%S"),
            (FORM, "note;password=%S"),
            (FORM, "%S=1"),
            (
                "application/x-www-form-urlencoded; charset=utf-16",
                "password=%S",
            ),
            (
                "application/x-www-form-urlencoded; charset=cp500",
                "password=%S",
            ),
            (
                "application/x-www-form-urlencoded; charset=utf-8; charset=cp500",
                "password=%S",
            ),
            ("text/plain", "password=%S"),
            ("application/json", r#""%S""#),
            // One address there serves every tenant, and a driver's own could read the password.
            ("application/x-amz-json-1.1", r#"{"password":"%S"}"#),
            ("application/json", r#"{"password":"is %S"}"#),
            ("application/json", r#"{"password":"%S","password":""}"#),
            (MULTIPART, &part(r#"name="password"; filename="a""#)),
            (MULTIPART, &part(r#"name="note"; name="password""#)),
            (
                "multipart/form-data; boundary=b; boundary=c",
                &part(r#"name="password""#),
            ),
        ] {
            assert_eq!(field(content_type, body), None, "{content_type} {body}");
        }
    }

    #[test]
    fn a_charset_that_is_not_the_pages_gets_only_ascii() {
        for (kind, body) in [(FORM, "pw=%S"), ("application/json", r#"{"pw":"%S"}"#)] {
            let request = post(&format!("{kind}; charset=iso-8859-1"), body);
            let field = request.field(STAND_IN).unwrap();
            assert!(
                request.swap(&field, STAND_IN, "cafe-1", UTF_8).is_some(),
                "{kind}"
            );
            assert!(
                request.swap(&field, STAND_IN, "café-1", UTF_8).is_none(),
                "{kind}"
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_site_reads_back_the_password_and_nothing_more(password in any::<String>()) {
            let body = swapped(FORM, "pw=%S&b=2", &password);
            let pairs: Vec<_> = form_urlencoded::parse(&body).into_owned().collect();
            prop_assert_eq!(pairs, [("pw".into(), password.clone()), ("b".into(), "2".into())]);
            let body = swapped("application/json", r#"{"pw":"%S"}"#, &password);
            let value: Value = serde_json::from_slice(&body).unwrap();
            prop_assert_eq!(value, serde_json::json!({ "pw": password }));
        }
    }
}
