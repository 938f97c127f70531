//! The tab choice and the login tools' arguments, as types.

use serde::{Deserialize, Serialize};

use crate::secret::Secret;
use crate::uri::UriText;

/// Which tab is meant. With nothing set, the active one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TabChoice {
    pub tab_id: Option<u32>,
    pub url: Option<String>,
    pub browser_id: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FillLogin {
    #[serde(flatten)]
    pub tab: TabChoice,
    pub credential_id: Option<String>,
    pub vault_token: Option<Secret>,
    pub task: Option<Secret>,
    pub task_id: Option<String>,
    pub submit: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoreVaultCredential {
    pub vault_token: Secret,
    pub login: LoginValues,
    pub uris: Vec<UriText>,
    /// The only document that may receive the login.
    pub document_id: Option<String>,
}

/// What one step of a sign-in may write. An absent value leaves its field alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LoginValues {
    pub username: Option<Secret>,
    pub password: Option<Secret>,
    pub code: Option<Secret>,
}
