//! Reading the log, newest first.

use extension_core::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::chain::{Link, Row};
use super::{Audit, Entry, EntryKind, words};
use crate::failed;

const MAX_QUERY_WORDS: usize = 16;
/// How many entries are read at a time in looking for those of one kind.
const CANDIDATES: u32 = 256;
const UNREADABLE: &str = "This record was changed outside Blindfill";
const NEWEST: &str = "SELECT sequence, previous, sealed FROM audit
    WHERE workspace = $1 AND sequence < $2 ORDER BY sequence DESC LIMIT $3";

macro_rules! with_words {
    ($matching:literal) => {
        concat!(
            "SELECT sequence, previous, sealed FROM audit WHERE workspace = $1 AND sequence IN (
                 SELECT rowid - $5 FROM audit_words WHERE rowid > $5 AND rowid < $2 AND ",
            $matching,
            " ORDER BY rowid DESC LIMIT $3) ORDER BY sequence DESC"
        )
    };
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Numbered {
    pub sequence: i64,
    #[serde(flatten)]
    pub entry: Entry,
}

impl Audit {
    /// Up to `limit` entries numbered below `before` that hold every word of `query`.
    pub async fn search(
        &self,
        query: &str,
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<Numbered>> {
        let chain = self.chain.read().await;
        let (workspace, database) = (&chain.workspace, &chain.workspace.database);
        let words: Vec<_> = words::hashed(&chain.indexing, query)
            .take(MAX_QUERY_WORDS)
            .collect();
        let (before, limit) = (before.unwrap_or(i64::MAX), i64::from(limit));
        let rows = if words.is_empty() {
            sqlx::query_as(NEWEST)
                .bind(&workspace.id)
                .bind(before)
                .bind(limit)
        } else {
            let (first, last) = workspace.word_rows().into_inner();
            let below = first + before.clamp(0, last - first);
            let rows = sqlx::query_as(database.either(
                with_words!("audit_words MATCH $4"),
                with_words!("string_to_array(words, ' ') @> string_to_array($4, ' ')"),
            ));
            rows.bind(&workspace.id)
                .bind(below)
                .bind(limit)
                .bind(words.join(" "))
                .bind(first)
        };
        let rows: Vec<Row> = rows.fetch_all(&database.pool).await.map_err(failed)?;
        let numbered = rows.into_iter().map(Link::from).map(|link| Numbered {
            sequence: link.sequence,
            entry: chain
                .open(&link)
                .unwrap_or_else(|| Entry::new(EntryKind::Alert, "relay", UNREADABLE)),
        });
        Ok(numbered.collect())
    }

    /// The same, of one kind. The index has an entry's kind as one of its words, so it finds those
    /// that merely say that word too. An entry that cannot be read may be of any kind.
    pub async fn search_kind(
        &self,
        kind: EntryKind,
        query: &str,
        mut before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<Numbered>> {
        let (query, limit) = (format!("{kind:?} {query}"), limit as usize);
        let is_wanted = |it: &Numbered| it.entry.kind == kind || it.entry.summary == UNREADABLE;
        let mut found = Vec::new();
        while found.len() < limit {
            let candidates = self.search(&query, before, CANDIDATES).await?;
            let Some(last) = candidates.last() else { break };
            before = Some(last.sequence);
            found.extend(candidates.into_iter().filter(is_wanted));
        }
        found.truncate(limit);
        Ok(found)
    }
}
