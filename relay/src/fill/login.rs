//! A sign-in: the whole path of a password from the vault to the form.

use std::sync::Arc;
use std::time::{Duration, Instant};

use extension_core::error::{Code, Result};
use extension_core::field::Role;
use extension_core::outcome::{Outcome, Report};
use extension_core::page::{Detection, Prompt, Step};
use extension_core::tools::{
    FillLogin, FillLoginReply, LoginValues, Name, StoreVaultCredential, TabChoice, word,
};
use extension_core::uri::{self, UriText};
use futures_util::future::BoxFuture;
use seal::{SealStatus, Stopped};
use serde_json::{Value, json};
use store::audit::{Entry, EntryKind};
use store::crypto::make_token;
use vault::access::AgentKey;
use vault::gate::{Delivery, LoginUse, Pins, Purpose, Task, Use, UseContext};

use super::Fills;
use super::codes::makes_code;
use super::guarded_sign_in::{GuardedSignIn, SiteKnowledge, StepEnd};
use super::login_source::Source;
use super::progress::Progress;
use crate::browsers::Browser;

/// How long a form may take to appear.
const FORM_WITHIN: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// What stays the same through the steps of one call.
struct Attempt<'a> {
    key: &'a AgentKey,
    browser: &'a Browser,
    tab_id: u32,
    task: Task<'a>,
    submit: bool,
}

impl Fills {
    pub(crate) async fn fill_login(
        self: &Arc<Self>,
        key: &AgentKey,
        arguments: FillLogin,
    ) -> Result<FillLoginReply> {
        let target = match &arguments.vault_token {
            Some(token) => Some(self.redeem(key, token).await?),
            None => None,
        };
        let browser = self.browsers.browser_for(key, &arguments.tab).await?;
        let detection = wait_for_form(&browser, &arguments.tab).await?;
        let (tab_id, mut progress) = (detection.tab_id, Progress::default());
        if detection.prompts.is_empty() && detection.challenge {
            progress.meets_challenge();
            return Ok(progress.reply(None));
        }
        let _turn = self.browsers.take_turn(&browser, tab_id)?;
        let (source, prompt) =
            self.choose(&detection, arguments.credential_id.as_deref(), target)?;
        let task = Task {
            text: arguments.task.as_deref(),
            id: arguments.task_id.as_deref(),
        };
        let attempt = Attempt {
            key,
            browser: &browser,
            tab_id,
            task,
            submit: arguments.submit.unwrap_or(true),
        };

        let _login_turn = self.wait_for_login(source.saved()).await?;
        let saved = source.saved().cloned();
        let mut guarded = GuardedSignIn::begin(&browser, tab_id, detection.url, attempt.submit);
        let followed = self
            .follow_steps(&attempt, source, prompt, &mut guarded, &mut progress)
            .await;
        let ended = match guarded {
            Some(guarded) => guarded.end(!attempt.submit).await,
            None => Ok(None),
        };
        match ended.and_then(|remark| followed.map(|()| remark)) {
            Ok(remark) => {
                progress.remark = remark;
                Ok(progress.reply(saved.and_then(|login| self.require_unpaused(&login).err())))
            }
            Err(error) => Err(progress.beside(error)),
        }
    }

    async fn follow_steps(
        self: &Arc<Self>,
        attempt: &Attempt<'_>,
        mut source: Source,
        mut prompt: Prompt,
        guarded: &mut Option<GuardedSignIn<'_>>,
        progress: &mut Progress,
    ) -> Result<()> {
        let mut is_retry = false;
        loop {
            if let Some(login) = source.saved().filter(|login| makes_code(login, &prompt)) {
                self.codes.wait_for_unused(login).await?;
            }
            // The owner may have edited the login, or revoked the key, since the last step.
            source = self.refresh(attempt.key, source).await?;
            if self
                .needs_somebody(attempt, &source, &prompt, progress)
                .await?
            {
                return Ok(());
            }
            uri::require_match(source.uris(), &prompt.url)?;
            let mut wanted = attempt.use_of(&source, &prompt, is_retry);
            let site = self.knowledge_of(&wanted.what, &source);
            wanted.context.delivery = match &guarded {
                None => Delivery::Paired,
                Some(guarded) if guarded.is_direct(&prompt, &site) => Delivery::Direct,
                Some(_) => Delivery::Sealed,
            };
            let is_direct = guarded.is_none() || site.is_direct && prompt.step != Step::Code;
            if !attempt.submit && is_direct {
                self.require_unsubmitted(&prompt, "would leave a secret in the page")?;
            } else if !attempt.submit
                && source.saved().is_some()
                && prompt.takes.contains(&Role::Password)
                && !site.pins.has_signed_in
            {
                // The site may put the password in a cookie, which a driver could be watching.
                self.require_unsubmitted(&prompt, "is not for a login's first sign-in on a site")?;
            }
            if let Some(guarded) = guarded
                .as_mut()
                .filter(|it| it.needs_fresh_page(&prompt, &site))
                && source.has_password_or_code()
                && self.gate.would_allow(&wanted)
            {
                prompt = guarded
                    .load_afresh(&prompt, &site, |fresh| source.fits(fresh))
                    .await?;
                continue;
            }
            let Some(report) = self
                .fill_step(attempt, &wanted, &source, &prompt, &site, guarded.as_mut())
                .await?
            else {
                (*progress, is_retry) = (Progress::default(), true);
                continue;
            };
            is_retry = false;
            progress.may_need_direct_fill = guarded.is_some()
                && !site.is_direct
                && !site.pins.has_signed_in
                && prompt.takes.contains(&Role::Password)
                && matches!(report.outcome, Outcome::Rejected | Outcome::Failed);
            if let Some(guarded) = guarded
                .as_ref()
                .filter(|_| report.outcome == Outcome::Challenge)
            {
                guarded.note_challenge(&prompt, &report);
            }
            let mut next = progress.advance(&prompt, report);
            if guarded.as_ref().is_some_and(GuardedSignIn::is_stuck) {
                return Ok(());
            }
            if progress.may_need_code() && source.saved().is_some_and(|login| login.has_totp) {
                next = late_code_forms(attempt).await;
            }
            match next.iter().find(|next| source.fits(next)).or(next.first()) {
                Some(next) => prompt = next.clone(),
                None => return Ok(()),
            }
        }
    }

