use std::time::Duration;

use extension_core::error::Code;
use extension_core::secret::Secret;
use futures_util::future::try_join_all;
use store::ExpiringMap;

use crate::rig::*;

on_both!(
    one_of_many_takers_gets_a_value_and_only_as_its_holder,
    each_holder_has_its_own_room_and_an_old_value_is_gone,
);

async fn one_of_many_takers_gets_a_value_and_only_as_its_holder(kind: Kind) {
    let vault = Vault::create(kind).await;
    let (expiring, token) = (
        ExpiringMap::new(&vault.main(), "tests", 60_000, 2),
        Secret::from("token"),
    );
    expiring.put("ada", &token, 7).await.unwrap();
    assert_eq!(
        expiring.put("ada", &token, 8).await.unwrap_err().code,
        Code::Conflict
    );
    assert_eq!(expiring.take("bob", &token).await, Ok(None));
    assert_eq!(expiring.peek("ada", &token).await, Ok(Some(7)));
    let other = ExpiringMap::<u8>::new(
        &vault.keyring.add("other").await.unwrap(),
        "tests",
        60_000,
        2,
    );
    assert_eq!(other.take("ada", &token).await, Ok(None));

    let taken = try_join_all((0..64).map(|_| expiring.take("ada", &token)))
        .await
        .unwrap();
    assert_eq!(taken.into_iter().flatten().collect::<Vec<_>>(), [7]);
}

async fn each_holder_has_its_own_room_and_an_old_value_is_gone(kind: Kind) {
    let vault = Vault::create(kind).await;
    let expiring = ExpiringMap::new(&vault.main(), "tests", 60_000, 1);
    expiring.put("ada", &"first".into(), ()).await.unwrap();
    assert_eq!(
        expiring
            .put("ada", &"second".into(), ())
            .await
            .unwrap_err()
            .code,
        Code::RateLimited
    );
    expiring.put("bob", &"second".into(), ()).await.unwrap();

    let (brief, token) = (
        ExpiringMap::new(&vault.main(), "brief", 1, 1),
        Secret::from("token"),
    );
    for _ in 0..2 {
        brief.put("ada", &token, ()).await.unwrap();
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    if kind == Kind::Postgres {
        vault.tamper("UPDATE stash SET expires = expires * 2").await;
    }
    assert_eq!(brief.take("ada", &token).await, Ok(None));
}
