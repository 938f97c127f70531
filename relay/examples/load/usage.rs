//! What the relays and the clients take of the machine, as Linux reports it.

use std::fs;

use crate::Result;

const TICKS_PER_SECOND: f64 = 100.0;

pub struct Usage(Vec<u32>);

/// Seconds, in user space and in the kernel.
pub struct Cpu {
    pub relays: f64,
    pub clients: f64,
}

impl Usage {
    pub fn of(relays: &[u32]) -> Self {
        Self(relays.to_vec())
    }

    /// Each relay's resident memory.
    pub fn megabytes(&self) -> Result<Vec<f64>> {
        let resident = |pid| -> Result<f64> {
            let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
            let mut words = status
                .split_whitespace()
                .skip_while(|word| *word != "VmRSS:");
            Ok(words.nth(1).ok_or("the relay has exited")?.parse::<f64>()? * 1024.0 / 1e6)
        };
        self.0.iter().map(resident).collect()
    }

    pub fn cpu(&self) -> Result<Cpu> {
        let relays = self.0.iter().copied().map(cpu_seconds).sum::<Result<_>>()?;
        Ok(Cpu {
            relays,
            clients: cpu_seconds(std::process::id())?,
        })
    }
}

fn cpu_seconds(pid: u32) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let after_name = stat
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace();
    after_name
        .skip(11)
        .take(2)
        .map(|ticks| Ok(ticks.parse::<f64>()? / TICKS_PER_SECOND))
        .sum()
}
