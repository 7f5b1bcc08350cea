//! Copilot CLI's tools.

use crate::model::{Keys, Tool, Tools};

pub static TOOLS: Tools =
    Tools { names, keys: Keys { recipient: &["agent_id"], ..Keys::NONE }, ..Tools::SHARED };

fn names(name: &str) -> Option<Tool> {
    Some(match name {
        "write_bash" | "write_powershell" | "local_shell" => Tool::Bash,
        "search_code_subagent" => Tool::Agent,
        "write_agent" => Tool::SendMessage,
        _ => return None,
    })
}
