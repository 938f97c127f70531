//! Proof that a caller can read the data folder.
//!
//! Such a caller can copy the vault and guess at leisure, so throttling it protects nothing. Letting
//! it through means that nobody else's wrong guesses can keep the owner out.

use extension_core::key::Key;
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::crypto::{decode, encode, encrypt_json, open_json};

/// A key that the relay makes at each start, and leaves in its data folder.
#[derive(Clone)]
pub struct FolderKey(Key);

impl FolderKey {
    pub fn random() -> Self {
        Self(Key::random())
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Key::from_bytes(bytes).map(Self)
    }

    pub fn expose(&self) -> &[u8] {
        self.0.expose()
    }

    /// Good for this message alone, so whatever answers on the relay's port learns nothing of use.
    pub fn stamp(&self, message: &str) -> String {
        encode(&self.stamping().sign(&[message.as_bytes()]))
    }

    pub fn stamped(&self, message: &str, stamp: &str) -> bool {
        decode(stamp).is_some_and(|tag| self.stamping().verifies(&[message.as_bytes()], &tag))
    }

    pub fn encrypt(&self, message: &impl Serialize) -> String {
        encode(&encrypt_json(&self.encrypting(), &[], message))
    }

    pub fn open<T: DeserializeOwned>(&self, encrypted: &str) -> Option<T> {
        open_json(&self.encrypting(), &[], &decode(encrypted)?)
    }

    fn encrypting(&self) -> Key {
        self.0.derive("blindfill v1 unlock", &[])
    }

    fn stamping(&self) -> Key {
        self.0.derive("blindfill v1 stamp", &[])
    }
}
