//! Something in a file that could not be read as it should be.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Problem {
    pub path: PathBuf,
    pub offset: Option<u64>,
    pub reason: String,
    /// The bytes were searched all the same, so a miss is still conclusive.
    pub searched: bool,
}
