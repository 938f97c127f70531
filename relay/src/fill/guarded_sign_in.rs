//! What keeps a guarded browser's driver from a sign-in's secrets.
//!
//! In a sealed fill the page gets stand-ins, and the request has to fit a pin. Where there is no
//! pin, or it does not fit, the drivers are suspended and the page is loaded afresh. In a direct
//! fill such a page gets the real values.

use std::time::{Duration, Instant};

use extension_core::error::{Code, Error, Result};
use extension_core::field::Role;
use extension_core::outcome::{Outcome, Report, Verdict};
use extension_core::page::{Prompt, Step};
use extension_core::secret::Secret;
use extension_core::tools::{LoginValues, TabChoice};
use extension_core::uri::PageUrl;
use futures_util::future::BoxFuture;
use guard::{Expectation, Reload, Suspension, TabAddresses, TabEnding};
use seal::{
    Cookies, Pin, Plaintext, Policy, SealRequest, SealStatus, Sealed, Stopped, stand_in_length,
};
use tokio::task::JoinHandle;
use vault::gate::{Disclosure, Pins};

use crate::browsers::Browser;

/// How long a page that has taken its form away may take to send it.
const REQUEST_WITHIN: Duration = Duration::from_secs(3);
/// How long a page that was loaded afresh may take to show its form.
const FRESH_FORM_WITHIN: Duration = Duration::from_secs(10);
/// How long it is given to do so by itself, and after each click.
const PRESS_AFTER: Duration = Duration::from_millis(700);
const LOOK_EVERY: Duration = Duration::from_millis(25);
/// A page that shows its form at another origin each time is not followed for ever.
const MAX_LOADS: usize = 4;
/// Two show which of a form's values are new at each load.
const MAX_TRIALS: usize = 2;

/// Lasts through the steps of one call.
pub struct GuardedSignIn<'a> {
    browser: &'a Browser,
    guard: &'a guard::Browser,
    tab: TabChoice,
    /// The tab's page when the call began.
    top: PageUrl,
    start: TabAddresses,
    submit: bool,
    suspension: Option<Suspension>,
    next_load: NextLoad,
    /// What trials have shown of the site's request.
    trials: Vec<Option<Pin>>,
    stand_ins: Vec<String>,
    /// The extension's side of a step that was stopped. It ends as the page is left.
    stopped_fill: Option<JoinHandle<Result<Report>>>,
    has_sent_password: bool,
    /// The page may have a real password in a field.
    is_stuck: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum NextLoad {
    IfNeeded,
    /// A try has been stopped, so the sign-in begins again.
    FromStart,
    /// A trial has used up the page.
    Again,
}

/// What the owner has chosen for a step's site, and what is known of it.
pub struct SiteKnowledge {
    pub pins: Pins,
    pub is_direct: bool,
    /// The login's username and email address.
    pub accounts: Vec<String>,
    /// The login's saved addresses.
    pub addresses: Vec<String>,
    /// The login makes its own one-time codes.
    pub has_seed: bool,
}

/// What one step of a sign-in takes.
pub struct StepValues {
    pub username: Option<String>,
    pub password: Option<Plaintext>,
    pub code: Option<Secret>,
}

impl StepValues {
    /// As a page may have them, if the gate allowed that.
    pub fn disclosed(self, disclosure: &Disclosure) -> Result<LoginValues> {
        let password = self.password.map(|it| disclosure.of(&it)).transpose()?;
        Ok(LoginValues {
            username: self.username,
            password,
            code: self.code,
        })
    }
}

/// What the browser gets ready while the gate decides.
pub struct Readiness {
    _expectation: Expectation,
    cookies: BoxFuture<'static, Result<Cookies>>,
}

pub struct SealedStep {
    sealed: Sealed,
    is_fresh: bool,
    is_trial: bool,
    can_start_again: bool,
}

pub enum StepEnd {
    /// The page's report stands.
    Reported(Report),
    /// No secret left, and the step is to be done again on a fresh page.
    Again,
    /// The form is filled, and somebody else is to send it.
    Unsent(Report, Sealed),
    /// The secret left in a request that may now be pinned, if the page was fresh.
    Sent {
        report: Report,
        status: SealStatus,
        is_fresh: bool,
    },
    /// The secret did not reach the site. There is no report if the page was stopped at once.
    Blocked(Option<Report>, SealStatus),
}

