//! The trees of small files that came before the database.
//!
//! | Tree | Session | Message | Part |
//! |---|---|---|---|
//! | Shared, in `storage/` | `session/<project>/<ses>` | `message/<ses>/<msg>` | `part/<msg>/<prt>` |
//! | A project's, in `storage/session/` | `info/<ses>` | `message/<ses>/<msg>` | `part/<ses>/<msg>/<prt>` |
//!
//! A session's file stands for its messages and parts. If it is gone, its first message does. A
//! part whose message is gone, as after a revert, is read alone.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::records::{Message, Records, root_of};
use crate::harness::{Class, Context, PathParts, Table, with_parts};
use crate::io::disk::{self, children};
use crate::io::json;

const PIECE: Class = Class::Metadata("OpenCode message or part (read with its session)");

/// A file's place in a tree.
struct Place<'a> {
    /// The folder that has `message` and `part`.
    top: &'a Path,
    /// The id of the file's session or, for a part, of its message.
    owner: &'a str,
    is_session: bool,
}

fn place<'a>(parts: &'a PathParts) -> Option<Place<'a>> {
    let (level, owner) = match parts.name.get(..4)? {
        "ses_" if parts.up(1) == "info" && parts.up(2) == "session" => (2, parts.stem(".json")?),
        "ses_" if parts.up(2) == "session" => (3, parts.stem(".json")?),
        "msg_" if parts.up(2) == "message" => (3, parts.up(1)),
        "prt_" if parts.up(2) == "part" => (3, parts.up(1)),
        "prt_" if parts.up(3) == "part" => (4, parts.up(1)),
        _ => return None,
    };
    parts.stem(".json")?;
    Some(Place { top: parts.ancestor(level), owner, is_session: parts.name.starts_with("ses_") })
}

pub fn holds(parts: &PathParts) -> bool {
    place(parts).is_some()
}

/// A folder's present files with their ids, in the order of those.
fn listed(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    children(folder).into_iter().filter_map(|file| {
        Some((file.file_name()?.to_str()?.strip_suffix(".json")?.to_owned(), file))
    })
}

fn session_folders(top: &Path) -> Vec<PathBuf> {
    [children(&top.join("session")), vec![top.join("info")]].concat()
}

fn part_folders(top: &Path, session: &str, message: &str) -> [PathBuf; 2] {
    [top.join("part").join(message), top.join("part").join(session).join(message)]
}

/// By the id of a session or a message: the file that it is read with.
type Leads = HashMap<String, PathBuf>;

fn leads(top: &Path) -> Leads {
    let mut leads: Leads = session_folders(top).iter().flat_map(|own| listed(own)).collect();
    for folder in children(&top.join("message")) {
        let session = folder.file_name().unwrap_or_default().to_string_lossy();
        for (message, file) in listed(&folder) {
            let lead = leads.entry(session.to_string()).or_insert(file).clone();
            leads.insert(message, lead);
        }
    }
    leads
}

/// The file that a message or a part is read with.
pub fn read_with(parts: &PathParts) -> Option<PathBuf> {
    // Classifying has no scan to keep this in, and a scan's threads end with it.
    thread_local!(static LATEST: RefCell<(PathBuf, Leads)> = RefCell::default());
    let place = place(parts)?;
    LATEST.with_borrow_mut(|(top, known)| {
        if top != place.top {
            (*top, *known) = (place.top.to_owned(), leads(place.top));
        }
        known.get(place.owner).cloned()
    })
}

pub fn classify(parts: &PathParts) -> Option<Class> {
    if place(parts)?.is_session {
        return Some(Class::Converted);
    }
    Some(match read_with(parts) {
        Some(lead) if lead == parts.folder.join(parts.name) => Class::Converted,
        // An archive's earlier version of a file is no part of the session as it is now.
        Some(_) if parts.name.ends_with(".json") => PIECE,
        _ => Class::Transcript,
    })
}

/// For a folder of messages or parts: the files that those are read with.
pub fn sessions_behind(path: &Path) -> Vec<PathBuf> {
    let is_pieces = |own: &&Path| own.ends_with("message") || own.ends_with("part");
    let Some(pieces) = path.ancestors().take(3).find(is_pieces).filter(|_| path.is_dir()) else {
        return Vec::new();
    };
    let mut leads = pieces.parent().map(leads).unwrap_or_default();
    if pieces != path {
        leads.retain(|id, _| path.ends_with(id));
    }
    let mut files: Vec<_> = leads.into_values().collect();
    files.sort();
    files.dedup();
    files
}

