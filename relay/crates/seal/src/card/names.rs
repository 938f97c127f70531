//! The names under which a card may be sent, and the paths that it may be sent to.

use super::text::{contains_any, is_listed, words};
use crate::SecretField;

const PAYMENT_PATH_WORDS: &str = "pay charge checkout order card token billing purchase subscri \
    donat transaction booking graphql zahl kasse bestell paiement commande pago pagamento betal";
const OTHER_PATH_WORDS: &str =
    "comment contact feedback gift giftcard log message note payout refund review search support";

/// The parameters with which one address serves many purposes, as WordPress's `admin-ajax.php` does.
const ACTION_NAMES: &str = "action cmd controller do op rest_route route task wc-ajax wc-api";

/// What 3-D Secure and fraud checks ask about the browser.
const BROWSER_WORDS: &str = "acceptheader browser colordepth colourdepth javaenabled javascript \
    language locale screen timezone tzoffset useragent viewport windowheight windowsize windowwidth";
/// A number under a name with one of these words could choose who is paid, or how much.
const DECIDING_WORDS: &str = "account acct amount business cents cost count customer dest \
    destination fee for forward id member no number owner receiver recipient recurring ref shop \
    site store subscribe sum to total user value wallet";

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

pub fn is_action(name: &str) -> bool {
    is_listed(name, ACTION_NAMES)
}

/// Whether a parameter that the server never named only describes the browser or measures something.
pub fn is_measurement(name: &str, value: &str) -> bool {
    let is_deciding = |word: &String| is_listed(word, DECIDING_WORDS) || word.ends_with("id");
    let is_number = value.parse::<f64>().is_ok_and(f64::is_finite);
    // A user agent is no user.
    let name = &name
        .replace("user_agent", "useragent")
        .replace("serAgent", "seragent");
    let describes_browser = contains_any(&letters(Some(name)), BROWSER_WORDS);
    !name.is_empty() && (is_number || describes_browser) && !words(name).iter().any(is_deciding)
}

/// Whether a path could be where a shop takes payments, and not where it keeps a buyer's words.
pub fn is_payment_path(path: &str) -> bool {
    let is_other = |word: &String| is_listed(word.trim_end_matches('s'), OTHER_PATH_WORDS);
    contains_any(path, PAYMENT_PATH_WORDS) && !words(path).iter().any(is_other)
}