impl<'a> GuardedSignIn<'a> {
    /// `None` in a browser that the owner paired.
    pub fn begin(browser: &'a Browser, tab_id: u32, top: PageUrl, submit: bool) -> Option<Self> {
        let guard = browser.guarded.as_deref()?;
        Some(Self {
            browser,
            guard,
            tab: TabChoice::with_id(tab_id),
            top,
            start: guard.tab_addresses(),
            submit,
            suspension: None,
            next_load: NextLoad::IfNeeded,
            trials: Vec::new(),
            stand_ins: Vec::new(),
            stopped_fill: None,
            has_sent_password: false,
            is_stuck: false,
        })
    }

    pub fn needs_fresh_page(&self, prompt: &Prompt, site: &SiteKnowledge) -> bool {
        let takes_password = prompt.takes.contains(&Role::Password);
        // A fresh page may go back to the first step, so it comes before that one.
        let leads_to_password = takes_password || prompt.step == Step::Username && self.submit;
        let is_wanted = if site.is_direct {
            true
        } else if self.submit {
            (site.pins.needs_fresh_page(prompt.step) || site.has_seed && !site.pins.has_code())
                && self.is_loadable(prompt)
        } else {
            !site.pins.has_password() && self.trials.is_empty() && self.is_loadable(prompt)
        };
        let loads = self.suspension.as_ref().map_or(0, Suspension::loads);
        let is_due =
            is_wanted && leads_to_password && !self.has_sent_password && !self.is_fresh(prompt);
        loads < MAX_LOADS && (is_due || self.next_load != NextLoad::IfNeeded)
    }

