//! The command line's way in.
//!
//! The passphrase never crosses the socket. The command stretches it, and encrypts its request under the
//! resulting key together with a fresh challenge; the reply comes back encrypted too. Another program
//! that has taken the relay's port therefore reads neither the passphrase nor a password being saved.

pub mod upkeep;

use std::path::PathBuf;
use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequest, Request, State};
use extension_core::Millis;
use extension_core::error::{Code, Error, Result};
use extension_core::key::Key;
use extension_core::secret::Secret;
use extension_core::tokens::LIFETIME;
use extension_core::tools::typed;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub(super) use self::upkeep::back_up;
use self::upkeep::{Context, Upkeep};
use super::folder_key::FolderKey;
use super::reply::{Arguments, Reply, large_body};
use crate::owner::{Authority, Command, OwnerRequest};
use crate::server::Workspaces;
use store::crypto::{PassphraseKeys, Stretching, decode, encode, encrypt_json, open_json};
use store::now;
use store::to_completion;
use store::{ExpiringMap, Workspace, wrong_passphrase};
use vault::throttle::Throttle;

/// A header with an envelope of its own. Only after that is a body past the usual limit read.
pub const ADMISSION: &str = "blindfill-admission";

const WRONG_GUESSES: usize = 10;
const PER: Millis = 60_000;

pub struct OwnerEndpoint {
    passphrase: Mutex<Passphrase>,
    /// Held from a rotation's start until the endpoint has its new key.
    rotating: tokio::sync::Mutex<()>,
    /// Challenges are encrypted timestamps, so handing one out costs no memory.
    challenge_key: Key,
    answered: ExpiringMap<()>,
    guesses: Mutex<Throttle>,
    resources: LocalResources,
}

/// What the endpoint needs from the process around it.
pub struct LocalResources {
    /// A private folder on the database's disk.
    pub scratch: PathBuf,
    pub folder_key: FolderKey,
}

/// As much of the passphrase as a running relay keeps. It cannot unwrap the vault.
struct Passphrase {
    stretching: Stretching,
    owner_key: Key,
}

enum Asked {
    Request(Box<OwnerRequest>),
    Upkeep(Upkeep),
}

#[derive(Serialize, Deserialize)]
pub struct Challenge {
    pub stretching: Stretching,
    pub challenge: String,
    pub version: String,
    pub now: Millis,
}

#[derive(Serialize, Deserialize)]
pub struct Envelope {
    challenge: String,
    #[serde(rename = "sealed")]
    encrypted: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stamp: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Request,
    Reply,
}

type Shared = State<(Arc<Workspaces>, Arc<OwnerEndpoint>)>;

pub(super) async fn challenge(State((_, endpoint)): Shared) -> Json<Challenge> {
    Json(Challenge {
        stretching: endpoint.passphrase.lock().stretching.clone(),
        challenge: encode(&encrypt_json(&endpoint.challenge_key, &[], &now())),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        now: now(),
    })
}

pub(super) async fn serve(
    State((workspaces, endpoint)): Shared,
    request: Request,
) -> Reply<Json<Envelope>> {
    let body = match request.headers().get(ADMISSION) {
        Some(admission) => {
            let admission = serde_json::from_slice(admission.as_bytes());
            endpoint
                .admit(&admission.map_err(|_| not_understood())?)
                .await?;
            large_body(request).await?
        }
        None => Arguments::from_request(request, &()).await?,
    };
    let envelope: Envelope = typed(body.0)?;
    let (asked, key) = endpoint.admit(&envelope).await?;
    let result = match asked {
        Asked::Request(request) => {
            workspaces
                .main
                .owner
                .administer(Authority::Passphrase, *request)
                .await
        }
        Asked::Upkeep(asked) => {
            let context = Context {
                workspaces,
                endpoint,
                key: key.clone(),
            };
            to_completion(async move { asked.run(&context).await }).await
        }
    };
    Ok(Json(Envelope::encrypt(
        &key,
        Direction::Reply,
        envelope.challenge,
        &result,
    )))
}

