//! Pi's tools.

use serde_json::Value as Owned;

use crate::model::{Call, Input, Keys, Step, Tool, Tools};

const KEYS: Keys = Keys {
    briefs: &["tasks", "chain"],
    brief_words: &["task"],
    agent_type: &["agent"],
    text: &["task"],
    ..Keys::NONE
};

pub static TOOLS: Tools = Tools { names, keys: KEYS, refine, expands_home: true, ..Tools::SHARED };

fn names(name: &str) -> Option<Tool> {
    Some(match name {
        // Outside its root, a file of a program that is built on Pi is taken for Pi's.
        "exec" => Tool::Bash,
        "find" | "ls" => Tool::Glob,
        "subagent" => Tool::Agent,
        _ => return None,
    })
}

/// Models copy the `@` with which a person mentions a file, and the tools drop it.
fn refine(_: Call, _: &Owned, input: &mut Input) {
    for step in &mut input.steps {
        if let Step::File(file) = step
            && !file.in_patch
            && file.path.starts_with('@')
        {
            file.path.remove(0);
        }
    }
}
