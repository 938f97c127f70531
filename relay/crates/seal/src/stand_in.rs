//! The random text that a page gets in place of a password.

use extension_core::secret::random;
use secrecy::ExposeSecret;

use crate::Plaintext;

/// A shorter one would turn up by chance in what a driver is sent, and be masked there.
const SHORTEST_STAND_IN: usize = 8;
/// It suits nearly every form, and says nothing of the password's own length.
const STAND_IN_LENGTH: usize = 12;

/// The stand-in fits a field with this `maxlength` just when the password does. `None` if it would be
/// too short to tell from other text.
pub fn stand_in_length(password: &Plaintext, max_length: Option<u32>) -> Option<usize> {
    let Some(room) = max_length.map(|room| room as usize) else {
        return Some(STAND_IN_LENGTH);
    };
    if password.expose_secret().encode_utf16().count() > room {
        return Some(STAND_IN_LENGTH.max(room + 1));
    }
    (room >= SHORTEST_STAND_IN).then(|| room.min(STAND_IN_LENGTH))
}

/// Every format leaves these characters as they are, and there is one of each kind that a form
/// might insist on.
pub(crate) fn make_stand_in(length: usize) -> String {
    const ALPHABET: &[u8; 32] = b"ABCDEFGHJKLMnpqrstuvwxyz23456789";
    let letter = || char::from(ALPHABET[usize::from(random::<1>()[0]) % ALPHABET.len()]);
    "Zq7-"
        .chars()
        .chain(std::iter::repeat_with(letter))
        .take(length.max(SHORTEST_STAND_IN))
        .collect()
}
