//! Cursor keeps a session in up to three places: a transcript (JSONL or text), the CLI's
//! `store.db` and the IDE's `state.vscdb`. A transcript has no call ids, results or cwd, so it
//! gives way to a database that holds the same session.

mod chat;
mod composers;
mod contents;
mod database;
mod reader;
mod text;
mod tools;
mod verdict;

use std::io;
use std::path::{Path, PathBuf};
pub use tools::TOOLS;

use super::{AgentIds, Context, Description, Extent, Feed, Harness, Reader, Table, Twins};
use crate::harness::Home;
use crate::harness::source::{Class, PathParts, Source, with_parts};
use crate::io::disk::{Opened, children, files_below};
use crate::io::json::Value;
use crate::model::Identity;

pub struct Cursor;

static DESCRIPTION: Description = Description {
    name: "cursor",
    title: "Cursor",
    variables: &["CURSOR_CONFIG_DIR"],
    store: Some(".cursor"),
    minor_roots: &["workspaceStorage"],
    precedence: Some(3),
    agents_are_threads: true,
    agent_ids: AgentIds::Everywhere,
    stable_call_ids: false,
    twins: Twins::All,
    tools: &TOOLS,
    ..Description::USUAL
};

const TRANSCRIPTS: &str = "agent-transcripts";

fn stem<'a>(parts: &'a PathParts) -> &'a str {
    parts.jsonl().or(parts.stem(".txt")).unwrap_or(parts.name)
}

/// A database's name, also with the suffix of a version kept by an archive.
fn is_database(parts: &PathParts) -> bool {
    parts.stem(".vscdb") == Some("state") && parts.under("Cursor")
        || parts.stem(".db") == Some("store") && parts.level("chats") == Some(3)
        || parts.stem(".db") == Some("index") && parts.under("sdk-agent-store")
}

fn is_lone_log(parts: &PathParts) -> bool {
    let database = parts.name.strip_suffix("-wal");
    database.is_some_and(|name| parts.size_of(name) == 0) && parts.size_of(parts.name) > 0
}

/// The session under which a top-level transcript also lies, if there is just one.
fn also_under(parts: &PathParts, context: Context) -> Option<String> {
    let folder = parts.ancestor(parts.level(TRANSCRIPTS)?);
    let table = context.table("cursor children", folder, || {
        let mut table = Table::new();
        for session in children(folder) {
            for child in children(&session.join("subagents")) {
                let sessions =
                    table.entry(with_parts(&child, |parts| stem(parts).into())).or_default();
                sessions.push(session.clone());
                sessions.dedup();
            }
        }
        table
    });
    let [only] = &table.get(stem(parts))?[..] else { return None };
    Some(only.file_name()?.to_string_lossy().into_owned())
}

