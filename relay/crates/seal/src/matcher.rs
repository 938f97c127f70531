//! Finding a secret in text that someone else has escaped.
//!
//! Only the whole secret is a match. If a part were, a driver could learn it a letter at a time.

use std::borrow::Cow;
use std::sync::OnceLock;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use encoding_rs::{Encoding, WINDOWS_1252};
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use regex::bytes::{Captures, Regex, RegexBuilder};

/// Past this, a secret's pattern is too slow to build.
const MAX_SECRET_CHARACTERS: usize = 1024;

// What starts an escape may itself have been escaped, any number of times.
const AMPERSAND: &str = r"(?:&|(?:\\|%5c)+u0026|%(?:25)*26)(?:amp(?:;|%3b))*";
const PERCENT: &str = "%(?:25)*";
const BACKSLASH: &str = r"(?:\\|%5c)";

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Any,
    Exact,
}

pub struct SecretMatcher {
    secret: Secret,
    encoding: &'static Encoding,
    pattern: OnceLock<Regex>,
}

impl SecretMatcher {
    /// `encoding` is that of the page, in which the secret may come back as well as in UTF-8.
    pub fn new(secret: Secret, encoding: &'static Encoding) -> Self {
        Self {
            secret,
            encoding,
            pattern: OnceLock::new(),
        }
    }

    pub fn is_for(&self, secret: &Secret, encoding: &'static Encoding) -> bool {
        self.secret == *secret && self.encoding == encoding
    }

    pub fn occurs_by_chance(&self) -> bool {
        occurs_by_chance(self.secret.expose().trim())
    }

    pub fn is_in(&self, text: &[u8]) -> bool {
        self.pattern().is_match(text)
    }

    pub fn replace<'a>(&self, text: &'a [u8], replacement: &str) -> Cow<'a, [u8]> {
        self.pattern().replace_all(text, |found: &Captures| {
            let part = |name| found.name(name).map_or(&[][..], |part| part.as_bytes());
            [part("before"), replacement.as_bytes(), part("after")].concat()
        })
    }

    pub fn replace_in_text(&self, text: &str, replacement: &str) -> String {
        String::from_utf8_lossy(&self.replace(text.as_bytes(), replacement)).into_owned()
    }

    /// Builds the pattern now, so that the first search need not.
    pub fn prepare(&self) {
        self.pattern();
    }

    fn pattern(&self) -> &Regex {
        self.pattern.get_or_init(|| {
            let mut builder = RegexBuilder::new(&self.source());
            // A site may have changed the secret's case.
            builder
                .unicode(false)
                .case_insensitive(true)
                .size_limit(usize::MAX);
            builder
                .build()
                .expect("every byte of the secret is escaped")
        })
    }

    fn source(&self) -> String {
        let whole = self.secret.expose();
        // Sites trim what they are sent.
        let secret = Some(whole.trim())
            .filter(|it| !it.is_empty())
            .unwrap_or(whole);
        // A zero byte between characters is how UTF-16 looks.
        let between = if is_card_number(secret) {
            r"(?:[\x00 +.-]|%20|&nbsp;|\xc2\xa0)?"
        } else {
            r"\x00?"
        };
        let spelled = |case: Case| {
            secret
                .chars()
                .map(|it| self.spellings(it, case))
                .collect::<Vec<_>>()
                .join(between)
        };
        let as_a_value = || {
            let before = r#"(?<before>^|(?:value|pass[a-z]*|pwd|cv[cv]2?|code)(?:]|%5d)?["']?\s*[=:]\s*["']?)"#;
            format!(r#"{before}{}(?<after>["'&>;]|$)"#, spelled(Case::Any))
        };
        let mut forms = if occurs_by_chance(secret) {
            vec![as_a_value()]
        } else if has_letters_of_a_word(secret) {
            // Only its case tells `PassWord` from the `password` that is all over a page.
            vec![as_a_value(), spelled(Case::Exact)]
        } else {
            vec![spelled(Case::Any)]
        };
        let encoded = [secret.as_bytes().into(), self.encoding.encode(secret).0];
        for bytes in encoded.iter().filter(|bytes| bytes.len() >= 6) {
            forms.push(hex(bytes, ""));
            forms.extend(base64_cores(bytes).map(|core| format!("(?-i:{})", regex::escape(&core))));
        }
        forms.join("|")
    }

    fn spellings(&self, character: char, case: Case) -> String {
        let (text, number) = (character.to_string(), u32::from(character));
        let plain = hex(text.as_bytes(), r"\x");
        let mut forms = vec![
            if case == Case::Exact {
                format!("(?-i:{plain})")
            } else {
                plain
            },
            hex(text.as_bytes(), PERCENT),
            format!("{AMPERSAND}(?:#|%23)(?:0*{number}|x0*{number:x})(?:;|%3b)"),
            text.encode_utf16()
                .map(|unit| format!("{BACKSLASH}+u{unit:04x}"))
                .collect(),
        ];
        if character.is_ascii_alphanumeric() {
            return format!("(?:{})", forms.join("|"));
        }
        forms.push(hex(text.as_bytes(), r"\\+x"));
        forms.push(format!(r"\\+x{number:02x}"));
        match character {
            ' ' => forms.push(format!(r"\+|{PERCENT}2b|{AMPERSAND}nbsp;")),
            '\t' | '\n' | '\r' => forms.push(r"\\+[tnr]".to_owned()),
            // SQL and CSV double a quote.
            '\'' | '"' => forms.push(format!("{text}{text}|{AMPERSAND}(?:apos|quot)(?:;|%3b)")),
            _ => forms.push(format!("{AMPERSAND}[a-z][a-z0-9]{{1,7}}(?:;|%3b)")),
        }
        if !character.is_ascii() {
            let legacy = self.encoding.encode(&text).0;
            let misread = WINDOWS_1252.decode_without_bom_handling(text.as_bytes()).0;
            // Many servers read a Basic header so, and it differs from the above in 27 bytes.
            let latin1: String = text.bytes().map(char::from).collect();
            let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for bytes in [
                &legacy[..],
                misread.as_bytes(),
                latin1.as_bytes(),
                &utf16[..],
            ] {
                forms.push(hex(bytes, r"\x"));
            }
            if case == Case::Any {
                let recased = [text.to_uppercase(), text.to_lowercase()];
                forms.extend(recased.map(|it| hex(it.as_bytes(), r"\x")));
            }
            // The second byte of a Shift_JIS, Big5 or GBK character may be a letter, left unescaped.
            let escaped = |byte: &u8| format!(r"(?:{PERCENT}{byte:02x}|\x{byte:02x})");
            forms.push(legacy.iter().map(escaped).collect());
            // What is left of it after a wrong decoding.
            forms.push(r"(?:\xef\xbf\xbd|\\+ufffd){1,4}".to_owned());
        }
        // The longest spelling goes first, so that `&amp;` at the end is replaced whole.
        forms.reverse();
        format!("{BACKSLASH}*(?:{})", forms.join("|"))
    }
}

