//! Several relays on one database.

use extension_core::error::Code;
use store::Batch;
use store::audit::{Audit, Entry, Verification};

use crate::rig::*;

on_postgres!(
    relays_that_count_under_the_lock_lose_no_step,
    a_relay_whose_lock_was_cut_cannot_write,
    the_journal_can_hide_nothing_and_add_nothing,
    a_running_relay_refuses_an_earlier_state_and_what_comes_of_it,
    relays_append_to_one_chain,
    a_write_that_was_decided_before_a_rotation_does_not_land_after_it,
    a_relay_that_missed_a_rotation_writes_nothing,
);

async fn relays_that_count_under_the_lock_lose_no_step(kind: Kind) {
    let vault = Vault::create(kind).await;
    let count = async || {
        let (records, notes, _) = load(&vault.main()).await;
        let lock = records.make_lock();
        for _ in 0..25 {
            let _held = lock.lock().await.unwrap();
            let before = notes.get("count").map_or(0, |note| note.1.parse().unwrap());
            put(&records, &notes, "count", &(before + 1).to_string())
                .await
                .unwrap();
        }
    };
    tokio::join!(count(), count(), count());
    let (_, notes, integrity) = load(&vault.main()).await;
    assert_eq!(
        (notes.get("count").unwrap().1.as_str(), integrity),
        ("75", INTACT)
    );
}

async fn a_relay_whose_lock_was_cut_cannot_write(kind: Kind) {
    let vault = Vault::create(kind).await;
    let ((first, first_notes, _), (second, notes, _)) =
        (load(&vault.main()).await, load(&vault.main()).await);
    let lock = first.make_lock();
    let _held = lock.lock().await.unwrap();
    let cut = "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    vault.tamper(cut).await;
    put(&second, &notes, "a", "second").await.unwrap();
    assert_eq!(
        put(&first, &first_notes, "a", "first")
            .await
            .unwrap_err()
            .code,
        Code::Unavailable
    );
    assert_eq!(load(&vault.main()).await.1.get("a").unwrap().1, "second");
}

async fn the_journal_can_hide_nothing_and_add_nothing(kind: Kind) {
    for (statement, is_trusted) in [
        ("DELETE FROM journal", true),
        ("UPDATE journal SET id = 'kept'", true),
        (
            "INSERT INTO records SELECT * FROM old WHERE id = 'revoked'",
            false,
        ),
        (
            "UPDATE records SET sealed = (SELECT sealed FROM old WHERE id = 'edited') WHERE id = 'edited'",
            false,
        ),
        (
            "UPDATE records SET id = 'revoked' WHERE id = 'edited'",
            false,
        ),
    ] {
        let vault = Vault::create(kind).await;
        let (writer, written, _) = load(&vault.main()).await;
        for id in ["kept", "edited", "revoked"] {
            put(&writer, &written, id, "old").await.unwrap();
        }
        let (reader, notes, _) = load(&vault.main()).await;
        vault
            .tamper("CREATE TABLE old AS SELECT * FROM records")
            .await;
        let mut batch = Batch::default();
        batch.remove(&written, "revoked");
        batch.put(&written, Note("edited".to_owned(), "new".to_owned()));
        writer.commit(batch).await.unwrap();
        vault.tamper(statement).await;

        reader.catch_up().await.unwrap();
        assert_eq!(reader.require_trusted().is_ok(), is_trusted, "{statement}");
        if !is_trusted {
            assert_eq!(
                reader.rewrite(Batch::default()).await.unwrap_err().code,
                Code::Conflict
            );
        }
        writer.rewrite(Batch::default()).await.unwrap();
        reader.catch_up().await.unwrap();
        reader.require_trusted().unwrap();
        let found: Vec<_> = notes
            .all()
            .iter()
            .map(|note| format!("{} {}", note.0, note.1))
            .collect();
        assert_eq!(found, ["edited new", "kept old"], "{statement}");
    }
}

async fn a_running_relay_refuses_an_earlier_state_and_what_comes_of_it(kind: Kind) {
    let vault = Vault::create(kind).await;
    let (records, notes, _) = load(&vault.main()).await;
    vault
        .tamper("CREATE TABLE old AS SELECT records_seal FROM workspaces")
        .await;
    put(&records, &notes, "never", "").await.unwrap();
    vault
        .tamper("DELETE FROM records; UPDATE workspaces SET records_seal = (SELECT * FROM old)")
        .await;
    let (newcomer, its_notes, _) = load(&vault.main()).await;
    for id in ["a", "b", "c"] {
        records.catch_up().await.unwrap();
        assert_eq!(
            records.require_trusted().unwrap_err().code,
            Code::VaultTampered
        );
        put(&newcomer, &its_notes, id, "").await.unwrap();
    }
}

async fn relays_append_to_one_chain(kind: Kind) {
    let vault = Vault::create(kind).await;
    let append = async || {
        let audit = Audit::open(vault.main()).await.unwrap();
        for _ in 0..30 {
            audit.record(Entry::change("something")).await.unwrap();
        }
        audit
    };
    let (first, _, _) = tokio::join!(append(), append(), append());
    assert_eq!(
        first.verify().await.unwrap(),
        Verification {
            records: 90,
            broken_at: None
        }
    );
    vault
        .tamper("UPDATE workspaces SET audit_head = x'00'")
        .await;
    let refusal = first.record(Entry::change("later")).await.unwrap_err();
    assert!(refusal.message.contains("end marker"), "{refusal}");
}

async fn a_write_that_was_decided_before_a_rotation_does_not_land_after_it(kind: Kind) {
    let vault = Vault::create(kind).await;
    let (stale, notes, _) = load(&vault.reopened(&KEYS).await.unwrap()).await;
    let ((records, _, _), audit) = (
        load(&vault.main()).await,
        Audit::open(vault.main()).await.unwrap(),
    );
    let lock = stale.make_lock();
    let held = lock.lock().await.unwrap();
    vault
        .rotate(&[(&audit, &records)], &NEXT_KEYS)
        .await
        .unwrap();
    put(&stale, &notes, "a", "").await.unwrap_err();
    drop(held);
    assert_eq!(records.verify().await.unwrap(), INTACT);
}

async fn a_relay_that_missed_a_rotation_writes_nothing(kind: Kind) {
    let vault = Vault::create(kind).await;
    let stale = vault.reopened(&KEYS).await.unwrap();
    let ((stale_records, notes, _), stale_audit) =
        (load(&stale).await, Audit::open(stale).await.unwrap());
    let ((records, _, _), audit) = (
        load(&vault.main()).await,
        Audit::open(vault.main()).await.unwrap(),
    );
    vault
        .rotate(&[(&audit, &records)], &NEXT_KEYS)
        .await
        .unwrap();

    put(&stale_records, &notes, "a", "").await.unwrap_err();
    stale_audit.record(Entry::change("late")).await.unwrap_err();
    stale_records.rewrite(Batch::default()).await.unwrap_err();
    assert_eq!(records.verify().await.unwrap(), INTACT);
    assert_eq!(audit.verify().await.unwrap().broken_at, None);
}
