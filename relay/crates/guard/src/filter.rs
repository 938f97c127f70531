//! What a driver may ask of the browser, and what it may be told.

pub mod allowlist;
pub mod bounds;
pub mod commands;
pub mod driver;
pub mod switchboard;
pub mod targets;
pub mod withheld;
pub mod worlds;
