//! How a call ended, by its result.

use super::wording::{ENDINGS, ERRORS, EXIT, FAILED, FAILED_EDIT};
use crate::harness::{meaning, number_after};
use crate::io::json::Value;
use crate::model::{Body, Kind, Verdict};

/// The last line of a command that did not work is the harness's.
fn by_ending(output: &str) -> Option<Verdict> {
    let last = output.trim_end().lines().last()?;
    let code = last.starts_with(EXIT).then(|| number_after(last, EXIT)).flatten();
    code.filter(|&code| code != 0).map(Verdict::of_exit).or(meaning(ENDINGS, last))
}

/// The subagent extension sets no flag when only some of its agents failed.
fn of_runs(runs: Value) -> Verdict {
    let codes: Vec<_> = runs.items().map(|run| run.get("exitCode").int()).collect();
    if codes.iter().flatten().any(|&code| code > 0) {
        Verdict::ERROR
    } else if !codes.is_empty() && codes.iter().all(|&code| code == Some(0)) {
        Verdict::OK
    } else {
        Verdict::UNRECOGNISED
    }
}

pub fn of_result(message: Value, kind: Kind) -> Verdict {
    let [flag, content, details] = message.pick(["isError", "content", "details"]);
    let [status, code] = details.pick(["status", "exitCode"]);
    let opening = content.items().next().map_or(content, |block| block.get("text"));
    let opens = |words: &str| opening.raw().starts_with(words.trim_end().as_bytes());
    let text = || Body::Json("", content).text();
    match kind {
        Kind::Shell if flag.is_true() => {
            let text = text();
            by_ending(&text).or(meaning(ERRORS, &text)).unwrap_or(Verdict::ERROR)
        }
        _ if flag.is_true() => meaning(ERRORS, &text()).unwrap_or(Verdict::ERROR),
        _ if !flag.is_false() => Verdict::UNRECOGNISED,
        // Before 18 November 2025 the built-in tools set no flag on a failure.
        Kind::Shell if opens(FAILED) => by_ending(&text()).unwrap_or(Verdict::UNRECOGNISED),
        Kind::Edit | Kind::Write if opens(FAILED_EDIT) => Verdict::ERROR,
        Kind::Shell if code.exists() || status.is_string() => {
            code.int().map_or(Verdict::UNRECOGNISED, Verdict::of_exit)
        }
        Kind::Spawn => of_runs(details.get("results")),
        _ if status.is("error") => Verdict::ERROR,
        _ => Verdict::OK,
    }
}
