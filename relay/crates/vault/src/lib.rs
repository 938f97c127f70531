//! Saved logins, cards and addresses, who may reach the relay, and the gate that decides each use.
//!
//! An item's secrets stay encrypted, even in memory, until a [`gate::Permit`] opens them. Only the
//! gate makes a permit.

pub mod access;
pub mod gate;
mod items;
pub mod money;
pub mod throttle;
pub mod totp;

pub use self::items::*;
