//! Change any one part of an honest request that could redirect the password, and nothing is swapped.

use extension_core::uri::PageUrl;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use seal::{FreshPage, Pin, Policy, Request, Seal, SealRequest};
use serde_json::json;
use url::form_urlencoded::Serializer;

type Pairs = Vec<(String, String)>;

#[derive(Clone, Debug)]
struct SignIn {
    method: String,
    host: String,
    path: Vec<String>,
    /// The query, the body's other fields, the headers and the cookies.
    pairs: [Pairs; 4],
    password_field: String,
    format: &'static str,
    /// These may differ between honest sign-ins.
    csrf_token: String,
    next: String,
    remember: bool,
}

#[derive(Clone, Debug)]
enum Edit {
    Method,
    Host,
    PasswordField,
    Segment(Index),
    AddSegment,
    Value(usize, Index),
    Name(usize, Index),
    Remove(usize, Index),
    /// The same name once more, in front or behind.
    Repeat(usize, Index, bool),
    Add(usize),
}

impl SignIn {
    fn request(&self, stand_in: &str) -> Request {
        let [query, fields, headers, cookies] = self.pairs.clone();
        let own = [
            (&*self.password_field, stand_in),
            ("csrf_token", &self.csrf_token),
            ("next", &self.next),
        ];
        let own = own
            .into_iter()
            .chain(self.remember.then_some(("remember_me", "on")));
        let fields: Vec<_> = fields
            .iter()
            .map(|(name, value)| (&**name, &**value))
            .chain(own)
            .collect();
        let body = match self.format {
            "application/json" => {
                let members = fields
                    .iter()
                    .map(|(name, value)| format!("{}:{}", json!(name), json!(value)));
                format!("{{{}}}", members.collect::<Vec<_>>().join(","))
            }
            "application/x-www-form-urlencoded" => {
                Serializer::new(String::new()).extend_pairs(fields).finish()
            }
            _ => {
                let part = |(name, value): &(&str, &str)| {
                    format!(
                        "--=b\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n"
                    )
                };
                fields.iter().map(part).collect::<String>() + "--=b--\r\n"
            }
        };
        let query = Serializer::new(String::new()).extend_pairs(query).finish();
        let url = format!("https://{}/{}?{query}", self.host, self.path.join("/"));
        let mut request = Request {
            method: self.method.clone(),
            ..Request::post(&url, self.format, &body)
        };
        for (name, value) in headers {
            request
                .headers
                .entry(format!("x-{name}"))
                .and_modify(|it| *it += &value)
                .or_insert(value);
        }
        let cookies: Vec<_> = cookies
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        request
            .headers
            .insert("Cookie".to_owned(), cookies.join("; "));
        request
    }

    /// The request's pin, if the password was put in it.
    fn send(&self, policy: Policy) -> Option<Pin> {
        let request = SealRequest {
            password: Some("tr0ub4dor&3".into()),
            code: None,
            login_id: None,
            frame: PageUrl::parse("https://a.test/login")?,
            encoding: "utf-8".to_owned(),
            stand_in_length: 12,
            policy,
            is_trial: false,
            is_attended: true,
        };
        let (mut seal, sealed) = Seal::new(request, None);
        seal.swap(&self.request(sealed.password_stand_in.as_deref()?))?;
        seal.sent().pop()
    }

    fn edited(mut self, edit: Edit, text: String) -> Self {
        match edit {
            Edit::Method => self.method = "PUT".to_owned(),
            Edit::Host => self.host = "www.a.test".to_owned(),
            Edit::PasswordField => self.password_field = "ldap_password".to_owned(),
            Edit::Segment(at) => *at.get_mut(&mut self.path) += &text,
            Edit::AddSegment => self.path.push(text),
            Edit::Value(place, at) => at.get_mut(&mut self.pairs[place]).1 += &text,
            Edit::Name(place, at) => at.get_mut(&mut self.pairs[place]).0 += "z",
            Edit::Remove(place, at) => {
                drop(self.pairs[place].remove(at.index(self.pairs[place].len())))
            }
            Edit::Repeat(place, at, is_first) => {
                let pairs = &mut self.pairs[place];
                let name = at.get(pairs).0.clone();
                pairs.insert(if is_first { 0 } else { pairs.len() }, (name, text));
            }
            Edit::Add(place) => self.pairs[place].push(("upstream".to_owned(), text)),
        }
        self
    }
}

/// Words, numbers, hosts and ids.
fn value() -> impl Strategy<Value = String> {
    "[a-z]{1,8}|[0-9]{1,4}|[a-z]{2,6}\\.test|[A-Za-z0-9]{20}"
}

fn sign_in() -> impl Strategy<Value = SignIn> {
    let name = select(
        &[
            "server", "key", "tenant", "db", "to", "pid", "op", "x", "region",
        ][..],
    );
    let pairs = prop::collection::vec((name.prop_map(str::to_owned), value()), 1..4);
    let formats = [
        "application/json",
        "application/x-www-form-urlencoded",
        "multipart/form-data; boundary=\"=b\"",
    ];
    (
        prop::collection::vec(value(), 1..4),
        prop::array::uniform4(pairs),
        select(formats.to_vec()),
    )
        .prop_map(|(path, pairs, format)| SignIn {
            method: "POST".to_owned(),
            host: "a.test".to_owned(),
            path,
            pairs,
            password_field: "password".to_owned(),
            format,
            csrf_token: "first".to_owned(),
            next: "/".to_owned(),
            remember: false,
        })
}

fn edit() -> impl Strategy<Value = Edit> {
    let at = || (0..4usize, any::<Index>());
    prop_oneof![
        select(vec![
            Edit::Method,
            Edit::Host,
            Edit::PasswordField,
            Edit::AddSegment
        ]),
        any::<Index>().prop_map(Edit::Segment),
        at().prop_map(|(place, at)| Edit::Value(place, at)),
        at().prop_map(|(place, at)| Edit::Name(place, at)),
        // Without a cookie, a site does what it would for a new visitor.
        (0..3usize, any::<Index>()).prop_map(|(place, at)| Edit::Remove(place, at)),
        (at(), any::<bool>()).prop_map(|((place, at), is_first)| Edit::Repeat(place, at, is_first)),
        (0..4usize).prop_map(Edit::Add),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn only_the_sites_own_request_gets_the_password(
        first in sign_in(),
        (csrf_token, next, remember) in (value(), "/[a-z?=&;]{0,12}", any::<bool>()),
        edit in edit(),
        text in value(),
    ) {
        let pin = first.send(Policy { fresh_page: Some(FreshPage::default()), ..Policy::default() });
        let pinned = Policy { pins: vec![pin.expect("a fresh page's request is the site's own")], ..Policy::default() };
        prop_assert_eq!(first.send(Policy::default()), None, "it went with no pin");

        let honest = SignIn { csrf_token, next, remember, ..first };
        prop_assert!(honest.send(pinned.clone()).is_some(), "an honest sign-in was stopped");
        prop_assert_eq!(honest.edited(edit, text).send(pinned), None);
    }
}
