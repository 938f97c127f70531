//! Finding what a whole-secret search misses: an echo that is cut short, or of a password that is
//! an ordinary word.
//!
//! Where a driver can put text of its own on the page, a search would let it test guesses a few
//! letters at a time. So what is found in a site's first answers is kept as [`Echoes`], and later
//! answers are searched for no more than that.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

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

/// What a site has been seen to repeat of a login's password.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Echoes {
    pub pieces: BTreeSet<Piece>,
    /// All of a password that is weak enough to guess.
    pub has_whole: bool,
    /// A refusal has had more of it than that, so no refusal is shown to a driver any longer.
    pub hides_refusals: bool,
}

/// Where in a secret a piece lies, counted in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Piece {
    Whole,
    Within { start: usize, length: usize },
    End { length: usize },
    StartBeforeMark { length: usize },
    EndAfterMark { length: usize },
}

impl Echoes {
    pub fn add(&mut self, more: &Self) {
        self.pieces.extend(&more.pieces);
        self.has_whole |= more.has_whole;
        self.hides_refusals |= more.hides_refusals;
    }
}

impl SecretMatcher {
    /// `None` if the secret is too short to have this piece.
    pub fn for_piece(&self, piece: Piece) -> Option<Self> {
        let secret: Vec<_> = self.secret().chars().take(MAX_CHARACTERS).collect();
        let end = |length| secret.get(secret.len().checked_sub(length)?..);
        Some(match piece {
            Piece::Whole => self.piece(&secret),
            Piece::Within { start, length } => self.piece(secret.get(start..start + length)?),
            Piece::End { length } => self.piece(end(length)?),
            Piece::StartBeforeMark { length } => self.piece(secret.get(..length)?).before_a_mark(),
            Piece::EndAfterMark { length } => self.piece(end(length)?).after_a_mark(),
        })
    }

    /// The pieces of the secret that `answer` repeats. `request` is what the page
    /// sent: anything that was in it is no echo of the secret.
    pub fn pieces_in(&self, answer: &[u8], request: &Request) -> Vec<Piece> {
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
        let pieces = found.into_iter().map(|range| {
            let (start, length) = (range.start, range.len());
            match (start == 0, range.end == secret.len()) {
                (true, true) => Piece::Whole,
                (false, true) => Piece::End { length },
                _ => Piece::Within { start, length },
            }
        });
        let is_echo = |it: &Piece| self.for_piece(*it).is_some_and(|it| it.is_echo_in(answer));
        let mut pieces: Vec<_> = pieces.filter(is_echo).collect();
        pieces.extend(self.marked_pieces(secret.len(), answer));
        let sent = request
            .parts()
            .into_iter()
            .map(|it| it.value)
            .chain([request.url.clone()]);
        let sent = sent.collect::<Vec<_>>().join(" ");
        pieces.retain(|it| {
            self.for_piece(*it)
                .is_some_and(|it| !it.is_in(sent.as_bytes()))
        });
        pieces
    }

    /// The start of the secret before `…` or `***`, and its end after one.
    fn marked_pieces(&self, length: usize, answer: &[u8]) -> Vec<Piece> {
        let has_mark = ["...", "…", "**", "••", "&hellip;"]
            .iter()
            .any(|mark| memchr::memmem::find(answer, mark.as_bytes()).is_some());
        let lengths = SHORTEST_MARKED_PIECE..length.min(if has_mark { 13 } else { 0 });
        let longest = |piece: fn(usize) -> Piece| {
            self.for_piece(piece(SHORTEST_MARKED_PIECE))
                .filter(|it| has_mark && it.occurs_in(answer))?;
            let mut pieces = lengths.clone().rev().map(piece);
            pieces.find(|it| self.for_piece(*it).is_some_and(|it| it.is_in(answer)))
        };
        let start = longest(|length| Piece::StartBeforeMark { length });
        let end = longest(|length| Piece::EndAfterMark { length });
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
        let secret = SecretMatcher::new(secret.into(), UTF_8);
        let pieces = secret.pieces_in(answer.as_bytes(), &request);
        pieces
            .into_iter()
            .filter_map(|it| secret.for_piece(it))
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
