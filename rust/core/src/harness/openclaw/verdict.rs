//! How a call ended. `isError` is often false on a failure, so the result's `details` come first.

use super::tools::PROCESS;
use super::wording::{ERRORS, EXEC_DENIED, EXIT, REFUSERS, REPAIRED};
use crate::harness::{meaning, number_after, pi};
use crate::io::json::Value;
use crate::model::{Body, Call, Kind, Reason, Verdict};

/// The command that these details describe, if it has ended.
pub fn of_command(details: Value) -> Option<Verdict> {
    let [status, code, signal, timed_out] =
        details.pick(["status", "exitCode", "exitSignal", "timedOut"]);
    if !status.is("completed") && !status.is("failed") {
        return None;
    }
    Some(match code.int() {
        _ if timed_out.is_true() => Verdict::of(Reason::Timeout),
        None | Some(0) if signal.exists() && signal.int() != Some(0) => Verdict::of(Reason::Killed),
        Some(code) if code != 0 || status.is("completed") => Verdict::of_exit(code),
        _ if status.is("failed") => Verdict::ERROR,
        _ => Verdict::UNRECOGNISED,
    })
}

/// For a line that starts `Exec denied (`. The command follows the bracket, and can say anything.
pub fn of_refusal(line: &str) -> Option<Verdict> {
    let about = line.strip_prefix(EXEC_DENIED)?.split(')').next()?;
    Some(meaning(REFUSERS, about).unwrap_or(Verdict::DENIED))
}

/// Older versions throw for any exit code but 0.
fn of_error(error: &str, kind: Kind) -> Verdict {
    let last = error.trim_end().lines().last().filter(|_| kind == Kind::Shell);
    let code = last.and_then(|line| number_after(line, EXIT)).filter(|&code| code != 0);
    code.map(Verdict::of_exit).or(meaning(ERRORS, error)).unwrap_or(Verdict::ERROR)
}

pub fn of_result(message: Value, call: Call) -> Verdict {
    let [flag, content, details] = message.pick(["isError", "content", "details"]);
    let [status, code, error] = details.pick(["status", "exitCode", "error"]);
    let text = || Body::Json("", content).text();
    let is_shell = call.kind == Kind::Shell;
    match &*status.word() {
        b"blocked" if details.get("deniedReason").is("plugin-before-tool-call") => {
            Verdict::of(Reason::Hook)
        }
        b"blocked" if details.get("deniedReason").exists() => Verdict::DENIED,
        b"forbidden" | b"approval-unavailable" => Verdict::of(Reason::Rule),
        b"approval-pending" => Verdict::NO_RESULT,
        b"error" => of_error(&error.text(), call.kind),
        b"running" if is_shell => Verdict::RUNNING,
        b"accepted" if call.spawns => Verdict::RUNNING,
        b"completed" | b"failed" if is_shell => {
            let refusal = (status.is("failed") && !code.exists()).then(|| of_refusal(&text()));
            refusal.flatten().or(of_command(details)).unwrap_or(Verdict::UNRECOGNISED)
        }
        // The look at a command worked, although that command did not.
        b"failed" if call.tool == PROCESS && code.exists() && flag.is_false() => Verdict::OK,
        b"failed" => Verdict::ERROR,
        b"timeout" => Verdict::of(Reason::Timeout),
        b"blocked" => Verdict::UNRECOGNISED,
        _ if flag.is_true() => {
            let text = text();
            let is_made_up = text.starts_with('[') && text.contains(REPAIRED);
            let refusal = of_refusal(&text).filter(|_| is_shell);
            match pi::of_result(message, call.kind) {
                _ if is_made_up => Verdict::NO_RESULT,
                Verdict::ERROR => refusal.unwrap_or_else(|| of_error(&text, call.kind)),
                known => known,
            }
        }
        _ if details.get("ok").is_false() => Verdict::ERROR,
        // With no details, nothing says that a command has ended, or how.
        _ if call.tool == "exec" || call.spawns => Verdict::UNRECOGNISED,
        _ => pi::of_result(message, call.kind),
    }
}
