//! Keys from a passphrase, and random names and tokens.

use argon2::{Algorithm, Argon2, Params, Version};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use extension_core::error::{Code, Result};
use extension_core::key::Key;
use extension_core::secret::{Secret, random};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

/// RFC 9106's second recommended cost, in one lane.
const MEMORY_KIB: u32 = 64 << 10;
const PASSES: u32 = 3;

/// How a passphrase is stretched with Argon2id. None of it is secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stretching {
    salt: String,
    memory_kib: u32,
    passes: u32,
}

/// What a passphrase yields. It opens the vault that has this stretching, and nothing else.
#[derive(Serialize, Deserialize)]
pub struct PassphraseKeys {
    pub stretching: Stretching,
    stretched: Zeroizing<[u8; 32]>,
}

impl PassphraseKeys {
    /// Under a new salt.
    pub fn make(passphrase: &Secret) -> Result<Self> {
        let salt = encode(&random::<16>());
        Stretching {
            salt,
            memory_kib: MEMORY_KIB,
            passes: PASSES,
        }
        .derive_keys(passphrase)
    }

    /// Wraps the master key.
    pub fn wrapping(&self) -> Key {
        Key::derive_from(self.stretched.as_ref(), "blindfill v1 master wrapping", &[])
    }

    /// Encrypts what the command line and the relay say to each other.
    pub fn owner(&self) -> Key {
        Key::derive_from(self.stretched.as_ref(), "blindfill v1 owner", &[])
    }
}

impl Stretching {
    /// The settings may come from whatever answers on the relay's port, so cheap ones are refused.
    pub fn derive_keys(&self, passphrase: &Secret) -> Result<PassphraseKeys> {
        let unusable = || {
            Code::VaultTampered
                .because("The vault's passphrase settings are damaged. Restore it from a copy.")
        };
        if !(MEMORY_KIB..=4 << 20).contains(&self.memory_kib)
            || !(PASSES..=64).contains(&self.passes)
        {
            return Err(unusable());
        }
        let params = Params::new(self.memory_kib, self.passes, 1, None).map_err(|_| unusable())?;
        let mut stretched = Zeroizing::new([0; 32]);
        Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
            .hash_password_into(
                passphrase.expose().as_bytes(),
                self.salt.as_bytes(),
                stretched.as_mut(),
            )
            .map_err(|_| unusable())?;
        Ok(PassphraseKeys {
            stretching: self.clone(),
            stretched,
        })
    }
}

/// A name such as `login_3f9a1c0b77de4a10`. It is unique, not secret.
pub fn make_id(prefix: &str) -> String {
    format!("{prefix}_{:016x}", u64::from_be_bytes(random()))
}

/// 256 random bits after a prefix.
pub fn make_token(prefix: &str) -> Secret {
    format!("{prefix}{}", encode(&random::<32>())).into()
}

/// What is kept of a random token, in place of the token.
pub fn fingerprint(token: &Secret) -> String {
    encode(&Sha256::digest(token.expose()))
}

pub fn encode(bytes: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

pub fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD.decode(text).ok()
}

/// A value as JSON, encrypted.
pub fn encrypt_json(key: &Key, context: &[u8], value: &impl Serialize) -> Vec<u8> {
    key.encrypt(
        context,
        &Zeroizing::new(serde_json::to_vec(value).expect("records are plain JSON")),
    )
}

pub fn open_json<T: serde::de::DeserializeOwned>(
    key: &Key,
    context: &[u8],
    encrypted: &[u8],
) -> Option<T> {
    serde_json::from_slice(&key.open(context, encrypted)?).ok()
}
