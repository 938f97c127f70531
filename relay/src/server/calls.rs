//! An agent's call: who makes it, whether they are within their limits, and which service serves it.

use std::sync::Arc;
use std::time::Instant;

use extension_core::bridge::Credentials;
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::tools::{FillAddress, Name, TokenExchangeReply, Tool, typed, word};
use serde_json::{Value, json};
use store::to_completion;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::task::task_tracker::TaskTrackerToken;
use vault::access::AgentKey;

use super::Relay;

/// A key that has been checked, with its workspace.
#[derive(Clone)]
pub struct Caller {
    pub relay: Arc<Relay>,
    pub key: Arc<AgentKey>,
}

impl Relay {
    pub(super) async fn authenticate(self: Arc<Self>, bearer: &Secret) -> Result<Caller> {
        self.host.require_serving()?;
        // A known key costs the database nothing here. What it asks for is checked again, against
        // current records, once its whole request has arrived.
        let known = self
            .storage
            .records
            .require_trusted()
            .and_then(|()| self.keys.with_bearer(bearer));
        let key = match known {
            Ok(key) => key,
            Err(_) => {
                self.storage.require_current().await?;
                self.keys
                    .with_bearer(bearer)
                    .inspect_err(|_| _ = self.host.metrics.refused_keys.inc())?
            }
        };
        self.limits.count_request(&key)?;
        Ok(Caller { relay: self, key })
    }
}

impl Caller {
    pub async fn call(self, name: &str, arguments: Value) -> Result<Value> {
        let (started, tool) = (Instant::now(), Tool::named(name)?);
        let (relay, key) = (self.relay.clone(), self.key.clone());
        let work = Box::pin(async move {
            self.require_allowed(tool, &arguments)?;
            let _under_way = self.begin()?;
            self.relay.fills.current_key(&self.key.id).await?;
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
        let (workspace, milliseconds) = (
            &relay.storage.workspace.id,
            started.elapsed().as_millis() as u64,
        );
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

    /// The only way that a key ever receives a password.
    pub async fn exchange_token(self, arguments: Value) -> Result<TokenExchangeReply> {
        self.complete(|Self { relay, key }| async move {
            relay.fills.exchange_token(&key, arguments).await
        })
        .await
    }

    /// Credentials for a browser that an `extension:bridge` key runs itself. They replace its last.
    pub async fn bridge_credentials(self) -> Result<Credentials> {
        self.complete(|Self { relay, key }| async move {
            relay.browsers.issue_bridge_credentials(&key).await
        })
        .await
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
        let place = self.relay.limits.begin_call(&self.key)?;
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
        let (fills, key) = (&self.relay.fills, &self.key);
        Ok(match tool {
            Name::DetectLogin => json!(fills.detect_login(key, typed(arguments)?).await?),
            Name::GetLoginFields => json!(fills.login_fields(key, typed(arguments)?).await?),
            Name::FillLogin => json!(fills.fill_login(key, typed(arguments)?).await?),
            Name::StoreVaultCredential => json!(fills.inject_login(key, typed(arguments)?).await?),
            Name::VaultList => json!(fills.list_logins(typed(arguments)?)?),
            Name::VaultRequest => json!(fills.request_login(key, typed(arguments)?).await?),
            Name::VaultStatus => json!(fills.request_status(key, typed(arguments)?).await?),
            Name::DetectCheckout => json!(fills.detect_checkout(key, typed(arguments)?).await?),
            Name::FillCard | Name::PayCheckout => {
                json!(fills.pay(key, tool, typed(arguments)?).await?)
            }
            Name::StoreCardData => json!(fills.supply_card(key, typed(arguments)?).await?),
            Name::RequestConfirmation => {
                json!(fills.request_confirmation(key, typed(arguments)?).await?)
            }
            Name::GetAddressFields => json!(fills.address_fields(key, typed(arguments)?).await?),
            Name::FillAddress => {
                let FillAddress { fill, address_data } = typed(arguments)?;
                json!(fills.fill_address(key, tool, fill, address_data).await?)
            }
            Name::FillVerifiedAddress => json!(
                fills
                    .fill_address(key, tool, typed(arguments)?, None)
                    .await?
            ),
        })
    }
}
