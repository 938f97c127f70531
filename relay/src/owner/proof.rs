//! Checking and enrolling the owner's proofs.

use std::sync::Arc;

use extension_core::error::Result;
use extension_core::secret::Secret;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use store::Batch;
use store::audit::Entry;
use store::now;
use store::to_completion;
use vault::access::{Checked, Means};

use super::Authority;
use super::Owner;

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Proof {
    Passkey {
        ceremony: Secret,
        #[schemars(with = "serde_json::Value")]
        credential: Value,
    },
    Code {
        code: Secret,
    },
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum EnrolmentStep {
    BeginPasskey,
    BeginApp,
    Finish {
        #[schemars(with = "serde_json::Value")]
        answer: Value,
    },
}

impl Owner {
    /// Whether a passkey, and whether an app, is enrolled.
    pub fn enrolled(&self) -> (bool, bool) {
        (
            !self.proofs.passkeys().is_empty(),
            self.proofs.app().is_some(),
        )
    }

    pub fn passkey_challenge(&self) -> Result<Value> {
        self.proofs.challenge()
    }

    /// Spends the proof. It is on disk as spent before it counts, so a restart does not revive it.
    pub async fn check_proof(self: &Arc<Self>, proof: Proof) -> Result<Authority> {
        let (relay, turn) = (self.clone(), self.proving.clone().lock_owned().await);
        to_completion(async move {
            let _turn = turn;
            relay.spend_proof(proof).await
        })
        .await
    }

    async fn spend_proof(&self, proof: Proof) -> Result<Authority> {
        self.storage.records.require_trusted()?;
        let _changing = self.storage.changing.lock().await?;
        let (Checked { record, verdict }, authority) = match proof {
            Proof::Code { code } => (self.proofs.check_code(&code, now())?, Authority::Code),
            Proof::Passkey {
                ceremony,
                credential,
            } => {
                let record = self.proofs.check_passkey(&ceremony, credential).await?;
                (
                    Checked {
                        record,
                        verdict: Ok(()),
                    },
                    Authority::Passkey,
                )
            }
        };
        let mut batch = Batch::default();
        batch.put(&self.proofs.enrolled, record);
        self.storage.records.commit(batch).await?;
        if verdict.is_err() {
            self.storage
                .audit
                .alert("A wrong or used authenticator code was tried")
                .await?;
        }
        verdict.map(|()| authority)
    }

    pub async fn enrol(&self, invitation: &Secret, step: EnrolmentStep) -> Result<Value> {
        match step {
            EnrolmentStep::BeginPasskey => self.proofs.begin_passkey(invitation).await,
            EnrolmentStep::BeginApp => self.proofs.begin_app(invitation).await,
            EnrolmentStep::Finish { answer } => {
                let _changing = self.storage.changing.lock().await?;
                let enrolled = self.proofs.finish(invitation, answer, now()).await?;
                let mut batch = Batch::default();
                if let (Means::App { .. }, Some(old)) = (&enrolled.means, self.proofs.app()) {
                    batch.remove(&self.proofs.enrolled, &old.id);
                }
                let (id, entry) = (
                    enrolled.id.clone(),
                    Entry::change(format!("Enrolled a new {}", enrolled.kind())),
                );
                batch.put(&self.proofs.enrolled, enrolled);
                self.storage.change(entry, batch).await?;
                Ok(json!({ "id": id }))
            }
        }
    }

    /// The link that enrols a proof. Asking for it also turns locked codes on again.
    pub(super) async fn invite(&self) -> Result<Value> {
        let _changing = self.storage.changing.lock().await?;
        let mut batch = Batch::default();
        if let Some(app) = self.proofs.app() {
            batch.put(&self.proofs.enrolled, app.forgiven());
        }
        self.storage
            .change(
                Entry::change("Made a link that enrols a passkey or an app"),
                batch,
            )
            .await?;
        // In the fragment, which is never sent to a server or a proxy.
        let link = format!(
            "{}#{}",
            self.console.page("enrol"),
            self.proofs.invite().await?.expose()
        );
        Ok(json!({ "url": self.console.page(""), "enrolUrl": link }))
    }

    pub(super) async fn remove_proof(&self, id: &str) -> Result<Value> {
        let _changing = self.storage.changing.lock().await?;
        let enrolled = super::named(&self.proofs.enrolled, id, |enrolled| enrolled.kind())?;
        let mut batch = Batch::default();
        batch.remove(&self.proofs.enrolled, &enrolled.id);
        self.storage
            .change(
                Entry::change(format!("Removed the {} {}", enrolled.kind(), enrolled.id)),
                batch,
            )
            .await?;
        Ok(json!({ "id": enrolled.id }))
    }
}
