//! The one place that decides whether a secret may be used.

mod grants;
mod kind;
mod payments;
mod permit;
mod pins;
mod policy;
mod processors;
mod requests;
mod rules;
mod task;

use std::sync::Arc;

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::tools::word;
use extension_core::uri::Site;
use store::audit::{Audit, Entry, EntryKind};
use store::now;
use store::{Batch, Lock, Records, Table};
use tokio::sync::broadcast;

pub use self::grants::{Delivery, Grant, UseContext};
pub use self::kind::{LoginUse, Purpose, RequestKind};
pub use self::payments::{Exposure, PageTotal, Payment, PaymentCall, Release, SentTotal};
use self::permit::PermittedUse;
pub use self::permit::{Disclosure, ExportPermit, Permit};
pub use self::pins::{PinTable, Pins, ProposedChange, in_words as objections_in_words};
pub use self::policy::{Allowance, Policy};
pub use self::processors::AddedProcessor;
pub use self::requests::{Request, Requests, State};
pub use self::rules::{DefaultRule, Rule, Rules, SiteRule};
pub use self::task::Task;
use crate::access::{AgentKey, Console};

const ARRIVALS_QUEUE: usize = 32;

pub struct Gate {
    pub rules: Rules,
    pub grants: Table<Grant>,
    pub pins: PinTable,
    pub processors: Table<AddedProcessor>,
    pub releases: Table<Release>,
    pub requests: Requests,
    /// Each request that is made on this relay.
    pub arrivals: broadcast::Sender<Arc<Request>>,
    console: Console,
    records: Records,
    audit: Audit,
    /// Held from finding a grant to storing what is left of it, and while grants or requests change.
    pub spending: Lock,
}

/// What an agent wants to do with a login, now.
pub struct Use<'a> {
    pub key: &'a AgentKey,
    pub what: LoginUse,
    pub context: UseContext,
    pub task: &'a Task<'a>,
}

enum Verdict {
    Allow(String),
    Deny(Site),
    Ask,
}

impl Gate {
    pub fn open(records: &Records, audit: Audit, console: Console) -> Result<Self> {
        Ok(Self {
            rules: Rules::load(records)?,
            grants: records.table()?,
            pins: PinTable(records.table()?),
            processors: records.table()?,
            releases: records.table()?,
            requests: Requests(records.table()?),
            arrivals: broadcast::Sender::new(ARRIVALS_QUEUE),
            console,
            records: records.clone(),
            audit,
            spending: records.make_lock(),
        })
    }

    pub async fn decide(&self, wanted: &Use<'_>) -> Result<Permit> {
        self.records.require_trusted()?;
        let Use { key, what, .. } = wanted;
        let entry = |summary| {
            Entry::new(EntryKind::Decision, &key.name, summary)
                .at_site(&what.site)
                .for_login(&what.login_name)
        };
        match self.verdict(wanted, now()).await? {
            Verdict::Allow(reason) => {
                self.audit
                    .record(entry(format!("Allowed {}: {reason}", what.in_words())))
                    .await?;
                Ok(Permit {
                    item_id: what.login_id.clone(),
                    site: Some(what.site.clone()),
                    purpose: self.permitted_use(wanted),
                })
            }
            Verdict::Deny(ruled) => {
                self.audit
                    .record(entry(format!(
                        "Denied {}: the rule for {ruled} is never",
                        what.in_words()
                    )))
                    .await?;
                Err(forbidden(&ruled).with("site", &what.site))
            }
            Verdict::Ask => {
                let kind = RequestKind::UseLogin {
                    what: what.clone(),
                    run: wanted.context.run.clone(),
                };
                Err(self
                    .ask(key, kind, wanted.task)
                    .await?
                    .refusal()
                    .with("site", &what.site))
            }
        }
    }

    /// Whether [`Self::decide`] would allow it now. Nothing is spent or recorded.
    pub fn would_allow(&self, wanted: &Use<'_>) -> bool {
        match self.verdict_by_rule(&wanted.what) {
            Verdict::Ask => self.covering(wanted, now()).is_some(),
            verdict => matches!(verdict, Verdict::Allow(_)),
        }
    }

