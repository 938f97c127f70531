//! A request that the browser holds until it is told what to do with it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mime::Mime;
use seal::{Header, Initiator};
use serde::Deserialize;
use serde_json::json;

use crate::chromium::pipe::Pipe;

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

impl Paused {
    pub fn is_response(&self) -> bool {
        self.response_status_code.is_some() || self.response_error_reason.is_some()
    }

    pub fn to_http(&self) -> seal::Request {
        let Request {
            url,
            method,
            headers,
            post_data_entries,
        } = &self.request;
        seal::Request {
            url: url.clone(),
            method: method.clone(),
            headers: headers.clone(),
            body: self.request.body(),
            is_body_partial: post_data_entries.iter().any(|part| part.bytes.is_none()),
            initiator: match self.resource_type.as_str() {
                "Document" => Initiator::Navigation,
                "XHR" => Initiator::Script,
                _ => Initiator::Other,
            },
            frame_id: self.frame_id.clone(),
        }
    }

    pub fn is_document(&self) -> bool {
        self.resource_type == "Document"
    }

    pub fn response_header(&self, name: &str) -> Option<&str> {
        let found = self
            .response_headers
            .iter()
            .find(|it| it.name.eq_ignore_ascii_case(name));
        found.map(|header| header.value.as_str())
    }

    pub fn pass(&self, pipe: &Pipe, session: Option<&str>) {
        pipe.tell(
            session,
            "Fetch.continueRequest",
            json!({ "requestId": self.request_id }),
        );
    }

    /// Cancels a navigation and leaves the page as it is, where `fail` shows an error page.
    pub fn abort(&self, pipe: &Pipe) {
        let params = json!({ "requestId": self.request_id, "errorReason": "Aborted" });
        pipe.tell(None, "Fetch.failRequest", params);
    }

    pub fn fail(&self, pipe: &Pipe, session: Option<&str>) {
        let params = json!({ "requestId": self.request_id, "errorReason": "BlockedByClient" });
        pipe.tell(session, "Fetch.failRequest", params);
    }
}

impl Request {
    /// As much of the body as the browser shows.
    pub fn body(&self) -> Vec<u8> {
        let parts = self
            .post_data_entries
            .iter()
            .filter_map(|part| part.bytes.as_ref());
        parts
            .filter_map(|bytes| BASE64_STANDARD.decode(bytes).ok())
            .flatten()
            .collect()
    }
}

/// Whether a response of this type is a page or data, in which a site might repeat a password.
pub fn is_readable(content_type: &str) -> bool {
    let Ok(kind) = content_type.parse::<Mime>() else {
        return true;
    };
    let format = kind.suffix().unwrap_or(kind.subtype());
    let is_text = matches!(format.as_str(), "html" | "json" | "xml" | "plain" | "csv");
    kind.type_() != mime::IMAGE && (is_text || format.as_str().starts_with("x-amz-json-"))
}

#[test]
fn data_is_readable_under_each_of_its_names() {
    for kind in [
        "application/json",
        "application/ld+json",
        "application/x-amz-json-1.1",
    ] {
        assert!(is_readable(kind), "{kind}");
    }
    assert!(!is_readable("image/svg+xml") && !is_readable("application/pdf"));
}
