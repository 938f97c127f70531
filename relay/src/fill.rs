//! What an agent's tools do: sign in, pay and fill addresses.

mod address;
mod asking;
mod codes;
mod guarded_sign_in;
mod listing;
mod login;
mod login_source;
mod pause;
mod pay;
mod pinning;
mod progress;
mod tokens;

use std::sync::Arc;

use extension_core::error::Result;
use store::{ExpiringMap, now};
use vault::Vault;
use vault::access::{AgentKey, Console, Keys};
use vault::gate::Gate;

pub use self::codes::{Codes, tidied_code};
use self::pause::Turns;
use self::pay::SuppliedCards;
use self::tokens::TokenTarget;
use crate::browsers::Browsers;
use crate::host::Host;
use crate::storage::Storage;

/// One workspace's fills.
pub struct Fills {
    host: Arc<Host>,
    storage: Arc<Storage>,
    vault: Arc<Vault>,
    gate: Arc<Gate>,
    keys: Keys,
    browsers: Arc<Browsers>,
    console: Console,
    pub(crate) codes: Arc<Codes>,
    /// Vault tokens, by the key that they are bound to.
    tokens: ExpiringMap<TokenTarget>,
    supplied_cards: SuppliedCards,
    /// By login. Sign-ins take turns, so that each sees the rejections of those before it.
    login_turns: Turns,
    /// By key. A payment holds its turn to the end.
    payment_turns: Turns,
}

impl Fills {
    pub(crate) fn new(
        host: Arc<Host>,
        storage: Arc<Storage>,
        vault: Arc<Vault>,
        gate: Arc<Gate>,
        keys: Keys,
        browsers: Arc<Browsers>,
    ) -> Self {
        let workspace = &storage.workspace;
        Self {
            console: Console::of(workspace, &host.addresses.console),
            codes: Arc::new(Codes::new(workspace)),
            tokens: tokens::expiring(workspace),
            supplied_cards: SuppliedCards::new(workspace),
            login_turns: Turns::default(),
            payment_turns: Turns::default(),
            host,
            storage,
            vault,
            gate,
            keys,
            browsers,
        }
    }

    pub(crate) fn sweep(&self) {
        self.tokens.sweep();
        self.codes.sweep();
        self.login_turns.sweep();
        self.payment_turns.sweep();
        self.supplied_cards.sweep(&self.gate.requests, now());
    }

    /// The key as it is now on every relay, unless it has been revoked.
    pub(crate) async fn current_key(&self, id: &str) -> Result<Arc<AgentKey>> {
        self.storage.require_current().await?;
        self.keys.unrevoked(id)
    }
}
