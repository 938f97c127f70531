//! How often each key may call, and how many calls it may have under way.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use extension_core::Millis;
use extension_core::error::{Code, Error, Result};
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use store::changes::Changes;
use store::now;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use vault::access::AgentKey;

use crate::host::Host;

/// How many seconds' worth of calls a key may make at once.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(5).expect("it is not zero");
const MAX_CALLS_UNDER_WAY: usize = 128;

pub struct Limits {
    host: Arc<Host>,
    changes: Changes,
    /// By key, since this relay started.
    activity: Mutex<HashMap<String, Arc<Activity>>>,
}

struct Activity {
    last_call: AtomicI64,
    rate: DefaultDirectRateLimiter,
    under_way: Arc<Semaphore>,
}

impl Limits {
    pub fn new(host: Arc<Host>, changes: Changes) -> Self {
        Self {
            host,
            changes,
            activity: Mutex::default(),
        }
    }

    pub fn forget(&self, key_id: &str) {
        self.activity.lock().remove(key_id);
    }

    /// Takes one of the key's places for a call.
    pub fn begin_call(&self, key: &AgentKey) -> Result<OwnedSemaphorePermit> {
        self.activity_of(key)
            .under_way
            .clone()
            .try_acquire_owned()
            .map_err(|_| {
                let message = format!(
                    "This key has {MAX_CALLS_UNDER_WAY} calls under way. Wait for their replies."
                );
                self.over_limit(message, 1)
            })
    }

    pub fn last_call(&self, key: &AgentKey) -> Option<Millis> {
        self.activity
            .lock()
            .get(&key.id)
            .map(|activity| activity.last_call.load(Ordering::Relaxed))
    }

    pub fn count_request(&self, key: &AgentKey) -> Result<()> {
        let activity = self.activity_of(key);
        activity.last_call.store(now(), Ordering::Relaxed);
        activity.rate.check().map_err(|refusal| {
            let seconds = refusal
                .wait_time_from(activity.rate.clock().now())
                .as_secs()
                + 1;
            let limit = self.host.settings.calls_a_second;
            self.over_limit(
                format!("This key is limited to {limit} calls a second. Slow down."),
                seconds,
            )
        })
    }

    fn over_limit(&self, message: String, seconds: u64) -> Error {
        self.host.metrics.rate_limited.inc();
        Code::RateLimited
            .because(message)
            .with("retryAfterSeconds", seconds)
    }

    fn activity_of(&self, key: &AgentKey) -> Arc<Activity> {
        let mut all = self.activity.lock();
        if let Some(known) = all.get(&key.id) {
            return known.clone();
        }
        self.changes.announce();
        let rate = self.host.settings.calls_a_second;
        let activity = Arc::new(Activity {
            last_call: AtomicI64::new(now()),
            rate: RateLimiter::direct(
                Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS)),
            ),
            under_way: Arc::new(Semaphore::new(MAX_CALLS_UNDER_WAY)),
        });
        all.insert(key.id.clone(), activity.clone());
        activity
    }
}
