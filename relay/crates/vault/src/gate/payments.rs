//! The decision on a payment, and the record that keeps it from being made twice.

use extension_core::Millis;
use extension_core::approval::Fact;
use extension_core::checkout::PaymentReport;
use extension_core::error::Result;
use extension_core::tools::Name;
use extension_core::uri::{PageUrl, Site};
use seal::Untraced;
use serde::{Deserialize, Serialize};
use store::audit::{Entry, EntryKind};
use store::crypto::make_id;
use store::now;
use store::{Batch, Record};

use super::kind::Wording;
use super::{Gate, Permit, PermittedUse, Policy, Request, RequestKind, Task, forbidden};
use crate::access::AgentKey;
use crate::money::Money;

const DAY: Millis = 24 * 60 * 60_000;

/// What the owner is shown, and so all that a confirmation covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Payment {
    pub card_id: String,
    /// Its brand and last four digits.
    pub card: String,
    pub policy: Policy,
    pub money: Money,
    pub merchant: Site,
    pub url: PageUrl,
    pub document_id: String,
    /// The origin that gets the number.
    pub receiver: String,
    pub processor: Option<String>,
    pub total: PageTotal,
    pub exposure: Exposure,
    /// The same amount went to this merchant a moment ago.
    pub is_second: bool,
    #[serde(default)]
    pub sent_total: SentTotal,
    /// What identifies the seller, where the merchant is a host that serves many.
    #[serde(default)]
    pub seller: Option<String>,
    /// What the card may be sent with, although the merchant's server did not send it.
    #[serde(default)]
    pub untraced: Vec<Untraced>,
}

/// The total that the merchant's server sent, as against the one that the page shows now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SentTotal {
    Agrees,
    Differs(String),
    #[default]
    NotFound,
    /// The page is not known to have come from the server.
    NoPage,
    /// The browser has no guard to see what the server sent.
    Unguarded,
}

/// The page's own total, as it prints it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PageTotal {
    Agrees(String),
    Differs(String),
    Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Exposure {
    Sealed,
    /// The real card, in a browser that the owner paired knowing that a driver can watch it.
    Paired,
    /// The real card, in a processor's frames that the agent's driver is kept out of.
    Framed,
    /// The real card, in a page that the agent drives.
    Driven,
}

/// A card's release. It is on disk before the card moves, and is kept for a day.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub id: String,
    pub key_id: String,
    pub card_id: String,
    pub money: Money,
    pub url: PageUrl,
    pub document_id: String,
    pub call: PaymentCall,
    pub at: Millis,
    /// Toward the daily limit of the card's policy.
    pub counts: bool,
    /// Absent until the outcome is known, and so for good after a crash.
    pub report: Option<PaymentReport>,
    #[serde(default)]
    pub seller: Option<String>,
    /// Why its request was stopped. The next confirmation for the same page shows this.
    #[serde(default)]
    pub untraced: Vec<Untraced>,
}

/// What a reissued call has in common with the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaymentCall {
    pub tool: Name,
    /// A fingerprint of the arguments that name the tab.
    pub tab: String,
}

impl Gate {
    /// Spends a confirmation, or room under the card's policy. Gives the payment that was allowed.
    pub async fn decide_payment(
        &self,
        key: &AgentKey,
        call: PaymentCall,
        describe: impl FnOnce() -> Result<Payment>,
    ) -> Result<(Permit, Release, Payment)> {
        let spending = self.spending.lock().await?;
        // Only now, since another relay may have paid the same, or the owner changed the card.
        let payment = &describe()?;
        self.require_payable(key, payment).await?;
        let mut batch = Batch::default();
        let confirmation = self.requests.spend(&mut batch, key, &payment.kind(), now());
        let reason = match &confirmation {
            Some(request_id) => format!("the owner confirmed it ({request_id})"),
            None if self.is_within_policy(payment) => "the card's policy allows it".to_owned(),
            None => {
                drop(spending);
                return Err(self
                    .ask(key, payment.kind(), &Task::default())
                    .await?
                    .refusal());
            }
        };
        let release = Release {
            id: make_id("payment"),
            key_id: key.id.clone(),
            card_id: payment.card_id.clone(),
            money: payment.money,
            url: payment.url.clone(),
            document_id: payment.document_id.clone(),
            call,
            at: now(),
            counts: confirmation.is_none(),
            report: None,
            seller: payment.seller.clone(),
            untraced: Vec::new(),
        };
        self.audit
            .record(payment.entry(EntryKind::Decision, key, "Allowed", &reason))
            .await?;
        batch.remove_where(&self.releases, |old| !old.is_within(DAY));
        batch.put(&self.releases, release.clone());
        self.records.commit(batch).await?;
        Ok((
            Permit {
                item_id: Some(payment.card_id.clone()),
                site: Some(payment.merchant.clone()),
                purpose: match payment.exposure {
                    Exposure::Sealed => PermittedUse::SealedFill,
                    Exposure::Paired | Exposure::Framed | Exposure::Driven => {
                        PermittedUse::DirectFill
                    }
                },
            },
            release,
            payment.clone(),
        ))
    }

    /// The request that stands for the payment, or none if the policy covers it. Nothing is spent.
    pub async fn confirm_ahead(
        &self,
        key: &AgentKey,
        payment: &Payment,
    ) -> Result<Option<Request>> {
        self.require_payable(key, payment).await?;
        match self.requests.unspent(key, &payment.kind(), now()) {
            None if self.is_within_policy(payment) => Ok(None),
            None => self
                .ask(key, payment.kind(), &Task::default())
                .await
                .map(Some),
            confirmed => Ok(confirmed),
        }
    }

