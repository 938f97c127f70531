//! Keeps drivers' scripts out of the frames of a processor that encrypts, which get the real card.
//!
//! Such a frame cannot be loaded afresh before a payment, since the processor's script in the shop's
//! page would lose it. So it is closed to drivers from its start.

use std::collections::{HashSet, VecDeque};

use extension_core::checkout::Processor;
use extension_core::uri::PageUrl;
use serde_json::Value;

use crate::filter::commands::{Params, Refusal};
use crate::filter::targets::{TargetInfo, Targets};

const MAX_EXPECTED: usize = 256;
const REASON: &str = "this frame is a payment processor's, and gets the real card";

#[derive(Default)]
pub struct CardFrames {
    /// Only those that encrypt.
    processors: Vec<Processor>,
    /// Frames that are loading a processor's page. A new frame's target has no address yet.
    expected: VecDeque<String>,
    /// The frames that a driver's script may be in.
    touched: HashSet<String>,
}

impl CardFrames {
    pub fn set_processors(&mut self, mut processors: Vec<Processor>, targets: &Targets) {
        processors.retain(|it| it.encrypts);
        self.processors = processors;
        self.review(targets);
    }

    /// Takes note that a frame is about to load this address.
    pub fn expect(&mut self, frame_id: String, address: &str) {
        self.expected.retain(|it| *it != frame_id);
        if self.is_on_their_domain(address) {
            if self.expected.len() == MAX_EXPECTED {
                self.expected.pop_front();
            }
            self.expected.push_back(frame_id);
        }
    }

    /// Whether a driver may not see or change requests for this address.
    pub fn is_their_host(&self, address: &str) -> bool {
        PageUrl::parse(address).is_some_and(|url| self.processors.iter().any(|it| it.serves(&url)))
    }

    /// Whether drivers are kept out of this target. A tab is theirs to use, wherever it is.
    pub fn is_closed(&self, target: &TargetInfo) -> bool {
        let is_expected =
            !target.url.starts_with("http") && self.expected.contains(&target.target_id);
        target.kind != "page" && (is_expected || self.is_on_their_domain(&target.url))
    }

    pub fn is_touched(&self, frame_id: &str) -> bool {
        self.touched.contains(frame_id)
    }

    /// Refuses a command for a closed target, or leaves in `params` one that runs nothing.
    pub fn check(
        &mut self,
        target: &TargetInfo,
        method: &str,
        params: &mut Params,
    ) -> Result<(), Refusal> {
        // Drivers try again for ever after an error of the protocol's, but not after a script's.
        let throw = || {
            format!(
                "throw new Error({})",
                Value::from(format!("Blindfill ran no script: {REASON}."))
            )
        };
        let harmless = match method {
            "Runtime.evaluate" => Some(("expression", throw())),
            "Runtime.callFunctionOn" => {
                Some(("functionDeclaration", format!("() => {{ {} }}", throw())))
            }
            "Page.addScriptToEvaluateOnNewDocument" => Some(("source", String::new())),
            // A binding would take the place of any function of the page's that has its name.
            "Runtime.addBinding" => Some(("name", "blindfillUnusedBinding".to_owned())),
            "DOM.removeAttribute"
            | "DOM.removeNode"
            | "DOM.setAttributeValue"
            | "DOM.setNodeValue"
            | "DOM.setOuterHTML"
            | "Page.setDocumentContent"
            | "WebMCP.invokeTool" => None,
            _ => return Ok(()),
        };
        if self.is_closed(target) {
            let (name, value) = harmless.ok_or(REASON)?;
            params.set(name, value);
        } else if target.kind == "iframe" {
            self.touched.insert(target.target_id.clone());
        }
        Ok(())
    }

    /// To be called when a target has changed. A page can reach into any frame of its own origin, so
    /// while a driver has a tab or a touched frame on a processor's domain, all of them are touched.
    pub fn review(&mut self, targets: &Targets) {
        self.touched.retain(|id| targets.get(id).is_some());
        let pages = targets
            .all()
            .filter(|it| matches!(it.kind.as_str(), "page" | "iframe"));
        let theirs: Vec<_> = pages
            .filter(|it| self.is_on_their_domain(&it.url))
            .collect();
        if theirs
            .iter()
            .any(|it| it.kind == "page" || self.is_touched(&it.target_id))
        {
            let frames = theirs.iter().filter(|it| it.kind == "iframe");
            self.touched.extend(frames.map(|it| it.target_id.clone()));
        }
    }

    fn is_on_their_domain(&self, address: &str) -> bool {
        let url = PageUrl::parse(address.trim_start_matches("blob:"));
        url.is_some_and(|url| self.processors.iter().any(|it| it.shares_domain_with(&url)))
    }
}
