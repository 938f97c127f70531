//! The owner's view of where a login's secrets may be sent.

use extension_core::error::Result;
use extension_core::uri::Site;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::Batch;
use store::audit::Entry;

use super::Owner;
use super::authority::Authority;
use super::command::{Affected, Command, named};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PinList {
    pub pins: Vec<PinView>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PinView {
    pub site: Site,
    /// "password", "code" or "password and code".
    pub secret: String,
    pub goes_to: String,
    /// What else the request must have.
    pub values: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListPins {
    pub login: String,
}

impl Command for ListPins {
    type Reply = PinList;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<PinList> {
        let login = named(&owner.vault.logins, &self.login, |login| &login.name)?;
        let mut pins = Vec::new();
        for record in owner.gate.pins.find(&login.id) {
            pins.extend(record.requests.iter().map(|pin| {
                PinView {
                    site: record.site.clone(),
                    secret: match (&pin.password_field, pin.code_fields.is_empty()) {
                        (None, _) => "code",
                        (Some(_), true) => "password",
                        (Some(_), false) => "password and code",
                    }
                    .to_owned(),
                    goes_to: pin.to_string(),
                    values: pin.steady_values(),
                }
            }));
        }
        Ok(PinList { pins })
    }
}

/// Forgets a login's pins. The next sign-in learns them again.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ForgetPins {
    pub login: String,
}

impl Command for ForgetPins {
    type Reply = Affected;

    fn authority(&self, _: &Owner) -> Authority {
        // The next sign-in could then be on any form of the site.
        Authority::Passkey
    }

    async fn run(self, owner: &Owner) -> Result<Affected> {
        let _changing = owner.storage.changing.lock().await?;
        let login = named(&owner.vault.logins, &self.login, |login| &login.name)?;
        let mut batch = Batch::default();
        batch.remove_where(&owner.gate.pins, |pins| {
            pins.login_id.as_ref() == Some(&login.id)
        });
        owner
            .storage
            .change(
                Entry::change("Forgot the pins").for_login(&login.name),
                batch,
            )
            .await?;
        Ok(Affected {
            id: login.id.clone(),
        })
    }
}
