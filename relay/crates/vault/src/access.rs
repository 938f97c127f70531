//! Who may reach the relay: agents by their keys, browsers by their pairings, and the owner.

mod ceremonies;
mod console;
mod keys;
mod pairings;
mod proofs;

use extension_core::error::{Code, Result};
use extension_core::redact;

pub use self::console::Console;
pub use self::keys::{AgentKey, Keys, NewKey, Scope};
pub use self::pairings::{Pairing, Pairings};
pub use self::proofs::{Checked, Enrolled, Means, Proofs};

const MAX_NAME: usize = 200;

/// A name that the owner gave something, trimmed, and safe to print on one line.
pub fn checked_name(name: &str) -> Result<String> {
    let name = name.trim();
    if name.is_empty() || redact::capped(name, MAX_NAME) != name {
        return Err(Code::InvalidArguments.because(format!(
            "A name must be 1 to {MAX_NAME} characters on one line. Choose another."
        )));
    }
    Ok(name.to_owned())
}
