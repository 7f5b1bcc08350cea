//! Copilot's own sentences, and its names for decisions.

use crate::harness::Phrase::{self, InLine, Starts};
use crate::model::Reason::*;
use crate::model::Verdict;

/// What the note in angle brackets that ends a shell's output says, if it has no exit code.
pub const TRAILERS: &[(Phrase, Verdict)] = &[
    (InLine("still running"), Verdict::RUNNING),
    (InLine("background"), Verdict::RUNNING),
    (InLine(" stopped>"), Verdict::of(Killed)),
];
pub const EXIT: &str = "exit code";
pub const SHELL_IDS: &[&str] = &["shellId: ", "sessionId: ", "with id: "];
/// A background agent's id follows this.
pub const AGENT_STARTED: &str = "Agent started in background with agent_id: ";

/// The `kind` of a permission request's result, where it is a refusal.
pub const DECISIONS: &[(Phrase, Verdict)] = &[
    (Starts("denied-interactively"), Verdict::of(Person)),
    (Starts("denied-by-permission-request-hook"), Verdict::of(Hook)),
    (Starts("denied-by-"), Verdict::of(Rule)),
    (Starts("denied-no-approval-rule"), Verdict::of(Rule)),
    (Starts("denied"), Verdict::DENIED),
    (Starts("cancelled"), Verdict::of(Cancelled)),
];

/// Who refused, in the message of an error whose code says that someone did.
pub const REFUSERS: &[(Phrase, Verdict)] = &[
    (InLine(" hook"), Verdict::of(Hook)),
    (Starts("The user rejected"), Verdict::of(Person)),
    (InLine("following rules"), Verdict::of(Rule)),
    (InLine("could not request permission"), Verdict::of(Rule)),
];
pub const FEEDBACK: &str = "User feedback: ";
/// How the message of a fork's note starts. The source's id, "as" and the fork's follow.
pub const FORKED: &str = "Forked from ";
