//! The questions that card and address fills share.

use super::io::{Answer, Question, Treatment};
use super::routine::Worker;
use crate::entry::{self, Entry, List};
use crate::field::{Field, Handle};
use crate::plan::{Failure, Reason};

/// The lists of one document.
#[derive(Default)]
pub struct Lists {
    lists: Vec<(Handle, List)>,
    /// The browser's names for the country that was asked about, in the page's language and its own.
    pub country_names: Vec<String>,
}

impl Lists {
    pub fn of(&self, field: &Field) -> &List {
        const NONE: &List = &List {
            options: Vec::new(),
            chosen: None,
        };
        let found = self
            .lists
            .iter()
            .find(|(handle, _)| *handle == field.description.handle);
        found.map_or(NONE, |(_, list)| list)
    }
}

impl Worker {
    pub async fn lists(
        &self,
        document_id: &str,
        fields: &[&Field],
        country: Option<&str>,
    ) -> Lists {
        let lists = fields.iter().filter(|field| entry::is_list(field));
        let handles: Vec<_> = lists.map(|field| field.description.handle).collect();
        if handles.is_empty() {
            return Lists::default();
        }
        let (document_id, country) = (document_id.to_owned(), country.map(str::to_owned));
        match self
            .ask(Question::Lists {
                document_id,
                handles,
                country,
            })
            .await
        {
            Answer::Lists {
                lists,
                country_names,
            } => Lists {
                lists,
                country_names,
            },
            _ => Lists::default(),
        }
    }

    /// Gives the fields that did not end up with their value.
    pub async fn enter(
        &self,
        documents: Vec<(String, Vec<Entry>)>,
        treatment: Treatment,
    ) -> Vec<Failure> {
        let entries = documents.iter().flat_map(|(_, entries)| entries);
        let gone = entries
            .map(|entry| Failure {
                role: entry.role,
                reason: Reason::Gone,
            })
            .collect();
        match self
            .ask(Question::Enter {
                documents,
                treatment,
            })
            .await
        {
            Answer::Enter { failures } => failures,
            _ => gone,
        }
    }
}
