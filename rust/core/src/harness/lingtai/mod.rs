//! LingTai: an agent's folder is the session, and each `daemons/em-<id>/` run is one of its agents.
//!
//! A run does not record the call that started it; the parent's log does. A run on a CLI backend
//! keeps at most previews of its calls, and Python joins it to that CLI's own transcript.

mod dispatch;
mod reader;
mod tools;

use std::path::{Path, PathBuf};
use tools::TOOLS;

use super::{Context, Description, Harness, Reader, Standing, Table};
use crate::harness::Home;
use crate::harness::source::{Class, PathParts, Source, with_parts};
use crate::io::disk::{self, EntryKind, Folder, children, files_below};
use crate::io::json::{self, Value};
use crate::model::{Event, EventType, Identity};
use crate::read::{self, Each, Sink, State};

pub struct LingTai;

const STORE: &str = ".lingtai";
/// How many folders below a home a store may lie.
const DEEPEST_STORE: usize = 4;

static DESCRIPTION: Description = Description {
    name: "lingtai",
    title: "LingTai",
    store: Some(STORE),
    agents_are_threads: true,
    agents_log_above: true,
    hands_off: true,
    tools: &TOOLS,
    cuts_text: true,
    ..Description::USUAL
};

/// How many levels above a file its run's folder is.
fn run_level(parts: &PathParts) -> Option<usize> {
    let is_run = |&level: &usize| {
        let placed = parts.up(level + 1) == "daemons";
        let named = parts.up(level).starts_with("em-");
        placed && named || (placed || named) && parts.ancestor(level).join("daemon.json").exists()
    };
    (1..=2).find(is_run)
}

/// The agent's folder and, for a run's file, the run's.
fn folders(path: &Path) -> (PathBuf, Option<PathBuf>) {
    with_parts(path, |parts| match run_level(parts) {
        Some(level) => {
            (parts.ancestor(level + 2).to_owned(), Some(parts.ancestor(level).to_owned()))
        }
        None => (
            parts
                .ancestor(if parts.up(1) == "logs" || parts.up(1) == "history" { 2 } else { 1 })
                .to_owned(),
            None,
        ),
    })
}

fn transcripts(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        ["logs", "history"].iter().flat_map(|name| files_below(&folder.join(name), 0)).collect();
    files.retain(|file| Source::at(file).class == Class::Transcript);
    files
}

fn member(file: &Path, key: &str) -> Option<String> {
    json::with_parsed(&disk::read_small(file).ok()?, |object| object.get(key).string())?
}

/// Stops at the first call that is recorded whole.
struct WholeCall(bool);

impl Sink for WholeCall {
    fn event(&mut self, _: &Event) {}

    fn end(&mut self, record: Option<Value>, _: &State) -> bool {
        self.0 = record.is_some_and(|record| record.get("event").is("daemon_tool_call"));
        !self.0
    }
}

/// A run inside the parent's process logs its whole calls there, and only previews in `events`.
fn has_whole_calls(events: &Path, run: &str, agent: &Path, context: Context) -> bool {
    let logged_above = || {
        context.table("runs", agent, || {
            let mut table = Table::new();
            let mut note = Each(|event: &Event| {
                table.extend(event.call.map(|_| (event.stamp.agent.clone(), Vec::new())));
            });
            for file in transcripts(agent) {
                read::look_up(&file, context.shallow(), &mut note);
            }
            table
        })
    };
    let mut own = WholeCall(false);
    if context.memo.is_some() {
        read::look_up(events, context.shallow(), &mut own);
    }
    own.0 || logged_above().contains_key(run)
}

