use std::collections::BTreeMap;

use extension_core::error::Code;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use store::{Batch, Database, Integrity};

use crate::rig::*;

on_both!(
    an_added_or_copied_row_is_ignored_and_counted,
    a_row_changed_deleted_or_put_back_ends_trust_until_a_rewrite,
    a_failed_write_changes_neither_memory_nor_the_stamp,
    any_batches_read_back_as_a_map_would,
);

async fn an_added_or_copied_row_is_ignored_and_counted(kind: Kind) {
    let vault = Vault::create(kind).await;
    let workspace = vault.main();
    let (records, notes, _) = load(&workspace).await;
    put(&records, &notes, "a", "text").await.unwrap();
    vault
        .tamper("INSERT INTO records SELECT workspace, kind, 'b', sealed FROM records")
        .await;
    let (_, notes, integrity) = load(&workspace).await;
    assert_eq!(
        (notes.count(), integrity),
        (
            1,
            Integrity {
                complete: true,
                foreign_rows: 1
            }
        )
    );
}

async fn a_row_changed_deleted_or_put_back_ends_trust_until_a_rewrite(kind: Kind) {
    let vault = Vault::create(kind).await;
    let workspace = vault.main();
    let (records, notes, _) = load(&workspace).await;
    put(&records, &notes, "a", "old").await.unwrap();
    vault
        .tamper("CREATE TABLE copy AS SELECT * FROM records")
        .await;
    put(&records, &notes, "a", "new").await.unwrap();
    for statement in [
        "DELETE FROM records",
        "UPDATE records SET sealed = x'00'",
        "UPDATE records SET sealed = (SELECT sealed FROM copy)",
        "UPDATE workspaces SET records_seal = x'00'",
    ] {
        vault.tamper(statement).await;
        assert!(!records.verify().await.unwrap().complete, "{statement}");
        let (reopened, table, _) = load(&workspace).await;
        assert_eq!(
            put(&reopened, &table, "b", "").await.unwrap_err().code,
            Code::VaultTampered
        );

        records.rewrite(Batch::default()).await.unwrap();
        let (_, table, integrity) = load(&workspace).await;
        assert_eq!(
            (table.get("a").unwrap().1.as_str(), integrity),
            ("new", INTACT)
        );
    }
}

async fn a_failed_write_changes_neither_memory_nor_the_stamp(kind: Kind) {
    let vault = Vault::create(kind).await;
    let (records, notes, _) = load(&vault.main()).await;
    for (event, table, is_silent) in [
        ("UPDATE", "workspaces", false),
        ("INSERT", "records", false),
        ("INSERT", "records", true),
    ] {
        vault.obstruct(event, table, is_silent).await;
        assert_eq!(
            put(&records, &notes, "a", "").await.unwrap_err().code,
            Code::Unavailable
        );
        assert_eq!(notes.count(), 0);
        vault.unobstruct().await;
    }
    put(&records, &notes, "b", "").await.unwrap();
    assert_eq!(load(&vault.main()).await.2, INTACT);
}

/// Two relays take turns where the database is shared. The cases are drawn from a fixed seed.
async fn any_batches_read_back_as_a_map_would(kind: Kind) {
    let change = ("[a-d]", prop::option::of("[x-z]"));
    let batches = prop::collection::vec((any::<bool>(), prop::collection::vec(change, 0..6)), 60);
    let batches = batches
        .new_tree(&mut TestRunner::deterministic())
        .unwrap()
        .current();
    let vault = Vault::create(kind).await;
    let relays = [load(&vault.main()).await, load(&vault.main()).await];
    let mut model = BTreeMap::new();
    for (is_second, changes) in batches {
        let (records, notes, _) = &relays[usize::from(is_second && kind == Kind::Postgres)];
        let mut batch = Batch::default();
        for (id, text) in changes {
            match text.clone() {
                Some(text) => batch.put(notes, Note(id.clone(), text)),
                None => batch.remove(notes, &id),
            }
            model.insert(id, text);
        }
        records.commit(batch).await.unwrap();

        let (_, reloaded, integrity) = load(&vault.main()).await;
        assert_eq!(integrity, INTACT);
        for (table, text) in [notes, &reloaded]
            .into_iter()
            .flat_map(|it| ["x", "y", "z"].map(|text| (it, text)))
        {
            let found: Vec<_> = table.find(text).iter().map(|note| note.0.clone()).collect();
            let expected = model
                .iter()
                .filter(|(_, kept)| kept.as_deref() == Some(text));
            assert_eq!(
                found,
                expected.map(|(id, _)| id.clone()).collect::<Vec<_>>()
            );
        }
    }
}

#[tokio::test]
async fn a_copy_of_the_main_file_alone_holds_every_change() {
    let vault = Vault::create(Kind::Sqlite).await;
    let (folder, workspace) = (&vault.folder, vault.main());
    let (records, notes, _) = load(&workspace).await;
    put(&records, &notes, "a", "text").await.unwrap();
    let copy = folder.path().join("copy.db");
    // Closing a file in this process would drop SQLite's locks on it.
    let mut cp = std::process::Command::new("cp");
    assert!(
        cp.arg(folder.path().join("vault.db"))
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );

    let copied = Database::open(&copy)
        .await
        .unwrap()
        .unlock(&KEYS)
        .await
        .unwrap()
        .main;
    let (_, notes, integrity) = load(&copied).await;
    assert_eq!((notes.count(), integrity), (1, INTACT));
}
