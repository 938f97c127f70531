//! What the owner has approved, and whether it covers a use.

use extension_core::Millis;
use extension_core::approval::GrantScope;
use extension_core::outcome::rank;
use extension_core::page::Step;
use serde::{Deserialize, Serialize};
use store::Record;
use store::crypto::make_id;

use super::{LoginUse, Request, Use};

const MINUTE: Millis = 60_000;
const HOUR: Millis = 60 * MINUTE;
const ONE_SIGN_IN_WITHIN: Millis = 5 * MINUTE;

/// An approval, bound to a key, a login and a site.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub id: String,
    pub key_id: String,
    pub what: LoginUse,
    pub scope: GrantScope,
    pub granted: Millis,
    pub task_id: String,
    /// The browser run that it was asked from.
    pub run: Option<String>,
    /// How far its first sign-in has come.
    reached: Option<UseContext>,
}

/// Where a use happens, and how far into a sign-in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UseContext {
    /// Names one run of one browser.
    pub run: Option<String>,
    pub tab_id: Option<u32>,
    /// Absent for a use that is complete in itself.
    pub step: Option<Step>,
    /// The same call is starting again, having sent no secret.
    #[serde(skip)]
    pub is_retry: bool,
    #[serde(skip)]
    pub delivery: Delivery,
}

/// How a password is to reach its site.
#[derive(Clone, Copy, Debug, Default)]
pub enum Delivery {
    #[default]
    Sealed,
    /// Through a page that a guarded browser has loaded afresh.
    Direct,
    /// Through a page in a browser that the owner paired.
    Paired,
}

impl Grant {
    pub fn new(
        request: &Request,
        what: LoginUse,
        run: Option<String>,
        scope: GrantScope,
        now: Millis,
    ) -> Self {
        let (key_id, task_id) = (request.key_id.clone(), request.task_id.clone());
        Self {
            id: make_id("grant"),
            key_id,
            what,
            scope,
            granted: now,
            task_id,
            run,
            reached: None,
        }
    }

    /// When it ends by itself, if it does so by the clock.
    pub fn expires(&self) -> Option<Millis> {
        let lifetime = match self.scope {
            GrantScope::Once => ONE_SIGN_IN_WITHIN,
            GrantScope::Hour => HOUR,
            GrantScope::Task => 4 * HOUR,
            GrantScope::Day => 24 * HOUR,
            GrantScope::Session | GrantScope::Always => return None,
        };
        Some(self.granted + lifetime)
    }

    /// A clock set back by more than a small correction ends a grant rather than prolonging it.
    pub fn is_current(&self, now: Millis) -> bool {
        self.expires()
            .is_none_or(|expires| (self.granted - MINUTE..expires).contains(&now))
    }

    /// Whether its one sign-in has had the password.
    pub fn is_used_up(&self) -> bool {
        let had_password = |reached: &UseContext| reached.step != Some(Step::Username);
        self.scope == GrantScope::Once && self.reached.as_ref().is_some_and(had_password)
    }

    pub(super) fn covers(&self, wanted: &Use, now: Millis) -> bool {
        let (granted, what) = (&self.what, &wanted.what);
        let is_same_use = self.key_id == wanted.key.id
            && granted.login_id == what.login_id
            && granted.site == what.site
            && granted.embedder == what.embedder
            && granted.purpose == what.purpose;
        let is_in_scope = match (self.scope, wanted.task.id) {
            (GrantScope::Hour | GrantScope::Day | GrantScope::Always, _) => true,
            (GrantScope::Session, _) => self.run.is_some() && self.run == wanted.context.run,
            (GrantScope::Task, Some(task_id)) => task_id == self.task_id,
            // The call that asked had no task id yet, and it is repeated as it was.
            (GrantScope::Task, None) | (GrantScope::Once, _) => {
                self.is_first_sign_in(&wanted.context, now)
            }
        };
        is_same_use && is_in_scope && self.is_current(now)
    }

    /// Whether a use leaves less of it.
    pub(super) fn is_spendable(&self) -> bool {
        matches!(self.scope, GrantScope::Once | GrantScope::Task)
    }

    pub(super) fn after(&self, context: &UseContext) -> Self {
        // A later sign-in under a task must not make the first one look unfinished.
        let is_further = self
            .reached
            .as_ref()
            .is_none_or(|reached| context.follows(reached));
        let reached = if is_further {
            context.clone()
        } else {
            UseContext::default()
        };
        Self {
            reached: Some(reached),
            ..self.clone()
        }
    }

    fn is_first_sign_in(&self, context: &UseContext, now: Millis) -> bool {
        now - self.granted < ONE_SIGN_IN_WITHIN
            && self
                .reached
                .as_ref()
                .is_none_or(|reached| context.follows(reached))
    }
}

impl UseContext {
    /// Whether it is a later step of the same sign-in. The username may be asked for twice.
    fn follows(&self, earlier: &Self) -> bool {
        let (Some(step), Some(earlier_step)) = (self.step, earlier.step) else {
            return false;
        };
        let is_later =
            rank(step) > rank(earlier_step) || earlier_step == Step::Username || self.is_retry;
        is_later && self.run == earlier.run && self.tab_id == earlier.tab_id
    }
}

impl Record for Grant {
    const KIND: &'static str = "grant";

    fn id(&self) -> &str {
        &self.id
    }

    fn index_keys(&self) -> Vec<String> {
        self.what.login_id.iter().cloned().collect()
    }
}
