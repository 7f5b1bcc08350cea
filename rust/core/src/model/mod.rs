//! The words that every harness is translated into. Nothing here knows a harness.

mod body;
mod call;
pub mod change;
pub mod diff;
mod event;
pub mod gist;
mod identity;
mod input;
mod outcome;
pub mod patch;
mod problem;
mod prompt;
pub mod time;
mod tools;
mod usage;

pub use agentspoor_shell::Effect;
pub use body::Body;
pub use call::{Call, Kind, Tool};
pub use event::{Event, EventType, Origin, Role, Stamp, assign, known};
pub use identity::{Identity, first};
pub use input::{Brief, Edit, FileStep, Input, Step, WorkingFolder};
pub use outcome::Outcome;
pub use problem::Problem;
pub use prompt::Prompt;
pub use tools::{Keys, Tools};
pub use usage::Usage;

/// The path in a `file:` URL, whose odd characters are written as `%20` and so on.
pub fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}
