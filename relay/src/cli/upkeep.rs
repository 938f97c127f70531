//! Commands on the vault as a whole: locking it, changing its keys, and moving its contents.

mod backup;
mod transfer;

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use clap::Subcommand;
use extension_core::error::{Code, Result};
use serde_json::{Value, json};
use store::crypto::PassphraseKeys;

use super::client::{Client, OwnerClient};
use super::home::Home;
use super::output::{Output, Printable};
use super::progress::working;
use super::{database_url, secrets};
use crate::api::locked::{UNLOCK_PATH, Unlock, UnlockSettings};
use crate::api::owner::upkeep::{Lock, Rotate};

/// Longer than browsers take to close, or a large vault to load.
const SETTLING_LIMIT: Duration = Duration::from_secs(60);

#[derive(Subcommand)]
pub enum UpkeepCommand {
    /// Bring in logins, cards and addresses from another password manager's export
    Import(transfer::Import),
    /// Write all logins, cards and addresses as Bitwarden's JSON, encrypted unless --plain
    Export(transfer::Export),
    /// Close agents' browsers and forget the vault's keys, until `unlock`
    Lock,
    /// Open a relay that is locked, creating the vault on first use
    #[command(after_help = "For a relay that runs as its own user:\n  \
        sudo -u blindfill BLINDFILL_HOME=/var/lib/blindfill blindfill unlock")]
    Unlock,
    /// Change the passphrase, and encrypt the vault under new keys
    #[command(after_help = "Example:\n  blindfill passphrase --new-passphrase-file next.txt")]
    Passphrase {
        /// Read the new passphrase from this file, or with - from standard input
        #[arg(long, value_name = "FILE")]
        new_passphrase_file: Option<PathBuf>,
    },
    /// Encrypt the vault under new keys, and keep the passphrase
    Rotate,
    /// Copy the running relay's whole vault, still encrypted, and check the copy
    #[command(after_help = "Example:\n  blindfill backup ~/blindfill-$(date +%F).db")]
    Backup {
        file: PathBuf,
        /// Overwrite the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Check a backup and make it this data folder's vault. Stop the relay first
    #[command(after_help = "Example:\n  blindfill restore blindfill.db && blindfill up")]
    Restore {
        file: PathBuf,
        /// Set aside the vault that is there
        #[arg(long)]
        replace: bool,
        /// Restore into this empty PostgreSQL database instead. Give its password as for `up`
        #[arg(long, value_name = "URL")]
        database_url: Option<String>,
    },
}

pub fn run(home: &Home, command: UpkeepCommand, output: Output) -> Result<()> {
    let printable = match command {
        UpkeepCommand::Import(options) => transfer::import(home, &options)?,
        UpkeepCommand::Export(options) => transfer::export(home, &options)?,
        UpkeepCommand::Lock => lock(home)?,
        UpkeepCommand::Unlock => unlock(home)?,
        UpkeepCommand::Passphrase {
            new_passphrase_file,
        } => change_passphrase(home, new_passphrase_file)?,
        UpkeepCommand::Rotate => rotate(home)?,
        UpkeepCommand::Backup { file, force } => backup::make(home, &file, force)?,
        UpkeepCommand::Restore {
            file,
            replace,
            database_url: argument,
        } => match database_url::choose(argument)? {
            None => backup::restore(home, &file, replace)?,
            Some(url) if !replace => backup::restore_into(&file, &url)?,
            Some(_) => {
                return Err(Code::InvalidArguments.because(
                    "--replace is for the data folder's vault, not for PostgreSQL. Leave it \
                         out, or leave out --database-url and BLINDFILL_DATABASE_URL.",
                ));
            }
        },
    };
    output.show(&printable);
    Ok(())
}

fn lock(home: &Home) -> Result<Printable> {
    let client = Client::keyless(home)?;
    if !client.is_locked()? {
        let reply = OwnerClient::connect(home, secrets::passphrase)?.upkeep(Lock {})?;
        settle(home, true)?;
        if !reply.others_locked {
            return Err(Code::Unavailable
                .because("This relay is locked, but not all of the others answered. Stop those."));
        }
    }
    Ok(Printable::new(
        &json!({ "locked": true }),
        "Locked. `blindfill unlock` opens the vault again.",
    ))
}

fn unlock(home: &Home) -> Result<Printable> {
    let client = Client::keyless(home)?;
    if client.is_locked()? {
        let folder_key = home.folder_key().ok_or_else(|| {
            Code::Forbidden.because(format!(
                "The relay does not run from {}, or this user cannot read that folder. Run \
                 `blindfill unlock` as the relay's user, with its BLINDFILL_HOME.",
                home.folder.display()
            ))
        })?;
        let UnlockSettings { stretching } = client.get(UNLOCK_PATH)?;
        let keys = secrets::keys_for(stretching)?;
        client.post::<Value>(
            UNLOCK_PATH,
            &Unlock {
                encrypted: folder_key.encrypt(&keys),
            },
        )?;
        settle(home, false)?;
    }
    Ok(Printable::new(&json!({ "locked": false }), "Unlocked."))
}

/// Waits until the relay has become locked, or unlocked.
fn settle(home: &Home, locked: bool) -> Result<()> {
    let started = Instant::now();
    // One call may be cut off at the handover. The port stays open, so more mean the relay is gone.
    let mut failures = 0;
    loop {
        // A new connection each time: an old one ends with the server that accepted it.
        match Client::keyless(home)?.is_locked() {
            Ok(state) if state == locked => return Ok(()),
            Err(error) if failures >= 2 => return Err(error),
            _ if started.elapsed() > SETTLING_LIMIT => {
                return Err(Code::Timeout.because("The relay did not finish. Look at its output."));
            }
            Err(_) => failures += 1,
            Ok(_) => {}
        }
        thread::sleep(Duration::from_millis(20));
    }
}

fn change_passphrase(home: &Home, file: Option<PathBuf>) -> Result<Printable> {
    let owner = OwnerClient::connect(home, secrets::passphrase)?;
    owner.check()?;
    let chosen = secrets::choose(
        "new passphrase",
        file.as_deref(),
        "pass --new-passphrase-file",
    )?;
    reencrypt(&owner, PassphraseKeys::make(&chosen)?, true)?;
    let text = "Changed the passphrase, and sealed the vault under new keys.\n\
        Earlier backups still open with the old one. If you keep it in a file, change that too.";
    Ok(Printable::new(&json!({ "changed": true }), text))
}

fn rotate(home: &Home) -> Result<Printable> {
    let (owner, passphrase) = OwnerClient::connect_with_passphrase(home)?;
    reencrypt(&owner, PassphraseKeys::make(&passphrase)?, false)?;
    Ok(Printable::new(
        &json!({ "rotated": true }),
        "Encrypted the vault under new keys.",
    ))
}

fn reencrypt(owner: &OwnerClient, keys: PassphraseKeys, is_new_passphrase: bool) -> Result<()> {
    let rotate = Rotate {
        keys,
        is_new_passphrase,
    };
    let done = working("Sealing the vault under new keys", || owner.upkeep(rotate));
    done.map(drop).map_err(|mut error| {
        if is_new_passphrase && error.code == Code::Unavailable {
            error.message +=
                " Keep both passphrases until you have seen which one opens the vault.";
        }
        error
    })
}
