//! Turns Cursor's SQLite databases into records: `{"session": ...}`, then that session's rows.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params};
use serde_json::{Value as Owned, json};

use super::sqlite;
use crate::disk::{self, Opened};
use crate::harness::Feed;
use crate::json;

type Result<T> = rusqlite::Result<T>;

/// The bubbles at each end of a conversation that a listing reads.
const ENDS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    Heads,
}

pub fn convert(path: &Path, opened: &Opened, extent: Extent, feed: &mut Feed) -> io::Result<()> {
    sqlite::read(path, opened, |connection| {
        Database { connection, path, extent, feed, going: true, folders: None }.read()
    })
}

/// Each composer's folder, from the workspaces beside the global database that list it.
fn workspace_folders(global: &Path) -> HashMap<String, Owned> {
    let mut folders = HashMap::new();
    let storage = global.parent().map(|own| own.with_file_name("workspaceStorage"));
    for workspace in disk::children(&storage.unwrap_or_default()) {
        let about = parse(&disk::read_small(&workspace.join("workspace.json")).unwrap_or_default());
        let path = workspace.join("state.vscdb");
        let Ok(opened) = disk::open(&path) else { continue };
        // One that cannot be read is reported when the walk reaches it.
        let _ = sqlite::read(&path, &opened, |connection| {
            let sql = "SELECT value FROM ItemTable WHERE key = 'composer.composerData'";
            let listed = parse(&connection.query_row(sql, [], |row| row.get_ref(0).map(bytes))?);
            for composer in listed["allComposers"].as_array().into_iter().flatten() {
                let id = composer["composerId"].as_str().unwrap_or_default();
                folders.insert(id.to_owned(), about["folder"].clone());
            }
            Ok(())
        });
    }
    folders
}

