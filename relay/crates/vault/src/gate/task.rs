//! What an agent says that it is doing, and taking secrets out of that before it is stored or shown.
//!
//! The agent can read the result, through the approval link. So secrets are known by their look
//! alone: to compare the text with the vault would let the agent test guesses.

use std::sync::LazyLock;

use extension_core::redact;
use regex_lite::{Captures, Regex};

const BLANK: &str = "[removed]";
const MAX_LENGTH: usize = 1000;

static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b((?:pass(?:word|code|phrase)?|pwd|pin|secret|token|code|otp|cv[cv])(?:\s+is\s+|\s*[:=]\s*))\S+",
    )
});
static CARD_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d(?:[ -]?\d){11,}"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\S{7,}"));
static ADDRESS_OR_MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"://|</?[a-z]\w*>|<[a-z]\w*$|[\w-]\.[a-z]{2,}\b|^localhost:"));
/// A password may have a space in it.
static BLANKS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[removed](?: \[removed])+"));
static URL_SECRETS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(://)(?:[^\s/@]*@)?([^\s?#]*)\S*"));

#[derive(Clone, Copy, Default)]
pub struct Task<'a> {
    pub id: Option<&'a str>,
    pub text: Option<&'a str>,
}

impl Task<'_> {
    pub(super) fn scrubbed_text(&self) -> Option<String> {
        self.text
            .map(|text| redact::capped(&blank_by_look(text), MAX_LENGTH))
    }
}

fn blank_by_look(text: &str) -> String {
    let text = URL_SECRETS.replace_all(text, "$1$2");
    let text = NAMED.replace_all(&text, format!("${{1}}{BLANK}"));
    let text = CARD_NUMBER.replace_all(&text, BLANK);
    let mixed = |found: &Captures| {
        let word = &found[0];
        let is_mixed =
            word.contains(char::is_alphabetic) && word.contains(|c: char| c.is_ascii_digit());
        if is_mixed && !ADDRESS_OR_MARKUP.is_match(word) {
            BLANK
        } else {
            word
        }
        .to_owned()
    };
    BLANKS
        .replace_all(&WORD.replace_all(&text, mixed), BLANK)
        .into_owned()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::blank_by_look;

    #[test]
    fn what_looks_like_a_secret_goes_and_the_task_stays_readable() {
        for (text, expected) in [
            (
                "The password is swordfish ok",
                "The password is [removed] ok",
            ),
            ("use hunter22 &<x/52ec now", "use [removed] now"),
            ("PIN: 1234", "PIN: [removed]"),
            ("sign in with hunter22!", "sign in with [removed]"),
            (
                "pay with 4242 4242 4242 4242 today",
                "pay with [removed] today",
            ),
            (
                "open https://me:pw@example.com/a1?token=b",
                "open https://example.com/a1",
            ),
        ] {
            assert_eq!(blank_by_look(text), expected);
        }
        let harmless = "Reset the password for user7@example.com on web1.example.com by 2027-01-31";
        assert_eq!(blank_by_look(harmless), harmless);
    }
}
