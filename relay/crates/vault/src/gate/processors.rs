//! The payment processors that the owner has added to the built-in ones.

use extension_core::checkout::{Processor, built_in_processors};
use extension_core::error::{Code, Result};
use extension_core::uri::PageUrl;
use serde::{Deserialize, Serialize};
use store::Record;
use store::crypto::make_id;

use super::Gate;
use crate::access::checked_name;

const MAX_HOSTS: usize = 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct AddedProcessor {
    pub id: String,
    pub processor: Processor,
}

impl Gate {
    pub fn known_processors(&self) -> Vec<Processor> {
        let added = self
            .processors
            .all()
            .into_iter()
            .map(|added| added.processor.clone());
        built_in_processors().into_iter().chain(added).collect()
    }
}

impl AddedProcessor {
    pub fn new(typed: Processor) -> Result<Self> {
        if typed.frames.is_empty() || typed.frames.len() + typed.posts_to.len() > MAX_HOSTS {
            return Err(Code::InvalidArguments.because(format!(
                "A processor needs the host of its card frames, and takes {MAX_HOSTS} hosts at most."
            )));
        }
        let hosts = |typed: &[String]| typed.iter().map(|text| host(text)).collect::<Result<_>>();
        let processor = Processor {
            name: checked_name(&typed.name)?,
            frames: hosts(&typed.frames)?,
            posts_to: hosts(&typed.posts_to)?,
            encrypts: typed.encrypts,
        };
        Ok(Self {
            id: make_id("processor"),
            processor,
        })
    }
}

impl Record for AddedProcessor {
    const KIND: &'static str = "processor";

    fn id(&self) -> &str {
        &self.id
    }
}

fn host(text: &str) -> Result<String> {
    let url = PageUrl::parse_typed(text).filter(|url| !url.host().contains('*'));
    let url = url.filter(|url| url.origin() == format!("https://{}", url.host()));
    url.map(|url| url.host().to_owned()).ok_or_else(|| {
        Code::InvalidArguments.because(
            "A processor's host must be one https host without a port or wildcard, such as pay.example.",
        )
    })
}
