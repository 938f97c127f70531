//! What a card may pay without asking the owner.

use std::fmt;

use extension_core::error::{Code, Result};
use extension_core::tools::Price;
use extension_core::uri::Site;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::money::Money;

const MAX_MERCHANTS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Policy {
    #[default]
    Confirm,
    /// A day is any 24 hours.
    Allow {
        merchants: Vec<Site>,
        per_payment: Money,
        per_day: Money,
    },
}

/// A policy that allows, as the owner types it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Allowance {
    pub merchants: Vec<String>,
    pub currency: String,
    pub per_payment: String,
    pub per_day: String,
}

impl Policy {
    pub fn parse(allowance: Option<Allowance>) -> Result<Self> {
        let Some(Allowance {
            merchants,
            currency,
            per_payment,
            per_day,
        }) = allowance
        else {
            return Ok(Self::Confirm);
        };
        if !(1..=MAX_MERCHANTS).contains(&merchants.len()) {
            return Err(Code::InvalidArguments.because(format!(
                "Name 1 to {MAX_MERCHANTS} merchants, such as shop.example."
            )));
        }
        let per_payment = Money::parse(&per_payment, &currency)?;
        let per_day = Money::parse(&per_day, &currency)?;
        if !per_day.covers([&per_payment]) {
            return Err(Code::InvalidArguments
                .because("The limit per payment is above the limit per day. Lower it."));
        }
        let merchants = merchants
            .iter()
            .map(|text| Site::parse(text))
            .collect::<Result<_>>()?;
        Ok(Self::Allow {
            merchants,
            per_payment,
            per_day,
        })
    }

    /// `today` is what the card has paid under its policy in the last 24 hours.
    pub fn allows(&self, merchant: &Site, money: &Money, today: &[Money]) -> bool {
        let Self::Allow {
            merchants,
            per_payment,
            per_day,
        } = self
        else {
            return false;
        };
        merchants.contains(merchant)
            && per_payment.covers([money])
            && per_day.covers(today.iter().chain([money]))
    }

    pub fn merchants(&self) -> &[Site] {
        match self {
            Self::Allow { merchants, .. } => merchants,
            Self::Confirm => &[],
        }
    }

    pub fn allowance(&self) -> Option<Allowance> {
        let Self::Allow {
            merchants,
            per_payment,
            per_day,
        } = self
        else {
            return None;
        };
        let amount = |money: &Money| Price::from(*money).amount;
        Some(Allowance {
            merchants: merchants.iter().map(Site::to_string).collect(),
            currency: per_day.currency().code().to_owned(),
            per_payment: amount(per_payment),
            per_day: amount(per_day),
        })
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Allow {
            merchants,
            per_payment,
            per_day,
        } = self
        else {
            return formatter.write_str("Always confirm");
        };
        let merchants: Vec<_> = merchants.iter().map(Site::as_str).collect();
        let merchants = merchants.join(", ");
        write!(
            formatter,
            "Allow {merchants} up to {per_payment} a payment and {per_day} a day"
        )
    }
}
