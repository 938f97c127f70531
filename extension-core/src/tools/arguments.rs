//! What callers send to each tool and to the token routes.
//!
//! The attributes are the limits that the argument check enforces. A field's description, or its
//! doc comment, is sent to agents, who pay for each word.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::limits::{MAX_ID, MAX_LINE, MAX_TASK, MAX_TOKEN, MAX_URL, MAX_WAIT_SECONDS};
use crate::address::Part;
use crate::field::Section;
use crate::secret::Secret;
use crate::uri::UriText;

const TASK: &str = "What you are doing, shown to the owner";

/// Which tab is meant. With nothing set, the active one.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TabChoice {
    #[schemars(length(max = MAX_URL), description = "Default: the active tab")]
    pub url: Option<String>,
    #[schemars(range(max = i32::MAX))]
    pub tab_id: Option<u32>,
    #[schemars(length(max = MAX_ID))]
    pub browser_id: Option<String>,
}

impl TabChoice {
    pub fn with_id(tab_id: u32) -> Self {
        Self {
            tab_id: Some(tab_id),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FillLogin {
    #[serde(flatten)]
    pub tab: TabChoice,
    #[schemars(length(max = MAX_ID))]
    #[schemars(description = "From vault_list. Needed only if several logins match")]
    pub credential_id: Option<String>,
    #[schemars(length(max = MAX_TOKEN))]
    pub vault_token: Option<Secret>,
    #[schemars(length(max = MAX_TASK), description = TASK)]
    pub task: Option<String>,
    #[schemars(length(max = MAX_ID))]
    #[schemars(description = "From an earlier reply for the same task")]
    pub task_id: Option<String>,
    #[schemars(description = "Default: true")]
    pub submit: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoreVaultCredential {
    #[schemars(length(max = MAX_TOKEN), description = "A random string that you choose")]
    pub vault_token: Secret,
    pub login: LoginValues,
    #[schemars(length(max = 100), description = "Where it may be filled")]
    pub uris: Vec<UriText>,
    #[schemars(length(max = MAX_ID), description = "Fill in this document only")]
    pub document_id: Option<String>,
}

/// What one step of a sign-in may write. An absent value leaves its field alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct LoginValues {
    #[schemars(length(max = 1024))]
    pub username: Option<String>,
    #[schemars(length(max = 4096))]
    pub password: Option<Secret>,
    #[schemars(length(max = 32), description = "A one-time code")]
    pub code: Option<Secret>,
}

/// The arguments of `fill_card`, `pay_checkout` and `request_confirmation`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pay {
    #[serde(flatten)]
    pub tab: TabChoice,
    #[serde(flatten)]
    pub price: Price,
    #[schemars(length(max = MAX_ID), description = "If several are saved")]
    pub card_id: Option<String>,
    #[schemars(length(max = MAX_TOKEN))]
    pub card_token: Option<Secret>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Price {
    #[schemars(length(max = 32), description = "Such as 19.90")]
    pub amount: String,
    #[schemars(length(max = 3), description = "ISO 4217")]
    pub currency: String,
}

/// The arguments of `fill_verified_address`, which takes only a saved address.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FillSavedAddress {
    #[serde(flatten)]
    pub tab: TabChoice,
    #[schemars(length(max = MAX_ID), description = "If several are saved")]
    pub address_id: Option<String>,
    pub address_type: Option<Section>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FillAddress {
    #[serde(flatten)]
    pub fill: FillSavedAddress,
    pub address_data: Option<SuppliedAddress>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SuppliedAddress {
    #[schemars(schema_with = "one_line_for_each_part")]
    pub profile: BTreeMap<Part, Option<Secret>>,
}

fn one_line_for_each_part(generator: &mut SchemaGenerator) -> Schema {
    let parts = Part::json_schema(generator).to_value();
    let line = json!({ "type": "string", "maxLength": MAX_LINE });
    let names = parts["enum"].as_array().into_iter().flatten();
    let properties: Map<_, _> = names
        .filter_map(|name| Some((name.as_str()?.to_owned(), line.clone())))
        .collect();
    json_schema!({ "type": "object", "properties": properties })
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct VaultList {
    #[schemars(length(max = MAX_URL), description = "Only logins that match this address")]
    pub url: Option<String>,
    #[schemars(length(max = MAX_LINE))]
    #[schemars(description = "Only logins with this text in their name or sites")]
    pub query: Option<String>,
    #[schemars(range(max = u32::MAX), description = "From nextOffset")]
    pub offset: Option<usize>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct VaultRequest {
    #[schemars(length(max = MAX_URL), description = "The sign-in page")]
    pub url: String,
    #[schemars(length(max = MAX_TASK), description = TASK)]
    pub task: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VaultStatus {
    #[schemars(length(max = MAX_ID))]
    pub request_id: String,
    #[schemars(range(max = MAX_WAIT_SECONDS), description = "Default: 45")]
    pub wait_seconds: Option<u64>,
}

/// The body of a request for a vault token.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TokenRequest {
    #[schemars(length(max = MAX_ID))]
    pub credential_id: String,
    #[schemars(length(max = MAX_URL))]
    pub url: String,
}

/// The body of a vault token's exchange.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TokenExchange {
    #[schemars(length(max = MAX_TOKEN))]
    pub vault_token: Secret,
}
