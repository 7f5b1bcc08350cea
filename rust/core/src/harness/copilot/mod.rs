//! Copilot CLI: `session-state/<id>/events.jsonl`, with subagents interleaved line by line.
//! A line's `agentId` says whose it is; its position and its `parentId` say nothing.

mod fork;
mod reader;
mod results;
mod tools;
mod wording;

use std::path::{Path, PathBuf};
use tools::TOOLS;

use super::{Context, Description, Harness, Reader, Standing, Twins};
use crate::harness::Home;
use crate::harness::source::{Class, PathParts, Source, with_parts};
use crate::io::disk;
use crate::io::json::{self, Value};
use crate::model::{EventType, Identity};
use crate::read;

pub struct Copilot;

static DESCRIPTION: Description = Description {
    name: "copilot",
    title: "Copilot CLI",
    variables: &["COPILOT_HOME"],
    store: Some(".copilot"),
    session_folders: &["session-state", "history-session-state"],
    twins: Twins::All,
    links_prove_agents: true,
    tools: &TOOLS,
    ..Description::USUAL
};

const FAMILIES: &[&str] = &[
    "session",
    "user",
    "assistant",
    "tool",
    "subagent",
    "system",
    "permission",
    "hook",
    "model",
    "skill",
];

fn is_known(kind: &str) -> bool {
    kind == "abort" || kind.split_once('.').is_some_and(|(family, _)| FAMILIES.contains(&family))
}

/// A paste or an output that was too long for its event, which holds only a pointer.
fn is_saved_text(name: &str) -> bool {
    name.starts_with("paste-") || name.contains("tool-output")
}

impl Harness for Copilot {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        [home.path.join(".copilot")].into_iter().chain(home.variable("COPILOT_HOME")).collect()
    }

    fn classify(&self, parts: &PathParts) -> Option<Class> {
        if parts.up(1) == "history-session-state" {
            return parts.stem(".json").map(|_| Class::Transcript);
        }
        if parts.up(1) == "logs" && parts.up(2) == ".copilot" {
            return Some(Class::Residue("debug log"));
        }
        Some(match (parts.level("session-state")?, parts.jsonl()) {
            (1, Some(_)) | (2, Some("events")) => Class::Transcript,
            (2, None) if parts.stem(".yaml") == Some("workspace") => {
                Class::Metadata("Copilot workspace file")
            }
            (3, None) if parts.up(1) == "files" && is_saved_text(parts.name) => Class::Text,
            (4, None) if parts.up(2) == "rewind-file-snapshots" => Class::Residue("file backup"),
            // Snapshots of the user's own files are left out of archives: any may hold keys.
            (_, None) if parts.up(1) == "checkpoints" || parts.up(1) == "rewind-file-snapshots" => {
                Class::Metadata("Copilot side file")
            }
            (_, None) => Class::Skip("Copilot side file"),
            _ => return None,
        })
    }

    fn sniff(&self, record: Value) -> bool {
        record.get("data").is_object() && is_known(&record.get("type").text())
            || record.get("chatMessages").is_array()
    }

    fn reader<'a>(
        &self,
        source: &'a Source,
        context: Context<'a>,
        identity: &mut Identity,
    ) -> Box<dyn Reader + 'a> {
        let in_folder = with_parts(&source.path, |parts| {
            identity.session_id = self.id_in_path(parts).map(str::to_owned);
            parts.up(2) == "session-state"
        });
        if in_folder && context.memo.is_some() {
            let bytes =
                disk::read_small(&source.path.with_file_name("workspace.yaml")).unwrap_or_default();
            identity.title = title(&json::lossy(&bytes));
        }
        let mut reader = Box::<reader::CopilotReader>::default();
        reader.place = context.memo.map(|_| (&*source.path, context));
        reader
    }

    fn originals(&self, path: &Path, identity: &Identity, context: Context) -> Vec<PathBuf> {
        let source = identity.session_id.as_ref().and_then(|id| fork::find(path, id, context));
        let beside = |fork: fork::Fork| {
            Some(path.parent()?.with_file_name(fork.source).join(path.file_name()?))
        };
        source.and_then(beside).into_iter().chain([path.to_owned()]).collect()
    }

    fn text_is(&self, parts: &PathParts) -> EventType {
        match parts.name {
            name if name.starts_with("paste-") => EventType::Prompt,
            name if is_saved_text(name) => EventType::Result,
            _ => EventType::Context,
        }
    }

    fn side_identity(&self, source: &Source, context: Context) -> Identity {
        with_parts(&source.path, |parts| {
            let level = parts.level("session-state").filter(|_| source.class.is_plain_text());
            let events = level.map(|level| parts.ancestor(level - 1).join("events.jsonl"));
            let whole = events.map(|path| read::extent_of(&path, context)).unwrap_or_default();
            Identity { session_id: self.id_in_path(parts).map(str::to_owned), ..whole }
        })
    }

    /// Copilot leaves its older forms behind when it carries a session over.
    fn standing(&self, parts: &PathParts) -> Standing {
        if parts.name.starts_with("events.") { Standing::Primary } else { Standing::Secondary }
    }

    fn id_in_path<'a>(&self, parts: &'a PathParts) -> Option<&'a str> {
        match parts.level("session-state")? {
            1 => parts.jsonl(),
            level => Some(parts.up(level - 1)),
        }
    }
}

/// The `name` in a workspace file, whose keys are flat.
fn title(yaml: &str) -> Option<String> {
    let mut lines = yaml.lines().skip_while(|line| !line.starts_with("name:"));
    let value = lines.next()?["name:".len()..].trim();
    let title = match value.as_bytes() {
        [b'|' | b'>', ..] => lines.next()?.trim().to_owned(),
        [b'"', inner @ .., b'"'] => json::unescape(inner).into_owned(),
        [b'\'', inner @ .., b'\''] => json::lossy(inner).replace("''", "'"),
        _ => value.to_owned(),
    };
    Some(title).filter(|title| !title.is_empty())
}
