//! The one table of tools. It is the whitelist on both ends of the bridge, and the source of the
//! schemas that agents are shown.

mod arguments;
mod schema;
mod table;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::arguments::*;
pub use self::schema::{Kind, MAX_DEPTH, Parameter};
pub use self::table::{TAB, TOKEN_EXCHANGE, TOKEN_REQUEST, TOOLS};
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

pub struct Tool {
    pub name: Name,
    pub description: &'static str,
    pub access: Access,
    /// Whether it is one of the twelve that may cross the bridge. The others stop at the relay.
    pub bridged: bool,
    pub read_only: bool,
    /// Groups of parameters, so that tools can share one.
    pub parameters: &'static [&'static [Parameter]],
    /// What the relay sends the extension, where that is not the same.
    pub bridge_parameters: Option<&'static [&'static [Parameter]]>,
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
        Kind::Object(self.parameters).json_schema()
    }

    pub fn check(&self, arguments: &Value) -> Result<()> {
        Kind::Object(self.parameters).check(arguments)
    }

    pub fn check_on_bridge(&self, arguments: &Value) -> Result<()> {
        Kind::Object(self.bridge_parameters.unwrap_or(self.parameters)).check(arguments)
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

/// The name that a unit variant has on the wire, for use in a sentence.
pub fn word(variant: impl Serialize) -> String {
    serde_json::json!(variant)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}
