//! Checking and enrolling the owner's proofs.

use std::sync::Arc;

use extension_core::Millis;
use extension_core::error::Result;
use extension_core::secret::Secret;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::Batch;
use store::audit::Entry;
use store::now;
use store::to_completion;
use vault::access::{Checked, Means};

use super::Owner;
use super::authority::Authority;
use super::command::{Affected, Command, named};

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Proof {
    Passkey { ceremony: Secret, credential: Value },
    Code { code: Secret },
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum EnrolmentStep {
    BeginPasskey,
    BeginApp,
    Finish { answer: Value },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListProofs {}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ProofList {
    pub proofs: Vec<ProofView>,
}

impl Command for ListProofs {
    type Reply = ProofList;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Session
    }

    async fn run(self, owner: &Owner) -> Result<ProofList> {
        let enrolled = owner.proofs.enrolled.all().into_iter();
        let proofs = enrolled
            .map(|proof| ProofView {
                id: proof.id.clone(),
                kind: proof.kind().to_owned(),
                created: proof.created,
            })
            .collect();
        Ok(ProofList { proofs })
    }
}

/// Makes the link that enrols a proof. Asking for it also turns locked codes on again.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Invite {}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Invitation {
    /// The console's address.
    pub url: String,
    pub enrol_url: String,
}

impl Command for Invite {
    type Reply = Invitation;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Passkey
    }

    async fn run(self, owner: &Owner) -> Result<Invitation> {
        let _changing = owner.storage.changing.lock().await?;
        let mut batch = Batch::default();
        if let Some(app) = owner.proofs.app() {
            batch.put(&owner.proofs.enrolled, app.forgiven());
        }
        owner
            .storage
            .change(
                Entry::change("Made a link that enrols a passkey or an app"),
                batch,
            )
            .await?;
        // In the fragment, which is never sent to a server or a proxy.
        let link = format!(
            "{}#{}",
            owner.console.page("enrol"),
            owner.proofs.invite().await?.expose()
        );
        Ok(Invitation {
            url: owner.console.page(""),
            enrol_url: link,
        })
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveProof {
    pub proof: String,
}

impl Command for RemoveProof {
    type Reply = Affected;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Passkey
    }

    async fn run(self, owner: &Owner) -> Result<Affected> {
        let _changing = owner.storage.changing.lock().await?;
        let enrolled = named(&owner.proofs.enrolled, &self.proof, |enrolled| {
            enrolled.kind()
        })?;
        let mut batch = Batch::default();
        batch.remove(&owner.proofs.enrolled, &enrolled.id);
        owner
            .storage
            .change(
                Entry::change(format!("Removed the {} {}", enrolled.kind(), enrolled.id)),
                batch,
            )
            .await?;
        Ok(Affected {
            id: enrolled.id.clone(),
        })
    }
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
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ProofView {
    pub id: String,
    pub kind: String,
    pub created: Millis,
}
