//! The sessions of `opencode.db`. No table is read but those of `Description::open_tables`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params, Result, Row};
use serde_json::{Value as Owned, json};

use super::records::{Message, Records, root_of};
use crate::io::disk::Opened;
use crate::io::{json, sqlite};

/// The columns of a session that are read, with the names that its file had for them.
const FIELDS: [(&str, &str); 7] = [
    ("parent_id", "parentID"),
    ("directory", "directory"),
    ("title", "title"),
    ("version", "version"),
    ("agent", "agent"),
    ("fork_session_id", "forkedFrom"),
    ("summary_diffs", "diffs"),
];

fn bytes(row: &Row, column: usize) -> Result<Vec<u8>> {
    Ok(match row.get_ref(column)? {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.to_vec(),
        _ => Vec::new(),
    })
}

fn text(row: &Row, column: usize) -> Result<String> {
    Ok(json::lossy(&bytes(row, column)?).into_owned())
}

fn named(row: &Row, column: &str) -> Owned {
    match row.get_ref(column) {
        Ok(ValueRef::Text(bytes)) => json::lossy(bytes).into(),
        Ok(ValueRef::Integer(number)) => number.into(),
        _ => Owned::Null,
    }
}

/// A message of either table. Only the newer one has types.
struct Key {
    id: String,
    time: i64,
    r#type: Option<String>,
}

