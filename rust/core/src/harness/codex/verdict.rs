//! Whether a Codex call worked. Each version says so in a different way.

use super::wording::*;
use crate::harness::{meaning, number_after, starts_with_any};
use crate::io::json::{self, Value};
use crate::model::{Body, Reason, Verdict};

fn exit_in_json(text: &str) -> Option<i64> {
    let code = |value: Value| value.get("metadata").or(value).get("exit_code").int();
    text.starts_with('{').then(|| json::with_parsed(text.as_bytes(), code))??
}

/// The part of an output that Codex wrote, before the program's own.
fn preamble(text: &str) -> &str {
    let head = text.split("\nOutput:").next().unwrap_or(text);
    // "Command: ..." comes first in some versions, and a command can be long.
    if head.len() < text.len() { head } else { head.lines().next().unwrap_or(head) }
}

/// The process that an output says is still running.
pub fn running_process(output: Value) -> Option<i64> {
    number_after(preamble(&output.text()), PROCESS)
}

/// The cell of a script that an output says is still running.
pub fn running_cell(output: Value) -> Option<i64> {
    let first = output.items().next().map_or(output, |block| block.get("text"));
    number_after(preamble(&first.text()), CELL)
}

/// Whether a script printed the reply of a command that had not ended.
pub fn left_a_process(output: Value) -> bool {
    let runs = |reply: Value| {
        let [chunk, process, code] = reply.pick(["chunk_id", "session_id", "exit_code"]);
        chunk.exists() && process.int().is_some() && code.int().is_none()
    };
    let mut texts = output.items().map(|block| block.get("text").text());
    texts
        .any(|text| text.starts_with('{') && json::with_parsed(text.as_bytes(), runs) == Some(true))
}

/// The refusal that stopped a code-mode script.
pub fn script_refusal(output: Value) -> Option<Verdict> {
    let text = Body::Json("", output).text();
    let (_, error) =
        text.rsplit_once(SCRIPT_ERROR).filter(|_| text.starts_with("Script failed"))?;
    meaning(REFUSERS, error).filter(|_| !error.contains(SANDBOXED))
}

/// For a text that is the harness's from start to end, although it may repeat the command.
fn refusal(text: &str) -> Option<Verdict> {
    if !starts_with_any(text, WRAPPERS) {
        // A hook's reason is free text, and the command follows it.
        let own = text.split(". Command: ").next().filter(|_| starts_with_any(text, REFUSALS))?;
        return meaning(REFUSERS, own);
    }
    if let Some((_, stopped)) = text.split_once(SANDBOXED) {
        let code = number_after(stopped, "exit_code:").filter(|&code| code != 0);
        return Some(code.map_or(Verdict::ERROR, Verdict::of_exit));
    }
    meaning(REFUSERS, &text[text.find(REJECTED)?..])
}

fn of_exit(code: i64, printed: &str) -> Verdict {
    let timed_out = code != 0 && printed.trim_start().starts_with(TIMED_OUT);
    if timed_out {
        Verdict::of(Reason::Timeout).with_exit(Some(code))
    } else {
        Verdict::of_exit(code)
    }
}