    pub fn is_confirmed(&self, key: &AgentKey, payment: &Payment) -> bool {
        self.requests.unspent(key, &payment.kind(), now()).is_some()
    }

    async fn require_payable(&self, key: &AgentKey, payment: &Payment) -> Result<()> {
        self.records.require_trusted()?;
        if let Some(denied) = self.requests.denial(key, payment, now()) {
            let entry = denied.entry(&key.name, "Refused, because the owner denied it");
            self.audit.record(entry).await?;
            return Err(denied.refusal());
        }
        let Some(ruled) = self.rules.forbidding(&payment.merchant) else {
            return Ok(());
        };
        let reason = format!("the rule for {ruled} is never");
        self.audit
            .record(payment.entry(EntryKind::Decision, key, "Denied", &reason))
            .await?;
        Err(forbidden(&ruled).with("site", &payment.merchant))
    }

    /// A policy covers only a payment that a confirmation would show no warning for.
    fn is_within_policy(&self, payment: &Payment) -> bool {
        let mut today = self.releases.find(&payment.card_id);
        today.retain(|release| {
            release.counts
                && release.is_within(DAY)
                && release.money.currency() == payment.money.currency()
        });
        let today: Vec<_> = today.iter().map(|release| release.money).collect();
        matches!(payment.total, PageTotal::Agrees(_))
            && payment.sent_total == SentTotal::Agrees
            && payment.seller.is_none()
            && payment.untraced.is_empty()
            && payment.exposure == Exposure::Sealed
            && !payment.is_second
            && payment
                .policy
                .allows(&payment.merchant, &payment.money, &today)
    }
}

impl Payment {
    /// Whether confirming it could let the card reach someone whom the agent chose.
    pub fn could_expose_card(&self) -> bool {
        !self.untraced.is_empty() || self.exposure == Exposure::Driven
    }

    pub fn entry(&self, kind: EntryKind, key: &AgentKey, verb: &str, why: &str) -> Entry {
        let summary = format!("{verb} {} with the {}: {why}", self.money, self.card);
        Entry::new(kind, &key.name, summary).at_site(&self.merchant)
    }

    pub(super) fn wording(&self) -> Wording {
        let (total, doubt) = match &self.total {
            PageTotal::Agrees(total) => (total.as_str(), None),
            PageTotal::Differs(total) => (
                total.as_str(),
                Some("The page's total differs from the agent's amount."),
            ),
            PageTotal::Unreadable => ("Not found", Some("The page's total could not be read.")),
        };
        let mut facts = vec![
            Fact::new("Merchant", &self.merchant),
            Fact::new("Amount", self.money),
            Fact::new("The page's total", total),
            Fact::new("Card", &self.card),
            Fact::new("Policy", &self.policy),
        ];
        facts.extend(
            self.processor
                .iter()
                .map(|name| Fact::new("Processor", name)),
        );
        facts.extend(self.seller.iter().map(|it| Fact::new("Seller", it)));
        if let SentTotal::Differs(total) = &self.sent_total {
            facts.insert(3, Fact::new("The server's total", total));
        }
        let untraced = self.untraced.iter();
        facts.extend(untraced.map(|it| Fact::new("Not from the merchant", it)));
        let untraced = (!self.untraced.is_empty()).then_some(
            "The card would go with details that could not be traced to the merchant's server. \
             The agent may have chosen them, and someone else could get the card or the money.",
        );
        let shared = self
            .seller
            .as_ref()
            .map(|_| "This host is shared by many sellers, so its name does not say who is paid.");
        let exposure = match self.exposure {
            Exposure::Framed => Some(
                "The real card will be in the page, inside the processor's frames, which the agent \
                 is kept out of.",
            ),
            Exposure::Sealed => None,
            Exposure::Paired => Some("The real card will be in the page."),
            Exposure::Driven => Some(
                "The real card will be in the page, where a script that the agent left could read it.",
            ),
        };
        let second = self
            .is_second
            .then_some("This card was given to this merchant for the same amount minutes ago.");
        let warnings = [
            untraced,
            doubt,
            self.sent_total.warning(),
            shared,
            second,
            exposure,
            Some("Neither amount binds the merchant."),
        ];
        Wording {
            wants: format!("pay {} to {}", self.money, self.merchant),
            facts,
            warning: Some(warnings.into_iter().flatten().collect::<Vec<_>>().join(" ")),
            ..Wording::default()
        }
    }

    fn kind(&self) -> RequestKind {
        RequestKind::Pay(Box::new(self.clone()))
    }
}

impl SentTotal {
    fn warning(&self) -> Option<&'static str> {
        Some(match self {
            Self::Agrees => return None,
            Self::Differs(_) => "The merchant's server sent a different total.",
            Self::NotFound => {
                "The total could not be traced to the merchant's server, so the agent may have \
                 written it."
            }
            Self::NoPage => {
                "The page could not be traced to the merchant's server, so the agent may have \
                 written its total and chosen its seller."
            }
            Self::Unguarded => {
                "In your own browser, the total and the seller cannot be traced to the merchant's \
                 server."
            }
        })
    }
}

impl Release {
    /// One from the future, after the clock was set back, still counts.
    pub fn is_within(&self, span: Millis) -> bool {
        now() - self.at < span
    }
}

impl Record for Release {
    const KIND: &'static str = "payment";

    fn id(&self) -> &str {
        &self.id
    }

    fn index_keys(&self) -> Vec<String> {
        vec![self.card_id.clone()]
    }
}
