//! What comes of a sealed fill: pins for the site's own requests, or a request that lets the owner
//! allow one that was stopped.

use std::sync::Arc;

use extension_core::error::{Code, Error, Result};
use extension_core::outcome::{Outcome, Report, Verdict};
use extension_core::page::Step;
use seal::{Pin, SealStatus, Sealed, Stopped};
use store::Batch;
use store::audit::{Entry, EntryKind};
use vault::access::AgentKey;
use vault::gate::{LoginUse, Pins, ProposedChange, RequestKind, Task, Use, objections_in_words};

use super::Fills;
use super::guarded_sign_in::StepEnd;

impl Fills {
    /// A `never` outranks a pin.
    pub(crate) fn require_pins_allowed(&self, pins: &Pins) -> Result<()> {
        pins.requests
            .iter()
            .filter_map(Pin::url)
            .try_for_each(|url| self.gate.require_not_forbidden(&url.site()))
    }

    /// The step's report, unless the guard saw that its secret never reached the site. `None` if
    /// the step is to be done again.
    pub(crate) async fn settle_step(
        self: &Arc<Self>,
        wanted: &Use<'_>,
        step: Step,
        end: StepEnd,
    ) -> Result<Option<Report>> {
        let Use {
            key, what, task, ..
        } = wanted;
        let (report, status) = match end {
            StepEnd::Again => return Ok(None),
            StepEnd::Reported(report) => return Ok(Some(report)),
            StepEnd::Unsent(report, sealed) => {
                tokio::spawn(Arc::clone(self).attend_seal(sealed, key.id.clone(), what.clone()));
                return Ok(Some(report));
            }
            StepEnd::Sent {
                report,
                status,
                is_fresh,
            } => {
                // The form has gone by now, so a failure here is not the caller's.
                if let Err(error) = self.record_sent(wanted, &report, status, is_fresh).await {
                    tracing::error!("Where a password went was not recorded: {error}");
                }
                return Ok(Some(report));
            }
            StepEnd::Blocked(report, status) => (report, status),
        };
        if let Some(report) = report.filter(|_| status.stopped.is_none()) {
            if !status.has_posted_otherwise && self.gate.pins.of(what).has_signed_in {
                // This login has been sealed here before, so the form was held back for something else.
                return Ok(Some(Report {
                    outcome: Outcome::Failed,
                    verdict: Verdict::Unknown,
                    ..report
                }));
            }
            // A hash of the stand-in is a wrong password to the site, which counts those.
            let was_refused = status.has_posted_otherwise && report.verdict == Verdict::Refused;
            if let Some(login_id) = what.login_id.as_ref().filter(|_| was_refused) {
                self.count_verdict(login_id, step, report.verdict).await?;
            }
        }
        Err(self.ask_for_change(key, what, task, step, status).await)
    }

    /// Pins requests that are known to be the site's own. A supplied login pins nothing, or its
    /// caller could choose where the next one goes.
    pub(crate) async fn update_pins(
        &self,
        what: &LoginUse,
        change: impl Fn(Pins) -> Pins,
    ) -> Result<()> {
        let changed = || {
            let old = self.gate.pins.of(what);
            Some(change(old.clone()))
                .filter(|new| what.login_id.is_some() && *new != old)
                .zip(Some(old))
        };
        // Most sign-ins change nothing, and need not queue.
        if changed().is_none() {
            return Ok(());
        }
        let _changing = self.storage.changing.lock().await?;
        let Some((new, old)) = changed() else {
            return Ok(());
        };
        let added = new.requests.iter().filter(|it| !old.requests.contains(it));
        let added: Vec<_> = added.map(ToString::to_string).collect();
        let mut batch = Batch::default();
        batch.put(&self.gate.pins, new);
        if added.is_empty() {
            return self.storage.records.commit(batch).await;
        }
        let entry = Entry::new(
            EntryKind::Change,
            "relay",
            format!("Pinned the sign-in to {}", added.join(", then ")),
        );
        self.storage
            .change(entry.at_site(&what.site).for_login(&what.login_name), batch)
            .await
    }

