//! Running work apart from its caller.

use extension_core::error::{Code, Result};

/// Runs work in a task of its own, so that a caller who hangs up cannot leave it half done.
pub async fn to_completion<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(interrupted)?
}

/// Runs work that blocks on a thread meant for that.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(interrupted)?
}

fn interrupted(_: tokio::task::JoinError) -> extension_core::error::Error {
    Code::Unavailable.because("The call was interrupted. Check that the relay is running.")
}