impl OwnerEndpoint {
    pub fn new(keys: &PassphraseKeys, main: &Workspace, resources: LocalResources) -> Self {
        // Where it is in memory, a restart forgets what was answered, and so must end the challenges.
        let challenge_key = match main.database.is_shared() {
            true => main.derive_key("owner challenges"),
            false => Key::random(),
        };
        Self {
            passphrase: Mutex::new(keys.into()),
            rotating: tokio::sync::Mutex::default(),
            challenge_key,
            answered: ExpiringMap::new(main, "answered challenges", 2 * LIFETIME, 100_000),
            guesses: Mutex::new(Throttle::new(WRONG_GUESSES, PER)),
            resources,
        }
    }

    /// Also returns the key that it came under, for the reply.
    async fn admit(&self, envelope: &Envelope) -> Result<(Asked, Key)> {
        let now = now();
        let key = self.passphrase.lock().owner_key.clone();
        let request = self.open(envelope, &key, now)?;

        let expired = || {
            Code::Unauthorized
                .because("The request is too old or was sent before. Run the command again.")
        };
        let issued: Option<Millis> = decode(&envelope.challenge)
            .and_then(|encrypted| open_json(&self.challenge_key, &[], &encrypted));
        issued
            .filter(|issued| (now - issued).abs() < LIFETIME)
            .ok_or_else(expired)?;
        let stored = self
            .answered
            .put("", &Secret::from(envelope.challenge.as_str()), ())
            .await;
        stored.map_err(|error| {
            if error.code == Code::Conflict {
                expired()
            } else {
                error
            }
        })?;
        let asked = serde_json::from_str(request.get()).map(Asked::Request);
        let asked = asked.or_else(|_| serde_json::from_str(request.get()).map(Asked::Upkeep));
        Ok((asked.map_err(|_| not_understood())?, key))
    }

    /// Past the limit, a caller without the folder key cannot tell a right guess from a wrong one.
    fn open(&self, envelope: &Envelope, key: &Key, now: Millis) -> Result<Box<RawValue>> {
        let stamp = envelope.stamp.as_deref().unwrap_or_default();
        let is_vouched = self
            .resources
            .folder_key
            .stamped(&envelope.encrypted, stamp);
        let mut guesses = self.guesses.lock();
        let within_limit = guesses
            .check(now, "wrong passphrases")
            .map_err(|mut refusal| {
                refusal.message +=
                    " The right one always works from the relay's own user and data folder.";
                refusal
            });
        if !is_vouched {
            within_limit.clone()?;
        }
        if let Some(request) = envelope.open(key, Direction::Request) {
            return Ok(request);
        }
        within_limit?;
        guesses.count(now);
        Err(wrong_passphrase())
    }
}

impl From<&PassphraseKeys> for Passphrase {
    fn from(keys: &PassphraseKeys) -> Self {
        Self {
            stretching: keys.stretching.clone(),
            owner_key: keys.owner(),
        }
    }
}

impl Envelope {
    pub fn encrypt(
        key: &Key,
        direction: Direction,
        challenge: String,
        message: &impl Serialize,
    ) -> Self {
        let encrypted = encode(&encrypt_json(
            &direction.key(key),
            challenge.as_bytes(),
            message,
        ));
        Self {
            challenge,
            encrypted,
            stamp: None,
        }
    }

    #[must_use]
    pub fn vouched_by(self, folder_key: Option<&FolderKey>) -> Self {
        Self {
            stamp: folder_key.map(|folder_key| folder_key.stamp(&self.encrypted)),
            ..self
        }
    }

    pub fn open<T: DeserializeOwned>(&self, key: &Key, direction: Direction) -> Option<T> {
        open_json(
            &direction.key(key),
            self.challenge.as_bytes(),
            &decode(&self.encrypted)?,
        )
    }

    pub fn size(&self) -> usize {
        self.encrypted.len()
    }

    pub fn challenge(&self) -> &str {
        &self.challenge
    }
}

impl Direction {
    fn key(self, owner_key: &Key) -> Key {
        match self {
            Self::Request => owner_key.derive("request", &[]),
            Self::Reply => owner_key.derive("reply", &[]),
        }
    }
}

fn not_understood() -> Error {
    Code::Unsupported
        .because("The relay does not understand this command. Restart it with this version.")
}
