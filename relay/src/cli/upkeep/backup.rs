//! A backup is the vault at one moment, as a SQLite file. It is opened and checked before it counts.

use std::fs::File;
use std::io;
use std::path::Path;

use extension_core::error::{Code, Error, Result};
use extension_core::secret::Secret;
use serde_json::json;
use store::audit::{Audit, Entry, Verification};
use store::{Database, Records, Workspace};

use crate::cli::client::OwnerClient;
use crate::cli::home::Home;
use crate::cli::new_file::NewFile;
use crate::cli::output::Printable;
use crate::cli::progress::{bar, working};
use crate::cli::runtime::block_on;
use crate::cli::secrets;

const REVOKED_ARE_BACK: &str =
    "Keys and grants that you revoked since the backup are back, so look them over.";

/// What is to become of a copy that passes its check.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Keep,
    Restore,
    RestoreInto(&'a str),
}

pub fn make(home: &Home, path: &Path, overwrites: bool) -> Result<Printable> {
    home.require_outside(path)?;
    NewFile::require_free(path, overwrites)?;
    let (owner, passphrase) = OwnerClient::connect_with_passphrase(home)?;
    let (size, contents) = working("Taking a snapshot", || owner.download_backup())?;
    let mut backup = NewFile::begin(path, overwrites)?;
    let bytes = backup.fill(bar("Copying", size).wrap_read(contents))?;
    let audit = check(backup.draft.path(), &passphrase, Purpose::Keep)?;
    backup.finish()?;
    let text = format!(
        "Wrote and checked {}. It opens with today's passphrase.{}",
        path.display(),
        remark(&audit)
    );
    Ok(Printable::new(
        &json!({ "file": path.to_string_lossy(), "bytes": bytes, "audit": audit }),
        text,
    ))
}

pub fn restore(home: &Home, path: &Path, replaces: bool) -> Result<Printable> {
    let source = open(path)?;
    let _claim = home.claim().map_err(|error| match error.code {
        Code::Conflict => error
            .code
            .because("A relay is already running here. Stop it first."),
        _ => error,
    })?;
    if home.has_vault() && !replaces {
        return Err(Code::Conflict.because(format!(
            "{} holds a vault already. Pass --replace to set that one aside.",
            home.folder.display()
        )));
    }
    let passphrase = secrets::passphrase()?;
    let mut vault = NewFile::begin(&home.database(), true)?;
    vault.fill(source)?;
    let audit = check(vault.draft.path(), &passphrase, Purpose::Restore)?;
    let set_aside = home
        .set_vault_aside()?
        .map(|folder| folder.display().to_string());
    vault.finish()?;

    let text = format!(
        "Restored the vault into {}. Start it with `blindfill up`.\n{REVOKED_ARE_BACK}{}{}",
        home.folder.display(),
        set_aside
            .as_ref()
            .map(|path| format!("\nThe vault before is in {path}."))
            .unwrap_or_default(),
        remark(&audit)
    );
    Ok(Printable::new(
        &json!({ "restored": true, "setAside": set_aside, "audit": audit }),
        text,
    ))
}

/// `url` is a PostgreSQL database's.
pub fn restore_into(path: &Path, url: &str) -> Result<Printable> {
    let (mut source, passphrase) = (open(path)?, secrets::passphrase()?);
    let copy = tempfile::tempdir().and_then(|folder| {
        io::copy(
            &mut source,
            &mut File::create(folder.path().join("vault.db"))?,
        )
        .map(|_| folder)
    });
    let copy = copy.map_err(|cause| {
        Code::Unavailable.because(format!(
            "The backup cannot be copied ({cause}). Set TMPDIR to a folder with room."
        ))
    })?;
    let audit = check(
        &copy.path().join("vault.db"),
        &passphrase,
        Purpose::RestoreInto(url),
    )?;
    let text = format!(
        "Restored the vault into the database. Start relays on it with `blindfill up --database-url`.\n\
         {REVOKED_ARE_BACK}{}",
        remark(&audit)
    );
    Ok(Printable::new(
        &json!({ "restored": true, "audit": audit }),
        text,
    ))
}

fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|cause| {
        Code::InvalidArguments.because(format!(
            "{} cannot be read ({cause}). Check the name.",
            path.display()
        ))
    })
}

/// Opens every record and follows every audit log. Gives what it found of the first log that is
/// broken, or else of the main workspace's.
fn check(path: &Path, passphrase: &Secret, purpose: Purpose) -> Result<Verification> {
    let checking = async {
        let database = Database::open(path).await.map_err(unreadable)?;
        let checked = check_open(&database, passphrase, purpose).await;
        database.close().await;
        checked
    };
    working("Checking the copy", || block_on(checking))
}

async fn check_open(
    database: &Database,
    passphrase: &Secret,
    purpose: Purpose<'_>,
) -> Result<Verification> {
    let stretching = database.stretching().await.map_err(unreadable)?;
    let keys = stretching
        .ok_or_else(not_a_backup)?
        .derive_keys(passphrase)?;
    let keyring = database.unlock(&keys).await.map_err(unreadable)?;
    let mut found = check_workspace(keyring.main.clone(), purpose).await?;
    for workspace in keyring.others().await.map_err(unreadable)? {
        let other = check_workspace(workspace, purpose).await?;
        if found.broken_at.is_none() && other.broken_at.is_some() {
            found = other;
        }
    }
    if let Purpose::RestoreInto(url) = purpose {
        let target = Database::connect(url).await?;
        database.copy_to(&target).await?;
        let keyring = target.unlock(&keys).await?;
        for workspace in keyring.others().await?.into_iter().chain([keyring.main]) {
            Audit::open(workspace).await?.index().await?;
        }
        target.close().await;
    }
    Ok(found)
}

async fn check_workspace(workspace: Workspace, purpose: Purpose<'_>) -> Result<Verification> {
    let (_, integrity) = Records::open(workspace.clone()).await.map_err(unreadable)?;
    if !integrity.complete {
        let within = workspace
            .name
            .map(|name| format!(" (in the workspace {name})"))
            .unwrap_or_default();
        return Err(Code::VaultTampered.because(format!(
            "Records in the copy are damaged or missing{within}, so it was not used. Take another \
             backup, after `blindfill repair` if `blindfill audit --verify` asks for it.",
        )));
    }
    let audit = Audit::open(workspace).await.map_err(unreadable)?;
    if !matches!(purpose, Purpose::Keep) {
        audit
            .record(Entry::change("Restored the vault from a backup"))
            .await?;
    }
    audit.verify().await.map_err(unreadable)
}

/// A broken log is no reason to lose the logins.
fn remark(audit: &Verification) -> String {
    let remark = |at| format!("\nIts audit log was changed outside Blindfill, at record {at}.");
    audit.broken_at.map(remark).unwrap_or_default()
}

fn unreadable(error: Error) -> Error {
    if error.code == Code::Unavailable {
        not_a_backup()
    } else {
        error
    }
}

fn not_a_backup() -> Error {
    Code::InvalidArguments.because(
        "The copy is not a whole Blindfill backup, or the disk is full. Nothing was changed. \
         For a password manager's export, use `blindfill import`.",
    )
}
