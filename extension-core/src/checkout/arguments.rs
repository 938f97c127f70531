//! The card tools' arguments on the bridge.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CardValues, Processor};
use crate::secret::Secret;
use crate::tools::limits::{MAX_ID, MAX_TOKEN, MAX_URL};
use crate::tools::{Price, TabChoice};

const MAX_PROCESSORS: usize = 200;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoreCardData {
    #[serde(flatten)]
    pub card: CardValues,
    #[schemars(length(max = MAX_TOKEN))]
    pub card_token: Secret,
    /// The top document of the only checkout that may receive it.
    #[schemars(length(max = MAX_ID))]
    pub document_id: String,
    /// The only origin that may receive its number.
    #[schemars(length(max = MAX_URL))]
    pub receiver: String,
}

/// The arguments of `detect_checkout`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckoutCall {
    #[serde(flatten)]
    pub tab: TabChoice,
    #[schemars(length(max = MAX_PROCESSORS))]
    pub processors: Vec<Processor>,
}

/// The arguments of `fill_card` and `pay_checkout`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CardFillCall {
    #[serde(flatten)]
    pub tab: TabChoice,
    #[serde(flatten)]
    pub price: Price,
    #[schemars(length(max = MAX_TOKEN))]
    pub card_token: Secret,
    #[schemars(length(max = MAX_PROCESSORS))]
    pub processors: Vec<Processor>,
}
