//! OpenClaw's tools.

use crate::model::{Keys, Tool, Tools};

const KEYS: Keys = Keys {
    brief_words: &["task"],
    description: &["label"],
    agent_type: &["agentId"],
    recipient: &["sessionKey"],
    text: &["task"],
    ..Keys::NONE
};

pub static TOOLS: Tools =
    Tools { names, keys: KEYS, keeps_steps: true, expands_home: true, ..Tools::SHARED };

pub const SPAWN: &str = "sessions_spawn";
/// It looks at, writes to or stops a command that runs in the background.
pub const PROCESS: &str = "process";

fn names(name: &str) -> Option<Tool> {
    Some(match name {
        "exec" => Tool::Bash,
        "find" | "ls" => Tool::Glob,
        SPAWN => Tool::Agent,
        "sessions_send" => Tool::SendMessage,
        _ => return None,
    })
}
