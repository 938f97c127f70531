//! The card tools' arguments on the bridge.

use serde::{Deserialize, Serialize};

use super::{CardValues, Processor};
use crate::secret::Secret;
use crate::tools::TabChoice;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoreCardData {
    #[serde(flatten)]
    pub card: CardValues,
    pub card_token: Secret,
    /// The top document of the only checkout that may receive it.
    pub document_id: String,
    /// The only origin that may receive its number.
    pub receiver: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckoutCall {
    #[serde(flatten)]
    pub tab: TabChoice,
    pub processors: Vec<Processor>,
    #[serde(default)]
    pub card_token: Secret,
}
