//! Gemini CLI's own sentences.

use crate::harness::Phrase::{self, Frames, InLine, Starts};
use crate::model::Reason::*;
use crate::model::Verdict;

pub const SESSION_CONTEXT: &[&str] =
    &["<session_context>", "This is the Gemini CLI. We are setting"];
/// In such a message, the next line has the first folder.
pub const FOLDERS: &str = "**Workspace Directories:**";

/// How its other texts in the user's role start.
pub const INJECTED: &[&str] = &[
    "<hook_context>",
    "<system_note>",
    "[System: ",
    "[Function Response: ",
    "System: Please continue.",
    "System: Potential loop detected",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "User has manually exited Plan Mode.",
    "Background execution update:",
    "- **Workspace Directories:**",
];
/// How the summary of a compaction ends.
pub const SUMMARY: &str = "</state_snapshot>";
pub const CONTINUE: &str = "Please continue.";
/// A person's words end at any of these.
pub const ATTACHED: &[&str] =
    &["--- Content from referenced files ---", "<hook_context>", "\n<system_note>"];
/// What a person types while the agent works comes after one of these, in `<user_input>`.
pub const STEERING: &[&str] = &["User steering update:", "User hints:"];
pub const OWN_COMMAND: [&str; 2] =
    ["I ran the following shell command:\n```sh\n", "\n```\n\nThis produced the following result:"];

/// The `error` of a call whose status is `error`, if it never ran.
pub const REFUSALS: &[(Phrase, Verdict)] = &[
    (Starts("Tool execution denied by policy"), Verdict::of(Rule)),
    (Frames("Tool execution for \"", "denied by policy"), Verdict::of(Rule)),
    (Frames("Tool execution for \"", "requires user confirmation"), Verdict::of(Rule)),
    (Frames("Command '", "' is blocked by configuration"), Verdict::of(Rule)),
    (Starts("Tool execution blocked:"), Verdict::of(Hook)),
    (Starts("Agent execution stopped by hook:"), Verdict::of(Hook)),
];
/// A hook hid the result of a call that had run.
pub const RESULT_BLOCKED: &str = "Tool result blocked:";
pub const REWRITTEN: &str = "were modified by a hook before execution.";

pub const CANCELLED: &str = "[Operation Cancelled] ";
/// The other reasons are given both to calls that waited and to calls that ran.
pub const CANCELLATIONS: &[(Phrase, Verdict)] = &[
    (Starts("Reason: User denied execution"), Verdict::of(Person)),
    (Starts("Reason: User did not allow tool call"), Verdict::of(Person)),
    (Starts("Reason: User cancelled operation"), Verdict::of(Cancelled)),
    (InLine("User cancelled tool execution"), Verdict::of(Interrupted)),
];

/// How a command's output starts if the command did not run to its end.
pub const UNFINISHED: &[(Phrase, Verdict)] = &[
    (Starts("Command moved to background"), Verdict::RUNNING),
    (Starts("Command is running in background"), Verdict::RUNNING),
    (Starts("Command injection detected"), Verdict::of(Rule)),
    (Starts("Command rejected:"), Verdict::of(Rule)),
    (Starts("Command was cancelled by user before it could start"), Verdict::of(Cancelled)),
    (Starts("Command was cancelled by user"), Verdict::of(Interrupted)),
    (Starts("Command was automatically cancelled"), Verdict::of(Timeout)),
];
pub const OUTPUT: &str = "Output: ";
pub const EXIT: &str = "Exit Code: ";
pub const SIGNAL: &str = "Signal: ";
/// The lines that can follow those two.
pub const LAST_LINES: [&str; 2] = ["Background PIDs: ", "Process Group PGID: "];
/// In the older form, the output starts so.
pub const COMMAND: &str = "Command: ";
pub const UNTRUSTED: [&str; 2] = ["<untrusted_context>\n", "\n</untrusted_context>"];
pub const HOOK_NOTES: [&str; 2] = ["\n\n<hook_context>", "\n\n[System] Tool input parameters ("];
pub const SPILLED: [&str; 3] =
    ["For full output see:", "Full output available at:", "has been saved to:"];

pub const TERMINATION: &str = "Termination Reason: ";
pub const TERMINATIONS: &[(Phrase, Verdict)] = &[
    (Starts("GOAL"), Verdict::OK),
    (Starts("TIMEOUT"), Verdict::of(Timeout)),
    (Starts("ABORTED"), Verdict::of(Interrupted)),
    (Starts("ERROR"), Verdict::ERROR),
    (Starts("MAX_TURNS"), Verdict::ERROR),
];
pub const AGENT_FAILED: &[(Phrase, Verdict)] =
    &[(Frames("Subagent '", "' failed."), Verdict::ERROR)];

pub fn error_text(output: &str) -> &str {
    let mut text = output.strip_prefix(UNTRUSTED[0]).unwrap_or(output);
    if text.starts_with(COMMAND) {
        text = text.split_once("\nOutput: ").map_or(text, |(_, rest)| rest);
    }
    let text = text.strip_prefix(OUTPUT).unwrap_or(text);
    text.strip_prefix("(empty)\n").unwrap_or(text)
}
