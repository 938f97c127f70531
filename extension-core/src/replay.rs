//! The three windows that refuse a signed frame the second time, or too late.

use std::collections::VecDeque;

use crate::Millis;
use crate::key::Nonce;

/// How far a frame's age may be from zero, in either direction.
pub const FRESH_FOR: Millis = 30_000;
/// How many ids, and how many nonces, are remembered.
pub const WINDOW: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Replay {
    #[error("the frame is over 30 s old")]
    Stale,
    #[error("the frame is dated over 30 s ahead")]
    Future,
    #[error("the frame's id was seen before")]
    RepeatedId,
    #[error("the frame's nonce was seen before")]
    RepeatedNonce,
    #[error("the frame is older than every frame remembered")]
    Evicted,
}

#[derive(Default)]
pub struct Windows {
    /// In order. A relay keeps these for each browser, and a tree would be twice the size.
    ids: VecDeque<u64>,
    nonces: VecDeque<Nonce>,
    /// The highest id pushed out. Senders count upwards, so nothing at or below it is new.
    floor: Option<u64>,
}

impl Windows {
    /// Records a frame unless it is refused. `age` is negative for a frame from the future.
    pub fn admit(&mut self, id: u64, nonce: Nonce, age: Millis) -> Result<(), Replay> {
        if age > FRESH_FOR {
            return Err(Replay::Stale);
        }
        if age < -FRESH_FOR {
            return Err(Replay::Future);
        }
        let Err(place) = self.ids.binary_search(&id) else {
            return Err(Replay::RepeatedId);
        };
        if self.nonces.contains(&nonce) {
            return Err(Replay::RepeatedNonce);
        }
        if self.floor.is_some_and(|floor| id <= floor) {
            return Err(Replay::Evicted);
        }
        // Room is made first, since one more than the window would double its allocation.
        if self.ids.len() < WINDOW {
            self.ids.insert(place, id);
        } else if place == 0 {
            self.floor = Some(id);
        } else {
            self.floor = self.ids.pop_front();
            self.ids.insert(place - 1, id);
        }
        if self.nonces.len() == WINDOW {
            self.nonces.pop_front();
        }
        self.nonces.push_back(nonce);
        Ok(())
    }
}
