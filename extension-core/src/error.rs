//! The one error shape that agents, the owner and the extension exchange.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A stable code, and a message that gives the cause and the next step. Neither the message nor
/// the details ever hold a secret or the value of an argument that failed its check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, JsonSchema)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    // The caller's request.
    InvalidArguments,
    UnknownTool,
    NotFound,
    Conflict,
    TooLarge,
    RateLimited,
    Unauthorized,
    Forbidden,
    InvalidToken,
    ProofRequired,
    // The owner's decision.
    ApprovalRequired,
    ApprovalDenied,
    AmbiguousLogin,
    LoginPaused,
    // The browser or the page.
    NoBrowser,
    NoTab,
    AmbiguousTab,
    UrlUnreadable,
    SiteMismatch,
    NoForm,
    PageChanged,
    Timeout,
    // The relay.
    VaultLocked,
    VaultTampered,
    Unsupported,
    Unavailable,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            details: Map::new(),
        }
    }

    /// Adds a detail that a program can read beside `code` and `message`.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.details
            .insert(name.to_owned(), serde_json::json!(value));
        self
    }
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error::new(self, message)
    }

    pub fn http_status(self) -> u16 {
        use Code::*;
        match self {
            InvalidArguments => 400,
            Unauthorized => 401,
            Forbidden | ProofRequired | InvalidToken | ApprovalRequired | ApprovalDenied
            | SiteMismatch | UrlUnreadable => 403,
            UnknownTool | NotFound => 404,
            Conflict | AmbiguousLogin | AmbiguousTab | LoginPaused | NoBrowser | NoTab | NoForm
            | PageChanged => 409,
            TooLarge => 413,
            Unsupported => 422,
            VaultLocked => 423,
            RateLimited => 429,
            VaultTampered | Unavailable => 503,
            Timeout => 504,
        }
    }
}
