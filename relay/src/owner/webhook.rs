//! Telling the owner that a request waits, through a webhook.

use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::audit::Entry;
use store::{Batch, Record};
use tokio::sync::broadcast;
use tokio::sync::broadcast::error::RecvError;
use url::Url;
use vault::gate::Request;

use super::Owner;
use super::authority::Authority;
use super::command::Command;

const DELIVERY_LIMIT: Duration = Duration::from_secs(10);

/// Whoever knows an ntfy topic's address can read it, so the address is a secret.
#[derive(Serialize, Deserialize)]
pub(super) struct Webhook {
    url: Secret,
}

impl Record for Webhook {
    const KIND: &'static str = "webhook";

    fn id(&self) -> &str {
        Self::KIND
    }
}

/// An address is kept only once a test message has reached it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetWebhook {
    /// With no address, the webhook is turned off.
    pub url: Option<Secret>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WebhookChange {
    pub summary: String,
}

impl Command for SetWebhook {
    type Reply = WebhookChange;

    fn authority(&self, owner: &Owner) -> Authority {
        // The relay would post, from inside its network, to wherever a tenant chose.
        if self.url.is_some() && owner.storage.workspace.name.is_some() {
            Authority::Passphrase
        } else {
            Authority::Code
        }
    }

    async fn run(self, owner: &Owner) -> Result<WebhookChange> {
        let mut batch = Batch::default();
        let summary = match self.url {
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
                    owner.console.page(""),
                )
                .await?;
                batch.put(&owner.webhook, Webhook { url });
                format!(
                    "Set the webhook to an address at {}",
                    parsed.host_str().unwrap_or_default()
                )
            }
            None => {
                batch.remove(&owner.webhook, Webhook::KIND);
                "Turned the webhook off".to_owned()
            }
        };
        owner.storage.change(Entry::change(&summary), batch).await?;
        Ok(WebhookChange { summary })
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
