//! Whether an Antigravity step worked. A step that ended badly can have the status `DONE` too.

use crate::harness::Phrase::{self, InLine, Starts};
use crate::harness::{meaning, number_after};
use crate::io::json::Value;
use crate::model::{Kind, Reason, Verdict};

const TIMES: &[&str] = &["Created At:", "Completed At:"];
const OUTPUT: &[&str] = &["Output:", "output:", "Stdout:"];
const EXITS: &[&str] = &["exited with code", "exit code:"];
const REFUSAL: &str = "user denied";
/// How a step's own words start.
const WORDINGS: &[(Phrase, Verdict)] = &[
    (Starts("The command completed successfully"), Verdict::OK),
    (Starts("Encountered error in step execution"), Verdict::ERROR),
    (Starts("Background command ID"), Verdict::RUNNING),
    (InLine("is running as a background task"), Verdict::RUNNING),
];

/// A step's content without the lines of times that open it.
pub fn own_words(mut content: &str) -> &str {
    while let Some((line, rest)) = content.trim_start().split_once('\n')
        && TIMES.iter().any(|start| line.starts_with(start))
    {
        content = rest;
    }
    content.trim_start()
}

pub fn of_step(step: Value, kind: Kind) -> Verdict {
    let [content, error, code, status] = step.pick(["content", "error", "exit_code", "status"]);
    let content = content.text();
    let text = own_words(&content);
    let printed = OUTPUT.iter().filter_map(|mark| text.find(mark)).min();
    let head = if kind == Kind::Shell { &text[..printed.unwrap_or(text.len())] } else { "" };
    let code = code.int().or_else(|| EXITS.iter().find_map(|mark| number_after(head, mark)));
    match (code, meaning(WORDINGS, text)) {
        _ if error.text().to_lowercase().contains(REFUSAL) => Verdict::of(Reason::Person),
        (Some(code), _) if code != 0 => Verdict::of_exit(code),
        _ if !error.raw().is_empty() && error.exists() || status.is("ERROR") => Verdict::ERROR,
        (Some(code), _) => Verdict::of_exit(code),
        _ if status.is("RUNNING") => Verdict::RUNNING,
        _ if status.raw().starts_with(b"CANCEL") => Verdict::of(Reason::Interrupted),
        (_, Some(said)) => said,
        _ if status.is("DONE") && kind != Kind::Shell => Verdict::OK,
        _ => Verdict::UNRECOGNISED,
    }
}
