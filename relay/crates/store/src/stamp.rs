//! What a workspace's encrypt holds: the digest of its records, and who has written them.
//!
//! A revision number alone would not show that the database went back and then on again. So the
//! stamp also gives each recent writer's last revision. A relay never writes on top of a state
//! that lacks its own last write, so a stamp that has lost a write cannot come to claim it.

use extension_core::key::{Key, Tag};

const WRITERS_KEPT: usize = 32;

/// One relay, for as long as it runs.
pub type Writer = [u8; 8];

#[derive(Clone, Default, PartialEq)]
pub struct Stamp {
    pub digest: Tag,
    /// Oldest first.
    writes: Vec<(Writer, i64)>,
    /// As it is stored.
    pub encrypted: Vec<u8>,
}

impl Stamp {
    pub fn open(key: &Key, encrypted: Vec<u8>) -> Option<Self> {
        let opened = key.open(b"digest", &encrypted)?;
        let (digest, writes) = opened.split_first_chunk()?;
        let pairs = writes.as_chunks::<8>().0.as_chunks().0.iter();
        let writes = pairs.map(|[writer, revision]| (*writer, i64::from_be_bytes(*revision)));
        Some(Self {
            digest: *digest,
            writes: writes.collect(),
            encrypted,
        })
    }

    pub fn first(key: &Key) -> Self {
        Self::encrypt(key, Tag::default(), Vec::new())
    }

    pub fn next(&self, key: &Key, writer: Writer, digest: Tag) -> Self {
        let mut writes = self.writes.clone();
        writes.retain(|(earlier, _)| *earlier != writer);
        writes.push((writer, self.revision() + 1));
        writes.drain(..writes.len().saturating_sub(WRITERS_KEPT));
        Self::encrypt(key, digest, writes)
    }

    /// How many writes there have been.
    pub fn revision(&self) -> i64 {
        self.writes.last().map_or(0, |(_, revision)| *revision)
    }

    /// Whether it is `earlier`, or has come of it.
    pub fn follows(&self, earlier: &Self) -> bool {
        earlier.writes.iter().all(|(writer, revision)| {
            match self.writes.iter().find(|(own, _)| own == writer) {
                Some((_, own)) => own >= revision,
                None => self.writes.len() == WRITERS_KEPT && self.writes[0].1 > *revision,
            }
        })
    }

    fn encrypt(key: &Key, digest: Tag, writes: Vec<(Writer, i64)>) -> Self {
        let pairs = writes
            .iter()
            .flat_map(|(writer, revision)| [*writer, revision.to_be_bytes()]);
        let plaintext: Vec<u8> = digest.into_iter().chain(pairs.flatten()).collect();
        Self {
            digest,
            writes,
            encrypted: key.encrypt(b"digest", &plaintext),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_stamp_follows_those_before_it_and_a_fork_follows_none_that_it_lost(
            writers in prop::collection::vec(0..40_u64, 1..80),
            forked_at in any::<prop::sample::Index>(),
        ) {
            let key = Key::random();
            let next = |stamp: &Stamp, writer: u64| {
                Stamp::open(&key, stamp.next(&key, writer.to_be_bytes(), Tag::default()).encrypted).unwrap()
            };
            let mut history = vec![Stamp::first(&key)];
            for writer in &writers {
                history.push(next(&history[history.len() - 1], *writer));
            }
            let at = forked_at.index(writers.len());
            let fork = (0..100).fold(history[at].clone(), |stamp, _| next(&stamp, 99));
            for (place, stamp) in history.iter().enumerate() {
                prop_assert_eq!(history[at].follows(stamp), place <= at);
                prop_assert_eq!(fork.follows(stamp), place <= at);
            }
        }
    }
}