/// The tree and the session of a file that stands for one.
fn session_at(path: &Path) -> Option<(PathBuf, String)> {
    let is_part = path.file_name()?.as_encoded_bytes().starts_with(b"prt_");
    let own = |parts: &PathParts| place(parts).map(|own| (own.top.into(), own.owner.into()));
    with_parts(path, own).filter(|_| !is_part)
}

/// Another session of the tree that this file lies in. Relatives share a project.
pub fn session_file(near: &Path, id: &str) -> Option<PathBuf> {
    let (top, _) = session_at(near).filter(|_| !id.contains(['/', '\\']))?;
    let file =
        |folder: PathBuf| Some(folder.join(format!("{id}.json"))).filter(|own| own.is_file());
    file(near.parent()?.into()).or_else(|| session_folders(&top).into_iter().find_map(file))
}

fn root(near: &Path, id: &str) -> String {
    root_of(id, |own| {
        let info = disk::read_small(&session_file(near, own)?).ok()?;
        json::with_parsed(&info, |info| info.get("parentID").string())?
    })
}

pub fn family(path: &Path, session: Option<&str>, context: Context) -> Vec<PathBuf> {
    let Some(((top, _), session)) = session_at(path).zip(session) else { return Vec::new() };
    let by_root = context.table("opencode families", &top, || {
        let mut table = Table::new();
        for (id, file) in session_folders(&top).iter().flat_map(|own| listed(own)) {
            let root = root(&file, &id);
            let members = table.entry(root.clone()).or_default();
            members.insert(if root == id { 0 } else { members.len() }, file);
        }
        table
    });
    by_root.get(session).cloned().unwrap_or_default()
}

/// The files of a session's messages and parts.
pub fn pieces(path: &Path) -> Vec<PathBuf> {
    let Some((top, session)) = session_at(path) else { return Vec::new() };
    let mut files = Vec::new();
    for (id, file) in listed(&top.join("message").join(&session)) {
        files.push(file);
        files.extend(part_folders(&top, &session, &id).iter().flat_map(|own| children(own)));
    }
    files
}

/// Reads files, and remembers the first fault: one file must not hide the rest.
#[derive(Default)]
struct Files(Option<io::Error>);

impl Files {
    fn read(&mut self, file: &Path) -> Vec<u8> {
        let read = disk::read_small(file).and_then(|bytes| match bytes.trim_ascii() {
            [] => Err(io::Error::other("the file is empty")),
            _ => Ok(bytes),
        });
        read.unwrap_or_else(|error| {
            let name = file.file_name().unwrap_or_default().display();
            self.0.get_or_insert(io::Error::other(format!("{name}: {}", disk::describe(&error))));
            Vec::new()
        })
    }
}

pub fn convert(path: &Path, records: &mut Records) -> io::Result<()> {
    let (top, session) = session_at(path).ok_or_else(|| io::Error::other("not in a tree"))?;
    let mut files = Files::default();
    let is_session =
        path.file_name().is_some_and(|own| own.as_encoded_bytes().starts_with(b"ses_"));
    let info = if is_session { files.read(path) } else { Vec::new() };
    records.session(&session, &root(path, &session), &info);
    let mut messages: Vec<_> = listed(&top.join("message").join(&session)).collect();
    // Ids wrap around, so the time comes first. One that has none stays after the one before.
    let mut latest = None;
    messages.sort_by_cached_key(|(_, file)| {
        let time = json::with_parsed(&files.read(file), |own| own.get("time").get("created").int());
        latest = time.flatten().or(latest);
        latest
    });
    records.choose(&mut messages);
    for (id, file) in &messages {
        if !records.going {
            break;
        }
        let folders = part_folders(&top, &session, id);
        let parts = folders.iter().flat_map(|own| listed(own));
        let parts: Vec<_> = parts.map(|(_, part)| files.read(&part)).collect();
        let info = &files.read(file);
        records.message(Message { id, r#type: None, is_superseded: false, info, parts: &parts });
    }
    files.0.map_or(Ok(()), Err)
}
