//! The connection's life.

use extension_core::bridge::{ToExtension, ToRelay};
use extension_core::error::Code;
use extension_core::session::{Effect, Event};

use crate::rig::{Rig, handshake};

#[test]
fn a_clock_that_jumps_costs_one_reconnection() {
    let mut rig = Rig::connected();
    let frame = rig.relay.encrypt_message(&ToExtension::Pong, 0);
    rig.now = 3_600_000;
    let effects = rig.session.handle(Event::Received { frame }, rig.now);
    assert!(matches!(
        effects[..],
        [
            Effect::Warn { .. },
            Effect::Disconnect,
            Effect::Retry { .. }
        ]
    ));
    assert!(matches!(
        rig.session.handle(Event::Retry, rig.now)[..],
        [Effect::Connect { .. }]
    ));
    rig.relay = handshake(&mut rig.session, rig.now);
    rig.store(&[]);
    assert!(rig.session.status().connected);
}

#[test]
fn ticks_ping_until_the_relay_has_been_silent_too_long() {
    let mut rig = Rig::connected();
    let [Effect::Send { frame }] = &rig.session.handle(Event::Tick, 10_000)[..] else {
        panic!("no ping")
    };
    assert!(matches!(
        rig.relay.open_message(frame, 10_000),
        Ok(ToRelay::Ping)
    ));
    assert!(matches!(
        rig.session.handle(Event::Tick, 50_000)[..],
        [Effect::Disconnect, Effect::Retry { .. }]
    ));
}

#[test]
fn tokens_do_not_outlive_their_connection() {
    let mut rig = Rig::connected();
    rig.store(&[]).session.handle(Event::Closed, 0);
    rig.session.handle(Event::Retry, 0);
    rig.relay = handshake(&mut rig.session, 0);
    assert_eq!(rig.fill().reply().unwrap_err().code, Code::InvalidToken);
}

#[test]
fn unpairing_tells_the_relay_and_ends_reconnection() {
    let mut rig = Rig::connected();
    let [Effect::Send { frame }, Effect::Disconnect] = &rig.session.handle(Event::Unpaired, 0)[..]
    else {
        panic!("the relay was not told")
    };
    assert!(matches!(
        rig.relay.open_message(frame, 0),
        Ok(ToRelay::Unpaired)
    ));
    assert!(rig.session.handle(Event::Retry, 0).is_empty());
    assert!(rig.session.handle(Event::Tick, 0).is_empty());
}
