//! From bytes on a disk to JSON records. Nothing here knows what a record means.

pub mod disk;
pub mod json;
pub mod records;
pub mod sqlite;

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

/// A thread with a large stack: nested records and shell commands are handled by recursion.
pub fn thread() -> std::thread::Builder {
    std::thread::Builder::new().name("agentspoor".into()).stack_size(8 << 20)
}
