//! OpenCode's tools.

use serde_json::Value as Owned;

use crate::model::lines::Written;
use crate::model::{Body, Call, Input, Keys, Kind, Tool, Tools, patch};

const KEYS: Keys = Keys { agent_type: &["agent"], text: &["patchText"], ..Keys::NONE };

pub static TOOLS: Tools = Tools { names, keys: KEYS, refine, written, ..Tools::SHARED };

/// The body of a write's result that says whether its file was there.
pub const EXISTED: &str = "metadata.exists";
/// The arguments, over time, with which a spawning tool carries a child on.
const CONTINUES: [&str; 3] = ["task_id", "session_id", "sessionID"];

fn names(name: &str) -> Option<Tool> {
    Some(match name {
        "patch" | "multiedit" => Tool::Edit,
        "list" => Tool::Glob,
        "webfetch" => Tool::WebFetch,
        "websearch" | "codesearch" => Tool::WebSearch,
        "subagent" => Tool::Agent,
        _ => return None,
    })
}

fn refine(call: Call, arguments: &Owned, input: &mut Input) {
    if let Some(text) = arguments["patchText"].as_str().filter(|_| call.kind == Kind::Edit) {
        input.steps = patch::steps(text, "input.patchText");
    }
    // Models make such ids up, and then get a new child.
    let is_real = |id: &&str| id.starts_with("ses_") && id.len() >= 24;
    let child = CONTINUES.iter().find_map(|key| arguments[key].as_str().filter(is_real));
    if let (Some(child), [brief]) = (child, &mut input.briefs[..]) {
        (brief.recipient, brief.resumes) = (Some(child.to_owned()), true);
    }
}

fn written(result: &[Body]) -> Option<Written> {
    let existed = result.iter().find(|body| body.label() == EXISTED)?.value()?;
    existed.is_false().then_some(Written { lines: None })
}
