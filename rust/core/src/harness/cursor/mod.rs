//! Cursor keeps a session in up to three places: a transcript (JSONL or text), the CLI's
//! `store.db` and the IDE's `state.vscdb`. A transcript has no call ids, results or cwd, so it
//! gives way to a database that holds the same session.

mod chat;
mod composers;
mod database;
mod reader;
mod sqlite;
mod text;

use std::io;
use std::path::{Path, PathBuf};

use self::database::Extent;
use super::{Context, Feed, Harness, Reader, Table};
use crate::disk::{Opened, children, files_below};
use crate::event::Identity;
use crate::json::Value;
use crate::layout::{Class, Source, Spot, with_spot};
use crate::roots::Home;

pub struct Cursor;

const TRANSCRIPTS: &str = "agent-transcripts";

fn stem<'a>(spot: &'a Spot) -> &'a str {
    spot.jsonl().or(spot.stem(".txt")).unwrap_or(spot.name)
}

/// A database's name, also with the suffix of a version kept by an archive.
fn is_database(spot: &Spot) -> bool {
    spot.stem(".vscdb") == Some("state") && spot.under("Cursor")
        || spot.stem(".db") == Some("store") && spot.level("chats") == Some(3)
        || spot.stem(".db") == Some("index") && spot.under("sdk-agent-store")
}

fn is_lone_log(spot: &Spot) -> bool {
    let database = spot.name.strip_suffix("-wal");
    database.is_some_and(|name| spot.size_of(name) == 0) && spot.size_of(spot.name) > 0
}

/// The session under which a top-level transcript also lies, if there is just one.
fn also_under(spot: &Spot, context: Context) -> Option<String> {
    let folder = spot.ancestor(spot.level(TRANSCRIPTS)?);
    let table = context.table("cursor children", folder, || {
        let mut table = Table::new();
        for session in children(folder) {
            for child in children(&session.join("subagents")) {
                let sessions =
                    table.entry(with_spot(&child, |spot| stem(spot).into())).or_default();
                sessions.push(session.clone());
                sessions.dedup();
            }
        }
        table
    });
    let [only] = &table.get(stem(spot))?[..] else { return None };
    Some(only.file_name()?.to_string_lossy().into_owned())
}

impl Harness for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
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

    fn classify(&self, spot: &Spot) -> Option<Class> {
        if spot.name.starts_with(['s', 'i']) && is_database(spot) {
            return Some(match spot.name {
                _ if is_lone_log(spot) => Class::Converted,
                name if name.contains("-wal") => {
                    Class::Metadata("database log (read with its database)")
                }
                name if name.contains("-shm")
                    || name.contains("-journal")
                    || name.contains("options") =>
                {
                    Class::Skip("database side file")
                }
                _ => Class::Converted,
            });
        }
        if spot.up(1) == "agent-tools" && spot.stem(".txt").is_some() {
            return Some(Class::Spill);
        }
        let Some(level) = spot.level(TRANSCRIPTS).filter(|&level| level <= 3) else {
            let meta = spot.name == "meta.json" && spot.level("chats") == Some(3);
            let ide = spot.under("Cursor") && spot.under("User") && spot.jsonl().is_none();
            return meta
                .then_some(Class::Metadata("Cursor metadata"))
                .or(ide.then_some(Class::Skip("editor state")));
        };
        match spot.stem(".txt") {
            Some(stem) => {
                let jsonl = format!("{stem}.jsonl");
                let twins = [Path::new(stem).join(&jsonl), jsonl.into()];
                Some(if twins.iter().any(|twin| spot.size_of(twin) > 0) {
                    Class::Skip("text twin of a transcript")
                } else {
                    Class::Converted
                })
            }
            // People give this name to folders of their own; there the records decide.
            None if spot.up(level + 2) != "projects" => None,
            None => spot.jsonl().map(|_| Class::Transcript),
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
        with_spot(&source.path, |spot| {
            let text = source.class == Class::Converted && spot.stem(".txt").is_some();
            if source.class != Class::Transcript && !text {
                return;
            }
            identity.session_id = Some(stem(spot).to_owned());
            let above = (spot.up(1) == "subagents").then(|| spot.up(2).to_owned());
            if let Some(session) = above.or_else(|| also_under(spot, context)) {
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
        let mut files = with_spot(path, |spot| {
            if spot.level("chats") == Some(3) {
                // A child chat is a sibling, and only its own database says whose it is.
                return files_below(spot.ancestor(2), 1);
            }
            let beside = if spot.up(1) == "subagents" { 3 } else { 1 };
            let folder = spot.ancestor(spot.level(TRANSCRIPTS).unwrap_or(beside));
            let mut files = children(folder);
            files.retain(|file| with_spot(file, |spot| stem(spot) == session) && file.is_file());
            files.extend(files_below(&folder.join(session), 1));
            files
        });
        files.retain(|file| matches!(Source::at(file).class, Class::Transcript | Class::Converted));
        files.sort_by_key(|file| file.components().count());
        if !files.iter().any(|file| file == path) {
            files.insert(0, path.to_owned());
        }
        files
    }

    fn id_in_path<'a>(&self, spot: &'a Spot) -> Option<&'a str> {
        spot.under(TRANSCRIPTS)
            .then(|| if spot.up(1) == "subagents" { spot.up(2) } else { stem(spot) })
    }

    fn convert(&self, source: &Source, opened: &Opened, feed: &mut Feed) -> io::Result<()> {
        convert(source, opened, Extent::Whole, feed)
    }

    fn convert_heads(&self, source: &Source, opened: &Opened, feed: &mut Feed) -> io::Result<()> {
        convert(source, opened, Extent::Heads, feed)
    }
}

fn convert(source: &Source, opened: &Opened, extent: Extent, feed: &mut Feed) -> io::Result<()> {
    if with_spot(&source.path, |spot| spot.stem(".txt").is_some()) {
        text::convert(opened, feed)
    } else {
        database::convert(&source.path, opened, extent, feed)
    }
}
