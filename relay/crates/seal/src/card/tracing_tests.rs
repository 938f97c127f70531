//! Which requests trace to what a shop's server sent, and which total it named.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use extension_core::uri::PageUrl;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const PAGE: &str = "https://shop.test/checkout";
const TOKENS: &str = "https://api.pay.test/v1/tokens";
const FORM: &str = "application/x-www-form-urlencoded";
const CARD: &str = "cardNumber=4242424242424242";
const OWN_FORM: &str = r#"<p>Total €480.00</p>
    <form action="/charge?step=3" method="post">
      <input type="hidden" name="merchant_id" value="m_1"><input type="hidden" name="to" value="till">
      <input type="hidden" name="csrf" value="a"><input name="note"><input type="checkbox" name="terms">
      <input name="cardNumber"><input name="cvc"><button>Pay</button></form>
    <form action="/gift-cards"><input name="number"></form>"#;

fn response(kind: ResponseKind, url: &str, body: &str) -> Response {
    Response {
        kind,
        url: url.to_owned(),
        is_success: true,
        is_html: kind == ResponseKind::Page,
        body: body.to_owned(),
        ..Response::default()
    }
}

fn page(body: &str) -> Response {
    response(ResponseKind::Page, PAGE, body)
}

fn data(url: &str, body: &str) -> Response {
    response(ResponseKind::Data, url, body)
}

/// A payment of €4.80 at the page of the first response.
fn expected(responses: &[Response]) -> ExpectedPayment {
    let page = PageUrl::parse(&responses[0].url).unwrap();
    let shop = Shop {
        is_shared: page.host() == "checkout.pay.test",
        page,
        documents: Vec::new(),
        processor: None,
    };
    let amount = Amount {
        minor_units: 480,
        decimal_places: 2,
        currency: "EUR".into(),
        symbol: "€".into(),
    };
    ExpectedPayment {
        served: Arc::new(ServedCheckout::new(shop, responses)),
        amount,
        confirmed: Vec::new(),
    }
}

fn total(responses: &[Response]) -> String {
    let ExpectedPayment { served, amount, .. } = expected(responses);
    match served.total(&amount, |it| it.mark == "€" || it.mark == "EUR") {
        ServerTotal::Differs(total) => total.figure,
        other => format!("{other:?}"),
    }
}

/// Whether the card is swapped into the request.
fn is_sent(expected: ExpectedPayment, request: &Request) -> bool {
    let origins = ["https://shop.test", "https://api.pay.test"]
        .map(String::from)
        .into();
    let (mut seal, _sealed) = CardSeal::new(CardSealRequest {
        number: "4000056655665556".into(),
        number_stand_in: "4242424242424242".into(),
        cvc: None,
        origins,
        expected,
    })
    .unwrap();
    seal.swap(request).is_some()
}

fn post(url: &str, more: &str) -> Request {
    Request::post(url, FORM, &format!("{CARD}&{more}"))
}

fn submitted(url: &str, more: &str) -> Request {
    Request {
        initiator: Initiator::Navigation,
        ..post(url, more)
    }
}

fn with_header(mut request: Request, name: &str, value: &str) -> Request {
    request.headers.insert(name.to_owned(), value.to_owned());
    request
}

#[test]
fn the_largest_total_that_the_server_named_counts() {
    for (html, wanted) in [
        ("<tr><td>Subtotal<td>€9<tr><td>Total<td>4,80 €", "Agrees"),
        ("<div>Total</div><div>€4<sup>80</sup></div>", "Agrees"),
        ("<p>Total €480</p><p>Note: grand total €4.80</p>", "480"),
        ("<p>Total €4.80</p><button>Pay €480</button>", "480"),
        ("<p>Total £4.80</p>", "4.80"),
        ("<textarea>Total €4.80</textarea>", "NotFound"),
    ] {
        assert_eq!(total(&[page(html)]), wanted, "{html}");
    }
    let repeated = response(
        ResponseKind::Page,
        &format!("{PAGE}?q=Total+%E2%82%AC4.80"),
        "Total €4.80",
    );
    assert_eq!(total(&[repeated]), "NotFound");
}

