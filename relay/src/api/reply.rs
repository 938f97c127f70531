//! Bodies in, and results and errors out.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use extension_core::error::{Code, Error};
use serde_json::{Value, json};

use super::MAX_BODY_BYTES;

/// Room for the largest import, after base64.
const MAX_OWNER_BODY_BYTES: usize = 128 << 20;

pub type Reply<T = Json<Value>> = Result<T, Refusal>;

pub struct Refusal(pub Error);

/// A JSON body, within the size limit. An empty one means no arguments.
pub struct Arguments(pub Value);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let challenge =
            (self.0.code == Code::Unauthorized).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        let retry = self
            .0
            .details
            .get("retryAfterSeconds")
            .map(|it| [(RETRY_AFTER, it.to_string())]);
        let body = Json(json!({ "error": self.0 }));
        (
            status(self.0.code),
            challenge,
            retry,
            [(CACHE_CONTROL, "no-store")],
            body,
        )
            .into_response()
    }
}

impl<S: Sync + Send> FromRequest<S> for Arguments {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Reply<Self> {
        let body =
            Bytes::from_request(request, state)
                .await
                .map_err(|rejection| match rejection.status() {
                    StatusCode::PAYLOAD_TOO_LARGE => Code::TooLarge.because(format!(
                        "The body is over {MAX_BODY_BYTES} bytes. Send less."
                    )),
                    _ => Code::InvalidArguments.because("The body was cut off. Send it again."),
                })?;
        Self::parse(&body)
    }
}

impl Arguments {
    fn parse(body: &[u8]) -> Reply<Self> {
        if body.is_empty() {
            return Ok(Self(json!({})));
        }
        // A syntax error gives a position, and none of the text.
        let arguments = serde_json::from_slice(body).map_err(|cause| {
            Code::InvalidArguments.because(format!(
                "The body is not usable JSON ({cause}). Send one JSON object."
            ))
        })?;
        Ok(Self(arguments))
    }
}

/// The body of a caller who has already shown to be the owner.
pub async fn large_body(request: Request) -> Reply<Arguments> {
    let body = axum::body::to_bytes(request.into_body(), MAX_OWNER_BODY_BYTES).await;
    // Each JSON value takes far more memory than its text, so the room is for long strings only.
    let values = |body: &Bytes| memchr::memchr3_iter(b',', b'[', b'{', body).count();
    Arguments::parse(
        &body
            .ok()
            .filter(|body| values(body) <= MAX_BODY_BYTES / 2)
            .ok_or_else(|| {
                Code::TooLarge.because(format!(
                    "The body was cut off, or is over {MAX_OWNER_BODY_BYTES} bytes. Send less."
                ))
            })?,
    )
}

fn status(code: Code) -> StatusCode {
    StatusCode::from_u16(code.http_status()).expect("every code has a valid status")
}
