//! The one table of tools. It is the whitelist on both ends of the bridge, and the source of the
//! schemas that agents are shown.

mod arguments;
mod check;
pub mod limits;
mod replies;
mod schema;
mod table;

use schemars::{Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

pub use self::arguments::*;
pub use self::check::{MAX_DEPTH, in_words, is_required};
pub use self::replies::*;
pub use self::schema::ArgumentSchema;
pub use self::table::{TOKEN_EXCHANGE, TOKEN_REQUEST, TOOLS};
use crate::error::{Code, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Name {
    DetectLogin,
    GetLoginFields,
    FillLogin,
    StoreVaultCredential,
    DetectCheckout,
    FillCard,
    PayCheckout,
    StoreCardData,
    RequestConfirmation,
    GetAddressFields,
    FillAddress,
    FillVerifiedAddress,
    VaultList,
    VaultRequest,
    VaultStatus,
}

/// What a key must be allowed to do to call a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Agent,
    SupplyCard,
    InjectLogin,
}

/// Gives the JSON Schema of one Rust type.
pub type DescribeType = fn(&mut SchemaGenerator) -> Schema;

pub struct Tool {
    pub name: Name,
    pub description: &'static str,
    pub access: Access,
    /// Whether it is one of the twelve that may cross the bridge. The others stop at the relay.
    pub bridged: bool,
    pub read_only: bool,
    pub arguments: ArgumentSchema,
    /// What the relay sends the extension, where that is not the same.
    bridge_arguments: Option<ArgumentSchema>,
    /// Only the reference needs this, so the WASM module is built without it.
    #[cfg(not(target_arch = "wasm32"))]
    pub reply: DescribeType,
}

impl Tool {
    pub fn named(name: &str) -> Result<&'static Self> {
        let known = serde_json::from_value(name.into()).map(Name::tool);
        known.map_err(|_| {
            Code::UnknownTool.because("There is no tool of that name. List the tools and pick one.")
        })
    }

    /// The JSON Schema of its arguments.
    pub fn input_schema(&self) -> Value {
        self.arguments.as_json().clone()
    }

    pub fn check(&self, arguments: &Value) -> Result<()> {
        self.arguments.check(arguments)
    }

    pub fn check_on_bridge(&self, arguments: &Value) -> Result<()> {
        self.bridge_schema().check(arguments)
    }

    pub fn bridge_schema(&self) -> &ArgumentSchema {
        self.bridge_arguments.as_ref().unwrap_or(&self.arguments)
    }
}

impl Name {
    /// As callers spell it.
    pub fn word(self) -> String {
        word(self)
    }

    pub fn tool(self) -> &'static Tool {
        TOOLS
            .iter()
            .find(|tool| tool.name == self)
            .expect("every name has a row in the table")
    }
}

/// Turns arguments that have passed their check into a type. The parser's own message is dropped,
/// because it quotes values.
pub fn typed<T: DeserializeOwned>(checked: Value) -> Result<T> {
    serde_json::from_value(checked).map_err(|_| {
        Code::InvalidArguments.because("The arguments do not fit the tool. See its input schema.")
    })
}

/// Reads a field that has a default. In arguments, `null` means the same as leaving it out.
pub(crate) fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// The name that a unit variant has on the wire, for use in a sentence.
pub fn word(variant: impl Serialize) -> String {
    serde_json::json!(variant)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}
