//! Which card a call means: a saved one, or one that the caller supplied.

use std::collections::HashMap;
use std::sync::Arc;

use extension_core::Millis;
use extension_core::checkout::CardValues;
use extension_core::error::{Code, Result};
use extension_core::secret::Secret;
use extension_core::tools::{ListedCard, Pay, StoreCardReply, word};
use parking_lot::Mutex;
use store::crypto::{fingerprint, make_token};
use store::now;
use store::{ExpiringMap, Workspace};
use vault::access::AgentKey;
use vault::gate::Requests;
use vault::{Card, CardText};

use crate::fill::Fills;

/// How long a supplied card waits for the call that asks the owner.
const UNASKED_LIFETIME: Millis = 2 * 60_000;
const MAX_PER_KEY: usize = 100;
const SUPPLIED: &str = "supplied_";

/// The cards' secrets are encrypted here too.
pub struct SuppliedCards {
    /// By key and token, with when each was stored. The relay that is asked to pay takes it from here.
    unclaimed: ExpiringMap<(Arc<Card>, Millis)>,
    /// By the key's id and the card's.
    held: Mutex<HashMap<(String, String), Held>>,
}

struct Held {
    card: Arc<Card>,
    stored: Millis,
    request_id: Option<String>,
}

impl SuppliedCards {
    pub fn new(workspace: &Workspace) -> Self {
        let unclaimed =
            ExpiringMap::new(workspace, "supplied cards", UNASKED_LIFETIME, MAX_PER_KEY);
        Self {
            unclaimed,
            held: Mutex::default(),
        }
    }

    /// From now on the card lives as long as the request. With none, it is dropped.
    pub fn follow(&self, key: &AgentKey, card_id: &str, request_id: Option<&str>) {
        let (mut all, place) = (self.held.lock(), (key.id.clone(), card_id.to_owned()));
        match (all.get_mut(&place), request_id) {
            (Some(held), Some(id)) => held.request_id = Some(id.to_owned()),
            _ => drop(all.remove(&place)),
        }
    }

    pub fn sweep(&self, requests: &Requests, now: Millis) {
        self.unclaimed.sweep();
        self.held.lock().retain(|_, held| match &held.request_id {
            Some(id) => requests
                .with_id(id, now)
                .is_ok_and(|request| request.is_open(now)),
            None => (0..UNASKED_LIFETIME).contains(&(now - held.stored)),
        });
    }
}

impl Fills {
    pub(crate) async fn supply_card(
        &self,
        key: &AgentKey,
        values: CardValues,
    ) -> Result<StoreCardReply> {
        let text = CardText {
            label: None,
            name: Some(values.name),
            number: values.number,
            exp_month: values.exp_month.expose().to_owned(),
            exp_year: values.exp_year.expose().to_owned(),
            cvc: Some(values.cvc),
        };
        let token = make_token("ct_");
        let card = self.vault.make_card_as(supplied_id(&token), text)?;
        card.require_current(now())?;
        let reply = StoreCardReply {
            card_token: token.clone(),
            brand: word(card.brand),
            last_four: card.last_four.clone(),
            expires_in_seconds: UNASKED_LIFETIME as u64 / 1000,
        };
        self.supplied_cards
            .unclaimed
            .put(&key.id, &token, (Arc::new(card), now()))
            .await?;
        Ok(reply)
    }

    /// Enough to pick a saved card by.
    pub(crate) fn card_choices(&self) -> Vec<ListedCard> {
        let cards = self.vault.cards.all();
        let current = cards
            .iter()
            .filter(|card| card.require_current(now()).is_ok());
        let listed = current.map(|card| ListedCard {
            card_id: card.id.clone(),
            label: card.label.clone(),
            brand: word(card.brand),
            last_four: card.last_four.clone(),
        });
        listed.collect()
    }

    /// With neither named, the owner's only card.
    pub(crate) async fn card_id(&self, key: &AgentKey, arguments: &Pay) -> Result<String> {
        let refuse = |message: &str| {
            Err(Code::InvalidArguments
                .because(message)
                .with("cards", self.card_choices()))
        };
        match (&arguments.card_id, &arguments.card_token) {
            (Some(_), Some(_)) => refuse("Pass cardId or cardToken, not both."),
            (Some(id), None) => Ok(id.clone()),
            (None, Some(token)) => {
                let cards = &self.supplied_cards;
                if let Some((card, stored)) = cards.unclaimed.take(&key.id, token).await? {
                    let place = (key.id.clone(), card.id.clone());
                    cards.held.lock().insert(
                        place,
                        Held {
                            card,
                            stored,
                            request_id: None,
                        },
                    );
                }
                Ok(supplied_id(token))
            }
            (None, None) => match &self.card_choices()[..] {
                [only] => Ok(only.card_id.clone()),
                [] => refuse(
                    "No current card is saved. Ask the owner to add one with `blindfill card add`.",
                ),
                _ => refuse("Several cards are saved. Call again with the cardId of one of them."),
            },
        }
    }

    pub(crate) fn card(&self, key: &AgentKey, id: &str) -> Result<Arc<Card>> {
        let card = if id.starts_with(SUPPLIED) {
            self.supplied_cards.sweep(&self.gate.requests, now());
            let all = self.supplied_cards.held.lock();
            let held = all
                .get(&(key.id.clone(), id.to_owned()))
                .map(|held| held.card.clone());
            held.ok_or_else(|| {
                Code::InvalidToken.because(
                    "The cardToken is unknown or used, or its confirmation has ended. Store the card again.",
                )
            })?
        } else {
            self.vault.cards.get(id).ok_or_else(|| {
                Code::NotFound
                    .because("There is no card with that id. Pick one of these.")
                    .with("cards", self.card_choices())
            })?
        };
        card.require_current(now())?;
        Ok(card)
    }
}

fn supplied_id(token: &Secret) -> String {
    format!("{SUPPLIED}{}", fingerprint(token))
}
