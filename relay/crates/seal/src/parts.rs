//! A request as a list of named values, whatever format each is sent in.
//!
//! The site's parser is unknown, so anything that a parser could take for a value is listed: both
//! copies of a repeated key, and what follows a `;` in a form.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use url::{Url, form_urlencoded};

use crate::Request;

/// What the browser says of itself or of the connection.
const BROWSER_HEADERS: &str = "accept-encoding accept-language cache-control content-length dnt \
    pragma priority sec-gpc upgrade-insecure-requests user-agent";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Part {
    pub place: Place,
    /// A path segment's name is its position. A JSON member's is the keys that lead to it, joined
    /// by dots. A body in an unknown format is one part with no name.
    pub name: String,
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Path,
    Query,
    Body,
    Header,
    Cookie,
}

impl Part {
    pub(crate) fn new(place: Place, name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            place,
            name: name.into(),
            value: value.into(),
        }
    }
}

impl Request {
    /// Every value that the site can read, apart from the method and the origin, in the order sent.
    pub fn parts(&self) -> Vec<Part> {
        [
            address_parts(&self.url),
            self.body_parts(),
            self.header_parts(),
        ]
        .concat()
    }

    pub(crate) fn header_parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for (name, value) in &self.headers {
            let name = name.to_ascii_lowercase();
            let value = match name.as_str() {
                "cookie" => {
                    let cookies = value.split(';').map(str::trim);
                    let cookies = cookies.map(|it| it.split_once('=').unwrap_or(("", it)));
                    parts.extend(cookies.map(|(name, it)| Part::new(Place::Cookie, name, it)));
                    continue;
                }
                "referer" => Url::parse(value)
                    .map_or(value.clone(), |url| url.origin().ascii_serialization()),
                "content-type" if self.boundary().is_some() => "multipart/form-data".to_owned(),
                _ if name.starts_with("sec-ch-") || name.starts_with("sec-fetch-") => continue,
                _ if BROWSER_HEADERS.split(' ').any(|it| it == name) => continue,
                _ => value.clone(),
            };
            parts.push(Part::new(Place::Header, name, value));
        }
        parts
    }

    pub(crate) fn body_parts(&self) -> Vec<Part> {
        if self.body.is_empty() {
            return Vec::new();
        }
        let is_form = self
            .content_type()
            .is_some_and(|it| it.subtype() == mime::WWW_FORM_URLENCODED);
        let text = String::from_utf8_lossy(&self.body);
        let parts = match self.boundary() {
            Some(boundary) => multipart_parts(&text, &boundary),
            // A site may read JSON whatever the content type says.
            None => json_parts(&text).or_else(|| is_form.then(|| form_parts(Place::Body, &text))),
        };
        parts.unwrap_or_else(|| vec![Part::new(Place::Body, "", text)])
    }

    /// Only of a multipart form whose type has no other parameter.
    pub(crate) fn boundary(&self) -> Option<String> {
        let kind = self
            .content_type()
            .filter(|it| it.subtype() == mime::FORM_DATA)?;
        kind.get_param(mime::BOUNDARY)
            .filter(|_| kind.params().count() == 1)
            .map(|it| it.to_string())
    }
}

/// The segments of an address's path, and the parameters of its query.
pub(crate) fn address_parts(address: &str) -> Vec<Part> {
    let Ok(url) = Url::parse(address) else {
        return Vec::new();
    };
    let segments = url.path_segments().into_iter().flatten().enumerate();
    let path = segments.map(|(at, it)| Part::new(Place::Path, at.to_string(), without_session(it)));
    path.chain(form_parts(Place::Query, url.query().unwrap_or_default()))
        .collect()
}

/// Java servers put the session's id in the path.
fn without_session(segment: &str) -> &str {
    let is_id = |id: &str| {
        id.bytes()
            .all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
    };
    segment
        .split_once(";jsessionid=")
        .filter(|(_, id)| is_id(id))
        .map_or(segment, |(name, _)| name)
}

