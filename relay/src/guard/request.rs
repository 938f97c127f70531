//! A request that the browser holds until it is told what to do with it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mime::Mime;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::pipe::Pipe;

/// The parameters of `Fetch.requestPaused`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paused {
    pub request_id: String,
    pub request: Request,
    #[serde(default)]
    pub frame_id: String,
    pub resource_type: String,
    pub redirected_request_id: Option<String>,
    pub response_error_reason: Option<String>,
    pub response_status_code: Option<u16>,
    #[serde(default)]
    pub response_headers: Vec<Header>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Request {
    pub url: String,
    pub method: String,
    pub headers: BTreeMap<String, String>,
    pub post_data_entries: Vec<BodyPart>,
}

/// A part that is a file on disk comes without its bytes.
#[derive(Deserialize)]
pub struct BodyPart {
    pub bytes: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl Paused {
    pub fn is_response(&self) -> bool {
        self.response_status_code.is_some() || self.response_error_reason.is_some()
    }

    pub fn is_document(&self) -> bool {
        self.resource_type == "Document"
    }

    pub fn response_header(&self, name: &str) -> Option<&str> {
        let found = self.response_headers.iter().find(|it| it.name.eq_ignore_ascii_case(name));
        found.map(|header| header.value.as_str())
    }

    pub fn pass(&self, pipe: &Pipe, session: Option<&str>) {
        pipe.tell(session, "Fetch.continueRequest", json!({ "requestId": self.request_id }));
    }

    pub fn fail(&self, pipe: &Pipe, session: Option<&str>) {
        let params = json!({ "requestId": self.request_id, "errorReason": "BlockedByClient" });
        pipe.tell(session, "Fetch.failRequest", params);
    }
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// As much of the body as the browser shows.
    pub fn body(&self) -> Vec<u8> {
        let parts = self.post_data_entries.iter().filter_map(|part| part.bytes.as_ref());
        parts.filter_map(|bytes| BASE64_STANDARD.decode(bytes).ok()).flatten().collect()
    }

    pub fn shows_whole_body(&self) -> bool {
        self.post_data_entries.iter().all(|part| part.bytes.is_some())
    }
}

/// Whether a response of this type is a page or data, in which a site might repeat a password.
pub fn is_readable(content_type: &str) -> bool {
    let Ok(kind) = content_type.parse::<Mime>() else { return true };
    let format = kind.suffix().unwrap_or(kind.subtype());
    let is_text = matches!(format.as_str(), "html" | "json" | "xml" | "plain" | "csv");
    kind.type_() != mime::IMAGE && (is_text || format.as_str().starts_with("x-amz-json-"))
}

#[cfg(test)]
impl Request {
    pub fn post(url: &str, content_type: &str, body: &str) -> Self {
        Self {
            url: url.to_owned(),
            method: "POST".to_owned(),
            headers: [("Content-Type".to_owned(), content_type.to_owned())].into(),
            post_data_entries: vec![BodyPart { bytes: Some(BASE64_STANDARD.encode(body)) }],
        }
    }
}

#[test]
fn data_is_readable_under_each_of_its_names() {
    for kind in ["application/json", "application/ld+json", "application/x-amz-json-1.1"] {
        assert!(is_readable(kind), "{kind}");
    }
    assert!(!is_readable("image/svg+xml") && !is_readable("application/pdf"));
}
