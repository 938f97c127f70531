//! Bringing items in from a file, and writing them all out.

use extension_core::error::Result;
use extension_core::secret::Secret;
use import::{Export, ImportFile, ImportReport};
use serde_json::{Value, json};
use store::audit::{Entry, EntryKind};
use store::blocking;
use tokio::task::block_in_place;

use super::Owner;

impl Owner {
    pub(super) async fn import(&self, file: ImportFile, dry_run: bool) -> Result<Value> {
        let found = blocking(move || import::read(&file)).await?;
        let _changing = self.storage.changing.lock().await?;
        let (batch, report) = block_in_place(|| import::plan(&self.vault, &self.gate, found))?;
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
            self.storage
                .audit
                .record(Entry::change(format!("Previewed an import of {counts}")))
                .await?;
        } else {
            self.storage
                .change(
                    Entry::change(format!("Imported {counts} from {format}")),
                    batch,
                )
                .await?;
        }
        Ok(json!(ImportReport { dry_run, ..report }))
    }

    pub(super) async fn export(&self, password: Option<Secret>) -> Result<Value> {
        let export = {
            let _changing = self.storage.changing.lock().await?;
            Export::of(&self.vault, password)?
        };
        let entry = Entry::new(EntryKind::Reveal, "owner", "Exported the whole vault");
        let permit = self.gate.permit_export(entry).await?;
        Ok(json!({
            "logins": export.logins.len(),
            "cards": export.cards.len(),
            "addresses": export.addresses.len(),
            "contents": block_in_place(|| export.write(&self.vault, &permit))?,
        }))
    }
}
