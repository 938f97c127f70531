//! What the name or the look of a value says about it.
//!
//! A name that is not listed here is never taken to be harmless: its value has to stay the same.

use crate::parts::{Part, Place};

const PASSWORD: &str = "pass pw psw pwd pin secret credential credentials clave haslo heslo mdp \
    parol parola senha sifre";
const PASSWORD_ENDINGS: &str = "password passwd passwort passcode passphrase pwd userpass \
    contrasena contraseña kennwort losenord motdepasse salasana wachtwoord";
/// Beside one of these, a name is for something that a site keeps or shows.
const ABOUT_A_PASSWORD: &str = "hint question reminder new confirm strength note comment label";
const CODE: &str = "code otp totp otc token passcode pin mfa tfa 2fa answer verification challenge";
/// Words in addresses and operations that check a password or a one-time code. `2fa` is `fa`.
const SIGNS_IN: &str = "fa mfa tfa otp totp second factor twofactor verify verification challenge auth \
    authn authenticate authentication authenticator reauth reauthenticate login logon signin sudo \
    session sessions check confirm token validate";
/// Beside one of these, a code is one that the site keeps or shows.
const OTHER_CODES: &str = "coupon promo voucher gift discount referral invite cart checkout order";

/// Values that a site makes anew for each page or request.
const FRESH: &str = "csrf xsrf nonce captcha turnstile authenticity viewstate eventvalidation \
    requestverification logintoken formkey timestamp traceparent tracestate sentrytrace baggage \
    requestid correlationid";
/// Where to go afterwards.
const NEXT: &str = "next return returnto returntoquery returnurl returnpath redirect redirectto \
    redirecturl redirecturi redir rd continue goto back backurl callbackurl camefrom";
/// The language, the link that was followed, and the state of an OAuth, SAML or CAS exchange.
const JOURNEY: &str = "lang language locale ref referer referrer state scope responsetype \
    responsemode codechallenge codechallengemethod samlrequest relaystate sigalg service execution \
    sessioncode tabid clientdata flow loginchallenge destination";
const FILE_ENDINGS: &str = "php html htm asp aspx jsp do action cgi";
const STAYS_SIGNED_IN: &str = "remember permanent persist keep stay autologin";
/// Cookies and stored items that a sign-in needs or that visitors would miss.
const VISIT: &str = "sess sid csrf xsrf token state nonce verifier pkce cart basket consent \
    optanon cookie locale lang theme timezone device visitor return redirect awsalb clearance \
    persist correlation oidc ageverif agegate agecheck over18";

/// Names that choose which server or tenant receives a request.
const RECIPIENT: &str = "server host hostname port endpoint backend upstream proxy instance \
    cluster tenant project org organization organisation company workspace realm domain pool \
    connection directory ldap team subdomain";
const RECIPIENT_NOUNS: &str = "key apikey appkey publishablekey appid applicationid clientid \
    accountid tenantid projectid orgid";
/// What GraphQL, JSON-RPC and front controllers call the thing to be done.
const OPERATION: &str = "query operationname sha256hash method action do op cmd title route page";
const ACCOUNT: &str = "username user email identifier loginfmt";

pub fn is_password(name: &str) -> bool {
    let words = words(noun(name));
    let ends_like_one = |text: &str| list(PASSWORD_ENDINGS).any(|it| text.ends_with(it));
    let is_named = ends_like_one(&words.concat())
        || words
            .iter()
            .any(|it| is_in(PASSWORD, it) || ends_like_one(it));
    is_named && !words.iter().any(|it| is_in(ABOUT_A_PASSWORD, it))
}

pub fn is_code(name: &str) -> bool {
    let words = words(noun(name));
    words
        .iter()
        .any(|word| list(CODE).any(|it| word.ends_with(it)))
        || name.contains("2fa")
}

/// Whether a path or an operation is named as a step of signing in.
pub fn is_for_signing_in(text: &str) -> bool {
    let words = words(text);
    let pairs = words.windows(2).map(<[String]>::concat);
    !mentions(OTHER_CODES, text)
        && words
            .iter()
            .cloned()
            .chain(pairs)
            .any(|it| is_in(SIGNS_IN, &it))
}

pub fn is_next_page(name: &str) -> bool {
    is_in(NEXT, &letters(noun(name)))
}

/// Whether a field or a header may change from one sign-in to the next without changing where a
/// secret goes.
pub fn is_incidental(part: &Part) -> bool {
    let noun = letters(noun(&part.name));
    match part.place {
        Place::Path | Place::Cookie => false,
        Place::Header => mentions(FRESH, &noun),
        Place::Query | Place::Body => {
            mentions(FRESH, &noun)
                || part.name == "_token"
                || is_in(NEXT, &noun)
                || is_in(JOURNEY, &noun) && !is_bare_host(&part.value)
                || part.name.starts_with("utm_")
                || mentions(STAYS_SIGNED_IN, &noun) && is_yes_or_no(&part.value)
        }
    }
}

/// Whether a cookie may change like that, and is left in place when a page is loaded afresh.
pub fn is_visitors_cookie(name: &str, value: &str, is_http_only: bool) -> bool {
    let value: String = url::form_urlencoded::parse(value.as_bytes())
        .map(|(it, _)| it)
        .collect();
    is_part_of_a_visit(name) && (is_http_only || !is_bare_host(&value))
}

