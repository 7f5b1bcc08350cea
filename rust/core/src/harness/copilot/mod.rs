//! Copilot CLI: `session-state/<id>/events.jsonl`, with subagents interleaved line by line.
//! A line's `agentId` says whose it is; its position and its `parentId` say nothing.

mod reader;

use std::path::PathBuf;

use super::{Context, Harness, Reader};
use crate::disk;
use crate::event::Identity;
use crate::json::{self, Value};
use crate::layout::{Class, Source, Spot, with_spot};
use crate::roots::Home;

pub struct Copilot;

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

impl Harness for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn roots(&self, home: &Home) -> Vec<PathBuf> {
        [home.path.join(".copilot")].into_iter().chain(home.variable("COPILOT_HOME")).collect()
    }

    fn classify(&self, spot: &Spot) -> Option<Class> {
        if spot.up(1) == "history-session-state" {
            return spot.stem(".json").map(|_| Class::Transcript);
        }
        Some(match (spot.level("session-state")?, spot.jsonl()) {
            (1, Some(_)) | (2, Some("events")) => Class::Transcript,
            (2, None) if spot.stem(".yaml") == Some("workspace") => {
                Class::Metadata("Copilot workspace file")
            }
            // Snapshots of the user's own files are left out of archives: any may hold keys.
            (_, None) if spot.up(1) == "checkpoints" || spot.up(1) == "rewind-file-snapshots" => {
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
        let in_folder = with_spot(&source.path, |spot| {
            identity.session_id = self.id_in_path(spot).map(str::to_owned);
            spot.up(2) == "session-state"
        });
        if in_folder && context.memo.is_some() {
            let bytes =
                disk::read_small(&source.path.with_file_name("workspace.yaml")).unwrap_or_default();
            identity.title = title(&json::lossy(&bytes));
        }
        Box::<reader::CopilotReader>::default()
    }

    fn id_in_path<'a>(&self, spot: &'a Spot) -> Option<&'a str> {
        match spot.level("session-state")? {
            1 => spot.jsonl(),
            level => Some(spot.up(level - 1)),
        }
    }

    fn agents_are_threads(&self) -> bool {
        false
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
