//! What comes of a sealed fill: the pins of a good sign-in, or a request that lets the owner mend
//! one that was stopped.

use extension_core::error::{Code, Error, Result};
use seal::{Destination, SealStatus, Stopped};

use super::Relay;
use crate::access::AgentKey;
use crate::audit::{Entry, EntryKind};
use crate::gate::{LoginUse, Pins, Remedy, SiteRule, Task, Wish};
use crate::store::Batch;

impl Relay {
    /// The destinations that a seal is held to. A `never` outranks a pin.
    pub(super) fn pinned(&self, what: &LoginUse) -> Result<Vec<Destination>> {
        let destinations = self.gate.pins.of(what).destinations;
        for url in destinations.iter().filter_map(Destination::url) {
            self.gate.require_not_forbidden(&url.site())?;
        }
        Ok(destinations)
    }

    /// A supplied login pins nothing, or its caller could choose where the next one goes.
    pub(super) async fn pin_first(&self, what: &LoginUse, sent_to: Vec<Destination>) -> Result<()> {
        let is_first =
            || what.login_id.is_some() && self.gate.pins.of(what).destinations.is_empty();
        if !is_first() {
            return Ok(());
        }
        let _changing = self.changing.lock().await?;
        if !is_first() {
            return Ok(());
        }
        let places: Vec<_> = sent_to.iter().map(ToString::to_string).collect();
        let summary = format!("Pinned the password to {}", places.join(", then "));
        let entry = Entry::new(EntryKind::Change, "relay", summary);
        let mut batch = Batch::default();
        batch.put(&self.gate.pins, self.gate.pins.of(what).with(sent_to));
        self.change(entry.at_site(&what.site).for_login(&what.login_name), batch)
            .await
    }

    /// Asks the owner for what would let this sign-in through, and gives the agent's error.
    pub(super) async fn ask_for_remedy(
        &self,
        key: &AgentKey,
        what: &LoginUse,
        task: &Task<'_>,
        status: SealStatus,
    ) -> Error {
        let site = &what.site;
        let (cause, remedy) = match status.stopped {
            Some(Stopped::Insecure(origin)) => {
                let message = format!(
                    "The page sent the password to {origin}, which is not https, so it was stopped. \
                     Do not try again; tell the user."
                );
                return Code::SiteMismatch.because(message).with("site", site);
            }
            Some(Stopped::Unpinned(to)) => {
                if let Some(Err(denied)) = to
                    .url()
                    .map(|it| self.gate.require_not_forbidden(&it.site()))
                {
                    return denied;
                }
                let cause = format!(
                    "The password was stopped on its way to {to}, where it may not go yet."
                );
                (
                    cause,
                    Remedy::Pin {
                        via: status.sent_to,
                        to,
                    },
                )
            }
            None if !status.has_posted_otherwise => {
                let cause = "No request left the page with the password. If the form wants something else \
                     filled or ticked, do that and call again without waiting. If not, it needs direct fill.";
                (cause.to_owned(), Remedy::Direct)
            }
            Some(Stopped::Unsealable(_)) | None => {
                let cause = format!(
                    "The page did not send the password as one value of one request, so it cannot be \
                     sealed: it may hash it, or have no room for a stand-in. It needs direct fill (`blindfill rule \
                     set {site} ask --direct`)."
                );
                (cause, Remedy::Direct)
            }
        };
        match self
            .gate
            .ask(
                key,
                Wish::Unblock {
                    what: what.clone(),
                    remedy,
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

    /// Makes the change that the owner approved.
    pub(super) fn apply(&self, remedy: Remedy, what: &LoginUse, batch: &mut Batch) {
        match remedy {
            Remedy::Pin { via, to } => batch.put(
                &self.gate.pins,
                self.gate.pins.of(what).with(via).with([to]),
            ),
            Remedy::Direct => {
                batch.put(
                    &self.gate.rules.by_site,
                    SiteRule {
                        direct: true,
                        ..self.gate.rules.of(&what.site)
                    },
                );
                // What the site refused was a stand-in.
                what.login_id
                    .iter()
                    .for_each(|id| batch.remove(&self.vault.rejections, id));
            }
        }
    }

    /// Pins go with their login, and with a `never` for their site.
    pub(super) fn drop_unused_pins(&self, batch: &mut Batch) {
        batch.remove_where(&self.gate.pins, |pins: &Pins| {
            pins.login_id
                .as_ref()
                .is_some_and(|id| self.vault.logins.get(id).is_none())
                || self.gate.rules.forbidding(&pins.site).is_some()
        });
    }
}
