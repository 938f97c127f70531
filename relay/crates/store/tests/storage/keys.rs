use extension_core::error::Code;
use store::audit::{Audit, Entry, Verification};
use store::{Database, Integrity};

use crate::rig::*;

on_both!(
    only_the_passphrase_opens_the_vault_and_a_newer_format_is_refused,
    a_rotation_keeps_every_workspace_and_leaves_nothing_under_the_old_keys,
    a_rotation_that_fails_leaves_the_old_keys_in_use,
    nothing_copied_from_another_workspace_opens,
    a_removed_workspace_leaves_no_row_and_takes_no_more,
    a_snapshot_is_copied_whole_into_an_empty_database_only,
);

async fn only_the_passphrase_opens_the_vault_and_a_newer_format_is_refused(kind: Kind) {
    let vault = Vault::create(kind).await;
    assert_eq!(
        vault.reopened(&NEXT_KEYS).await.err().unwrap().code,
        Code::Unauthorized
    );
    assert_eq!(vault.reopened(&KEYS).await.unwrap().id, vault.main().id);
    vault.tamper("UPDATE vault SET format = 2").await;
    assert_eq!(
        vault.database().stretching().await.unwrap_err().code,
        Code::Unsupported
    );
}

async fn a_rotation_keeps_every_workspace_and_leaves_nothing_under_the_old_keys(kind: Kind) {
    let vault = Vault::create(kind).await;
    let old = vault.reopened(&KEYS).await.unwrap();
    let ((records, notes, _), audit) = (
        load(&vault.main()).await,
        Audit::open(vault.main()).await.unwrap(),
    );
    let other = vault.keyring.add("other").await.unwrap();
    let (other_records, other_notes, _) = load(&other).await;
    let other_audit = Audit::open(other.clone()).await.unwrap();
    put(&records, &notes, "a", "before").await.unwrap();
    put(&other_records, &other_notes, "a", "theirs")
        .await
        .unwrap();
    // More than one page of the rotation.
    let entries = (0..1100).map(|number| audit.record(Entry::change(format!("entry {number}"))));
    futures_util::future::try_join_all(entries).await.unwrap();
    let stored = || {
        let all = "SELECT master_key FROM vault UNION SELECT data_key FROM workspaces
            UNION SELECT sealed FROM records UNION SELECT sealed FROM audit WHERE sequence % 100 = 1";
        sqlx::query_scalar::<_, Vec<u8>>(all).fetch_all(&vault.database().pool)
    };
    let stale = stored().await.unwrap();

    for keys in [&*KEYS, &NEXT_KEYS] {
        vault
            .rotate(&[(&audit, &records), (&other_audit, &other_records)], keys)
            .await
            .unwrap();
    }
    put(&records, &notes, "b", "after").await.unwrap();
    audit.record(Entry::change("after")).await.unwrap();
    let later = vault.keyring.add("later").await.unwrap();

    assert_eq!(
        vault.reopened(&KEYS).await.err().unwrap().code,
        Code::Unauthorized
    );
    assert_eq!(load(&old).await.1.count(), 0);
    let new = vault.database().unlock(&NEXT_KEYS).await.unwrap();
    assert_eq!(
        new.main.derive_key("inner").expose(),
        old.derive_key("inner").expose()
    );
    for (id, count) in [(&other.id, 1), (&later.id, 0)] {
        let (_, notes, integrity) = load(&new.other(id).await.unwrap().unwrap()).await;
        assert_eq!((notes.count(), integrity), (count, INTACT));
    }
    let (_, notes, integrity) = load(&new.main).await;
    assert_eq!((notes.count(), integrity), (2, INTACT));
    let audit = Audit::open(new.main).await.unwrap();
    assert_eq!(
        audit.verify().await.unwrap(),
        Verification {
            records: 1103,
            broken_at: None
        }
    );
    assert_eq!(audit.search("entry 1050", None, 9).await.unwrap().len(), 1);

    assert!(
        stored()
            .await
            .unwrap()
            .iter()
            .all(|bytes| !stale.contains(bytes))
    );
    for name in ["vault.db", "vault.db-wal"]
        .iter()
        .filter(|_| kind == Kind::Sqlite)
    {
        let file = std::fs::read(vault.folder.path().join(name)).unwrap();
        assert!(
            stale
                .iter()
                .all(|bytes| memchr::memmem::find(&file, bytes).is_none()),
            "{name}"
        );
    }
}

