//! Sealed fills. A page gets a stand-in for a secret, and this crate decides whether the secret may
//! take its place in a request. It also finds the secret in a response that repeats it.
//!
//! It takes plain HTTP requests and does no I/O, so it does not depend on how they are intercepted.

mod card;
mod code;
mod field;
mod matcher;
mod names;
mod parts;
mod pieces;
mod pin;
mod plaintext;
mod policy;
mod request;
mod sign_in;
mod stand_in;
mod status;

pub use self::card::{
    Amount, CardSeal, CardSealRequest, CardStatus, CardStop, CardSwap, ExpectedPayment, Response,
    ResponseKind, SealedCard, ServedCheckout, ServerTotal, Shop, Untraced,
};
pub use self::field::{SecretField, Swapped};
pub use self::matcher::{SecretMatcher, check_length};
pub use self::names::{is_part_of_a_visit, is_visitors_cookie};
pub use self::parts::{Part, Place};
pub use self::pieces::{Echoes, Piece};
pub use self::pin::{Pin, is_id};
pub use self::plaintext::Plaintext;
pub use self::policy::{Cookies, FreshPage, Policy, is_servers_cookie};
pub use self::request::{Header, Initiator, Request};
pub use self::sign_in::{
    REMEMBERED_STAND_INS, Seal, SealRequest, Swap, encoding_named, is_named_in,
};
pub use self::stand_in::stand_in_length;
pub use self::status::{SEALED_FOR, SealStatus, Sealed, StatusWriter, Stopped};
