//! Antigravity's tools.

use crate::model::{Keys, Tool, Tools};

pub static TOOLS: Tools = Tools {
    names,
    keys: Keys {
        command: &["CommandLine"],
        folder: &["Cwd"],
        path: &["TargetFile", "AbsolutePath", "Path"],
        old_text: &["TargetContent"],
        new_text: &["ReplacementContent", "CodeContent", "Content"],
        edits: &["ReplacementChunks"],
        url: &["Url"],
        briefs: &["Subagents"],
        brief_words: &["Prompt"],
        description: &["Role"],
        agent_type: &["TypeName"],
        text: &["CommandLine", "Url"],
        subject: &["Query", "DirectoryPath", "Prompt", "Message"],
        ..Keys::NONE
    },
    ..Tools::SHARED
};

fn names(name: &str) -> Option<Tool> {
    Some(match name {
        "run_command" => Tool::Bash,
        "replace_file_content" | "multi_replace_file_content" => Tool::Edit,
        "find_by_name" => Tool::Glob,
        "search_web" => Tool::WebSearch,
        "read_url_content" => Tool::WebFetch,
        "invoke_subagent" => Tool::Agent,
        _ => return None,
    })
}
