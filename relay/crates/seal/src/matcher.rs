//! Finding a secret in text that someone else has escaped.
//!
//! Only the whole secret is a match. If a part were, a driver could learn it a letter at a time.
//! `pieces.rs` has the one exception.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use encoding_rs::{Encoding, WINDOWS_1252};
use extension_core::error::{Code, Result};
use regex::bytes::{Captures, Regex, RegexBuilder};
use secrecy::ExposeSecret;

use crate::Plaintext;
use crate::pieces::{MAX_CHARACTERS, SHORTEST_PIECE};

/// Past this, a secret's pattern is too slow to build.
const MAX_SECRET_CHARACTERS: usize = 1024;

// What starts an escape may itself have been escaped, any number of times.
const AMPERSAND: &str = r"(?:&|(?:\\|%5c)+u0026|%(?:25)*26)(?:amp(?:;|%3b))*";
const PERCENT: &str = "%(?:25)*";
const BACKSLASH: &str = r"(?:\\|%5c)";
const WORD_START: &str = r"(?<before>\b|%[0-9a-f]{2}|\\[nrt])";
/// What a page puts where it has cut a text.
const MARK: &str = r"(?:\.\.\.|\xe2\x80\xa6|&hellip;|\*\*|\xe2\x80\xa2)";

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Any,
    Exact,
}

pub struct SecretMatcher {
    secret: Plaintext,
    encoding: &'static Encoding,
    scope: Scope,
    pattern: OnceLock<Regex>,
    /// Matches any few characters of the secret in a row.
    piece_pattern: OnceLock<Regex>,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// A whole secret.
    Whole,
    /// Some of a secret, in its own case. If it could be part of a word, it has to stand alone.
    Piece,
    PieceBeforeMark,
    PieceAfterMark,
}

impl SecretMatcher {
    /// `encoding` is that of the page, in which the secret may come back as well as in UTF-8.
    pub fn new(secret: Plaintext, encoding: &'static Encoding) -> Self {
        Self {
            secret,
            encoding,
            scope: Scope::Whole,
            pattern: OnceLock::new(),
            piece_pattern: OnceLock::new(),
        }
    }

    pub fn is_for(&self, secret: &Plaintext, encoding: &'static Encoding) -> bool {
        self.scope == Scope::Whole
            && self.secret.expose_secret() == secret.expose_secret()
            && self.encoding == encoding
    }

    pub fn occurs_by_chance(&self) -> bool {
        self.scope == Scope::Whole && occurs_by_chance(self.secret())
    }

    /// Whether a list of likely passwords could have it: a word, perhaps with a number and a sign.
    /// A driver that gets a site to show such a list would see which of them was replaced.
    pub fn is_guessable(&self) -> bool {
        let secret = self.secret();
        let kind = |it: &char| (it.is_alphabetic(), it.is_numeric());
        let characters: Vec<_> = secret.chars().collect();
        let runs: Vec<String> = characters
            .chunk_by(|a, b| kind(a) == kind(b))
            .map(String::from_iter)
            .collect();
        let is_plain = |run: &String| match run.chars().next() {
            Some(first) if first.is_alphabetic() => looks_like_a_word(run),
            Some(first) if first.is_numeric() => run.len() <= 8,
            _ => run.chars().count() <= 2,
        };
        let words = runs
            .iter()
            .filter(|run| run.starts_with(char::is_alphabetic))
            .count();
        self.scope == Scope::Whole
            && (occurs_by_chance(secret)
                || runs.len() <= 3 && words <= 1 && runs.iter().all(is_plain))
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
        self.has_piece_in(&[]);
    }

    /// Sites trim what they are sent.
    pub(crate) fn secret(&self) -> &str {
        let whole = self.secret.expose_secret();
        Some(whole.trim())
            .filter(|it| !it.is_empty())
            .unwrap_or(whole)
    }

