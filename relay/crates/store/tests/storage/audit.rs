use futures_util::future::try_join_all;
use store::audit::{Audit, Entry, EntryKind};

use crate::rig::*;

on_both!(
    an_edit_to_the_audit_log_is_found_and_stays_found,
    a_running_relay_notices_the_audit_log_put_back_with_its_head,
    the_audit_log_is_searched_by_words_and_paged_without_showing_them_on_disk,
    a_search_by_kind_passes_over_entries_that_only_say_the_word,
);

async fn an_edit_to_the_audit_log_is_found_and_stays_found(kind: Kind) {
    for (statement, broken_at) in [
        (
            "UPDATE audit SET sealed = (SELECT sealed FROM audit WHERE sequence = 1) WHERE sequence = 2",
            2,
        ),
        ("DELETE FROM audit WHERE sequence = 2", 2),
        ("DELETE FROM audit WHERE sequence = 3", 3),
        ("DELETE FROM audit", 1),
        (
            "DELETE FROM audit WHERE sequence = 3; UPDATE workspaces SET audit_head = x'00'",
            3,
        ),
        (
            "DELETE FROM audit; UPDATE workspaces SET audit_head = x'00'",
            1,
        ),
        (
            "INSERT INTO audit SELECT workspace, 4, previous, sealed FROM audit WHERE sequence = 3",
            4,
        ),
    ] {
        let vault = Vault::create(kind).await;
        let workspace = vault.main();
        let audit = Audit::open(workspace.clone()).await.unwrap();
        for _ in 0..3 {
            audit.record(Entry::change("something")).await.unwrap();
        }
        assert_eq!(audit.verify().await.unwrap().broken_at, None);
        vault.tamper(statement).await;
        assert_eq!(
            audit.verify().await.unwrap().broken_at,
            Some(broken_at),
            "{statement}"
        );

        let restarted = Audit::open(workspace.clone()).await.unwrap();
        restarted.record(Entry::change("later")).await.unwrap();
        assert_eq!(
            restarted.verify().await.unwrap().broken_at,
            Some(broken_at),
            "{statement}"
        );

        vault
            .rotate(&[(&restarted, &load(&workspace).await.0)], &KEYS)
            .await
            .unwrap();
        assert_eq!(
            restarted.verify().await.unwrap().broken_at,
            Some(broken_at),
            "{statement}"
        );
    }
}

async fn a_running_relay_notices_the_audit_log_put_back_with_its_head(kind: Kind) {
    let vault = Vault::create(kind).await;
    let workspace = vault.main();
    let audit = Audit::open(workspace.clone()).await.unwrap();
    audit.record(Entry::change("kept")).await.unwrap();
    vault
        .tamper("CREATE TABLE copy AS SELECT audit_head FROM workspaces")
        .await;
    audit.record(Entry::change("cut")).await.unwrap();
    let put_back = "DELETE FROM audit WHERE sequence = 2;
        UPDATE workspaces SET audit_head = (SELECT audit_head FROM copy)";
    vault.tamper(put_back).await;
    assert_eq!(audit.verify().await.unwrap().broken_at, Some(2));
}

async fn the_audit_log_is_searched_by_words_and_paged_without_showing_them_on_disk(kind: Kind) {
    let vault = Vault::create(kind).await;
    let other = Audit::open(vault.keyring.add("other").await.unwrap())
        .await
        .unwrap();
    other
        .record(Entry::change("Added").for_login("Quartz Bank"))
        .await
        .unwrap();
    let audit = Audit::open(vault.main()).await.unwrap();
    for login in ["Quartz Bank", "Mail", "quartz shop", "Quartz Bank"] {
        audit
            .record(Entry::change("Added").for_login(login))
            .await
            .unwrap();
    }
    for (query, before, limit, expected) in [
        ("", None, 2, vec![4, 3]),
        ("QUARTZ", None, 9, vec![4, 3, 1]),
        ("bank quartz", Some(4), 9, vec![1]),
        ("\"mail\" OR *", None, 9, vec![]),
    ] {
        let found = audit.search(query, before, limit).await.unwrap();
        assert_eq!(
            found
                .iter()
                .map(|record| record.sequence)
                .collect::<Vec<_>>(),
            expected,
            "{query}"
        );
    }
    assert_eq!(other.search("quartz", None, 9).await.unwrap().len(), 1);
    let stored = match kind {
        Kind::Sqlite => {
            vault.database().close().await;
            std::fs::read(vault.folder.path().join("vault.db")).unwrap()
        }
        Kind::Postgres => {
            let words = sqlx::query_scalar("SELECT string_agg(words, ' ') FROM audit_words");
            String::into_bytes(words.fetch_one(&vault.database().pool).await.unwrap())
        }
    };
    assert!(
        !stored
            .to_ascii_lowercase()
            .windows(6)
            .any(|bytes| bytes == b"quartz")
    );
}

async fn a_search_by_kind_passes_over_entries_that_only_say_the_word(kind: Kind) {
    let vault = Vault::create(kind).await;
    let audit = Audit::open(vault.main()).await.unwrap();
    for login in ["Bank", "Mail", "Bank"] {
        audit
            .record(Entry::new(EntryKind::Fill, "agent", "Sent").for_login(login))
            .await
            .unwrap();
    }
    // More than are read at a time.
    let decision = || Entry::new(EntryKind::Decision, "agent", "Allowed a fill").for_login("Bank");
    try_join_all((0..300).map(|_| audit.record(decision())))
        .await
        .unwrap();
    for (query, before, limit, expected) in [
        ("", None, 2, vec![3, 2]),
        ("", Some(2), 2, vec![1]),
        ("bank", None, 9, vec![3, 1]),
    ] {
        let found = audit
            .search_kind(EntryKind::Fill, query, before, limit)
            .await
            .unwrap();
        assert_eq!(
            found
                .iter()
                .map(|record| record.sequence)
                .collect::<Vec<_>>(),
            expected
        );
    }
}
