//! Turns a string into the set of concepts that it mentions.

use std::ops::{BitOr, BitOrAssign};
use std::sync::LazyLock;

use super::concept::Concept;
use super::vocabulary;

/// The most letters that are taken for a word's ending and not for the start of another phrase.
const MAX_ENDING: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Concepts(u128);

impl Concepts {
    pub fn of(text: &str) -> Self {
        phrases_in(text).collect()
    }

    /// What the last phrase that means one of `among` stands for.
    pub fn last_of(text: &str, among: &[Concept]) -> Self {
        phrases_in(text)
            .filter(|phrase| phrase.any(among))
            .last()
            .unwrap_or_default()
    }

    pub fn without(self, concepts: &[Concept]) -> Self {
        let removed: Self = concepts
            .iter()
            .map(|concept| Self::from(*concept))
            .collect();
        Self(self.0 & !removed.0)
    }

    pub fn has(self, concept: Concept) -> bool {
        // WASM has no 128-bit shift by a variable.
        let place = concept as u32;
        let half = if place < 64 {
            self.0 as u64
        } else {
            (self.0 >> 64) as u64
        };
        half & (1 << (place % 64)) != 0
    }

    pub fn any(self, concepts: &[Concept]) -> bool {
        concepts.iter().any(|concept| self.has(*concept))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl From<Concept> for Concepts {
    fn from(concept: Concept) -> Self {
        Self(1 << concept as u8)
    }
}

impl BitOr for Concepts {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Concepts {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<Concepts> for Concepts {
    fn from_iter<I: IntoIterator<Item = Concepts>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), BitOr::bitor)
    }
}

/// Reads left to right and takes the longest phrase at each place, so that "email address" is an
/// email and not also an address.
fn phrases_in(text: &str) -> impl Iterator<Item = Concepts> {
    let letters = letters(text);
    let trie = &*PHRASES;
    let mut at = 0;
    let mut after_match = false;
    std::iter::from_fn(move || {
        while at < letters.len() {
            let longest = trie.longest(&letters[at..], after_match);
            after_match = longest.is_some();
            at += longest.map_or(1, |(length, _)| length);
            if let Some((_, concepts)) = longest {
                return Some(concepts);
            }
        }
        None
    })
}

#[derive(Clone, Copy)]
struct Letter {
    value: char,
    starts_word: bool,
}

/// Drops case, accents and separators but keeps where words start, which makes `user name`,
/// `userName` and `USER_NAME` the same.
fn letters(text: &str) -> Vec<Letter> {
    let mut letters = Vec::with_capacity(text.len());
    let mut previous = ' ';
    let mut characters = text.chars().map(narrow).peekable();
    while let Some(character) = characters.next() {
        if character.is_alphanumeric() || character == '@' {
            let ends_acronym = characters.peek().is_some_and(char::is_ascii_lowercase);
            let starts_word = !previous.is_alphanumeric()
                || character == '@'
                || character.is_ascii_digit() != previous.is_ascii_digit()
                || character.is_ascii_uppercase()
                    && (previous.is_ascii_lowercase() || ends_acronym)
                || is_unspaced(character)
                || is_unspaced(previous);
            letters.push(Letter {
                value: fold(character),
                starts_word,
            });
        }
        previous = character;
    }
    letters
}

/// Japanese and Chinese pages often write Latin letters and digits at full width.
fn narrow(character: char) -> char {
    match character {
        '！'..='～' => {
            char::from_u32(character as u32 - ('！' as u32 - '!' as u32)).unwrap_or(character)
        }
        _ => character,
    }
}

/// Thai, Chinese, Japanese and Korean, where a word may start at any character.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{d7af}')
}

fn fold(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_lowercase();
    }
    match character.to_lowercase().next().unwrap_or(character) {
        'à'..='å' | 'ă' | 'ą' => 'a',
        'ç' | 'ć' | 'č' => 'c',
        'è'..='ë' | 'ę' | 'ě' => 'e',
        'ì'..='ï' | 'ı' => 'i',
        'ñ' | 'ń' | 'ň' => 'n',
        'ò'..='ö' | 'ø' | 'ő' => 'o',
        'ù'..='ü' | 'ů' | 'ű' => 'u',
        'ś' | 'ş' | 'š' | 'ș' => 's',
        'ź' | 'ż' | 'ž' => 'z',
        'ğ' => 'g',
        'ț' | 'ţ' | 'ť' => 't',
        'ł' => 'l',
        'ř' => 'r',
        'ý' => 'y',
        'ё' => 'е',
        'ά' => 'α',
        'έ' => 'ε',
        'ή' => 'η',
        'ί' => 'ι',
        'ό' => 'ο',
        'ύ' => 'υ',
        'ώ' => 'ω',
        'ς' => 'σ',
        'أ' | 'إ' | 'آ' => 'ا',
        other => other,
    }
}

/// Does now what the first classification would otherwise have to.
pub fn load_vocabulary() {
    LazyLock::force(&PHRASES);
}

