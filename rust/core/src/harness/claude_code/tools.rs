//! Claude Code's tools, which Cowork and the Agent SDK share.

use serde_json::Value as Owned;

use super::wording::CREATED;
use crate::io::json::Value;
use crate::model::lines::{self, Written};
use crate::model::{Body, Call, Input, Keys, Tool, Tools};

pub static TOOLS: Tools = Tools {
    names,
    keys: Keys {
        path: &["notebook_path"],
        new_text: &["new_source"],
        recipient: &["resume"],
        ..Keys::NONE
    },
    refine,
    expands_home: true,
    keeps_steps: true,
    outside_sandbox,
    overwritten,
    written,
    may_spawn: &["Skill"],
    ..Tools::SHARED
};

fn names(name: &str) -> Option<Tool> {
    Some(match name {
        "Monitor" => Tool::Bash,
        "NotebookRead" => Tool::Read,
        "NotebookEdit" => Tool::Edit,
        "Workflow" => Tool::Workflow,
        // Cowork serves its own tools over MCP.
        _ => return TOOLS.named(name.strip_prefix("mcp__workspace__")?),
    })
}

/// An agent can be given a name to be written to. A teammate knows itself as `name@team`.
fn refine(_: Call, arguments: &Owned, input: &mut Input) {
    if let [brief] = &mut input.briefs[..] {
        brief.alias =
            arguments["name"].as_str().map(|name| match arguments["team_name"].as_str() {
                Some(team) => format!("{name}@{team}"),
                None => name.to_owned(),
            });
    }
}

fn overwritten(result: &[Body]) -> Option<(String, String)> {
    let details = result.iter().find(|body| body.label() == "toolUseResult")?.value()?;
    let [kind, path, before] = details.pick(["type", "filePath", "originalFile"]);
    Some((path.string()?, if kind.is("create") { String::new() } else { before.str()?.into() }))
}

fn written(result: &[Body]) -> Option<Written> {
    let details =
        result.iter().find(|body| body.label() == "toolUseResult").and_then(|own| own.value());
    // A subagent's results often have no details.
    if details.is_some_and(|own| own.get("type").is("create"))
        || result.first()?.text().starts_with(CREATED)
    {
        return Some(Written { lines: None });
    }
    let hunks = details?.get("structuredPatch").items();
    let lines = lines::of_marked(hunks.flat_map(|hunk| hunk.get("lines").items()).map(Value::raw));
    (lines.added + lines.removed > 0).then_some(Written { lines: Some(lines) })
}

/// Cowork's virtual machine sees the user's folders under `/sessions/<name>/mnt/`.
fn outside_sandbox(path: &str) -> Option<&str> {
    Some(path.strip_prefix("/sessions/")?.split_once("/mnt/")?.1)
}
