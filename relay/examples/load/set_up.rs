//! The owner's part: a rule for each site and a key for each browser, on one stretched passphrase.

use std::sync::Arc;

use blindfill::api::owner::{Challenge, Direction, Envelope};
use extension_core::key::Key;
use extension_core::uri::PageUrl;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::Plan;
use crate::Result;
use crate::browser::{Browser, Connection};
use crate::http::Http;

const AT_ONCE: usize = 32;

/// A key and the browser that it holds.
pub struct User {
    pub key: String,
    pub browser: Arc<Browser>,
}

struct Owner<'a> {
    relay: &'a Http,
    key: Key,
}

pub async fn enrol(plan: &Plan, relays: &[Http]) -> Result<Vec<User>> {
    let challenge: Challenge = relays[0].send("GET /v1/owner", "", "").await?;
    let key = challenge.stretching.derive_keys(&plan.passphrase)?.owner();
    let owner = &Owner {
        relay: &relays[0],
        key,
    };

    let rules = stream::iter(&plan.logins).map(|login| {
        owner.ask(
            json!({ "type": "setRule", "site": login.url, "rule": "allow", "unsubmitted": false }),
        )
    });
    rules.buffered(AT_ONCE).try_collect::<Vec<_>>().await?;

    let users = stream::iter(0..plan.browsers).map(|at| async move {
        let (name, scopes) = (format!("user-{at}"), ["agent", "extension:bridge"]);
        let created = owner
            .ask(json!({ "type": "createKey", "name": name, "scopes": scopes }))
            .await?;
        let key = created["key"]
            .as_str()
            .ok_or("the relay gave no key")?
            .to_owned();
        let relay = &relays[at % relays.len()];
        // The first key is the one that floods. Sign-ins with one login take turns, so it shares none.
        let login = &plan.logins[if at == 0 {
            0
        } else {
            1 + at % (plan.logins.len() - 1)
        }];
        let browser = Browser {
            relay: relay.address,
            credentials: relay
                .send("POST /v1/bridge/credentials", &key, "{}")
                .await?,
            url: PageUrl::parse(&login.url).ok_or("a login has no address")?,
            password: login.password.clone(),
            is_silent: false.into(),
            filled: 0.into(),
        };
        Ok(User {
            key,
            browser: Arc::new(browser),
        })
    });
    users.buffered(AT_ONCE).try_collect().await
}

pub async fn connect(users: &[User]) -> Result<JoinSet<Result<()>>> {
    let opening = stream::iter(users).map(|user| Connection::open(Arc::clone(&user.browser)));
    let mut opening = opening.buffer_unordered(AT_ONCE);
    let mut connections = JoinSet::new();
    while let Some(connection) = opening.try_next().await? {
        connections.spawn(connection.serve());
    }
    Ok(connections)
}

impl Owner<'_> {
    async fn ask(&self, request: Value) -> Result<Value> {
        let Challenge { challenge, .. } = self.relay.send("GET /v1/owner", "", "").await?;
        let encrypted = json!(Envelope::encrypt(
            &self.key,
            Direction::Request,
            challenge,
            &request
        ));
        let reply: Envelope = self
            .relay
            .send("POST /v1/owner", "", &encrypted.to_string())
            .await?;
        let reply: Option<extension_core::error::Result<Value>> =
            reply.open(&self.key, Direction::Reply);
        Ok(reply.ok_or("the relay's reply does not open")??)
    }
}
