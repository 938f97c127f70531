//! The names under which a card may be sent, and the paths that it may be sent to.

use super::text::{contains_any, is_listed, words};
use crate::SecretField;

const PAYMENT_PATH_WORDS: &str = "pay charge checkout order card token billing purchase subscri \
    donat transaction booking graphql zahl kasse bestell paiement commande pago pagamento betal";
const OTHER_PATH_WORDS: &str =
    "comment contact feedback gift giftcard log message note payout refund review search support";

const CVC_WORDS: &str = "cvc cvv cv2 cvn csc cvd ccv securitycode cardcode verification \
    cryptogramme pruefnummer prufnummer pruefziffer sicherheitscode codigoseguridad \
    codigodeseguridad codicesicurezza";
const NUMBER_NAMES: &str = "number pan card cc creditcard acct ccno";
const NUMBER_ENDINGS: &str = "cardnumber cardnum cardno cardnr ccnumber ccnum accountnumber \
    kartennummer numerocarte numerodecarte numerotarjeta numerodetarjeta numerocartao numerocarta \
    kaartnummer kortnummer numerkarty";

/// A site keeps an order's or a phone's number and shows it again, and may do so in any spelling.
/// Processors do the same with whatever is under `metadata`.
pub fn is_number_like(field: &SecretField) -> bool {
    let (name, noun) = (letters(field.name()), letters(field.noun().as_deref()));
    let is_of_a_card = noun != "number"
        || name == noun
        || ["card", "cc", "payment", "source"]
            .iter()
            .any(|it| name.contains(it));
    let is_named = NUMBER_NAMES.split(' ').any(|it| noun == it)
        || NUMBER_ENDINGS.split(' ').any(|it| noun.ends_with(it));
    is_named && is_of_a_card && !name.contains("metadata")
}

pub fn is_cvc_like(field: &SecretField) -> bool {
    let noun = letters(field.noun().as_deref());
    let is_named = noun == "cid" || CVC_WORDS.split(' ').any(|word| noun.contains(word));
    is_named && !letters(field.name()).contains("metadata")
}

fn letters(name: Option<&str>) -> String {
    name.unwrap_or_default()
        .to_lowercase()
        .replace(|it: char| !it.is_alphanumeric(), "")
}

/// Whether a path could be where a shop takes payments, and not where it keeps a buyer's words.
pub fn is_payment_path(path: &str) -> bool {
    let is_other = |word: &String| is_listed(word.trim_end_matches('s'), OTHER_PATH_WORDS);
    contains_any(path, PAYMENT_PATH_WORDS) && !words(path).iter().any(is_other)
}
