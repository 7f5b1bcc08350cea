//! Output that one scan made on its way, and that a later scan of the same query may be asked for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Chunk;
use crate::io::disk::Stat;

/// Past this many bytes no more is kept, and the files are read again.
const MOST: usize = 8 << 20;

#[derive(Debug, Default)]
pub struct Kept {
    chunks: Mutex<HashMap<PathBuf, (Stat, Chunk)>>,
    bytes: AtomicUsize,
}

impl Kept {
    fn chunks(&self) -> MutexGuard<'_, HashMap<PathBuf, (Stat, Chunk)>> {
        self.chunks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_room(&self) -> bool {
        self.bytes.load(Relaxed) < MOST
    }

    pub fn put(&self, stat: Stat, chunk: Chunk) {
        self.bytes.fetch_add(chunk.json.len() + 512, Relaxed);
        self.chunks().insert(chunk.path.clone(), (stat, chunk));
    }

    /// None if the file has changed since.
    pub fn take(&self, path: &Path, stat: Stat) -> Option<Chunk> {
        self.chunks().remove(path).filter(|(then, _)| *then == stat).map(|(_, chunk)| chunk)
    }
}
