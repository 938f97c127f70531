//! The clock, and the files that only the owner should read.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use extension_core::Millis;

use super::check::{Check, or_ok};
use crate::cli::home::{Home, setting};
use crate::cli::secrets::PASSPHRASE_FILE;

/// A third of a one-time code's life.
const MAX_SKEW: Millis = 10_000;
const LOW_SPACE_BYTES: u64 = 200 << 20;
const SET_THE_CLOCK: &str = "Turn on network time (`timedatectl set-ntp true`, or Date & Time on \
    macOS). One-time codes and grants depend on it.";

pub fn clock(home: &Home, relay_time: Option<Millis>) -> Check {
    let now = store::now();
    let written = home
        .database()
        .metadata()
        .map(|file| file.mtime().saturating_mul(1000));
    if let Some(skew) = relay_time
        .map(|time| time.abs_diff(now))
        .filter(|skew| *skew > MAX_SKEW.unsigned_abs())
    {
        let found = format!(
            "The relay's clock and this one are {} seconds apart.",
            skew / 1000
        );
        return Check::failed("clock", found, SET_THE_CLOCK);
    }
    if written.is_ok_and(|written| written > now + MAX_SKEW) {
        return Check::failed(
            "clock",
            "It is earlier than the vault's last change.",
            SET_THE_CLOCK,
        );
    }
    let asked = Command::new("timedatectl")
        .args(["show", "--value", "-p", "NTPSynchronized"])
        .output();
    match asked.as_ref().map(|answer| answer.stdout.trim_ascii()) {
        Ok(b"yes") => Check::ok("clock", "It follows network time."),
        Ok(b"no") => Check::warning("clock", "It does not follow network time.", SET_THE_CLOCK),
        _ => Check::ok(
            "clock",
            "No skew was found. Whether it follows network time is not known.",
        ),
    }
}

pub fn files(home: &Home) -> Vec<Check> {
    let own = [
        home.folder.clone(),
        home.database(),
        home.folder_key_file(),
        home.profiles(),
    ];
    let paths = own.into_iter().chain(setting(PASSPHRASE_FILE));
    let mut problems: Vec<_> = paths.filter_map(|path| exposure("files", &path)).collect();
    let free =
        rustix::fs::statvfs(&home.folder).map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize));
    if let Some(free) = free.ok().filter(|free| *free < LOW_SPACE_BYTES) {
        let found = format!("The data folder's disk has {} MiB free.", free >> 20);
        problems.push(Check::warning(
            "files",
            found,
            "Free some. On a full disk, nothing is filled.",
        ));
    }
    let folder = home.folder.display();
    let found = match home.has_vault() {
        true => format!("Only its user can read {folder}."),
        false => format!("There is no vault in {folder} to check."),
    };
    or_ok(problems, "files", found)
}

/// A failure if the file exists and other users can reach it.
pub fn exposure(name: &'static str, path: &Path) -> Option<Check> {
    let file = path
        .metadata()
        .ok()
        .filter(|file| file.mode() & 0o077 != 0)?;
    let (mode, path) = (if file.is_dir() { 700 } else { 600 }, path.display());
    let found = format!("Other users can reach {path}.");
    Some(Check::failed(
        name,
        found,
        format!("Run `chmod {mode} '{path}'`."),
    ))
}