    /// Suspends the drivers, loads the tab afresh, and gives the form that it then shows.
    pub async fn load_afresh(
        &mut self,
        prompt: &Prompt,
        site: &SiteKnowledge,
        fits: impl Fn(&Prompt) -> bool,
    ) -> Result<Prompt> {
        let suspension = self
            .suspension
            .get_or_insert_with(|| self.guard.suspend_drivers());
        let top = self.browser.detect(&self.tab).await?.detection.url;
        if site.is_direct {
            suspension.require_only_tab(&top)?;
        }
        let next_load = std::mem::replace(&mut self.next_load, NextLoad::IfNeeded);
        let reload = Reload {
            tab_id: self.tab.tab_id.unwrap_or_default(),
            top: &top,
            frame: &prompt.url,
            start: (next_load != NextLoad::IfNeeded).then_some(&self.start),
            stand_ins: &self.stand_ins,
        };
        let tab = suspension
            .load_afresh(&reload)
            .await
            .inspect_err(|_| self.guard.note_unloadable(self.top.as_str()))?;
        if let Some(fill) = self.stopped_fill.take() {
            let _ = tokio::time::timeout(REQUEST_WITHIN, fill).await;
        }
        let form = async || {
            // A page cannot be read while it redirects.
            let detection = self.browser.detect(&self.tab).await.ok()?.detection;
            detection.prompts.into_iter().find(&fits)
        };
        let (deadline, mut pressed) = (Instant::now() + FRESH_FORM_WITHIN, Instant::now());
        while Instant::now() < deadline {
            // A lone box may be for a newsletter, with the password's form still to be opened.
            let is_lesser =
                |it: &Prompt| it.step == Step::Username && prompt.step == Step::Credentials;
            let found = form().await;
            let is_due = pressed.elapsed() >= PRESS_AFTER;
            if found.as_ref().is_none_or(is_lesser) && (!is_due || tab.press_next().await) {
                pressed = if is_due { Instant::now() } else { pressed };
            } else if let Some(found) = found {
                tab.take_up_form().await?;
                return Ok(form().await.unwrap_or(found));
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
        self.guard.note_unloadable(self.top.as_str());
        Err(Code::NoForm.because(if site.is_direct {
            "A direct fill first loads the page afresh, and it then showed no sign-in form. Open an \
             address that shows the form, and call again."
        } else {
            "This sign-in starts by loading the page afresh, and it then showed no sign-in form. Get \
             back to the form as you did before, and call again; the owner is then asked to confirm \
             where the password goes."
        }))
    }

    /// Whether this step puts a real secret in the page.
    pub fn is_direct(&self, prompt: &Prompt, site: &SiteKnowledge) -> bool {
        site.is_direct && self.is_fresh(prompt)
    }

    /// Whether this step only finds out what request the site makes. The agent is to send the form
    /// itself, and so will have had a hand in the page.
    pub fn is_trial(&self, prompt: &Prompt, site: &SiteKnowledge) -> bool {
        let is_unsettled = match &self.trials[..] {
            [] => !site.pins.has_password(),
            [.., last] => {
                self.trials.len() < MAX_TRIALS && last.as_ref().is_some_and(Pin::may_have_tokens)
            }
        };
        !self.submit
            && !site.is_direct
            && prompt.takes.contains(&Role::Password)
            && self.is_fresh(prompt)
            && is_unsettled
    }

    pub fn trial_pins(&self) -> impl Iterator<Item = Pin> {
        self.trials.iter().flatten().cloned()
    }

    pub fn get_ready(&self, prompt: &Prompt, site: &SiteKnowledge) -> Option<Readiness> {
        let has_secret = prompt.takes.iter().any(|role| *role != Role::Username);
        (has_secret && !self.is_direct(prompt, site)).then(|| Readiness {
            _expectation: self.guard.expect_seal(),
            cookies: Box::pin(self.guard.cookies_of(&prompt.url)),
        })
    }

    /// Lets a fresh page have the real values.
    pub async fn release(&mut self, prompt: &Prompt, values: &LoginValues) -> Result<()> {
        let suspension = self
            .suspension
            .as_mut()
            .ok_or_else(extension_core::plan::changed)?;
        values
            .code
            .iter()
            .try_for_each(|code| suspension.release_code(&prompt.url, code))?;
        let Some(password) = &values.password else {
            return Ok(());
        };
        self.has_sent_password = true;
        suspension
            .release(&prompt.url, password, &prompt.encoding)
            .await
    }

    /// Gives the values with stand-ins in place of the secrets. `None` if the password's field has no
    /// room for one.
    pub async fn seal(
        &mut self,
        prompt: &Prompt,
        site: &SiteKnowledge,
        readiness: Readiness,
        values: StepValues,
    ) -> Result<Option<(SealedStep, LoginValues)>> {
        let (is_fresh, is_trial) = (self.is_fresh(prompt), self.is_trial(prompt, site));
        let has_password = values.password.is_some();
        if has_password && site.pins.echoes_in_cookie && !(is_fresh && self.submit) {
            return Err(Code::Forbidden.because(
                "This site puts the password in a cookie, so it is sent only from a page that has \
                 been loaded afresh. Open the sign-in page, and call again without submit: false.",
            ));
        }
        let length = values.password.as_ref().map_or(Some(0), |it| {
            stand_in_length(it, prompt.password_max_length)
        });
        let Some(stand_in_length) = length else {
            return Ok(None);
        };
        let mut pins = site.pins.requests.clone();
        self.trial_pins().for_each(|pin| pin.learn(&mut pins));
        let tab = self
            .suspension
            .as_ref()
            .and_then(|it| it.fresh_tab(&prompt.url));
        let policy = Policy {
            pins,
            accounts: site.accounts.clone(),
            cookies: readiness.cookies.await?,
            is_confirmed: site.pins.is_confirmed,
            addresses: site.addresses.clone(),
            has_signed_in: site.pins.has_signed_in,
            echoes: site.pins.echoes.clone(),
            fresh_page: tab
                .filter(|_| self.submit || is_trial)
                .map(guard::FreshTab::page),
        };
        let request = SealRequest {
            password: values.password,
            code: values.code.as_ref().map(Plaintext::from),
            login_id: site.pins.login_id.clone(),
            frame: prompt.url.clone(),
            encoding: prompt.encoding.clone(),
            stand_in_length,
            policy,
            is_trial,
            is_attended: self.submit || is_trial,
        };
        let sealed = self.guard.seal(request).await?;
        let values = LoginValues {
            username: values.username,
            password: sealed.password_stand_in.clone().map(Secret::from),
            code: sealed.code_stand_in.clone().map(Secret::from),
        };
        self.stand_ins.extend(
            sealed
                .password_stand_in
                .iter()
                .chain(&sealed.code_stand_in)
                .cloned(),
        );
        let can_start_again = !is_fresh
            && !self.has_sent_password
            && (has_password && self.is_loadable(prompt) || site.is_direct);
        Ok(Some((
            SealedStep {
                sealed,
                is_fresh,
                is_trial,
                can_start_again,
            },
            values,
        )))
    }

    /// Sets what the page showed against what the guard saw leave.
    pub async fn follow(
        &mut self,
        step: SealedStep,
        mut filling: BoxFuture<'static, Result<Report>>,
    ) -> Result<StepEnd> {
        let SealedStep {
            sealed,
            is_fresh,
            is_trial,
            can_start_again,
        } = step;
        let report = tokio::select! {
            report = &mut filling => Some(report?),
            // The extension would wait its whole time for an answer.
            () = sealed.blocked() => None,
        };
        let is_accepted = report
            .as_ref()
            .is_some_and(|it| it.verdict == Verdict::Accepted);
        let status = sealed
            .decided(if is_accepted {
                REQUEST_WITHIN
            } else {
                Duration::ZERO
            })
            .await;
        let report = match report {
            Some(report) if !is_trial && is_left_to_send(&report, &status) => {
                return Ok(StepEnd::Unsent(report, sealed));
            }
            report => report,
        };
        let status = self.guard.withdraw_if_stopped(&sealed);
        let report = match report {
            None if status.stopped.is_none() => Some(filling.await?),
            None => {
                self.stopped_fill = Some(tokio::spawn(filling));
                None
            }
            report => report,
        };
        self.has_sent_password |= status.sent.iter().any(|it| it.password_field.is_some());
        if is_trial {
            self.trials.push(match status.stopped {
                Some(Stopped::Trial(pin)) => Some(pin),
                _ => None,
            });
            self.next_load = NextLoad::Again;
            return Ok(StepEnd::Again);
        }
        let is_code_unseen = sealed.password_stand_in.is_none() && status.stopped.is_none();
        let was_sent = report
            .as_ref()
            .is_some_and(|it| it.outcome != Outcome::Failed);
        if can_start_again
            && status.sent.is_empty()
            && (status.stopped.is_some() || is_code_unseen && was_sent)
        {
            self.next_load = NextLoad::FromStart;
            return Ok(StepEnd::Again);
        }
        Ok(match report {
            Some(report) if status.stopped.is_none() && !status.sent.is_empty() => StepEnd::Sent {
                report,
                status: sealed.status(),
                is_fresh,
            },
            Some(report) if status.stopped.is_none() && !was_sent => StepEnd::Reported(report),
            report => StepEnd::Blocked(report, status),
        })
    }

    /// To load the page again would undo what a person does about its challenge.
    pub fn note_challenge(&self, prompt: &Prompt, report: &Report) {
        let after = report.after.iter().flat_map(|it| &it.prompts);
        after
            .chain([prompt])
            .for_each(|it| self.guard.note_unloadable(&it.document_id));
    }

    /// With no word that the page was emptied, it may still hold the real password.
    pub fn note_direct_fill(&mut self, report: &Result<Report>) {
        self.is_stuck |= match report {
            Ok(report) => report.is_stuck,
            Err(error) => matches!(error.code, Code::Timeout | Code::NoBrowser),
        };
    }

    pub fn is_stuck(&self) -> bool {
        self.is_stuck
    }

    /// Resumes the drivers. `keeps_password` is the owner's leave for the page to go on holding it.
    /// Gives what the agent should be told of the tab.
    pub async fn end(self, keeps_password: bool) -> Result<Option<&'static str>, Error> {
        let Some(suspension) = self.suspension else {
            return Ok(None);
        };
        match suspension.end(self.is_stuck, keeps_password).await {
            TabEnding::Kept => Ok(None),
            TabEnding::Reloaded => Ok(Some(
                "The page kept the password, so it was loaded again. Look at it before you go on.",
            )),
            TabEnding::Closed => Err(Code::Timeout.because(
                "The page stopped responding with the password in it, so its tab is being closed. \
                 Open the site in a new tab, and see whether you are signed in before you call again.",
            )),
        }
    }

    fn is_fresh(&self, prompt: &Prompt) -> bool {
        self.suspension
            .as_ref()
            .is_some_and(|it| it.fresh_tab(&prompt.url).is_some())
    }

    fn is_loadable(&self, prompt: &Prompt) -> bool {
        !self.guard.is_unloadable(self.top.as_str())
            && !self.guard.is_unloadable(&prompt.document_id)
    }
}

fn is_left_to_send(report: &Report, status: &SealStatus) -> bool {
    report.outcome == Outcome::Filled
        || report.outcome == Outcome::Challenge && status.sent.is_empty()
}
