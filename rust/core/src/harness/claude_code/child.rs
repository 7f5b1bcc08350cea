//! How a subagent's transcript ends, which its parent's result does not always say.

use std::io::Read;
use std::path::Path;

use super::wording::INTERRUPTION;
use crate::io::disk;
use crate::io::json::{self, Value};
use crate::model::time::{self, Micros};
use crate::model::{Body, Reason, Verdict};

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
fn said_by(record: Value) -> Option<Ending> {
    let [kind, message, error, time] =
        record.pick(["type", "message", "isApiErrorMessage", "timestamp"]);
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

/// For an agent that the transcript at `parent` spawned. Only its last `reach` bytes are read.
pub fn ending(parent: &Path, agent: &str, reach: u64) -> Option<Ending> {
    let name = (!agent.contains(['/', '\\'])).then(|| format!("agent-{agent}.jsonl"))?;
    let (session, packing) = parent.file_name()?.to_str()?.split_once(".jsonl")?;
    let folders = [parent.with_file_name(session).join("subagents"), parent.parent()?.to_owned()];
    let bytes = folders.iter().find_map(|folder| {
        let packed = || disk::read_small(&folder.join(format!("{name}{packing}"))).ok();
        tail(&folder.join(&name), reach).or_else(packed)
    })?;
    bytes.rsplit(|&byte| byte == b'\n').find_map(|line| json::with_parsed(line, said_by).flatten())
}