pub fn check_length(secret: &Secret) -> Result<()> {
    if (1..=MAX_SECRET_CHARACTERS).contains(&secret.expose().chars().count()) {
        return Ok(());
    }
    Err(Code::TooLarge.because(format!(
        "A guarded browser takes a password of 1 to {MAX_SECRET_CHARACTERS} characters. Ask the \
         owner to check the saved login."
    )))
}

/// To replace each `admin` or `1234` in a page would break it, and spell the secret out by its
/// absence. Such a secret is looked for only where it is given as a value.
fn occurs_by_chance(secret: &str) -> bool {
    let length = secret.chars().count();
    length < 6
        || (has_letters_of_a_word(secret) && has_case_of_a_word(secret))
        || (length <= 6 && secret.chars().all(char::is_numeric))
}

fn has_letters_of_a_word(secret: &str) -> bool {
    secret.chars().count() <= 12 && secret.chars().all(char::is_alphabetic)
}

/// Lower case, capitalised or upper case. Camel case is left out: random letters look the same.
fn has_case_of_a_word(secret: &str) -> bool {
    !secret.chars().skip(1).any(char::is_uppercase) || !secret.chars().any(char::is_lowercase)
}

fn is_card_number(secret: &str) -> bool {
    (12..20).contains(&secret.len()) && secret.bytes().all(|it| it.is_ascii_digit())
}

fn hex(bytes: &[u8], prefix: &str) -> String {
    bytes
        .iter()
        .map(|byte| format!("{prefix}{byte:02x}"))
        .collect()
}

