//! LingTai's tools. A run on a CLI backend previews calls of that CLI's tools too.

use crate::harness::{claude_code, cursor};
use crate::io::json::Value;
use crate::model::{Call, Keys, Kind, Tool, Tools};

pub static TOOLS: Tools = Tools {
    names,
    keys: Keys {
        briefs: &["tasks"],
        description: &["task"],
        path: &["notebook_path"],
        ..Keys::NONE
    },
    wrapper: Some("input"),
    ..Tools::SHARED
};

fn names(name: &str) -> Option<Tool> {
    claude_code::TOOLS.named(name).or_else(|| cursor::TOOLS.named(name))
}

/// What a native tool does depends on its `action`.
pub fn call<'a>(id: &'a str, tool: &'a str, arguments: Value) -> Call<'a> {
    let call = TOOLS.call(id, tool);
    call.of_kind(match (tool, &*arguments.get("action").word()) {
        ("daemon", b"emanate") => Kind::Spawn,
        ("file", b"read") => Kind::Read,
        ("file", b"write") => Kind::Write,
        ("file", b"edit") => Kind::Edit,
        ("file", b"glob" | b"grep") => Kind::Search,
        _ => call.kind,
    })
}
