//! The parts of an address. The vault, the tools' schemas and the console all take them from here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, TS,
)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    GivenName,
    MiddleName,
    FamilyName,
    FullName,
    Organization,
    Line1,
    Line2,
    City,
    Region,
    PostalCode,
    Country,
    Phone,
    Email,
}
