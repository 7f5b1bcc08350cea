//! Sorts more events than fit in memory: in runs, which go to a nameless file and are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crossbeam_channel::{Receiver, bounded};
use foldhash::{HashMap, HashSet};

use super::columns::Batch;
use super::entry::{Entries, Entry, FIXED, Head};
use crate::model::time::Micros;
use crate::wire::Manner;

/// How much of a run is read at a time.
const STEP: usize = 64 << 10;

/// Events with no time come last. Those that tie keep the order of their file.
type Key = (Micros, u8, Arc<OsStr>);

fn key(head: Head, paths: &[Arc<OsStr>]) -> Key {
    (head.time.unwrap_or(Micros::MAX), head.rank, paths[head.owner].clone())
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Filling {
    entries: Entries,
    /// The room of a run that has been written, which costs less than new memory.
    spare: Vec<u8>,
}

#[derive(Default)]
struct Written {
    file: Option<File>,
    /// In the order in which they were filled.
    runs: Vec<Range<u64>>,
}

#[derive(Default)]
pub struct Spool {
    /// The bytes of one run.
    room: usize,
    /// The file of each owner.
    paths: Mutex<Vec<Arc<OsStr>>>,
    manners: Mutex<HashMap<Manner, usize>>,
    filling: Mutex<Filling>,
    written: Mutex<Written>,
    failure: OnceLock<io::Error>,
}

impl Spool {
    /// It holds about `memory` bytes: one run fills while another is written.
    pub fn new(memory: usize) -> Self {
        Self { room: memory / 2, ..Self::default() }
    }

    pub(super) fn new_owner(&self, path: &Path) -> usize {
        let mut paths = lock(&self.paths);
        paths.push(path.as_os_str().into());
        paths.len() - 1
    }

    pub(super) fn manner(&self, manner: Manner) -> usize {
        let mut manners = lock(&self.manners);
        let next = manners.len();
        *manners.entry(manner).or_insert(next)
    }

    /// In the order of their numbers.
    pub(super) fn manners(&self) -> Vec<Manner> {
        let mut manners: Vec<_> = lock(&self.manners).drain().collect();
        manners.sort_unstable_by_key(|(_, number)| *number);
        manners.into_iter().map(|(manner, _)| manner).collect()
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    pub(super) fn add(&self, more: &Entries) {
        let mut filling = lock(&self.filling);
        filling.entries.0.extend_from_slice(&more.0);
        if filling.entries.0.len() <= self.room {
            return;
        }
        // Waiting here for the run before, with the others held up, is what bounds the memory.
        let mut written = lock(&self.written);
        let spare = Entries(std::mem::take(&mut filling.spare));
        let mut run = std::mem::replace(&mut filling.entries, spare);
        drop(filling);
        if !self.has_failed()
            && let Err(error) = self.write(&run, &mut written)
        {
            _ = self.failure.set(error);
        }
        drop(written);
        run.0.clear();
        lock(&self.filling).spare = run.0;
    }

    fn sorted<'a>(&self, run: &'a Entries) -> Vec<Entry<'a>> {
        let (mut entries, paths) = (run.iter().collect::<Vec<_>>(), lock(&self.paths));
        entries.sort_by_cached_key(|entry| key(entry.head(), &paths));
        entries
    }

    fn write(&self, run: &Entries, written: &mut Written) -> io::Result<()> {
        let file = match &mut written.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let start = file.stream_position()?;
        let mut writer = BufWriter::with_capacity(4 * STEP, file);
        self.sorted(run).iter().try_for_each(|entry| writer.write_all(entry.0))?;
        writer.flush()?;
        written.runs.push(start..start + run.0.len() as u64);
        Ok(())
    }

    /// Empties the spool, once the scan is over. The events of `dropped` owners are left out.
    pub fn merge(&self, dropped: &[usize]) -> io::Result<Merge> {
        if let Some(error) = self.failure.get() {
            return Err(io::Error::new(error.kind(), error.to_string()));
        }
        let Filling { entries, .. } = std::mem::take(&mut *lock(&self.filling));
        let Written { file, runs } = std::mem::take(&mut *lock(&self.written));
        let last = self.sorted(&entries).iter().map(|entry| entry.0).collect::<Vec<_>>().concat();
        let runs = runs.into_iter().map(|unread| Run { unread, ..Run::default() });
        let mut merge = Merge {
            file,
            runs: runs.chain([Run { buffer: last, ..Run::default() }]).collect(),
            paths: std::mem::take(&mut *lock(&self.paths)),
            dropped: dropped.iter().copied().collect(),
            ..Merge::default()
        };
        for (number, run) in merge.runs.iter_mut().enumerate() {
            let head = run.fill(merge.file.as_ref())?;
            merge.heads.extend(head.map(|head| Reverse((key(head, &merge.paths), number))));
        }
        Ok(merge)
    }
}

