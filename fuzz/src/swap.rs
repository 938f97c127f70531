//! The swap of a stand-in for a password or a card, as a site would read the result.
//!
//! The input is five lines and a body: the password, the page's encoding, the request's address,
//! its content type and its Basic credentials. `%S`, `%N` and `%C` stand for the stand-ins of the
//! password, the card's number and its code.

mod site;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use extension_core::uri::PageUrl;
use seal::{
    CardSeal, CardSealRequest, FreshPage, Initiator, Policy, Request, Seal, SealRequest,
    SecretField, Swapped, encoding_named,
};
use url::Url;

use self::site::{Reading, read};

const ORIGIN: &str = "https://a.test";
const NUMBER: &str = "4000056655665556";
const NUMBER_STAND_IN: &str = "4242424242424242";
const CVC: &str = "007";

struct Case<'a> {
    password: &'a str,
    encoding: &'a str,
    url: &'a str,
    content_type: &'a str,
    basic: &'a str,
    body: &'a str,
}

pub fn check(input: &[u8]) -> usize {
    let lines: Vec<_> = str::from_utf8(input)
        .unwrap_or_default()
        .splitn(6, '\n')
        .collect();
    let [password, encoding, url, content_type, basic, body] = lines[..] else {
        return 0;
    };
    let password = &password.replace(r"\n", "\n");
    let case = Case {
        password,
        encoding,
        url,
        content_type,
        basic,
        body,
    };
    let has_card = ["%N", "%C", "4242"].iter().any(|it| body.contains(it));
    usize::from(swap_password(&case).is_some())
        + usize::from(has_card && swap_card(&case).is_some())
}

fn swap_password(case: &Case) -> Option<()> {
    let (mut seal, sealed) = Seal::new(
        SealRequest {
            password: Some(case.password.into()),
            code: None,
            login_id: None,
            frame: PageUrl::parse(ORIGIN)?,
            encoding: case.encoding.to_owned(),
            stand_in_length: 24,
            policy: Policy {
                fresh_page: Some(FreshPage::default()),
                ..Policy::default()
            },
            is_trial: false,
            is_attended: false,
        },
        None,
    );
    let stand_in = sealed.password_stand_in.as_deref()?;
    let request = case.request(|text| text.replace("%S", stand_in));
    let swap = seal.claims(&request).then(|| seal.swap(&request))??;
    let field = seal
        .sent()
        .pop()
        .and_then(|it| it.password_field)
        .expect("it says where the password went");

    let url = Url::parse(&request.url).expect("it went to an address");
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    assert!(matches!(host, "a.test" | "www.a.test"), "it went to {url}");
    assert!(
        url.scheme() == "https" && url.port().is_none(),
        "it went to {url}"
    );

    let (name, body) = match (&field, swap.request) {
        (SecretField::Basic, Swapped::Headers(headers)) => {
            let user = case
                .basic
                .strip_suffix(":%S")
                .expect("the stand-in is the password");
            assert!(!user.contains(':'), "the site would read a longer password");
            let sent: Vec<_> = headers.iter().map(|header| header.value.as_str()).collect();
            assert_eq!(
                sent,
                [
                    &basic(&format!("{user}:{}", case.password)),
                    case.content_type
                ]
            );
            return Some(());
        }
        (
            SecretField::Form(name) | SecretField::Multipart(name) | SecretField::Json(name),
            Swapped::Body(body),
        ) => (name, body),
        _ => panic!("the wrong part of the request was changed"),
    };
    assert!(seal.swap(&request).is_none(), "the password went twice");

    let mut expected = read(case.content_type, &request.body);
    let holds_it = |value: &[u8]| memchr::memmem::find(value, stand_in.as_bytes()).is_some();
    let mut holders = expected
        .fields
        .iter_mut()
        .filter(|(_, value)| holds_it(value));
    if let Some(holder) = holders.next() {
        assert_eq!(
            (&holder.0, &holder.1[..]),
            (name, stand_in.as_bytes()),
            "not that one value"
        );
        holder.1 = case.spelled(&field);
    } else {
        assert!(expected.is_refused, "the site does not read {}", field);
    }
    assert_eq!(
        read(case.content_type, &body),
        expected,
        "more than one value changed"
    );
    Some(())
}

fn swap_card(case: &Case) -> Option<()> {
    let (mut seal, sealed) = CardSeal::new(CardSealRequest {
        number: NUMBER.into(),
        number_stand_in: NUMBER_STAND_IN.into(),
        cvc: Some(CVC.into()),
        origins: vec![ORIGIN.to_owned()],
        expected: seal::ExpectedPayment::at_unknown_shop(),
    })
    .expect("a good card");
    let cvc_stand_in = sealed.cvc_stand_in()?;
    let mut request = case.request(|text| {
        text.replace("%N", NUMBER_STAND_IN)
            .replace("%C", cvc_stand_in)
    });
    // Credentials that the shop never served would stop the card before any swap.
    request.headers.remove("Authorization");
    let swap = seal.claims(&request).then(|| seal.swap(&request))??;

    let url = Url::parse(&request.url).expect("it went to an address");
    assert_eq!(url.origin().ascii_serialization(), ORIGIN);
    assert!(seal.swap(&request).is_none(), "the card went twice");

    let Reading {
        fields: before,
        is_refused,
    } = read(case.content_type, &request.body);
    let after = read(case.content_type, &swap.body);
    assert_eq!(
        (before.len(), is_refused),
        (after.fields.len(), after.is_refused)
    );
    let mut expected = Vec::new();
    expected.extend(
        swap.number
            .map(|_| (NUMBER_STAND_IN.to_owned(), NUMBER.to_owned())),
    );
    expected.extend(swap.cvc.map(|_| (cvc_stand_in.to_owned(), CVC.to_owned())));
    for (old, new) in before
        .iter()
        .zip(&after.fields)
        .filter(|(old, new)| old != new)
    {
        assert_eq!(old.0, new.0, "a name changed");
        let change = (ungrouped(&old.1), ungrouped(&new.1));
        let at = expected.iter().position(|it| *it == change);
        expected.remove(at.unwrap_or_else(|| panic!("{} changed so: {change:?}", old.0)));
    }
    assert!(
        expected.is_empty() || is_refused,
        "the site does not read {expected:?}"
    );
    Some(())
}

impl Case<'_> {
    fn request(&self, fill: impl Fn(&str) -> String) -> Request {
        let mut request =
            Request::post(&fill(self.url), &fill(self.content_type), &fill(self.body));
        request
            .headers
            .insert("Authorization".to_owned(), basic(&fill(self.basic)));
        Request {
            initiator: Initiator::Navigation,
            ..request
        }
    }

    /// The password as the browser itself would have sent it.
    fn spelled(&self, field: &SecretField) -> Vec<u8> {
        let kind = self.content_type.parse::<mime::Mime>().ok();
        let charset = kind.as_ref().and_then(|kind| kind.get_param(mime::CHARSET));
        let label = match field {
            SecretField::Json(_) => "utf-8",
            _ => charset.map_or(self.encoding, |name| name.as_str()),
        };
        encoding_named(label).encode(self.password).0.into_owned()
    }
}

fn basic(credentials: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(credentials))
}

fn ungrouped(value: &[u8]) -> String {
    String::from_utf8_lossy(value)
        .replace("%20", "")
        .replace([' ', '+', '-'], "")
}
