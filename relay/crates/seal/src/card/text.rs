//! Searching the text of requests and responses.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

static BASE64_RUN: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Za-z0-9+/]{40,}"));

/// A pattern over ASCII. Anything from outside must have been escaped.
pub fn pattern(source: &str) -> Regex {
    let built = RegexBuilder::new(source).unicode(false).build();
    built.expect("the pattern is valid")
}

/// Whether `value` is in `text`, and not as a piece of a longer name or number.
pub fn has_token(text: &str, value: &str) -> bool {
    let (bytes, joins) = (text.as_bytes(), |it: &u8| {
        it.is_ascii_alphanumeric() || *it == b'_'
    });
    !value.is_empty()
        && memmem::find_iter(bytes, value).any(|start| {
            !bytes[..start].last().is_some_and(joins)
                && !bytes.get(start + value.len()).is_some_and(joins)
        })
}

/// The text, followed by any text that it holds in base64, as Braintree's client token does.
pub fn with_base64_decoded(mut text: String) -> String {
    let decoded: Vec<_> = BASE64_RUN
        .find_iter(text.as_bytes())
        .filter_map(|run| decode_base64(run.as_bytes()))
        .collect();
    for inner in decoded {
        text.push('\n');
        text.push_str(&inner);
    }
    text
}

fn decode_base64(run: &[u8]) -> Option<String> {
    String::from_utf8(BASE64_STANDARD_NO_PAD.decode(run).ok()?).ok()
}

/// The lower-case words of a name, whether it is written `merchantId` or `x-merchant-id`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if character.is_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        follows_lower_case = character.is_lowercase();
        spaced.extend(character.to_lowercase());
    }
    let words = spaced.split(|it: char| !it.is_alphanumeric());
    words
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Whether `word` is in a list that is separated by spaces.
pub fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// Whether `text` contains any entry of a list that is separated by spaces, in either case.
pub fn contains_any(text: &str, list: &str) -> bool {
    let text = text.to_lowercase();
    list.split(' ').any(|it| text.contains(it))
}
