//! One owner's part of an unlocked database.

use std::ops::RangeInclusive;
use std::sync::Arc;

use extension_core::key::Key;
use parking_lot::Mutex;

use super::Database;
use crate::crypto::make_id;

const ID_PREFIX: &str = "workspace";
/// Stands between a token or id and the workspace that it belongs to.
const MARK: &str = "_in_";
const SEQUENCE_BITS: u32 = 36;

#[derive(Clone)]
pub struct Workspace {
    pub database: Database,
    pub id: String,
    /// Absent for the main workspace, which is made with the vault.
    pub name: Option<String>,
    /// Everything on disk is under this key. A rotation replaces it, in every clone.
    pub(super) data_key: Arc<Mutex<Key>>,
    /// For what is encrypted a second time inside a record, to keep it encrypted in memory.
    pub(super) inner_key: Key,
}

impl Workspace {
    pub(super) fn make(database: &Database, name: Option<String>) -> Self {
        let (data_key, inner_key) = (Arc::new(Mutex::new(Key::random())), Key::random());
        Self {
            database: database.clone(),
            id: make_id(ID_PREFIX),
            name,
            data_key,
            inner_key,
        }
    }

    /// A key for one purpose inside this workspace's records. It outlasts rotations, so nothing may
    /// reach the disk under it alone.
    pub fn derive_key(&self, purpose: &str) -> Key {
        self.inner_key
            .derive(&format!("blindfill v1 {purpose}"), self.id.as_bytes())
    }

    /// A key for one purpose on disk. Whoever keeps one takes part in a [`Rotation`](super::Rotation).
    pub fn derive_disk_key(&self, purpose: &str) -> Key {
        self.data_key
            .lock()
            .derive(&format!("blindfill v1 {purpose}"), self.id.as_bytes())
    }

    /// What ends this workspace's tokens and ids, so that a relay knows where to look them up.
    pub fn mark(&self) -> String {
        self.name
            .as_ref()
            .map(|_| format!("{MARK}{}", self.digits()))
            .unwrap_or_default()
    }

    /// The id of the workspace whose mark ends `text`. The main one has no mark.
    pub fn marked_in(text: &str) -> Option<String> {
        let (_, digits) = text.rsplit_once(MARK)?;
        Some(format!("{ID_PREFIX}_{digits}")).filter(|id| Self::is_id(id))
    }

    pub fn is_id(text: &str) -> bool {
        let digits = text
            .strip_prefix(ID_PREFIX)
            .and_then(|rest| rest.strip_prefix('_'));
        digits.is_some_and(|it| it.len() == 16 && it.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }

    /// Stands for it where only an integer will do. No two workspaces of a vault have the same.
    pub fn number(&self) -> i32 {
        let bits =
            u64::from_str_radix(self.digits(), 16).unwrap_or_default() >> (SEQUENCE_BITS + 1);
        if self.name.is_some() { bits as i32 } else { 0 }
    }

    /// Its share of the row numbers in the audit log's word index.
    pub fn word_rows(&self) -> RangeInclusive<i64> {
        let first = i64::from(self.number()) << SEQUENCE_BITS;
        first..=first | ((1 << SEQUENCE_BITS) - 1)
    }

    fn digits(&self) -> &str {
        self.id.rsplit('_').next().unwrap_or_default()
    }
}
