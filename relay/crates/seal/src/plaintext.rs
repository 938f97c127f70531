//! A decrypted password, seed or card.

use extension_core::secret::Secret;
use secrecy::{ExposeSecret, SecretString};

/// Any crate can pass one along, but it cannot be serialized or printed. To read it takes
/// [`ExposeSecret`], and only `seal`, `vault` and `import` depend on the crate that has that trait.
#[derive(Clone, Debug)]
pub struct Plaintext(SecretString);

impl ExposeSecret<str> for Plaintext {
    fn expose_secret(&self) -> &str {
        self.0.expose_secret()
    }
}

impl From<&str> for Plaintext {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Plaintext {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl From<&Secret> for Plaintext {
    fn from(text: &Secret) -> Self {
        text.expose().into()
    }
}