static PHRASES: LazyLock<Trie> = LazyLock::new(|| {
    let mut trie = Trie {
        nodes: vec![Node::default()],
    };
    for (concept, phrase) in vocabulary::phrases() {
        trie.insert(phrase, concept);
    }
    trie
});

struct Trie {
    nodes: Vec<Node>,
}

#[derive(Default)]
struct Node {
    /// Sorted by letter.
    children: Vec<(char, usize)>,
    /// The `ascii_bit` of each child that has one.
    ascii: u64,
    concepts: Concepts,
    open_start: bool,
    open_end: bool,
}

impl Trie {
    fn insert(&mut self, phrase: &str, concept: Concept) {
        let mut at = 0;
        for letter in letters(phrase) {
            at = match self.nodes[at].find(letter.value) {
                Ok(place) => self.nodes[at].children[place].1,
                Err(place) => {
                    let child = self.nodes.len();
                    self.nodes[at].children.insert(place, (letter.value, child));
                    self.nodes[at].ascii |= ascii_bit(letter.value).unwrap_or(0);
                    self.nodes.push(Node::default());
                    child
                }
            };
        }
        let node = &mut self.nodes[at];
        node.concepts |= concept.into();
        node.open_start |= phrase.starts_with('*');
        node.open_end |= phrase.ends_with('*');
    }

    /// The longest phrase that `letters` starts with. The end of another phrase counts as the
    /// start of a word, which takes `billingcity` apart.
    fn longest(&self, letters: &[Letter], after_match: bool) -> Option<(usize, Concepts)> {
        let starts_word = letters.first()?.starts_word;
        let at_word = after_match || starts_word;
        let mut node = &self.nodes[0];
        let mut longest = None;
        for (at, letter) in letters.iter().enumerate() {
            // From inside one word into the next is chance: "the mail" holds "email". So is it from
            // the ending that a stem leaves over.
            if at > 0 && letter.starts_word && !(starts_word || after_match && at > MAX_ENDING) {
                break;
            }
            let Ok(place) = node.find(letter.value) else {
                break;
            };
            node = &self.nodes[node.children[place].1];
            let ends_word = letters.get(at + 1).is_none_or(|next| next.starts_word);
            let fits = (at_word || node.open_start) && (ends_word || node.open_end);
            if fits && !node.concepts.is_empty() {
                longest = Some((at + 1, node.concepts));
            }
        }
        longest
    }
}

impl Node {
    /// The child's place, or where it would go. ASCII letters sort first, so counting the bits
    /// below one spares a search, which at the root is among the letters of every script.
    fn find(&self, letter: char) -> Result<usize, usize> {
        let Some(bit) = ascii_bit(letter) else {
            return self
                .children
                .binary_search_by_key(&letter, |(letter, _)| *letter);
        };
        let place = (self.ascii & (bit - 1)).count_ones() as usize;
        if self.ascii & bit == 0 {
            Err(place)
        } else {
            Ok(place)
        }
    }
}

/// One bit for each ASCII character that `letters` can give, in their order.
fn ascii_bit(letter: char) -> Option<u64> {
    let place = match letter {
        '0'..='9' => letter as u32 - '0' as u32,
        '@' => 10,
        'a'..='z' => letter as u32 - 'a' as u32 + 11,
        _ => return None,
    };
    Some(1 << place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_of_a_name_does_not_matter() {
        for text in [
            "First name",
            "firstName",
            "FIRST_NAME",
            "ourfirstname",
            "Prénom",
            "PRENOM",
        ] {
            assert_eq!(Concepts::of(text), Concept::GivenName.into(), "{text}");
        }
    }

    #[test]
    fn the_longest_phrase_wins() {
        assert_eq!(Concepts::of("E-mail address"), Concept::Email.into());
        assert_eq!(Concepts::of("メールアドレス"), Concept::Email.into());
    }

    #[test]
    fn a_word_inside_another_is_not_a_match() {
        for text in ["electricity", "shopping", "compass", "statement"] {
            assert!(!Concepts::of(text).any(&[Concept::City, Concept::Password, Concept::Region]));
        }
    }

    #[test]
    fn the_ending_of_a_word_starts_no_phrase() {
        assert!(Concepts::of("öde").has(Concept::Pay));
        assert!(!Concepts::of("fakturo de").has(Concept::Pay));
        assert!(Concepts::of("txtfirst_name").has(Concept::GivenName));
    }

    #[test]
    fn counting_bits_finds_what_a_search_would() {
        let ascii: String = (0..128_u8).map(char::from).collect();
        let probes = letters(&format!("{ascii}éя名"));
        for node in &PHRASES.nodes {
            for probe in &probes {
                let searched = node
                    .children
                    .binary_search_by_key(&probe.value, |child| child.0);
                assert_eq!(node.find(probe.value), searched);
            }
        }
    }

    #[test]
    fn every_phrase_is_found_as_its_concept() {
        for (concept, phrase) in vocabulary::phrases() {
            assert!(
                Concepts::of(phrase).has(concept),
                "{phrase:?} as {concept:?}"
            );
        }
    }
}
