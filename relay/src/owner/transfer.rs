//! Bringing items in from a file, and writing them all out.

use extension_core::error::Result;
use extension_core::secret::Secret;
use import::{ImportFile, ImportReport};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::audit::{Entry, EntryKind};
use store::blocking;
use tokio::task::block_in_place;

use super::Owner;
use super::authority::Authority;
use super::command::Command;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Import {
    pub file: ImportFile,
    pub dry_run: bool,
}

impl Command for Import {
    type Reply = ImportReport;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Code
    }

    async fn run(self, owner: &Owner) -> Result<ImportReport> {
        let Self { file, dry_run } = self;
        let found = blocking(move || import::read(&file)).await?;
        let _changing = owner.storage.changing.lock().await?;
        let (batch, report) = block_in_place(|| import::plan(&owner.vault, &owner.gate, found))?;
        let ImportReport {
            logins,
            cards,
            addresses,
            format,
            ..
        } = &report;
        let counts = format!("{logins} logins, {cards} cards and {addresses} addresses");
        if dry_run {
            // It tells which of the file's passwords the vault holds.
            owner
                .storage
                .audit
                .record(Entry::change(format!("Previewed an import of {counts}")))
                .await?;
        } else {
            owner
                .storage
                .change(
                    Entry::change(format!("Imported {counts} from {format}")),
                    batch,
                )
                .await?;
        }
        Ok(ImportReport { dry_run, ..report })
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Export {
    /// With no password, the file is not encrypted.
    pub password: Option<Secret>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Exported {
    pub logins: usize,
    pub cards: usize,
    pub addresses: usize,
    /// The file, in the format that Bitwarden exports.
    pub contents: Secret,
}

impl Command for Export {
    type Reply = Exported;

    fn authority(&self, _: &Owner) -> Authority {
        Authority::Passkey
    }

    async fn run(self, owner: &Owner) -> Result<Exported> {
        let export = {
            let _changing = owner.storage.changing.lock().await?;
            import::Export::of(&owner.vault, self.password)?
        };
        let entry = Entry::new(EntryKind::Reveal, "owner", "Exported the whole vault");
        let permit = owner.gate.permit_export(entry).await?;
        Ok(Exported {
            logins: export.logins.len(),
            cards: export.cards.len(),
            addresses: export.addresses.len(),
            contents: block_in_place(|| export.write(&owner.vault, &permit))?,
        })
    }
}
