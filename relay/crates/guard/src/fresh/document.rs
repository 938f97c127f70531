//! Running the guard's page script in a document, in a world that the page's scripts cannot touch.

use std::sync::Arc;

use extension_core::error::{Code, Result};
use extension_core::secret::random;
use extension_core::uri::PageUrl;
use serde_json::{Value, json};

use crate::chromium::paused::Paused;
use crate::chromium::pipe::OwnSession;
use crate::pages::{Pages, load};

pub struct Document {
    pub origin: String,
    pages: Pages,
    session: Arc<OwnSession>,
    world: Value,
    /// The hidden tab that was opened for it.
    own_tab: Option<String>,
}

impl Document {
    pub async fn open(
        pages: &Pages,
        session: &Arc<OwnSession>,
        frame_id: &str,
        origin: String,
    ) -> Result<Self> {
        // A driver that knew the name could have been in that world before.
        let name = u128::from_be_bytes(random()).to_string();
        let world = json!({ "frameId": frame_id, "worldName": name });
        let world =
            session.call("Page.createIsolatedWorld", world).await?["executionContextId"].take();
        Ok(Self {
            origin,
            pages: pages.clone(),
            session: Arc::clone(session),
            world,
            own_tab: None,
        })
    }

    /// Those of a target that are at one of `origins`.
    pub async fn all(
        pages: &Pages,
        session: &Arc<OwnSession>,
        origins: &[String],
    ) -> Result<Vec<Self>> {
        let mut trees =
            vec![session.call("Page.getFrameTree", json!({})).await?["frameTree"].take()];
        let mut documents = Vec::new();
        while let Some(tree) = trees.pop() {
            trees.extend(
                tree["childFrames"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .cloned(),
            );
            let text = |name| tree["frame"][name].as_str().unwrap_or_default();
            let origin = PageUrl::parse(text("url")).map(|url| url.origin());
            // A sandboxed frame has the address but not the origin.
            if let Some(origin) =
                origin.filter(|it| origins.contains(it) && it == text("securityOrigin"))
            {
                documents.push(Self::open(pages, session, text("id"), origin).await?);
            }
        }
        Ok(documents)
    }

    /// An empty document at `origin`, in a tab that drivers do not see. The site is not asked for it.
    pub async fn hidden(pages: &Pages, origin: &str) -> Result<Self> {
        let target_id = pages.open_hidden().await?;
        let session = Arc::new(pages.pipe.attach(&target_id).await?);
        let pipe = Arc::downgrade(&pages.pipe);
        session.listen(move |event| {
            if let Some((paused, pipe)) = event.params::<Paused>().zip(pipe.upgrade()) {
                let headers = [json!({ "name": "content-type", "value": "text/html" })];
                let empty = json!({ "requestId": paused.request_id, "responseCode": 200, "responseHeaders": headers, "body": "" });
                pipe.tell(event.session_id, "Fetch.fulfillRequest", empty);
            }
        });
        session.call("Fetch.enable", json!({})).await?;
        load(&session, origin).await?;
        let mut document = Self::open(pages, &session, &target_id, origin.to_owned()).await?;
        document.own_tab = Some(target_id);
        Ok(document)
    }

    /// Calls a function that `extension/src/guard/main.ts` exports.
    pub async fn call(&self, function: &str, arguments: Value) -> Result<Value> {
        let arguments: Vec<_> = arguments
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| json!({ "value": it }))
            .collect();
        let call = json!({
            "functionDeclaration": declaration(self.pages.script, function),
            "executionContextId": self.world,
            "arguments": arguments,
            "awaitPromise": true,
            "returnByValue": true,
        });
        let mut reply = self.session.call("Runtime.callFunctionOn", call).await?;
        if reply.get("exceptionDetails").is_some() {
            return Err(Code::PageChanged
                .because("The page could not be read. Load it again, then call again."));
        }
        Ok(reply["result"]["value"].take())
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        self.own_tab.iter().for_each(|id| self.pages.close(id));
    }
}

pub fn declaration(script: &str, function: &str) -> String {
    format!("function () {{ {script}; return guard.{function}(...arguments); }}")
}
