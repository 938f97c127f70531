//! What a driver may ask of the browser, and what it may be told.

pub mod allowlist;
pub mod bounds;
pub mod card_frames;
pub mod commands;
pub mod driver;
pub mod rewritten;
pub mod router;
pub mod targets;
pub mod withheld;
pub mod worlds;