impl Harness for Cursor {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        // The rest of these folders is editor extensions and caches.
        let mut bases = vec![home.path.join(".cursor")];
        bases.extend(home.variable("CURSOR_CONFIG_DIR"));
        bases.extend(home.config().iter().map(|config| config.join("cursor")));
        let mut roots: Vec<_> =
            bases.iter().flat_map(|b| [b.join("projects"), b.join("chats")]).collect();
        for user in home.app_data().iter().map(|data| data.join("Cursor/User")) {
            roots.extend([user.join("globalStorage"), user.join("workspaceStorage")]);
        }
        roots
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        if parts.name.starts_with(['s', 'i']) && is_database(parts) {
            return Some(match parts.name {
                _ if is_lone_log(parts) => Class::Database,
                name if name.contains("-wal") => {
                    Class::Metadata("database log (read with its database)")
                }
                name if name.contains("-shm")
                    || name.contains("-journal")
                    || name.contains("options") =>
                {
                    Class::Skip("database side file")
                }
                _ => Class::Database,
            });
        }
        if parts.up(1) == "agent-tools" && parts.stem(".txt").is_some() {
            return Some(Class::Spill);
        }
        let Some(level) = parts.level(TRANSCRIPTS).filter(|&level| level <= 3) else {
            let meta = parts.name == "meta.json" && parts.level("chats") == Some(3);
            let ide = parts.under("Cursor") && parts.under("User") && parts.jsonl().is_none();
            return meta
                .then_some(Class::Metadata("Cursor metadata"))
                .or(ide.then_some(Class::Skip("editor state")));
        };
        match parts.stem(".txt") {
            Some(stem) => {
                let jsonl = format!("{stem}.jsonl");
                let twins = [Path::new(stem).join(&jsonl), jsonl.into()];
                Some(if twins.iter().any(|twin| parts.size_of(twin) > 0) {
                    Class::Skip("text twin of a transcript")
                } else {
                    Class::Converted
                })
            }
            // People give this name to folders of their own; there the records decide.
            None if parts.up(level + 2) != "projects" => None,
            None => parts.jsonl().map(|_| Class::Transcript),
        }
    }

    fn sniff(&self, record: Value) -> bool {
        let [role, message, kind] = record.pick(["role", "message", "type"]);
        role.is_string() && message.is_object() && !kind.exists()
    }

    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a> {
        with_parts(&source.path, |parts| {
            if !matches!(source.class, Class::Transcript | Class::Converted) {
                return;
            }
            identity.session_id = Some(stem(parts).to_owned());
            let above = (parts.up(1) == "subagents").then(|| parts.up(2).to_owned());
            if let Some(session) = above.or_else(|| also_under(parts, context)) {
                identity.agent_id = identity.session_id.replace(session);
                identity.parent_id.clone_from(&identity.session_id);
            }
        });
        Box::<reader::CursorReader>::default()
    }

    fn family(&self, path: &Path, identity: &Identity, _: Context) -> Vec<PathBuf> {
        let Some(session) = identity.session_id.as_deref().filter(|id| !id.contains(['/', '\\']))
        else {
            return vec![path.to_owned()];
        };
        let mut files = with_parts(path, |parts| {
            if parts.level("chats") == Some(3) {
                // A child chat is a sibling, and only its own database says whose it is.
                return files_below(parts.ancestor(2), 1);
            }
            let beside = if parts.up(1) == "subagents" { 3 } else { 1 };
            let folder = parts.ancestor(parts.level(TRANSCRIPTS).unwrap_or(beside));
            let mut files = children(folder);
            files.retain(|file| with_parts(file, |parts| stem(parts) == session) && file.is_file());
            files.extend(files_below(&folder.join(session), 1));
            files
        });
        files.retain(|file| {
            matches!(Source::at(file).class, Class::Transcript | Class::Converted | Class::Database)
        });
        files.sort_by_key(|file| file.components().count());
        if !files.iter().any(|file| file == path) {
            files.insert(0, path.to_owned());
        }
        files
    }

    fn id_in_path<'a>(&self, parts: &'a PathParts) -> Option<&'a str> {
        parts
            .under(TRANSCRIPTS)
            .then(|| if parts.up(1) == "subagents" { parts.up(2) } else { stem(parts) })
    }

    fn sniff_database(&self, tables: &[String]) -> bool {
        let has = |name| tables.iter().any(|table| table == name);
        has("blobs") && has("meta") || has("cursorDiskKV") || has("ItemTable") || has("run_events")
    }

    fn accompanied(&self, parts: &PathParts) -> Option<PathBuf> {
        match parts.name {
            name if name.contains("-wal") => Some(parts.folder.join(name.replace("-wal", ""))),
            _ => (parts.level("chats") == Some(3)).then(|| parts.folder.join("store.db")),
        }
    }

    fn convert(
        &self,
        source: &Source,
        opened: &Opened,
        extent: Extent,
        feed: &mut Feed,
    ) -> io::Result<()> {
        match source.class {
            Class::Database => database::convert(&source.path, opened, extent, feed),
            _ => text::convert(opened, feed),
        }
    }
}
