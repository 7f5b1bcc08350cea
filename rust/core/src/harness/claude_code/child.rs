//! How a subagent's transcript ends, which its parent's result does not always say.

use std::io::Read;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::wording::INTERRUPTION;
use crate::harness::{Context, Table};
use crate::io::disk;
use crate::io::json::{self, Value};
use crate::model::time::{self, Micros};
use crate::model::{Body, Reason, Verdict};

const ERROR_FLAG: &str = "isApiErrorMessage";

/// What is looked for, and in how many bytes from the end.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Error = 8 << 10,
    Answer = 256 << 10,
}

pub struct Ending {
    pub verdict: Verdict,
    pub error: String,
    pub time: Option<Micros>,
}

fn tail(path: &Path, reach: u64) -> Option<Vec<u8>> {
    let opened = disk::open(path).ok()?;
    let mut bytes = Vec::with_capacity(reach.min(opened.stat.size) as usize + 1);
    opened
        .slice(opened.stat.size.saturating_sub(reach))
        .take(reach)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes)
}

/// None for a record that is no message.
pub fn said_by(record: Value) -> Option<Ending> {
    let [kind, message, error, time] = record.pick(["type", "message", ERROR_FLAG, "timestamp"]);
    let text = || Body::Json("", message.get("content")).text();
    let verdict = match &*kind.word() {
        b"assistant" if error.is_true() => Verdict::ERROR,
        b"assistant" if message.get("stop_reason").is("end_turn") => Verdict::OK,
        b"user" if text().starts_with(INTERRUPTION) => Verdict::of(Reason::Interrupted),
        b"assistant" | b"user" => Verdict::RUNNING,
        _ => return None,
    };
    let error = if error.is_true() { text() } else { String::new() };
    Some(Ending { verdict, error, time: time::read(time) })
}

/// The folders in which the agents that this transcript's calls spawned may lie.
fn folders(parent: &Path, session: &str) -> Vec<PathBuf> {
    let name = parent.file_name().and_then(|name| name.to_str()?.split(".jsonl").next());
    let mut names: Vec<_> = name.into_iter().chain([session]).filter(|n| is_name(n)).collect();
    names.dedup();
    let below = names.into_iter().map(|name| parent.with_file_name(name).join("subagents"));
    below.chain(parent.parent().map(Path::to_owned)).collect()
}

fn is_name(id: &str) -> bool {
    !id.is_empty() && !id.contains(['/', '\\', '.'])
}

fn by_call(folder: &Path) -> Table {
    let sidecars = disk::children(folder).into_iter();
    let named = |file: PathBuf| {
        let bytes = disk::read_small(&file).ok()?;
        Some((json::with_parsed(&bytes, |meta| meta.get("toolUseId").string())??, vec![file]))
    };
    sidecars
        .filter(|file| file.to_string_lossy().contains(".meta.json"))
        .filter_map(named)
        .collect()
}

/// The agent whose sidecar names this call.
pub fn spawned_by(call: &str, parent: &Path, session: &str, context: Context) -> Option<String> {
    // A project's own folder can be huge, and the agents that lie in it have no sidecars.
    let mut places = folders(parent, session).into_iter().filter(|at| at.ends_with("subagents"));
    let file = places.find_map(|folder| {
        context.table("sidecars", &folder, || by_call(&folder)).get(call)?.first().cloned()
    })?;
    let name = file.file_name()?.to_str()?;
    Some(name.strip_prefix("agent-")?.split_once(".meta.json")?.0.to_owned())
}

/// Whether an agent that the transcript at `parent` spawned has a transcript, under any name.
pub fn has_file(agent: &str, parent: &Path, session: &str, context: Context) -> bool {
    let name = format!("agent-{agent}.jsonl");
    if is_name(agent) && folders(parent, session).iter().any(|at| at.join(&name).is_file()) {
        return true;
    }
    let by_agent = context.table("agents", parent, || {
        let files = super::session_files(parent, session, context).into_iter();
        files.filter_map(|file| Some((context.header(&file)?.agent_id?, vec![file]))).collect()
    });
    by_agent.contains_key(agent)
}

/// For an agent that the transcript at `parent` spawned.
pub fn ending(agent: &str, parent: &Path, session: &str, reach: Reach) -> Option<Ending> {
    let name = is_name(agent).then(|| format!("agent-{agent}.jsonl"))?;
    let bytes = folders(parent, session).iter().find_map(|folder| {
        let packed = |suffix| disk::read_small(&folder.join(format!("{name}.{suffix}"))).ok();
        tail(&folder.join(&name), reach as u64)
            .or_else(|| ["gz", "zst"].into_iter().find_map(packed))
    })?;
    let may_say = reach == Reach::Answer || memmem::find(&bytes, ERROR_FLAG.as_bytes()).is_some();
    let mut lines = bytes.rsplit(|&byte| byte == b'\n').take_while(|_| may_say);
    lines.find_map(|line| json::with_parsed(line, said_by).flatten())
}
