//! What every owner command is made of: a request, the authority that it needs, and a reply.

use std::sync::Arc;

use extension_core::error::{Code, Result};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use store::{Record, Table};

use super::Owner;
use super::authority::Authority;

/// A request from the owner. `Target` is what it acts on, which is usually one workspace.
///
/// To add a command, implement this trait and add the type to the list in `requests.rs`. Callers
/// use [`Owner::administer`], which checks the authority before it runs the command.
pub trait Command<Target = Owner>: Send + 'static {
    type Reply: Serialize + DeserializeOwned + Send + 'static;

    /// What the caller must have shown. A command that does not say is for the command line only.
    fn authority(&self, _: &Target) -> Authority {
        Authority::Passphrase
    }

    fn run(self, target: &Target) -> impl Future<Output = Result<Self::Reply>> + Send;
}

/// Declares the enum that a list of commands is sent as, with one variant for each type. The enum
/// is a command too: it runs the one that it holds, and replies with that one's JSON.
macro_rules! commands {
    (
        $(#[$attribute:meta])*
        pub enum $list:ident for $target:ty {
            $($(#[$variant_attribute:meta])* $command:ident,)*
        }
    ) => {
        $(#[$attribute])*
        pub enum $list {
            $($(#[$variant_attribute])* $command($command),)*
        }

        $(impl From<$command> for $list {
            fn from(command: $command) -> Self {
                Self::$command(command)
            }
        })*

        impl $crate::owner::Command<$target> for $list {
            type Reply = serde_json::Value;

            fn authority(&self, target: &$target) -> $crate::owner::Authority {
                match self {
                    $(Self::$command(command) => command.authority(target),)*
                }
            }

            async fn run(self, target: &$target) -> extension_core::error::Result<Self::Reply> {
                Ok(match self {
                    $(Self::$command(command) => serde_json::json!(command.run(target).await?),)*
                })
            }
        }
    };
}
pub(crate) use commands;

/// The reply of a command that only has to say which record it changed or removed.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Affected {
    pub id: String,
}

/// The record with this id, or else the only one with this name.
pub(super) fn named<R: Record>(
    table: &Table<R>,
    wanted: &str,
    name: fn(&R) -> &str,
) -> Result<Arc<R>> {
    if let Some(record) = table.get(wanted) {
        return Ok(record);
    }
    let mut found = table.all();
    found.retain(|record| name(record) == wanted);
    let kind = R::KIND;
    match &found[..] {
        [record] => Ok(record.clone()),
        [] => Err(Code::NotFound.because(format!(
            "No {kind} has that id or name. List them and pick one."
        ))),
        _ => {
            Err(Code::Conflict.because(format!("More than one {kind} has that name. Use its id.")))
        }
    }
}
