//! The word index. It holds keyed hashes, so the database shows no names.

use extension_core::error::Result;
use extension_core::key::Key;
use sqlx::AnyConnection;

use super::chain::Chain;
use super::{Audit, Entry};
use crate::{Cell, Database, failed, insert_all};

impl Audit {
    /// Builds the index of a log that was copied without one.
    pub async fn index(&self) -> Result<()> {
        let chain = self.chain.read().await;
        let write = async {
            let mut transaction = chain.workspace.database.write().await?;
            index_all(&chain, &mut transaction).await?;
            transaction.commit().await
        };
        write.await.map_err(failed)
    }
}

pub async fn index(
    chain: &Chain,
    database: &mut AnyConnection,
    entries: Vec<(i64, &Entry)>,
) -> sqlx::Result<()> {
    let (first, last) = chain.workspace.word_rows().into_inner();
    let rows = entries.into_iter().map(|(sequence, entry)| {
        let site = entry
            .site
            .as_ref()
            .map(|site| site.as_str())
            .unwrap_or_default();
        let login = entry.login.as_deref().unwrap_or_default();
        let text = format!(
            "{:?} {} {} {site} {login}",
            entry.kind, entry.actor, entry.summary
        );
        let words = hashed(&chain.indexing, &text).collect::<Vec<_>>().join(" ");
        vec![
            Cell::Number(first | (sequence & (last - first))),
            Cell::Text(words),
        ]
    });
    // A number comes round again if the log's end was cut off.
    let replacing = chain.workspace.database.either(
        "",
        "ON CONFLICT (rowid) DO UPDATE SET words = excluded.words",
    );
    insert_all(
        database,
        "audit_words (rowid, words)",
        replacing,
        rows.collect(),
    )
    .await
}

pub async fn index_all(chain: &Chain, database: &mut AnyConnection) -> sqlx::Result<()> {
    let mut after = 0;
    while let links @ [.., last] = &chain.page(database, after).await?[..] {
        after = last.sequence;
        let opened: Vec<_> = links
            .iter()
            .filter_map(|it| Some((it.sequence, chain.open(it)?)))
            .collect();
        index(
            chain,
            database,
            opened
                .iter()
                .map(|(sequence, entry)| (*sequence, entry))
                .collect(),
        )
        .await?;
    }
    Ok(())
}

/// Of every workspace.
pub async fn forget_all(kind: &Database, database: &mut AnyConnection) -> sqlx::Result<()> {
    let statement = kind.either(
        "INSERT INTO audit_words (audit_words) VALUES ('delete-all')",
        "TRUNCATE audit_words",
    );
    sqlx::query(statement).execute(database).await.map(drop)
}

/// Hexadecimal, so nothing that a person types can be read as query syntax.
pub fn hashed<'a>(key: &'a Key, text: &'a str) -> impl Iterator<Item = String> + 'a {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(|word| {
        let [a, b, c, d, e, f, ..] = key.sign(&[word.to_lowercase().as_bytes()]);
        format!("{:012x}", u64::from_be_bytes([0, 0, a, b, c, d, e, f]))
    })
}
