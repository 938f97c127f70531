//! `import` and `export`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use import::{self, ImportFile, ImportReport, MAX_FILE_BYTES, RowReport, bitwarden};
use serde_json::json;
use zeroize::Zeroizing;

use crate::cli::client::OwnerClient;
use crate::cli::home::Home;
use crate::cli::new_file::NewFile;
use crate::cli::output::{Column, Printable, table, text};
use crate::cli::progress::working;
use crate::cli::secrets;
use crate::owner::transfer::{self, Exported};

const MAX_KEY_FILE_BYTES: usize = 4 << 20;
const ROWS: &[Column<RowReport>] = &[
    ("ENTRY", |row| text(&row.row)),
    ("NAME", |row| text(&row.name)),
    ("WHY", |row| text(&row.reason)),
];

#[derive(Args)]
#[command(after_help = "Examples:\n  \
    blindfill import 'Chrome Passwords.csv' --dry-run\n  \
    blindfill import export.1pux\n  \
    blindfill import Passwords.kdbx --key-file Passwords.keyx")]
pub struct Import {
    /// From Chrome, Firefox, Apple, Bitwarden, 1Password, LastPass, Dashlane, Proton Pass or KeePass
    file: PathBuf,
    /// Say what would be imported, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    password: FilePassword,
    /// A KeePass database's key file
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  \
    blindfill export logins.json                   (opens with the vault's passphrase)\n  \
    blindfill export logins.json --ask-password    (opens with a password of its own)\n  \
    blindfill export --plain logins.json           (anybody who has the file can read it)")]
pub struct Export {
    file: PathBuf,
    /// Do not encrypt it
    #[arg(long, conflicts_with_all = ["password_file", "password_stdin", "ask_password"])]
    plain: bool,
    /// Ask for a password to encrypt it with, in place of the vault's passphrase
    #[arg(long, conflicts_with_all = ["password_file", "password_stdin"])]
    ask_password: bool,
    #[command(flatten)]
    password: FilePassword,
    /// Overwrite the file if it exists
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
struct FilePassword {
    /// Read the file's password from this file
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// Read the file's password from standard input
    #[arg(long, conflicts_with = "password_file")]
    password_stdin: bool,
}

impl FilePassword {
    fn source(&self) -> Option<&Path> {
        self.password_file
            .as_deref()
            .or(self.password_stdin.then_some(Path::new("-")))
    }
}

pub fn import(home: &Home, options: &Import) -> Result<Printable> {
    let contents = read(&options.file, MAX_FILE_BYTES)?.ok_or_else(import::too_large)?;
    let key_file = options.key_file.as_deref().map(read_key_file).transpose()?;
    let (owner, passphrase) = OwnerClient::connect_with_passphrase(home)?;
    let password = options
        .password
        .source()
        .map(secrets::from_file)
        .transpose()?;
    // Opened here, so that the passphrase stays in this process.
    let own = bitwarden::open_own(&contents, password.as_ref().unwrap_or(&passphrase));
    let mut file = ImportFile {
        contents: import::encode(own.as_ref().unwrap_or(&contents)),
        password: password.filter(|_| own.is_none()),
        key_file,
    };
    let send = |file: &ImportFile| {
        let request = transfer::Import {
            file: file.clone(),
            dry_run: options.dry_run,
        };
        working("Importing", || owner.ask(request))
    };
    let report = match send(&file) {
        Err(refusal) if refusal.details.contains_key("needsPassword") => {
            let otherwise = "pass the file's password with --password-stdin or --password-file";
            file.password = Some(secrets::prompt("The file's password: ", otherwise)?);
            send(&file)
        }
        answered => answered,
    }?;
    let words = in_words(&report, own.is_some() || file.password.is_some());
    Ok(Printable::new(&report, words))
}

pub fn export(home: &Home, options: &Export) -> Result<Printable> {
    home.require_outside(&options.file)?;
    NewFile::require_free(&options.file, options.force)?;
    let (owner, passphrase) = OwnerClient::connect_with_passphrase(home)?;
    let source = options.password.source();
    let (password, opens) = if options.plain {
        (None, "It is not encrypted, so delete it when you are done.")
    } else if options.ask_password || source.is_some() {
        let chosen = secrets::choose("password for the file", source, "pass --password-file")?;
        (Some(chosen), "It opens with the password that you gave.")
    } else {
        (
            Some(passphrase),
            "It opens with the vault's passphrase of today.",
        )
    };
    let Exported {
        logins,
        cards,
        addresses,
        mut contents,
    } = working("Exporting", || {
        owner.ask(transfer::Export { password: None })
    })?;
    if let Some(password) = &password {
        contents = bitwarden::protect(&contents, password)?;
    }
    let mut file = NewFile::begin(&options.file, options.force)?;
    file.fill(contents.expose().as_bytes())?;
    file.finish()?;
    let reply = json!({ "logins": logins, "cards": cards, "addresses": addresses, "encrypted": password.is_some() });
    let words = format!(
        "Wrote {} to {}.\n{opens}",
        counts(logins, cards, addresses),
        options.file.display()
    );
    Ok(Printable::new(&reply, words))
}

/// Nothing, if it is over `limit`.
fn read(path: &Path, limit: usize) -> Result<Option<Zeroizing<Vec<u8>>>> {
    let mut bytes = Zeroizing::new(Vec::new());
    let read =
        File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    let size = read.map_err(|cause: io::Error| {
        Code::InvalidArguments.because(format!(
            "{} cannot be read ({cause}). Check the name.",
            path.display()
        ))
    })?;
    Ok((size <= limit).then_some(bytes))
}

fn read_key_file(path: &Path) -> Result<Secret> {
    let bytes = read(path, MAX_KEY_FILE_BYTES)?.ok_or_else(|| {
        Code::TooLarge.because(format!(
            "The key file is over {} MiB. Save a copy of the database with a password alone.",
            MAX_KEY_FILE_BYTES >> 20
        ))
    })?;
    Ok(import::encode(&bytes))
}

fn in_words(report: &ImportReport, was_protected: bool) -> String {
    let mut parts = Vec::new();
    for (heading, rows) in [
        ("Imported with a remark", &report.remarks),
        ("Skipped", &report.skipped),
    ] {
        if !rows.is_empty() {
            parts.push(format!("{heading}:\n{}\n", table(rows, ROWS, "")));
        }
    }
    parts.extend(report.notices.iter().map(text));
    let skipped = report.skipped.len();
    let counts = counts(report.logins, report.cards, report.addresses);
    let summary = format!("{counts} from {}", text(&report.format));
    if report.dry_run {
        parts.push(format!(
            "Would import {summary}, and skip {skipped}. Nothing was changed."
        ));
    } else {
        parts.push(format!("Imported {summary}, and skipped {skipped}."));
        if !was_protected {
            parts.push("The file is not encrypted, so delete it when you are done.".to_owned());
        }
    }
    parts.join("\n")
}

fn counts(logins: usize, cards: usize, addresses: usize) -> String {
    let count = |count, one: &str, many: &str| match count {
        1 => format!("1 {one}"),
        _ => format!("{count} {many}"),
    };
    format!(
        "{}, {} and {}",
        count(logins, "login", "logins"),
        count(cards, "card", "cards"),
        count(addresses, "address", "addresses")
    )
}
