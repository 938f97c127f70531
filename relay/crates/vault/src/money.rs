//! Exact amounts, each in its currency.

use std::fmt;

use extension_core::error::{Code, Error, Result};
use extension_core::tools::Price;
use iso_currency::Currency;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

const MAX_WHOLE_DIGITS: usize = 12;

/// More than nothing, and no finer than its currency's smallest unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Price", into = "Price")]
pub struct Money {
    amount: Decimal,
    currency: Currency,
}

impl Money {
    pub fn parse(amount: &str, currency: &str) -> Result<Self> {
        let known = Currency::from_code(&currency.trim().to_uppercase());
        let (currency, places) = known
            .and_then(|c| Some((c, c.exponent()?)))
            .ok_or_else(|| {
                Code::InvalidArguments.because(
                    "The currency is not an ISO 4217 code. Give three letters, such as USD or EUR.",
                )
            })?;
        let text = amount.trim();
        let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        let is_plain = is_digits(whole) && is_digits(fraction) && whole.len() <= MAX_WHOLE_DIGITS;
        let parsed = Decimal::from_str_exact(text)
            .ok()
            .filter(|value| is_plain && !value.is_zero());
        let mut amount = parsed.map(|value| value.normalize()).ok_or_else(|| {
            Code::InvalidArguments.because(
                "The amount is not a positive decimal. Write it like 1234.50, with no sign, symbol or comma.",
            )
        })?;
        if amount.scale() > places.into() {
            return Err(Code::InvalidArguments.because(format!(
                "{} has {places} decimal places, and the amount has more. Give the exact amount.",
                currency.code()
            )));
        }
        amount.rescale(places.into());
        Ok(Self { amount, currency })
    }

    /// Reads a figure as a page prints it, such as `1.234,50` or `1,234`.
    pub fn from_figure(figure: &str, currency: &str) -> Option<Self> {
        let places = Currency::from_code(currency)?.exponent()?;
        let digits = |part: &str| part.replace(|c: char| !c.is_ascii_digit(), "");
        // Three digits after the last mark are thousands, unless the currency has three places.
        let split = figure
            .rsplit_once(['.', ','])
            .filter(|(_, end)| end.len() != 3 || places == 3);
        let (whole, fraction) = split.unwrap_or((figure, "0"));
        Self::parse(&format!("{}.{}", digits(whole), digits(fraction)), currency).ok()
    }

    pub fn currency(&self) -> Currency {
        self.currency
    }

    /// In the currency's smallest unit, such as cents.
    pub fn minor_units(&self) -> u64 {
        u64::try_from(self.amount.mantissa()).unwrap_or(u64::MAX)
    }

    /// Whether these together stay within it. Another currency never does.
    pub fn covers<'a>(&self, spent: impl IntoIterator<Item = &'a Self>) -> bool {
        let add =
            |sum: Decimal, one: &Self| (one.currency == self.currency).then(|| sum + one.amount);
        spent
            .into_iter()
            .try_fold(Decimal::ZERO, add)
            .is_some_and(|sum| sum <= self.amount)
    }
}

impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.amount, self.currency.code())
    }
}

impl TryFrom<Price> for Money {
    type Error = Error;

    fn try_from(text: Price) -> Result<Self> {
        Self::parse(&text.amount, &text.currency)
    }
}

impl From<Money> for Price {
    fn from(money: Money) -> Self {
        Self {
            amount: money.amount.to_string(),
            currency: money.currency.code().to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::Money;

    fn shown(amount: &str, currency: &str) -> Option<String> {
        Money::parse(amount, currency)
            .ok()
            .map(|money| money.to_string())
    }

    #[test]
    fn an_amount_is_exact_in_its_currency() {
        assert_eq!(shown("19.9", "usd").unwrap(), "19.90 USD");
        assert_eq!(shown("500.00", "JPY").unwrap(), "500 JPY");
        assert_eq!(shown("1.234", "KWD").unwrap(), "1.234 KWD");
        for amount in [
            "-1", "+1", "0", "0.00", "1e3", "1,50", "$5", "", ".5", "1.", "1_0", "1.999",
        ] {
            assert_eq!(shown(amount, "USD"), None, "{amount}");
        }
        assert_eq!(
            shown("1.5", "JPY")
                .or(shown("1", "ZZZ"))
                .or(shown("1", "XAU")),
            None
        );
    }

    #[test]
    fn a_limit_is_summed_exactly_and_in_one_currency() {
        let usd = |amount| Money::parse(amount, "USD").unwrap();
        assert!(usd("0.30").covers(&[usd("0.10"), usd("0.20")]));
        assert!(!usd("0.30").covers(&[usd("0.10"), usd("0.21")]));
        assert!(!usd("100").covers(&[Money::parse("1", "EUR").unwrap()]));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn every_local_spelling_reads_the_same(high in 1..1000u32, low in 0..1000u32, cents in 0..100u32) {
            for (group, point) in [(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ".")] {
                let exact = Money::parse(&format!("{high}{low:03}.{cents:02}"), "EUR").ok();
                let figure = format!("{high}{group}{low:03}{point}{cents:02}");
                prop_assert_eq!(Money::from_figure(&figure, "EUR"), exact);
                let whole = Money::parse(&format!("{high}{low:03}"), "EUR").ok();
                prop_assert_eq!(Money::from_figure(&format!("{high}{group}{low:03}"), "EUR"), whole);
            }
        }
    }
}
