//! Codex's own sentences. It keeps no flag on an output, so these are often all there is.

use crate::harness::Phrase::{self, Holds, Starts};
use crate::model::Reason::*;
use crate::model::Verdict;

/// How the user role's text starts when the harness wrote it.
pub const HARNESS_TEXT: &[&str] = &[
    NOTIFICATION,
    HEARTBEAT,
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<turn_aborted>",
    "<user_action>",
    "<skill>",
    "<image ",
    "<image>",
    "</image>",
    "<hook_prompt",
    "<codex_internal_context",
    "<goal_context>",
    "<recommended_plugins>",
    "<external_",
    "<realtime_delegation>",
    "<node_repl_review_evidence>",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec processes",
    "Warning: Your account was flagged",
    "Another language model started to solve this problem",
];
pub const NOTIFICATION: &str = "<subagent_notification>";
pub const HEARTBEAT: &str = "<heartbeat>";
pub const GOAL: &[&str] = &["<goal_context>", "<codex_internal_context source=\"goal\""];
/// How an automation's own thread opens, and what its next line starts with.
pub const AUTOMATION: Phrase = Phrase::Frames("Automation: ", "\nAutomation ID:");
/// The agent's plan, handed to a new thread, or back to the one that made it.
pub const PLAN_HANDED_ON: &str = "A previous agent produced the plan below";
pub const PLAN_APPROVED: &str = "PLEASE IMPLEMENT THIS PLAN:";
/// A person's goal follows this, as a JSON string.
pub const GOAL_SET: &str = "User set the goal: ";
/// How an editor's notes start, and the headings under which the person's words follow them.
pub const PREAMBLES: &[&str] = &[
    "# Context from my IDE setup:",
    "# Files mentioned by the user:",
    "# Response annotations:",
    "# Diff comments:",
    "# Review findings:",
    "<in-app-browser-context",
];
pub const REQUEST: &[&str] = &["## My request for Codex:", "## My request:"];

pub const EXITS: &[&str] = &["Exit code:", "Process exited with code"];
pub const PROCESS: &str = "Process running with session ID";
pub const CELL: &str = "Script running with cell ID";
pub const SCRIPT_ERROR: &str = "Script error:";
pub const TIMED_OUT: &str = "command timed out after";
/// Inside the error of a command that could not be started, or that the sandbox stopped.
pub const REJECTED: &str = "Rejected(";
pub const SANDBOXED: &str = "Sandbox(Denied";
/// What comes before a command in an error that repeats it.
pub const WRAPPERS: &[&str] = &["exec_command failed", "shell_command failed", "execution error"];

/// Who refused a call, in a text that is known to be Codex's own.
pub const REFUSERS: &[(Phrase, Verdict)] = &[
    (Holds("blocked by PreToolUse hook"), Verdict::of(Hook)),
    (Holds("rejected by configuration"), Verdict::of(Hook)),
    (Holds("This action was rejected due to unacceptable risk"), Verdict::of(Reviewer)),
    (Holds("automatic permission approval review did not finish"), Verdict::of(Reviewer)),
    (Holds("automatic approval review denied"), Verdict::of(Reviewer)),
    (Holds("automatic approval review was cancelled"), Verdict::of(Cancelled)),
    (Holds("rejected by user approval settings"), Verdict::of(Rule)),
    (Holds("` rejected: "), Verdict::of(Rule)),
    (Holds("rejected by user"), Verdict::of(Person)),
    (Holds("rejected: blocked by policy"), Verdict::of(Rule)),
    (Holds("approval required by policy"), Verdict::of(Rule)),
    (Holds("approval policy disallowed"), Verdict::of(Rule)),
    (Holds("; reject command"), Verdict::of(Rule)),
    (Holds("patch rejected"), Verdict::of(Rule)),
    (Holds("command rejected"), Verdict::DENIED),
    (Holds("blocked by app configuration"), Verdict::of(Rule)),
    (Holds("user rejected MCP tool call"), Verdict::of(Person)),
    (Holds("user cancelled MCP tool call"), Verdict::of(Person)),
    // Codex also calls it a rejection when a process cannot be set up.
    (Holds("Failed to create"), Verdict::ERROR),
    (Holds(REJECTED), Verdict::DENIED),
];

