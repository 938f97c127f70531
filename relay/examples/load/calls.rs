//! The agents: three ways to offer `fill_login` calls, and the count of what became of them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use extension_core::outcome::Outcome;
use extension_core::secret::random;
use futures_util::future::select_all;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::Result;
use crate::http::Http;
use crate::set_up::User;

/// A relay that has fallen this far behind is offered no more until it catches up.
const MAX_UNANSWERED: usize = 10_000;
const GIVE_UP_AFTER: Duration = Duration::from_secs(60);

pub struct Callers {
    pub users: Vec<User>,
    relays: Vec<Http>,
    calls: AtomicUsize,
}

#[derive(Default)]
pub struct Tally {
    latencies: Vec<Duration>,
    /// How many, by cause.
    failures: BTreeMap<String, usize>,
}

#[derive(Deserialize)]
struct Reply {
    outcome: Outcome,
}

impl Callers {
    pub fn new(relays: Vec<Http>, users: Vec<User>) -> Self {
        Self {
            users,
            relays,
            calls: 0.into(),
        }
    }

    /// How many forms the browsers have filled with the right password.
    pub fn filled(&self) -> usize {
        self.users
            .iter()
            .map(|user| user.browser.filled.load(Relaxed))
            .sum()
    }

    /// Each call is made when it is due, whatever became of the others, and is timed from then.
    pub async fn at_rate(
        self: &Arc<Self>,
        users: Range<usize>,
        rate: u32,
        length: Duration,
    ) -> Tally {
        let (started, mut tally, mut calls) = (Instant::now(), Tally::default(), JoinSet::new());
        let schedule = (0..).map(|number| Duration::from_secs(number) / rate);
        for (after, user) in schedule
            .take_while(|after| *after < length)
            .zip(users.cycle())
        {
            let due = started + after;
            if Instant::now() < due {
                sleep_until(due).await;
            }
            while let Some(done) = calls.try_join_next() {
                tally.count(done.unwrap_or_else(|panic| Err(panic.into())));
            }
            if calls.len() < MAX_UNANSWERED {
                calls.spawn(Arc::clone(self).fill(user, due));
            } else {
                tally.count(Err("not sent".into()));
            }
        }
        calls
            .join_all()
            .await
            .into_iter()
            .for_each(|done| tally.count(done));
        tally
    }

    /// Keeps `count` calls under way.
    pub async fn back_to_back(
        self: &Arc<Self>,
        users: Range<usize>,
        count: usize,
        length: Duration,
    ) -> Tally {
        let (end, mut tally, mut calls) =
            (Instant::now() + length, Tally::default(), JoinSet::new());
        for user in users.cycle().take_while(|_| Instant::now() < end) {
            calls.spawn(Arc::clone(self).fill(user, Instant::now()));
            if calls.len() >= count
                && let Some(done) = calls.join_next().await
            {
                tally.count(done.unwrap_or_else(|panic| Err(panic.into())));
            }
        }
        calls
            .join_all()
            .await
            .into_iter()
            .for_each(|done| tally.count(done));
        tally
    }

    /// Keeps a call waiting for each of these users, and ends if one succeeds.
    pub async fn keep_waiting(self: &Arc<Self>, users: Range<usize>) {
        let waits = users.map(|user| {
            Box::pin(async move {
                while Arc::clone(self).fill(user, Instant::now()).await.is_err() {
                    sleep(Duration::from_millis(100)).await;
                }
            })
        });
        select_all(waits).await;
    }

    async fn fill(self: Arc<Self>, user: usize, due: Instant) -> Result<Duration> {
        let relay = &self.relays[usize::from(random::<1>()[0]) % self.relays.len()];
        // A tab takes one fill at a time, so each call has its own.
        let arguments = format!(r#"{{"tabId":{}}}"#, self.calls.fetch_add(1, Relaxed));
        let call = relay.send(
            "POST /v1/tools/fill_login",
            &self.users[user].key,
            &arguments,
        );
        match timeout(GIVE_UP_AFTER, call).await?? {
            Reply {
                outcome: Outcome::Submitted,
            } => Ok(due.elapsed()),
            Reply { outcome } => Err(format!("{outcome:?}").into()),
        }
    }
}

impl Tally {
    pub fn successes(&self) -> usize {
        self.latencies.len()
    }

    pub fn summary(mut self, length: Duration) -> Value {
        self.latencies.sort_unstable();
        let milliseconds = |rank: usize| {
            let at = (rank * self.latencies.len()).div_ceil(100).checked_sub(1)?;
            Some(self.latencies[at].as_secs_f64() * 1000.0)
        };
        json!({
            "fills": self.successes(),
            "seconds": length.as_secs_f64(),
            "p50": milliseconds(50),
            "p99": milliseconds(99),
            "slowest": milliseconds(100),
            "failures": self.failures,
        })
    }

    fn count(&mut self, call: Result<Duration>) {
        match call {
            Ok(latency) => self.latencies.push(latency),
            Err(cause) => *self.failures.entry(cause.to_string()).or_default() += 1,
        }
    }
}
