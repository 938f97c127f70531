//! How the owner proves, in a browser, that it is them: a passkey, or a code from an authenticator app.

use extension_core::Millis;
use extension_core::error::{Code, Error, Result};
use extension_core::secret::Secret;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::crypto::{make_id, make_token};
use store::{ExpiringMap, Record, Records, Table, Workspace};
use url::Url;
use webauthn_rs::prelude::{Passkey, PasskeyRegistration, Uuid, Webauthn, WebauthnBuilder};

use super::ceremonies::Ceremonies;
use crate::throttle::Throttle;
use crate::totp::{Seed, StoredSeed};

const MINUTE: Millis = 60_000;
const OWNER: &str = "owner";
const WRONG_CODES_A_MINUTE: usize = 5;
/// An agent can keep guessing for weeks, so a rate alone is not enough.
const WRONG_CODES_IN_A_ROW: u32 = 10;

/// The checks only. They return the record as it must be stored before the proof counts.
pub struct Proofs {
    pub enrolled: Table<Enrolled>,
    webauthn: Webauthn,
    ceremonies: Ceremonies,
    invitations: ExpiringMap<()>,
    /// By invitation.
    enrolling: ExpiringMap<Enrolling>,
    guesses: Mutex<Throttle>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Enrolled {
    pub id: String,
    pub created: Millis,
    pub means: Means,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Means {
    Passkey(Box<Passkey>),
    App {
        seed: StoredSeed,
        last_step: u64,
        wrong_in_a_row: u32,
    },
}

#[derive(Clone, Serialize, Deserialize)]
enum Enrolling {
    Passkey(PasskeyRegistration),
    App(StoredSeed),
}

/// A checked code. Either way, the record has changed.
pub struct Checked {
    pub record: Enrolled,
    pub verdict: Result<()>,
}

impl Record for Enrolled {
    const KIND: &'static str = "proof";

    fn id(&self) -> &str {
        &self.id
    }
}

impl Proofs {
    pub fn load(workspace: &Workspace, records: &Records, console: &Url) -> Result<Self> {
        let builder = WebauthnBuilder::new(console.host_str().unwrap_or_default(), console);
        let webauthn = builder
            .and_then(|builder| builder.rp_name("Blindfill").build())
            .map_err(|_| {
                Code::InvalidArguments.because(
                    "Passkeys cannot work at the console's address. Give --public-url a host name.",
                )
            })?;
        Ok(Self {
            enrolled: records.table()?,
            webauthn,
            ceremonies: Ceremonies::new(workspace),
            invitations: ExpiringMap::new(workspace, "invitations", 10 * MINUTE, 64),
            enrolling: ExpiringMap::new(workspace, "enrolling", 10 * MINUTE, 128),
            guesses: Mutex::new(Throttle::new(WRONG_CODES_A_MINUTE, MINUTE)),
        })
    }

    pub fn passkeys(&self) -> Vec<Passkey> {
        let passkey = |enrolled: &Enrolled| match &enrolled.means {
            Means::Passkey(passkey) => Some(Passkey::clone(passkey)),
            Means::App { .. } => None,
        };
        self.enrolled
            .all()
            .iter()
            .filter_map(|enrolled| passkey(enrolled))
            .collect()
    }

    pub fn app(&self) -> Option<Enrolled> {
        let is_app =
            |enrolled: &&std::sync::Arc<Enrolled>| matches!(enrolled.means, Means::App { .. });
        self.enrolled
            .all()
            .iter()
            .find(is_app)
            .map(|enrolled| Enrolled::clone(enrolled))
    }

    /// The options for `navigator.credentials.get`, and the ceremony to send back with its answer.
    pub fn challenge(&self) -> Result<Value> {
        let passkeys = self.passkeys();
        if passkeys.is_empty() {
            return Err(not_enrolled("passkey"));
        }
        let (options, state) = self
            .webauthn
            .start_passkey_authentication(&passkeys)
            .map_err(refused_passkey)?;
        let ceremony = self.ceremonies.begin(&state);
        Ok(json!({ "ceremony": ceremony, "options": options.public_key }))
    }

    pub async fn check_passkey(&self, ceremony: &Secret, credential: Value) -> Result<Enrolled> {
        let state = self
            .ceremonies
            .open(ceremony)
            .ok_or_else(|| refused_passkey(()))?;
        let credential = serde_json::from_value(credential).map_err(refused_passkey)?;
        let result = self
            .webauthn
            .finish_passkey_authentication(&credential, &state)
            .map_err(refused_passkey)?;
        if !self.ceremonies.spend(ceremony).await? {
            return Err(refused_passkey(()));
        }
        // Looked up again, because it may have been removed since the challenge.
        let updated = self.enrolled.all().into_iter().find_map(|enrolled| {
            let mut enrolled = Enrolled::clone(&enrolled);
            let Means::Passkey(passkey) = &mut enrolled.means else {
                return None;
            };
            passkey.update_credential(&result).map(|_| enrolled)
        });
        updated.ok_or_else(|| refused_passkey(()))
    }

    pub fn check_code(&self, code: &Secret, now: Millis) -> Result<Checked> {
        let mut record = self
            .app()
            .ok_or_else(|| not_enrolled("authenticator app"))?;
        let Means::App {
            seed,
            last_step,
            wrong_in_a_row,
        } = &mut record.means
        else {
            return Err(not_enrolled("authenticator app"));
        };
        if *wrong_in_a_row >= WRONG_CODES_IN_A_ROW {
            return Err(Code::RateLimited.because(
                "Too many wrong codes were tried, so codes are turned off. Run `blindfill console` to turn them on again.",
            ));
        }
        let mut guesses = self.guesses.lock();
        guesses.check(now, "wrong codes")?;
        let verdict =
            match seed.open().step_of(code, now)? {
                Some(step) if step > *last_step => {
                    (*last_step, *wrong_in_a_row) = (step, 0);
                    Ok(())
                }
                Some(_) => Err(Code::Unauthorized
                    .because("That code has been used. Wait for the app's next one.")),
                None => {
                    guesses.count(now);
                    *wrong_in_a_row += 1;
                    Err(wrong_code())
                }
            };
        Ok(Checked { record, verdict })
    }

    /// A token that enrols one passkey or one app, within ten minutes.
    pub async fn invite(&self) -> Result<Secret> {
        let invitation = make_token("");
        self.invitations.put(OWNER, &invitation, ()).await?;
        Ok(invitation)
    }

    /// The options for `navigator.credentials.create`.
    pub async fn begin_passkey(&self, invitation: &Secret) -> Result<Value> {
        self.require_invited(invitation).await?;
        let known = self
            .passkeys()
            .iter()
            .map(|passkey| passkey.cred_id().clone())
            .collect();
        let begun = self.webauthn.start_passkey_registration(
            Uuid::new_v4(),
            "owner",
            "Blindfill owner",
            Some(known),
        );
        let (options, state) = begun.map_err(refused_passkey)?;
        self.enrolling
            .replace(OWNER, invitation, Enrolling::Passkey(state))
            .await?;
        Ok(json!({ "options": options.public_key }))
    }

    pub async fn begin_app(&self, invitation: &Secret) -> Result<Value> {
        self.require_invited(invitation).await?;
        let seed = Seed::random()?;
        self.enrolling
            .replace(
                OWNER,
                invitation,
                Enrolling::App(StoredSeed::of(seed.clone())),
            )
            .await?;
        seed.for_enrolment()
    }

    /// `answer` is the new credential, or the app's first code. Only success spends the invitation.
    pub async fn finish(
        &self,
        invitation: &Secret,
        answer: Value,
        now: Millis,
    ) -> Result<Enrolled> {
        self.require_invited(invitation).await?;
        let means = match self.enrolling.peek(OWNER, invitation).await? {
            Some(Enrolling::Passkey(state)) => {
                let credential = serde_json::from_value(answer).map_err(refused_passkey)?;
                let passkey = self
                    .webauthn
                    .finish_passkey_registration(&credential, &state);
                Means::Passkey(Box::new(passkey.map_err(refused_passkey)?))
            }
            Some(Enrolling::App(seed)) => {
                let step = seed
                    .open()
                    .step_of(&answer.as_str().unwrap_or_default().into(), now)?;
                Means::App {
                    seed,
                    last_step: step.ok_or_else(wrong_code)?,
                    wrong_in_a_row: 0,
                }
            }
            None => {
                return Err(Code::Conflict
                    .because("Nothing is being enrolled. Choose a passkey or an app first."));
            }
        };
        self.invitations
            .take(OWNER, invitation)
            .await?
            .ok_or_else(spent_invitation)?;
        self.enrolling.take(OWNER, invitation).await?;
        Ok(Enrolled {
            id: make_id("proof"),
            created: now,
            means,
        })
    }

    pub fn sweep(&self) {
        self.enrolling.sweep();
    }

    async fn require_invited(&self, invitation: &Secret) -> Result<()> {
        self.invitations
            .peek(OWNER, invitation)
            .await?
            .ok_or_else(spent_invitation)
    }
}

impl Enrolled {
    pub fn kind(&self) -> &'static str {
        match self.means {
            Means::Passkey(_) => "passkey",
            Means::App { .. } => "authenticator app",
        }
    }

    /// The same, with its count of wrong codes back at zero.
    pub fn forgiven(mut self) -> Self {
        if let Means::App { wrong_in_a_row, .. } = &mut self.means {
            *wrong_in_a_row = 0;
        }
        self
    }
}

fn not_enrolled(what: &str) -> Error {
    Code::Unauthorized.because(format!(
        "No {what} is enrolled. Run `blindfill console` and open its link to add one."
    ))
}

fn wrong_code() -> Error {
    Code::Unauthorized
        .because("That code is wrong. Check the app and this machine's clock, then try again.")
}

fn refused_passkey<E>(_: E) -> Error {
    Code::Unauthorized
        .because("The passkey was not accepted. Try again, with one that is enrolled here.")
}

fn spent_invitation() -> Error {
    Code::Unauthorized.because("This link has been used or is over ten minutes old. Run `blindfill console` for a new one.")
}
