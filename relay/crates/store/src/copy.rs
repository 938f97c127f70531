//! Copying a whole vault, still encrypted, from one database to another.

use std::path::Path;

use extension_core::error::{Code, Result};
use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use super::{Cell, Database, failed, format, insert_all};

const TABLES: [&str; 4] = [
    "vault (format, stretching, master_key)",
    "workspaces (id, data_key, inner_key, records_seal, audit_head)",
    "records (workspace, kind, id, sealed)",
    "audit (workspace, sequence, previous, sealed)",
];
const WORD_INDEX: &str = "audit_words (rowid, words)";
/// How many rows are held in memory at a time.
const PAGE: usize = 1024;

impl Database {
    /// Writes the vault as it is at one moment into `path`, which must be an empty file.
    pub async fn snapshot(&self, path: &Path) -> Result<()> {
        if !self.is_shared() {
            let vacuum = sqlx::query("VACUUM INTO $1").bind(path.to_string_lossy().into_owned());
            return vacuum.execute(&self.pool).await.map(drop).map_err(failed);
        }
        let file = Self::open(path).await?;
        let copied = self.copy_to(&file).await;
        file.close().await;
        copied
    }

    /// All at once or not at all. SQLite cannot read its word index back, so that is left out.
    pub async fn copy_to(&self, target: &Self) -> Result<()> {
        if target.stretching().await?.is_some() {
            return Err(Code::Conflict
                .because("That database holds a vault already. Restore into an empty one."));
        }
        let copy = async {
            let (mut source, mut transaction) = (self.read().await?, target.write().await?);
            format::run(&mut transaction, format::steps(target)).await?;
            for table in TABLES
                .into_iter()
                .chain(self.is_shared().then_some(WORD_INDEX))
            {
                let (name, columns) = table.split_once(' ').unwrap_or_default();
                let select = format!("SELECT {} FROM {name}", columns.trim_matches(['(', ')']));
                let rows = sqlx::query(AssertSqlSafe(select))
                    .try_map(cells)
                    .fetch(&mut *source);
                let mut pages = rows.try_chunks(PAGE).map_err(|cut_short| cut_short.1);
                while let Some(page) = pages.try_next().await? {
                    insert_all(&mut transaction, table, "", page).await?;
                }
            }
            transaction.commit().await
        };
        copy.await.map_err(failed)
    }
}

fn cells(row: AnyRow) -> sqlx::Result<Vec<Cell>> {
    let cell = |at| {
        let bytes = row.try_get(at).map(Cell::Bytes);
        let text = bytes.or_else(|_| row.try_get(at).map(Cell::Text));
        text.or_else(|_| row.try_get(at).map(Cell::Number))
    };
    (0..row.len()).map(cell).collect()
}
