//! The relay: the vault, the gate, the bridge to the extension and the guard around the browser.
//!
//! Each layer imports only from those below it:
//!
//! ```text
//! cli
//! api                      who is calling
//! flow                     the only code that moves a secret
//! import                   other managers' files, in the vault's terms
//! vault, gate, access      a vault needs a Permit, and only the gate makes one
//! audit, bridge, guard,    know nothing of vault or gate
//! cluster
//! store, crypto
//! ```

pub mod access;
pub mod api;
pub mod audit;
pub mod bridge;
mod changes;
pub mod cli;
pub mod cluster;
pub mod crypto;
pub mod embedded;
pub mod flow;
pub mod gate;
pub mod import;
pub mod metrics;
pub mod money;
mod outbound;
pub mod store;
mod throttle;
mod totp;
pub mod vault;

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::tools::word;

pub fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}

/// Runs work in a task of its own, so that a caller who hangs up cannot leave it half done.
async fn to_completion<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(interrupted)?
}

/// Runs work that blocks on a thread meant for that.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(interrupted)?
}

fn interrupted(_: tokio::task::JoinError) -> extension_core::error::Error {
    Code::Unavailable.because("The call was interrupted. Check that the relay is running.")
}
