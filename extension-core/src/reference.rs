//! The tool table as documents: `docs/openapi.json`, and the generated parts of `docs/tools.md`.

mod errors;
mod markdown;
mod openapi;
mod results;

use serde_json::Value;
use ts_rs::{Config, TS};

pub use self::markdown::{error_table, tool_sections};
pub use self::openapi::openapi;
use crate::tools::Access;

/// The scope that a tool needs, if the default one will not do.
fn scope(access: Access) -> Option<&'static str> {
    match access {
        Access::Agent => None,
        Access::SupplyCard => Some("card:supply"),
        Access::InjectLogin => Some("vault:inject"),
    }
}

/// Every value of a plain enum. Its TypeScript type already lists them, as JSON strings.
fn words<T: TS>() -> Vec<Value> {
    let union = T::inline(&Config::default());
    union
        .split(" | ")
        .map(|word| word.parse().expect("the enum holds no data"))
        .collect()
}
