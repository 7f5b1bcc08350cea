//! The engine of agentspoor: walk a store, read each harness's transcripts as one kind of
//! event, and search them. docs/architecture.md shows how the parts fit.

pub mod account;
pub mod disk;
mod edits;
pub mod event;
pub mod filter;
pub mod harness;
pub mod index;
#[doc(hidden)]
pub mod invariants;
pub mod json;
pub mod layout;
pub mod mask;
pub mod query;
pub mod records;
pub mod roots;
pub mod scan;
mod sieve;
pub mod task;
mod time;
mod tool;
pub mod transcript;
mod walk;

/// Limits on one file. Past any of them the account names the place and the scan goes on.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub line: usize,
    pub decompressed: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { line: 256 << 20, decompressed: 64 << 30 }
    }
}
