//! The words that every harness is translated into. Nothing here knows a harness.

pub mod assent;
mod body;
mod call;
pub mod change;
pub mod commit;
pub mod diff;
mod event;
pub mod gist;
mod identity;
mod input;
pub mod lines;
pub mod patch;
mod problem;
mod prompt;
pub mod script;
pub mod time;
mod tools;
mod usage;
mod verdict;

pub use agentspoor_shell::{Dialect, Effect};
pub use body::Body;
pub use call::{Call, Kind, Tool};
pub use event::{Checks, Event, EventType, Origin, Role, Stamp, assign, known};
pub use identity::{Identity, first};
pub use input::{Brief, Edit, FileStep, Glance, Input, Step, WorkingFolder};
pub use problem::Problem;
pub use prompt::{Behind, Prompt, Trigger, TriggerKind};
pub use tools::{Keys, Tools};
pub use usage::Usage;
pub use verdict::{Authority, Outcome, Reason, Verdict};

/// The path in a `file:` URL, whose odd characters are written as `%20` and so on.
pub fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}
