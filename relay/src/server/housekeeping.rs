//! What a workspace does unasked: dropping what has ended, and acting on what other relays changed.

use std::sync::Arc;

use store::Record;
use vault::access::{AgentKey, Pairing};

use super::Relay;
use crate::browsers::KeptSignIn;

impl Relay {
    pub(super) fn keep_house(self: &Arc<Self>) {
        let (relay, arrivals) = (self.clone(), self.owner.arrivals());
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(async move {
            tokio::join!(
                relay.owner.post_requests(arrivals),
                Box::pin(relay.follow_other_relays())
            );
        }));
    }

    pub(super) async fn sweep(&self) {
        self.fills.sweep();
        self.browsers.sweep();
        self.owner.sweep().await;
    }

    /// Ends all that this relay holds for a workspace that has been removed.
    pub(super) async fn close(&self) {
        self.storage.records.retire();
        self.owner.withdraw(self.keys.all()).await;
        self.storage.changes.announce();
        self.closed.cancel();
    }

    /// No decision waits for this: each use takes in the changes itself.
    async fn follow_other_relays(&self) {
        loop {
            for (kind, id) in self.storage.records.changed_elsewhere().await {
                match kind.as_str() {
                    AgentKey::KIND if self.keys.get(&id).is_none() => {
                        self.owner.forget_key(&id).await
                    }
                    Pairing::KIND if self.browsers.link(&id).is_none() => {
                        self.browsers.bridge.disconnect(&id)
                    }
                    KeptSignIn::KIND => self.browsers.sign_out_if_ended(&id).await,
                    _ => {}
                }
            }
        }
    }
}
