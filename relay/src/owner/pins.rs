//! The owner's view of where a login's secrets may be sent.

use extension_core::error::Result;
use extension_core::uri::Site;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use store::Batch;
use store::audit::Entry;

use super::named;
use crate::owner::Owner;

#[derive(Serialize, JsonSchema)]
pub struct PinList {
    pins: Vec<PinView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PinView {
    site: Site,
    /// "password", "code" or "password and code".
    secret: &'static str,
    goes_to: String,
    /// What else the request must have.
    values: Vec<String>,
}

impl Owner {
    pub(super) fn owner_pins(&self, which: &str) -> Result<PinList> {
        let login = named(&self.vault.logins, which, |login| &login.name)?;
        let mut pins = Vec::new();
        for record in self.gate.pins.find(&login.id) {
            pins.extend(record.requests.iter().map(|pin| PinView {
                site: record.site.clone(),
                secret: match (&pin.password_field, pin.code_fields.is_empty()) {
                    (None, _) => "code",
                    (Some(_), true) => "password",
                    (Some(_), false) => "password and code",
                },
                goes_to: pin.to_string(),
                values: pin.steady_values(),
            }));
        }
        Ok(PinList { pins })
    }

    pub(super) async fn forget_pins(&self, which: &str) -> Result<Value> {
        let _changing = self.storage.changing.lock().await?;
        let login = named(&self.vault.logins, which, |login| &login.name)?;
        let mut batch = Batch::default();
        batch.remove_where(&self.gate.pins, |pins| {
            pins.login_id.as_ref() == Some(&login.id)
        });
        self.storage
            .change(
                Entry::change("Forgot the pins").for_login(&login.name),
                batch,
            )
            .await?;
        Ok(json!({ "id": login.id }))
    }
}
