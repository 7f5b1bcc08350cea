//! Whether a Codex call worked. Each version says so in a different way.

use crate::harness::{number_after, starts_with_any};
use crate::io::json::{self, Value};
use crate::model::{Body, Outcome};

/// The first can be said of any tool.
const REFUSALS: &[&str] =
    &["rejected by user", "command rejected", "reject command", "patch rejected", "Rejected("];
const FAILURES: &[&str] = &[
    "Script failed",
    "Script terminated",
    "apply_patch verification failed",
    "aborted",
    "error:",
    "error ",
    "Error:",
    "Error ",
    "execution error",
    "exec_command failed",
    "write_stdin failed",
    "failed ",
    "sandbox error",
    "unsupported call",
];

fn exit_in_json(text: &str) -> Option<i64> {
    let code = |value: Value| value.get("metadata").or(value).get("exit_code").int();
    json::with_parsed(text.as_bytes(), code).flatten()
}

/// The part of an output that Codex wrote, before the program's own.
fn preamble(text: &str) -> &str {
    let head = text.split("\nOutput:").next().unwrap_or(text);
    // "Command: ..." comes first in some versions, and a command can be long.
    if head.len() < text.len() { head } else { head.lines().next().unwrap_or(head) }
}

/// The process that an output says is still running.
pub fn running_process(output: Value) -> Option<i64> {
    number_after(preamble(&output.text()), "Process running with session ID")
}

/// The cell of a script that an output says is still running.
pub fn running_cell(output: Value) -> Option<i64> {
    let first = output.items().next().map_or(output, |block| block.get("text"));
    number_after(preamble(&first.text()), "Script running with cell ID")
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

/// Whether a code-mode script was stopped by a refusal.
pub fn script_was_refused(output: Value) -> bool {
    let text = Body::Json("", output).text();
    let error = text.rsplit_once("Script error:").filter(|_| text.starts_with("Script failed"));
    error.is_some_and(|(_, error)| REFUSALS.iter().any(|refusal| error.contains(refusal)))
}

/// An MCP server's text is its own, and may well speak of rejections.
pub fn of_output(output: Value, from_server: bool) -> Outcome {
    let blocks = output.items().map(|block| block.get("text").text());
    let texts: Vec<_> = blocks.chain(output.str()).collect();
    let mut codes = texts.iter().filter_map(|text| exit_in_json(text)).peekable();
    let first = texts.first().map_or_else(|| Body::Json("", output).text().into(), Clone::clone);
    // In the JSON form everything but the code is the program's.
    let head = if exit_in_json(&first).is_some() { "" } else { preamble(&first) };
    let stated = ["Exit code:", "Process exited with code"].iter().find_map(|marker| {
        number_after(head.lines().rfind(|line| line.starts_with(marker))?, marker)
    });
    let refusals = &REFUSALS[..if from_server { 1 } else { REFUSALS.len() }];
    if let Some(code) = stated {
        Outcome::of_exit(code)
    } else if codes.peek().is_none() && refusals.iter().any(|refusal| head.contains(refusal)) {
        Outcome::Denied
    } else if codes.any(|code| code != 0)
        || starts_with_any(head, FAILURES)
        || head.starts_with("Wall time") && first[head.len()..].starts_with("\naborted")
        || output.get("success").is_false()
    {
        Outcome::Failed
    } else if head.contains("Process running with session ID")
        || head.starts_with("Script running")
        || left_a_process(output)
    {
        Outcome::Unknown
    } else {
        Outcome::Ok
    }
}

/// The outcome in a record of what ran, such as `CommandExecution` or `patch_apply_end`.
pub fn of_item(item: Value) -> Outcome {
    let [status, code, success, result] = item.pick(["status", "exit_code", "success", "result"]);
    let result_failed =
        result.get("Err").exists() || result.get("Ok").or(result).get("isError").is_true();
    match code.int() {
        _ if status.is("declined") => Outcome::Denied,
        Some(code) => Outcome::of_exit(code),
        None if status.is("failed") || success.is_false() || result_failed => Outcome::Failed,
        None => Outcome::Ok,
    }
}
