//! The records of one kind, held in memory. Reads never touch the database, so a row that is changed
//! behind the relay's back decides nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::RwLock;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::changes::Changes;

pub trait Record: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Stored in the clear and part of the format.
    const KIND: &'static str;

    /// Stored in the clear, so it must say nothing about the record.
    fn id(&self) -> &str;

    /// What [`Table::find`] can find it by.
    fn index_keys(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Changed only through a [`Batch`](super::Batch), once that is on disk.
pub struct Table<R>(Arc<RwLock<Contents<R>>>, Changes);

struct Contents<R> {
    by_id: BTreeMap<String, Arc<R>>,
    index: BTreeSet<(String, String)>,
}

impl<R: Record> Table<R> {
    pub fn get(&self, id: &str) -> Option<Arc<R>> {
        self.0.read().by_id.get(id).cloned()
    }

    pub fn all(&self) -> Vec<Arc<R>> {
        self.0.read().by_id.values().cloned().collect()
    }

    pub fn count(&self) -> usize {
        self.0.read().by_id.len()
    }

    pub fn find(&self, key: &str) -> Vec<Arc<R>> {
        let contents = self.0.read();
        let entries = contents.index.range((key.to_owned(), String::new())..);
        let entries = entries.take_while(|(indexed, _)| indexed == key);
        entries
            .filter_map(|(_, id)| contents.by_id.get(id).cloned())
            .collect()
    }

    /// Goes up after each change to this table alone.
    pub fn changes(&self) -> &Changes {
        &self.1
    }

    pub(super) fn empty() -> Self {
        let contents = Contents {
            by_id: BTreeMap::new(),
            index: BTreeSet::new(),
        };
        Self(Arc::new(RwLock::new(contents)), Changes::default())
    }

    /// Puts the record in place of whatever had this id, or with `None` removes it.
    pub(super) fn set(&self, id: &str, record: Option<Arc<R>>) {
        let mut contents = self.0.write();
        for key in contents
            .by_id
            .remove(id)
            .iter()
            .flat_map(|old| old.index_keys())
        {
            contents.index.remove(&(key, id.to_owned()));
        }
        if let Some(record) = record {
            contents.index.extend(
                record
                    .index_keys()
                    .into_iter()
                    .map(|key| (key, id.to_owned())),
            );
            contents.by_id.insert(id.to_owned(), record);
        }
        self.1.announce();
    }
}

impl<R> Clone for Table<R> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1.clone())
    }
}
