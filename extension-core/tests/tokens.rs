//! The token store.

#![cfg(test)]

use std::rc::Rc;

use extension_core::error::Code;
use extension_core::tokens::TokenStore;

fn holding_one() -> TokenStore<&'static str> {
    let mut store = TokenStore::with_capacity(2);
    store.store(&"token".into(), "value", 1_000).unwrap();
    store
}

#[test]
fn a_token_is_consumed_once() {
    let mut store = holding_one();
    assert_eq!(
        store.consume(&"other".into(), 1_000).unwrap_err().code,
        Code::InvalidToken
    );
    assert_eq!(store.consume(&"token".into(), 30_999), Ok("value"));
    assert_eq!(
        store.consume(&"token".into(), 30_999).unwrap_err().code,
        Code::InvalidToken
    );
}

#[test]
fn a_token_gives_nothing_after_30_seconds_or_once_the_clock_is_set_back() {
    for now in [31_000, 999] {
        assert_eq!(
            holding_one()
                .consume(&"token".into(), now)
                .unwrap_err()
                .code,
            Code::InvalidToken
        );
    }
}

#[test]
fn a_sweep_drops_expired_values_only() {
    let (old, new) = (Rc::new(()), Rc::new(()));
    let mut store = TokenStore::with_capacity(2);
    store.store(&"old".into(), old.clone(), 0).unwrap();
    store.store(&"new".into(), new.clone(), 20_000).unwrap();
    store.sweep(30_000);
    assert_eq!((Rc::strong_count(&old), Rc::strong_count(&new)), (1, 2));
}

#[test]
fn a_live_token_is_not_replaced_and_a_full_store_refuses() {
    let mut store = holding_one();
    assert_eq!(
        store
            .store(&"token".into(), "other", 1_000)
            .unwrap_err()
            .code,
        Code::Conflict
    );
    store.store(&"second".into(), "other", 1_000).unwrap();
    assert_eq!(
        store
            .store(&"third".into(), "other", 1_000)
            .unwrap_err()
            .code,
        Code::RateLimited
    );
    assert_eq!(store.consume(&"token".into(), 1_000), Ok("value"));
}
