//! Where a site's one-time code comes from: the login's seed, or the owner, who types it.

use std::time::Duration;

use extension_core::Millis;
use extension_core::error::{Code, Result};
use extension_core::field::Role;
use extension_core::page::Prompt;
use extension_core::secret::Secret;
use extension_core::uri;
use serde_json::json;
use store::now;
use store::{ExpiringMap, Workspace};
use vault::Login;
use vault::access::AgentKey;
use vault::gate::{LoginUse, Purpose, Request, RequestKind, State, Task};
use vault::totp::Seed;

use super::Fills;

/// A code with less time left than this might expire on its way.
const MARGIN: Millis = 3_000;
/// The usual period. A longer wait would outlast the agent's call.
const LONGEST_WAIT: Millis = 30_000;
const TYPED_FOR: Millis = 5 * 60_000;
const LENGTHS: std::ops::RangeInclusive<usize> = 3..=32;
/// The longest period that a seed may have.
const MADE_FOR: Millis = 60 * 60_000;
const MAX_TYPED_PER_KEY: usize = 100;

pub struct Codes {
    /// By key, and by the one sign-in that each may go to.
    typed: ExpiringMap<Secret>,
    /// When the code that was last made for a login expires, by the login's id.
    made: ExpiringMap<Millis>,
}

impl Fills {
    /// The request that asks the owner for the code, unless there is a code to give.
    pub(crate) async fn ask_for_code(
        &self,
        key: &AgentKey,
        login: &Login,
        prompt: &Prompt,
        task: &Task<'_>,
    ) -> Result<Option<Request>> {
        let embedder = prompt.embedder.as_ref().map(|url| url.site());
        let what = LoginUse {
            embedder,
            ..LoginUse::of(login, prompt.url.site(), Purpose::Fill)
        };
        if makes_code(login, prompt)
            || self
                .codes
                .typed
                .peek(&key.id, &recipient(&what))
                .await?
                .is_some()
        {
            return Ok(None);
        }
        uri::require_match(&login.uris, &prompt.url)?;
        for site in std::iter::once(&what.site).chain(&what.embedder) {
            self.gate.require_not_forbidden(site)?;
        }
        let request = self
            .gate
            .ask(key, RequestKind::TypeCode { what }, task)
            .await?;
        if request.state == State::Denied {
            Err(request.refusal())
        } else {
            Ok(Some(request))
        }
    }
}

impl Codes {
    pub fn new(workspace: &Workspace) -> Self {
        Self {
            typed: ExpiringMap::new(workspace, "typed codes", TYPED_FOR, MAX_TYPED_PER_KEY),
            made: ExpiringMap::new(workspace, "made codes", MADE_FOR, 1),
        }
    }

    /// Sites refuse a code that they have seen, so a second sign-in waits for the next one.
    pub(crate) async fn wait_for_unused(&self, login: &Login) -> Result<()> {
        let expires = self.made.peek(&login.id, &Secret::default()).await?;
        let left = expires.map_or(0, |expires| expires - now());
        if left > LONGEST_WAIT {
            return Err(Code::RateLimited.because(format!(
                "This login's current code has been used. Call again in {} s, for the next one.",
                left / 1000 + 1
            )));
        }
        sleep(left).await;
        Ok(())
    }

    pub async fn keep_typed(&self, key_id: &str, what: &LoginUse, code: Secret) -> Result<()> {
        self.typed.replace(key_id, &recipient(what), code).await
    }

    /// Each code is given once.
    pub(crate) async fn give(
        &self,
        key_id: &str,
        what: &LoginUse,
        seed: Option<Seed>,
    ) -> Result<Option<Secret>> {
        let (Some(seed), Some(login_id)) = (seed, &what.login_id) else {
            return self.typed.take(key_id, &recipient(what)).await;
        };
        let mut at = now();
        let next = seed.next_code_at(at)?;
        if next - at < MARGIN {
            sleep(next - at).await;
            at = next;
        }
        self.made
            .replace(login_id, &Secret::default(), seed.next_code_at(at)?)
            .await?;
        seed.code(at).map(Some)
    }

    /// Takes back a code that never left the browser, so that the step can be done again.
    pub(crate) async fn take_back(
        &self,
        key_id: &str,
        what: &LoginUse,
        code: Secret,
        is_made: bool,
    ) -> Result<()> {
        match &what.login_id {
            Some(login_id) if is_made => {
                self.made.take(login_id, &Secret::default()).await.map(drop)
            }
            Some(_) => self.keep_typed(key_id, what, code).await,
            None => Ok(()),
        }
    }

    pub(crate) fn sweep(&self) {
        self.typed.sweep();
        self.made.sweep();
    }
}

/// Whether the form takes a code that the login's seed makes.
pub(super) fn makes_code(login: &Login, prompt: &Prompt) -> bool {
    login.has_totp && prompt.takes.contains(&Role::Totp) && !prompt.wants_sent_code
}

fn recipient(what: &LoginUse) -> Secret {
    json!([what.login_id, what.site]).to_string().into()
}

/// Messages show a code in groups, which are not part of it.
pub fn tidied_code(typed: &Secret) -> Result<Secret> {
    let is_number = !typed.expose().contains(char::is_alphabetic);
    let is_gap = |character: char| character.is_whitespace() || is_number && character == '-';
    let code = Secret::from(typed.expose().replace(is_gap, ""));
    if LENGTHS.contains(&code.expose().chars().count()) {
        return Ok(code);
    }
    Err(Code::InvalidArguments.because(format!(
        "This request needs the site's code, of {} to {} characters. Give it with the approval.",
        LENGTHS.start(),
        LENGTHS.end()
    )))
}

async fn sleep(time: Millis) {
    if time > 0 {
        tokio::time::sleep(Duration::from_millis(time.unsigned_abs())).await;
    }
}
