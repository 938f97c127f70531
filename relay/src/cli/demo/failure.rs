//! The error for a step of the demo that went wrong.

use std::fmt::Display;

use extension_core::error::{Code, Error};

/// `step` completes the sentence "The demo could not ...".
pub fn failed(step: &str, cause: impl Display) -> Error {
    Code::Unavailable.because(format!(
        "The demo could not {step} ({cause}). Run it again; if it fails again, report it."
    ))
}
