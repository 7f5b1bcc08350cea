//! Cursor's tools. The editor and the CLI name them differently.

use crate::model::{Keys, Tool, Tools};

pub static TOOLS: Tools = Tools {
    names,
    keys: Keys {
        path: &["target_file", "targetFile", "relativeWorkspacePath"],
        old_text: &["beforeContent"],
        new_text: &["afterContent", "code_edit", "streamingContent"],
        agent_type: &["subagentType"],
        subject: &["search_term", "searchTerm"],
        ..Keys::NONE
    },
    ..Tools::SHARED
};

fn names(name: &str) -> Option<Tool> {
    Some(match name {
        "run_terminal_cmd" | "run_terminal_command_v2" => Tool::Bash,
        "read_file_v2" | "ReadFile" => Tool::Read,
        "StrReplace" | "ApplyPatch" | "edit_file_v2" => Tool::Edit,
        "ripgrep_raw_search" | "SemanticSearch" => Tool::Grep,
        "list_dir_v2" | "file_search" | "glob_file_search" => Tool::Glob,
        "task_v2" | "Subagent" => Tool::Agent,
        _ => return None,
    })
}
