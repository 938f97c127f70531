//! A limit on how often something may happen.

use std::collections::VecDeque;

use extension_core::Millis;
use extension_core::error::{Code, Result};

pub struct Throttle {
    limit: usize,
    window: Millis,
    times: VecDeque<Millis>,
}

impl Throttle {
    pub fn new(limit: usize, window: Millis) -> Self {
        Self {
            limit,
            window,
            times: VecDeque::new(),
        }
    }

    /// Refuses while the window holds `limit` events. `what` names them, in the plural.
    pub fn check(&mut self, now: Millis, what: &str) -> Result<()> {
        self.times.retain(|time| (now - time).abs() < self.window);
        match self.times.front() {
            Some(oldest) if self.times.len() >= self.limit => {
                let seconds = (oldest + self.window - now) / 1000 + 1;
                Err(Code::RateLimited
                    .because(format!(
                        "There have been too many {what}. Try again in {seconds} seconds."
                    ))
                    .with("retryAfterSeconds", seconds))
            }
            _ => Ok(()),
        }
    }

    pub fn count(&mut self, now: Millis) {
        self.times.push_back(now);
    }
}
