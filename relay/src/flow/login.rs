//! A sign-in: the whole path of a password from the vault to the form.

use std::sync::Arc;
use std::time::{Duration, Instant};

use extension_core::error::{Code, Error, Result};
use extension_core::field::Role;
use extension_core::outcome::Report;
use extension_core::page::{self, Detection, Prompt, Step};
use extension_core::tools::{FillLogin, LoginValues, Name, StoreVaultCredential, TabChoice};
use extension_core::uri::{self, Uri, UriText};
use serde_json::{Value, json};

use super::Relay;
use super::browsers::Browser;
use super::codes::makes_code;
use super::listing::choices;
use super::progress::Progress;
use super::sealing::Shield;
use super::tokens::{Supplied, Ticket};
use crate::access::AgentKey;
use crate::audit::{Entry, EntryKind};
use crate::crypto::make_token;
use crate::gate::{LoginUse, Occasion, Permit, Purpose, Task, Use};
use crate::vault::Login;
use crate::word;

/// How long a form may take to appear.
const FORM_WITHIN: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// Where the values come from.
enum Source {
    Saved(Arc<Login>),
    Supplied(Supplied),
}

/// What stays the same through the steps of one call.
struct Attempt<'a> {
    key: &'a AgentKey,
    browser: &'a Browser,
    tab_id: u32,
    task: Task<'a>,
    submit: bool,
}