    async fn record_sent(
        &self,
        Use { key, what, .. }: &Use<'_>,
        report: &Report,
        status: SealStatus,
        is_fresh: bool,
    ) -> Result<()> {
        if let Some(origin) = &status.stray {
            let summary = format!("Stopped a copy of the stand-in on its way to {origin}");
            let entry = Entry::new(EntryKind::Decision, &key.name, summary);
            self.storage
                .audit
                .record(entry.at_site(&what.site).for_login(&what.login_name))
                .await?;
        }
        // A page that changes the password before it sends it is refused too, and needs no pin.
        let is_taken = !matches!(report.outcome, Outcome::Rejected | Outcome::Failed);
        self.update_pins(what, |mut pins| {
            pins.is_confirmed |= is_fresh
                && report.verdict == Verdict::Accepted
                && status.sent.iter().any(|it| it.password_field.is_some());
            let learned = status.sent.iter().filter(|_| is_fresh && is_taken).cloned();
            with_answer(
                pins.with(learned),
                &status,
                is_taken && report.verdict != Verdict::Refused,
            )
        })
        .await
    }

    /// Keeps a seal for its 30 s while the agent or a person sends the form. The call has returned,
    /// so only the owner can be told of a request that is stopped.
    async fn attend_seal(self: Arc<Self>, sealed: Sealed, key_id: String, what: LoginUse) {
        let step = if sealed.password_stand_in.is_some() {
            Step::Password
        } else {
            Step::Code
        };
        let mut known = None;
        while let Some(status) = sealed.next_stop(known.as_ref()).await {
            known.clone_from(&status.stopped);
            let Some(key) = self.keys.get(&key_id) else {
                return;
            };
            self.ask_for_change(&key, &what, &Task::default(), step, status)
                .await;
        }
        let status = sealed.status();
        let answered = self.update_pins(&what, |pins| with_answer(pins, &status, status.is_taken));
        if !status.sent.is_empty()
            && let Err(error) = answered.await
        {
            tracing::error!("A site's answer to a sign-in was not recorded: {error}");
        }
    }

    /// Asks the owner for what would let this sign-in through, and gives the agent's error.
    pub(crate) async fn ask_for_change(
        &self,
        key: &AgentKey,
        what: &LoginUse,
        task: &Task<'_>,
        step: Step,
        status: SealStatus,
    ) -> Error {
        let site = &what.site;
        let secret = if step == Step::Code {
            "code"
        } else {
            "password"
        };
        let (cause, change) = match status.stopped {
            Some(Stopped::Insecure(origin)) => {
                let message = format!(
                    "The page sent the {secret} to {origin}, which is not https, so it was stopped. \
                     Do not try again; tell the user."
                );
                return Code::SiteMismatch.because(message).with("site", site);
            }
            Some(Stopped::Unpinned {
                request,
                objections,
            }) => {
                if let Some(Err(denied)) = request
                    .url()
                    .map(|it| self.gate.require_not_forbidden(&it.site()))
                {
                    return denied;
                }
                let why = if objections.is_empty() {
                    String::new()
                } else {
                    format!(": {}", objections_in_words(&objections))
                };
                let cause = format!(
                    "The {secret} was stopped on its way to {request}, where it may not go yet{why}."
                );
                let requests = status.sent.into_iter().chain([request]).collect();
                (
                    cause,
                    ProposedChange::Pin {
                        requests,
                        objections,
                    },
                )
            }
            None if !status.has_posted_otherwise => {
                let cause = format!(
                    "No request left the page with the {secret}. If the form wants something else \
                     filled or ticked, do that and call again without waiting. If not, it needs direct fill."
                );
                (cause, ProposedChange::Direct)
            }
            Some(Stopped::Unsealable(_) | Stopped::Trial(_)) | None => {
                let cause = format!(
                    "The page did not send the {secret} as one value of one request, so it cannot be \
                     sealed: it may hash it, or have no room for a stand-in. It needs direct fill (`blindfill rule \
                     set {site} ask --direct`)."
                );
                (cause, ProposedChange::Direct)
            }
        };
        match self
            .gate
            .ask(
                key,
                RequestKind::Unblock {
                    what: what.clone(),
                    change,
                },
                task,
            )
            .await
        {
            Ok(request) => {
                let refusal = request.refusal().with("site", site);
                let again = if refusal.code == Code::ApprovalRequired {
                    " Open the sign-in page again first."
                } else {
                    ""
                };
                Error {
                    message: format!("{cause} {}{again}", refusal.message),
                    ..refusal
                }
            }
            Err(error) => error,
        }
    }
}

fn with_answer(mut pins: Pins, status: &SealStatus, is_taken: bool) -> Pins {
    pins.has_signed_in |= is_taken && status.sent.iter().any(|it| it.password_field.is_some());
    pins.echoes.add(&status.echoes);
    pins.echoes_in_cookie |= status.has_cookie_echo;
    pins
}
