//! Running asynchronous work from a command.

use extension_core::error::{Code, Result};

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Runtime::new().map_err(|cause| {
        Code::Unavailable.because(format!(
            "Threads cannot be started ({cause}). Check the system's limits."
        ))
    })?;
    let result = runtime.block_on(work);
    // A thread that is blocked reading standard input must not hold up the exit.
    runtime.shutdown_background();
    result
}
