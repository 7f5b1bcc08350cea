//! The CLI's `store.db`: one chat, as blobs named by their hash.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension};
use serde_json::{Value as Owned, json};

use super::database::{Database, Result, bytes, number, parse};
use crate::io::disk;
use crate::io::sqlite;

fn from_hex(text: &[u8]) -> Option<Vec<u8>> {
    text.chunks(2).map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()).collect()
}

fn meta(connection: &Connection) -> Result<Owned> {
    let sql = "SELECT value FROM meta WHERE key = '0'";
    let value = connection.query_row(sql, [], |row| row.get_ref(0).map(bytes)).optional()?;
    Ok(value.map_or(json!({}), |value| parse(&from_hex(&value).unwrap_or(value))))
}

fn parent(meta: &Owned) -> Option<String> {
    meta["subagentInfo"]["parentAgentId"].as_str().map(str::to_owned)
}

/// The topmost chat above this one. Each names only its parent, which lies beside it.
fn root(path: &Path, own: &Owned) -> Option<String> {
    let above = |id: &String| {
        let chats = path.parent()?.parent().filter(|_| !id.contains(['/', '\\']))?;
        let (path, mut found) = (chats.join(id).join("store.db"), None);
        let _ = sqlite::read(&path, &disk::open(&path).ok()?, |connection| {
            found = parent(&meta(connection)?);
            Ok(())
        });
        found
    };
    let named = own["subagentInfo"]["rootParentAgentId"].as_str().map(str::to_owned);
    named.or_else(|| std::iter::successors(parent(own), above).take(64).last())
}

impl Database<'_, '_> {
    /// Words that are typed again get no new row; only the root blob lists them twice. Gives each
    /// such prompt by the row that it comes before, or `i64::MAX` if it is the last.
    fn retyped(&mut self, root: &str) -> Result<HashMap<i64, Owned>> {
        let (mut node, mut listed) = (Vec::new(), Vec::new());
        self.rows("SELECT data FROM blobs WHERE id = ?", [root], |_, row| node = row[0].clone())?;
        // Protobuf field 1, of 32 bytes.
        for child in node.as_chunks::<34>().0.iter().map_while(|at| at.strip_prefix(b"\x0A\x20")) {
            let id: String = child.iter().map(|byte| format!("{byte:02x}")).collect();
            let sql = "SELECT rowid FROM blobs WHERE id = ?";
            self.rows(sql, [id], |_, row| listed.push(number(&row[0])))?;
        }
        let (mut found, mut latest) = (HashMap::new(), i64::MIN);
        for (&own, &next) in listed.iter().zip(listed.iter().skip(1).chain([&i64::MAX])) {
            // A run of old rows is history that a summary kept.
            if own <= latest && next > latest {
                self.rows("SELECT data FROM blobs WHERE rowid = ?", [own], |_, row| {
                    let blob = Some(parse(&row[0])).filter(|blob| blob["role"] == "user");
                    found.extend(blob.map(|blob| (next, blob)));
                })?;
            }
            latest = latest.max(own);
        }
        Ok(found)
    }

    /// Blobs are read by rowid, which also reaches messages that the root no longer lists.
    pub fn chat(&mut self) -> Result<()> {
        let (path, meta) = (self.path, meta(self.connection)?);
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let beside =
            parse(&disk::read_small(&path.with_file_name("meta.json")).unwrap_or_default());
        self.send(&json!({
            "session": meta["agentId"].as_str().unwrap_or(&folder), "root": root(path, &meta),
            "about": meta, "title": beside["title"], "updated": beside["updatedAtMs"],
        }));
        let mut retyped = self.retyped(meta["latestRootBlobId"].as_str().unwrap_or_default())?;
        self.rows("SELECT rowid, data FROM blobs ORDER BY rowid", [], |this, row| {
            for blob in retyped.remove(&number(&row[0])).into_iter().chain([parse(&row[1])]) {
                this.send(&json!({"blob": blob}));
            }
        })?;
        retyped.into_values().for_each(|last| self.send(&json!({"blob": last})));
        Ok(())
    }
}
