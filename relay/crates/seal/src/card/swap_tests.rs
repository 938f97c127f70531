//! Where in a request the card is swapped in, and how often.

use super::*;

const NUMBER: &str = "4000056655665556";
const FORM: &str = "application/x-www-form-urlencoded";
const JSON: &str = "application/json";
const PROCESSOR: &str = "https://pay.test/tokens";
const SHOP: &str = "https://shop.test/pay";

struct Rig(CardSeal, SealedCard);

impl Rig {
    fn new() -> Self {
        let (seal, sealed) = CardSeal::new(CardSealRequest {
            number: NUMBER.into(),
            number_stand_in: "4242424242424242".into(),
            cvc: Some("007".into()),
            origins: vec!["https://pay.test".into(), "https://shop.test".into()],
            expected: ExpectedPayment::at_unknown_shop(),
        })
        .unwrap();
        Self(seal, sealed)
    }

    /// The body as it leaves. `%N` and `%C` stand for the stand-ins.
    fn send(&mut self, url: &str, content_type: &str, body: &str) -> Option<String> {
        let cvc = self.1.cvc_stand_in().unwrap();
        let body = body.replace("%N", "4242424242424242").replace("%C", cvc);
        let request = Request::post(url, content_type, &body);
        let sent = if self.0.claims(&request) {
            self.0.swap(&request)?.body
        } else {
            body.into()
        };
        let sent = String::from_utf8(sent).unwrap();
        Some(
            sent.replace(&format!("={cvc}"), "=%C")
                .replace(&format!("\"{cvc}\""), "\"%C\""),
        )
    }
}

#[test]
fn both_are_swapped_in_place_in_each_format() {
    let part = |name, value| {
        format!("--b\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
    };
    let multipart = |number, cvc| part("cc-number", number) + &part("cvv", cvc) + "--b--\r\n";
    for (content_type, body, sent) in [
        (
            FORM,
            "card[cvc]=%C&card[number]=%N&n=%C",
            "card[cvc]=007&card[number]=4000056655665556&n=%C",
        ),
        (
            FORM,
            "card%5Bnumber%5D=4242+4242%204242-4242",
            "card%5Bnumber%5D=4000+0566%205566-5556",
        ),
        (
            JSON,
            r#"{"a":"%C","creditCard":{"number":"%N","cvv":"%C"}}"#,
            r#"{"a":"%C","creditCard":{"number":"4000056655665556","cvv":"007"}}"#,
        ),
        (
            "multipart/form-data; boundary=b",
            &multipart("4242 4242 4242 4242", "%C"),
            &multipart("4000 0566 5566 5556", "007"),
        ),
    ] {
        assert_eq!(
            Rig::new().send(PROCESSOR, content_type, body).as_deref(),
            Some(sent)
        );
    }
}

#[test]
fn each_goes_once_and_both_to_one_origin() {
    let mut rig = Rig::new();
    assert_eq!(rig.send("https://evil.test/", FORM, "number=%N"), None);
    assert_eq!(rig.send("http://pay.test/", FORM, "number=%N"), None);
    assert_eq!(
        rig.send(PROCESSOR, FORM, "number=%N"),
        Some(format!("number={NUMBER}"))
    );
    assert_eq!(rig.send(PROCESSOR, FORM, "number=%N"), None);
    assert_eq!(rig.send(SHOP, FORM, "cvc=%C"), None);
    assert_eq!(
        rig.send(PROCESSOR, FORM, "cvc=%C").as_deref(),
        Some("cvc=007")
    );
    assert_eq!(rig.send(PROCESSOR, FORM, "cvc=%C"), None);
    let status = rig.1.status();
    assert!(status.number_sent && status.cvc_sent && status.stopped.is_none());
}

#[test]
fn a_number_that_a_site_could_keep_is_stopped() {
    for body in [
        "name=%N",
        "phone[number]=%N",
        "order_number=%N",
        "metadata[card_number]=%N",
        "number=%N&note=%N",
        "number=1%N",
        "kartennummer=%N&kennziffer=%C",
        "number=%N&cvc=%C&cvv=%C",
    ] {
        let mut rig = Rig::new();
        assert_eq!(rig.send(PROCESSOR, FORM, body), None, "{body}");
        assert_eq!(
            rig.1.status().stopped,
            Some(CardStop::Unsealable("https://pay.test".into()))
        );
    }
}

#[test]
fn dropping_the_receipt_takes_the_card_back() {
    let Rig(mut seal, sealed) = Rig::new();
    drop(sealed);
    let request = Request::post(PROCESSOR, FORM, "number=4242424242424242");
    assert!(seal.swap(&request).is_none());
}

#[test]
fn a_redirect_takes_it_only_where_the_server_said() {
    let Rig(mut seal, _sealed) = Rig::new();
    assert!(!seal.accept_redirect("https://evil.test/pay"));
    assert!(!seal.is_redirected_to("https://evil.test/pay"));
    assert!(seal.accept_redirect(SHOP));
    assert!(seal.is_redirected_to(SHOP));
    assert!(!seal.is_redirected_to("https://shop.test/gift-cards"));
}
