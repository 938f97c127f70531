//! Calling a running relay.

use std::io::Read;
use std::time::Duration;

use extension_core::error::{Code, Error, Result};
use extension_core::key::Key;
use extension_core::secret::Secret;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::Agent;
use url::Url;

use super::home::Home;
use super::secrets;
use crate::api::MAX_BODY_BYTES;
use crate::api::owner::upkeep::{BackUp, Context, InWorkspace, Upkeep};
use crate::api::owner::{ADMISSION, Challenge, Direction, Envelope};
use crate::owner::proof::ListProofs;
use crate::owner::{Command, OwnerRequest};

/// Longer than any call: a sign-in of three slow steps, or checking a long audit log.
const CALL_LIMIT: Duration = Duration::from_secs(180);
/// Encrypting or copying a vault with millions of audit records takes minutes.
const OWNER_LIMIT: Duration = Duration::from_secs(30 * 60);
const MAX_REPLY_BYTES: u64 = 256 << 20;
const OWNER_PATH: &str = "v1/owner";

type Sent = Result<ureq::http::Response<ureq::Body>, ureq::Error>;

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    relay: Url,
    key: Secret,
}

/// A client that has stretched the passphrase.
pub struct OwnerClient {
    client: Client,
    home: Home,
    key: Key,
}

#[derive(Deserialize)]
struct Refusal {
    error: Error,
}

impl Client {
    /// `key` may be empty, for routes that take none.
    pub fn new(relay: Url, key: Secret) -> Self {
        Self {
            agent: crate::outbound::agent(CALL_LIMIT),
            relay,
            key,
        }
    }

    pub fn keyless(home: &Home) -> Result<Self> {
        Ok(Self::new(home.addresses()?.relay, Secret::default()))
    }

    pub fn challenge(&self) -> Result<Challenge> {
        self.get(OWNER_PATH)
    }

    pub fn is_locked(&self) -> Result<bool> {
        match self.challenge() {
            Err(Error {
                code: Code::VaultLocked,
                ..
            }) => Ok(true),
            other => other.map(|_| false),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.read(
            self.agent
                .get(self.url(path))
                .header("authorization", self.bearer())
                .call(),
        )
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        let request = self
            .agent
            .post(self.url(path))
            .header("authorization", self.bearer());
        self.read(
            request
                .content_type("application/json")
                .send(json!(body).to_string()),
        )
    }

    fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.relay.as_str().trim_end_matches('/'))
    }

    fn bearer(&self) -> String {
        format!("Bearer {}", self.key.expose())
    }

    fn read<T: DeserializeOwned>(&self, sent: Sent) -> Result<T> {
        let unreachable = |cause: ureq::Error| {
            Code::Unavailable.because(format!(
                "The relay at {} does not answer ({cause}). Start it with `blindfill up`, or set BLINDFILL_URL.",
                self.relay
            ))
        };
        let mut response = sent.map_err(unreachable)?;
        let body = response
            .body_mut()
            .with_config()
            .limit(MAX_REPLY_BYTES)
            .read_to_vec()
            .map_err(unreachable)?;
        if response.status().is_success() {
            return serde_json::from_slice(&body).map_err(|_| self.impostor());
        }
        Err(serde_json::from_slice(&body)
            .map_or_else(|_| self.impostor(), |refusal: Refusal| refusal.error))
    }

    fn impostor(&self) -> Error {
        Code::Unavailable.because(format!(
            "What answers at {} is not your Blindfill relay. Check BLINDFILL_URL.",
            self.relay
        ))
    }
}

impl OwnerClient {
    /// Asks for the passphrase only once the relay is known to be there.
    pub fn connect(home: &Home, passphrase: impl FnOnce() -> Result<Secret>) -> Result<Self> {
        let client = Client::keyless(home)?;
        let key = client
            .challenge()?
            .stretching
            .derive_keys(&passphrase()?)?
            .owner();
        Ok(Self {
            key,
            client,
            home: home.clone(),
        })
    }

    /// For a command that needs the passphrase for more than this.
    pub fn connect_with_passphrase(home: &Home) -> Result<(Self, Secret)> {
        let mut given = Secret::default();
        let owner = Self::connect(home, || {
            secrets::passphrase().inspect(|new| given = new.clone())
        })?;
        Ok((owner, given))
    }

    /// Fails if the passphrase is wrong, so that the owner learns it before typing more.
    pub fn check(&self) -> Result<()> {
        self.ask(ListProofs {}).map(drop)
    }

    /// Runs a command in the workspace that `--workspace` names, or else in the main one.
    pub fn ask<C: Command + Into<OwnerRequest>>(&self, command: C) -> Result<C::Reply> {
        let request: OwnerRequest = command.into();
        match self.home.workspace.clone() {
            Some(workspace) => self.exchange(&Upkeep::from(InWorkspace {
                workspace,
                request: Box::new(request),
            })),
            None => self.exchange(&request),
        }
    }

    /// Runs a command that concerns the vault as a whole.
    pub fn upkeep<C: Command<Context> + Into<Upkeep>>(&self, command: C) -> Result<C::Reply> {
        self.exchange(&command.into())
    }

    fn exchange<T: DeserializeOwned>(&self, request: &impl Serialize) -> Result<T> {
        let sent = self.encrypt(request)?;
        let reply: Envelope = self.client.read(self.send(OWNER_PATH, &sent)?)?;
        let opened = reply
            .open(&self.key, Direction::Reply)
            .filter(|_| reply.challenge() == sent.challenge());
        opened.ok_or_else(|| self.client.impostor())?
    }

    /// The backup's size, and its bytes as they arrive.
    pub fn download_backup(&self) -> Result<(u64, impl Read + use<>)> {
        match self.send("v1/owner/backup", &self.encrypt(&Upkeep::from(BackUp {}))?)? {
            Ok(response) if response.status().is_success() => {
                let body = response.into_body();
                Ok((
                    body.content_length().unwrap_or_default(),
                    body.into_reader(),
                ))
            }
            refused => self
                .client
                .read::<Value>(refused)
                .and(Err(self.client.impostor())),
        }
    }

    fn encrypt(&self, request: &impl Serialize) -> Result<Envelope> {
        let challenge = self.client.challenge()?.challenge;
        let encrypted = Envelope::encrypt(&self.key, Direction::Request, challenge, request);
        Ok(encrypted.vouched_by(self.home.folder_key().as_ref()))
    }

    fn send(&self, path: &str, envelope: &Envelope) -> Result<Sent> {
        let request = self.client.agent.post(self.client.url(path));
        let mut request = request.config().timeout_global(Some(OWNER_LIMIT)).build();
        if envelope.size() > MAX_BODY_BYTES / 2 {
            // A refusal in the middle of an upload would show only as a broken connection.
            self.check()?;
            let admission = self.encrypt(&OwnerRequest::from(ListProofs {}))?;
            request = request.header(ADMISSION, json!(admission).to_string());
        }
        Ok(request
            .content_type("application/json")
            .send(json!(envelope).to_string()))
    }
}
