//! The parties, other than the merchant, whose frames may receive a card.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::uri::PageUrl;

const ADYEN_REGIONS: [&str; 7] = [
    "test",
    "live",
    "live-us",
    "live-au",
    "live-apse",
    "live-in",
    "live-nea",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Processor {
    pub name: String,
    /// The https hosts of its card frames. A leading `*.` stands for any subdomain.
    pub frames: Vec<String>,
    /// The other https hosts that those frames send the card to.
    pub posts_to: Vec<String>,
    /// It encrypts the card inside its frames, so a stand-in cannot be swapped on the way out.
    pub encrypts: bool,
}

pub fn built_in_processors() -> Vec<Processor> {
    let owned = |hosts: &[&str]| hosts.iter().map(|host| (*host).to_owned()).collect();
    let plain = |name: &str, frames, posts_to| Processor {
        name: name.to_owned(),
        frames: owned(frames),
        posts_to: owned(posts_to),
        encrypts: false,
    };
    let braintree = [
        "payments.braintree-api.com",
        "payments.sandbox.braintree-api.com",
        "api.braintreegateway.com",
        "api.sandbox.braintreegateway.com",
    ];
    let adyen = ADYEN_REGIONS.map(|region| format!("checkoutshopper-{region}.adyen.com"));
    vec![
        plain(
            "Stripe",
            &["js.stripe.com", "*.js.stripe.com", "checkout.stripe.com"],
            &["api.stripe.com"],
        ),
        plain("Braintree", &["assets.braintreegateway.com"], &braintree),
        Processor {
            frames: adyen.into(),
            encrypts: true,
            ..plain("Adyen", &[], &[])
        },
    ]
}

impl Processor {
    pub fn serves(&self, frame: &PageUrl) -> bool {
        let origin = frame.origin();
        let Some(host) = origin.strip_prefix("https://") else {
            return false;
        };
        self.frames
            .iter()
            .any(|listed| match listed.strip_prefix('*') {
                Some(parent) => host.ends_with(parent),
                None => host == listed,
            })
    }
}
