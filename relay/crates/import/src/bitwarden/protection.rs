//! Bitwarden's password-protected export: a stretched password, then AES-256-CBC under HMAC-SHA-256.

use aes::Aes256;
use argon2::{Algorithm, Argon2, Params, Version};
use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use extension_core::error::{Error, Result};
use extension_core::key::Key;
use extension_core::secret::{Secret, random};
use hkdf::Hkdf;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use store::crypto::make_id;
use zeroize::Zeroizing;

use crate::{decode, encode, needs_password, parse_json, text, unusable};

const PBKDF2: u8 = 0;
const ARGON2ID: u8 = 1;
const CHECK: &str = "encKeyValidation_DO_NOT_EDIT";
/// The member that marks a file as Blindfill's. Other readers ignore it.
const OWN: &str = "blindfillExport";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Derivation {
    salt: String,
    kdf_type: u8,
    kdf_iterations: u32,
    /// In MiB.
    kdf_memory: Option<u32>,
    kdf_parallelism: Option<u32>,
}

struct Keys {
    encrypting: Zeroizing<[u8; 32]>,
    signing: Key,
}

pub fn protect(document: &Secret, password: &Secret) -> Result<Secret> {
    let derivation = Derivation {
        salt: encode(&random::<16>()).expose().to_owned(),
        kdf_type: ARGON2ID,
        kdf_iterations: 3,
        kdf_memory: Some(64),
        kdf_parallelism: Some(4),
    };
    let keys = derivation.derive_keys(password)?;
    let mut file = json!(derivation);
    file["encrypted"] = true.into();
    file["passwordProtected"] = true.into();
    file[OWN] = 1.into();
    file[CHECK] = keys.encrypt(&make_id("check")).into();
    file["data"] = keys.encrypt(document.expose()).into();
    Ok(format!("{file:#}\n").into())
}

/// The contents of one of Blindfill's own exports, if `password` opens it.
pub fn open_own(bytes: &[u8], password: &Secret) -> Option<Zeroizing<Vec<u8>>> {
    memchr::memmem::find(bytes, OWN.as_bytes())?;
    unprotect(&parse_json(bytes).ok()?, Some(password)).ok()
}

pub fn unprotect(file: &Value, password: Option<&Secret>) -> Result<Zeroizing<Vec<u8>>> {
    if file["passwordProtected"] != true {
        return Err(unusable(
            "This export opens only in the Bitwarden account that made it. Export again, as \
             \"Password protected\".",
        ));
    }
    let derivation = Derivation::deserialize(file).map_err(|_| damaged())?;
    let keys = derivation.derive_keys(password.ok_or_else(needs_password)?)?;
    let wrong = || unusable("The file's password is wrong. Nothing was imported; try again.");
    keys.open(text(&file[CHECK])).ok_or_else(wrong)?;
    keys.open(text(&file["data"])).ok_or_else(damaged)
}

impl Derivation {
    /// The limits are a little above the highest settings that Bitwarden offers.
    fn derive_keys(&self, password: &Secret) -> Result<Keys> {
        let password = password.expose().as_bytes();
        let mut stretched = Zeroizing::new([0; 32]);
        match (
            self.kdf_type,
            self.kdf_iterations,
            self.kdf_memory,
            self.kdf_parallelism,
        ) {
            (PBKDF2, rounds @ 1..=5_000_000, ..) => {
                pbkdf2::pbkdf2_hmac::<Sha256>(
                    password,
                    self.salt.as_bytes(),
                    rounds,
                    stretched.as_mut(),
                );
            }
            (ARGON2ID, passes @ 1..=20, Some(memory @ 1..=1024), Some(lanes @ 1..=16)) => {
                let params =
                    Params::new(memory << 10, passes, lanes, None).map_err(|_| damaged())?;
                Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
                    .hash_password_into(password, &Sha256::digest(&self.salt), stretched.as_mut())
                    .map_err(|_| damaged())?;
            }
            _ => {
                return Err(unusable(
                    "The file asks for a key derivation that is unknown or too costly. Export it \
                     again with Bitwarden's usual settings.",
                ));
            }
        }
        let expand = |purpose: &[u8]| {
            let mut key = Zeroizing::new([0; 32]);
            Hkdf::<Sha256>::from_prk(stretched.as_ref())
                .ok()?
                .expand(purpose, key.as_mut())
                .ok()?;
            Some(key)
        };
        let signing = expand(b"mac").and_then(|key| Key::from_bytes(key.as_ref()));
        let (encrypting, signing) = expand(b"enc").zip(signing).ok_or_else(damaged)?;
        Ok(Keys {
            encrypting,
            signing,
        })
    }
}

impl Keys {
    fn encrypt(&self, plaintext: &str) -> String {
        let iv = random::<16>();
        let cipher = cbc::Encryptor::<Aes256>::new((&*self.encrypting).into(), &iv.into());
        let ciphertext = cipher.encrypt_padded_vec::<Pkcs7>(plaintext.as_bytes());
        let tag = self.signing.sign(&[&iv, &ciphertext]);
        let [iv, ciphertext, tag] = [&iv[..], &ciphertext, &tag].map(encode);
        format!("2.{}|{}|{}", iv.expose(), ciphertext.expose(), tag.expose())
    }

    fn open(&self, encrypted: &str) -> Option<Zeroizing<Vec<u8>>> {
        let mut parts = encrypted
            .strip_prefix("2.")?
            .splitn(3, '|')
            .map(|part| decode(&part.into()).ok());
        let (iv, ciphertext, tag) = (parts.next()??, parts.next()??, parts.next()??);
        if !self.signing.verifies(&[&iv, &ciphertext], &tag) {
            return None;
        }
        let cipher =
            cbc::Decryptor::<Aes256>::new_from_slices(self.encrypting.as_ref(), &iv).ok()?;
        cipher
            .decrypt_padded_vec::<Pkcs7>(&ciphertext)
            .ok()
            .map(Zeroizing::new)
    }
}

fn damaged() -> Error {
    unusable("The protected file is damaged. Export it again.")
}
