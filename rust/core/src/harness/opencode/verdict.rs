//! How a call ended. A command that fails is `completed` too.

use super::wording::{ENDINGS, ERRORS, NOTES, STATES, task_in};
use crate::harness::meaning;
use crate::io::json::Value;
use crate::model::{Body, Call, Kind, Reason, Verdict};

/// By the `metadata` of a command's result, or of the notice that it has ended.
pub fn of_command(metadata: Value, output: impl FnOnce() -> String) -> Option<Verdict> {
    let [exit, status, timeout, signal, killed] =
        metadata.pick(["exit", "status", "timeout", "signal", "killed"]);
    let noted = || {
        let output = output();
        let notes = NOTES.iter().filter_map(|start| output.rsplit_once(start));
        notes.filter_map(|(_, note)| meaning(ENDINGS, note)).next()
    };
    match exit.int() {
        _ if timeout.is_true() => Some(Verdict::of(Reason::Timeout)),
        _ if status.is("running") => Some(Verdict::RUNNING),
        Some(code) => Some(Verdict::of_exit(code)),
        None if signal.exists() || killed.is_true() => Some(Verdict::of(Reason::Killed)),
        None => noted(),
    }
}

fn of_error(error: Value) -> Verdict {
    let [kind, message] = error.pick(["type", "message"]);
    let message = message.or(error).text();
    let worded = meaning(ERRORS, message.strip_prefix("Error: ").unwrap_or(&message));
    worded.unwrap_or(match &*kind.word() {
        b"permission.rejected" => Verdict::DENIED,
        b"aborted" => Verdict::of(Reason::Interrupted),
        _ => Verdict::ERROR,
    })
}

/// None while the call has no result.
pub fn of_state(state: Value, call: Call) -> Option<Verdict> {
    let [status, error] = state.pick(["status", "error"]);
    let metadata = state.any(&["metadata", "structured"]);
    let output = || Body::Json("", state.any(&["output", "content"])).text();
    Some(match (&*status.word(), call.kind) {
        (b"pending" | b"streaming" | b"running", _) => return None,
        (b"error", _) => of_error(error),
        (b"completed", Kind::Shell) => {
            of_command(metadata, output).unwrap_or(Verdict::UNRECOGNISED)
        }
        (b"completed", Kind::Spawn) => {
            let said = task_in(&output()).and_then(|(_, state)| meaning(STATES, state));
            let is_running =
                metadata.get("status").is("running") || metadata.get("background").is_true();
            said.unwrap_or(if is_running { Verdict::RUNNING } else { Verdict::OK })
        }
        // It stands in for a call that could not be parsed.
        (b"completed", _) if call.tool == "invalid" => Verdict::ERROR,
        (b"completed", _) => Verdict::OK,
        _ => Verdict::UNRECOGNISED,
    })
}
