//! What the extension checks of a card by itself, whatever the relay sends.

use extension_core::checkout::built_in_processors;
use extension_core::error::Code;
use serde_json::{Value, json};

use crate::rig::{Rig, frame, subframe};

const NUMBER: &str = "4000056655665556";
const SHOP: &str = "https://shop.example/checkout";
const FIELDS: &[(&str, &str)] = &[("text", "cc-number"), ("text", "cc-csc")];

fn stored() -> Rig {
    let mut rig = Rig::connected();
    let card = json!({
        "number": NUMBER, "expMonth": "03", "expYear": "2041", "cvc": "907",
        "cardToken": "token", "documentId": "doc", "receiver": "https://shop.example",
    });
    rig.call("store_card_data", card).reply().unwrap();
    rig
}

fn fill(rig: &mut Rig) -> &mut Rig {
    let processors = built_in_processors();
    let call =
        json!({ "amount": "1", "currency": "USD", "cardToken": "token", "processors": processors });
    rig.call("fill_card", call)
}

fn has_card(rig: &Rig) -> bool {
    Value::from(rig.questions.clone())
        .to_string()
        .contains(NUMBER)
}

#[test]
fn a_card_is_consumed_once_and_within_thirty_seconds() {
    let mut rig = stored();
    fill(&mut rig).show(&[frame("doc", SHOP, FIELDS)]);
    assert!(has_card(&rig));
    assert_eq!(fill(&mut rig).reply().unwrap_err().code, Code::InvalidToken);

    let mut rig = stored();
    rig.now = 30_000;
    assert_eq!(fill(&mut rig).reply().unwrap_err().code, Code::InvalidToken);
}

#[test]
fn only_the_confirmed_document_and_origin_get_it() {
    let inside = |url| {
        vec![
            frame("doc", SHOP, &[]),
            subframe(frame("inner", url, FIELDS)),
        ]
    };
    let mut orphan = inside(SHOP);
    orphan[1]["parentFrameId"] = 9.into();
    for (frames, code) in [
        (vec![frame("reloaded", SHOP, FIELDS)], Code::PageChanged),
        (inside("https://js.stripe.com/"), Code::PageChanged),
        (inside("https://pay.shop.example/"), Code::SiteMismatch),
        (inside("https://notjs.stripe.com/"), Code::SiteMismatch),
        (inside("https://js.stripe.com:8443/"), Code::SiteMismatch),
        (orphan, Code::UrlUnreadable),
    ] {
        let mut rig = stored();
        assert_eq!(fill(&mut rig).show(&frames).reply().unwrap_err().code, code);
        assert!(!has_card(&rig));
    }
}
