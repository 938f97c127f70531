//! What passes between the core and the worker's JavaScript.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::approval::{Decision, RequestView, Waiting};
use crate::bridge::Credentials;
use crate::checkout::CheckoutText;
use crate::entry::{Entry, List};
use crate::field::Handle;
use crate::outcome::Cues;
use crate::page::Survey;
use crate::plan::{Failure, Plan, Way};
use crate::tab::Tab;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Event {
    Paired {
        credentials: Credentials,
    },
    Unpaired,
    Opened,
    Received {
        #[serde(with = "serde_bytes")]
        #[schemars(with = "Vec<u8>", extend("x-typescript" = "Uint8Array"))]
        frame: Vec<u8>,
    },
    Closed,
    /// The owner answered in the popup. `Effect::Decided` follows, unless the connection is lost.
    Decide {
        id: u32,
        decision: Decision,
    },
    Retry,
    /// Ten seconds have passed.
    Tick,
    Answered {
        call: u32,
        answer: Answer,
    },
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Effect {
    Connect {
        browser_id: String,
    },
    Send {
        #[serde(with = "serde_bytes")]
        #[schemars(with = "Vec<u8>", extend("x-typescript" = "Uint8Array<ArrayBuffer>"))]
        frame: Vec<u8>,
    },
    Disconnect,
    /// The status has changed. `arrived` are the requests that the owner has not been told of.
    Changed {
        arrived: Vec<RequestView>,
    },
    Decided {
        id: u32,
        error: Option<String>,
    },
    Retry {
        after_ms: u32,
    },
    /// The worker answers each question exactly once.
    Ask {
        call: u32,
        question: Question,
    },
    Warn {
        text: String,
    },
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Question {
    Tabs {
        /// A `Glance` will follow, which the worker may begin at the tab that it expects.
        before_glance: bool,
    },
    Survey {
        tab_id: u32,
    },
    /// Like `Survey`, but a crowded document may describe only what is around its password fields.
    Glance {
        tab_id: u32,
    },
    /// Survey the tab once the document has changed or gone, or after `within_ms`.
    Watch {
        tab_id: u32,
        document_id: String,
        within_ms: u32,
        cues: Cues,
    },
    Read {
        fields: Vec<(String, Vec<Handle>)>,
    },
    Write {
        document_id: String,
        plan: Plan,
    },
    /// Send the form that `field` is in. Answered like `Write`.
    Submit {
        document_id: String,
        way: Way,
        field: Handle,
    },
    /// The options of some lists, and the names of a country.
    Lists {
        document_id: String,
        handles: Vec<Handle>,
        country: Option<String>,
    },
    /// Card or address fields, by document.
    Enter {
        documents: Vec<(String, Vec<Entry>)>,
        treatment: Treatment,
    },
    /// `receiver` is the origin of the frames that hold the card.
    CheckoutText {
        document_id: String,
        receiver: Option<String>,
    },
    Clear {
        document_id: String,
    },
    /// Empty fields that the site itself has filled with the password. Answered like `Clear`.
    ClearEcho {
        document_id: String,
        handles: Vec<Handle>,
    },
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Answer {
    Tabs {
        tabs: Vec<Tab>,
    },
    Survey {
        survey: Survey,
    },
    Watch {
        survey: Survey,
        quiet: bool,
    },
    Read {
        values: Vec<(String, Vec<(Handle, String)>)>,
    },
    /// `written` is absent if the document went away before it could report.
    Write {
        written: Option<Written>,
    },
    Lists {
        lists: Vec<(Handle, List)>,
        country_names: Vec<String>,
    },
    Enter {
        failures: Vec<Failure>,
    },
    CheckoutText {
        text: CheckoutText,
    },
    Clear {
        /// The document has done it, or is gone.
        confirmed: bool,
    },
    /// The tab or the document was gone before anything was sent to it.
    Gone,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Treatment {
    /// Write, and clear after 30 s at the latest.
    Hold,
    /// Write, and leave in the page.
    Leave,
    /// Only read back, once the page has settled.
    Check,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    /// If a field failed, the others have been cleared and the form has not been sent.
    pub failure: Option<Failure>,
    pub sent: Sent,
}

/// What came of one way of sending a form.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sent {
    Yes,
    /// The form is not valid, or no way was given.
    No,
    /// Its button stays disabled.
    Off,
    /// The page has no such button or form.
    Impossible,
    /// The form itself would have put a secret in a URL.
    Stopped,
    /// The field or its document had gone, so the page may have sent the form itself.
    Gone,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub browser_id: Option<String>,
    pub connected: bool,
    pub waiting: Waiting,
}
