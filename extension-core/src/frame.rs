//! The bridge's wire format: a handshake that derives fresh keys, then signed, encrypted frames.
//!
//! ```text
//! hello = version(1) | random(32) | HMAC(32)
//! frame = id(8) | sent(8) | nonce(12) | AES-256-GCM(payload) | HMAC(32)
//! ```
//!
//! The extension says hello first. The relay's hello is signed together with that one, so it cannot
//! come from another connection. `sent` counts milliseconds from the sender's end of the handshake,
//! so the two clocks need not agree. If one jumps, frames are refused, the connection is dropped,
//! and the next handshake starts the count again.

use zeroize::Zeroizing;

use crate::Millis;
use crate::key::{Key, NONCE_LENGTH, Nonce, TAG_LENGTH};
use crate::replay::{Replay, Windows};
use crate::secret::{Secret, random};

pub const MAX_FRAME_BYTES: usize = 4 << 20;

const VERSION: u8 = 1;
const HEADER_LENGTH: usize = 16;
const TO_RELAY: &str = "blindfill bridge v1 to relay";
const TO_EXTENSION: &str = "blindfill bridge v1 to extension";

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the frame is not signed for this connection and direction")]
    Signature,
    #[error(
        "the extension and the relay speak different versions; run `blindfill extension` again"
    )]
    Version,
    #[error("the frame is signed but malformed")]
    Malformed,
    #[error(transparent)]
    Replay(#[from] Replay),
}

/// The extension's end of a handshake, waiting for the relay's hello.
pub struct Handshake {
    pairing: Key,
    hello: Vec<u8>,
}

impl Handshake {
    pub fn start(secret: &Secret) -> Self {
        let pairing = derive_pairing_key(secret);
        let hello = make_hello(&pairing, TO_RELAY, &[]);
        Self { pairing, hello }
    }

    pub fn hello(&self) -> &[u8] {
        &self.hello
    }

    pub fn finish(&self, answer: &[u8], now: Millis) -> Result<Channel, Refusal> {
        check_hello(&self.pairing, TO_EXTENSION, &self.hello, answer)?;
        let transcript = [&self.hello, answer].concat();
        Ok(Channel::new(
            &self.pairing,
            &transcript,
            TO_RELAY,
            TO_EXTENSION,
            now,
        ))
    }
}

/// One end of one connection.
pub struct Channel {
    sending: Direction,
    receiving: Direction,
    started: Millis,
    next_id: u64,
    windows: Windows,
}

impl Channel {
    /// The relay's end of a handshake: the channel, and the hello to answer with. A hello can be
    /// replayed, so the peer is known to hold the secret only once [`Channel::open`] accepts a frame.
    pub fn accept(secret: &Secret, hello: &[u8], now: Millis) -> Result<(Self, Vec<u8>), Refusal> {
        let pairing = derive_pairing_key(secret);
        check_hello(&pairing, TO_RELAY, &[], hello)?;
        let answer = make_hello(&pairing, TO_EXTENSION, hello);
        let transcript = [hello, &answer].concat();
        Ok((
            Self::new(&pairing, &transcript, TO_EXTENSION, TO_RELAY, now),
            answer,
        ))
    }

    fn new(pairing: &Key, transcript: &[u8], sending: &str, receiving: &str, now: Millis) -> Self {
        Self {
            sending: Direction::derive(pairing, sending, transcript),
            receiving: Direction::derive(pairing, receiving, transcript),
            started: now,
            next_id: 0,
            windows: Windows::default(),
        }
    }

    pub fn encrypt(&mut self, payload: &[u8], now: Millis) -> Vec<u8> {
        self.next_id += 1;
        self.sending
            .encrypt(self.next_id, now - self.started, random(), payload)
    }

