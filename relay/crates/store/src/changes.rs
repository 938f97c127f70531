//! A count that goes up whenever something that is being watched has changed.

use extension_core::secret::random;
use tokio::sync::watch;

/// Counts of different relays, or of different runs of one, differ in the bits above these.
const COUNTING_BITS: u32 = 36;

#[derive(Clone)]
pub struct Changes(watch::Sender<u64>);

impl Default for Changes {
    /// It stays within what a JavaScript number holds.
    fn default() -> Self {
        Self(watch::Sender::new(
            u64::from(u16::from_be_bytes(random())) << COUNTING_BITS,
        ))
    }
}

impl Changes {
    pub fn announce(&self) {
        self.0.send_modify(|count| *count += 1);
    }

    /// Read it before the things that it covers, and no change is missed.
    pub fn count(&self) -> u64 {
        *self.0.borrow()
    }

    /// Whether a count came from here.
    pub fn gave(&self, seen: u64) -> bool {
        seen >> COUNTING_BITS == self.count() >> COUNTING_BITS
    }

    pub async fn after(&self, seen: u64) {
        // The sender is `self`, so the wait cannot fail.
        let _ = self.0.subscribe().wait_for(|count| *count != seen).await;
    }
}
