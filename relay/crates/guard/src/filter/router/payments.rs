//! What the switchboard does for the sake of payments: it keeps drivers out of the frames that get
//! a real card, and notes which responses they have changed.

use serde_json::{Value, json};

use super::SessionRouter;
use crate::chromium::paused::Paused;
use crate::chromium::pipe::Message;
use crate::filter::commands::{Params, Refusal};

impl SessionRouter {
    pub(super) fn check_for_payments(
        &mut self,
        session_id: &str,
        method: &str,
        mut params: Params,
    ) -> Result<Params, Refusal> {
        self.rewritten.on_command(method, &params)?;
        let session = self.sessions.get(session_id);
        if let Some(target) = session.and_then(|it| self.targets.get(&it.target_id)) {
            self.card_frames.check(target, method, &mut params)?;
        }
        Ok(params)
    }

    /// Answers, in the driver's stead, an event that it must not have. Says whether this is one.
    pub(super) fn settle_for_payments(&mut self, method: &str, event: &Message) -> bool {
        if method == "Page.screencastFrame" && self.is_suspended() {
            // It could be a picture of the real card.
            let frame: Value = event.params().unwrap_or_default();
            let seen = json!({ "sessionId": frame["sessionId"] });
            self.pipe
                .tell(event.session_id, "Page.screencastFrameAck", seen);
            return true;
        }
        let is_paused = method == "Fetch.requestPaused";
        let Some(paused) = is_paused.then(|| event.params::<Paused>()).flatten() else {
            return false;
        };
        let session = event.session_id.and_then(|id| self.sessions.get(id));
        let target = session.and_then(|it| self.targets.get(&it.target_id));
        let is_kept = self.card_frames.is_their_host(&paused.request.url)
            || target.is_some_and(|it| self.card_frames.is_closed(it));
        if is_kept {
            paused.pass(&self.pipe, event.session_id);
        } else {
            self.rewritten.offer(&paused);
        }
        is_kept
    }
}
