//! The store on SQLite and on PostgreSQL, and as somebody with the database, but not the
//! passphrase, can change it. `scripts/test unit` starts the server for the ignored half.

#![cfg(test)]

/// Makes two tests of each `async fn name(kind: Kind)`.
macro_rules! on_both {
    ($($name:ident,)*) => {
        mod on_sqlite {
            $(#[tokio::test]
            async fn $name() {
                super::$name(crate::rig::Kind::Sqlite).await;
            })*
        }
        on_postgres!($($name,)*);
    };
}

macro_rules! on_postgres {
    ($($name:ident,)*) => {
        mod on_postgres {
            $(#[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs TEST_POSTGRES_URL"]
            async fn $name() {
                super::$name(crate::rig::Kind::Postgres).await;
            })*
        }
    };
}

mod audit;
mod expiring;
mod keys;
mod records;
mod rig;
mod sharing;
