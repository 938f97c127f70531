//! Telling the owner that a request waits, through a webhook.

use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::audit::Entry;
use store::{Batch, Record};
use tokio::sync::broadcast;
use tokio::sync::broadcast::error::RecvError;
use url::Url;
use vault::gate::Request;

use super::Owner;

const DELIVERY_LIMIT: Duration = Duration::from_secs(10);

/// Whoever knows an ntfy topic's address can read it, so the address is a secret.
#[derive(Serialize, Deserialize)]
pub struct Webhook {
    url: Secret,
}

impl Record for Webhook {
    const KIND: &'static str = "webhook";

    fn id(&self) -> &str {
        Self::KIND
    }
}

impl Owner {
    /// Posts each new request to the webhook. The agent's task stays on this machine.
    pub(crate) async fn post_requests(&self, mut arrivals: broadcast::Receiver<Arc<Request>>) {
        loop {
            let request = match arrivals.recv().await {
                Ok(request) => request.view(),
                Err(RecvError::Lagged(_)) => continue,
                Err(RecvError::Closed) => return,
            };
            let Some(webhook) = self.webhook.get(Webhook::KIND) else {
                continue;
            };
            let delivery = deliver(webhook.url.clone(), request.summary, request.approval_url);
            tokio::spawn(async {
                delivery
                    .await
                    .inspect_err(|error| tracing::warn!("{error}"))
            });
        }
    }

    /// An address is kept only once a test message has reached it.
    pub(crate) async fn set_webhook(&self, url: Option<Secret>) -> Result<Value> {
        let mut batch = Batch::default();
        let summary = match url {
            Some(url) => {
                let parsed = Url::parse(url.expose().trim())
                    .ok()
                    .filter(|url| matches!(url.scheme(), "http" | "https"));
                let parsed = parsed.ok_or_else(|| {
                    Code::InvalidArguments.because("The webhook is not an http or https address. Give your ntfy topic's full URL.")
                })?;
                let url = Secret::from(parsed.as_str());
                deliver(
                    url.clone(),
                    "Requests will arrive here.".to_owned(),
                    self.console.page(""),
                )
                .await?;
                batch.put(&self.webhook, Webhook { url });
                format!(
                    "Set the webhook to an address at {}",
                    parsed.host_str().unwrap_or_default()
                )
            }
            None => {
                batch.remove(&self.webhook, Webhook::KIND);
                "Turned the webhook off".to_owned()
            }
        };
        self.storage.change(Entry::change(&summary), batch).await?;
        Ok(json!({ "summary": summary }))
    }
}

/// A POST as ntfy takes it: the message is the body, and `Click` is what a tap opens.
async fn deliver(url: Secret, message: String, click: String) -> Result<()> {
    store::blocking(move || {
        let request = crate::outbound::agent(DELIVERY_LIMIT).post(url.expose());
        let sent = request
            .header("Title", "Blindfill")
            .header("Click", &click)
            .header("Tags", "key")
            .send(&message);
        // Only causes that cannot quote the address are passed on.
        let cause = match sent {
            Ok(response) if response.status().is_success() => return Ok(()),
            Ok(response) => format!("it answered {}", response.status()),
            Err(ureq::Error::Io(cause)) => cause.kind().to_string(),
            Err(_) => "no connection could be made".to_owned(),
        };
        Err(Code::Unavailable.because(format!(
            "The webhook took no message ({cause}). Check its address and set it again."
        )))
    })
    .await
}