    fn require_unsubmitted(&self, prompt: &Prompt, reason: &str) -> Result<()> {
        let site = prompt.url.site();
        if prompt.takes == [Role::Username] || self.gate.rules.of(&site).unsubmitted {
            return Ok(());
        }
        Err(Code::Forbidden.because(format!(
            "submit: false {reason}. Call again without it, or ask the \
             owner to run `blindfill rule set {site} allow --unsubmitted`."
        )))
    }

    /// Whether the form wants what only a person has. Half a form is never sent.
    async fn needs_somebody(
        &self,
        attempt: &Attempt<'_>,
        source: &Source,
        prompt: &Prompt,
        progress: &mut Progress,
    ) -> Result<bool> {
        match source {
            _ if prompt.needs_person => progress.meets_challenge(),
            _ if !prompt.needs_code => return Ok(false),
            Source::Supplied(supplied) if supplied.values.code.is_some() => return Ok(false),
            Source::Supplied(_) => progress.lacks_code(None),
            Source::Saved(login) => {
                match self
                    .ask_for_code(attempt.key, login, prompt, &attempt.task)
                    .await?
                {
                    None => return Ok(false),
                    request => progress.lacks_code(request),
                }
            }
        }
        Ok(true)
    }

    /// One step: pass the gate, open the login, send what the step needs, fill. `None` if it is to
    /// be done again on a fresh page.
    async fn fill_step(
        self: &Arc<Self>,
        attempt: &Attempt<'_>,
        wanted: &Use<'_>,
        source: &Source,
        prompt: &Prompt,
        site: &SiteKnowledge,
        guarded: Option<&mut GuardedSignIn<'_>>,
    ) -> Result<Option<Report>> {
        let readiness = guarded.as_ref().and_then(|it| it.get_ready(prompt, site));
        let permit = self.gate.decide(wanted).await?;
        let (values, disclosure) = self.values_for(permit, wanted, source, prompt).await?;
        let has_secret = values.password.is_some() || values.code.is_some();
        if guarded.is_some() && prompt.step == Step::Username {
            self.update_pins(&wanted.what, Pins::with_account_step)
                .await?;
        }
        let Some(guarded) = guarded.filter(|_| has_secret) else {
            let values = values.disclosed(&disclosure)?;
            let report = attempt.fill(source, prompt, values, attempt.submit).await;
            return self
                .account_for(wanted, prompt.step, report)
                .await
                .map(Some);
        };
        self.browsers.keep_sign_in(wanted, &prompt.url).await?;
        let Some(readiness) = readiness else {
            let values = values.disclosed(&disclosure)?;
            guarded.release(prompt, &values).await?;
            let report = attempt.fill(source, prompt, values, attempt.submit).await;
            guarded.note_direct_fill(&report);
            return self
                .account_for(wanted, prompt.step, report)
                .await
                .map(Some);
        };

        // The secrets stop here, and the extension gets stand-ins.
        self.require_pins_allowed(&site.pins)?;
        let (code, submit) = (
            values.code.clone(),
            attempt.submit || guarded.is_trial(prompt, site),
        );
        let end = match guarded.seal(prompt, site, readiness, values).await? {
            Some((step, values)) => {
                guarded
                    .follow(step, attempt.fill(source, prompt, values, submit))
                    .await
            }
            None => {
                let stopped = Some(Stopped::Unsealable(prompt.url.origin()));
                Ok(StepEnd::Blocked(
                    None,
                    SealStatus {
                        stopped,
                        ..SealStatus::default()
                    },
                ))
            }
        };
        let settled = async { self.settle_step(wanted, prompt.step, end?).await };
        let Some(report) = settled.await.transpose() else {
            let tried: Vec<_> = guarded.trial_pins().collect();
            self.update_pins(&wanted.what, |pins| pins.with(tried.clone()))
                .await?;
            if let Some(code) = code {
                let is_made = source
                    .saved()
                    .is_some_and(|login| makes_code(login, prompt));
                self.codes
                    .take_back(&wanted.key.id, &wanted.what, code, is_made)
                    .await?;
            }
            return Ok(None);
        };
        self.account_for(wanted, prompt.step, report)
            .await
            .map(Some)
    }

