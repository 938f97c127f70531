//! Pauses a login that its site keeps refusing, before the account gets locked.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use extension_core::error::{Code, Result};
use extension_core::outcome::Verdict;
use extension_core::page::Step;
use store::Batch;
use tokio::sync::{Mutex, OwnedMutexGuard};
use vault::{Login, Rejections};

use super::Fills;

const TURN_WITHIN: Duration = Duration::from_secs(15);

/// One lock for each id that is in use.
#[derive(Default)]
pub struct Turns(parking_lot::Mutex<HashMap<String, Arc<Mutex<()>>>>);

impl Fills {
    pub(crate) async fn wait_for_login(
        &self,
        login: Option<&Login>,
    ) -> Result<Option<OwnedMutexGuard<()>>> {
        let Some(login) = login else { return Ok(None) };
        let turn = self.login_turns.of(&login.id).lock_owned();
        tokio::time::timeout(TURN_WITHIN, turn)
            .await
            .map(Some)
            .map_err(|_| {
                Code::Conflict.because("This login is in use in other tabs. Wait, then call again.")
            })
    }

    pub(crate) fn require_unpaused(&self, login: &Login) -> Result<()> {
        if !self.vault.is_paused(login) {
            return Ok(());
        }
        let message = format!(
            "The site refused this login twice, so it is paused before the account gets locked. \
             Ask the owner to check and save it at the editUrl, or with `blindfill login edit {}`.",
            login.id
        );
        let edit_url = format!("{}#{}", self.console.page("logins"), login.id);
        Err(Code::LoginPaused.because(message).with("editUrl", edit_url))
    }

    /// Passwords and codes are counted apart, because a good password precedes every bad code.
    pub(crate) async fn count_verdict(
        &self,
        login_id: &str,
        step: Step,
        verdict: Verdict,
    ) -> Result<()> {
        // Most sign-ins change nothing, and need not queue.
        if self.after_verdict(login_id, step, verdict).is_none() {
            return Ok(());
        }
        let _changing = self.storage.changing.lock().await?;
        match self.after_verdict(login_id, step, verdict) {
            Some(batch) => self.storage.records.commit(batch).await,
            None => Ok(()),
        }
    }

    fn after_verdict(&self, login_id: &str, step: Step, verdict: Verdict) -> Option<Batch> {
        let table = &self.vault.rejections;
        let none = Rejections {
            login_id: login_id.to_owned(),
            ..Rejections::default()
        };
        let before = table
            .get(login_id)
            .map_or(none.clone(), |found| Rejections::clone(&found));
        let mut after = before.clone();
        let count = match step {
            Step::Username => return None,
            Step::Credentials | Step::Password => &mut after.count,
            Step::Code => &mut after.codes,
        };
        match verdict {
            Verdict::Accepted => *count = 0,
            Verdict::Refused => *count += 1,
            Verdict::Unknown => {}
        }
        if after == before {
            return None;
        }
        let mut batch = Batch::default();
        if after == none {
            batch.remove(table, login_id)
        } else {
            batch.put(table, after)
        }
        Some(batch)
    }
}

impl Turns {
    pub fn sweep(&self) {
        self.0.lock().retain(|_, turn| Arc::strong_count(turn) > 1);
    }

    pub fn of(&self, id: &str) -> Arc<Mutex<()>> {
        self.0.lock().entry(id.to_owned()).or_default().clone()
    }
}
