//! Requests that wait for the owner. They are records, so that any relay can show or answer one.
//! Whoever changes one holds the gate's `spending` lock.

use std::ops::Deref;
use std::sync::Arc;

use extension_core::Millis;
use extension_core::approval::{Fact, GrantScope, RequestView};
use extension_core::error::{Code, Error, Result};
use extension_core::secret::Secret;
use serde::{Deserialize, Serialize};
use store::audit::{Entry, EntryKind};
use store::crypto::{fingerprint, make_id, make_token};
use store::{Batch, Record, Table};

use super::Task;
use super::{Payment, RequestKind};
use crate::access::{AgentKey, Console};

/// Of one key's requests, answered or not, that have not expired.
const MAX_PER_KEY: usize = 100;
const MAX_PENDING_PER_KEY: usize = 20;
/// How long after its expiry a request's status can still be asked for.
const REMEMBERED_FOR: Millis = 60 * 60_000;

/// What [`Table::find`] finds the requests by that have no answer yet.
const UNANSWERED: &str = "unanswered";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub id: String,
    pub key_id: String,
    #[serde(rename = "wish")]
    pub kind: RequestKind,
    pub task_id: String,
    pub state: State,
    key_name: String,
    task: Option<String>,
    expires: Millis,
    /// Its approval has paid for something.
    is_spent: bool,
    /// It shows the request and can deny it. It cannot approve.
    approval_url: String,
    link_fingerprint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Pending,
    Approved(Option<GrantScope>),
    Denied,
    Expired,
}

impl Record for Request {
    const KIND: &'static str = "request";

    fn id(&self) -> &str {
        &self.id
    }

    fn index_keys(&self) -> Vec<String> {
        let unanswered = (self.state == State::Pending).then(|| UNANSWERED.to_owned());
        [self.key_id.clone(), self.link_fingerprint.clone()]
            .into_iter()
            .chain(unanswered)
            .collect()
    }
}

#[derive(Clone)]
pub struct Requests(pub Table<Request>);

impl Deref for Requests {
    type Target = Table<Request>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Requests {
    /// Oldest first.
    pub fn pending(&self, now: Millis) -> Vec<Arc<Request>> {
        let mut pending = self.find(UNANSWERED);
        pending.retain(|request| request.state_at(now) == State::Pending);
        pending.sort_by_key(|request| request.expires - request.kind.lifetime());
        pending
    }

    pub fn with_id(&self, id: &str, now: Millis) -> Result<Request> {
        self.get(id)
            .map(|request| request.as_at(now))
            .ok_or_else(Request::unknown)
    }

    pub fn with_link(&self, link: &Secret, now: Millis) -> Result<Request> {
        let found = self.find(&fingerprint(link));
        found
            .first()
            .map(|request| request.as_at(now))
            .ok_or_else(Request::unknown)
    }

    pub fn settle(&self, batch: &mut Batch, request: &Request, state: State) {
        let mut settled = Request {
            state,
            ..request.clone()
        };
        // An approval in the last second still leaves the agent time to use it.
        if matches!(
            (state, &request.kind),
            (State::Approved(_), RequestKind::Pay(_))
        ) {
            settled.expires = store::now() + request.kind.lifetime();
        }
        batch.put(self, settled);
    }

    /// Ends the requests that can no longer be approved, and forgets old ones.
    pub fn sweep(&self, batch: &mut Batch, now: Millis, is_void: impl Fn(&Request) -> bool) {
        for request in self.find(UNANSWERED) {
            if request.state_at(now) == State::Expired || is_void(&request) {
                self.settle(batch, &request, State::Expired);
            }
        }
        batch.remove_where(self, |request| now >= request.expires + REMEMBERED_FOR);
    }

    /// The approved request for exactly this request, if it can still be spent.
    pub(super) fn unspent(
        &self,
        key: &AgentKey,
        kind: &RequestKind,
        now: Millis,
    ) -> Option<Request> {
        self.own(key, now)
            .find(|request| request.confirms(kind, now))
            .as_deref()
            .cloned()
    }

    /// A denial covers the seller and the amount, so that a reload or another card does not end it.
    pub(super) fn denial(
        &self,
        key: &AgentKey,
        payment: &Payment,
        now: Millis,
    ) -> Option<Arc<Request>> {
        let is_same = |kind: &RequestKind| matches!(kind, RequestKind::Pay(it) if it.merchant == payment.merchant && it.seller == payment.seller && it.money == payment.money);
        self.own(key, now)
            .find(|request| request.state == State::Denied && is_same(&request.kind))
    }

    /// Gives the id of the request that `batch` spends.
    pub(super) fn spend(
        &self,
        batch: &mut Batch,
        key: &AgentKey,
        kind: &RequestKind,
        now: Millis,
    ) -> Option<String> {
        let request = self.unspent(key, kind, now)?;
        let id = request.id.clone();
        batch.put(
            self,
            Request {
                is_spent: true,
                ..request
            },
        );
        Some(id)
    }

    /// The request that stands for this request already.
    pub(super) fn standing(
        &self,
        key: &AgentKey,
        kind: &RequestKind,
        now: Millis,
    ) -> Option<Request> {
        let is_open = |request: &Request| matches!(request.state, State::Pending | State::Denied);
        self.own(key, now)
            .find(|it| is_open(it) && it.kind == *kind)
            .as_deref()
            .cloned()
    }

    /// A request, to be stored. `is_issued` says whether a task id belongs to one of this key's grants.
    pub(super) fn make(
        &self,
        key: &AgentKey,
        kind: RequestKind,
        task: &Task,
        is_issued: impl Fn(&str) -> bool,
        console: &Console,
        now: Millis,
    ) -> Result<Request> {
        let own: Vec<_> = self.own(key, now).collect();
        let pending = own
            .iter()
            .filter(|request| request.state == State::Pending)
            .count();
        if pending >= MAX_PENDING_PER_KEY || own.len() >= MAX_PER_KEY {
            return Err(Code::RateLimited
                .because("This key has asked the owner for too much at once. Wait for the answers, then call again."));
        }
        // An id that the relay did not issue to this key is replaced, so an agent cannot pick its own.
        let task_id = task
            .id
            .filter(|id| own.iter().any(|request| request.task_id == *id) || is_issued(id));
        let link = make_token("");
        Ok(Request {
            id: make_id("request"),
            key_id: key.id.clone(),
            key_name: key.name.clone(),
            task_id: task_id.map_or_else(|| make_id("task"), str::to_owned),
            task: task.scrubbed_text(),
            state: State::Pending,
            is_spent: false,
            expires: now + kind.lifetime(),
            approval_url: console.page(&format!("approve/{}", link.expose())),
            link_fingerprint: fingerprint(&link),
            kind,
        })
    }

    fn own(&self, key: &AgentKey, now: Millis) -> impl Iterator<Item = Arc<Request>> {
        self.find(&key.id)
            .into_iter()
            .filter(move |request| now < request.expires)
    }
}

impl Request {
    pub fn view(&self) -> RequestView {
        let wording = self.kind.wording();
        let mut facts = vec![Fact::new("Agent", &self.key_name)];
        facts.extend(wording.facts);
        facts.extend(
            self.task
                .iter()
                .map(|task| Fact::new("Task, in its own words", task)),
        );
        RequestView {
            id: self.id.clone(),
            summary: format!("{} wants to {}", self.key_name, wording.wants),
            facts,
            warning: wording.warning,
            choices: wording.choices,
            preselected: wording.preselected,
            input: wording.input,
            expires: self.expires,
            approval_url: self.approval_url.clone(),
        }
    }