#[derive(Default)]
struct Run {
    buffer: Vec<u8>,
    /// Where its next entry starts in `buffer`.
    at: usize,
    /// Its part of the file.
    unread: Range<u64>,
}

impl Run {
    fn buffer(&mut self, wanted: usize, file: Option<&File>) -> io::Result<()> {
        let Some(mut file) = file.filter(|_| self.buffer.len() - self.at < wanted) else {
            return Ok(());
        };
        self.buffer.drain(..std::mem::take(&mut self.at));
        self.buffer.shrink_to(2 * wanted.max(STEP));
        let kept = self.buffer.len();
        let count = (wanted.max(STEP) as u64).min(self.unread.end - self.unread.start);
        self.buffer.resize(kept + count as usize, 0);
        file.seek(SeekFrom::Start(self.unread.start))?;
        self.unread.start += count;
        file.read_exact(&mut self.buffer[kept..])
    }

    /// Buffers the fixed part of the next entry, if there is one.
    fn fill(&mut self, file: Option<&File>) -> io::Result<Option<Head>> {
        self.buffer(FIXED, file)?;
        Ok((self.at < self.buffer.len()).then(|| Entry(&self.buffer[self.at..]).head()))
    }

    fn take(&mut self, file: Option<&File>) -> io::Result<Entry<'_>> {
        let length = Entry(&self.buffer[self.at..]).length();
        self.buffer(length, file)?;
        self.at += length;
        Ok(Entry(&self.buffer[self.at - length..self.at]))
    }
}

#[derive(Default)]
pub struct Merge {
    file: Option<File>,
    runs: Vec<Run>,
    /// The key of each run's next entry, and the run's number.
    heads: BinaryHeap<Reverse<(Key, usize)>>,
    paths: Vec<Arc<OsStr>>,
    dropped: HashSet<usize>,
    now: Option<Micros>,
    /// By their marks, the files that gave the events of the time `now`.
    seen: HashMap<u64, Arc<OsStr>>,
}

pub type Batches = Receiver<io::Result<Batch>>;

impl Merge {
    /// Gives batches of about this many bytes, from a thread that ends when they are not wanted.
    pub fn ahead(mut self, bytes: usize) -> io::Result<Batches> {
        let (sender, receiver) = bounded(1);
        crate::io::thread().spawn(move || {
            // Without this, a panic would pass for the end of the events.
            let mut next = || {
                let panicked = |_| Err(io::Error::other("internal error; please report it"));
                catch_unwind(AssertUnwindSafe(|| self.batch(bytes))).unwrap_or_else(panicked)
            };
            while next().transpose().is_some_and(|batch| sender.send(batch).is_ok()) {}
        })?;
        Ok(receiver)
    }

    fn batch(&mut self, bytes: usize) -> io::Result<Option<Batch>> {
        let mut batch = Batch::default();
        while batch.bytes < bytes
            && let Some(mut first) = self.heads.peek_mut()
        {
            let Reverse(((_, _, path), number)) = &*first;
            let (run, number) = (&mut self.runs[*number], *number);
            let entry = run.take(self.file.as_ref())?;
            let Head { time, owner, mark, .. } = entry.head();
            if std::mem::replace(&mut self.now, time) != time {
                self.seen.clear();
                self.seen.shrink_to(64);
            }
            // A fork, or a second copy of a file, repeats a record with its time unchanged.
            if !self.dropped.contains(&owner)
                && (time.is_none() || self.seen.entry(mark).or_insert(path.clone()) == path)
            {
                batch.push(entry);
            }
            match run.fill(self.file.as_ref())? {
                Some(next) => *first = Reverse((key(next, &self.paths), number)),
                None => drop(PeekMut::pop(first)),
            }
        }
        Ok((batch.bytes > 0).then_some(batch))
    }
}
