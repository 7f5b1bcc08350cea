//! Antigravity CLI: `brain/<conversation>/.system_generated/logs/transcript_full.jsonl`.
//!
//! Records hold no ids: the folder names the conversation, a call is named by its step, and a
//! child is an ordinary conversation that only its parent's result step ties to a call.

mod reader;
mod tools;
mod verdict;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tools::TOOLS;

use super::spill::{SpillPlace, Spills};
use super::{Context, Description, Harness, LogReader, Reader, Table, Twins};
use crate::harness::Home;
use crate::harness::source::{Class, PathParts, Source, with_parts};
use crate::io::disk::{self, children, files_below};
use crate::io::json::{self, Value};
use crate::model::{Event, Identity};
use crate::read::{self, Children, Sink, State};

pub struct Antigravity;

static DESCRIPTION: Description = Description {
    name: "antigravity",
    title: "Antigravity",
    store: Some("antigravity-cli"),
    agents_are_threads: true,
    twins: Twins::All,
    links_prove_agents: true,
    agents_have_files: true,
    tools: &TOOLS,
    cuts_text: true,
    ..Description::USUAL
};

const GENERATED: &str = ".system_generated";

fn conversation_folder(path: &Path) -> Option<PathBuf> {
    with_parts(path, |parts| Some(parts.ancestor(parts.level(GENERATED)? + 1).to_owned()))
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
                let state = read::look_up(&file, context.shallow(), &mut started);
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

fn parent_of(id: &str, table: &Table) -> Option<String> {
    table.get(id)?.first().map(|folder| name_of(folder)).filter(|parent| parent != id)
}

/// The id of the conversation that this one descends from, or else its own.
fn root_of(conversation: &Path, table: &Table, context: Context) -> String {
    let brain = conversation.parent().unwrap_or(conversation);
    context.root(brain, &name_of(conversation), |id| parent_of(id, table))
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
        read::look_up(&history, context.shallow(), &mut found);
        found.0
    });
    Some(table.get(&name_of(conversation))?.first()?.to_string_lossy().into_owned())
}

impl Harness for Antigravity {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn error_text<'a>(&self, output: &'a str) -> &'a str {
        verdict::own_words(output)
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        vec![home.path.join(".gemini/antigravity-cli")]
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        let Some(level) = parts.level(GENERATED) else {
            return (parts.up(1) == "antigravity-cli" && parts.jsonl().is_some())
                .then_some(Class::Log);
        };
        let full = || parts.folder.join(parts.name.replacen("transcript", "transcript_full", 1));
        let has_whole = || !transcripts(parts.ancestor(level + 1)).is_empty();
        Some(match (parts.up(level - 1), parts.jsonl()) {
            ("logs", _) if level > 2 && parts.up(level - 2) == "chunks" => {
                if has_whole() {
                    Class::Skip("chunk of an Antigravity transcript")
                } else {
                    Class::Log
                }
            }
            ("logs", Some("transcript"))
                if has_all_steps(&full(), &parts.folder.join(parts.name)) =>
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
        let stem = with_parts(&source.path, |parts| parts.jsonl().unwrap_or(parts.name).to_owned());
        let folder = conversation_folder(&source.path);
        if let Some(folder) = &folder {
            let table = parentage(folder, context);
            identity.session_id = Some(root_of(folder, &table, context));
            identity.parent_id = parent_of(&name_of(folder), &table);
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
        below.retain(|child| *child != root && root_of(child, &table, context) == name_of(&root));
        below.sort();
        [root].iter().chain(&below).flat_map(|folder| transcripts(folder)).collect()
    }

    fn id_in_path<'a>(&self, parts: &'a PathParts) -> Option<&'a str> {
        Some(parts.up(parts.level(GENERATED)? + 1))
    }

    fn order(&self, record: Value) -> Option<i64> {
        record.get("step_index").int()
    }

    fn spills(&self) -> Option<&dyn Spills> {
        Some(self)
    }
}

impl Spills for Antigravity {
    fn folders(&self, transcript: &Path) -> Vec<PathBuf> {
        let steps = conversation_folder(transcript).map(|own| own.join(GENERATED).join("steps"));
        steps.into_iter().collect()
    }

    fn place(&self, spill: &PathParts) -> Option<SpillPlace> {
        let session = spill.ancestor(spill.level(GENERATED)? + 1).into();
        Some(SpillPlace { mention: format!("steps/{}/{}", spill.up(1), spill.name), session })
    }

    fn transcripts(&self, spill: &PathParts, _: Context) -> Vec<PathBuf> {
        self.place(spill).map(|place| transcripts(&place.session)).unwrap_or_default()
    }
}
