//! Turns Cursor's SQLite databases into records: `{"session": ...}`, then that session's rows.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params};
use serde_json::{Value as Owned, json};

use crate::harness::{Extent, Feed};
use crate::io::disk::Opened;
use crate::io::json;
use crate::io::sqlite;

pub type Result<T> = rusqlite::Result<T>;

pub fn convert(path: &Path, opened: &Opened, extent: Extent, feed: &mut Feed) -> io::Result<()> {
    sqlite::read(path, opened, |connection| {
        let root_folders = HashMap::new();
        Database { connection, path, extent, feed, going: true, folders: None, root_folders }.read()
    })
}

pub fn bytes(value: ValueRef) -> Vec<u8> {
    match value {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.to_vec(),
        ValueRef::Integer(number) => number.to_string().into_bytes(),
        _ => Vec::new(),
    }
}

fn drop_keys(value: &mut Owned) {
    match value {
        Owned::Object(members) => {
            members.retain(|key, _| !key.ends_with("EncryptionKey"));
            members.values_mut().for_each(drop_keys);
        }
        Owned::Array(items) => items.iter_mut().for_each(drop_keys),
        _ => {}
    }
}

pub fn number(bytes: &[u8]) -> i64 {
    json::lossy(bytes).parse().unwrap_or(0)
}

/// A row's JSON without its encryption keys, or its bytes as a string if it is not JSON.
pub fn parse(bytes: &[u8]) -> Owned {
    let parsed = json::with_parsed(bytes, |value| value.to_owned());
    let mut value = parsed.unwrap_or_else(|| {
        static KEY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"EncryptionKey[^[:alnum:]]{0,12}[[:alnum:]+/=_\\-]*")
                .expect("a valid regex")
        });
        KEY.replace_all(&json::lossy(bytes), "EncryptionKey").into()
    });
    drop_keys(&mut value);
    value
}

pub struct Database<'a, 'f> {
    pub connection: &'a Connection,
    pub path: &'a Path,
    pub extent: Extent,
    feed: &'a mut Feed<'f>,
    going: bool,
    /// Read only if some composer does not name its folder.
    pub folders: Option<HashMap<String, Owned>>,
    /// A root's row lists all its children, so it is not parsed again for each.
    pub root_folders: HashMap<String, Owned>,
}

impl Database<'_, '_> {
    pub fn send(&mut self, record: &Owned) {
        self.going = self.going && (self.feed)(record.to_string().as_bytes(), None);
    }

    /// Calls `each` with the columns of every row, until the reader has had enough.
    pub fn rows(
        &mut self,
        sql: &str,
        params: impl Params,
        mut each: impl FnMut(&mut Self, &[Vec<u8>]),
    ) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let columns = statement.column_count();
        let mut rows = statement.query(params)?;
        while self.going
            && let Some(row) = rows.next()?
        {
            let values: Result<Vec<_>> = (0..columns).map(|i| row.get_ref(i).map(bytes)).collect();
            each(self, &values?);
        }
        Ok(())
    }

    pub fn has(&self, table: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name = ?";
        self.connection.query_row(sql, [table], |row| row.get(0))
    }

    fn read(mut self) -> Result<()> {
        if self.has("blobs")? && self.has("meta")? {
            self.chat()?;
        }
        if self.has("cursorDiskKV")? {
            self.composers()?;
        }
        for table in ["agents", "runs", "run_events"] {
            if self.has("run_events")? && self.has(table)? {
                self.rows(&format!("SELECT * FROM {table}"), [], |this, row| {
                    this.send(
                        &json!({"row": row.iter().map(|cell| parse(cell)).collect::<Owned>()}),
                    );
                })?;
            }
        }
        Ok(())
    }
}