/// A host that is not in the address of a web page.
fn is_bare_host(value: &str) -> bool {
    let ending = value.rsplit('.').next().unwrap_or_default();
    let is_page = ["http://", "https://", "android-app://"]
        .iter()
        .any(|it| value.contains(it));
    looks_like_a_host(value) && !is_page && !is_in(FILE_ENDINGS, ending)
}

/// Whether a stored item is left in place when a page is loaded afresh.
pub fn is_part_of_a_visit(name: &str) -> bool {
    // Analytics and frameworks start theirs with an underscore.
    let name = name
        .trim_start_matches("__Host-")
        .trim_start_matches("__Secure-");
    (name.starts_with('_') || mentions(VISIT, name)) && !is_recipient(name)
}

pub fn is_recipient(name: &str) -> bool {
    let words = words(noun(name));
    let last_two = words[words.len().saturating_sub(2)..].concat();
    words.iter().any(|it| is_in(RECIPIENT, it)) || is_in(RECIPIENT_NOUNS, &last_two)
}

pub fn is_operation(name: &str) -> bool {
    is_in(OPERATION, &letters(noun(name)))
}

pub fn is_account(name: &str) -> bool {
    is_in(ACCOUNT, &letters(noun(name)))
}

pub fn is_yes_or_no(value: &str) -> bool {
    value.is_empty()
        || is_in(
            "0 1 on off true false yes no y n null forever",
            &value.to_lowercase(),
        )
}

/// An id, a token or a time, as against a word or an address.
pub fn looks_random(value: &str) -> bool {
    let count = |is_kind: fn(&u8) -> bool| value.bytes().filter(is_kind).count();
    let is_mixed = count(u8::is_ascii_digit) >= 1 || count(u8::is_ascii_uppercase) >= 3;
    value.len() >= 8 && is_mixed && !looks_like_a_host(value)
}

/// A URL, a dotted name, an IP address, or any name with a port.
pub fn looks_like_a_host(value: &str) -> bool {
    let authority = value
        .trim()
        .trim_start_matches("//")
        .split('/')
        .next()
        .unwrap_or_default();
    let (host, port) = authority.rsplit_once(':').unwrap_or((authority, ""));
    let is_name = host
        .bytes()
        .all(|it| it.is_ascii_alphanumeric() || b"-.".contains(&it));
    let has_port = host.contains(char::is_alphabetic) && port.parse::<u16>().is_ok();
    let has_suffix = host.rsplit_once('.').is_some_and(|(_, suffix)| {
        (2..=12).contains(&suffix.len()) && suffix.bytes().all(|it| it.is_ascii_lowercase())
    });
    value.contains("://")
        || host
            .trim_matches(['[', ']'])
            .parse::<std::net::IpAddr>()
            .is_ok()
        || is_name && (has_port || has_suffix)
}

/// Of `user[password]` or `password.value`, the part that says what the value is.
pub fn noun(name: &str) -> &str {
    let mut parts = name.rsplit(['.', '[', ']']);
    parts
        .find(|it| !matches!(*it, "" | "value"))
        .unwrap_or_default()
}

/// Lower case, without separators.
pub fn letters(text: &str) -> String {
    text.to_lowercase()
        .replace(|it: char| !it.is_alphanumeric(), "")
}

/// `wpPassword1` is `wp` and `password`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphabetic() {
            character
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn mentions(names: &str, text: &str) -> bool {
    let text = letters(text);
    list(names).any(|it| text.contains(it))
}

fn is_in(names: &str, name: &str) -> bool {
    list(names).any(|it| it == name)
}

fn list(names: &str) -> impl Iterator<Item = &str> {
    names.split_whitespace()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn sorts(test: fn(&str) -> bool, yes: &str, no: &str) {
        list(yes).for_each(|it| assert!(test(it), "{it}"));
        list(no).for_each(|it| assert!(!test(it), "{it}"));
    }

    #[test]
    fn the_innermost_name_says_whether_it_is_a_password() {
        sorts(
            is_password,
            "Passwd user[password] password.value pin wpPassword j_password _pass txtPwd1 PassWord",
            "username passport[note] shipping passport password_hint newPassword compass",
        );
    }

    #[test]
    fn servers_and_tenants_are_known_by_name() {
        sorts(
            is_recipient,
            "auth[server] key x-api-key x-descope-project-id tenantId ClientId",
            "username form_key sesskey device_id report",
        );
    }

    #[test]
    fn addresses_for_signing_in_are_known_by_whole_words() {
        sorts(
            is_for_signing_in,
            "/2fa /user/two_factor /sign-in/code verifyOtp /sessions/sudo /login_check",
            "/checkout/coupon /coupon/validate /authors /network /share/save",
        );
    }

    #[test]
    fn hosts_are_known_by_look() {
        sorts(
            looks_like_a_host,
            "db.internal 10.0.0.1:5432 db:5432 [::1]:80 https://a/b //a.test/b",
            "localhost alice@example.com /a/b.php 1.25 Special:UserLogin 12:30 eyJh.eyJi.Sf_K",
        );
    }
}
