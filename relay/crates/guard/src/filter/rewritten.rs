//! The addresses whose request or response a driver has changed. What came from them is not known to
//! be the server's, even later, since the browser may have cached it.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;

use crate::filter::commands::{Params, Refusal};

const MAX_PAUSED: usize = 4096;
const MAX_ADDRESSES: usize = 1 << 20;
const OVERRIDES: [&str; 6] = [
    "url",
    "method",
    "postData",
    "headers",
    "responseCode",
    "responseHeaders",
];

/// Addresses are kept as hashes, because a driver chooses their length.
#[derive(Default)]
pub struct Rewritten {
    hasher: RandomState,
    /// The requests that drivers were last offered, by id.
    paused: VecDeque<(String, u64)>,
    addresses: HashSet<u64>,
    /// There were too many to remember, so any address may be among them.
    has_lost_count: bool,
}

impl Rewritten {
    pub fn has(&self, address: &str) -> bool {
        self.has_lost_count || self.addresses.contains(&self.hash(address))
    }

    /// Takes note of a request that a driver is about to be offered.
    pub fn offer(&mut self, request_id: &str, address: &str) {
        if self.paused.len() == MAX_PAUSED {
            self.paused.pop_front();
        }
        self.paused
            .push_back((request_id.to_owned(), self.hash(address)));
    }

    /// Takes note of a driver's command. It may change only a request that it was offered.
    pub fn on_command(&mut self, method: &str, params: &Params) -> Result<(), Refusal> {
        let has = |name: &&str| !matches!(params.get::<Value>(name), Ok(None));
        let is_change = match method {
            "Fetch.fulfillRequest" => true,
            "Fetch.continueRequest" | "Fetch.continueResponse" => OVERRIDES.iter().any(has),
            _ => false,
        };
        if !is_change {
            return Ok(());
        }
        let id: String = params.get("requestId")?.unwrap_or_default();
        let offered = self.paused.iter().rev().find(|(offered, _)| *offered == id);
        let (_, address) = offered.ok_or(Refusal::Absent("Invalid InterceptionId."))?;
        self.has_lost_count |= self.addresses.len() == MAX_ADDRESSES;
        self.addresses
            .extend((!self.has_lost_count).then_some(address));
        Ok(())
    }

    fn hash(&self, address: &str) -> u64 {
        self.hasher.hash_one(address.split('#').next())
    }
}
