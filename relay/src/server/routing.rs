//! Taking a call to the relay that holds its browser. Only that relay asks the gate and opens the
//! secret, so what passes between relays is what the agent sent and what it will be told.

use std::sync::Arc;
use std::time::{Duration, Instant};

use extension_core::error::Result;
use extension_core::tools::{Access, Name, TabChoice, Tool, typed};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Caller, Workspaces};
use crate::browsers::{RECONNECT_WITHIN, no_browser};
use crate::cluster::{Member, PeerMessage};

const LOOK_EVERY: Duration = Duration::from_millis(50);

/// What one relay asks of another.
#[derive(Serialize, Deserialize)]
pub(super) enum PeerRequest {
    Call {
        workspace: String,
        key: String,
        tool: Name,
        arguments: Value,
    },
    Lock,
}

impl Caller {
    /// Gives nothing if the call is this relay's to serve, or to refuse.
    pub(super) async fn holder_of_browser(
        &self,
        tool: &Tool,
        arguments: &Value,
    ) -> Result<Option<Member>> {
        let Self { relay, key } = self;
        let needs_browser = tool.bridged && tool.access == Access::Agent;
        let Some(cluster) = relay.host.cluster.as_ref().filter(|_| needs_browser) else {
            return Ok(None);
        };
        let tab: TabChoice = typed(arguments.clone())?;
        let mut ids: Vec<_> = relay
            .browsers
            .pairings
            .find(&key.id)
            .iter()
            .map(|it| it.id.clone())
            .collect();
        ids.push(key.id.clone());
        let deadline = Instant::now() + RECONNECT_WITHIN;
        loop {
            let elsewhere = cluster.held_elsewhere(&ids).await?;
            let Some(id) = relay
                .browsers
                .choose_browser(key, &tab, |id| elsewhere.contains_key(id))?
            else {
                return Ok(None);
            };
            let is_here = id == key.id || relay.browsers.link(&id).is_some();
            if is_here || elsewhere.contains_key(&id) || Instant::now() >= deadline {
                return Ok(elsewhere.get(&id).copied());
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    pub(super) async fn forward(
        &self,
        holder: Member,
        tool: Name,
        arguments: Value,
    ) -> Result<Value> {
        let host = &self.relay.host;
        host.metrics.forwarded.inc();
        let (workspace, key) = (self.relay.storage.workspace.id.clone(), self.key.id.clone());
        let request = json!(PeerRequest::Call {
            workspace,
            key,
            tool,
            arguments
        });
        host.cluster
            .as_ref()
            .ok_or_else(no_browser)?
            .ask(holder, request)
            .await
    }
}

impl Workspaces {
    pub(super) async fn answer(self: Arc<Self>, mut message: PeerMessage) {
        let Some(cluster) = &self.host.cluster else {
            return;
        };
        let request: Result<PeerRequest> = typed(message.body.take());
        match request {
            Ok(PeerRequest::Call {
                workspace,
                key,
                tool,
                arguments,
            }) => {
                let result = self
                    .serve_forwarded(&workspace, &key, tool, arguments)
                    .await;
                cluster.answer(&message, result).await;
            }
            Ok(PeerRequest::Lock) => {
                // First, because locking ends this process.
                cluster.answer(&message, Ok(Value::Null)).await;
                self.host.locking.notify_one();
            }
            Err(error) => cluster.answer(&message, Err(error)).await,
        }
    }

    /// The call is checked again, and never sent further.
    async fn serve_forwarded(
        &self,
        workspace: &str,
        key_id: &str,
        tool: Name,
        arguments: Value,
    ) -> Result<Value> {
        let relay = self.with_id(workspace).await?;
        let caller = Caller {
            key: relay.fills.current_key(key_id).await?,
            relay,
        };
        caller.require_allowed(tool.tool(), &arguments)?;
        let _under_way = caller.begin()?;
        Box::pin(caller.serve(tool, arguments)).await
    }
}
