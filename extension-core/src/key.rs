//! A 256-bit key and the three things done with one: HKDF, HMAC-SHA-256 and AES-256-GCM.

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit, Payload};
use hkdf::Hkdf;
use hmac::{Hmac, Mac};
use sha2::Sha256;
use zeroize::Zeroizing;

use crate::secret::random;

pub const NONCE_LENGTH: usize = 12;
pub const TAG_LENGTH: usize = 32;

pub type Nonce = [u8; NONCE_LENGTH];
pub type Tag = [u8; TAG_LENGTH];

/// Use one key for one purpose; [`Key::derive`] makes more.
#[derive(Clone)]
pub struct Key(Zeroizing<[u8; 32]>);

impl Key {
    pub fn random() -> Self {
        Self(Zeroizing::new(random()))
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Some(Self(Zeroizing::new(bytes.try_into().ok()?)))
    }

    /// HKDF-SHA-256 of `material`, which must be unguessable. `label` names the purpose and version.
    pub fn derive_from(material: &[u8], label: &str, salt: &[u8]) -> Self {
        let mut key = Zeroizing::new([0; 32]);
        Hkdf::<Sha256>::new(Some(salt), material)
            .expand(label.as_bytes(), key.as_mut())
            .expect("32 bytes is within HKDF's output limit");
        Self(key)
    }

    pub fn derive(&self, label: &str, salt: &[u8]) -> Self {
        Self::derive_from(self.expose(), label, salt)
    }

    /// The key itself, to be wrapped under another.
    pub fn expose(&self) -> &[u8] {
        self.0.as_ref()
    }

    /// The HMAC of the parts joined. The caller keeps the join unambiguous.
    pub fn sign(&self, parts: &[&[u8]]) -> Tag {
        self.hmac(parts).finalize().into_bytes().into()
    }

    /// Checks a tag in constant time.
    pub fn verifies(&self, parts: &[&[u8]], tag: &[u8]) -> bool {
        self.hmac(parts).verify_slice(tag).is_ok()
    }

    /// Encrypts under a random nonce, which leads the result. `context` is authenticated, not stored.
    pub fn encrypt(&self, context: &[u8], plaintext: &[u8]) -> Vec<u8> {
        self.encrypt_with(random(), context, plaintext)
    }

    pub(crate) fn encrypt_with(&self, nonce: Nonce, context: &[u8], plaintext: &[u8]) -> Vec<u8> {
        let ciphertext = self
            .cipher()
            .encrypt(
                &nonce.into(),
                Payload {
                    msg: plaintext,
                    aad: context,
                },
            )
            .expect("the plaintext is within AES-GCM's 64 GiB limit");
        [&nonce[..], &ciphertext].concat()
    }

    pub fn open(&self, context: &[u8], encrypted: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
        let (nonce, ciphertext) = encrypted.split_first_chunk::<NONCE_LENGTH>()?;
        let payload = Payload {
            msg: ciphertext,
            aad: context,
        };
        self.cipher()
            .decrypt(nonce.into(), payload)
            .ok()
            .map(Zeroizing::new)
    }

    fn cipher(&self) -> Aes256Gcm {
        Aes256Gcm::new((&*self.0).into())
    }

    fn hmac(&self, parts: &[&[u8]]) -> Hmac<Sha256> {
        let mut hmac = Hmac::new_from_slice(self.expose()).expect("HMAC takes a key of any length");
        for part in parts {
            Mac::update(&mut hmac, part);
        }
        hmac
    }
}
