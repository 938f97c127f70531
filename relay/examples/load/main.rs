//! The clients of the load benchmark, which `tests/bench/load.mjs` runs: agents that call
//! `fill_login`, and the browsers that answer for them.
//!
//! Standard input is a [`Plan`] in JSON, and standard output the results. Everything runs on one
//! thread, to leave the rest of the machine to the relay.

mod browser;
mod calls;
mod http;
mod set_up;
mod usage;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use extension_core::secret::Secret;
use futures_util::future::LocalBoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use self::calls::{Callers, Tally};
use self::http::Http;
use self::usage::Usage;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Enough calls under way to fill the audit log's batches.
const BUSY_CALLERS: usize = 256;
const FLOODERS: usize = 32;
const SOAK_SAMPLES: u32 = 10;

#[derive(Deserialize)]
struct Plan {
    relays: Vec<SocketAddr>,
    pids: Vec<u32>,
    passphrase: Secret,
    logins: Vec<Login>,
    browsers: usize,
    /// Fills a second.
    rate: u32,
    /// For each measurement.
    seconds: u64,
    soak: u64,
}

#[derive(Clone, Deserialize)]
struct Login {
    url: String,
    password: Secret,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let plan: Plan = serde_json::from_reader(io::stdin())?;
    if !plan.relays.iter().all(|relay| relay.ip().is_loopback()) {
        return Err("the relays must be on loopback".into());
    }
    let usage = Usage::of(&plan.pids);
    let relays: Vec<_> = plan.relays.iter().copied().map(Http::new).collect();

    let started = Instant::now();
    let users = set_up::enrol(&plan, &relays).await?;
    let (enrolling, unconnected) = (started.elapsed(), usage.megabytes()?);
    eprintln!("Created {} keys in {enrolling:.1?}", users.len());
    let started = Instant::now();
    let mut connections = set_up::connect(&users).await?;
    let connecting = started.elapsed();
    sleep(Duration::from_secs(1)).await;
    let connected = usage.megabytes()?;
    eprintln!("Connected in {connecting:.1?}: {connected:.1?} MB");

    let callers = Arc::new(Callers::new(relays, users));
    let mut results = tokio::select! {
        results = measure(&plan, &callers, &usage) => results?,
        Some(ended) = connections.join_next() => {
            return Err(format!("a browser stopped: {:?}", ended?).into());
        }
    };
    results["memory"] = json!({ "unconnected": unconnected, "connected": connected });
    results["enrolling"] = enrolling.as_secs_f64().into();
    results["connecting"] = connecting.as_secs_f64().into();
    results["filled"] = callers.filled().into();
    println!("{results}");
    Ok(())
}

async fn measure(plan: &Plan, callers: &Arc<Callers>, usage: &Usage) -> Result<Value> {
    let length = Duration::from_secs(plan.seconds);
    let run = async |name: &str, calls: LocalBoxFuture<'_, Tally>| -> Result<Value> {
        let (started, cpu, filled) = (Instant::now(), usage.cpu()?, callers.filled());
        let tally = calls.await;
        if callers.filled() - filled < tally.successes() {
            return Err("the relay reported a fill that no browser made".into());
        }
        let mut row = tally.summary(started.elapsed());
        row["relayCpu"] = (usage.cpu()?.relays - cpu.relays).into();
        row["clientCpu"] = (usage.cpu()?.clients - cpu.clients).into();
        row["megabytes"] = usage.megabytes()?.into();
        eprintln!("{name}: {row}");
        Ok(row)
    };
    let everyone = 0..plan.browsers;
    let steadily = |length| Box::pin(callers.at_rate(everyone.clone(), plan.rate, length));
    callers
        .back_to_back(everyone.clone(), BUSY_CALLERS, Duration::from_secs(1))
        .await;
    let flat_out = callers.back_to_back(everyone.clone(), BUSY_CALLERS, length);
    let highest = run("Highest", Box::pin(flat_out)).await?;
    let steady = run("Steady", steadily(length)).await?;

    let mut soak = Vec::new();
    for _ in 0..if plan.soak > 0 { SOAK_SAMPLES } else { 0 } {
        soak.push(
            run(
                "Soak",
                steadily(Duration::from_secs(plan.soak) / SOAK_SAMPLES),
            )
            .await?,
        );
    }

    // At a lower rate, so that a delay is the relay's doing and not that of a machine with no time left.
    let (flooder, silent) = (0..1, 1..1 + plan.browsers.div_ceil(100));
    let others = || callers.at_rate(silent.end..plan.browsers, plan.rate.div_ceil(4), length);
    let undisturbed = others().await;
    let (flooded, flood) = tokio::join!(others(), callers.back_to_back(flooder, FLOODERS, length));
    callers.users[silent.clone()]
        .iter()
        .for_each(|it| it.browser.is_silent.store(true, Relaxed));
    let kept_waiting = tokio::select! {
        tally = others() => tally,
        () = callers.keep_waiting(silent.clone()) => return Err("a silent browser filled".into()),
    };
    Ok(json!({
        "highest": highest,
        "steady": steady,
        "soak": soak,
        "undisturbed": undisturbed.summary(length),
        "flooded": flooded.summary(length),
        "flood": flood.summary(length),
        "keptWaiting": kept_waiting.summary(length),
        "silent": silent.len(),
    }))
}
