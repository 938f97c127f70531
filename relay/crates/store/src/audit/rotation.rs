//! Encrypting the vault again under new keys. Whatever was broken in a log stays broken, at the same place.

use extension_core::error::Result;
use sqlx::AnyConnection;

use super::chain::{Chain, Head};
use super::{Audit, Entry, words, writer};
use crate::crypto::PassphraseKeys;
use crate::{Keyring, Records, failed};

/// Moves the log and the records of each workspace to new keys, wraps those with `keys`, and records
/// `entry`, all in one transaction. A workspace that is left out is lost.
pub async fn rotate(
    keyring: &Keyring,
    workspaces: &[(&Audit, &Records)],
    keys: &PassphraseKeys,
    entry: &Entry,
) -> Result<()> {
    let mut held = Vec::new();
    for (audit, records) in workspaces {
        held.push((audit.chain.write().await, records.freeze().await?));
    }
    let mut rotation = keyring.begin_rotation(keys).await.map_err(failed)?;
    words::forget_all(keyring.database(), &mut rotation.transaction)
        .await
        .map_err(failed)?;
    let mut chains = Vec::new();
    for (old, records) in &mut held {
        let new = Chain::new(records.reencrypt(&mut rotation).await?);
        reencrypt(old, &new, &mut rotation.transaction, entry)
            .await
            .map_err(failed)?;
        chains.push(new);
    }
    rotation.commit().await.map_err(failed)?;
    for ((mut chain, records), new) in held.into_iter().zip(chains) {
        *chain = new;
        records.thaw();
    }
    Ok(())
}

async fn reencrypt(
    old: &Chain,
    new: &Chain,
    database: &mut AnyConnection,
    last_entry: &Entry,
) -> sqlx::Result<()> {
    let known = old.last_link(database).await?;
    let (mut old_head, mut new_head) = (Head::default(), Head::default());
    let mut after = 0;
    loop {
        let mut links = old.page(database, after).await?;
        let Some(last) = links.last().map(|link| link.sequence) else {
            break;
        };
        let delete = sqlx::query(
            "DELETE FROM audit WHERE workspace = $1 AND sequence > $2 AND sequence <= $3",
        );
        delete
            .bind(&old.workspace.id)
            .bind(after)
            .bind(last)
            .execute(&mut *database)
            .await?;
        after = last;
        for link in &mut links {
            let Some(entry) = old.open(link) else {
                continue;
            };
            let predecessor = link.predecessor();
            let predecessor = if predecessor == old_head {
                &new_head
            } else {
                &predecessor
            };
            let reencrypted = new.link(predecessor, &entry);
            (old_head, new_head) = (link.head(), reencrypted.head());
            *link = reencrypted;
        }
        writer::insert(new, database, links).await?;
    }
    words::index_all(new, database).await?;
    let head = if known == old_head { new_head } else { known };
    writer::store_head(new, database, &head).await?;
    *new.head.lock() = head;
    let head = writer::append(new, database, &[last_entry]).await?;
    *new.head.lock() = head;
    Ok(())
}
