//! The rules that the extension and the relay share. Built for wasm32 and natively.
//!
//! Nothing here reads a clock or does I/O: time is an argument, and [`session`] turns events into
//! effects for the worker to carry out.

pub mod address;
pub mod approval;
pub mod bridge;
pub mod checkout;
pub mod classify;
pub mod entry;
pub mod error;
pub mod field;
pub mod frame;
pub mod key;
pub mod outcome;
pub mod page;
pub mod plan;
pub mod redact;
pub mod replay;
pub mod secret;
pub mod session;
pub mod tab;
pub mod tokens;
pub mod tools;
pub mod uri;
#[cfg(target_arch = "wasm32")]
mod wasm;

/// Wall-clock milliseconds since the Unix epoch. The clock may jump either way.
pub type Millis = i64;
