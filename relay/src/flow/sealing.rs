//! What keeps a guarded browser's driver from a secret while it is filled: a stand-in in its place
//! (a sealed fill), or the driver suspended (a direct fill).

use std::sync::Arc;
use std::time::{Duration, Instant};

use extension_core::error::{Code, Result};
use extension_core::field::Role;
use extension_core::outcome::{Outcome, Report, Verdict};
use extension_core::page::{Prompt, Step};
use extension_core::secret::Secret;
use extension_core::tools::{LoginValues, TabChoice};
use guard::{CleanTab, Expectation, Suspension};
use seal::{SHORTEST_STAND_IN, SealRequest, SealStatus, Sealed, Stopped};

use super::Relay;
use super::browsers::Browser;
use crate::audit::{Entry, EntryKind};
use crate::gate::{LoginUse, Use};

/// It suits nearly every form, and says nothing of the password's own length.
const STAND_IN_LENGTH: usize = 12;
/// How long a page that has taken its form away may take to send it.
const REQUEST_WITHIN: Duration = Duration::from_secs(3);
/// How long a page that was loaded afresh may take to show its form.
const FRESH_FORM_WITHIN: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(50);
/// A page that shows its form at another origin each time is not followed for ever.
const MAX_RELOADS: usize = 3;

/// Lasts through the steps of one call. In a browser that the owner paired it does nothing.
pub struct Shield<'a> {
    relay: &'a Arc<Relay>,
    browser: &'a Browser,
    suspension: Option<Suspension>,
    clean_tabs: Vec<CleanTab>,
    expected: Option<Expectation>,
    sealed: Option<Sealed>,
    /// The seal is an earlier step's, so the page need not use it.
    is_renewed: bool,
    /// Set when a seal may be why the step did not work.
    pub may_need_direct_fill: bool,
}

impl<'a> Shield<'a> {
    pub fn new(relay: &'a Arc<Relay>, browser: &'a Browser) -> Self {
        let (suspension, clean_tabs, sealed) = (None, Vec::new(), None);
        Self {
            relay,
            browser,
            suspension,
            clean_tabs,
            expected: None,
            sealed,
            is_renewed: false,
            may_need_direct_fill: false,
        }
    }

    /// Where the owner has chosen direct fill, suspends the drivers and loads the tab afresh, so
    /// that no script of theirs is in it. Gives the prompt to fill: the new page's, or the same.
    pub async fn prepare(
        &mut self,
        tab_id: u32,
        mut prompt: Prompt,
        fits: impl Fn(&Prompt) -> bool,
    ) -> Result<Prompt> {
        let Some(guarded) = &self.browser.guarded else {
            return Ok(prompt);
        };
        let tab = TabChoice {
            tab_id: Some(tab_id),
            ..TabChoice::default()
        };
        while self.wants_clean_tab(&prompt) && self.clean_tabs.len() < MAX_RELOADS {
            self.relay.gate.require_not_forbidden(&prompt.url.site())?;
            let suspension = self
                .suspension
                .get_or_insert_with(|| guarded.suspend_drivers());
            let top = self.browser.detect(&tab).await?.detection.url;
            self.clean_tabs
                .push(suspension.clean_tab(&top, &prompt.url).await?);
            prompt = fresh_prompt(self.browser, &tab, &fits).await?;
        }
        let will_seal = prompt.takes.contains(&Role::Password) && self.seals(&prompt);
        self.expected = will_seal.then(|| guarded.expect_seal());
        Ok(prompt)
    }

    /// Whether this step puts a real secret in the page.
    pub fn exposes(&self, prompt: &Prompt) -> bool {
        let takes = |role| prompt.takes.contains(&role);
        takes(Role::Totp) || (takes(Role::Password) && !self.seals(prompt))
    }

    /// Whether the page will get a stand-in for the password.
    fn seals(&self, prompt: &Prompt) -> bool {
        self.browser.guarded.is_some() && !self.clean_tabs.iter().any(|tab| tab.covers(&prompt.url))
    }

