//! What each tool and token route answers. The reference and the OpenAPI document come from these
//! types, and `tests/openapi.test.mjs` holds real replies against that document.

use schemars::JsonSchema;
use serde::Serialize;

use super::Price;
use crate::approval::GrantScope;
use crate::checkout::PaymentOutcome;
use crate::error::Error;
use crate::field::Role;
use crate::outcome::Outcome;
use crate::page::Step;
use crate::plan::Failure;
use crate::redact::{ListedForm, Listing};
use crate::secret::Secret;
use crate::uri::Site;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DetectLoginReply {
    pub tab_id: u32,
    pub url: String,
    pub site: Site,
    pub step: Option<Step>,
    pub challenge: bool,
    pub logins: Vec<ListedLogin>,
    pub forms: Vec<ListedForm>,
    pub untrusted: &'static str,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FillLoginReply {
    pub outcome: Outcome,
    pub filled_fields: Vec<Role>,
    pub failed_fields: Vec<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    /// Where the owner can correct a login that is now paused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit_url: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoreLoginReply {
    pub stored: bool,
    pub expires_in_seconds: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DetectCheckoutReply {
    pub tab_id: u32,
    pub url: String,
    pub merchant: Site,
    pub processor: Option<String>,
    pub total: Option<ListedTotal>,
    /// Why no card can be filled in this page.
    pub obstacle: Option<Error>,
    pub cards: Vec<ListedCard>,
    pub forms: Vec<ListedForm>,
    pub untrusted: &'static str,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedTotal {
    /// This is absent if the page's text could not be read as an amount in one currency.
    #[serde(flatten)]
    pub price: Option<Price>,
    pub shown: String,
}

/// The reply to `fill_card` and `pay_checkout`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PaymentReply {
    pub outcome: PaymentOutcome,
    pub filled_fields: Vec<Role>,
    pub failed_fields: Vec<Failure>,
    pub next: String,
    /// The outcome is an earlier call's, and nothing was paid again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeated: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoreCardReply {
    pub card_token: Secret,
    pub brand: String,
    pub last_four: String,
    pub expires_in_seconds: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AddressFieldsReply {
    #[serde(flatten)]
    pub listing: Listing,
    pub addresses: Vec<ListedAddress>,
}

/// The reply to `fill_address` and `fill_verified_address`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FillAddressReply {
    pub outcome: AddressOutcome,
    pub filled_fields: Vec<Role>,
    pub failed_fields: Vec<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AddressOutcome {
    Filled,
    Failed,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VaultListReply {
    pub logins: Vec<ListedLogin>,
    pub total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cards: Vec<ListedCard>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<ListedAddress>,
}

/// The reply to `request_confirmation`, `vault_request` and `vault_status`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestReply {
    /// This is absent if the owner did not have to be asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    pub status: RequestStatus,
    pub next: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<GrantScope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_id: Option<String>,
}

impl RequestReply {
    pub fn new(status: RequestStatus, next: &'static str) -> Self {
        Self {
            request_id: None,
            status,
            next,
            approval_url: None,
            scope: None,
            task_id: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RequestStatus {
    Pending,
    Approved,
    Denied,
    Expired,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TokenReply {
    pub vault_token: Secret,
    pub expires_in_seconds: u64,
}

/// The reply to a vault token's exchange. No other reply to a key holds a password.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TokenExchangeReply {
    pub username: Option<String>,
    pub password: Option<Secret>,
}

/// Enough to pick a saved login by.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Login")]
pub struct ListedLogin {
    pub credential_id: String,
    pub reference: String,
    pub name: String,
    pub sites: Vec<Site>,
    pub hint: Option<String>,
}

/// Enough to pick a saved card by.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Card")]
pub struct ListedCard {
    pub card_id: String,
    pub label: String,
    pub brand: String,
    pub last_four: String,
}

/// Enough to pick a saved address by.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Address")]
pub struct ListedAddress {
    pub address_id: String,
    pub name: String,
    pub verified: bool,
}
