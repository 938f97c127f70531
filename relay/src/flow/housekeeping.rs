//! What a workspace does unasked: dropping what has ended, and acting on what other relays changed.

use std::sync::Arc;

use super::Relay;
use super::sign_outs::KeptSignIn;
use crate::access::{AgentKey, Pairing};
use crate::now;
use crate::store::Record;

impl Relay {
    pub(super) fn keep_house(self: &Arc<Self>) {
        let (relay, arrivals) = (self.clone(), self.gate.arrivals.subscribe());
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(async move {
            tokio::join!(
                relay.post_requests(arrivals),
                Box::pin(relay.follow_other_relays())
            );
        }));
    }

    pub(super) async fn sweep(&self) {
        self.tokens.sweep();
        self.codes.sweep();
        self.proofs.sweep();
        self.login_turns.sweep();
        self.supplied_cards.sweep(&self.gate.requests, now());
        self.guarded_claims
            .lock()
            .retain(|id, _| self.guard.running(id).is_some());
        if let Err(error) = self.drop_ended().await {
            tracing::warn!("Ended grants could not be dropped: {error}");
        }
    }

    /// Ends all that this relay holds for a key that has been revoked.
    pub(super) async fn forget_key(&self, id: &str) {
        self.activity.lock().remove(id);
        self.paying.lock().remove(id);
        self.guarded_secrets.lock().remove(id);
        self.guarded_claims.lock().remove(id);
        self.guard.remove(id).await;
    }

    /// The same for a workspace that has been removed.
    pub(super) async fn close(&self) {
        self.records.retire();
        self.bridge.disconnect_all();
        for key in self.keys.all() {
            self.forget_key(&key.id).await;
        }
        self.changes.announce();
        self.closed.cancel();
    }

    /// No decision waits for this: each use takes in the changes itself.
    async fn follow_other_relays(&self) {
        loop {
            for (kind, id) in self.records.changed_elsewhere().await {
                match kind.as_str() {
                    AgentKey::KIND if self.keys.get(&id).is_none() => self.forget_key(&id).await,
                    Pairing::KIND if self.link(&id).is_none() => self.bridge.disconnect(&id),
                    KeptSignIn::KIND => self.sign_out_if_ended(&id).await,
                    _ => {}
                }
            }
        }
    }
}
