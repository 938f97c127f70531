//! What Prometheus is told. No label holds the name of a key, a site or a workspace.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    call_seconds: Family<Labels<1>, Histogram>,
    pub calls_under_way: Gauge,
    pub forwarded: Counter,
    pub refused_keys: Counter,
    pub rate_limited: Counter,
    pub browsers: Gauge,
    pub workspaces: Gauge,
    pub relays: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut registry = Registry::with_prefix("blindfill");
        let from_a_millisecond: fn() -> _ = || Histogram::new(exponential_buckets(0.001, 2.0, 16));
        let call_seconds = Family::new_with_constructor(from_a_millisecond);
        registry.register(
            "call_seconds",
            "Time to answer a tool call",
            call_seconds.clone(),
        );
        Self {
            calls: add(
                &mut registry,
                "calls",
                "Tool calls, by their error code or ok",
            ),
            call_seconds,
            calls_under_way: add(
                &mut registry,
                "calls_under_way",
                "Tool calls not yet answered",
            ),
            forwarded: add(
                &mut registry,
                "forwarded_calls",
                "Calls sent on to another relay",
            ),
            refused_keys: add(
                &mut registry,
                "refused_keys",
                "Requests with a wrong or revoked key",
            ),
            rate_limited: add(
                &mut registry,
                "rate_limited",
                "Requests over their key's limits",
            ),
            browsers: add(
                &mut registry,
                "browsers",
                "Browsers connected to this relay",
            ),
            workspaces: add(
                &mut registry,
                "open_workspaces",
                "Workspaces in this relay's memory",
            ),
            relays: add(
                &mut registry,
                "relays",
                "Running relays that share the vault",
            ),
            registry,
        }
    }
}

impl Metrics {
    pub fn count_call(&self, tool: String, result: String, took: Duration) {
        self.call_seconds
            .get_or_create(&[("tool", tool.clone())])
            .observe(took.as_secs_f64());
        self.calls
            .get_or_create(&[("tool", tool), ("result", result)])
            .inc();
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to a string does not fail");
        text
    }
}

fn add<M>(registry: &mut Registry, name: &str, help: &str) -> M
where
    M: prometheus_client::registry::Metric + Clone + Default,
{
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}
