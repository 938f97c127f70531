//! A new vault on either database, and a kind of record to keep in it.

use std::sync::LazyLock;

use extension_core::error::Result;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;
use store::audit::{self, Audit, Entry};
use store::crypto::{PassphraseKeys, make_id};
use store::{Batch, Database, Integrity, Keyring, Record, Records, Table, Workspace};
use tempfile::TempDir;

pub const INTACT: Integrity = Integrity {
    complete: true,
    foreign_rows: 0,
};

pub static KEYS: LazyLock<PassphraseKeys> = LazyLock::new(|| make_keys("a long passphrase"));
pub static NEXT_KEYS: LazyLock<PassphraseKeys> = LazyLock::new(|| make_keys("the next passphrase"));

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Sqlite,
    Postgres,
}

pub struct Vault {
    pub folder: TempDir,
    pub keyring: Keyring,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Note(pub String, pub String);

impl Record for Note {
    const KIND: &'static str = "note";

    fn id(&self) -> &str {
        &self.0
    }

    fn index_keys(&self) -> Vec<String> {
        vec![self.1.clone()]
    }
}

impl Vault {
    pub async fn create(kind: Kind) -> Self {
        let (folder, database) = empty(kind).await;
        Self {
            folder,
            keyring: database.create(&KEYS).await.unwrap(),
        }
    }

    pub fn database(&self) -> &Database {
        self.keyring.database()
    }

    pub fn main(&self) -> Workspace {
        self.keyring.main.clone()
    }

    /// The main workspace as a relay that starts now finds it.
    pub async fn reopened(&self, keys: &PassphraseKeys) -> Result<Workspace> {
        Ok(self.database().unlock(keys).await?.main)
    }

    /// `x'00'` stands for some bytes, on both databases.
    pub async fn tamper(&self, statements: &str) {
        let statements = statements.replace("x'00'", self.database().either("x'00'", "'0'"));
        sqlx::raw_sql(AssertSqlSafe(statements))
            .execute(&self.database().pool)
            .await
            .unwrap();
    }

    /// Makes every `INSERT` or `UPDATE` on a table fail, or be skipped without an error.
    pub async fn obstruct(&self, event: &str, table: &str, is_silent: bool) {
        let (sqlite, postgres) = match is_silent {
            true => ("RAISE(IGNORE)", "RETURN NULL"),
            false => ("RAISE(FAIL, 'full')", "RAISE 'full'"),
        };
        let trigger = format!("CREATE TRIGGER stop BEFORE {event} ON {table} FOR EACH ROW");
        // The read makes a connection notice that the last one was dropped.
        let sqlite = format!("SELECT * FROM vault; {trigger} BEGIN SELECT {sqlite}; END");
        let postgres = format!(
            "CREATE FUNCTION stop() RETURNS trigger AS 'BEGIN {}; END' LANGUAGE plpgsql;
             {trigger} EXECUTE FUNCTION stop()",
            postgres.replace('\'', "''")
        );
        self.tamper(&self.database().either(sqlite, postgres)).await;
    }

    pub async fn unobstruct(&self) {
        self.tamper(
            self.database()
                .either("DROP TRIGGER stop", "DROP FUNCTION stop CASCADE"),
        )
        .await;
    }

    pub async fn rotate(&self, parts: &[(&Audit, &Records)], keys: &PassphraseKeys) -> Result<()> {
        audit::rotate(&self.keyring, parts, keys, &Entry::change("rotated")).await
    }
}

pub async fn empty(kind: Kind) -> (TempDir, Database) {
    let folder = TempDir::new().unwrap();
    if kind == Kind::Sqlite {
        let database = Database::open(&folder.path().join("vault.db"))
            .await
            .unwrap();
        return (folder, database);
    }
    let url = std::env::var("TEST_POSTGRES_URL").expect("TEST_POSTGRES_URL is not set");
    let (server, name) = (Database::connect(&url).await.unwrap(), make_id("vault"));
    let create = sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")));
    create.execute(&server.pool).await.unwrap();
    server.close().await;
    let mut url = url::Url::parse(&url).unwrap();
    url.set_path(&name);
    (folder, Database::connect(url.as_str()).await.unwrap())
}

pub async fn load(workspace: &Workspace) -> (Records, Table<Note>, Integrity) {
    let (records, integrity) = Records::open(workspace.clone()).await.unwrap();
    let notes = records.table().unwrap();
    (records, notes, integrity)
}

pub async fn put(records: &Records, notes: &Table<Note>, id: &str, text: &str) -> Result<()> {
    let mut batch = Batch::default();
    batch.put(notes, Note(id.to_owned(), text.to_owned()));
    records.commit(batch).await
}

fn make_keys(passphrase: &str) -> PassphraseKeys {
    PassphraseKeys::make(&passphrase.into()).unwrap()
}
