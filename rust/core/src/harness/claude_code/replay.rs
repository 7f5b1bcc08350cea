//! Fork agents and the harness's own agents can open with a copy of their source's lines.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::{agent_in_name, is_transcript, named, project_folder, session_level};
use crate::harness::source::with_parts;
use crate::harness::{Context, Marks, starts_with_any};
use crate::io::disk;
use crate::io::json::{self, Value};
use crate::model::Event;
use crate::read::{self, Sink, State};

const OWN_AGENTS: &[&str] =
    &["acompact", "aside_question", "aaside_question", "aprompt_suggestion"];

pub fn mark(uuid: Value) -> u64 {
    xxh3_64(&uuid.word())
}

struct Uuids(Marks);

impl Sink for Uuids {
    fn wants_events(&self) -> bool {
        false
    }

    fn event(&mut self, _: &Event) {}

    fn end(&mut self, record: Option<Value>, _: &State) -> bool {
        let uuid = record.map(|record| record.get("uuid")).filter(|uuid| uuid.is_string());
        self.0.extend(uuid.map(mark));
        true
    }
}

/// The transcript that this agent may replay, if it is of a kind that does.
fn source_of(path: &Path, context: Context) -> Option<PathBuf> {
    let (agent, session) = with_parts(path, |parts| {
        Some((agent_in_name(parts)?.to_owned(), parts.up(session_level(parts)?).to_owned()))
    })?;
    if !starts_with_any(&agent, OWN_AGENTS) {
        let meta = disk::read_small(&path.with_file_name(format!("agent-{agent}.meta.json")));
        let above = json::with_parsed(&meta.ok()?, |meta| {
            meta.get("isFork").is_true().then(|| meta.get("parentAgentId").string())
        })??;
        if let Some(above) = above.filter(|id| *id != agent && !id.contains(['/', '\\'])) {
            return Some(path.with_file_name(format!("agent-{above}.jsonl")));
        }
    }
    let mut places = named(&project_folder(path), &session, context).into_iter();
    places.find(|place| place.is_file() && is_transcript(place))
}

/// The marks of the records that are copies if this agent's file holds them.
pub fn replayable(path: &Path, context: Context) -> Option<Arc<Marks>> {
    context.memo?;
    let source = source_of(path, context)?;
    Some(context.marks(&source, || {
        let mut found = Uuids(Marks::new());
        read::look_up(&source, context.shallow(), &mut found);
        found.0
    }))
}
