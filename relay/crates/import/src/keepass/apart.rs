//! Reading a kdbx file in a process of its own.
//!
//! The file sets how long its key takes to derive and how far it unpacks, and the library sets no
//! limit on either. A process can be given limits, and its crash does not take the relay along.

use std::io::{self, BufReader, BufWriter};
use std::process::{Command, Stdio};

use extension_core::error::{Code, Result};
use rustix::process::{Resource, Rlimit, setrlimit};

use crate::{Found, ImportFile, needs_password, unusable};

/// The hidden command that [`serve_parent`] runs under.
pub const COMMAND: &str = "read-keepass";

const MAX_CPU_SECONDS: u64 = 60;
const MAX_MEMORY_BYTES: u64 = 2 << 30;

pub fn read_apart(file: &ImportFile) -> Result<Found> {
    file.password
        .as_ref()
        .or(file.key_file.as_ref())
        .ok_or_else(needs_password)?;
    let run = || {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg(COMMAND)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn()?;
        // If the child has died, its missing answer says so.
        let _ = child
            .stdin
            .take()
            .map(|input| serde_json::to_writer(BufWriter::new(input), file));
        child.wait_with_output()
    };
    let output = run().map_err(|cause: io::Error| {
        Code::Unavailable.because(format!(
            "The KeePass reader did not start ({cause}). Restart the relay."
        ))
    })?;
    serde_json::from_slice(&output.stdout).map_err(|_| {
        unusable(format!(
            "The KeePass file is damaged, or takes over {MAX_CPU_SECONDS} seconds or {} GiB to \
             open. Save a copy with lighter key settings and no attachments.",
            MAX_MEMORY_BYTES >> 30
        ))
    })?
}

/// Takes an [`ImportFile`] on standard input, and answers on standard output.
pub fn serve_parent() -> Result<()> {
    for (resource, most) in [
        (Resource::Cpu, MAX_CPU_SECONDS),
        (Resource::Data, MAX_MEMORY_BYTES),
    ] {
        // This fails where a lower limit is in force already, and for memory on macOS.
        let _ = setrlimit(
            resource,
            Rlimit {
                current: Some(most),
                maximum: Some(most),
            },
        );
    }
    let misused = |_| unusable("This command is Blindfill's own. Use `blindfill import`.");
    let file = serde_json::from_reader(BufReader::new(io::stdin())).map_err(misused)?;
    serde_json::to_writer(BufWriter::new(io::stdout()), &super::read(&file)).map_err(misused)
}