async fn a_rotation_that_fails_leaves_the_old_keys_in_use(kind: Kind) {
    for (event, table, is_silent) in [
        ("INSERT", "audit", false),
        ("UPDATE", "vault", true),
        ("INSERT", "records", true),
    ] {
        let vault = Vault::create(kind).await;
        let (records, notes, _) = load(&vault.main()).await;
        let audit = Audit::open(vault.main()).await.unwrap();
        put(&records, &notes, "a", "before").await.unwrap();
        vault.obstruct(event, table, is_silent).await;
        vault
            .rotate(&[(&audit, &records)], &NEXT_KEYS)
            .await
            .unwrap_err();
        vault.unobstruct().await;

        put(&records, &notes, "b", "after").await.unwrap();
        audit.record(Entry::change("after")).await.unwrap();
        assert_eq!(audit.verify().await.unwrap().broken_at, None);
        let (_, notes, integrity) = load(&vault.reopened(&KEYS).await.unwrap()).await;
        assert_eq!((notes.count(), integrity), (2, INTACT));
    }
}

async fn nothing_copied_from_another_workspace_opens(kind: Kind) {
    let vault = Vault::create(kind).await;
    let (ada, bob) = (
        vault.keyring.add("ada").await.unwrap(),
        vault.keyring.add("bob").await.unwrap(),
    );
    assert_eq!(
        vault.keyring.add("ADA").await.err().unwrap().code,
        Code::Conflict
    );
    let (records, notes, _) = load(&ada).await;
    put(&records, &notes, "a", "Ada's").await.unwrap();
    let copy = |columns: &str| {
        format!(
            "UPDATE workspaces SET ({columns}) = (SELECT {columns} FROM workspaces WHERE id = '{}') WHERE id = '{}'",
            ada.id, bob.id
        )
    };

    vault
        .tamper(&format!(
            "INSERT INTO records SELECT '{}', kind, id, sealed FROM records",
            bob.id
        ))
        .await;
    let (_, notes, integrity) = load(&bob).await;
    assert_eq!(
        (notes.count(), integrity),
        (
            0,
            Integrity {
                complete: true,
                foreign_rows: 1
            }
        )
    );
    vault
        .tamper(&copy("data_key, inner_key, records_seal"))
        .await;
    assert!(vault.keyring.other(&bob.id).await.unwrap().is_none());
    assert!(
        vault
            .keyring
            .other(&vault.main().id)
            .await
            .unwrap()
            .is_none()
    );
}

async fn a_removed_workspace_leaves_no_row_and_takes_no_more(kind: Kind) {
    let vault = Vault::create(kind).await;
    let ada = vault.keyring.add("ada").await.unwrap();
    let ((records, notes, _), audit) = (load(&ada).await, Audit::open(ada.clone()).await.unwrap());
    put(&records, &notes, "a", "").await.unwrap();
    audit.record(Entry::change("before")).await.unwrap();

    vault.keyring.remove(&ada).await.unwrap();
    put(&records, &notes, "b", "").await.unwrap_err();
    audit.record(Entry::change("after")).await.unwrap_err();
    let left =
        sqlx::query_scalar("SELECT (SELECT count(*) FROM records) + (SELECT count(*) FROM audit)");
    assert_eq!(
        left.fetch_one(&vault.database().pool).await.ok(),
        Some(0_i64)
    );
    assert!(vault.keyring.others().await.unwrap().is_empty());
}

async fn a_snapshot_is_copied_whole_into_an_empty_database_only(kind: Kind) {
    let vault = Vault::create(kind).await;
    let ada = vault.keyring.add("ada").await.unwrap();
    let ((records, notes, _), audit) = (load(&ada).await, Audit::open(ada.clone()).await.unwrap());
    put(&records, &notes, "a", "text").await.unwrap();
    let entries = (0..1100).map(|number| audit.record(Entry::change(format!("entry {number}"))));
    futures_util::future::try_join_all(entries).await.unwrap();
    let path = vault.folder.path().join("snapshot.db");
    vault.database().snapshot(&path).await.unwrap();

    let (snapshot, (_folder, target)) = (Database::open(&path).await.unwrap(), empty(kind).await);
    snapshot.copy_to(&target).await.unwrap();
    assert_eq!(
        snapshot.copy_to(&target).await.unwrap_err().code,
        Code::Conflict
    );
    for (copy, has_index) in [(snapshot, true), (target, false)] {
        let ada = copy
            .unlock(&KEYS)
            .await
            .unwrap()
            .other(&ada.id)
            .await
            .unwrap()
            .unwrap();
        let (_, notes, integrity) = load(&ada).await;
        assert_eq!((notes.count(), integrity), (1, INTACT));
        let audit = Audit::open(ada).await.unwrap();
        if !has_index {
            audit.index().await.unwrap();
        }
        assert_eq!(
            audit.verify().await.unwrap(),
            Verification {
                records: 1100,
                broken_at: None
            }
        );
        assert_eq!(audit.search("1050", None, 9).await.unwrap().len(), 1);
    }
}
