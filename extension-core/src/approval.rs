//! A request as the owner is shown it: in the popup, the console and the command line alike.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Millis;
use crate::secret::Secret;

/// How long an approval lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GrantScope {
    Once,
    Session,
    Task,
    #[serde(rename = "1h")]
    Hour,
    #[serde(rename = "24h")]
    Day,
    Always,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestView {
    pub id: String,
    pub summary: String,
    /// Some values come from an agent or a page. All are text.
    pub facts: Vec<Fact>,
    pub warning: Option<String>,
    /// What the owner may pick from. Empty if there is nothing to pick.
    pub choices: Vec<Choice>,
    pub preselected: Option<GrantScope>,
    /// What the owner must type to approve. The popup sends such requests to the console.
    pub input: Option<Input>,
    pub expires: Millis,
    pub approval_url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fact {
    pub label: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    pub scope: GrantScope,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Login,
    Code,
}

/// What the relay tells the owner's own browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Waiting {
    pub requests: Vec<RequestView>,
    pub needs_code: bool,
}

/// The owner's answer in the popup.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    pub request_id: String,
    pub approve: bool,
    pub scope: Option<GrantScope>,
    /// From the owner's authenticator app.
    pub code: Option<Secret>,
}

impl Fact {
    pub fn new(label: &str, value: impl ToString) -> Self {
        Self {
            label: label.to_owned(),
            value: value.to_string(),
        }
    }
}