    /// Nothing in a frame is read until its signature has been checked.
    pub fn open(&mut self, frame: &[u8], now: Millis) -> Result<Zeroizing<Vec<u8>>, Refusal> {
        let signed = verified(&self.receiving.signing, &[], frame)?;
        let (id, rest) = signed.split_first_chunk().ok_or(Refusal::Malformed)?;
        let (sent, encrypted) = rest.split_first_chunk().ok_or(Refusal::Malformed)?;
        let nonce = encrypted
            .first_chunk::<NONCE_LENGTH>()
            .ok_or(Refusal::Malformed)?;
        let age = (now - self.started).saturating_sub(Millis::from_be_bytes(*sent));
        self.windows.admit(u64::from_be_bytes(*id), *nonce, age)?;
        self.receiving
            .encryption
            .open(&signed[..HEADER_LENGTH], encrypted)
            .ok_or(Refusal::Malformed)
    }
}

struct Direction {
    signing: Key,
    encryption: Key,
}

impl Direction {
    fn derive(pairing: &Key, label: &str, transcript: &[u8]) -> Self {
        let root = pairing.derive(label, transcript);
        Self {
            signing: root.derive("signing", &[]),
            encryption: root.derive("encryption", &[]),
        }
    }

    fn encrypt(&self, id: u64, sent: Millis, nonce: Nonce, payload: &[u8]) -> Vec<u8> {
        let mut frame = [id.to_be_bytes(), sent.to_be_bytes()].concat();
        frame.extend(self.encryption.encrypt_with(nonce, &frame, payload));
        frame.extend(self.signing.sign(&[&frame]));
        frame
    }
}

fn derive_pairing_key(secret: &Secret) -> Key {
    Key::derive_from(
        secret.expose().as_bytes(),
        "blindfill bridge v1 pairing",
        &[],
    )
}

fn make_hello(pairing: &Key, label: &str, earlier: &[u8]) -> Vec<u8> {
    let mut hello = [&[VERSION][..], &random::<32>()].concat();
    hello.extend(
        pairing
            .derive("hello", label.as_bytes())
            .sign(&[earlier, &hello]),
    );
    hello
}

fn check_hello(pairing: &Key, label: &str, earlier: &[u8], hello: &[u8]) -> Result<(), Refusal> {
    match verified(&pairing.derive("hello", label.as_bytes()), earlier, hello)? {
        [VERSION, ..] => Ok(()),
        _ => Err(Refusal::Version),
    }
}

fn verified<'a>(key: &Key, earlier: &[u8], message: &'a [u8]) -> Result<&'a [u8], Refusal> {
    match message.split_last_chunk::<TAG_LENGTH>() {
        Some((signed, tag)) if key.verifies(&[earlier, signed], tag) => Ok(signed),
        _ => Err(Refusal::Signature),
    }
}

/// The cases that need a peer which holds the keys and picks its own id and nonce.
#[cfg(test)]
mod tests {
    use super::*;

    fn connect() -> (Channel, Channel) {
        let secret = Secret::from("pairing secret");
        let handshake = Handshake::start(&secret);
        let (relay, answer) = Channel::accept(&secret, handshake.hello(), 0).unwrap();
        (handshake.finish(&answer, 0).unwrap(), relay)
    }

    #[test]
    fn a_repeated_id_is_refused_under_a_new_nonce() {
        let (mut extension, relay) = connect();
        assert!(
            extension
                .open(&relay.sending.encrypt(7, 0, [1; 12], b"a"), 0)
                .is_ok()
        );
        let again = relay.sending.encrypt(7, 0, [2; 12], b"b");
        assert_eq!(extension.open(&again, 0), Err(Replay::RepeatedId.into()));
    }

    #[test]
    fn a_repeated_nonce_is_refused_under_a_new_id() {
        let (mut extension, relay) = connect();
        assert!(
            extension
                .open(&relay.sending.encrypt(7, 0, [1; 12], b"a"), 0)
                .is_ok()
        );
        let again = relay.sending.encrypt(8, 0, [1; 12], b"b");
        assert_eq!(extension.open(&again, 0), Err(Replay::RepeatedNonce.into()));
    }

    #[test]
    fn extreme_times_are_refused_without_overflow() {
        let (mut extension, relay) = connect();
        for (sent, refusal) in [(Millis::MIN, Replay::Stale), (Millis::MAX, Replay::Future)] {
            let frame = relay.sending.encrypt(1, sent, [1; 12], b"a");
            assert_eq!(extension.open(&frame, 5), Err(refusal.into()));
        }
    }
}
