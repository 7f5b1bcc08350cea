//! Gemini CLI's tools.

use serde_json::Value as Owned;

use crate::model::lines::Written;
use crate::model::{
    Body, Call, Effect, FileStep, Input, Keys, Kind, Step, Tool, Tools, WorkingFolder,
};

const KEYS: Keys = Keys {
    path: &["absolute_path"],
    brief_words: &["objective", "request", "question"],
    agent_type: &["agent_name"],
    text: &["objective", "request", "question", "dir_path"],
    ..Keys::NONE
};

pub static TOOLS: Tools =
    Tools { names, keys: KEYS, refine, overwritten, written, ..Tools::SHARED };

/// The bodies of a write's result that say what the file held.
pub const WRITTEN: [&str; 2] = ["resultDisplay.filePath", "resultDisplay.originalContent"];

fn names(name: &str) -> Option<Tool> {
    Some(match name {
        "run_shell_command" => Tool::Bash,
        "replace" => Tool::Edit,
        "read_many_files" => Tool::Read,
        "search_file_content" => Tool::Grep,
        "list_directory" => Tool::Glob,
        "google_web_search" => Tool::WebSearch,
        // Before `invoke_agent`, each agent was a tool of its own.
        "invoke_agent"
        | "delegate_to_agent"
        | "codebase_investigator"
        | "generalist"
        | "cli_help" => Tool::Agent,
        _ => return None,
    })
}

fn refine(call: Call, arguments: &Owned, input: &mut Input) {
    input.only_starts = arguments["is_background"] == true;
    let folder = ["dir_path", "directory"].iter().find_map(|key| arguments[key].as_str());
    let read = |path: &str, field: &str| {
        let (path, field, edits) = (path.to_owned(), format!("input.{field}"), Vec::new());
        Step::File(FileStep { path, effect: Effect::Read, edits, field, in_patch: false })
    };
    match (call.kind, folder.filter(|own| !own.is_empty())) {
        (Kind::Shell, Some(folder)) => input.folder = WorkingFolder::Named(folder.to_owned()),
        (Kind::Search, Some(folder)) => input.steps.push(read(folder, "dir_path")),
        (Kind::Read, _) => {
            for key in ["paths", "include"] {
                let paths = arguments[key].as_array().into_iter().flatten();
                input.steps.extend(paths.filter_map(Owned::as_str).map(|path| read(path, key)));
            }
        }
        // The addresses are somewhere in a prompt.
        (Kind::Fetch, _) if input.url.is_none() => {
            let mut words = arguments["prompt"].as_str().unwrap_or_default().split_whitespace();
            input.url = words.find(|word| word.contains("://")).map(str::to_owned);
        }
        _ => {}
    }
}

fn overwritten(result: &[Body]) -> Option<(String, String)> {
    let [path, before] =
        WRITTEN.map(|label| result.iter().find(|body| body.label() == label)?.value()?.str());
    Some((path?.into(), before?.into()))
}

fn written(result: &[Body]) -> Option<Written> {
    overwritten(result)?.1.is_empty().then_some(Written { lines: None })
}
