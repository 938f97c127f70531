//! An HTTP request that has not left yet.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use memchr::memmem;
use mime::Mime;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default)]
pub struct Request {
    pub url: String,
    pub method: String,
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
    /// Part of the body, such as a file on disk, is missing from `body`.
    pub is_body_partial: bool,
    pub initiator: Initiator,
    /// Names the frame that makes the request.
    pub frame_id: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Initiator {
    /// A link or a form. Its response replaces the frame's document.
    Navigation,
    /// `fetch` or `XMLHttpRequest`.
    #[default]
    Script,
    /// An image, a beacon or the like.
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl Request {
    pub fn post(url: &str, content_type: &str, body: &str) -> Self {
        Self {
            url: url.to_owned(),
            method: "POST".to_owned(),
            headers: [("Content-Type".to_owned(), content_type.to_owned())].into(),
            body: body.into(),
            ..Self::default()
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self
            .headers
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// How many times the stand-in occurs in the address, the headers and the body.
    pub fn count(&self, stand_in: &str) -> usize {
        let basic = self.basic_credentials();
        let headers = self.headers.values().map(String::as_bytes);
        let places = [self.url.as_bytes(), &self.body, &basic].into_iter();
        places
            .chain(headers)
            .map(|place| memmem::find_iter(place, stand_in).count())
            .sum()
    }

    pub(crate) fn content_type(&self) -> Option<Mime> {
        self.header("content-type")?.parse().ok()
    }

    /// `user:password`, or nothing.
    pub(crate) fn basic_credentials(&self) -> Vec<u8> {
        let authorization = self
            .header("authorization")
            .and_then(|it| it.split_once(' '));
        authorization
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic"))
            .and_then(|(_, encoded)| BASE64_STANDARD.decode(encoded.trim()).ok())
            .unwrap_or_default()
    }

    /// A service worker that passes a form on makes it a script's request, but keeps this header.
    pub(crate) fn is_form_submission(&self) -> bool {
        self.initiator == Initiator::Navigation
            || self.header("upgrade-insecure-requests").is_some()
    }
}
