//! The agent's side of a request: asking for a missing login, and waiting for the answer.

use std::time::Duration;

use extension_core::approval::GrantScope;
use extension_core::error::Result;
use extension_core::tools::limits::MAX_WAIT_SECONDS;
use extension_core::tools::{RequestReply, RequestStatus, VaultRequest, VaultStatus};
use store::now;
use vault::access::AgentKey;
use vault::gate::{Request, RequestKind, State, Task};

use super::Fills;
use super::tokens::page_url;

impl Fills {
    pub(crate) async fn request_login(
        &self,
        key: &AgentKey,
        arguments: VaultRequest,
    ) -> Result<RequestReply> {
        let url = page_url(&arguments.url)?;
        self.gate.require_not_forbidden(&url.site())?;
        let kind = RequestKind::SaveLogin {
            url: page_url(&url.origin())?,
        };
        let request = self
            .gate
            .ask(
                key,
                kind,
                &Task {
                    text: arguments.task.as_deref(),
                    id: None,
                },
            )
            .await?;
        standing(&request)
    }

    pub(crate) async fn request_status(
        &self,
        key: &AgentKey,
        arguments: VaultStatus,
    ) -> Result<RequestReply> {
        let look = || {
            let request = self.gate.requests.with_id(&arguments.request_id, now())?;
            if request.key_id == key.id {
                Ok(request)
            } else {
                Err(Request::unknown())
            }
        };
        let changes = self.gate.requests.changes();
        let answered = async {
            loop {
                let seen = changes.count();
                if !look().is_ok_and(|request| request.state == State::Pending) {
                    return;
                }
                changes.after(seen).await;
            }
        };
        let limit = Duration::from_secs(arguments.wait_seconds.unwrap_or(MAX_WAIT_SECONDS));
        // Running out of time is an answer too: it is still pending.
        self.host
            .stopping
            .run_until_cancelled(tokio::time::timeout(limit, answered))
            .await;
        Ok(status(&look()?))
    }
}

/// The reply to a call that only asks.
pub(super) fn standing(request: &Request) -> Result<RequestReply> {
    if request.state == State::Denied {
        Err(request.refusal())
    } else {
        Ok(status(request))
    }
}

fn status(request: &Request) -> RequestReply {
    let (status, next) = match request.state {
        State::Pending => (
            RequestStatus::Pending,
            "Show the user the approvalUrl, then wait with vault_status.",
        ),
        State::Approved(Some(GrantScope::Task)) => (
            RequestStatus::Approved,
            "Make the call now. Pass this taskId until the task is done.",
        ),
        State::Approved(_) => (RequestStatus::Approved, "Make the call now."),
        State::Denied => (RequestStatus::Denied, "Do not try again; tell the user."),
        State::Expired => (
            RequestStatus::Expired,
            "Nobody answered. Ask the user whether to try again.",
        ),
    };
    let mut reply = RequestReply::new(status, next);
    reply.request_id = Some(request.id.clone());
    match request.state {
        State::Pending => reply.approval_url = Some(request.view().approval_url),
        State::Approved(Some(scope)) => {
            reply.scope = Some(scope);
            if scope == GrantScope::Task {
                reply.task_id = Some(request.task_id.clone());
            }
        }
        _ => {}
    }
    reply
}