impl Harness for LingTai {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    /// There is no global store: each project has its own.
    fn scattered_roots(&self, home: &Home) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut pending = vec![(home.path.clone(), 1)];
        while let Some((path, depth)) = pending.pop() {
            let Ok(folder) = Folder::open(&path) else { continue };
            let _ = folder.list(|name, kind| {
                let hidden = name.as_encoded_bytes().starts_with(b".");
                let bulky = ["node_modules", "Library", "AppData", "target", "venv"]
                    .iter()
                    .any(|big| name == *big);
                if name == STORE && disk::follow(&path.join(name)).is_ok_and(|meta| meta.is_dir()) {
                    found.push(path.join(name));
                } else if kind == EntryKind::Folder && depth < DEEPEST_STORE && !hidden && !bulky {
                    pending.push((path.join(name), depth + 1));
                }
            });
        }
        found.sort();
        found
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        let record = Class::Metadata("run record");
        if run_level(parts).is_some() {
            return Some(match parts.jsonl().or(parts.stem(".json")).or(parts.stem(".txt")) {
                Some("events" | "chat_history") => Class::Transcript,
                Some("daemon") => Class::Log,
                Some("result" | "daemon_completion") => Class::Text,
                _ if parts.name.starts_with(".prompt") => Class::Text,
                // Launch settings can hold the environment of MCP servers.
                Some("claude-mcp-config" | "supervisor_manifest") => {
                    Class::Skip("run launch settings")
                }
                _ if parts.stem(".log").is_some() || parts.up(1) == "followups" => Class::Text,
                _ if parts.name.ends_with(".lock") => Class::Skip("lock file"),
                _ => record,
            });
        }
        let in_agent = || parts.up(3) == STORE || parts.ancestor(2).join("daemons").is_dir();
        match (parts.up(1), parts.jsonl()) {
            ("logs", Some("events")) if in_agent() => Some(Class::Transcript),
            ("logs", Some("token_ledger")) if in_agent() => Some(record),
            ("history", Some(_)) if in_agent() => Some(Class::Log),
            _ => (parts.stem(".json") == Some(".agent")).then_some(record),
        }
    }

    fn sniff(&self, record: Value) -> bool {
        let [event, kind, address, ts] = record.pick(["event", "type", "address", "ts"]);
        ts.exists()
            && (event.word().starts_with(b"daemon_") || kind.is_string() && address.exists())
    }

    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a> {
        let name =
            |folder: &Path| folder.file_name().map(|name| name.to_string_lossy().into_owned());
        let (agent, run) = folders(&source.path);
        let about = |key| run.as_ref().and_then(|run| member(&run.join("daemon.json"), key));
        let own = member(&agent.join(".agent.json"), "agent_id");
        identity.session_id = own.or_else(|| about("parent_addr")).or(name(&agent));
        identity.agent_id = run.as_deref().and_then(name);
        identity.agent_type = about("backend");
        identity.first_prompt = about("task");
        identity.aliases.extend(about("run_id"));
        let previews_only =
            identity.agent_type.as_ref().is_some_and(|backend| backend != "lingtai");
        let is_events = with_parts(&source.path, |parts| parts.jsonl() == Some("events"));
        let native_run = identity.agent_id.as_ref().filter(|_| is_events && !previews_only);
        let detailed =
            native_run.is_some_and(|run| has_whole_calls(&source.path, run, &agent, context));
        Box::new(reader::LingTaiReader {
            detailed,
            previews_only,
            open: Vec::new(),
            state: run.filter(|_| is_events).map(|run| run.join("daemon.json")),
            dispatches: dispatch::Dispatches::new(agent, context),
        })
    }

    fn parents(&self, path: &Path, _: &Identity, _: Context) -> Vec<PathBuf> {
        transcripts(&folders(path).0)
    }

    fn family(&self, path: &Path, _: &Identity, _: Context) -> Vec<PathBuf> {
        let (agent, run) = folders(path);
        let mut all = children(&agent.join("daemons"));
        all.extend(run.filter(|run| !all.contains(run)));
        let mut files: Vec<_> =
            [agent].iter().chain(&all).flat_map(|folder| transcripts(folder)).collect();
        if files.is_empty() {
            files.push(path.to_owned());
        }
        files
    }

    fn is_handoff(&self, source: &Source) -> bool {
        source.path.ends_with("daemon.json")
    }

    fn standing(&self, parts: &PathParts) -> Standing {
        if parts.name.starts_with("chat_history.") {
            Standing::Secondary
        } else {
            Standing::Primary
        }
    }

    fn text_is(&self, parts: &PathParts) -> EventType {
        if parts.name.starts_with("result") { EventType::Message } else { EventType::Context }
    }
}
