//! The database: its format version, its wrapped keys, the records encrypted under them, and the audit log.
//!
//! It is a SQLite file that one relay has to itself, or a PostgreSQL database that several share.

pub mod audit;
pub mod changes;
mod copy;
pub mod crypto;
mod database;
mod disk;
mod expiring;
mod format;
mod keyring;
mod lease;
mod records;
mod rows;
mod stamp;
mod table;
mod task;
mod workspace;

use extension_core::Millis;
use extension_core::error::{Code, Error};

pub use self::database::{CHANGES_CHANNEL, Database, Writing};
pub use self::disk::Name;
pub use self::expiring::ExpiringMap;
pub use self::keyring::{Keyring, Rotation, wrong_passphrase};
pub use self::records::{Batch, Frozen, Integrity, Lock, Records};
pub use self::rows::{Cell, insert_all};
pub use self::table::{Record, Table};
pub use self::task::{blocking, to_completion};
pub use self::workspace::Workspace;

pub fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}

/// Every value that is bound to a query is encrypted or public, so the database's message is safe to show.
pub fn failed(cause: sqlx::Error) -> Error {
    let cause = match cause {
        sqlx::Error::PoolTimedOut => "it cannot be reached".to_owned(),
        other => other.to_string(),
    };
    Code::Unavailable.because(format!(
        "The vault's database failed ({cause}). Check its free space and permissions, and that \
         its server runs if it has one. Then try again."
    ))
}
