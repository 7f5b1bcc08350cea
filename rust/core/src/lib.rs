//! The engine of agentspoor: walk a store, read each harness's transcripts as one kind of
//! event, and search them. docs/architecture.md shows how the parts fit.
//!
//! Each module uses only those listed before it: `io`, `model`, `harness` with `read`, `search`,
//! `scan`, `wire`, `task`.

pub mod harness;
#[doc(hidden)]
pub mod invariants;
pub mod io;
pub mod model;
pub mod read;
pub mod scan;
pub mod search;
pub mod task;
pub mod wire;