#[test]
fn a_whole_number_in_json_is_cents_only_where_the_shop_says_so() {
    let cart = "https://shop.test/api/cart";
    for (script, json, wanted) in [
        (
            "",
            r#"{"total":4.8,"currency":"eur","items":[{"total":9}]}"#,
            "Agrees",
        ),
        ("", r#"{"totalCents":480,"currency":"EUR"}"#, "Agrees"),
        (
            "",
            r#"{"cost":{"totalAmount":{"amount":"4.8","currencyCode":"EUR"}}}"#,
            "Agrees",
        ),
        ("show('€' + cart.total / 100)", r#"{"total":480}"#, "Agrees"),
        ("show('€' + cart.total)", r#"{"total":480}"#, "480"),
        ("", r#"{"total":4.8,"currency":"GBP"}"#, "4.80"),
        ("", r#"{"total":4.8}"#, "NotFound"),
        ("'€'", r#"{"total":900,"page":1}"#, "NotFound"),
    ] {
        let responses = [
            page(&format!("<script>get('/api/cart'); {script}</script>")),
            data(cart, json),
        ];
        assert_eq!(total(&responses), wanted, "{script} {json}");
    }
    let elsewhere = data("https://evil.test/cart", r#"{"total":"€4.80"}"#);
    assert_eq!(total(&[page(""), elsewhere]), "NotFound");
}

#[test]
fn a_form_goes_only_as_the_server_wrote_it() {
    let charge = "https://shop.test/charge?step=3";
    for (url, fields, wanted) in [
        (
            charge,
            "merchant_id=m_1&to=till&csrf=fresh&note=Hi&terms=on",
            true,
        ),
        (charge, "merchant_id=m_1&to=other", false),
        (charge, "merchant_id=m_1&to=till&merchant_id=m_2", false),
        (charge, "merchant_id=m_1", false),
        (charge, "to=till", false),
        (charge, "merchant_id=m_1&to=till&forward=x", false),
        (
            "https://shop.test/charge?step=4",
            "merchant_id=m_1&to=till",
            false,
        ),
        ("https://shop.test/gift-cards", "", false),
    ] {
        let is_sent = is_sent(expected(&[page(OWN_FORM)]), &submitted(url, fields));
        assert_eq!(is_sent, wanted, "{url} {fields}");
    }
}

#[test]
fn a_script_sends_it_only_to_a_payment_path_that_the_shop_names() {
    let app = page(
        "<script>const API = '/api'; get(`${API}/orders/${id}`); post('/api/orders/note');
         post(`${API}/orders/${id}/pay`, { cardNumber, amount })</script>",
    );
    let order = data(
        "https://shop.test/api/orders/ord_123",
        r#"{"total":"€4.80"}"#,
    );
    for (path, fields, wanted) in [
        ("/api/orders/ord_123/pay", "amount=480", true),
        ("/api/orders/ord_123/pay", "amount=48000", false),
        ("/api/orders/ord_666/pay", "", false),
        ("/api/orders/note", "", false),
        ("/api/charge", "", false),
    ] {
        let request = post(&format!("https://shop.test{path}"), fields);
        assert_eq!(
            is_sent(expected(&[app.clone(), order.clone()]), &request),
            wanted,
            "{path} {fields}"
        );
    }
}

#[test]
fn a_key_must_be_the_only_one_that_the_server_sent_unasked() {
    let (own, request) = (page("<script>Pay('pk_live_shop')</script>"), |key| {
        post(TOKENS, key)
    });
    assert!(is_sent(
        expected(std::slice::from_ref(&own)),
        &request("key=pk_live_shop")
    ));
    let evil = r#"{"key":"pk_live_evil"}"#;
    for responses in [
        vec![own.clone()],
        vec![own, data("https://shop.test/other-seller", evil)],
        vec![
            page(""),
            data("https://shop.test/echo?q=pk%5Flive_evil", evil),
        ],
        vec![page(""), data("https://evil.test/", evil)],
        vec![
            page("<p>Your note: pk_live_evil"),
            data(PAGE, r#"{"note":"pk_live_evil"}"#),
        ],
    ] {
        assert!(!is_sent(expected(&responses), &request("key=pk_live_evil")));
    }
}

#[test]
fn a_key_is_found_inside_a_client_token() {
    let token = BASE64_STANDARD.encode(r#"{"version":2,"authorizationFingerprint":"abc.def"}"#);
    for (header, wanted) in [("Bearer abc.def", true), ("Bearer abc.xyz", false)] {
        let request = with_header(post(TOKENS, ""), "Authorization", header);
        let responses = [page(&format!("<div data-token={token}>"))];
        assert_eq!(is_sent(expected(&responses), &request), wanted);
    }
}

#[test]
fn on_a_shared_host_only_a_request_about_the_session_vouches_for_a_key() {
    let hosted = response(ResponseKind::Page, "https://checkout.pay.test/c/cs_1", "");
    for (path, is_success, wanted) in [
        ("cs_1", true, true),
        ("cs_1", false, false),
        ("cs_2", true, false),
    ] {
        let init = Response {
            request_body: "key=pk_live_shop".into(),
            is_success,
            ..data(&format!("https://api.pay.test/pages/{path}/init"), "{}")
        };
        let expected = expected(&[hosted.clone(), init]);
        assert_eq!(expected.served.seller() == "pk_live_shop", wanted);
        assert_eq!(is_sent(expected, &post(TOKENS, "key=pk_live_shop")), wanted);
    }
}

#[test]
fn a_frame_must_be_of_a_processor_that_the_shop_uses() {
    let frames = ["https://js.pay.test/fields".to_owned()];
    let untraced = |html| expected(&[page(html)]).served.untraced_ahead(&frames);
    assert_eq!(untraced("<script src=https://js.pay.test/v3></script>"), []);
    assert_eq!(
        untraced(OWN_FORM),
        [Untraced::address("https://js.pay.test")]
    );
}

#[test]
fn a_confirmation_covers_only_what_it_showed() {
    let confirmed = || ExpectedPayment {
        confirmed: vec![Untraced::value("https://api.pay.test", "key", "pk_live_a")],
        ..expected(&[page("")])
    };
    assert!(is_sent(confirmed(), &post(TOKENS, "key=pk_live_a")));
    assert!(!is_sent(confirmed(), &post(TOKENS, "key=pk_live_b")));
    assert!(!is_sent(
        confirmed(),
        &post(TOKENS, "key=pk_live_a&merchant=b")
    ));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_one_change_that_could_redirect_the_card_gets_it(other in "zq[a-z]{4}[0-9]{2}", note in "[a-z ]{0,20}") {
        let shop = page(&format!("{OWN_FORM}<script>Pay('pk_live_shop', 'acct_shop', 'pi_123456')</script>"));
        let sends = |request: &Request| is_sent(expected(std::slice::from_ref(&shop)), request);
        let changed = |honest: &[&str], at: usize| -> Vec<String> {
            let change = |(place, it): (usize, &&str)| if place == at { other.clone() } else { (*it).to_owned() };
            honest.iter().enumerate().map(change).collect()
        };
        let own = ["charge", "3", "m_1", "till", "terms"];
        for at in 0..=own.len() {
            let [path, step, merchant, to, name] = &changed(&own, at)[..] else { unreachable!() };
            let fields = format!("merchant_id={merchant}&to={to}&{name}=on&note={note}&csrf={other}");
            let request = submitted(&format!("https://shop.test/{path}?step={step}"), &fields);
            prop_assert_eq!(sends(&request), at == own.len());
        }
        let processors = ["pi_123456", "pk_live_shop", "acct_shop", "480"];
        for at in 0..=processors.len() {
            let [id, key, account, amount] = &changed(&processors, at)[..] else { unreachable!() };
            let request = post(&format!("https://api.pay.test/v1/intents/{id}"), &format!("key={key}&amount={amount}&guid={other}"));
            prop_assert_eq!(sends(&with_header(request, "Stripe-Account", account)), at == processors.len());
        }
    }

    #[test]
    fn any_text_can_be_read_and_checked(body in any::<String>(), name in any::<String>(), value in any::<String>()) {
        let responses = [page(&body), data(PAGE, &serde_json::json!({ "total": value }).to_string())];
        total(&responses);
        is_sent(expected(&responses), &post(&format!("https://shop.test/pay/{value}"), &format!("{name}_merchant={value}")));
    }
}