fn key(row: &Row) -> Result<Key> {
    Ok(Key { id: text(row, 0)?, time: row.get(1).unwrap_or(0), r#type: None })
}

/// A session's conversation, and the messages that only repeat it.
///
/// The move to 2.x leaves the older table as it was, and some builds before it write to both. So
/// the newer one counts for the time that it covers.
fn merged(mut older: Vec<Key>, newer: Vec<Key>) -> (Vec<Key>, Vec<Key>) {
    /// In milliseconds: how far apart the two rows of one message can be written.
    const SLACK: i64 = 2000;
    let is = |key: &Key, name| key.r#type.as_deref() == Some(name);
    if !older.is_empty() && !newer.iter().any(|key| is(key, "assistant")) {
        return (older, newer);
    }
    let moved: HashSet<_> = newer.iter().map(|key| &key.id).collect();
    older.retain(|key| !moved.contains(&key.id));
    let times = newer.iter().filter(|key| is(key, "user") || is(key, "assistant")).map(|k| k.time);
    let (from, to) = (times.clone().min().unwrap_or(0), times.max().unwrap_or(0));
    let after = older.split_off(older.partition_point(|key| key.time <= to.saturating_add(SLACK)));
    let covered = older.split_off(older.partition_point(|k| k.time < from.saturating_sub(SLACK)));
    (older.into_iter().chain(newer).chain(after).collect(), covered)
}

struct Database<'a> {
    connection: &'a Connection,
    tables: HashSet<String>,
}

impl Database<'_> {
    /// None if the database has no such table.
    fn rows<T>(
        &self,
        table: &str,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        if !self.tables.contains(table) {
            return Ok(Vec::new());
        }
        self.connection.prepare_cached(sql)?.query_map(params, read)?.collect()
    }

    /// By id. A session whose messages have outlived its row is null.
    fn sessions(&self, sessions: &mut BTreeMap<String, Owned>) -> Result<()> {
        let mut read = Ok(());
        for table in ["message", "session_message"] {
            let sql = format!("SELECT DISTINCT session_id FROM {table}");
            let each = |row: &Row| Ok(sessions.insert(text(row, 0)?, Owned::Null));
            read = read.and(self.rows(table, &sql, [], each).map(drop));
        }
        for table in ["session", "session_v2"] {
            let each = |row: &Row| {
                let fields = FIELDS.iter().map(|(column, name)| (*name, named(row, column)));
                let mut info: Owned = fields.collect();
                let [created, updated] =
                    ["time_created", "time_updated"].map(|own| named(row, own));
                info["time"] = json!({"created": created, "updated": updated});
                sessions.insert(named(row, "id").as_str().unwrap_or_default().to_owned(), info);
                Ok(())
            };
            read =
                read.and(self.rows(table, &format!("SELECT * FROM {table}"), [], each).map(drop));
        }
        read
    }

    /// By session: the messages that are gone, and have left parts behind.
    fn lost_messages(&self) -> Result<HashMap<String, Vec<String>>> {
        let mut lost = HashMap::<_, Vec<_>>::new();
        let sql = "SELECT (SELECT session_id FROM part WHERE message_id = own.id), own.id \
                   FROM (SELECT DISTINCT message_id AS id FROM part) own \
                   WHERE NOT EXISTS (SELECT 1 FROM message WHERE message.id = own.id)";
        for (session, id) in self.rows("part", sql, [], |row| Ok((text(row, 0)?, text(row, 1)?)))? {
            lost.entry(session).or_default().push(id);
        }
        Ok(lost)
    }

    fn data(&self, table: &str, key: &str, id: &str) -> Result<Vec<Vec<u8>>> {
        let sql = format!("SELECT id, data FROM {table} WHERE {key} = ?");
        let mut rows = self.rows(table, &sql, [id], |row| Ok((bytes(row, 0)?, bytes(row, 1)?)))?;
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(rows.into_iter().map(|(_, data)| data).collect())
    }

    /// From the table of 2.x.
    fn newer(&self, session: &str) -> Result<Vec<Key>> {
        let by = |order| {
            let columns = "id, time_created, type";
            let sql = format!("SELECT {columns} FROM session_message WHERE session_id = ? {order}");
            let key = |row: &Row| Ok(Key { r#type: Some(text(row, 2)?), ..key(row)? });
            self.rows("session_message", &sql, [session], key)
        };
        // The table was there before it had `seq`.
        by("ORDER BY seq").or_else(|_| by("ORDER BY time_created, id"))
    }

    fn messages(&self, session: &str, lost: &[String], records: &mut Records) -> Result<()> {
        // Ids wrap around, so the time comes first.
        let sql = "SELECT id, time_created FROM message WHERE session_id = ? ORDER BY 2, 1";
        let (mut own, superseded) =
            merged(self.rows("message", sql, [session], key)?, self.newer(session)?);
        own.extend(lost.iter().map(|id| Key { id: id.clone(), time: 0, r#type: None }));
        let mut read = Ok(());
        for (mut keys, is_superseded) in [(own, false), (superseded, true)] {
            records.choose(&mut keys);
            for key in &keys {
                if records.going {
                    read = read.and(self.message(key, is_superseded, records));
                }
            }
        }
        read
    }

    fn message(&self, key: &Key, is_superseded: bool, records: &mut Records) -> Result<()> {
        let (id, r#type) = (&*key.id, key.r#type.as_deref());
        let (info, parts) = match r#type {
            Some(_) => (self.data("session_message", "id", id), Ok(Vec::new())),
            None => (self.data("message", "id", id), self.data("part", "message_id", id)),
        };
        let own = info.as_ref().ok().and_then(|rows| rows.first()).map_or(&[][..], Vec::as_slice);
        let rest = parts.as_deref().unwrap_or_default();
        records.message(Message { id, r#type, is_superseded, info: own, parts: rest });
        info.and(parts).map(drop)
    }

    fn read(&self, records: &mut Records) -> Result<()> {
        // A damaged page of one session must not hide the next.
        let mut sessions = BTreeMap::new();
        let mut read = self.sessions(&mut sessions);
        let lost = self.lost_messages().unwrap_or_else(|error| {
            read = Err(error);
            HashMap::new()
        });
        lost.keys().for_each(|id| _ = sessions.entry(id.clone()).or_default());
        let mut ordered: Vec<_> = sessions.iter().collect();
        ordered.sort_by_key(|(_, info)| info["time"]["created"].as_i64());
        for (id, info) in ordered {
            if !records.going {
                break;
            }
            let root = root_of(id, |own| Some(sessions.get(own)?["parentID"].as_str()?.to_owned()));
            let info = if info.is_null() { String::new() } else { info.to_string() };
            records.session(id, &root, info.as_bytes());
            let lost = lost.get(id).map_or(&[][..], Vec::as_slice);
            read = read.and(self.messages(id, lost, records));
        }
        read
    }
}

pub fn convert(path: &Path, opened: &Opened, records: &mut Records) -> io::Result<()> {
    let mut is_known = true;
    sqlite::read(path, opened, |connection| {
        let mut names =
            connection.prepare("SELECT name FROM sqlite_master WHERE type = 'table'")?;
        let tables: HashSet<_> = names.query_map([], |row| text(row, 0))?.collect::<Result<_>>()?;
        is_known =
            tables.is_empty() || tables.contains("part") || tables.contains("session_message");
        Database { connection, tables }.read(records)
    })?;
    is_known.then_some(()).ok_or_else(|| io::Error::other("it has no known table of messages"))
}
