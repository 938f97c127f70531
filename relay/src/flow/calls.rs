//! An agent's call: who makes it, whether they are within their limits, and which flow serves it.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Instant;

use extension_core::Millis;
use extension_core::error::{Code, Error, Result};
use extension_core::secret::Secret;
use extension_core::tools::{Name, Tool, typed};
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::Relay;
use crate::access::AgentKey;
use crate::{now, to_completion, word};

/// How many seconds' worth of calls a key may make at once.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(5).expect("it is not zero");
const MAX_CALLS_UNDER_WAY: usize = 128;

/// A key that has been checked, with its workspace.
#[derive(Clone)]
pub struct Caller {
    pub relay: Arc<Relay>,
    pub key: Arc<AgentKey>,
}

pub(super) struct Activity {
    last_call: AtomicI64,
    rate: DefaultDirectRateLimiter,
    under_way: Arc<Semaphore>,
}

impl Relay {
    pub(super) async fn authenticate(self: Arc<Self>, bearer: &Secret) -> Result<Caller> {
        self.host.require_serving()?;
        // A known key costs the database nothing here. What it asks for is checked again, against
        // current records, once its whole request has arrived.
        let known = self
            .records
            .require_trusted()
            .and_then(|()| self.keys.with_bearer(bearer));
        let key = match known {
            Ok(key) => key,
            Err(_) => {
                self.require_current().await?;
                self.keys
                    .with_bearer(bearer)
                    .inspect_err(|_| _ = self.host.metrics.refused_keys.inc())?
            }
        };
        self.count_request(&key)?;
        Ok(Caller { relay: self, key })
    }

    pub(super) fn last_call(&self, key: &AgentKey) -> Option<Millis> {
        self.activity
            .lock()
            .get(&key.id)
            .map(|activity| activity.last_call.load(Ordering::Relaxed))
    }

    /// The key as it is now, unless it has been revoked.
    pub(super) async fn current_key(&self, id: &str) -> Result<Arc<AgentKey>> {
        self.require_current().await?;
        self.unrevoked(id)
    }

    /// The same, for a caller who has just taken a lock.
    pub(super) fn unrevoked(&self, id: &str) -> Result<Arc<AgentKey>> {
        self.keys.get(id).ok_or_else(|| {
            Code::Unauthorized.because("The key has been revoked. Ask the owner for a new one.")
        })
    }

    fn count_request(&self, key: &AgentKey) -> Result<()> {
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

impl Caller {
    pub async fn call(self, name: &str, arguments: Value) -> Result<Value> {
        let (started, tool) = (Instant::now(), Tool::named(name)?);
        let (relay, key) = (self.relay.clone(), self.key.clone());
        let work = Box::pin(async move {
            self.require_allowed(tool, &arguments)?;
            let _under_way = self.begin()?;
            self.relay.current_key(&self.key.id).await?;
            match self.holder_of_browser(tool, &arguments).await? {
                Some(holder) => self.forward(holder, tool.name, arguments).await,
                None => self.serve(tool.name, arguments).await,
            }
        });
        let result = if tool.read_only {
            work.await
        } else {
            to_completion(work).await
        };
        let outcome = result
            .as_ref()
            .map_or_else(|error| word(error.code), |_| "ok".to_owned());
        let (workspace, milliseconds) = (&relay.workspace.id, started.elapsed().as_millis() as u64);
        tracing::debug!(
            workspace,
            key = key.id,
            tool = name,
            result = outcome,
            milliseconds,
            "call"
        );
        relay
            .host
            .metrics
            .count_call(name.to_owned(), outcome, started.elapsed());
        result
    }

    pub(super) fn require_allowed(&self, tool: &Tool, arguments: &Value) -> Result<()> {
        if !self.key.may(tool.access) {
            return Err(Code::Forbidden.because(format!(
                "This key's scopes do not cover {}. The owner can create a key that does.",
                word(tool.name)
            )));
        }
        tool.check(arguments)
    }

    /// Takes one of the key's places for a call, and holds off a shutdown.
    pub(super) fn begin(&self) -> Result<(OwnedSemaphorePermit, TaskTrackerToken)> {
        let token = self.relay.host.calls.token();
        self.relay.host.require_serving()?;
        let place = self
            .relay
            .activity_of(&self.key)
            .under_way
            .clone()
            .try_acquire_owned();
        let place = place.map_err(|_| {
            let message = format!(
                "This key has {MAX_CALLS_UNDER_WAY} calls under way. Wait for their replies."
            );
            self.relay.over_limit(message, 1)
        })?;
        Ok((place, token))
    }

    /// Work that is not a tool's, under the same limits, and finished even if the caller hangs up.
    pub(super) async fn complete<T, F>(self, work: impl FnOnce(Self) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let under_way = self.begin()?;
        let work = work(self);
        to_completion(async move {
            let _under_way = under_way;
            work.await
        })
        .await
    }

    /// On this relay. The arguments have been checked.
    pub(super) async fn serve(&self, tool: Name, arguments: Value) -> Result<Value> {
        let Self { relay, key } = self;
        match tool {
            Name::DetectLogin => relay.detect_login(key, typed(arguments)?).await,
            Name::GetLoginFields => relay.login_fields(key, typed(arguments)?).await,
            Name::FillLogin => relay.fill_login(key, typed(arguments)?).await,
            Name::StoreVaultCredential => relay.inject_login(key, typed(arguments)?).await,
            Name::VaultList => relay.list_logins(typed(arguments)?),
            Name::VaultRequest => relay.request_login(key, typed(arguments)?).await,
            Name::VaultStatus => relay.request_status(key, typed(arguments)?).await,
            Name::DetectCheckout => relay.detect_checkout(key, typed(arguments)?).await,
            Name::FillCard | Name::PayCheckout => relay.pay(key, tool, typed(arguments)?).await,
            Name::StoreCardData => relay.supply_card(key, typed(arguments)?).await,
            Name::RequestConfirmation => relay.request_confirmation(key, typed(arguments)?).await,
            Name::GetAddressFields => relay.address_fields(key, typed(arguments)?).await,
            Name::FillAddress | Name::FillVerifiedAddress => {
                relay.fill_address(key, tool, typed(arguments)?).await
            }
        }
    }
}
