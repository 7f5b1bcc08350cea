//! What a reader may know beyond its own file.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use crate::io::Limits;
use crate::model::Identity;
use crate::read::{self, Header};

/// What one look-up found: names, each with the files it leads to.
pub type Table = HashMap<String, Vec<PathBuf>>;
/// Hashes of the ids of a file's records.
pub type Marks = HashSet<u64>;
type Slot = Arc<OnceLock<Arc<Table>>>;

/// Look-ups that several files need, made once in a scan.
#[derive(Default)]
pub struct Memo {
    tables: Mutex<HashMap<(&'static str, PathBuf), Slot>>,
    marks: Mutex<VecDeque<(PathBuf, Arc<Marks>)>>,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Absent when a reader must not look beyond its file, which keeps look-ups from recursing.
    pub memo: Option<&'a Memo>,
    pub limits: Limits,
    pub cancelled: &'a AtomicBool,
}

impl Context<'_> {
    pub fn shallow(self) -> Self {
        Self { memo: None, ..self }
    }

    pub fn is_cancelled(self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// The table `topic` for `place`, built by the first thread that asks.
    pub fn table(
        self,
        topic: &'static str,
        place: &Path,
        build: impl FnOnce() -> Table,
    ) -> Arc<Table> {
        let Some(memo) = self.memo else { return Arc::default() };
        let slot = {
            let mut slots = memo.tables.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            if slots.len() >= 1024 {
                // Tables that are in use stay; the rest can be built again.
                slots.retain(|_, slot| slot.get().is_none_or(|table| table.len() > 256));
            }
            slots.entry((topic, place.to_owned())).or_default().clone()
        };
        slot.get_or_init(|| Arc::new(build())).clone()
    }

    /// The marks of `file`. Only a few files' are kept: those who ask lie next to each other.
    pub fn marks(self, file: &Path, build: impl FnOnce() -> Marks) -> Arc<Marks> {
        let Some(memo) = self.memo else { return Arc::default() };
        let recent = || memo.marks.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let known = recent().iter().find(|(path, _)| path == file).map(|(_, marks)| marks.clone());
        known.unwrap_or_else(|| {
            let (marks, mut recent) = (Arc::new(build()), recent());
            recent.truncate(15);
            recent.push_front((file.to_owned(), marks.clone()));
            marks
        })
    }

    /// Another file's identity, from its own header alone.
    pub fn header(self, path: &Path) -> Option<Identity> {
        Some(read::look_up(path, self.shallow(), &mut Header)?.identity)
    }
}
