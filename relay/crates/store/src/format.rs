//! The format's version, and the steps from each version to the next.

use extension_core::error::{Code, Result};
use sqlx::AnyConnection;

use super::{Database, failed};

/// Step `n` turns format `n` into format `n + 1`, and a new vault runs them all. A released step
/// never changes. A record may gain a field with a default without one.
pub fn steps(database: &Database) -> &'static [&'static str] {
    database.either(
        &[include_str!("format-1.sqlite.sql")],
        &[include_str!("format-1.postgres.sql")],
    )
}

/// How many steps a database has been through: none if it is empty. More than `steps` is an error.
pub async fn version(database: &Database, steps: &[&str]) -> Result<usize> {
    let pool = &database.pool;
    let tables = sqlx::query_scalar(database.either(
        "SELECT count(*) FROM sqlite_schema",
        "SELECT count(to_regclass('vault'))",
    ));
    if tables
        .fetch_one(pool)
        .await
        .map_err(failed)
        .map(|count: i64| count == 0)?
    {
        return Ok(0);
    }
    let stored = sqlx::query_scalar("SELECT format FROM vault").fetch_one(pool);
    let stored: i64 = stored.await.map_err(failed)?;
    let known = usize::try_from(stored)
        .ok()
        .filter(|stored| (1..=steps.len()).contains(stored));
    known.ok_or_else(|| {
        Code::Unsupported.because(format!(
            "This vault is in format {stored}, and this version reads formats up to {}. \
             Upgrade Blindfill; the vault has not been changed.",
            steps.len()
        ))
    })
}

/// Brings an older vault up to date, all at once or not at all.
pub async fn upgrade(database: &Database, steps: &[&'static str]) -> Result<()> {
    let version = version(database, steps).await?;
    if version == steps.len() {
        return Ok(());
    }
    let write = async {
        let mut transaction = database.write().await?;
        run(&mut transaction, &steps[version..]).await?;
        let mark = sqlx::query("UPDATE vault SET format = $1").bind(steps.len() as i64);
        mark.execute(&mut *transaction).await?;
        transaction.commit().await
    };
    write.await.map_err(failed)
}

pub async fn run(database: &mut AnyConnection, steps: &[&'static str]) -> sqlx::Result<()> {
    for step in steps {
        sqlx::raw_sql(*step).execute(&mut *database).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crypto::PassphraseKeys;

    #[tokio::test]
    async fn an_upgrade_runs_each_missing_step_once_or_none_of_them() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(&folder.path().join("vault.db"))
            .await
            .unwrap();
        database
            .create(&PassphraseKeys::make(&"passphrase".into()).unwrap())
            .await
            .unwrap();
        let (database, known) = (&database, steps(&database));

        let failing = [known, &["CREATE TABLE later (a)", "DROP TABLE absent"]].concat();
        upgrade(database, &failing).await.unwrap_err();
        assert_eq!(version(database, known).await.unwrap(), known.len());

        let later = [known, &["CREATE TABLE later (a)"]].concat();
        upgrade(database, &later).await.unwrap();
        upgrade(database, &later).await.unwrap();
        assert_eq!(version(database, &later).await.unwrap(), later.len());
        assert_eq!(
            version(database, known).await.unwrap_err().code,
            Code::Unsupported
        );
    }
}
