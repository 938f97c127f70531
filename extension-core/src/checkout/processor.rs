//! The parties, other than the merchant, whose frames may receive a card.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::tools::limits::MAX_LINE;
use crate::uri::{PageUrl, Site};

/// Sites that, with their subdomains, show checkouts for any seller who signs up.
const SHARED_SITES: &str = "2checkout.com adyen.com adyen.link authorize.net braintreegateway.com \
    checkout.com checkout.square.site gumroad.com mollie.com paddle.com pay.shopify.com paypal.com \
    paystack.com razorpay.com shop.app square.link stripe.com sumup.com worldpay.com";

const MAX_HOSTS: usize = 20;
const ADYEN_REGIONS: [&str; 7] = [
    "test",
    "live",
    "live-us",
    "live-au",
    "live-apse",
    "live-in",
    "live-nea",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Processor {
    #[schemars(length(max = MAX_LINE))]
    pub name: String,
    /// The https hosts of its card frames. A leading `*.` stands for any subdomain.
    #[schemars(length(max = MAX_HOSTS), inner(length(max = MAX_LINE)))]
    pub frames: Vec<String>,
    /// The other https hosts that those frames send the card to.
    #[schemars(length(max = MAX_HOSTS), inner(length(max = MAX_LINE)))]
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
            &[
                "js.stripe.com",
                "*.js.stripe.com",
                "checkout.stripe.com",
                "buy.stripe.com",
            ],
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

/// Whether a checkout on this site may be any seller's, so that the site does not say who is paid.
pub fn serves_many_sellers(site: &Site, processors: &[Processor]) -> bool {
    let is_listed = |name: &str| SHARED_SITES.split(' ').any(|it| it == name);
    let is_own_page = |page: PageUrl| processors.iter().any(|it| it.has_own_page(&page));
    site.and_parents().any(is_listed)
        || [site.to_string(), format!("www.{site}")]
            .iter()
            .filter_map(|host| PageUrl::parse_typed(host))
            .any(is_own_page)
}

impl Processor {
    /// A shop that sends cards straight to another party is listed as a frame too, but the page is
    /// the shop's own.
    fn has_own_page(&self, page: &PageUrl) -> bool {
        let mut receivers = self
            .posts_to
            .iter()
            .filter_map(|it| PageUrl::parse_typed(it));
        self.serves(page)
            && (self.posts_to.is_empty() || receivers.any(|it| it.shares_owner_with(page)))
    }

    /// Whether the address is on the registrable domain of one of its frames. The browser may run
    /// all such pages in one process.
    pub fn shares_domain_with(&self, url: &PageUrl) -> bool {
        let hosts = self.frames.iter().map(|it| it.trim_start_matches("*."));
        hosts
            .filter_map(PageUrl::parse_typed)
            .any(|frame| frame.realm() == url.realm())
    }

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