    pub(crate) fn piece(&self, characters: &[char]) -> Self {
        Self {
            scope: Scope::Piece,
            ..Self::new(String::from_iter(characters).into(), self.encoding)
        }
    }

    pub(crate) fn before_a_mark(self) -> Self {
        Self {
            scope: Scope::PieceBeforeMark,
            ..self
        }
    }

    pub(crate) fn after_a_mark(self) -> Self {
        Self {
            scope: Scope::PieceAfterMark,
            ..self
        }
    }

    /// Whatever stands beside it.
    pub(crate) fn occurs_in(&self, text: &[u8]) -> bool {
        compile(&self.spelled(self.secret(), Case::Exact)).is_match(text)
    }

    pub(crate) fn has_piece_in(&self, text: &[u8]) -> bool {
        let pattern = self.piece_pattern.get_or_init(|| {
            let characters: Vec<_> = self.secret().chars().take(MAX_CHARACTERS).collect();
            // Each piece that is long enough holds one of these.
            let length = SHORTEST_PIECE.min(characters.len()).div_ceil(2) + 1;
            let starts = (0..characters.len()).step_by(SHORTEST_PIECE - length + 1);
            let pieces = starts.filter_map(|at| characters.get(at..at + length));
            let pieces: Vec<_> = pieces
                .map(|it| self.spelled(&String::from_iter(it), Case::Exact))
                .collect();
            compile(&pieces.join("|"))
        });
        pattern.is_match(text)
    }

    pub(crate) fn places_in(&self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        self.pattern().find_iter(text).map(|it| it.range())
    }

    fn pattern(&self) -> &Regex {
        self.pattern.get_or_init(|| {
            let piece = || self.spelled(self.secret(), Case::Exact);
            compile(&match self.scope {
                Scope::Whole => self.whole_source(),
                Scope::Piece if occurs_by_chance(self.secret()) => {
                    format!(r"{WORD_START}{}\b", piece())
                }
                Scope::Piece => piece(),
                Scope::PieceBeforeMark => format!("{}(?<after>{MARK})", piece()),
                Scope::PieceAfterMark => format!("(?<before>{MARK}){}", piece()),
            })
        })
    }

    fn spelled(&self, text: &str, case: Case) -> String {
        // A zero byte between characters is how UTF-16 looks.
        let between = if is_card_number(text) {
            r"(?:[\x00 +.-]|%20|&nbsp;|\xc2\xa0)?"
        } else {
            r"\x00?"
        };
        text.chars()
            .map(|it| self.spellings(it, case))
            .collect::<Vec<_>>()
            .join(between)
    }

    fn whole_source(&self) -> String {
        let secret = self.secret();
        let spelled = |case| self.spelled(secret, case);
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

fn compile(source: &str) -> Regex {
    let mut builder = RegexBuilder::new(source);
    // A site may have changed the secret's case.
    builder
        .unicode(false)
        .case_insensitive(true)
        .size_limit(usize::MAX);
    builder
        .build()
        .expect("every byte of the secret is escaped")
}

pub fn check_length(secret: &Plaintext) -> Result<()> {
    if (1..=MAX_SECRET_CHARACTERS).contains(&secret.expose_secret().chars().count()) {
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
    length < 6 || looks_like_a_word(secret) || (length <= 6 && secret.chars().all(char::is_numeric))
}

pub(crate) fn looks_like_a_word(secret: &str) -> bool {
    has_letters_of_a_word(secret) && has_case_of_a_word(secret)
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
    fn a_word_with_a_number_is_guessable_and_random_text_is_not() {
        let is_guessable = |secret: &str| SecretMatcher::new(secret.into(), UTF_8).is_guessable();
        assert!(
            ["marigold", "summer-2031", "Hunter22!", "19840217"]
                .into_iter()
                .all(is_guessable)
        );
        assert!(
            !["XkqPzRtwMnbv", "tr0ub4dor&3", "4000056655665556"]
                .into_iter()
                .any(is_guessable)
        );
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
