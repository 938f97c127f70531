//! The popup of the owner's own browser: what it is told is waiting, and what it decides.

use std::sync::Arc;

use extension_core::approval::{Decision, Waiting};
use extension_core::bridge::ToExtension;
use extension_core::error::{Code, Result};
use tokio::sync::mpsc;
use vault::access::Pairing;

use super::Owner;
use super::approvals::{Approve, Deny};
use super::authority::Authority;
use super::proof::Proof;
use crate::browsers::bridge::Link;

impl Owner {
    /// Keeps one browser's popup current and carries out its decisions, for as long as it is connected.
    pub(crate) async fn attend_popup(
        self: &Arc<Self>,
        browser_id: &str,
        link: Link,
        mut decisions: mpsc::Receiver<(u32, Decision)>,
    ) {
        self.storage.changes.announce();
        let changes = self.gate.requests.changes();
        let mut told = Waiting::default();
        // A browser that an agent drives or a key holds is not the owner's, and decides nothing.
        while let Some(pairing) = self
            .browsers
            .pairings
            .get(browser_id)
            .filter(|pairing| pairing.holder.is_none())
        {
            let seen = changes.count();
            let waiting = Waiting {
                requests: self.waiting_requests(),
                needs_code: !pairing.skips_code,
            };
            if waiting != told {
                link.tell(ToExtension::Waiting(waiting.clone())).await;
                told = waiting;
            }
            tokio::select! {
                () = changes.after(seen) => {}
                Some((id, decision)) = decisions.recv() => {
                    let error = Box::pin(self.decide_in_popup(&pairing, decision)).await.err();
                    link.tell(ToExtension::Decided { id, error }).await;
                }
            }
        }
        while let Some((id, _)) = decisions.recv().await {
            let error = Some(
                Code::Forbidden.because("This browser cannot answer requests. Use the console."),
            );
            link.tell(ToExtension::Decided { id, error }).await;
        }
    }

    async fn decide_in_popup(
        self: &Arc<Self>,
        pairing: &Pairing,
        decision: Decision,
    ) -> Result<()> {
        // Another relay may have unpaired it a moment ago.
        self.storage.require_current().await?;
        if self
            .browsers
            .pairings
            .get(&pairing.id)
            .is_none_or(|current| current.secret != pairing.secret)
        {
            return Err(
                Code::Unauthorized.because("This browser is no longer paired. Pair it again.")
            );
        }
        let Decision {
            request_id: request,
            approve,
            scope,
            code,
        } = decision;
        if !approve {
            return self
                .administer(Authority::Session, Deny { request })
                .await
                .map(drop);
        }
        let authority = match code {
            _ if pairing.skips_code => Authority::Code,
            Some(code) => self.check_proof(Proof::Code { code }).await?,
            None => Authority::Session,
        };
        self.administer(
            authority,
            Approve {
                request,
                scope,
                login: None,
                code: None,
            },
        )
        .await
        .map(drop)
    }
}