/// `tool` is empty if the call is not known.
pub fn of_output(output: Value, tool: &str) -> Verdict {
    let blocks = output.items().map(|block| block.get("text")).filter(|text| text.exists());
    let texts: Vec<_> = blocks.map(Value::text).chain(output.str()).collect();
    let first = texts.first().map_or_else(|| Body::Json("", output).text().into(), Clone::clone);
    // An MCP server's text is its own, and may look like anything.
    let from_server = tool.contains("__");
    if let Some(verdict) = refusal(&first).filter(|_| !from_server || !first.starts_with('`')) {
        return verdict;
    }
    if let Some(code) = exit_in_json(&first).filter(|_| !from_server) {
        return of_exit(code, &Body::Encoded("", output).text());
    }
    let head = preamble(&first);
    let rest = &first[head.len()..];
    let stated = EXITS.iter().find_map(|marker| {
        number_after(head.lines().rfind(|line| line.starts_with(marker))?, marker)
    });
    if let Some(code) = stated.filter(|_| !from_server) {
        return of_exit(code, rest.trim_start_matches("\nOutput:"));
    }
    if let Some(said) = rest.strip_prefix("\nOutput:").filter(|_| from_server && rest.len() < 200) {
        let said = json::with_parsed(said.trim().as_bytes(), |own| Body::Json("", own).text());
        if let Some(verdict) =
            said.filter(|said| said.contains("MCP tool call")).and_then(|s| refusal(&s))
        {
            return verdict;
        }
    }
    let aborted = head.starts_with("Wall time") && rest.starts_with("\naborted");
    if let Some(verdict) = meaning(OUTPUTS, if aborted { &rest[1..] } else { head }) {
        return verdict;
    }
    // A script prints the replies of the commands that it ran.
    let mut codes = texts.iter().skip(1).filter_map(|text| exit_in_json(text));
    if let Some(code) = codes.find(|&code| code != 0).filter(|_| !from_server) {
        return Verdict::of_exit(code);
    }
    let starts = SUCCESSES.iter().find(|(tools, _)| tools.contains(&tool)).map(|row| row.1);
    let fits = |start: &&str| first.starts_with(start) && start.is_empty() == first.is_empty();
    let has_error = |reply: Value| reply.get("error").exists();
    match (output.get("success"), starts) {
        _ if head.contains(PROCESS) || head.starts_with(CELL) || left_a_process(output) => {
            Verdict::RUNNING
        }
        (success, _) if success.is_false() => Verdict::ERROR,
        (_, Some(_)) if json::with_parsed(first.as_bytes(), has_error) == Some(true) => {
            Verdict::ERROR
        }
        (success, _) if success.is_true() => Verdict::OK,
        _ if tool == "tool_search" && output.is_array() => Verdict::OK,
        (_, Some(starts)) if starts.iter().any(fits) => Verdict::OK,
        (_, Some(_))
            if output.is_string() && !first.is_empty() && !first.starts_with(['{', '[']) =>
        {
            Verdict::ERROR
        }
        _ => Verdict::UNRECOGNISED,
    }
}

/// The verdict in a record of what ran, such as `CommandExecution` or `patch_apply_end`.
pub fn of_item(item: Value) -> Verdict {
    let [status, code, success, result, error] =
        item.pick(["status", "exit_code", "success", "result", "error"]);
    let (error, reply) = (result.get("Err").or(error.get("message")), result.get("Ok").or(result));
    let printed = || item.any(&["aggregated_output", "stderr", "formatted_output"]).text();
    if let Some(refused) = error.str().and_then(|error| refusal(&error)) {
        return refused;
    }
    match code.int() {
        _ if status.is("declined") => meaning(REFUSERS, &printed()).unwrap_or(Verdict::DENIED),
        Some(0) => Verdict::of_exit(0),
        Some(code) => of_exit(code, &printed()),
        None if status.is("failed") || success.is_false() || error.exists() => Verdict::ERROR,
        None if reply.any(&["isError", "is_error"]).is_true() => Verdict::ERROR,
        None if status.is("completed") || success.is_true() || result.get("Ok").exists() => {
            Verdict::OK
        }
        None => Verdict::UNRECOGNISED,
    }
}

/// What a child's status, as its parent is told it, says about the call that spawned it.
pub fn of_agent(status: Value) -> Option<(Verdict, String)> {
    let (name, said) = status.members().next().unwrap_or((status, status.get("")));
    let verdict = match &*name.word() {
        b"completed" => return Some((Verdict::OK, String::new())),
        b"errored" => Verdict::ERROR,
        b"interrupted" => Verdict::of(Reason::Interrupted),
        b"shutdown" => Verdict::of(Reason::Killed),
        _ => return None,
    };
    Some((verdict, said.text().into_owned()))
}
