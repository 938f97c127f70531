//! Knows the captions that hold the word for a detail and ask for something else.

use super::Guess;
use crate::classify::concept::Concept::{self, *};
use crate::classify::meaning;
use crate::classify::words::Concepts;
use crate::field::Role;

/// A longer caption is a sentence, whose other words may be about anything.
const MAX_WORDS: usize = 4;
/// What can stand before "name" and leave it a person's, besides the vocabulary.
const FILLERS: &[&str] = &[
    "a",
    "the",
    "full",
    "legal",
    "preferred",
    "complete",
    "print",
    "printed",
    "please",
    "provide",
    "own",
    "good",
    "ihr",
    "dein",
    "euer",
    "bitte",
    "ganzer",
    "voller",
    "title",
    "kompletter",
];
/// The same for "card" and a payment card.
const OF_PAYMENT_CARDS: &[&str] = &["bank", "visa", "long", "digit", "valid"];
/// What follows the word for a name to say whose it is.
const OF: &[&str] = &[
    "of", "des", "der", "de", "du", "del", "della", "dell", "do", "da", "van",
];
/// What leads to the reason for asking.
const FOR: &[&str] = &[
    "for", "to", "me", "für", "pour", "para", "per", "voor", "dla", "для",
];
/// Japanese and Chinese forms tell the boxes for one name apart by their script, or by an honorific.
const SCRIPTS: &[&str] = &[
    "カナ",
    "かな",
    "ガナ",
    "がな",
    "漢字",
    "ローマ字",
    "英文",
    "中文",
    "大",
    "芳",
    "本",
    "实",
    "宛",
];

/// Whether a field's caption, with its `words`, rules out the guess.
pub fn denies(text: &str, words: Concepts, guess: Guess) -> bool {
    let head = || &text[..meaning::start_of_remark(text).unwrap_or(text.len())];
    let says = |others: &[Concept]| words.any(others) && is_about(head(), others);
    match guess {
        Guess::Name => words.has(Name) && names_a_thing(head()),
        Guess::Role(Role::GivenName | Role::MiddleName | Role::FamilyName) => {
            is_ordinal_of_other(head())
        }
        Guess::Role(Role::Organization) => {
            !words.has(Name) && says(&[Aspect, Unrelated, Number, Code, Account])
        }
        Guess::Role(Role::Region) => says(&[Aspect, Unrelated, OtherDate, Number]),
        Guess::Role(Role::CardName) => !words.any(&[Name, FullName]) && says(&[Number, Unrelated]),
        Guess::Role(Role::CardCvc) => words.has(Phone) && !words.any(&[Code, SecurityCode]),
        Guess::Role(Role::CardExp | Role::CardExpMonth | Role::CardExpYear) => {
            !words.has(Expiry) && says(&[OtherDate])
        }
        Guess::Role(Role::FullName) => false,
        // An address book has a name for each entry.
        Guess::Role(Role::Line1)
            if words.has(Address) && !words.any(&[Street, Line, Unit, Organization]) =>
        {
            says(&[Aspect, Unrelated, OtherDate, Name])
        }
        Guess::Role(role) if role.is_contact() => says(&[Aspect, Unrelated, OtherDate]),
        _ => false,
    }
}

/// Whether an unknown word says what card it is: "Library card", but not "Debit card".
pub fn names_issuer(text: &str) -> bool {
    let text = text.to_lowercase();
    let words: Vec<&str> = words_of(&text).collect();
    words.windows(2).any(|pair| {
        pair[1] == "card"
            && !FILLERS.contains(&pair[0])
            && !OF_PAYMENT_CARDS.contains(&pair[0])
            && Concepts::of(pair[0]).without(&[Person, Account]).is_empty()
    })
}

/// Whether a caption holds one of `others`, and not as a choice or a reason: "Phone / link", "Email
/// for the link".
fn is_about(text: &str, others: &[Concept]) -> bool {
    let words = Concepts::of(text);
    // "Of" is Dutch for "or", but far more often English.
    let offers_choice = words.any(&[And, With])
        || words.has(Or) && !text.contains(" of ")
        || text.contains(['/', ',', '&', '@', '・', '、']);
    let gives_reason = words_of(text).any(|word| FOR.contains(&word.to_lowercase().as_str()));
    words.any(others) && !offers_choice && !gives_reason && words_of(text).count() <= MAX_WORDS
}

/// There is no end to the things that have a name, so an unknown owner is taken for one of them.
fn names_a_thing(text: &str) -> bool {
    let is_unknown = |word: &&str| Concepts::of(word).without(&[Aspect, And]).is_empty();
    let text = text.to_lowercase();
    let words: Vec<&str> = words_of(&text).filter(|word| *word != "s").collect();
    let is_name = |word: &&str| Concepts::of(word) == Name.into();
    let Some(at) = words.iter().position(is_name) else {
        return false;
    };
    match (&words[..at], words[at], &words[at + 1..]) {
        (_, _, [of, owner @ ..]) if OF.contains(of) => {
            !owner.is_empty() && owner.iter().all(is_unknown)
        }
        ([.., owner], "name", _) => {
            !FILLERS.contains(owner) && *owner != "and" && is_unknown(owner)
        }
        ([], "имя", [owner]) => is_unknown(owner),
        ([], word, []) => {
            let owner = ["名", "名称", "名稱"]
                .iter()
                .find_map(|name| word.strip_suffix(name));
            owner.is_some_and(|owner| {
                !owner.is_empty() && !SCRIPTS.iter().any(|script| owner.ends_with(script))
            })
        }
        _ => false,
    }
}

/// "First" and "Last" are names alone, but not in "First choice" or "Last 4 digits".
fn is_ordinal_of_other(text: &str) -> bool {
    let is_ordinal = |word: &str| {
        ["first", "last", "initial"]
            .iter()
            .any(|own| word.eq_ignore_ascii_case(own))
    };
    let goes_with_name = |word: &str| {
        // A caption with a slip in it, such as "First nam", still asks for a name.
        word.to_ascii_lowercase().starts_with("nam")
            || Concepts::of(word).any(&[GivenName, MiddleName, FamilyName, Name, Optional])
    };
    let mut words = words_of(text);
    if !words.any(is_ordinal) {
        return false;
    }
    let mut rest = words.peekable();
    rest.peek().is_some() && !rest.any(goes_with_name)
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphabetic())
        .filter(|word| !word.is_empty())
}
