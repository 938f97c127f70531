//! The script worlds of one session. The content script's world shares the page's session, so it
//! is hidden here and not as a target.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use crate::chromium::pipe::Message;

#[derive(Default)]
pub struct Worlds {
    /// The unique id of each world that the driver was told of, by its number. Numbers start
    /// again in each process, so one may come to mean the content script while a command is on
    /// its way. A unique id cannot.
    shown: HashMap<i64, String>,
    hidden: HashSet<i64>,
}

#[derive(Deserialize)]
struct Created {
    context: Context,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Context {
    id: i64,
    unique_id: String,
    origin: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    execution_context_id: Option<i64>,
    exception_details: Option<Box<Source>>,
}

impl Worlds {
    /// Takes note of a `Runtime` event, and says whether the driver may see it.
    pub fn observe(&mut self, event: &Message) -> bool {
        if event.method == Some("Runtime.executionContextCreated") {
            let Some(Created { context }) = event.params() else {
                return false;
            };
            let is_hidden = context.origin.starts_with("chrome-extension:");
            if is_hidden {
                self.shown.remove(&context.id);
                self.hidden.insert(context.id);
            } else {
                self.hidden.remove(&context.id);
                self.shown.insert(context.id, context.unique_id);
            }
            return !is_hidden;
        }
        if event.method == Some("Runtime.executionContextsCleared") {
            *self = Self::default();
            return true;
        }
        let source: Source = event.params().unwrap_or_default();
        let source = source.exception_details.as_deref().unwrap_or(&source);
        let Some(number) = source.execution_context_id else {
            return true;
        };
        if event.method == Some("Runtime.executionContextDestroyed") {
            self.shown.remove(&number);
            return !self.hidden.remove(&number);
        }
        !self.hidden.contains(&number)
    }

    pub fn unique_id(&self, number: i64) -> Option<&str> {
        self.shown.get(&number).map(String::as_str)
    }

    /// An object's id is `isolate.world.counter`, so it can be guessed from another.
    pub fn hides_object(&self, object_id: &str) -> bool {
        let number = object_id
            .split('.')
            .nth(1)
            .and_then(|number| number.parse().ok());
        number.is_none_or(|number| self.hidden.contains(&number))
    }
}