/// Inside a longer text, base64 spells the bytes in one of three ways, by where they start. These
/// are the letters of each that owe nothing to a neighbour.
fn base64_cores(bytes: &[u8]) -> impl Iterator<Item = String> {
    (0..3).flat_map(move |offset| {
        let padded = [&[0; 2][..offset], bytes].concat();
        let core = (offset * 8).div_ceil(6)..padded.len() * 8 / 6;
        [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD]
            .map(|alphabet| alphabet.encode(&padded)[core.clone()].to_owned())
    })
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, GB18030, SHIFT_JIS, UTF_8, WINDOWS_1251};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn scrub(secret: &str, text: &str) -> String {
        SecretMatcher::new(secret.into(), UTF_8).replace_in_text(text, "X")
    }

    fn html(text: &str) -> String {
        text.replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('"', "&#34;")
    }

    fn json(text: &str) -> String {
        let quoted = serde_json::to_string(text).unwrap();
        quoted[1..quoted.len() - 1].replace('&', r"\u0026")
    }

    fn percent(text: &str) -> String {
        url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
    }

    #[test]
    fn a_part_of_the_secret_is_not_a_match() {
        let guesses = "tr0ub4dor& r0ub4dor&3 tr0ub4dor&4";
        assert_eq!(scrub("tr0ub4dor&3", guesses), guesses);
    }

    #[test]
    fn a_common_word_is_replaced_only_as_a_value() {
        let page = r#"<a href="/admin">admin</a><input type="password" value="admin">"#;
        let scrubbed = r#"<a href="/admin">admin</a><input type="password" value="X">"#;
        assert_eq!(scrub("admin", page), scrubbed);
    }

    #[test]
    fn letters_pass_for_a_word_only_in_the_case_of_one() {
        assert!(
            ["sunshine", "Sunshine", "SUNSHINE", "Écolier"]
                .into_iter()
                .all(occurs_by_chance)
        );
        assert!(
            !["XkqPzRtwMnbv", "sunShine", "sunshinesunny"]
                .into_iter()
                .any(occurs_by_chance)
        );
    }

    #[test]
    fn letters_in_mixed_case_are_replaced_anywhere_in_that_case_and_as_a_value_in_any() {
        let page = r#"PassWord is no password <input type="password" value="PASSWORD">"#;
        let scrubbed = r#"X is no password <input type="password" value="X">"#;
        assert_eq!(scrub("PassWord", page), scrubbed);
    }

    #[test]
    fn a_secret_is_found_in_the_bytes_that_it_was_sent_as() {
        let secret = "k7-é€жア功-z";
        for encoding in [UTF_8, WINDOWS_1252, WINDOWS_1251, SHIFT_JIS, BIG5, GB18030] {
            let matcher = SecretMatcher::new(secret.into(), encoding);
            for sent in [secret.as_bytes(), &encoding.encode(secret).0[..]] {
                let escaped: String = url::form_urlencoded::byte_serialize(sent).collect();
                for echo in [sent, escaped.as_bytes()] {
                    assert_eq!(&matcher.replace(echo, "X")[..], b"X", "{}", encoding.name());
                }
            }
        }
    }

    #[test]
    fn a_basic_header_that_was_read_as_latin_1_is_found() {
        let secret = "k7-É€-z";
        assert_eq!(
            scrub(secret, &secret.bytes().map(char::from).collect::<String>()),
            "X"
        );
    }

    #[test]
    fn a_card_is_found_however_it_is_grouped() {
        let page = "4000 0566 5566 5556, 4000-0566-5566-5556, 5556";
        assert_eq!(scrub("4000056655665556", page), "X, X, 5556");
        assert_eq!(
            scrub("123", r#"{"cvc":"123","total":123}"#),
            r#"{"cvc":"X","total":123}"#
        );
    }

    #[test]
    fn the_longest_secret_has_a_pattern() {
        let secret = "é&1😀".repeat(MAX_SECRET_CHARACTERS / 4);
        assert_eq!(scrub(&secret, &secret), "X");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default()
        })]

        #[test]
        fn finds_a_secret_under_two_escapings(secret in "k7[ -~é€😀]{6,12}z", lead in "[a-z]{0,2}") {
            let matcher = SecretMatcher::new(secret.as_str().into(), UTF_8);
            let escapings = [str::to_owned, html, json, percent];
            for (inner, outer) in escapings.iter().flat_map(|a| escapings.map(|b| (a, b))) {
                let text = format!("({})", outer(&inner(&secret)));
                prop_assert_eq!(matcher.replace_in_text(&text, "X"), "(X)");
            }
            let wrapped = BASE64_STANDARD_NO_PAD.encode(format!("{lead}{secret}!"));
            prop_assert!(matcher.is_in(wrapped.as_bytes()));
        }
    }
}