fn bytes(value: ValueRef) -> Vec<u8> {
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

/// A row's JSON without its encryption keys, or its bytes as a string if it is not JSON.
fn parse(bytes: &[u8]) -> Owned {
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

fn from_hex(text: &[u8]) -> Option<Vec<u8>> {
    text.chunks(2).map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()).collect()
}

struct Database<'a, 'f> {
    connection: &'a Connection,
    path: &'a Path,
    extent: Extent,
    feed: &'a mut Feed<'f>,
    going: bool,
    /// Read only if some composer does not name its folder.
    folders: Option<HashMap<String, Owned>>,
}

impl Database<'_, '_> {
    fn send(&mut self, record: &Owned) {
        self.going = self.going && (self.feed)(record.to_string().as_bytes(), None);
    }

    /// Calls `each` with the columns of every row, until the reader has had enough.
    fn rows(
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

    fn has(&self, table: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name = ?";
        self.connection.query_row(sql, [table], |row| row.get(0))
    }

    fn read(mut self) -> Result<()> {
        if self.has("blobs")? && self.has("meta")? {
            self.chat(self.path)?;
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

    /// Blobs are read by rowid, which also reaches messages that the root no longer lists.
    fn chat(&mut self, path: &Path) -> Result<()> {
        let mut meta = json!({});
        self.rows("SELECT value FROM meta WHERE key = '0'", [], |_, row| {
            meta = parse(&from_hex(&row[0]).unwrap_or_else(|| row[0].clone()));
        })?;
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let beside =
            parse(&disk::read_small(&path.with_file_name("meta.json")).unwrap_or_default());
        let id = meta["agentId"].as_str().unwrap_or(&folder);
        self.send(&json!({"session": id, "about": meta, "title": beside["title"]}));
        self.rows("SELECT data FROM blobs ORDER BY rowid", [], |this, row| {
            this.send(&json!({"blob": parse(&row[0])}));
        })
    }

    /// Key ranges use the primary index; `LIKE` would read a table of tens of gigabytes.
    fn range(
        &mut self,
        columns: &str,
        prefix: &str,
        each: impl FnMut(&mut Self, &[Vec<u8>]),
    ) -> Result<()> {
        let sql = format!(
            "SELECT {columns} FROM cursorDiskKV WHERE key >= ?1 || ':' AND key < ?1 || ';'"
        );
        self.rows(&sql, [prefix], each)
    }

    fn value(&mut self, key: &str) -> Result<Owned> {
        let mut value = Owned::Null;
        self.rows("SELECT value FROM cursorDiskKV WHERE key = ?", [key], |_, row| {
            value = parse(&row[0])
        })?;
        Ok(value)
    }

    fn composers(&mut self) -> Result<()> {
        // Bubbles can outlive their composer's row.
        let mut ids = std::collections::BTreeSet::new();
        for prefix in ["composerData", "bubbleId"] {
            self.range("key", prefix, |_, row| {
                ids.extend(json::lossy(&row[0]).split(':').nth(1).map(str::to_owned));
            })?;
        }
        let mut parents = HashMap::new();
        for id in &ids {
            let about = self.value(&format!("composerData:{id}"))?;
            for child in about["subagentComposerIds"].as_array().into_iter().flatten() {
                parents.extend(child.as_str().map(|child| (child.to_owned(), id.clone())));
            }
            if let Some(parent) = about["subagentInfo"]["parentComposerId"].as_str() {
                parents.insert(id.clone(), parent.to_owned());
            }
        }
        for id in &ids {
            let line = std::iter::successors(parents.get(id), |above| parents.get(*above));
            self.composer(id, parents.get(id), line.take(64).last())?;
        }
        Ok(())
    }

    fn composer(&mut self, id: &str, parent: Option<&String>, root: Option<&String>) -> Result<()> {
        let mut about = self.value(&format!("composerData:{id}"))?;
        let mut take = |key: &str| about.as_object_mut().and_then(|members| members.remove(key));
        let inline = take("conversation").unwrap_or_default();
        let mut chunks = vec![(-1, take("fullConversationHeadersOnly").unwrap_or_default())];
        self.range("key, value", &format!("composerConvHeaders:{id}"), |_, row| {
            let number = json::lossy(&row[0]).rsplit(':').next().and_then(|n| n.parse().ok());
            chunks.push((number.unwrap_or(i64::MAX), parse(&row[1])));
        })?;
        chunks.sort_by_key(|(number, _)| *number);
        let mut order = HashMap::new();
        for (_, chunk) in &chunks {
            let list =
                chunk.as_array().or_else(|| chunk.as_object()?.values().find_map(Owned::as_array));
            for header in list.into_iter().flatten() {
                let (place, bubble) =
                    (order.len(), header["bubbleId"].as_str().or(header.as_str()));
                order
                    .entry(format!("bubbleId:{id}:{}", bubble.unwrap_or_default()))
                    .or_insert(place);
            }
        }
        let mut keys = Vec::new();
        self.range("key, rowid", &format!("bubbleId:{id}"), |_, row| {
            let (key, rowid) =
                (json::lossy(&row[0]).into_owned(), json::lossy(&row[1]).parse().unwrap_or(0i64));
            keys.push((order.get(&key).copied().unwrap_or(usize::MAX), rowid, key));
        })?;
        keys.sort();
        if self.extent == Extent::Heads && keys.len() > 2 * ENDS {
            keys.drain(ENDS..keys.len() - ENDS);
        }
        let mut header = Owned::Null;
        if self.has("composerHeaders")? {
            let sql = "SELECT value FROM composerHeaders WHERE composerId = ?";
            self.rows(sql, [id], |_, row| header = parse(&row[0]))?;
        }
        let named =
            [&header, &about].iter().any(|own| !own["workspaceIdentifier"]["uri"].is_null());
        let folder = (!named).then(|| {
            let folders = self.folders.get_or_insert_with(|| workspace_folders(self.path));
            folders.get(root.map_or(id, String::as_str)).cloned()
        });
        self.send(&json!({
            "session": id, "parent": parent, "root": root,
            "about": about, "header": header, "folder": folder,
        }));
        for bubble in inline.as_array().into_iter().flatten() {
            self.send(&json!({"bubble": bubble}));
        }
        for (place, _, key) in keys {
            let bubble = self.value(&key)?;
            self.send(
                &json!({"bubble": bubble, "unlisted": place == usize::MAX && !order.is_empty()}),
            );
        }
        Ok(())
    }
}
