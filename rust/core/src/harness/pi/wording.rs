//! Pi's own sentences.

use crate::harness::Phrase::{self, Frames, Starts};
use crate::model::Reason::*;
use crate::model::Verdict;

pub const EXIT: &str = "Command exited with code";
/// The last line of a command that did not end by itself.
pub const ENDINGS: &[(Phrase, Verdict)] = &[
    (Starts("Command aborted"), Verdict::of(Interrupted)),
    (Starts("Command timed out after"), Verdict::of(Timeout)),
];

/// An extension can refuse a call in any words. Those of the ones that come with Pi are here.
pub const ERRORS: &[(Phrase, Verdict)] = &[
    (Starts("Skipped due to queued user message"), Verdict::of(Cancelled)),
    (Frames("Tool call \"", "\" was not executed"), Verdict::of(Cancelled)),
    (Starts("Tool execution was blocked"), Verdict::of(Hook)),
    (Starts("Blocked by user"), Verdict::of(Person)),
    (Starts("Dangerous command blocked"), Verdict::of(Hook)),
    (Starts("Plan mode: command blocked"), Verdict::of(Hook)),
    (Frames("Path \"", "\" is protected"), Verdict::of(Hook)),
    (Starts("Operation aborted"), Verdict::of(Interrupted)),
];

pub const FAILED: &str = "Command failed\n\n";
pub const FAILED_EDIT: &str = "Error: ";

pub const FILE: &str = "<file name=\"";
pub const SKILL: &str = "<skill name=\"";
