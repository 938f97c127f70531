//! The frame decoder, against a model of what it may accept.
//!
//! Each line is one step by someone who sits on the wire: a letter, then its operands as bytes.

use std::collections::BTreeSet;

use extension_core::Millis;
use extension_core::frame::{Channel, Handshake, Refusal};
use extension_core::key::Key;
use extension_core::secret::Secret;

const SECRET: &str = "pairing secret";
const FRESH_FOR: Millis = 30_000;
const WINDOW: usize = 512;

pub fn check(input: &[u8]) -> usize {
    let mut wire = Wire::connect();
    for line in input.split(|byte| *byte == b'\n') {
        match line {
            [b's', payload @ ..] => wire.encrypt(payload),
            [b'w', seconds] => wire.now += Millis::from(seconds.cast_signed()) * 500,
            [b'd', which] => wire.deliver_altered(*which, |_| {}),
            [b'f', which, at, mask @ ..] => wire.deliver_altered(*which, |it| flip(it, *at, mask)),
            [b'c', which, at, tail @ ..] => wire.deliver_altered(*which, |frame| {
                frame.truncate(usize::from(*at));
                frame.extend(tail);
            }),
            [b'j', junk @ ..] => wire.deliver(junk),
            [b'r', payload @ ..] => {
                let reflected = wire.relay.encrypt(payload, wire.now);
                wire.deliver(&reflected);
            }
            [b'o', payload @ ..] => wire.deliver(&Wire::connect().extension.encrypt(payload, 0)),
            [b'h', at, mask @ ..] => alter_hellos(*at, mask),
            [b'k', junk @ ..] => sign_junk(junk),
            b"burst" if wire.sent.len() < WINDOW => wire.fill_window(),
            _ => {}
        }
    }
    wire.accepted.len()
}

struct Wire {
    extension: Channel,
    relay: Channel,
    /// Both hellos.
    transcript: Vec<u8>,
    now: Millis,
    sent: Vec<Sent>,
    /// Places in `sent`.
    accepted: BTreeSet<usize>,
}

struct Sent {
    frame: Vec<u8>,
    payload: Vec<u8>,
    at: Millis,
}

impl Wire {
    fn connect() -> Self {
        let handshake = Handshake::start(&SECRET.into());
        let (relay, answer) =
            Channel::accept(&SECRET.into(), handshake.hello(), 0).expect("an honest hello");
        Self {
            extension: handshake.finish(&answer, 0).expect("an honest answer"),
            relay,
            transcript: [handshake.hello(), &answer].concat(),
            now: 0,
            sent: Vec::new(),
            accepted: BTreeSet::new(),
        }
    }

    fn encrypt(&mut self, payload: &[u8]) {
        let frame = self.extension.encrypt(payload, self.now);
        let is_readable = payload.len() >= 32 && memchr::memmem::find(&frame, payload).is_some();
        assert!(!is_readable, "a payload is in the clear");
        self.sent.push(Sent {
            frame,
            payload: payload.to_vec(),
            at: self.now,
        });
    }

    fn fill_window(&mut self) {
        for _ in 0..WINDOW {
            self.encrypt(b"");
            self.deliver(&self.sent[self.sent.len() - 1].frame.clone());
        }
    }

    fn deliver_altered(&mut self, which: u8, alter: impl FnOnce(&mut Vec<u8>)) {
        let Some(at) = usize::from(which).checked_rem(self.sent.len()) else {
            return;
        };
        let mut frame = self.sent[at].frame.clone();
        alter(&mut frame);
        self.deliver(&frame);
    }

    fn deliver(&mut self, frame: &[u8]) {
        let opened = self
            .relay
            .open(frame, self.now)
            .map(|payload| payload.to_vec());
        let Some(at) = self.sent.iter().rposition(|sent| sent.frame == frame) else {
            return assert_eq!(
                opened,
                Err(Refusal::Signature),
                "a frame that was never sent"
            );
        };
        let is_fresh = (self.now - self.sent[at].at).abs() <= FRESH_FOR;
        let is_forgotten = self.accepted.range(at..).count() > WINDOW;
        if is_fresh && !is_forgotten && self.accepted.insert(at) {
            assert_eq!(
                opened.as_ref(),
                Ok(&self.sent[at].payload),
                "an honest frame"
            );
        } else {
            assert!(
                matches!(opened, Err(Refusal::Replay(_))),
                "a replay gave {opened:?}"
            );
        }
    }
}

fn flip(bytes: &mut [u8], at: u8, mask: &[u8]) {
    let at = usize::from(at) % bytes.len();
    bytes[at..]
        .iter_mut()
        .zip(mask)
        .for_each(|(byte, mask)| *byte ^= mask);
}

fn alter_hellos(at: u8, mask: &[u8]) {
    let secret = Secret::from(SECRET);
    let handshake = Handshake::start(&secret);
    let mut hello = handshake.hello().to_vec();
    let (_, answer) = Channel::accept(&secret, &hello, 0).expect("an honest hello");
    let mut altered = answer.clone();
    flip(&mut hello, at, mask);
    flip(&mut altered, at, mask);
    assert_eq!(
        Channel::accept(&secret, &hello, 0).is_ok(),
        hello == handshake.hello()
    );
    assert_eq!(handshake.finish(&altered, 0).is_ok(), altered == answer);
    assert!(
        Handshake::start(&secret).finish(&answer, 0).is_err(),
        "another connection's answer"
    );
}

/// Gets past the signature, to the code that reads a frame.
fn sign_junk(junk: &[u8]) {
    let mut wire = Wire::connect();
    let signing = Key::derive_from(SECRET.as_bytes(), "blindfill bridge v1 pairing", &[])
        .derive("blindfill bridge v1 to relay", &wire.transcript)
        .derive("signing", &[]);
    let opened = wire.relay.open(&[junk, &signing.sign(&[junk])].concat(), 1);
    assert!(
        matches!(opened, Err(Refusal::Malformed | Refusal::Replay(_))),
        "{opened:?}"
    );
}
