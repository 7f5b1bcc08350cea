//! What a reader may know beyond its own file.

use std::any::Any;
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
type Topic = (&'static str, PathBuf);

/// How many of the large look-ups are kept.
const RECENT: usize = 16;

/// Look-ups that several files need, made once in a scan.
#[derive(Debug, Default)]
pub struct Memo {
    tables: Mutex<HashMap<Topic, Slot>>,
    /// The one last asked for comes first. Each is a `OnceLock` of its topic's type.
    recent: Mutex<VecDeque<(Topic, Arc<dyn Any + Send + Sync>)>>,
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

    /// Like `table`, for what is large. Only a few are kept: those who ask lie next to each other.
    pub fn recent<T: Send + Sync + 'static>(
        self,
        topic: &'static str,
        place: &Path,
        build: impl FnOnce() -> T,
    ) -> Arc<T> {
        let Some(memo) = self.memo else { return Arc::new(build()) };
        let slot = {
            let mut recent = memo.recent.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            let known = recent.iter().position(|((own, at), _)| *own == topic && at == place);
            let entry = known.and_then(|at| recent.remove(at)).unwrap_or_else(|| {
                ((topic, place.to_owned()), Arc::new(OnceLock::<Arc<T>>::new()))
            });
            let slot = entry.1.clone();
            recent.truncate(RECENT - 1);
            recent.push_front(entry);
            slot
        };
        let slot: &OnceLock<Arc<T>> = slot.downcast_ref().expect("a topic has one type");
        slot.get_or_init(|| Arc::new(build())).clone()
    }

    pub fn marks(self, file: &Path, build: impl FnOnce() -> Marks) -> Arc<Marks> {
        if self.memo.is_some() { self.recent("marks", file, build) } else { Arc::default() }
    }

    /// The top of the line of parents above `id`. Lines are remembered, so that a long one is
    /// walked once and not once for each of its members.
    pub fn root(self, place: &Path, id: &str, parent: impl Fn(&str) -> Option<String>) -> String {
        let roots = self.recent("roots", place, Mutex::<HashMap<String, String>>::default);
        let roots = || roots.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let (mut line, mut top) = (HashSet::new(), id.to_owned());
        loop {
            if let Some(known) = roots().get(&top) {
                top.clone_from(known);
                break;
            }
            line.insert(top.clone());
            match parent(&top) {
                // Where a circle ends depends on where it was entered.
                Some(above) if line.contains(&above) => return top,
                Some(above) => top = above,
                None => break,
            }
        }
        roots().extend(line.into_iter().map(|member| (member, top.clone())));
        top
    }

    /// Another file's identity, from its own header alone.
    pub fn header(self, path: &Path) -> Option<Identity> {
        Some(read::look_up(path, self.shallow(), &mut Header)?.identity)
    }
}