pub(crate) fn form_parts(place: Place, text: &str) -> Vec<Part> {
    let pairs = text
        .split(';')
        .flat_map(|pairs| form_urlencoded::parse(pairs.as_bytes()));
    pairs
        .map(|(name, value)| Part::new(place, name, value))
        .collect()
}

/// A part that is not a plain text field is named by all of its headers.
fn multipart_parts(text: &str, boundary: &str) -> Option<Vec<Part>> {
    let delimiter = format!("--{boundary}");
    let inner = text
        .strip_prefix(&delimiter)?
        .strip_suffix(&format!("{delimiter}--\r\n"))?;
    let parts = inner.split(&delimiter).map(|part| {
        let (head, value) = part.strip_suffix("\r\n")?.split_once("\r\n\r\n")?;
        let name = head.strip_prefix("\r\nContent-Disposition: form-data; name=\"");
        let name = name
            .and_then(|it| it.strip_suffix('"'))
            .filter(|it| !it.contains(['"', '\n']));
        Some(Part::new(Place::Body, name.unwrap_or(head), value))
    });
    parts.collect()
}

fn json_parts(text: &str) -> Option<Vec<Part>> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let (mut parts, mut reader) = (Vec::new(), serde_json::Deserializer::from_str(text));
    JsonValue {
        name: String::new(),
        parts: &mut parts,
    }
    .deserialize(&mut reader)
    .ok()?;
    reader.end().ok().map(|()| parts)
}

/// Lists the members of one JSON value. `serde_json::Value` would keep one copy of a repeated key.
struct JsonValue<'a> {
    name: String,
    parts: &'a mut Vec<Part>,
}

impl JsonValue<'_> {
    fn member(&mut self, key: &str) -> JsonValue<'_> {
        let name = if self.name.is_empty() {
            key.to_owned()
        } else {
            format!("{}.{key}", self.name)
        };
        JsonValue {
            name,
            parts: self.parts,
        }
    }

    fn add<E>(self, value: impl ToString) -> Result<(), E> {
        self.parts
            .push(Part::new(Place::Body, self.name, value.to_string()));
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for JsonValue<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for JsonValue<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let before = self.parts.len();
        while let Some(key) = members.next_key::<String>()? {
            // Quoted, so that no key can pass for a path of several.
            let is_plain = !key.is_empty() && !key.contains(['.', '[', '"']);
            members.next_value_seed(self.member(&if is_plain {
                key
            } else {
                format!("{key:?}")
            }))?;
        }
        if self.parts.len() == before {
            self.add("{}")
        } else {
            Ok(())
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let before = self.parts.len();
        while items.next_element_seed(self.member("[]"))?.is_some() {}
        if self.parts.len() == before {
            self.add("[]")
        } else {
            Ok(())
        }
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.add(value)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.add(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.add(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.add(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.add(value)
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.add("null")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(content_type: &str, body: &str) -> Vec<String> {
        let parts = Request::post("https://a.test/", content_type, body).body_parts();
        parts
            .iter()
            .map(|it| format!("{}={}", it.name, it.value))
            .collect()
    }

    #[test]
    fn whatever_a_parser_could_read_is_listed() {
        let form = "application/x-www-form-urlencoded";
        assert_eq!(body(form, "a=1;b=2&a=3"), ["a=1", "b=2", "a=3"]);
        assert_eq!(body(form, r#"{"a":"&b=1","a":[2]}"#), ["a=&b=1", "a.[]=2"]);
        assert_eq!(
            body("text/plain", r#"{"a.b":1,"a":{"b":{}}}"#),
            [r#""a.b"=1"#, "a.b={}"]
        );
        assert_eq!(body("text/plain", "a=1"), ["=a=1"]);
        let multipart = "--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n--b--\r\n";
        assert_eq!(body("multipart/form-data; boundary=b", multipart), ["a=1"]);
    }
}
