//! Running Chromium, and speaking the DevTools protocol to it over a pipe.

pub mod launch;
pub mod paused;
pub mod pipe;
pub mod profile;