impl Relay {
    pub(super) async fn fill_login(
        self: &Arc<Self>,
        key: &AgentKey,
        arguments: FillLogin,
    ) -> Result<Value> {
        let ticket = match &arguments.vault_token {
            Some(token) => Some(self.redeem(key, token).await?),
            None => None,
        };
        let browser = self.browser_for(key, &arguments.tab).await?;
        let detection = wait_for_form(&browser, &arguments.tab).await?;
        let (tab_id, mut progress) = (detection.tab_id, Progress::default());
        if detection.prompts.is_empty() && detection.challenge {
            progress.meets_challenge();
            return Ok(progress.reply(None));
        }
        let _turn = self.take_turn(&browser, tab_id)?;
        let (source, prompt) =
            self.choose(&detection, arguments.credential_id.as_deref(), ticket)?;
        let task = self.task(arguments.task.as_ref(), arguments.task_id.as_deref());
        let attempt = Attempt {
            key,
            browser: &browser,
            tab_id,
            task,
            submit: arguments.submit.unwrap_or(true),
        };

        let _login_turn = self.wait_for_login(source.saved()).await?;
        let saved = source.saved().cloned();
        match self
            .follow_steps(&attempt, source, prompt, &mut progress)
            .await
        {
            Ok(()) => {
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
        progress: &mut Progress,
    ) -> Result<()> {
        let mut shield = Shield::new(self, attempt.browser);
        loop {
            if let Some(login) = source.saved().filter(|login| makes_code(login, &prompt)) {
                self.codes.wait_for_unused(login).await?;
            }
            prompt = shield
                .prepare(attempt.tab_id, prompt, |fresh| source.fits(fresh))
                .await?;
            // The owner may have edited the login, or revoked the key, since the last step.
            source = self.refresh(attempt.key, source).await?;
            if self
                .needs_somebody(attempt, &source, &prompt, progress)
                .await?
            {
                return Ok(());
            }
            let report = self
                .fill_step(attempt, &source, &prompt, &mut shield)
                .await?;
            progress.may_need_direct_fill = shield.may_need_direct_fill;
            let mut next = progress.advance(&prompt, report);
            if progress.may_need_code() && source.saved().is_some_and(|login| login.has_totp) {
                next = late_code_forms(attempt).await;
            }
            match next.iter().find(|next| source.fits(next)).or(next.first()) {
                Some(next) => prompt = next.clone(),
                None => return Ok(()),
            }
        }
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

    /// One step: check the origin, pass the gate, open the login, send what the step needs, fill.
    async fn fill_step(
        &self,
        attempt: &Attempt<'_>,
        source: &Source,
        prompt: &Prompt,
        shield: &mut Shield<'_>,
    ) -> Result<Report> {
        let Attempt {
            key,
            browser,
            tab_id,
            ref task,
            submit,
        } = *attempt;
        uri::require_match(source.uris(), &prompt.url)?;
        let site = prompt.url.site();
        if !submit && shield.exposes(prompt) && !self.gate.rules.of(&site).unsubmitted {
            return Err(Code::Forbidden.because(format!(
                "submit: false would leave a secret in the page. Call again without it, or ask the \
                 owner to run `blindfill rule set {site} allow --unsubmitted`."
            )));
        }
        let what = LoginUse {
            login_id: source.saved().map(|login| login.id.clone()),
            login_name: source
                .saved()
                .map_or("(supplied by the caller)", |login| &login.name)
                .to_owned(),
            site,
            embedder: prompt.embedder.as_ref().map(|url| url.site()),
            purpose: Purpose::Fill,
        };
        let occasion = Occasion {
            run: browser.run.clone(),
            tab_id: Some(tab_id),
            step: Some(prompt.step),
        };
        let wanted = Use {
            key,
            what,
            occasion,
            task,
        };
        let permit = self.gate.decide(&wanted).await?;

        let values = self.values_for(permit, &wanted, source, prompt).await?;
        // In a guarded browser the password stops here, and the extension gets a stand-in.
        let values = shield.cover(&wanted, prompt, values).await?;

        let vault_token = make_token("");
        let stored = StoreVaultCredential {
            vault_token: vault_token.clone(),
            login: values,
            uris: source.uris().iter().cloned().map(UriText::from).collect(),
            document_id: Some(prompt.document_id.clone()),
        };
        let fill = json!({ "tabId": tab_id, "vaultToken": vault_token, "submit": submit });
        let stored = browser
            .link
            .call::<Value>(Name::StoreVaultCredential, json!(stored));
        let filled = browser.link.call::<Report>(Name::FillLogin, fill);
        let filling = async { tokio::try_join!(stored, filled).map(|(_, report)| report) };
        let report = shield.review(&wanted, prompt.step, filling).await;
        self.account_for(&wanted, prompt.step, &report).await;
        report
    }

    /// Only what this step takes: a code and not its seed, and no password on the username step.
    async fn values_for(
        &self,
        permit: Permit,
        wanted: &Use<'_>,
        source: &Source,
        prompt: &Prompt,
    ) -> Result<LoginValues> {
        let takes = |role| prompt.takes.contains(&role);
        let all = match source {
            Source::Supplied(supplied) => supplied.values.clone(),
            Source::Saved(login) => {
                let secrets = self.vault.open(permit, login)?;
                let code = if takes(Role::Totp) {
                    let seed = secrets.totp.filter(|_| makes_code(login, prompt));
                    self.codes.give(&wanted.key.id, &wanted.what, seed).await?
                } else {
                    None
                };
                LoginValues {
                    username: login.account(prompt.wants_email).cloned(),
                    password: secrets.password,
                    code,
                }
            }
        };
        Ok(LoginValues {
            username: all.username.filter(|_| takes(Role::Username)),
            password: all.password.filter(|_| takes(Role::Password)),
            code: all.code.filter(|_| takes(Role::Totp)),
        })
    }

    /// The login to use, and the form to use it on.
    fn choose(
        &self,
        detection: &Detection,
        id: Option<&str>,
        ticket: Option<Ticket>,
    ) -> Result<(Source, Prompt)> {
        let named = id.map(|id| self.vault.login(id)).transpose()?;
        let mut prompts = detection.prompts.clone();
        let source = match (ticket, named) {
            (None, None) => return self.only_match(detection),
            (None, Some(login)) => Source::Saved(login),
            (Some(Ticket::Supplied(supplied)), None) => {
                prompts.retain(|prompt| {
                    supplied
                        .document_id
                        .as_ref()
                        .is_none_or(|id| *id == prompt.document_id)
                });
                Source::Supplied(supplied)
            }
            (Some(Ticket::Saved { login_id, url }), named)
                if named.as_ref().is_none_or(|login| login.id == login_id) =>
            {
                prompts.retain(|prompt| prompt.url.site() == url.site());
                Source::Saved(self.vault.login(&login_id)?)
            }
            (Some(_), _) => {
                return Err(Code::InvalidToken.because(
                    "The vaultToken is for another login than credentialId. Pass only one of them.",
                ));
            }
        };
        match prompts.into_iter().find(|prompt| source.fits(prompt)) {
            Some(prompt) => Ok((source, prompt)),
            None => Err(unmatched(detection, |url| {
                uri::require_match(source.uris(), url)
                    .err()
                    .unwrap_or_else(|| {
                        let site = url.site();
                        let message = format!(
                            "The vaultToken is not for this page on {site}. Get a new one."
                        );
                        Code::SiteMismatch.because(message).with("site", site)
                    })
            })),
        }
    }

    fn only_match(&self, detection: &Detection) -> Result<(Source, Prompt)> {
        for prompt in &detection.prompts {
            match &self.vault.matching(&prompt.url)[..] {
                [] => {}
                [login] => return Ok((Source::Saved(login.clone()), prompt.clone())),
                several => {
                    return Err(Code::AmbiguousLogin
                        .because("Several logins match. Call again with the credentialId of one of them.")
                        .with("logins", choices(several)));
                }
            }
        }
        Err(unmatched(detection, |url| {
            Code::SiteMismatch
                .because(format!(
                    "No saved login is for {}. Check that this is the right site; if it is, call \
                     vault_request so that the owner can save one.",
                    url.origin()
                ))
                .with("site", url.site())
        }))
    }

    async fn refresh(&self, key: &AgentKey, source: Source) -> Result<Source> {
        self.current_key(&key.id).await?;
        let Source::Saved(login) = source else {
            return Ok(source);
        };
        self.require_unpaused(&login)?;
        self.vault.login(&login.id).map(Source::Saved)
    }

    /// Logs the fill and counts rejections. The form has gone by now, so a failure here is not the caller's.
    async fn account_for(&self, wanted: &Use<'_>, step: Step, report: &Result<Report>) {
        let result = report
            .as_ref()
            .map_or_else(|error| word(error.code), |report| word(report.outcome));
        let summary = format!("{step:?} step: {result}");
        let entry = Entry::new(EntryKind::Fill, &wanted.key.name, summary);
        let entry = entry
            .at_site(&wanted.what.site)
            .for_login(&wanted.what.login_name);
        // The decision is on disk already, so the reply need not wait for this. A shutdown does.
        let (audit, changes) = (self.audit.clone(), self.changes.clone());
        self.host
            .calls
            .spawn(async move { audit.record(entry).await.map(|()| changes.announce()) });
        if let (Some(login_id), Ok(report)) = (&wanted.what.login_id, report)
            && let Err(error) = self.count_verdict(login_id, step, report.verdict).await
        {
            tracing::error!("A fill's outcome was not counted: {error}");
        }
    }
}

impl Source {
    fn saved(&self) -> Option<&Login> {
        match self {
            Self::Saved(login) => Some(login),
            Self::Supplied(_) => None,
        }
    }

    fn uris(&self) -> &[Uri] {
        match self {
            Self::Saved(login) => &login.uris,
            Self::Supplied(supplied) => &supplied.uris,
        }
    }

    fn fits(&self, prompt: &Prompt) -> bool {
        self.uris().iter().any(|uri| uri.matches(&prompt.url))
    }
}

/// Looks until the tab shows a form or it is clear that it will not.
async fn wait_for_form(browser: &Browser, tab: &TabChoice) -> Result<Detection> {
    let deadline = Instant::now() + FORM_WITHIN;
    let mut detection = browser.detect(tab).await?.detection;
    let same_tab = TabChoice {
        tab_id: Some(detection.tab_id),
        ..TabChoice::default()
    };
    while detection.prompts.is_empty() && !detection.unreadable_form && Instant::now() < deadline {
        tokio::time::sleep(LOOK_EVERY).await;
        detection = browser.detect(&same_tab).await?.detection;
    }
    Ok(detection)
}

/// A login with a seed is likely to be asked for a code, though the form may be slow to appear.
async fn late_code_forms(attempt: &Attempt<'_>) -> Vec<Prompt> {
    let tab = TabChoice {
        tab_id: Some(attempt.tab_id),
        ..TabChoice::default()
    };
    let prompts = wait_for_form(attempt.browser, &tab)
        .await
        .into_iter()
        .flat_map(|it| it.prompts);
    prompts.filter(|prompt| prompt.step == Step::Code).collect()
}

/// Why no form can be filled. `mismatch` words it for a form on the wrong site.
fn unmatched(detection: &Detection, mismatch: impl Fn(&uri::PageUrl) -> Error) -> Error {
    match detection.prompts.first() {
        Some(prompt) => mismatch(&prompt.url),
        None if detection.unreadable_form => page::unreadable(),
        None => page::no_form(&detection.url),
    }
}