    /// What the agent is told while the request is not approved.
    pub fn refusal(&self) -> Error {
        let error = match self.state {
            State::Denied => Code::ApprovalDenied.because("The owner denied this. Do not try again; tell the user."),
            _ => Code::ApprovalRequired
                .because(format!(
                    "The owner must approve before you {}. Show the user the approvalUrl, wait with \
                     vault_status, then repeat this call (with a new vaultToken, if it had one).",
                    self.kind.wording().wants
                ))
                .with("approvalUrl", &self.approval_url),
        };
        error.with("requestId", &self.id)
    }

    pub fn require_pending(self) -> Result<Self> {
        let fate = match self.state {
            State::Pending => return Ok(self),
            State::Approved(_) => "has already been approved",
            State::Denied => "has already been denied",
            State::Expired => "has expired",
        };
        Err(Code::Conflict.because(format!(
            "This request {fate}. If the agent asks again, there will be a new one."
        )))
    }

    /// An audit entry about this request.
    pub fn entry(&self, actor: &str, what_happened: &str) -> Entry {
        let task = self
            .task
            .as_ref()
            .map(|task| format!(". Its task: {task}"))
            .unwrap_or_default();
        let summary = format!("{what_happened}: {}{task}", self.view().summary);
        let entry = Entry::new(EntryKind::Decision, actor, summary).at_site(&self.kind.site());
        Entry {
            login: self.kind.login_name().map(str::to_owned),
            ..entry
        }
    }

    pub fn unknown() -> Error {
        Code::NotFound.because("There is no such request. It may be old; have the agent ask again.")
    }

    /// Whether it waits, or has an approval that waits to be spent.
    pub fn is_open(&self, now: Millis) -> bool {
        let is_current = (self.expires - 2 * self.kind.lifetime()..self.expires).contains(&now);
        is_current && !self.is_spent && matches!(self.state, State::Pending | State::Approved(_))
    }

    fn confirms(&self, kind: &RequestKind, now: Millis) -> bool {
        let is_approved = matches!(self.state, State::Approved(_));
        is_approved && self.kind == *kind && self.is_open(now)
    }

    fn as_at(&self, now: Millis) -> Self {
        Self {
            state: self.state_at(now),
            ..self.clone()
        }
    }

    fn state_at(&self, now: Millis) -> State {
        if self.state == State::Pending && now >= self.expires {
            State::Expired
        } else {
            self.state
        }
    }
}
