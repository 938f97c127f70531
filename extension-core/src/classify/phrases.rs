//! Finds set phrases by their exact letters, where a concept would be too broad.

/// Whether the text holds one of the phrases, which are lower-case and parted by `|`.
pub fn mentions(lowercase: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| lowercase.contains(phrase))
}

/// Whether the text is one of the phrases and nothing more.
pub fn is_one_of(lowercase: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| lowercase == phrase)
}
