//! The addresses whose request or response a driver has changed. What came from them is not known to
//! be the server's, even later, since the browser may have cached it.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};

use seal::{Header, Response};
use serde_json::Value;

use crate::chromium::paused::Paused;
use crate::filter::commands::{Params, Refusal};

const MAX_PAUSED: usize = 4096;
const MAX_ADDRESSES: usize = 1 << 20;
const OVERRIDES: [&str; 5] = [
    "url",
    "method",
    "postData",
    "responseCode",
    "responseHeaders",
];

/// Addresses are kept as hashes, because a driver chooses their length.
#[derive(Default)]
pub struct Rewritten {
    hasher: RandomState,
    /// The requests that drivers were last offered, oldest first.
    paused: VecDeque<Offer>,
    addresses: HashSet<u64>,
    /// There were too many to remember, so any address may be among them.
    has_lost_count: bool,
}

struct Offer {
    id: String,
    address: u64,
    /// Those of its headers that choose what a server answers.
    headers: Vec<u64>,
    is_passed_on: bool,
}

impl Rewritten {
    pub fn has(&self, address: &str) -> bool {
        self.has_lost_count || self.addresses.contains(&self.hash(address))
    }

    /// Whether a driver has failed the latest request to this address, or is still holding it.
    pub fn is_held(&self, address: &str) -> bool {
        let address = self.hash(address);
        let latest = self.paused.iter().rfind(|it| it.address == address);
        latest.is_some_and(|it| !it.is_passed_on)
    }

    /// Takes note of a request that a driver is about to be offered.
    pub fn offer(&mut self, paused: &Paused) {
        if self.paused.len() == MAX_PAUSED {
            // One that was held back is forgotten last, so that a flood does not hide it.
            let passed = self.paused.iter().position(|it| it.is_passed_on);
            let is_old = |at: &usize| *at < MAX_PAUSED / 2;
            self.paused.remove(passed.filter(is_old).unwrap_or(0));
        }
        let headers = paused.request.headers.iter();
        self.paused.push_back(Offer {
            id: paused.request_id.clone(),
            address: self.hash(&paused.request.url),
            headers: headers
                .filter_map(|(name, value)| self.hash_header(name, value))
                .collect(),
            is_passed_on: false,
        });
    }

    /// Takes note of a driver's command. It may change only a request that it was offered.
    pub fn on_command(&mut self, method: &str, params: &Params) -> Result<(), Refusal> {
        let has = |name: &&str| !matches!(params.get::<Value>(name), Ok(None));
        let is_replaced = match method {
            "Fetch.fulfillRequest" => true,
            "Fetch.continueRequest" | "Fetch.continueResponse" => OVERRIDES.iter().any(has),
            _ => return Ok(()),
        };
        let id: String = params.get("requestId")?.unwrap_or_default();
        let headers: Vec<Header> = params.get("headers")?.unwrap_or_default();
        let headers: Vec<_> = headers
            .iter()
            .filter_map(|it| self.hash_header(&it.name, &it.value))
            .collect();
        let Some(offer) = self.paused.iter_mut().rfind(|it| it.id == id) else {
            let is_change = is_replaced || !headers.is_empty();
            return if is_change {
                Err(Refusal::Absent("Invalid InterceptionId."))
            } else {
                Ok(())
            };
        };
        offer.is_passed_on = true;
        if is_replaced || headers.iter().any(|it| !offer.headers.contains(it)) {
            self.has_lost_count |= self.addresses.len() == MAX_ADDRESSES;
            self.addresses
                .extend((!self.has_lost_count).then_some(offer.address));
        }
        Ok(())
    }

    /// `None` for a header that a driver may add freely, such as one that names the agent.
    fn hash_header(&self, name: &str, value: &str) -> Option<u64> {
        Response::is_chosen_by_header(name, value)
            .then(|| self.hasher.hash_one((name.to_ascii_lowercase(), value)))
    }

    fn hash(&self, address: &str) -> u64 {
        self.hasher.hash_one(address.split('#').next())
    }
}
