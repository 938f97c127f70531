//! Finding what a whole-secret search misses: an echo that is cut short, or of a password that is
//! an ordinary word.
//!
//! On a page where a driver can put text of its own, this would let it test guesses a few letters at
//! a time. So it is only for the answer to the request that carried the secret, and only where a
//! driver cannot try again and again: see [`Policy::may_echo`](crate::Policy::may_echo).

use crate::matcher::{SecretMatcher, looks_like_a_word};
use crate::names::letters;
use crate::request::Request;

/// A shorter piece turns up by chance, unless the page marks it as cut.
pub const SHORTEST_PIECE: usize = 6;
const SHORTEST_MARKED_PIECE: usize = 3;
/// Only this much of a secret is searched for in pieces.
pub const MAX_CHARACTERS: usize = 128;
/// A word that a page has more often than this is the page's own.
const MAX_ECHOES: usize = 6;
const PAGE_WORDS: &str = "account admin administrator dashboard default email error guest home \
    login logout passwort password profile secret security settings signin user username welcome";

impl SecretMatcher {
    /// Matchers for the pieces of the secret that `answer` repeats. `request` is what the page
    /// sent: anything that was in it is no echo of the secret.
    pub fn pieces_in(&self, answer: &[u8], request: &Request) -> Vec<Self> {
        let secret: Vec<_> = self.secret().chars().take(MAX_CHARACTERS).collect();
        let mut found = Vec::new();
        let mut start = 0;
        if self.has_piece_in(answer) {
            while start + SHORTEST_PIECE <= secret.len() {
                let is_in = |end: &usize| self.piece(&secret[start..*end]).occurs_in(answer);
                match (start + SHORTEST_PIECE..=secret.len())
                    .take_while(is_in)
                    .last()
                {
                    Some(end) => {
                        found.push(start..end);
                        start = (start + 1).max(end + 1 - SHORTEST_PIECE);
                    }
                    None => start += 1,
                }
            }
        }
        if secret.len() < SHORTEST_PIECE {
            found.push(0..secret.len());
        }
        let is_word_of_the_secret = |range: &std::ops::Range<usize>| {
            let is_edge = |at: usize| {
                at == 0
                    || !secret
                        .get(at)
                        .is_some_and(|it| it.is_lowercase() && secret[at - 1].is_alphabetic())
            };
            let piece: String = secret[range.clone()].iter().collect();
            range.len() < secret.len()
                && looks_like_a_word(&piece)
                && is_edge(range.start)
                && is_edge(range.end)
        };
        // `Summer` on a page is no echo of `Summer2031`.
        found.retain(|range| !is_word_of_the_secret(range));
        let pieces = found.into_iter().map(|range| self.piece(&secret[range]));
        let mut pieces: Vec<_> = pieces.filter(|it| it.is_echo_in(answer)).collect();
        pieces.extend(self.marked_pieces(&secret, answer));
        let sent = request
            .parts()
            .into_iter()
            .map(|it| it.value)
            .chain([request.url.clone()]);
        let sent = sent.collect::<Vec<_>>().join(" ");
        pieces.retain(|piece| !piece.is_in(sent.as_bytes()));
        pieces
    }

    /// The start of the secret before `…` or `***`, and its end after one.
    fn marked_pieces(&self, secret: &[char], answer: &[u8]) -> Vec<Self> {
        let has_mark = ["...", "…", "**", "••", "&hellip;"]
            .iter()
            .any(|mark| memchr::memmem::find(answer, mark.as_bytes()).is_some());
        let lengths = SHORTEST_MARKED_PIECE..secret.len().min(if has_mark { 13 } else { 0 });
        let longest = |piece: &dyn Fn(usize) -> Self| {
            let shortest = piece(SHORTEST_MARKED_PIECE.min(secret.len()));
            let lengths = lengths.clone().rev().filter(|_| shortest.occurs_in(answer));
            lengths.map(piece).find(|it| it.is_in(answer))
        };
        let start = longest(&|length| self.piece(&secret[..length]).before_a_mark());
        let end = longest(&|length| self.piece(&secret[secret.len() - length..]).after_a_mark());
        start.into_iter().chain(end).collect()
    }

    /// To replace a word that the page has anyway would break the page, and give the word away.
    fn is_echo_in(&self, answer: &[u8]) -> bool {
        let places: Vec<_> = self.places_in(answer).take(MAX_ECHOES + 1).collect();
        if !looks_like_a_word(self.secret()) {
            return !places.is_empty();
        }
        let is_markup = |place: &std::ops::Range<usize>| {
            let (before, after) = (&answer[..place.start], &answer[place.end..]);
            before.ends_with(b"<")
                || before.ends_with(b"</")
                || after.starts_with(b"=\"")
                || after.starts_with(b"(")
        };
        (1..=MAX_ECHOES).contains(&places.len())
            && !places.iter().any(is_markup)
            && !PAGE_WORDS.split(' ').any(|it| it == letters(self.secret()))
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::UTF_8;

    use super::*;

    fn scrub(secret: &str, answer: &str) -> String {
        let request = Request::post("https://a.test/", "text/plain", "user=alice&next=/tr0ub4x");
        let pieces =
            SecretMatcher::new(secret.into(), UTF_8).pieces_in(answer.as_bytes(), &request);
        pieces
            .iter()
            .fold(answer.to_owned(), |text, it| it.replace_in_text(&text, "X"))
    }

    #[test]
    fn an_echo_that_is_cut_is_replaced() {
        for (secret, answer, scrubbed) in [
            (
                "k7&dor<3horse9",
                "You typed k7&amp;dor&lt;3h.",
                "You typed X.",
            ),
            ("k7qdorZ3horse9", "k7qdorZ<br>3horse9", "X<br>X"),
            (
                "k7qdorZ3horse9",
                "k7q*** or ***se9, not k7q",
                "X*** or ***X, not k7q",
            ),
            (
                "correcthorsebattery",
                "'correcthor' is wrong",
                "'X' is wrong",
            ),
            (
                "marigold",
                "marigold is wrong, marig… too",
                "X is wrong, X… too",
            ),
            ("4817", "PIN 4817 of 48170", "PIN X of 48170"),
        ] {
            assert_eq!(scrub(secret, answer), scrubbed);
        }
    }

    #[test]
    fn what_a_page_has_anyway_is_left_alone() {
        for (secret, answer) in [
            ("Summer2031", "Summer sale"),
            ("welcome", "You are welcome"),
            ("button", "<button>A button</button>"),
            ("alice", "Hello, alice"),
            ("marigold", "marigolds"),
            ("tr0ub4dor&3", "Go on to /tr0ub4x"),
        ] {
            assert_eq!(scrub(secret, answer), answer);
        }
    }
}
