//! The command line's way in.
//!
//! The passphrase never crosses the socket. The command stretches it, and seals its request under the
//! resulting key together with a fresh challenge; the reply comes back sealed too. Another program
//! that has taken the relay's port therefore reads neither the passphrase nor a password being saved.

mod upkeep;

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

pub use self::upkeep::Upkeep;
pub(super) use self::upkeep::back_up;
use super::reply::{Arguments, Reply, large_body};
use super::voucher::Voucher;
use crate::owner::{Authority, OwnerRequest};
use crate::server::Workspaces;
use store::crypto::{PassphraseKeys, Stretching, decode, encode, open_json, seal_json};
use store::now;
use store::to_completion;
use store::{Stash, Workspace, wrong_passphrase};
use vault::throttle::Throttle;

/// A header with an envelope of its own. Only after that is a body past the usual limit read.
pub const ADMISSION: &str = "blindfill-admission";

const WRONG_GUESSES: usize = 10;
const PER: Millis = 60_000;

pub struct OwnerDoor {
    passphrase: Mutex<Passphrase>,
    /// Held from a rotation's start until the door has its new key.
    rotating: tokio::sync::Mutex<()>,
    /// Challenges are sealed timestamps, so handing one out costs no memory.
    challenge_key: Key,
    answered: Stash<()>,
    guesses: Mutex<Throttle>,
    premises: Premises,
}

/// What the door needs from the process around it.
pub struct Premises {
    /// A private folder on the database's disk.
    pub scratch: PathBuf,
    pub voucher: Voucher,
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
    sealed: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stamp: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Request,
    Reply,
}

type Shared = State<(Arc<Workspaces>, Arc<OwnerDoor>)>;

pub(super) async fn challenge(State((_, door)): Shared) -> Json<Challenge> {
    Json(Challenge {
        stretching: door.passphrase.lock().stretching.clone(),
        challenge: encode(&seal_json(&door.challenge_key, &[], &now())),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        now: now(),
    })
}

pub(super) async fn serve(
    State((workspaces, door)): Shared,
    request: Request,
) -> Reply<Json<Envelope>> {
    let body = match request.headers().get(ADMISSION) {
        Some(admission) => {
            let admission = serde_json::from_slice(admission.as_bytes());
            door.admit(&admission.map_err(|_| not_understood())?)
                .await?;
            large_body(request).await?
        }
        None => Arguments::from_request(request, &()).await?,
    };
    let envelope: Envelope = typed(body.0)?;
    let (asked, key) = door.admit(&envelope).await?;
    let result = match asked {
        Asked::Request(request) => {
            workspaces
                .main
                .owner
                .administer(Authority::Passphrase, *request)
                .await
        }
        Asked::Upkeep(asked) => {
            to_completion(upkeep::serve(workspaces, door, asked, key.clone())).await
        }
    };
    Ok(Json(Envelope::seal(
        &key,
        Direction::Reply,
        envelope.challenge,
        &result,
    )))
}

impl OwnerDoor {
    pub fn new(keys: &PassphraseKeys, main: &Workspace, premises: Premises) -> Self {
        // Where it is in memory, a restart forgets what was answered, and so must end the challenges.
        let challenge_key = match main.database.is_shared() {
            true => main.derive_key("owner challenges"),
            false => Key::random(),
        };
        Self {
            passphrase: Mutex::new(keys.into()),
            rotating: tokio::sync::Mutex::default(),
            challenge_key,
            answered: Stash::new(main, "answered challenges", 2 * LIFETIME, 100_000),
            guesses: Mutex::new(Throttle::new(WRONG_GUESSES, PER)),
            premises,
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
            .and_then(|sealed| open_json(&self.challenge_key, &[], &sealed));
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

    /// Past the limit, a caller without the voucher cannot tell a right guess from a wrong one.
    fn open(&self, envelope: &Envelope, key: &Key, now: Millis) -> Result<Box<RawValue>> {
        let stamp = envelope.stamp.as_deref().unwrap_or_default();
        let is_vouched = self.premises.voucher.stamped(&envelope.sealed, stamp);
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
    pub fn seal(
        key: &Key,
        direction: Direction,
        challenge: String,
        message: &impl Serialize,
    ) -> Self {
        let sealed = encode(&seal_json(
            &direction.key(key),
            challenge.as_bytes(),
            message,
        ));
        Self {
            challenge,
            sealed,
            stamp: None,
        }
    }

    #[must_use]
    pub fn vouched_by(self, voucher: Option<&Voucher>) -> Self {
        Self {
            stamp: voucher.map(|voucher| voucher.stamp(&self.sealed)),
            ..self
        }
    }

    pub fn open<T: DeserializeOwned>(&self, key: &Key, direction: Direction) -> Option<T> {
        open_json(
            &direction.key(key),
            self.challenge.as_bytes(),
            &decode(&self.sealed)?,
        )
    }

    pub fn size(&self) -> usize {
        self.sealed.len()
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
