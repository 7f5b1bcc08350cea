//! LingTai: an agent's folder is the session, and each `daemons/em-<id>/` run is one of its agents.
//!
//! A run does not record the call that started it; the parent's log does. A run on a CLI backend
//! keeps at most previews of its calls, and Python joins it to that CLI's own transcript.

mod dispatch;
mod reader;

use std::path::{Path, PathBuf};

use super::{Context, Harness, Reader, Table};
use crate::disk::{self, children, files_below};
use crate::event::{Event, Identity, What};
use crate::json::{self, Value};
use crate::layout::{Class, Source, Spot, with_spot};
use crate::roots::Home;
use crate::transcript::{self, Each, Sink, State};

pub struct LingTai;

/// How many levels above a file its run's folder is.
fn run_level(spot: &Spot) -> Option<usize> {
    let is_run = |&level: &usize| {
        let placed = spot.up(level + 1) == "daemons";
        let named = spot.up(level).starts_with("em-");
        placed && named || (placed || named) && spot.ancestor(level).join("daemon.json").exists()
    };
    (1..=2).find(is_run)
}

/// The agent's folder and, for a run's file, the run's.
fn folders(path: &Path) -> (PathBuf, Option<PathBuf>) {
    with_spot(path, |spot| match run_level(spot) {
        Some(level) => (spot.ancestor(level + 2).to_owned(), Some(spot.ancestor(level).to_owned())),
        None => (
            spot.ancestor(if spot.up(1) == "logs" || spot.up(1) == "history" { 2 } else { 1 })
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
                transcript::look_up(&file, context.shallow(), &mut note);
            }
            table
        })
    };
    let mut own = WholeCall(false);
    if context.memo.is_some() {
        transcript::look_up(events, context.shallow(), &mut own);
    }
    own.0 || logged_above().contains_key(run)
}

impl Harness for LingTai {
    fn name(&self) -> &'static str {
        "lingtai"
    }

    /// There is no global store; `roots` looks for `.lingtai` folders below a home.
    fn roots(&self, _: &Home) -> Vec<PathBuf> {
        Vec::new()
    }

    fn classify(&self, spot: &Spot) -> Option<Class> {
        let record = Class::Metadata("run record");
        if run_level(spot).is_some() {
            return Some(match spot.jsonl().or(spot.stem(".json")).or(spot.stem(".txt")) {
                Some("events" | "chat_history") => Class::Transcript,
                Some("daemon") => Class::Log,
                Some("result" | "daemon_completion") => Class::Text,
                _ if spot.name.starts_with(".prompt") => Class::Text,
                // Launch settings can hold the environment of MCP servers.
                Some("claude-mcp-config" | "supervisor_manifest") => {
                    Class::Skip("run launch settings")
                }
                _ if spot.stem(".log").is_some() || spot.up(1) == "followups" => Class::Text,
                _ if spot.name.ends_with(".lock") => Class::Skip("lock file"),
                _ => record,
            });
        }
        let in_agent = || spot.up(3) == ".lingtai" || spot.ancestor(2).join("daemons").is_dir();
        match (spot.up(1), spot.jsonl()) {
            ("logs", Some("events")) if in_agent() => Some(Class::Transcript),
            ("logs", Some("token_ledger")) if in_agent() => Some(record),
            ("history", Some(_)) if in_agent() => Some(Class::Log),
            _ => (spot.stem(".json") == Some(".agent")).then_some(record),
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
        let is_events = with_spot(&source.path, |spot| spot.jsonl() == Some("events"));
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

    fn is_landmark(&self, source: &Source) -> bool {
        source.path.ends_with("daemon.json")
    }

    fn cuts_text(&self) -> bool {
        true
    }

    fn text_is(&self, spot: &Spot) -> What {
        if spot.name.starts_with("result") { What::Message } else { What::Context }
    }
}