    /// Logs the fill and counts rejections. The form has gone by now, so a failure here is not the caller's.
    async fn account_for(
        &self,
        wanted: &Use<'_>,
        step: Step,
        report: Result<Report>,
    ) -> Result<Report> {
        let result = report
            .as_ref()
            .map_or_else(|error| word(error.code), |report| word(report.outcome));
        let summary = format!("{step:?} step: {result}");
        let entry = Entry::new(EntryKind::Fill, &wanted.key.name, summary);
        let entry = entry
            .at_site(&wanted.what.site)
            .for_login(&wanted.what.login_name);
        // The decision is on disk already, so the reply need not wait for this. A shutdown does.
        let (audit, changes) = (self.storage.audit.clone(), self.storage.changes.clone());
        self.host
            .calls
            .spawn(async move { audit.record(entry).await.map(|()| changes.announce()) });
        if let (Some(login_id), Ok(report)) = (&wanted.what.login_id, &report)
            && let Err(error) = self.count_verdict(login_id, step, report.verdict).await
        {
            tracing::error!("A fill's outcome was not counted: {error}");
        }
        report
    }
}

impl Attempt<'_> {
    fn use_of(&self, source: &Source, prompt: &Prompt, is_retry: bool) -> Use<'_> {
        let what = LoginUse {
            login_id: source.saved().map(|login| login.id.clone()),
            login_name: source
                .saved()
                .map_or("(supplied by the caller)", |login| &login.name)
                .to_owned(),
            site: prompt.url.site(),
            embedder: prompt.embedder.as_ref().map(|url| url.site()),
            purpose: Purpose::Fill,
        };
        let context = UseContext {
            run: self.browser.run.clone(),
            tab_id: Some(self.tab_id),
            step: Some(prompt.step),
            is_retry,
            ..UseContext::default()
        };
        Use {
            key: self.key,
            what,
            context,
            task: &self.task,
        }
    }

    /// Has the extension write these values into the form.
    fn fill(
        &self,
        source: &Source,
        prompt: &Prompt,
        values: LoginValues,
        submit: bool,
    ) -> BoxFuture<'static, Result<Report>> {
        let vault_token = make_token("");
        let stored = StoreVaultCredential {
            vault_token: vault_token.clone(),
            login: values,
            uris: source.uris().iter().cloned().map(UriText::from).collect(),
            document_id: Some(prompt.document_id.clone()),
        };
        let fill = FillLogin {
            tab: TabChoice::with_id(self.tab_id),
            vault_token: Some(vault_token),
            submit: Some(submit),
            ..FillLogin::default()
        };
        let link = self.browser.link.clone();
        Box::pin(async move {
            let stored = link.call::<Value>(Name::StoreVaultCredential, json!(stored));
            tokio::try_join!(stored, link.call(Name::FillLogin, json!(fill)))
                .map(|(_, report)| report)
        })
    }
}

/// Looks until the tab shows a form or it is clear that it will not.
async fn wait_for_form(browser: &Browser, tab: &TabChoice) -> Result<Detection> {
    let deadline = Instant::now() + FORM_WITHIN;
    let mut detection = browser.detect(tab).await?.detection;
    let same_tab = TabChoice::with_id(detection.tab_id);
    while detection.prompts.is_empty() && !detection.unreadable_form && Instant::now() < deadline {
        tokio::time::sleep(LOOK_EVERY).await;
        detection = browser.detect(&same_tab).await?.detection;
    }
    Ok(detection)
}

/// A login with a seed is likely to be asked for a code, though the form may be slow to appear.
async fn late_code_forms(attempt: &Attempt<'_>) -> Vec<Prompt> {
    let tab = TabChoice::with_id(attempt.tab_id);
    let prompts = wait_for_form(attempt.browser, &tab)
        .await
        .into_iter()
        .flat_map(|it| it.prompts);
    prompts.filter(|prompt| prompt.step == Step::Code).collect()
}
