//! The one task that appends. Entries that arrive during a write share the next one, and its sync.

use std::sync::Arc;

use extension_core::error::{Code, Result};
use sqlx::AnyConnection;
use tokio::sync::{RwLock, mpsc, oneshot};

use super::chain::{Chain, Head, Link};
use super::{Entry, QUEUE, words};
use crate::{Cell, insert_all};

type Waiting = (Entry, oneshot::Sender<Result<()>>);

pub async fn run(chain: Arc<RwLock<Chain>>, mut queue: mpsc::Receiver<Waiting>) {
    let mut group = Vec::new();
    while queue.recv_many(&mut group, QUEUE).await > 0 {
        let result = commit(&*chain.read().await, &group).await.map_err(|cause| {
            tracing::error!("The audit log cannot be written: {cause}");
            Code::Unavailable.because(format!(
                "The audit log cannot be written ({cause}), so nothing was released or changed. \
                 The owner should check the database's free space and permissions."
            ))
        });
        for (_, done) in group.drain(..) {
            // The caller may have hung up.
            let _ = done.send(result.clone());
        }
    }
}

/// Returns the new head, which counts once the transaction is committed.
pub async fn append(
    chain: &Chain,
    database: &mut AnyConnection,
    entries: &[&Entry],
) -> sqlx::Result<Head> {
    let mut head = chain.last_link(database).await?;
    let mut links = Vec::with_capacity(entries.len());
    for entry in entries {
        let link = chain.link(&head, entry);
        head = link.head();
        links.push(link);
    }
    let numbered = links
        .iter()
        .map(|link| link.sequence)
        .zip(entries.iter().copied())
        .collect();
    insert(chain, database, links).await?;
    words::index(chain, database, numbered).await?;
    store_head(chain, database, &head).await?;
    Ok(head)
}

pub async fn insert(
    chain: &Chain,
    database: &mut AnyConnection,
    links: Vec<Link>,
) -> sqlx::Result<()> {
    let rows = links.into_iter().map(
        |Link {
             sequence,
             previous,
             encrypted,
         }| {
            let workspace = Cell::Text(chain.workspace.id.clone());
            vec![
                workspace,
                Cell::Number(sequence),
                Cell::Bytes(previous),
                Cell::Bytes(encrypted),
            ]
        },
    );
    insert_all(
        database,
        "audit (workspace, sequence, previous, sealed)",
        "",
        rows.collect(),
    )
    .await
}

pub async fn store_head(
    chain: &Chain,
    database: &mut AnyConnection,
    head: &Head,
) -> sqlx::Result<()> {
    let update = sqlx::query("UPDATE workspaces SET audit_head = $1 WHERE id = $2");
    let updated = update
        .bind(chain.encrypt_head(head))
        .bind(&chain.workspace.id)
        .execute(database)
        .await?;
    // The workspace may have been removed.
    if updated.rows_affected() == 1 {
        Ok(())
    } else {
        Err(sqlx::Error::RowNotFound)
    }
}

async fn commit(chain: &Chain, group: &[Waiting]) -> sqlx::Result<()> {
    let entries: Vec<_> = group.iter().map(|(entry, _)| entry).collect();
    let mut transaction = chain.workspace.database.write().await?;
    let head = append(chain, &mut transaction, &entries).await?;
    transaction.commit().await?;
    *chain.head.lock() = head;
    Ok(())
}