/// How an output that is only a refusal starts. `REFUSERS` then says whose it is.
pub const REFUSALS: &[&str] = &[
    "Command blocked by PreToolUse hook",
    "Tool call blocked by",
    "This action was rejected due to unacceptable risk",
    "The automatic permission approval review",
    "automatic approval review",
    "exec command rejected",
    "command rejected",
    "patch rejected",
    "rejected by ",
    "rejected: ",
    "approval policy ",
    "approval required by policy",
    "user rejected MCP tool call",
    "user cancelled MCP tool call",
    "MCP tool call blocked",
    "`",
];

/// What any other output with no exit code means.
pub const OUTPUTS: &[(Phrase, Verdict)] = &[
    (Starts("aborted by user"), Verdict::of(Interrupted)),
    // The harness fills in this word for a call that has no output.
    (Starts("aborted"), Verdict::of(Interrupted)),
    (Starts("Script terminated"), Verdict::of(Killed)),
    (Starts(TIMED_OUT), Verdict::of(Timeout)),
    (Starts("js_repl execution timed out"), Verdict::of(Timeout)),
    (Starts("Script failed"), Verdict::ERROR),
    (Starts("apply_patch verification failed"), Verdict::ERROR),
    (Starts("exec_command failed"), Verdict::ERROR),
    (Starts("write_stdin failed"), Verdict::ERROR),
    (Starts("execution error"), Verdict::ERROR),
    (Starts("sandbox error"), Verdict::ERROR),
    (Starts("unsupported call"), Verdict::ERROR),
    (Starts("unsupported custom tool call"), Verdict::ERROR),
    (Starts("failed to "), Verdict::ERROR),
    (Starts("failed in sandbox"), Verdict::ERROR),
    (Starts("unable to "), Verdict::ERROR),
    (Starts("tool call error: "), Verdict::ERROR),
    (Starts("err: "), Verdict::ERROR),
    (Starts("PostToolUse hook"), Verdict::UNRECOGNISED),
];

/// The built-in tools that have no exit code, and how each one's output starts if it worked. Any
/// other text from one of them is its error.
pub const SUCCESSES: &[(&[&str], &[&str])] = &[
    (&["exec", "wait"], &["Script completed", "{"]),
    (&["apply_patch"], &["Success. Updated"]),
    (&["update_plan"], &["Plan updated"]),
    (&["view_image"], &["[input_image]", "attached local image"]),
    (&["list_dir"], &["Absolute path: "]),
    (&["read_file"], &["L1", "L2", "L3", "L4", "L5", "L6", "L7", "L8", "L9"]),
    (&["js_repl_reset"], &["js_repl kernel reset"]),
    (&["sleep"], &["Wall time"]),
    (&["spawn_agent"], &["{\"agent_id\"", "{\"task_name\"", "You are the newly spawned agent"]),
    (&["send_input", "send_message", "followup_task"], &["{", ""]),
    (&["wait_agent", "close_agent", "resume_agent", "interrupt_agent", "list_agents"], &["{"]),
    (&["request_user_input", "request_permissions", "tool_search"], &["{"]),
    (&["create_goal", "get_goal", "update_goal"], &["{"]),
    (&["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"], &["{"]),
];

/// An output without the lines that Codex puts before the program's own.
pub fn error_text(output: &str) -> &str {
    let is_framed = output.starts_with("Script failed");
    let error = output.rsplit_once(SCRIPT_ERROR).filter(|_| is_framed);
    error.or(output.split_once("\nOutput:")).map_or(output, |(_, own)| own)
}
