//! Sealed fills. A page gets a stand-in for a secret, and this crate decides whether the secret may
//! take its place in a request. It also finds the secret in a response that repeats it.
//!
//! It takes plain HTTP requests and does no I/O, so it does not depend on how they are intercepted.

mod card;
mod destination;
mod field;
mod matcher;
mod parts;
mod password;
mod request;
mod status;

pub use self::card::{CardSeal, CardSealRequest, CardStatus, CardSwap, SealedCard};
pub use self::destination::Destination;
pub use self::field::{SecretField, Swapped};
pub use self::matcher::{SecretMatcher, check_length};
pub use self::parts::{Part, Place};
pub use self::password::{
    REMEMBERED_STAND_INS, SHORTEST_STAND_IN, Seal, SealRequest, SealStatus, Sealed, encoding_named,
};
pub use self::request::{Header, Initiator, Request};
pub use self::status::{SEALED_FOR, Stopped};
