//! What the bridge accepts and refuses.

#![cfg(test)]

use extension_core::Millis;
use extension_core::frame::{Channel, Handshake, Refusal};
use extension_core::replay::{Replay, WINDOW};
use extension_core::secret::Secret;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn secret() -> Secret {
    "pairing secret".into()
}

/// The extension's end and the relay's, with clocks that read as given at the handshake.
fn connect(extension_clock: Millis, relay_clock: Millis) -> (Channel, Channel) {
    let handshake = Handshake::start(&secret());
    let (relay, answer) = Channel::accept(&secret(), handshake.hello(), relay_clock).unwrap();
    (handshake.finish(&answer, extension_clock).unwrap(), relay)
}

#[test]
fn a_frame_hides_its_payload_and_opens_once() {
    let (mut extension, mut relay) = connect(0, 0);
    let frame = relay.encrypt(b"correct horse", 0);
    assert!(!frame.windows(7).any(|bytes| bytes == b"correct"));
    assert_eq!(*extension.open(&frame, 0).unwrap(), b"correct horse");
    assert_eq!(extension.open(&frame, 0), Err(Replay::RepeatedId.into()));
}

#[test]
fn a_change_to_any_bit_or_the_length_is_refused() {
    let (mut extension, mut relay) = connect(0, 0);
    let frame = relay.encrypt(b"payload", 0);
    for bit in 0..frame.len() * 8 {
        let mut tampered = frame.clone();
        tampered[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(extension.open(&tampered, 0), Err(Refusal::Signature));
    }
    for length in 0..frame.len() {
        assert_eq!(extension.open(&frame[..length], 0), Err(Refusal::Signature));
    }
    assert!(
        extension.open(&frame, 0).is_ok(),
        "forgeries must not use up the real frame"
    );
}

#[test]
fn stale_and_future_frames_are_refused() {
    let (mut extension, mut relay) = connect(0, 0);
    assert!(extension.open(&relay.encrypt(b"", 0), 30_000).is_ok());
    assert_eq!(
        extension.open(&relay.encrypt(b"", 0), 30_001),
        Err(Replay::Stale.into())
    );
    assert!(extension.open(&relay.encrypt(b"", 30_000), 0).is_ok());
    assert_eq!(
        extension.open(&relay.encrypt(b"", 30_001), 0),
        Err(Replay::Future.into())
    );
}

#[test]
fn a_frame_pushed_out_of_the_windows_is_refused_while_still_fresh() {
    let (mut extension, mut relay) = connect(0, 0);
    let first = relay.encrypt(b"", 0);
    extension.open(&first, 0).unwrap();
    for _ in 0..WINDOW {
        assert_eq!(extension.open(&first, 0), Err(Replay::RepeatedId.into()));
        extension.open(&relay.encrypt(b"", 0), 0).unwrap();
    }
    assert_eq!(extension.open(&first, 0), Err(Replay::Evicted.into()));
}

#[test]
fn a_frame_sent_back_to_its_sender_is_refused() {
    let (mut extension, mut relay) = connect(0, 0);
    let (from_relay, from_extension) = (relay.encrypt(b"", 0), extension.encrypt(b"", 0));
    assert_eq!(relay.open(&from_relay, 0), Err(Refusal::Signature));
    assert_eq!(extension.open(&from_extension, 0), Err(Refusal::Signature));
}

#[test]
fn a_recorded_connection_cannot_be_played_to_either_end() {
    let handshake = Handshake::start(&secret());
    let (mut relay, answer) = Channel::accept(&secret(), handshake.hello(), 0).unwrap();
    let mut extension = handshake.finish(&answer, 0).unwrap();

    let (mut later_relay, _) = Channel::accept(&secret(), handshake.hello(), 0).unwrap();
    assert_eq!(
        later_relay.open(&extension.encrypt(b"", 0), 0),
        Err(Refusal::Signature)
    );
    assert_eq!(
        Handshake::start(&secret()).finish(&answer, 0).err(),
        Some(Refusal::Signature)
    );
    assert_eq!(
        connect(0, 0).0.open(&relay.encrypt(b"", 0), 0),
        Err(Refusal::Signature)
    );
}

#[test]
fn a_handshake_needs_the_secret_and_is_not_its_own_answer() {
    let handshake = Handshake::start(&"another secret".into());
    assert_eq!(
        Channel::accept(&secret(), handshake.hello(), 0).err(),
        Some(Refusal::Signature)
    );
    assert_eq!(
        handshake.finish(handshake.hello(), 0).err(),
        Some(Refusal::Signature)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn clocks_need_not_agree(skew in -1_000_000_000_000_i64..1_000_000_000_000, payload: Vec<u8>) {
        let (mut extension, mut relay) = connect(skew, 0);
        prop_assert_eq!(&*extension.open(&relay.encrypt(&payload, 500), skew + 510).unwrap(), &payload);
        prop_assert_eq!(&*relay.open(&extension.encrypt(&payload, skew + 600), 610).unwrap(), &payload);
    }

    #[test]
    fn no_order_of_delivery_opens_a_frame_twice(order in prop::collection::vec(0..40_usize, 0..120)) {
        let (mut extension, mut relay) = connect(0, 0);
        let frames: Vec<_> = (0..40).map(|_| relay.encrypt(b"", 0)).collect();
        let mut seen = std::collections::HashSet::new();
        for at in order {
            prop_assert_eq!(extension.open(&frames[at], 0).is_ok(), seen.insert(at));
        }
    }
}
