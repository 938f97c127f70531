//! Saved cards, and what makes a card valid.

use extension_core::Millis;
use extension_core::error::{Code, Error, Result};
use extension_core::secret::Secret;
use extension_core::uri::Site;
use schemars::JsonSchema;
use seal::Plaintext;
use serde::{Deserialize, Serialize};
use store::Record;
use store::crypto::make_id;

use super::Vault;
use crate::access::checked_name;
use crate::gate::{Disclosure, Permit, Policy};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    pub id: String,
    pub label: String,
    pub brand: Brand,
    pub last_four: String,
    pub expiry: Expiry,
    pub policy: Policy,
    /// [`CardSecrets`], under a key of their own.
    #[serde(rename = "sealed")]
    encrypted: String,
}

pub struct CardSecrets {
    /// Digits only.
    pub number: Plaintext,
    pub cvc: Option<Plaintext>,
    /// A page is given the holder's name in any fill.
    pub name: Option<Secret>,
}

/// The same, as it is encrypted.
#[derive(Serialize, Deserialize)]
struct StoredCard {
    number: Secret,
    cvc: Option<Secret>,
    name: Option<Secret>,
}

/// A card as a person types it or a file holds it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CardText {
    /// What the owner and agents call it. Default: the brand and the last four digits.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The name on the card.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub name: Option<Secret>,
    pub number: Secret,
    pub exp_month: String,
    pub exp_year: String,
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub cvc: Option<Secret>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Expiry {
    pub year: i16,
    pub month: i8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Brand {
    Visa,
    Mastercard,
    #[serde(rename = "American Express")]
    Amex,
    Discover,
    #[serde(rename = "Diners Club")]
    Diners,
    #[serde(rename = "JCB")]
    Jcb,
    UnionPay,
    #[serde(rename = "Card")]
    Other,
}

impl Vault {
    /// A new card, to be stored or held. It may have expired.
    pub fn make_card(&self, text: CardText) -> Result<Card> {
        self.make_card_as(make_id("card"), text)
    }

    pub fn make_card_as(&self, id: String, text: CardText) -> Result<Card> {
        let number = Secret::from(text.number.expose().replace([' ', '-', '\u{a0}'], ""));
        let digits = number.expose();
        if !(12..=19).contains(&digits.len()) || !luhn3::decimal::valid(digits.as_bytes()) {
            return Err(invalid("The card number is not valid. Check its digits."));
        }
        let brand = Brand::of(digits);
        let last_four = digits[digits.len() - 4..].to_owned();
        let cvc = trimmed(text.cvc);
        let is_cvc = |cvc: &str| brand.cvc_lengths().contains(&cvc.len()) && is_digits(cvc);
        if cvc.as_ref().is_some_and(|cvc| !is_cvc(cvc.expose())) {
            return Err(invalid(
                "The CVC must be 3 digits, or 4 on American Express. Check it.",
            ));
        }
        let name = trimmed(text.name)
            .map(|name| checked_name(name.expose()))
            .transpose()?;
        let label = text.label.filter(|label| !label.trim().is_empty());
        Ok(Card {
            label: checked_name(&label.unwrap_or(format!(
                "{} {last_four}",
                extension_core::tools::word(brand)
            )))?,
            expiry: Expiry::parse(&text.exp_month, &text.exp_year)?,
            encrypted: self.encrypt(
                &id,
                &StoredCard {
                    number,
                    cvc,
                    name: name.map(Secret::from),
                },
            ),
            policy: Policy::Confirm,
            id,
            brand,
            last_four,
        })
    }

    /// `merchant` is absent for the owner.
    pub fn open_card(
        &self,
        permit: Permit,
        card: &Card,
        merchant: Option<&Site>,
    ) -> Result<(CardSecrets, Disclosure)> {
        let (StoredCard { number, cvc, name }, disclosure) =
            self.decrypt(permit, &card.id, merchant, &card.encrypted)?;
        Ok((
            CardSecrets {
                number: (&number).into(),
                cvc: cvc.as_ref().map(Plaintext::from),
                name,
            },
            disclosure,
        ))
    }
}

impl Card {
    pub fn in_words(&self) -> String {
        format!(
            "{} ending in {}",
            extension_core::tools::word(self.brand),
            self.last_four
        )
    }

    /// A card is good to the end of its month.
    pub fn require_current(&self, now: Millis) -> Result<()> {
        let moment = jiff::Timestamp::from_millisecond(now).unwrap_or(jiff::Timestamp::MAX);
        let today = moment.to_zoned(jiff::tz::TimeZone::system());
        if self.expiry
            < (Expiry {
                year: today.year(),
                month: today.month(),
            })
        {
            return Err(invalid("The card has expired. Use another."));
        }
        Ok(())
    }
}

impl Expiry {
    fn parse(month: &str, year: &str) -> Result<Self> {
        let month = month
            .trim()
            .parse()
            .ok()
            .filter(|month| (1..=12).contains(month));
        let month = month.ok_or_else(|| invalid("The expiry month must be 1 to 12. Check it."))?;
        match (year.trim().len(), year.trim().parse()) {
            (2, Ok(year @ 0..)) => Ok(Self {
                year: 2000 + year,
                month,
            }),
            (4, Ok(year @ 2000..2100)) => Ok(Self { year, month }),
            _ => Err(invalid(
                "The expiry year must look like 31 or 2031. Check it.",
            )),
        }
    }
}

impl Brand {
    /// The brand's public test number, which is nobody's card. A page sees it in a sealed fill.
    pub fn stand_in(self) -> &'static str {
        match self {
            Self::Visa | Self::Other => "4242424242424242",
            Self::Mastercard => "5555555555554444",
            Self::Amex => "378282246310005",
            Self::Discover => "6011111111111117",
            Self::Diners => "36227206271667",
            Self::Jcb => "3566002020360505",
            Self::UnionPay => "6200000000000005",
        }
    }

    fn of(digits: &str) -> Self {
        match digits[..4].parse().unwrap_or(0) {
            4000..=4999 => Self::Visa,
            2221..=2720 | 5100..=5599 => Self::Mastercard,
            3400..=3499 | 3700..=3799 => Self::Amex,
            6011 | 6440..=6599 => Self::Discover,
            3000..=3059 | 3600..=3699 | 3800..=3999 => Self::Diners,
            3528..=3589 => Self::Jcb,
            6200..=6299 | 8100..=8199 => Self::UnionPay,
            _ => Self::Other,
        }
    }

    fn cvc_lengths(self) -> &'static [usize] {
        match self {
            Self::Amex => &[4],
            Self::Other => &[3, 4],
            _ => &[3],
        }
    }
}

impl Record for Card {
    const KIND: &'static str = "card";

    fn id(&self) -> &str {
        &self.id
    }
}

fn trimmed(text: Option<Secret>) -> Option<Secret> {
    text.map(|text| Secret::from(text.expose().trim()))
        .filter(|text| !text.expose().is_empty())
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn invalid(message: &str) -> Error {
    Code::InvalidArguments.because(message)
}

#[cfg(test)]
mod tests {
    use super::Brand::{self, *};

    #[test]
    fn each_stand_in_is_a_valid_number_of_its_own_brand() {
        for brand in [Visa, Mastercard, Amex, Discover, Diners, Jcb, UnionPay] {
            assert!(luhn3::decimal::valid(brand.stand_in().as_bytes()));
            assert_eq!(Brand::of(brand.stand_in()), brand);
        }
    }
}
