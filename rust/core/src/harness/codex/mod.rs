//! Codex: one rollout for each thread, children included, under `sessions/` or
//! `archived_sessions/`. A child names its parent but never the call that spawned it, and may
//! open with a copy of the parent's history.

mod children;
mod history;
mod reader;
mod scripts;
mod tools;
mod user;
mod verdict;
mod wording;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use tools::TOOLS;

use super::{Context, Description, Harness, LogReader, Reader, Standing, Table, Twins};
use crate::harness::Home;
use crate::harness::source::{Class, PathParts, Source, is_uuid, with_parts};
use crate::io::disk::files_below;
use crate::io::json::Value;
use crate::model::Identity;
use crate::read;

pub struct Codex;

static DESCRIPTION: Description = Description {
    name: "codex",
    title: "Codex",
    variables: &["CODEX_HOME"],
    store: Some(".codex"),
    session_folders: &STORES,
    key_files: &["auth.json"],
    agents_are_threads: true,
    locates_one_thread: true,
    twins: Twins::SameName,
    links_prove_agents: true,
    agents_have_files: true,
    tools: &TOOLS,
    splits_words: true,
    ..Description::USUAL
};

const STORES: [&str; 2] = ["sessions", "archived_sessions"];

/// `rollout-<time>-<thread>`, with `_<rollout>` after it if the thread was reverted.
fn thread_in_name<'a>(parts: &'a PathParts) -> Option<&'a str> {
    let stem = parts.jsonl().or(parts.stem(".json"))?.strip_prefix("rollout-")?;
    stem.get("2026-01-01T00-00-00-".len()..)?.split('_').next().filter(|id| is_uuid(id))
}

/// The folders to look in for a rollout's relatives, and how deep.
fn store(path: &Path) -> (PathBuf, Vec<PathBuf>, usize) {
    with_parts(path, |parts| {
        match STORES.iter().filter_map(|name| parts.level(name)).min().filter(|&level| level <= 4) {
            Some(level) => {
                let root = parts.ancestor(level + 1);
                (root.to_owned(), STORES.map(|name| root.join(name)).to_vec(), 3)
            }
            None => (parts.folder.to_owned(), vec![parts.folder.to_owned()], 0),
        }
    })
}

fn threads(path: &Path, context: Context) -> Arc<Table> {
    let (root, folders, depth) = store(path);
    context.table("threads", &root, || {
        let mut table = Table::new();
        for file in folders.iter().flat_map(|folder| files_below(folder, depth)) {
            if Source::at(&file).class == Class::Transcript {
                let named = with_parts(&file, |parts| thread_in_name(parts).map(str::to_owned));
                let read = || context.header(&file).and_then(|own| own.agent_id.or(own.session_id));
                table.entry(named.or_else(read).unwrap_or_default()).or_default().push(file);
            }
        }
        table
    })
}

fn files_of(thread: &str, near: &Path, context: Context) -> Vec<PathBuf> {
    threads(near, context).get(thread).cloned().unwrap_or_default()
}

/// The thread that this one descends from, as far as the files between them exist.
fn root_of(thread: &str, near: &Path, context: Context) -> String {
    context.root(&store(near).0, thread, |id| {
        let own = context.header(files_of(id, near, context).first()?)?;
        own.agent_id.and(own.parent_id)
    })
}

/// The files of a thread and of all that it came from. Unlike `root_of`, this follows forks.
fn sources(mut next: Option<String>, near: &Path, context: Context) -> Vec<PathBuf> {
    let mut files = Vec::new();
    while let Some(found) = next.take().map(|id| files_of(&id, near, context))
        && let Some(file) = found.first().filter(|file| !files.contains(*file))
    {
        next = context.header(file).and_then(|above| above.parent_id);
        files.extend(found);
    }
    files
}

impl Harness for Codex {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        [home.path.join(".codex")].into_iter().chain(home.variable("CODEX_HOME")).collect()
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        if !parts.name.starts_with("rollout-") {
            return match parts.up(1) {
                ".codex" => parts.jsonl().map(|_| Class::Log),
                "shell_snapshots" => Some(Class::Residue("shell snapshot")),
                "log" if parts.name.starts_with("codex-") && parts.stem(".log").is_some() => {
                    Some(Class::Residue("debug log"))
                }
                _ => None,
            };
        }
        let in_store = || STORES.iter().any(|name| parts.under(name));
        parts.jsonl().or(parts.stem(".json").filter(|_| in_store()))?;
        // A plain file that is smaller than its compressed twin has lost something.
        let whole = |plain| parts.size_of(plain) >= parts.size_of(parts.name).max(1);
        let twin = parts.name.strip_suffix(".zst").is_some_and(whole);
        Some(if twin { Class::Skip("compressed twin of a rollout") } else { Class::Transcript })
    }

    fn sniff(&self, record: Value) -> bool {
        let [kind, payload, id, git, items, session] =
            record.pick(["type", "payload", "id", "git", "items", "session"]);
        let header = id.exists() && record.members().any(|(key, _)| key.is("instructions"));
        kind.is_string() && (payload.is_object() || record.get("call_id").exists())
            || !kind.exists() && (header || id.exists() && git.is_object())
            || record.get("record_type").is("state")
            || session.is_object() && items.is_array()
    }

    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        _: &mut Identity,
    ) -> Box<dyn Reader + 'a> {
        if source.class == Class::Log {
            return Box::new(LogReader);
        }
        Box::new(reader::CodexReader::new(&source.path, context))
    }

    /// A shell snapshot is named after its thread.
    fn side_identity(&self, source: &Source, context: Context) -> Identity {
        with_parts(&source.path, |parts| {
            let thread = parts.name.split('.').next().filter(|name| is_uuid(name));
            let Some(thread) = thread else { return Identity::default() };
            let within = parts.ancestor(2).join(STORES[0]).join(parts.name);
            let rollout = files_of(thread, &within, context).into_iter().next();
            let whole = rollout.map(|path| read::extent_of(&path, context)).unwrap_or_default();
            Identity { session_id: Some(thread.to_owned()), ..whole }
        })
    }

    fn parents(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        identity.parent_id.as_ref().map_or_else(Vec::new, |id| files_of(id, path, context))
    }

    fn family(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        let Some(session) = &identity.session_id else { return vec![path.to_owned()] };
        let threads = threads(path, context);
        let below = context.table("children", &store(path).0, || {
            let mut table = Table::new();
            for file in threads.values().flatten() {
                let Some(own) = context.header(file).filter(|own| own.agent_id.is_some()) else {
                    continue;
                };
                // An old child names only its parent, which a shallow read takes for the root.
                let root = own.session_id.map(|id| root_of(&id, path, context));
                table.entry(root.unwrap_or_default()).or_default().push(file.clone());
            }
            table.values_mut().for_each(|files| files.sort());
            table
        });
        let mut files = files_of(session, path, context);
        files.extend(below.get(session).into_iter().flatten().cloned());
        if !files.iter().any(|file| file == path) {
            files.push(path.to_owned());
        }
        files
    }

    fn originals(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        sources(identity.parent_id.clone(), path, context)
    }

    fn error_text<'a>(&self, output: &'a str) -> &'a str {
        wording::error_text(output)
    }

    fn standing(&self, parts: &PathParts) -> Standing {
        if parts.under("archived_sessions") { Standing::Shelved } else { Standing::Primary }
    }

    fn id_in_path<'a>(&self, parts: &'a PathParts) -> Option<&'a str> {
        thread_in_name(parts)
    }
}
