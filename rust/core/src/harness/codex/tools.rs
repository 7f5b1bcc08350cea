//! Codex's tools, its code-mode scripts, and its own records of what a patch changed.

use serde_json::{Map, Value as Owned};

use crate::io::json;
use crate::model::{
    Call, Edit, Effect, FileStep, Input, Keys, Step, Tool, Tools, WorkingFolder, patch,
};

pub static TOOLS: Tools = Tools {
    names,
    keys: Keys {
        command: &["chars"],
        description: &["task_name"],
        recipient: &["target", "agent_id", "id"],
        text: &["chars"],
        ..Keys::NONE
    },
    refine,
    ..Tools::SHARED
};

/// The tool that runs a code-mode script.
pub const SCRIPT: &str = "exec";

fn names(name: &str) -> Option<Tool> {
    Some(match name {
        "shell_command" | "exec_command" | "local_shell" | "container.exec" | "write_stdin" => {
            Tool::Bash
        }
        "view_image" => Tool::Read,
        "spawn_agent" => Tool::Agent,
        "send_input" | "followup_task" => Tool::SendMessage,
        _ => return None,
    })
}

fn refine(call: Call, arguments: &Owned, input: &mut Input) {
    if let Some(script) = arguments.as_str().filter(|_| call.tool == SCRIPT) {
        read_script(script, input);
    } else if let Some(changes) = arguments["changes"].as_object() {
        input.steps = changed_files(changes).into_iter().map(Step::File).collect();
        input.target = changes.keys().next().cloned();
    } else if call.tool == SCRIPT && arguments.get("phrase").is_some() {
        // The record of a command that a script ran, whatever else the script does.
        input.steps = TOOLS.command(arguments);
    }
}

/// The string literals of a script, each with the text before it.
fn literals(script: &str) -> Vec<(&str, String)> {
    let (bytes, mut found, mut at) = (script.as_bytes(), Vec::new(), 0);
    while let Some(open) = bytes.get(at..).and_then(|rest| memchr::memchr3(b'"', b'\'', b'`', rest))
    {
        let (open, mut end) = (at + open, at + open + 1);
        while end < bytes.len() && bytes[end] != bytes[open] {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let literal = json::unescape(&bytes[open + 1..end.min(bytes.len())]).into_owned();
        found.push((script.get(at..open).unwrap_or_default(), literal));
        at = end + 1;
    }
    found
}

/// What a script really ran is in later records, unless it was stopped first.
fn read_script(script: &str, input: &mut Input) {
    let literals = literals(script);
    let named = |i: usize, key: &str| {
        let bare = literals[i].0.trim_end().strip_suffix(':').map(str::trim_end);
        bare.is_some_and(|before| {
            before.ends_with(key) || before.is_empty() && i > 0 && literals[i - 1].1 == key
        })
    };
    let mut folders: Vec<_> =
        (0..literals.len()).filter(|&i| named(i, "workdir")).map(|i| &literals[i].1).collect();
    folders.dedup();
    input.folder = match folders[..] {
        [] => WorkingFolder::Current,
        [only] => WorkingFolder::Named(only.clone()),
        _ => WorkingFolder::Several,
    };
    input.steps.clear();
    for (i, (_, literal)) in literals.iter().enumerate() {
        if named(i, "cmd") || named(i, "command") {
            input.steps.push(Step::run(literal, "input"));
        } else if literal.trim_start().starts_with("*** Begin Patch") {
            input.steps.extend(patch::steps(literal, "input"));
        }
    }
}

fn changed_files(changes: &Map<String, Owned>) -> Vec<FileStep> {
    let file = |path, effect| FileStep::in_patch(path, effect, "input.changes");
    let mut files = Vec::new();
    for (path, change) in changes {
        // Older versions wrap each change in an object that names its type.
        let wrapper = change.as_object().filter(|members| members.len() == 1);
        let change = wrapper.and_then(|own| own.values().find(|v| v.is_object())).unwrap_or(change);
        if change["type"] == "delete" {
            files.push(file(path, Effect::Delete));
            continue;
        }
        let moved_to = change["move_path"].as_str();
        files.extend(moved_to.map(|_| file(path, Effect::Move)));
        let edits = match change["unified_diff"].as_str() {
            Some(hunks) => vec![Edit::Hunks(hunks.to_owned())],
            None => TOOLS.edits(change),
        };
        files.push(FileStep { edits, ..file(moved_to.unwrap_or(path), Effect::Write) });
    }
    files
}
