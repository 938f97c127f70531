//! A second look at the shop's responses, before a request with a card is stopped.

use std::sync::Arc;

use seal::ServedCheckout;
use serde_json::value::RawValue;

use super::Interceptor;
use crate::chromium::paused::Paused;
use crate::chromium::pipe::Message;
use crate::responses::Responses;

impl Interceptor {
    /// Holds a request that a card's seal would stop until the shop's latest responses have been
    /// read, and then decides on it as usual. Says whether this is such a request.
    pub fn defer_for_card(self: &Arc<Self>, event: &Message, responses: &Arc<Responses>) -> bool {
        let Some(known) = self.outdated_checkout(event) else {
            return false;
        };
        let params = event.params.map(RawValue::to_owned);
        let (network, responses) = (Arc::clone(self), Arc::clone(responses));
        tokio::spawn(async move {
            let latest = responses.served(known.shop().clone()).await;
            if latest.has_page() {
                let mut state = network.state.lock();
                let seals = state.cards.iter_mut();
                seals.for_each(|seal| seal.update_checkout(&known, &latest));
            }
            network.on_paused(&Message {
                params: params.as_deref(),
                ..Message::default()
            });
        });
        true
    }

    fn outdated_checkout(&self, event: &Message) -> Option<Arc<ServedCheckout>> {
        let state = self.state.lock();
        if state.cards.iter().all(|seal| seal.hold.is_over()) {
            return None;
        }
        // A tab answers no questions while its navigation is held.
        let paused = event
            .params::<Paused>()
            .filter(|it| !it.is_response() && !it.is_document())?;
        let request = paused.to_http();
        let seal = state.cards.iter().rfind(|seal| seal.claims(&request))?;
        seal.lacks_responses_for(&request)
    }
}
