//! Which requests the browser must pause. Each pause costs time, so it is as few as is safe.

use std::collections::BTreeSet;

use seal::Seal;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{SCRUBBED_RESOURCES, State};
use crate::filter::bounds::Bounds;

const REQUEST: &str = "Request";
const RESPONSE: &str = "Response";

pub fn needed(bounds: &Bounds, state: &State) -> Value {
    let mut patterns = BTreeSet::new();
    let mut add = |stage, url: &str, resources: &[&'static str]| {
        if resources.is_empty() {
            patterns.insert((stage, url.to_owned(), None));
        }
        patterns.extend(
            resources
                .iter()
                .map(|it| (stage, url.to_owned(), Some(*it))),
        );
    };
    if needs_every_request(state) {
        // Nothing narrower is listed, so the list stays the same from before a seal until its swap.
        add(REQUEST, "*", &[]);
    } else {
        for own in bounds.own_patterns() {
            add(REQUEST, &own, &[]);
        }
        for seal in &state.seals {
            if Instant::now() < seal.hold.expires {
                add(REQUEST, "*", &["Document", "XHR", "Ping"]);
            }
            if seal.is_repeating() {
                add(REQUEST, "*", &["Document"]);
            }
            // A reload or a retry sends a spent stand-in to where it went before.
            for request in seal.sent() {
                let address = if request.is_basic() {
                    request.origin
                } else {
                    request.address()
                };
                add(REQUEST, &format!("{address}*"), &["Document", "XHR"]);
            }
            add(
                REQUEST,
                &format!("{}/*", seal.frame.origin()),
                &["Document"],
            );
        }
    }
    for (site, _) in &state.watches {
        add(RESPONSE, &format!("http*{site}*"), &SCRUBBED_RESOURCES);
    }
    let patterns = patterns
        .into_iter()
        .map(|(stage, url, resource)| match resource {
            Some(it) => json!({ "requestStage": stage, "urlPattern": url, "resourceType": it }),
            None => json!({ "requestStage": stage, "urlPattern": url }),
        });
    patterns.collect()
}

/// A stand-in or a card may be sent anywhere, and a secret may be redirected anywhere.
///
/// The response to a request in flight is paused whatever the patterns are, so until it is redirected
/// it needs none.
/// While its seal lasts it counts all the same, which spares the swap a change of patterns.
fn needs_every_request(state: &State) -> bool {
    state.expected > 0
        || state
            .in_flight
            .values()
            .any(|it| it.is_redirected || Instant::now() < it.expires)
        || state.seals.iter().any(Seal::is_waiting)
        || state
            .cards
            .iter()
            .any(|it| Instant::now() < it.hold.expires)
}