    /// Puts a request before the owner, or finds it already there. One that the owner denied stays
    /// denied until it expires, so that an agent cannot wear them down.
    pub async fn ask(&self, key: &AgentKey, kind: RequestKind, task: &Task<'_>) -> Result<Request> {
        let request = match self.requests.standing(key, &kind, now()) {
            Some(standing) => standing,
            None => self.raise(key, kind, task).await?,
        };
        let summary = match request.state {
            State::Denied => "Refused, because the owner denied it",
            _ => "Asked the owner",
        };
        self.audit.record(request.entry(&key.name, summary)).await?;
        Ok(request)
    }

    /// Refuses a site that the owner has ruled out.
    pub fn require_not_forbidden(&self, site: &Site) -> Result<()> {
        self.rules
            .forbidding(site)
            .map_or(Ok(()), |ruled| Err(forbidden(&ruled).with("site", site)))
    }

    async fn raise(&self, key: &AgentKey, kind: RequestKind, task: &Task<'_>) -> Result<Request> {
        let _spending = self.spending.lock().await?;
        if let Some(standing) = self.requests.standing(key, &kind, now()) {
            return Ok(standing);
        }
        let is_issued = |id: &str| {
            self.grants
                .all()
                .iter()
                .any(|grant| grant.key_id == key.id && grant.task_id == id)
        };
        let request = self
            .requests
            .make(key, kind, task, is_issued, &self.console, now())?;
        let mut batch = Batch::default();
        batch.put(&self.requests, request.clone());
        self.records.commit(batch).await?;
        // Nobody may be listening.
        let _ = self.arrivals.send(Arc::new(request.clone()));
        Ok(request)
    }

    fn permitted_use(&self, Use { what, context, .. }: &Use<'_>) -> PermittedUse {
        match (what.purpose, context.delivery) {
            (Purpose::Reveal, _) => PermittedUse::Reveal,
            (Purpose::Address, _) | (Purpose::Fill, Delivery::Paired) => PermittedUse::DirectFill,
            (Purpose::Fill, Delivery::Direct) if self.rules.of(&what.site).direct => {
                PermittedUse::DirectFill
            }
            (Purpose::Fill, _) => PermittedUse::SealedFill,
        }
    }

    fn verdict_by_rule(&self, what: &LoginUse) -> Verdict {
        let mut sites = std::iter::once(&what.site).chain(&what.embedder);
        if let Some(ruled) = sites.find_map(|site| self.rules.forbidding(site)) {
            return Verdict::Deny(ruled);
        }
        if what.login_id.is_none() {
            return Verdict::Allow("the caller supplied it".to_owned());
        }
        // The owner allowed the site, not the site inside somebody else's page.
        if self.rules.of(&what.site).rule == Rule::Allow && what.embedder.is_none() {
            return Verdict::Allow("the site's rule is allow".to_owned());
        }
        Verdict::Ask
    }

    fn covering(&self, wanted: &Use<'_>, now: Millis) -> Option<Arc<Grant>> {
        let grants = self.grants.find(wanted.what.login_id.as_ref()?).into_iter();
        grants
            .filter(|grant| grant.covers(wanted, now))
            .min_by_key(|grant| grant.is_spendable())
    }

    async fn verdict(&self, wanted: &Use<'_>, now: Millis) -> Result<Verdict> {
        let by_rule = self.verdict_by_rule(&wanted.what);
        if !matches!(by_rule, Verdict::Ask) {
            return Ok(by_rule);
        }
        let covering = || self.covering(wanted, now);
        let mut grant = covering();
        if grant.as_ref().is_some_and(|grant| grant.is_spendable()) {
            let _spending = self.spending.lock().await?;
            // Another call may have spent it meanwhile.
            grant = covering();
            if let Some(grant) = grant.as_ref().filter(|grant| grant.is_spendable()) {
                let mut batch = Batch::default();
                batch.put(&self.grants, grant.after(&wanted.context));
                self.records.commit(batch).await?;
            }
        }
        Ok(grant.map_or(Verdict::Ask, |grant| {
            Verdict::Allow(format!(
                "the owner approved it ({}, {})",
                word(grant.scope),
                grant.id
            ))
        }))
    }
}

fn forbidden(ruled: &Site) -> extension_core::error::Error {
    Code::ApprovalDenied.because(format!(
        "The owner never allows agents on {ruled}. Do not try again."
    ))
}
