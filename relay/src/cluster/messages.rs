//! Questions and answers between relays, carried by PostgreSQL's notifications.
//!
//! Each is encrypted, for one recipient, under a key that only an unlocked relay has. That is how
//! relays authenticate each other: whoever else can use the database reads none and forges none.
//! A question is never sent twice, and is heeded once.

use std::collections::HashMap;
use std::time::Duration;

use extension_core::Millis;
use extension_core::error::{Code, Error, Result};
use extension_core::key::Key;
use extension_core::secret::random;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use store::crypto::{decode, encode, encrypt_json, open_json};
use store::failed;
use store::now;
use tokio::sync::oneshot;

use super::{Cluster, Member};

/// A notification holds under 8,000 bytes.
const PART_BYTES: usize = 7_900;
const MAX_PARTS: usize = 1024;
/// How old a question may be, which includes the difference between two relays' clocks.
const FRESH_FOR: Millis = 10_000;
/// Longer than any call.
const ANSWER_WITHIN: Duration = Duration::from_secs(170);

#[derive(Default)]
pub(super) struct Mailbox {
    waiting: Mutex<HashMap<u64, oneshot::Sender<Result<Value>>>>,
    /// When each question that may still be fresh was sent.
    heeded: Mutex<HashMap<u64, Millis>>,
}

/// Another relay's question.
#[derive(Serialize, Deserialize)]
pub struct PeerMessage {
    id: u64,
    from: Member,
    sent: Millis,
    pub body: Value,
}

#[derive(Serialize, Deserialize)]
enum Message {
    Question(PeerMessage),
    Answer { id: u64, result: Result<Value> },
}

/// The parts of one message arrive together and in order, because one transaction sends them.
#[derive(Default)]
pub(super) struct Assembly(Vec<String>);

/// Takes a question off the waiting list, however the wait ends.
struct Waiting<'a>(&'a Mailbox, u64);

impl Cluster {
    pub async fn ask(&self, to: Member, body: Value) -> Result<Value> {
        let id = u64::from_be_bytes(random());
        let (answer, answered) = oneshot::channel();
        self.mailbox.waiting.lock().insert(id, answer);
        let _waiting = Waiting(&self.mailbox, id);

        // A message is lost if either end reconnects while it is on its way.
        let mut present = self.present.subscribe();
        let lines =
            |present: &HashMap<Member, i32>| [self.me, to].map(|it| present.get(&it).copied());
        let before = lines(&present.borrow());
        if before.contains(&None) {
            return Err(lost());
        }
        let question = Message::Question(PeerMessage {
            id,
            from: self.me,
            sent: now(),
            body,
        });
        // A failure may come after the commit, so it says no more than silence does.
        self.send(to, &question).await.map_err(|_| lost())?;
        tokio::select! {
            biased;
            answer = answered => answer.unwrap_or_else(|_| Err(lost())),
            _ = present.wait_for(|present| lines(present) != before) => Err(lost()),
            () = tokio::time::sleep(ANSWER_WITHIN) => Err(lost()),
        }
    }

    pub async fn answer(&self, message: &PeerMessage, result: Result<Value>) {
        if let Err(error) = self
            .send(
                message.from,
                &Message::Answer {
                    id: message.id,
                    result,
                },
            )
            .await
        {
            tracing::warn!("Another relay's call was not answered: {error}");
        }
    }

    /// Forgets the questions that would be refused as stale anyway.
    pub fn sweep(&self) {
        self.mailbox
            .heeded
            .lock()
            .retain(|_, sent| now() - *sent <= FRESH_FOR);
    }

    /// Hands an answer to whoever waits for it. Gives a question that is to be heeded.
    pub(super) fn receive(&self, encrypted: &[u8]) -> Option<PeerMessage> {
        match open_json(&self.key(), &self.me.to_be_bytes(), encrypted) {
            Some(Message::Answer { id, result }) => {
                // The caller may have hung up.
                let _ = self.mailbox.waiting.lock().remove(&id)?.send(result);
            }
            Some(Message::Question(message)) if (now() - message.sent).abs() > FRESH_FOR => {
                tracing::warn!("Ignored a stale message. Check that the relays' clocks agree.");
            }
            Some(Message::Question(message)) => {
                if self
                    .mailbox
                    .heeded
                    .lock()
                    .insert(message.id, message.sent)
                    .is_none()
                {
                    return Some(message);
                }
                tracing::warn!("Ignored a message that was sent before.");
            }
            None => tracing::warn!("Ignored a message that no relay of this vault sealed."),
        }
        None
    }

    async fn send(&self, to: Member, message: &Message) -> Result<()> {
        let parts = parts(&encrypt_json(&self.key(), &to.to_be_bytes(), message));
        let notify = sqlx::query("SELECT pg_notify($1, part) FROM unnest($2::text[]) AS part");
        notify
            .bind(channel(to))
            .bind(parts)
            .execute(&self.pool)
            .await
            .map(drop)
            .map_err(failed)
    }

    /// A new one each time that the vault's keys change.
    fn key(&self) -> Key {
        self.main.derive_disk_key("relay mail")
    }
}

impl Assembly {
    /// Gives the message that this part completes. One that is not ours gives bytes that do not open.
    pub fn add(&mut self, part: &str) -> Option<Vec<u8>> {
        let Some((place, text)) = part.split_at_checked(2) else {
            return Some(Vec::new());
        };
        if place.starts_with('[') || self.0.len() >= MAX_PARTS {
            self.0.clear();
        }
        self.0.push(text.to_owned());
        let is_last = !place.ends_with('-');
        is_last.then(|| decode(&std::mem::take(&mut self.0).concat()).unwrap_or_default())
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.waiting.lock().remove(&self.1);
    }
}

pub(super) fn channel(member: Member) -> String {
    format!("blindfill_{member}")
}

/// Two characters lead each part: `[` if it is the first, and `]` if it is the last.
fn parts(encrypted: &[u8]) -> Vec<String> {
    // Whole groups of three bytes, so that the parts' base64 can be joined.
    let chunks = encrypted.chunks(PART_BYTES / 4 * 3);
    let last = chunks.len().saturating_sub(1);
    let part = |(at, chunk)| {
        let (first, last) = (
            if at == 0 { '[' } else { '-' },
            if at == last { ']' } else { '-' },
        );
        format!("{first}{last}{}", encode(chunk))
    };
    chunks.enumerate().map(part).collect()
}

fn lost() -> Error {
    Code::NoBrowser.because(
        "The relay that holds this browser was lost during the call. Look at the page before \
         calling again: the form may have been sent.",
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_message_of_any_size_is_put_together_again_whatever_came_before(
            message in prop::collection::vec(any::<u8>(), 1..20_000),
            noise in "[-\\[\\]a]{0,6}",
        ) {
            let mut assembly = Assembly::default();
            assembly.add(&noise);
            let parts = parts(&message);
            prop_assert!(parts.iter().all(|part| part.len() < 8000));
            let whole: Vec<_> = parts.iter().filter_map(|part| assembly.add(part)).collect();
            prop_assert_eq!(whole, [message]);
        }
    }
}
