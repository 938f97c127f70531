//! Values that wait in memory for one use, for 30 s unless said otherwise.

use std::collections::HashMap;
use std::ops::Range;

use sha2::{Digest, Sha256};

use crate::Millis;
use crate::error::{Code, Error, Result};
use crate::secret::Secret;

pub const LIFETIME: Millis = 30_000;
pub const SWEEP_EVERY: Millis = 10_000;

/// Holds each value under the hash of its token, never the token itself.
pub struct TokenStore<T> {
    entries: HashMap<[u8; 32], Entry<T>>,
    capacity: usize,
    lifetime: Millis,
}

struct Entry<T> {
    value: T,
    live: Range<Millis>,
}

impl<T> TokenStore<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self::lasting(LIFETIME, capacity)
    }

    pub fn lasting(lifetime: Millis, capacity: usize) -> Self {
        Self {
            entries: HashMap::new(),
            capacity,
            lifetime,
        }
    }

    pub fn store(&mut self, token: &Secret, value: T, now: Millis) -> Result<()> {
        let hash = hash(token);
        if self
            .entries
            .get(&hash)
            .is_some_and(|entry| entry.is_live(now))
        {
            return Err(Code::Conflict.because("That token is in use. Choose a new one."));
        }
        if self.entries.len() >= self.capacity {
            return Err(Code::RateLimited.because(format!(
                "{} tokens are waiting to be used. Try again in {} seconds.",
                self.capacity,
                self.lifetime / 1000
            )));
        }
        self.entries.insert(
            hash,
            Entry {
                value,
                live: now..now + self.lifetime,
            },
        );
        Ok(())
    }

    /// Takes the value out. A token that is unknown, spent or expired gives the same error.
    pub fn consume(&mut self, token: &Secret, now: Millis) -> Result<T> {
        match self.entries.remove(&hash(token)) {
            Some(entry) if entry.is_live(now) => Ok(entry.value),
            _ => Err(spent()),
        }
    }

    /// The value, left in place.
    pub fn peek(&mut self, token: &Secret, now: Millis) -> Option<&mut T> {
        self.entries
            .get_mut(&hash(token))
            .filter(|entry| entry.is_live(now))
            .map(|entry| &mut entry.value)
    }

    /// Drops what has expired. The owner of the store calls this every [`SWEEP_EVERY`].
    pub fn sweep(&mut self, now: Millis) {
        self.entries.retain(|_, entry| entry.is_live(now));
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }
}

impl<T> Entry<T> {
    /// A clock set back ends a token rather than prolonging it.
    fn is_live(&self, now: Millis) -> bool {
        self.live.contains(&now)
    }
}

pub fn spent() -> Error {
    Code::InvalidToken
        .because("The vaultToken is unknown, already used or over 30 seconds old. Get a new one.")
}

fn hash(token: &Secret) -> [u8; 32] {
    Sha256::digest(token.expose()).into()
}
