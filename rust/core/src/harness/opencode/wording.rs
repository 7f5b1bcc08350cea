//! OpenCode's own sentences.

use crate::harness::Phrase::{self, Holds, Starts};
use crate::model::Reason::*;
use crate::model::Verdict;

/// The assistant's message after this one holds a command that the person ran.
pub const OWN_COMMAND: &str = "The following tool was executed by the user";
pub const BRIEF: &str = "You are a subagent spawned by another session.\n";

pub const ERRORS: &[(Phrase, Verdict)] = &[
    (Starts("The user rejected permission"), Verdict::of(Person)),
    (Starts("The user declined this tool call"), Verdict::of(Person)),
    (Starts("The user dismissed this question"), Verdict::of(Person)),
    (Starts("The user has specified a rule"), Verdict::of(Rule)),
    (Starts("The user has specifically restricted access"), Verdict::of(Rule)),
    (Starts("Tool execution aborted"), Verdict::of(Interrupted)),
    (Starts("Tool execution interrupted"), Verdict::of(Interrupted)),
];
pub const FEEDBACK: &str = "with the following feedback: ";

/// The note after a command's output starts with one of these.
pub const NOTES: [&str; 3] = ["<bash_metadata>", "<shell_metadata>", "\n\n(Command "];
pub const ENDINGS: &[(Phrase, Verdict)] = &[
    (Holds("terminated command after exceeding timeout"), Verdict::of(Timeout)),
    (Holds("User aborted the command"), Verdict::of(Interrupted)),
    (Starts("timed out after"), Verdict::of(Timeout)),
    (Starts("was aborted"), Verdict::of(Interrupted)),
];

/// The `state` of work in the background.
pub const STATES: &[(Phrase, Verdict)] = &[
    (Starts("running"), Verdict::RUNNING),
    (Starts("completed"), Verdict::OK),
    (Starts("error"), Verdict::ERROR),
    (Starts("cancelled"), Verdict::of(Killed)),
];

/// The child and its state, from a text that starts `<task id="…" state="…">`.
pub fn task_in(text: &str) -> Option<(&str, &str)> {
    let rest =
        ["<task id=\"", "<subagent sessionID=\""].iter().find_map(|own| text.strip_prefix(own));
    let (id, rest) = rest?.split_once("\" state=\"")?;
    Some((id, rest.split_once('"')?.0))
}
