//! Generates the files that describe Blindfill's Rust types: `docs/openapi.json`, parts of
//! `docs/tools.md`, and the TypeScript of the extension and the console.
//!
//! Only tests use this crate. The files are committed, and the relay serves the committed document.

mod errors;
mod generated;
mod markdown;
mod openapi;
mod replies;
mod schema;
mod typescript;

use extension_core::tools::Access;

pub use self::generated::assert_current;
pub use self::markdown::{error_table, tool_sections};
pub use self::openapi::openapi;
pub use self::typescript::Declarations;

/// The scope that a tool needs, if the default one will not do.
fn scope(access: Access) -> Option<&'static str> {
    match access {
        Access::Agent => None,
        Access::SupplyCard => Some("card:supply"),
        Access::InjectLogin => Some("vault:inject"),
    }
}