    /// The values as the extension may have them.
    pub async fn cover(
        &mut self,
        wanted: &Use<'_>,
        prompt: &Prompt,
        mut values: LoginValues,
    ) -> Result<LoginValues> {
        let Some(guarded) = &self.browser.guarded else {
            return Ok(values);
        };
        let _until_sealed = self.expected.take();
        if values.password.is_some() || values.code.is_some() {
            self.relay.keep_sign_in(wanted, &prompt.url).await?;
        }
        if let Some(code) = &values.code {
            let suspension = self
                .suspension
                .get_or_insert_with(|| guarded.suspend_drivers());
            suspension.release_code(&prompt.url, code)?;
        }
        let (what, login_id) = (&wanted.what, wanted.what.login_id.clone());
        self.is_renewed = values.password.is_none() && values.code.is_some();
        if self.is_renewed {
            // Many pages send the password again with the code, and what they kept is the stand-in.
            self.sealed = guarded
                .renew_seal(login_id.as_deref(), &prompt.url, &self.relay.pinned(what)?)
                .await?;
        }
        let Some(password) = values.password.take() else {
            return Ok(values);
        };
        let clean_tab = self.clean_tabs.iter().find(|tab| tab.covers(&prompt.url));
        if let (Some(suspension), Some(tab)) = (&self.suspension, clean_tab) {
            suspension
                .release(tab, &prompt.url, &password, &prompt.encoding)
                .await?;
            return Ok(LoginValues {
                password: Some(password),
                ..values
            });
        }
        let Some(stand_in_length) = stand_in_length(&password, prompt) else {
            let Use {
                key, what, task, ..
            } = wanted;
            let status = SealStatus {
                stopped: Some(Stopped::Unsealable(prompt.url.origin())),
                ..SealStatus::default()
            };
            return Err(self.relay.ask_for_remedy(key, what, task, status).await);
        };
        let request = SealRequest {
            password,
            login_id,
            frame: prompt.url.clone(),
            encoding: prompt.encoding.clone(),
            stand_in_length,
            pinned: self.relay.pinned(&wanted.what)?,
        };
        let sealed = self.sealed.insert(guarded.seal(request).await?);
        Ok(LoginValues {
            password: Some(sealed.stand_in().into()),
            ..values
        })
    }

    /// The extension's report, unless the guard saw that the password never reached the site.
    pub async fn review(
        &mut self,
        wanted: &Use<'_>,
        step: Step,
        filling: impl Future<Output = Result<Report>>,
    ) -> Result<Report> {
        let Some(sealed) = self.sealed.take() else {
            return self.require_cleared(filling.await);
        };
        let (
            relay,
            Use {
                key, what, task, ..
            },
        ) = (self.relay, wanted);
        let report = tokio::select! {
            report = filling => report?,
            // The extension would wait its whole time for that page to load.
            () = sealed.lost_page() => {
                let status = sealed.decided(Duration::ZERO).await;
                return Err(relay.ask_for_remedy(key, what, task, status).await);
            }
        };
        if self.is_renewed && sealed.decided(Duration::ZERO).await.stopped.is_none() {
            return Ok(report);
        }
        let was_sent = matches!(
            report.outcome,
            Outcome::Submitted | Outcome::Rejected | Outcome::CodeRequired
        );
        let status = sealed
            .decided(if report.verdict == Verdict::Accepted {
                REQUEST_WITHIN
            } else {
                Duration::ZERO
            })
            .await;
        if report.outcome == Outcome::Filled
            || (report.outcome == Outcome::Challenge && status.sent_to.is_empty())
        {
            tokio::spawn(Arc::clone(relay).attend_seal(sealed, key.id.clone(), what.clone()));
            return Ok(report);
        }
        let is_unproven = relay.gate.pins.of(what).destinations.is_empty();
        let is_unseen = was_sent && status.sent_to.is_empty() && status.stopped.is_none();
        if is_unseen && !status.has_posted_otherwise && !is_unproven {
            // This login has been sealed here before, so the form was held back for something else.
            return Ok(Report {
                outcome: Outcome::Failed,
                verdict: Verdict::Unknown,
                ..report
            });
        }
        if is_unseen || status.stopped.is_some() {
            // A hash of the stand-in is a wrong password to the site, which counts those.
            let was_refused =
                is_unseen && status.has_posted_otherwise && report.verdict == Verdict::Refused;
            if let Some(login_id) = what.login_id.as_ref().filter(|_| was_refused) {
                relay.count_verdict(login_id, step, report.verdict).await?;
            }
            return Err(relay.ask_for_remedy(key, what, task, status).await);
        }
        self.may_need_direct_fill =
            is_unproven && matches!(report.outcome, Outcome::Rejected | Outcome::Failed);
        // The form has gone by now, so a failure here is not the caller's.
        if let Err(error) = relay.record_status(wanted, status, report.verdict).await {
            tracing::error!("Where a password went was not recorded: {error}");
        }
        Ok(report)
    }

