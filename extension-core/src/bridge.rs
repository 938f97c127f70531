//! The messages inside the bridge's frames, and the credentials of a pairing.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use zeroize::Zeroizing;

use crate::Millis;
use crate::approval::{Decision, Waiting};
use crate::error::Error;
use crate::frame::{Channel, Refusal};
use crate::secret::Secret;

/// Either end drops a connection on which it has heard nothing for this long.
pub const SILENCE_LIMIT: Millis = 45_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Credentials {
    pub browser_id: String,
    pub secret: Secret,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToExtension {
    Call {
        id: u32,
        tool: String,
        arguments: Value,
    },
    Pong,
    Waiting(Waiting),
    Decided {
        id: u32,
        error: Option<Error>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToRelay {
    /// The first message of a connection. It proves that the sender holds the secret.
    Ready,
    Reply {
        id: u32,
        result: Result<Value, Error>,
    },
    Ping,
    Decide {
        id: u32,
        decision: Decision,
    },
    /// The extension has dropped its credentials, and they must not work again.
    Unpaired,
}

impl Channel {
    pub fn encrypt_message(&mut self, message: &impl Serialize, now: Millis) -> Vec<u8> {
        let json = serde_json::to_vec(message).expect("bridge messages are plain JSON");
        self.encrypt(&Zeroizing::new(json), now)
    }

    pub fn open_message<T: DeserializeOwned>(
        &mut self,
        frame: &[u8],
        now: Millis,
    ) -> Result<T, Refusal> {
        serde_json::from_slice(&self.open(frame, now)?).map_err(|_| Refusal::Malformed)
    }
}
