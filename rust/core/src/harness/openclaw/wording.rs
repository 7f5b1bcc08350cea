//! OpenClaw's own sentences.

use crate::harness::Phrase::{self, Frames, Holds, InLine, Starts};
use crate::model::Reason::*;
use crate::model::TriggerKind::{self, Notification, Peer, Schedule};
use crate::model::Verdict;

/// What it says in the user's role. Older versions give these messages no `provenance`.
pub const MACHINE: &[(Phrase, TriggerKind)] = &[
    (Starts("Read HEARTBEAT.md"), Schedule),
    (Starts("[OpenClaw heartbeat poll]"), Schedule),
    (Starts("[cron:"), Schedule),
    (Starts("A scheduled reminder has been triggered"), Schedule),
    (Starts("A scheduled cron event was triggered"), Schedule),
    (Starts("You are running a boot check"), Schedule),
    (Starts("[Inter-session message]"), Peer),
    (Starts("Agent-to-agent announce step"), Peer),
    (Starts("A new session was started via /"), Notification),
    (Starts("Pre-compaction memory flush"), Notification),
    (Starts("An async command "), Notification),
    (Starts("Continue the OpenClaw runtime event"), Notification),
    (Starts("GatewayRestart:"), Notification),
    (Starts("[System Message]"), Notification),
    (Starts("[Queued announce messages"), Notification),
    (Frames("A background task \"", "\" just "), Notification),
    (Frames("A subagent task \"", "\" just "), Notification),
    (Starts("OpenClaw runtime context"), Notification),
    (Starts(COMPLETION), Notification),
];

/// Lines of notices that are put before whatever is said next.
pub const NOTICES: &[&str] = &["System: [", "System (untrusted): ["];
/// How a line ends that heads a block about the sender, the chat or a quoted message.
pub const ENVELOPES: &[&str] =
    &["(untrusted metadata):", "(untrusted, for context):", "⟦openclaw:ctx⟧"];
pub const INTERNAL: [&str; 2] =
    ["<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"];

pub const BRIEF: &str = "[Subagent Context]";
pub const TASK: &str = "[Subagent Task]";
pub const AFTER_TASK: &str = "Begin. Execute the assigned task to completion.";

pub const COMPLETION: &str = "[Internal task completion event]";
/// The `status` in a child's report, or in its entry of the index.
pub const CHILD_ENDINGS: &[(Phrase, Verdict)] = &[
    (Starts("completed"), Verdict::OK),
    (Starts("done"), Verdict::OK),
    (Starts("failed"), Verdict::ERROR),
    (Starts("timed out"), Verdict::of(Timeout)),
    (Starts("timeout"), Verdict::of(Timeout)),
    (Starts("killed"), Verdict::of(Killed)),
];

pub const EXEC_DENIED: &str = "Exec denied (";
pub const EXEC_ENDED: &[&str] = &["Exec finished (", "Exec completed (", "Exec failed ("];
/// Who refused a command, by the words in brackets after `EXEC_DENIED`.
pub const REFUSERS: &[(Phrase, Verdict)] = &[
    (InLine("user-denied"), Verdict::of(Person)),
    (InLine("approval-timeout"), Verdict::of(Cancelled)),
    (InLine("allowlist-miss"), Verdict::of(Rule)),
    (InLine("security=deny"), Verdict::of(Rule)),
];
pub const ERRORS: &[(Phrase, Verdict)] = &[
    (Starts("exec denied:"), Verdict::of(Rule)),
    (Starts("exec host not allowed"), Verdict::of(Rule)),
    (Starts("elevated is not available"), Verdict::of(Rule)),
    (Starts("Tool call blocked by plugin hook"), Verdict::of(Hook)),
    (Holds("\nCommand timed out after"), Verdict::of(Timeout)),
    (Starts("Command timed out after"), Verdict::of(Timeout)),
    (Holds("Command aborted by signal"), Verdict::of(Killed)),
];
pub const EXIT: &str = "Command exited with code";
/// In the result that is made up for a call which has none.
pub const REPAIRED: &str = "] missing tool result in session history";

/// A tool that throws gets a result of indented JSON, whose first line says nothing.
pub fn error_text(output: &str) -> &str {
    let error = output.strip_prefix('{').and_then(|rest| rest.split_once("\n  \"error\": \""));
    error.map_or(output, |(_, rest)| {
        let line = rest.lines().next().unwrap_or_default().trim_end_matches(',');
        line.strip_suffix('"').unwrap_or(line)
    })
}
