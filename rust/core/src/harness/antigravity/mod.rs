//! Antigravity CLI: `brain/<conversation>/.system_generated/logs/transcript_full.jsonl`.
//!
//! Records hold no ids: the folder names the conversation, a call is named by its step, and a
//! child is an ordinary conversation that only its parent's result step ties to a call.

mod reader;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Context, Harness, LogReader, Reader, SpillOwner, Table};
use crate::disk::{self, children, files_below};
use crate::event::{Event, Identity};
use crate::json::{self, Value};
use crate::layout::{Class, Source, Spot, with_spot};
use crate::roots::Home;
use crate::transcript::{self, Children, Sink, State};

pub struct Antigravity;

const GENERATED: &str = ".system_generated";

fn conversation_folder(path: &Path) -> Option<PathBuf> {
    with_spot(path, |spot| Some(spot.ancestor(spot.level(GENERATED)? + 1).to_owned()))
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn transcripts(conversation: &Path) -> Vec<PathBuf> {
    let mut files = files_below(&conversation.join(GENERATED).join("logs"), 0);
    files.retain(|file| Source::at(file).class == Class::Transcript);
    files
}

/// The last bytes of a file; none if it is missing or empty.
fn tail(path: &Path) -> Option<Vec<u8>> {
    let (opened, mut end) = (disk::open(path).ok()?, Vec::new());
    opened.slice(opened.stat.size.saturating_sub(64 << 10)).read_to_end(&mut end).ok()?;
    (!end.is_empty()).then_some(end)
}

fn latest_step(tail: &[u8]) -> Option<i64> {
    let step = |line| json::with_parsed(line, |record| record.get("step_index").int())?;
    // Only neighbours are written out of order.
    tail.rsplit(|&byte| byte == b'\n').take(16).filter_map(step).max()
}

/// False if the full transcript is missing, torn or behind its twin. A packed one is trusted.
fn has_all_steps(full: &Path, twin: &Path) -> bool {
    let Some(end) = tail(full) else { return false };
    let behind = |step| tail(twin).and_then(|end| latest_step(&end)) > Some(step);
    full.extension().is_some_and(|last| last != "jsonl")
        || matches!(end[..], [.., b'\n' | b'}'] | [.., b'\n', _])
            && !latest_step(&end).is_some_and(behind)
}

/// Each child's id, with the folder of the conversation that started it.
fn parentage(conversation: &Path, context: Context) -> Arc<Table> {
    let brain = conversation.parent().unwrap_or(conversation);
    context.table("conversations", brain, || {
        let mut table = Table::new();
        for folder in children(brain) {
            let mut started = Children::default();
            for file in transcripts(&folder) {
                let state = transcript::look_up(&file, context.shallow(), &mut started);
                if let Some(sender) = state.and_then(|state| state.identity.parent_id) {
                    table.entry(name_of(&folder)).or_default().push(brain.join(sender));
                }
            }
            for child in started.0 {
                table.entry(child).or_default().insert(0, folder.clone());
            }
        }
        table
    })
}

/// The folders of a conversation's parent, that one's parent and so on.
fn ancestors(conversation: &Path, table: &Table) -> Vec<PathBuf> {
    let mut line = vec![conversation.to_owned()];
    while let Some(parent) =
        table.get(&name_of(&line[line.len() - 1])).and_then(|found| found.first())
        && !line.contains(parent)
    {
        line.push(parent.clone());
    }
    line.split_off(1)
}

/// Collects the workspace of each conversation that the prompt history names.
struct Workspaces(Table);

impl Sink for Workspaces {
    fn event(&mut self, _: &Event) {}

    fn end(&mut self, _: Option<Value>, State { stamp, .. }: &State) -> bool {
        if !stamp.cwd.is_empty() {
            self.0.entry(stamp.session.clone()).or_insert_with(|| vec![stamp.cwd.clone().into()]);
        }
        true
    }
}

/// A transcript has no cwd of its own.
fn workspace(conversation: &Path, context: Context) -> Option<String> {
    let history = conversation.parent()?.with_file_name("history.jsonl");
    let table = context.table("workspaces", &history, || {
        let mut found = Workspaces(Table::new());
        transcript::look_up(&history, context.shallow(), &mut found);
        found.0
    });
    Some(table.get(&name_of(conversation))?.first()?.to_string_lossy().into_owned())
}

impl Harness for Antigravity {
    fn name(&self) -> &'static str {
        "antigravity"
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        vec![home.path.join(".gemini/antigravity-cli")]
    }

    fn classify(&self, spot: &Spot) -> Option<Class> {
        let Some(level) = spot.level(GENERATED) else {
            return (spot.up(1) == "antigravity-cli" && spot.jsonl().is_some())
                .then_some(Class::Log);
        };
        let full = || spot.folder.join(spot.name.replacen("transcript", "transcript_full", 1));
        let has_whole = || !transcripts(spot.ancestor(level + 1)).is_empty();
        Some(match (spot.up(level - 1), spot.jsonl()) {
            ("logs", _) if level > 2 && spot.up(level - 2) == "chunks" => {
                if has_whole() {
                    Class::Skip("chunk of an Antigravity transcript")
                } else {
                    Class::Log
                }
            }
            ("logs", Some("transcript"))
                if has_all_steps(&full(), &spot.folder.join(spot.name)) =>
            {
                Class::Skip("shortened twin of a transcript")
            }
            ("logs", Some(_)) => Class::Transcript,
            ("steps", None) => Class::Spill,
            ("messages", _) => Class::Log,
            _ => return None,
        })
    }

    fn sniff(&self, record: Value) -> bool {
        record.get("step_index").exists() && record.get("type").is_string()
    }

    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a> {
        let stem = with_spot(&source.path, |spot| spot.jsonl().unwrap_or(spot.name).to_owned());
        let folder = conversation_folder(&source.path);
        if let Some(folder) = &folder {
            let above = ancestors(folder, &parentage(folder, context));
            identity.session_id = Some(name_of(above.last().unwrap_or(folder)));
            identity.parent_id = above.first().map(|parent| name_of(parent));
            identity.agent_id = identity.parent_id.as_ref().map(|_| name_of(folder));
            identity.cwd = workspace(folder, context);
        }
        if source.class == Class::Log {
            return Box::new(LogReader);
        }
        let id = folder.map_or_else(|| stem.clone(), |folder| name_of(&folder));
        identity.session_id.get_or_insert_with(|| id.clone());
        Box::new(reader::AntigravityReader::new(id, &stem))
    }

    fn parents(&self, path: &Path, identity: &Identity, _: Context) -> Vec<PathBuf> {
        let parent = conversation_folder(path).zip(identity.parent_id.as_ref());
        parent.map_or_else(Vec::new, |(folder, id)| transcripts(&folder.with_file_name(id)))
    }

    fn family(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        let (Some(folder), Some(root)) = (conversation_folder(path), &identity.session_id) else {
            return vec![path.to_owned()];
        };
        let (table, root) = (parentage(&folder, context), folder.with_file_name(root));
        let mut below: Vec<_> = table.keys().map(|child| folder.with_file_name(child)).collect();
        below.retain(|child| ancestors(child, &table).last() == Some(&root));
        below.sort();
        [root].iter().chain(&below).flat_map(|folder| transcripts(folder)).collect()
    }

    fn id_in_path<'a>(&self, spot: &'a Spot) -> Option<&'a str> {
        Some(spot.up(spot.level(GENERATED)? + 1))
    }

    fn cuts_text(&self) -> bool {
        true
    }

    fn order(&self, record: Value) -> Option<i64> {
        record.get("step_index").int()
    }

    fn spill_owner(&self, spot: &Spot, _: Context) -> Option<SpillOwner> {
        let transcripts = transcripts(spot.ancestor(spot.level(GENERATED)? + 1));
        Some(SpillOwner { mention: format!("steps/{}/{}", spot.up(1), spot.name), transcripts })
    }
}
