//! Changes that reach the disk, and then memory, all together or not at all.

use std::sync::Arc;

use zeroize::Zeroizing;

use crate::{Name, Record, Table};

pub(super) type Update = Box<dyn FnOnce() + Send + Sync>;

#[derive(Default)]
pub struct Batch {
    pub(super) rows: Vec<(Name, Option<Zeroizing<Vec<u8>>>)>,
    pub(super) updates: Vec<Update>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn put<R: Record>(&mut self, table: &Table<R>, record: R) {
        self.set(table, record.id().to_owned(), Some(Arc::new(record)));
    }

    pub fn remove<R: Record>(&mut self, table: &Table<R>, id: &str) {
        self.set(table, id.to_owned(), None);
    }

    pub fn remove_where<R: Record>(&mut self, table: &Table<R>, is_removed: impl Fn(&R) -> bool) {
        for record in table.all().iter().filter(|record| is_removed(record)) {
            self.remove(table, record.id());
        }
    }

    fn set<R: Record>(&mut self, table: &Table<R>, id: String, record: Option<Arc<R>>) {
        let json =
            |record| Zeroizing::new(serde_json::to_vec(record).expect("records are plain JSON"));
        self.rows
            .push(((R::KIND.to_owned(), id.clone()), record.as_ref().map(json)));
        self.updates.push(update(table, id, record));
    }
}

pub(super) fn update<R: Record>(table: &Table<R>, id: String, record: Option<Arc<R>>) -> Update {
    let table = table.clone();
    Box::new(move || table.set(&id, record))
}
