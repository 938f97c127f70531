//! After a direct fill, what the page's own scripts have kept of the password.

use std::sync::Arc;

use extension_core::error::Result;
use extension_core::secret::Secret;
use parking_lot::Mutex;
use seal::SecretMatcher;
use serde::Deserialize;
use serde_json::{Value, json};

use super::document::declaration;
use crate::chromium::pipe::OwnSession;
use crate::filter::withheld::FROM_VAULT;

/// A snapshot comes in chunks, and an echo may lie across two.
const OVERLAP_BYTES: usize = 16 << 10;

#[derive(Deserialize)]
struct Chunk {
    chunk: String,
}

/// Replaces the password wherever a script could. Says whether the target's memory has it still.
pub async fn erase(
    session: &OwnSession,
    script: &str,
    password: &Secret,
    matcher: &Arc<SecretMatcher>,
) -> Result<bool> {
    for world in page_worlds(session).await? {
        // A frame may go at any moment. What is missed here, the snapshot finds.
        let _ = erase_in(session, &world, script, password).await;
    }
    session
        .call("Runtime.discardConsoleEntries", json!({}))
        .await?;
    session
        .call(
            "Runtime.releaseObjectGroup",
            json!({ "objectGroup": "erase" }),
        )
        .await?;

    let is_found = Arc::new(Mutex::new(false));
    let (found, matcher, mut text) = (Arc::clone(&is_found), Arc::clone(matcher), Vec::new());
    let quoted = Value::from(password.expose()).to_string();
    session.listen(move |event| {
        let Some(Chunk { chunk }) = event.params() else {
            return;
        };
        text.drain(..text.len().saturating_sub(OVERLAP_BYTES));
        text.extend(chunk.as_bytes());
        *found.lock() |=
            matcher.is_in(&text) || memchr::memmem::find(&text, quoted.as_bytes()).is_some();
    });
    session
        .call("HeapProfiler.takeHeapSnapshot", json!({}))
        .await?;
    Ok(*is_found.lock())
}

/// The worlds in which the site's own scripts run.
async fn page_worlds(session: &OwnSession) -> Result<Vec<Value>> {
    let worlds = Arc::new(Mutex::new(Vec::new()));
    let found = Arc::clone(&worlds);
    session.listen(move |event| {
        let is_created = event.method == Some("Runtime.executionContextCreated");
        let context = event
            .params::<Value>()
            .filter(|_| is_created)
            .map(|mut it| it["context"].take());
        found.lock().extend(
            context
                .filter(|it| it["auxData"]["isDefault"] != false)
                .map(|mut it| it["id"].take()),
        );
    });
    session.call("Runtime.enable", json!({})).await?;
    Ok(std::mem::take(&mut worlds.lock()))
}

async fn erase_in(
    session: &OwnSession,
    world: &Value,
    script: &str,
    password: &Secret,
) -> Result<()> {
    let root =
        json!({ "expression": "Object.prototype", "contextId": world, "objectGroup": "erase" });
    let root = session.call("Runtime.evaluate", root).await?;
    let query = json!({ "prototypeObjectId": root["result"]["objectId"], "objectGroup": "erase" });
    let objects = session.call("Runtime.queryObjects", query).await?;
    let call = json!({
        "functionDeclaration": declaration(script, "erase"),
        "executionContextId": world,
        "arguments": [{ "objectId": objects["objects"]["objectId"] }, { "value": password.expose() }, { "value": FROM_VAULT }],
    });
    session.call("Runtime.callFunctionOn", call).await.map(drop)
}
