//! Whether a Cursor call worked: by its fields, and else by its few fixed sentences.

use crate::harness::Phrase::{self, Starts};
use crate::harness::{meaning, number_after};
use crate::io::json::{self, Value};
use crate::model::{Authority, Kind, Outcome, Reason, Verdict};

const EXIT: &str = "Exit code:";
const WORDINGS: &[(Phrase, Verdict)] = &[
    (Starts("Rejected"), Verdict::DENIED),
    (Starts("The command did not complete"), Verdict::RUNNING),
    (Starts("Command running in background"), Verdict::RUNNING),
];

/// What the result itself says. `marked` is what the fields around it say.
fn of_result(result: Value, marked: Verdict, kind: Option<Kind>) -> Verdict {
    let read = |result: Value| match result.any(&["exitCode", "exitCodeV2", "exit_code"]).int() {
        _ if result.get("rejected").is_true() => Some(Verdict::DENIED),
        _ if result.get("isRunningInBackground").is_true() => Some(Verdict::RUNNING),
        code => code.map(Verdict::of_exit),
    };
    let (text, is_shell) = (result.text(), kind == Some(Kind::Shell));
    let stated = || {
        let head = text.lines().next().filter(|_| is_shell)?;
        number_after(head, EXIT).map(Verdict::of_exit)
    };
    // A file that was read can start with any words.
    let worded = || meaning(WORDINGS, &text).filter(|_| is_shell || marked.outcome != Outcome::Ok);
    let fields = json::with_parsed(text.as_bytes(), read).flatten().or(read(result));
    match fields.or_else(stated).or_else(worded) {
        Some(own) if own.outcome != Outcome::Ok || marked.outcome != Outcome::Failed => own,
        _ => marked,
    }
}

/// For the command line's stores. `about` is the message's `highLevelToolCallResult`.
pub fn of_block(block: Value, about: Value, kind: Option<Kind>) -> Verdict {
    let is_error = block.any(&["isError", "is_error"]).or(about.get("isError"));
    let [success, rejected] = about.get("output").pick(["success", "rejected"]);
    let marked = match () {
        () if rejected.exists() => Verdict::DENIED,
        () if is_error.is_true() => Verdict::ERROR,
        () if is_error.is_false() || success.exists() => Verdict::OK,
        () => Verdict::UNRECOGNISED,
    };
    of_result(block.any(&["result", "content", "output"]), marked, kind)
}

/// For the editor's `toolFormerData`. None while the call has no result.
pub fn of_bubble(tool: Value, kind: Kind) -> Option<Verdict> {
    let [result, status, decision] = tool.pick(["result", "status", "userDecision"]);
    let marked = match &*status.word() {
        _ if decision.is("rejected") => return Some(Verdict::of(Reason::Person)),
        b"completed" => Verdict::OK,
        b"error" => Verdict::ERROR,
        b"cancelled" => Verdict::of(Reason::Interrupted),
        _ if result.exists() => Verdict::UNRECOGNISED,
        _ => return None,
    };
    // For an edit, this field is the review afterwards.
    let allowed_by = (decision.is("accepted") && kind == Kind::Shell).then_some(Authority::Person);
    Some(Verdict { allowed_by, ..of_result(result, marked, Some(kind)) })
}
