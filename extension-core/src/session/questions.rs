//! The questions that several tools ask.

use super::io::{Answer, Question, Sent};
use super::routine::Worker;
use crate::error::Result;
use crate::field::{Form, Handle};
use crate::outcome::CUES;
use crate::page::Page;
use crate::plan::{self, Way};
use crate::redact::{self, Listing, Values};
use crate::tab;
use crate::tools::TabChoice;

impl Worker {
    pub async fn page(&self, choice: &TabChoice) -> Result<Page> {
        let tab_id = self.tab(choice, false).await?;
        self.survey(tab_id, Question::Survey { tab_id }).await
    }

    pub async fn tab(&self, choice: &TabChoice, before_glance: bool) -> Result<u32> {
        match self.ask(Question::Tabs { before_glance }).await {
            Answer::Tabs { tabs } => tab::choose(&tabs, choice),
            _ => Err(plan::changed()),
        }
    }

    pub async fn survey(&self, tab_id: u32, question: Question) -> Result<Page> {
        match self.ask(question).await {
            Answer::Survey { survey } => Ok(Page::read(tab_id, survey)),
            _ => Err(plan::changed()),
        }
    }

    /// The tab once the document has changed or gone, or after `within_ms`, and whether it was quiet.
    pub async fn watch(
        &self,
        tab_id: u32,
        document_id: &str,
        within_ms: u32,
    ) -> Result<(Page, bool)> {
        let document_id = document_id.to_owned();
        match self
            .ask(Question::Watch {
                tab_id,
                document_id,
                within_ms,
                cues: CUES,
            })
            .await
        {
            Answer::Watch { survey, quiet } => Ok((Page::read(tab_id, survey), quiet)),
            _ => Err(plan::changed()),
        }
    }

    /// The forms that are `wanted`, with the values of their harmless fields.
    pub async fn listing(&self, page: &Page, wanted: fn(&Form) -> bool) -> Result<Listing> {
        let (url, fields) = (page.url()?, redact::readable(page, wanted));
        let values = match self.ask(Question::Read { fields }).await {
            Answer::Read { values } => redact::values(values),
            _ => Values::new(),
        };
        Ok(redact::listing(page, url, wanted, &values))
    }

    /// A document that goes while it is asked counts as sent.
    pub async fn submit(&self, document_id: &str, way: Way, field: Handle) -> Sent {
        let document_id = document_id.to_owned();
        match self
            .ask(Question::Submit {
                document_id,
                way,
                field,
            })
            .await
        {
            Answer::Write { written } => written.map_or(Sent::Yes, |written| written.sent),
            _ => Sent::Gone,
        }
    }
}
