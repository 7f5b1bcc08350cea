//! The editor's `state.vscdb`: many conversations, each a composer with its bubbles.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde_json::{Value as Owned, json};

use super::TOOLS;
use super::database::{Database, Result, bytes, number, parse};
use crate::harness::Extent;
use crate::io::sqlite;
use crate::io::{disk, json};

/// The bubbles at each end of a conversation that a listing reads.
const ENDS: usize = 4;

/// In a larger database, results are searched for children only if one is known to lack a parent.
const CHEAP_TO_SEARCH: u64 = 256 << 20;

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

/// The agent that a bubble's call started, as its result names it.
fn spawned(bubble: &Owned) -> Option<String> {
    let tool = &bubble["toolFormerData"];
    let decoded = tool["result"].as_str().map(|text| parse(text.as_bytes()));
    let child = decoded.as_ref().unwrap_or(&tool["result"])["agentId"].as_str()?;
    TOOLS.call("", tool["name"].as_str()?).spawns.then(|| child.to_owned())
}

impl Database<'_, '_> {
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

    fn header(&mut self, id: &str) -> Result<Owned> {
        let mut header = Owned::Null;
        if self.has("composerHeaders")? {
            let sql = "SELECT value FROM composerHeaders WHERE composerId = ?";
            self.rows(sql, [id], |_, row| header = parse(&row[0]))?;
        }
        Ok(header)
    }

    /// Older builds have no such table or column.
    fn flagged_as_children(&mut self) -> BTreeSet<String> {
        let mut ids = BTreeSet::new();
        let _ =
            self.rows("SELECT composerId FROM composerHeaders WHERE isSubagent", [], |_, row| {
                ids.insert(json::lossy(&row[0]).into_owned());
            });
        ids
    }

    fn parents_by_result(&mut self, parents: &mut HashMap<String, String>) -> Result<()> {
        let sql = "SELECT key, value FROM cursorDiskKV \
                   WHERE key >= 'bubbleId:' AND key < 'bubbleId;' AND instr(value, 'agentId')";
        self.rows(sql, [], |_, row| {
            let key = json::lossy(&row[0]);
            if let Some((child, own)) = spawned(&parse(&row[1])).zip(key.split(':').nth(1))
                && child != own
            {
                parents.entry(child).or_insert_with(|| own.to_owned());
            }
        })
    }

    /// For a composer that names no folder: its root's, or that of the workspace that lists it.
    fn folder(&mut self, root: &str) -> Result<Owned> {
        if let Some(known) = self.root_folders.get(root) {
            return Ok(known.clone());
        }
        let places = [self.header(root)?, self.value(&format!("composerData:{root}"))?];
        let mut uris = places.iter().map(|own| &own["workspaceIdentifier"]["uri"]);
        let listed =
            || self.folders.get_or_insert_with(|| workspace_folders(self.path)).get(root).cloned();
        let folder = uris.find(|uri| !uri.is_null()).cloned().or_else(listed).unwrap_or_default();
        self.root_folders.insert(root.to_owned(), folder.clone());
        Ok(folder)
    }

    pub fn composers(&mut self) -> Result<()> {
        // Bubbles can outlive their composer's row.
        let mut ids = BTreeSet::new();
        for prefix in ["composerData", "bubbleId"] {
            self.range("key", prefix, |_, row| {
                ids.extend(json::lossy(&row[0]).split(':').nth(1).map(str::to_owned));
            })?;
        }
        let mut parents = HashMap::new();
        for id in &ids {
            let about = self.value(&format!("composerData:{id}")).unwrap_or_default();
            for child in about["subagentComposerIds"].as_array().into_iter().flatten() {
                parents.extend(child.as_str().map(|child| (child.to_owned(), id.clone())));
            }
            if let Some(parent) = about["subagentInfo"]["parentComposerId"].as_str() {
                parents.insert(id.clone(), parent.to_owned());
            }
        }
        let flagged = self.flagged_as_children();
        if flagged.iter().any(|id| !parents.contains_key(id))
            || self.path.metadata().is_ok_and(|meta| meta.len() <= CHEAP_TO_SEARCH)
        {
            // A fault is met again, and reported, when its bubble is read.
            _ = self.parents_by_result(&mut parents);
        }
        // A damaged page of one conversation must not hide the next.
        let mut read = Ok(());
        for id in &ids {
            let line = std::iter::successors(parents.get(id), |above| parents.get(*above));
            let root = line.take(64).last();
            read = read.and(self.composer(id, parents.get(id), root, flagged.contains(id)));
        }
        read
    }

    fn composer(
        &mut self,
        id: &str,
        parent: Option<&String>,
        root: Option<&String>,
        is_child: bool,
    ) -> Result<()> {
        let mut about = self.value(&format!("composerData:{id}"))?;
        let mut take = |key: &str| about.as_object_mut().and_then(|members| members.remove(key));
        let inline = take("conversation").unwrap_or_default();
        let mut chunks = vec![(-1, take("fullConversationHeadersOnly").unwrap_or_default())];
        self.range("key, value", &format!("composerConvHeaders:{id}"), |_, row| {
            let part = json::lossy(&row[0]).rsplit(':').next().and_then(|n| n.parse().ok());
            chunks.push((part.unwrap_or(i64::MAX), parse(&row[1])));
        })?;
        chunks.sort_by_key(|(part, _)| *part);
        let (mut order, mut may_be_prompts) = (HashMap::new(), BTreeSet::new());
        for (_, chunk) in &chunks {
            let list =
                chunk.as_array().or_else(|| chunk.as_object()?.values().find_map(Owned::as_array));
            for header in list.into_iter().flatten() {
                let (place, bubble) =
                    (order.len(), header["bubbleId"].as_str().or(header.as_str()));
                let key = format!("bubbleId:{id}:{}", bubble.unwrap_or_default());
                if header["type"] != 2 {
                    may_be_prompts.insert(place);
                }
                order.entry(key).or_insert(place);
            }
        }
        let mut keys = Vec::new();
        self.range("key, rowid", &format!("bubbleId:{id}"), |_, row| {
            let (key, rowid) = (json::lossy(&row[0]).into_owned(), number(&row[1]));
            keys.push((order.get(&key).copied().unwrap_or(usize::MAX), rowid, key));
        })?;
        keys.sort();
        if self.extent == Extent::Heads && keys.len() > 2 * ENDS {
            keys.drain(ENDS..keys.len() - ENDS);
        }
        let header = self.header(id)?;
        let named =
            [&header, &about].iter().any(|own| !own["workspaceIdentifier"]["uri"].is_null());
        let folder = (!named).then(|| self.folder(root.map_or(id, String::as_str))).transpose()?;
        self.send(&json!({
            "session": id, "parent": parent, "root": root, "child": is_child,
            "about": about, "header": header, "folder": folder,
        }));
        for bubble in inline.as_array().into_iter().flatten() {
            self.send(&json!({"bubble": bubble}));
        }
        let mut next = 0;
        for (place, _, key) in keys {
            let mut bubble = self.value(&key)?;
            let contents = self.contents(&mut bubble)?;
            // Listed bubbles can be missing or cut, and the prompt before one is not in force.
            let lost = next..place.saturating_add(usize::from(!bubble.is_object()));
            if may_be_prompts.range(lost).next().is_some() {
                self.send(&json!({"lost": true}));
            }
            next = place.saturating_add(1);
            let unlisted = place == usize::MAX && !order.is_empty();
            self.send(&json!({"bubble": bubble, "unlisted": unlisted, "contents": contents}));
        }
        Ok(())
    }
}