    fn wants_clean_tab(&self, prompt: &Prompt) -> bool {
        // A reload may go back to the first step, so it comes before that one.
        let leads_to_password = prompt.step != Step::Code || prompt.takes.contains(&Role::Password);
        leads_to_password
            && self.seals(prompt)
            && self.relay.gate.rules.of(&prompt.url.site()).direct
    }

    /// With no word that the page was emptied, it may still hold the real password.
    fn require_cleared(&mut self, report: Result<Report>) -> Result<Report> {
        let may_hold_password = match &report {
            Ok(report) => report.is_stuck,
            Err(error) => matches!(error.code, Code::Timeout | Code::NoBrowser),
        };
        let must_close = may_hold_password && !self.clean_tabs.is_empty();
        let Some(suspension) = self.suspension.take_if(|_| must_close) else {
            return report;
        };
        tokio::spawn(suspension.end_by_closing(std::mem::take(&mut self.clean_tabs)));
        Err(Code::Timeout.because(
            "The page stopped responding with the password in it, so its tab is being closed. \
             Open the site in a new tab, and see whether you are signed in before you call again.",
        ))
    }
}

impl Relay {
    async fn record_status(
        &self,
        Use { key, what, .. }: &Use<'_>,
        status: SealStatus,
        verdict: Verdict,
    ) -> Result<()> {
        if let Some(origin) = status.stray {
            let summary = format!("Stopped a copy of the stand-in on its way to {origin}");
            let entry = Entry::new(EntryKind::Decision, &key.name, summary);
            self.audit
                .record(entry.at_site(&what.site).for_login(&what.login_name))
                .await?;
        }
        if verdict == Verdict::Accepted && !status.sent_to.is_empty() {
            self.pin_first(what, status.sent_to).await?;
        }
        Ok(())
    }

    /// Keeps a seal for its 30 s while the agent or a person sends the form. The call has returned,
    /// so only the owner can be told of a request that is stopped.
    async fn attend_seal(self: Arc<Self>, sealed: Sealed, key_id: String, what: LoginUse) {
        let mut known = None;
        while let Some(status) = sealed.next_stop(known.as_ref()).await {
            known.clone_from(&status.stopped);
            let Some(key) = self.keys.get(&key_id) else {
                return;
            };
            self.ask_for_remedy(&key, &what, &self.task(None, None), status)
                .await;
        }
    }
}

/// The stand-in fits the field just when the password does. `None` if it would be too short to tell
/// from other text.
fn stand_in_length(password: &Secret, prompt: &Prompt) -> Option<usize> {
    let Some(room) = prompt.password_max_length.map(|room| room as usize) else {
        return Some(STAND_IN_LENGTH);
    };
    if password.expose().encode_utf16().count() > room {
        return Some(STAND_IN_LENGTH.max(room + 1));
    }
    (room >= SHORTEST_STAND_IN).then(|| room.min(STAND_IN_LENGTH))
}

async fn fresh_prompt(
    browser: &Browser,
    tab: &TabChoice,
    fits: impl Fn(&Prompt) -> bool,
) -> Result<Prompt> {
    let deadline = Instant::now() + FRESH_FORM_WITHIN;
    while Instant::now() < deadline {
        // A page cannot be read while it redirects.
        let prompts = browser
            .detect(tab)
            .await
            .map(|it| it.detection.prompts)
            .unwrap_or_default();
        if let Some(prompt) = prompts.into_iter().find(&fits) {
            return Ok(prompt);
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
    Err(Code::NoForm.because(
        "A direct fill first loads the page afresh, and it then showed no sign-in form. Open an \
         address that shows the form without a click, and call again.",
    ))
}
