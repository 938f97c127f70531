//! The parts of an address. The vault, the tools' schemas and the console all take them from here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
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
