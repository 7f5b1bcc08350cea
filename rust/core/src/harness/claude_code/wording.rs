//! Claude Code's own sentences. A field, where a version has one, counts for more than these.

use crate::harness::Phrase::{self, Frames, InLine, Starts};
use crate::harness::starts_with_any;
use crate::model::Reason::*;
use crate::model::Verdict;

/// How the user role's text starts when the harness wrote it.
const HARNESS_TEXT: &[&str] = &[
    NOTIFICATION,
    INTERRUPTION,
    "<local-command-",
    "<ide_",
    "<system-reminder>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<user-prompt-submit-hook>",
    "<session-start-hook>",
    "<post-tool-use-hook>",
    "<tick>",
    "[SYSTEM NOTIFICATION",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Operation stopped by hook",
    "Unknown skill: ",
    "Unknown slash command: ",
];
pub const NOTIFICATION: &str = "<task-notification>";
pub const INTERRUPTION: &str = "[Request interrupted";
/// What follows the name of a hook, such as `Stop` or `PostToolUse:Edit`, in its notice.
const HOOK_NOTICES: &[&str] = &[
    "hook feedback:",
    "hook blocking error",
    "hook additional context",
    "operation blocked by hook",
];
/// The harness's answer to a slash command. Only after these commands does the agent act.
pub const COMMAND_OUTPUT: &[&str] = &["<local-command-stdout>", "<local-command-stderr>"];
pub const COMMANDS_FOR_THE_AGENT: &[&str] = &["/goal", "/plan"];
pub const SCHEDULED: &str = "<scheduled-task";
pub const APPROVED: &str = "User has approved";
pub const TEAMMATE: &str = "<teammate-message";
pub const PEER: &[&str] =
    &["Another Claude session sent a message", "<cross-session-message", "<channel source="];
pub const PLAN: &str = "Implement the following plan:";
/// It ends a plan, and the path of the planning session's transcript follows.
pub const PLAN_SOURCE: &str = "read the full transcript at: ";

/// What an error means. One that fits no row is a plain failure.
pub const ERRORS: &[(Phrase, Verdict)] = &[
    (Starts(INTERRUPTION), Verdict::of(Interrupted)),
    (Starts("Interrupted by user"), Verdict::of(Interrupted)),
    (Starts("Command timed out after"), Verdict::of(Timeout)),
    (Starts("The user doesn't want to proceed"), Verdict::of(Person)),
    (Starts("The user doesn't want to take this action"), Verdict::of(Cancelled)),
    (Starts("Permission for this tool use was denied"), Verdict::of(Person)),
    (
        Starts("Permission for this action was denied by the Claude Code auto"),
        Verdict::of(Reviewer),
    ),
    (Starts("Permission for this command was denied by a built-in"), Verdict::of(Rule)),
    (Frames("Permission for this ", " denied"), Verdict::DENIED),
    (Frames("Permission to use ", " has been denied"), Verdict::of(Rule)),
    (Frames("Permission to read ", " has been denied"), Verdict::of(Rule)),
    (Frames("Permission to edit ", " has been denied"), Verdict::of(Rule)),
    (Starts("Claude requested permissions"), Verdict::of(Rule)),
    (Starts("This command requires approval"), Verdict::of(Rule)),
    (Starts("This Bash command contains multiple operations"), Verdict::of(Rule)),
    (Starts("File is in a directory that is denied"), Verdict::of(Rule)),
    (Starts("<tool_use_error>Blocked: "), Verdict::of(Rule)),
    (InLine(" was blocked. For security, Claude Code "), Verdict::of(Rule)),
    (InLine("so auto mode cannot determine the safety of"), Verdict::of(Reviewer)),
    (InLine(" was not reviewed and did not run"), Verdict::of(Reviewer)),
    (Starts("PreToolUse:"), Verdict::of(Hook)),
    (Starts("Hook PreToolUse:"), Verdict::of(Hook)),
    (Starts("Execution stopped by PreToolUse hook"), Verdict::of(Hook)),
    (InLine(" operation blocked by hook:"), Verdict::of(Hook)),
    (Starts("Sibling tool call errored"), Verdict::of(Cancelled)),
    (Starts("Cancelled: parallel tool call"), Verdict::of(Cancelled)),
    (Starts("[Tool call skipped"), Verdict::of(Cancelled)),
    (Starts("[Tool call not completed: an approval request expired"), Verdict::of(Cancelled)),
    (Starts(STAND_IN), Verdict { is_final: true, ..Verdict::NO_RESULT }),
    (Starts("[Tool result missing"), Verdict { is_final: true, ..Verdict::NO_RESULT }),
];
/// How a result starts that the harness made up for a call that had none.
pub const STAND_IN: &str = "[Tool call ";
/// How the error of a command that ran starts.
pub const EXIT: &str = "Exit code ";
/// What a person typed into a refusal follows this.
pub const FEEDBACK: &str = "he user said:\n";
pub const AFTER_FEEDBACK: &[&str] = &["\n\nNote: The user's next message", "<system-reminder>"];

/// How the result of a call that goes on in the background starts, and what its task's id follows.
pub const BACKGROUND: &[(&str, &str)] = &[
    ("Command running in background", "ID: "),
    ("Command was manually backgrounded", "ID: "),
    ("Command did not complete within", "ID: "),
    ("Command exceeded the ", "ID: "),
    ("Monitor started", "(task "),
    ("Async agent launched", "agentId: "),
    ("Workflow launched in background", "ID: "),
];
/// In the summary of a background command's notice.
pub const EXIT_IN_SUMMARY: &[&str] = &["exit code ", "(exit "];
pub const STOPPED: &[&str] = &["Successfully stopped", "Successfully killed"];

pub fn is_harness_text(text: &str) -> bool {
    let after_name = text.split_once(' ').filter(|(name, _)| name.starts_with(char::is_uppercase));
    starts_with_any(text, HARNESS_TEXT)
        || after_name.is_some_and(|(_, rest)| starts_with_any(rest, HOOK_NOTICES))
}

/// An error without the tag or the exit line before it.
pub fn error_text(output: &str) -> &str {
    let text = output.trim().trim_start_matches("<tool_use_error>");
    let text = text.trim_end_matches("</tool_use_error>");
    if text.starts_with(EXIT) { text.split_once('\n').map_or("", |(_, rest)| rest) } else { text }
}

/// How the result of a write starts if the file is new.
pub const CREATED: &str = "File created successfully";
