//! The relay. It is built on the crates in `relay/crates`, and each module here imports only from
//! those below it:
//!
//! ```text
//! cli
//! api        who is calling, over HTTP and MCP
//! server     workspaces, and which service serves a call
//! owner      what the owner's commands do
//! fill       sign-ins, payments and addresses
//! browsers   guarded and paired browsers, and the bridge to their extensions
//! host, storage, limits, cluster
//! ```

pub mod api;
pub mod browsers;
pub mod cli;
pub mod cluster;
pub mod embedded;
pub mod fill;
pub mod host;
mod limits;
pub mod metrics;
mod outbound;
pub mod owner;
pub mod server;
mod storage;
